"""Writes text into a script so that it stays text."""

import re

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*(?:-[A-Za-z0-9_]+)*")
_NEEDS_ESCAPE = re.compile(r'["\\]|\$(?=\{)')


def quoted(text: str) -> str:
    """An expression whose value is `text`.

    A host that a script names may be a private one. A page must not name any, so a URL is written in halves.
    """
    return " ++ ".join(map(_string, re.split("(?<=:)(?=//)", text)))


def _string(text: str) -> str:
    if _NEEDS_ESCAPE.search(text) and text.isprintable() and "'" not in text and not text.endswith("\\"):
        return f"'{text}'"
    escaped = _NEEDS_ESCAPE.sub(r"\\\g<0>", text)
    return '"' + "".join(each if each.isprintable() else f"\\u{{{ord(each):x}}}" for each in escaped) + '"'


def key(name: str) -> str:
    """The name of a field in an object."""
    if _NAME.fullmatch(name):
        return name
    return f"[{quoted(name)}]" if "://" in name else quoted(name)


def reference(variable: str, path: tuple[str | int, ...]) -> str:
    """`<row: offers.price>`, or `<row>["Unit price"]`."""
    is_name = [isinstance(step, str) and bool(_NAME.fullmatch(step)) for step in path]
    if path and all(is_name):
        return f"<{variable}: {'.'.join(map(str, path))}>"
    return f"<{variable}>" + "".join(f"[{quoted(step) if isinstance(step, str) else step}]" for step in path)


def comment(text: str) -> str:
    """Only the end of its line can close it."""
    return "// " + "".join(each if each.isprintable() else " " for each in text).rstrip()
