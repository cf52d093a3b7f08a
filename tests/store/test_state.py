from contextlib import closing

from aro.store.selectors import SelectorCount
from aro.store.state import State


def test_a_selectors_hint_is_kept_until_it_matches():
    with closing(State(None)) as state:
        a, c, e = ("s:1", "a"), ("s:2", "c"), ("s:3", "e")
        processes = [
            {a: SelectorCount(1, hint="Try b."), c: SelectorCount(1, hint="Try d."), e: SelectorCount(1)},
            {a: SelectorCount(1), c: SelectorCount(1, hits=1)},
            {c: SelectorCount(1, hint="Try d.")},
        ]
        for number, counts in enumerate(processes):
            state.selectors.save(counts, number)
        assert state.selectors.unmatched() == [("s:1", "a", "Try b."), ("s:3", "e", "")]
