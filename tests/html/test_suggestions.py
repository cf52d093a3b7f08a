import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.html.document import Document
from aro.html.selectors import selector
from aro.html.selectors.suggestions import suggestion

PAGE = Document(
    """<!doctype html><article class=book><h2 class=title>T</h2><p class=price data-n=1>3</p></article>
    <table id=rates></table><b class="stock-level">9</b>"""
).root


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((slip, ".price") for slip in (".prize", "price", "#price", ".PRICE", "div.price")),
        (".rates", "#rates"),
        (".stock", ".stock-level"),
        ("article.boook > p.prize@data-n | number", "article.book > p.price@data-n | number"),
        (".prize:not([title='.prize'])", ".price:not([title='.prize'])"),
        (".prize #text", ".price #text"),
        *(
            (hopeless, None)
            for hopeless in (".zebra", "time", "#rates .prize", ".prize@href", "@id", ".price")
        ),
    ],
)
def test_suggestion(written, meant):
    assert suggestion(written, PAGE) == meant


def test_a_row_is_searched_as_its_fields_are():
    assert suggestion("+ .prize", PAGE.css_first("h2")) == "+ .price"
    assert suggestion(".rates", PAGE.css_first("article")) is None


PARTS = st.sampled_from(["p", "div", ".prize", ".book", "#price", "title", "p.Price", "*", ".rate"])


@given(st.lists(PARTS, min_size=1, max_size=4), st.sampled_from([" ", ">", " + ", ", "]))
def test_what_is_suggested_matches(parts, joint):
    meant = suggestion(joint.join(parts), PAGE)
    assert meant is None or selector(meant).nodes(PAGE)


def test_the_summary_has_a_hint_from_a_later_page(aro, serve):
    site = serve({"/": '<a href="/a">a</a>', "/a": "<p class=price>3"})
    script = """
        (Start: Crawler takes <url>) { Crawl the <Page> from <url>. }
        (Read: Page Handler) {
            Parse the <item: record> from <response> with { price: ".prize | number", link: "a" }.
            Follow the <Page> from the <response>.
        }
    """
    said = aro.run(script, "--url", site.url).stderr
    assert said.count("never matched") == said.count('Did you mean ".price | number"?') == 1
