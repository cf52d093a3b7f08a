"""usage: aro mcp [--allow-private]

An MCP server on stdio, with tools to fetch, extract, crawl, read feeds and sitemaps, and write scripts.
Example: aro mcp --cache-ttl 300
"""

from aro.app.flags import NETWORK_FLAGS, runner_options
from aro.cli.arguments import expect, split_known
from aro.cli.loop import complete
from aro.cli.pages import READING_DEFAULTS
from aro.extras import require

# A login would go to whichever site the assistant names first, and runs would share one recording.
FLAGS = {name: flag for name, flag in NETWORK_FLAGS.items() if name not in ("header", "cookie", "record")}


def main(arguments: list[str]) -> int:
    words, named = split_known(arguments, __doc__, FLAGS)
    expect(words, __doc__)
    runner_options(named, FLAGS)  # a bad value is refused now, not at the first call
    require("mcp.server", "mcp", "aro mcp")
    from aro.mcp.tools import Tools

    try:
        complete(Tools(READING_DEFAULTS | named).serve(), networked=False)
    except ExceptionGroup as errors:  # the SDK wraps even a closed output
        raise errors.exceptions[0] from None
    return 0
