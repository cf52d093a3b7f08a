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
SIGNED = "".join(f"<div><b>gull{n}</b><p>{OPINION.format(n)}</p></div>" for n in range(3))
FOLLOWERS = {
    "teasers": f"<section><h2>More news</h2>{TEASERS}</section>",
    "teasers in no box": f"<h2>You may also like</h2>{TEASERS}",
    "teasers with no box of their own": "<h2>More stories</h2>"
    + TEASERS.replace("<div class=entry>", "").replace("</div>", ""),
    "teasers that end in a link": "<h2>Related articles</h2>"
    + "".join(
        f"<div><h3>Ferry {n}</h3><p>{OPINION.format(n)} <a href=/{n}>More</a></p></div>" for n in range(5)
    ),
    "latest news": f"<h2>Latest news</h2>{TEASERS}",
    "policy in no box": f"<h3>Comment policy</h3>{POLICY}",
    "policy with no heading": f"<div>{POLICY}</div>",
    "biography": f"<div><h3>About the author</h3><p>{OPINION.format(1)}</p></div>",
    "sign-up box": "<div><h3>Marker</h3><p>Daily.<form><input type=email><button>Go</button></form></div>",
    "responses": f"<div><h3>3 Responses to “Headline”</h3>{SIGNED}</div>",
    "uncounted comments": f"<h2>Kommentare</h2>{SIGNED}",
    "comments in no area": SIGNED.replace("<div>", "<div class=comment>").replace("<b>", "<b class=author>"),
    "policy": f"<div><h3>Comment policy</h3>{POLICY}{POLICY.replace('we', 'editors')}</div>",
    "named policy": f"<div class=comment-policy>{POLICY}</div>",
    "comments": "<ol class=comment-list>{}</ol>".format(
        "".join(comment(f"gull{n}", OPINION.format(n) * 3) for n in range(20))
    ),
    "comments in no box": f"<h2>3 comments</h2>{SIGNED}",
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
        ("<p>Also Read | <a href=/a>Marker of the spring tide</a></p>", False),
        ("<p>READ: <a href=/a>Marker of the spring tide</a></p>", False),
        ("<p>Marker: <a href=/a>sign up</a> for our newsletter.</p>", False),
        ("<p>Image: debian:12, with Marker</p>", True),
        ("<p>Tags: each boat has a Marker on its mast.</p>", True),
        (f"<div><h2>Related work</h2><p><a href=/a>Walls</a><p>{OPINION}</div>", True),
        (f"<div><h2>Recommended</h2><h3><a href=/a>Boots</a></h3><p>{OPINION}</div>", True),
        (f"<div><p>Read more:<p><a href=/a>The ferry is late</a><p>{OPINION}</div>", True),
        (f"<p>See also<p><a href=/a>Tides</a><div><h2><a href=#b>Costs</a></h2><p>{OPINION}</div>", True),
        ("<div><h2>More on costs</h2>" + f"<p>{OPINION} <a href=/a>[1]</a>" * 2 + "</div>", True),
        (f"<div><h2>Have your say</h2><p>{OPINION}</div>", True),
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


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("By Marker Desk | Harbour news", False),
        ("Published 4 May 2020 in Marker", False),
        ("4. Mai 2020, 19:49 | Marker", False),
        ("3 min read · Marker", False),
        ("Par Émile Marker", False),
        ("By John Marker Jr.", False),
        ("Updated March 4, 2024 at 3:15 p.m. | Marker", False),
        ("By Christmas Eve the Marker had gone, she told us:", True),
        ("Von Hamburg Richtung Norden: eine Reise zum Marker", True),
        ("Published in 1851, the Marker sold badly…", True),
        ("12 March 2024, 19:00 at the Marker", True),
        ("By New Year, the Marker was done.", True),
        ("4 May 2020 was the day of the Marker", True),
        ("Marker: this post may contain affiliate links.", False),
    ],
)
def test_lines_before_the_text(line, is_kept):
    text = read(f"<article><h1>Tides</h1><p>{line}</p>{PARAGRAPHS}</article>").text
    assert text.split("\n\n") == [line] * is_kept + ITEM


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("Never miss a tide: sign up for our free morning newsletter.", False),
        ("Thanks for reading. Follow The Coast Paper on Facebook.", False),
        ("Abonnieren Sie jetzt unseren Newsletter.", False),
        ("About the author: she has sailed for thirty years.", False),
        ("(Reporting by Jane Doe; editing by Tom Roe)", False),
        ("Copyright 2024 The Coast Paper. All rights reserved.", False),
        ("Like many people on Twitter, she was angry.", True),
        ("“Those who subscribe to our newsletter doubled,” the editor said.", True),
        ("Warnings will be sent directly to your phone.", True),
        ("Anyone who is already a subscriber will pay the old price.", True),
        ("The wall opens to walkers on 4 May, and the first week is free of charge. Follow us on X.", True),
        ("Correction: the wall is four metres high.", True),
        ("The council will start a newsletter, and boat owners can sign up today.", True),
        ("Many people follow the harbour master on Instagram.", True),
    ],
)
def test_lines_after_the_text(line, is_kept):
    text = read(f"<article><h1>Tides</h1>{PARAGRAPHS}<p>{line}</p></article>").text
    assert text.split("\n\n") == ITEM + [line] * is_kept


def test_a_byline_may_follow_a_summary():
    text = read(f"<article><h1>Tides</h1><p>{ENGLISH[2]}<p>By Jane Doe<p>4 May 2020{PARAGRAPHS}").text
    assert text.split("\n\n") == [ENGLISH[2], *ITEM]


@pytest.mark.parametrize("lead", [ENGLISH[2:3], ENGLISH[2:]])
def test_a_count_of_comments_does_not_take_the_text_with_it(lead):
    html = f"<article><h1>Tides</h1><p>{'<p>'.join(lead)}<div><div>12 comments</div>{PARAGRAPHS}"
    assert read(html).text.split("\n\n") == lead + ITEM


def test_a_note_on_the_author_is_told_by_its_italics():
    note = "Jane Doe is a professor of engineering."
    assert note not in read(f"<article><h1>Tides</h1>{PARAGRAPHS}<p><em>{note}</em>").text
    assert note in read(f"<article><h1>Tides</h1>{PARAGRAPHS}<p>{note}").text


@pytest.mark.parametrize(
    "ending",
    [
        "<p>Marker can be reached at marker@coast.test.",
        "<h2>How do I hear of sales?</h2><p>Marker: sign up for our newsletter.",
        f"<h2>Community guidelines</h2><p>{OPINION}",
    ],
)
def test_a_page_that_is_not_news_keeps_its_ending(ending):
    assert "Marker" in read(f"<main><h1>About us</h1>{PARAGRAPHS}{ending}").text


def test_teasers_need_no_label_after_a_signed_story():
    assert read(news_page(ITEM, f"<div>{TEASERS}</div>")).text.split("\n\n") == ITEM
    page = f"<div><h1>Tides</h1>{{}}{PARAGRAPHS}</div><div>{TEASERS}</div>"
    assert read(page.format("<p>By Jane Doe</p>")).text.split("\n\n") == ITEM
    assert read(page.format("")).text.count("Marker") == 12


@pytest.mark.parametrize(("host", "count"), [("coast.test", 0), ("other.test", 12)])
def test_a_digest_of_other_sites_is_no_run_of_teasers(host, count):
    cards = TEASERS.replace("href=/", f"href=https://{host}/")
    html = f"<link rel=canonical href=https://coast.test/a><h1>Digest</h1>{PARAGRAPHS}<h2>Top stories</h2>"
    assert read(html + cards).text.count("Marker") == count


def test_the_text_before_a_run_of_articles_is_kept():
    assert ITEM[0] in read(f"<h1>Tides</h1>{PARAGRAPHS}{TEASERS.replace('div', 'article')}").text


@pytest.mark.parametrize("page", ["<article><h1>Live</h1>{1}{0}", "<article><h1>Live</h1>{0}</article>{1}"])
def test_a_live_blog_keeps_each_entry_and_its_time(page):
    entries = "".join(f"<article><p>4 May 2020, 1{n}:00<p>{OPINION.format(n)}</article>" for n in range(4))
    text = read(page.format(PARAGRAPHS, entries)).text
    assert text.count("Marker") == text.count("4 May 2020") == 4


def test_menus_of_plain_divs_are_left_out():
    menu = "".join(f"<div><a href=/{n}>Section {n}</a></div>" for n in range(20))
    html = f"<div>The Coast Paper</div>{menu}<h1>Tides</h1>{PARAGRAPHS}<p><a href=/>Home</a><p>© 2020 Coast"
    assert read(html).text.split("\n\n") == ITEM


def test_a_caption_is_left_out_and_a_tweet_is_not():
    caption = f"<div class=wp-caption><img src=a.jpg><p>{OPINION.format(1)}</p></div>"
    tweet = (
        "<blockquote class=tweet><p>Done! <a href=/t>#wall</a></p>— Port <a href=/s>4 May</a></blockquote>"
    )
    html = news_page(ENGLISH).replace(f"<p>{ENGLISH[2]}", f"{caption}{tweet}<p>{ENGLISH[2]}")
    assert read(html).text.split("\n\n") == [*ITEM, "Done! #wall", "— Port 4 May", *ENGLISH[2:]]


def test_the_name_of_the_site_is_no_headline():
    html = (
        news_page(ENGLISH)
        .replace("h1", "h2")
        .replace('<div class="brand">The Coast Paper</div>', "<h1><a href=/>The Coast Paper</a></h1>")
    )
    assert "Coast Paper" not in read(html).markdown


def test_a_note_from_the_publisher_is_left_out():
    note = "<div class=box><p>Marker: this paper has served the coast since 1901, and its readers own it."
    assert read(news_page(ENGLISH, note + "</div>")).text.split("\n\n") == ENGLISH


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
