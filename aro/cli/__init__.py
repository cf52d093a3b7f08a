"""The `aro` command. A subcommand's module is imported only when it is used."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from aro import __version__

COMMANDS = {
    "new": "Write a first script for a page",
    "run": "Run a script, or a folder of scripts",
    "check": "Find a script's mistakes without running it",
    "test": "Run a script's tests",
    "fmt": "Format scripts in the standard style",
    "repl": "Try selectors and statements on a page",
    "practice": "Serve the practice site, to see it in a browser",
    "lsp": "Run the language server for an editor",
    "runs": "List a script's runs, with their verdicts",
    "diff": "Show what changed between a script's last two runs",
    "export": "Save the records of a script's last run",
    "why": "Explain what happened to a URL in a script's last run",
    "fetch": "Print a page as Markdown, text or data",
    "batch": "Fetch a list of URLs",
    "feed": "Print an RSS, Atom or JSON feed",
    "sitemap": "List the URLs in a site's sitemaps",
    "browse": "Read pages in the terminal",
    "mcp": "Run an MCP server for an AI assistant",
}


def main() -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread for each core
    sys.modules["httpx._main"] = None  # type: ignore[assignment]  # its own command would import click and rich
    gc.disable()  # start-up creates no garbage worth collecting
    stop_on_signals(resumable=False)
    _open_streams()

    from aro.errors import AroError
    from aro.runtime.console import Closed

    try:
        try:
            return _dispatch(*sys.argv[1:] or ["--help"])
        finally:
            sys.stdout.flush()
    except (Closed, BrokenPipeError):
        os._exit(141)  # as if by SIGPIPE, and with no last flush to fail
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _end(str(AroError(f"cannot write the output: {error.strerror}")), 1)
    except RecursionError:
        print(AroError("a value is nested too deeply to be written"), file=sys.stderr)
        return 1
    except AroError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    finally:
        gc.freeze()  # skips the collection at exit


def _open_streams() -> None:
    # A stream that was closed, as by `<&-`, would leave its number to the next file or socket.
    while (null := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(null, True)
    os.close(null)
    sys.stdin = sys.stdin or open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    # Buffered by line. With no buffer, as under PYTHONUNBUFFERED, Python drops the rest of a write that is
    # cut short, as by Ctrl-Z; with a larger one, a sudden end would lose what it holds.
    sys.stdout, sys.stderr = (
        open(number, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
        for number in (1, 2)
    )


def _end(message: str, code: int) -> NoReturn:
    """Exit at once, without flushing streams, which could fail."""
    with suppress(OSError):
        os.write(2, f"{message}\n".encode())
    os._exit(code)


def _dispatch(name: str, *arguments: str) -> int:
    from aro.errors import UsageError, suggest

    if name in ("-h", "--help", "help"):
        print(_usage())
        return 0 if sys.argv[1:] else 2
    if name == "--version":
        print(f"aro {__version__}")
        return 0
    if "://" in name:
        name, arguments = "browse", (name, *arguments)
    if name not in COMMANDS:
        hint = f"Write: aro run {name}" if name.endswith(".aro") else suggest(name, COMMANDS, "`{}`")
        raise UsageError(f"unknown command `{name}`", hint)
    return int(import_module(f"aro.cli.{name}").main(list(arguments)))


def stop_on_signals(
    *, resumable: bool, before: Callable[[Callable[[], object]], object] = lambda end: end()
) -> None:
    """State is safe at any moment, so there is little to wind down: `before` is given the function that ends
    the process. A second signal ends it at once.
    """
    message = "\nInterrupted."
    if resumable:
        message = "\nStopped: Interrupted. Run the same command to resume, or add --fresh to start over."

    def end(*_: object) -> NoReturn:
        _end(message, 130)

    def listen(handler: Callable[..., object]) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, handler)

    def wind_down(*_: object) -> None:
        listen(end)
        before(end)

    listen(wind_down)


def _usage() -> str:
    commands = "\n".join(f"  {name:<8} {purpose}" for name, purpose in COMMANDS.items())
    example = "aro run books.aro --url https://practice.test/books/ -o books.csv"
    return f"usage: aro COMMAND ...\n\n{commands}\n\nExample: {example}\n`aro COMMAND --help` says more."
