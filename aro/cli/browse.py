"""usage: aro browse URL   (or just: aro URL)

Reads pages in the terminal, with numbered links.
Example: aro https://practice.test/
"""

import sys
from contextlib import suppress

from aro.app.flags import NETWORK_FLAGS
from aro.app.reading import Fetcher
from aro.cli.arguments import parsed
from aro.cli.loop import runner
from aro.cli.pages import PAGE_FLAGS, READING_DEFAULTS, presentation
from aro.errors import AroError
from aro.http.response import Response
from aro.pages.browsing import Browser
from aro.pages.presentation import READABLE

FLAGS = {
    name: PAGE_FLAGS[name] for name in ("main-content", "images", "keep-header", "exclude", *NETWORK_FLAGS)
}


def main(arguments: list[str]) -> int:
    (start,), options = parsed(arguments, __doc__, FLAGS, "the URL")
    fetcher = Fetcher(READING_DEFAULTS | options, [start])
    with runner() as loop:

        def get(url: str) -> Response:
            return loop.run(fetcher.get(url, accept=READABLE))

        try:
            browser = Browser(get, fetcher.trusted.add_urls, presentation(options))
            browser.open(start)
            with suppress(EOFError):
                _converse(browser)
        finally:
            loop.run(fetcher.close())
    return 0


def _converse(browser: Browser) -> None:
    prompt = browser.show()
    while (command := input(prompt).strip()) not in ("q", "quit", "exit"):
        try:
            browser.obey(command)
            prompt = browser.show()
        except AroError as error:
            print(error, file=sys.stderr)
            prompt = "> "
