from contextlib import closing
from itertools import pairwise
from unittest.mock import patch

from aro.store.state import State
from aro.store.timeline import MAX_MOMENTS


def test_samples_stay_few_and_evenly_spread():
    with closing(State(None)) as state, patch("time.thread_time", lambda: 0):
        for quarter in range(20_000):
            state.timeline.tick(quarter / 4)
        times = [moment.seconds for moment in state.timeline.moments()[:-1]]
    assert MAX_MOMENTS / 2 <= len(times) <= MAX_MOMENTS + 2
    assert max(later - earlier for earlier, later in pairwise(times)) < 5000 / 64


def test_the_clock_stands_still_between_sittings(tmp_path):
    for opened in (100, 9000):
        with patch("time.monotonic", return_value=opened) as clock, closing(State(tmp_path / "s")) as state:
            clock.return_value += 5
            state.commit()
            moments = state.timeline.moments()
    assert [moment.seconds for moment in moments] == [0, 5, 10, 10]
