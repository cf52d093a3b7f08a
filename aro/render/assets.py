"""The scripts and styles that rendered pages share, each downloaded once."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Hashable
from copy import copy
from weakref import WeakValueDictionary

from aro.http.client import Client
from aro.http.request import Request
from aro.http.response import Response
from aro.settings import Settings

MAX_BYTES = 64 * 2**20
_OVERHEAD = 4096  # so that empty files count too
_LASTING = (200, 301, 308)


class Assets:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._kept: OrderedDict[Hashable, Response] = OrderedDict()
        self._size = 0
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    async def fetch(self, request: Request, settings: Settings) -> Response:
        headers = frozenset(item for item in request.headers.items() if item[0] not in ("Referer", "Cookie"))
        key = (request.url, request.initiator, headers, settings.robots, settings.user_agent)
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
            response = await self._client.fetch(request, settings)
            if _is_shared(response):
                self._keep(key, kept := copy(response))
                kept.cookies = []  # they are set once
            return response

    def _keep(self, key: Hashable, response: Response) -> None:
        self._kept[key] = response
        self._size += len(response.content) + _OVERHEAD
        while self._size > MAX_BYTES:
            self._size -= len(self._kept.popitem(last=False)[1].content) + _OVERHEAD


def _is_shared(response: Response) -> bool:
    terms = f"{response.fields.get('cache-control')} {response.fields.get('vary')}"
    return response.status in _LASTING and not re.search(r"no-store|cookie|referer|\*", terms, re.I)
