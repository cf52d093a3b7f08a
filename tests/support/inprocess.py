"""Runs statements without starting a process."""

import aro
from tests.support.command import entry


def evaluate(folder, statements, **flags):
    """The value of `<result>` after the statements."""
    script = folder / "script.aro"
    script.write_text(entry(f"{statements}\nReturn an <OK: status> with <result>."), encoding="utf-8")
    return aro.run(script, **flags).value
