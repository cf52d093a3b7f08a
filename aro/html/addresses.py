"""What a URL says about its page: that it logs in, logs out, asks for consent or checks for bots."""

import re
from urllib.parse import unquote

_PARTS = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//([^/?#]*))?([^?#]*)\??([^#]*)")
_ENDING = r"(?:\.(?:php|aspx?|jspa?|jsf|x?html?|do|action|cgi|cfm|pl|srf))?(?:;[^/]*)?/?$"
_ACTION = (
    r"(?:^|[&;])(?:action|act|do|mode|op|cmd|task|view|page|p|route|controller|module|title|a)=(?:\w+[./:])?"
)
_OWNER = r"(?:(?:wp|user|users|member|members|customer|client|account|admin|do|service|auth|sso|my)[-_]?)?"

_LOG_IN = (
    r"log[-_]?[io]n|sign[-_]?[io]n|anmelden|anmeldung|einloggen|connexion|se-connecter|iniciar[-_]?sesi[oó]n"
    r"|entrar|accedi|inloggen|logowanie|zaloguj|logga-in|giris|authenticate"
)
_LOG_OUT = (
    r"log[-_]?o(?:ut|ff)|sign[-_]?o(?:ut|ff)|end[-_]?session|abmelden|ausloggen|d[eé]connexion|se-d[eé]connecter"
    r"|cerrar[-_]?sesi[oó]n|desconectar|uitloggen|wyloguj|logga-ut|disconnetti"
)


def _page_named(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/){_OWNER}(?:{names})(?:[-_]?(?:page|form|user|required|all))?{_ENDING}")


_LOGIN_PATH = re.compile(
    _page_named(rf"{_LOG_IN}|sso|auth|authwall|sessions?/new|special:userlogin").pattern
    + r"|/(?:oauth2?|connect|oidc)/(?:[\w.-]+/){0,2}auth(?:ori[sz]e)?/?$"
    + r"|/openid-connect/auth|/saml2?/(?:sso|redirect)"
    + r"|/adfs/ls\b|/(?:log|sign)[-_]?in/(?:v\d/)?(?:identifier|index|email|password|start|oauth|referer)\b"
)
_LOGIN_QUERY = re.compile(
    rf"{_ACTION}(?:{_LOG_IN}|userlogin|authentication)(?:&|$)|(?:^|&)samlrequest="
    r"|(?:^|&)response_type=(?:code|id_token)"
)
_LOGIN_HOST = re.compile(r"(?:login|logon|signin|sso|auth|idp)\.[^.]+\.")
_LOGOUT_PATH = _page_named(
    rf"(?:{_LOG_OUT})(?:/[0-9a-f]{{8,}})?|sessions?/(?:destroy|delete)|special:userlogout"
)
_LOGOUT_HINT = re.compile(r"out|off|ses|melden|logg|conne|conect|wylog")  # clears most links at once
_LOGOUT_QUERY = re.compile(
    rf"{_ACTION}(?:{_LOG_OUT}|userlogout)(?:&|$)|(?:^|&)(?:my)?(?:{_LOG_OUT})(?:=(?:1|true|yes)?)?(?:&|$)"
)
# Under these, `login` and `logout` are subjects that pages explain.
_READING_PATH = re.compile(r"/(?:docs?|documentation|guides?|reference|manual|tutorials?|help|faq|tags?)/")
_ACCOUNT_PATH = _page_named(
    r"regist(?:er|ration|rieren|ro)|sign[-_]?up|join|inscription|create[-_]?account|accounts?|(?:mein-)?konto"
    r"|(?:mon-)?compte|(?:mi-)?cuenta|(?:[a-z]+[-_]?)?password(?:[-_/]?(?:reset|new|change|forgot))?"
)
_CONSENT = re.compile(
    r"^(?:consent|guce|myprivacy|cookiewall)\.|/(?:collect|cookie|privacy|gdpr)?[-_]?consent\b|/cookie[-_]?wall"
    r"|/privacy[-_]?(?:gate|wall)|/zustimmung\b|/gdpr/?$|/cookies?/?$"
)
_PRIVACY_PATH = re.compile(r"cookie|consent|privacy|gdpr|datenschutz|confidentialit|privacidad")
_CHECK = re.compile(
    r"/sorry/(?:index)?$|captcha|/challenge\b|/blocked/?$|/are-?you-?(?:a-?)?human|/bot-?check"
)


def _parts(url: str) -> tuple[str, str, str]:
    """The host, path and query, in lower case. A relative address has no host."""
    found = _PARTS.match(url.strip().lower())
    assert found  # every part is optional
    return found[1] or "", unquote(found[2]), unquote(found[3])


def path_of(url: str) -> str:
    return _parts(url)[1]


def leads_back(url: str, asked: str) -> bool:
    """Whether `url` is another page, whose query says to return to `asked`."""
    _, path, query = _parts(url)
    wanted = path_of(asked)
    return len(wanted) > 1 and path != wanted and wanted in query


def _names(action: re.Pattern[str], path: str) -> bool:
    # A script in such a folder, as in /docs/login.php, is the real thing.
    return bool(action.search(path)) and (
        "." in path.rpartition("/")[2].removesuffix(".html") or not _READING_PATH.search(path)
    )


def is_login_address(url: str) -> bool:
    host, path, query = _parts(url)
    return bool(_names(_LOGIN_PATH, path) or _LOGIN_QUERY.search(query) or _LOGIN_HOST.match(host))


def is_logout_address(url: str) -> bool:
    """`url` may be relative."""
    if not _LOGOUT_HINT.search(url.lower()):
        return False
    _, path, query = _parts(url)
    return bool(_names(_LOGOUT_PATH, path) or _LOGOUT_QUERY.search(query))


def may_log_out(url: str) -> bool:
    """Whether a link that is labelled "Log out" can do so. Many lead home, and leave the work to a script."""
    _, path, query = _parts(url)
    return not path.startswith("javascript:") and bool(
        query or (path.strip("/") and not _READING_PATH.search(path))
    )


def is_account_address(url: str) -> bool:
    """A page for registering or for a password, or the front page of an account."""
    return bool(_ACCOUNT_PATH.search(path_of(url)))


def is_consent_address(url: str) -> bool:
    host, path, _ = _parts(url)
    return bool(_CONSENT.search(host + path))


def is_about_privacy(url: str) -> bool:
    return bool(_PRIVACY_PATH.search(path_of(url)))


def is_check_address(url: str) -> bool:
    return bool(_CHECK.search(path_of(url)))
