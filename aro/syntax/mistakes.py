"""Explains, in a beginner's words, why the parser stopped."""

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


def explain(context: ErrorContext) -> LoadError:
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
        common_mistakes.when_block,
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
        if error := recognise(context):
            return error
    wanted, hint = next((_WANTED[name] for name in _WANTED if name in context.expected), _LOOP)
    if context.previous.type == "NOT" and context.expected == {"IN"}:
        wanted, hint = "`in`", "Write `not in` or `is not`, or put `not` before a (condition)."
    return _expected(context, wanted, hint)


def _expected(context: ErrorContext, wanted: str, hint: str) -> LoadError:
    span = context.previous.span if context.at_end and context.taken else context.found.span
    return mistake(f"Expected {wanted}, but found {context.shown}.", span, hint)


def _stop_after_block(context: ErrorContext) -> LoadError | None:
    if context.text == "." and context.previous.type == "RBRACE" and not context.statement:
        return mistake("No full stop follows the `}` of a block.", context.found.span, "Remove it.")
    return None


def _outside_feature_set(context: ErrorContext) -> LoadError | None:
    if context.brackets or context.statement or context.in_string:
        return None
    span = context.found.span
    if context.text == "}":
        return mistake("This `}` closes nothing.", span, "Remove it, or look for an extra one further up.")
    if context.text.lower() == "import":
        return mistake("An import comes before all feature sets.", span, "Move it to the top of the file.")
    if context.found.type in ("NAME", "REFERENCE"):
        hint = "Put statements inside one, like: (Application-Start: Demo) { ... }"
        return mistake("This statement is outside any feature set.", span, hint)
    return _expected(context, "a feature set", f"Write it like: {_HEADER}")


def _unclosed_block(context: ErrorContext) -> LoadError | None:
    next_header = re.match(r"\([^():\n]+:[^()\n]+\)", context.rest)
    if context.statement or not context.brackets or not (context.at_end or next_header):
        return None
    span, heading = context.misclosed or context.brackets[-1]
    assert heading  # between statements, only blocks are open
    name = shorten(" ".join(context.span(heading[0].span.start, heading[-1].span.end).text.split()))
    return mistake(f"The block of `{name}` is never closed.", span, "Add a `}` after its last statement.")


def _header(context: ErrorContext) -> LoadError | None:
    if (
        context.first.type != "LPAR"
        or context.in_string
        or "RPAR" in [token.type for token in context.statement]
    ):
        return None
    if context.previous.type in ("TAKES", "AND", "COMMA") and "REFERENCE" in context.expected:
        return None
    if ":" not in context.words:
        header = context.span(context.first.span.start, context.found.span.end)
        hint = f"Write a name, a colon and an activity: {_HEADER}"
        return mistake("This header has no colon.", header, hint)
    if "<" in context.words and context.previous.type != "MORETHAN":
        return _expected(context, "the rest of a filter", "Write it like (Name: Page Handler<kind:a,b>).")
    if "RPAR" in context.expected:
        return _expected(context, "`)`", f"A header looks like {_HEADER} or (Name: Activity takes <a>, <b>).")
    return _expected(context, "a word", f"A header has words on both sides of its colon: {_HEADER}")


def _missing_stop(context: ErrorContext) -> LoadError | None:
    last = context.previous
    for before, token in pairwise(context.statement):
        # A test's `When` statement reads at first as a clause of the one before.
        if token.span.text == "When" and token.span.line > before.span.line:
            last = before
            break
    else:
        moved_on = context.at_end or context.on_new_line or context.text == "}" or context.text[0].isupper()
        if "STOP" not in context.expected or not moved_on:
            return None
    end = context.span(last.span.end, last.span.end)
    return mistake("This statement has no full stop.", end, "End it with `.`")


def _misplaced_word(context: ErrorContext) -> LoadError | None:
    """A keyword in place of a value is read as a name, so the parser stops one token late."""
    if context.previous.type != "NAME" or "OR" not in context.expected:
        return None
    word = context.previous.span
    if word.text in (*_PREPOSITIONS, *CLAUSES):
        return mistake(f"A value is missing before `{word.text}`.", word, _WANTED["NUMBER"][1])
    if word.text not in ("a", "an", "the") or context.found.type != "REFERENCE":
        return None
    if context.words[-3:-2] == ["in"] and "AGAINST" in context.expected:
        return mistake("`in` is not a preposition.", context.statement[-2].span, "Write `into`.")
    return mistake(f"`{word.text}` cannot be used inside an expression.", word, "Remove it.")


def _bare_name(context: ErrorContext) -> LoadError | None:
    if context.found.type == "NAME" and "REFERENCE" in context.expected and "NUMBER" not in context.expected:
        return bare_name_mistake(context.found.span)
    if [token.type for token in context.statement[-2:]] != ["ARTICLE", "NAME"]:
        return None
    start = context.previous.span.start
    stops = "|".join((*_PREPOSITIONS, *CLAUSES, "the"))
    name = re.compile(rf"[\w-]+(?::? +(?!(?:{stops})\b)[\w-]+|:[\w-]+)*").match(
        context.region.source.text, start
    )
    return bare_name_mistake(context.span(start, name.end())) if name else None


def _inside_brackets(context: ErrorContext) -> LoadError | None:
    if not context.brackets or context.brackets[-1].heading:
        return None
    opener = context.brackets[-1].span
    closer = CLOSERS[opener.text]
    complete = {")": "RPAR", "]": "RSQB", "}": "RBRACE"}[closer] in context.expected
    if not complete:
        return None
    starts_item = (context.found.type != UNKNOWN or context.text in CLOSERS) and not context.at_end
    starts_item &= context.text not in (*_PREPOSITIONS, *CLAUSES) or bool(re.match(r"\w+\s*:", context.rest))
    if starts_item and "COMMA" in context.expected:
        kind = "list" if closer == "]" else "object"
        end = context.span(context.previous.span.end, context.previous.span.end)
        return mistake(f"A comma is missing in this {kind}.", end, f"Put `,` before {context.shown}.")
    if "OR" in context.expected or context.text == "." or context.at_end:
        hint = f"Add `{closer}` before {context.shown}."
        return mistake(f"This `{opener.text}` is never closed.", opener, hint)
    return None


def _missing_preposition(context: ErrorContext) -> LoadError | None:
    if "AGAINST" not in context.expected:
        return None
    hint = f"A statement needs a preposition and an object, like: {_STATEMENT}"
    if context.words[0] == "log":
        hint = 'Say where to log, like: Log "hi" to the <console>.'
    elif context.words[0] == "return":
        hint = "Write `Return an <OK: status> with <data>.` or `Return an <OK: status> for the <run>.`"
    return _expected(context, "a preposition such as `from`, `to` or `with`", hint)
