"""Keeps secret variables out of the URLs that aro stores and shows.

Inside aro, `?appid=abc123` is `?appid=__secret_KEY__`. The value is put back just before a request is sent,
and only at an origin and in a parameter where the value itself has been seen. So a page that writes a
placeholder into a link gains nothing.
"""

import html
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Self
from urllib.parse import quote, quote_plus

from aro.errors import FatalError

_PREFIX = "__secret_"
_NAME = r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*"
_PLACEHOLDER = re.compile(rf"{_PREFIX}({_NAME})__")
_STORED = re.compile(rf"{_PREFIX}(?:({_NAME})(?:\.(\d))?__|!)")
_ORIGIN = re.compile(r"(?:https?://[^/?#]*)?")
_SECRET_NAME = re.compile(
    r"passw|passphrase|secret|token(?!s|iz)|authoriz|cookie|credential|session|sessid|signature|webhook"
    r"|(?:api|access|app|auth|private)key|(?:^|_)(?:key|pass|pw|auth|pin|otp|jwt|sig|hook|app_?id)(?:$|[_\d])|.pwd"
)
_PLAIN_NAME = re.compile(r"(?:sort|order|group|primary|partition|cache)_key$|_(?:file|path|dir)$|^oldpwd$")
_TOKEN = re.compile(r"[A-Za-z0-9]{16}|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{8}")
_SHORTEST = 4
_UNMISTAKABLE = 12

# Stored bodies refer to these by position, so new ones go at the end.
SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda value: quote(value, safe=""),
    quote,
    quote_plus,
    lambda value: json.dumps(value)[1:-1],
    lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    lambda value: json.dumps(value)[1:-1].replace("/", r"\/"),
    html.escape,
    lambda value: quote(value, safe="!$%&()*+,/:;=?@[\\]^`{|}"),  # as a URL parser leaves it in a query
)


def is_secret_name(name: str) -> bool:
    """Whether a variable, flag or query parameter is named like a secret."""
    name = name.lower().replace("-", "_")
    return bool(_SECRET_NAME.search(name)) and not _PLAIN_NAME.search(name)


def tokens_in(url: str) -> list[str]:
    """The path segments and query values that look random."""
    return [piece for piece in re.split(r"[/?&=#]", url)[3:] if _TOKEN.search(piece)]


class Placeholders:
    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._names: list[str] = []  # of the pattern's groups
        self._pattern = re.compile(_PREFIX)
        self._allowed: dict[tuple[str, str, str], str] = {}  # the spelling, by origin, parameter and name
        # Told of each `allow` that changes something, so that other processes can repeat it.
        self.on_allow: Callable[[str, str, str, str], object] | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"on_allow": None}

    @classmethod
    def of(cls, variables: Mapping[str, str]) -> Self:
        placeholders = cls()
        for name, value in variables.items():
            placeholders.add(name, value)
        return placeholders

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, name: str, value: str) -> None:
        """Take note of a variable, if it is named like a secret."""
        if not is_secret_name(name):
            return
        name = "_".join(re.findall("[A-Za-z0-9]+", name))
        if value.startswith(("http://", "https://")):
            for number, token in enumerate(tokens_in(value), 1):
                self._learn(f"{name}_{number}", token)
        else:
            self._learn(name, value.strip())

    def conceal(self, url: str) -> str:
        """A URL from a script or a page, as aro keeps it. A placeholder that is out of place is escaped."""
        if not self._values and _PREFIX not in url:
            return url
        origin, rest = _split(url)

        def replacement(found: re.Match[str]) -> str:
            parameter = _parameter(rest, found.start())
            if not found.lastindex:
                written = _PLACEHOLDER.match(rest, found.start())
                allowed = written and (origin, parameter, written[1]) in self._allowed
                return found[0] if allowed else found[0].replace("_", "%5F")
            if not (name := self._name_of(found)):
                return found[0]
            self.allow(origin, parameter, name, found[0])
            return f"{_PREFIX}{name}__"

        return origin + self._pattern.sub(replacement, rest)

    def conceal_all(self, urls: Iterable[str]) -> list[str]:
        return [self.conceal(url) if self._values or _PREFIX in url else url for url in urls]

    def trust(self, url: str) -> None:
        """Allow the placeholders in a URL that `conceal` gave, perhaps in an earlier process."""
        if _PREFIX in url:
            origin, rest = _split(url)
            for found in _PLACEHOLDER.finditer(rest):
                self._recall(found[1])
                self.allow(origin, _parameter(rest, found.start()), found[1], "")

    def allow(self, origin: str, parameter: str, name: str, spelling: str) -> None:
        """A secret has been seen in this place, so it may be sent there."""
        before = self._allowed.get((origin, parameter, name))
        for form in (origin, origin.replace("http:", "https:", 1)):
            self._allowed[form, parameter, name] = self._allowed.get((form, parameter, name)) or spelling
        if self.on_allow and self._allowed[origin, parameter, name] != before:
            self.on_allow(origin, parameter, name, spelling)

    def reveal(self, url: str) -> str:
        """The URL to send."""
        if _PREFIX not in url:
            return url
        origin, rest = _split(url)

        def replacement(found: re.Match[str]) -> str:
            parameter, name = _parameter(rest, found.start()), found[1]
            if (origin, parameter, name) not in self._allowed:
                return found[0]
            if name not in self._values:
                raise FatalError(
                    f"a queued URL needs the secret {name}, which is not set",
                    "Set it, and run the command again.",
                )
            safe = "/:@=+" if parameter == "/" else ""
            return self._allowed[origin, parameter, name] or quote(self._values[name], safe)

        return origin + _PLACEHOLDER.sub(replacement, rest)

    def mask(self, text: str) -> str:
        """Text with a placeholder for each secret, to compare or to show. It allows nothing."""

        def replacement(found: re.Match[str]) -> str:
            return f"{_PREFIX}{name}__" if (name := self._name_of(found)) else found[0]

        return self._pattern.sub(replacement, text) if self._values else text

    def pack(self, data: bytes) -> bytes:
        """What a server sent, in a form to store. `unpack` gives it back."""

        def replacement(found: re.Match[str]) -> str:
            if not found.lastindex:
                return f"{_PREFIX}!{found[0].removeprefix(_PREFIX)}"
            if not (name := self._name_of(found)):
                return found[0]
            spellings = [spell(self._values[name]) for spell in SPELLINGS]
            number = spellings.index(found[0]) if found[0] in spellings else 1 if "%" in found[0] else 4
            return f"{_PREFIX}{name}{f'.{number}' if number else ''}__"

        return _encoded(self._pattern.sub(replacement, _decoded(data)))

    def pack_value(self, value: str) -> bytes:
        """As `pack`, for a value that stands alone. Even a short one is not a chance match."""
        name = self.name_for(value)
        return self.pack(value.encode()) if name is None else f"{_PREFIX}{name}__".encode()

    def name_for(self, value: str) -> str | None:
        """The name of the secret that has this value."""
        return next((name for name, known in self._values.items() if known == value.strip()), None)

    def unpack(self, data: bytes, *, own: bool = True) -> bytes:
        """Data that may not be our `own` gets only the secrets that the script has read."""

        def replacement(found: re.Match[str]) -> str:
            if not (name := found[1]):
                return _PREFIX
            if own:
                self._recall(name)
            number = int(found[2] or 0)
            known = name in self._values and number < len(SPELLINGS)
            return SPELLINGS[number](self._values[name]) if known else f"{_PREFIX}{name}__"

        return _encoded(_STORED.sub(replacement, _decoded(data)))

    def _learn(self, name: str, value: str) -> None:
        if len(value) < _SHORTEST or name in self._values or not value.isprintable():
            return
        self._values[name] = value
        self._names = sorted(self._values, key=lambda name: (-len(self._values[name]), name))
        groups = "|".join(f"({_any_spelling(self._values[name])})" for name in self._names)
        self._pattern = re.compile(rf"{_PREFIX}(?:{_NAME}__)?|{groups}")

    def _recall(self, name: str) -> None:
        """A resumed run may need a variable before the script has read it again."""
        if name not in self._values and (value := self.of(os.environ)._values.get(name)):
            self._learn(name, value)

    def _name_of(self, found: re.Match[str]) -> str | None:
        """The secret that was found, unless it is short and may be there by chance."""
        if not found.lastindex:
            return None
        name = self._names[found.lastindex - 1]
        value = self._values[name]
        if len(value) >= _UNMISTAKABLE:
            return name
        before = found.string[max(0, found.start() - 60) : found.start()]
        after = found.string[found.end() : found.end() + 1]
        if len(value) >= 6 and re.search(r"\d", value) and re.search("[A-Za-z]", value):
            return None if after.isalnum() or re.search(r"(?<!%.)[^\W_]\Z", before) else name
        label = re.search(r'([\w-]+)(?:=|": ?")\Z', before)
        return name if label and is_secret_name(label[1]) and after in "&#\"'<> \r\n" else None


def _any_spelling(value: str) -> str:
    """A pattern for the value, however each of its characters is escaped."""

    def character(char: str) -> str:
        if char.isascii() and char.isalnum():
            return char
        forms = {spell(char) for spell in SPELLINGS} | {f"\\u{ord(char):04x}", f"&#{ord(char)};"}
        forms |= {"%20"} if char == "+" else set()  # a server reads a bare plus as a space
        escaped = "".join(f"%(?:25)?{byte:02x}" for byte in char.encode())
        literal = "|".join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form))))
        return f"(?:(?i:{escaped})|{literal})"

    return "".join(map(character, value))


def _split(url: str) -> tuple[str, str]:
    rest = _ORIGIN.sub("", url, count=1)
    return url[: len(url) - len(rest)], rest


def _parameter(rest: str, position: int) -> str:
    """The name of the query parameter at this position, or "/" in the path."""
    _, mark, query = rest[:position].partition("?")
    return query.rpartition("&")[2].partition("=")[0] + "=" if mark else "/"


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
