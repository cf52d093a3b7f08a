import logging
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import lark
import pytest

from aro.syntax import tables
from aro.syntax.lalr import Parser


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The cache folder, for a grammar that is quick to build."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(tables, "read_grammar", lambda: 'script: "a"\ninterpolation: "b"')
    return tmp_path / "aro"


def came_from_cache():
    with mock.patch.object(tables, "compute_tables", wraps=tables.compute_tables) as compute:
        assert "a" in tables.load_tables().literals
    return not compute.called


def test_the_tables_parse_as_lark_does():
    source = Path(__file__).with_name("tour.aro").read_text("utf-8")
    reference = lark.Lark(tables.read_grammar(), parser="lalr", start=tables.STARTS, keep_all_tokens=True)
    computed = tables.compute_tables(tables.read_grammar())
    builds = [list if rule.name.startswith("_") else partial(lark.Tree, rule.name) for rule in computed.rules]
    ours, theirs = Parser(computed, builds, "script"), reference.parse_interactive(source, start="script")
    for number, token in enumerate(theirs.iter_parse()):
        if number % 50 == 0:
            assert ours.accepts() == theirs.accepts()
        ours.feed(token)
    assert ours.feed(lark.Token("$END", "")) == theirs.feed_eof()


def test_the_grammar_has_no_conflicts_and_works_with_plain_lark(caplog):
    with caplog.at_level(logging.DEBUG, logger="lark"):
        lark.Lark('start: start start | "a"', parser="lalr")
        assert "conflict" in caplog.text
        caplog.clear()
        parser = lark.Lark(tables.read_grammar(), parser="lalr", start=tables.STARTS)
        assert "conflict" not in caplog.text
    assert not any(rule.options.priority for rule in parser.rules)
    parser.parse(Path(__file__).with_name("tour.aro").read_text("utf-8"), start="script")


def test_the_cache_is_private_and_reused(folder):
    assert [came_from_cache(), came_from_cache()] == [False, True]
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_changed_grammar_is_built_again(folder, monkeypatch):
    came_from_cache()
    monkeypatch.setattr(tables, "read_grammar", lambda: 'script: "a"\ninterpolation: "c"')
    assert not came_from_cache()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes().replace(b"script", b"scrapt")),
        lambda path: path.chmod(0o666),
    ],
    ids=["empty", "damaged", "writable by others"],
)
def test_a_spoilt_cache_is_replaced(folder, spoil):
    came_from_cache()
    spoil(*folder.iterdir())
    assert [came_from_cache(), came_from_cache()] == [False, True]


def test_the_cache_is_optional(folder):
    folder.write_text("a file in the folder's place")
    assert [came_from_cache(), came_from_cache()] == [False, False]


def test_processes_may_start_together(folder):
    program = (
        "import sys, aro.errors, aro.syntax;"
        "aro.syntax.parse(aro.errors.Source('', '(a: b) {}'));"
        "assert 'aro.syntax.mistakes' not in sys.modules"
    )
    processes = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(list(folder.glob("*"))) == 1
