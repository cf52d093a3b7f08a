import asyncio
from unittest.mock import Mock

from aro.crawl.pipeline import Pipeline, Result, Stages
from aro.crawl.rules import Rules
from aro.effects import Effects, Links
from aro.http.response import Response
from aro.placeholders import Placeholders
from aro.settings import Settings
from aro.store.frontier import Page


def page(number, kind):
    url = f"https://shop.test/{number}"
    return Page(number, url, kind, url, "shop.test", 1, None, "", None, None, None)


async def fetch(request, settings):
    return Response(request.url, 200, [(b"content-type", b"text/plain")])


async def handle(page, response):
    links = [Links("Product", [f"{page.url}/item"])] if page.kind == "Listing" else []
    return Result(page.id, None, Effects(links=links))


async def batches_of_results(is_shared):
    batches, settings = asyncio.Queue(), Settings(concurrency=1)
    stages = Stages(Mock(fetch=fetch, placeholders=Placeholders()), Mock(), Mock(handle=handle), settings)
    pipeline = Pipeline(stages, Rules(settings), Mock(receive=batches.put_nowait, abort=batches.put_nowait))
    pipeline.is_shared = is_shared
    pipeline.submit([page(1, "Listing")])
    await batches.get()
    pipeline.submit([*(page(number, "Product") for number in range(2, 10)), page(10, "Listing")])
    found = []
    while sum(map(len, found)) < 9:
        found.append([result.page for result in await batches.get()])
    return found


def test_on_workers_a_listing_overtakes_other_pages_and_its_links_go_out_at_once():
    assert asyncio.run(batches_of_results(is_shared=True))[0] == [10]


def test_in_one_process_pages_keep_their_order():
    batches = asyncio.run(batches_of_results(is_shared=False))
    assert [page for batch in batches for page in batch] == list(range(2, 11))
