"""A format from a plugin."""

import io
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CoroutineType
from typing import Any

from aro.errors import AroError
from aro.files.formats import Format, Layout, Place
from aro.files.formats.tables import Table
from aro.values import Value

_UNWRITTEN = (str, bytes, bytearray, list, Generator, AsyncIterator, CoroutineType)


def custom_format(name: str, definition: Callable[..., Any]) -> Format:
    """A function writes. A class has `write`, `read` or both, and gets an instance for each file."""

    def method(verb: str) -> Any:
        if isinstance(definition, type) and hasattr(definition, verb):
            return getattr(definition(), verb)
        if verb == "write" and not isinstance(definition, type):
            return definition
        raise AroError(f"the plugin's format `{name}` has no `{verb}` method")

    def load(source: Path | bytes, place: Place, layout: Layout) -> Value:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file, _blamed(name):
            value = method("read")(file)
            return list(value) if isinstance(value, Iterator) else value  # while the file is open

    def save(tables: list[Table], path: Path, layout: Layout) -> None:
        with path.open("wb") as file, _blamed(name):
            returned = method("write")(tables[0].records(), file)
        if isinstance(returned, CoroutineType):
            returned.close()
        # An empty file would replace the last export.
        if isinstance(returned, _UNWRITTEN) and returned and not path.stat().st_size:
            hint = "Call `file.write` in a plain function. What it returns, yields or awaits is not used."
            raise AroError(f"the plugin's format `{name}` wrote nothing to its file", hint)

    writes = not isinstance(definition, type) or hasattr(definition, "write")
    return Format(load=load, save=save if writes else None)


@contextmanager
def _blamed(name: str) -> Iterator[None]:
    try:
        yield
    except (AroError, OSError):
        raise
    except (Exception, SystemExit) as error:
        raise AroError(f"the plugin's format `{name}` failed: {type(error).__name__}: {error}") from error
