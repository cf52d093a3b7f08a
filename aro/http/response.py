"""A response, as scripts see it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aro.errors import AroError, shorten, suggest
from aro.html.decoding import as_utf8, binary_kind, decode, page_encoding, writing_encoding
from aro.html.page import ParsedPage
from aro.html.refresh import refresh_target
from aro.html.shell import looks_like_shell
from aro.html.walls import Wall, wall_of
from aro.http.binary import Binary, is_binary
from aro.http.message import Message
from aro.values import Fields, Missing, Unreadable, Value, field, json_if_structured, parse_json

if TYPE_CHECKING:
    from aro.html.document import Document

_DERIVED = ("text", "_utf8", "parsed", "body")  # cached readings of `content`
_NOT_JSON = "Parse the response as `js`, or Read it with the qualifier `jsonl` or `raw`."


def _shown(url: str) -> str:
    """A query may hold a key."""
    return shorten(url.partition("?")[0], 200)


class Headers(Fields):
    noun = "the headers"

    def __init__(self, fields: dict[str, str]) -> None:
        self._headers = fields

    def field(self, name: str) -> Value:
        if name.lower() not in self._headers:
            raise Missing(f"the response has no `{name}` header", suggest(name, self._headers, "`{}`"))
        return self._headers[name.lower()]

    def data(self) -> Value:
        # A session's cookies stay out of logs and exports, unless they are asked for by name.
        return {name: value for name, value in self._headers.items() if name != "set-cookie"}


class Response(Message, Fields):
    noun = "the response"
    names = ("url", "status", "headers", "body", "redirects")

    route = ""  # the view that was asked for, such as `#/about`, which only a browser can show
    answers: Sequence[Any] = ()  # to a rendered page's own requests for data
    _status_seen = False
    was_rendered = False
    logged_in = False  # a browser step typed a password
    later_states: "tuple[Response, ...]" = ()  # of a page whose pager was clicked through

    @cached_property
    def text(self) -> str:
        return decode(self.content, self.charset, sniff_markup=self._is_markup)

    @property
    def is_xml(self) -> bool:
        return self.media_type.endswith("xml") and not self.is_html

    @property
    def _is_markup(self) -> bool:
        return self.is_html or self.is_xml

    @cached_property
    def _utf8(self) -> bytes:
        """The text as the parser wants it. For most pages that is `content` itself."""
        return as_utf8(self.content, self.charset, sniff_markup=self._is_markup)

    @cached_property
    def writing_encoding(self) -> tuple[str, str]:
        """The name and codec in which this page's forms and queries are sent."""
        return writing_encoding([page_encoding(self.content, self.charset)])

    @cached_property
    def parsed(self) -> ParsedPage:
        self._refuse_binary()
        return ParsedPage(self._utf8, self.url, is_xml=self.is_xml)

    @property
    def document(self) -> "Document":
        return self.parsed.document

    def markup(self) -> str:
        """The text, for reading as HTML."""
        self._refuse_binary()
        return self.text

    def _refuse_binary(self) -> None:
        if kind := binary_kind(self.content):
            raise AroError(f"{self.url} is {kind}, not a page", "To keep such a file, use Download.")

    @property
    def headers(self) -> Headers:
        return Headers(self.fields)

    @cached_property
    def body(self) -> Value:
        if is_binary(self):
            return Binary(self)
        body = json_if_structured(self.text)
        if type(body) is str and self._claims_json and body.strip():
            try:
                inner = parse_json(body, f"the body of {_shown(self.url)}")
            except Unreadable as error:
                raise Unreadable(error.message, f"{error.hint} {_NOT_JSON}") from None
            if type(inner) is str:  # some servers encode their data twice
                return json_if_structured(inner)
        return body

    @property
    def _claims_json(self) -> bool:
        """An API's error page is often plain text, whatever its type."""
        return self.status < 400 and self.media_type.endswith(("/json", "+json"))

    @cached_property
    def refresh(self) -> str | None:
        """Where a prompt `<meta>` refresh leads."""
        return refresh_target(self._utf8, self.url) if self.status == 200 and self.is_html else None

    @property
    def is_shell(self) -> bool:
        """Whether this is a page that is empty until its scripts have run."""
        return self.is_html and looks_like_shell(self._utf8)

    @cached_property
    def wall(self) -> Wall | None:
        """The bot check, login page or consent page that came instead. Read it once `redirects` is set."""
        return wall_of(self)

    def refuse_wall(self) -> None:
        """For a reader that has no use for anything but the page itself."""
        if self.wall:
            asked = (self.redirects or [self.url])[0]
            place = f" at {_shown(self.url)}" if self.url != asked else ""
            message = f"cannot read {_shown(asked)}: the site answered with a {self.wall}{place}"
            raise AroError(message, self.wall.advice)

    def __getstate__(self) -> dict[str, Value]:
        return {name: value for name, value in vars(self).items() if name not in _DERIVED}

    def rewrite(self, html: str) -> None:
        """Put other HTML in the page's place. Its forms are still sent in the page's own encoding."""
        self.writing_encoding = self.writing_encoding
        self.content_type = "text/html; charset=utf-8"
        self.set_content(html.encode())

    def set_content(self, content: bytes) -> None:
        self.content = content
        for stale in (*_DERIVED, "wall"):
            self.__dict__.pop(stale, None)

    def trusted(self) -> "Response":
        """This response, unless it is an error page that the script takes for the page."""
        if self.status >= 400 and not self._status_seen:
            hint = "Check the address, or look at the status first, as in `when <response: status> == 200`."
            raise AroError(
                f"{self.url} answered with status {self.status}, so its body is an error page", hint
            )
        return self

    def data(self) -> Value:
        self.trusted()
        return super().data()

    def field(self, name: str) -> Value:
        if name == "status":
            self._status_seen = True
        elif name == "body":
            self.trusted()
        elif name not in self.names and type(self.trusted().body) is dict:
            return field(self.body, name)
        return super().field(name)
