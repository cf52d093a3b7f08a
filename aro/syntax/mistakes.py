"""Says, in a beginner's words, why the parser stopped."""

import re
from itertools import pairwise

from aro.errors import LoadError, shorten
from aro.syntax import common_mistakes
from aro.syntax.actions import CLAUSES, bare_name_mistake
from aro.syntax.error_context import CLOSERS, ErrorContext
from aro.syntax.tokens import UNKNOWN, mistake

_HEADER = "(Name: Activity) { ... }"
_STATEMENT = "Extract the <title> from the <page>."
_PREPOSITIONS = ("from", "to", "with", "into", "for", "against", "via", "on", "at", "by")

# What to ask for when the parser can take a terminal; the first that applies is the most telling.
_WANTED = {
    "VERB": ("a statement", f"A statement starts with a verb, like: {_STATEMENT}"),
    "CASE": ("`case` or `otherwise`", 'Write it like: match <x> { case "a" { ... } otherwise { ... } }'),
    "NUMBER": ("a value", 'A value is a <name>, "text", a number, a [list] or an { object: 1 }.'),
    "STRING": ("a key", 'Write an object like { title: "h1", "any text": 2 }.'),
    "REFERENCE": ("a name in angle brackets", "Write it like <name>."),
    "PATH": ("a folder", "Write it without quotes, like: import ../common"),
    "TYPE": ("a type", "Write it like <total> as Float."),
    "COLON": ("a colon", 'Write an object like { title: "h1", "any text": 2 }.'),
    "STOP": ("a full stop", "After the object only with, to, where, by, default and when may follow."),
    "LBRACE": ("`{`", "The statements to run go between `{` and `}`."),
    "RBRACE": ("`}`", "`otherwise` is the last part of a `match`."),
    "AS": ("`as`", "Write it like: Publish as <alias> <value>."),
    "TO": ("`to`", "Write it like: for <i> from 0 to 10 { ... }"),
    "OR": ("an operator", "Join text with `++`, like <a> ++ <b>."),
}
_LOOP = ("the rest of the loop", "Write it like: for each <item> in <items> { ... }")


def explain(scene: ErrorContext) -> LoadError:
    for recognise in (
        common_mistakes.unclosed_comment,
        common_mistakes.unclosed_string,
        common_mistakes.misquoted_selector,
        common_mistakes.python_statement,
        common_mistakes.foreign_sign,
        _stop_after_block,
        _outside_feature_set,
        _unclosed_block,
        _header,
        common_mistakes.conditional,
        common_mistakes.assignment,
        common_mistakes.loop_header,
        common_mistakes.broken_reference,
        common_mistakes.unclosed_regex,
        common_mistakes.unquoted_address,
        common_mistakes.python_value,
        _missing_stop,
        common_mistakes.function_call,
        _misplaced_word,
        _bare_name,
        _inside_brackets,
        _missing_preposition,
    ):
        if error := recognise(scene):
            return error
    wanted, hint = next((_WANTED[name] for name in _WANTED if name in scene.expected), _LOOP)
    if scene.previous.type == "NOT" and scene.expected == {"IN"}:
        wanted, hint = "`in`", "Write `not in` or `is not`, or put `not` before a (condition)."
    return _expected(scene, wanted, hint)


def _expected(scene: ErrorContext, wanted: str, hint: str) -> LoadError:
    span = scene.previous.span if scene.at_end and scene.taken else scene.found.span
    return mistake(f"Expected {wanted}, but found {scene.shown}.", span, hint)


def _stop_after_block(scene: ErrorContext) -> LoadError | None:
    if scene.text == "." and scene.previous.type == "RBRACE" and not scene.statement:
        return mistake("No full stop follows the `}` of a block.", scene.found.span, "Remove it.")
    return None


def _outside_feature_set(scene: ErrorContext) -> LoadError | None:
    if scene.brackets or scene.statement or scene.in_string:
        return None
    span = scene.found.span
    if scene.text == "}":
        return mistake("This `}` closes nothing.", span, "Remove it, or look for an extra one further up.")
    if scene.text.lower() == "import":
        return mistake("An import comes before all feature sets.", span, "Move it to the top of the file.")
    if scene.found.type in ("NAME", "REFERENCE"):
        hint = "Put statements inside one, like: (Application-Start: Demo) { ... }"
        return mistake("This statement is outside any feature set.", span, hint)
    return _expected(scene, "a feature set", f"Write it like: {_HEADER}")


def _unclosed_block(scene: ErrorContext) -> LoadError | None:
    next_header = re.match(r"\([^():\n]+:[^()\n]+\)", scene.rest)
    if scene.statement or not scene.brackets or not (scene.at_end or next_header):
        return None
    span, heading = scene.misclosed or scene.brackets[-1]
    assert heading  # between statements, only blocks are open
    name = shorten(" ".join(scene.span(heading[0].span.start, heading[-1].span.end).text.split()))
    return mistake(f"The block of `{name}` is never closed.", span, "Add a `}` after its last statement.")


def _header(scene: ErrorContext) -> LoadError | None:
    if scene.first.type != "LPAR" or scene.in_string or "RPAR" in [token.type for token in scene.statement]:
        return None
    if scene.previous.type in ("TAKES", "AND", "COMMA") and "REFERENCE" in scene.expected:
        return None
    if ":" not in scene.words:
        header = scene.span(scene.first.span.start, scene.found.span.end)
        hint = f"Write a name, a colon and an activity: {_HEADER}"
        return mistake("This header has no colon.", header, hint)
    if "<" in scene.words and scene.previous.type != "MORETHAN":
        return _expected(scene, "the rest of a filter", "Write it like (Name: Page Handler<kind:a,b>).")
    if "RPAR" in scene.expected:
        return _expected(scene, "`)`", f"A header looks like {_HEADER} or (Name: Activity takes <a>, <b>).")
    return _expected(scene, "a word", f"A header has words on both sides of its colon: {_HEADER}")


def _missing_stop(scene: ErrorContext) -> LoadError | None:
    last = scene.previous
    for before, token in pairwise(scene.statement):
        # A test's `When` statement reads at first as a clause of the one before.
        if token.span.text == "When" and token.span.line > before.span.line:
            last = before
            break
    else:
        moved_on = scene.at_end or scene.on_new_line or scene.text == "}" or scene.text[0].isupper()
        if "STOP" not in scene.expected or not moved_on:
            return None
    end = scene.span(last.span.end, last.span.end)
    return mistake("This statement has no full stop.", end, "End it with `.`")


def _misplaced_word(scene: ErrorContext) -> LoadError | None:
    """A keyword where a value is due passes for a name, so the parser stops one token late."""
    if scene.previous.type != "NAME" or "OR" not in scene.expected:
        return None
    word = scene.previous.span
    if word.text in (*_PREPOSITIONS, *CLAUSES):
        return mistake(f"A value is missing before `{word.text}`.", word, _WANTED["NUMBER"][1])
    if word.text not in ("a", "an", "the") or scene.found.type != "REFERENCE":
        return None
    if scene.words[-3:-2] == ["in"] and "AGAINST" in scene.expected:
        return mistake("`in` is not a preposition.", scene.statement[-2].span, "Write `into`.")
    return mistake(f"`{word.text}` cannot stand inside an expression.", word, "Remove it.")


def _bare_name(scene: ErrorContext) -> LoadError | None:
    if scene.found.type == "NAME" and "REFERENCE" in scene.expected and "NUMBER" not in scene.expected:
        return bare_name_mistake(scene.found.span)
    if [token.type for token in scene.statement[-2:]] != ["ARTICLE", "NAME"]:
        return None
    start = scene.previous.span.start
    stops = "|".join((*_PREPOSITIONS, *CLAUSES, "the"))
    name = re.compile(rf"[\w-]+(?::? +(?!(?:{stops})\b)[\w-]+|:[\w-]+)*").match(
        scene.region.source.text, start
    )
    return bare_name_mistake(scene.span(start, name.end())) if name else None


def _inside_brackets(scene: ErrorContext) -> LoadError | None:
    if not scene.brackets or scene.brackets[-1].heading:
        return None
    opener = scene.brackets[-1].span
    closer = CLOSERS[opener.text]
    complete = {")": "RPAR", "]": "RSQB", "}": "RBRACE"}[closer] in scene.expected
    if not complete:
        return None
    starts_item = (scene.found.type != UNKNOWN or scene.text in CLOSERS) and not scene.at_end
    starts_item &= scene.text not in (*_PREPOSITIONS, *CLAUSES) or bool(re.match(r"\w+\s*:", scene.rest))
    if starts_item and "COMMA" in scene.expected:
        kind = "list" if closer == "]" else "object"
        end = scene.span(scene.previous.span.end, scene.previous.span.end)
        return mistake(f"A comma is missing in this {kind}.", end, f"Put `,` before {scene.shown}.")
    if "OR" in scene.expected or scene.text == "." or scene.at_end:
        hint = f"Add `{closer}` before {scene.shown}."
        return mistake(f"This `{opener.text}` is never closed.", opener, hint)
    return None


def _missing_preposition(scene: ErrorContext) -> LoadError | None:
    if "AGAINST" not in scene.expected:
        return None
    hint = f"A statement needs a preposition and an object, like: {_STATEMENT}"
    if scene.words[0] == "log":
        hint = 'Say where to log, like: Log "hi" to the <console>.'
    elif scene.words[0] == "return":
        hint = "Write `Return an <OK: status> with <data>.` or `Return an <OK: status> for the <run>.`"
    return _expected(scene, "a preposition such as `from`, `to` or `with`", hint)
