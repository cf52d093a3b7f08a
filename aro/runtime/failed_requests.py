"""Responses that a script gets to see although they report a failure. They affect the run's verdict."""

from contextlib import suppress
from hashlib import sha256

from msgspec import DecodeError, json

from aro.effects import FAILED_REQUESTS, SUBJECT
from aro.http.response import Response

_ERROR_BYTES = 2000  # a longer answer holds data too


def failure_notes(response: Response, sent: bytes | None = None) -> list[str]:
    """A note that names the request by a digest, since its URL or the body `sent` may hold a secret."""
    if response.status < 500 and response.status not in (401, 403, 429) and not _reports_error(response):
        return []
    digest = sha256(response.url.encode() + b" " + (sent or b"")).hexdigest()[:16]
    return [f"{FAILED_REQUESTS}{SUBJECT}{digest}"]


def _reports_error(response: Response) -> bool:
    """Many APIs answer a failure with status 200 and `{"error": ...}`."""
    if len(content := response.content) <= _ERROR_BYTES and b'"error' in content and response.ok:
        with suppress(DecodeError, ValueError, RecursionError):
            answer = json.decode(content)
            return type(answer) is dict and bool(answer.get("error") or answer.get("errors"))
    return False
