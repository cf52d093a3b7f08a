"""Runs handlers on one page for a test. Nothing is followed, and no file is written."""

from pathlib import Path
from typing import Any

from aro.actions.request import fetch
from aro.diagnostics import AroError
from aro.net.ask import Ask, web_address
from aro.net.client import Client
from aro.net.errors import FetchError
from aro.net.response import Response
from aro.runtime.call import Call
from aro.runtime.frame import Frame
from aro.store.state import State
from aro.store.work import Work
from aro.syntax.nodes import FeatureSet
from aro.values import Value, from_json, to_json

_SOME_PAGE = "https://practice.test/"


class _Watched(Work):
    def __init__(self, state: State) -> None:
        super().__init__(state, alone=True, page=0)
        self.stored: list[Value] = []

    def store(self, repository: str, record: Value) -> None:
        super().store(repository, record)
        self.stored.append(from_json(to_json(record)))


async def rehearse(handlers: list[FeatureSet], options: dict[str, Any], call: Call) -> dict[str, Value]:
    response = await _page(options, call)
    event = {"url": response.url, "depth": 0, "referrer": None, **options.get("event", {})}
    call.frame.work.repositories()  # what the test has stored comes first
    work = _Watched(call.run.state)
    given = Frame(
        call.run,
        {"response": response, "#page": response, "event": event},
        call.frame,
        work,
        call.frame.settings,
    )
    try:
        for handler in handlers:
            await call.run.invoke(handler, given.below({}))
    except AroError:
        work.discard()
        raise
    written = {change.path: change.content.decode(errors="replace") for change in work.effects.files}
    work.effects.files.clear()
    work.keep()
    followed = (url for links in work.effects.links if not links.refused for url in links.urls)
    return {"stored": work.stored, "followed": list(dict.fromkeys(followed)), "written": written}


async def _page(options: dict[str, Any], call: Call) -> Response:
    url = web_address(options.get("url", _SOME_PAGE))
    if "html" in options:
        response = Response(url, 200, [(b"content-type", b"text/html; charset=utf-8")])
        response.content = options["html"].encode()
        return response
    if "url" not in options:
        raise AroError(
            "a handler needs a page", 'Add `with { html: "<h1>...</h1>" }` or `with { url: "..." }`.'
        )
    if "replay" not in options:
        return await fetch(url, call, {})
    from aro.net.warc.replay import Replayer

    client = Client(Replayer(Path(options["replay"])), {}, live=False)
    try:
        return await client.fetch(Ask(url), call.frame.settings)
    except FetchError as error:
        raise error.at(url) from None
    finally:
        await client.close()
