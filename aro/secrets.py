"""Values that must not show in aro's own messages."""

import re
from collections.abc import Mapping
from urllib.parse import quote, quote_plus

from aro.values import Value, listed, text

HIDDEN = "•••"
SECRET_NAME = re.compile(
    r"passw|passphrase|pwd|secret|token|authoriz|cookie|credential|(?:^|api|[-_])key$|^pass$", re.I
)
_SHORTEST = 4


class Secrets:
    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def add(self, secret: str) -> None:
        if len(secret) >= _SHORTEST:
            self._spellings |= {secret, quote(secret), quote(secret, safe=""), quote_plus(secret)}

    def add_variable(self, value: str) -> None:
        if self.is_secret_variable(value):
            self.add(value)

    @staticmethod
    def is_secret_variable(value: str) -> bool:
        """What the environment holds is taken for a secret, unless it says where something is."""
        return bool(value) and not value.startswith(("http://", "https://", "/"))

    def add_flags(self, flags: Mapping[str, Value]) -> None:
        for name, values in flags.items():
            for value in map(text, listed(values)):
                if name == "header":
                    self.add(value.partition(":")[2].strip())
                elif name == "cookie":
                    for pair in value.split(";"):
                        self.add(pair.partition("=")[2])
                elif SECRET_NAME.search(name):
                    self.add(value)

    def hide(self, message: str) -> str:
        """A secret that is only part of a longer word or host name is left: hiding it there would tell."""
        for secret in sorted(self._spellings, key=len, reverse=True):
            if secret in message:
                message = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?!\.?[^\W_])", HIDDEN, message)
        message = re.sub(r"[?&]([\w-]+)=[^&\s,]+", _hide_named, message)
        return re.sub(r"(?<=://)[^/\s@]*:[^/\s]*@", f"{HIDDEN}@", message) if "@" in message else message


def _hide_named(pair: re.Match[str]) -> str:
    return f"{pair[0][0]}{pair[1]}={HIDDEN}" if SECRET_NAME.search(pair[1]) else pair[0]
