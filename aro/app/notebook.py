"""A result as a notebook shows it: the start of each repository, as a table."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import TYPE_CHECKING, Any

from aro.errors import counted, printable, shorten
from aro.values import json_text, listed

if TYPE_CHECKING:
    from aro.app.result import Result

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 20, 20, 100


def as_html(result: "Result") -> str:
    tables = "".join(_table(caption, rows) for caption, rows in _sections(result))
    # The classes keep MathJax from reading the text between two prices as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(_headline(result))}</p>{tables}</div>'


def as_text(result: "Result") -> str:
    lines = [_headline(result)]
    for caption, rows in _sections(result):
        lines += [caption, *(f"  {_cell(row)}" for row in rows[:MAX_ROWS])]
    return "\n".join(lines)


def _headline(result: "Result") -> str:
    return printable(shorten(f"The run is {result.verdict}. {result.evidence}".strip(), 500))


def _sections(result: "Result") -> Iterator[tuple[str, list[Any]]]:
    sections = [(name, "record", records) for name, records in result.repositories.items()]
    if result.value is not None:
        sections.append(("returned", "value", listed(result.value)))
    if result.failures:
        sections.append(("failures", "page", result.failures))
    for name, noun, rows in sections:
        yield f"{name}: {counted(len(rows), noun)}" + f", the first {MAX_ROWS}" * (len(rows) > MAX_ROWS), rows


def _table(caption: str, rows: list[Any]) -> str:
    records = [row if isinstance(row, dict) else {"value": row} for row in rows[:MAX_ROWS]]
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > MAX_COLUMNS:
        caption += f"; {MAX_COLUMNS} of {len(names):,} fields"
        del names[MAX_COLUMNS:]
    body = "".join(_row("td", map(record.get, names)) for record in records)
    return (
        f"<table><caption>{escape(caption)}</caption>"
        f"<thead>{_row('th', names)}</thead><tbody>{body}</tbody></table>"
    )


def _row(tag: str, values: Iterable[Any]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(_cell(value))}</{tag}>' for value in values)}</tr>"


def _cell(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else json_text(value)
    return printable(shorten(text, MAX_CELL))
