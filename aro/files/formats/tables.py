"""A repository or a list on its way to a file, and the rules for files that hold tables."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import chain
from typing import NamedTuple

from aro.errors import AroError, counted, shorten, suggest
from aro.files.formats.cells import as_row, columns_of
from aro.values import Value, from_json, to_json

_BATCH_BYTES = 2**18
_MAX_RATIO = 200  # of unpacked to packed size. Real tables stay well under it


class Table(NamedTuple):
    """Its records can be read any number of times, and are never all in memory."""

    name: str
    encoded: Callable[[], Iterable[bytes]]  # each record as JSON
    expected_fields: Callable[[], list[str]] = list  # the columns, if there are no records

    def batches(self) -> Iterator[list[Value]]:
        batch: list[bytes] = []
        size = 0
        for record in self.encoded():
            batch.append(record)
            if (size := size + len(record)) >= _BATCH_BYTES:
                yield list(map(from_json, batch))
                batch, size = [], 0
        if batch:
            yield list(map(from_json, batch))

    def records(self) -> Iterator[Value]:
        return map(from_json, self.encoded())

    def rows(self) -> Iterator[dict[str, Value]]:
        return map(as_row, self.records())

    def columns(self) -> list[str]:
        return columns_of(self.rows()) or self.expected_fields()


def iso_moment(text: str) -> date | None:
    """Records hold dates as ISO text. This is the date, if it would be written just so again."""
    if text[4:5] != "-" or len(text) > 32:
        return None
    try:
        moment = datetime.fromisoformat(text) if len(text) > 10 else date.fromisoformat(text)
    except ValueError:
        return None
    return moment if to_json(moment)[1:-1] == text.encode() else None


def distinct_names(names: Iterable[str], most: int | None = None) -> Iterator[str]:
    """For formats that ignore letter case, and allow at `most` so many characters."""
    taken: set[str] = set()
    for name in names:
        for suffix in chain(["", "_"], (f"_{number}" for number in range(2, len(taken) + 3))):
            candidate = name[: most and most - len(suffix)] + suffix
            if candidate.lower() not in taken:
                break
        taken.add(candidate.lower())
        yield candidate


def chosen_table(
    names: list[str], wanted: str | None, has_records: Callable[[str], bool], noun: str, place: object
) -> str | None:
    """The `wanted` sheet or table, or else the only one with records."""
    if wanted is not None:
        if wanted not in names:
            hint = suggest(wanted, map(shorten, names[:1000]), '"{}"', most=20)
            raise AroError(f"{place} has no {noun} `{shorten(wanted)}`", hint)
        return wanted
    filled = names if len(names) == 1 else list(filter(has_records, names))
    if len(filled) > 1:
        shown = list(map(shorten, filled[:20]))
        hint = f'Name one, as in `with {{ sheet: "{shown[0]}" }}`. It has: {", ".join(shown)}.'
        raise AroError(f"{place} has {counted(len(filled), noun)}", hint)
    return next(iter(filled), None)


def check_unpacked_size(size: int, packed: int, max_size: int, place: object) -> None:
    """A large file may be read; a small one that unpacks to a huge one may not."""
    if size > (limit := max(max_size, packed * _MAX_RATIO)):
        message = f"{place} unpacks to {size:,} bytes or more, over the limit of {limit:,}"
        raise AroError(message, 'Raise the limit, as in `with { max-size: "2 GB" }`.')
