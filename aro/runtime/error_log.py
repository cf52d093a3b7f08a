"""The errors of handlers. They do not end a run, so they are shown as they happen."""

from aro.errors import AroError
from aro.runtime.console import Console

_SHOWN = 5


class ErrorLog:
    def __init__(self, console: Console) -> None:
        self.first: AroError | None = None
        self.shown: dict[str, str] = {}  # by place
        self._console = console

    def report(self, error: AroError, context: str) -> None:
        """Show an error, once for each place. The summary counts them all."""
        self.first = self.first or error
        if (place := str(error.span)) not in self.shown and len(self.shown) < _SHOWN:
            self.shown[place] = f"{error}\n  {context}"
            self._show(error, context, self.shown[place])

    def _show(self, error: AroError, context: str, text: str) -> None:
        self._console.say(f"{text}\n")
