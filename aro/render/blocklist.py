"""The ad and tracker addresses that a page may not pull in."""

import os
import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from aro import urls
from aro.errors import AroError, FatalError, shorten
from aro.files import read_text
from aro.http.errors import Skipped

BLOCKED = "requests blocked as ads or trackers"
_ENTRY = re.compile(
    r"(?:https?://)?(?:\*?\.)?(?P<host>\*|[\w.-]+|\[[\da-f:]+\]|)(?P<port>:\d+)?(?P<path>/.*)?"
)
_ADDRESS = re.compile(r"[\d.]+|[\da-f]*:[\da-f]*:[\w:.%]*")


class Blocked(Skipped):
    pass


class _Rules:
    def __init__(self, *files: Path) -> None:
        self._paths: defaultdict[str, list[str]] = defaultdict(list)  # by host, where "" is any
        for file in files:
            for number, line in enumerate(read_text(file).lower().splitlines(), 1):
                if not all(map(self._add, _entries(line))):
                    message = f'{file}, line {number}: "{shorten(line.strip())}" is not a host or host/path'
                    raise AroError(message, "Write one to a line, such as ads.example or example.com/ads/*.")

    def _add(self, entry: str) -> bool:
        found = _ENTRY.fullmatch(entry)
        if not found or not (found["host"] or found["path"]):
            return False
        host = found["host"].strip("*.")
        if not host.isascii():
            if not (url := urls.resolve(f"http://{host}")):
                return False
            host = urls.host(url)
        path = urls.settle_escapes(urls.resolve(f"http://host{found['path']}") or "") if found["path"] else ""
        pattern = re.sub(r"[?\[]", r"[\g<0>]", path.removeprefix("http://host").lower())
        # A path stands for itself and what is under it: /ad is not /admin.
        endings = ("*",) if pattern[-1:] in ("", "/", "*") else ("", "[/?&]*")
        self._paths[host + (found["port"] or "")] += [pattern + ending for ending in endings]
        return True

    def __contains__(self, url: str) -> bool:
        name = urls.host(url)
        path = urls.settle_escapes(urls.defragment(url)).partition("//")[2].partition("/")[2].lower()
        host, port = re.sub(r"\.?(:\d+)?$", "", name), name.rpartition(":")[2]
        labels = host.split(".")[-128:]
        hosts = [".".join(labels[start:]) for start in range(len(labels) + 1)]
        keys = [*hosts, *(f"{host}:{port}" for host in hosts)]
        return any(fnmatchcase(f"/{path}", pattern) for key in keys for pattern in self._paths.get(key, ()))


def _entries(line: str) -> list[str]:
    words = line.partition("#")[0].split()
    if len(words) < 2:
        return words
    if not _ADDRESS.fullmatch(words[0]):
        return [line]
    # A hosts file also gives the machine its own names.
    return [name for name in words[1:] if "." in name and name not in ("localhost.localdomain", "0.0.0.0")]


class Blocklist:
    def __init__(self, *files: Path) -> None:
        self._built_in = _Rules(Path(__file__).with_name("blocklist.txt"))
        self._own = _Rules(*files)

    def admit(self, url: str, page: str) -> None:
        """Raise if `page` may not request `url`."""
        if url in self._own or (url in self._built_in and not _same_site(url, page)):
            raise Blocked(BLOCKED)


def _same_site(url: str, page: str) -> bool:
    """A page of a listed site may still load that site's own resources."""
    return urls.registrable_domain(urls.hostname(url)) == urls.registrable_domain(urls.hostname(page))


@cache
def blocklist(named: str | None) -> Blocklist:
    """The built-in list, the user's own and the named one. A bad file stops the run."""
    standing = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "aro", "blacklist.txt")
    standing = Path(os.path.expanduser(standing))  # noqa: PTH111 (Path.expanduser raises with no home)
    files = [standing] if os.access(standing, os.F_OK) else []
    try:
        return Blocklist(*files, *([Path(named)] if named else []))
    except AroError as error:
        raise FatalError(f"the blocklist: {error.message}", error.hint) from None
