"""Values that must not show in aro's own messages."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import product

from aro.placeholders import SPELLINGS, Placeholders, tokens_in
from aro.placeholders import is_secret_name as is_secret_name
from aro.values import Value, listed, plain, text

HIDDEN = "•••"
SECRET_NAME = re.compile(
    r"passw|passphrase|pwd|secret|token|authoriz|cookie|credential|(?:^|api|[-_])key$"
    r"|(?:^|[-_])(?:pass|auth|pin|otp)$",
    re.I,
)
_SHORTEST = 4
_UNMISTAKABLE = 10  # characters, from which a secret is no ordinary word
_TELLING = 16  # characters, from which the start of a secret is hidden even with no sign of a cut
_URL = re.compile(r"(https?://[^/?#]*/?)(.*)", re.S)
_URL_GOES_ON = re.compile(r"[.,:;]?[\w/%~-]|\?[^…]")


class Secrets:
    def __init__(self) -> None:
        self.placeholders = Placeholders()
        self._spellings: set[str] = set()
        self._urls: set[tuple[str, str, bool]] = set()  # up to the path, the rest, and if longer URLs count
        self._variables: set[tuple[str, str]] = set()
        self._typed: set[str] = set()

    def add(self, secret: str) -> None:
        if len(secret) >= _SHORTEST:
            self._spellings |= _spellings(secret)

    def add_typed(self, password: str) -> None:
        """What a browser step types as a password is a secret, wherever it came from."""
        self.add(password)
        if not self.placeholders.name_for(password):
            self._typed.add(password)
            self.placeholders.add(f"typed_password_{len(self._typed)}", password)

    def add_variable(self, name: str, value: str) -> None:
        if (name, value) in self._variables:
            return
        self._variables.add((name, value))
        self.placeholders.add(name, value)
        if url := _URL.match(value):
            self._add_url(url[1], url[2].strip(), is_secret_name(name))
        elif is_secret_name(name) or self.is_secret_variable(value):
            self.add(value)
            self.add(value.strip())

    def _add_url(self, site: str, rest: str, secret_name: bool) -> None:
        """Any URL may be a webhook's, but for a plain folder. Those below it are hidden only with cause."""
        tokens = tokens_in(site + rest)
        for token in tokens:
            self.add(token)
        private = secret_name or bool(tokens)
        if rest and (private or not rest.endswith("/")):
            forms = {rest, self.placeholders.mask(rest)}
            forms |= {form.partition("?")[0] + "?…" for form in forms if "?" in form}
            site = re.sub(r"(?<=://).*@", "", site)
            sites = {site, re.sub(r":(80|443)/$", "/", site.lower())}  # as written, and as requested
            self._urls |= set(product(sites, set().union(*map(_spellings, forms)), [private]))

    @staticmethod
    def is_secret_variable(value: str) -> bool:
        """What the environment holds is taken for a secret, unless it says where something is."""
        return bool(value) and not value.startswith(("http://", "https://", "/"))

    def add_flags(self, flags: Mapping[str, Value]) -> None:
        for name, values in flags.items():
            for number, value in enumerate(map(text, listed(values)), 1):
                if name == "header":
                    self.add(value.partition(":")[2].strip())
                elif name == "cookie":
                    for pair in value.split(";"):
                        self.add(pair.partition("=")[2])
                elif is_secret_name(name):
                    self.add_variable(f"{name}-{number}" if number > 1 else name, value)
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
        """The message without its secrets, nor the start of one that was cut short."""
        pieces, shown = [], 0
        for start, end in sorted(self._places(message)):
            if start >= shown:
                pieces += [message[shown:start], HIDDEN]
            shown = max(shown, end)
        message = "".join(pieces) + message[shown:]
        message = re.sub(r"[?&]([\w-]+)=[^&\s,]+", _hide_named, message)
        return re.sub(r"(?<=://)[^/\s@]*:[^/\s]*@", f"{HIDDEN}@", message) if "@" in message else message

    def _places(self, message: str) -> Iterator[tuple[int, int]]:
        for secret in self._spellings:
            for start, end in _starts(secret, message):
                if end - start == len(secret):
                    if len(secret) >= _UNMISTAKABLE or _stands_alone(message, start, end):
                        yield start, end
                elif end - start >= _TELLING or message.startswith("…", end):
                    yield start, end
        for site, rest, private in self._urls:
            for found in re.finditer(re.escape(site), message):
                start = found.end()
                end = _match_end(rest, message, start)
                whole = end - start == len(rest) and (private or not _URL_GOES_ON.match(message, end))
                if whole or (end > start and message.startswith("…", end)):
                    yield start, end


def _spellings(secret: str) -> set[str]:
    secret = secret.encode(errors="replace").decode()  # the environment may hold bytes that are no text
    return {spell(secret) for spell in SPELLINGS} | {repr(secret)[1:-1]}


def _starts(secret: str, message: str) -> Iterator[tuple[int, int]]:
    """Each stretch of the message that is the secret or a start of it."""
    start = message.find(secret[:_SHORTEST])
    while start >= 0:
        end = _match_end(secret, message, start)
        yield start, end
        start = message.find(secret[:_SHORTEST], max(start + 1, end - _TELLING))


def _match_end(secret: str, message: str, start: int) -> int:
    """How far the message agrees with the secret, from `start` on."""
    end = start
    for char in secret:
        if not message.startswith(char, end):
            break
        end += 1
    return end


def _stands_alone(message: str, start: int, end: int) -> bool:
    """A short secret inside a longer word or a host name is left: hiding it would reveal it."""
    return not message[start - 1 : start].isalnum() and not re.match(r"\.?[^\W_]", message[end : end + 2])


def _hide_named(pair: re.Match[str]) -> str:
    return f"{pair[0][0]}{pair[1]}={HIDDEN}" if SECRET_NAME.search(pair[1]) else pair[0]
