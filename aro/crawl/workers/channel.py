"""Calls between the owner and a worker, in both directions. Those of one turn of the event loop travel as
one batch.
"""

import asyncio
import pickle
from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from types import CoroutineType
from typing import Any

from msgspec import msgpack

from aro.crawl.pipeline import Result
from aro.errors import AroError, FatalError
from aro.store.frontier import Page

# A call is a number, a method's name and its arguments; number 0 needs no reply.
# A reply is the call's number negated, whether the method raised, and its value or error.
Message = tuple[int, Any, Any]

# Pages and results are most of the traffic, and this is several times faster than pickle for them.
encode = msgpack.encode
decode_pages = msgpack.Decoder(list[Page]).decode
_decode_results = msgpack.Decoder(list[Result]).decode


def encode_results(results: list[Result]) -> bytes | list[Result]:
    try:
        return encode(results)
    except UnicodeEncodeError:  # pickle can carry text that is not UTF-8, as a file's name may be
        return results


def decode_results(batch: bytes | list[Result]) -> list[Result]:
    return _decode_results(batch) if isinstance(batch, bytes) else batch


class WorkerLost(Exception):
    """The worker crashed, hung or went away with its machine."""


class Channel:
    def __init__(
        self,
        send: Callable[[bytes], object],
        methods: Mapping[str, Callable[..., Any]],
        abort: Callable[[Exception], None],
    ) -> None:
        """`abort` is told when messages are lost to an error, since the crawl would wait for them forever."""
        self._abort = abort
        self._send = send
        self._methods = methods
        self._outbox: list[Message] = []
        self._numbers = count(1)
        self._replies: dict[int, asyncio.Future[Any]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_closed = False

    def notify(self, method: str, *arguments: Any) -> None:
        self._post((0, method, arguments))

    def call(self, method: str, *arguments: Any) -> "asyncio.Future[Any]":
        number = next(self._numbers)
        self._replies[number] = reply = asyncio.get_running_loop().create_future()
        self._post((number, method, arguments))
        return reply

    def flush(self) -> None:
        if self._outbox and not self._is_closed:
            messages, self._outbox = self._outbox, []
            try:
                self._send(pickle.dumps(messages, pickle.HIGHEST_PROTOCOL))
            except Exception as error:
                self._abort(portable(error))

    def receive(self, batch: bytes) -> None:
        try:
            for message in pickle.loads(batch):
                self._dispatch(*message)
        except Exception as error:
            self._abort(error)

    def close(self) -> None:
        self._is_closed = True
        for pending in (*self._tasks, *self._replies.values()):
            pending.cancel()

    def _post(self, message: Message) -> None:
        if not self._outbox:
            asyncio.get_running_loop().call_soon(self.flush)
        self._outbox.append(message)

    def _dispatch(self, number: int, method: Any, arguments: Any) -> None:
        if not number:
            self._methods[method](*arguments)
        elif number > 0:
            self._answer(number, method, arguments)
        elif not (reply := self._replies.pop(-number)).done():
            (reply.set_exception if method else reply.set_result)(arguments)

    def _answer(self, number: int, method: str, arguments: tuple[Any, ...]) -> None:
        """A plain method runs at once, so that it keeps its place among the other messages."""
        try:
            value = self._methods[method](*arguments)
        except Exception as error:
            self._post((-number, True, portable(error)))
            return
        if type(value) is CoroutineType:
            self._tasks.add(task := asyncio.create_task(value))
            task.add_done_callback(partial(self._reply, number))
        else:
            self._post((-number, False, value))

    def _reply(self, number: int, task: "asyncio.Task[Any]") -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            error = task.exception()
            self._post((-number, True, portable(error)) if error else (-number, False, task.result()))


def portable(error: BaseException) -> AroError:
    """The error in a form that can be sent to the other process."""
    if isinstance(error, AroError):
        return error
    return FatalError(f"a worker failed: {type(error).__name__}: {error}")
