"""One session for a run: cookies and storage, in every tab and worker, and after a crash."""

import json
import os
import signal
from contextlib import suppress
from itertools import count

from tests.render.test_browser import app, in_chromium, processes, temporary  # noqa: F401
from tests.support.command import entry
from tests.support.server import Reply, links

DATABASE = """const opening = indexedDB.open('app');
    opening.onupgradeneeded = () => opening.result.createObjectStore('auth');
    await new Promise(done => opening.onsuccess = done);
    const auth = opening.result.transaction('auth', 'readwrite').objectStore('auth');
    const result = request => new Promise(done => request.onsuccess = () => done(request.result));"""


def jar(request):
    return " ".join(sorted((request.headers["Cookie"] or "none").split("; ")))


@in_chromium
def test_a_login_reaches_every_worker_and_survives_a_killed_browser(aro, serve):
    login = app(f"""{DATABASE} await result(auth.put('in-database', 'token'));
        localStorage.token = 'in-local'; localStorage.old = 1; sessionStorage.token = 'in-session';
        document.cookie = 'script=1'; document.cookie = 'gone=; max-age=0'; location = '/home'""")
    page = app(f"""{DATABASE} const token = await result(auth.get('token'));
        return [token, localStorage.token, localStorage.old, sessionStorage.token, document.cookie,
            await get('/jar')].join('|')""")
    visits = count()

    def kill_once(request):
        for process in processes(b"--remote-debugging-pipe") if next(visits) == 3 else ():
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        return jar(request)

    site = serve(
        {
            "/login": Reply(login, headers={"Set-Cookie": ["server=1; HttpOnly", "gone=1"]}),
            "/home": app("delete localStorage.old; return 'home'"),
            "/": links(*(f"/{number}" for number in range(12))),
            "/jar": kill_once,
            "/plain": jar,
            "*": page,
        }
    )
    script = """
        (Start: Crawler takes <url>) {
            Request the <_login> from "${url}login" with { render: true }.
            Request the <plain> from "${url}plain".
            Log <plain: body> to the <console>.
            Crawl the <Index> from <url>.
        }
        (List: Index Handler) { Follow the <Page> from the <response> with { render: true }. }
        (Save: Page Handler) {
            Parse the <seen: record> from the <response> with { text: "p" }.
            Store <seen> into the <page-repository>.
        }"""
    result = aro.run(script, "--url", f"{site.url}/", "--workers", 2, "-o", "out.jsonl")
    assert result.stdout.strip().endswith("script=1 server=1")
    assert aro.records() == [{"text": "in-database|in-local||in-session|script=1|script=1 server=1"}] * 12
    assert next(visits) > 12


@in_chromium
def test_pages_that_are_open_at_once_keep_their_own_storage(aro, serve):
    page = app("""localStorage.page = location.pathname;
        await new Promise(done => setTimeout(done, 300)); return localStorage.page""")
    site = serve({"*": page})
    starts = json.dumps([f"{site.url}/{n}" for n in range(6)])
    script = f"""
        (Start: Crawler) {{ Crawl the <Page> from {starts} with {{ render: true }}. }}
        (Save: Page Handler) {{
            Parse the <seen: record> from the <response> with {{ text: "p" }}.
            Store <seen> into the <page-repository>.
        }}"""
    aro.run(script, "-o", "out.jsonl")
    assert sorted(record["text"] for record in aro.records()) == [f"/{n}" for n in range(6)]


@in_chromium
def test_sibling_hosts_get_the_cookies_that_a_browser_gives_them(aro, serve):
    def api(*cookies):
        allowed = {
            "Access-Control-Allow-Origin": "http://www.shop.test",
            "Access-Control-Allow-Credentials": "true",
        }
        return lambda request: Reply(jar(request), headers=allowed | {"Set-Cookie": list(cookies)})

    page = app("""const included = { credentials: 'include' };
        return [await get('http://api.shop.test/ignored'), await get('http://api.shop.test/login', included),
            await get('http://api.shop.test/', included), await get('http://other.test/', included)
        ].join('|')""")
    proxy = serve(
        {
            "http://www.shop.test/login": api(
                "host=1", "site=1; Domain=shop.test; SameSite=Strict; HttpOnly"
            ),
            "http://www.shop.test/": page,
            "http://api.shop.test/ignored": api("ignored=1"),
            "http://api.shop.test/login": api("api=1"),
            "http://api.shop.test/": api(),
            "http://other.test/": api("other=1"),
        }
    )
    statements = """
        Request the <_login> from "http://www.shop.test/login".
        Request the <_other> from "http://other.test/".
        Request the <page> from "http://www.shop.test/" with { render: true }.
        Parse the <seen: select> from <page> with "p".
        Request the <plain> from "http://api.shop.test/".
    """
    seen = aro.value(statements, "[<seen>, <plain: body>]", "--proxy", proxy.url)
    assert seen == [["none|site=1|api=1 site=1|none"], "api=1 site=1"]


@in_chromium
def test_a_resumed_run_has_its_token_and_its_captured_answers_and_the_state_has_no_secret(aro, serve):
    login = app("""localStorage.token = 'tok' + 'en-1'; document.cookie = 'key=' + await get('/key');
        return 'in'""")
    site = serve(
        {
            "/login": login,
            "/key": "hunter2hunter2",
            "/list": app("return get('/api')"),
            "/api": "listed",
            "/private": app("return localStorage.token"),
            "/flaky": Reply("down", 503),
        }
    )
    script = entry(f"""
        Log <env: SITE_PASSWORD> to the <console>.
        Store "one" into the <item-repository>.
        Request the <_login> from "{site.url}/login" with {{ render: true }}.
        Request the <list> from "{site.url}/list" with {{ capture: "/api" }}.
        Request the <flaky> from "{site.url}/flaky" with {{ retries: 0 }}.
        Log <flaky: body> to the <console>.
        Request the <private> from "{site.url}/private" with {{ render: true }}.
        Log [<list: captured>, <private: body>] to the <console>.
    """)
    env = {"SITE_PASSWORD": "hunter2hunter2"}
    aro.run(script, env=env, code=1)
    state = b"".join(path.read_bytes() for path in (aro.folder / ".aro").rglob("*") if path.is_file())
    assert b"listed" in state
    assert b"hunter2" not in state
    assert b"token-1" not in state

    site.pages["/flaky"] = "up"
    shown = aro.run(script, env=env).stdout
    assert "listed" in shown
    assert "<p>token-1</p>" in shown
    assert [len(site.asked(path)) for path in ("/login", "/list")] == [2, 1]
