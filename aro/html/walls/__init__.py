"""Bot checks, consent pages and login pages that are served instead of the requested page: "walls".

Every crawled page comes here, so this module only searches bytes. The few pages that may be walls are
parsed and judged by `walls.page`.
"""

import re
from enum import StrEnum
from typing import Protocol

from aro.html.decoding import decode


class Wall(StrEnum):
    BOT_CHECK = "bot check"
    CONSENT = "consent page"
    LOGIN = "login page"

    @property
    def advice(self) -> str:
        return {
            Wall.BOT_CHECK: "The site blocks crawlers. Try later, or ask its owner for access or an API.",
            Wall.CONSENT: "Answer it in a browser, then send that browser's cookie with --cookie.",
            Wall.LOGIN: "Log in first with Submit, or send a session's cookie with --cookie.",
        }[self]


class Answer(Protocol):
    """The parts of a response that are judged."""

    url: str
    status: int
    fields: dict[str, str]
    content: bytes
    redirects: list[str]

    @property
    def is_html(self) -> bool: ...
    @property
    def charset(self) -> str | None: ...
    @property
    def text(self) -> str: ...


MAX_SIZE = 2**21  # no wall is larger
REFUSALS = (202, 401, 403, 405, 412, 418, 429, 498, 503)  # the statuses that walls come with, beside 200
_TINY, _SMALL = 1500, 48_000  # bytes
_PASSWORD_FIELD = re.compile(rb"""<input\s(?:[^<>]*?[\s"'])?type\s*=\s*["']?password\b""", re.I)

# Words from the phrases and marks in `walls.words`. Looking words up is far quicker than matching those.
_LETTERS = bytes(byte if chr(byte).isalpha() and byte < 128 else 32 for byte in range(256)).lower()
_COMMON_CUES = """
    robot bot human verify verifying verification checking validating unusual suspicious
    automation interruption ddos captcha mensch roboter humain navigateur humano navegador umano
    insan manusia expired sitzung abgelaufen sessione sessie sesja consent einwilligung zustimmung bevor
    consentement toestemming
"""
_TEXT_CUES = """
    browser browsers verified challenge moment attention cookies
    cookie privacy recaptcha hcaptcha turnstile sitekey validatecaptcha sgcaptcha checkcaptcha blocked
    rejected incapsula sucuri awswaf gokuprops kpsdk bobcmn anubis slowaes chl cpt punish lsrecap
    distil edgesuite login logon signin signon bitte anmeldung veuillez devez debe debes
    continuar continuare caducado caducada expirado expirada expirou instant momento mens robotem logged
    signed
"""
_LOGIN_CUES = """
    login logon signin signon logged signed moment attention cookies privacy anmelden anmeldung einloggen
    connexion connecter iniciar acceder entrar accedi inloggen logowanie zaloguj
"""
_CUES = frozenset((_COMMON_CUES + _TEXT_CUES).encode().split())
_TITLE_CUES = frozenset((_COMMON_CUES + _LOGIN_CUES).encode().split())
# These words are too common to be cues, except before or after certain others.
_WEAK_CUES = frozenset(
    b"automated before characters checked enable log person reference security session sign".split()
)
_CUE_PHRASES = (  # a pattern, compiled only if a page needs it
    rb" (?:automated +(?:traffic|activity|requests|queries|access)|before +you|characters +you|being +checked"
    rb"|enable +(?:javascript|js)|(?:log|sign) +[io]n |(?:re +a|real) +person|permission +to +access"
    rb"|security +(?:check|verification|of +your)|session +(?:has +|is +)?(?:timed|ended|no +longer))"
)
# In UTF-8 these bytes spell only ASCII, punctuation and symbols.
_NO_OTHER_LETTER = bytes([*range(0xC3), 0xE2])
_OTHER_CUES = (  # a pattern, compiled only if a page needs it
    "робот|человек|людина|браузер|момент|ессия|вториз|ойти|Вход|режде чем|ロボット|人間|ブラウザ|ログイン"
    "|セッション|お待ち|验证|驗證|器人|真人|人类|浏览器|瀏覽器|稍候|登录|登入|会话|로봇|사람인지|브라우저|로그인"
    "|세션|잠시만|روبوت|إنسان|robô|człowiek|przeglądark|människa|člověk|arayıcınız|con người|người máy"
)


def wall_of(answer: Answer) -> Wall | None:
    if _declares_check(answer.fields):
        return Wall.BOT_CHECK
    if not answer.is_html or len(answer.content) > MAX_SIZE or not _may_be_wall(answer):
        return None
    from aro.html.walls.page import judge

    return judge(answer)


def holds_password_field(content: bytes) -> bool:
    return (b"assword" in content or b"ASSWORD" in content) and bool(_PASSWORD_FIELD.search(content))


def _declares_check(fields: dict[str, str]) -> bool:
    return (
        fields.get("cf-mitigated") == "challenge"
        or fields.get("x-vercel-mitigated") == "challenge"
        or fields.get("x-amzn-waf-action") in ("challenge", "captcha")
    )


def _may_be_wall(answer: Answer) -> bool:
    if answer.status in REFUSALS or (answer.redirects and _leads_to_wall(answer.url)):
        return True
    content = answer.content
    if _has_cue(_element(b"<title", content), _TITLE_CUES, answer):
        return True
    # A page with many paragraphs or a great many links has content, unless its title says otherwise.
    if len(content) >= _SMALL or _has(b"<p", 10, content):
        return False
    return (
        (b"assword" in content and holds_password_field(content))
        or b"aptcha" in content
        or _has_cue(_sample(content), _CUES, answer)
        or _has_cue(_element(b"<h1", content), _TITLE_CUES, answer)
    ) and not _has(b"<a ", 100, content)


def _sample(content: bytes) -> bytes:
    """Where a wall says what it is: all of a tiny page, or both ends of a body with few links."""
    if len(content) < _TINY:
        return content
    if _has(b"<a ", 10, content):
        return b""
    body = max(0, content.find(b"<body"))
    return content[body : body + _TINY] + content[-_TINY // 3 :]


def _leads_to_wall(url: str) -> bool:
    from aro.html.addresses import is_check_address, is_consent_address, is_login_address

    return is_login_address(url) or is_consent_address(url) or is_check_address(url)


def _has(tag: bytes, count: int, content: bytes) -> bool:
    """Unlike `bytes.count`, this stops once it has found enough. It starts far from a long <head>."""
    return len(content.rsplit(tag, count)) > count


def _element(tag: bytes, content: bytes) -> bytes:
    """The start of the first such element."""
    start = content.find(tag, 0, _SMALL)
    return content[start : start + 200].partition(b"</")[0] if start >= 0 else b""


def _has_cue(sample: bytes, cues: frozenset[bytes], answer: Answer) -> bool:
    letters = sample.translate(_LETTERS)
    words = letters.split()
    if not cues.isdisjoint(words):
        return True
    if not _WEAK_CUES.isdisjoint(words) and re.search(_CUE_PHRASES, b" %b " % letters):
        return True
    if sample.isascii():
        return False
    charset = (answer.charset or "utf-8").lower()
    if charset == "utf-8" and not sample.translate(None, _NO_OTHER_LETTER):
        return False
    return bool(re.search(_OTHER_CUES, decode(sample, charset)))
