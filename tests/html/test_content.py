"""Each definition of a page's content, in each of its forms."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aro.extract.article import Article
from aro.html.content import main_text, readable
from aro.html.document import Document
from aro.html.markdown import MarkdownPage

STORY = "The ferry left at dawn, and the harbour was quiet for the first time since the storm had passed."


def article(html, field, main=True):
    return Article(Document(html), {}, main=main).field(field)


MARKDOWN = {
    "main element": lambda html: MarkdownPage(html, None).markdown,
    "whole page": lambda html: article(html, "markdown", main=False),
    "main content": lambda html: article(html, "markdown"),
}
TEXT = {
    "main element as text": lambda html: main_text(readable(Document(html)).root),
    "whole page as text": lambda html: article(html, "text", main=False),
    "main content as text": lambda html: article(html, "text"),
}
every_form = pytest.mark.parametrize("read", (MARKDOWN | TEXT).values(), ids=MARKDOWN | TEXT)


def boundary(number, fallback="<p>Loading...</p>"):
    return f'<!--$?--><template id="B:{number}"></template>{fallback}<!--/$-->'


def part(number, content):
    return f'<div hidden id="S:{number}">{content}</div>'


def words(text):
    return re.findall(r"\w+", text)


@every_form
@pytest.mark.parametrize(
    "html",
    [
        f"<main>{boundary(0)}<p>End</p></main>" + part(0, f"<p>{STORY}</p>"),
        "<main>Loading...</main>" + part(0, f"<p>{STORY}</p><p>End</p>"),
        boundary(0, "<main>Loading...</main>") + part(0, f"<main><p>{STORY}</p><p>End</p></main>"),
        f"<main>{boundary(0, '<!--$-->Wait<!--/$-->Loading')}</main>"
        + part(0, f'<template id="P:a"></template>{boundary(1)}')
        + part(1, "<p>End</p>")
        + part("a", f"<p>{STORY}</p>"),
        f"<main><p>{STORY}</p><table><tbody>{boundary(0, '<tr><td>Loading</tr>')}</table></main>"
        '<table hidden><tbody id="S:0"><tr><td>End</table>',
    ],
    ids=["boundary", "no template", "around main", "nested", "rows"],
)
def test_streamed_parts_replace_their_fallbacks(read, html):
    assert words(read(f"<body>{html}")) == words(f"{STORY} End")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_parts_that_name_each_other_are_never_repeated(targets):
    parts = "".join(part(n, f"<p>part{n}</p>{boundary(target, '')}") for n, target in enumerate(targets))
    found = words(MarkdownPage(f"<main>{boundary(0)}</main>{parts}", None).markdown)
    assert len(found) == len(set(found))


CODE = "if ready:\n    go(2)"
NUMBERED = {
    "gutter cell": f"<table><tr><td class=gutter><pre>1\n2</pre><td class=code><pre>{CODE}</pre></table>",
    "unnamed cell": f"<table><tr><td><pre><i>9</i><br><i>10</i></pre><td><div><pre>{CODE}</pre></table>",
    "cell of lines": "<table><tr><td class=gutter><div>1</div><div>2</div>"
    "<td><div><code>if ready:</code></div><div><code>&nbsp;&nbsp;&nbsp;&nbsp;go(2)</code></div></table>",
    "rows": "<table><tr><td class=line-number>1<td>if ready:<tr><td class=line-number>2<td>    go(2)</table>",
    "drawn rows": "<table><tr><td data-line-number=1><td>if ready:"
    "<tr><td data-line-number=2><td>    go(2)</table>",
    "table in the block": "<pre><code><table><tr><td class=gl><pre>1\n2</pre>"
    f"<td><pre>{CODE}</pre></table></code></pre>",
    "spans": "<pre><span class=linenos> 9</span>if ready:\n<span class=linenos>10</span>    go(2)</pre>",
    "unnamed spans": "<pre><code><b class=x>1</b>if ready:\n<b class=x>2</b>    go(2)</code></pre>",
    "sibling": f"<div><div><p>1<p>2</div><div><pre>{CODE}</pre></div></div>",
    "named sibling": f"<pre aria-hidden=true>1\n2</pre><pre>{CODE}</pre>",
    "after the block": f"<div><pre>{CODE}</pre><div class=line-numbers><i>1</i><br><i>2</i></div></div>",
    "first in the block": f"<pre><span class=line-numbers>1\n2\n</span><code>{CODE}</code></pre>",
}


@every_form
@pytest.mark.parametrize("code", NUMBERED.values(), ids=NUMBERED)
def test_code_is_one_block_without_its_line_numbers(read, code):
    found = read(f"<main><p>{STORY}</p>{code}</main>")
    assert words(found) == words(f"{STORY} {CODE}")
    if read in MARKDOWN.values():
        assert found == f"{STORY}\n\n```\n{CODE}\n```"


@pytest.mark.parametrize(
    "html",
    [
        "<p>It prints</p><pre>1\n2</pre><pre>a\nb</pre>",
        "<pre><span class=mi>1</span> apple\n<span class=mi>2</span> pear</pre>",
        "<pre><span class=x>1</span>,apple\n<span class=x>2</span>,pear</pre>",
        "<pre class=line-numbers><code class=line-numbers>1\n2</code></pre>",
        "<table><tr><td>1<td><code>EPERM</code><tr><td>2<td><code>ENOENT</code></table>",
        "<table><tr><td>1<td><pre>a\nb</pre><tr><td>2<td><pre>c</pre></table>",
        "<table class=no-gutters><tr><td>1<td>Ann<tr><td>2<td>Bo</table>",
        "<table><tr><td aria-hidden=true>1<td>Ann<tr><td aria-hidden=true>2<td>Bo</table>",
        "<pre>echo a\necho b</pre><div class=output>1<br>2</div>",
        "<div><h2>12</h2><pre>a\nb</pre></div>",
    ],
)
def test_numbers_that_are_content_stay(html):
    found = MarkdownPage(html, None).markdown
    assert "1" in found
    assert "2" in found


@every_form
@pytest.mark.parametrize(
    "control",
    [
        "<button>{}?</button>",
        "<h3><button><span>{}</span></button></h3>",
        "<button aria-expanded=true>{}</button>",
        "<button aria-expanded=true><span>{}</span><span>+</span></button>",
        "<div role=button>{}?</div>",
        "<h3><a href='#answer'>{}</a></h3>",
    ],
)
@pytest.mark.parametrize("styles", [0, 30], ids=["plain", "templated"])
def test_a_control_that_holds_content_is_kept(read, control, styles):
    menu = "".join(f"<div class=m{n}><a href=/{n}>Item {n}</a></div>" for n in range(styles))
    items = "".join(
        f"<div>{control.format(f'Sailing times {n}')}<div><p>{n}: {STORY} {STORY}</p></div></div>"
        for n in "123"
    )
    found = read(f"<header>{menu}</header><main><h1>Questions</h1>{items}</main>")
    assert re.findall(r"Sailing times (\d)", found) == list("123")


@pytest.mark.parametrize("main", [True, False])
@pytest.mark.parametrize("closed", ["hidden", "style='display: none'"])
def test_a_closed_answer_is_kept_with_its_question(main, closed):
    faq = f"<button aria-controls=a aria-expanded=false>When?</button><div id=a {closed}>At nine.</div>"
    assert article(f"<main><p>{STORY}</p>{faq}</main>", "text", main) == f"{STORY}\n\nWhen?\n\nAt nine."


def test_a_closed_panel_is_kept_if_a_heading_opens_it():
    faq = "<h3><button aria-expanded=false>Opening hours</button></h3><div hidden>From nine.</div>"
    assert article(f"<main><p>{STORY}</p>{faq}</main>", "text") == f"{STORY}\n\nOpening hours\n\nFrom nine."


def test_a_hidden_message_after_a_plain_button_is_left_out():
    share = "<h3><button>Share</button></h3><div hidden>Link copied!</div>"
    assert "copied" not in article(f"<main><p>{STORY}</p>{share}</main>", "text")


@pytest.mark.parametrize(
    ("panel", "is_kept"),
    [(f"<li><a href=/a>A ticket</a>. {STORY}", True), ("<li><a href=/a>A ticket</a><li>Maps", False)],
)
def test_a_closed_list_is_kept_unless_it_is_a_menu(panel, is_kept):
    faq = f"<button aria-controls=a>What to bring</button><ul id=a hidden>{panel}</ul>"
    assert ("A ticket" in article(f"<main><p>{STORY}</p><div>{faq}</div></main>", "text")) == is_kept


def test_a_title_may_start_as_a_command_does():
    faq = f"<h3><button aria-expanded=true>Open days</button></h3><p>{STORY}</p>"
    assert article(f"<main>{faq}</main>", "text") == f"Open days\n\n{STORY}"


def test_line_numbers_after_a_caption_are_dropped():
    html = f"<div><p>app.py</p><div class=line-numbers>1<br>2</div><pre>{CODE}</pre></div>"
    assert words(article(html, "text")) == words(f"app.py {CODE}")


@pytest.mark.parametrize(
    "button", ["<button>Copy</button>", "<button aria-expanded=false>Show more</button>"]
)
def test_a_command_is_left_out(button):
    assert article(f"<main><div>{button}<p>{STORY}</p></div></main>", "text") == STORY


@every_form
def test_declared_navigation_is_in_no_definition(read):
    assert read(f"<div role=navigation><nav>Index</nav></div><div role=main><p>{STORY}</p></div>") == STORY
