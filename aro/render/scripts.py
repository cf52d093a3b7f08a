"""A page's inline scripts, run for what they write."""

import json
import math
import re
import signal
import subprocess
import sys
from collections import defaultdict
from typing import NamedTuple

from aro import urls
from aro.errors import FatalError
from aro.extras import require
from aro.render import sandbox
from aro.render.locating import Located, locate, spliced

PAGE_SECONDS = 5  # of processor time, so that a busy machine gives the same page
_PATIENCE = 20 if sandbox.HAS_TIMER else 1  # seconds on the clock for each of those
_CLASSIC = re.compile(r"|(?:text|application)/(?:x-)?(?:java|ecma)script|text/(?:javascript1\.[0-5]|jscript)")


class _Attempt(NamedTuple):
    reports: list[tuple[int, str | None]]
    finished: bool
    seconds: float


def run_scripts(html: str, url: str | None, wait_ms: int = 0) -> tuple[str, int]:
    """The page with what each script wrote just after that script, and how many scripts failed."""
    require("quickjs", "js", "running JavaScript")
    scripts = [script for script in locate(html, url, "script")[0] if _is_inline_classic(script)]
    if not scripts:
        return html, 0
    written, failed = _run([script.text for script in scripts], url, wait_ms)
    changes = ((script.end, script.end, "".join(written[index])) for index, script in enumerate(scripts))
    return spliced(html, changes), len(failed)


def _is_inline_classic(script: Located) -> bool:
    language = script.attributes.get("language")
    kind = script.attributes.get("type", f"text/{language}" if language else "").strip().lower()
    return "src" not in script.attributes and bool(script.text.strip() and _CLASSIC.fullmatch(kind))


def _run(sources: list[str], url: str | None, wait_ms: int) -> tuple[dict[int, list[str]], set[int]]:
    """A script that takes the sandbox down is left out, and the others start again without it."""
    seconds: float = PAGE_SECONDS
    page = {"location": urls.parts(url) if url else {}, "url": url or "about:blank", "wait": wait_ms}
    waiting = dict(enumerate(sources))
    written: defaultdict[int, list[str]] = defaultdict(list)
    failed: set[int] = set()
    started: set[int] = set()
    while waiting and seconds > 0:
        reports, finished, spent = _attempt(page | {"scripts": [*waiting.items()]}, seconds)
        seconds -= spent
        reached = {script for script, _ in reports}
        if finished or reached >= started & waiting.keys():  # or else the attempt before got further
            started, written = reached, defaultdict(list)
            for script, text in reports:
                if text is None:
                    failed.add(script)
                elif text:
                    written[script].append(text)
        if finished or not reports or seconds <= 0:
            failed.update(script for script, _ in reports[-1:] if not finished)
            break
        culprit = reports[-1][0]
        failed.add(culprit)
        del waiting[culprit]
        written.pop(culprit, None)
    return written, failed | (waiting.keys() - started)


def _attempt(job: dict[str, object], seconds: float) -> _Attempt:
    try:
        process = subprocess.run(
            [sys.executable, "-P", sandbox.__file__],
            input=json.dumps(job | {"seconds": seconds}).encode(),
            capture_output=True,
            timeout=seconds * _PATIENCE,
        )
        is_overdue = sandbox.HAS_TIMER and process.returncode == -signal.SIGPROF
        output, finished = process.stdout, process.returncode == 0
        unreported: float = sandbox.SCRIPT_SECONDS if is_overdue else 0
    except subprocess.TimeoutExpired as overdue:
        output, finished, unreported = overdue.stdout or b"", False, math.inf
    except OSError as error:
        raise FatalError(f"cannot start a process for JavaScript: {error.strerror}") from None
    lines = [json.loads(line) for line in output.split(b"\n")[:-1]]
    reported = lines[-1][2] if lines else 0
    return _Attempt([(script, text) for script, text, _ in lines], finished, reported + unreported)
