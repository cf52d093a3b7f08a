"""Parse <x: table>."""

from hypothesis import given
from hypothesis import strategies as st

from aro.extract.tables import records
from aro.html.document import Document
from tests.support.command import entry

AB = "<tr><th>A<th>B"
ROW = {"A": "1", "B": "2"}
TABLES = {
    "<caption>Title</caption><tr><th> A\n<th>B<tr><td>1<td><b>2</b>": [ROW],
    "<thead><tr><td>A<td>B<tbody><tr><td>1<td>2": [ROW],
    f"<thead>{AB}<tr><td>1<td>2": [ROW],
    f"{AB}<tr><th>1<th>2": [ROW],
    "<tr><td><b>A</b><td><p><strong>B</strong><tr><td><b>1</b><td>2": [ROW],
    "<tr><td><b>1</b><td><b>2</b><tr><td><b>1</b><td><b>2</b>": [{"column-1": "1", "column-2": "2"}] * 2,
    AB: [],
    "": [],
    # Spans, short rows and long rows
    f"{AB}<tr><td rowspan=2>1<td>2<tr><td>3<tr><td colspan=2>4": [
        *(ROW, {"A": "1", "B": "3"}, {"A": "4", "B": "4"})
    ],
    f"{AB}<tr><td rowspan=0>1<td>2<tr><td>2<tbody><tr></tr><tr><td>1<td>2": [ROW] * 3,
    f"{AB}<tr><td>1<tr><td><td>2<td>3": [
        {"A": "1", "B": None, "column-3": None},
        {"A": "", "B": "2", "column-3": "3"},
    ],
    # Several header rows, titles and sections
    "<tr><th rowspan=2>Tea<th colspan=2>Price<tr><th>net<th>gross<tr><td>a<td>1<td>2": [
        {"Tea": "a", "Price net": "1", "Price gross": "2"}
    ],
    f"<tr><td colspan=2>Title{AB}<tr><td>1<td>2": [ROW],
    f"<thead><tr><th colspan=2>Title{AB}<tbody><tr><td>1<td>2": [ROW],
    f"{AB}<tr><th colspan=2>Part<tr><td>1<td>2": [{"A": "Part", "B": "Part"}, ROW],
    f"{AB}<tr><td>1<td>2{AB}<tr><td>A<td>B": [ROW, {"A": "A", "B": "B"}],
    # Repeated and empty headers
    "<tr><th>A<th>A<th>A 2<th><tr><td>1<td>2<td>3<td>4": [
        {"A": "1", "A 3": "2", "A 2": "3", "column-4": "4"}
    ],
    "<tr><th colspan=2>A<tr><td>1<td>2": [{"A": "1", "A 2": "2"}],
    "<tr><td>1<td>2": [{"column-1": "1", "column-2": "2"}],
    # Row headers
    "<tr><td><th>B<tr><th>x<td><tr><th>y<td>2": [{"column-1": "x", "B": ""}, {"column-1": "y", "B": "2"}],
    "<tr><th>A<td>1<tr><th>B<td>2": [ROW],
    "<tr><th colspan=3>Title<tr><th>A<td><td>1<tr><th>B<td>0<td>2": [*({"A": "", "B": "0"}, ROW)],
    # Footers and nested tables
    f"<thead>{AB}<tfoot><tr><th>Sum<td>2{AB}<tbody><tr><td>1<td>2": [ROW, {"A": "Sum", "B": "2"}],
    f"<thead>{AB}<tbody><tr><td>1<td>2<tfoot><tr><td>A<td>B": [ROW],
    "<tr><th>A<th>B<th>C<th>D*<tr><td>1<td>2<td>3<td>4<tr><th>A<th>B<th>C<th>D": [
        ROW | {"C": "3", "D*": "4"}
    ],
    "<tr><th>A<th>B<th>C<th>Home<tr><td>1<td>2<td>3<td>4<tr><th>A<th>B<th>C<th>Away": [
        ROW | {"C": "3", "Home": "4"},
        {"A": "A", "B": "B", "C": "C", "Home": "Away"},
    ],
    f"{AB}<tr><td>1<td><table><tr><th>x<tr><td>y</table>": [{"A": "1", "B": "x y"}],
}


def parsed(aro, cases):
    """The table of each page, with its selector if it has one."""
    statements = [
        f"Parse the <t{n}: table> from {html!r}{f' with {css!r}' if css else ''}.".replace("'", '"')
        for n, (html, css) in enumerate(cases)
    ]
    return aro.value("\n".join(statements), f"[{', '.join(f'<t{n}>' for n in range(len(cases)))}]")


def table(text, attributes="", rows=1, cell="th"):
    return f"<table {attributes}><tr><{cell}>A{f'<tr><td>{text}' * rows}</table>"


def test_rows_are_keyed_by_header(aro):
    found = parsed(aro, [(f"<table>{rows}</table>", "table") for rows in TABLES])
    assert dict(zip(TABLES, found, strict=True)) == TABLES


def test_which_table_is_read(aro):
    wanted, other = table("yes", "class=w", rows=2), table("no")
    cases = [
        (other + wanted + other, None),
        (wanted + table("no", rows=2), None),
        (table("no", rows=9, cell="td") + wanted, None),
        (table("no", "role=presentation", rows=9) + wanted, None),
        (f"<table><tr><td>a<td>b<td>c<tr><td>d<td>{wanted}</table>", None),
        (table("no", rows=9) + wanted, ".w"),
        (wanted + table("no", rows=9), "table"),
        (f"{table('no', rows=9)}<div></div><div>{other}{wanted}</div>", "div"),
        (table("yes", "role=none", rows=2), "table"),
        (table(wanted, rows=1), "table table"),
    ]
    assert parsed(aro, cases) == [[{"A": "yes"}] * 2] * len(cases)


def test_each_table_is_read_from_its_element(aro):
    script = entry(f'Visit the <Table> from "{table(1)}{table(2)}" with "table".')
    script += "(Read: Table Handler) { Parse <rows: table> from <element>. Log <rows> to the <console>. }"
    assert aro.run(script).stdout == "A: 1\nA: 2\n"


def test_no_table_gives_no_rows_and_is_pointed_out(aro):
    script = entry(f"""Parse the <a: table> from "{table(1)}" with "#gone".
        Parse the <b: table> from "<div></div>" with "div".
        Parse the <c: table> from "<table><td><h1>Welcome</h1></table>".
        Return an <OK: status> with [<a>, <b>, <c>].""")
    result = aro.run(script)
    assert result.stdout == "[[],[],[]]\n"
    assert all(f'"{css}"' in result.stderr for css in ("#gone", "div", "table")), result.stderr


def test_a_part_of_a_table_is_refused(aro):
    script = entry(f'Parse the <a: table> from "{table(1)}" with "tbody".')
    assert "`tbody` is only part of a table" in aro.run(script, code=1).stderr


def test_spans_and_headers_cannot_blow_a_table_up(aro):
    script = entry('Read the <html> from "page.txt". Parse the <rows: table> from the <html>.')
    for rows in ("<tr><td colspan=1000 rowspan=0>" * 500, f"<tr><th>{'x' * 100_000}{'<tr><td>1' * 2000}"):
        aro.write("page.txt", f"<table>{rows}")
        assert "vastly larger" in aro.run(script, code=1).stderr


CELLS = st.tuples(st.sampled_from(["td", "th"]), st.integers(0, 3), st.integers(0, 3), st.booleans())
ROWS = st.tuples(st.sampled_from(["", "", "<thead>", "<tbody>", "<tfoot>"]), st.lists(CELLS, max_size=4))


@given(st.lists(ROWS, max_size=6))
def test_records_of_any_table_have_the_same_keys(rows):
    html = "".join(
        f"{group}<tr>" + "".join(f"<{tag} colspan={x} rowspan={y}>{'a' * full}" for tag, x, y, full in cells)
        for group, cells in rows
    )
    found = records(Document(f"<table>{html}").root.css_first("table"))
    assert len({tuple(record) for record in found}) <= 1
    assert all(key for record in found for key in record)


@given(st.lists(st.sampled_from(["", "A", "A 2", "A 2 2", "A 3", "column-1", "column-2"]), min_size=1))
def test_no_column_is_lost_whatever_its_header(headers):
    values = [str(n) for n in range(len(headers))]
    html = f"<table><tr><th>{'<th>'.join(headers)}<tr><td>{'<td>'.join(values)}"
    [record] = records(Document(html).root.css_first("table"))
    assert list(record.values()) == values
