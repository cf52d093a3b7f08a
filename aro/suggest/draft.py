"""What a first script takes from a page, before it is written out."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct


class Embedded(Struct, frozen=True):
    """A value in a page's data: `Parse the <data: QUALIFIER> from the <page> with ARGUMENT`, then `path`."""

    qualifier: Literal["structured", "js", "table", "product", "article"]
    argument: str
    path: tuple[str | int, ...] = ()


class Field(Struct, frozen=True):
    """`selector` may end in `@attribute`. An operation is written as in a field: `price`, `find /\\d+/`.

    With `embedded` there is no selector. If that value is a list of objects, `item_key` is taken from each.
    """

    name: str
    selector: str
    operations: tuple[str, ...] = ()
    is_list: bool = False
    embedded: Embedded | None = None
    item_key: str | None = None
    path: tuple[str | int, ...] = ()  # in place of a selector: where it is in a record of the draft's `data`
    may_be_absent: bool = False  # from such a record

    @property
    def spec(self) -> str:
        """The text between the quotes in a script."""
        return " | ".join((self.selector, *self.operations))


def data_fields(names: Iterable[str]) -> tuple[Field, ...]:
    """Fields that are taken unchanged from a record of the draft's `data`."""
    return tuple(Field(name, "", path=(name,)) for name in names)


class Draft(Struct, frozen=True):
    """One record for each match of `rows`, or one for the page. `notes` are for the user to read."""

    fields: tuple[Field, ...]
    rows: str | None = None
    next_page: str | None = None  # the selector of the link to it
    detail: "Draft | None" = None  # what the page at each row's `url` adds
    notes: tuple[str, ...] = ()
    data: Embedded | None = None  # in place of `rows`: the records, or the one record
    noun: str | None = None  # what a record stands for, such as "book"
    beside: "Draft | None" = None  # the other half of each row, where a page keeps that in a second table

    @property
    def all_fields(self) -> tuple[Field, ...]:
        return self.fields + (self.beside.fields if self.beside else ())

    @property
    def has_rows(self) -> bool:
        return bool(self.rows or (self.data and self.data.qualifier not in ("product", "article")))
