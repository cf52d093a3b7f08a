"""Parses with turbohtml, whose tree is the one that converts to Markdown, within the time budget."""

import time

import turbohtml

from aro.html.limits import refusal, time_budget

# turbohtml's time is at worst quadratic in the number of tags, and under half a second for this many.
_FEW_TAGS = 30_000
_CHUNK = 4096


def parse_page(html: str) -> turbohtml.Document:
    html = html.removeprefix("\ufeff")
    if _has_few_tags(html):  # One call is a third faster than chunks.
        return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    parser = turbohtml.IncrementalParser(positions=False)
    deadline = time.process_time() + time_budget(len(html))
    for start in range(0, len(html), _CHUNK):
        parser.feed(html[start : start + _CHUNK])
        if time.process_time() > deadline:
            raise refusal()
    return parser.close()


def parse_fragment(html: str) -> turbohtml.Element:
    if not _has_few_tags(html):
        parse_page(html)  # A fragment cannot be parsed in chunks, so it is first timed as a page.
    return turbohtml.parse_fragment(html, positions=False)


def _has_few_tags(html: str) -> bool:
    return len(html) <= _FEW_TAGS * len("<p>") or html.count("<") <= _FEW_TAGS
