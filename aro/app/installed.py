"""Finds the plugins that installed packages declare."""

import sys
from collections.abc import Callable
from pathlib import Path

GROUP = "aro.plugins"


def installed_plugins() -> list[tuple[str, Callable[[], object]]]:
    """The name of each, and the function that loads it."""
    # importlib.metadata would add a fifth to every start, so it is asked only if there is something to find.
    declarations = (file for folder in sys.path for file in Path(folder).glob("*-info/entry_points.txt"))
    if not any(f"[{GROUP}]".encode() in file.read_bytes() for file in declarations):
        return []
    from importlib.metadata import entry_points

    return [(point.name, point.load) for point in entry_points(group=GROUP)]
