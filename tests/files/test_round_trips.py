"""What aro writes, it and others read back. Also ZIP archives, and exports with no records."""

import json
import zipfile

import duckdb
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.files.formats import Layout, format_named
from tests.support.command import entry
from tests.support.inprocess import evaluate
from tests.support.server import Reply

_TRICKY = [
    " x ",
    "12E-3",
    "Tea | Shop",
    "a;b",
    "12",
    "1.50",
    "007",
    "true",
    "",
    " ",
    "=1",
    "a\tb",
    "-4",
    "1.234",
]
_TEXTS = st.sampled_from(_TRICKY) | st.text("ab |;'\"\n1.-\r", max_size=5) | st.sampled_from(["a, b", "N/A"])


@given(
    st.sampled_from(["csv", "tsv"]),
    st.integers(1, 3),
    st.lists(st.tuples(_TEXTS, _TEXTS, st.integers(0, 99)), min_size=1, max_size=4),
)
def test_tables_are_read_back(kind, width, rows):
    records = [dict(zip(["name", "long note", "size"][:width], row, strict=False)) for row in rows]
    table = format_named(kind)
    assert table.read(table.write(records).decode(), "the file") == records


_VALUES = _TEXTS | st.sampled_from([None, "1,234", "1,5", True, 7, 2**62, 1.234, 0.1 + 0.2, 1e21])


@given(
    st.sampled_from(["csv", "tsv"]),
    st.sampled_from([("name", "size"), ("a.b", "2024"), ("x, y", "geo.lat")]),
    st.lists(st.tuples(_VALUES, _VALUES), min_size=1, max_size=4),
)
def test_nulls_dotted_names_and_mixed_columns_are_read_back(kind, names, rows):
    records = [dict(zip(names, row, strict=True)) for row in rows]
    table = format_named(kind)
    assert repr(table.read(table.write(records).decode(), "the file")) == repr(records)


@pytest.mark.parametrize("value", [[{"n": "1,234"}, {"n": None}], {"a.b": None, "c": "1,234"}])
def test_one_column_and_an_object_are_read_back(value):
    table = format_named("csv")
    assert table.read(table.write(value).decode(), "the file") == value


@given(
    st.sampled_from(["csv", "tsv"]), st.lists(st.sampled_from(["", None]) | _VALUES, min_size=1, max_size=4)
)
def test_a_lone_column_tells_empty_text_from_null(kind, values):
    table, records = format_named(kind), [{"n": value} for value in values]
    assert table.read(table.write(records).decode(), "the file") == records


_PLAIN_VALUES = st.sampled_from([None, None, "", "Tea", "12", "a, b", "007", "=1", True, 7, 2.5])


@given(
    st.sampled_from(["csv", "tsv"]),
    st.sampled_from([None, ("2023", "2024"), ("x, y", "price; net"), ("x, y",), ("x, y", "_")]),
    st.lists(st.tuples(_PLAIN_VALUES, _PLAIN_VALUES), max_size=3),
    st.sampled_from([(None, None), (None, 1), ("", "Tea"), ("", ""), ("", 1)]),
)
def test_nulls_are_read_back_without_a_name_to_mark(kind, names, rows, last):
    rows = [*rows, last]
    if not names:
        rows.append(("Tea", None))
    records = [dict(zip(names, row, strict=False)) if names else list(row) for row in rows]
    table, layout = format_named(kind), Layout(header=bool(names))
    assert repr(table.read(table.write(records, layout).decode(), "the file", layout)) == repr(records)


def test_a_file_with_no_header_is_marked_by_its_first_text(aro):
    rows = [[number, 2] for number in range(300)] + [[None, "Tea"], ["", "Milk"]]
    aro.write("in.json", json.dumps(rows))
    statements = """Read the <rows> from "in.json". Write the <rows> to "a.csv" with { header: false }.
        Read the <result> from "a.csv" with { header: false }."""
    assert aro.value(statements) == rows
    assert aro.read("a.csv").endswith('299,2\r\n,"Tea"\r\n"",Milk\r\n')


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Tea,,1\r\nMilk,x,\r\n", [["Tea", "", 1], ["Milk", "x", ""]]),
        ('"1,234.5",,1\r\n', [[1234.5, "", 1]]),
        ("1,2\r\n,\r\n3,4\r\n", [[1, 2], [3, 4]]),
        ("1,,3\r\n4,5,\r\n", [[1, "", 3], [4, 5, ""]]),
        ("1,2,\r\n3,4,\r\n", [[1, 2], [3, 4]]),
        ("1234567890123456789,,1\r\n", [["1234567890123456789", "", 1]]),
        ('"Tea","12"\r\n', [["Tea", 12]]),
    ],
)
def test_other_files_with_no_header_keep_their_rules(text, rows):
    assert format_named("csv").read(text, "the file", Layout(header=False)) == rows


def test_a_file_with_no_header_and_no_text_keeps_its_empty_rows():
    table, layout = format_named("csv"), Layout(header=False)
    written = table.write([[1, None], [None, None], [3, 4]], layout).decode()
    assert table.read(written, "the file", layout) == [[1, ""], ["", ""], [3, 4]]


def test_a_field_named_like_the_padding_is_read_back():
    table, records = format_named("csv"), [{"n": None, "_": None}, {"n": "", "_": None}]
    assert table.read(table.write(records).decode(), "the file") == records


def test_a_cell_keeps_its_carriage_returns(tmp_path):
    statements = f"""Create the <rows> with [{{ a: "x\\ry", b: "x\\r\\ny" }}].
        Write the <rows> to "{tmp_path.as_posix()}/a.csv".
        Read the <whole> from "{tmp_path.as_posix()}/a.csv".
        Read the <looped> from "{tmp_path.as_posix()}/a.csv".
        for each <row> in <looped> {{ Store the <row> into the <row-repository>. }}
        Retrieve the <stored> from the <row-repository>.
        Create the <result> with [<whole>, <stored>]."""
    assert evaluate(tmp_path, statements) == [[{"a": "x\ry", "b": "x\r\ny"}]] * 2


def test_a_spreadsheets_thousands_stay_numbers():
    assert format_named("csv").read('a.b,c\n"1,234.5",\n', "the file") == [{"a-b": 1234.5, "c": ""}]


@pytest.mark.parametrize("header", ["name,size", '"name","size"'])
def test_quotes_around_every_cell_do_not_make_text(header):
    assert format_named("csv").read(f'{header}\n"Tea","12"\n', "the file") == [{"name": "Tea", "size": 12}]


@pytest.mark.parametrize(
    "text", ["08901", "12e3", "0o17", "+.5", "1_000", "1:30", "y", "N", "2024-3-5", ".NaN"]
)
def test_yaml_quotes_text_that_some_reader_would_convert(text):
    assert format_named("yaml").write([text, "plain"]).decode() == f"- '{text}'\n- plain\n"


def archive(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return path.as_posix()


def test_read_inside_an_archive(tmp_path, serve):
    several = archive(tmp_path / "a.zip", {"feed/stops.txt": "\ufeffid,name\r\n1,Quay\r\n", "b.json": "[1]"})
    single = archive(tmp_path / "b.zip", {"b.json": "[2]", "__MACOSX/._b.json": "x"})
    site = serve({"/": Reply((tmp_path / "a.zip").read_bytes(), headers={"Content-Type": "application/zip"})})
    assert evaluate(
        tmp_path,
        f"""Read the <stops: csv> from "{several}" with {{ file: "stops.txt" }}.
        Read the <only> from "{single}".
        Read the <remote> from the <url: "{site.url}/"> with {{ file: "*.json" }}.
        Request the <answer> from "{site.url}/".
        Read the <fetched> from the <answer> with {{ file: "b.json" }}.
        Create the <result> with [<stops>, <only>, <remote>, <fetched>].""",
    ) == [[{"id": 1, "name": "Quay"}], [2], [1], [1]]


@pytest.mark.parametrize(
    ("options", "method", "message"),
    [
        ("{}", zipfile.ZIP_DEFLATED, "holds 2 files"),
        ('{ file: "bog.txt" }', zipfile.ZIP_DEFLATED, 'Did you mean "big.txt"'),
        ('{ file: "big.txt", max-size: 999 }', zipfile.ZIP_DEFLATED, "over the limit of 999"),
        ('{ file: "big.txt" }', zipfile.ZIP_BZIP2, "not compressed with Deflate"),
        ('{ file: "latin.txt" }', zipfile.ZIP_STORED, "not UTF-8"),
    ],
)
def test_archives_that_are_refused(tmp_path, options, method, message):
    path = archive(tmp_path / "a.zip", {"big.txt": "x" * 1000, "latin.txt": b"caf\xe9"}, method)
    with pytest.raises(AroError, match=message):
        evaluate(tmp_path, f'Read the <result> from "{path}" with {options}.')


def test_a_false_size_does_not_lift_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as opened:
        opened.writestr("big.txt", "x" * 100_000)
        opened.getinfo("big.txt").file_size = 10
    with pytest.raises(AroError, match="damaged"):
        evaluate(tmp_path, f'Read the <result> from "{tmp_path.as_posix()}/a.zip" with {{ max-size: 999 }}.')


def test_an_empty_export_has_the_fields_of_the_script(aro):
    statements = """
        Parse the <books: records> from "<p>" with { each: "li", fields: { title: "b", price: "i" } }.
        for each <book> in <books> { Store the <book> into the <book-repository>. }"""
    aro.run(entry(statements), "-o", "out.csv")
    assert aro.read("out.csv") == "title,price\r\n"


def test_an_empty_export_has_the_fields_of_the_last_good_run(aro):
    script = entry('Read the <books> from "in.json".\nStore the <books> into the <book-repository>.')
    for content in ('[{"title": "Tides"}]', "[]"):
        aro.write("in.json", content)
        aro.run(script, "-o", "out.csv", "--state", "state")
    aro("export", "script.aro", "-o", "again.csv", "--state", "state")
    assert aro.read("out.csv") == aro.read("again.csv") == "title\r\n"


@pytest.mark.parametrize("kind", ["csv", "tsv"])
@pytest.mark.parametrize("values", [["a", None, "b"], [None, None], [1, None], ["", None, "a"], ["", "a"]])
def test_other_programs_keep_every_row_of_a_lone_column(tmp_path, kind, values):
    path, delimiter = tmp_path / f"a.{kind}", {"csv": ",", "tsv": "\t"}[kind]
    path.write_bytes(format_named(kind).write([{"n": value} for value in values]))
    expected = [value or None for value in values]
    column = pandas.read_csv(path, sep=delimiter)["n"]
    assert [None if pandas.isna(value) else value for value in column] == expected
    rows = duckdb.execute("SELECT n FROM read_csv(?)", [str(path)]).fetchall()
    assert [value for (value,) in rows] == expected
