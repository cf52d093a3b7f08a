"""Visit, elements and trees."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.html.document import Document
from aro.html.element import Element
from aro.html.selectors.nodes import picker
from aro.html.tree import MAX_LEVELS, tree
from tests.support.command import crawler, entry

NAME = "Log <element: name> to the <console>."
SHOW = "Log <element: text> to the <console>."


def visiting(html, css, *handlers):
    return entry(f"Visit the <Tag> from '{html}' with '{css}'.") + "\n".join(handlers)


def handler(statements, kind="Tag", guard="", name="Handle"):
    return f"({name}: {kind} Handler) {guard} {{ {statements} }}"


def picked(html, css, within=None):
    """Tags by name, and text as it stands."""
    root = Document(html).root
    nodes = picker(css).nodes(root.css_first(within) if within else root)
    return [node.text_content or node.tag for node in nodes]


def outline(nodes):
    return " ".join(
        repr(node["text"]) if "text" in node else f"{node['name']}({outline(node['children'])})"
        for node in nodes
    )


def test_a_handler_runs_for_some_tags_in_document_order(aro):
    script = visiting("<h2>a</h2><p>b</p><h1>c</h1><h2>d</h2>", "h1, h2, h2:last-child", handler(SHOW))
    assert aro.run(script).stdout.split() == ["a", "c", "d"]


def test_a_handler_for_all_tags_never_gets_a_comment(aro):
    html = "<!doctype html><!--a--><?php b ?><head><!--c--></head><p id=x>d<!--e-->"
    assert aro.run(visiting(html, "*, #text", handler(NAME))).stdout.split() == [
        *("html", "head", "body", "p", "#text")
    ]
    assert picked(html, "[id]") == ["p"]


def test_attributes_must_be_present_or_absent(aro):
    html = "<a name=n>1</a><a href=/a>2</a><a href=/b rel=next>3</a><A HREF>4</A>"
    assert aro.run(visiting(html, "a[href]:not([rel])", handler(SHOW))).stdout.split() == ["2", "4"]


def test_the_header_guard_is_a_general_test(aro):
    html = "<img width=10 alt=a><img width=300 alt=b><img alt=c><p><img width=400 alt=d>"
    guard = """when <element: attributes.width> exists and <element: attributes.width> > 100
        and <element: parent.name> == "body" """
    show = handler("Log <element: attributes.alt> to the <console>.", guard=guard)
    assert aro.run(visiting(html, "img", show)).stdout == "b\n"


def test_handlers_nest_and_several_may_take_one_tag(aro):
    script = visiting(
        "<li>stray</li><ul id=u><li>a<li>b</ul><ol id=o><li>c</ol>",
        "ul, ol",
        handler(f'Visit the <Item> from the <element> with "li". {NAME}'),
        handler("Log <element: attributes.id> to the <console>.", name="Also"),
        handler(SHOW, "Item", name="Inner"),
    )
    assert aro.run(script).stdout.split() == ["a", "b", "ul", "u", "c", "ol", "o"]


def test_a_handler_may_visit_with_itself_and_return_ends_one_match(aro):
    descend = f"""Return an <OK: status> for the <skip> when <element: name> == "i". {NAME}
        Visit the <Tag> from the <element> with "> *"."""
    script = visiting("<p><i><u></u></i><b><s></s></b></p><hr>", "body", handler(descend))
    assert aro.run(script).stdout.split() == ["body", "p", "b", "s", "hr"]


def test_an_error_in_a_handler_ends_the_visit(aro):
    show = handler("Log <element: attributes.href> to the <console>.")
    result = aro.run(visiting("<a href=1></a><a></a><a href=3></a>", "a", show), code=1)
    assert result.stdout == "1\n"
    assert "no field `href`" in result.stderr
    assert "script.aro:4" in result.stderr


def test_endless_visiting_is_an_error(aro):
    script = visiting("<p>", "p", handler('Visit the <Tag> from the <element> with ":scope".'))
    assert "deep" in aro.run(script, code=1).stderr


def test_an_element_has_fields_and_entities_are_decoded(aro):
    statements = r"""
        Create the <html> with "<p title='&quot;&eacute;' hidden> a &lt;\n <!--c--><b>&#x41;&amp</b> </p>".
        Parse the <found: elements> from the <html> with "p, html".
        Create the <p> with <found>[1].
        Create the <first> with <p: children>[0].
    """
    expression = """[<p>, <p: children>, <p: parent.name>, <found>[0].parent, <first: children>,
        <first: parent> == <p>, <first> == <p>]"""
    p, children, *rest = aro.value(statements, expression)
    assert p == {
        "name": "p",
        "attributes": {"title": '"é', "hidden": ""},
        "text": "a < A&",
        "html": '<p title="&quot;é" hidden=""> a &lt;\n <!--c--><b>A&amp;</b> </p>',
    }
    assert [(child["name"], child["text"]) for child in children] == [
        *(("#text", " a <\n "), ("b", "A&"), ("#text", " "))
    ]
    assert rest == ["body", None, [], True, False]


def test_an_element_is_logged_and_stored_without_its_relatives(aro):
    keep = handler("Log <element> to the <console>. Store the <element> into the <tag-repository>.")
    result = aro.run(visiting("<p><b id=x>a</b>", "b", keep), "-o", "out.jsonl")
    assert result.stdout == 'attributes.id: x\nhtml: <b id="x">a</b>\nname: b\ntext: a\n'
    assert aro.records() == [{"name": "b", "attributes": {"id": "x"}, "text": "a", "html": '<b id="x">a</b>'}]


def test_text_nodes_keep_their_white_space(aro):
    show = handler('Log "[${<element: text>}]" to the <console>.')
    assert aro.run(visiting("<p> a  <b>b</b> </p>", "#text", show)).stdout == "[ a  ]\n[b]\n[ ]\n"


@pytest.mark.parametrize(
    ("css", "within", "expected"),
    [
        ("#text, b", None, ["a", "b", "B", "c", "d", "e"]),
        ("p > #text", None, ["a", "c"]),
        ("p #text", None, ["a", "B", "c"]),
        ("#text", "p", ["a", "B", "c"]),
        (">#text", "p", ["a", "c"]),
        ("p > #text", "p", ["a", "c"]),
        ("p #text", "b", ["B"]),
        ("+ div, > #text", "p", ["a", "c", "div"]),
        ("[id=text], [id=unknown]", None, ["p", "div"]),
        ("p#text, [title='x, #text'], #text-2", None, ["p", "b"]),
        ("#unknown", None, ["blurb", "my-card", "o:p", "path"]),
        ("#unknown[open], b", None, ["b", "my-card"]),
        ("div > #unknown > #text", None, ["e"]),
    ],
)
def test_text_and_unknown_tags_are_picked_beside_css(css, within, expected):
    html = """<p id=text>a<b title="x, #text">B</b>c</p><div id=unknown>d<blurb>e</blurb></div><my-card open>
        <o:p></o:p><font></font><svg><g><path/></g></svg><math><mi></mi></math><path>"""
    assert picked(html.replace("\n        ", ""), css, within) == expected


def test_an_unknown_tag_reaches_a_handler(aro):
    assert aro.run(visiting("<p><Blurb>a</blurb><marquee>", "#unknown", handler(NAME))).stdout == "blurb\n"


def test_broken_markup_comes_out_as_in_a_browser(aro):
    pages = {
        "<title>t</title><p>a<p>b<ul><li>c<li>d</ul><table><td>e": "html(head(title('t')) "
        "body(p('a') p('b') ul(li('c') li('d')) table(tbody(tr(td('e'))))))",
        "<a href=x><h1>foo</h1></a>": "html(head() body(a(h1('foo'))))",
        "<a href=x><h1>foo</h1</a>": "html(head() body(a(h1('foo'))))",
        "<! odd -- one ><html><title>t</title><body>a": "html(head(title('t')) body('a'))",
        "<!-- a -- b --!><!-><html><title>t</title><body>a": "html(head(title('t')) body('a'))",
        "<body>a</body><body>b": "html(head() body('ab'))",
        "": "html(head() body())",
    }
    statements = "\n".join(f"Parse the <t{n}: tree> from '{html}'." for n, html in enumerate(pages))
    trees = aro.value(statements, f"[{', '.join(f'<t{n}>' for n in range(len(pages)))}]")
    assert list(map(outline, trees)) == list(pages.values())


def test_a_tree_keeps_chosen_tags_in_their_hierarchy(aro):
    statements = """
        Create the <html> with "x<div><ul id=u><li><b>a</b> <ul><li><foo>b</foo></ul></ul></div>".
        Parse the <bare: tree> from the <html> with { tags: ["ul", "LI"] }.
        Parse the <worded: tree> from the <html> with { tags: ["ul", "li", "#text"] }.
        Parse the <narrow: tree> from the <html> with { tags: ["li", "li #text", "#unknown"] }.
        Parse the <lists: elements> from the <html> with "ul".
        Parse the <inner: tree> from <lists>[1].
        Parse the <own: tree> from <lists>[0] with { tags: ["ul"] }.
        Parse the <none: tree> from the <html> with { tags: ["table"] }.
    """
    trees = aro.value(statements, "[<bare>, <worded>, <narrow>, <inner>, <own>, <none>]")
    assert list(map(outline, trees)) == [
        "ul(li(ul(li())))",
        "'x' ul(li('a' ' ' ul(li('b'))))",
        "li('a' ' ' li(foo('b')))",
        "ul(li(foo('b')))",
        "ul(ul())",
        "",
    ]
    assert trees[0][0]["attributes"] == {"id": "u"}


def test_a_deep_page_gives_a_result_or_a_clear_error(aro):
    aro.write("deep.txt", "<div>" * 3000 + "<b>x")
    read = 'Read the <html> from "deep.txt".\n'
    statements = """Parse the <few: tree> from the <html> with { tags: ["b"] }.
        Parse the <divs: elements> from the <html> with "body > div, #text".
        Store the <divs> into the <div-repository>."""
    few, divs = aro.value(read + statements, "[<few>, <divs>]")
    assert (outline(few), [div["text"] for div in divs]) == ("b()", ["x", "x"])
    refused = aro.run(entry(read + "Parse the <all: tree> from the <html>."), code=1)
    assert f"more than {MAX_LEVELS} levels deep" in refused.stderr


def test_the_deepest_tree_is_logged_stored_and_returned(aro):
    script = entry(f"""Parse the <all: tree> from "{"<div>" * (MAX_LEVELS - 2)}x".
        Log <all> to the <stderr>. Store the <all> into the <tree-repository>.
        Retrieve the <again> from the <tree-repository>. Return an <OK: status> with <again>.""")
    result = aro.run(script, "-o", "out.jsonl")
    assert json.loads(result.stdout) == aro.records()
    assert result.stdout.count('"div"') == result.stderr.count('"div"') == MAX_LEVELS - 2


def test_parse_reads_an_element_with_its_pages_base_and_language(aro, serve):
    site = serve({"/": "<html lang=de><base href=/shop/><b>9</b><div><a href=tea>Tee</a> <b>1.299</b></div>"})
    statements = f"""
        Request the <page> from "{site.url}/".
        Parse the <found: elements> from the <page> with "div".
        Create the <div> with <found>[0].
        Parse the <tea: record> from the <div> with {{ url: "a@href | url", price: "b | number" }}.
        Parse the <whole: page> from the <div>.
    """
    tea, whole = aro.value(statements, "[<tea>, <whole>]")
    assert tea == {"url": f"{site.url}/shop/tea", "price": 1299}
    assert whole == {"title": "", "markdown": f"[Tee]({site.url}/shop/tea) **1.299**", "links": ["tea"]}


def test_parse_reads_the_element_itself(aro, serve):
    html = """<a href=x>a  b</a><script>{"k": "a  b"}</script><form action=/in><input name=q value=1>"""
    site = serve({"/": html})
    statements = f"""
        Request the <page> from "{site.url}/".
        Parse the <found: elements> from the <page> with "a, script, form".
        Parse the <l: links> from <found>[0]. Parse the <t: text> from <found>[0].
        Parse the <j: json> from <found>[1]. Parse the <f: form> from <found>[2].
    """
    form = {"action": f"{site.url}/in", "method": "GET", "fields": {"q": "1"}}
    assert aro.value(statements, "[<l>, <t>, <j>, <f>]") == [["x"], ["a b"], {"k": "a  b"}, form]


@pytest.mark.parametrize("nofollow", ["false", "true"])
def test_follow_takes_an_elements_own_link_or_those_in_it(aro, serve, nofollow):
    home = "<base href=/d/><a class=go href=1></a><p class=go><a href=2></a></p><a href=3></a>"
    site = serve({"/": home, "/d/1": "<p>", "/d/2": "<p>", "/d/3": "<p>"})
    visit = 'Visit the <Tag> from the <response> with ".go".'
    script = crawler("", f"{{ nofollow: {nofollow} }}", visit) + handler("Follow the <Page> from <element>.")
    assert aro.crawl(site, script=script).paths == ["/", "/d/1", "/d/2"]


def test_parse_reads_a_text_node(aro):
    statements = """
        Parse the <found: elements> from "<p>a<b id=x>b</b>" with "#text".
        Create the <t> with <found>[0].
        Parse the <page: page> from <t>. Parse the <rows: table> from <t>. Parse the <tree: tree> from <t>.
        Parse the <inner: elements> from <t> with "*, #text, > b".
        Parse the <near: record> from <t> with { id: "@id", next: "+ b@id", b: "b" }.
    """
    assert aro.value(statements, "[<page>, <rows>, <tree>, <inner>, <near>]") == [
        {"title": "", "markdown": "a", "links": []},
        [],
        [{"name": "#text", "text": "a"}],
        [],
        {"id": None, "next": "x", "b": None},
    ]


def test_mistakes_are_found_before_running(aro):
    mistakes = {
        'Visit the <Tag> from "" with "a@href".': "picks an attribute",
        'Visit the <Tag> from "" with "xpath:count(//b)".': "computes a value",
        'Visit the <Tag> from "" with "//b[".': '"//b[" is not valid XPath',
        'Visit the <Tag> from "" with "#unknown, a[".': '"#unknown, a[" is not a valid selector',
        'Visit the <Tag> from "".': "needs a `with` clause",
        'Visit the <Other> from "" with "a".': "no `Other Handler`",
        'Parse the <a: tree> from "" with { tags: [] }.': "expected a list of tags",
        'Parse the <b: tree> from "" with { tag: ["a"] }.': "unknown option `tag`",
    }
    said = aro.run(entry("\n".join(mistakes)) + handler(NAME), code=2).stderr
    assert [message for message in mistakes.values() if message not in said] == []


PIECES = "<p> </p> <b> </b> <a> </a> <li> <table> <td> </table> <foo> <svg> <!--c--> <?i?> x &amp; <template>"


@given(st.lists(st.sampled_from(PIECES.split())).map("".join))
def test_visits_children_and_trees_agree(html):
    document = Document(html)

    def flat(node, children):
        return [node, *(found for child in children(node) for found in flat(child, children))]

    visited = [Element(node, document, html) for node in picker("#text, *, #unknown").nodes(document.root)]
    assert visited == flat(visited[0], lambda element: element.children)
    [root] = tree(document.root, None)
    nodes = flat(root, lambda node: node.get("children", []))
    assert [node["name"] for node in nodes] == [element.name for element in visited]
