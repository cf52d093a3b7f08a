"""Endless URL patterns are named, and ordinary lists are not."""

import calendar
import re
import shlex
from types import SimpleNamespace

import pytest

from aro.crawl.traps import Traps, pattern_of
from aro.effects import Effects, Links
from aro.html.document import Document
from tests.support.server import links


def month(n):
    days = " ".join(map(str, range(1, 29 + n % 4)))
    return f"<h1>{calendar.month_name[n % 12 + 1]} {2020 + n // 12}</h1>{days}<p>No events. 12:{n}:07"


def notes_on(address, html, items=lambda n: []):
    traps, notes = Traps(), []
    for n in range(1, 400):
        url, before, after = (f"https://a.test{address(n + step)}" for step in (0, -1, 1))
        page = SimpleNamespace(key=url, host="a.test", depth=n, referrer=before)
        effects = Effects(links=[Links("Page", [after, *(f"https://a.test{item}" for item in items(n))])])
        traps.observe(page, SimpleNamespace(is_html=True, document=Document(html(n))), effects)
        notes += effects.notes
    return notes


@pytest.mark.parametrize(
    "site",
    [
        (lambda n: f"/cal?y={2020 + n // 12}&m={n % 12 + 1}", month),
        (lambda n: f"/cal?offset={-n}", month),
        (lambda n: f"/cal/{2020 + n // 12}/{calendar.month_name[n % 12 + 1].lower()}", month),
        (lambda n: f"/cal/{2020 + n // 12}/{n % 12}", month, lambda n: [f"/cal/{2020 + n // 12}/{n % 12}/1"]),
        (lambda n: f"/list?page={n}", lambda n: f"Page {n}: no results"),
    ],
)
def test_a_trap_is_named(site):
    notes = notes_on(*site)
    assert len(set(notes)) == 1
    assert len(notes) > 350


@pytest.mark.parametrize(
    "site",
    [
        (lambda n: f"/list?page={n}", lambda n: "more", lambda n: [f"/item/{n}"]),
        (lambda n: f"/list?page={n}", lambda n: f"<td>{n * 37}.50"),
        (lambda n: f"/photo/{n}", lambda n: f"Photo {n} <img src={n}.jpg>"),
        (lambda n: f"/cal/{2020 + n // 12}/{n % 12}", month, lambda n: [f"/event/{n}"]),
        (lambda n: f"/cal/{2020 + n // 12}/{n % 12}", month, lambda n: [f"/cal/{2020 + n // 12}/1/talk-{n}"]),
    ],
)
def test_a_list_that_goes_on_giving_is_not(site):
    assert notes_on(*site) == []


def test_a_pattern_keeps_all_but_numbers_and_months():
    assert pattern_of("https://a.test/c%20d/v2.x/may?d=2020-01&m=-1") == (
        r"/c%20d/v\d+\.x/[A-Za-z]+\?d=-?\d+-\d+&m=-?\d+"
    )


@pytest.mark.parametrize("workers", [1, 2])
def test_the_advice_ends_the_crawl(aro, serve, workers):
    def page(request):
        n = int(request.path.partition("=")[2])
        return month(n) + links(f"?month={n + 1}")

    site = serve({"/": links("/calendar?month=1", "/about"), "/about": "us", "*": page})
    warning, *summary = aro.crawl(site, "--max-pages", 200, "--workers", workers).stderr.splitlines()
    assert warning.startswith("Warning: the crawl keeps finding pages with nothing new")
    advice = re.search(r"--exclude '.*'", warning)[0]
    assert sum(advice in line for line in summary) == 1
    assert aro.crawl(site, *shlex.split(advice)).paths == ["/", "/about"]
