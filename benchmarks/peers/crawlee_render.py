"""Save the products of a shop that a script draws, with Crawlee and Playwright, tuned for speed."""

import json
import logging
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, TextIO

import uvloop
from crawlee.browsers import BrowserPool, CrawleePage, PlaywrightBrowserPlugin
from crawlee.crawlers import PlaywrightCrawler, PlaywrightCrawlingContext
from crawlee_settings import tuned
from crawling import Links, command_line

# One round trip both waits and reads. An observer answers sooner than `wait_for_selector`, which polls.
READ = """async () => {
  const find = selector => document.querySelector(selector);
  if (!find("main h1")) {
    await new Promise(drawn => {
      const observer = new MutationObserver(() => find("main h1") && drawn());
      observer.observe(document, { childList: true, subtree: true });
    });
  }
  if (!find(".product")) {
    return { links: [...document.querySelectorAll("article.card h3 a, .pager a")].map(link => link.href) };
  }
  const text = selector => find(selector).textContent;
  return {
    title: text("h1"),
    price: Number(text(".product .price").slice(1)),
    sku: text(".product .sku"),
    brand: text(".product .brand"),
    stock: text(".product .stock"),
    description: text("#description p"),
    image: find(".product img").getAttribute("src"),
  };
}"""


class ReusedTabs(BrowserPool):
    """Crawlee opens and closes a tab for each page, and has no setting against that."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._idle: list[CrawleePage] = []

    async def new_page(self, **options: Any) -> CrawleePage:
        if self._idle:
            return self._idle.pop()
        tab = await super().new_page(**options)

        async def keep(**_: Any) -> None:
            self._idle.append(tab)

        tab.page.close = keep
        return tab


async def crawl(arguments: Namespace, output: TextIO) -> None:
    links = Links(arguments.url)

    async def handle(context: PlaywrightCrawlingContext) -> None:
        url = context.request.url
        found = await context.page.evaluate(READ)
        if "links" not in found:
            output.write(json.dumps({"url": url, **found}) + "\n")
        elif new := list(links.new(url, found["links"])):
            await context.add_requests(new)

    # All tabs share one context, and so its cache. A flag blocks images without intercepting requests.
    # A kiosk has no tab strip to draw.
    plugin = PlaywrightBrowserPlugin(
        browser_launch_options={
            "executable_path": arguments.chromium,
            "chromium_sandbox": False,
            "args": ["--blink-settings=imagesEnabled=false", "--disable-gpu", "--kiosk", *arguments.flag],
        },
        browser_new_context_options={"no_viewport": True},
    )
    pool = ReusedTabs if arguments.reuse_tabs else BrowserPool
    await PlaywrightCrawler(
        request_handler=handle,
        browser_pool=pool([plugin], retire_browser_after_page_count=sys.maxsize),
        goto_options={"wait_until": "commit"},
        **tuned(arguments.concurrency),
    ).run([arguments.url])


if __name__ == "__main__":
    logging.disable()
    parser = command_line()
    parser.add_argument("--chromium", required=True)
    parser.add_argument("--flag", action="append", default=[], help="one more for Chromium")
    parser.add_argument("--reuse-tabs", action="store_true")
    arguments = parser.parse_args()
    with Path(arguments.output).open("w", encoding="utf-8") as file:
        uvloop.run(crawl(arguments, file))
