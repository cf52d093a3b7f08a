import csv
import io
import json
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.files.formats import Layout, format_named, tables
from aro.files.formats.cells import inert
from aro.store.export import holds_records
from aro.values import to_json
from tests.support.command import entry

RECORDS = '[{ sku: "Łódź", note: "a\\nb" }, { sku: "b", price: 2.5, opts: { size: "L" } }]'
EXPECTED = [{"sku": "Łódź", "note": "a\nb"}, {"sku": "b", "price": 2.5, "opts": {"size": "L"}}]


def export(aro, file, records=RECORDS, *flags):
    return aro.run(
        entry(f"Store {records} into the <item-repository>."), "-o", file, *flags, env={"LANG": "C"}
    )


def test_json_and_json_lines(aro):
    export(aro, "out.json")
    export(aro, "out.jsonl")
    assert json.loads(aro.read("out.json")) == aro.records() == EXPECTED
    assert "Łódź" in aro.read("out.json")


@pytest.mark.parametrize(("file", "delimiter"), [("out.csv", ","), ("new/folder/OUT.TSV", "\t")])
def test_tables_have_every_field_in_the_order_written(aro, file, delimiter):
    export(aro, file)
    assert list(csv.reader(io.StringIO(aro.read(file), newline=""), delimiter=delimiter)) == [
        ["sku", "note", "price", "opts"],
        ["Łódź", "a\nb", "", ""],
        ["b", "", "2.5", '{"size":"L"}'],
    ]


def test_text_cannot_run_as_a_formula(aro):
    records = '{ "=2+2": "=1+1", n: -5, at: "@home", text: "-5" }'
    export(aro, "out.csv", records)
    assert aro.read("out.csv") == "'=2+2,n,at,text\r\n'=1+1,-5,'@home,\"-5\"\r\n"
    export(aro, "out.csv", records, "--raw-csv")
    assert aro.read("out.csv").startswith("=2+2,n,at,text\r\n=1+1")


@given(st.text())
def test_a_cell_keeps_its_text_and_never_starts_a_formula(text):
    cell = inert(text)
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(("=", "@"))


def test_no_records_is_valid_json_and_a_warning(aro):
    assert "<item-repository> is empty" in export(aro, "out.json", "[]").stderr
    assert json.loads(aro.read("out.json")) == []


def test_a_number_that_json_cannot_hold_is_an_error_and_spoils_no_file(aro):
    export(aro, "out.json")
    script = entry("Store [1, 1e308 * 10, 3] into the <item-repository>.")
    assert "too large" in aro.run(script, "-o", "out.json", code=1).stderr
    assert json.loads(aro.read("out.json")) == EXPECTED


def test_several_repositories(aro):
    script = entry('Store { n: 1, N: "x" } into the <a-repository>. Store "word" into the <b-repository>.')
    assert "-o a=a.csv -o b=b.csv" in aro.run(script, "-o", "out.csv", code=2).stderr
    aro.run(script, "-o", "a=a.jsonl", "-o", "b-repository=b.csv", "-o", "all.sqlite")
    assert aro.records("a.jsonl") == [{"n": 1, "N": "x"}]
    assert aro.read("b.csv") == "value\r\nword\r\n"
    with closing(sqlite3.connect(aro.folder / "all.sqlite")) as database:
        assert database.execute("SELECT * FROM a, b").fetchall() == [(1, "x", "word")]


def test_streaming_leaves_stdout_to_the_records(aro):
    script = entry("""
        Log "chatter" to the <console>.
        Store [{ id: 1, v: "old" }, { v: "plain" }, { id: 1, v: "new" }] into the <item-repository>.
        Return an <OK: status> with 7.
    """)
    result = aro.run(script, "-o", "-")
    assert result.stdout == '{"id":1,"v":"new"}\n{"v":"plain"}\n'
    assert "chatter" in result.stderr


def test_without_an_output_there_is_a_preview_and_a_command_that_works(aro):
    said = aro.run(entry(f"Store {RECORDS} into the <item-repository>.")).stderr
    assert "Łódź" in said
    assert "aro export script.aro -o records.csv" in said
    aro("export", "script.aro", "-o", "out.jsonl")
    assert aro.records() == EXPECTED


@pytest.mark.parametrize("kind", ["yaml", "xml", "toml", "md", "html"])
@pytest.mark.parametrize("records", [EXPECTED, []])
def test_an_export_is_what_write_makes(kind, records, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BATCH_BYTES", 1)
    chosen, path = format_named(kind), tmp_path / "out"
    chosen.export([tables.Table("data", lambda: map(to_json, records))], path, Layout())
    assert path.read_bytes().rstrip() == chosen.write(records).rstrip()


@pytest.mark.parametrize("kind", ["json", "jsonl", "csv", "yaml", "xml", "toml", "sqlite", "xlsx", "parquet"])
def test_an_empty_export_is_told_from_one_with_records(kind, tmp_path):
    chosen, path = format_named(kind), tmp_path / "out"
    for records in ([], EXPECTED):
        path.unlink(missing_ok=True)
        chosen.export([tables.Table("data", partial(map, to_json, records), lambda: ["sku"])], path, Layout())
        assert holds_records(path, chosen) == bool(records)


PLUGIN = """
from aro import Registry

registry = Registry()

@registry.format("words")
class Words:
    def write(self, records, file):
        file.write(" ".join(record.get("word") or record["change"] for record in records).encode())

    def read(self, file):
        return ({"word": word} for word in file.read().decode().split())

@registry.format("broken")
def broken(records, file):
    raise ValueError("no ink")
"""


def test_a_plugins_format_serves_every_command(aro):
    aro.write("words.py", PLUGIN)
    script = entry("""
        Create the <words> with [{ word: "a" }, { word: "b" }].
        Write the <words: words> to "first.txt".
        Read the <again: words> from "first.txt".
        Store the <again> into the <word-repository>.""")
    aro.run(script, "--plugin", "words.py", "-o", "run.words")
    aro("export", "script.aro", "--plugin", "words.py", "-o", "export.words")
    aro("diff", "script.aro", "--plugin", "words.py", "-o", "diff.words")
    assert aro.read("first.txt") == aro.read("run.words") == aro.read("export.words") == "a b"
    assert aro.read("diff.words") == "added added"
    said = aro("export", "script.aro", "--plugin", "words.py", "-o", "a.broken", code=1).stderr
    assert "format `broken` failed: ValueError: no ink" in said
    assert not (aro.folder / "a.broken").exists()


@pytest.mark.parametrize(
    "function",
    [
        "def lazy(records, file): return b'text'",
        "def lazy(records, file): yield b'text'",
        "async def lazy(records, file): file.write(b'text')",
    ],
)
def test_a_format_that_writes_nothing_leaves_the_old_export(aro, function):
    aro.write("lazy.py", f"import aro\nregistry = aro.Registry()\n@registry.format('lazy')\n{function}")
    aro.write("a.lazy", "old")
    script = entry("Create the <word> with { a: 1 }.\nStore the <word> into the <word-repository>.")
    said = aro.run(script, "--plugin", "lazy.py", "-o", "a.lazy", code=1).stderr
    assert "format `lazy` wrote nothing to its file" in said
    assert aro.read("a.lazy") == "old"
