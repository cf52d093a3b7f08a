import math
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from aro.errors import AroError
from aro.html.document import Document
from aro.html.links import endorsed_targets, link_targets
from aro.html.selectors import selector
from aro.html.selectors.suggestions import suggestion
from aro.html.xpath import tree
from aro.html.xpath.compiler import compile_expression
from aro.html.xpath.functions import Context
from aro.html.xpath.syntax import parse
from tests.support.generated import Generator

PAGE = Document(
    """<!doctype html><dl class="facts wide"><dt> ISBN </dt><dd>1<b hidden>9</b>2</dd><dt>Größe</dt><dd>
    <b>Big:</b> 4 <i>cm</i> wide</dd></dl><a href=/1 rel=nofollow>One</a><a href=/2>Two</a>
    <p id=text><u>u</u></p>
    <svg viewBox="0 1"><linearGradient id=g /></svg><table><tr><td>x</table><script>{"a":  "b  c"}</script>"""
).root


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("//dt[normalize-space()='ISBN']/following-sibling::dd[1]", ["12"]),
        ("dt:contains('ISBN') + dd", ["12"]),
        ("dt:contains('GRÖSSE' i)", ["Größe"]),
        ("dd:contains('Big: 4 cm')", ["Big: 4 cm wide"]),
        ("dd:contains(big)", []),
        (r"dl > :not(:contains('\31'), :contains(':'))", ["ISBN", "Größe"]),
        ("dd:has(> b:contains(Big)) > #text", ["4", "wide"]),
        ("//dd[2]/text()", ["4", "wide"]),
        ("dd:last-child #text", ["Big:", "4", "cm", "wide"]),
        ("dd:last-child b + #text", ["4"]),
        ("dd:last-child b ~ #text, i", ["4", "cm", "wide"]),
        ("#text > u", ["u"]),
        ("#text@id", ["text"]),
        ("//A/@HREF | //u", ["/1", "/2", "u"]),
        ("(//a)[last()]/@href", ["/2"]),
        ("./body/p", ["u"]),
        ("//svg/@viewBox | //linearGradient/@id", ["0 1", "g"]),
        ("//dl[has-class('wide')]/dt[re:test(., '^gr', 'i')]", ["Größe"]),
        ("//script/text()", ['{"a":  "b  c"}']),
        ("script", ['{"a":  "b  c"}']),
        ("xpath:count(//a) div 4", ["0.5"]),
        ("xpath:string(id('text'))", ["u"]),
        ("xpath:string(//nothing)", []),
        ("xpath:number(//a)", []),
    ],
)
def test_values(spec, values):
    assert selector(spec).values(PAGE) == values
    assert selector(spec).first(PAGE) == next(iter(values), None)


def test_a_text_node_can_be_a_row():
    row = selector("b + #text").nodes(PAGE)[-1]
    specs = (".", "./following-sibling::i", "+ i", "i", "> i", "@id", "#text", "i:contains(c)", "~ i")
    assert [selector(spec).first(row) for spec in specs] == ["4", "cm", "cm", *[None] * 5, "cm"]
    assert selector(":scope").first(row) == "4"
    assert selector("../preceding-sibling::dt[1]").first(row) == "Größe"


def test_links():
    for spec in ("//a", "//a/@href", "a"):
        assert link_targets(PAGE, selector(spec)) == ["/1", "/2"]
        assert endorsed_targets(PAGE, selector(spec)) == ["/2"]
    assert link_targets(PAGE, selector("xpath:concat('/p/', //td)")) == ["/p/x"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("//table/tr/td | trim", "//table/*/tr/td | trim"),
        ("//dt[.='ISBN']", "//dt[normalize-space()='ISBN']"),
        ("//dl[@class='facts']", "//dl[has-class('facts')]"),
        ("//p[@id='txet']", "//p[@id='text']"),
        ("//nothing", None),
    ],
)
def test_suggestions(written, meant):
    assert suggestion(written, PAGE) == meant


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("//a[@href", 'expected "]" at its end'),
        ("//a@href", '"//a/@href"'),
        ("//a[@id=='x']", 'single "="'),
        ("//a[@id='x]", "Close the quotes"),
        ("//a::text", "Leave out"),
        ("//a/folowing::b", "Did you mean following?"),
        ("//a[contain(., 'x')]", "Did you mean contains()?"),
        ("//a[contains(.)]", "takes 2 arguments, not 1"),
        ("//a[ends-with(@href, 'x')]", "re:test"),
        ("//a[re:test(., '(')]", "not a valid regular expression"),
        ("//a/string()", "cannot be a step"),
        ("xpath:count('a')", "where a path is needed"),
        ("(" * 100, "deep"),
        ("xpath:" + "-" * 1000, "operators"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_explained(spec, said):
    with pytest.raises(AroError) as raised:
        selector(spec)
    assert said in f"{raised.value.message} {raised.value.hint}"


@given(st.lists(st.sampled_from([*"/.@*[]()|,'1a =-:", "::", "text()", " or ", "id(", "self"])).map("".join))
def test_any_text_is_xpath_or_a_clear_error(rest):
    with suppress(AroError):
        assert all(type(value) is str for value in selector(f"xpath:{rest}").values(PAGE))


DEEP = "<div>" * 3000 + "<a>x</a>"
WIDE = "<ul>" + "<li>x" * 10_000


@pytest.mark.parametrize(
    ("html", "spec", "count"),
    [
        (DEEP, "//div//div//div//a", 1),
        (DEEP, "//div/ancestor::div/descendant-or-self::div", 3000),
        (DEEP, "//div//*[1]", 3000),
        (DEEP, "div:contains(x) div:lang(en), div:contains(x)", 3000),
        (DEEP, "div div #text", 1),
        (WIDE, "//li/following-sibling::li/preceding::li/following::li", 9999),
        (WIDE, "//li[not(following-sibling::li)]", 1),
        (WIDE, "//li/following::li[1]", 9999),
        (WIDE, "//li[count(//li) > 1]", 10_000),
    ],
    ids=lambda value: str(value)[:40],
)
def test_paths_take_linear_time(html, spec, count):
    assert len(selector(spec).nodes(Document(html).root)) == count


def test_what_is_quadratic_is_cut_short(monkeypatch):
    monkeypatch.setattr(tree, "_FREE_SECONDS", 0.05)
    page = Document(WIDE).root
    with pytest.raises(AroError, match="takes too long"):
        selector("//li[count(following::li) = 1]").nodes(page)
    with pytest.raises(AroError, match="takes too long"):
        [selector("./following::p").first(row) for row in page.css("li")]


def ours(expression, node):
    page = tree.page_of(node.parser)
    page.start(expression)
    result = compile_expression(parse(expression)).evaluate(Context(node, 1, 1, page))
    if type(result) is not list:
        return result
    places = {each.mem_id: place for place, each in enumerate(page.root.css("*"))}
    # lxml has no object for the document.
    return [places.get(item.mem_id, tree.string_value(item)) for item in result if not item.is_document_node]


def lxmls(expression, element, elements):
    result = element.xpath(expression)
    if type(result) is not list:
        return result
    return [
        item if isinstance(item, str) else item.text if item.tag is etree.Comment else elements.index(item)
        for item in result
    ]


def as_xml(text):
    """With names that HTML would misread, and without comments, which are not kept."""
    return (
        text.replace("<!--c-->", "")
        .replace("html", "root")
        .replace("span", "link")
        .replace("section", "Title")
    )


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_lxml(seed):
    generator, is_xml = Generator(seed), seed % 3 == 0
    source = as_xml(generator.page()) if is_xml else generator.page()
    nodes = Document(source, xml=is_xml).root.css("*")
    elements = list(etree.fromstring(source).iter("*"))
    found = 0
    for _ in range(250):
        expression, place = generator.xpath(), generator.random.randrange(len(nodes))
        expression = as_xml(expression) if is_xml else expression
        if re.search(r"@[\w*]+\)//?following::", expression):
            continue  # Against the standard, libxml2 leaves out the children of the attribute's element.
        got, expected = ours(expression, nodes[place]), lxmls(expression, elements[place], elements)
        assert got == expected or (type(got) is float and math.isnan(got) and math.isnan(expected)), (
            expression
        )
        chosen = selector(f"xpath:{expression}")
        assert [chosen.first(nodes[place])] == (chosen.values(nodes[place])[:1] or [None]), expression
        found += bool(expected)
    assert found > 30
