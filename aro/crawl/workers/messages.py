"""What the owner and a worker say to each other, and how it is batched."""

import asyncio
import pickle
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from aro.check import Analysis
from aro.program import Program
from aro.settings import Settings
from aro.trusted import TrustedInputs
from aro.values import Value

# A request is its number, the name of a worker's method and the arguments. A reply is that number, whether
# the method raised, and its value or error. Number 0 wants no reply; from a worker it is a line to print.
# A reply that no one waits for only shows that the worker is alive.
Message = tuple[int, Any, Any]


class Plugin(Struct, frozen=True):
    """A module to import, or else a file with its text, for a machine that lacks it."""

    name: str
    text: str | None = None


class Briefing(Struct, frozen=True):
    """All that a worker needs for one crawl."""

    version: str
    program: Program
    analysis: Analysis
    plugins: list[Plugin]
    given: TrustedInputs
    parameters: dict[str, Value]
    flags: dict[str, Any]
    environment: dict[str, str]
    variables: dict[str, Value]  # of the entry set
    settings: Settings


class Outbox:
    """Whatever is posted in one turn of the event loop travels as one batch."""

    def __init__(self, send: Callable[[bytes], object]) -> None:
        self._send = send
        self._messages: list[Message] = []

    def post(self, message: Message) -> None:
        if not self._messages:
            asyncio.get_running_loop().call_soon(self._flush)
        self._messages.append(message)

    def clear(self) -> None:
        self._messages.clear()

    def _flush(self) -> None:
        if self._messages:
            messages, self._messages = self._messages, []
            self._send(pickle.dumps(messages, pickle.HIGHEST_PROTOCOL))


def opened(batch: bytes) -> list[Message]:
    return pickle.loads(batch)  # type: ignore[no-any-return]
