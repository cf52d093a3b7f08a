"""Files as they will be once a handler's pending changes are made."""

import os
from pathlib import Path

from aro.effects import Change
from aro.errors import AroError
from aro.files import read_text


def pending_content(path: Path, changes: list[Change]) -> tuple[Path | None, list[bytes]] | None:
    """What a file will hold once these changes are made: some file as it is now, then some bytes.

    None if it will have been moved away.
    """
    added: list[bytes] = []
    for change in reversed(changes):
        here, target = path.resolve(), Path(change.path).resolve()
        if change.kind in ("write", "append"):
            if here == target:
                added.insert(0, change.content)
                if change.kind == "write":
                    return None, added
        elif change.source and here.is_relative_to(target):
            origin = Path(change.source) / here.relative_to(target)
            pending = any(Path(earlier.path).resolve() == origin.resolve() for earlier in changes)
            path = origin if here == target or pending or origin.exists() else path
        elif change.kind == "move" and here.is_relative_to(Path(change.source).resolve()):
            return (None, added) if added else None
    return (None if added and not path.exists() else path), added


def _readable(path: Path, changes: list[Change]) -> tuple[Path | None, list[bytes]]:
    if (found := pending_content(path, changes)) is None:
        raise AroError(f"cannot read {path}: this handler has moved it")
    return found


def pending_file(path: Path, changes: list[Change]) -> Path | bytes:
    """The file that holds the content, or the content itself if it is not all on disk yet."""
    start, added = _readable(path, changes)
    return start if start and not added else (start.read_bytes() if start else b"") + b"".join(added)


def pending_text(path: Path, changes: list[Change], newline: str | None = None) -> str:
    start, added = _readable(path, changes)
    return (read_text(start, newline) if start else "") + b"".join(added).decode()


def pending_kind(path: Path, changes: list[Change]) -> str | None:
    """`file`, `directory`, or None for nothing."""
    if (found := pending_content(path, changes)) is None:
        return None
    start, _ = found
    if start is None or (os.path.exists(start) and not start.is_dir()):  # noqa: PTH110 (it never raises)
        return "file"
    made = (Path(change.path).resolve().is_relative_to(start.resolve()) for change in changes)
    return "directory" if os.path.isdir(start) or any(made) else None  # noqa: PTH112
