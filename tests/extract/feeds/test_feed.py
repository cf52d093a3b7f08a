import json
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aro import urls
from aro.errors import AroError
from aro.extract.feeds import feed_markdown, read_feed
from aro.extract.feeds.fields import address
from tests.support.server import Reply

URL = "https://example.com/news/feed.xml"
ITUNES = 'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/">
<title type="html">A &lt;b&gt;bold&lt;/b&gt; blog</title><subtitle>Notes</subtitle><logo>logo.png</logo>
<link rel="self" href="feed"/><link href="."/><author><name>Editor</name></author>
<entry xml:base="2024/"><title>1 &lt; 2</title><id>urn:1</id><source><title>Other</title></source>
<link rel="enclosure" href="a.mp3" type="audio/mpeg" length="12"/><link href="one"/><category term="maths"/>
<updated>2024-03-05T00:30:00.25+01:00</updated><summary>Use &lt;b&gt;</summary>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">A<br/><a href="two">b</a></div></content>
</entry></feed>"""


def rss(item="", channel=""):
    return f'<rss version="2.0" {ITUNES}><channel>{channel}<item>{item}</item></channel></rss>'


def only(source):
    (entry,) = read_feed(source, URL)["entries"]
    return entry


def test_atom():
    assert read_feed(ATOM, URL) == {
        "title": "A bold blog",
        "link": "https://example.com/blog/",
        "description": "Notes",
        "image": {"url": "https://example.com/blog/logo.png", "title": None, "link": None},
        "entries": [
            {
                "title": "1 < 2",
                "link": "https://example.com/blog/2024/one",
                "id": "urn:1",
                "published": None,
                "updated": "2024-03-04T23:30:00Z",
                "author": "Editor",
                "summary": "Use &lt;b&gt;",
                "content": 'A<br><a href="https://example.com/blog/2024/two">b</a>',
                "categories": ["maths"],
                "enclosures": [
                    {"url": "https://example.com/blog/2024/a.mp3", "type": "audio/mpeg", "length": 12}
                ],
            }
        ],
    }


def test_rdf_and_json_feed_have_the_same_shape():
    rdf = """<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:d="http://purl.org/dc/elements/1.1/"><channel><title>T</title><image r:resource="/i"/></channel>
        <image><url>/i</url></image><item r:about="7"><title>A</title><link>a</link>
        <d:date>2024-03-05</d:date><d:creator>Desk</d:creator><d:subject>x</d:subject></item></r:RDF>"""
    item = {"id": 7, "title": "A", "url": "a", "date_published": "2024-03-05", "tags": ["x", 1]}
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "T", "icon": "/i", "items": [item]}
    assert read_feed(rdf, URL) == read_feed(json.dumps(feed | {"authors": [{"name": "Desk"}]}), URL)
    assert only(rdf)["link"] == "https://example.com/news/a"


@pytest.mark.parametrize(
    ("item", "field", "expected"),
    [
        ("<description>Notes</description><itunes:summary>Teaser</itunes:summary>", "summary", "Notes"),
        ("<image><title>Photo</title></image><title>Story</title>", "title", "Story"),
        ('<title xmlns="urn:other">No</title><title>Story</title>', "title", "Story"),
        ("<title>R&D &mdash; 1 < 2&nbsp;&#146;\x08&#8;&what;</title>", "title", "R&D — 1 < 2 ’&what;"),
        ("<title><![CDATA[Vec<T> &amp; co]]></title>", "title", "Vec<T> & co"),
        ("<title>&lt;b&gt;New&lt;/b&gt;</title>", "title", "New"),
        ("<link>/a?b=1&copy=2</link>", "link", "https://example.com/a?b=1&copy=2"),
        ("<link>javascript:go()</link>", "link", None),
        ("<guid>https://example.com/1</guid>", "link", "https://example.com/1"),
        ('<guid isPermaLink="false">https://example.com/1</guid>', "link", None),
        ("<description>a<br>b &nbsp;</description>", "summary", "a<br>b &nbsp;"),
        ("<content:encoded><![CDATA[a & b]]></content:encoded>", "content", "a & b"),
        ("<description>&lt;A HREF=/a>b</description>", "summary", '<a href="https://example.com/a">b</a>'),
        ("<description>&lt;img srcset=/a></description>", "summary", '<img srcset="https://example.com/a">'),
        ("<author>desk@example.com (The Desk)</author>", "author", "The Desk"),
    ],
)
def test_items_as_they_are_written(item, field, expected):
    assert only(f"\n\n<?xml version='1.0'?>{rss(item)}<script>late()</script>")[field] == expected


@pytest.mark.parametrize(
    "written",
    [
        *(
            "Tue, 05 Mar 24 08:30:00 +0100",
            "5 March 2024 2:30 EST",
            "March 5, 2024 7:30 AM UT",
        ),
        *("Tue, 05 Mar 2024 08:30:00 BST", "5 Mar 2024 6:00 PM ACDT", "Tue, 05 Mar 2024 07:30:00 0000"),
        *("Tue Mar 05 08:30:00 +0100 2024", "Tue Mar 5 10:30:00 MSK 2024"),
        *("20240305T073000Z", "2024-03-05T07:30:00+00:00", "2024-03-05T08:30:00+01:00[Europe/Paris]"),
        *("Mar 5 24 7:30:0 GMT", "1709623800", "5 Mar 2024 02:30 ET", "5 Mar 2024 07:30 Etc/GMT"),
        *("Di, 05 Mär 2024 08:30:00 +0100", "Τρι, 05 Μαρ 2024 09:30:00 EET", "2024-március-5T8:30+01:00"),
    ],
)
def test_one_moment_in_many_forms(written):
    assert only(rss(f"<pubDate> {written} </pubDate>"))["published"] == "2024-03-05T07:30:00Z"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("5 Jul 2024 03:30 ET", "2024-07-05T07:30:00Z"),
        ("2024-03", "2024-03"),
        *[
            (text, "2024-03-05T16:30:00")
            for text in (
                "2024/3/5 16:30:00",
                "Tue Mar  5 16:30:00 2024",
                "2024년 03월 05일 16:30:00",
                "2024-03-05 오후 4:30:00",
                "2024年3月5日 16:30",
            )
        ],
        *[
            (text, "2024-03-05")
            for text in ("20240305", "2024-065", "2024-03-05+01:00", "5 Mar 2024 08:30 IST")
        ],
        *[
            (text, None)
            for text in ("30 Feb 2024", "2024-02-30T07:30:00Z", "01/02/2024", "5 jui 2024", "soon")
        ],
    ],
)
def test_dates_say_only_what_is_certain(written, expected):
    assert only(rss(f"<pubDate>{written}</pubDate>"))["published"] == expected


@pytest.mark.parametrize(
    "odd",
    [
        "<ITEM><TITLE>b</TITLE></ITEM>",
        "<entry><title>b</title></entry>",
        '<item xmlns="urn:other"><title>b</title></item>',
        "<item><title>b</title><link>http://[</link><pubDate>soon</pubDate><enclosure/></item>",
    ],
)
def test_an_odd_entry_is_kept(odd):
    for feed in ("<rss><channel>{}</channel></rss>", '<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>'):
        items = f"<item><title>a</title></item>{odd}<item><title>c</title></item>"
        assert [entry["title"] for entry in read_feed(feed.format(items), URL)["entries"]] == ["a", "b", "c"]


def test_what_surrounds_a_feed_is_passed_over():
    feed = rss("<title>a & b</title>")
    for source in (f"\xa0\u3000\n{feed}", f"{feed}<!-- 1 <item> cached -->", f"{feed[:-1]} ><br/>"):
        assert only(source)["title"] == "a & b"


def test_a_podcast_cover_leaves_the_image_alone():
    images = "<image><url>/l.png</url><title>Logo</title></image><itunes:image href='/c.png'/>"
    image = read_feed(rss(channel=images), URL)["image"]
    assert (image["url"], image["title"]) == ("https://example.com/l.png", "Logo")


@pytest.mark.parametrize(
    ("title", "real", "declared"),
    [
        ("Café “crème” à emporter", "cp1252", "utf-8"),
        ("Café “crème”", "cp1252", "iso-8859-1"),
        ("Café “crème”", "utf-8", "iso-8859-1"),
        ("Café", "utf-16", "utf-16"),
        ("мир", "koi8-r", "koi8-r"),
        ("日本", "shift_jis", "shift_jis"),
        ("日本", "iso-2022-jp", "iso-2022-jp"),
    ],
)
def test_encodings(title, real, declared):
    source = f'<?xml version="1.0" encoding="{declared}"?>' + rss(f"<title>{title}</title>")
    assert only(source.encode(real))["title"] == title


def test_a_harmless_doctype_is_passed_over():
    doctype = '<!DOCTYPE rss SYSTEM "rss-0.91.dtd" [<!ENTITY eacute "&#233;">]>'
    assert only(doctype + rss("<title>&eacute;</title>"))["title"] == "é"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b" \n", "is empty"),
        (b"%PDF-1.7\n\xff", "a PDF"),
        ("<!doctype html><p>Hello", "an HTML page"),
        ('{"items": []}', "not a feed"),
        ("<urlset/>", "not a feed"),
        (rss("<title>a</item><item><title>b</title>"), "malformed at line 1"),
        (rss("<description>a</item><item><description>b</description>"), "malformed"),
        (rss("<title><![CDATA[a</title></item><item><title><![CDATA[b]]></title>"), "CDATA .* has no end"),
        (rss() + rss(), "goes on after its </rss>"),
        (rss() + "<item><title>b</title></item>", "entries after its </rss>"),
        ('<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + rss("<title>&b;</title>"), "entity `a`"),
        ('<!DOCTYPE rss [<!ENTITY x SYSTEM "notes.txt">]>' + rss("<title>&x;</title>"), "entity `x`"),
        (rss(f"<description>{'<b>' * 5000}{'</b>' * 5000}</description>"), "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_whole_feed_is_an_error(source, message):
    with pytest.raises(AroError, match=message):
        read_feed(source, URL)


def test_a_feed_cut_anywhere_is_an_error():
    for end in range(len("<feed"), len(ATOM)):
        with pytest.raises(AroError, match="truncated"):
            read_feed(ATOM[:end], URL)


@given(st.integers(0, len(ATOM)), st.integers(0, 9), st.binary(max_size=6) | st.sampled_from([b"<", b"&#"]))
def test_damage_gives_the_entry_or_a_clear_error(at, length, junk):
    source = ATOM.encode()
    with suppress(AroError):
        assert read_feed(source[:at] + junk + source[at + length :], URL)["entries"]


@given(st.text("ab*_[]()<>`#!\\|", min_size=1))
def test_a_title_stays_text_in_markdown(title):
    feed = read_feed(f"<feed><title>{escape(title)}</title></feed>", None)
    assert MarkdownIt().render(feed_markdown(feed)) == f"<h1>{escape(title)}</h1>\n"


def test_the_command(aro, serve):
    page = "<link rel=alternate type=application/json href=/api>"
    page += '<link rel=alternate type="application/atom+xml" href=a>'
    legacy = Reply(
        rss("<title>мир</title>").encode("koi8-r"), headers={"Content-Type": "text/xml; charset=koi8-r"}
    )
    site = serve({"/": page, "/a": ATOM, "/plain": "<p>Hello", "/cut": ATOM[:300], "/legacy": legacy})
    assert f"## [1 < 2]({site.url}/blog/2024/one)" in aro("feed", site.url).stdout
    assert "## мир" in aro("feed", f"{site.url}/legacy").stdout
    assert "advertises no feed" in aro("feed", f"{site.url}/plain", code=1).stderr
    assert "/cut: the feed is truncated" in aro("feed", f"{site.url}/cut", code=1).stderr
    aro.write("in.xml", rss("<link>/a</link>", "<link>https://example.com/</link>"))
    aro("feed", "in.xml", "--json", "-o", "out.json")
    assert json.loads(aro.read("out.json"))["entries"][0]["link"] == "https://example.com/a"


def test_parse_takes_a_response_or_its_body(aro, serve):
    site = serve({"/": '{"version": "https://jsonfeed.org/version/1", "items": [{"url": "/a"}]}'})
    statements = f"""Request the <r> from "{site.url}/".
        Parse the <a: feed> from <r>. Parse the <b: feed> from <r: body>."""
    found = aro.value(statements, "[<a: entries>[0].link, <b: entries>[0].link]")
    assert found == [f"{site.url}/a", "/a"]


@given(st.text("ax1n-.", min_size=1, max_size=8), st.text("aB./-_", max_size=8))
def test_plain_addresses_come_out_as_the_url_parser_gives_them(host, path):
    href = f"https://{host}/{path}"
    assert address(href, URL) == urls.resolve(href, URL)


def test_dates_are_read_in_the_language_of_the_feed():
    item = "<pubDate>Tue, 05 Mar 2024 15:30:00 CST</pubDate>"
    assert only(rss(item, "<language>zh-cn</language>"))["published"] == "2024-03-05T07:30:00Z"
    assert only(rss(item))["published"] == "2024-03-05T21:30:00Z"
