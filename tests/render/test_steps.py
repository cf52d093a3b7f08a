"""Steps in real Chromium. A test has many pages, so that they share one browser."""

import json
import re

from tests.render.test_browser import in_chromium, temporary  # noqa: F401
from tests.support.command import entry
from tests.support.server import Reply, redirect

HELPERS = """<!doctype html><style>li { height: 100px } body { margin: 0 }</style><script>
    const $ = (css) => document.querySelector(css);
    const rows = (from, to) => Array.from({ length: to - from }, (_, n) => `<li>item ${from + n}</li>`).join("");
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
        f'Follow the <Page> from "{site.url}/{name}" with {{ steps: [{steps}], carry: {{ name: "{name}" }} }}.'
        for name, (_, steps) in cases.items()
    )
    script = f"""(Start: Crawler takes <url>) {{ Crawl the <Index> from <url>. }}
        (List: Index Handler) {{\n{follows} }}
        (Save: Page Handler) {{
            Parse the <rows: records> from the <response> with {{ each: "li", fields: {{ text: "xpath:string(.)" }} }}.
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
                "<ul></ul><a onclick='show(1)'>Go</a><div style='position:fixed;inset:0' onclick='show(2)'></div>",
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
        "tab": (page("<a href=/found target=_blank>Open</a>"), '{ click: "a" }'),
    }
    result = take_steps(aro, serve, cases, "--trace", others={"*": lambda seen: f"<li>{seen.path}</li>"})
    assert result.rows == {
        "form": ["/found?q=%C3%A9+%26+b&children=&day=2024-02-29&size=l"],
        "late": ["late"],
        "shadow": ["true"],
        "covered": ["1"],
        "reparsed": ["3"],
        "tab": ["/found"],
    }
    assert re.search(r'\d+    click "#banner"  → not there\n', result.stderr)
    assert '4    press "Enter"\n' in result.stderr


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
                '$("button").onclick = () => shown < 20 ? $("ul").innerHTML = rows(10, shown = 20) : $("button").after("No more")',
            ),
            pager,
        ),
        "linked": ("<li>item 0</li><a href=/n1>Next</a>", '{ click: "a", pages: true }'),
    }
    others = {f"/n{n}": f"<li>item {n}</li>" + f"<a href=/n{n + 1}>Next</a>" * (n < 23) for n in range(24)}
    result = take_steps(aro, serve, cases, others=others | {"*": "{}"})
    counts = {"gone": 50, "disabled": 10, "remark": 20, "linked": 24}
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
    redrawn = '$("ul").innerHTML = rows(first, first + 5); $("li").style.marginTop = `${first * 100}px`; $("ul").style.display = "flow-root"'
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
                if (seen.isIntersecting && shown < 60) { await fetch(`/data?${shown}`); add() } }).observe($("p"))""",
            ),
            end,
        ),
        "short": (listing("<style>li { height: 5px }</style>", "onscroll = () => shown < 60 && add()"), end),
        "pane": (
            page(
                pane,
                '$("ul").innerHTML = rows(0, 10); pane.onscroll = () => pane.scrollTop > pane.scrollHeight - 350 && shown < 60 && add()',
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
        "away": (
            f"<ul>{'<li>'.join(['', *items(20)])}</ul><a href=/last>More</a>",
            '{ click: "a", repeat: true }',
        ),
    }
    result = take_steps(aro, serve, cases, others={"/last": "<li>last", "*": "{}"})
    assert result.rows["endless"] == items(110)
    assert 'pages where click "button" (script.aro:3) stopped at its limit of 100 loads' in result.stderr
    assert 'click "a" (script.aro:4) could not keep all the rows' in result.stderr


@in_chromium
def test_a_failed_step_explains_itself(aro, serve):
    form = "<button class=more>More</button><select><option>Large</select><input hidden><a href=/gone>x</a>"
    cases = {
        "slip": (form, '{ wait-for: "button" },\n{ click: "button.mroe" }'),
        "option": (form, '{ select: "select", value: "Lagre" }'),
        "hidden": (form, '{ fill: "input", value: "x" }'),
        "dead": (form, '{ click: "a" }, { click: "button" }'),
    }
    result = take_steps(aro, serve, cases, "--timeout", 8, code=3)
    slip = 'step 2 failed, click "button.mroe" (script.aro:4): nothing matches, but "button.more" does'
    assert f"{slip}: {result.site.url}/slip" in result.stderr
    assert 'fill "input" (script.aro:6): the element is hidden' in result.stderr
    assert "the browser got HTTP 404 in place of a page" in result.stderr
    why = aro("why", "script.aro", f"{result.site.url}/option").stdout
    assert 'it has no option "Lagre", but "Large"' in why
    assert (aro.folder / re.search(r"screenshot: (\S+\.png)", why)[1]).read_bytes().startswith(b"\x89PNG")
