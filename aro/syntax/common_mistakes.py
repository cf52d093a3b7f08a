"""Recognises typing slips, and habits brought from other languages."""

import re
from itertools import pairwise

from aro.errors import LoadError, shorten
from aro.syntax import literals
from aro.syntax.actions import call_mistake
from aro.syntax.error_context import ErrorContext
from aro.syntax.tokens import UNKNOWN, mistake

_COMMENTS = "Write `// comment` to the end of the line, or `(* comment *)`."
_CONDITIONS = 'End a statement with `when`, like: Log "big" to the <console> when <n> > 9. Or use `match`.'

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

# Words that start a statement in Python or Scrapy, with what does their job.
_FEATURE_SETS = "A script is made of feature sets, like: (Application-Start: Demo) { ... }"
_KEYWORDS = {
    "def": _FEATURE_SETS,
    "class": _FEATURE_SETS,
    "yield": "Keep a record with: Store the <book> into the <book-repository>. Queue pages with Follow.",
    "try": "Leave it out: requests are retried, and an error in a handler costs only that page.",
}


def unclosed_comment(scene: ErrorContext) -> LoadError | None:
    text = scene.region.source.text
    for token in (*scene.taken, scene.found):
        if text.startswith("(*", token.span.start):
            opener = scene.span(token.span.start, token.span.start + 2)
            return mistake("This comment is never closed.", opener, "End it with `*)`.")
    return None


def unclosed_string(scene: ErrorContext) -> LoadError | None:
    if scene.previous.type == "STRING":
        # A double quote inside ${...} ends the string early, which building it reports.
        literals.string(scene.previous.span, scene.previous.value)
    if scene.found.type != UNKNOWN or scene.text not in ('"', "'"):
        return None
    if re.match(r'"""[ \t]*\n', scene.rest):
        return mistake("This text is never closed.", scene.ahead(3), 'End it with """ on a line of its own.')
    if scene.rest.startswith('"""'):
        return mistake('A new line must follow """.', scene.ahead(3), "Start the text on the next line.")
    return mistake(
        "This string is not closed on its line.",
        scene.ahead(len(scene.rest.partition("\n")[0])),
        f'End it with a straight {scene.text}. Text of several lines goes between """ and """.',
    )


def foreign_sign(scene: ErrorContext) -> LoadError | None:
    for pattern, (message, hint) in _SIGNS.items():
        if found := re.match(pattern, scene.rest):
            return mistake(message, scene.ahead(found.end()), hint)
    arrow = scene.span(scene.previous.span.start, scene.found.span.end)
    for span in (arrow, scene.ahead(2)):
        if span.text in ("->", "=>"):
            return mistake(f"`{span.text}` is not an operator.", span, "Join statements with `|>`.")
    return None


def conditional(scene: ErrorContext) -> LoadError | None:
    if scene.words[0] in ("if", "else", "elif", "unless"):
        return mistake(f"ARO has no `{scene.words[0]}`.", scene.first.span, _CONDITIONS)
    if scene.text == "if" and not scene.on_new_line:
        return mistake("ARO has no `if`.", scene.found.span, "Write `when`.")
    if scene.text == "if" and "STOP" not in scene.expected:
        return mistake("ARO has no `if`.", scene.found.span, _CONDITIONS)
    return None


def python_statement(scene: ErrorContext) -> LoadError | None:
    word = scene.first.span
    if scene.in_string:
        return None
    if word.text in _KEYWORDS:
        return mistake(f"ARO has no `{word.text}`.", word, _KEYWORDS[word.text])
    line = word.source.text[word.start : word.start + 200]
    if re.match(r"from [\w.]+ import ", line):
        return mistake("ARO cannot import from Python.", word, "Remove this line: every verb is built in.")
    if re.match(r"print\(|console\.log\(", line):
        return mistake("This is not how ARO prints.", word, 'Write it like: Log "hi" to the <console>.')
    return None


def python_value(scene: ErrorContext) -> LoadError | None:
    before, found = scene.previous, scene.found
    touching = before.span.end == found.span.start
    if touching and before.span.text == "f" and found.type == "STRING":
        return mistake("Text needs no `f` before it.", before.span, 'Write it like "Hello, ${<name>}".')
    if touching and before.type == "MEMBER" and scene.text == "(":
        hint = 'Use a statement for each step, like: Parse the <links: select> from the <page> with "a@href".'
        return mistake(
            f"`{shorten(before.span.text)}(...)` is a method, and ARO has none.", before.span, hint
        )
    if scene.text == ":" and re.search(r">\[-?\d*:$", "".join(scene.words)):
        hint = "Take the first items with: Compute the <first: clip> from <items> with 2."
        return mistake("ARO has no slices.", found.span, hint)
    return None


def misquoted_selector(scene: ErrorContext) -> LoadError | None:
    before = scene.previous.span
    if (
        scene.previous.type == "STRING"
        and before.text.endswith('="')
        and before.end == scene.found.span.start
    ):
        hint = """Use single quotes inside double ones, like "a[rel='next']"."""
        return mistake("This quote ends the text early.", scene.span(before.end - 1, before.end), hint)
    if before.text == "with" and (selector := re.match(r"[.#][a-z][\w-]*(\.[\w-]+)*", scene.rest)):
        return mistake(
            "A selector needs quotes.", scene.ahead(selector.end()), f'Write "{shorten(selector[0])}".'
        )
    return None


def assignment(scene: ErrorContext) -> LoadError | None:
    words = scene.words
    if words[0] in ("let", "var", "const", "set"):
        words = words[1:]
    if words[1:2] != ["="] or scene.in_string:
        return None
    equals = next(token for token in (*scene.statement, scene.found) if token.span.text == "=")
    name = [*scene.statement, scene.found][-len(words)].span.text.strip("<>")
    hint = f"Write it like: Create the <{shorten(name)}> with 3."
    if "requests.get(" in equals.span.source.text[equals.span.end :].partition("\n")[0]:
        hint = f'Write it like: Request the <{shorten(name)}> from "https://...".'
    return mistake("`=` compares; it does not give a name its value.", equals.span, hint)


def loop_header(scene: ErrorContext) -> LoadError | None:
    words = scene.words[1:] if scene.words[0] == "parallel" else scene.words
    if words[:1] == ["foreach"] or (words[:1] == ["for"] and "each" not in words and "from" not in words):
        return mistake(
            "This is not how a loop starts.",
            scene.span(scene.first.span.start, scene.found.span.end),
            "Write `for each <item> in <items> { ... }` or `for <i> from 0 to 10 { ... }`.",
        )
    return None


def function_call(scene: ErrorContext) -> LoadError | None:
    for name, bracket in pairwise([*scene.statement, scene.found]):
        touching = bracket.span.text == "(" and name.span.end == bracket.span.start
        if touching and name.type == "NAME" and (bracket is scene.found or "RPAR" in scene.expected):
            return call_mistake(name.span)
    return None


def broken_reference(scene: ErrorContext) -> LoadError | None:
    if scene.found.type != UNKNOWN or scene.text != "<" or "REFERENCE" not in scene.expected:
        return None
    closed = re.match(r"<([^<>\n]*)>", scene.rest)
    if not closed:
        opened = re.match(r"<[\w-]*(: *[\w-]+(\.[\w-]+)*)?", scene.rest)
        span = scene.ahead(opened.end() if opened else 1)
        written = shorten(span.text) if len(span.text) > 1 else "<name"
        return mistake("This `<` is never closed.", span, f"Write {written}>.")
    span = scene.ahead(closed.end())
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


def unclosed_regex(scene: ErrorContext) -> LoadError | None:
    if scene.text != "/" or "REGEX" not in scene.expected:
        return None
    hint = "End it with `/` on the same line. If it is a path, put it in quotes."
    return mistake("This regex is never closed.", scene.found.span, hint)


def unquoted_address(scene: ErrorContext) -> LoadError | None:
    start = scene.previous.span.start
    if address := re.compile(r"\w+://\S*[^\s.]").match(scene.region.source.text, start):
        hint = f'Write "{shorten(address[0])}".'
        return mistake("An address needs quotes.", scene.span(start, address.end()), hint)
    return None
