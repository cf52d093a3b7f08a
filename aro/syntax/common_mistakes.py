"""Recognises typos, and syntax borrowed from other languages."""

import re
from itertools import pairwise

from aro.errors import LoadError, shorten
from aro.syntax import literals
from aro.syntax.actions import call_mistake
from aro.syntax.error_context import ErrorContext
from aro.syntax.tokens import UNKNOWN, mistake

_COMMENTS = "Write `// comment` to the end of the line, or `(* comment *)`."
_WHEN = "Write it like: when <n> > 9 { ... } otherwise when <n> > 5 { ... } otherwise { ... }"

# What the script holds where the parser stopped, with its message and hint.
_SIGNS = {
    "[“”„«»]": ("This is a curly quote, as word processors write.", 'Use a straight one: "'),
    "[‘’‚`]": ("This is not a plain quote.", "Use a straight one: ' or \""),
    r"#|/\*": ("A comment does not start like this.", _COMMENTS),
    r"\*\)": ("This `*)` closes no comment.", "Comments do not nest: each ends at its first `*)`."),
    ";": ("ARO has no semicolons.", "End a statement with a full stop."),
    "&&?": ("ARO spells this operator as a word.", "Write `and`."),
    r"\|\|": ("ARO spells this operator as a word.", "Write `or`."),
    "!(?!=)": ("ARO spells this operator as a word.", "Write `not`."),
}

# Words that start a statement in Python or Scrapy, each with its equivalent here.
_FEATURE_SETS = "A script is made of feature sets, like: (Application-Start: Demo) { ... }"
_KEYWORDS = {
    "def": _FEATURE_SETS,
    "class": _FEATURE_SETS,
    "yield": "Keep a record with: Store the <book> into the <book-repository>. Queue pages with Follow.",
    "try": "Leave it out: requests are retried, and an error in a handler costs only that page.",
}


def unclosed_comment(context: ErrorContext) -> LoadError | None:
    text = context.region.source.text
    for token in (*context.taken, context.found):
        if text.startswith("(*", token.span.start):
            opener = context.span(token.span.start, token.span.start + 2)
            return mistake("This comment is never closed.", opener, "End it with `*)`.")
    return None


def unclosed_string(context: ErrorContext) -> LoadError | None:
    if context.previous.type == "STRING":
        # A double quote inside ${...} ends the string early, which building it reports.
        literals.string(context.previous.span, context.previous.value)
    if context.found.type != UNKNOWN or context.text not in ('"', "'"):
        return None
    if re.match(r'"""[ \t]*\n', context.rest):
        return mistake(
            "This text is never closed.", context.ahead(3), 'End it with """ on a line of its own.'
        )
    if context.rest.startswith('"""'):
        return mistake('A new line must follow """.', context.ahead(3), "Start the text on the next line.")
    return mistake(
        "This string is not closed on its line.",
        context.ahead(len(context.rest.partition("\n")[0])),
        f'End it with a straight {context.text}. Text of several lines goes between """ and """.',
    )


def foreign_sign(context: ErrorContext) -> LoadError | None:
    for pattern, (message, hint) in _SIGNS.items():
        if found := re.match(pattern, context.rest):
            return mistake(message, context.ahead(found.end()), hint)
    arrow = context.span(context.previous.span.start, context.found.span.end)
    for span in (arrow, context.ahead(2)):
        if span.text in ("->", "=>"):
            return mistake(f"`{span.text}` is not an operator.", span, "Join statements with `|>`.")
    return None


def conditional(context: ErrorContext) -> LoadError | None:
    if context.words[0] in ("if", "else", "elif", "unless"):
        return mistake(f"ARO has no `{context.words[0]}`.", context.first.span, _WHEN)
    if context.text == "if" and not context.on_new_line:
        return mistake("ARO has no `if`.", context.found.span, "Write `when`.")
    if context.text == "if" and "STOP" not in context.expected:
        return mistake("ARO has no `if`.", context.found.span, _WHEN)
    return None


def when_block(context: ErrorContext) -> LoadError | None:
    first = context.first
    if context.words[0] == "otherwise" and first.type != "OTHERWISE" and "CASE" not in context.expected:
        message = "`otherwise` must follow the `}` of a `when`, or be the last part of a `match`."
        return mistake(message, first.span, _WHEN)
    if first.span.text == "When" and context.text == "{":
        return mistake("`When` with a capital is the verb of a test.", first.span, "Write `when`.")
    if first.type == "WHEN_BLOCK" and context.words[1:2] == ["the"] and len(context.words) == 3:
        hint = "Remove `the`. In a test, write `When` with a capital."
        return mistake("A condition does not start with `the`.", context.previous.span, hint)
    if context.text == "{" and "STOP" in context.expected:
        for before, token in pairwise(context.statement):
            if token.type == "WHEN":
                end = context.span(before.span.end, before.span.end)
                return mistake(
                    "This statement has no full stop before the `when` block.", end, "End it with `.`"
                )
    return None


def python_statement(context: ErrorContext) -> LoadError | None:
    word = context.first.span
    if context.in_string:
        return None
    if word.text in _KEYWORDS:
        return mistake(f"ARO has no `{word.text}`.", word, _KEYWORDS[word.text])
    line = word.source.text[word.start : word.start + 200]
    if re.match(r"from [\w.]+ import ", line):
        return mistake("ARO cannot import from Python.", word, "Remove this line: every verb is built in.")
    if re.match(r"print\(|console\.log\(", line):
        return mistake("This is not how ARO prints.", word, 'Write it like: Log "hi" to the <console>.')
    return None


def python_value(context: ErrorContext) -> LoadError | None:
    before, found = context.previous, context.found
    touching = before.span.end == found.span.start
    if touching and before.span.text == "f" and found.type == "STRING":
        return mistake("Text needs no `f` before it.", before.span, 'Write it like "Hello, ${<name>}".')
    if touching and before.type == "MEMBER" and context.text == "(":
        hint = 'Use a statement for each step, like: Parse the <links: select> from the <page> with "a@href".'
        return mistake(
            f"`{shorten(before.span.text)}(...)` is a method, and ARO has none.", before.span, hint
        )
    if context.text == ":" and re.search(r">\[-?\d*:$", "".join(context.words)):
        hint = "Take the first items with: Compute the <first: clip> from <items> with 2."
        return mistake("ARO has no slices.", found.span, hint)
    return None


def misquoted_selector(context: ErrorContext) -> LoadError | None:
    before = context.previous.span
    if (
        context.previous.type == "STRING"
        and before.text.endswith('="')
        and before.end == context.found.span.start
    ):
        hint = """Use single quotes inside double ones, like "a[rel='next']"."""
        return mistake("This quote ends the text early.", context.span(before.end - 1, before.end), hint)
    if before.text == "with" and (selector := re.match(r"[.#][a-z][\w-]*(\.[\w-]+)*", context.rest)):
        return mistake(
            "A selector needs quotes.", context.ahead(selector.end()), f'Write "{shorten(selector[0])}".'
        )
    return None


def assignment(context: ErrorContext) -> LoadError | None:
    words = context.words
    if words[0] in ("let", "var", "const", "set"):
        words = words[1:]
    if words[1:2] != ["="] or context.in_string:
        return None
    equals = next(token for token in (*context.statement, context.found) if token.span.text == "=")
    name = [*context.statement, context.found][-len(words)].span.text.strip("<>")
    hint = f"Write it like: Create the <{shorten(name)}> with 3."
    if "requests.get(" in equals.span.source.text[equals.span.end :].partition("\n")[0]:
        hint = f'Write it like: Request the <{shorten(name)}> from "https://...".'
    return mistake("`=` compares; it does not give a name its value.", equals.span, hint)


def loop_header(context: ErrorContext) -> LoadError | None:
    words = context.words[1:] if context.words[0] == "parallel" else context.words
    if words[:1] == ["foreach"] or (words[:1] == ["for"] and "each" not in words and "from" not in words):
        return mistake(
            "This is not how a loop starts.",
            context.span(context.first.span.start, context.found.span.end),
            "Write `for each <item> in <items> { ... }` or `for <i> from 0 to 10 { ... }`.",
        )
    return None


def function_call(context: ErrorContext) -> LoadError | None:
    for name, bracket in pairwise([*context.statement, context.found]):
        touching = bracket.span.text == "(" and name.span.end == bracket.span.start
        if touching and name.type == "NAME" and (bracket is context.found or "RPAR" in context.expected):
            return call_mistake(name.span)
    return None


def broken_reference(context: ErrorContext) -> LoadError | None:
    if context.found.type != UNKNOWN or context.text != "<" or "REFERENCE" not in context.expected:
        return None
    closed = re.match(r"<([^<>\n]*)>", context.rest)
    if not closed:
        opened = re.match(r"<[\w-]*(: *[\w-]+(\.[\w-]+)*)?", context.rest)
        span = context.ahead(opened.end() if opened else 1)
        written = shorten(span.text) if len(span.text) > 1 else "<name"
        return mistake("This `<` is never closed.", span, f"Write {written}>.")
    span = context.ahead(closed.end())
    name, colon, qualifier = (shorten(text.strip()) for text in closed[1].partition(":"))
    if re.fullmatch(r"[^\W\d][\w\s-]*", name) and re.search(r"\w\s+\w", f"{name}:{qualifier}"):
        joined = re.sub(r"(?<=\w)\s+(?=\w)", "-", f"{name}: {qualifier}" if colon else name)
        return mistake("A name cannot have a space in it.", span, f"Write <{joined}>.")
    if "." in name and not colon:
        return mistake("A field follows a colon.", span, f"Write <{name.replace('.', ': ', 1)}>.")
    if colon and re.fullmatch(r"[^\W\d]\w*(-\w+)*", name):
        hint = f'After the colon goes a word, a path or quoted text: <{name}: a.b>, <{name}: "a/b">.'
        return mistake("This qualifier cannot be read.", span, hint)
    hint = "A name starts with a letter and may go on with digits, `_` and `-`, like <page-2>."
    return mistake("This is not a valid name.", span, hint)


def unclosed_regex(context: ErrorContext) -> LoadError | None:
    if context.text != "/" or "REGEX" not in context.expected:
        return None
    hint = "End it with `/` on the same line. If it is a path, put it in quotes."
    return mistake("This regex is never closed.", context.found.span, hint)


def unquoted_address(context: ErrorContext) -> LoadError | None:
    start = context.previous.span.start
    if address := re.compile(r"\w+://\S*[^\s.]").match(context.region.source.text, start):
        hint = f'Write "{shorten(address[0])}".'
        return mistake("An address needs quotes.", context.span(start, address.end()), hint)
    return None
