"""usage: aro check PATH

Reports every mistake that can be found without running the script.
Example: aro check books.aro
"""

import sys
from pathlib import Path

from aro.app.flags import runner_flags
from aro.app.load import load
from aro.cli.arguments import parsed


def main(arguments: list[str]) -> int:
    (path,), options = parsed(arguments, __doc__, runner_flags("plugin"), "the script")
    for warning in load(Path(path), options.get("plugin", ())).analysis.warnings:
        print(warning, file=sys.stderr)
    print(f"{path}: no mistakes found")
    return 0
