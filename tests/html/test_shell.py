import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.html.shell import looks_like_shell
from tests.support.command import ROOT

SCRIPT = '<script src="/main.js"></script>'


@pytest.mark.parametrize(
    "page",
    [
        f'<!doctype html><title>A shop with a name</title><div id="root"></div>{SCRIPT}',
        f"<app-root>Loading…</app-root>{SCRIPT}",
        f'<a href="/">Shop</a><div class="x" id="__next"> </div>{SCRIPT}',
        f'{SCRIPT}<noscript>Turn on <a href="/how">scripts</a>. {"Please. " * 30}</noscript><!-- <img> -->',
        f"<style>{'p{}' * 999}</style><script>{'draw(1<2);' * 9999}</script><div></div>",
    ],
    ids=range(5),
)
def test_shells(page):
    assert looks_like_shell(page)


@pytest.mark.parametrize(
    "page",
    [
        "",
        '<div id="root"></div>',
        f"<h1>Thank you</h1>{SCRIPT}",
        f'<a href="/next">Next</a>{SCRIPT}',
        f'<img src="photo.jpg">{SCRIPT}',
        f"<form><input name=q></form>{SCRIPT}",
        '<script type="application/ld+json">{}</script>',
        f'<div id="app"></div><p>{"Loading a ship takes days. " * 5}</p>{SCRIPT}',
    ],
    ids=range(8),
)
def test_honest_pages(page):
    assert not looks_like_shell(page)


def test_the_practice_sites_shells():
    public = ROOT / "aro/practice/content/public"
    shells = [page for page in public.rglob("*.html") if looks_like_shell(page.read_text(errors="replace"))]
    assert set(shells) == {public / "app/index.html", public / "app/scroll/index.html"}


@given(st.lists(st.sampled_from([SCRIPT, "<script", "<!--", "<", ">", "<div id=app>", "</div>", "x"])))
def test_a_page_that_opens_with_prose_is_no_shell(rest):
    assert not looks_like_shell(f"<p>{'Some words. ' * 10}</p>{''.join(rest)}")
