"""The rows of a file, kept on disk once they are many."""

import marshal
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from aro.values import Value

BATCH_SIZE = 2**18  # characters of the source
_IN_MEMORY = 2**22


class Rows:
    """A private copy, so a loop over it sees the file as it was read, whatever happens to the file."""

    def __init__(self) -> None:
        from tempfile import SpooledTemporaryFile

        self.convert: Callable[[Value], Iterable[Value]] = iter  # from a stored batch to its rows
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._offsets = [0]
        weakref.finalize(self, self._file.close)

    def add(self, batch: Value) -> None:
        self._file.write(marshal.dumps(batch))
        self._offsets.append(self._file.tell())

    def batches(self, holding: bytes = b"") -> Iterator[Value]:
        """As they were added; or only those in which some text holds these bytes."""
        for start, end in zip(self._offsets, self._offsets[1:], strict=False):
            self._file.seek(start)
            if holding in (stored := self._file.read(end - start)):
                yield marshal.loads(stored)

    def __iter__(self) -> Iterator[Value]:
        return chain.from_iterable(map(self.convert, self.batches()))


def loaded(value: Value) -> Value:
    return list(value) if type(value) is Rows else value
