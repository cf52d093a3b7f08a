"""Read and Write."""

from pathlib import Path

from aro.diagnostics import AroError
from aro.files import read_text
from aro.formats import FORMATS, format_of
from aro.registry import Registry
from aro.runtime.call import Call
from aro.values import Value, describe

registry = Registry()

PATH_WRAPPERS = ("file", "directory", "path")


@registry.verb(
    "Read",
    wrappers=PATH_WRAPPERS,
    qualifiers=tuple(FORMATS),
    example='Write [1, 2] to "numbers.json".\nRead the <numbers> from "numbers.json".',
)
def read(location: Value, call: Call) -> Value:
    """Reads a UTF-8 file in the format of its extension, or of the qualifier."""
    path = Path(path_text(location))
    pending = call.frame.work.effects.files.get(str(path))  # a handler's own files land when it ends
    value = format_of(path, call.qualifier).read(
        read_text(path) if pending is None else pending.decode(), path
    )
    if path.suffix.lower() not in (".html", ".htm"):
        call.run.given.add_urls(value)
    return value


@registry.verb(
    "Write",
    prepositions=("to", "into"),
    result="reads",
    wrappers=PATH_WRAPPERS,
    qualifiers=tuple(FORMATS),
    example='Write "Hello" to "out/hello.txt".',
)
def write(location: Value, call: Call) -> None:
    """Writes a file, whole or not at all, in the format of its extension or of the qualifier. Makes its
    folders.
    """
    path = call.run.given.writable(path_text(location))
    chosen = call.qualifier if call.qualifier in FORMATS else None
    call.frame.work.write(path, format_of(path, chosen).write(call.subject))


def path_text(location: Value) -> str:
    if type(location) not in (str, int):
        raise AroError(f"expected the path of a file, got {describe(location)}")
    if str(location).lower().startswith(("http://", "https://")):
        raise AroError("this is a URL, not a file", "Fetch it with Request.")
    return str(location)
