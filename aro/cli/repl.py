"""usage: aro repl [URL or FILE]

Tries selectors, statements and expressions on a page, which is bound as <response>.
Example: aro repl https://practice.test/books/
"""

import asyncio
import signal
import sys
from collections.abc import Iterator

from aro.app.flags import NETWORK_FLAGS, runner_options
from aro.cli.arguments import expect, split_known
from aro.cli.loop import runner
from aro.errors import AroError
from aro.repl.entries import unfinished
from aro.repl.interrupts import run_interruptibly
from aro.repl.session import Session
from aro.repl.workspace import Workspace
from aro.runtime.console import Closed, Console

FLAGS = NETWORK_FLAGS


def main(arguments: list[str]) -> int:
    places, named = split_known(arguments, __doc__, FLAGS)
    if places:
        expect(places, __doc__, "the page")
    options = runner_options(named, FLAGS)
    console = Console(sys.stdout, sys.stderr)
    console.secrets.add_flags(named)
    with runner() as loop:
        session = Session(Workspace(options, places, console))
        try:
            if places and not _attempt(loop.get_loop(), session, f"open {places[0]}"):
                return 1
            return _converse(loop.get_loop(), session)
        finally:
            loop.run(session.workspace.close())


def _converse(loop: asyncio.AbstractEventLoop, session: Session) -> int:
    if typed := sys.stdin.isatty():
        from aro.repl.terminal import typed_entries

        signal.signal(signal.SIGINT, lambda number, frame: None)  # a late Ctrl-C must not end the session
        session.workspace.console.say("Type a selector such as h1, a statement, or help. Tab completes.")
    failed = False
    for entry in typed_entries(loop, session.workspace) if typed else _piped_entries():
        if entry.strip() in ("quit", "exit"):
            break
        if entry.strip():
            failed |= not _attempt(loop, session, entry)
    return int(failed and not typed)


def _piped_entries() -> Iterator[str]:
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)  # type: ignore[union-attr]
    entry = ""
    for line in sys.stdin:
        entry += line
        if not unfinished(entry):
            yield entry
            entry = ""
    yield entry


def _attempt(loop: asyncio.AbstractEventLoop, session: Session, entry: str) -> bool:
    """Whether the entry went well. Only a closed output ends the session."""
    try:
        run_interruptibly(loop, session.enter(entry))
    except Closed:
        raise
    except asyncio.CancelledError:
        problem = "\nInterrupted."
    except AroError as error:
        problem = str(error)
    except RecursionError:
        problem = str(AroError("the value is nested too deeply"))
    except Exception as error:
        problem = str(AroError(f"{type(error).__name__}: {error}"))
    else:
        return True
    session.workspace.console.say(problem)
    return False
