"""A loopback shop that can have a bad day, and a price watch that runs against it."""

import json
import re
import signal
import threading
import zlib
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from tests.support.server import Reply, redirect

PASSWORD = "open-sesame-4711"
BOT_CHECK = """<!DOCTYPE html><html><head><title>Just a moment...</title></head><body>
<h1>Checking your browser before you continue</h1><p>Verify you are human. This takes a few seconds.</p>
<noscript>Enable JavaScript and cookies to continue</noscript>
<script src="/cdn-cgi/challenge-platform/h/g/orchestrate/chl_page/v1"></script></body></html>"""
CONSENT = """<!DOCTYPE html><html><head><title>Before you continue</title></head><body>
<h1>Before you continue to the shop</h1><p>We and our partners use cookies. We need your consent.</p>
<form method="post" action="/consent"><button name="choice" value="none">Reject all</button>
<button name="choice" value="all">Accept all</button></form></body></html>"""
LOGIN_FORM = """<form method="post" action="/login"><input name="user">
<input type="password" name="password"><button>Log in</button></form>"""
LOGIN_PAGE = f"<title>Log in</title><h1>Log in</h1>{LOGIN_FORM}"

LOG_IN = """
    Request the <door> from "${url}login".
    Parse the <login: form> from the <door>.
    Submit the <welcome> from the <login> with { user: "reader", password: <env: SHOP_PASSWORD> }.
"""


def script(before="", after="", follow="", handler="", more=""):
    """The price watch, with statements added around its Crawl and to the handler of an item."""
    return f"""(Watch: Crawler takes <url>) {{
    {before}
    Crawl the <Listing> from <url>.
    {after}
}}

(Turn pages: Listing Handler) {{
    Follow the <Item> from the <response> with {follow or '"li.item a"'}.
    Follow the <Listing> from the <response> with "a.next".
}}

(Read an item: Item Handler) {{
    Parse the <found: record> from the <response> with {{
        id: ".sku | number",
        name: "h1",
        price: ".price | number"
    }}.
    {handler}
    Store the <found> into the <item-repository>.
}}
{more}
"""


def path_of(request):
    """A request that comes to the shop as to a proxy names the whole URL."""
    return urlsplit(request.path).path


def item_of(request):
    """The number of the item that is asked for, or 0."""
    found = re.fullmatch(r"/item/(\d+)", path_of(request))
    return int(found[1]) if found else 0


class Shop:
    """Listings at `/`, `/page/2` and so on lead to `/item/1` and so on.

    `fault` may answer a request in the shop's place: it gives a page, DROP, or None to let the shop answer.
    """

    DROP = object()

    def __init__(self, size=50, per_page=10, members_only=False):
        self.stock = {number: 10 + number for number in range(1, size + 1)}
        self.per_page = per_page
        self.members_only = members_only
        self.sessions = set()
        self.logins = 0
        self.renamed = set()  # the classes that a redesign has changed
        self.extra = ""  # on every page
        self.fault = lambda request: None
        self.observe = lambda request: None

    def recover(self):
        self.fault = lambda request: None
        self.renamed = set()

    def break_items(self, answer, numbers=None):
        chosen = set(self.stock if numbers is None else numbers)
        self.fault = lambda request: answer if item_of(request) in chosen else None

    def break_page(self, path, answer):
        self.fault = lambda request: answer if path_of(request) == path else None

    def break_after(self, count, answer):
        """Every request after the next `count` gets this answer, or what this function gives."""
        left = iter(range(count))
        give = answer if callable(answer) else lambda request: answer
        self.fault = lambda request: give(request) if next(left, None) is None else None

    def expire_login_after(self, count):
        def expire(request):
            self.sessions.clear()
            self.recover()

        self.break_after(count, expire)

    def shelves(self):
        numbers = sorted(self.stock)
        return [numbers[at : at + self.per_page] for at in range(0, len(numbers), self.per_page)] or [[]]

    def __call__(self, request):
        if path_of(request) == "/robots.txt":
            return Reply("", 404)
        self.observe(request)
        answer = self.fault(request)
        if answer is self.DROP:
            return None
        return self._answer(request) if answer is None else answer

    def _answer(self, request):
        path, session = path_of(request), request.headers.get("Cookie", "")
        if path == "/login":
            return self._log_in(request) if request.method == "POST" else LOGIN_PAGE
        if path == "/logout":
            self.sessions.discard(session)
            return redirect("/login")
        if self.members_only and session not in self.sessions:
            return redirect(f"/login?next={path}")
        if page := self._page(request):
            tag = f'"{zlib.crc32(page.encode())}"'
            unchanged = request.headers.get("If-None-Match") == tag
            return Reply("" if unchanged else page, 304 if unchanged else 200, {"ETag": tag})
        return Reply("<h1>Not found</h1>", 404)

    def _log_in(self, request):
        if parse_qs(request.body.decode()).get("password") != [PASSWORD]:
            return LOGIN_PAGE
        self.logins += 1
        self.sessions.add(session := f"session=s{self.logins}")
        return redirect("/account", 303, **{"Set-Cookie": f"{session}; Path=/"})

    def _page(self, request):
        path, shelves = path_of(request), self.shelves()
        listings = ["/", *(f"/page/{number}" for number in range(2, len(shelves) + 1))]
        if path == "/account":
            return self._html("Your account", "<p>Welcome back.</p>")
        if path in listings:
            number = listings.index(path) + 1
            rows = "".join(
                f'<li class="{self._class("item")}"><a href="/item/{item}">Lamp {item}</a></li>'
                for item in shelves[number - 1]
            )
            pager = f'<a class="{self._class("next")}" href="/page/{number + 1}">Next</a>'
            return self._html(f"Lamps, page {number}", f"<ul>{rows}</ul>{pager * (number < len(shelves))}")
        if (item := item_of(request)) in self.stock:
            sku = f'<p class="{self._class("sku")}">{item}</p>'
            return self._html(
                f"Lamp {item}", f'{sku}<p class="{self._class("price")}">{self.stock[item]}</p>'
            )
        return None

    def _class(self, name):
        return f"new-{name}" if name in self.renamed else name

    def _html(self, title, body):
        return f"<!DOCTYPE html><title>{title}</title><main><h1>{title}</h1>{body}</main>{self.extra}"


def verdict_line(said):
    lines = re.findall(r"^(?:Complete|Incomplete|Suspect|Stopped)\b.*", said, re.MULTILINE)
    assert len(lines) == 1, said
    return lines[0]


def by_id(records):
    return sorted(records, key=lambda record: record["id"])


class Watch:
    """One job: `script.aro` in the folder of `aro`, run against one shop."""

    def __init__(self, aro, shop, site, *flags, url=None):
        self.aro, self.shop, self.site = aro, shop, site
        self.url = url or f"{site.url}/"
        self.flags = flags
        self.env = {"SHOP_PASSWORD": PASSWORD}

    def edit(self, **parts):
        self.aro.write("script.aro", script(**{"before": LOG_IN * self.shop.members_only} | parts))

    def command(self, *flags):
        retries = () if "--retries" in flags else ("--retries", 0)
        return ("run", "script.aro", "--url", self.url, "-o", "out.jsonl", *retries, *self.flags, *flags)

    def run(self, *flags, code=0):
        """Afterwards the site remembers the requests of this run alone."""
        self.site.requests.clear()
        return self.aro(*self.command(*flags), code=code, env=self.env)

    def verdict(self, *flags, code=0):
        line = verdict_line(self.run(*flags, code=code).stderr)
        word = {0: "Complete", 1: "Stopped", 3: "Incomplete", 4: "Suspect"}[code]
        assert line.startswith(word), line
        return line

    @contextmanager
    def waiting_for(self, path, *flags):
        """A run whose request for `path` gets no answer until the block ends."""
        reached, release = threading.Event(), threading.Event()

        def hold(request):
            if path in (request.path, path_of(request)):
                reached.set()
                release.wait(90)

        self.shop.observe = hold
        with self.aro.start(*self.command(*flags), env=self.env) as process:
            process.release = release.set
            try:
                while not reached.wait(0.05):
                    assert process.poll() is None, process.communicate()[1]
                yield process
            finally:
                process.kill()
                self.shop.observe = lambda request: None
                release.set()

    def interrupt(self, path, *flags, records=0, by=signal.SIGINT):
        """Stops a run that waits for `path`, once it has committed that many records. Gives its stderr."""
        with self.waiting_for(path, *flags) as process:
            self.await_records(process, records)
            process.send_signal(by)
            said = process.communicate(timeout=60)[1]
        assert process.returncode == (-by if by == signal.SIGKILL else 130), said
        assert "Traceback" not in said, said
        return said

    def await_records(self, process, count):
        while count and self.aro("export", "script.aro", "-o", "-", code=None).stdout.count("\n") != count:
            assert process.poll() is None, process.communicate()[1]

    def expected(self, numbers=None):
        stock = self.shop.stock
        return [{"id": n, "name": f"Lamp {n}", "price": stock[n]} for n in sorted(numbers or stock)]

    def saved(self, name="out.jsonl"):
        return by_id(self.aro.records(name))

    def exported(self, *flags):
        return by_id(self._lines("export", *flags))

    def diff(self, *flags):
        return self._lines("diff", *flags)

    def changes(self, *flags):
        """The keys of the diff, by kind of change."""
        kinds = {}
        for row in self.diff(*flags):
            kinds.setdefault(row["change"], []).append(row["key"])
        return {kind: sorted(keys) for kind, keys in kinds.items()}

    def runs(self):
        """The verdict of each run that is kept, by number, newest first. One with no verdict is stopped."""
        table = self.aro("runs", "script.aro").stdout.lower()
        rows = re.findall(r"^\s*(\d+)\s(.*)", table, re.MULTILINE)
        ended = r"\b(?:complete|incomplete|suspect)\b"
        return {int(number): [*re.findall(ended, rest), "stopped"][0] for number, rest in rows}

    def items_asked(self):
        return sorted(filter(None, map(item_of, self.site.requests)))

    def _lines(self, command, *flags):
        out = self.aro(command, "script.aro", "-o", "-", *flags).stdout
        return [json.loads(line) for line in out.splitlines()]
