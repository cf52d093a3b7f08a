"""Many pages at once. It runs as a built-in script, so it has retries, resume and workers."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

import msgspec

from aro.app.job import Job
from aro.app.load import load_text
from aro.effects import id_key
from aro.errors import AroError
from aro.files.names import url_tag
from aro.http.response import Response
from aro.pages.folder import front_matter
from aro.pages.presentation import EXTENSIONS, Presentation
from aro.pages.rendering import Rendering
from aro.registry import Registry
from aro.runtime.call import Call
from aro.runtime.console import Console
from aro.shapes import ANY
from aro.store.state import State
from aro.values import Value, listed

_SCRIPT = """
(Harvest: Crawler takes <urls>, <plan>) {
    Crawl the <Page> from <urls>%s.
}

(Keep a page: Page Handler) {
    Present the <page> from the <response> with { plan: <plan>, asked: <event: url> }.
    Store the <page> into the <page-repository>.
    Follow the <Page> from the <response>%s when <plan: follow>.
}
"""
_REPOSITORY = "page-repository"
_UNRENDERED = Rendering()

registry = Registry()


@registry.verb("Present", takes=ANY)
def present(response: Response, call: Call) -> dict[str, str] | None:
    """Writes a page into the plan's folder, or with none gives it as text."""
    plan, asked = call.argument["plan"], call.argument["asked"]
    presentation = msgspec.convert(plan["presentation"], Presentation)
    try:
        piece = presentation.piece(article := presentation.article(response))
    except AroError as error:
        call.run.console.say(f"skipped {response.url}: {error.message}")
        call.note(f"pages skipped, as {error.message}")
        return None
    if plan["folder"] is None:
        return {"id": asked, "url": response.url, "piece": piece}
    if presentation.format == "markdown":
        piece = front_matter(call.run.console.secrets.hide(response.url), article.title) + piece
    path = Path(plan["folder"], f"{file_stem(response.url)}.{EXTENSIONS[presentation.format]}")
    call.frame.work.write(path, f"{piece}\n".encode())
    return {"id": asked, "url": response.url, "file": path.name}


def file_stem(url: str) -> str:
    """A readable name plus a hash, since `/a`, `/a/` and `/A` would otherwise collide."""
    readable = re.sub(r"\.(?:x?html?|php|aspx?)(?=\?|$)", "", unquote(url.partition("://")[2]))
    words = re.sub(r"[^\w.]+", "-", readable).encode()[:120].decode(errors="ignore")
    return f"{words.strip('-.')}-{url_tag(url)[:8]}"


def batch_job(
    urls: list[str],
    presentation: Presentation,
    flags: Mapping[str, Value],
    console: Console,
    *,
    folder: Path | None = None,
    follow: bool = False,
    rendering: Rendering = _UNRENDERED,
    trusting: bool = True,
) -> Job:
    """`flags` are those of `aro run`."""
    plan = {
        "presentation": msgspec.to_builtins(presentation),
        "folder": folder and str(folder),
        "follow": follow,
    }
    if rendering.screenshot:
        flags = {**flags, "screenshot": rendering.screenshot}
    script = _SCRIPT % rendering.clauses()
    loaded = load_text(script, folder or Path("pages"), [registry, *listed(flags.get("plugin"))])
    loaded.program.is_built_in = True
    return Job(loaded, {**flags, "urls": urls, "plan": plan}, console, trusting=trusting)


def files(state: State) -> Iterator[tuple[str, str]]:
    """The name of each page's file, and its final URL."""
    return ((page["file"], page["url"]) for _, page in state.repositories.scan(_REPOSITORY))


def pieces(state: State, order: list[str] | None = None) -> Iterator[tuple[str, str]]:
    """Each page's final URL and text: in the order of these start URLs, or else as they were read."""
    held = state.repositories
    if order is None:
        found = held.scan(_REPOSITORY)
    else:
        found = (page for url in dict.fromkeys(order) for page in held.find(_REPOSITORY, id_key(url)))
    return ((page["url"], page["piece"]) for _, page in found)
