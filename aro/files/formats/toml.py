"""TOML. Its top is always a table, so any other value goes under the name of its variable."""

import tomllib

import msgspec
import tomli_w

from aro.errors import AroError
from aro.files.formats import Format, Layout, Place, as_data
from aro.values import Value


def _read(source: str, place: Place, layout: Layout) -> Value:
    try:
        table = msgspec.to_builtins(tomllib.loads(source))  # dates become ISO text
    except tomllib.TOMLDecodeError as error:
        raise AroError(f"{place} is not TOML: {error}") from None
    match list(table.values()):
        case [[dict(), *_] as rows]:
            return rows
    return table


def _without_nulls(value: Value) -> Value:
    if value is None:
        raise AroError("TOML has no null, and this list holds one", "Filter it out, or write JSON or YAML.")
    if type(value) is dict:
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if type(value) is list else value


def _write(value: Value, layout: Layout) -> str:
    data = as_data(value)
    return tomli_w.dumps(_without_nulls(data if type(data) is dict else {layout.name: data}))


TOML = Format(_read, _write)
