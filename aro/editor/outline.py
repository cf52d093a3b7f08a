"""The feature sets, statements and names of a script that need not parse."""

from bisect import bisect_left
from typing import Any

from msgspec import Struct
from pygments.token import Comment, Keyword, Name, Operator, Punctuation, String, Whitespace

from aro.editor.lexer import CONTROL, AroLexer
from aro.errors import Source, Span
from aro.program import role
from aro.registry import Entry, Registry
from aro.syntax.nodes import FeatureSet, Script, Word

_BINDING = ("binds", "rebinds", "declares")
_LOOPS = ("for", "parallel")
_BEFORE_A_VALUE = ("(", "[", ",", ":")
_BEFORE_A_NEW_NAME = ("for", "each", "at", "as")


class Token(Struct, frozen=True, gc=False):
    kind: Any
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Binding(Struct):
    name: Word
    until: int  # the end of its loop, or of the script
    published: bool = False


class Statement(Struct):
    """Also a header, and what leads up to a block."""

    tokens: list[Token] = []
    verb: Entry | None = None
    noun: Token | None = None  # the name that follows the verb
    qualifier: Token | None = None
    ended: bool = False

    @property
    def kind(self) -> Token | None:
        """The noun, if it names a kind of handler."""
        return self.noun if self.verb and self.verb.nouns.result in ("kind", "event") else None


class Section(Struct):
    """A feature set."""

    name: Word
    activity: list[str] = []
    statements: list[Statement] = []
    bindings: list[Binding] = []

    @property
    def header(self) -> FeatureSet:
        return FeatureSet(self.name.span, self.name.text, " ".join(self.activity), (), (), None, ())

    @property
    def role(self) -> tuple[str, str]:
        return role(self.header)


class Outline:
    def __init__(self, source: Source, registry: Registry) -> None:
        self.source = source
        self.tokens: list[Token] = []  # all but white space
        self.sections: list[Section] = []
        self._imports: list[Word] = []
        self._verbs = registry.tables["verb"]
        self._braces: list[tuple[str, int]] = []  # what each open one belongs to, and the bindings before it
        for start, kind, text in AroLexer().get_tokens_unprocessed(source.text):
            if text and kind is not Whitespace:
                self.tokens.append(token := Token(kind, text, start))
                self._take(token)

    @property
    def script(self) -> Script:
        """Its imports and headers."""
        headers = tuple(section.header for section in self.sections)
        return Script(Span(self.source, 0, 0), tuple(self._imports), headers)

    def token_before(self, offset: int) -> Token | None:
        """The last token that starts before `offset`."""
        index = bisect_left(self.tokens, offset, key=lambda token: token.start)
        return self.tokens[index - 1] if index else None

    def section_at(self, offset: int) -> Section | None:
        return next((found for found in reversed(self.sections) if found.name.span.start <= offset), None)

    def statement_at(self, offset: int) -> Statement:
        """An empty one where a new statement would start."""
        section = self.section_at(offset)
        for statement in reversed(section.statements if section else []):
            if statement.tokens[0].start < offset:
                return Statement() if statement.ended and statement.tokens[-1].end <= offset else statement
        return Statement()

    def word(self, token: Token) -> Word:
        return Word(Span(self.source, token.start, token.end), " ".join(token.text.split()))

    def _take(self, token: Token) -> None:
        if token.kind is Name.Namespace:
            self._imports.append(self.word(token))
        elif token.kind is Name.Class:
            self.sections.append(Section(self.word(token), statements=[Statement([token])]))
            self._braces.clear()
        elif self.sections and token.kind not in Comment:
            section = self.sections[-1]
            if section.statements[-1].ended or self._starts_statement(token):
                section.statements.append(Statement())
            section.statements[-1].tokens.append(token)
            self._follow(token, section.statements[-1], section)

    def _starts_statement(self, token: Token) -> bool:
        """A verb that starts a line does so even if the statement above is unfinished."""
        if token.kind is not Name.Function and (
            token.kind is not Keyword or token.text.lower() not in CONTROL
        ):
            return False
        above = self.sections[-1].statements[-1]
        if above.verb and token.text == "for" and not self.source.text.startswith(" each", token.end):
            return False  # the preposition
        if starts := "\n" in self.source.text[above.tokens[-1].end : token.start]:
            while self._braces and self._braces[-1][0] == "object":
                self._braces.pop()
        return starts

    def _follow(self, token: Token, statement: Statement, section: Section) -> None:
        tokens = statement.tokens
        if token.kind is Name.Decorator:
            section.activity.append(token.text)
        elif token.kind is Name.Function and len(tokens) == 1:
            statement.verb = self._verbs.get(token.text.partition(".")[0].lower())
        elif token.kind is Name.Variable:
            self._name(token, statement, section)
        elif token.kind is Name.Property and tokens[-3] is statement.noun:
            statement.qualifier = token
        elif token.kind in String:
            return
        elif token.text in (".", "|>"):
            statement.ended = True
        elif token.text == "{":
            before = tokens[-2] if len(tokens) > 1 else token
            value_due = before.kind in (Keyword, Operator, Name.Function) or before.text in _BEFORE_A_VALUE
            statement.ended = not value_due or before.text.lower() == "otherwise"
            own = sum(found.name.span.start > tokens[0].start for found in section.bindings[-2:])
            owner = tokens[0].text.lower() if statement.ended else "object"
            self._braces.append((owner, len(section.bindings) - own))
        elif token.text == "}" and self._braces:
            owner, earlier = self._braces.pop()
            statement.ended = owner != "object"
            if owner in _LOOPS:
                for binding in section.bindings[earlier:]:
                    binding.until = min(binding.until, token.start)

    def _name(self, token: Token, statement: Statement, section: Section) -> None:
        if len(statement.tokens) <= 2:  # `<Log> the ...`
            statement.verb = self._verbs.get(token.text.lower())
            return
        first, after = statement.tokens[0], statement.tokens[-3].text.lower()
        noun_place = 6 if first.kind is Punctuation else 4  # in `<Log> the <noun` and `Log the <noun`
        if statement.verb and len(statement.tokens) <= noun_place:
            statement.noun = statement.noun or token
        if first.kind is Name.Class:
            binds = not any(found.text == ")" for found in statement.tokens)
        elif statement.verb:
            binds = statement.noun is token and statement.verb.nouns.result in _BINDING
        else:
            binds = first.text.lower() in (*_LOOPS, "publish") and after in _BEFORE_A_NEW_NAME
        if binds:
            section.bindings.append(Binding(self.word(token), len(self.source.text), after == "as"))
