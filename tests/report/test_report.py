"""`aro run --report`, through the command."""

import json
import re
import threading
from importlib.util import find_spec

import pytest
from selectolax.lexbor import LexborHTMLParser

from aro.render.chromium import installed
from tests.support.command import crawler, entry
from tests.support.isolated import isolated
from tests.support.server import Reply, links, redirect

REPORT = ("--report", "report.html")
SHOP = crawler("""
    Parse the <item: record> from the <response> with { name: "h1", tags: [".tag"], price: ".prize" }.
    Store <item> into the <item-repository>.
    Log <event: nothing> to the <console> when <response: url> contains "odd".
""")
PAGES = {
    "/": links("/shop/1", "/shop/2", "/old", "/odd", "mailto:a@practice.test"),
    "/shop/1": "<h1>One</h1><i class=tag>a</i>" + links("/shop/gone"),
    "/shop/2": "<h1> </h1>" + links("/lost"),
    "/old": redirect("/shop/1"),
    "/odd": "odd",
}


def read(aro):
    return LexborHTMLParser(aro.read("report.html"))


def texts(page, css):
    return [" ".join(node.text(separator=" ").split()) for node in page.css(css)]


def test_it_tells_the_whole_run(aro, serve):
    site = serve(PAGES)
    assert "Wrote the report to report.html." in aro.run(SHOP, "--url", site.url, *REPORT, code=3).stderr
    page = read(aro)
    assert texts(page, "dl div")[:5] == ["Pages 3", "Records 6", "Failed 2", "Skipped 1", "Handler errors 1"]
    assert texts(page, "#statuses .bars") == ["200 OK 4 57% 404 Not Found 2 29% Redirected 1 14%"]
    problems = texts(page, ".group li")
    assert f"{site.url}/shop/gone from {site.url}/shop/1" in problems
    assert f"{site.url}/odd from {site.url}/ the object has no field `nothing`" in problems
    assert f"mailto:a@practice.test from {site.url}/" in problems
    assert texts(page, ".tree details details") == ["shop/ 3 1 problem 1 2 gone failed"]
    assert ".prize never matched (script.aro:" in texts(page, "#warnings li")[0]
    assert "Log <event: nothing>" in texts(page, "#warnings pre")[0]
    assert "name 1 33% tags 1 33% price 0 0%" in texts(page, "#records .bars")
    assert 'One ["a"]' in texts(page, "#records tr")


def test_text_stays_text_and_secrets_are_hidden(aro, serve):
    markup = '</td></script><img src=x onerror="alert(1)">&amp;'
    secret = 'open/"sesame"'
    values = [markup, "javascript:alert(1)", 'http://practice.test/"onclick="x', "a\u202eb"]
    values += [[secret], "x " * 96 + secret, "http://practice.test/?token=abcdef"]
    site = serve({"/": links("/in/plain/words/x", "/a?token=abcdef", "javascript:alert(1)")})
    aro.write("values.json", json.dumps([{markup: value} for value in values]))
    script = crawler().replace(
        "Crawl the", 'Read the <rows> from "values.json". Store <rows> into the <row-repository>. Crawl the'
    )
    secrets = ("--header", f"X-Key: {secret}", "--cookie", "a=plain/words")
    aro.run(script, "--url", site.url, *secrets, *REPORT)
    page = read(aro)
    assert not re.search("open/|sesame|abcdef|words/", aro.read("report.html"))
    assert {*values[:3], "a\\u202eb", '["•••"]'} <= set(texts(page, "td"))
    assert markup in texts(page, "th")
    assert not page.css("img, [onclick], [src]")
    assert len(page.css("script")) == 1
    hrefs = [link.attributes["href"] for link in page.css("a")]
    assert values[2] in hrefs
    assert all(href.startswith(("#", "http://")) and "•" not in href for href in hrefs)


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("script.aro", "does not end in .html"),
        ("d.html", "is a folder"),
        ("script.aro/r.html", "not a folder"),
    ],
)
def test_the_path_is_checked_first(aro, serve, path, complaint):
    site = serve()
    (aro.folder / "d.html").mkdir()
    assert complaint in aro.run(crawler(), "--url", site.url, "--report", path, code=2).stderr
    assert not site.requests


def test_a_failed_run_has_one(aro, serve):
    aro.run(crawler(), "--url", serve({"/": Reply("", 403)}).url, *REPORT, code=1)
    page = read(aro)
    assert texts(page, "h1") == ["script.aro Stopped"]
    assert "403" in texts(page, "main > pre")[0]
    assert texts(page, ".group li p") == ["a start URL"]


def test_a_run_with_no_crawl_has_one(aro):
    aro.run(entry("Store [0, false, 7] into the <value-repository>."), *REPORT)
    assert texts(read(aro), "h2") == ["Records"]
    assert texts(read(aro), "td")[-1] == "7"
    assert "100%" in texts(read(aro), ".bars")[0]


def test_a_script_that_reads_the_flag_keeps_its_file(aro):
    aro.run(entry('Extract the <path> from the <parameter: report>. Write "mine" to "${path}".'), *REPORT)
    assert aro.read("report.html").strip() == "mine"


def test_the_flag_can_be_added_when_carrying_on(aro, serve):
    release = threading.Event()
    site = serve({"/": links("/a"), "/a": lambda request: release.wait() and "leaf"})
    aro.write("script.aro", crawler())
    with aro.start("run", "script.aro", "--url", site.url, "--timeout", 600) as process:
        try:
            while "handled" not in aro("why", "script.aro", site.url, code=None).stdout:
                assert process.poll() is None
        finally:
            process.kill()
            release.set()
    aro("run", "script.aro", "--url", site.url, *REPORT)
    page = read(aro)
    assert "resumed 1 time." in texts(page, "#progress")[0]
    points = [point.split(",") for point in page.css_first("polyline.good").attributes["points"].split()]
    assert {height for _, height in points} == {"100.00", "50.00", "0.00"}
    assert points == sorted(points, key=lambda point: float(point[0]))


@pytest.mark.skipif(not (find_spec("playwright") and installed()), reason="needs Playwright and Chromium")
@isolated
def test_in_a_browser(aro, serve):
    from playwright.sync_api import sync_playwright

    site = serve(PAGES)
    aro.run(SHOP, "--url", site.url, *REPORT, code=3)
    address, events = (aro.folder / "report.html").as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=installed()).new_page()
        page.set_default_timeout(120_000)
        page.set_viewport_size({"width": 360, "height": 700})
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.fill("input", "404 SHOP/2")
        assert page.locator(".group li:visible div").all_inner_texts() == [f"{site.url}/lost"]
        assert page.inner_text("output") == "1 found"
    assert events == [address]
