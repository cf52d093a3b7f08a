"""Addresses: resolved as browsers resolve them, compared as RFC 3986 compares them."""

import re
import string
from functools import cache
from typing import TYPE_CHECKING

import ada_url

from aro.errors import AroError, shorten
from aro.tracking import without_tracking

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

WEB_SCHEMES = ("https://", "http://")
_USERINFO = re.compile(r"^([^:/?#]+://)[^/?#]*@")
_ESCAPE = re.compile("%[0-9A-F]{2}")
_STRAY_PERCENT = re.compile("%(?![0-9A-F]{2})")
_UNRESERVED = {f"%{ord(char):02X}": char for char in string.ascii_letters + string.digits + "-._~"}

_INDEX_FILE = re.compile(r"(?<=/)(?:index|default)\.(?:[sx]?html?|php|aspx?|jsp|cfm)\Z", re.IGNORECASE)


def resolve(href: str, base: str | None = None) -> str | None:
    """The absolute address that a browser would request, or None if it could not parse `href`."""
    try:
        return ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return None


def normalize(url: str) -> str:
    """One spelling for all those of an address. It is for comparing, not for requesting."""
    # Parsing settles letter case, dot segments, the default port and the empty path.
    return settle_escapes(defragment(resolve(url) or url))


def key(url: str) -> str:
    """The identity of the page at a resolved address: one spelling, without tracking and session ids."""
    if "%" in url:
        url = settle_escapes(url)
    return without_tracking(url) if "=" in url or "(" in url else url


def sent_part(page_key: str) -> str:
    """The ending of a key that tells pages apart by what is sent to them, such as a POST's body."""
    _, mark, ending = page_key.rpartition("#")
    return ending if mark and not ending.startswith(("/", "!")) else ""


def folder_form(url: str) -> str:
    """Without the scheme, `www.` and a default file such as `index.html`, which seldom make another page."""
    return without_index_file(url).partition("//")[2].removeprefix("www.")


def without_index_file(url: str) -> str:
    path, mark, query = url.partition("?")
    return _INDEX_FILE.sub("", path) + mark + query


def www_twin(host: str) -> str:
    """The same site's other name."""
    return host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"


def is_folder_page(url: str) -> bool:
    """Whether the path ends in a slash, or in the name of a folder's default file."""
    name = url.partition("?")[0].rpartition("/")[2]
    return not name or (name[0] in "iIdD" and bool(_INDEX_FILE.match(f"/{name}", 1)))


def settle_escapes(url: str) -> str:
    if "%" not in url:
        return url

    from rfc3986.normalizers import normalize_percent_characters

    url = normalize_percent_characters(url)
    if _STRAY_PERCENT.search(url):
        return url  # Decoding could forge an escape: "%%34%31" would become "%41".
    return _ESCAPE.sub(lambda escape: _UNRESERVED.get(escape[0], escape[0]), url)


def escape_header(href: str) -> str:
    """A link in a header has bytes of no known encoding, so they are escaped and not guessed at."""
    return re.sub(r"[^ -~]", lambda byte: f"%{ord(byte[0]):02X}", href)


def defragment(text: str) -> str:
    return text.partition("#")[0]


def route(url: str) -> str:
    """The fragment, if it names a view of an app, as `#/about` and `#!/about` do. `#/` is the page itself."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("!/") else ""


def parts(url: str) -> dict[str, str | int]:
    """Those of scheme, host, port, path, query and fragment that an absolute address has."""
    try:
        parsed = ada_url.URL(url)
    except ValueError:
        raise AroError(
            f'"{shorten(redact(url))}" is not an absolute URL', "Resolve it first, with url-resolve."
        ) from None
    found: dict[str, str | int] = {
        "scheme": parsed.protocol.removesuffix(":"),
        "host": parsed.hostname,
        "port": int(parsed.port) if parsed.port else "",
        "path": parsed.pathname,
        "query": parsed.search.removeprefix("?"),
        "fragment": parsed.hash.removeprefix("#"),
    }
    return {name: value for name, value in found.items() if value != ""}


def is_web(url: str) -> bool:
    return url.startswith(WEB_SCHEMES)


def origin(url: str) -> str:
    """The scheme, host and explicit port of a resolved address."""
    return f"{url.partition(':')[0]}://{host(url)}"


def host(url: str) -> str:
    """The host and explicit port of a resolved address."""
    # Resolving puts a slash after the host, and escapes any "@" or "/" in a password.
    return url.partition("//")[2].partition("/")[0].rpartition("@")[2]


def hostname(url: str) -> str:
    """The name or IP address to connect to."""
    name = host(url)
    return name[1 : name.index("]")] if name.startswith("[") else name.partition(":")[0]


def redact(url: str) -> str:
    """The address without its user name and password."""
    return _USERINFO.sub(r"\1", url) if "@" in url else url


def registrable_domain(hostname: str) -> str:
    """The domain that one owner holds: `example.co.uk` for `shop.example.co.uk`."""
    return hostname if _is_ip_address(hostname) else _suffixes().privatesuffix(hostname) or hostname


def site(url: str) -> str:
    """The registrable domain of a resolved address."""
    return registrable_domain(hostname(url))


def is_public_suffix(name: str) -> bool:
    """Whether anyone can register a domain under `name`. Unlisted names, such as `localhost`, are private."""
    return not _is_ip_address(name) and bool(
        _suffixes().publicsuffix(name, accept_unknown=False) == name.lower()
    )


def _is_ip_address(hostname: str) -> bool:
    # The URL Standard takes any host that ends in a number for an IPv4 address.
    return ":" in hostname or hostname.rpartition(".")[2].isdigit()


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
