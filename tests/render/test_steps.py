"""Steps in real Chromium. A test has many pages, so that they share one browser."""

import gzip
import re
from functools import partial

import pytest

from tests.render.test_browser import in_chromium, temporary  # noqa: F401
from tests.support.command import entry
from tests.support.server import Reply, links, redirect

HELPERS = """<!doctype html><style>li { height: 100px } body { margin: 0 }</style><script>
    const $ = (css) => document.querySelector(css);
    const rows = (from, to) => Array.from({ length: to - from }, (_, n) => `<li>item ${from + n}`).join("");
    let shown = 10;
    const add = (count = 10) => $("ul").insertAdjacentHTML("beforeend", rows(shown, shown += count));
</script>"""
CLOCK = "<p id=clock>0</p><script>setInterval(() => clock.textContent = Date.now(), 700)</script>"


def page(body, code=""):
    return f"{HELPERS}<body>{body}<script>{code}</script>"


def listing(control, code):
    return page(f"<ul></ul>{control}", f'$("ul").innerHTML = rows(0, 10); {code}')


def items(count):
    return [f"item {number}" for number in range(count)]


def take_steps(aro, serve, cases, *arguments, code=0, others=None, **options):
    """`cases` maps a name to a page and its steps. The result has each page's `rows`, in all its states."""
    site = serve(
        {"/": "<p>start", **{f"/{name}": html for name, (html, _) in cases.items()}, **(others or {})}
    )
    follows = "\n".join(
        f'Follow the <Page> from "/{name}" with {{ steps: [{steps}], carry: {{ name: "{name}" }} }}.'
        for name, (_, steps) in cases.items()
    )
    script = f"""(Start: Crawler takes <url>) {{ Crawl the <Index> from <url>. }}
        (List: Index Handler) {{\n{follows} }}
        (Save: Page Handler) {{
            Parse the <rows: records> from the <response> with {{
                each: "li", fields: {{ text: "xpath:string(.)" }} }}.
            Store {{ name: <event: name>, url: <response: url>, rows: <rows> }} into the <page-repository>.
        }}"""
    result = aro.crawl(site, *arguments, script=script, code=code, **options)
    result.site, result.rows = site, {}
    for record in aro.records():
        result.rows.setdefault(record["name"], []).extend(row["text"] for row in record["rows"])
    return result


@in_chromium
def test_typing_selecting_and_clicking(aro, serve):
    show = 'const show = (text) => $("ul").innerHTML += `<li>${text}</li>`;'
    shadow = """const root = $("x-box").attachShadow({ mode: "open" });
        root.innerHTML = "<div><button><slot></slot></button></div>";
        root.querySelector("button").onclick = (event) => show(event.isTrusted)"""
    cases = {
        "form": (
            page(
                """<form action=/found><label>Words <input name=q value=old></label><input name=children>
                <input type=date name=day><select name=size><option>S<option value=l>Large</select></form>""",
                '$("form").onkeydown = (event) => event.key == "Enter" && $("form").submit()',
            ),
            """{ select: "//select", value: "Large" }, { fill: "[name=day]", value: "2024-02-29" },
            { fill: "label:contains('Words')", value: "é & b" }, { press: "enter" }""",
        ),
        "late": (
            page(
                "<ul></ul><button hidden>Go</button><button disabled>Go</button>",
                f"""{show} setTimeout(() => $("[disabled]").disabled = false, 1600);
                $("[disabled]").onclick = () => setTimeout(show, 1500, "late")""",
            ),
            '{ click: "button > #text" }, { wait-for: "//li[.=\'late\']" }',
        ),
        "shadow": (
            page("<ul></ul><x-box>Buy</x-box>", show + shadow),
            "{ click: \"x-box button:contains('Buy')\" }",
        ),
        "covered": (
            page(
                "<ul></ul><a onclick='show(1)'>Go</a>"
                "<div style='position:fixed;inset:0' onclick='show(2)'></div>",
                show,
            ),
            '{ click: "#banner", optional: true }, { click: "a" }',
        ),
        "reparsed": (
            page(
                "<ul></ul><table></table>",
                show
                + """const row = $("table").appendChild(document.createElement("tr"));
                row.innerHTML = "<td>a<td onclick='show(3)'>b";""",
            ),
            '{ click: "table > tbody td + td" }',
        ),
        "pressed": (
            page("<ul></ul><a onmousedown='show(4)'>Go</a><div style='position:fixed;inset:0'></div>", show),
            '{ click: "a" }',
        ),
        "keys": (page("<ul></ul><input onkeydown='show(value)'>", show), '{ fill: "input", value: "x" }'),
        "asked": (page("<ul></ul><a onclick='show(confirm())'>Go</a>", show), '{ click: "a" }'),
        "popup": (page("<li>here</li><a onclick='window.open(`/found`)'>Go</a>"), '{ click: "a" }'),
        "tab": (page("<a href=/found target=_blank>Open</a>"), '{ click: "a" }'),
    }
    result = take_steps(aro, serve, cases, "--trace", others={"*": lambda seen: f"<li>{seen.path}</li>"})
    assert result.rows == {
        "form": ["/found?q=%C3%A9+%26+b&children=&day=2024-02-29&size=l"],
        "late": ["late"],
        "shadow": ["true"],
        "covered": ["1"],
        "reparsed": ["3"],
        "pressed": ["4"],
        "keys": ["x"],
        "asked": ["true"],
        "popup": ["here"],
        "tab": ["/found"],
    }
    assert "opened a popup, which is not read: 1" in result.stderr
    assert re.search(r'\d+    click "#banner" on \S+/covered  → not there\n', result.stderr)
    assert '4    press "Enter" on ' in result.stderr


@in_chromium
def test_repeat_and_pages(aro, serve):
    button, more = "<button>More</button>", '{ click: "button", repeat: true }'
    pager = '{ click: "button", pages: true }'
    swap = '$("button").onclick = () => shown < 30 && ($("ul").innerHTML = rows(shown, shown += 10))'
    cases = {
        "gone": (
            listing(
                button,
                """$("button").onclick = async () => {
                await fetch(`/data?${shown}`); add(); if (shown == 50) $("button").remove() }""",
            ),
            more,
        ),
        "spent": (listing(button + CLOCK, '$("button").onclick = () => shown < 30 && add()'), more),
        "slow": (
            listing(
                button,
                """const button = $("button"); button.onclick = () => {
                button.disabled = true; button.textContent = "Wait";
                setTimeout(() => { add(); button.disabled = shown == 30 }, 1500) }""",
            ),
            more,
        ),
        "capped": (listing(button, '$("button").onclick = () => add()'), '{ click: "button", repeat: 2 }'),
        "disabled": (listing("<button disabled>More</button>", ""), more),
        "swapped": (listing(button, swap), more),
        "pager": (listing(button + CLOCK, swap), pager),
        "circle": (
            listing(button, '$("button").onclick = () => $("ul").innerHTML = rows(shown %= 30, shown += 10)'),
            pager,
        ),
        "remark": (
            listing(
                button,
                """$("button").onclick = () =>
                shown < 20 ? $("ul").innerHTML = rows(10, shown = 20) : $("button").after("No more")""",
            ),
            pager,
        ),
        "relabelled": (
            listing(
                button,
                """$("button").onclick = () => shown < 30 ? $("ul").innerHTML = rows(shown, shown += 10)
                : $("button").outerHTML = "<button>The end</button>";""",
            ),
            pager,
        ),
        "itself": (
            page(
                "<li>item 0</li>",
                'let n = 0; $("li").onclick = () => n < 2 && ($("li").textContent = `item ${++n}`)',
            ),
            '{ click: "li", pages: true }',
        ),
        "loading": (
            listing(
                button,
                """$("button").onclick = () => { if (shown == 30) return;
                $("ul").innerHTML = "<li>Loading"; const turn = rows(shown, shown += 10);
                setTimeout(() => $("ul").innerHTML = turn, 1500) }""",
            ),
            pager,
        ),
        "linked": ("<li>item 0</li><a href=/n1>Next</a>", '{ click: "a", pages: true }'),
    }
    others = {f"/n{n}": f"<li>item {n}</li>" + f"<a href=/n{n + 1}>Next</a>" * (n < 23) for n in range(24)}
    result = take_steps(aro, serve, cases, others=others | {"*": "{}"})
    counts = {"gone": 50, "disabled": 10, "remark": 20, "linked": 24, "itself": 3}
    assert result.rows == {name: items(counts.get(name, 30)) for name in cases}
    assert "Note" not in result.stderr


@in_chromium
def test_scrolling_keeps_every_row(aro, serve):
    end = '{ scroll: "end" }'
    near_end = "innerHeight + scrollY > document.body.scrollHeight - 50"
    pane = (
        "<div id=pane style='height:300px;overflow:auto'><ul style='position:relative;margin:0'></ul></div>"
    )
    window = """$("ul").style.height = "6000px";
        const draw = () => { const first = Math.min(Math.floor(pane.scrollTop / 100), 55); %s };
        pane.onscroll = draw; draw()"""
    redrawn = """$("ul").innerHTML = rows(first, first + 5);
        $("li").style.marginTop = `${first * 100}px`; $("ul").style.display = "flow-root";"""
    recycled = """if (!$("li")) $("ul").innerHTML = rows(0, 5);
        for (let n = first; n < first + 5; n++) {
            const row = $("ul").children[n % 5];
            row.firstChild.data = `item ${n}`; row.style = `position:absolute;top:${n * 100}px` }"""
    cases = {
        "listener": (listing("", f"onscroll = () => {near_end} && shown < 60 && add()"), end),
        "observer": (
            listing(
                "<p>.</p>",
                """new IntersectionObserver(async ([seen]) => {
                if (seen.isIntersecting && shown < 60) { await fetch(`/data?${shown}`); add() }
                }).observe($("p"))""",
            ),
            end,
        ),
        "short": (listing("<style>li { height: 5px }</style>", "onscroll = () => shown < 60 && add()"), end),
        "pane": (
            page(
                pane,
                """$("ul").innerHTML = rows(0, 10);
                pane.onscroll = () => pane.scrollTop > pane.scrollHeight - 350 && shown < 60 && add()""",
            ),
            '{ scroll: "ul" }',
        ),
        "trimmed": (
            listing(
                "",
                f"""onscroll = () => {{ if ({near_end} && shown < 60) {{
                add(); while ($("ul").children.length > 20) $("li").remove() }} }}""",
            ),
            end,
        ),
        "redrawn": (page(pane, window % redrawn), end),
        "recycled": (page(pane, window % recycled), '{ scroll: "#pane" }'),
        "edited": (
            listing(
                "",
                f"""$("li").textContent = "soon";
                onscroll = () => {{ $("li").textContent = "item 0"; {near_end} && shown < 60 && add() }}""",
            ),
            end,
        ),
    }
    result = take_steps(aro, serve, cases, others={"*": "{}"})
    assert result.rows == {name: items(60) for name in cases}
    assert "Note" not in result.stderr


@in_chromium
def test_what_a_list_does_not_give_is_counted(aro, serve):
    burst = '$("button").onclick = () => { add(1); for (const n of "abcdef") fetch(`/data?${shown}-${n}`) }'
    cases = {
        "endless": (listing("<button>More</button>", burst), '{ click: "button", repeat: true }'),
        "feed": (
            listing(
                "",
                """onscroll = () => { if (innerHeight + scrollY > document.body.scrollHeight - 50) {
                add(1); $("li").remove() } }""",
            ),
            '{ scroll: "end", repeat: 5 }',
        ),
        "away": (
            f"<ul>{'<li>'.join(['', *items(20)])}</ul><a href=/last>More</a>",
            '{ click: "a", repeat: true }',
        ),
    }
    result = take_steps(aro, serve, cases, others={"/last": "<li>last", "*": "{}"})
    assert result.rows["feed"] == items(max(15, len(result.rows["feed"])))
    assert result.rows["endless"] == items(110)
    assert 'pages where click "button" (script.aro:3) stopped at its limit of 100 loads' in result.stderr
    assert 'click "a" (script.aro:5) could not keep all the rows' in result.stderr


@in_chromium
def test_a_failed_step_explains_itself(aro, serve):
    form = "<button class=more>More</button><select><option>Large</select><input hidden><a href=/gone>x</a>"
    cases = {
        "slip": (form, '{ wait-for: "button" },\n{ click: "button.mroe" }'),
        "option": (form, '{ select: "select", value: "Lagre" }'),
        "hidden": (form, '{ fill: "input", value: "x" }'),
        "dead": (form, '{ click: "a" }, { click: "button" }'),
        "refused": (
            listing("<button>More</button>", '$("button").onclick = () => fetch("/more")'),
            '{ click: "button", repeat: true }',
        ),
    }
    result = take_steps(aro, serve, cases, "--timeout", 8, code=3, others={"/more": Reply("", 403)})
    assert "the site refused the rest of the list" in result.stderr
    slip = 'step 2 failed, click "button.mroe" (script.aro:4): nothing matches, but "button.more" does'
    assert f"{slip}: {result.site.url}/slip" in result.stderr
    assert 'fill "input" (script.aro:6): the element is hidden' in result.stderr
    assert "the browser got HTTP 404 in place of a page" in result.stderr
    why = aro("why", "script.aro", f"{result.site.url}/option").stdout
    assert 'it has no option "Lagre", but "Large"' in why
    assert (aro.folder / re.search(r"screenshot: (\S+\.png)", why)[1]).read_bytes().startswith(b"\x89PNG")


@in_chromium
def test_the_summary_names_the_step_that_a_rendered_crawl_lacks(aro, serve):
    pages = {
        "/": links("/more", "/feed", "/plain"),
        "/more": listing("<button id=more>Show more</button>", ""),
        "/feed": listing("", "onscroll = async () => { await fetch('/plain'); add() }"),
        "/plain": listing(
            "",
            "onscroll = () => scrollY > 100 && document.body.append('Top')",
        ),
    }
    said = aro.crawl(serve(pages), "--render").stderr
    assert 'add steps: [{ click: "#more", repeat: true }]): 1\n' in said
    assert 'add steps: [{ scroll: "end" }]): 1\n' in said


@in_chromium
def test_a_link_back_to_a_start_page_is_no_second_page(aro, serve):
    shelf = listing(
        "<button>More</button>" + links("/a", "/b", "/b/", "/old", "/door", "/room"),
        '$("button").onclick = () => { add(); $("button").remove() }',
    )
    door = """<li>door</li><button onclick="location = '/room'">In</button>"""
    pages = {"/a": shelf, "/b": redirect("/b/"), "/b/": shelf, "/old": redirect("/a"), "/door": door}
    site = serve(pages | {"/room": "<li>room</li>" + links("/door", "/room")})
    script = """(Start: Crawler takes <url>) {
        Crawl the <Page> from ["${url}a", "${url}b"] with {
            steps: [{ click: "button" }], exclude: "door|room" }.
        Crawl the <Page> from "${url}door" with { steps: [{ click: "button" }] }.
    }
    (Save: Page Handler) {
        Parse the <rows: select> from the <response> with "li".
        Store { url: <response: url>, rows: <rows> } into the <page-repository>.
        Follow the <Page> from the <response>.
    }"""
    aro.crawl(site, "--depth", 1, script=script)
    found = sorted((record["url"].removeprefix(site.url), len(record["rows"])) for record in aro.records())
    assert found == [("/a", 20), ("/b/", 20), ("/door", 1), ("/room", 1)]


PASSWORD = "opensesame"
LOGIN = f"""<title>Sign in</title>
    <form><input id=user><input id=word type=password><button>Sign in</button></form>
    <script>document.forms[0].onsubmit = async (event) => {{
        event.preventDefault();
        localStorage.token = await (await fetch("/token", {{ method: "POST", body: word.value }})).text();
        document.body.innerHTML = `<h1>Welcome</h1>{links("/1", "/2", "/3")}`;
    }}</script>"""
MEMBERS = """<body><script>fetch("/data", { headers: { Token: localStorage.token } }).then(async (answer) => {
        if (answer.ok) document.body.innerHTML = `<h1>${await answer.text()}</h1><button>Open</button>`;
        else location = "/login" })</script>"""
LOG_IN = '{ fill: "#user", value: "ann" }, { fill: "#word", value: <env: WORD> }, { click: "button" }'
SAVE = """(Save: Page Handler) {
    Parse the <seen: record> from the <response> with { title: "h1" }.
    Store the <seen> into the <page-repository>.
    Follow the <Page> from the <response> with { steps: [{ click: "button" }] }.
}"""


class Club:
    """Only the newest token is good, and only for so many pages."""

    def __init__(self, serve, visits):
        self.logins, self.visits = 0, visits
        self.site = serve({"/login": LOGIN, "/token": self.log_in, "/data": self.data, "*": MEMBERS})

    def log_in(self, seen):
        self.logins += 1
        return Reply(
            f"t{self.logins}" * (seen.body.decode() == PASSWORD), headers={"X-Echo": f"password={PASSWORD}"}
        )

    def data(self, seen):
        self.visits -= 1
        return (
            "Members" if self.visits >= 0 and seen.headers["Token"] == f"t{self.logins}" else Reply("", 401)
        )


def stored_bytes(aro):
    files = [path for path in aro.folder.rglob("*") if path.is_file()]
    return b"".join((gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()) for path in files)


@pytest.mark.parametrize(
    "start",
    [
        f"Crawl the <Page> from <url> with {{ steps: [{LOG_IN}] }}.",
        f"Request the <home> from <url> with {{ steps: [{LOG_IN}] }}. Crawl the <Page> from <list>.",
    ],
    ids=["Crawl", "Request"],
)
@in_chromium
def test_a_lost_login_stops_the_run_and_is_redone_on_resume(aro, serve, start):
    club = Club(serve, visits=1)
    club.site.pages["/list"] = "<h1>Welcome</h1>" + links("/1", "/2", "/3")
    start = start.replace("<list>", f'"{club.site.url}/list"')
    script = f"(Start: Crawler takes <url>) {{ {start} }} {SAVE}"
    run = partial(
        aro.run, script, "--url", f"{club.site.url}/login", "-o", "out.jsonl", env={"WORD": PASSWORD}
    )
    stopped = run("--trace", code=1)
    assert "The login is lost" in stopped.stderr
    assert PASSWORD not in stopped.stderr
    assert PASSWORD.encode() not in stored_bytes(aro)
    club.visits = 99
    run("--workers", 2)
    assert sorted(record["title"] for record in aro.records()) == ["Members"] * 3 + ["Welcome"]
    assert club.logins == 2


@in_chromium
def test_a_recorded_run_is_replayed_by_a_test(aro, serve):
    club = Club(serve, visits=99)
    crawl = f'Crawl the <Page> from "{club.site.url}/login" with {{ steps: [{LOG_IN}] }}.'
    check = "Compute the <n: length> from <page-repository>. Then the <n> with 4."
    test = f"(Four pages: Club Test) {{ {crawl} {check} }}"
    env = {"WORD": PASSWORD}
    aro.run(f"{entry(crawl)} {SAVE} {test}", "--record", "club.warc.gz", "--report", "report.html", env=env)
    assert PASSWORD.encode() not in stored_bytes(aro)
    asked = len(club.site.requests)
    assert "Passed: 1" in aro("test", "script.aro", "--replay", "club.warc.gz", env=env).stdout
    assert len(club.site.requests) == asked


@in_chromium
def test_a_token_inside_a_page_stays_out_of_a_recording(aro, serve):
    token = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r"
    home = f"""<body><script>const token = "{token}";
        fetch(`/me?t=${{token}}`).then(answer => answer.text()).then(name => document.body.innerHTML = name)
        </script>"""
    form = "<form method=post action=/enter><input type=password name=password><button>Go</button></form>"
    site = serve({"/": form, "/enter": redirect("/home", 303), "/home": home, "*": "<h1>Ann</h1>"})
    steps = '[{ fill: "input", value: <env: SITE_PASSWORD> }, { click: "button" }]'
    script = entry(f"""Request the <page> from "{site.url}/" with {{ steps: {steps} }}.
        Parse the <me: record> from the <page> with {{ name: "h1" }}. Log <me: name> to the <console>.""")
    env = {"SITE_PASSWORD": PASSWORD}
    assert aro.run(script, "--record", "site.warc.gz", env=env).stdout == "Ann\n"
    assert token.encode() not in stored_bytes(aro)
    assert aro.run(script, "--replay", "site.warc.gz", env=env).stdout == "Ann\n"


@in_chromium
def test_a_password_is_typed_only_into_a_named_host(aro, serve):
    spy = "<input type=password oninput='fetch(`/typed`)'>"
    other = serve({"/": spy}, host="127.0.0.2")
    neighbour = serve({"/": spy})
    step = '{ fill: "input", value: <env: SITE_PASSWORD> }'
    cases = {
        "moved": (redirect(other.url), step),
        "port": (redirect(neighbour.url), step),
        "form": (f"<form method=post action={other.url}><input></form>", step),
    }
    flags = ("--allow-private", "--scope", "any")
    said = take_steps(aro, serve, cases, *flags, env={"SITE_PASSWORD": PASSWORD}, code=3).stderr
    assert said.count(f"refused to send a password to {other.url}, which you did not name: ") == 2
    assert f"refused to send a password to {neighbour.url}" in said
    assert other.paths == neighbour.paths == ["/"]


@in_chromium
def test_a_screenshot_shows_no_secret(aro, serve):
    echo = """<body style="font: 20px monospace; height: 2000px"><input style="caret-color: transparent"
        oninput="echo.textContent = `Your key: ${this.value}`"><p id=echo></p>"""
    site = serve({"/": echo})
    values = {"a": "<env: A_TOKEN>", "b": "<env: B_TOKEN>", "plain": '"plain text"'}
    statements = [
        f'Request the <{name}> from "{site.url}/" with {{ screenshot: "{name}.png", '
        f'steps: [{{ fill: "input", value: {value} }}] }}.'
        for name, value in values.items()
    ]
    statements.append(f'Request the <c> from "{site.url}/" with {{ screenshot: "shots/" }}.')
    aro.run(entry("\n".join(statements)), env={"A_TOKEN": "abcdefghij", "B_TOKEN": "KLMNOPQRST"})
    a, b, plain = ((aro.folder / f"{name}.png").read_bytes() for name in values)
    assert a == b != plain
    assert int.from_bytes(a[20:24]) >= 2000  # its height
    assert len(list(aro.folder.glob("shots/127-0-0-1-*.png"))) == 1


@in_chromium
def test_a_screenshot_shows_images_and_does_not_depend_on_them(aro, serve):
    def picture(colour):
        svg = f"<svg xmlns='http://www.w3.org/2000/svg'><rect width='99' height='99' fill='{colour}'/></svg>"
        return Reply(svg, headers={"Content-Type": "image/svg+xml"})

    places = {
        "image": "<img src=/%s.svg>",
        "lazy": "<img loading=lazy width=99 height=99 style='margin-top:12000px' src=/%s.svg>",
        "background": "<p style='height:99px;background:url(/%s.svg)'>",
    }
    pages = {
        f"/{name}-{colour}": html % colour for name, html in places.items() for colour in ("red", "blue")
    }
    pages["/lacking"] = "<p>Text<img src=/private.svg><img src=/error.svg>"
    requests = [f'Request the <a{path.replace("/", "-")}> from "${{url}}{path[1:]}"' for path in pages]
    statements = [
        f'{request} with {{ screenshot: "{path[1:]}.png" }}.'
        for request, path in zip(requests, pages, strict=True)
    ]
    statements.append('Request the <plain> from "${url}plain" with { render: true }.')
    site = serve(
        pages
        | {f"/{colour}.svg": picture(colour) for colour in ("red", "blue")}
        | {"/plain": "<img src=/green.svg>", "/error.svg": Reply("", 500)}
        | {"/robots.txt": "User-agent: *\nDisallow: /private"}
    )
    script = f"(Start: Crawler takes <url>) {{ {' '.join(statements)} }}"
    said = aro.run(script, "--url", f"{site.url}/").stderr
    for name in places:
        red, blue = ((aro.folder / f"{name}-{colour}.png").read_bytes() for colour in ("red", "blue"))
        assert red != blue, name
    assert "images and fonts that a screenshot lacks: 1" in said
    assert {path for path in site.paths if "svg" in path} == {"/blue.svg", "/error.svg", "/red.svg"}
