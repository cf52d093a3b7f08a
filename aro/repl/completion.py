"""What may come next at the cursor."""

import re
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from aro.errors import AroError
from aro.html.selectors.suggestions import names_in
from aro.http.response import Response
from aro.registry import Table
from aro.repl.session import COMMANDS
from aro.repl.workspace import Workspace
from aro.values import Fields

_FIELD = re.compile(r"<([\w-]+)(?::\s*(?:[\w-]+\|)*|>\.)$")
_FULL_STOP = re.compile(r"""(?:<[^<>]+>|\}|\S["'])\.$""")


class Completions(Completer):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._page: tuple[Response | None, list[str]] = (None, [])

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.current_line_before_cursor
        before = re.split(r"(?<![\w-])[\w-]*$", line)[0]
        word = line[len(before) :]
        for choice, about in self._choices(before).items():
            if choice.lower().startswith(word.lower()) and choice.isprintable():
                yield Completion(choice, -len(word), display_meta=about.partition(". ")[0])

    def _choices(self, before: str) -> dict[str, str]:
        """Each with a line about it."""
        workspace = self._workspace
        if before.endswith("<"):
            return dict.fromkeys([*workspace.variables, *workspace.state.repositories.sizes(), "console"], "")
        if found := _FIELD.search(before):
            first = re.fullmatch(r"\s*(\w+)\s+(?:\w+\s+)?", before[: found.start()])
            verb = workspace.registry.tables["verb"].get(first[1].lower()) if first else None
            if verb and verb.nouns.routes:
                return self._entries(verb.nouns.routes)
            value = workspace.variables.get(found[1])
            fields = value.names if isinstance(value, Fields) else value if type(value) is dict else ()
            return dict.fromkeys(fields, "")
        if before.rstrip().endswith("|"):
            return self._entries("operation")
        if before.endswith((".", "#")) and not _FULL_STOP.search(before):
            return {name[1:]: "" for name in self._page_names() if name[0] == before[-1]}
        if before.strip() == "help":
            return self._entries("operation") | self._entries("qualifier") | self._entries("verb")
        return {} if before.strip() else self._entries("verb") | dict.fromkeys(COMMANDS, "")

    def _entries(self, table: Table) -> dict[str, str]:
        entries = self._workspace.registry.entries(table)
        return dict(sorted((entry.name, entry.doc) for entry in entries if not entry.spelling))

    def _page_names(self) -> list[str]:
        page = self._workspace.variables.get("response")
        if page is not self._page[0]:
            self._page = (page, [])
            if isinstance(page, Response):
                with suppress(AroError):  # a selector will say what is wrong with the page
                    self._page = (page, sorted(names_in(page.document.root)))
        return self._page[1]
