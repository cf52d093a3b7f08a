"""After a redesign, the summary proposes the selector that finds the last good run's values."""

import re

import pytest

BOOKS = [("Tides", "4.50"), ("Moss", "12.00"), ("Kites", "7.25"), ("Salt", "9.99"), ("Ferns", "3.10")]
BEFORE = '<li class="book"><b class="title">{}</b> <i class="price">£{}</i></li>'
SHELF = """
(Shelf: Crawler takes <url>) { Crawl the <Page> from <url>. }
(Read: Page Handler) {
    Parse the <books: records> from the <response> with {
        each: "li.book",
        fields: { title: ".title", price: ".price | price" }
    }.
    Store the <books> into the <book-repository>.
}
"""


def proposals(result):
    return re.findall(r"^  (\".*(?:last good run).*)", result.stderr, re.M)


@pytest.mark.parametrize("flags", [(), ("--workers", 2)], ids=["alone", "workers"])
@pytest.mark.parametrize(
    ("name", "old"), [("price", ".price | number"), ("item", "li.item a"), ("next", "a.next")]
)
def test_the_proposal_mends_the_script(aro, watching, flags, name, old):
    watch = watching(*flags, size=24, per_page=4)
    watch.run()
    script = aro.read("script.aro")
    watch.shop.renamed.add(name)
    [proposal] = proposals(watch.run(code=4))
    assert aro.read("script.aro") == script
    aro.write("script.aro", script.replace(f'"{old}"', proposal.partition(" finds ")[0]))
    watch.run()
    assert watch.saved() == watch.expected()


def redesigned(aro, serve, template, books=BOOKS):
    site = serve({"/": "".join(BEFORE.format(*book) for book in BOOKS)})
    aro.run(SHELF, "--url", site.url, "-o", "out.jsonl")
    site.pages["/"] = "".join(template.format(*book) for book in books)
    result = aro.run(SHELF, "--url", site.url, "-o", "out.jsonl", code=4)
    assert site.paths == ["/", "/"]
    return proposals(result)


def test_a_field_in_rows_although_a_value_has_changed(aro, serve):
    template = '<li class="book"><b class="title">{}</b><s>£99</s> <i class="now">£{}</i></li>'
    assert redesigned(aro, serve, template, [("Tides", "5.00"), *BOOKS[1:]]) == [
        "\".now | price\" finds the last good run's values on today's pages."
    ]


def test_rows_and_their_fields(aro, serve):
    assert redesigned(aro, serve, '<div class="tile"><b class="title">{}</b><p class="amount">£{}</div>') == [
        "\".tile\" finds the last good run's rows on today's pages. "
        'In them, write ".amount | price" for `price`.'
    ]


def test_no_proposal_for_values_that_are_gone(aro, serve):
    assert redesigned(aro, serve, '<li class="book"><b class="title">{}</b> <i>Over £4.50</i></li>') == []


@pytest.mark.parametrize("record", ["<shop>", "{ open: true, boss: <shop: about.owner> }"])
def test_a_page_that_the_entry_set_requests(aro, serve, record):
    script = """(Main: Check takes <url>) {
        Request the <page> from <url>.
        Parse the <shop: record> from the <page> with { about: { owner: ".owner" } }.
        Store RECORD into the <shop-repository>.
    }""".replace("RECORD", record)
    site = serve({"/": "<p class=owner>Ann Lee"})
    aro.run(script, "--url", site.url, "-o", "out.jsonl")
    site.pages["/"] = "<p>Welcome<p class=keeper>Ann Lee"
    assert proposals(aro.run(script, "--url", site.url, "-o", "out.jsonl", code=4))[0].startswith('".keeper"')
