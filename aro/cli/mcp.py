"""usage: aro mcp [--allow-private]

An MCP server on stdio, with tools to fetch, extract, crawl, read feeds and sitemaps, and check scripts.
Example: aro mcp --cache-ttl 300
"""

from aro.app.flags import NETWORK_FLAGS
from aro.cli.arguments import parsed, split
from aro.cli.loop import complete
from aro.cli.pages import READING_DEFAULTS
from aro.extras import require

# A login would go to whichever site the assistant names first, and runs would share one recording.
FLAGS = {name: flag for name, flag in NETWORK_FLAGS.items() if name not in ("header", "cookie", "record")}


def main(arguments: list[str]) -> int:
    parsed(arguments, __doc__, FLAGS)
    require("mcp.server", "mcp", "aro mcp")
    from aro.pages.tools import Tools

    async def serve() -> None:
        await Tools(READING_DEFAULTS | split(arguments, FLAGS)[1]).serve()

    complete(serve(), networked=False)
    return 0
