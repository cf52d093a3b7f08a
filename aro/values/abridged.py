"""A lazy view of a repository's records, where a script needs too little of them to load them all."""

from collections.abc import Callable, Iterable

from aro.values import Fields, Value, field

SIZES = ("length", "count")
ENDS = ("first", "last")
END_INDEXES = {"0": "first", "-1": "last"}


class Abridged(Fields):
    """A list of three or more items, of which only the size and the ends are at hand."""

    __slots__ = ("candidates", "ends", "size")
    noun = "a list"

    def __init__(self, size: int, ends: list[Value], candidates: Callable[[Value], Iterable[Value]]) -> None:
        self.size = size
        self.ends = ends
        self.candidates = candidates  # the items that may equal a value

    def field(self, name: str) -> Value:
        return self.size if name in SIZES else field(self.ends, END_INDEXES.get(name, name))

    def data(self) -> Value:
        return self.ends
