"""A real HTTP server on loopback, which remembers what it was asked."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def links(*targets):
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def redirect(target, status=302, **headers):
    return Reply("", status, {"Location": target, **headers})


@dataclass
class Seen:
    method: str
    path: str
    headers: object
    body: bytes
    time: float
    connection: object  # for a page that misbehaves by hand, and then returns None


class Site:
    """`pages` maps a path to HTML, a Reply, or a function of the request; `"*"` answers the rest."""

    def __init__(self, pages, host="127.0.0.1", tls=None):
        self.pages = pages
        self.requests = []
        self.busiest = self._busy = 0
        self._lock = threading.Lock()
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._busy += 1
            self.busiest = max(self.busiest, self._busy)
        try:
            missing = Reply("not here", 404)
            other = missing if request.path == "/robots.txt" else self.pages.get("*", missing)
            page = self.pages.get(request.path, other)
            page = page(request) if callable(page) else page
            return Reply(page) if isinstance(page, str | bytes) else page
        finally:
            with self._lock:
                self._busy -= 1

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        """Clients are killed on purpose here."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(self.command, self.path, self.headers, body, time.monotonic(), self.connection)
        reply = self.server.site.answer(seen)
        if reply is None:
            self.close_connection = True
            return
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(content)} | reply.headers
        for name, values in headers.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = do_OPTIONS = respond

    def log_message(self, *arguments):
        pass
