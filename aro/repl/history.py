"""Earlier entries, in a file that only the user can read."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from prompt_toolkit.history import FileHistory

from aro.secrets import SECRET_NAME, Secrets

_SCHEME = re.compile(r"""["'](?:bearer|basic)\s""", re.I)


class History(FileHistory):
    """Where the file cannot be used, history lasts for the session."""

    def __init__(self, secrets: Secrets) -> None:
        chosen = Path(os.environ.get("XDG_STATE_HOME", ""))
        folder = chosen if chosen.is_absolute() else Path(os.path.expanduser("~/.local/state"))  # noqa: PTH111
        self._path = folder / "aro" / "history"
        self._secrets = secrets
        super().__init__(self._path)

    def load_history_strings(self) -> Iterable[str]:
        with suppress(OSError):
            return super().load_history_strings()
        return ()

    def store_string(self, string: str) -> None:
        if string.startswith(" ") or self._may_hold_a_secret(string) or not self._path.is_absolute():
            return
        with suppress(OSError, UnicodeError):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._path.touch(0o600)
            self._path.chmod(0o600)
            super().store_string(string)

    def _may_hold_a_secret(self, entry: str) -> bool:
        named = any(map(SECRET_NAME.search, re.findall(r"[\w-]+", entry)))
        return named or bool(_SCHEME.search(entry)) or self._secrets.hide(entry) != entry
