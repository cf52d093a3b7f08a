"""Save each HTML page's URL and title with Crawlee, tuned for speed."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import uvloop
from crawlee.crawlers import HttpCrawler, HttpCrawlingContext
from crawlee.http_clients import ImpitHttpClient
from crawlee_settings import tuned
from crawling import Links, command_line, title_and_hrefs

Reader = Callable[[bytes], tuple[str | None, list[str]]]


def lxml_reader() -> Reader:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8")

    def read(body: bytes) -> tuple[str | None, list[str]]:
        document = etree.fromstring(body, parser)
        return document.findtext(".//title"), document.xpath("//a/@href", smart_strings=False)

    return read


async def crawl(start: str, concurrency: int, read: Reader, output: TextIO) -> None:
    links = Links(start)

    async def handle(context: HttpCrawlingContext) -> None:
        if "html" not in context.http_response.headers["content-type"]:
            return
        url = context.request.url
        title, hrefs = read(await context.http_response.read())
        # Cheaper than a dataset that is exported at the end.
        output.write(json.dumps({"url": url, "title": title}) + "\n")
        if found := list(links.new(url, hrefs)):
            await context.add_requests(found)

    await HttpCrawler(
        request_handler=handle,
        http_client=ImpitHttpClient(persist_cookies_per_session=False),
        **tuned(concurrency),
    ).run([start])


if __name__ == "__main__":
    logging.disable()
    arguments = command_line().parse_args()
    reader = title_and_hrefs if arguments.lexbor else lxml_reader()
    with Path(arguments.output).open("w", encoding="utf-8") as file:
        uvloop.run(crawl(arguments.url, arguments.concurrency, reader, file))
