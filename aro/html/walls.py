"""Bot checks, consent pages and login pages that stand in for the page that was asked for.

Every crawled page comes here, so this module only searches bytes. The few pages that may be walls are
parsed and judged by `wall_page`.
"""

import re
from enum import StrEnum
from typing import Protocol

from aro.html.addresses import is_login_address

__all__ = ["Answer", "Wall", "holds_password_field", "is_login_address", "wall_of"]


class Wall(StrEnum):
    BOT_CHECK = "bot check"
    CONSENT = "consent page"
    LOGIN = "login page"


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
    def text(self) -> str: ...


MAX_SIZE = 2**21  # no wall is larger
_PASSWORD_FIELD = re.compile(rb"""<input\s(?:[^<>]*?[\s"'])?type\s*=\s*["']?password\b""", re.I)


def wall_of(answer: Answer) -> Wall | None:
    if _declares_check(answer.fields):
        return Wall.BOT_CHECK
    if not answer.is_html or len(answer.content) > MAX_SIZE or not _may_be_wall(answer):
        return None
    from aro.html.wall_page import judge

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
    content = answer.content
    if answer.status != 200 or answer.redirects:
        return True
    return len(content) < 65536 and (holds_password_field(content) or content.count(b"<a ") < 12)
