"""Each case in mistakes.txt is a script and its error. Run this file to rewrite them, then read the diff."""

from pathlib import Path

import pytest

from aro.errors import LoadError, Source
from aro.syntax import parse

SNAPSHOTS = Path(__file__).with_name("mistakes.txt")
BETWEEN_CASES, BEFORE_ERROR = "\n====\n", "\n----\n"
CASES = [case.split(BEFORE_ERROR) for case in SNAPSHOTS.read_text("utf-8")[:-1].split(BETWEEN_CASES)]


def error_of(script):
    with pytest.raises(LoadError) as caught:
        parse(Source("demo.aro", script))
    return str(caught.value)


@pytest.mark.parametrize(("script", "error"), CASES, ids=[error.partition("\n")[0] for _, error in CASES])
def test_a_mistake_is_explained(script, error):
    assert error_of(script) == error


if __name__ == "__main__":
    cases = [script + BEFORE_ERROR + error_of(script) for script, _ in CASES]
    SNAPSHOTS.write_text(BETWEEN_CASES.join(cases) + "\n", "utf-8")
