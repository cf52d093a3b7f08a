"""Values as the prompt shows them: a screenful at most, with secrets hidden before any text is cut."""

from collections.abc import Iterator
from itertools import islice

from aro.app.summary import table
from aro.errors import counted, shorten
from aro.html.element import Element
from aro.http.response import Response
from aro.secrets import Secrets
from aro.values import Value, json_text, plain

_ITEMS = 20
_WIDTH = 200
_TEXT = 2000


def shown(value: Value, secrets: Secrets, noun: str = "item") -> Iterator[str]:
    """The first line says what the value is."""
    if isinstance(value, Response):
        yield f"response {value.status} from {secrets.hide(value.url)}"
    elif type(value) is list and value:
        yield from _items(value, noun, secrets)
    elif type(fields := plain(value)) is dict and fields:
        yield "{"
        for name, field in islice(secrets.masked(fields).items(), 2 * _ITEMS):
            yield f"  {json_text(shorten(name))[1:-1]}: {shorten(json_text(field), _WIDTH)}"
        yield from _rest(len(fields) - 2 * _ITEMS)
        yield "}"
    else:
        size = f"  ({counted(len(value), 'character')})" if type(value) is str and len(value) > _TEXT else ""
        yield shorten(json_text(secrets.masked(value)), _TEXT + 2) + size


def _items(values: list[Value], noun: str, secrets: Secrets) -> Iterator[str]:
    items, count = secrets.masked(values[:_ITEMS]), len(values)
    tabular = items and all(type(item) is dict and item for item in items)
    if tabular and noun == "item":
        noun = "element" if type(values[0]) is Element else "record"
    yield f"{count:,} matches" if noun == "match" and count > 1 else counted(count, noun)
    if tabular:
        yield from table(items)
    else:
        yield from (f"{index:>4}  {shorten(json_text(item), _WIDTH)}" for index, item in enumerate(items))
    yield from _rest(count - len(items))


def _rest(count: int) -> Iterator[str]:
    if count > 0:
        yield f"  … and {count:,} more"
