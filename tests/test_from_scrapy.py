"""The ARO side of each table in docs/from-scrapy.md does what its row says."""

import json
import re

import pytest

from tests.support.command import ROOT, crawler
from tests.support.server import Reply

PAGE = (ROOT / "docs/from-scrapy.md").read_text()
BRANCH = 'Request the <response> from "https://practice.test/branch/".'


def table(heading):
    """A section's rows, with the first piece of code in each cell."""
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = [line[2:-2].split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]
    assert rows
    return [[re.search("`(.+?)`", cell)[1].replace(r"\|", "|") for cell in row] for row in rows]


def test_fields(aro):
    rows = table("Fields")
    fields = ", ".join(f"row{n}: {field}" for n, (_, field, _) in enumerate(rows))
    record = aro.value(f"{BRANCH} Parse the <result: record> from the <response> with {{ {fields} }}.")
    assert list(record.values()) == [json.loads(value) for _, _, value in rows]


def test_statements(aro):
    rows = table("Statements")
    data = rows[0][1].replace("<x:", "<data:")
    # The body of a loop gives each row its own names.
    blocks = [
        f"for each <_> in [1] {{ {code} Store {{ x: <x> }} into <x-repository>. }}" for _, code, _ in rows
    ]
    values = aro.value("\n".join([BRANCH, data, *blocks]), "<x-repository>")
    assert values == [{"x": json.loads(value)} for _, _, value in rows]


def echo(request):
    parts = [request.method, request.path, request.body.decode(), request.headers["X-Key"]]
    return f"<h1>{' '.join(filter(None, parts))}</h1>"


HOME = """
    <a class=next href=/next>Next</a> <a href=/item/1>Item</a>
    <form method=post action=/form><input type=hidden name=token value=t><input name=page value=1></form>
"""
# The start of a row's Scrapy side, and the record that its ARO side leads to.
REQUESTS = {
    "follow_all": {"seen": "GET /next"},
    "Rule": {"seen": "GET /item/1"},
    "cb_kwargs": {"seen": "GET /item/1", "shelf": "sea"},
    "Request(url + ": {"seen": "GET /search?q=sea+salt"},
    "Request(url, headers": {"seen": "GET /api 7"},
    "JsonRequest": {"seen": 'POST /api {"page":2}'},
    "FormRequest(": {"seen": "POST /search page=2"},
    "FormRequest.from_response": {"seen": "POST /form token=t&page=2"},
    "yield item": {"id": 1, "title": "Tides"},
    "FilesPipeline": None,
}


def expected(results, scrapy):
    [result] = [result for start, result in results.items() if scrapy.startswith(start)]
    return result


@pytest.mark.parametrize(("scrapy", "code"), table("Requests and items"))
def test_requests_and_items(aro, serve, scrapy, code):
    site = serve({"/": HOME, "/list.csv": Reply("a,b\n", headers={"Content-Type": "text/csv"}), "*": echo})
    script = f"""
        (Start: Crawler takes <url>) {{
            Crawl the <Home> from <url>.
            Return an <OK: status> with <item-repository>.
        }}
        (Home: Home Handler) {{ {code} }}
        (Item: Item Handler) {{
            Parse the <item: record> from the <response> with {{ seen: "h1" }}.
            Extract the <shelf> from the <event: shelf> default null.
            Update the <item: shelf> with <shelf> when <shelf>.
            Store the <item> into the <item-repository>.
        }}
    """
    records = json.loads(aro.run(script, "--url", site.url).stdout)
    if record := expected(REQUESTS, scrapy):
        assert records == [record]
    else:
        assert aro.read("files/list.csv") == "a,b\n"


SETTINGS = {
    "SitemapSpider": ["/", "/item/9"],
    "DEPTH_LIMIT": ["/", "/a"],
    "CLOSESPIDER_PAGECOUNT": ["/"],
    "USER_AGENT": ["/", "/a", "/b"],
}


@pytest.mark.parametrize(("scrapy", "options"), table("Settings"))
def test_settings(aro, serve, scrapy, options):
    site = serve({"/": "<a href=/a>a</a>", "/a": "<a href=/b>b</a>", "*": echo})
    site.pages["/sitemap.xml"] = f"{site.url}/item/9\n{site.url}/about\n"
    assert aro.crawl(site, script=crawler(options=f"{{ {options} }}")).paths == expected(SETTINGS, scrapy)
    assert (site.requests[-1].headers["User-Agent"] == "MyBot/1.0") == (scrapy == "USER_AGENT")
