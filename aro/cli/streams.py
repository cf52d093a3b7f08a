"""A page or a feed from a file or stdin, and a command's result to a file."""

import sys
from pathlib import Path

from aro.diagnostics import AroError
from aro.files import explained, replacing
from aro.net.response import Response


def local_response(name: str, max_size: int, url: str = "") -> Response:
    response = Response(url, 200, [])
    with explained("read", name), sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        response.content = file.read(max_size + 1)
    if len(response.content) > max_size:
        raise AroError(f"{name} is larger than {max_size:,} bytes", "Allow more with --max-size.")
    return response


def save(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(f"{text}\n".encode())
