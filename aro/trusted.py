"""What the user wrote, as opposed to what a page said. Only the user may name a private host or an
outside folder.
"""

import os
import re
from pathlib import Path

from aro.errors import AroError, shorten
from aro.values import Value

_AUTHORITY = re.compile(r"^\s*https?://(?:[^/\s?#]*@)?(\[[^\]\s]+\]|[^/\s?#:\\]+)", re.I | re.M)

_BARE_EXTENSIONS = {".csv", ".html", ".json", ".jsonl", ".md", ".tsv", ".txt", ".xml", ".yaml"}


class TrustedInputs:
    def __init__(self) -> None:
        self._unparsed_hosts: set[str] = set()
        self._hostnames: set[str] = set()
        self._texts: set[str] = set()
        self._written: set[int] = set()  # a hash of each place that was asked for

    def add(self, text: str) -> None:
        """Text from the command line, the environment or the script."""
        self._texts.add(text)
        self.add_urls(text)

    def add_host(self, name: str) -> None:
        """A flag's value may be a host on its own. A URL parser would take any number for one: 0 is this
        machine.
        """
        if re.fullmatch(r"(?:[a-z][\w.-]*|\d+(?:\.\d+){3}|\[[\da-f:]+\])(?::\d+)?", name, re.I):
            self.add_urls(f"http://{name}")

    def add_urls(self, data: Value) -> None:
        """A list of URLs from a local file, as lines of text or as values at any depth."""
        pending = [data]
        while pending:
            value = pending.pop()
            if type(value) is str:
                if "://" in value:
                    self._unparsed_hosts.update(_AUTHORITY.findall(value))
            elif type(value) in (list, dict):
                pending += value.values() if type(value) is dict else value

    def names_host(self, hostname: str) -> bool:
        from aro import urls

        while self._unparsed_hosts:
            if url := urls.resolve(f"http://{self._unparsed_hosts.pop()}"):
                self._hostnames.add(urls.hostname(url))
        return hostname in self._hostnames

    def require_proxy(self, proxy: str) -> None:
        """A proxy sees every request and may have a private address, so a page must not choose one."""
        host = proxy.rpartition("://")[2].rpartition("@")[2].rstrip("/")
        hostname = re.sub(r":\d+$", "", host)
        written = re.compile(rf"(?<![\w.-]){re.escape(hostname)}(?![\w.-])")
        if not (
            self.names_host(hostname.strip("[]")) or (hostname and any(map(written.search, self._texts)))
        ):
            hint = "Name it in the script, in a flag or in an environment variable."
            raise AroError(f"refused to use the proxy {shorten(host)}, which you did not name", hint)

    def writable(self, path: str) -> Path:
        """The path, unless it climbs, or starts at the root, beyond what the user wrote."""
        if not path or "\0" in path:
            raise AroError(f"{path!r} cannot be the name of a file")
        target = Path(path)
        if target.name.lower() in _BARE_EXTENSIONS:
            hint = "A null adds nothing to text. Give a name for that case, as in ${<title> or 'untitled'}."
            raise AroError(f"{shorten(path, 200)} has an extension, but no name", hint)
        if (".." in target.parts or target.anchor) and not self._stays_where_named(path):
            message = f"refused to write {shorten(path, 200)}: it leaves the folder that you named"
            raise AroError(message, "Name the folder in the script or in a flag.")
        self.note_written(path)
        return target

    def _stays_where_named(self, path: str) -> bool:
        named = max((text for text in self._texts if path.startswith(text)), key=len, default="")
        if Path(path).anchor and not named.strip("/") and not path.startswith(f"{Path.cwd()}{os.sep}"):
            return False
        rest = path.removeprefix(named)
        if rest and not rest.startswith("/"):
            rest = named.rpartition("/")[2] + rest  # the user's "." and a page's "." make ".."
        return ".." not in Path(rest).parts

    def note_written(self, path: str) -> None:
        self._written.add(hash(os.path.normpath(path)))

    def was_written(self, path: Path) -> bool:
        """Whether this run wrote the file, or downloaded into its folder."""
        return any(hash(os.path.normpath(place)) in self._written for place in (path, path.parent))
