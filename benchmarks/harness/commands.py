"""The command lines under test."""

import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import BenchmarkError, Options

Command = list[str]

BENCHMARKS_FOLDER = Path(__file__).parent.parent
PEERS_FOLDER = BENCHMARKS_FOLDER / "peers"
EXAMPLES = BENCHMARKS_FOLDER.parent / "examples"
OUTPUT = "out.jsonl"
CONNECTIONS = 16


def aro(*arguments: object) -> Command:
    program = Path(sys.executable).with_name("aro")
    if not program.exists():
        raise BenchmarkError(f"{program} is missing; install this project with that Python's pip")
    return [str(program), *map(str, arguments)]


def aro_by_workers(counts: Iterable[int], *arguments: object) -> dict[str, Command]:
    """The command as users get it, and then with each number of workers."""
    fixed = {f"aro, `--workers {count}`": aro(*arguments, "--workers", count) for count in counts}
    return {"aro, default workers": aro(*arguments), **fixed}


def peer(options: Options, script: str, *arguments: object) -> Command:
    """A script from `benchmarks/peers/`, run in the peers' own environment."""
    return [str(_peers_python(options)), str(PEERS_FOLDER / script), *map(str, arguments)]


def scrapy_spiders(options: Options, script: str, *arguments: object) -> dict[str, Command]:
    return {
        "Scrapy, usual spider": peer(options, script, *arguments, "--usual"),
        "Scrapy, hand-tuned spider": peer(options, script, *arguments),
    }


def trafilatura(options: Options, *arguments: object) -> Command:
    """Trafilatura's own command, writing Markdown in its fastest mode."""
    program = _peers_python(options).with_name("trafilatura")
    flags = ["--config-file", PEERS_FOLDER / "trafilatura.cfg", "--fast", "--no-comments", "--markdown"]
    return list(map(str, [program, *flags, *arguments]))


def _peers_python(options: Options) -> Path:
    if options.peers is None or not options.peers.is_file():
        raise BenchmarkError(
            "give --peers the path of a Python that has benchmarks/requirements.txt installed"
        )
    # Resolving the link would lead out of the virtual environment.
    return options.peers.absolute()
