"""Save each HTML page's URL and title with Crawlee, tuned for speed."""

import json
import logging
from pathlib import Path
from typing import TextIO

import uvloop
from crawlee import ConcurrencySettings
from crawlee.crawlers import HttpCrawler, HttpCrawlingContext
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient
from crawling import Links, command_line
from lxml import etree


async def crawl(start: str, concurrency: int, output: TextIO) -> None:
    links = Links(start)
    parser = etree.HTMLParser(encoding="utf-8")

    async def handle(context: HttpCrawlingContext) -> None:
        if "html" not in context.http_response.headers["content-type"]:
            return
        url = context.request.url
        document = etree.fromstring(await context.http_response.read(), parser)
        # Cheaper than a dataset that is exported at the end.
        output.write(json.dumps({"url": url, "title": document.findtext(".//title")}) + "\n")
        if found := list(links.new(url, document.xpath("//a/@href", smart_strings=False))):
            await context.add_requests(found)

    await HttpCrawler(
        request_handler=handle,
        http_client=ImpitHttpClient(persist_cookies_per_session=False),
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=concurrency, desired_concurrency=concurrency, max_concurrency=concurrency
        ),
        use_session_pool=False,
        retry_on_blocked=False,
        configure_logging=False,
    ).run([start])


if __name__ == "__main__":
    logging.disable()
    arguments = command_line().parse_args()
    with Path(arguments.output).open("w", encoding="utf-8") as file:
        uvloop.run(crawl(arguments.url, arguments.concurrency, file))
