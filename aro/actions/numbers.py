"""The operations that read numbers, prices and currencies from text."""

from typing import TYPE_CHECKING

from aro.actions.compute import option
from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import Option, Options, Shape, is_number, is_text
from aro.values import Value, describe
from aro.values.numerals import as_number

if TYPE_CHECKING:
    from aro.html.document import Node
    from aro.values.prices import Marked

registry = Registry()

_LANGUAGE = Option(Shape("a language's code", is_text), 'The language of the text, as in "en" or "de-CH".')
_TAKES = Options({"language": _LANGUAGE}, "language")
_FOR_MACHINES = ("content", "value", "data-", "aria-value", "min", "max", "step", "lat", "lon", "lng")
_BARE = "0123456789.,+- \t\n"


@registry.operation(
    "number", by_name=False, takes=_TAKES, example='Compute the <price: number> from "1.299,00 €".'
)
def number(value: Value, call: Call) -> Value:
    """The one number in a text. The language decides whether the dot in `1.299` is a decimal point. A text
    without digits gives null, and is counted in the summary."""
    from aro.values.numbers import read_number, unreadable

    if value is None or is_number(value):
        return value
    if type(value) is list:
        return [number(item, call) for item in value]
    found = read_number(_text(value, "a number"), _language(value, call))
    if found is None:
        call.note("texts with no number in them, read as null")
    elif (node := _node(call)) is not None and _has_parts(node):
        from aro.extract.shop_text import joined_digits

        if any(digits in value for digits in joined_digits(node)):
            hint = "If the second holds the cents, use `price`. Otherwise select one of them."
            raise unreadable(value, "its digits come from two elements", hint)
    return found


@registry.operation(
    "price", by_name=False, takes=_TAKES, example='Compute the <cost: price> from "Was $30, now $24.99".'
)
def price(value: Value, call: Call) -> Value:
    """The amount to pay in a shop's text: not a former price, a quantity or a unit price. A text with no
    price, or with no clear one, gives null and is counted in the summary.
    """
    from aro.values.prices import Unclear, read_price

    if value is None or is_number(value):
        return value
    if type(value) is list:
        return [price(item, call) for item in value]
    language = _language(_text(value, "a price"), call)
    if _is_for_machines(value, call) and as_number(value) is not None:
        return number(value, call)
    try:
        found = read_price(_marked(value, call), language)
    except Unclear as cause:
        call.note(f"prices read as null, as their text has {cause}")
        return None
    if found is None:
        call.note("texts with no price in them, read as null")
    return found


@registry.operation(
    "currency", by_name=False, takes=_TAKES, example='Compute the <code: currency> from "$5" with "en-CA".'
)
def currency(value: Value, call: Call) -> str | None:
    """The ISO code of a price's currency. In a record's field, the page's metadata, language and URL decide
    what a sign such as `$` means. An unclear currency gives null, and is counted in the summary."""
    from aro.values.currencies import settle
    from aro.values.prices import currency_sign

    if value is None:
        return None
    language = option(call, "language")
    text = str(value) if is_number(value) else _text(value, "a currency")
    sign, has_price = currency_sign(_marked(text, call), language)
    url, declared = None, set()
    if call.source:
        from aro.extract.shop_text import declared_currencies

        url, declared = call.source.document.url, declared_currencies(call.source.document)
    code = settle(sign, language, url, declared) if sign or has_price else None
    if code is None:
        call.note("currencies that neither the text nor the page makes clear, read as null")
    return code


def _text(value: Value, wanted: str) -> str:
    if type(value) is not str:
        raise AroError(f"cannot read {wanted} from {describe(value)}")
    return value


def _language(text: str, call: Call) -> str | None:
    """In a field, `option` gives the page's language unless the script names one."""
    is_implied = _is_for_machines(text, call) and "language" not in call.argument
    return "en" if is_implied else option(call, "language")


def _is_for_machines(text: str, call: Call) -> bool:
    """Data has a decimal point in any language, unless it holds a copy of the shown text."""
    if not call.source or text.strip(_BARE):
        return False
    if name := call.source.attribute:
        return name.startswith(_FOR_MACHINES)
    return text.count(".") == 1 and "," not in text and _is_in_script(call.source.node)


def _is_in_script(node: "Node | None") -> bool:
    holder = node.parent if node is not None and node.is_text_node else node
    return holder is not None and holder.tag == "script"


def _node(call: Call) -> "Node | None":
    """The node whose text is being read."""
    return call.source.node if call.source and not call.source.attribute else None


def _has_parts(node: "Node") -> bool:
    first = node.first_child
    return first is not None and (first.next is not None or first.first_child is not None)


def _marked(text: str, call: Call) -> "Marked":
    from aro.values.prices import Marked

    if (node := _node(call)) is None:
        return Marked(" ".join(text.split()))
    from aro.extract.shop_text import marked

    return marked(text, node)
