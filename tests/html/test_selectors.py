from contextlib import suppress

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.html.document import Document
from aro.html.selectors import selector
from aro.html.selectors.element_sets import ElementSets

PAGE = Document(
    """<!--a--><html lang=en><a>Plain</a><a class=card href="/1">One</a><a href="me@x" HIDDEN>Two</a>
    <input value=""><b title="größe">L</b><svg viewBox="0 1"></svg>
    <dl><dt id=tea>Tea <b>hot</b><dd><i>3</i></dd> <!--b--> <dt>Jam<dd>4</dl>"""
).root
TREE = Document(
    "<!doctype html><i></i><b id=row><i><b><i></i></b><b></b></i><b><i><i></i></i></b><i></i></b>"
    "<i><b><i></i></b></i><b><i></i></b><i></i>"
).root


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("a", ["Plain", "One", "Two"]),
        ("a@HREF", ["/1", "me@x"]),
        ('a[href$="@x"] @ href', ["me@x"]),
        ("a@hidden", [""]),
        ("input@value", [""]),
        ("svg@viewBox", ["0 1"]),
        ('[title="größe"]', ["L"]),
        (".card, a", ["Plain", "One", "Two"]),
        ("html@lang", ["en"]),
        ("@lang", ["en"]),
        ('dt:lexbor-contains("Jam") + dd', ["4"]),
        ("table", []),
    ],
)
def test_in_a_document(spec, values):
    assert selector(spec).values(PAGE) == values
    assert selector(spec).first(PAGE) == next(iter(values), None)


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("@id", ["tea"]),
        (":scope", ["Tea hot"]),
        ("dt", []),
        ("dt, dt, b", ["hot"]),
        ("dl b", ["hot"]),
        ("> b", ["hot"]),
        ("dt:scope#tea > b", ["hot"]),
        (":scope.other > b", []),
        ("+ dd", ["3"]),
        ("+dd i", ["3"]),
        ("+ dt", []),
        ("~ dd", ["3", "4"]),
        ("~ dt, + dd, b", ["hot", "3", "Jam"]),
    ],
)
def test_in_a_row(spec, values):
    row = PAGE.css_first("dt")
    assert selector(spec).values(row) == values
    assert selector(spec).first(row) == next(iter(values), None)


PATHS = st.lists(
    st.tuples(st.sampled_from(" >+~"), st.sampled_from("bi*")).map("".join), min_size=1, max_size=4
)


@given(st.lists(PATHS.map("".join), min_size=1, max_size=3))
def test_relative_selectors_agree_with_absolute_ones(paths):
    relative = selector(",".join(f":scope{path}" for path in paths))
    absolute = selector(",".join(f"#row{path}" for path in paths))
    found = relative.nodes(TREE.css_first("#row"))
    assert [node.mem_id for node in found] == [node.mem_id for node in absolute.nodes(TREE)]


def test_a_missing_sibling_is_not_sought_again_for_every_row():
    rows = Document("<dl>" + "<dt>a<dd>b" * 5000).root.css("dt")
    assert {(selector("~ p").first(row), selector("~ dd").first(row)) for row in rows} == {(None, "b")}


POSITIONS = st.builds(
    ":nth-{}({})".format,
    st.sampled_from(["child", "last-child", "of-type", "last-of-type"]),
    st.sampled_from(["1", "2", "odd", "EVEN", "n", "-n + 2", "2n-1", "3n+2", "+n+2", "0n+1", "-2n+3"]),
)


def complex_selectors(compounds):
    steps = st.lists(st.tuples(st.sampled_from([" ", ">", " + ", "~"]), compounds).map("".join), max_size=2)
    return st.builds(lambda first, rest: first + "".join(rest), compounds, steps)


TAGS = st.sampled_from(["b", "i", "*", "#row", "[id=')']"])
SIMPLE = complex_selectors(TAGS | st.builds("{}{}".format, TAGS, POSITIONS))
FUNCTIONS = st.builds(
    "{}:{}{})".format, TAGS, st.sampled_from(["is(", "not(", "has(", "has(> ", "where(i, "]), SIMPLE
)


@given(st.lists(SIMPLE | complex_selectors(TAGS | FUNCTIONS), min_size=1, max_size=2).map(", ".join))
def test_matching_by_sets_agrees_with_another_engine(css):
    html = TREE.html
    order = [node.mem_id for node in TREE.css("*")]
    found = ElementSets(TREE, TREE.css("*")).select(TREE, css)
    other = turbohtml.parse(html)
    elements = other.select("*")
    assert [order.index(node.mem_id) for node in found] == [
        elements.index(each) for each in other.select(css)
    ]


DEEP = "<div>" * 800 + "<a>x</a>"
WIDE = "<ul>" + "<li>x" * 5000


@pytest.mark.parametrize(
    ("html", "css", "count"),
    [
        (DEEP, ".sidebar div div div a", 0),
        (DEEP, "body div div div a", 1),
        (DEEP, "div:has(div div div p)", 0),
        (DEEP, "div:has(div:has(div:has(a)))", 798),
        (DEEP, "a:not(.sidebar div div div *)", 1),
        (DEEP, ":scope div div div > a", 1),
        (WIDE, ".first ~ li ~ li ~ li", 0),
        (WIDE, "li:has(~ li ~ li ~ p)", 0),
        (WIDE, "li:nth-child(2n of :nth-last-child(odd))", 1250),
        (WIDE, ":scope li ~ li ~ li", 4998),
    ],
    ids=lambda value: str(value)[:40],
)
def test_selectors_do_not_backtrack(html, css, count):
    assert len(selector(css).nodes(Document(html).root)) == count


def test_nested_rows_do_not_backtrack():
    rows = selector("div").nodes(Document(DEEP).root)
    assert {(selector(".a div div a").first(row), selector("div a").first(row)) for row in rows} == {
        (None, "x")
    }


@pytest.mark.parametrize(
    ("spec", "hint"),
    [
        (" ", "such as"),
        ("p::text", "Leave out"),
        ("a::attr(href)", "a@href"),
        ("div[@id='a']", "XPath"),
        ("a/@href", "XPath"),
        ('td:has-text("Total")', ":contains"),
        ("td:contains()", ":contains"),
        ("item > g:price", "g|id"),
        ("li:first", "first-child"),
        ("a[href=/x]", "quotes"),
        *((spec, "Write CSS") for spec in ["a@", "a@b@c", "a@href b", "a[href@href", "a,", ">", "> > b"]),
    ],
)
def test_mistakes_get_a_hint(spec, hint):
    with pytest.raises(AroError) as raised:
        selector(spec)
    assert hint in raised.value.hint


@given(st.lists(st.sampled_from([*"ab*@>+~, []()'\"\\|=.#", ":scope", ":not(", ":has("])).map("".join))
def test_any_text_is_a_selector_or_a_clear_error(spec):
    with suppress(AroError):
        selector(spec).values(PAGE)
