"""Reads one file from a ZIP archive, without unpacking anything to disk."""

import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from aro.errors import AroError, counted, shorten, suggest
from aro.files import translate_os_errors

# zipfile unpacks the other methods, bzip2 and LZMA, without any bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 1


def read_member(archive: Path | bytes, place: str, wanted: str | None, max_size: int) -> tuple[str, bytes]:
    """The name and content of the `wanted` file, or else of the only one."""
    try:
        with (
            translate_os_errors("read", place),
            zipfile.ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive) as opened,
        ):
            member = _chosen(opened.infolist(), place, wanted)
            inside = f"{shorten(member.filename)} in {place}"
            _check(member, inside, max_size)
            with opened.open(member) as file:
                content = file.read(member.file_size + 1)  # the stated size may be false
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        cause = shorten(str(error) or "it ends too soon", 100)
        raise AroError(f"{place} is not a ZIP archive, or is damaged: {cause}") from None
    return member.filename, content


def _chosen(members: list[zipfile.ZipInfo], place: str, wanted: str | None) -> zipfile.ZipInfo:
    """A file in a folder is also found by its last part, or by a pattern such as `*.csv`."""
    files = [member for member in members if not member.is_dir() and not _is_macos_extra(member.filename)]
    found = files
    if wanted is not None:
        found = [file for file in files if file.filename == wanted]
        found = found or [file for file in files if PurePosixPath(file.filename).match(wanted)]
    if len(found) == 1:
        return found[0]
    names = [shorten(file.filename) for file in (found or files)[:1000]]
    if not found:
        sought = f"no file `{shorten(wanted)}`" if wanted else "no files"
        raise AroError(f"{place} holds {sought}", suggest(wanted or "", names, '"{}"', most=20))
    matching = f" that match `{shorten(wanted)}`" if wanted else ""
    hint = f'Name one, as in `with {{ file: "{names[0]}" }}`. It has: {", ".join(names[:20])}.'
    raise AroError(f"{place} holds {counted(len(found), 'file')}{matching}", hint)


def _is_macos_extra(name: str) -> bool:
    return name.startswith("__MACOSX/") or name.rpartition("/")[2] == ".DS_Store"


def check_readable(member: zipfile.ZipInfo, inside: str) -> None:
    if member.flag_bits & _ENCRYPTED:
        raise AroError(f"{inside} is encrypted", "Unpack it with its password, and Read the file.")
    if member.compress_type not in _METHODS:
        raise AroError(f"{inside} is not compressed with Deflate", "Unpack it, and Read the file.")


def _check(member: zipfile.ZipInfo, inside: str, max_size: int) -> None:
    check_readable(member, inside)
    if member.file_size > max_size:
        message = f"{inside} unpacks to {member.file_size:,} bytes, over the limit of {max_size:,}"
        raise AroError(message, 'Raise the limit, as in `with { max-size: "200 MB" }`.')
