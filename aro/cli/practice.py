"""usage: aro practice [--port N]

Serves the practice site on this machine only, so that you can look at it in a browser.
Example: aro practice --port 8080
"""

import asyncio
import signal
from contextlib import suppress

from aro.cli.arguments import parsed
from aro.cli.loop import complete
from aro.shapes import Option, Shape

DEFAULT_PORT = 8000
_PORT = Shape("a port from 0 to 65535", lambda value: type(value) is int and 0 <= value <= 65535)
FLAGS = {"port": Option(_PORT, f"The port to listen on (default {DEFAULT_PORT}). 0 takes any free one.")}


def main(arguments: list[str]) -> int:
    _, options = parsed(arguments, __doc__, FLAGS)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        complete(_serve(options.get("port", DEFAULT_PORT)))
    print("\nStopped.")
    return 0


async def _serve(port: int) -> None:
    from aro.practice.server import serving

    async with serving(port) as (site, neighbour):
        print(
            f"The practice site is at {site}/\n"
            f"Its neighbour, the second host that some links lead to, is at {neighbour}/\n"
            "Scripts need no server: they reach the same pages at https://practice.test/\n"
            "Press Ctrl-C to stop.",
            flush=True,
        )
        await asyncio.Event().wait()
