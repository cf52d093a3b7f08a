"""The links that would end a login."""

import re
from functools import lru_cache

from aro import urls
from aro.html.addresses import is_logout_address, may_log_out
from aro.html.document import Node

_LOGOUT_LABEL = re.compile(
    r"\W*(?:(?:log|sign)(?: me)?[ -]?o(?:ut|ff)(?: now| everywhere)?|abmelden|ausloggen|uitloggen"
    r"|(?:se |me )?déconne(?:xion|cter)|cerrar (?:la )?sesión|desconectar(?:se)?|(?:terminar|encerrar) sessão"
    r"|sair|esci|disconnetti(?:ti)?|wyloguj(?: się)?|logg?a? u[td]|kirjaudu ulos|odhlásit(?: se)?|çıkış yap"
    r"|oturumu kapat|đăng xuất|выйти|выход|вийти|ログアウト|サインアウト|退出登录|登出|注销|로그아웃"
    r"|تسجيل الخروج)(?: ?[(\[].*[)\]])?\W*"
)


def logout_targets(scope: Node, *, routes: bool = False) -> list[str]:
    """The `href` of each link that would end a login, as its address or its whole label says."""
    links = (
        (link.attrs.sget("href"), link.text().strip()[:200] or _icon_label(link))
        for link in scope.css("a[href]")
    )
    return [
        href for href, label in links if _logs_out((routes and urls.route(href).lstrip("#!")) or href, label)
    ]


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
