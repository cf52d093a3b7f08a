"""Finds the links that a Follow statement means."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from aro import urls
from aro.actions.compute import UNPARSABLE, base_of
from aro.actions.markup import link_source, markup, page_of
from aro.actions.parse import link_header
from aro.effects import EVERY_LINK, NEXT_PAGE, Unfollowed
from aro.errors import AroError
from aro.html.element import Element
from aro.html.navigation import PAGE_RELATIONS
from aro.html.refresh import read_refresh
from aro.html.resolving import absolute, with_query_in
from aro.http.response import Response
from aro.runtime.call import Call
from aro.settings import Settings
from aro.values import Value, describe, listed

if TYPE_CHECKING:
    from aro.html.document import Document

_PAGER = re.compile(r"next|older|pag(?:er|ing|ination)", re.I)
_RENDERING = ("render", "wait-for", "steps", "capture", "screenshot")
_MISSES_STUDIED = 16


def is_page(source: Value, call: Call) -> bool:
    """Whether the links are to be found in the source, which is otherwise a URL or a list of them."""
    if "select" in call.argument or isinstance(source, Response | Element):
        return True
    return type(source) is str and (call.site.target_qualifier == "body" or source.lstrip().startswith("<"))


def renders(call: Call) -> bool:
    """Whether the pages that a statement queues are rendered, so that hash routes are pages too."""
    known, settings, options = call.site.rendering, call.frame.settings, call.argument
    if not (known and known[0] is settings and known[1] is options):
        known = call.site.rendering = settings, options, _renders(settings, options, call.run.flags)
    return known[2]


def _renders(settings: Settings, options: Mapping[str, Any], flags: Mapping[str, Any]) -> bool:
    if "render" in options and "render" not in flags and not options["render"]:
        return False
    return bool(settings.render or settings.wait_for) or any(
        options.get(name) or flags.get(name) for name in _RENDERING
    )


def given_links(source: Value, call: Call) -> list[str]:
    return _absolute(_addresses(source), None, call)


def page_links(source: Value, call: Call) -> tuple[list[str], list[str]]:
    """The URLs to follow, and those that `nofollow` rules out."""
    written, chosen = call.argument.get("select", (None, None))
    in_headers = _header_links(source, call) if isinstance(source, Response) and not chosen else []
    if isinstance(source, Response) and not source.is_html and not chosen:
        return in_headers, []
    if isinstance(source, Response) and not chosen and not call.frame.settings.nofollow:
        tree = link_source(source, call)
        call.tried(EVERY_LINK, bool(hrefs := tree.destinations))
        return _absolute(_spelled(hrefs, source), tree.base, call) + in_headers, []
    from aro.html import links

    document, scope = markup(source, call)
    source = page_of(source)
    hrefs = links.link_targets(scope, chosen)
    if written:
        _count_selector(written, bool(hrefs), document, scope, call)
    else:
        call.tried(EVERY_LINK, bool(hrefs))
    found = _absolute(_spelled(hrefs, source), document.base, call)
    if not call.frame.settings.nofollow:
        return found, []
    header = source.fields.get("x-robots-tag", "") if isinstance(source, Response) else ""
    if links.forbids_following(document.root, header):
        return [], found + in_headers
    hrefs = _spelled(links.endorsed_targets(scope, chosen), source)
    endorsed = set(absolute(hrefs, _base(document.base, call), routes=renders(call))[0])
    unendorsed = [url for url in found if url not in endorsed]
    return [url for url in found if url in endorsed] + in_headers, unendorsed


def _count_selector(written: str, has_links: bool, document: "Document", scope: Any, call: Call) -> None:
    """Where it finds no link, keep the page's other links: they tell a redesign from a list's end."""
    matched = has_links or bool(call.argument["select"][1].nodes(scope))
    count = call.tried(written, matched, scope)
    count.is_pager = call.name == call.frame.work.kind or bool(_PAGER.search(written))
    if has_links:
        return
    if matched:
        call.note(f'pages on which "{written}" matched, but no link (select the `a` element itself)')
    if count.tries - count.hits > _MISSES_STUDIED or not (count.is_pager or call.argument.get("once")):
        return
    from aro.html.links import link_targets
    from aro.html.pagers import next_page_targets

    base, place = _base(document.base, call), call.site.place_of(written)
    unfollowed = call.frame.work.effects.unfollowed
    targets, _ = absolute(link_targets(document.root, None), base)
    unfollowed.append(Unfollowed(place, written, call.name, list(map(urls.key, targets))))
    if count.is_pager and not count.hits:
        targets, _ = absolute(next_page_targets(scope, written), base)
        keys = [urls.key(target) for target in targets if urls.is_web(target)]
        unfollowed.append(Unfollowed(place, written, NEXT_PAGE, keys))


def _header_links(response: Response, call: Call) -> list[str]:
    """Where `Refresh` leads, and the next and previous page that `Link` names."""
    fields = response.fields
    if "refresh" not in fields and "link" not in fields:
        return []
    hrefs = [href for relation, href in link_header(response, call).items() if relation in PAGE_RELATIONS]
    hrefs += filter(None, [read_refresh(fields.get("refresh", ""))[1]])
    return _absolute(list(map(urls.escape_header, hrefs)), response.url, call)


def links_to_check(source: Value, from_page: bool, call: Call) -> tuple[list[str], list[str]]:
    """The links with their fragments, and the URLs of what the page loads."""
    from aro.html.links import link_targets, resource_targets

    hrefs, resources, base = [], [], None
    if not from_page:
        hrefs = _addresses(source)
    elif not isinstance(source, Response) or source.is_html:
        (document, scope), chosen = markup(source, call), call.argument.get("select", (None, None))[1]
        hrefs, base = link_targets(scope, chosen), document.base
        resources = [] if chosen else resource_targets(scope)
    base, page = _base(base, call), page_of(source)
    links = [
        urls.defragment(url) + "".join(href.strip().partition("#")[1:])
        for href, spelled in zip(hrefs, _spelled(hrefs, page), strict=True)
        if (url := urls.resolve(spelled, base))
    ]
    return links, _absolute(_spelled(resources, page), base, call)


def _spelled(hrefs: list[str], page: Value) -> list[str]:
    """Encodes each query as a browser would send it from this page."""
    if "".join(hrefs).isascii() or not isinstance(page, Response):
        return hrefs
    return [with_query_in(page.writing_encoding[1], href) for href in hrefs]


def logout_links(source: Value, found: list[str], call: Call) -> set[str]:
    from aro.html.logout import logout_targets

    if not found:
        return set()
    document, scope = markup(source, call)
    routes = renders(call)
    targets = logout_targets(scope, routes=routes)
    logouts = set(absolute(targets, _base(document.base, call), routes=routes)[0]).intersection(found)
    written = call.argument.get("select", ("",))[0]
    is_named = written and (len(logouts) == len(found) or re.search("(?i)(log|sign).?o(ut|ff)", written))
    return set() if is_named else logouts


def logout_addresses(found: list[str]) -> set[str]:
    """A single URL is followed even if it logs out, since the script asked for just that."""
    from aro.html.addresses import is_logout_address

    return set(filter(is_logout_address, found)) if len(found) > 1 else set()


def _absolute(hrefs: list[str], base: str | None, call: Call) -> list[str]:
    found, unparsable = absolute(hrefs, _base(base, call), routes=renders(call))
    for _ in range(unparsable):
        call.note(UNPARSABLE)
    return found


def _base(known: str | None, call: Call) -> str:
    return known or str(base_of(call.frame.lookup("#page")))


def _addresses(source: Value) -> list[str]:
    addresses = [address for address in listed(source) if address is not None]
    if wrong := [address for address in addresses if type(address) is not str]:
        raise AroError(f"expected a response or URLs, got {describe(wrong[0])}")
    return addresses
