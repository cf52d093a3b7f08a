"""Run benchmarks and print their results as Markdown.

Needs Linux, and Debian's nginx, libnginx-mod-http-echo, iproute2, chromium, postgresql-doc-15 and
python3.11-doc.
"""

import argparse
import compileall
import sys
from importlib import import_module
from pathlib import Path

import aro
from benchmarks.harness import BenchmarkError, Options, network, report

WHOLE_JOBS = ("crawl", "shop", "to_markdown", "hosts", "batch", "cold", "render", "million", "workers")
PARTS = (
    "coverage",
    "scale",
    "render_memory",
    "startup",
    "language",
    "article",
    "markdown",
    "feed",
    "xpath",
    "dates",
    "editor",
    "interfaces",
)
BENCHMARKS = (*WHOLE_JOBS, *PARTS)


def main() -> int:
    names, options = _parse_arguments()
    network.isolate()
    # pip has done this for the peers. Under PYTHONDONTWRITEBYTECODE, each run would compile aro again.
    compileall.compile_dir(Path(aro.__file__).parent, quiet=1)
    print(report.machine(), flush=True)
    if options.quick:
        print("\nWith --quick, sizes are smaller than described, and the times mean little.", flush=True)
    failed = False
    for name in names:
        benchmark = import_module(f"benchmarks.{name}")  # some need extras that the others do not
        print(f"\n## {name}\n\n{benchmark.__doc__}\n", flush=True)
        try:
            print(benchmark.run(options), flush=True)
        except BenchmarkError as error:
            print(f"{name} failed: {error}", file=sys.stderr)
            failed = True
    return int(failed)


def _parse_arguments() -> tuple[list[str], Options]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument(
        "--peers", type=Path, metavar="PYTHON", help="a Python that has benchmarks/requirements.txt installed"
    )
    parser.add_argument(
        "--repeats", type=int, metavar="N", help="runs of each command (default: by benchmark)"
    )
    parser.add_argument(
        "--quick", action="store_true", help="run once, with smaller sites, to see that benchmarks work"
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")
    repeats = arguments.repeats or (1 if arguments.quick else None)
    return arguments.names or list(BENCHMARKS), Options(arguments.peers, repeats, arguments.quick)


if __name__ == "__main__":
    sys.exit(main())
