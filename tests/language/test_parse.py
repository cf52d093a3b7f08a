import json

import pytest

from tests.support.command import entry

ANCHORS = '<a href="/one">One</a> <a>Not a link</a> <a href="/two">Two</a><input value="">'


def parsed(aro, html, qualifier, clause=""):
    return aro.value(f"Parse the <result: {qualifier}> from {json.dumps(html, ensure_ascii=False)} {clause}.")


@pytest.mark.parametrize(
    ("qualifier", "clause", "expected"),
    [
        ("links", "", ["/one", "/two"]),
        ("select", 'with "a"', ["One", "Not a link", "Two"]),
        ("select", 'with "a@href"', ["/one", "/two"]),
        ("select", 'with "input@value"', [""]),
        ("select", 'with "h2"', []),
        ("text", "", ["One Not a link Two"]),
        (
            "record",
            'with { a: "a", all: ["a@href"], no: "b" }',
            {"a": "One", "all": ["/one", "/two"], "no": None},
        ),
        (
            "records",
            'with { each: "a", fields: { text: ":scope", to: "@href | length" } }',
            [{"text": "One", "to": 4}, {"text": "Not a link", "to": None}, {"text": "Two", "to": 4}],
        ),
    ],
)
def test_qualifiers(aro, qualifier, clause, expected):
    assert parsed(aro, ANCHORS, qualifier, clause) == expected


def test_the_main_element(aro):
    html = "<title>T</title><a href=/x>x</a><article>no</article>"
    html += "<main><h1>Hi</h1>\n<script>1</script><p>a <b>b</b>"
    assert parsed(aro, html, "content") == {"title": "T", "content": "Hi a b"}
    assert parsed(aro, html, "page") == {"title": "T", "markdown": "# Hi\n\na **b**", "links": ["/x"]}


def test_nested_rows_and_siblings(aro):
    html = "<dl><dt>Tea<dd>3<dt>Jam<dd>4</dl>"
    spec = 'with { menu: { each: "dt", fields: { name: ":scope", price: "+ dd | number" } } }'
    assert parsed(aro, html, "record", spec) == {
        "menu": [{"name": "Tea", "price": 3}, {"name": "Jam", "price": 4}]
    }


def test_the_language_of_the_page_settles_a_price(aro):
    assert parsed(aro, '<html lang="de"><p>1.299', "record", 'with { n: "p | number" }') == {"n": 1299}
    script = entry('Parse the <r: record> from "<p>1.299" with { n: "p | number" }.')
    assert "language" in aro.run(script, code=1).stderr


def test_markdown_links_are_absolute_only_from_a_response(aro, serve):
    site = serve({"/": '<a href="/a">A</a>'})
    statements = f"""
        Request the <r> from "{site.url}".
        Parse the <a: markdown> from the <r>.
        Parse the <b: markdown> from the <r: body>.
    """
    assert aro.value(statements, "[<a: markdown>, <b: markdown>]") == [f"[A]({site.url}/a)", "[A](/a)"]


def test_json_and_link_headers(aro):
    assert parsed(aro, '{"a": [1, 12345678901234567890123]}', "json") == {"a": [1, 12345678901234567890123]}
    header = '<https://a.test/?ids=1,2>; title="a, b"; rel="next last", </none>, </p>; rel=prev'
    target = "https://a.test/?ids=1,2"
    assert parsed(aro, header, "link-header") == {"next": target, "last": target, "prev": "/p"}


def test_unqualified_it_is_extract(aro):
    assert aro.value("Create the <o> with { a: { b: 1 } }. Parse the <result> from the <o: a.b>.") == 1


def test_a_crawler_written_by_hand(aro, serve):
    site = serve({"/": '<title>Home</title><a href="a">a</a><a href="./a#x">a</a><a href="http://[">b</a>'})
    script = """
        (walk: Crawler takes <url>) {
            Extract the <first> from the <parameter: url>.
            Request the <answer> from the <http-client> with <first>.
            Parse the <whole: page> from the <answer: body>.
            for each <target> in <whole: links> {
                Compute the <full: url-resolve> from <target> with { base: <first> }.
                Compute the <key: url-normalize> from <full>.
                Store the <key> into the <seen-repository>.
            }
            Return an <OK: status> with { title: <whole: title> }.
        }
    """
    result = aro.run(script, "--url", site.url, "-o", "out.jsonl")
    assert json.loads(result.stdout) == {"title": "Home"}
    assert aro.records() == [f"{site.url}/a"]
    assert "links that could not be parsed: 1" in result.stderr
