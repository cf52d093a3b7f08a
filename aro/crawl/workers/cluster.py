"""Workers as Ray actors. Ray places them, carries their messages and restarts them."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from aro.crawl.workers.channel import WorkerLost
from aro.errors import FatalError, UsageError
from aro.extras import require

_PATIENCE = 20
_HINT = "Start one with `ray start --head`, and join this machine to it with `ray start --address`."


class _Actor:
    def __init__(self) -> None:
        self._life = uuid4().hex  # a restarted actor has lost its state, and the owner must find out
        self._replies: asyncio.Queue[bytes] = asyncio.Queue()
        self._worker = import_module("aro.app.worker").WorkerServer(self._replies.put_nowait)

    async def life(self) -> str:
        return self._life

    async def post(self, batch: bytes) -> None:
        self._worker.channel.receive(batch)

    async def collect(self, life: str) -> list[bytes]:
        if life != self._life:
            return []
        return [
            await self._replies.get(),
            *(self._replies.get_nowait() for _ in range(self._replies.qsize())),
        ]


class Cluster:
    def __init__(self, address: str) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        self._ray: Any = require("ray", "cluster", "--cluster")
        self._address = address
        self._ours = False

    async def connect(self) -> int:
        """Gives the number of cores that the cluster has."""
        if not self._ray.is_initialized():
            try:
                await asyncio.wait_for(_in_background(self._join), _PATIENCE)
            except UsageError:
                raise
            except Exception as error:
                cause = str(getattr(error, "strerror", None) or error).partition("\n")[0] or "no answer"
                raise FatalError(f"cannot reach a Ray cluster at {self._address}: {cause}", _HINT) from None
            self._ours = True
        return max(1, int(self._ray.cluster_resources().get("CPU", 0)))

    def _join(self) -> None:
        if self._address != "auto":  # Ray itself would keep trying for minutes
            place = urlsplit(f"//{self._address.removeprefix('ray://')}")
            if not place.hostname or not place.netloc.rpartition(":")[2].isdecimal():
                raise UsageError(f"--cluster needs HOST:PORT or `auto`, not `{self._address}`", _HINT)
            socket.create_connection((place.hostname, place.port or 0), timeout=5).close()
        self._ray.init(self._address, logging_level=logging.CRITICAL, log_to_driver=False)

    def actor(self) -> "ActorConnection":
        # With a whole core each, the actors of a lost node would not fit elsewhere. With none, Ray
        # would not spread them.
        options = {"num_cpus": 0.01, "max_restarts": -1, "scheduling_strategy": "SPREAD"}
        return ActorConnection(self._ray, self._ray.remote(**options)(_Actor).remote())

    def close(self) -> None:
        if self._ours:
            self._ray.shutdown()


class ActorConnection:
    def __init__(self, ray: Any, actor: Any) -> None:
        self._ray = ray
        self._actor = actor
        self._life = ""

    async def start(self) -> None:
        """Waits until Ray has started the actor, or restarted it."""
        ended = self._life
        while self._life == ended:
            try:
                self._life = await self._actor.life.remote()
            except self._ray.exceptions.ActorUnavailableError:
                await asyncio.sleep(0.2)
            except self._ray.exceptions.RayError as error:
                if getattr(error, "actor_init_failed", False):
                    cause = str(error).strip().rpartition("\n")[2]
                    raise FatalError(
                        f"a node cannot start a worker: {cause}", "Install aro on every node."
                    ) from None
                await asyncio.sleep(0.2)

    def send(self, batch: bytes) -> None:
        self._actor.post.remote(batch)

    async def receive(self) -> list[bytes]:
        with suppress(self._ray.exceptions.RayError):
            if batches := await self._actor.collect.remote(self._life):
                return batches  # type: ignore[no-any-return]
        raise WorkerLost

    def kill(self, *, for_good: bool) -> None:
        self._ray.kill(self._actor, no_restart=for_good)


def _in_background(work: Callable[[], None]) -> "asyncio.Future[None]":
    """In a thread that nothing waits for at exit, since Ray may never come back."""
    from concurrent.futures import Future
    from threading import Thread

    done: Future[None] = Future()
    done.set_running_or_notify_cancel()

    def attempt() -> None:
        try:
            work()
        except Exception as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    Thread(target=attempt, daemon=True).start()
    return asyncio.wrap_future(done)
