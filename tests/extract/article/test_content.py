import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aro.extract.article import Article
from aro.extract.article.fingerprint import words
from aro.html.document import Document
from aro.html.text import text_of
from tests.extract.article.pages import CHINESE, ENGLISH, GERMAN, RUSSIAN, comment, news_page


def read(html, *, main=True, **options):
    options = {name.replace("_", "-"): value for name, value in options.items()}
    return Article(Document(html, "https://example.test/a/"), options, main=main)


def rendered_words(markdown):
    return words(text_of(Document(MarkdownIt().enable("table").render(markdown)).root))


def json_ld(**entity):
    return f'<script type="application/ld+json">{json.dumps(entity)}</script>'


@pytest.mark.parametrize("main", [True, False])
def test_a_form_round_the_page_stays_and_a_small_one_goes(main):
    search = "<form><label>Search the site</label><input><button>Go</button></form>"
    text = read(f"{search}<form id=page><h1>Tides</h1><p>{'water ' * 300}</p></form>", main=main).text
    assert text.removeprefix("Tides").split() == ["water"] * 300


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<title>Nothing</title><script>let x = 1</script>", ""),
        ("<frameset><frame src=a></frameset>", ""),
        ("Hello", "Hello"),
        ("One<div class=ad>Buy</div>Two", "One\n\nTwo"),
        ("<p>&nbsp;</p><p>\u200b</p><p>One<br>Two</p>", "One\nTwo"),
        (
            "<main><article><p>Part one</p></article><article><p>Part two</p></article></main>",
            "Part one\n\nPart two",
        ),
        (
            "<main><h2>Hours</h2><p>We open at nine.</p><p>We close early.</p></main>",
            "Hours\n\nWe open at nine.\n\nWe close early.",
        ),
        ("<p>Seen<span hidden> not</span></p><p style='display: none'>Unseen</p>", "Seen"),
        (
            "<a href=/>Home</a><p>The only thing to say here.</p><div class=cookie-bar>Accept</div>",
            "The only thing to say here.",
        ),
        ("<table><tr><th>a<th>b<tr><td>1<td>1<tr><td>1<td>1</table>", "a\tb\n1\t1\n1\t1"),
        ("<pre>if x:\n    y()</pre>", "if x:\n    y()"),
    ],
)
def test_small_pages(html, text):
    article = read(html)
    assert article.text == text
    assert rendered_words(article.markdown) == words(text)
    assert 0 <= article.extraction_quality <= 1
    assert article.page_type in ("article", "documentation", "service")


def test_sibling_parts_are_all_kept():
    parts = [(f"Part {n}", f"It begins in year {n}.", f"It ends in year {n}.") for n in range(5)]
    html = "".join("<div class=part><h2>{}</h2><p>{}</p><p>{}</p></div>".format(*part) for part in parts)
    assert read(html).text.split("\n\n") == [line for part in parts for line in part]


def test_a_paragraph_is_said_once_on_each_page():
    html = f"<p>{ENGLISH[0]}</p><p>{ENGLISH[1]}</p><p>{ENGLISH[0]}</p>"
    assert {read(html).markdown for _ in range(5)} == {f"{ENGLISH[0]}\n\n{ENGLISH[1]}"}


@pytest.mark.parametrize(
    "card",
    [
        "<div><h2><a href=/{0}>Item {0}</a></h2><p>About {0}.</p></div>",
        "<a href=/{0}><h2>Item {0}</h2><p>About {0}.</p></a>",
    ],
)
def test_cards_stay_separate_and_linked(card):
    article = read(f"<main>{''.join(map(card.format, range(20)))}</main>")
    assert article.page_type in ("listing", "collection")
    assert article.text.split("\n\n") == [line for n in range(20) for line in (f"Item {n}", f"About {n}.")]
    assert all(f"(https://example.test/{n})" in article.markdown for n in range(20))


@pytest.mark.parametrize("paragraphs", [ENGLISH, GERMAN, RUSSIAN, CHINESE])
def test_a_story_among_boilerplate(paragraphs):
    article = read(news_page(paragraphs))
    assert [line for line in article.text.split("\n\n") if line != "By Staff"] == paragraphs
    assert rendered_words(article.markdown) == ["Headline", *words(article.text)]
    assert article.page_type == "article"
    assert article.extraction_quality > 0.7


def test_options():
    html = news_page(ENGLISH)
    assert "![Harbour](https://example.test/a/harbour.jpg)" in read(html, images=True).markdown
    assert "logo.png" not in read(html, images=True).markdown
    assert "![" not in read(html).markdown
    assert read(html, keep_header=True).text.startswith("The Coast Paper")
    assert ENGLISH[0] not in read(html, exclude=["nav", ".story-body > p:first-child"]).markdown
    precise, usual, generous = (
        set(read(html, **option).text.split("\n")) for option in ({"precision": True}, {}, {"recall": True})
    )
    assert set(ENGLISH) <= precise <= usual <= generous


def test_precision_and_recall_on_a_plain_page():
    html = f"<main><p>{ENGLISH[0]}<p><a href=/more>More</a></main><p>Printed on Friday."
    assert read(html, precision=True).text == ENGLISH[0]
    assert read(html).text == f"{ENGLISH[0]}\n\nMore"
    assert read(html, recall=True).text.endswith("More\n\nPrinted on Friday.")


def test_a_closing_sentence_of_links_is_no_menu():
    closing = "See <a href=/a>the table of tides</a> and <a href=/b>the harbour chart</a>."
    text = read(f"<p>{ENGLISH[0]}<p>{closing}<p><a href=/>Back to the top.</a>").text
    assert text == f"{ENGLISH[0]}\n\nSee the table of tides and the harbour chart."


def test_the_whole_page_lacks_only_its_furniture():
    text = read(news_page(ENGLISH), main=False).text
    assert all(kept in text for kept in ("Headline", *ENGLISH, "Related story 1"))
    assert not any(
        gone in text for gone in ("The Coast Paper", "Section 1", "Most read", "All rights", "Email")
    )


@pytest.mark.parametrize(
    "page", [news_page(ENGLISH, "{}"), f"<article><h1>Tides</h1><p>{ENGLISH[0]}</article>{{}}"]
)
def test_comments_only_when_asked_for(page):
    thread = comment("gull", "Too high.", comment("tern", "Not so."))
    html = page.format(f"<ol class=comment-list>{thread}</ol>")
    assert "Too high" not in read(html).text
    assert read(html, comments=True).markdown.endswith(
        "> **gull**\n>\n> Too high.\n>\n> > **tern**\n> >\n> > Not so."
    )


def test_a_forum_is_quoted_post_by_post():
    post = "<div class=post><span class=author>{}</span><div class=body><p>{}</p></div>{}</div>".format
    article = read(
        "<h1>Ropes</h1>"
        + post("gull", "Which knot?", post("tern", "A bowline.", ""))
        + post("skua", "A bowline.", "")
    )
    assert article.page_type == "forum"
    assert article.markdown == (
        "# Ropes\n\n> **gull**\n>\n> Which knot?\n>\n> > **tern**\n> >\n> > A bowline.\n\n"
        "> **skua**\n>\n> A bowline."
    )
    assert rendered_words(article.markdown) == words(article.text)


def test_a_post_is_not_credited_to_its_editor():
    post = "<div class=answer><p>{}</p><b class=user>editor</b> <b itemprop=author>{}</b></div>".format
    assert (
        read(post("Which knot?", "gull") + post("A bowline.", "tern")).text
        == "gull\n\nWhich knot?\n\ntern\n\nA bowline."
    )


def test_a_product_gains_its_details():
    offer = {"price": 12.5, "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    data = json_ld(**{"@type": "Product"}, name="Rope", brand={"name": "*Acme*"}, offers=[offer])
    article = read(f"{data}<h1>Rope</h1><p>Ten metres of it.")
    assert article.page_type == "product"
    assert article.text.endswith("of it.\n\nBrand: *Acme*\nAvailability: In Stock\nPrice: 12.5 EUR")
    assert "- **Brand:** \\*Acme\\*" in article.markdown


def test_fallbacks_for_a_page_that_waits_for_a_script():
    shell = "<div id=app>Loading</div>"
    assert read(json_ld(articleBody="\n".join(ENGLISH)) + shell).text == "\n\n".join(ENGLISH)
    described = read(f'<meta property="og:description" content="All about tides.">{shell}')
    assert described.text == "All about tides."
    assert described.extraction_quality < 0.5
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in ENGLISH)
    for wrapper in ("noscript", "div hidden", "nav"):
        assert "\n\n".join(ENGLISH) in read(f"{shell}<{wrapper}>{paragraphs}").markdown


def test_code_and_tables_keep_their_shape():
    markdown = read(
        "<h1>Use</h1><div class=highlight-python><pre><span>x</span> <span>=</span> 1</pre></div>"
        "<table><tr><th>a<th>b<tr><td><td>2</table>"
    ).markdown
    assert markdown == "# Use\n\n```python\nx = 1\n```\n\n| a | b |\n| --- | --- |\n|  | 2 |"


def test_counts_excerpt_and_fingerprint():
    story, edited, other = (
        read(f"<h1>Tides</h1><p>{'<p>'.join(text)}") for text in (ENGLISH, [*ENGLISH, "The end."], GERMAN)
    )
    assert (story.word_count, story.char_count) == (len(story.text.split()), len(story.text))
    assert read("<p>潮水很高。 Yes - high").word_count == 6
    assert ENGLISH[0].startswith(story.excerpt.removesuffix("…")) and 80 < len(story.excerpt) <= 200
    near, far = (
        (int(story.fingerprint, 16) ^ int(page.fingerprint, 16)).bit_count() for page in (edited, other)
    )
    assert len(story.fingerprint) == 16 and near < 10 < 20 < far


def test_a_deep_page():
    html = "".join(
        f"<div class='post c{n}'><b class=author>u{n}</b><p>Reply {n} is here." for n in range(3000)
    )
    assert "Reply 2999" in read(html, main=False).markdown
    assert read(html).text


TAGS = [
    "p",
    "div",
    "b",
    "a href=/x",
    "ul",
    "li",
    "h1",
    "h2",
    "main",
    "aside",
    "form",
    "blockquote",
    "span hidden",
    "table",
    "td",
    "pre",
    "div class=post",
    "i class=author",
    "div class=comments",
]
PIECES = st.sampled_from(
    [
        *(f"<{tag}>" for tag in TAGS),
        *(f"</{tag.split()[0]}>" for tag in TAGS),
        "<br>",
        "<img src=i>",
        " tide ",
        " 潮 ",
        f" {ENGLISH[0]} ",
    ]
)


@given(st.lists(PIECES, max_size=40), st.booleans(), st.booleans(), st.booleans())
def test_text_and_markdown_agree_on_any_page(pieces, templated, main, comments):
    html = "".join(pieces)
    article = read(news_page([], html) if templated else html, main=main, comments=comments)
    marked, plain = Counter(rendered_words(article.markdown)), Counter(words(article.text))
    assert marked in (plain, plain + Counter(words(article.title or "")))
    assert list(article.data()) == list(Article.names)


@pytest.mark.parametrize(
    ("part", "is_kept"),
    [
        ("<section id=comments><h2>Comments</h2><p>Marker</section>", True),
        ("<section id=cookies><h2>2. Cookies</h2><p>Marker</section>", True),
        ("<article class='post category-social tag-menu'><p>Marker</article>", True),
        ("<section class=menu><h2>Pizzas</h2><p>Marker</section>", True),
        ("<form><span class=price>£29.99</span><p>Marker</p><button>Add</button></form>", True),
        ("<section id=comments><h2>Comments</h2><div class=comment>Marker</div></section>", False),
        ("<section id=related><h2>Related</h2><a href=/a>Marker</a></section>", False),
        ("<div class=menu><a href=/a>Marker</a></div>", False),
        ("<div class=cookies><h2>Cookies</h2><p>Marker</div>", False),
        ("<form><p>Marker: get £10 off</p><input></form>", False),
    ],
)
def test_a_name_alone_does_not_make_furniture(part, is_kept):
    text = read(f"<main><section id=tides><h2>Tides</h2><p>{ENGLISH[0]}</section>{part}</main>").text
    assert ("Marker" in text) == is_kept


@pytest.mark.parametrize("main", [True, False])
def test_lists_may_share_a_step(main):
    steps = "<ol><li>Download the installer from the website<li>Run it in {}</ol>".format
    assert read(steps("bash") + steps("zsh"), main=main).text.count("Download") == 2


@pytest.mark.parametrize("main", [True, False])
def test_the_only_headline_is_kept_from_the_header(main):
    page = f"<header>{{}}<p>Since 1901</header><main><p>{ENGLISH[0]}</main>".format
    assert read(page("<h1>Tides</h1>"), main=main).markdown == f"# Tides\n\n{ENGLISH[0]}"
    assert read(page("<h1><a href=/>The Coast Paper</a></h1>"), main=main).text == ENGLISH[0]


def test_short_posts_and_odd_names():
    post = "<div class=post><div class=author>{}</div><div>{}</div><a href=#r>Reply</a></div>".format
    names = {"李": "李", "X": "X", "by-tor": "by-tor", "by gull": "gull", "<i>T</i><b>tern</b>": "tern"}
    html = "".join(post(name, text) for name, text in zip(names, ENGLISH, strict=True))
    html += "<div class=post><p><b class=author>dan</b>: Try version 2.</p></div>"
    html += post("skua", "<a href=/fix>this fix</a>")
    assert read(html).text.split("\n\n") == [
        *(line for pair in zip(names.values(), ENGLISH, strict=True) for line in pair),
        *("dan: Try version 2.", "skua", "this fix"),
    ]


FORMULA = "<math><semantics><mi>x</mi><annotation encoding={}>x^2</annotation></semantics></math>".format


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>3</sup> m, 2<sup>n</sup>, <b>10</b><!-- --><sup>-3</sup>", "10^3 m, 2^n, 10^-3"),
        ("$12<sup>99</sup> <sup>$</sup>12<sup>.99</sup>", "$12^99 $12.99"),
        ("1<sup>st</sup> tide<sup>[1]</sup> H<sub>2</sub>O 101<sub>2</sub>", "1st tide[1] H2O 101_2"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp>字<rt>ji</rt></ruby>", "漢(kan)字(ji)"),
        (f"So {FORMULA('application/x-tex')}.", "So x^2."),
        (f"So {FORMULA('text/plain')}.", "So x."),
        (f"So <span>{FORMULA('application/x-tex')}</span><span class=katex-html>x2</span>.", "So x^2."),
    ],
)
def test_notation_reads_alike_in_every_form(html, text):
    article = read(f"<p>{html}")
    assert article.text == text_of(Document(html).root) == text
    assert text_of(Document(MarkdownIt().render(article.markdown)).root) == text


def test_text_keeps_columns_and_indents():
    rows = "<tr><th><th>a<th>b<tr><td rowspan=2>1<td><td>2<tr><td>3<td>4"
    assert read(f"<table>{rows}</table>").text == "\ta\tb\n1\t\t2\n\t3\t4"
    assert read("<pre><span>    </span>b\n  c</pre>").text == "    b\n  c"


@pytest.mark.parametrize("heading", ["<h1>Gallery</h1>", ""])
def test_lazy_images_with_or_without_text(heading):
    images = "<img data-src=a.png src='data:,'><img srcset='b.png 1x, big.png 2x'><img alt=nowhere>"
    markdown = read(heading + images, images=True).markdown
    assert markdown.count("![") == 2
    assert all(f"(https://example.test/a/{name}.png)" in markdown for name in "ab")


STEPS = "<ul><li>Pump out the market hall<li>Dry the cold store</ul>"
SECTION = f"<div><h2>What happens next</h2><p>{ENGLISH[3]}</p>{STEPS}</div>"
PRICING = "<div><h3>Pricing</h3><ul><li>Free for boats under ten metres</ul></div>"


def story_with(markup):
    return read(news_page([ENGLISH[0], f"{ENGLISH[1]}</p>{markup}<p>{ENGLISH[2]}"])).text


@pytest.mark.parametrize(
    ("first", "between", "line", "count"),
    [
        (STEPS, "", "Dry the cold store", 1),
        (SECTION, f"<p>{ENGLISH[4]}</p>", "What happens next", 1),
        (STEPS, "<h2>In the other harbour</h2>", "Dry the cold store", 2),
        (PRICING, f"<h2>In the other harbour</h2><p>{ENGLISH[4]}</p>", "Free for boats", 2),
        ("<table><tr><td>High water at dawn<td>Five metres</table>", "", "High water", 2),
    ],
)
def test_a_copy_for_phones_goes_and_a_fact_that_recurs_stays(first, between, line, count):
    assert story_with(f"<div class=desktop>{first}</div>{between}<div>{first}</div>").count(line) == count
    assert story_with(f"{first}{between}{first}").count(line) == 2


def test_the_same_lines_in_another_order_are_no_copy():
    reverse = "<ul><li>Dry the cold store<li>Pump out the market hall</ul>"
    assert story_with(f"<div class=desktop>{STEPS}{reverse}</div>").count("Dry the cold store") == 2
