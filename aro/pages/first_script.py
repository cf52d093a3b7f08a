"""From a page to a script that has been tried on it: what `aro new` and the MCP tool share."""

import shlex
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from aro import urls
from aro.app.job import Job
from aro.app.load import load_text
from aro.effects import HTML
from aro.errors import AroError, UsageError, counted, shorten
from aro.html.document import Document
from aro.html.selectors import selector
from aro.http.errors import Skipped
from aro.http.response import Response
from aro.pages.long_lists import KEPT, shortened
from aro.pages.presentation import document_of
from aro.runtime.console import Console
from aro.suggest.draft import Draft
from aro.suggest.paging import next_page, on_same_site, similar_pages
from aro.suggest.script import noun_of, script_for, start_kind
from aro.values import Value, from_json, to_json

Get = Callable[..., Awaitable[Response]]
Records = list[dict[str, Value]]

UNKNOWN_ADDRESS = "https://example.com/"  # for a saved page that does not give its URL
PREVIEWED = 5  # records
_OTHER_PAGES = 3
_OWN_PAGES = 0.75  # the share of rows that must have one
_CRAWL_OPTIONS = ("render", "wait-for", "javascript", "wait", "iframes")
_TRIAL = """
(Application-Start: Trial takes <trial-page>) {
    When the <outcome> from the <%s> with <trial-page>.
    Return an <OK: status> with <outcome: stored>.
}
"""


class FirstScript(Struct, frozen=True):
    text: str
    command: str  # that runs it
    records: Records  # what it takes from the page, or from the start of a very long list
    count: str  # of all its records there, such as "12 records"
    notes: list[str]


def checked_examples(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The texts for each name, in order."""
    examples: dict[str, list[str]] = {}
    for name, text in pairs:
        if not (name.strip() and text.strip()):
            hint = 'Write a name and the text that the page shows, as in --example title="The Salt Road".'
            raise UsageError(f"the example `{shorten(name or text)}` is not NAME=TEXT", hint)
        if name.strip() == "each":
            raise UsageError("a field cannot be called `each`", "In a script, that word selects the rows.")
        examples.setdefault(name.strip(), []).append(text.strip())
    return examples


async def first_script(
    page: Response,
    examples: Mapping[str, Sequence[str]],
    get: Get | None,
    options: Mapping[str, Any],
    name: str = "script.aro",
) -> FirstScript:
    """`get` fetches more pages of the site. `options` are the flags with which `page` was fetched."""
    document = _document(page)
    site = _Site(document, get)
    short = shortened(page)
    try:
        draft = (
            await _from_examples(site, examples, short.document)
            if examples
            else _without_examples(short.document)
        )
    except AroError:
        if not page.is_shell:
            raise
        hint = "Give its URL with --render, and the script will read it in a browser."
        raise AroError("this page is empty until its JavaScript has run", hint) from None
    records, count = await _tried(draft, page, short)
    if draft.rows:
        site.notes += _about_repeats(records)
    if draft.has_rows:
        draft = await _with_next_page(draft, site, records)
    if draft.has_rows and not examples:
        draft, records = await _with_details(draft, site, records)
    elif not draft.has_rows:
        await site.try_on(draft, await site.read(similar_pages(document)), records)
    crawl_options = {option: options[option] for option in _CRAWL_OPTIONS if option in options}
    address = urls.redact(page.url)
    if page.url == UNKNOWN_ADDRESS and not site.is_online:
        address = "URL"
        site.notes.append(
            f"The page's address is unknown, so {UNKNOWN_ADDRESS} stands in for it. Give it with --base URL."
        )
    command = shlex.join(["aro", "run", name, "--url", address, "-o", f"{noun_of(draft)}s.csv"])
    return FirstScript(
        script_for(draft, command, crawl_options), command, records, count, [*draft.notes, *site.notes]
    )


class _Site:
    """The other pages of the host, of which a few are read, one at a time."""

    def __init__(self, document: Document, get: Get | None) -> None:
        self.document = document
        self.is_online = get is not None
        self.notes: list[str] = []
        self._get = get
        self._read: dict[str, Response | None] = {}

    @cached_property
    def next_page(self) -> tuple[str, str] | None:
        return next_page(self.document)

    async def read(self, links: Iterable[str]) -> list[Response]:
        """Those of the first few links that can be read."""
        wanted = list(islice(on_same_site(self.document, links), _OTHER_PAGES))
        for url in wanted:
            if self._get and url not in self._read:
                try:
                    self._read[url] = page = await self._get(url, accept=HTML, admit=self._admit)
                    _document(page)
                except AroError as error:
                    self._read[url] = None
                    if list(self._read.values()).count(None) == 1:  # the others mostly fail alike
                        self.notes.append(f"Not checked on another page: {error.message}.")
        return list(filter(None, map(self._read.get, wanted)))

    def _admit(self, url: str) -> None:
        if not any(on_same_site(self.document, [url])):
            raise Skipped("it leads elsewhere")

    async def try_on(self, draft: Draft, pages: list[Response], first: Records) -> None:
        """Notes what the script takes from these pages, and which of the `first` page's fields it misses."""
        for page in pages:
            try:
                records, count = await _tried(draft, page, shortened(page))
            except AroError as error:
                self.notes.append(f"The script fails on {urls.redact(page.url)}: {error.message}.")
                continue
            missing = [name for name in _filled(first) if name not in _filled(records)] if records else []
            lack = f", with no {' and no '.join(missing)}" if missing else ""
            self.notes.append(f"Checked on {urls.redact(page.url)}: {count}{lack}.")


async def _from_examples(site: _Site, examples: Mapping[str, Sequence[str]], short: Document) -> Draft:
    """`short` is the page without the rest of its very long lists, which will do if it has the examples."""
    from aro.suggest.examples import from_examples

    document, draft = short, None
    if short is not site.document:
        with suppress(AroError):
            draft = from_examples(short, examples)
    if not (draft and _is_plain_list(draft)):
        document, draft = site.document, from_examples(site.document, examples)
    links = [site.next_page[1]] if draft.has_rows and site.next_page else []
    others = await site.read(links if draft.has_rows else similar_pages(site.document))
    return (
        from_examples(document, examples, [shortened(page).document for page in others]) if others else draft
    )


def _is_plain_list(draft: Draft) -> bool:
    """An example that had to be cut out of a longer text may stand alone further down."""
    operations = (each for field in draft.fields for each in field.operations)
    is_cut = any(each.startswith(("replace", "find")) for each in operations)
    return bool(draft.rows) and not (is_cut or draft.notes)


def _without_examples(document: Document) -> Draft:
    from aro.suggest.unaided.page import without_examples

    return without_examples(document)


async def _with_next_page(draft: Draft, site: _Site, records: Records) -> Draft:
    if not (found := site.next_page):
        return draft
    await site.try_on(draft, await site.read([found[1]]), records)
    return replace(draft, next_page=found[0])


async def _with_details(draft: Draft, site: _Site, records: Records) -> tuple[Draft, Records]:
    """Only if most rows have a page of their own on this site. A few may be repeats or advertisements."""
    from aro.suggest.unaided.details import detail_draft

    links = [url for record in records if type(url := record.get("url")) is str]
    own = list(on_same_site(site.document, links))
    if len(own) < max(2, _OWN_PAGES * len(links)):
        return draft, records
    if not site.is_online:
        site.notes.append(
            "Each row links to a page of its own. Given a URL, `aro new` reads those pages too."
        )
        return draft, records
    pages = {urls.key(url): page for url in own[:_OTHER_PAGES] for page in await site.read([url])}
    documents = [page.document for page in pages.values()]
    if not (detail := len(pages) > 1 and detail_draft(documents, draft.all_fields)):
        return draft, records
    try:
        details = {key: (await _stored(detail, page))[0] for key, page in pages.items()}
    except AroError:
        return draft, records
    added = ", ".join(field.name for field in detail.fields)
    site.notes.append(
        f"Each row's own page adds: {added}. The preview read {counted(len(pages), 'such page')}."
    )
    merged = [row | details.get(urls.key(urls.defragment(str(row.get("url")))), {}) for row in records]
    return replace(draft, detail=detail), merged


def _document(page: Response) -> Document:
    """Refuses what a crawl would not hand to the script, and a page that is empty as yet."""
    page.refuse_wall()
    try:
        document_of(page)
    except AroError as error:
        raise AroError(f"cannot read {urls.redact(page.url)}: {error.message}", error.hint) from None
    if not (page.is_html or page.is_xml):
        hint = "A script can read its data as `<response: body>`, with no selectors."
        raise AroError(f"this is {page.media_type}, and `aro new` needs a web page", hint)
    if not page.text.strip():
        raise AroError("this page is empty")
    return page.document


def _about_repeats(records: Records) -> list[str]:
    """A front page shows some stories in several sections, and no selector leaves out just those."""
    keys = [(str(record["url"]), str(record.get("title"))) for record in records if record.get("url")]
    if not (repeats := len(keys) - len(set(keys))) or "id" in records[0]:
        return []
    remedy = "To keep one of each, add a field `id` with the selector of `url`."
    return [f"The page repeats {counted(repeats, 'row')}. {remedy}"]


def _filled(records: Records) -> dict[str, Value]:
    return {
        name: value for record in records for name, value in record.items() if value not in (None, [], "")
    }


async def _tried(draft: Draft, page: Response, short: Response) -> tuple[Records, str]:
    """The page's records, and their number in words. Of a very long list, only the start is read."""
    if short is not page and draft.has_rows:
        records = await _stored(draft, short)
        if draft.rows and records:
            return records, counted(len(selector(draft.rows).nodes(page.document.root)), "record")
        if len(records) > KEPT / 2:
            return records, f"at least {counted(len(records), 'record')}"
    records = await _stored(draft, page)
    return records, counted(len(records), "record")


async def _stored(draft: Draft, page: Response) -> Records:
    """What the script's own handler stores for a page. It makes no request."""
    loaded = load_text(script_for(draft, "", {}) + _TRIAL % start_kind(draft), Path("script.aro"))
    given = {"html": page.text, "url": page.url}
    job = Job(loaded, {"trial-page": given}, Console(StringIO(), StringIO()), trusting=False)
    with job.state(lasting=False) as state:
        await job.run(state)
    assert job.returned
    return list(from_json(to_json(job.returned.value)))
