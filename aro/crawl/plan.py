"""Decides, before a crawl starts, how its pages are ordered, where they are handled, and when records are
printed. It goes by what the script's statements do.
"""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from aro.effects import REVISING_USES
from aro.errors import Span
from aro.settings import Settings

# What a handler may do that only the owner can, since it has the state and the user's files.
_OWNER_USES = {
    "read": "reads a repository",
    "files": "reads a file",
    "publish": "publishes a name",
    "env": "reads the environment by Require or as a whole",
    "metrics": "reads <metrics>",
    "schema": "uses a schema",
}
_OWNER_FLAGS = ("trace", "record", "replay")


class Reason(Struct, frozen=True):
    """Why a slower way was chosen."""

    text: str
    span: Span | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.span.source.name}:{self.span.line})" if self.span else self.text


class Plan(Struct, frozen=True):
    """Each field is None if the fast path can be used, and otherwise says why it cannot."""

    one_at_a_time: Reason | None = None  # handlers run in turn, each seeing the records of all before it
    by_depth: Reason | None = None  # a page waits for all that could lead to it by a shorter way
    in_owner: Reason | None = None  # no page goes to a worker
    print_at_end: Reason | None = None  # `-o -` waits, as a record may yet change or go
    sees_other_pages: bool = False  # a handler reads what earlier pages stored or wrote

    def explained(self, *, workers_wanted: bool) -> list[str]:
        """A line for each decision that costs speed."""
        in_owner = self.in_owner if workers_wanted and not self.one_at_a_time else None
        decisions = {
            "handlers run one at a time, in the main process": self.one_at_a_time,
            "pages are taken level by level": self.by_depth,
            "no workers are used": in_owner,
            "records are printed at the end": self.print_at_end,
        }
        return [f"Plan: {decision}, because {why}" for decision, why in decisions.items() if why]


def make_plan(
    uses: Mapping[Any, Span], handler_uses: Mapping[Any, Span], settings: Settings, flags: Mapping[str, Any]
) -> Plan:
    """`uses` and `handler_uses` give the first statement that does each kind of thing."""

    def because(found: Mapping[Any, Span], subject: str, doings: Mapping[str, str]) -> Reason | None:
        return next((Reason(f"{subject} {doings[use]}", found[use]) for use in doings if use in found), None)

    flag = next((f"--{name}" for name in _OWNER_FLAGS if flags.get(name)), None)
    if "cluster" in flags and settings.blacklist_file:
        flag = "a blocklist file"
    if "cluster" in flags and settings.screenshot:
        flag = "`screenshot`"
    is_streamed = any(target.rpartition("=")[2] == "-" for target in flags.get("o", ()))
    return Plan(
        one_at_a_time=because(handler_uses, "a handler", {"read": _OWNER_USES["read"]}),
        by_depth=because(handler_uses, "a handler", {"depth": "reads <event: depth>"})
        or (Reason("there is a depth limit") if settings.depth is not None else None),
        in_owner=because(handler_uses, "a handler", _OWNER_USES)
        or (Reason(f"{flag} is used") if flag else None),
        print_at_end=because(uses, "the script", REVISING_USES) if is_streamed else None,
        sees_other_pages="read" in handler_uses or "files" in handler_uses,
    )
