"""Runs one page's scripts in QuickJS. It is a program, since only a process can always be stopped.

A job comes on stdin. Each line of stdout is `[script, text, processor seconds so far]`. The text is "" as a
task of that script starts, then what the task wrote, or null if it failed. So the last line names the script
that brought a crash about.
"""

import json
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

HAS_TIMER = hasattr(signal, "setitimer")  # Windows has none
SCRIPT_SECONDS = 1  # of processor time, with the script's timers and listeners
MAX_MEMORY = 64 * 2**20
MAX_STACK = 2**19
MAX_OUTPUT = 4 * 2**20  # characters


class _Page:
    def __init__(self, job: dict[str, Any]) -> None:
        import quickjs  # type: ignore[import-untyped]

        self._faults = (quickjs.JSException, UnicodeError)
        self._context = quickjs.Context()
        self._context.set_memory_limit(MAX_MEMORY)
        self._context.set_max_stack_size(MAX_STACK)
        install = self._context.eval(Path(__file__).with_name("window.js").read_text(encoding="utf-8"))
        self._window = install(job["url"], json.dumps(job["location"]), job["wait"])
        self._spent: defaultdict[int, float] = defaultdict(float)
        self._seconds = job["seconds"]
        self._room = MAX_OUTPUT

    def run(self, scripts: list[tuple[int, str]]) -> None:
        for script, source in scripts:
            self._task(script, source)
        while (script := self._window("next")) is not None:
            self._task(script, None)

    def _task(self, script: int, source: str | None) -> None:
        """Run a script's source, or else the callback that is due."""
        _report(script, "")
        began = time.process_time()
        if HAS_TIMER:  # its signal ends the process
            left = min(SCRIPT_SECONDS - self._spent[script], self._seconds - began)
            signal.setitimer(signal.ITIMER_PROF, max(left, 0.001))
        self._window("begin", script, self._room)
        sound = (
            self._call(self._context.eval, f"{source}\n;void 0")
            if source
            else self._call(self._window, "fire")
        )
        sound = self._call(self._drain) and sound
        text = json.loads(self._window("end", sound))
        self._spent[script] += time.process_time() - began
        if text != "":
            self._room -= len(text or "")
            _report(script, text)

    def _drain(self) -> None:
        while self._context.execute_pending_job():
            pass

    def _call(self, function: Any, *arguments: str) -> bool:
        try:
            function(*arguments)
        except self._faults as error:
            # What it still holds would starve the other scripts.
            if str(error).startswith(("InternalError: out of memory", "null")):
                sys.exit(1)
            return False
        return True


def _report(script: int, text: str | None) -> None:
    print(json.dumps([script, text, time.process_time()]), flush=True)


if __name__ == "__main__":
    given = json.loads(sys.stdin.buffer.read())
    _Page(given).run(given["scripts"])
