from datetime import date

import pytest

from aro.errors import UsageError
from aro.practice import market


@pytest.fixture
def prices(visit, monkeypatch):
    def on(day):
        monkeypatch.setenv("ARO_PRACTICE_DAY", str(day))
        cards = [card for n in (1, 2, 3) for card in visit(f"/market/?page={n}").css("article.book")]
        return {card.css_first("a").attrs["href"]: card.css_first(".price").text() for card in cards}

    return on


def test_each_day_one_book_arrives_one_is_sold_and_a_few_change_price(prices):
    yesterday = prices(0)
    for day in range(1, 120):
        today = prices(day)
        assert len(today) == 24
        assert len(today.keys() - yesterday.keys()) == 1
        assert 1 <= sum(today[path] != yesterday[path] for path in today.keys() & yesterday.keys()) <= 6
        yesterday = today


def test_a_book_has_a_page_until_it_is_sold(prices, visit, client):
    first = prices(1)
    assert {path: visit(path).css_first(".price").text() for path in first} == first
    [sold] = first.keys() - prices(2).keys()
    assert client.get(sold).status_code == 404


def test_the_day_is_today_unless_one_is_chosen(visit):
    before = date.today()
    shown = int(visit("/market/").css_first(".day").text())
    assert shown in {day.timetuple().tm_yday for day in (before, date.today())}


def test_the_page_says_how_to_choose_a_day(visit):
    text = visit("/market/").text()
    assert all(word in text for word in (market.DAY_VARIABLE, market.TROUBLE_VARIABLE, *market.TROUBLES))


@pytest.mark.parametrize(
    ("trouble", "statuses", "prices"),
    [
        ("", [200, 200, 200], 24),
        ("bot-check", [200, 200, 200], 0),
        ("outage", [500, 500, 500], 0),
        ("redesign", [200, 200, 200], 0),
        ("expired-login", [302, 302, 302], 0),
        ("broken-page", [200, 200, 500], 16),
    ],
)
def test_a_bad_day_spoils_the_stall_and_not_the_shop(client, monkeypatch, trouble, statuses, prices):
    shop = client.get("/books/").text
    monkeypatch.setenv("ARO_PRACTICE_TROUBLE", trouble)
    pages = [client.get(f"/market/?page={n}") for n in (1, 2, 3)]
    assert [page.status_code for page in pages] == statuses
    assert sum(page.text.count('class="price"') for page in pages) == prices
    assert client.get("/books/").text == shop


def test_an_expired_login_closes_the_members_pages(client, monkeypatch):
    session = {"Cookie": "session=reading-room"}
    assert client.get("/members/", headers=session).status_code == 200
    monkeypatch.setenv("ARO_PRACTICE_TROUBLE", "expired-login")
    assert client.get("/members/", headers=session).headers["Location"] == "/login"


@pytest.mark.parametrize(
    ("name", "value"), [("ARO_PRACTICE_DAY", "monday"), ("ARO_PRACTICE_TROUBLE", "rain")]
)
def test_a_mistake_in_a_variable_is_named(aro, client, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=f"{name} is `{value}`"):
        client.get("/market/")
    assert name in aro("practice", "--port", "0", env={name: value}, code=2).stderr
