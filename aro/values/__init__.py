"""The values that scripts handle: JSON's, and a few whose fields are computed on demand."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from operator import attrgetter
from typing import Any, ClassVar

import msgspec

from aro.errors import AroError, shorten, suggest

Value = Any

# What tables hold in place of a number.
BLANKS = frozenset(["", "-", "–", "—", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "null", "NULL", "None"])
BLANKS |= {"#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!"}

ROUND_DOWN = "To round down, write: Compute the <whole: floor> from <a> / <b>."


class Missing(AroError):
    """A field or an item is absent, so a `default` clause applies."""


class Unreadable(AroError):
    """The data is at fault, not the script, so a `default` replaces it. That is counted as DEFAULTED."""


DEFAULTED = "values that could not be read, replaced by their `default`"


class Fields:
    """A value that reads like an object, but computes a field only when it is read."""

    __slots__ = ()
    noun: ClassVar[str]
    names: ClassVar[tuple[str, ...]] = ()

    def field(self, name: str) -> Value:
        if name not in self.names:
            raise Missing(f"{self.noun} has no field `{shorten(name)}`", suggest(name, self.names, "`{}`"))
        return getattr(self, name)

    def data(self) -> Value:
        """What is logged, stored or exported."""
        return {name: self.field(name) for name in self.names}


def field(value: Value, key: Value) -> Value:
    if type(value) is dict:
        name = key if type(key) is str else text(key)
        try:
            return value[name]
        except KeyError:
            hint = suggest(name, value, "`{}`", most=12) or "Add `default` to an Extract if it may be absent."
            raise Missing(f"the object has no field `{shorten(name)}`", hint) from None
    if isinstance(value, Fields):
        return value.field(key if type(key) is str else text(key))
    if type(value) is list:
        return _item(value, key)
    if found := _date_in(value):
        return _date_field(found, text(key))
    guard = "Guard the statement with `when <name> is not null`." if value is None else None
    raise Missing(f"{describe(value)} has no field `{shorten(text(key))}`", guard)


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def has_field(value: Value, name: str) -> bool:
    return name in (value.names if isinstance(value, Fields) else value if type(value) is dict else ())


def _item(items: list[Value], key: Value) -> Value:
    if key in ("length", "count"):
        return len(items)
    index = 0 if key == "first" else -1 if key == "last" else key
    if type(index) is float:
        raise AroError(f"the position of an item is a whole number, not {index}", ROUND_DOWN)
    if type(index) is not int:
        hint = "Take one item with [0], or all of them in turn with `for each`."
        raise Missing(f"a list has no field `{shorten(text(key))}`", hint)
    if not -len(items) <= index < len(items):
        raise Missing(f"a list of {len(items)} has no item {index}", "The first item is [0], the last [-1].")
    return items[index]


def _date_in(value: Value) -> date | None:
    if type(value) is str and value[4:5] == value[7:8] == "-" and value[10:11] in "Tt ":
        try:
            return datetime.fromisoformat(value.upper()) if len(value) > 10 else date.fromisoformat(value)
        except ValueError:
            return None
    return value if isinstance(value, date) else None


def date_key(found: date) -> datetime:
    """What a date is ordered by. A day counts from its start in UTC. For other times, see `check_zones`."""
    if type(found) is not datetime:
        return datetime(found.year, found.month, found.day, tzinfo=UTC)
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def as_date(value: Value) -> datetime | None:
    """The `date_key` of a date or of ISO text."""
    return date_key(found) if (found := _date_in(value)) else None


def mixes_zones(values: Iterable[Value]) -> tuple[datetime, datetime] | None:
    """A time without a zone and a time with one, if there are both."""
    times = {bool(found.tzinfo): found for found in map(_date_in, values) if type(found) is datetime}
    return (times[False], times[True]) if len(times) == 2 else None


def check_zones(values: Iterable[Value]) -> None:
    if mixed := mixes_zones(values):
        local, zoned = (text(moment.replace(microsecond=0)) for moment in mixed)
        raise Unreadable(f"{local} has no zone, so it is neither before nor after {zoned}", GIVE_A_ZONE)


GIVE_A_ZONE = 'Say which zone it is in: Compute the <d: date> from <text> with { zone: "Europe/Paris" }.'
_DATE_FIELDS: dict[str, Callable[[datetime], Value]] = {
    **{name: attrgetter(name) for name in ("year", "month", "day", "hour", "minute", "second")},
    "dayOfWeek": lambda date: date.strftime("%A"),
    "dayOfYear": lambda date: date.timetuple().tm_yday,
    "weekOfYear": lambda date: date.isocalendar().week,
    "timestamp": lambda date: int(date.timestamp()),
    "iso": lambda date: text(date.replace(microsecond=0)),
    "timezone": datetime.tzname,
}


def _date_field(found: date, name: str) -> Value:
    if name not in _DATE_FIELDS:
        raise Missing(f"a date has no field `{shorten(name)}`", suggest(name, _DATE_FIELDS, "`{}`"))
    if type(found) is not datetime:
        if name in ("iso", "timezone"):
            return text(found) if name == "iso" else None
        return _DATE_FIELDS[name](date_key(found))
    if name == "timestamp" and not found.tzinfo:
        raise Unreadable(f"{text(found)} has no zone, so it has no timestamp", GIVE_A_ZONE)
    return _DATE_FIELDS[name](found)


def listed(value: Value) -> list[Value]:
    """A list as it is, nothing for null, and anything else as one item."""
    return value if type(value) is list else [] if value is None else [value]


def plain(value: Value) -> Value:
    return value.data() if isinstance(value, Fields) else value


def _of_type(*types: type) -> Callable[[Value], bool]:
    return lambda value: (dict if isinstance(value, Fields) else type(value)) in types


TYPE_TESTS: dict[str, Callable[[Value], bool]] = {
    **dict.fromkeys(("string", "text"), _of_type(str)),
    **dict.fromkeys(("number", "integer", "int"), _of_type(int, float)),
    **dict.fromkeys(("float", "double"), _of_type(float)),
    **dict.fromkeys(("boolean", "bool"), _of_type(bool)),
    **dict.fromkeys(("list", "array"), _of_type(list)),
    **dict.fromkeys(("object", "map", "dictionary"), _of_type(dict)),
    "date": _of_type(date, datetime),
    "empty": lambda value: value in (None, "", [], {}),
}


def describe(value: Value) -> str:
    """A value as an error message names it."""
    match value:
        case Fields():
            return value.noun
        case str():
            return f"the text {json_text(shorten(value, 40))}"
        case None | bool():
            return text(value)
        case int() | float():
            return f"the number {value}"
        case date():
            return "a date"
        case list():
            return "a list"
        case dict():
            return "an object"
    return "a pattern"


def text(value: Value) -> str:
    """A value as text. `${...}` and `++` give this for all but null."""
    if type(value) is str:
        return value
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case int() | float():
            return repr(value)
        case list():
            return f"[{', '.join(map(_quoted, value))}]"
        case dict():
            return f"[{', '.join(f'{_quoted(key)}: {_quoted(value[key])}' for key in sorted(value)) or ':'}]"
    return text(msgspec.to_builtins(value, enc_hook=_simplify))


def _quoted(value: Value) -> str:
    return json_text(value) if type(value) is str else text(value)


def log_text(value: Value) -> str:
    """The form that Log prints: an object takes a line for each leaf."""
    value = plain(value)
    if type(value) is dict:
        return "\n".join(f"{key}: {leaf}" for key, leaf in sorted(_leaves(value, "")))
    if type(value) is not list:
        return text(value)
    if any(isinstance(item, dict | Fields) for item in value):
        return "\n\n".join(map(log_text, value))
    return f"[{', '.join(map(log_text, value))}]"


def _leaves(record: dict[str, Value], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if type(value := plain(value)) is dict and value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, ", ".join(map(text, value)) if type(value) is list else text(value)


def _simplify(value: Value) -> Value:
    if isinstance(value, Fields):
        return value.data()
    if hasattr(value, "pattern"):
        return f"/{value.pattern}/"
    raise AroError(f"a Python {type(value).__name__} is not a value that a script can hold")


to_json = msgspec.json.Encoder(enc_hook=_simplify).encode
to_sorted_json = msgspec.json.Encoder(enc_hook=_simplify, order="sorted").encode
from_json = msgspec.json.Decoder().decode


def json_text(value: Value) -> str:
    return to_json(value).decode()


def parse_json(source: str, what: str = "the text") -> Value:
    """JSON from outside, with the small errors that `lenient_json` allows."""
    try:
        return from_json(source)
    except msgspec.DecodeError:
        from aro.values import lenient_json
    try:
        return lenient_json.decode(source)
    except ValueError as error:
        hint = f"It starts {json_text(shorten(source))}."
        raise Unreadable(f"{what} is not JSON: {lenient_json.cause(error)}", hint) from None


def json_if_structured(source: str) -> Value:
    """The object or list that `source` spells in JSON, or else `source` itself."""
    if source[:200].lstrip().startswith(("{", "[")):
        try:
            return parse_json(source)
        except Unreadable:
            pass
    return source
