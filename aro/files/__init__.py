"""Reading and writing files, so that a reader never sees half of one."""

import errno
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from aro.errors import AroError, FatalError, shorten, suggest


@contextmanager
def translate_os_errors(doing: str, path: Path | str) -> Iterator[None]:
    """Turn an OSError into an AroError that names the file."""
    try:
        yield
    except OSError as error:
        message = f"cannot {doing} {shorten(str(path), 200)}: {(error.strerror or str(error)).lower()}"
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise FatalError(message, "Free some space, then run the same command to resume.") from None
        raise AroError(message, _similar(Path(path)) if error.errno == errno.ENOENT else None) from None


def _similar(path: Path) -> str | None:
    with suppress(OSError):
        return suggest(path.name, (other.name for other in path.parent.iterdir()), most=0)
    return None


def read_text(path: Path, newline: str | None = None) -> str:
    with translate_os_errors("read", path):
        return decode_text(path.read_bytes(), path, newline)


def decode_text(content: bytes, place: Path | str, newline: str | None = None) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline=newline).read()
    except UnicodeDecodeError as error:
        raise not_utf8(place, error) from None


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    """A regular file, to be read piece by piece. As with `read_text`, bad UTF-8 is the first error."""
    with translate_os_errors("read", path):
        with path.open("rb") as binary:
            line = 1
            while chunk := b"".join(binary.readlines(2**20)):
                try:
                    chunk.decode()
                except UnicodeDecodeError as error:
                    raise not_utf8(path, error, line) from None
                line += chunk.count(b"\n")
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            yield file


def not_utf8(path: Path | str, error: UnicodeDecodeError, first_line: int = 1) -> AroError:
    line = first_line + error.object.count(b"\n", 0, error.start)
    return AroError(f"{path} is not UTF-8 text (line {line})", "Save it again as UTF-8.")


def draft_for(path: Path) -> Path:
    """Where `path` is written first. The name is fixed, so a rerun replaces what a crash left."""
    return path.with_name(f".aro-{zlib.crc32(path.name.encode(errors='replace')):08x}.part")


@contextmanager
def atomic_write(path: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` only on success.

    With `sync`, a power cut leaves the old file or the new one, and the new one once this has returned.
    """
    with translate_os_errors("write", path):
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
            if sync:
                fsync(draft)
            draft.replace(target)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
        if sync:
            fsync_folders([target])


def fsync(path: Path) -> None:
    """Wait until a file or folder is on the disk, if it is still there and the system allows it."""
    if not (path.is_file() or path.is_dir()):
        return
    try:
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    except PermissionError:  # on Windows, every folder
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.EROFS, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def fsync_folders(paths: Iterable[Path]) -> None:
    """Sync every folder above `paths`, innermost first, since any of them may be new."""
    for folder in sorted({folder for path in paths for folder in path.absolute().parents}, reverse=True):
        fsync(folder)
