"""Finds the records that may pass a `where` clause by an index, and not by reading them all."""

from collections.abc import Iterator
from functools import partial
from heapq import merge
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from aro.errors import AroError
from aro.runtime.conditions import is_variable
from aro.runtime.expressions import Evaluate, compile_expression, follow, path_of
from aro.runtime.frame import Frame
from aro.runtime.operators import equality_hash
from aro.runtime.record_fields import as_written, quoted_name, row_field
from aro.store.indexes import Index
from aro.store.repositories import Repositories
from aro.syntax.nodes import Binary, Expression, Literal, Reference, transformed, walk
from aro.values import Missing, Value

Field = tuple[str, ...]  # a name, and the path below it


class _Equality(NamedTuple):
    """One way to read `a == b`: as a record's field on one side, and a value on the other."""

    field: Field
    wanted: Evaluate
    names: list[str]  # that the value reads
    field_on_right: bool
    quoted: str | None  # a value in quotes, which a field of that name would hide


class Lookup:
    def __init__(self, where: Expression) -> None:
        self._equalities = list(_equalities(where))

    def candidates(
        self, records: Repositories, name: str, frame: Frame, *, backwards: bool
    ) -> Iterator[tuple[int, Value]]:
        """All records that pass, and perhaps others, so the clause must still judge each."""

        def index(*fields: Field) -> Index:
            return records.indexes.on(name, fields, partial(_digest, fields))

        def applies(equality: _Equality) -> bool:
            if not all(is_variable(read, frame) for read in equality.names):
                return False
            # On the right, a variable hides a field. On the left, a field hides a variable.
            hidden = equality.names if equality.quoted is None else [equality.quoted]
            return not equality.field_on_right or not (
                is_variable(equality.field[0], frame) or any(index((read,)).has_digests() for read in hidden)
            )

        usable = list(filter(applies, self._equalities))
        try:
            digest = _combined([equality.wanted(frame) for equality in usable])
        except AroError:  # the clause raises it, if it gets that far
            usable = []
        if not usable:
            return records.scan(name, backwards=backwards)
        found = partial(index(*(equality.field for equality in usable)).records, backwards=backwards)
        # One record without the field is enough for the clause to remark on it.
        return merge(found(digest), list(islice(found(None), 1)), key=itemgetter(0), reverse=backwards)


def _equalities(node: Expression) -> Iterator[_Equality]:
    """Those that must all hold."""
    match node:
        case Binary(operator="and"):
            yield from _equalities(node.left)
            yield from _equalities(node.right)
        case Binary(operator="=="):
            for field, value in ((node.left, node.right), (node.right, node.left)):
                if type(field) is Reference:
                    quoted = quoted_name(value)
                    wanted = transformed(value, as_written) if quoted is None else Literal(value.span, quoted)
                    names = [found.name for found in walk(wanted) if type(found) is Reference]
                    path = (field.name, *path_of(field))
                    yield _Equality(path, compile_expression(wanted), names, field is node.right, quoted)


def _digest(fields: tuple[Field, ...], record: Value) -> int | None:
    try:
        return _combined([follow(row_field(record, name), path) for name, *path in fields])
    except Missing:
        return None


def _combined(values: list[Value]) -> int:
    return hash(tuple(map(equality_hash, values)))
