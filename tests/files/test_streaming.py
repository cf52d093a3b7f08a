"""A file that only `for each` reads is streamed, with the values and errors of one that is read whole."""

import io
import random
import tracemalloc

import pytest

from aro import run
from aro.errors import AroError
from aro.files import open_text, read_text
from aro.files.formats import USUAL, csv, format_named, json
from aro.files.rows import loaded
from tests.support.command import entry

CELLS = [
    "1",
    "20",
    "007",
    "1.10",
    "1.5",
    "1.234",
    '"1,234"',
    '"1,5"',
    "true",
    "",
    "n/a",
    "x",
    '"a\nb"',
    '"',
    "1,2",
]
LINES = ['{"a": 1}', "[1, 2]", "", '"é"', "{"]


def outcome(read, *arguments):
    try:
        return repr(loaded(read(*arguments)))
    except AroError as error:
        return error.message, error.hint


@pytest.mark.parametrize("seed", range(3))
def test_the_size_of_a_batch_changes_nothing(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(300):
        pools = [rng.sample(CELLS, rng.randint(1, 3)) for _ in range(2)]
        head = rng.choice(["a,b", "key,value", "sep=,\nprice,code", "a,"])
        table = "\n".join([head, *(",".join(map(rng.choice, pools)) for _ in range(rng.randrange(6)))])
        for name, module, source in (
            ("csv", csv, table),
            ("jsonl", json, "\n".join(rng.choices(LINES, k=4))),
        ):
            chosen = format_named(name)
            whole = outcome(chosen.read, source, "file")
            with monkeypatch.context() as patch:
                patch.setattr(module, "BATCH_SIZE", 1)
                assert outcome(chosen.scan, io.StringIO(source), "file", USUAL) == whole, source


def test_bad_utf8_names_its_line(tmp_path):
    path = tmp_path / "in.csv"
    path.write_bytes("é\n".encode() * 500_000 + b"\xff\n")
    with pytest.raises(AroError, match=r"line 500001\)") as raised, open_text(path):
        pass
    assert outcome(read_text, path) == (raised.value.message, raised.value.hint)


def test_a_loop_sees_the_file_as_it_was_read(aro):
    aro.write("in.csv", "\ufeffn,code\r\n1,2\r\n3,007\r\n")
    statements = """Read the <rows> from "in.csv". Write "gone" to "in.csv".
        for each <a> in <rows> {
            parallel for each <b> in <rows> { Store [[<a: n>, <b: code>]] into the <a-repository>. }
        }"""
    assert aro.value(statements, "<a-repository>") == [[1, "2"], [1, "007"], [3, "2"], [3, "007"]]


@pytest.mark.parametrize(("verb", "name"), [("Read", "in.csv"), ("Read", "in.jsonl"), ("Stream", "in.txt")])
def test_memory_stays_below_the_size_of_the_file(verb, name, tmp_path, monkeypatch):
    (tmp_path / name).write_text(f'"{"x" * 3000}"\n' * 8000)
    script = tmp_path / "main.aro"
    script.write_text(
        entry(f'{verb} the <rows> from "{name}". for each <row> in <rows> {{ Create the <a> with <row>. }}')
    )
    monkeypatch.chdir(tmp_path)
    tracemalloc.start()
    try:
        run(script)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
