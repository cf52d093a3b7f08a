"""Whatever a page or a user wrote stays text in a new script."""

import asyncio
from html import escape
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from aro.app.load import load_text
from aro.http.response import Response
from aro.pages.first_script import first_script
from aro.suggest.draft import Draft, Embedded, Field
from aro.suggest.script import script_for
from aro.syntax.formatter import formatted

PIECES = [
    *(
        "'",
        '"',
        '"""',
        "\\",
        "${<env: HOME>}",
        "$",
        "*)",
        "(*",
        "//",
        "\n",
        "\r",
        "\x1b[2J",
        "\u2028",
        "\u202e",
    ),
    *("}", ". ", "http://10.0.0.1/", " | ", "@", "é", "a", "when", "repository", "id", "1", " "),
]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


def assert_sound(text):
    loaded = load_text(text, Path("new.aro"))
    assert not loaded.analysis.warnings
    assert formatted(text, "new.aro") == text
    assert all(line.isprintable() for line in text.split("\n"))
    assert not any("://" in each for each in loaded.analysis.texts), "a named host may be a private one"


def written(html, examples=()):
    page = Response("https://shop.test/*)", 200, [(b"content-type", b"text/html; charset=utf-8")])
    page.content = html.encode()
    script = asyncio.run(first_script(page, dict(examples), None, {}))
    assert_sound(script.text)
    return script


@settings(max_examples=60)
@given(st.lists(awkward, min_size=2, max_size=3, unique=True), awkward, awkward)
def test_names_keys_and_the_command(names, key, command):
    fields = (
        Field(names[0], "h1"),
        *(Field(name, "", embedded=Embedded("structured", "Book", (0, key))) for name in names[1:]),
    )
    assert_sound(script_for(Draft(fields), command, {}))


@settings(max_examples=40)
@given(awkward, awkward)
def test_the_headers_and_cells_of_a_table(header, cell):
    rows = "".join(f"<tr><td>Row number {n}<td>Reads {escape(cell)}" for n in range(6))
    script = written(f"<table><tr><th>Name<th>x{escape(header)}{rows}</table>")
    assert [list(record.values()) for record in script.records] == [
        [f"Row number {n}", " ".join(f"Reads {cell}".split())] for n in range(6)
    ]


@settings(max_examples=40)
@given(awkward, awkward)
def test_the_label_of_an_example(label, name):
    facts = f"<dl><dt>Weight<dd>heavy<dt>Size{escape(label)}<dd>very large<dt>Age<dd>old</dl>"
    assert written(f"<h1>Crate</h1>{facts}", {name: ["very large"]}).records == [{name: "very large"}]


@settings(max_examples=30)
@given(awkward)
def test_the_classes_and_labels_of_rows(text):
    text = escape(text)
    rows = "".join(
        f'<div class="{text}"><h2 class="x{text}"><a href="/{n}">Story number {n}</a></h2>'
        f'<b>{text}:</b><i itemprop="{text}">by writer {n}</i></div>'
        for n in range(6)
    )
    script = written(f'<main>{rows}</main><a href="?p=2" title="Next {text}">Next</a>')
    assert [record["title"] for record in script.records] == [f"Story number {n}" for n in range(6)]
