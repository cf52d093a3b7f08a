"""A short news item, and all that a site puts after it."""

import pytest

from aro.extract.article import Article
from aro.html.document import Document
from tests.extract.article.pages import ENGLISH, GERMAN, comment, news_page

ITEM = ENGLISH[:2]
TEASER = (
    "<div class=entry><h3><a href=/{0}>Ferry {0} is late again</a></h3><p>Marker: passengers waited for {0} "
    "hours on the quay, and the company has promised to look into the matter before the summer.</p></div>"
).format
TEASERS = "".join(map(TEASER, range(12)))
POLICY = (
    "<p>Marker: we welcome comments from our readers, and ask that you keep them civil. Comments that are "
    "abusive or off topic will be removed by our moderators, and offenders may lose their accounts.</p>"
)
OPINION = "Marker {}: I have lived by this harbour for thirty years, and the council never listened to us."
FOLLOWERS = {
    "teasers": f"<section><h2>More news</h2>{TEASERS}</section>",
    "teasers in no box": f"<h2>You may also like</h2>{TEASERS}",
    "policy": f"<div><h3>Comment policy</h3>{POLICY}{POLICY.replace('we', 'editors')}</div>",
    "named policy": f"<div class=comment-policy>{POLICY}</div>",
    "comments": "<ol class=comment-list>{}</ol>".format(
        "".join(comment(f"gull{n}", OPINION.format(n) * 3) for n in range(20))
    ),
    "comments in no box": "<h2>3 comments</h2>"
    + "".join(f"<div><b>gull{n}</b><p>{OPINION.format(n)}</p></div>" for n in range(3)),
    "unnamed comments": "<div><h3>20 Comments</h3>{}</div>".format(
        "".join(f"<div class=c><b>gull{n}</b><p>{OPINION.format(n) * 3}</p></div>" for n in range(20))
    ),
}
PARAGRAPHS = "".join(f"<p>{paragraph}</p>" for paragraph in ITEM)
PAGES = {
    "template": news_page(ITEM, "{}"),
    "article": f"<main><article><h1>Headline</h1>{PARAGRAPHS}</article>{{}}</main>",
    "div": f"<div><h1>Headline</h1>{PARAGRAPHS}</div>{{}}",
}


def read(html, **options):
    return Article(Document(html), options)


@pytest.mark.parametrize("follower", FOLLOWERS)
@pytest.mark.parametrize("page", PAGES)
def test_a_short_item_stands_alone(page, follower):
    article = read(PAGES[page].format(FOLLOWERS[follower]))
    assert article.text.split("\n\n") == ITEM
    assert "Marker" not in article.markdown


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("<p>Related: <a href=/a>Marker of the spring tide</a></p>", False),
        ("<p><b>Lesen Sie auch:</b> <a href=/a>Marker der Springflut</a></p>", False),
        ("<h3>Read more</h3><ul><li><a href=/a>Marker</a><li><a href=/b>Tides</a></ul>", False),
        ("<p>Photo: Marker Agency</p>", False),
        ("<p>Related species, such as the <a href=/a>Marker gull</a>, nest on the wall.</p>", True),
        ("<p>More: Marker boats came this year than in any year before.</p>", True),
        ("<h2>2 comments</h2><p>Marker was here.</p><h2>Costs</h2>", False),
        ("<h2>Comments</h2><p>Marker lines start with a hash.</p>", True),
        ("<h2>1 Names</h2><p>Short.</p><h2>2 Comments</h2><p>Marker lines start with a hash.</p>", True),
        ("<h2>Related work</h2><p>Marker built a wall like it in 1901.</p>", True),
        ("<h2>Costs</h2><p>Low.</p><div><h2>Comments</h2><p>Marker lines start with a hash.</p></div>", True),
    ],
)
def test_lines_between_paragraphs(line, is_kept):
    html = f"<article><h1>Tides</h1><p>{ENGLISH[0]}</p>{line}<p>{ENGLISH[1]}</p></article>"
    text = read(html).text
    assert ("Marker" in text) == is_kept
    assert all(paragraph in text for paragraph in ITEM)
    assert "Marker" in read(html, recall=True).text


def test_a_listing_with_an_introduction_keeps_its_cards():
    assert read(f"<main><h1>Ferries</h1><p>{ENGLISH[0]}</p>{TEASERS}</main>").text.count("Marker") == 12


def test_the_headline_is_in_the_title_and_the_markdown():
    article = read(news_page(GERMAN))
    assert article.title == "Headline"
    assert article.text.startswith(GERMAN[0])
    assert article.markdown.startswith("# Headline\n")


def test_a_heading_that_is_not_the_title_stays_in_the_text():
    assert read(f"<title>Harbour news</title><article><h1>Tides</h1>{PARAGRAPHS}").text.startswith("Tides")
    assert read("<article><h1>Tides</h1></article>").text == "Tides"


@pytest.mark.parametrize(
    ("attributes", "is_kept"),
    [("role=tabpanel", True), ("class=accordion-body", True), ("class='menu collapse'", False), ("", False)],
)
def test_a_closed_panel_is_content(attributes, is_kept):
    html = f"<main>{PARAGRAPHS}<div hidden {attributes}><p>Marker</div></main>"
    assert ("Marker" in read(html).text) == is_kept


@pytest.mark.parametrize("follower", ["comments", "unnamed comments"])
def test_comments_are_kept_when_asked_for(follower):
    assert read(PAGES["div"].format(FOLLOWERS[follower]), comments=True).text.count("Marker 7:") == 3
