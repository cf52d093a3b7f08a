"""Detects "twins": one page at two URLs, such as `/a/` and `/a/index.html`. Their bytes must be equal."""

from hashlib import sha256

from msgspec.structs import replace

from aro import urls
from aro.store.frontier import Frontier, Page

SAME_PAGE = "the same page as"


def digest_of(key: str, content: bytes) -> bytes:
    """Equal for twins, and for no other pages."""
    digest = sha256(f"{urls.folder_form(key)}\n".encode())
    digest.update(content)
    return digest.digest()[:16]


class Twins:
    """The owner's record of which twin is the one to be handled."""

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._claims: dict[tuple[bytes, str], str] = {}  # the URLs of those that are not committed yet
        self._claimed_by: dict[int, tuple[bytes, str]] = {}

    def marked(self, pages: list[Page]) -> list[Page]:
        """Of one host's pages, any may have a twin once the site has been met under another origin."""
        host = pages[0].host
        scheme = pages[0].key.partition(":")[0]
        other = "http" if scheme == "https" else "https"
        twin = urls.www_twin(host)
        is_mirrored = any(page.key[4] != pages[0].key[4] for page in pages) or self._frontier.has_met(
            f"{other}://{host}", f"{scheme}://{twin}", f"{other}://{twin}"
        )
        return [replace(page, is_mirrored=True) for page in pages] if is_mirrored else pages

    def claim(self, page: Page, url: str, digest: bytes) -> str | None:
        """The URL of the twin that came first, if there is one."""
        self.release(page.id)  # an attempt on a worker that was lost
        content = (digest, page.kind)
        if first := self._claims.get(content):
            return first
        if handled := self._frontier.handled_with(*content):
            return handled
        self._claims[content], self._claimed_by[page.id] = url, content
        return None

    def release(self, page: int) -> None:
        if content := self._claimed_by.pop(page, None):
            del self._claims[content]
