"""One libcurl handle. It serves request after request, and sets only the options that change."""

import asyncio
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import compress, count
from typing import Any, Protocol

import pycurl

from aro import urls
from aro.http.errors import FetchError
from aro.http.guard import Guard
from aro.http.message import RawHeaders, header_bytes
from aro.http.prepared import PreparedRequest
from aro.http.wire.failures import explain
from aro.http.wire.multi import Multi
from aro.http.wire.routes import Route
from aro.http.wire.trust import trust_authorities

_FIXED_OPTIONS = {
    pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
    pycurl.FOLLOWLOCATION: False,
    pycurl.NETRC: pycurl.NETRC_IGNORED,
    pycurl.PATH_AS_IS: True,
    pycurl.NOSIGNAL: True,
    pycurl.BUFFERSIZE: 2**17,
    # Routes chooses the proxy and resolves names, so libcurl must not consult the environment or its clock.
    pycurl.PROXY: "",
    pycurl.NOPROXY: "",
    pycurl.DNS_CACHE_TIMEOUT: -1,
}
_LIBCURL_DEFAULTS = ("accept", "content-type", "expect", "user-agent")
_FRAMING = ("content-length", "transfer-encoding")  # libcurl derives these from the body
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_STATUS_LINE = re.compile(rb"\s*HTTP/[\d.]+\s+(\d{3})", re.I)
_LOWER_CASE_ESCAPE = re.compile("%.?[a-f]")
_LINE_BREAK = re.compile("[\0\r\n]")
_IDEMPOTENT = ("GET", "HEAD", "PUT", "DELETE", "OPTIONS")
_ABORT = -1  # from the write callback


class Receiver(Protocol):
    def start(self, status: int, headers: RawHeaders) -> None: ...

    def write(self, chunk: bytes) -> bool:
        """Gives whether more of the body is wanted."""

    def attach(self, pause: Callable[[bool], None]) -> None:
        """Offers a way to pause and resume the transfer."""


class Transfer:
    _request: PreparedRequest
    _route: Route
    _receiver: Receiver

    def __init__(self, guard: Guard, multi: Multi) -> None:
        self._guard = guard
        self._multi = multi
        self._curl = curl = pycurl.Curl()
        self._head: list[bytes] = []
        for option, value in _FIXED_OPTIONS.items():
            curl.setopt(option, value)
        curl.setopt(pycurl.HEADERFUNCTION, self._head.append)
        curl.setopt(pycurl.WRITEFUNCTION, self._write)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        # The options as they are set now.
        self._fields: dict[str, str] | None = None
        self._plain_get = True
        self._seconds = 0.0
        self._proxy = self._pinned = self._referer = ""
        self._has_authorities = self._has_target = False
        # The progress of the current request.
        self._sent = self._started = self._stopped = False
        self._error: Exception | None = None

    def start(
        self, request: PreparedRequest, route: Route, receiver: Receiver, seconds: float
    ) -> asyncio.Future[int]:
        self._request, self._route, self._receiver = request, route, receiver
        self._curl.setopt(pycurl.URL, request.address.encode())
        if self._has_target or ("%" in request.address and _LOWER_CASE_ESCAPE.search(request.address)):
            self._set_target(request.address, route)
        self._set_headers(request.fields.copy())
        if request.method != "GET" or request.body or not self._plain_get:
            self._set_method(request.method, request.body)
        if seconds != self._seconds:
            self._curl.setopt(pycurl.TIMEOUT_MS, milliseconds := max(1, int(min(seconds * 1000, 2**31 - 1))))
            self._curl.setopt(pycurl.CONNECTTIMEOUT_MS, milliseconds)
            self._seconds = seconds
        if route.proxy != self._proxy:
            self._curl.setopt(pycurl.PROXY, route.proxy.encode())
            self._proxy = route.proxy
        if route.pinned and route.pinned is not self._pinned:
            self._curl.setopt(pycurl.RESOLVE, [route.pinned])
            self._pinned = route.pinned
        if not self._has_authorities and (route.secure or route.proxy):
            trust_authorities(self._curl)
            self._has_authorities = True
        receiver.attach(self._pause)
        return self._multi.add(self._curl)

    def conclude(self, code: int) -> None:
        """Raise unless the receiver has had all that it wanted."""
        if self._stopped:
            return
        if self._error and code:
            raise self._error
        if not self._started and self._curl.getinfo(pycurl.RESPONSE_CODE):  # a response without a body
            self._start()
        if code or not self._started:
            raise explain(self._curl, code, self._request, self._proxy)

    def release(self) -> None:
        """Stop the transfer if it is still running, and get ready for the next."""
        self._multi.discard(self._curl)
        self._head.clear()
        self._sent = self._started = self._stopped = False
        self._error = None
        del self._request, self._receiver

    def close(self) -> None:
        self._curl.close()

    def _set_headers(self, fields: dict[str, str]) -> None:
        """Only the Referer differs from page to page, so it is set apart from the others."""
        referer = fields.get("Referer", "")
        if referer.isascii() and referer.isprintable():
            fields.pop("Referer", None)
        else:
            referer = ""
        if fields != self._fields or bool(referer) != bool(self._referer):
            # pycurl cannot unset the REFERER option, so an earlier value is removed as a header.
            self._curl.setopt(pycurl.HTTPHEADER, _header_lines(fields) + ([] if referer else [b"Referer:"]))
            self._fields = fields
        if referer != self._referer:
            self._curl.setopt(pycurl.REFERER, referer)
            self._referer = referer

    def _set_target(self, url: str, route: Route) -> None:
        """libcurl would respell `%2f` as `%2F`, which breaks a signed URL."""
        self._has_target = True  # pycurl cannot unset it, so later requests set it too
        target = urls.redact(url)
        if route.secure or not route.proxy.lower().startswith("http"):  # only an HTTP proxy is sent all of it
            target = target.removeprefix(urls.origin(url))
        self._curl.setopt(pycurl.REQUEST_TARGET, target.encode())

    def _set_method(self, method: str, body: bytes | None) -> None:
        if not _TOKEN.fullmatch(method):
            raise FetchError("bad request", "its method is not a single word")
        curl = self._curl
        curl.setopt(pycurl.NOBODY, False)
        curl.setopt(pycurl.HTTPGET, True)
        if method == "HEAD":
            curl.setopt(pycurl.NOBODY, True)
        elif body or method in ("POST", "PUT", "PATCH"):
            curl.setopt(pycurl.POSTFIELDS, body or b"")
        curl.setopt(pycurl.CUSTOMREQUEST, method)
        curl.setopt(pycurl.PREREQFUNCTION, None if method in _IDEMPOTENT else self._send_once)
        self._plain_get = method == "GET" and not body

    def _send_once(self, *addresses: object) -> int:
        """libcurl repeats a request when a reused connection closes without an answer. A POST must not be."""
        if self._sent:
            return pycurl.PREREQFUNC_ABORT
        self._sent = True
        return pycurl.PREREQFUNC_OK

    def _open_socket(self, purpose: int, address: Any) -> socket.socket | int:
        """Every connection starts here, so the guard sees the very address that is connected to."""
        try:
            if not self._route.proxy:  # the user named the proxy, so it may be on a private address
                self._guard.permitted(self._route.hostname, [address.addr[0]])
            return socket.socket(address.family, address.socktype, address.protocol)
        except FetchError as error:
            self._error = error
        except OSError:  # such as IPv6 on a machine without it. libcurl tries the next address
            pass
        return pycurl.SOCKET_BAD

    def _write(self, chunk: bytes) -> int | None:
        try:
            if not self._started:
                self._start()
            if self._receiver.write(chunk):
                return None
            self._stopped = True
        except Exception as error:  # it cannot pass through libcurl
            self._error = error
        return _ABORT

    def _start(self) -> None:
        """Give the receiver the final response's head, if all of it has come."""
        if head := _final_head(self._head):
            self._started = True
            self._receiver.start(*head)

    def _pause(self, paused: bool) -> None:
        with suppress(pycurl.error):  # the transfer has ended already
            self._curl.pause(pycurl.PAUSE_RECV if paused else pycurl.PAUSE_CONT)
        self._multi.wake()


def _final_head(lines: list[bytes]) -> tuple[int, RawHeaders] | None:
    """Interim responses and a proxy's answer come before the final response, and trailers after it."""
    head, start = None, 0
    for end in compress(count(), map(bytes.isspace, lines)):  # each blank line
        if found := _STATUS_LINE.match(lines[start]):
            status = int(found[1])
            head = (status, list(map(_header, lines[start + 1 : end]))) if status >= 200 else None
        start = end + 1
    return None if start < len(lines) and _STATUS_LINE.match(lines[start]) else head


@lru_cache(maxsize=128)  # most lines are the same on every page of a site
def _header(line: bytes) -> tuple[bytes, bytes]:
    name, _, value = line.partition(b":")
    return name.rstrip(), value.strip()


def _header_lines(fields: dict[str, str]) -> list[bytes]:
    lines = []
    for name, value in fields.items():
        if not _TOKEN.fullmatch(name) or _LINE_BREAK.search(value):
            raise FetchError("bad request", "a header has a line break, or a name that is not a single word")
        if name.lower() not in _FRAMING:
            # To libcurl, `Name:` removes a header and `Name;` sends it empty.
            lines.append(name.encode() + (b": " + header_bytes(value) if value.strip() else b";"))
    given = set(map(str.lower, fields))
    return lines + [f"{name}:".encode() for name in _LIBCURL_DEFAULTS if name not in given]
