from contextlib import closing

from aro.store.state import State


def test_a_selectors_hint_is_kept_until_it_matches():
    with closing(State(None)) as state:
        state.note_selectors({("s:1", "a"): "Try b.", ("s:2", "c"): "Try d.", ("s:3", "e"): False})
        state.note_selectors({("s:1", "a"): "", ("s:2", "c"): True})
        state.note_selectors({("s:2", "c"): "Try d."})
        assert state.unmatched_selectors() == [("s:1", "a", "Try b."), ("s:3", "e", "")]
