"""Names for files that come from the web: valid on any file system, and never overwriting another file."""

import filecmp
import mimetypes
import os
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes, urlsplit

MAX_STEM_BYTES = 180  # disks allow 255, and the extension and a URL's tag come on top
_EXTENSION = re.compile(r"(?:\.tar)?\.[A-Za-z0-9]{1,12}\Z")
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|\Z)", re.I)
# These endings name the program that sent a file, or are part of a number such as 2401.01234v2.
_NAMES_THE_PAGE = re.compile(r"\.(as[hmp]x|asp|axd|php\d?|jspx?|do|action|cfm|cgi|s?html?)", re.I)
_NUMBER = re.compile(r"\.\d+(v\d+)?")
_EXTENSIONS = {  # where `mimetypes` misleads, or knows a type on some systems only
    "application/octet-stream": "",
    "application/xml": ".xml",
    "application/csv": ".csv",
    "application/gzip": ".gz",
    "application/x-zip-compressed": ".zip",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "image/webp": ".webp",
}
_MARK = "user.aro.download"


def name_for(url: str, media_type: str = "", disposition: str = "") -> str:
    """The name that a Content-Disposition header (a character for each byte) or else the URL suggests."""
    last_segment = unquote(urlsplit(url).path.rpartition("/")[2])
    offered = _cleaned(_offered(disposition))
    name = offered or _cleaned(last_segment) or "index"
    stem, extension = _split(name)
    stem = stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore").rstrip(". ")
    fitting = _extension_for(media_type)
    if not extension:
        extension = fitting
    elif fitting and _NAMES_THE_PAGE.fullmatch(extension) and not offered:
        extension = extension if fitting == ".html" and "htm" in extension.lower() else fitting
    elif media_type != "text/plain" and _NUMBER.fullmatch(extension):
        extension += fitting
    return f"{'_' if _DEVICE.match(stem) else ''}{stem}{extension}"


def _extension_for(media_type: str) -> str:
    return _EXTENSIONS.get(media_type, mimetypes.guess_extension(media_type, strict=False)) or ""


def url_tag(url: str) -> str:
    return sha256(url.encode()).hexdigest()[:12]


def land(draft: Path, name: str, url: str, before_rename: Callable[[Path, Path], None] | None = None) -> Path:
    """Give a finished draft its name, or if another file has that, the name with its URL's tag.

    The same URL always gets the same path. The file system decides which names are equal.
    """
    path = draft.with_name(name)
    if os.path.lexists(path) and not _came_from(path, url):
        if path.is_file() and not path.is_symlink() and filecmp.cmp(path, draft, shallow=False):
            draft.unlink()
            return path
        stem, extension = _split(name)
        path = draft.with_name(f"{stem}-{url_tag(url)}{extension}")
    # The mark tells a new version of this URL from another file of that name. Some systems lack it.
    with suppress(OSError, AttributeError):
        os.setxattr(draft, _MARK, _mark(draft, url))
    if before_rename:
        before_rename(draft, path)
    return draft.replace(path)


def _mark(path: Path, url: str) -> bytes:
    """The mark stops matching once someone has edited the file."""
    status = path.stat()
    return f"{url_tag(url)} {status.st_size} {status.st_mtime_ns}".encode()


def _came_from(path: Path, url: str) -> bool:
    with suppress(OSError, AttributeError):
        return os.getxattr(path, _MARK, follow_symlinks=False) == _mark(path, url)
    return False


def _offered(disposition: str) -> str:
    if re.search(r"filename\*\s*=", disposition, re.I) and re.search(r"filename\*\d", disposition, re.I):
        return ""  # both whole and in numbered parts, which versions of Python read differently
    header = Message()
    header["Content-Type"] = disposition[:4096]
    try:
        names = [value for key, value in header.get_params([]) if key == "filename"]
    except (TypeError, ValueError):  # the same mistake in another parameter
        return ""
    for name in names:
        if isinstance(name, tuple):  # from `filename*`, which wins
            latin = (name[0] or "").lower() == "iso-8859-1"
            return name[2] if latin else name[2].encode("latin-1").decode(errors="replace")
    return unquote_to_bytes(names[0].encode("latin-1")).decode(errors="replace") if names else ""


def _cleaned(name: str) -> str:
    name = re.split(r"[/\\]", name)[-1]
    name = "".join(char for char in name if char.isprintable() or unicodedata.category(char) == "Zs")
    name = re.sub(r'[<>:"|?*\ufffd]', "_", unicodedata.normalize("NFC", " ".join(name.split())))
    return name.lstrip("-~. ").rstrip(". ")


def _split(name: str) -> tuple[str, str]:
    found = _EXTENSION.search(name)
    return (name[: found.start()], found[0]) if found else (name, "")
