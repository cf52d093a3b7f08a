"""Operations on files and folders: List, Stat, Exists, Make, Copy and Move."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Literal

from aro.actions.files import PATH_WRAPPERS, located, path_text
from aro.effects import Change
from aro.errors import AroError
from aro.files import translate_os_errors
from aro.files.disk import entries
from aro.files.pending import pending_content, pending_kind
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import TEXT
from aro.syntax.nodes import Reference
from aro.values import Value, has_field

registry = Registry()

_EXAMPLE = 'Write "Hello" to "out/hello.txt".\n'


@registry.verb(
    "List",
    uses=("files",),
    wrappers=PATH_WRAPPERS,
    takes=TEXT,
    allows=("manner",),
    example=_EXAMPLE + 'List the <entries> from the <directory: "out"> matching "*.txt" recursively.',
)
def list_folder(location: Value, call: Call) -> list[dict[str, Value]]:
    """Gives what Stat gives for each entry of a folder, hidden ones too, in order of path. `matching` picks
    names by a glob, and `recursively` goes into folders, but not through links.
    """
    written, manner = path_text(location), call.site.action.manner
    words = {call.qualifier, manner and manner.text.lower()} - {None}
    globs = [word for word in words if word and word != "recursively"]
    for word in globs:
        if not set(word) & set("*?["):
            raise AroError(f"List does not take `{word}`", 'Write `recursively`, or `matching "*.txt"`.')
    globs += [call.argument] if call.argument else []
    with translate_os_errors("list", written):
        folder = located(Path(written), call).resolve()
        found = _walk(folder) if "recursively" in words else entries(folder)
        records = [_record(path) for path in found if all(fnmatchcase(path.name, glob) for glob in globs)]
    with suppress(AroError):  # if the folder is writable, so are its entries
        call.run.trusted.writable(written)
        call.run.trusted.add(f"{folder}{os.sep}")
    return records


def _walk(folder: Path) -> Iterator[Path]:
    for path in entries(folder):
        yield path
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)


@registry.verb(
    "Stat",
    uses=("files",),
    prepositions=("for", "from"),
    wrappers=PATH_WRAPPERS,
    example=_EXAMPLE + 'Stat the <details> for the <file: "out/hello.txt">.',
)
def stat_file(location: Value, call: Call) -> dict[str, Value]:
    """Gives `name`, `path`, `size`, `isFile`, `isDirectory`, `created`, `modified`, `accessed`,
    `permissions`, and where known `owner` and `group`.
    """
    pending, path = call.frame.work.effects.files, located(Path(path_text(location)), call)
    if pending_content(path, pending) != (path, []):
        raise AroError(
            f"cannot look at {path}: this handler's changes to it are made only when the handler ends"
        )
    with translate_os_errors("look at", path):
        return _record(path.absolute())


def _record(path: Path) -> dict[str, Value]:
    found = path.stat() if path.exists() else path.lstat()  # a link may lead nowhere
    # Not every system knows when a file was made.
    created = getattr(found, "st_birthtime", min(found.st_ctime, found.st_mtime))
    times = {"created": created, "modified": found.st_mtime, "accessed": found.st_atime}
    return {
        "name": _readable(path.name),
        "path": _readable(str(path)),
        "size": found.st_size,
        "isFile": stat.S_ISREG(found.st_mode),
        "isDirectory": stat.S_ISDIR(found.st_mode),
        **{name: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}" for name, time in times.items()},
        "permissions": stat.filemode(found.st_mode)[1:],
        **_owners(found.st_uid, found.st_gid),
    }


def _readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


@lru_cache(256)
def _owners(user: int, group: int) -> dict[str, str]:
    try:
        import grp
        import pwd

        return {"owner": pwd.getpwuid(user).pw_name, "group": grp.getgrgid(group).gr_name}
    except (ImportError, KeyError):
        return {}


@registry.verb(
    "Exists",
    uses=("files",),
    prepositions=("for", "at"),
    wrappers=PATH_WRAPPERS,
    example='Exists the <found> for the <file: "notes.txt">.',
)
def exists(location: Value, call: Call) -> bool:
    """Whether a `file` or a `directory` exists. With `path`, either one counts."""
    kind = _kind(Path(path_text(location)), call)
    site = call.site
    return (
        kind == site.target if site.target_qualifier and site.target in ("file", "directory") else bool(kind)
    )


def _kind(path: Path, call: Call) -> str | None:
    pending = call.frame.work.effects.files
    return pending_kind(located(path, call), pending)


@registry.verb(
    "Make",
    aliases=("Mkdir", "CreateDirectory", "Touch"),
    prepositions=("at", "to", "for"),
    wrappers=PATH_WRAPPERS,
    uses=("append",),
    example='Make the <folder> at the <path: "out/pages">.',
)
def make(location: Value, call: Call) -> str:
    """Makes a folder and its parents, if they are not there, and gives the path. With Touch, or for a result
    named `file`, it makes an empty file.
    """
    path = call.run.trusted.writable(path_text(location))
    touches = call.site.action.verb.text.lower() == "touch" and call.name != "directory"
    call.frame.work.change(Change("append" if touches or call.name == "file" else "make", str(path)))
    return path_text(location)


_TRANSFER = {
    "prepositions": ("to", "into"),
    "result": "names",
    "wrappers": ("destination", *PATH_WRAPPERS),
    "uses": ("append", "files"),
}


@registry.verb(
    "Copy",
    example=_EXAMPLE + 'Copy the <file: "out/hello.txt"> to the <destination: "backup/hello.txt">.',
    **_TRANSFER,
)
def copy(destination: Value, call: Call) -> None:
    """Copies a file or a folder, creating parent folders as needed. A file replaces an existing file, or goes
    into an existing folder."""
    _transfer("copy", Path(_source(call)), path_text(destination), call)


@registry.verb(
    "Move",
    aliases=("Rename",),
    example=_EXAMPLE + 'Move the <file: "out/hello.txt"> to the <destination: "done/">.',
    **_TRANSFER,
)
def move(destination: Value, call: Call) -> None:
    """Moves a file or a folder, as Copy would copy it. It never replaces a folder."""
    _transfer("move", call.run.trusted.writable(_source(call)), path_text(destination), call)


def _source(call: Call) -> str:
    """The first noun is `<file: "path">`, `<file: variable>`, `<variable: field>` or `<variable>`."""
    noun = call.site.action.result
    assert type(noun) is Reference
    if not noun.qualifier:
        return path_text(call.variable(noun.name))
    written = noun.qualifier.text
    if call.frame.knows(noun.name) and has_field(call.variable(noun.name), written.partition(".")[0]):
        return path_text(call.variable(f"{noun.name}.{written}"))
    if noun.qualifier.quoted:
        call.run.trusted.add(written)
        return path_text(written)
    return path_text(call.variable(written))


def _transfer(kind: Literal["copy", "move"], source: Path, destination: str, call: Call) -> None:
    target = call.run.trusted.writable(destination)
    if call.run.state.replaying:
        return
    found = _kind(source, call)
    if not found:
        raise AroError(f"cannot {kind} {source}: no such file or directory")
    if destination.endswith("/") or (found == "file" and _kind(target, call) == "directory"):
        target /= source.resolve().name if source.name in ("", "..") else source.name
    if target.resolve().is_relative_to(source.resolve()):
        raise AroError(f"cannot {kind} {source} into itself")
    call.frame.work.change(Change(kind, str(target), source=str(source)))
