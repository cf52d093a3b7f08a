"""What rendered pages keep in localStorage, sessionStorage and IndexedDB. It is never written to disk."""

from collections.abc import Mapping
from typing import Any

MAX_CHARACTERS = 32 * 2**20  # of all origins together. Chromium allows each 10 million


class Storage:
    def __init__(self) -> None:
        self.databases: dict[str, Any] = {}  # by origin, as Playwright exports them
        self._origins: dict[str, dict[str, str]] = {}  # the longest unused first
        self._size = 0

    def items(self, origin: str) -> Mapping[str, str]:
        if origin in self._origins:
            self._origins[origin] = self._origins.pop(origin)
        return self._origins.get(origin, {})

    def update(self, origin: str, changes: Mapping[str, str | None]) -> None:
        """None removes a key."""
        old = self._origins.pop(origin, {})
        new = self._origins[origin] = {
            key: value for key, value in {**old, **changes}.items() if value is not None
        }
        self._size += _size(new) - _size(old)
        while self._size > MAX_CHARACTERS:
            self._size -= _size(self._origins.pop(next(iter(self._origins))))


def _size(items: Mapping[str, str]) -> int:
    return sum(map(len, items)) + sum(map(len, items.values()))
