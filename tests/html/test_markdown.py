import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aro.html.document import Document
from aro.html.markdown import to_markdown
from aro.html.text import text_of

PAGE = "https://example.com/docs/guide/page.html"
render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def convert(html, base=None):
    return to_markdown(Document(html).root, base)


def cells(html):
    rows = Document(render(convert(html))).root.css("tr")
    return [[text_of(cell) for cell in row.iter()] for row in rows]


@pytest.mark.parametrize(
    "html",
    [
        "<pre><code>a\n```\nb\n</code></pre>",
        "<p><code>a`b</code></p>",
        '<p><a href="https://example.com/step1)">range [0, 9)</a></p>',
        '<p><strong>Read the <a href="/t">terms</a> first</strong></p>',
        '<p><a href="https://example.com/j"><strong>Join</strong></a></p>',
        "<p>re<strong>use</strong>d, <em>twice</em>:</p>",
        "<p><code>&lt;em&gt;a&lt;/em&gt; &amp;#160;</code> &lt;em&gt;b&lt;/em&gt;</p>",
    ],
)
def test_round_trip(html):
    assert render(convert(html)).strip() == html


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<pre><span>if x:</span>\n<span>    y_1 = 2*3</span></pre>", "```\nif x:\n    y_1 = 2*3\n```"),
        ('<pre><code class="hljs lang-js">x</code></pre>', "```js\nx\n```"),
        ('<div class="highlight-c"><div class="highlight"><pre>x</pre></div></div>', "```c\nx\n```"),
        ("<code><a href=/f>f()</a></code>", "[`f()`](/f)"),
        ("<b>Note<br></b>text", "**Note**  \ntext"),
        ("<ul><li>Fruit</li><ul><li>Fig</li></ul></ul>", "- Fruit\n  - Fig"),
        ("<ol start=3><li>c<li value=9>i<li>j</ol>", "3. c\n9. i\n10. j"),
        ("<dl><dt><b>Tea</b><dd><p>Hot</dl>", "**Tea**\n\n: Hot"),
        ("a<script>s</script><noscript>n</noscript><svg><text>t</text></svg><canvas>c</canvas>", "a"),
        ("<table><tr><td><h1>Top</h1><td><table><td>Inner</table></table>", "# Top\n\nInner"),
        ("<h1>1.&nbsp;A</h1><p>&nbsp;<p>b", "# 1.\xa0A\n\nb"),
        ('a<b>"b"</b>c <i>d</i>', 'a"**b**"c *d*'),
        ("<b>Tip.&nbsp;</b> <i>d</i>", "**Tip.**\xa0 *d*"),
        ("<frameset></frameset>", ""),
        ("<p>one<br><br><br>two</p>", "one\n\ntwo"),
        ("<p><span>one<br><br>two</span></p>", "one\n\ntwo"),
        ("<b>one<br><br>two</b>", "**one  \ntwo**"),
        ("<del>£20</del> <ins>£15</ins> <s>£9</s>", "~~£20~~ £15 ~~£9~~"),
        ("雨。<b>「重要」</b>です。これは<b>注意：</b>雪", "雨。「**重要**」です。これは**注意**：雪"),
        ("a<a href=/z> </a>b", "a b"),
        ("<pre><code data-lang=go>x</code></pre>", "```go\nx\n```"),
        ("<pre lang=ruby>x</pre>", "```ruby\nx\n```"),
        ("<div lang=sv><pre lang=en-GB data-lang='a`b'>x</pre></div>", "```\nx\n```"),
        ("<div class=sourceCode><pre class='sourceCode haskell'>x</pre></div>", "```haskell\nx\n```"),
        ("<pre class='brush: python; gutter: false'>x</pre>", "```python\nx\n```"),
        pytest.param("<section>" * 3000 + "end", "end", id="deep"),
    ],
)
def test_markdown(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<th>Cmd<th>Use<tr><td><code>ls|wc</code><td>count", [["Cmd", "Use"], ["ls|wc", "count"]]),
        ("<th>A<tr><td><p>one</p><p>two</p>", [["A"], ["one two"]]),
        ("<th>Z<th>T<tr><td rowspan=2>N<td>Ash<tr><td>Elm", [["Z", "T"], ["N", "Ash"], ["", "Elm"]]),
        (
            "<th colspan=2>A<th>B<tr><td>1<td>2<td>3<tr><td>4",
            [["A", "", "B"], ["1", "2", "3"], ["4", "", ""]],
        ),
        ("<td>a<td>b", [["", ""], ["a", "b"]]),
    ],
)
def test_tables_keep_their_columns(rows, expected):
    assert "<" not in convert(f"<table>{rows}</table>")
    assert cells(f"<table>{rows}</table>") == expected


def test_huge_spans_do_not_blow_up():
    assert len(convert("<table>" + "<tr><td colspan=1000 rowspan=0>a" * 200)) < 1000


def test_targets_are_absolute_only_with_a_base():
    html = '<img alt="map" src="/i/site plan.png"> <a href="../x">x</a> <a href="javascript:go()">y</a>'
    assert (
        convert(html, PAGE)
        == "![map](https://example.com/i/site%20plan.png) [x](https://example.com/docs/x) y"
    )
    assert "[x](../x)" in convert(html)


def test_any_element_converts_and_the_page_is_left_alone():
    root = Document("<table><tr><td colspan=2><a href=a>a</a><script>s</script><td>b</table><dl><dt>c").root
    before = root.html
    for element in root.css("table, table *:not(script)"):
        assert text_of(Document(render(to_markdown(element, PAGE))).root) == text_of(element)
    assert root.html == before


INLINE = st.recursive(
    st.sampled_from(["a", " ", ".", "「", "~", "(", "*", "_", "&nbsp;", "<code>c</code>"]),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format, st.sampled_from([*"bis", "span"]), st.lists(inner, max_size=3).map("".join)
    ),
    max_leaves=6,
)


@given(st.lists(INLINE, max_size=5).map("".join))
@example("a<b><i></i></b><b>「</b>")
def test_emphasis_never_leaks_into_the_text(html):
    before, after = (text_of(Document(page).root) for page in (html, render(convert(html))))
    assert re.sub(r"\s", "", after) == re.sub(r"\s", "", before)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>Tea<a href=#tea>¶</a></h2><a href=#n>1</a>", "## Tea\n\n[1](#n)"),
        ("a<a href=/share><svg></svg></a> <a href=/i><img src=i.png></a>", "a [![](i.png)](/i)"),
        ("<nav>Menu</nav><div role=main>Tea</div>", "Tea"),
        ("<nav>Menu</nav><div>Tea</div>", "Menu\n\nTea"),
        ("<table summary='Navigation header'><td><a accesskey=n href=b>Next</a></table><hr>Tea", "Tea"),
        ("<table summary='Navigation aids'><td>Buoy</table>", "Buoy"),
        ("<div class=warning><h3 class=title>Hot</h3><p>Blow</div>", "> **Hot**\n>\n> Blow"),
        ("<dl><dt><a href=a>A</a><dd><dl><dt><a href=b>B</a></dl></dl>", "- [A](a)\n  - [B](b)"),
        ("a<span><b>(b)</b></span><span>c</span>", "a<strong>(b)</strong>c"),
        ("a<u><span><b>(b)</b></span></u>c", "a<strong>(b)</strong>c"),
        (
            "<p>a</p><span><div></div></span><span><div></div></span><pre>b\n\n\nc</pre>",
            "a\n\n```\nb\n\n\nc\n```",
        ),
        ("<code>a</code><code>b</code> <code>c</code>", "`ab` `c`"),
        ("a<br> <br>b<br>c<blockquote><div></div></blockquote>", "a\n\nb  \nc"),
        ("<table><tr><th><p>Name<p>Use<tr><td><p>pi<p>Circles</table>", "Name\n\nUse\n\npi\n\nCircles"),
        (
            "<table><caption>Runs</caption><tr><th>A<tr><td><pre>x\ny</pre></table>",
            "Runs\n\n| A |\n| --- |\n| `x y` |",
        ),
    ],
)
def test_page_furniture_reads_well(html, markdown):
    assert convert(html) == markdown


@given(st.sets(st.integers(0, 5)))
def test_descendants_are_left_out_of_a_copy(chosen):
    root = Document("<div>a <p>b <span>c</span></p><!-- --><p>d <span>e <span>f</span></span></div>g").root
    before, parts = root.html, root.css("body *")
    words = ["abcdef", "bc", "c", "def", "ef", "f"]
    kept = [word for word in "abcdefg" if not any(word in words[index] for index in chosen)]
    assert to_markdown(root, None, without=(parts[index] for index in chosen)).split() == kept
    assert root.html == before
