"""Finds a list of records in a page's structured data, or in the JSON that its scripts hold."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeGuard

from aro.errors import AroError
from aro.extract.json_ld import entities, types_of
from aro.extract.structured import of_types
from aro.html.document import Document
from aro.html.tags import names
from aro.shapes import is_number
from aro.suggest.draft import Draft, Embedded, Field
from aro.suggest.unaided import types
from aro.suggest.unaided.naming import is_known, slug, unused
from aro.suggest.unaided.rows import SAMPLE
from aro.values import Value

Path = tuple[str | int, ...]
Record = dict[str, Value]

_ASSIGNED = re.compile(
    r"(?<![\w$.])((?:[\w$]{1,60}\.){0,3}[A-Za-z_$][\w$]{2,60})\s*=\s*(?:[{\[]|JSON\.parse)"
)
_MOST_NAMES, _MOST_VALUES, _MOST_FIELDS = 3, 50_000, 10
_NOT_RECORDS = re.compile(
    r"(?i)menu|nav|footer|header|breadcrumb|facet|filter|countr|locale|language|currenc|sort"
)
_NOT_LISTED = names(
    "ListItem Question Answer SiteNavigationElement ImageObject Organization Person WebPage Review"
)
_NOT_SUBJECTS = _NOT_LISTED | names("BreadcrumbList CollectionPage ItemList WebSite")
# The usual names of each field, the likeliest first.
_ROLES = {
    "title": "title name headline product_name display_name product_title",
    "price": "price low_price current_price sale_price",
    "currency": "price_currency currency",
    "date": "date_published start_date date_posted published_at date",
    "url": "url link href permalink canonical_url",
    "image": "image image_url thumbnail_url thumbnail",
}


class DataList(NamedTuple):
    draft: Draft
    size: int
    columns: dict[str, list[Value]]  # the values of each field


def data_lists(document: Document, title: str | None) -> Iterator[DataList]:
    """With `title`, only the scripts that hold that text are read."""
    for source, records in (*_in_structured_data(document), *_in_scripts(document, title)):
        fields = _fields(records[:SAMPLE], document.language)
        if len(fields) > 1 and fields[0].name == "title":
            columns = {field.name: [_at(record, field.path) for record in records] for field in fields}
            yield DataList(Draft(fields, data=source), len(records), columns)


def sole_record(document: Document) -> Draft | None:
    """For a page whose structured data describes one thing, such as a job or an event."""
    things = [
        each for each in entities(document) if (kinds := types_of(each)) and _NOT_SUBJECTS.isdisjoint(kinds)
    ]
    if len(things) != 1 or not (kind := types_of(things[0])[0]).isalpha():
        return None
    fields: dict[str, Field] = {}
    for path in islice(_leaves(things[0]), 2 * _MOST_FIELDS):
        keys = [key for key in path if type(key) is str]
        name = unused(slug(keys[0] if keys[-1] in ("name", "value") else keys[-1]) or "text", fields)
        fields[name] = Field(name, "", embedded=Embedded("structured", kind, (0, *path)))
    return Draft(tuple(fields.values())) if len(fields) > 2 else None


def _in_structured_data(document: Document) -> Iterator[tuple[Embedded, list[Record]]]:
    found = entities(document)
    for number, item_list in enumerate(of_types(found, ["ItemList"])[:5]):
        if _is_records(items := item_list.get("itemListElement")):
            yield Embedded("structured", "ItemList", (number, "itemListElement")), items
    kinds = Counter(kind for _, value in _walk(found) if type(value) is dict for kind in types_of(value))
    for kind, count in kinds.most_common(8):
        if count > 2 and kind not in _NOT_LISTED and kind.isalpha():
            yield Embedded("structured", kind), of_types(found, [kind])


def _in_scripts(document: Document, title: str | None) -> Iterator[tuple[Embedded, list[Record]]]:
    from aro.extract.javascript.assignments import assigned
    from aro.extract.javascript.literals import read_literal

    scripts = [(node, node.text()) for node in document.root.css("script:not([src], [type*='ld+json'])")]
    sought = max(re.findall("[A-Za-z0-9 ]+", title or ""), key=len, default="")  # JSON may escape the rest
    holders = sorted((each for each in scripts if sought in each[1]), key=lambda each: -len(each[1]))
    for node, text in holders[:_MOST_NAMES]:
        if is_json := "json" in node.attrs.sget("type"):
            name = node.attrs.sget("id")
        else:
            name = _longest_assignment(text)
        with suppress(AroError):
            if name:
                data = read_literal(text) if is_json else assigned([each for _, each in scripts], name)
                for path, value in _walk(data.value):
                    if _is_records(value) and not _NOT_RECORDS.search(" ".join(map(str, path))):
                        yield Embedded("js", name, path), value


def _longest_assignment(script: str) -> str:
    """The name that is followed by most text before the next one is assigned. Code has too many to read."""
    found = list(islice(_ASSIGNED.finditer(script[:200_000]), 21))
    ends = [*(each.start() for each in found[1:]), len(script)]
    spans = [(end - each.end(), each[1]) for each, end in zip(found, ends, strict=False)]
    return max(spans)[1] if 0 < len(found) <= 20 and script.count("function") < 20 else ""


def _walk(data: Value) -> Iterator[tuple[Path, Value]]:
    """Objects and lists, the shallowest first. A key that was made for this page ends a path."""
    pending: list[tuple[Path, Value]] = [((), data)]
    for path, value in islice(pending, _MOST_VALUES):
        yield path, value
        if len(path) < 12 and type(value) in (dict, list):
            members = value.items() if type(value) is dict else enumerate(value)
            pending += [
                ((*path, key), member)
                for key, member in members
                if type(member) in (dict, list)
                and (type(key) is int or re.fullmatch(r"@?[^\W\d]{1,40}", str(key)))
            ]


def _is_records(value: Value) -> TypeGuard[list[Record]]:
    return type(value) is list and len(value) > 2 and all(type(item) is dict for item in value)


def _leaves(record: Value, path: Path = ()) -> Iterator[Path]:
    if type(record) is dict and len(path) < 4:
        for key, value in islice(record.items(), 80):
            if not key.startswith(("@", "_")):
                yield from _leaves(value, (*path, key))
    elif type(record) is list and record and path[-1:] in (("offers",), ("image",), ("author",)):
        yield from _leaves(record[0], (*path, 0))
    elif (type(record) is str and record.strip()) or is_number(record):
        yield path


def _at(value: Value, path: Path) -> Value:
    for step in path:
        is_there = (type(value) is dict and step in value) or (type(value) is list and value and step == 0)
        value = value[step] if is_there else None
    return value


def _fields(records: Sequence[Record], language: str | None) -> tuple[Field, ...]:
    counts = Counter(path for record in records for path in _leaves(record))
    values = {path: [_at(record, path) for record in records] for path in sorted(counts, key=len)}
    paths = {
        path: [slug(key) for key in path if type(key) is str and key not in ("item", "node", "attributes")]
        for path, column in values.items()
        if counts[path] >= len(records) / 2
    }
    chosen: dict[str, Path] = {}
    for role, usual in _ROLES.items():
        fitting = (
            path
            for name in usual.split()
            for path, keys in paths.items()
            if keys in ([name], ["offers", name], [name, "url"], [name, "value"], [name, "amount"])
        )
        if path := next(fitting, None):
            chosen[role] = path
    for path, keys in paths.items():
        column = values[path]
        is_new = len({str(value) for value in column if value is not None}) > 1 and all(
            column != values[each] for each in chosen.values()
        )
        # Keys with unknown names are often for programs.
        most = _MOST_FIELDS if is_known("_".join(keys)) else _MOST_FIELDS / 2
        if is_new and keys and keys != ["position"] and len(chosen) < most:
            name = "_".join(key for key in keys if key not in ("offers", "name", "aggregate_rating"))
            chosen[unused(name or "name", chosen)] = path
    return tuple(
        Field(name, "", _operations(name, values[path], language), path=path, may_be_absent=True)
        for name, path in chosen.items()
    )


def _operations(name: str, values: list[Value], language: str | None) -> tuple[str, ...]:
    texts = [value for value in values if type(value) is str]
    if name in ("url", "image"):
        return types.URL if texts and all("/" in text for text in texts) else ()
    if name == "price" and texts and all(re.fullmatch(r"\d+(?:\.\d+)?", text) for text in texts):
        return ('number "en"',)  # data has a decimal point in any language
    if any(re.search(r"&(?:amp|apos|quot|#\d+|#x\w+);", text) for text in texts):
        return ("html-unescape",)
    operations = types.operations_for(name, texts, language) if name != "title" else ()
    return () if operations == types.NUMBER else types.for_compute(operations, language)
