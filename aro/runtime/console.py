"""The two streams of a run. Terminal control characters are escaped on the way."""

import re
from typing import TextIO

from aro.errors import FatalError, printable
from aro.secrets import Secrets

_UNESCAPED_CONTROLS = re.compile("[\x7f-\x9f]")


class Closed(FatalError):
    """The reader of the output has gone, as `head` does."""


class Console:
    def __init__(self, out: TextIO, err: TextIO) -> None:
        self.out = out
        self.err = err
        self.logs = out
        self.secrets = Secrets()
        self.held: list[tuple[str, bool]] | None = None  # what the script prints, while it may be taken back
        self._status = False

    def log(self, text: str, *, to_stderr: bool = False) -> None:
        """What the script prints."""
        if self.held is None:
            self._print(text, to_stderr)
        else:
            self.held.append((text, to_stderr))

    def release(self) -> None:
        """Print what was held, and hold no more."""
        lines, self.held = self.held or [], None
        for line in lines:
            self._print(*line)

    def _print(self, text: str, to_stderr: bool) -> None:
        self._write(self.err if to_stderr else self.logs, printable(text.replace("\r\n", "\n")) + "\n")

    def say(self, text: str) -> None:
        """Prints aro's own messages, to stderr."""
        self._print(self.secrets.hide(text), True)

    def json(self, text: str, stream: TextIO) -> None:
        self._write(stream, _UNESCAPED_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")

    def status(self, line: str) -> None:
        """A line on the terminal that the next output replaces."""
        self._write(self.err, printable(line))
        self._status = bool(line)

    def _write(self, stream: TextIO, text: str) -> None:
        try:
            if self._status:
                self._status = False
                self._write(self.err, "\r\x1b[K")
            stream.write(text)
            stream.flush()
        except BrokenPipeError:
            raise Closed("the output was closed") from None
        except OSError as error:
            raise FatalError(f"cannot write the output: {error.strerror}") from None
