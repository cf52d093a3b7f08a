"""Browser steps as data: what a script says to do on a page before it is read."""

import re
from enum import StrEnum

from msgspec import Struct, msgpack
from msgspec.structs import replace

from aro.errors import shorten
from aro.placeholders import Placeholders

END = "end"  # the target of a scroll that names no element
DEFAULT_LIMIT = 100  # clicks or loads, so that an endless feed ends
_MARK = "#steps-"  # in the key of a page with steps, before their digest
_PASSWORD_FIELD = re.compile(r"passw|pwd|(?<![a-z])(?:pass|pw)(?![a-z])", re.I)


class StepKind(StrEnum):
    FILL = "fill"
    SELECT = "select"
    PRESS = "press"
    CLICK = "click"
    SCROLL = "scroll"
    WAIT_FOR = "wait-for"


class Step(Struct, frozen=True, omit_defaults=True):
    kind: StepKind
    target: str  # a selector, a key, or END
    values: tuple[str, ...] = ()  # the text to type, or the options to select
    repeat: bool = False
    cap: int | None = None  # the script's own limit on repeats
    optional: bool = False
    pages: bool = False
    place: str = ""  # its file and line

    def __str__(self) -> str:
        """Without its values, which may be secret."""
        return f'{self.kind} "{shorten(self.target)}"'

    @property
    def cited(self) -> str:
        return f"{self} ({self.place})" if self.place else str(self)

    @property
    def limit(self) -> int:
        return self.cap or DEFAULT_LIMIT

    @property
    def loads_more(self) -> bool:
        return self.repeat or self.pages or self.kind is StepKind.SCROLL

    @property
    def names_password_field(self) -> bool:
        """A guess from the selector, for use before there is a page to ask."""
        return self.kind is StepKind.FILL and bool(_PASSWORD_FIELD.search(self.target))

    def packed(self, secrets: Placeholders) -> "Step":
        """In a form to store, with placeholders for its secrets."""
        return replace(self, values=tuple(secrets.pack_value(value).decode() for value in self.values))

    def unpacked(self, secrets: Placeholders) -> "Step":
        return replace(self, values=tuple(secrets.unpack(value.encode()).decode() for value in self.values))


Steps = tuple[Step, ...]


def may_log_in(steps: Steps) -> bool:
    return any(step.kind is StepKind.FILL for step in steps)


def split_key(page_key: str) -> tuple[str, str]:
    """A page's key as it would be without steps, and the ending that they add."""
    plain, mark, digest = page_key.partition(_MARK)
    return plain, mark + digest


def identity_of(steps: Steps, secrets: Placeholders) -> str:
    """It leaves out passwords, which could be guessed from it, and lines, which an edit moves."""
    if not steps:
        return ""
    from hashlib import sha256

    bare = (
        replace(step, place="", values=() if step.names_password_field else step.values) for step in steps
    )
    return _MARK + sha256(msgpack.encode([step.packed(secrets) for step in bare])).hexdigest()[:24]
