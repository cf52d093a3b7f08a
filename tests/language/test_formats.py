import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.files.formats import FORMATS, Layout, format_named, format_of


def read(source, name="csv", **layout):
    path = Path(f"in.{name}")
    return format_of(path, None).read(source, path, Layout(**layout))


def write(value, name, /, **layout):
    return format_named(name).write(value, Layout(**layout)).decode()


def same(found, expected):
    """In JSON, 1 differs from 1.0 and from true."""
    return json.dumps(found) == json.dumps(expected)


@pytest.mark.parametrize(
    "source",
    [
        "name,price\nTea,3.5\nJam,12\n",
        "name;price\nTea;3,5\nJam;12",
        "name\tprice\r\nTea\t3,5\r\nJam\t12\r\n",
        "name|price\nTea|3.5\nJam|12",
        "sep=;\nname;price\nTea;3.5\nJam;12",
        'name,price\nTea,"3,5"\nJam,12',
        "Price list\nname,price\nTea,3.5\nJam,12",
        "Prices, autumn;;\nMade on Monday;;\n;;\nname;price;\nTea;3,5;\n;;\n\nJam;12;\n",
        ' name , price ,,\n "Tea", 3.5 \nJam ,12,,,\n',
        ",,\n,Prices,\n,name,price\n,Tea,3.5\n,Jam,12",
    ],
)
def test_csv_as_people_save_it(source):
    assert same(read(source), [{"name": "Tea", "price": 3.5}, {"name": "Jam", "price": 12}])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "123"], None),
        (["12345678901234567890", "1"], None),
        (["1.9", "1.10"], None),
        (["1.10"], None),
        (["+4912345", "12E3"], None),
        (["192.168.100.200"], None),
        (["555 123 456"], None),
        (["1984", "Emma"], None),
        (["3.50", "12.00"], [3.5, 12.0]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["-1", "", "n/a"], [-1, "", "n/a"]),
        (["TRUE", "false"], [True, False]),
    ],
)
def test_a_column_is_typed_as_a_whole(cells, expected):
    rows = read("a;b\n" + "".join(f"x;{cell}\n" for cell in cells))
    assert same([row["b"] for row in rows], expected or cells)


def test_what_settles_an_ambiguous_column():
    assert same(read("a;b\n1.234;0,5"), [{"a": 1234, "b": 0.5}])
    assert same(read("a;b\n1.234;x", decimal="."), [{"a": 1.234, "b": "x"}])
    assert same(read("a,b\n1.234,x"), [{"a": 1.234, "b": "x"}])
    assert read("version,n\n1.10,1\n1.11,2")[0]["version"] == "1.10"


def test_one_column_and_other_shapes():
    urls = ["https://a.test/?ids=1,2", "https://a.test/b;c", "https://a.test/"]
    assert read("\n".join(urls)) == urls
    assert read("\n".join(["url", *urls])) == [{"url": url} for url in urls]
    assert read("\n".join(["My list", "", *urls])) == urls
    assert read("\n".join(["My list", "url", *urls])) == [{"url": url} for url in urls]
    assert read("price\n3.50") == [{"price": 3.5}]
    assert read("price\n3,5\n4,25") == [{"price": 3.5}, {"price": 4.25}]
    assert read("1,a\n2,b", header=False) == [[1, "a"], [2, "b"]]
    assert read("Sales\nshop,2023\nA,1", header=2) == [{"shop": "A", "2023": 1}]
    assert read("key,value\nport,80\nzip,007") == {"port": 80, "zip": "007"}
    assert read(',a.b\n0,"x\n""y"""') == [{"column-1": 0, "a-b": 'x\n"y"'}]
    assert read("a:b\n'x:y':z", delimiter=":", quote="'") == [{"a": "x:y", "b": "z"}]
    assert read("") == read("a,b\n") == []


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("csv", 'a,b\n"1\n1",2\n\n3,4,5\n6,7', "line 5 of in.csv has 3 cells"),
        ("csv", "a,b\n1,2\n3\n", "line 3 of in.csv has 1 cell"),
        ("csv", "a,b\n1,2,3\n4,5,6\n", "line 2 of in.csv has 3 cells"),
        ("csv", 'a,b\n1,2\n3,"4\n5,6\n', "line 3 of in.csv: a quote is never closed"),
        ("csv", 'a,b\n"x"y,2\n', "line 2 of in.csv: text follows"),
        ("csv", "a;b\nx;5\ny;1.234\n", "line 3 of in.csv: 1.234 may be"),
        ("csv", 'a,b\nx,"1,234"\n', "line 2 of in.csv: 1,234 may be"),
        ("csv", "a,a\n1,2\n", "two columns `a`"),
        ("csv", "Sales\nshop,2023\nA,1\nB,2", "whether line 2"),
        ("csv", "https://a.test/,A\nhttps://b.test/,B", "not a header"),
        ("csv", "Item,,Stock\nsku,name,left\n1,Tea,2", "whether line 1"),
        ("json", '{\n"a": 1,\n}', "line [23]"),  # the comma's line from Python 3.13, and the next before
        ("yaml", "a: 1\na: 2", "line 2 of in.yaml: the key `a` is there twice"),
        ("yaml", "a: 1\n\tb: 2", "line 2 of in.yaml is not YAML"),
        ("yaml", "a: !!python/name:len x", "tag"),
        ("yaml", "&a [*a]", "anchor that is missing"),
        pytest.param("yaml", BOMB, "aliases expand to over", id="bomb"),
        pytest.param("yaml", "[" * 100_000, "nested over|nesting", id="deep"),
        ("xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities are not read"),
        ("xml", '<!DOCTYPE a SYSTEM "a.dtd"><a/>', "entities are not read"),
        ("xml", "\n<a>\n<b></a>", "line 3 of in.xml is not XML"),
        ("toml", "a = 1\nb =", "line 2|end of document"),
    ],
)
def test_a_bad_file_is_an_error(name, source, message):
    with pytest.raises(AroError, match=message):
        read(source, name)


def test_yaml_toml_and_xml_keep_codes_and_dates():
    source = "base: &b {id: 007, ok: no}\n1: {<<: *b, ok: true, on: 2024-01-02, at: 1:30, n: 1.5, x: ~}"
    merged = {"id": "007", "ok": True, "on": "2024-01-02", "at": "1:30", "n": 1.5, "x": None}
    assert same(read(source, "yaml"), {"base": {"id": "007", "ok": "no"}, "1": merged})
    assert read("[[rows]]\non = 2024-01-02", "toml") == [{"on": "2024-01-02"}]
    source = '<r xmlns="u"><b id="007">A &amp; B</b><b><n>2</n></b><c>x <i>y</i> z</c></r>'
    assert read(source, "xml") == {
        "b": [{"@id": "007", "#text": "A & B"}, {"n": 2}],
        "c": {"#text": "x y z", "i": "y"},
    }


def test_what_is_written():
    rows = [{"a": "x|<y>", "b": 1}, {"c": [1]}]
    assert write(rows, "tsv", header=False) == '"x|<y>"\t1\t\r\n\t\t"[1]"\r\n'
    assert write({"k": 1}, "csv") == "key,value\r\nk,1\r\n"
    assert write(rows, "md") == "| a | b | c |\n|---|---|---|\n| x\\|\\<y> | 1 |  |\n|  |  | \\[1\\] |"
    assert write(["a", "# b", "1. c"], "md") == "- a\n- \\# b\n- 1\\. c"
    assert "<tr><td>x|&lt;y&gt;</td><td>1</td><td></td></tr>" in write(rows, "html")
    assert write({"a": {"b": 1}, "c": "d"}, "txt") == "a.b=1\nc=d"
    assert write(["a", "b"], "txt") == "a\nb"
    assert write([1], "xml", name="ns").splitlines()[1:] == ["<ns>", "  <item>1</item>", "</ns>"]
    assert {write("<p>a</p>", name) for name in ("md", "html", "txt", "xml", "csv", "log")} == {"<p>a</p>"}


TEXTS = st.text() | st.sampled_from(["007", "no", "1e+3", "1.10", "2024-01-02", "null", "<<", "'=1", "@a"])
VALUES = st.recursive(
    TEXTS | st.booleans() | st.integers(-(2**62), 2**62) | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=10,
)


@given(VALUES)
def test_values_come_back_and_xml_is_well_formed(value):
    for name in ("json", "yaml", "toml"):
        assert read(write({"a": value, "b": 1}, name), name) == {"a": value, "b": 1}
    assert ElementTree.fromstring(write([value], "xml")).tag == "data"


@given(st.lists(st.text("ab,;\t\"'=@\n ", max_size=6).map(lambda text: f"{text}z".strip()), min_size=2))
def test_csv_comes_back(texts):
    rows = [{"one": one, "two": two} for one, two in zip(texts, reversed(texts), strict=True)]
    for name in ("csv", "tsv"):
        assert read(write(rows, name), name) == rows


@given(st.text("a1,;\t\"'\n .:-[]{}<>/=&*") | st.text())
def test_any_text_gives_a_value_or_a_plain_error(source):
    for name in FORMATS:
        try:
            json.dumps(read(source, name))
        except AroError as error:
            assert f"in.{name}" in error.message


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("json", " ", "it is empty"),
        ("json", "// by hand\n[1]", "it has a comment"),
        ("json", "[1,]", "comma"),
        ("jsonl", "[\n1\n]", "one JSON list"),
        ("csv", "```csv\na,b\nc,d\n1,2\n```", "Take out the lines of ```"),
        ("toml", "a =\xa01", "no-break space"),
    ],
)
def test_common_slips_are_named(name, source, cause):
    with pytest.raises(AroError, match=cause):
        read(source, name)


def test_a_yaml_number_that_no_float_holds_stays_text():
    assert read("[1.0e+999, 1.5]", "yaml") == ["1.0e+999", 1.5]
