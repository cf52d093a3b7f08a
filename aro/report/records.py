"""A repository: how often each field was filled, and a few of its records."""

from collections.abc import Iterable

from aro.errors import counted
from aro.files.formats.cells import as_row, cell
from aro.report.markup import Content, Quoter, bars, note, tag
from aro.values import Value, from_json

MAX_FIELDS = 100
_SAMPLES = 10
_SAMPLE_FIELDS = 20
_WIDTH = 200


def repository(name: str, size: int, records: Iterable[bytes], quoter: Quoter) -> Content:
    heading = tag("h3", f"<{name}>", tag("small", counted(size, "record")))
    if not size:
        return [heading, note("Nothing was stored here.")]
    wanted = {(size - 1) * step // (_SAMPLES - 1) for step in range(_SAMPLES)}
    filled: dict[str, int] = {}
    samples = []
    overflow = False
    for index, record in enumerate(records):
        row = as_row(from_json(record))
        for field, value in row.items():
            if field in filled or len(filled) < MAX_FIELDS:
                filled[field] = filled.get(field, 0) + _is_filled(value)
            else:
                overflow = True
        if index in wanted:
            # Masked before any value is made JSON, since escaping would keep a secret from being recognised.
            shown = {field: row.get(field) for field in list(filled)[:_SAMPLE_FIELDS]}
            masked = as_row(quoter.secrets.masked(shown))
            samples.append({field: _cell(masked[quoter.secrets.hide(field)], quoter) for field in shown})
    rates = (
        (quoter.text(field, 80), count, "good" if count == size else "plain")
        for field, count in filled.items()
    )
    columns = list(filled)[:_SAMPLE_FIELDS]
    table = tag(
        "table",
        tag("tr", (tag("th", quoter.text(field, 80)) for field in columns)),
        (tag("tr", (tag("td", tag("div", row.get(field))) for field in columns)) for row in samples),
    )
    return [
        heading,
        tag("h4", "Fields filled"),
        bars(rates, size),
        note(f"Only the first {MAX_FIELDS} fields are counted.") if overflow else None,
        tag("h4", "All records" if size == len(samples) else f"{len(samples)} records, from first to last"),
        tag("div.scroll", table, tabindex="0"),
        note(f"Only the first {_SAMPLE_FIELDS} fields are shown.") if len(filled) > len(columns) else None,
    ]


def _is_filled(value: Value) -> bool:
    return bool(value.strip()) if type(value) is str else value not in (None, [], {})


def _cell(value: Value, quoter: Quoter) -> Content:
    if type(value) is str:
        return quoter.link(value, quoter.text(value, _WIDTH))
    return quoter.text(cell(value), _WIDTH)
