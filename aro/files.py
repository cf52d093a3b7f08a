"""Reading and writing files, so that a reader never sees half of one."""

import errno
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aro.diagnostics import AroError, shorten, suggest


class Halt(AroError):
    """The machine, not the page or the script, is at fault: the run stops and can be resumed."""


@contextmanager
def explained(doing: str, path: Path | str) -> Iterator[None]:
    """Put the operating system's complaints in plain words."""
    try:
        yield
    except OSError as error:
        message = f"cannot {doing} {shorten(str(path), 200)}: {(error.strerror or str(error)).lower()}"
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise Halt(message, "Free some space, then run the same command to carry on.") from None
        raise AroError(message, _similar(Path(path)) if error.errno == errno.ENOENT else None) from None


def _similar(path: Path) -> str | None:
    with suppress(OSError):
        return suggest(path.name, (other.name for other in path.parent.iterdir()), most=0)
    return None


def read_text(path: Path) -> str:
    with explained("read", path):
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise AroError(f"{path} is not UTF-8 text (line {line})", "Save it again as UTF-8.") from None


def draft_for(path: Path) -> Path:
    """Where `path` is written first. The name is fixed, so a rerun replaces what a crash left."""
    return path.with_name(f".aro-{zlib.crc32(path.name.encode(errors='replace')):08x}.part")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write to, which takes the place of `path` only if all goes well."""
    with explained("write", path):
        if path.is_char_device() or path.is_fifo():
            yield path
            return
        target = path.resolve() if path.is_symlink() else path
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = draft_for(target)
        try:
            draft.unlink(missing_ok=True)
            if target.exists():
                draft.touch(target.stat().st_mode & 0o777)
            yield draft
            draft.replace(target)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
