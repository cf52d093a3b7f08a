"""What could be written at the cursor."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Kind
from pygments.token import Comment, Name, String

from aro.editor.cursor import Cursor
from aro.editor.outline import Token
from aro.registry import Table
from aro.syntax.actions import CLAUSES

_LOOPS = ("for each", "parallel for each", "while", "break")
_STARTERS = ("when", "match", "case", "otherwise", *_LOOPS, "Publish as")
_PER_ITEM = ("where", "to", "by")  # the clauses in which <item> is the current record


class Choice(NamedTuple):
    label: str
    kind: Kind
    doc: str = ""


def complete(cursor: Cursor) -> tuple[int, list[Choice]]:
    """Where the word that is being typed starts, and what could take its place."""
    text = cursor.outline.source.text
    line = text[text.rfind("\n", 0, cursor.offset) + 1 : cursor.offset]
    typed = re.match(r"[\w+-]*", line[::-1])
    start = cursor.offset - (typed.end() if typed else 0)
    before = line[: len(line) - (cursor.offset - start)]
    return start, list(dict.fromkeys(_choices(cursor, start, before.rstrip())))


def _choices(cursor: Cursor, start: int, before: str) -> Iterable[Choice]:
    statement, verb = cursor.statement, cursor.statement.verb
    if _in_comment(cursor):
        return ()
    tokens = [token for token in statement.tokens if token.start < start]
    if not tokens:
        starters = _plain(_STARTERS, Kind.Keyword)
        return [*_entries(cursor, "verb"), *starters] if cursor.section else ()
    previous = tokens[-1]
    if [token.text.lower() for token in tokens] == ["otherwise"]:
        return _plain(["when"], Kind.Keyword)
    if previous.kind in String and previous.kind is not String.Interpol and _in_string(tokens, start):
        return _entries(cursor, "operation") if before.endswith("|") and cursor.takes_fields() else ()
    if previous.text == "${":
        return _plain(cursor.names(), Kind.Variable)
    if tokens[0].kind is Name.Class and not any(token.text == ")" for token in tokens):
        kinds = [f"{noun.text} Handler" for _, _, noun in cursor.senders()]
        return _plain([*kinds, "CrawlFailure Handler", "Action"], Kind.Class) if previous.text == ":" else ()
    if verb and verb.scope.calls == "Action" and len(tokens) == 1 and before.endswith("."):
        return _plain((section.name.text for section in cursor.playing("Action")), Kind.Function)
    if previous.text.strip() == "<":
        return _nouns(cursor, is_first=len(tokens) <= 3)
    in_noun = statement.noun and statement.noun.start < start and not any(">" in each.text for each in tokens)
    if verb and in_noun:
        return (
            _entries(cursor, verb.nouns.routes)
            if verb.nouns.routes
            else _plain(verb.nouns.qualifiers or (), Kind.EnumMember)
        )
    if previous.text in ("{", ","):
        return [Choice(name, Kind.Property, option.doc) for name, option in cursor.options().items()]
    if verb and previous.text.strip() == ">":
        has_object = any(token.text.lower() in verb.nouns.prepositions for token in tokens)
        return _plain(_clauses(cursor) if has_object else verb.nouns.prepositions, Kind.Keyword)
    return ()


def _in_comment(cursor: Cursor) -> bool:
    last = cursor.outline.token_before(cursor.offset)
    if not last or last.kind not in Comment:
        return False
    return cursor.offset <= last.end if last.kind is Comment.Single else cursor.offset < last.end


def _in_string(tokens: list[Token], start: int) -> bool:
    if tokens[-1].kind in (String.Double, String.Escape):
        return sum(token.text == '"' for token in tokens) % 2 == 1
    return start <= tokens[-1].end


def _nouns(cursor: Cursor, *, is_first: bool) -> list[Choice]:
    verb = cursor.statement.verb
    kinds = _plain((section.role[1] for section in cursor.playing("Handler")), Kind.Class)
    if verb and is_first and verb.nouns.result in ("kind", "event"):
        return kinds
    if verb and is_first and verb.nouns.result in ("binds", "names"):
        return []  # a new name, so there is nothing to suggest
    places = verb.nouns.places + verb.nouns.wrappers if verb and not is_first else ()
    on_lists = verb and "where" in verb.clauses.needs + verb.clauses.allows
    per_item = on_lists and any(token.text.lower() in _PER_ITEM for token in cursor.statement.tokens)
    return [
        *_plain(places, Kind.Constant),
        *_plain(["item"] if per_item else (), Kind.Variable),
        *_plain(cursor.names(), Kind.Variable),
    ]


def _clauses(cursor: Cursor) -> list[str]:
    stages = cursor.stages()
    usable = {
        "default",
        "when",
        *(clause for stage in stages for clause in stage.clauses.needs + stage.clauses.allows),
    }
    usable |= {"with"} if cursor.registry.shape(stages) else set()
    return [word for word, field in CLAUSES.items() if word in usable or field in usable]


def _entries(cursor: Cursor, table: Table) -> list[Choice]:
    return [Choice(entry.name, Kind.Function, entry.doc) for entry in cursor.registry.entries(table)]


def _plain(labels: Iterable[str], kind: Kind) -> list[Choice]:
    return [Choice(label, kind) for label in labels]
