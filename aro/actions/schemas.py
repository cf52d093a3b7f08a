"""Validation against the schemas of the program's OpenAPI file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from aro.errors import AroError, shorten
from aro.files import read_text
from aro.files.formats import as_data, format_of
from aro.runtime.call import Call
from aro.runtime.operators import matches
from aro.values import Value, to_json

_ADDRESS = "urn:openapi"

Keyword = Callable[[Any, Any, Value, dict[str, Any]], Any]


class Schemas:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._document = format_of(path, None).read(read_text(path), path)
        match self._document:
            case {"components": {"schemas": dict(schemas)}}:
                self.names = set(map(str, schemas))
            case _:
                self.names = set()
        self._validators: dict[str, Any] = {}

    def validate(self, name: str, value: Value) -> None:
        from jsonschema.exceptions import UnknownType, best_match
        from referencing.exceptions import Unresolvable

        if name not in self._validators:
            self._validators[name] = _validator(self._document, name)
        try:
            fault = best_match(self._validators[name].iter_errors(as_data(value)))
        except Unresolvable as error:
            hint = 'A `$ref` points within the file, as in "#/components/schemas/Book".'
            raise AroError(f"{self._path.name}: cannot follow `$ref` {error.ref}", hint) from None
        except UnknownType as error:
            raise AroError(f"{self._path.name}: unknown type `{error.type}` in the schema {name}") from None
        if fault:
            place = fault.json_path.removeprefix("$").removeprefix(".")
            cause = fault.message.replace(repr(fault.instance), shorten(to_json(fault.instance).decode()), 1)
            subject = f"the field `{shorten(place)}`" if place else "the value"
            raise AroError(f"{subject} does not fit the schema {name}: {shorten(cause, 300)}")


def schemas(call: Call) -> Schemas | None:
    """The program's schemas, if it has an OpenAPI file. It is read once, when first needed."""
    memory = call.run.memory
    if "schemas" not in memory:
        path = call.run.program.schema_file()
        memory["schemas"] = Schemas(path) if path else None
    found: Schemas | None = memory["schemas"]
    return found


def _validator(document: dict[str, Any], name: str) -> Any:
    from jsonschema import Draft4Validator, Draft202012Validator, validators
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012

    keywords: dict[str, Keyword] = {**Draft202012Validator.VALIDATORS, "pattern": _pattern}
    if str(document.get("openapi")).startswith("3.0"):  # where `exclusiveMinimum` is true or false
        for bound in ("minimum", "maximum"):
            keywords[bound] = Draft4Validator.VALIDATORS[bound]
            keywords[f"exclusive{bound.title()}"] = lambda *_: None
    checks = {keyword: _nullable(check) for keyword, check in keywords.items()}
    dialect = validators.extend(Draft202012Validator, checks)  # type: ignore[no-untyped-call]
    # A registry that is given no way to retrieve knows this file and nothing else.
    known = Registry().with_resource(_ADDRESS, DRAFT202012.create_resource(document))
    return dialect({"$ref": f"{_ADDRESS}#/components/schemas/{name}"}, registry=known)


def _nullable(check: Keyword) -> Keyword:
    return lambda validator, wanted, value, schema: (
        None if value is None and schema.get("nullable") else check(validator, wanted, value, schema)
    )


def _pattern(validator: Any, wanted: str, value: Value, schema: dict[str, Any]) -> Iterator[Exception]:
    from jsonschema import ValidationError

    if type(value) is str and not matches(value, wanted):
        yield ValidationError(f"{value!r} does not match /{wanted}/")
