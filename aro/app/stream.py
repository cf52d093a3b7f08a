"""A run's records, handed to Python while the run goes on."""

import asyncio
import atexit
from collections import deque
from concurrent.futures import Future
from typing import Any, NamedTuple, Self

from aro.app.hosting import Background, pending, rare_collections
from aro.app.job import Job
from aro.app.result import Result, result_of
from aro.errors import AroError, UsageError
from aro.runtime.run import Reader
from aro.store.info import Verdict
from aro.store.outbox import Outbox
from aro.store.state import State
from aro.values import from_json

MAX_UNREAD = 100  # with more records waiting than this, no new page is started


class _Batch(NamedTuple):
    records: list[bytes]
    following: "Future[_Batch | None]"


class Stream:
    """The records of one run, for one `for` or `async for`. The run starts and stops with that loop."""

    def __init__(self, job: Job, repository: str, *, lasting: bool) -> None:
        self._producer = _Producer(job, repository, lasting=lasting)

    @property
    def result(self) -> Result:
        """Once the loop has ended. Its `repositories` are empty."""
        if self._producer.result is None:
            raise UsageError("a stream has no result until its loop has ended")
        return self._producer.result

    def close(self) -> None:
        """Stop the run, as leaving the loop does."""
        self._producer.stop()

    def __iter__(self) -> "_Records":
        return _Records(self._producer, self._producer.start())

    __aiter__ = __iter__

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Records:
    """The caller's side. Not a generator, since an async one is closed only some time after a `break`."""

    def __init__(self, producer: "_Producer", first: Future[_Batch | None]) -> None:
        self._producer = producer
        self._next = first
        self._records: deque[bytes] = deque()

    def __iter__(self) -> Self:
        return self

    __aiter__ = __iter__

    def __next__(self) -> Any:
        try:
            if self._records or self._take(self._next.result()):
                return from_json(self._records.popleft())
        except BaseException:
            self._producer.stop()
            raise
        raise StopIteration

    async def __anext__(self) -> Any:
        try:
            if self._records or self._take(await asyncio.wrap_future(self._next)):
                return from_json(self._records.popleft())
        except BaseException:
            self._producer.stop()
            raise
        raise StopAsyncIteration

    def __del__(self) -> None:
        self._producer.stop()

    def _take(self, batch: _Batch | None) -> bool:
        if batch is None:
            self._producer.finish()
            return False
        self._records, self._next = deque(batch.records), batch.following
        self._producer.ask_for_more()
        return True


class _Producer:
    """The run's side. It offers one batch at a time; the other records wait in the state."""

    def __init__(self, job: Job, repository: str, *, lasting: bool) -> None:
        self.result: Result | None = None
        self._job, self._repository, self._lasting = job, repository, lasting
        self._next: Future[_Batch | None] = pending()
        self._wanted = asyncio.Event()
        self._background: Background[None] | None = None
        self._is_stopped = False

    def start(self) -> Future[_Batch | None]:
        if self._background or self._is_stopped:
            hint = "Call aro.stream again. To read one run in several loops, keep `iter(stream)`."
            raise UsageError("a stream can be read only once", hint)
        first = self._next
        self._background = Background(self._produce)
        self._background.outcome.add_done_callback(lambda _: self._next.set_result(None))
        atexit.register(self.stop)
        return first

    def ask_for_more(self) -> None:
        assert self._background
        self._background.call(self._wanted.set)

    def finish(self) -> None:
        """Raises what the run raised."""
        assert self._background
        if not self._is_stopped:
            self.stop()
            self._background.outcome.result()

    def stop(self) -> None:
        self._is_stopped = True
        if self._background:
            self._background.stop()
            atexit.unregister(self.stop)

    async def _produce(self) -> None:
        with rare_collections, self._job.state(lasting=self._lasting, spills=True) as state:
            try:
                await self._run(state)
            finally:
                self.result = result_of(self._job, state, with_records=False)
            if state.info.verdict is Verdict.STOPPED:  # or the loop would end as if these were all
                raise AroError(f"the run stopped before its end. {state.info.evidence}".strip())

    async def _run(self, state: State) -> None:
        outbox, changed = Outbox(state.database, self._repository), asyncio.Event()

        def committed() -> None:
            outbox.committed()
            changed.set()

        running = asyncio.create_task(
            self._job.run(state, Reader(committed, lambda: len(outbox) > MAX_UNREAD))
        )
        running.add_done_callback(lambda _: changed.set())
        try:
            while outbox or not running.done():
                if outbox:
                    await self._offer(outbox.take())
                else:
                    changed.clear()
                    await changed.wait()
        except BaseException:
            await self._interrupt(running, state)
            raise
        running.result()

    async def _offer(self, records: list[bytes]) -> None:
        offered, self._next = self._next, pending()
        self._wanted.clear()
        offered.set_result(_Batch(records, self._next))
        await self._wanted.wait()

    async def _interrupt(self, running: asyncio.Task[None], state: State) -> None:
        try:
            if not running.done():
                self._job.interrupt(lambda: running.cancelling() or running.cancel())
        finally:
            await asyncio.gather(running, return_exceptions=True)
        if running.cancelled():
            state.info.verdict, state.info.evidence = Verdict.STOPPED, "Interrupted."
