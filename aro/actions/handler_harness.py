"""Runs handlers on one page for a test. Nothing is followed, and no file is written."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aro.actions.request import fetch
from aro.errors import AroError
from aro.http.client import Client
from aro.http.request import web_address
from aro.http.response import Response
from aro.http.transport import Offline
from aro.runtime.call import Call
from aro.runtime.frame import Frame
from aro.runtime.run import Run
from aro.store.state import State
from aro.store.work import UnitOfWork
from aro.syntax.nodes import FeatureSet
from aro.urls import is_web
from aro.values import Value, from_json, to_json

_SOME_PAGE = "https://practice.test/"


class _Watched(UnitOfWork):
    def __init__(self, state: State, scratch: Path) -> None:
        super().__init__(state, exclusive=True, page=0)
        self.stored: list[Value] = []
        self._scratch = scratch

    def destination(self, path: Path) -> Path:
        return self._scratch / path.name

    def store(self, repository: str, record: Value) -> None:
        super().store(repository, record)
        self.stored.append(from_json(to_json(record)))


async def run_on_page(handlers: list[FeatureSet], options: dict[str, Any], call: Call) -> dict[str, Value]:
    with TemporaryDirectory() as scratch:
        async with _client_for(options, call.run):
            return await _outcome(handlers, options, call, _Watched(call.run.state, Path(scratch)))


@asynccontextmanager
async def _client_for(options: dict[str, Any], run: Run) -> AsyncIterator[None]:
    """Given HTML or a recording, the handler's own requests stay off the network too."""
    if "replay" not in options and ("html" not in options or "replay" in run.flags):
        yield
        return
    from aro.http.warc.replay import Replayer

    usual = run.client, run.renderer
    placeholders = run.client.placeholders
    replayer = Replayer(Path(options["replay"]), placeholders) if "replay" in options else None
    run.client = Client(Offline(replayer), {}, placeholders, live=False)
    run.renderer = run.new_renderer()
    try:
        yield
    finally:
        await run.close()
        run.client, run.renderer = usual


async def _outcome(
    handlers: list[FeatureSet], options: dict[str, Any], call: Call, work: _Watched
) -> dict[str, Value]:
    response = await _page(options, call)
    event = {"url": response.url, "depth": 0, "referrer": None, **options.get("event", {})}
    call.frame.work.repositories()  # what the test has stored comes first
    given = Frame(
        call.run,
        {"response": response, "#page": response, "event": event},
        call.frame,
        work,
        call.frame.settings,
    )
    try:
        for handler in handlers:
            await call.run.interpreter.invoke(handler, given.below({}))
    except AroError:
        work.discard()
        raise
    written: dict[str, str] = {}
    for change in work.effects.files:
        before = written.get(change.path, "") if change.kind == "append" else ""
        written[change.path] = before + change.content.decode(errors="replace")
    work.effects.files.clear()
    work.keep()
    attached = [from_json(fields) for _, _, fields in work.effects.attachments]
    followed = (url for links in work.effects.links if not links.refused for url in links.urls)
    return {
        "stored": work.stored,
        "followed": list(dict.fromkeys(filter(is_web, followed))),
        "written": written,
        **({"attached": attached} if attached else {}),
    }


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
    return await fetch(url, call, {})
