"""The command lines under test."""

import sys
from pathlib import Path

from benchmarks.harness import BenchmarkError, Options

Command = list[str]

BENCHMARKS_FOLDER = Path(__file__).parent.parent
EXAMPLES = BENCHMARKS_FOLDER.parent / "examples"
OUTPUT = "out.jsonl"


def aro(*arguments: object) -> Command:
    program = Path(sys.executable).with_name("aro")
    if not program.exists():
        raise BenchmarkError(f"{program} is missing; install this project with that Python's pip")
    return [str(program), *map(str, arguments)]


def peer(options: Options, script: str, *arguments: object) -> Command:
    """A script from `benchmarks/peers/`, run in the peers' own environment."""
    if options.peers is None or not options.peers.is_file():
        raise BenchmarkError(
            "give --peers the path of a Python that has benchmarks/requirements.txt installed"
        )
    # Resolving the link would lead out of the virtual environment.
    return [str(options.peers.absolute()), str(BENCHMARKS_FOLDER / "peers" / script), *map(str, arguments)]
