"""Read, Write, Append and Stream."""

import os
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from aro.actions.request import FETCH_OPTIONS, fetch_good
from aro.actions.sending import Payload
from aro.effects import Change
from aro.errors import AroError, shorten
from aro.files import open_text, translate_os_errors
from aro.files.formats import BINARY, FORMATS, MEDIA_TYPES, Format, Layout, format_named, name_for_media
from aro.files.pending import pending_content, pending_file, pending_text
from aro.files.rows import BATCH_SIZE, Rows, loaded
from aro.http.binary import Binary, is_binary
from aro.http.response import Response
from aro.registry import Registry, Use
from aro.runtime.call import Call
from aro.shapes import ANY, SWITCH, TEXT, Choice, Option, Options, Shape, is_text
from aro.syntax.nodes import Action, Reference
from aro.values import Value, describe, field, has_field, plain

registry = Registry()

PATH_WRAPPERS = ("file", "directory", "path")

_CHARACTER = Shape("one character", lambda value: is_text(value) and len(value) == 1 and value not in "\r\n")
_HEADER = Shape(
    "true, false or a line number", lambda value: value is False or (isinstance(value, int) and value > 0)
)
_TABLE_OPTIONS = {
    "delimiter": Option(_CHARACTER, "The character between CSV fields."),
    "quote": Option(_CHARACTER, 'The character around a quoted CSV field (default `"`).'),
}
READ_TABLE_OPTIONS = {
    **_TABLE_OPTIONS,
    "header": Option(_HEADER, "The line number of the header, or false to get each row as a list."),
    "decimal": Option(Choice(".", ","), "The decimal mark, where a CSV file does not show it."),
}
_URL_OPTIONS = {name: FETCH_OPTIONS[name] for name in ("headers", "timeout", "max-size", "robots")}


def _source_of(action: Action) -> tuple[Use, ...]:
    match action.object:
        case Reference(name="url", qualifier=qualifier) if qualifier:
            return ("network",)
    return ("files",)


@registry.verb(
    "Read",
    uses_of=_source_of,
    wrappers=(*PATH_WRAPPERS, "url"),
    qualifiers=tuple(FORMATS),
    takes=Options(
        {
            **READ_TABLE_OPTIONS,
            "sheet": Option(TEXT, "The sheet of an xlsx file, or the table of an SQLite file."),
            "file": Option(
                TEXT, "The file to read inside a ZIP archive: its name, or a pattern like `*.csv`."
            ),
            **_URL_OPTIONS,
        }
    ),
    example='Write [1, 2] to "numbers.json".\nRead the <numbers> from "numbers.json".',
)
def read(location: Value, call: Call) -> Value:
    """Reads a file in the format of its extension, or a `<url: address>` in that of its Content-Type.
    A qualifier names another format. Of a ZIP archive it reads the `file` that is named, or the only one.
    """
    if _names_url(call):
        return _read_url(location, call)
    if isinstance(location, Response | Binary):
        content = _bytes_of(location) or b""
        if _is_archive(content, call):
            return _read_archive(content, "the response", call)[1]
        if (chosen := _format(call)).load:
            return _read_bytes(chosen, content, "the response", call)
    path = Path(path_text(location))
    if "file" in call.argument or path.suffix.lower() == ".zip":
        name, value = _read_archive(
            pending_file(located(path, call), call.frame.work.effects.files), path, call
        )
        if not name.lower().endswith((".html", ".htm")):
            _trust(value, path, call)
        return value
    chosen = _format(call, path.suffix[1:])
    if chosen.load:
        with translate_os_errors("read", path):
            source = pending_file(located(path, call), call.frame.work.effects.files)
            value = chosen.load(source, path, _bounded_layout(call))
        value = value if _may_stream(path, call) else loaded(value)
    elif chosen.scan and _may_stream(path, call):
        with open_text(path, chosen.newline) as file:
            value = chosen.scan(file, path, layout_of(call))
    else:
        value = chosen.read(_text_of(path, call, chosen.newline), path, layout_of(call))
    _trust(value, path, call)
    return value


async def _read_url(address: Value, call: Call) -> Value:
    response = await fetch_good(address, call, call.argument)
    response.refuse_wall()
    if "file" in call.argument or (call.site.choice and _is_archive(response.content, call)):
        return _read_archive(response.content, "the response", call)[1]
    if not call.site.choice and is_binary(response):
        return response.body
    chosen = _format(call, name_for_media(response.media_type))
    if chosen.load:
        return _read_bytes(chosen, response.content, "the response", call)
    return chosen.read(response.markup(), "the response", layout_of(call))


def _format(call: Call, implied: str = "") -> Format:
    return format_named(call.site.choice or implied, call.run.registry.formats)


def _read_bytes(chosen: Format, content: bytes, place: str, call: Call) -> Value:
    return loaded(chosen.read_bytes(content, place, _bounded_layout(call)))


def _bounded_layout(call: Call) -> Layout:
    size = {name: item for name, item in call.argument.items() if name == "max-size"}
    return replace(layout_of(call), max_size=call.run.settings(call.frame.settings, size).max_size)


def _is_archive(content: bytes, call: Call) -> bool:
    """A workbook is a ZIP archive too, but is read whole."""
    return "file" in call.argument or (content.startswith(b"PK\x03\x04") and call.site.choice != "xlsx")


def _read_archive(archive: Path | bytes, place: Path | str, call: Call) -> tuple[str, Value]:
    """The name of the file that was read, and its value."""
    from aro.files.archives import read_member

    limit = _bounded_layout(call).max_size
    name, source = read_member(archive, str(place), call.argument.get("file"), limit)
    return name, _read_bytes(
        _format(call, Path(name).suffix[1:]), source, f"{shorten(name)} in {place}", call
    )


@registry.verb(
    "Stream",
    uses_of=_source_of,
    wrappers=(*PATH_WRAPPERS, "url"),
    example='Write "a\\nb\\n" to "list.txt".\nStream the <lines> from "list.txt".',
)
def stream(location: Value, call: Call) -> Rows | list[str]:
    """Gives the lines of a file, for `for each`."""
    if _names_url(call) or _is_url(location):
        hint = "Request the URL, then Compute the `lines` of its body."
        raise AroError("Stream reads the lines of a file; aro has no client for server-sent events", hint)
    path = Path(path_text(location))
    if _may_stream(path, call):
        rows = Rows()
        with open_text(path) as file:
            while lines := file.readlines(BATCH_SIZE):
                rows.add([line.removesuffix("\n") for line in lines])
        _trust(rows, path, call)
        return rows
    source = _text_of(path, call)
    _trust(source, path, call)
    return source.removesuffix("\n").split("\n") if source else []


@registry.verb(
    "Write",
    prepositions=("to", "into"),
    result="reads",
    wrappers=(*PATH_WRAPPERS, "url"),
    qualifiers=tuple(FORMATS),
    takes=Options(
        {
            **_TABLE_OPTIONS,
            "header": Option(SWITCH, "Whether CSV starts with the names of its columns (default true)."),
            "content-type": Option(TEXT, "The Content-Type header, when writing to a URL."),
            **_URL_OPTIONS,
        }
    ),
    example='Write "Hello" to "out/hello.txt".',
)
def write(location: Value, call: Call) -> Awaitable[None] | None:
    """Writes a file atomically, in the format of its extension or of the qualifier, and makes its
    folders. To a `<url: address>` it POSTs text as it is, and a list or an object as JSON. A binary
    body keeps its bytes.
    """
    added = call.run.registry.formats
    value, chosen = call.subject, call.qualifier if call.qualifier in (*FORMATS, *added) else None
    if chosen and has_field(value, chosen):  # as in <article: text>
        value, chosen = field(value, chosen), None
    if _names_url(call):
        return _post(location, value, chosen, call)
    path = call.run.trusted.writable(path_text(location))
    name = chosen or path.suffix[1:].lower()
    # In a text file of data, a response is an object with its status and headers.
    as_object = isinstance(value, Response) and name in FORMATS and name not in BINARY
    content = (None if as_object else _bytes_of(value)) or format_named(name, added).write(
        value, layout_of(call)
    )
    call.frame.work.write(path, content)
    return None


async def _post(address: Value, value: Value, chosen: str | None, call: Call) -> None:
    if call.run.state.replaying:
        return
    options, layout = dict(call.argument), layout_of(call)
    if body := _bytes_of(value):
        media_type = "application/octet-stream"
    else:
        name = chosen or ("json" if type(plain(value)) in (list, dict) else "raw")
        written = format_named(name, call.run.registry.formats)
        fitting = (media for media, known in MEDIA_TYPES.items() if FORMATS[known] == FORMATS.get(name))
        usual = "text/plain; charset=utf-8" if written.encode else "application/octet-stream"
        body, media_type = written.write(value, layout), next(fitting, usual)
    headers = FETCH_OPTIONS["headers"].shape.convert(
        {"Content-Type": options.get("content-type") or media_type}
    )
    await fetch_good(address, call, options, Payload("POST", headers | options.get("headers", {}), body))


def _bytes_of(value: Value) -> bytes | None:
    """A binary body, or that of a response. It is never empty."""
    if isinstance(value, Response):
        value = value.field("body")
    return value.content if isinstance(value, Binary) else None


@registry.verb(
    "Append",
    prepositions=("to", "into"),
    result="mentions",
    wrappers=PATH_WRAPPERS,
    takes=ANY,
    uses=("append",),
    example='Append the <line> to "visits.log" with "Hello\\n".',
)
def append(location: Value, call: Call) -> None:
    """Appends text to a file, without adding a newline. The text is the value after `with`, or else the first
    value in the statement. A list or an object can be appended to JSON Lines."""
    value = call.argument if call.site.action.argument else call.subject
    path = call.run.trusted.writable(path_text(location))
    if binary := _bytes_of(value):
        content = binary
    elif type(plain(value)) not in (list, dict):
        content = format_named("raw").write(value)
    elif path.suffix.lower() in (".jsonl", ".ndjson"):
        content = format_named("jsonl").write(value)
    else:
        hint = "Append it to a .jsonl file, or Store it and export the repository with -o."
        raise AroError(f"cannot append {describe(value)}: only text can be added to this file", hint)
    call.frame.work.change(Change("append", str(path), content))


def located(path: Path, call: Call) -> Path:
    """Where the file is now. A replayed phase finds even the files that the run has moved since."""
    state = call.run.state
    path = state.current_path(path)
    return (
        state.disk.moved_since(path, state.phase) if state.replaying and not os.path.lexists(path) else path
    )


def path_text(location: Value) -> str:
    if type(location) not in (str, int):
        hint = "To collect values, Store them into a repository." if type(location) is list else None
        raise AroError(f"expected the path of a file, got {describe(location)}", hint)
    if _is_url(location):
        raise AroError("this is a URL, not a file", "Use Request; or for Read and Write, <url: address>.")
    if location == "" or "\0" in str(location):
        raise AroError(f"{location!r} cannot be the name of a file")
    return str(location)


def _is_url(location: Value) -> bool:
    return type(location) is str and location.lower().startswith(("http://", "https://"))


def _names_url(call: Call) -> bool:
    """Only the script can ask for a request: a path that turns out to be a URL is refused."""
    return call.site.target == "url" and call.site.target_qualifier is not None


def _may_stream(path: Path, call: Call) -> bool:
    """Only a `for each` takes rows one by one, and only a regular file can be read twice."""
    if not call.binds_lazily(call.run.analysis.only_looped):
        return False
    return os.path.isfile(path) and pending_content(path, call.frame.work.effects.files) == (path, [])  # noqa: PTH113


def _text_of(path: Path, call: Call, newline: str | None = None) -> str:
    pending = call.frame.work.effects.files  # a handler's own files are written when it ends
    return pending_text(located(path, call), pending, newline)


def _trust(value: Value, path: Path, call: Call) -> None:
    """The hosts in a list of URLs are the user's choice; those in a saved page or a download are not."""
    if path.suffix.lower() not in (".html", ".htm") and not call.run.trusted.was_written(path):
        for part in value.batches(holding=b"://") if type(value) is Rows else [value]:
            call.run.trusted.add_urls(part)


def layout_of(call: Call) -> Layout:
    options: dict[str, Any] = {
        key: item for key, item in call.argument.items() if key in Layout.__struct_fields__
    }
    layout = Layout(call.name or "data", call.run.flags.get("raw-csv", False), **options)
    if layout.delimiter == layout.quote:
        raise AroError("`delimiter` and `quote` are the same character")
    return layout
