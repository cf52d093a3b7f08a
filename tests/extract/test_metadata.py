import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.extract.json_ld import read_blocks
from aro.extract.metadata import Metadata
from aro.html.document import Document
from aro.values.dates import first_date
from tests.support.command import entry


def block(value):
    source = value if type(value) is str else json.dumps(value).replace("<", "\\u003c")
    return f'<script type="application/ld+json">{source}</script>'


def post(**properties):
    return block({"@type": "BlogPosting", **properties})


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def test_a_script_reads_metadata_and_json_ld(aro, serve):
    graph = [
        {"@type": "Article", "author": {"@id": "#desk"}, "datePublished": "2024-03-05T14:30:00+01:00"},
        {"@type": "Organization", "@id": "#desk", "name": "Harbour Desk"},
    ]
    site = serve(
        {
            "/news/tides": "<html lang=en-GB><title>Tides | Almanac</title><link rel=canonical href=../tides>"
            + meta("og:site_name", "Almanac")
            + meta("og:image", "moon.png")
            + meta("description", "When to sail")
            + meta("keywords", "sea, Moon,moon")
            + meta("article:section", "Coast")
            + block({"@context": "https://schema.org", "@graph": graph})
            + block("{ broken")
        }
    )
    script = f"""Request the <page> from "{site.url}/news/tides".
        Parse the <about: metadata> from the <page>.
        Parse the <things: json-ld> from the <page>.
        Return an <OK: status> with [<about>, <things>]."""
    result = aro.run(entry(script))
    assert json.loads(result.stdout) == [
        {
            "url": f"{site.url}/news/tides",
            "title": "Tides",
            "description": "When to sail",
            "author": "Harbour Desk",
            "published_date": "2024-03-05T14:30:00+01:00",
            "image": f"{site.url}/news/moon.png",
            "site_name": "Almanac",
            "keywords": ["sea", "Moon"],
            "categories": ["Coast"],
            "canonical_url": f"{site.url}/tides",
            "language": "en-GB",
        },
        graph,
    ]
    assert "JSON-LD blocks that could not be read" in result.stderr


def test_an_empty_page_says_nothing():
    assert Metadata(Document("")).data() == dict.fromkeys(Metadata.names) | {"keywords": [], "categories": []}


GERMAN = "Die Flut kommt heute etwas später, und deshalb bleiben die Boote noch bis zum Abend im Hafen. " * 2


@pytest.mark.parametrize(
    ("name", "html", "expected"),
    [
        (
            "title",
            "<title>Spring tides - Almanac</title><h1>Menu</h1><h1>Spring tides ¶</h1>",
            "Spring tides",
        ),
        ("title", "<title>Tides</title><h1>Sign in</h1>", "Tides"),
        ("title", meta("og:site_name", "Almanac") + "<title>Almanac | Tides</title>", "Tides"),
        ("author", post(author=[{"name": "Salt &amp; Co"}, "Harbour Desk"]), "Salt & Co; Harbour Desk"),
        ("author", meta("article:author", "https://example.com/me"), None),
        ("author", "<h1>Tides</h1><p>Written by <a>Harbour Desk</a> on 5 March 2024", "Harbour Desk"),
        ("author", "<h1>Tides</h1><p>By sailing early you save time", None),
        ("author", "<aside><span class=author>Harbour Desk</span></aside>", None),
        ("published_date", post(dateModified="2025-01-01", datePublished="March 5, 2024"), "2024-03-05"),
        ("published_date", post(datePublished="2024-03-05 14:30"), "2024-03-05T14:30:00"),
        ("published_date", "<h1>Tides</h1><p>Updated<p>9 May 2025<p>5. März 2024", "2024-03-05"),
        ("published_date", "<p>Last updated: 9 May 2025", "2025-05-09"),
        ("published_date", "<link rel=canonical href=https://example.com/2024/03/05/tides>", "2024-03-05"),
        ("published_date", "<time>March 2024</time><time>03/04/2024</time><footer>© 2024</footer>", None),
        ("published_date", post(datePublished="0001-01-01T00:00:00Z"), None),
        (
            "published_date",
            "<h1>Tides</h1><p>The old pier fell in the great storm of 5 March 1924, they say.",
            None,
        ),
        ("image", meta("og:image", "javascript:go()") + post(image={"url": "/a?b&copy=1"}), "/a?b&copy=1"),
        ("language", meta("og:locale", "pt_BR"), "pt-BR"),
        ("language", f"<p>{GERMAN}", "de"),
    ],
)
def test_fields(name, html, expected):
    assert Metadata(Document(html)).field(name) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('[{"a": 1}, [{"@graph": {"b": 2}}], 3]', [{"a": 1}, {"b": 2}]),
        ('{"a": [1,], /* c */ "b": "x,] //y",};', [{"a": [1], "b": "x,] //y"}]),
        ('//<![CDATA[\n{"a": "one\ntwo"}\n//]]>', [{"a": "one\ntwo"}]),
        (r'{"a": "it\'s \d \\ \ud83d"}', [{"a": "it's \\d \\ \ufffd"}]),
        (
            '{"a": "A 12" lamp", "b": "", "c": ["a "big", red "one"", 2]}',
            [{"a": 'A 12" lamp', "b": "", "c": ['a "big", red "one"', 2]}],
        ),
        (" ", []),
    ],
)
def test_sloppy_json_ld(source, expected):
    document = Document(block(source))
    assert read_blocks(document.root) == (expected, 0)


@pytest.mark.parametrize(
    "source", ['{"a": ', '{"a": name}', '{"a": "b" "c": "d"}', pytest.param("[" * 100_000, id="deep")]
)
def test_a_bad_block_spoils_no_other(source):
    document = Document(block(source) + block({"b": 2}))
    assert read_blocks(document.root) == ([{"b": 2}], 1)


@given(
    st.dates(date(1990, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "Posted %A, %B %d, %Y at 9", "%d %b %Y", "%d.%m.%Y", "%Y年%m月%d日"]),
)
def test_written_dates(day, pattern):
    assert first_date(day.strftime(pattern), "de") == day.isoformat()


KEYS = st.sampled_from(["@id", "@graph", "name", "url", "author", "image", "datePublished", "mainEntity"])
ODD = st.recursive(
    st.none() | st.integers(0, 9) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, ODD))
def test_odd_json_ld_gives_text_or_null(properties):
    about = Metadata(Document(post(**properties)))
    assert all(
        type(value) in (str, type(None)) for value in (about.author, about.image, about.published_date)
    )
