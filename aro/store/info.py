"""What is kept about a run as a whole."""

from enum import StrEnum

from msgspec import Struct


class Verdict(StrEnum):
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    SUSPECT = "suspect"
    STOPPED = "stopped"

    @property
    def is_good(self) -> bool:
        return self in (Verdict.COMPLETE, Verdict.INCOMPLETE)

    @property
    def exit_code(self) -> int:
        return {"complete": 0, "incomplete": 3, "suspect": 4, "stopped": 1}[self]


class Starts(Struct, frozen=True):
    """A Crawl's start URLs: enough to tell another set from them, and to say how it differs."""

    digest: str
    count: int
    first: str


class RunInfo(Struct):
    verdict: Verdict = Verdict.STOPPED
    evidence: str = ""
    exhaustive: bool = False  # a record that the run lacks is really gone from the site
    updated: float = 0
    script: str = ""  # a digest that ignores comments and layout
    parameters: str = ""  # as they may be shown
    environment: dict[str, str] = {}  # a digest of each variable that the script names and that is no secret
    starts: dict[int, Starts] = {}  # by phase
    led_to: dict[int, list[str]] = {}  # by phase, where start POSTs were redirected
    steps_led_to: dict[str, str] = {}  # by the key of a start URL with steps
    retry_of: int | None = None  # the run that this one is a copy of, for --retry-failed
    plan: list[str] = []  # the decisions that cost speed
    diverted: dict[str, int] = {}  # files whose new content went beside them, each with the phase
    is_fresh: bool = False  # begun with --fresh
    # Selectors that were dead when some of the records were read, with the pages that they matched before.
    dead_selectors: dict[str, int] = {}
    has_diff_base: bool = False
    reached_max_pages: bool = False
    unread_hosts: set[str] = set()  # given up before any of their pages was read
    has_broken_section: bool = False  # very many pages in a row failed while the rest of the site answered
