"""Files that are read as text. Markdown, HTML and .txt can also show a list or an object."""

import re
from collections.abc import Callable, Iterator

from aro.errors import AroError
from aro.files.formats import Format, Layout, as_data
from aro.files.formats.cells import cell, records_of, table_rows
from aro.values import Fields, Value, describe, has_field, plain, text

_BODIES = ("markdown", "body", "html", "content", "text")  # where a page or a Parse result has its text


def _unfit(value: Value, layout: Layout, cause: str = "this file can hold only text") -> AroError:
    if body := next((name for name in _BODIES if has_field(value, name)), None):
        hint = f"Write its text, <{layout.name}: {body}>, or keep every field in a .json file."
    else:
        hint = f"Write a .json, .jsonl, .csv or .yaml file, or name a format: <{layout.name}: json>."
    return AroError(f"cannot write {describe(value)}: {cause}", hint)


def _format(show: Callable[[Value, Layout], str] | None) -> Format:
    def write(value: Value, layout: Layout) -> str:
        if type(plain(value)) not in (list, dict):
            return text(value)
        if show is None or _is_page(value):
            raise _unfit(value, layout)
        return show(as_data(value), layout)

    return Format(lambda source, place, layout: source, write, is_prose=True)


def _is_page(value: Value) -> bool:
    if type(value) is dict:
        return "markdown" in value or value.keys() == {"title", "content"}
    return isinstance(value, Fields)


def _table(data: Value) -> list[list[str]]:
    records = records_of(data)
    return list(table_rows(lambda: records))


def _markdown(data: Value, layout: Layout) -> str:
    def escaped(written: str) -> str:
        marked = re.sub(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", written.strip())
        return re.sub(r"\r\n?|\n", "<br>", marked)

    if type(data) is list and not any(type(item) in (list, dict) for item in data):
        # At the start of an item, these would open a heading, a quote or another list.
        opener = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>]|[-+](?!\d)))")
        return "\n".join("- " + opener.sub(r"\1\\", escaped(cell(item))) for item in data)
    table = _table(data)
    lines = [f"| {' | '.join(map(escaped, row))} |" for row in table]
    return "\n".join([lines[0], "|" + "---|" * len(table[0]), *lines[1:]]) if table else ""


def _html(data: Value, layout: Layout) -> str:
    from html import escape

    def line(row: list[str], tag: str) -> str:
        return f"    <tr>{''.join(f'<{tag}>{escape(written)}</{tag}>' for written in row)}</tr>"

    head, *body = _table(data) or [[]]
    rows = [line(row, "td") for row in body]
    return "\n".join(
        ["<table>", "  <thead>", line(head, "th"), "  </thead>", "  <tbody>", *rows, "  </tbody>", "</table>"]
    )


def _txt(data: Value, layout: Layout) -> str:
    def lines(value: Value, name: str) -> Iterator[str]:
        if type(value) is dict:
            for key, item in value.items():
                yield from lines(item, f"{name}.{key}" if name else key)
            return
        line = f"{name}={cell(value)}" if name else cell(value)
        if "\n" in line or "\r" in line:
            raise _unfit(data, layout, "each value gets one line, and one holds a line break")
        yield line

    items = data if type(data) is list else [data]
    between = "\n\n" if any(type(item) is dict for item in items) else "\n"
    return between.join("\n".join(lines(item, "")) for item in items)


RAW = _format(None)
MARKDOWN = _format(_markdown)
HTML = _format(_html)
TXT = _format(_txt)
