"""`Parse js`, `structured`, `csv` and `xml`, and JSON with slips."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.extract.feeds import read_feed
from aro.extract.javascript.assignments import assigned
from aro.extract.javascript.literals import read_literal
from tests.support.inprocess import evaluate
from tests.support.server import Reply


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{a:!0,b:!1,c:undefined,d:void 0,e:NaN,}", {"a": True, "b": False, **dict.fromkeys("cde")}),
        (
            "[0x1F, .5, -1e3, 1_000, 010, 5n, , /* ] */ 1e999] // end",
            [31, 0.5, -1000, 1000, 8, 5, None, None],
        ),
        (
            r"""['it\'s', "\x41\u00e9\u{1F600}\ud83d\ude00\ud83d", `t`, 'a' + "b"];""",
            ["it's", "Aé😀😀\ufffd", "t", "ab"],
        ),
        (r"""JSON.parse('{"a":"\\"b\\""}')""", {"a": '"b"'}),
        ('JSON.parse(decodeURIComponent("%5B1%5D"))', [1]),
        ("({1: 2, $b: (3)})", {"1": 2, "$b": 3}),
        ("[f(1, 2), 1 + 2, 'a' + b, `${x}`, /[,']/g, new Date(1), (a, b) => 1, x / 2, 7]", [None] * 8 + [7]),
        (
            "{f: function () { return '}' }, g() {}, h, ...rest, [k]: 1, z: 1}",
            {**dict.fromkeys("fgh"), "z": 1},
        ),
    ],
)
def test_literals(source, expected):
    assert repr(read_literal(source).value) == repr(expected)


@pytest.mark.parametrize(
    "source",
    ["", "name", "[1, 2", "{a: 'b}", "{a 1}", "[1 2]", "[1].map(f)", "1; 2", "[" * 100_000, "!" * 100_000],
    ids=lambda source: source[:12],
)
def test_what_is_no_literal_is_refused(source):
    with pytest.raises(AroError):
        read_literal(source)


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("window.store={a:1}", "window.store"),
        ('window["store"] = {"a": 1};', "window.store"),
        ("var b = 2, store = {a: 1}, c", "window.store"),
        ("const store = {a: 1}\nrun()", "store"),
        ("!function(){let store=window.store={a:1}}()", "store"),
        ("var app = (function () { var store = {a: 1}; })()", "store"),
        ("app.store = {a: 1}", "store"),
        ("start({ id: 3, 'store': {a: 1} })", "store"),
        ("app = {store: {a: 1}}", "app.store"),
        ("store = store || {}; store = {a: 1}; function reset() { store = null; store.a = 2 }", "store"),
        ("store = {}; store.a = 1", "store"),
        ("// store = 2\nx = 'store = 3'; y = /'/; mystore = 4; store == 5; store = {a: 1}", "store"),
    ],
)
def test_assignments(script, name):
    assert assigned(["var other = 1", script], name).value == {"a": 1}


@pytest.mark.parametrize(
    ("script", "value", "counted"),
    [
        ("s = []; s.push(1, {a: 2}, 3,)", [1, {"a": 2}, 3], 0),
        ("s = {a: 1}; s.a += 1", {"a": None}, 1),
        ("s = {a: 1}; Object.assign(s, more)", {"a": 1}, 1),
        ("s = {a: 1}; Object.assign({}, s); s = s || {}", {"a": 1}, 0),
        ("s = [1]; s.unshift(0); s = s.concat(more)", [1], 2),
        ("s = 'a'; s += 'b'", "a", 1),
        ("function s({a}) {} s(); s({a: 1}, 2)", {"a": 1}, 0),
        ("/**/ map.s([1]);", [1], 0),
    ],
)
def test_later_changes_and_calls(script, value, counted):
    assert assigned([script], "s") == (value, counted)


def test_jsonp(tmp_path, serve):
    site = serve({"/": Reply('stores({"a": "<b>"});', headers={"Content-Type": "text/javascript"})})
    statements = f'Request the <r> from "{site.url}/". Parse the <result: js> from <r> with "stores".'
    assert evaluate(tmp_path, statements) == {"a": "<b>"}


def test_titlecase(tmp_path):
    statements = """Compute the <result: titlecase> from "ST. JOHN'S-O'HARE, 5TH AVE" """
    assert evaluate(tmp_path, statements + ".") == "St. John's-O'Hare, 5th Ave"


def test_pushes_make_a_list():
    assert assigned(["log = window.log || []; log.push({a: 1})", "log.push(2)"], "log").value == [{"a": 1}, 2]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("store = load()", "code, not data"),
        ("store = null; store = [1].concat(more)", "code, not data"),
        ("store = [1]; store = [2]", "values, which differ"),
        ("store = load(); store.a = 1", "code, not data"),
        ("function later() { store.a = 1 }", "no script assigns"),
        ("stores = 1", "no script assigns"),
    ],
)
def test_what_cannot_be_told_is_refused(script, message):
    with pytest.raises(AroError, match=message):
        assigned([script], "store")


_SCALARS = st.none() | st.booleans() | st.integers() | st.text()
_JSON = st.recursive(
    _SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
)


@given(_JSON, st.booleans())
def test_json_reads_the_same_as_javascript(value, ascii_only):
    written = json.dumps(value, ensure_ascii=ascii_only)
    assert read_literal(f"[/**/{written}]").value == [value]
    assert read_literal(f"JSON.parse({json.dumps(written)})").value == value


@given(
    st.lists(
        st.sampled_from([*"{}[](),:;=.'\"`/\\!+- \n1x", "x.push(", "JSON.parse(", "void", "\\u"]), max_size=14
    )
)
def test_any_script_gives_data_or_a_clear_error(pieces):
    try:
        found = assigned(["x=" + "".join(pieces)], "x").value
    except AroError as error:
        found = error.message
    assert json.loads(json.dumps(found)) == found


PAGE = """<html><script>window.store = {price: 4, note: "a  b"};</script>
<script type="application/ld+json">{&quot;@graph&quot;:
  [{&quot;@type&quot;: &quot;ItemList&quot;, &quot;item&quot;:
  {&quot;@type&quot;: [&quot;Book&quot;, &quot;http://schema.org/Product&quot;],
  &quot;name&quot;: &quot;A&quot;}}]}</script>
<div itemscope itemtype="https://schema.org/Product" itemref="more"><b itemprop="name">B</b>
  <img itemprop="image" src="/1.jpg"><img itemprop="image" src="/2.jpg">
  <p itemprop="offers" itemscope itemtype="https://schema.org/Offer">
  <i itemprop="price" content="4.50">4,50</i></div>
<p id="more"><time itemprop="releaseDate" datetime="2024-03-05">March</time>
<div vocab="https://schema.org/" typeof="Product"><b property="name">C</b>
  <a property="brand" typeof="Brand"><i property="schema:name">D</i></a></div>"""


def test_data_in_responses(tmp_path, serve):
    def typed(body, media_type):
        return Reply(body, headers={"Content-Type": media_type})

    site = serve(
        {
            "/page": PAGE,
            "/csv": typed("a;b\n1;x\n", "text/csv"),
            "/xml": typed("<s><link>u</link><n><![CDATA[a & b]]></n></s>", "application/xml"),
            "/json": typed('[{"a": NaN, "b": "\\ud83d\t"}]', "application/json"),
            "/twice": typed('"[1]"', "application/json"),
            "/cut": typed('[{"a": 1}, ', "application/json"),
        }
    )
    requests = "".join(f'Request the <{path[1:]}> from "{site.url}{path}".\n' for path in site.pages)
    store, products, rows, tree, body = evaluate(
        tmp_path,
        f"""{requests}
        Parse the <store: js> from the <page> with "window.store".
        Parse the <products: structured> from the <page> with "Product".
        Parse the <rows: csv> from the <csv>.
        Parse the <tree: xml> from the <xml>.
        Create the <result> with [<store>, <products>, <rows>, <tree>, <json: body>].""",
    )
    assert store == {"price": 4, "note": "a  b"}
    product = {"@context": "https://schema.org", "@type": "Product"}
    assert products == [
        {"@type": ["Book", "http://schema.org/Product"], "name": "A"},
        {
            **product,
            "name": "B",
            "image": [f"{site.url}/1.jpg", f"{site.url}/2.jpg"],
            "offers": {"@type": "Offer", "price": "4.50"},
            "releaseDate": "2024-03-05",
        },
        {**product, "name": "C", "brand": {"@type": "Brand", "name": "D"}},
    ]
    assert (rows, tree) == ([{"a": 1, "b": "x"}], {"link": "u", "n": "a & b"})
    assert body == [{"a": None, "b": "\ufffd\t"}]
    assert evaluate(tmp_path, f"{requests}Create the <result> with <twice: body>.") == [1]
    with pytest.raises(AroError, match="not JSON: it is cut off"):
        evaluate(tmp_path, f"{requests}Create the <result> with <cut: body>.")


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("<div itemprop=a itemscope>" * 200, "nested over"),
        ("<div itemprop='a b' itemscope>" * 30 + f"<p itemprop=c>{'x' * 1000}", "repeats"),
    ],
    ids=["deep", "doubling"],
)
def test_structured_data_is_bounded(tmp_path, page, message):
    with pytest.raises(AroError, match=message):
        evaluate(tmp_path, f'Parse the <result: structured> from "{page}".')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_atom_in_base64_and_utf16(encoding):
    feed = """<?xml version="1.0" encoding="utf-16"?><feed xmlns="http://www.w3.org/2005/Atom">
        <entry><title mode="base64">VGlkZXM=</title>
        <content type="application/octet-stream">c2Vh</content></entry>
        <entry><title>VGlkZXM=</title><content type="image/png">iVBORw==</content></entry></feed>"""
    entries = read_feed(feed.encode(encoding), None, "utf-16")["entries"]
    assert [(entry["title"], entry["content"] or None) for entry in entries] == [
        ("Tides", "sea"),
        ("VGlkZXM=", None),
    ]
