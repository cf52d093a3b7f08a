"""The server, through the official client."""

import asyncio
import json
import re
import sys

import pytest

from tests.render.test_browser import in_chromium

mcp = pytest.importorskip("mcp")

SITE = "https://practice.test"


def converse(aro, talk, *flags):
    async def main():
        server = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "aro", "mcp", *flags], cwd=aro.folder
        )
        async with mcp.Client(server) as client:

            async def call(tool, failing=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == failing, result.content
                return result.content[0].text

            await talk(call, client)

    asyncio.run(main())


def test_each_tool(aro):
    async def talk(call, client):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names == {"fetch", "extract", "crawl", "feed", "sitemap", "new", "check"}
        assert "# The Salt Road" in await call("fetch", url=f"{SITE}/books/the-salt-road/")
        fields = {"title": "a", "price": ".price | number", "typo": ".prize"}
        *rows, warning = (
            await call("extract", url=f"{SITE}/books/", each="article.book", fields=fields)
        ).splitlines()
        assert json.loads(rows[0]) == {"title": "The Salt Road", "price": 12.5, "typo": None}
        assert ".prize" in warning
        assert "not a valid selector" in await call("extract", True, url=SITE, fields={"a": "a["})
        assert (await call("crawl", url=f"{SITE}/docs/", max_pages=3, scope="path")).count("<!-- https") == 3
        assert json.loads(await call("feed", url=SITE, format="json"))["entries"]
        assert f"{SITE}/books/the-salt-road/" in await call("sitemap", url=SITE)
        written = await call("new", url="https://practice.test/books/", examples={"name": "The Salt Road"})
        assert "Crawler takes <url>" in written and '{"name":"The Salt Road"}' in written
        assert "iframes" not in written
        assert "Did you mean `Log`?" in await call("check", script="(A: B) { Logg 1 to the <console>. }")

    converse(aro, talk)
    assert list(aro.folder.iterdir()) == []


@in_chromium
def test_fetch_renders_and_scrolls(aro):
    async def talk(call, client):
        shelf = {"url": f"{SITE}/app/scroll/", "main_content": False}
        assert (await call("fetch", **shelf, render=True)).count(f"{SITE}/books/") == 12
        assert (await call("fetch", **shelf, scroll=True)).count(f"{SITE}/books/") == 60
        assert '"load more" control' in await call("fetch", url=f"{SITE}/app/more/", scroll=True)

    converse(aro, talk)


def test_it_reads_no_file_and_no_private_address(aro, serve):
    site = serve({"*": "<p>inside"})
    secret = aro.write("secret.aro", "hidden words")

    async def talk(call, client):
        for url in (site.url, secret.as_uri(), str(secret)):
            for tool, more in [
                *((name, {}) for name in ("fetch", "crawl", "feed", "sitemap")),
                ("extract", {"fields": {"a": "p"}}),
            ]:
                assert "hidden" not in await call(tool, True, url=url, **more)
        assert "hidden" not in await call("check", script="import secret.aro\n(A: B) { }")

    converse(aro, talk)
    assert site.requests == []


def test_a_long_result_comes_in_parts_of_one_reading(aro, serve):
    site = serve({"/": "".join(f"<p>Paragraph number {n}.</p>" for n in range(3000))})

    async def talk(call, client):
        whole, start = "", 0
        while more := re.search(
            r"\n\[.*start=(\d+)\]$",
            part := await call("fetch", url=site.url, main_content=False, start=start),
        ):
            whole, start = whole + part[: more.start()], int(more[1])
        assert start > 0
        assert whole + part == "\n\n".join(f"Paragraph number {n}." for n in range(3000))

    converse(aro, talk, "--allow-private")
    assert site.paths == ["/"]
