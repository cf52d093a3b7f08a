import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.html.document import Document
from aro.render.locating import locate

pytest.importorskip("quickjs")
from aro.render.scripts import run_scripts


def run(*sources, wait=0):
    """What stands after each script, and the count of failures."""
    page = "".join(f"<script>{source}</script>|" for source in sources)
    html, failed = run_scripts(page, "https://example.com:8443/a?b=1", wait)
    return re.sub(r"<script>.*?</script>", "", html, flags=re.S).split("|")[:-1], failed


def test_scripts_share_a_global_and_write_where_they_stand():
    assert run(
        "let n = 1; function w(x) { document.write(x) } // no line end",
        "w(++n); document.writeln('a', 'b')",
        "w(location.host + location.search + (window === self))",
        "w('é\\ud800')",
    ) == (["", "2ab\n", "example.com:8443?b=1true", "é\ufffd"], 0)


def test_only_live_inline_classic_scripts_run_and_the_rest_of_the_source_stays():
    code = "document.write('x')"
    idle = f"""\r\n<!-- <script>{code}</script> --><textarea><script>{code}</script></textarea>
        <template><script>{code}</script></template><noscript><script>{code}</script></noscript>
        <script src=a.js>{code}</script><script type=module>{code}</script><P title="<script>">
        <script type="application/ld+json">{{"a": 1}}</script><script language=vbscript>{code}</script>"""
    live = "<SCRIPT type=' text/JavaScript' id='>'>\r\n\r\ndocument.write('<script '.length)</SCRIPT >"
    assert run_scripts(f"{idle}{live}end", None, 0) == (f"{idle}{live}8end", 0)


def test_timers_promises_and_listeners_go_by_a_virtual_clock():
    assert run(
        "var w = document.write, t0 = Date.now(); setTimeout(w, 60000, 'last'); setTimeout(w, 60001, 'late')",
        "let i = setInterval(() => { w(performance.now() + ' ');"
        "if (new Date - t0 > 250) clearInterval(i) }, 100)",
        "clearTimeout(setTimeout(w, 1, 'no')); setTimeout('w(`text`)')",
        "(async () => { await 0; w('a');"
        "await new Promise(done => setTimeout(done, 500)); w(Date.now() - t0) })()",
        "onload = () => w('L'); document.addEventListener('DOMContentLoaded', () => w(document.readyState))",
        wait=60000,
    ) == (["last", "100 200 300 ", "text", "a500", "interactiveL"], 0)
    assert run("(function again() { setTimeout(again) })(); setInterval(() => {}); document.write(1)") == (
        ["1"],
        0,
    )


@pytest.mark.parametrize(
    "bad",
    [
        "document.write('half'); setTimeout(() => document.write('later')); missing()",
        "syntax error",
        "for (;;) try { for (;;); } catch {}",
        "(function again() { Promise.resolve().then(again) })()",
        "setTimeout(() => Array.prototype.reverse.call({ length: 2 ** 50 }))",
        "(function deeper() { deeper() })()",
        "var hoard = []; for (;;) hoard.push(new Uint8Array(1e6))",
        "for (;;) document.write('x'.repeat(1e5))",
        "setInterval(() => { throw 1 })",
    ],
)
def test_a_bad_script_costs_only_itself(bad):
    assert run("document.write('a')", bad, "setTimeout(() => document.write('b'))") == (["a", "", "b"], 1)


def test_a_page_has_one_budget_of_time(monkeypatch):
    monkeypatch.setattr("aro.render.scripts.PAGE_SECONDS", 2)
    assert run("document.write('a')", *["for (;;);"] * 50) == (["a", *[""] * 50], 50)


def test_there_is_no_way_out():
    names = "[typeof fetch, typeof XMLHttpRequest, typeof std, typeof os, typeof require]"
    load = "import('qjs:std').then(() => document.write('loaded'), () => document.write('refused'))"
    assert run(f"document.write(new Set({names}).size, typeof os)", load) == (["1undefined", "refused"], 0)


PIECES = [
    "<iframe>",
    "<iframe a='</iframe>'>",
    "</iframe>",
    "<!--",
    "-->",
    "<table>",
    "<p>",
    "x",
    "\r\n",
    "<svg>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_elements_are_located_as_the_parser_sees_them(html):
    found, _ = locate(html, None, "iframe")
    assert len(found) == len(Document(html).root.css("iframe:not(svg *)"))
    assert all(html.startswith("<iframe", frame.start) for frame in found)
    edges = [edge for frame in found for edge in (frame.start, frame.end)]
    assert edges == sorted(edges)
