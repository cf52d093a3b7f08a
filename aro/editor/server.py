"""The language server: handlers for the protocol's requests."""

import asyncio
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from aro import __version__
from aro.editor.completion import complete
from aro.editor.cursor import Cursor
from aro.editor.project import Project
from aro.errors import AroError, Diagnostic, Span
from aro.registry import Entry, Registry, Table
from aro.shapes import Option
from aro.syntax.formatter import formatted

# Seconds before a check. The first lets a queue of changes drain; other files can wait for a pause.
_OWN_DELAY, _OTHERS_DELAY = 0.005, 0.3
_TOP = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))


Describe = Callable[[Entry, Table], Iterable[str]]  # blocks of Markdown


def serve(registry: Registry, describe: Describe, wire: BinaryIO) -> int:
    """The exit code is 1 unless the editor sent `shutdown`, as the protocol requires."""
    # pygls also ends lines at U+2028 and form feeds, so it gets whole texts, and lines are counted here.
    server = LanguageServer("aro", __version__, lsp.TextDocumentSyncKind.Full)
    session = _Session(server, registry, describe)

    def on(method: str, handler: Callable[[Any], object], options: object = None) -> None:
        server.feature(method, options)(lambda params: handler(params))  # pygls sets attributes on it

    for method in (
        lsp.TEXT_DOCUMENT_DID_OPEN,
        lsp.TEXT_DOCUMENT_DID_CHANGE,
        lsp.TEXT_DOCUMENT_DID_SAVE,
        lsp.TEXT_DOCUMENT_DID_CLOSE,
    ):
        on(method, session.changed)
    on(
        lsp.TEXT_DOCUMENT_COMPLETION,
        session.completion,
        lsp.CompletionOptions(trigger_characters=list("<:|{")),
    )
    on(lsp.TEXT_DOCUMENT_HOVER, session.hover)
    on(lsp.TEXT_DOCUMENT_DEFINITION, session.definition)
    on(lsp.TEXT_DOCUMENT_FORMATTING, session.formatting)
    on(lsp.SHUTDOWN, session.shutdown)
    server.start_io(stdout=wire)
    return 0 if session.finished else 1


class _Session:
    def __init__(self, server: LanguageServer, registry: Registry, describe: Describe) -> None:
        self._describe = describe
        self._server = server
        self._registry = registry
        self._checks: dict[str, asyncio.TimerHandle] = {}
        self.finished = False

    def changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        for uri in {params.text_document.uri, *self._texts()}:
            if uri in self._checks:
                self._checks[uri].cancel()
            delay = _OWN_DELAY if uri == params.text_document.uri else _OTHERS_DELAY
            self._checks[uri] = asyncio.get_running_loop().call_later(delay, self._publish, uri)

    def shutdown(self, params: None) -> None:
        self.finished = True
        for check in self._checks.values():
            check.cancel()

    def completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        cursor = self._cursor(params)
        start, choices = complete(cursor)
        typed = self._range(Span(cursor.outline.source, start, cursor.offset))
        return [
            lsp.CompletionItem(
                label,
                kind=kind,
                documentation=_markdown(doc) if doc else None,
                text_edit=lsp.TextEdit(typed, label),
            )
            for label, kind, doc in choices
        ]

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        subject = self._cursor(params, on_word=True).subject()
        if isinstance(subject, Option):
            return lsp.Hover(_markdown(f"{subject.doc}\n\nTakes {subject.shape.expects}."))
        return lsp.Hover(_markdown("\n\n".join(self._describe(*subject)))) if subject else None

    def definition(self, params: lsp.DefinitionParams) -> list[lsp.Location]:
        uris = {str(_path(uri)): uri for uri in self._texts()}
        return [
            lsp.Location(
                uris.get(span.source.name) or Path(span.source.name).absolute().as_uri(), self._range(span)
            )
            for span in self._cursor(params, on_word=True).definitions()
        ]

    def formatting(self, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
        document = self._server.workspace.get_text_document(params.text_document.uri)
        try:
            text = formatted(document.source, document.path)
        except AroError as error:
            message = lsp.ShowMessageParams(lsp.MessageType.Warning, f"Not formatted: {error.message}")
            self._server.window_show_message(message)
            return None
        whole = lsp.Range(_TOP.start, self._position(_plain(document.source)))
        return [] if text == document.source else [lsp.TextEdit(whole, text)]

    def _publish(self, uri: str) -> None:
        del self._checks[uri]
        documents = self._server.workspace.text_documents.values()
        document = next((each for each in documents if each.uri == uri), None)
        found = [self._diagnostic(each) for each in self._project(uri).problems()] if document else []
        version = document.version if document else None
        self._server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, version))

    def _diagnostic(self, problem: Diagnostic) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            self._range(problem.span) if problem.span else _TOP,
            f"{problem.message}\nhint: {problem.hint}" if problem.hint else problem.message,
            lsp.DiagnosticSeverity[problem.level.title()],
            source="aro",
        )

    def _texts(self) -> dict[str, str]:
        return {document.uri: document.source for document in self._server.workspace.text_documents.values()}

    def _project(self, uri: str) -> Project:
        workspace = self._server.workspace
        unsaved = {_path(each): _plain(text) for each, text in self._texts().items()}
        roots = [_path(root) for root in (workspace.root_uri, *workspace.folders) if root]
        return Project(_path(uri), unsaved, roots, self._registry)

    def _cursor(self, params: Any, *, on_word: bool = False) -> Cursor:
        """With `on_word`, a cursor at the start of a word counts as in it."""
        uri, position = params.text_document.uri, params.position
        text = _plain(self._server.workspace.get_text_document(uri).source)
        lines = [f"{line}\n" for line in text.split("\n")]
        place = self._server.workspace.position_codec.position_from_client_units(lines, position)
        offset = sum(map(len, lines[: place.line])) + min(place.character, len(lines[place.line]) - 1)
        return Cursor(self._project(uri), offset + (on_word and text[offset : offset + 1].isalnum()))

    def _range(self, span: Span) -> lsp.Range:
        return lsp.Range(
            self._position(span.source.text[: span.start]), self._position(span.source.text[: span.end])
        )

    def _position(self, before: str) -> lsp.Position:
        column = self._server.workspace.position_codec.client_num_units(before[before.rfind("\n") + 1 :])
        return lsp.Position(before.count("\n"), column)


def _path(uri: str) -> Path:
    """A text that is in no file gets a relative path."""
    return Path(to_fs_path(uri) or uri.replace("/", "%2F"))


def _plain(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)
