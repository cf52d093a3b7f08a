"""The response that rendering gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from aro.errors import AroError
from aro.http.request import Request
from aro.http.response import Response
from aro.values import Unreadable, Value, patterns


class Answer(NamedTuple):
    """A page's own request for data, and what it got."""

    request: Request
    response: Response

    def matches(self, wanted: Sequence[Any]) -> bool:
        """A pattern also matches as plain text, since addresses are full of `?` and `+`."""
        url = self.response.url
        return any(pattern.pattern in url or patterns.search(pattern, url) for pattern in wanted)

    @property
    def body(self) -> Value:
        try:
            body = self.response.body
        except Unreadable:
            return self.response.text
        return body if isinstance(body, str | dict | list) else None


class Rendered(Response):
    names = (*Response.names, "missed")  # type: ignore[assignment]

    def __init__(self, source: Response, html: str, missed: list[str]) -> None:
        # The URL stays the one that was fetched, whatever path a script has put in the address bar.
        super().__init__(source.url, source.status, [(b"content-type", b"text/html; charset=utf-8")])
        self.fields = source.fields
        self.content = html.encode()
        self.redirects = source.redirects
        self.served = source.content
        self.missed = missed
        self.answers: list[Answer] = []
        self.captured: list[Value] | None = None
        self.remarks = ["requests that a rendered page missed (see <response: missed>)"] * len(missed)

    def capture(self, wanted: Sequence[Any]) -> None:
        self.captured = [
            {"url": answer.response.url, "status": answer.response.status, "body": answer.body}
            for answer in self.answers
            if answer.matches(wanted)
        ]
        if not self.captured:
            self.remarks.append("pages on which `capture` matched no request")

    def field(self, name: str) -> Value:
        if name != "captured":
            return super().field(name)
        if self.captured is None:
            raise AroError("nothing was captured", 'Say which addresses, as in `with { capture: "/api/" }`.')
        return self.captured
