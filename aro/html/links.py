"""The links that a crawl takes from a page."""

import re
from functools import lru_cache
from urllib.parse import quote

from aro import urls
from aro.html.addresses import is_logout_address as is_logout_address
from aro.html.addresses import may_log_out
from aro.html.document import Node
from aro.html.selectors import Selector, selector

_resolve = lru_cache(maxsize=8192)(urls.resolve)
_LOGOUT_LABEL = re.compile(
    r"\W*(?:(?:log|sign)(?: me)?[ -]?o(?:ut|ff)(?: now| everywhere)?|abmelden|ausloggen|uitloggen"
    r"|(?:se |me )?déconne(?:xion|cter)|cerrar (?:la )?sesión|desconectar(?:se)?|(?:terminar|encerrar) sessão"
    r"|sair|esci|disconnetti(?:ti)?|wyloguj(?: się)?|logg?a? u[td]|kirjaudu ulos|odhlásit(?: se)?|çıkış yap"
    r"|oturumu kapat|đăng xuất|выйти|выход|вийти|ログアウト|サインアウト|退出登录|登出|注销|로그아웃"
    r"|تسجيل الخروج)(?: ?[(\[].*[)\]])?\W*"
)


def link_targets(scope: Node, chosen: Selector | None) -> list[str]:
    """What `chosen` picks, which is the `href` unless it names an attribute. By default, every link."""
    if chosen is None:
        return [link.attrs.sget("href") for link in scope.css("a[href]")]
    return (chosen if chosen.attribute else selector(f"{chosen.css}@href")).values(scope)


def endorsed_targets(scope: Node, chosen: Selector | None) -> list[str]:
    """`link_targets`, without the links marked `rel=nofollow`."""
    nodes = chosen.nodes(scope) if chosen else scope.css("a")
    links = (node for node in nodes if "nofollow" not in node.attrs.sget("rel").lower().split())
    target = selector(f"@{(chosen and chosen.attribute) or 'href'}")
    return [href for link in links if (href := target.first(link)) is not None]


def logout_targets(scope: Node) -> list[str]:
    """The `href` of each link that would end a login, as its address or its whole label says."""
    links = (
        (link.attrs.sget("href"), link.text().strip()[:200] or _icon_label(link))
        for link in scope.css("a[href]")
    )
    return [href for href, label in links if _logs_out(href, label)]


@lru_cache(maxsize=8192)
def _logs_out(href: str, label: str) -> bool:
    labelled = _LOGOUT_LABEL.fullmatch(" ".join(label.lower().split()))
    return is_logout_address(href) or bool(labelled and may_log_out(href))


def _icon_label(link: Node) -> str:
    image = link.css_first("img[alt]")
    return (
        link.attrs.sget("aria-label")
        or link.attrs.sget("title")
        or (image.attrs.sget("alt") if image else "")
    )


def forbids_following(root: Node, header: str) -> bool:
    """Whether meta robots, or an X-Robots-Tag header, tells all crawlers or aro not to follow links."""
    metas = root.css("meta[name=robots i], meta[name=aro i]")
    for directives in [header, *(meta.attrs.sget("content") for meta in metas)]:
        agent = "aro"
        for directive in directives.lower().split(","):
            name, colon, rest = directive.partition(":")
            if colon and not name.strip().startswith(("max-", "unavailable")):
                agent, name = name.strip(), rest
            if agent == "aro" and {"nofollow", "none"} & set(name.split()):
                return True
    return False


def with_query_in(codec: str, href: str) -> str:
    """A browser escapes a link's query in the page's own encoding, and all else in UTF-8."""
    path, mark, query = urls.defragment(href).partition("?")
    written = re.sub(r"[^\x00-\x7f]+", lambda run: quote(run[0], "", codec, "xmlcharrefreplace"), query)
    return path + mark + written


def absolute(hrefs: list[str], base: str) -> tuple[list[str], int]:
    """Each distinct address, without fragments, and how many links could not be parsed."""
    page = urls.defragment(base)
    folder = page.partition("?")[0].rpartition("/")[0] + "/"
    found: list[str | None] = []
    for href in dict.fromkeys([href.partition("#")[0] for href in hrefs]):
        # Pages share most of their links, so each is resolved against no more of the base than it needs.
        if not href:
            found.append(page)
        elif ":" in href:
            found.append(_resolve(href, None if urls.is_web(href) else page))
        else:
            found.append(_resolve(href, folder if href[0] > " " and href[0] != "?" else page))
    return [url for url in found if url], found.count(None)
