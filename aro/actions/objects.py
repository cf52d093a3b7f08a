"""Operations that turn an object into a list."""

from aro.errors import AroError
from aro.registry import Registry
from aro.runtime.call import Call
from aro.values import Value, describe, plain

registry = Registry()

_PRICES = "{ tea: 3, jam: 5 }"


def _fields(value: Value) -> dict[str, Value]:
    """Null has no fields, as it has no items."""
    if (value := plain(value)) is not None and type(value) is not dict:
        raise AroError(f"expected an object, got {describe(value)}")
    return value or {}


@registry.operation("keys", by_name=False, example=f"Compute the <names: keys> from {_PRICES}.")
def keys(value: Value, call: Call) -> list[str]:
    """The names of an object's fields, in their order."""
    return list(_fields(value))


@registry.operation("values", by_name=False, example=f"Compute the <prices: values> from {_PRICES}.")
def values(value: Value, call: Call) -> list[Value]:
    """The values of an object's fields, in their order."""
    return list(_fields(value).values())


@registry.operation("entries", by_name=False, example=f"Compute the <rows: entries> from {_PRICES}.")
def entries(value: Value, call: Call) -> list[dict[str, Value]]:
    """A `{ key, value }` for each field of an object, so that `for each` can take them in turn."""
    return [{"key": key, "value": item} for key, item in _fields(value).items()]
