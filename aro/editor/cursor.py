"""What a place in a script means: the names in scope, its registry entry and its definition."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pygments.token import Name, String

from aro.check.sharing import CALLERS, GIVEN
from aro.editor.outline import Section, Token
from aro.editor.project import Project
from aro.errors import AroError, Span
from aro.program import BUILT_IN, is_repository, spelled
from aro.registry import Entry, Table
from aro.shapes import Option, Options

_OPERATION = re.compile(r"[\w+-]+")


class Cursor:
    def __init__(self, project: Project, offset: int) -> None:
        self.registry = project.registry
        self.offset = offset
        self.outlines = project.outlines()
        self.outline = self.outlines[0]
        self.sections = [section for outline in self.outlines for section in outline.sections]
        self.section = self.outline.section_at(offset)
        self.statement = self.outline.statement_at(offset)

    def playing(self, part: str) -> list[Section]:
        return [section for section in self.sections if section.role[0] == part]

    def senders(self, kind: str | None = None) -> Iterator[tuple[Section, Entry, Token]]:
        """The statements that name a kind of handler."""
        for section in self.sections:
            for found in section.statements:
                if found.verb and found.kind and kind in (None, found.kind.text):
                    yield section, found.verb, found.kind

    def names(self) -> dict[str, Span | None]:
        """Those in scope, nearest first, each with the place that binds it."""
        if not self.section:
            return {}
        part, subject = self.section.role
        names: dict[str, Span | None] = {}
        for binding in self.section.bindings:
            own_result = self.statement.noun and self.statement.noun.start == binding.name.span.start
            if binding.name.span.start < self.offset <= binding.until and not own_result:
                names.setdefault(binding.name.text, binding.name.span)
        given, callers = [*GIVEN.get(part, ())], []
        for section, verb, _ in self.senders(subject) if part == "Handler" else ():
            given += verb.scope.supplies
            callers += [section] if verb.nouns.result == "kind" and not verb.uses else []
        names = dict.fromkeys(given) | names
        for section in self.sections:
            calls = section.role[0] in CALLERS.get(part, ()) or any(section is each for each in callers)
            for binding in section.bindings if section is not self.section else ():
                if calls or (binding.published and section.activity == self.section.activity):
                    names.setdefault(binding.name.text, binding.name.span)
        for outline in self.outlines:
            for token in outline.tokens:
                if token.kind is Name.Variable and is_repository(token.text):
                    names.setdefault(token.text, None)
        return names | {name: None for name in sorted(BUILT_IN) if name not in names}

    def stages(self) -> list[Entry]:
        """What the statement runs."""
        verb, qualifier = self.statement.verb, self.statement.qualifier
        if verb and verb.nouns.routes and qualifier:
            with suppress(AroError):
                return [
                    self.registry.find(verb.nouns.routes, name.strip()) for name in qualifier.text.split("|")
                ]
        return [verb] if verb else []

    def options(self) -> Mapping[str, Option]:
        """Those that a key may name here."""
        shape = self.registry.shape(self.stages())
        path: list[str] = []  # the word before each open brace or bracket
        tokens = [
            token for token in self.statement.tokens if token.start < self.offset and token.kind not in String
        ]
        for index, token in enumerate(tokens):
            if token.text in ("{", "["):
                path.append(tokens[index - (2 if tokens[index - 1].text == ":" else 1)].text)
            elif token.text in ("}", "]") and path:
                path.pop()
        if not path or path[0].lower() != "with":
            return {}
        for key in path[1:]:
            if isinstance(shape, Options):
                shape = shape.options[key].shape if key in shape.options else None
            else:
                shape = shape and shape.item()
        return shape.options if isinstance(shape, Options) else {}

    def takes_fields(self) -> bool:
        """Whether a string here may be a selector with operations."""
        shapes = [stage.clauses.takes for stage in self.stages() if stage.clauses.takes]
        return any(shape.knowing({}) is not shape for shape in shapes)

    def subject(self) -> tuple[Entry, Table] | Option | None:
        """The part of the registry that the character before the cursor belongs to."""
        token, verb = self.outline.token_before(self.offset), self.statement.verb
        if not token or not verb or token.end < self.offset:
            return None
        if token is self.statement.tokens[0]:
            return verb, "verb"
        if token.kind is Name.Tag:
            return self.options().get(token.text)
        inside = self.offset - token.start
        word = next(
            (found for found in _OPERATION.finditer(token.text) if found.start() < inside <= found.end()),
            None,
        )
        piped = word and token.kind in String and token.text[: word.start()].rstrip().endswith("|")
        table = verb.nouns.routes if token is self.statement.qualifier else None
        if piped and self.takes_fields():
            table = "operation"
        if word and table:
            with suppress(AroError):
                return self.registry.find(table, word[0]), table
        return None

    def definitions(self) -> list[Span]:
        token, verb = self.outline.token_before(self.offset), self.statement.verb
        if not token or token.end < self.offset:
            return []
        if token.kind is Name.Function and verb and verb.scope.calls == "Action":
            return self._headers("Action", token.text.partition(".")[2])
        if token.kind not in (Name.Variable, Name):
            return []
        if token is self.statement.kind:
            return self._headers("Handler", token.text)
        if token is self.statement.noun and verb and verb.nouns.result == "binds":
            return [self.outline.word(token).span]
        if place := self.names().get(token.text):
            return [place]
        if verb and verb.scope.calls == "Entry":
            named = [
                found.name.span for found in self.sections if spelled(found.name.text) == spelled(token.text)
            ]
            return named or self._headers("Handler", token.text)
        return []

    def _headers(self, part: str, subject: str) -> list[Span]:
        return [section.name.span for section in self.sections if section.role == (part, subject)]
