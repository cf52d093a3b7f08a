"""The address of an image whose attribute lists several sizes, or holds a placeholder."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from aro.values import json_if_structured

if TYPE_CHECKING:
    from aro.html.document import Node

# The HTML Standard's rule: a URL runs to the next white space, and may hold commas but not end in one.
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|([^,]*+))", re.ASCII)
_DESCRIPTOR = re.compile(r"(?<!\S)(\d{1,9}(?:\.\d{1,9})?)([wx])(?=\s*+(?:,|\Z))")
_LAZY = re.compile(
    r"(?:data-(?:[a-z]+-)?)?(?:(?:lazy|actual|real|orig|original|defer)[-_a-z]*src|lazy(?:-?load)?)"
)
_ALWAYS_LOADED = ("data-src", "data-original", "data-echo")
_IMAGE_NAME = re.compile(r"data-.*(?:src|srcset|original|image|img|url)")
_NOT_THE_IMAGE = re.compile(r"hover|error|fallback|placeholder|thumb|share|link|href")
_PLACEHOLDER = re.compile(
    r"\A\s*(?:data:|about:|#|\Z)|(?<![a-z0-9])(?:placeholder|blank|spacer|lazy(?:load)?|loading|loader|spinner"
    r"|transparent|pixel|1x1|1px|empty|gr[ae]y|dummy|lqip)(?![a-z])",
    re.IGNORECASE,
)


def image_address(value: str, name: str, element: "Node") -> str:
    """What the element's attribute `name` stands for. A `value` that the script has changed is kept."""
    if (
        name in ("src", "srcset")
        and ((attributes := element.attributes).get(name) or "").strip() == value.strip()
    ):
        name, value = _lazily_loaded(value, name, attributes) or (name, value)
    return _largest(value, name)


def candidate_urls(srcset: str) -> list[str]:
    return [url.rstrip(",") for url, _ in _CANDIDATE.findall(srcset.rstrip(", \t\r\n\f\v"))]


def _lazily_loaded(value: str, name: str, attributes: Mapping[str, str | None]) -> tuple[str, str] | None:
    """The attribute that a script would put in the place of `name`."""
    others = {key: item for key, item in attributes.items() if item and key != name and _is_address(item)}
    if not others:
        return None
    for key, item in others.items():
        if name == "src" and (key in _ALWAYS_LOADED or _LAZY.fullmatch(key)):
            return key, item
    if not _PLACEHOLDER.search(value):
        return None
    names = (key for key in others if key == "srcset" or _IMAGE_NAME.fullmatch(key))
    return next(((key, others[key]) for key in names if not _NOT_THE_IMAGE.search(key)), None)


def _is_address(value: str) -> bool:
    return ("/" in value or "." in value) and not value.lstrip().startswith("data:")


def _largest(value: str, name: str) -> str:
    if value.lstrip().startswith("{") and type(sizes := json_if_structured(value)) is dict:
        with suppress(TypeError, ValueError):  # unless it gives each URL its width and height
            return str(max(sizes, key=lambda url: float(max(sizes[url]))))
    if not name.endswith("set") and not _DESCRIPTOR.search(value):
        return value
    candidates = _CANDIDATE.findall(value.rstrip(", \t\r\n\f\v"))
    return str(max(candidates, key=_size, default=[""])[0]).rstrip(",")


def _size(candidate: tuple[str, str]) -> tuple[bool, float]:
    descriptor = _DESCRIPTOR.search(candidate[1])
    return not candidate[0].startswith("data:"), float(descriptor[1]) if descriptor else 1
