"""`aro lsp` over stdio, with pygls's client. `‸` marks the cursor."""

import asyncio
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from tests.support.command import EXAMPLES, entry

PLUGIN = '''
import aro
print("this must not reach the editor")
registry = aro.Registry()

@registry.operation("shout")
def shout(value):
    """Louder."""
'''
REST = """
(Read: Book Handler) { Log <event> to the <console>. }
(Twice: Action takes <n>) { Return an <OK: status> with <n>. }
"""
ODD = "é😀\u2028\x0c\x85"


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.runner = asyncio.Runner()
        self.client = LanguageClient("test", "1")
        self.published = defaultdict(asyncio.Queue)
        self.version = 0
        self.opened = set()
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published[params.uri, params.version].put_nowait(list(params.diagnostics))
        )
        (plugin := folder / "mine.py").write_text(PLUGIN)
        self.wait(
            self.client.start_io(sys.executable, "-m", "aro", "lsp", "--stdio", "--plugin", str(plugin))
        )
        self.call("initialize", lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=folder.as_uri()))

    def wait(self, pending):
        return self.runner.run(asyncio.wait_for(pending, 90))

    def call(self, method, params):
        async def exchange():
            return await self.client.protocol.send_request_async(method, params)

        return self.wait(exchange())

    def notify(self, method, params):
        async def send():
            self.client.protocol.notify(f"textDocument/{method}", params)

        self.wait(send())

    def type(self, text, name="one.aro"):
        """The diagnostics for this text."""
        self.uri = name if ":" in str(name) else (self.folder / name).as_uri()
        self.version += 1
        if self.uri in self.opened:
            document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.notify("didChange", lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            self.opened.add(self.uri)
            self.notify(
                "didOpen",
                lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(self.uri, "aro", self.version, text)),
            )
        return self.wait(self.published[self.uri, self.version].get())

    def ask(self, method, text, name="one.aro"):
        self.type(text.replace("‸", ""), name)
        params = {
            "completion": lsp.CompletionParams,
            "hover": lsp.HoverParams,
            "definition": lsp.DefinitionParams,
        }
        document = lsp.TextDocumentIdentifier(self.uri)
        return self.call(f"textDocument/{method}", params[method](document, position(text)))

    def format(self, text):
        self.type(text)
        params = lsp.DocumentFormattingParams(
            lsp.TextDocumentIdentifier(self.uri), lsp.FormattingOptions(4, True)
        )
        return self.call("textDocument/formatting", params)


def position(text, mark="‸"):
    lines = text.partition(mark)[0].split("\n")
    return lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("editor"))
    yield editor
    editor.call("shutdown", None)

    async def leave():
        editor.client.exit(None)
        await editor.client.stop()

    editor.wait(leave())
    editor.runner.close()
    assert editor.client._server.returncode == 0


@pytest.fixture
def folder(editor):
    return Path(tempfile.mkdtemp(prefix="é a", dir=editor.folder))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["one.aro", "untitled:Untitled-1"])
def test_diagnostics(editor, newline, name):
    text = (entry(f'// {ODD}\nLog "{ODD}" ++ <nope> to the <console>.') + "(Idle: Book Handler) {}").replace(
        "\n", newline
    )
    error, warning = editor.type(text, name)
    assert error.range == lsp.Range(position(text, "<nope>"), position(text, " to the"))
    assert (error.severity, warning.severity) == (
        lsp.DiagnosticSeverity.Error,
        lsp.DiagnosticSeverity.Warning,
    )
    assert error.message.startswith("unknown name <nope>\nhint: ")
    assert "never closed" in editor.type(entry("Log <a to the <console>."), name)[0].message
    assert editor.type("", name) == []


@pytest.mark.parametrize(
    ("statement", "wanted", "unwanted"),
    [
        ("Cr‸", "Crawl,for each", "record"),
        ("Log 1 to the <console>\nCr‸", "Crawl", "record"),
        ("Parse the <x: ‸", "record,table", "length"),
        ("Parse the <x: rec‸> from <page>.", "records", "length"),
        ("Compute the <x: trim|‸", "length,shout", "record"),
        ("Compute the <x: trim | up‸> from <page>.", "uppercase", "record"),
        ("Sort the <x: ‸", "descending", "length"),
        ('Parse the <x: record> from <page> with { a: "b | ‸" }.', "number", "page"),
        ('Parse the <x: record> from <page> with {\na: "b | nu‸', "number", "page"),
        ("Crawl the <Book> from <url> with { ‸", "depth,max-pages", "Crawl"),
        ('Crawl the <Book> from <url> with {\ninclude: "a{",\nmax-‸\n}.', "max-pages", "Crawl"),
        ('Crawl the <Book> from <url> with { steps: [{ press: "Tab" }, { ‸', "click,wait-for", "depth"),
        ('Crawl the <Book> from <url> with { steps: [{ press: "Tab" }], ‸', "depth", "click"),
        ("Crawl the <‸", "Book", "page"),
        ("Crawl the <Book> ‸", "from", "with"),
        ("Crawl the <Book> from <url> ‸", "with,when", "by"),
        (f'Log "{ODD}" ++ <pa‸', "page,url,env", "later,n"),
        ('Log "a ${<‸', "page", "later"),
        ("Log 1 to the <‸", "console", "later"),
        (
            "for each <a> in [] { Create the <b> with 1. }\nfor each <c> at <i> in [] { Log <‸",
            "c,i,page",
            "a,b",
        ),
        ("Application.‸", "Twice", "Crawl"),
        ("}\n(H: Book Handler) { Log <‸", "event,page", "element"),
        ("Crawl the <Book> from <url>. }\n(H: Book Handler) { Log <‸", "response", "element"),
        ("Emit a <Sale: event> with 1. }\n(H: ‸", "Sale Handler", "Crawl"),
        ("// Cr‸", "", "Crawl"),
        ('Log "a | ‸', "", "length"),
    ],
)
def test_completion(editor, statement, wanted, unwanted):
    body = f"Request the <page> from <url>.\n{statement}\nCreate the <later> with 1."
    text = f"(Go: Demo takes <url>) {{\n{body}\n}}{REST}"
    items = editor.ask("completion", text.replace("\n", "\r\n"))
    labels = {item.label for item in items}
    assert set(filter(None, wanted.split(","))) <= labels
    assert not labels & set(unwanted.split(","))
    typed = lsp.Range(position(re.sub(r"[\w-]*‸", "‸", text)), position(text))
    assert all(item.text_edit.range == typed for item in items)


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("‸Crawl the <Book> from <url>.", "Used with `from`"),
        ("Compute the <x: trim|sh‸out> from", "Louder."),
        (f'Parse the <x: record> from <p> with {{ a: "{ODD} | ‸shout" }}.', "Louder."),
        ("Parse the <x: tab‸le> from <p>.", "```aro"),
        ("Crawl the <Book> from <url> with { de‸pth: 1 }.", "Takes a whole number"),
        ('Log "Cra‸wl" to the <console>.', None),
    ],
)
def test_hover(editor, statement, shown):
    hover = editor.ask("hover", entry(statement))
    assert shown in hover.contents.value if shown else hover is None


@pytest.mark.parametrize(
    ("statement", "target"),
    [
        (f'Log "{ODD}" to the <console>. Create the <größe> with 1.\nLog "${{<grö‸ße>}}" to', "größe"),
        ("for each <x> in [] {}\nfor each <x> at <i> in [] { Log <‸x> to <console>. }", "x> at"),
        ("Crawl the <Bo‸ok> from 1.", "Read"),
        ("Application.Tw‸ice the <x> from 1.", "Twice:"),
        ("When the <x> from the <twi‸ce>.", "Twice:"),
    ],
)
def test_definition(editor, statement, target):
    text = entry(statement) + REST
    (found,) = editor.ask("definition", text)
    assert (found.uri, found.range.start) == (editor.uri, position(text.replace("‸", ""), target))


def test_formatting(editor):
    text = f"(A:B){{\r\n}} // {ODD}."
    (edit,) = editor.format(text)
    assert edit.new_text == f"(A: B) {{ }} // {ODD}.\r\n"
    assert edit.range == lsp.Range(lsp.Position(0, 0), position(text))
    assert not editor.format(edit.new_text)
    assert editor.format("(A:") is None


@pytest.mark.parametrize("name", ["main.aro", "start.aro"])
def test_a_folder_is_one_program(editor, folder, name):
    start = entry('Crawl the <Bo‸ok> from "https://practice.test/".')
    (folder / name).write_text(start.replace("‸", ""))
    (folder / "parts").mkdir()
    (part := folder / "parts/book.aro").write_text(REST)
    assert editor.ask("definition", start, folder / name)[0].uri == part.as_uri()
    assert editor.type(start.replace("‸", ""), folder / name) == []
    rechecked = editor.published[editor.uri, editor.version]
    assert editor.type(REST, part) == []

    for unsaved, message in [("", "no `Book Handler`"), ("(", "book.aro:1")]:
        editor.type(unsaved, part)
        while not (found := editor.wait(rechecked.get())):
            pass
        assert message in found[0].message

    editor.notify("didClose", lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(part.as_uri())))
    assert editor.wait(editor.published[part.as_uri(), None].get()) == []
    assert editor.wait(rechecked.get()) == []


def test_neighbours_count_only_if_imported(editor, folder):
    (folder / "other.aro").write_text(entry("") + REST)
    text = '(Go: Crawler) { Crawl the <Book> from "https://practice.test/". }'
    assert "no `Book Handler`" in editor.type(text, folder / "go.aro")[0].message
    assert editor.type(f"import other.aro\n{text}", folder / "go.aro") == []
    assert "no script to import" in editor.type(f"import gone\n{text}", folder / "go.aro")[0].message
    for name in ("books.aro", "crawl.aro"):
        assert editor.type((EXAMPLES / name).read_text(), EXAMPLES / name) == []
