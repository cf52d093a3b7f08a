"""usage: aro lsp [--plugin FILE]

A language server on stdio: mistakes as you type, completion, hover, go to definition and formatting.
Example: aro lsp --plugin mine.py
"""

import gc
import sys

from aro.app.flags import runner_flags
from aro.app.plugins import vocabulary
from aro.cli.arguments import parsed
from aro.cli.reference import entry_blocks
from aro.extras import require
from aro.shapes import SWITCH, Option

FLAGS = runner_flags("plugin") | {"stdio": Option(SWITCH, "Has no effect. Some editors pass this flag.")}


def main(arguments: list[str]) -> int:
    _, options = parsed(arguments, __doc__, FLAGS)
    require("pygls", "lsp", "aro lsp")
    from aro.editor.server import serve

    wire, sys.stdout = sys.stdout, sys.stderr  # a plugin may print
    registry = vocabulary(options.get("plugin", ()))
    gc.freeze()
    gc.enable()
    return serve(registry, entry_blocks, wire.buffer)
