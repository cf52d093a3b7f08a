"""JSON as servers send it: with `NaN`, raw tabs in strings, or half of a surrogate pair."""

import json
import math
import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


def _finite(written: str) -> float | None:
    return number if math.isfinite(number := float(written)) else None


DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)


def well_formed(value: Any) -> Any:
    """UTF-8 cannot hold a lone surrogate, so each becomes U+FFFD."""
    written, count = _SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
    return json.loads(written) if count else value


def decode(source: str) -> Any:
    """A number that is not finite becomes null. Raises ValueError."""
    return well_formed(DECODER.decode(source))


def cause(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "a number has too many digits"
    if not error.doc.strip():
        return "it is empty"
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "it is cut off"
    place = f"line {error.lineno}" if "\n" in error.doc.rstrip() else f"character {error.colno}"
    rest = error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return f"it has a comment ({place})"
    if rest.startswith(("]", "}")) and error.doc[: error.pos].rstrip().endswith(","):
        return f"a comma follows the last item ({place})"
    return f"{error.msg[0].lower()}{error.msg[1:]} ({place})"
