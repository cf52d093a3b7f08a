"""When a page counts as done, and what is read of it."""

import json
import time
from itertools import count

from tests.render.test_browser import app, in_chromium, read, script, temporary, why  # noqa: F401
from tests.support.command import entry
from tests.support.server import Reply, redirect

SLEEP = "const sleep = ms => new Promise(done => setTimeout(done, ms));"


def data(value):
    return Reply(json.dumps(value), headers={"Content-Type": "application/json"})


def late(code):
    """A page that looks whole before its code has called `show`."""
    return f"""<p id=p>early</p><script>{SLEEP}
        const show = () => p.textContent = "late";
        (async () => {{ {code} }})()</script>"""


@in_chromium
def test_a_page_is_read_when_its_scheduled_work_is_done(aro, serve):
    polls = count()
    scheduled = {
        "timer": "await sleep(900); await fetch('/data'); show()",
        "timers": "for (let n = 0; n < 4; n++) await sleep(100); show()",
        "chain": "for (const n of '12345') { await (await fetch('/?' + n)).json(); await sleep(200) } show()",
        "debounce": "let t; for (n of '123') { clearTimeout(t); t = setTimeout(show, 300); await sleep(50) }",
        "interval": "let n = 0; setInterval(() => ++n == 3 && show(), 100)",
        "frames": "for (let n = 0; n < 8; n++) await new Promise(requestAnimationFrame); show()",
        "messages": """const { port1, port2 } = new MessageChannel(); let n = 0;
            port1.onmessage = () => ++n < 200 ? port2.postMessage(0) : show(); port2.postMessage(0)""",
        "idle": "requestIdleCallback(show)",
        "visible": "onload = () => new IntersectionObserver(() => fetch('/data').then(show)).observe(p)",
        "import": "onload = () => import('/module.js').then(show)",
        "xhr": "const x = new XMLHttpRequest(); x.open('GET', '/slow'); x.onload = show; x.send()",
        "job": "while (await (await fetch('/status')).json() < 6) await sleep(250); show()",
        "digest": "await crypto.subtle.digest('SHA-256', new Uint8Array(3e7)); show()",
        "animation": "await p.animate({ opacity: [0, 1] }, 200).finished; show()",
        "spinner": "p.textContent = 'Loading…'; await sleep(2000); show()",
        "grows": "let n = 0; setInterval(() => ++n < 12 ? p.append(new Image()) : show(), 100)",
        # These never end.
        "clock": "show(); setInterval(() => document.title = Date.now(), 20)",
        "loop": "show(); for (;;) await new Promise(requestAnimationFrame)",
        "slow-poller": "show(); for (let n = 0; ; n++) { await fetch('/data?' + n); await sleep(1000) }",
        "poller": "show(); setInterval(() => fetch('/data?_=' + Date.now()), 200)",
    }
    pages = {f"/{name}": late(code) for name, code in scheduled.items()}
    others = {
        "/module.js": script("export const a = 1"),
        "/slow": lambda request: time.sleep(0.8) or "slow",
        "/status": lambda request: data(next(polls)),
        "*": data({}),
    }
    result = read(aro, serve(pages | others), reversed(pages))
    assert {path: text.split()[0][:4] for path, text in result.texts.items()} == dict.fromkeys(pages, "late")
    assert "still polling or growing (say what to wait for with wait-for): 1" in result.stderr


@in_chromium
def test_a_page_that_has_been_read_does_not_disturb_the_next(aro, serve):
    rude = """<p>rude<script>
        onbeforeunload = onpagehide = () => { for (;;); };
        setInterval(() => location = '/elsewhere', 1500);
        window.name = 'rude'</script>"""
    site = serve({"/rude": rude, "/next": app("return 'next' + window.name")})
    statements = f"""
        Request the <a> from "{site.url}/rude" with {{ wait-for: "p" }}.
        Sleep the <_pause> for 2 seconds.
        Request the <b> from "{site.url}/next" with {{ render: true }}.
    """
    assert "<p>next</p>" in aro.value(statements, "<b: body>")
    assert site.paths == ["/rude", "/next"]


@in_chromium
def test_open_shadow_roots_are_read_as_they_are_shown(aro, serve):
    page = """<x-card><b slot=title>Title</b><i slot=none>unseen</i>rest</x-card><script>
        customElements.define('x-card', class extends HTMLElement { constructor() { super();
            this.attachShadow({ mode: 'open' }).innerHTML = '<h2><slot name=title></slot></h2>'
                + '<x-inner><slot></slot></x-inner><slot name=price>free</slot>' } });
        customElements.define('x-inner', class extends HTMLElement { constructor() { super();
            this.attachShadow({ mode: 'open' }).innerHTML = '<p>[<slot></slot>]</p>' } })</script>"""
    site = serve({"/": page})
    body = aro.value(f'Request the <page> from "{site.url}/" with {{ render: true }}.', "<page: body>")
    assert '<x-card><h2><b slot="title">Title</b></h2><x-inner><p>[rest]</p></x-inner>free</x-card>' in body


@in_chromium
def test_hash_routes_are_pages_when_rendering(aro, serve):
    page = """<body><script>
        if (location.hash == '#/old') location.replace('#/about');
        document.body.innerHTML = `<h1>${location.hash}</h1><a href="#/">a</a><a href="#top">b</a>
            <a href="#/about">c</a><a href="/#!/item?id=1">d</a><a href="#/old">e</a><a href="/short">f</a>`
        </script>"""
    site = serve({"/": page, "/short": redirect("/#/long")})
    crawler = """
        (Start: Crawler takes <url>) { Crawl the <Page> from <url>. }
        (Save: Page Handler) {
            Parse the <seen: record> from the <response> with { view: "h1" }.
            Store { url: <response: url>, view: <seen: view> } into the <page-repository>.
            Follow the <Page> from the <response>.
        }"""
    aro.run(crawler, "--url", f"{site.url}/#/start", "--render", "-o", "out.jsonl")
    seen = sorted(
        (record["url"].removeprefix(f"{site.url}/"), record["view"] or "") for record in aro.records()
    )
    assert seen == [(route, route) for route in ("", "#!/item?id=1", "#/about", "#/long", "#/start")]
    assert set(site.paths) == {"/", "/short"}
    assert "handled" in why(aro, f"{site.url}/#/about")
    assert not [seen for seen in site.requests if "#" in (seen.headers["Referer"] or "")]

    statements = f"""
        Request the <a> from "{site.url}/#/about" with {{ render: true, query: {{ x: 1 }} }}.
        Request the <b> from "{site.url}/#/about"."""
    site.pages["/?x=1"] = page
    assert aro.value(statements, "[<a: url>, <b: url>]") == [f"{site.url}/?x=1#/about", f"{site.url}/"]


@in_chromium
def test_capture_and_the_remark_on_json(aro, serve):
    page = app("""await get('/menu.json');
        const [items] = await Promise.all([get('/api/items?page=1&token=hunter2'), get('/api/gone')]);
        return JSON.parse(items).map(item => item.name).join('</p><p>')""")
    items = [{"name": "Salt Road"}, {"name": "Winter Orchard"}]
    site = serve({"/": page, "/api/items?page=1&token=hunter2": data(items), "/menu.json": data(["Home"])})
    request = f'Request the <page> from "{site.url}/" with {{ capture: "/api/" }}.'
    assert aro.value(request, "<page: captured>") == [
        {"url": f"{site.url}/api/items?page=1&token=hunter2", "status": 200, "body": items},
        {"url": f"{site.url}/api/gone", "status": 404, "body": "not here"},
    ]

    handlers = """
        (Save: Shop Handler) {
            Parse the <names: select> from the <response> with "p".
            Store { names: <names> } into the <item-repository>.
        }
        (Note: Other Handler) { Store { seen: "some other words" } into the <word-repository>. }"""
    crawls = "".join(
        f'Crawl the <{kind}> from "{site.url}/" with {{ render: true }}.' for kind in ("Shop", "Other")
    )
    summary = aro.run(entry(crawls) + handlers).stderr
    assert summary.count("came from JSON") == 1
    assert f'(Request the <data> from "{site.url}/api/items?page=1&token=' in summary
    assert "That is one page of the list: repeat it with each `page`." in summary
    assert "hunter2" not in summary
