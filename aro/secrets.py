"""Values that must not show in aro's own messages."""

import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote, quote_plus

from aro.values import Value, listed, plain, text

HIDDEN = "•••"
SECRET_NAME = re.compile(
    r"passw|passphrase|pwd|secret|token|authoriz|cookie|credential|(?:^|api|[-_])key$"
    r"|(?:^|[-_])(?:pass|auth|pin|otp)$",
    re.I,
)
_SHORTEST = 4
_UNMISTAKABLE = 10  # characters, from which a secret is no ordinary word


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

    def masked(self, value: Value) -> Value:
        """A value to be shown, with its secrets and its secret-looking fields hidden."""
        match value := plain(value):
            case str():
                return self.hide(value)
            case list():
                return [self.masked(item) for item in value]
            case dict():
                return dict(self.fields(value, self.masked))
        return value

    def fields(
        self, record: dict[str, Value], shown: Callable[[Value], Value]
    ) -> Iterator[tuple[str, Value]]:
        """An object's fields as they may be shown. `shown` gets the values that are not hidden by name."""
        for name, item in record.items():
            yield self.hide(name), HIDDEN if item and SECRET_NAME.search(name) else shown(item)

    def hide(self, message: str) -> str:
        """A short secret inside a longer word or a host name is left: hiding it there would tell."""
        for secret in sorted(self._spellings, key=len, reverse=True):
            if len(secret) >= _UNMISTAKABLE:
                message = message.replace(secret, HIDDEN)
            elif secret in message:
                message = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?!\.?[^\W_])", HIDDEN, message)
        message = re.sub(r"[?&]([\w-]+)=[^&\s,]+", _hide_named, message)
        return re.sub(r"(?<=://)[^/\s@]*:[^/\s]*@", f"{HIDDEN}@", message) if "@" in message else message


def _hide_named(pair: re.Match[str]) -> str:
    return f"{pair[0][0]}{pair[1]}={HIDDEN}" if SECRET_NAME.search(pair[1]) else pair[0]


def is_secret_name(name: str) -> bool:
    return bool(SECRET_NAME.search(name))
