"""Parquet, xlsx and SQLite, checked against DuckDB, pandas and openpyxl."""

import io
import json
import re
import zipfile
from datetime import UTC, date, datetime, time
from decimal import Decimal

import duckdb
import openpyxl
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.files.formats import Layout, format_named, tables
from aro.files.formats.xlsx import writer
from aro.files.rows import loaded
from tests.support.command import entry
from tests.support.inprocess import evaluate
from tests.support.server import Reply

RECORDS = [
    {"sku": "007", "note": "=1+1", "count": 3, "price": 0.1 + 0.2, "sold": True, "day": "2024-02-29"},
    {"sku": "Łódź", "note": " a\r\nb ", "count": None, "price": 2.5, "sold": False, "day": "1999-12-31"},
]
COPY = entry('Read the <items> from "in.json".\nStore the <items> into the <item-repository>.')


def export(aro, records, *files, **options):
    aro.write("in.json", json.dumps(records))
    return aro.run(COPY, *(word for file in files for word in ("-o", file)), **options)


def write(kind, value):
    return format_named(kind).write(value)


def read(kind, content, **layout):
    return loaded(format_named(kind).read_bytes(content, "the file", Layout(**layout)))


def workbook(*rows, edit=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    edit(book)
    book.save(file)
    return file.getvalue()


def rewritten(content, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1.xml" in name else old.read(name))
    return file.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def test_other_readers_see_true_types(aro):
    export(aro, RECORDS, "out.parquet", "out.xlsx")
    found = duckdb.read_parquet(str(aro.folder / "out.parquet"))
    assert list(map(str, found.types)) == ["VARCHAR", "VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN", "DATE"]
    assert found.fetchall()[0] == ("007", "=1+1", 3, 0.1 + 0.2, True, date(2024, 2, 29))
    sheet = openpyxl.load_workbook(aro.folder / "out.xlsx")["item"]
    assert list(sheet.values) == [
        tuple(RECORDS[0]),
        ("007", "=1+1", 3, 0.1 + 0.2, True, datetime(2024, 2, 29)),
        ("Łódź", " a\r\nb ", None, 2.5, False, datetime(1999, 12, 31)),
    ]
    assert sheet["B2"].data_type == "s"
    for frame in (
        pandas.read_parquet(aro.folder / "out.parquet"),
        pandas.read_excel(aro.folder / "out.xlsx"),
    ):
        assert frame["sku"].tolist() == ["007", "Łódź"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2.5], "DOUBLE"),
        ([2**53 + 1, 2.5], "JSON"),
        ([2**70, 1], "JSON"),
        (["7", 7, True], "JSON"),
        ([None, None], "VARCHAR"),
        ([["a"], []], "VARCHAR[]"),
        ([{"w": 1, "tags": [1.5]}, None], "STRUCT(w BIGINT, tags DOUBLE[])"),
        ([{"w": 1}, {"h": 1}], "JSON"),
        ([{}, {}], "JSON"),
        (["2024-01-02T03:04:05", "2024-01-02T03:04:05.250000"], "TIMESTAMP"),
        (["2024-01-02T03:04:05Z"], "TIMESTAMP WITH TIME ZONE"),
        (["2024-01-02T03:04:05-05:30"], "TIMESTAMP WITH TIME ZONE"),
        (["2024-01-02T03:04:05+01:00", "2024-07-02T03:04:05+02:00"], "VARCHAR"),
        (["2024-01-02", "2024-02-30"], "VARCHAR"),
    ],
)
def test_a_parquet_column_has_the_type_that_holds_all_its_values(values, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BATCH_BYTES", 1)
    records = [{"x": value} for value in values]
    (tmp_path / "a.parquet").write_bytes(content := write("parquet", records))
    assert str(duckdb.read_parquet(str(tmp_path / "a.parquet")).types[0]) == expected
    assert read("parquet", content) == records


_SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
    | st.sampled_from(["007", "_x0041_", "_x0041\x01", "\x00\r\uffff", "https://a.test/", "1900-02-28"])
    | (st.dates() | st.datetimes() | st.datetimes().map(lambda at: at.replace(microsecond=0))).map(
        lambda moment: moment.isoformat()
    )
)
_VALUES = st.recursive(
    _SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner)
)


@pytest.mark.parametrize("kind", ["parquet", "xlsx"])
@given(
    names=st.lists(st.text(max_size=3), min_size=1, max_size=3, unique=True),
    rows=st.lists(st.tuples(_VALUES, _VALUES, _VALUES), max_size=4),
)
@example(names=["a b"], rows=[("c d", 0, 0), ("https://a.test/", 0, 0)])
@example(names=["", "a"], rows=[(None, None, None), (10**15, "", None)])
def test_any_records_are_read_back(kind, names, rows):
    records = [dict(zip(names, row, strict=False)) for row in rows]
    assert read(kind, write(kind, records)) == records


def test_repositories_are_sheets_or_tables(aro):
    script = entry('Store { n: 1 } into the <a-repository>. Store "word" into the <b-repository>.')
    aro.run(script, "-o", "all.xlsx", "-o", "all.sqlite")
    assert openpyxl.load_workbook(aro.folder / "all.xlsx").sheetnames == ["a", "b"]
    for kind in ("xlsx", "sqlite"):
        content = (aro.folder / f"all.{kind}").read_bytes()
        assert read(kind, content, sheet="b") == [{"value": "word"}]
        with pytest.raises(AroError, match=r"has 2 (sheets|tables)"):
            read(kind, content)


def test_an_export_with_no_records_has_its_columns(aro):
    script = entry("for each <n> in [] { Store { title: <n> } into the <a-repository>. }")
    aro.run(script, "-o", "out.parquet", "-o", "out.xlsx")
    for frame in (
        pandas.read_parquet(aro.folder / "out.parquet"),
        pandas.read_excel(aro.folder / "out.xlsx"),
    ):
        assert (list(frame.columns), len(frame)) == (["title"], 0)


def test_a_text_too_long_for_excel_spoils_no_file_and_loses_no_record(aro):
    export(aro, RECORDS, "out.xlsx")
    records = [{"body": "x" * 32_767}, {"body": "😀" * 16_384}]
    said = export(aro, records, "out.xlsx", "out.jsonl", code=1).stderr
    assert "cannot write out.xlsx: `body` of record 2 in `item` has 32,768 characters" in said
    assert read("xlsx", (aro.folder / "out.xlsx").read_bytes()) == RECORDS
    aro("export", "script.aro", "-o", "out.parquet")
    assert read("parquet", (aro.folder / "out.parquet").read_bytes()) == aro.records() == records


def test_too_many_rows_or_columns_for_excel(monkeypatch):
    with pytest.raises(AroError, match="16,385 fields"):
        write("xlsx", [dict.fromkeys(map(str, range(16_385)), 1)])
    monkeypatch.setattr(writer, "MAX_ROWS", 3)
    assert len(read("xlsx", write("xlsx", [1, 2]))) == 2
    with pytest.raises(AroError, match="3 records, and an Excel sheet holds 2"):
        write("xlsx", [1, 2, 3])


def test_a_workbook_as_people_make_it():
    def edit(book):
        book.active["D4"].number_format = "00000"
        book.active["E4"].number_format = '0.00 "days"'
        book.create_sheet("Sheet2")
        notes = book.create_sheet("Read me", 0)
        notes["A1"], notes["A2"] = "From the shop", "Prices are in euros"
        book.create_sheet("lookup").sheet_state = "hidden"
        book["lookup"]["A1"] = book["lookup"]["A2"] = 1

    row = [None, date(2024, 3, 1), time(9, 30), 701, 1.5, "#N/A"]
    content = workbook(["Autumn prices"], [], [None, "day ", "at", "zip", "wait"], row, [], edit=edit)
    assert read("xlsx", content) == [
        {"day": "2024-03-01", "at": "09:30:00", "zip": "00701", "wait": 1.5, "column-6": "#N/A"}
    ]
    assert read("xlsx", workbook(["a", 1], ["b", 2]), header=False) == [["a", 1], ["b", 2]]
    assert read("xlsx", workbook(["https://a.test/"], ["https://b.test/"]))[0] == "https://a.test/"


def test_parquet_as_other_programs_write_it():
    content = parquet(
        at=pa.array([datetime(2024, 1, 2, tzinfo=UTC)], pa.timestamp("ns", "UTC")),
        small=pa.array([0.1], pa.float32()),
        gap=[float("nan")],
        price=[Decimal("1.50")],
        exact=[Decimal("0.12345678901234567891")],
        pairs=pa.array([[(1, b"hi")]], pa.map_(pa.int8(), pa.binary())),
    )
    assert list(read("parquet", content)[0].values()) == [
        *("2024-01-02T00:00:00Z", 0.1, None, 1.5, "0.12345678901234567891", {"1": "aGk="})
    ]


@pytest.mark.parametrize(
    ("kind", "make", "message"),
    [
        ("xlsx", lambda: b"a,b\n1,2\n", "is not an xlsx file"),
        ("xlsx", lambda: b"\xd0\xcf\x11\xe0", "has a password"),
        ("xlsx", lambda: workbook(["a"], ["=1+1"]), "formula in cell A2 of the file has no result"),
        ("xlsx", lambda: workbook(["a", "a"], [1, 2]), "names two columns `a`"),
        ("xlsx", lambda: rewritten(workbook(["a"]), lambda xml: xml[:-20]), "is damaged"),
        ("xlsx", lambda: rewritten(workbook(["a"]), lambda xml: xml + b" " * 2**23), "over the limit"),
        ("xlsx", lambda: rewritten(workbook(["a"]), b'<!DOCTYPE a [<!ENTITY b "c">]>'.__add__), "DTDs"),
        ("parquet", lambda: write("parquet", RECORDS)[:-9], "is not a Parquet file"),
        ("parquet", lambda: parquet(x=pa.nulls(2**21, pa.int8())), "over the limit"),
        ("parquet", lambda: parquet(x=["x" * 1000] * 2000), "over the limit"),
        ("sqlite", lambda: b"a,b\n1,2\n" * 99, "is not an SQLite file"),
    ],
)
def test_files_that_are_refused(kind, make, message):
    with pytest.raises(AroError, match=re.escape(message)):
        read(kind, make(), max_size=1000)


@pytest.mark.parametrize("kind", ["parquet", "xlsx", "sqlite"])
def test_scripts_write_and_read_them_from_anywhere(kind, tmp_path, serve):
    records = [{"sku": "007", "n": 1}]
    content, folder = write(kind, records), tmp_path.as_posix()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"a.{kind}", content)
    site = serve({"/": Reply(content, headers={"Content-Type": "application/octet-stream"})})
    statements = f"""
        Write [{{ sku: "007", n: 1 }}] to "{folder}/a.{kind}".
        Read the <looped> from "{folder}/a.{kind}".
        for each <row> in <looped> {{ Store the <row> into the <row-repository>. }}
        Retrieve the <stored> from the <row-repository>.
        Read the <packed> from "{folder}/a.zip".
        Read the <remote: {kind}> from the <url: "{site.url}/">.
        Request the <answer> from "{site.url}/".
        Read the <fetched: {kind}> from the <answer>.
        Write the <answer> to "{folder}/saved.{kind}".
        Create the <result> with [<stored>, <packed>, <remote>, <fetched>]."""
    assert evaluate(tmp_path, statements) == [records] * 4
    assert (tmp_path / f"saved.{kind}").read_bytes() == content


def test_fetch_writes_a_page_as_a_record(aro):
    aro("fetch", "-", "-o", "page.xlsx", input="<title>Tides</title><p>High water")
    assert read("xlsx", (aro.folder / "page.xlsx").read_bytes())[0]["title"] == "Tides"


def test_a_missing_extra_is_found_before_the_run(aro):
    aro.write("hide.py", "import sys, aro\nsys.modules['pyarrow'] = None\nregistry = aro.Registry()")
    script = entry('Log "ran" to the <console>. Store 1 into the <a-repository>.')
    result = aro.run(script, "-o", "out.parquet", "--plugin", "hide.py", code=2)
    assert "needs the `parquet` extra" in result.stderr
    assert not result.stdout
