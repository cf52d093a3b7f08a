"""What one run of a handler wants changed. It is plain data, and is applied atomically."""

from typing import Literal

from msgspec import Struct

from aro.values import Value, plain, to_json

HTML = ("text/html", "application/xhtml+xml")
REPOSITORY_SUFFIX = "-repository"
# What a script may do to a record after it was committed. If it does, no record is streamed.
REVISING_USES = {"delete": "deletes records", "attach": "adds to records", "limit": "limits a repository"}

# The notes that affect a run's verdict.
HANDLER_ERRORS = "errors in event handlers and observers"
WALLED_REQUESTS = "requests that got a login or consent page in place of theirs"
FAILED_REQUESTS = "requests that were refused or answered with an error"
SUBJECT = "\t"  # in a note, what follows this says which request is meant, and is not shown
EXAMPLE = "\v"  # what follows this is an example; notes that differ only in that are counted as one

EVERY_LINK = "(every link)"  # stands for the selector of a Follow that has none
NEXT_PAGE = ""  # stands for the kind of an unfollowed link that looks like a pager's


class Links(Struct, frozen=True, array_like=True):
    """Addresses for the handlers of one kind, with what they share."""

    kind: str
    urls: list[str]
    accept: tuple[str, ...] = ()  # media types; none means any
    scope: str | None = None
    carry: bytes | None = None
    refused: str | None = None  # why the script itself skipped them
    once: bool = False  # those that an earlier good run handled are skipped
    request: bytes | None = None  # what is sent besides a plain GET
    identity: str = ""  # ends the key of a page that is told apart by its method and body

    @property
    def treatment(self) -> tuple[object, ...]:
        """What, besides its URL, decides what becomes of a link."""
        return self.kind, self.scope, self.accept, self.refused, self.once


class Unfollowed(Struct, frozen=True):
    """The links of a page on which a Follow matched nothing. They tell a redesign from a list's end."""

    place: str
    selector: str
    kind: str
    keys: list[str]


class Change(Struct, frozen=True):
    """Something done to a file or a folder."""

    kind: Literal["write", "append", "copy", "move", "make"]
    path: str
    content: bytes = b""
    source: str = ""  # of a copy or a move


Attachment = tuple[str, str, bytes]  # a repository, its records' field that links to the page, and JSON
# A kind of page, a link, and the URL that Follow made of it. With no kind, a page and its `<base href>`.
Alias = tuple[str, str, str]


class Effects(Struct, array_like=True):
    records: list[tuple[str, bytes | None, bytes]] = []  # repository, key, JSON
    links: list[Links] = []
    files: list[Change] = []  # in order
    unfollowed: list[Unfollowed] = []
    notes: list[str] = []  # each is counted in the summary
    checked: tuple[tuple[str, str], ...] = ()  # the kind and URL of each link that `check` applies to
    anchors: tuple[str, ...] = ()  # the fragments that lead somewhere in the page, if any link is checked
    attachments: tuple[Attachment, ...] = ()
    aliases: list[Alias] = []  # only if the script uses Attach


def record_key(record: Value) -> bytes | None:
    """What makes two records the same one: the `id` of an object, and a scalar itself."""
    if type(record := plain(record)) is dict:
        identity = record.get("id")
        return None if identity is None else id_key(identity)
    return None if type(record) is list else b"=" + id_key(record)


def id_key(identity: Value) -> bytes:
    return to_json(int(identity) if type(identity) is float and identity.is_integer() else identity)
