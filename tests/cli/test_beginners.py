"""Each case in beginners.txt is a command, its script and what the user is told.

To rewrite the messages, run `python -m tests.cli.test_beginners`, then read the diff.
"""

import re
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.command import Aro

SNAPSHOTS = Path(__file__).with_name("beginners.txt")
BETWEEN_CASES, BEFORE_MESSAGE = "\n====\n", "\n----\n"
CASES = [case.split(BEFORE_MESSAGE) for case in SNAPSHOTS.read_text("utf-8")[:-1].split(BETWEEN_CASES)]


def answer(aro, mistake):
    _title, command, *script = mistake.split("\n")
    aro.write("demo.aro", "\n".join(script) + "\n")
    result = aro(*shlex.split(command.removeprefix("$ aro")), code=None)
    return (
        re.sub(r"\b(in|after) [\d.]+ s:", r"\1 * s:", result.stdout + result.stderr)
        + f"[exit {result.returncode}]"
    )


@pytest.mark.parametrize(("mistake", "message"), CASES, ids=[case.partition("\n")[0] for case, _ in CASES])
def test_a_mistake_is_explained(aro, mistake, message):
    assert answer(aro, mistake) == message


if __name__ == "__main__":
    cases = []
    for mistake, _ in CASES:
        with TemporaryDirectory() as folder:
            cases.append(mistake + BEFORE_MESSAGE + answer(Aro(Path(folder)), mistake))
    SNAPSHOTS.write_text(BETWEEN_CASES.join(cases) + "\n", "utf-8")
