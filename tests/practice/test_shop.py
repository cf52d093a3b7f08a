from xml.etree import ElementTree

import pytest


@pytest.fixture
def listings(visit):
    pages = [visit("/books/")]
    while link := pages[-1].css_first("a.next"):
        pages.append(visit(link.attributes["href"]))
    return pages


@pytest.fixture
def details(listings, visit):
    return [visit(link.attributes["href"]) for page in listings for link in page.css("article.book a")]


def test_five_listings_lead_to_sixty_different_books(listings, details):
    assert [len(page.css("article.book")) for page in listings] == [12] * 5
    assert len({page.css_first("h1").text() for page in details}) == len(details) == 60


@pytest.mark.parametrize(
    ("selector", "lacking"), [(".price", 3), ("img.cover", 3), (".tag", 2), (".stock", 0)]
)
def test_a_few_books_lack_a_field(details, selector, lacking):
    assert sum(not page.css(selector) for page in details) == lacking


def test_prices_are_printed_as_in_a_shop(details):
    prices = [price.text() for page in details for price in page.css(".price")]
    assert len(prices) == 57
    assert {"$12.50", "$1,299.00"} <= set(prices)


def test_covers_are_well_formed(details, client):
    for image in (image for page in details for image in page.css("img.cover")):
        assert ElementTree.fromstring(client.get(image.attributes["src"]).text).tag.endswith("svg")


@pytest.mark.parametrize(
    "url", ["/books/?page=0", "/books/?page=6", "/books/?page=x", "/books/nope/", "/covers/night-trains.svg"]
)
def test_what_the_shop_lacks_is_not_found(client, url):
    assert client.get(url).status_code == 404
