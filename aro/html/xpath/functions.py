"""XPath's four types, and its functions. `has-class` and `re:test` are added, as Scrapy has them."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import Struct

from aro.html.xml_tree import attribute_of
from aro.html.xpath.tree import Attribute, Item, Page, ancestors_or_self, qualified_name, string_value

_WORD = re.compile(r"[^ \t\r\n]+")
_NUMBER = re.compile(r"[ \t\r\n]*+-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?[ \t\r\n]*+")


class Context(Struct, gc=False):
    item: Item
    position: int
    size: int
    page: Page


def to_number(text: str) -> float:
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def number_text(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    return str(int(number)) if number.is_integer() else format(Decimal(repr(number)), "f")


def _first_text(items: list[Item]) -> str:
    return string_value(items[0]) if items else ""


# A node set is a `list`, in document order.
CONVERSIONS: dict[tuple[type, type], Callable[[Any], Any]] = {
    (list, str): _first_text,
    (list, float): lambda items: to_number(_first_text(items)),
    (list, bool): bool,
    (str, float): to_number,
    (str, bool): bool,
    (float, str): number_text,
    (float, bool): lambda number: not (number == 0 or math.isnan(number)),
    (bool, str): lambda truth: "true" if truth else "false",
    (bool, float): float,
}


class Function(NamedTuple):
    run: Callable[..., Any]
    result: type
    parameters: tuple[type, ...] = ()
    optional: int = 0  # If it has only one parameter and that is left out, it gets the context node.
    repeats: bool = False  # the last parameter
    takes_context: bool = False  # as a first argument


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda number: math.copysign(rounding(number), number) if math.isfinite(number) else number


_round = _whole(lambda number: math.floor(number + 0.5))


def _substring(text: str, start: float, length: float | None = None) -> str:
    first = _round(start)
    end = math.inf if length is None else first + _round(length)
    if not first < end:
        return ""
    return text[int(min(max(first - 1, 0), len(text))) : int(min(max(end - 1, 0), len(text)))]


def _before(text: str, mark: str) -> str:
    return text[: max(text.find(mark), 0)]


def _after(text: str, mark: str) -> str:
    return text.partition(mark)[2] if mark else text


def _translate(text: str, old: str, new: str) -> str:
    pairs = [(ord(character), new[index : index + 1]) for index, character in enumerate(old)]
    return text.translate(dict(reversed(pairs)))


def _name(items: list[Item]) -> str:
    return qualified_name(items[0]) if items else ""


def _inherited(item: Item, *names: str) -> str | None:
    elements = (each for each in ancestors_or_self(item) if not isinstance(each, Attribute))
    values = (attribute_of(element, name) for element in elements for name in names)
    return next((value for value in values if value is not None), None)


def _namespace(context: Context, items: list[Item]) -> str:
    prefix, _, local = _name(items).rpartition(":")
    if not (context.page.is_xml and local) or (not prefix and isinstance(items[0], Attribute)):
        return ""
    if prefix == "xml":
        return "http://www.w3.org/XML/1998/namespace"
    return _inherited(items[0], f"xmlns:{prefix}" if prefix else "xmlns") or ""


def _lang(context: Context, wanted: str) -> bool:
    language = _inherited(context.item, "xml:lang", "lang")
    return language is not None and f"{language.lower()}-".startswith(f"{wanted.lower()}-")


def _id(context: Context, value: str | list[Item]) -> list[Item]:
    texts = [value] if isinstance(value, str) else map(string_value, value)
    wanted = set()
    for text in texts:
        context.page.tick()
        wanted.update(_WORD.findall(text))
    firsts = {node.attrs.sget("id"): node for node in reversed(context.page.root.css("[id]"))}
    return context.page.in_order(firsts[name] for name in wanted if name in firsts)


def _sum(context: Context, items: list[Item]) -> float:
    total = 0.0
    for item in items:
        context.page.tick()
        total += to_number(string_value(item))
    return total


def _has_class(context: Context, *wanted: str) -> bool:
    classes = None if isinstance(context.item, Attribute) else attribute_of(context.item, "class")
    return set(wanted).issubset(_WORD.findall(classes or ""))


def _test(text: str, pattern: str, flags: str = "") -> bool:
    from aro.values.patterns import compile_pattern, search

    return search(compile_pattern(pattern, flags), text) is not None


FUNCTIONS = {
    "last": Function(lambda context: float(context.size), float, takes_context=True),
    "position": Function(lambda context: float(context.position), float, takes_context=True),
    "count": Function(lambda items: float(len(items)), float, (list,)),
    "id": Function(_id, list, (object,), takes_context=True),
    "local-name": Function(lambda items: _name(items).rpartition(":")[2], str, (list,), 1),
    "namespace-uri": Function(_namespace, str, (list,), 1, takes_context=True),
    "name": Function(_name, str, (list,), 1),
    "string": Function(str, str, (str,), 1),
    "concat": Function(lambda *texts: "".join(texts), str, (str, str), repeats=True),
    "starts-with": Function(str.startswith, bool, (str, str)),
    "contains": Function(str.__contains__, bool, (str, str)),
    "substring-before": Function(_before, str, (str, str)),
    "substring-after": Function(_after, str, (str, str)),
    "substring": Function(_substring, str, (str, float, float), 1),
    "string-length": Function(lambda text: float(len(text)), float, (str,), 1),
    "normalize-space": Function(lambda text: " ".join(_WORD.findall(text)), str, (str,), 1),
    "translate": Function(_translate, str, (str, str, str)),
    "boolean": Function(bool, bool, (bool,)),
    "not": Function(lambda truth: not truth, bool, (bool,)),
    "true": Function(lambda: True, bool),
    "false": Function(lambda: False, bool),
    "lang": Function(_lang, bool, (str,), takes_context=True),
    "number": Function(float, float, (float,), 1),
    "sum": Function(_sum, float, (list,), takes_context=True),
    "floor": Function(_whole(math.floor), float, (float,)),
    "ceiling": Function(_whole(math.ceil), float, (float,)),
    "round": Function(_round, float, (float,)),
    "has-class": Function(_has_class, bool, (str,), repeats=True, takes_context=True),
    "re:test": Function(_test, bool, (str, str, str), 1),
}
# Functions of later versions.
INSTEAD = {
    "ends-with": "Write re:test(@href, 'pdf$').",
    "matches": "Write re:test(., 'pattern').",
    "lower-case": "To ignore case, write re:test(., 'price', 'i').",
    "upper-case": "To ignore case, write re:test(., 'price', 'i').",
}
