"""A folder of pages as Markdown: each file's front matter, and the index."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from aro.extract.article.markdown import escaped
from aro.files import atomic_write, translate_os_errors

MAX_TITLE = 500
_INDEX_START = b"<!-- aro rewrites this index after each fetch. -->\n"
_PAGE_FILE = re.compile(r"[\w.-]*-[0-9a-f]{8}\.md")
_FRONT_MATTER = re.compile(rb'---\nurl: (".*")\ntitle: (".*"|null)\n---\n')
_MAX_FRONT_MATTER = 2**16
# JSON leaves these as they are, but YAML refuses them or takes them for line breaks.
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def front_matter(url: str, title: str | None) -> str:
    return f"---\nurl: {_quoted(url)}\ntitle: {_quoted(title and title[:MAX_TITLE])}\n---\n\n"


def _quoted(text: str | None) -> str:
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def write_index(folder: Path, fetched: Iterable[tuple[str, str]]) -> Path:
    """Lists every page in the folder, whichever run wrote it, in the order of their URLs.

    `fetched` has the file name and URL of this run's pages: one that 0.1.0 wrote has no front matter.
    """
    pages = {name: (url, url) for name, url in fetched if (folder / name).is_file()}
    with translate_os_errors("read", folder):
        pages.update(_pages_in(folder))
        names = (f"index-{number}.md" if number > 1 else "index.md" for number in count(1))
        path = next(filter(_may_replace, map(folder.joinpath, names)))
    lines = (
        f"- [{escaped(' '.join(title.split()))}]({name}): <{url}>\n"
        for name, (url, title) in sorted(pages.items(), key=lambda page: page[1])
    )
    with atomic_write(path) as draft:
        draft.write_bytes(_INDEX_START + "".join(["\n# Index\n\n", *lines]).encode(errors="replace"))
    return path


def _pages_in(folder: Path) -> Iterator[tuple[str, tuple[str, str]]]:
    for path in folder.iterdir():
        with suppress(ValueError, PermissionError):  # someone has edited it, or it is not ours
            if _PAGE_FILE.fullmatch(path.name) and (found := _FRONT_MATTER.match(_start_of(path))):
                url, title = map(json.loads, found.groups())
                yield path.name, (url, title or url)


def _may_replace(path: Path) -> bool:
    """The folder may have an index that its owner wrote."""
    return not (path.exists() or path.is_symlink()) or _start_of(path).startswith(_INDEX_START)


def _start_of(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_MAX_FRONT_MATTER)
