"""What every command has in common: help, plain output on request, and a quiet end in a closed pipe."""

import os
import pty
import re
from contextlib import suppress

import pytest

from aro import __version__
from aro.cli import COMMANDS
from tests.support.command import EXAMPLES

SITE = "https://practice.test"
# What makes each command print: its arguments, and its input.
PRINTING = {
    "--help": (["--help"], ""),
    "--version": (["--version"], ""),
    "run --help": (["run", "--help"], ""),
    "why --help": (["why", "--help"], ""),
    "run": (["run", EXAMPLES / "book-titles.aro"], ""),
    "check": (["check", EXAMPLES / "books.aro"], ""),
    "test": (["test", EXAMPLES / "test-a-handler.aro"], ""),
    "fmt": (["fmt", "-"], "(A:Demo){}"),
    "repl": (["repl", f"{SITE}/books/"], "h1\n"),
    "export": (["export", EXAMPLES / "book-details.aro", "-o", "-"], ""),
    "why": (["why", EXAMPLES / "book-details.aro", f"{SITE}/books/"], ""),
    "runs": (["runs", EXAMPLES / "book-details.aro"], ""),
    "diff": (["diff", EXAMPLES / "book-details.aro"], ""),
    "new": (["new", f"{SITE}/books/", "--example", "title=The Salt Road"], ""),
    "fetch": (["fetch", f"{SITE}/docs/"], ""),
    "batch": (["batch", "urls.txt"], ""),
    "feed": (["feed", f"{SITE}/feed.xml"], ""),
    "sitemap": (["sitemap", SITE], ""),
    "browse": (["browse", f"{SITE}/docs/"], "q\n"),
}
SERVERS = {"practice", "lsp", "mcp"}


def prepared(aro, name):
    aro.write("urls.txt", f"{SITE}/docs/\n")
    if name in ("export", "why", "runs", "diff"):
        aro("run", EXAMPLES / "book-details.aro")
    return PRINTING[name]


def on_a_terminal(aro, arguments, typed="", no_color=""):
    terminal, ours = pty.openpty()
    env = {"TERM": "xterm-256color", "NO_COLOR": no_color, "COLUMNS": "80", "LINES": "25"}
    with (
        aro.write("typed", typed).open() as stdin,
        aro.start(*arguments, stdin=stdin, stdout=ours, stderr=ours, env=env) as process,
    ):
        os.close(ours)
        shown = b""
        with suppress(OSError):  # how Linux says that the other side is closed
            while chunk := os.read(terminal, 65536):
                shown += chunk
    os.close(terminal)
    assert process.returncode == 0
    return shown.decode()


def colours(shown):
    """Bold and underline are no colours, and NO_COLOR allows them."""
    codes = {code for found in re.findall(r"\x1b\[([\d;]*)m", shown) for code in found.split(";")}
    return {code for code in codes if re.fullmatch(r"(3|4|9|10)[0-8]", code)}


def test_no_command_is_left_out():
    assert set(COMMANDS) - set(PRINTING) == SERVERS


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(aro, name):
    result = aro(name, "--help")
    assert result.stdout.startswith(f"usage: aro {name}")
    assert re.search(r"Examples?:.*\baro\b", result.stdout, re.S)
    assert not result.stderr


def test_the_main_help_lists_every_command(aro):
    usage = aro("--help").stdout
    assert re.findall(r"^  (\w+) ", usage, re.M) == list(COMMANDS)
    assert "Example: aro " in usage


def test_version(aro):
    assert aro("--version").stdout == f"aro {__version__}\n"


def test_a_terminal_gets_colour(aro):
    assert colours(on_a_terminal(aro, *prepared(aro, "fetch")))


@pytest.mark.parametrize("name", [name for name in PRINTING if name in COMMANDS])
def test_no_color(aro, name):
    shown = on_a_terminal(aro, *prepared(aro, name), no_color="1")
    assert shown
    assert not colours(shown)


@pytest.mark.parametrize("name", [*PRINTING, "practice"])
def test_a_closed_pipe_ends_it_quietly(aro, name):
    arguments, typed = (["practice", "--port", "0"], "") if name == "practice" else prepared(aro, name)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, aro.write("typed", typed).open() as stdin:
        buffered = {"PYTHONUNBUFFERED": ""}
        with aro.start(*arguments, stdin=stdin, stdout=pipe, env=buffered) as process:
            try:
                _, complaints = process.communicate(timeout=60)
            finally:
                process.kill()
    assert (process.returncode, re.sub(r"Complete in .*\n", "", complaints)) == (141, "")
