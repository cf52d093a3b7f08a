"""The response that rendering gives."""

from aro.http.response import Response


class Rendered(Response):
    names = (*Response.names, "missed")  # type: ignore[assignment]

    def __init__(self, source: Response, html: str, missed: list[str]) -> None:
        # The URL stays the one that was fetched, whatever a script has put in the address bar.
        super().__init__(source.url, source.status, [(b"content-type", b"text/html; charset=utf-8")])
        self.fields = source.fields
        self.content = html.encode()
        self.redirects = source.redirects
        self.missed = missed
        self.remarks = ["requests that a rendered page missed (see <response: missed>)"] * len(missed)
