"""Notices when what a script takes from a rendered page came from JSON, which needs no browser."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from aro import urls
from aro.effects import EXAMPLE
from aro.http.logins import is_login
from aro.http.request import Request
from aro.http.response import Response
from aro.placeholders import Placeholders, is_secret_name, tokens_in
from aro.render.rendered import Answer, Rendered
from aro.values import Value

_WORD = re.compile(r"[^\W_]+")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<[^>]*>?", re.I | re.S)
_PARAMETER = re.compile(r'(?<![\w-])([\w-]+)"?[=:]\s*([^&,{}]*)')
_PAGE_PARAMETER = re.compile(
    r"_?(?:p|page|paged|page_?(?:no|num|number|index)|offset|skip|start|cursor|after)", re.I
)
_NEXT = re.compile(r"(?:has_?)?(?:next|more)(?:_?(?:page|url|cursor))?$", re.I)
_SAMPLE = 200_000  # characters of each text that are compared
_LONGEST_BODY = 200


class DataSources:
    def __init__(self, secrets: Placeholders) -> None:
        self._secrets = secrets
        self._examples: dict[str, str] = {}  # by remark

    def of_records(self, kind: str, page: Response, records: list[bytes]) -> list[str]:
        texts = (text for record in records[:200] for text in _texts(json.loads(record)))
        return self._remarks(f"{kind} pages whose records came from JSON", page, " ".join(texts))

    def of_page(self, page: Response) -> list[str]:
        """For a Request, whose records are still to come."""
        return self._remarks("rendered pages whose text came from JSON", page, _MARKUP.sub(" ", page.text))

    def _remarks(self, subject: str, page: Response, text: str) -> list[str]:
        if (
            not isinstance(page, Rendered)
            or page.captured is not None
            or not (answers := _source(page, text))
        ):
            return []
        if subject not in self._examples:
            self._examples[subject] = self._secrets.mask(_statement(answers[0].request) + _paging(answers))
        return [f"{subject}, which is quicker to get without a browser{EXAMPLE}{self._examples[subject]}"]


def _source(page: Rendered, text: str) -> list[Answer]:
    """The answers from the address that gave most of the words that the server's HTML lacks."""
    taken = _words(text)
    drawn = taken - _words(page.served[:_SAMPLE].decode(errors="replace"))
    if len(drawn) < max(2, len(taken) / 3):
        return []
    given: defaultdict[str, set[str]] = defaultdict(set)
    answers: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in page.answers:
        asked = answer.request
        is_data = answer.response.ok and isinstance(answer.body, dict | list)
        if is_data and not is_login(asked.method, asked.url, asked.body or b""):
            address = re.sub(r"\d+", "", asked.url.partition("?")[0])
            answers[address].append(answer)
            given[address] |= _words(" ".join(_texts(answer.body))) & drawn
    best = max(given, key=lambda address: len(given[address]), default="")
    return answers[best] if len(given[best]) > len(drawn) / 2 else []


def _paging(answers: list[Answer]) -> str:
    """A sentence that says that the first request gives only a part of the list, if so."""
    first, last = (_parameters(answer.request) for answer in (answers[0], answers[-1]))
    changed = [name for name in last if last[name] != first.get(name)]
    if name := next(filter(_PAGE_PARAMETER.fullmatch, [*changed, *first]), None):
        return f" That is one page of the list: repeat it with each `{name}`."
    if len({(answer.request.url, answer.request.body) for answer in answers}) > 1:
        return " That is the first of several such requests: `capture` lists them."
    body = answers[0].body
    if isinstance(body, dict) and (
        name := next((key for key in body if _NEXT.match(key) and body[key]), None)
    ):
        return f" That is one page of the list: its `{name}` tells of more."
    return ""


def _parameters(request: Request) -> dict[str, str]:
    """Those of the query, and of a form or JSON body."""
    body = (request.body or b"")[:_SAMPLE].decode(errors="replace")
    return dict(_PARAMETER.findall(f"{request.url.partition('?')[2]}&{body}"))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text[:_SAMPLE].lower()))


def _texts(value: Value) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), dict | list):
            pending += item.values() if isinstance(item, dict) else item
        elif type(item) in (str, int, float) and not urls.is_web(text := str(item)):
            yield text


def _statement(request: Request) -> str:
    """The Request to write. Whatever may be a credential is left for the user to fill in."""
    url = re.sub(
        r"(?<=[?&])([^=&]+)=[^&]*",
        lambda pair: f"{pair[1]}=..." if is_secret_name(pair[1]) else pair[0],
        request.url,
    )
    for token in tokens_in(f"http://host/?{url.partition('?')[2]}"):
        url = url.replace(f"={token}", "=...")
    options = [f'method: "{request.method}"'] if request.method != "GET" else []
    if request.body:
        options.append(_body(request))
    if private := [
        f"{json.dumps(name)}: ..." for name in request.headers if is_secret_name(name) and name != "Cookie"
    ]:
        options.append(f"headers: {{ {', '.join(private)} }}")
    clause = f" with {{ {', '.join(options)} }}" if options else ""
    return f"Request the <data> from {json.dumps(url.replace('{', '%7B'))}{clause}."


def _body(request: Request) -> str:
    text = (request.body or b"").decode(errors="replace")
    is_plain = len(text) <= _LONGEST_BODY and text.isprintable() and "${" not in text
    if not is_plain or any(map(is_secret_name, re.findall(r"[\w-]+", text))):
        return "body: ..."
    return f"body: {text if text.startswith(('{', '[')) else json.dumps(text)}"
