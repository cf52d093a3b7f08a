"""Where in a WARC file the answers to each request are."""

import io
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import redirect_stderr
from hashlib import sha256
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from msgspec import DecodeError, json
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from aro import urls
from aro.errors import AroError
from aro.files import translate_os_errors
from aro.http.bodies import PIECE
from aro.http.warc.format import BODY_FIELD, FAULT_FIELD, GZIP, RESUMED_FIELD, Fault, target, whole_length

Fields = list[tuple[bytes, bytes]]
_CUT_SHORT = "it is cut short"


class Key(NamedTuple):
    method: str
    url: str
    body: str  # a seal, the digest of a body that another tool wrote out, or nothing


class Answer(NamedTuple):
    head: int | None  # the offsets of records, which differ for a revisit
    body: int | None
    fault: Fault | None


class _Asked(NamedTuple):
    method: str = "GET"
    body: str = ""
    logged_in: bool = False


class _Found(NamedTuple):
    answer: Answer
    url: str
    ids: tuple[str | None, ...]
    process: int


def comparable(address: str) -> str:
    """Tools differ in which characters they escape: wget writes `|` as `%7C`, and browsers do not."""
    return target(quote(urls.normalize(address), safe="%/:?#@!$&()*+,;=", errors="surrogateescape"))


def read_head(stream: IO[bytes]) -> tuple[list[bytes], Fields]:
    """The words of an HTTP message's first line, and its headers as the bytes that they were."""
    words = stream.readline(2 * PIECE).split()
    fields: Fields = []
    while line := stream.readline(2 * PIECE).rstrip(b"\r\n"):
        if line[0] in b" \t" and fields:
            fields[-1] = (fields[-1][0], fields[-1][1] + b" " + line.strip())
        else:
            name, _, value = line.partition(b":")
            fields.append((name.strip(), value.strip()))
    return words, fields


def index(path: Path) -> dict[Key, list[Answer]]:
    """Each request's answers, in the order that they were given."""
    with translate_os_errors("read", path), path.open("rb") as file:
        try:
            with redirect_stderr(io.StringIO()):  # warcio prints its complaints
                return _arranged(*_scan(_records(file)))
        except (zlib.error, DecodeError):
            raise AroError(f"cannot read {path}: it is damaged") from None
        except ArchiveLoadFailed as error:
            if "non-chunked gzip" in str(error):
                hint = "Unpack it with gunzip, and replay the .warc file."
                raise AroError(
                    f"cannot read {path}: it is gzipped as a whole, not record by record", hint
                ) from None
            raise AroError(f"cannot read {path}: it is not a WARC file") from None
        except ValueError as error:
            hint = "If the recording was interrupted, run its command again to finish it."
            raise AroError(
                f"cannot read {path}: {error}", hint if str(error) == _CUT_SHORT else None
            ) from None


def _records(file: IO[bytes]) -> Iterator[tuple[int, Any]]:
    """Each record and its offset. warcio alone would take a file that is cut short for a whole one."""
    start, size = file.read(5), file.seek(0, 2)
    if not size:
        raise ValueError("it is empty")
    if start.startswith(GZIP):
        whole = whole_length(file) == size
    elif start == b"WARC/":
        file.seek(size - 4)
        whole = file.read() == b"\r\n\r\n"
    else:
        raise ArchiveLoadFailed("no WARC")
    if not whole:
        raise ValueError(_CUT_SHORT)
    file.seek(0)
    records = WARCIterator(file, no_record_parse=True)
    for record in records:
        if record.length is None:
            raise ValueError("it is damaged")
        yield records.offset, record
        records.read_to_end()
        if record.raw_stream.limit:
            raise ValueError(_CUT_SHORT)
        if records.err_count:
            raise ValueError("it is damaged")


def _scan(records: Iterator[tuple[int, Any]]) -> tuple[list[_Found], dict[str | None, _Asked]]:
    found: list[_Found] = []
    requests: dict[str | None, _Asked] = {}  # by record id; a plain GET is left out
    payloads: dict[str, int] = {}
    process = 0
    for offset, record in records:
        field, kind = record.rec_headers.get_header, record.rec_type
        process += bool(field(RESUMED_FIELD))
        url = comparable(field("WARC-Target-URI", ""))
        if not urls.is_web(url):
            continue
        # Tools differ on whether the request names the response, or the response the request.
        ids = (field("WARC-Record-ID"), field("WARC-Concurrent-To"))
        fault = json.decode(field(FAULT_FIELD), type=Fault) if field(FAULT_FIELD) else None
        payload = field("WARC-Payload-Digest")
        if kind == "request":
            if (asked := _request(record)) != _Asked():
                requests |= dict.fromkeys(filter(None, ids), asked)
        elif kind == "response":
            found.append(_Found(Answer(offset, offset, fault), url, ids, process))
            if payload and not field("WARC-Truncated"):
                payloads.setdefault(payload, offset)
        elif kind == "revisit" and payload in payloads:
            answer = Answer(offset if record.length else payloads[payload], payloads[payload], None)
            found.append(_Found(answer, url, ids, process))
        elif fault:
            found.append(_Found(Answer(None, None, fault), url, ids, process))
    if not found:
        raise ValueError("it holds no responses")
    return found, requests


def _request(record: Any) -> _Asked:
    words, fields = read_head(record.raw_stream)
    digest, size = sha256(), 0
    while piece := record.raw_stream.read(PIECE):
        digest.update(piece)
        size += len(piece)
    return _Asked(
        words[0].decode("latin-1") if words else "GET",
        record.rec_headers.get_header(BODY_FIELD) or (digest.hexdigest() if size else ""),
        any(name.lower() in (b"cookie", b"authorization") for name, _ in fields),
    )


def _arranged(found: list[_Found], requests: dict[str | None, _Asked]) -> dict[Key, list[Answer]]:
    """A resumed run asks again for what it had not committed, and it is the new answers that it used."""
    slots: defaultdict[Key, dict[tuple[bool, int], Answer]] = defaultdict(dict)
    turns: Counter[tuple[int, Key, bool]] = Counter()
    for answer, url, ids, process in found:
        asked = next((requests[name] for name in ids if name in requests), _Asked())
        key = Key(asked.method, url, asked.body)
        turns[process, key, asked.logged_in] += 1
        slots[key][asked.logged_in, turns[process, key, asked.logged_in]] = answer
    return {key: list(answers.values()) for key, answers in slots.items()}
