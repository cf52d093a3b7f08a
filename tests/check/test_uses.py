"""What the analysis says that each statement uses, and where."""

import pytest

from aro.actions import built_in
from aro.check import check
from aro.errors import Source
from aro.program import Program
from aro.syntax import parse


def analyse(handler, entry="", others="", folder=None):
    text = f"""(Start: Demo) {{
    {entry}
    Crawl the <Page> from "https://example.test/".
}}
(Read: Page Handler) {{
    {handler}
}}
{others}"""
    analysis = check(Program([parse(Source("main.aro", text))], folder), built_in())
    assert not analysis.problems
    return analysis


STORE = "Store 1 into the <a-repository>."
OBSERVER = "(Watch: a-repository Observer) { Log <event> to the <console>. }"
EVENT = '(Hear: Ping Handler) { Request the <page> from "https://example.test/". }'
LIMIT = "Configure the <a-repository: maxSize> with 3."


@pytest.mark.parametrize(
    ("handler", "entry", "others", "uses"),
    [
        ("Configure the <timeout> with 30.", "", "", ""),
        ("Delete the <a> from { a: 1 }.", "", "", ""),
        ("Delete the <old> from the <a-repository>.", "", "", "delete read"),
        (LIMIT, "", "", "limit read"),
        (STORE, LIMIT, "", "store read"),
        ("Store 1 into the <b-repository>.", LIMIT, OBSERVER, "store"),
        (STORE, "", OBSERVER, "store read"),
        (STORE + " Log <new-entry> to the <console>.", "", "", "store read"),
        (STORE, STORE + " Log <new-entry> to the <console>.", "", "store"),
        ('Read the <data> from <url: "https://example.test/">.', "", "", "network"),
        ('Follow the <Page> from <url: "/next">.', "", "", "follow"),
        ('Read the <data> from "a.json".', "", "", "files"),
        ("Log <event: depth> to the <console>.", "", "", "depth"),
        ("Publish as <seen> <response>.", "", "", "publish"),
        ("Log <env: HOME> to the <console>.", "", "", ""),
        ("Require the <HOME> from the <environment>.", "", "", "env"),
        ("Log <metrics: short> to the <console>.", "", "", "metrics"),
        ('Download the <file> from "/a.pdf" to "files/".', "", "", "network download"),
        ("Emit a <Ping: event> with 1.", "", EVENT, "network"),
        ("Log 1 to the <console>.", "Emit a <Ping: event> with 1.", EVENT, ""),
        ('Visit the <Ping> from the <response> with "a".', "", EVENT, "network"),
        ("Application.Keep the <kept> with { }.", "", f"(Keep: Action) {{ {STORE} }}", "store"),
    ],
)
def test_uses_of_handlers(handler, entry, others, uses):
    assert analyse(handler, entry, others).handler_uses.keys() == set(uses.split())


def test_a_use_names_its_first_statement():
    analysis = analyse(f"{STORE}\n Log <a-repository: count> to the <console>.\n {STORE}")
    assert {use: span.line for use, span in analysis.handler_uses.items()} == {"store": 6, "read": 7}


def test_only_a_name_in_the_openapi_file_is_a_schema(tmp_path):
    (tmp_path / "openapi.yaml").write_text("components: { schemas: { Book: { type: object } } }")
    assert "schema" in analyse("Extract the <a: Book> from { }.", folder=tmp_path).handler_uses
    assert not analyse("Extract the <a: Integer> from 1.", folder=tmp_path).handler_uses
