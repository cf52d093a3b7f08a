"""What a `with` clause or a flag may hold. The checker and the runtime judge by the same shapes."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self

from aro.errors import AroError, Span, suggest
from aro.values import Value, describe, listed, plain, text
from aro.values.patterns import pattern


class ErrorInText(AroError):
    """A mistake at one `place` in a text, such as a record's field. The checker puts its caret there."""

    def __init__(self, message: str, hint: str | None, place: slice) -> None:
        super().__init__(message, hint)
        self.place = place

    def within(self, literal: Span) -> Span:
        """The place in the quoted string that spelled the text."""
        written = literal.text
        if written.startswith('"""'):
            return literal
        character = r"\\'|." if written[0] == "'" else r"\\u\{\w+\}|\\.|."
        starts = [literal.start + found.start() for found in re.finditer(character, written)][1:]
        return Span(literal.source, starts[self.place.start], starts[self.place.stop])


class Shape:
    """Turns a value into what an action works with, or says why it cannot."""

    def __init__(
        self, expects: str, accepts: Callable[[Value], bool], prepare: Callable[[Value], Any] = plain
    ):
        self.expects = expects
        self._accepts = accepts
        self._prepare = prepare

    def convert(self, value: Value) -> Any:
        if not self._accepts(value):
            raise AroError(f"expected {self.expects}, got {describe(value)}")
        return self._prepare(value)

    def absent(self) -> Any:
        """What stands for a `with` clause that is left out."""
        return None

    def member(self, key: str) -> "Shape | None":
        """The shape of one field of an object, so that a mistake is shown where it stands."""
        return None

    def among(self, keys: set[str]) -> "Shape":
        """The shape of an object with these keys, where that depends on them."""
        return self

    def item(self) -> "Shape | None":
        return None

    def knowing(self, operations: Mapping[str, Any]) -> Self:
        """This shape, for a registry with these Compute operations."""
        return self


class Choice(Shape):
    def __init__(self, *choices: str) -> None:
        super().__init__(" or ".join(choices), is_text)
        self._choices = {choice.lower(): choice for choice in choices}

    def convert(self, value: Value) -> str:
        word = super().convert(value)
        if word.lower() not in self._choices:
            raise AroError(f"unknown choice `{word}`", suggest(word, self._choices.values(), '"{}"'))
        return self._choices[word.lower()]


class Option:
    def __init__(self, shape: Shape, doc: str, *, required: bool = False) -> None:
        self.shape = shape
        self.doc = doc
        self.required = required


class Options(Shape):
    """An object of named options. Any other value stands for the `shorthand` option."""

    def __init__(self, options: Mapping[str, Option], shorthand: str | None = None) -> None:
        super().__init__(f"options, such as {{ {next(iter(options))}: ... }}", is_object)
        self.options = options
        self.shorthand = shorthand

    def absent(self) -> dict[str, Any]:
        return {}

    def member(self, key: str) -> Shape:
        if key not in self.options:
            raise AroError(f"unknown option `{key}`", suggest(key, self.options, "`{}`"))
        return self.options[key].shape

    def convert(self, value: Value) -> dict[str, Any]:
        if self.shorthand and type(value) is not dict and value is not None:
            return self._complete({self.shorthand: self.member(self.shorthand).convert(value)})
        given = {} if value is None else super().convert(value)
        converted = {}
        for key, item in given.items():
            shape = self.member(key)
            try:
                if item is not None:
                    converted[key] = shape.convert(item)
            except AroError as error:
                raise AroError(f"option `{key}`: {error.message}", error.hint) from None
        return self._complete(converted)

    def _complete(self, converted: dict[str, Any]) -> dict[str, Any]:
        for key, option in self.options.items():
            if option.required and key not in converted:
                raise AroError(f"the option `{key}` is missing", f"Add `with {{ {key}: ... }}`. {option.doc}")
        return converted


class Shared(Options):
    """The options of a chain of operations. A lone value goes to the last one that can take it."""

    def __init__(self, parts: list[Options]) -> None:
        super().__init__({key: option for part in parts for key, option in part.options.items()})
        self._parts = parts

    def convert(self, value: Value) -> dict[str, Any]:
        if type(value) is not dict:
            for part in reversed(self._parts):
                with suppress(AroError):
                    return self._complete(part.convert(value))
        return super().convert(value)


def is_text(value: Value) -> bool:
    return type(value) is str


def is_object(value: Value) -> bool:
    return type(plain(value)) is dict


def is_number(value: Value) -> bool:
    return type(value) in (int, float)


def whole(least: int, most: int = 2**62) -> Shape:
    limits = f"{least} or more" if most == 2**62 else f"from {least} to {most}"
    return Shape(f"a whole number, {limits}", lambda value: type(value) is int and least <= value <= most)


def _size(value: Value) -> int:
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([kmg]?)(i?)b?", text(value).lower())
    return (
        int(float(found[1]) * (1024 if found[3] else 1000) ** " kmg".index(found[2] or " ")) if found else 0
    )


ANY = Shape("a value", lambda value: True, lambda value: value)
TEXT = Shape("text", lambda value: is_text(value) or is_number(value), text)
SWITCH = Shape("true or false", lambda value: type(value) is bool)
OBJECT = Shape("an object", is_object)
SECONDS = Shape("a number of seconds, such as 2 or 0.5", lambda value: is_number(value) and value >= 0)
DURATION = Shape("a number of seconds above 0", lambda value: is_number(value) and value > 0)
SIZE = Shape('a size, such as 500000 or "10 MB"', lambda value: _size(value) > 0, _size)
PATTERNS = Shape(
    "a regular expression, or a list of them",
    lambda value: True,
    lambda value: tuple(pattern(text(item) if is_number(item) else item) for item in listed(value)),
)
