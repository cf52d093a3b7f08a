"""A unit of work, whose effects are applied atomically."""

from collections.abc import Awaitable, Callable, Hashable
from pathlib import Path
from typing import TypeVar

from aro.effects import WALLED_REQUESTS, Change, Effects, record_key
from aro.errors import AroError
from aro.store.repositories import Repositories
from aro.store.state import State
from aro.values import Value, to_json

T = TypeVar("T")
_BATCH = 2000


class UnitOfWork:
    """The effects of one page's handlers, or of the entry set between two crawls.

    Work that is `exclusive` has the state to itself, so it may read repositories, its own records included.
    """

    __slots__ = ("_opened", "_page", "_state", "effects", "exclusive", "is_repeatable", "kind", "walled")

    def __init__(self, state: State, *, exclusive: bool, page: int | None = None, kind: str = "") -> None:
        self.kind = kind  # of the page
        self.walled = 0  # requests that got a login or consent page, with no form sent since
        self.is_repeatable = True  # so far, doing it again would cost no time and give the same values
        self._state = state
        self._page = page
        self._opened = False
        self.exclusive = exclusive
        self.effects = Effects()

    def store(self, repository: str, record: Value) -> None:
        records = self.effects.records
        records.append((repository, record_key(record), to_json(record)))
        if self.exclusive and len(records) >= _BATCH:
            self.repositories()

    def repositories(self) -> Repositories:
        state = self._state
        if not self._opened:
            if not self.exclusive:
                raise AroError("this action reads a repository, but does not declare that it does")
            self._opened = True
            state.is_reserved = self.in_page
            state.database.execute("SAVEPOINT work")
            if state.replaying:
                state.repositories.rewind(state.phase - 1)
        self._put_records()
        return state.repositories

    @property
    def in_page(self) -> bool:
        return self._page is not None

    @property
    def has_read(self) -> bool:
        return self._opened

    async def request(
        self, statement: Hashable, request: Hashable, send: Callable[[], Awaitable[T]], *, is_safe: bool
    ) -> T:
        """Wait for the network. A request `is_safe` if sending it needlessly does no harm."""
        return await send()

    def destination(self, path: Path) -> Path:
        """Where a file that cannot wait for the commit, such as a download, should go."""
        return path

    def write(self, path: Path, content: bytes) -> None:
        self.change(Change("write", str(path), content))

    def change(self, change: Change) -> None:
        if self._state.guard and not self.in_page:
            self._state.guard(change)
        if not self._state.replaying:
            self.effects.files.append(self._state.redirected(change))
        if not self.in_page:
            self.write_files()

    def write_files(self) -> None:
        if self.effects.files:
            self._state.write_files(self.effects, in_page=self.in_page)

    def keep(self) -> None:
        """Ends the unit of work, and keeps its effects."""
        self.finished()
        self.keep_so_far()

    def finished(self) -> Effects:
        """What is still to be committed."""
        if self.walled:
            self.effects.notes += [WALLED_REQUESTS] * self.walled
            self.walled = 0
        return self.effects

    def keep_so_far(self) -> None:
        if self._state.replaying:
            self.discard()
            return
        self.write_files()
        self._put_records()
        if self.effects.notes:
            self._state.notes.add(self.effects.notes)
        self._close()

    def discard(self) -> None:
        if self._opened:
            self._state.database.execute("ROLLBACK TO work")
        self._close()
        self.effects = Effects()

    def _close(self) -> None:
        if self._opened:
            self._state.database.execute("RELEASE work")
            self._state.is_reserved = False
        self._opened = False
        self.effects.notes.clear()

    def _put_records(self) -> None:
        if self.effects.records:
            self._state.repositories.put(self.effects.records, self._page)
            self.effects.records.clear()
