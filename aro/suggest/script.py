"""Writes a draft out as a script for a beginner to read."""

import re
from collections.abc import Iterator, Mapping

from aro.suggest.draft import Draft, Embedded, Field
from aro.suggest.literals import comment, key, quoted, reference
from aro.syntax.formatter import formatted
from aro.values import Value, json_text

_OPERATIONS = {
    "price": "the amount to pay, as a number",
    "number": "a number",
    "date": "a date",
    "url": "a whole address",
    "lines": "a list of the lines",
    "replace": "the text without what a regular expression matches",
    "find": "the part that a regular expression matches",
}
_SOURCES = {
    "structured": "The page describes itself for search engines. That data outlasts a redesign.",
    "js": "The page holds its data in a script. It is read, not run.",
    "table": "One object for each row of the table, keyed by the table's headers.",
    "product": "aro finds a product's facts by itself, with no selectors.",
    "article": "aro finds an article's text and byline by itself, with no selectors.",
}


def script_for(draft: Draft, command: str, options: Mapping[str, Value]) -> str:
    """`command` runs the script, and `options` are those of its Crawl."""
    noun = noun_of(draft)
    settings = ", ".join(
        f"{name}: {quoted(value) if type(value) is str else json_text(value)}"
        for name, value in options.items()
    )
    lines = [
        comment("To run this script and save its records:"),
        comment(f"  {command}"),
        "",
        f"({noun.capitalize()}s: Crawler takes <url>) {{",
        f"Crawl the <{start_kind(draft)}> from <url>{f' with {{ {settings} }}' if settings else ''}.",
        "}",
        "",
        *(_list_handler(draft, noun) if draft.has_rows else _page_handler(draft, noun)),
    ]
    if draft.detail:
        lines += ["", *_detail_handler(draft.detail, noun)]
    return formatted("\n".join(lines) + "\n", "the new script")


def noun_of(draft: Draft) -> str:
    return draft.noun or ("item" if draft.has_rows else "record")


def start_kind(draft: Draft) -> str:
    return "Listing" if draft.has_rows else "Page"


def _page_handler(draft: Draft, noun: str) -> Iterator[str]:
    yield "(Read the page: Page Handler) {"
    yield from _record(draft, noun)
    yield _store(noun, noun)
    yield "}"


def _list_handler(draft: Draft, noun: str) -> Iterator[str]:
    yield "(Read the list: Listing Handler) {"
    keep = [_store(noun, noun), *(_to_detail_page(noun) if draft.detail else ())]
    if draft.data:
        yield from _parse("data", draft.data)
        if draft.data.path:
            yield f"Extract the <rows> from {reference('data', draft.data.path)}."
        yield f"for each <entry> in <{'rows' if draft.data.path else 'data'}> {{"
        yield from (*_from_data(draft.fields, "entry", noun), *keep, "}")
    else:
        yield comment("One record for each element that `each` selects. Its fields are looked for inside it.")
        yield from _legend(draft.all_fields)
        yield from _records(draft, f"{noun}s")
        if draft.beside:
            yield comment("The rest of each row is in a second table, at the same place.")
            yield from _records(draft.beside, "rests")
            yield f"for each <start> at <place> in <{noun}s> {{"
            yield from (f"Merge the <{noun}> from <start> with <rests>[<place>].", *keep, "}")
        elif draft.detail:
            yield from (f"for each <{noun}> in <{noun}s> {{", *keep, "}")
        else:
            yield _store(f"{noun}s", noun)
    if draft.next_page:
        yield comment("Read the next page in the same way, until there is none.")
        yield f"Follow the <Listing> from the <response> with {quoted(draft.next_page)}."
    yield "}"


def _records(draft: Draft, variable: str) -> Iterator[str]:
    yield f"Parse the <{variable}: records> from the <response> with {{"
    yield from (f"each: {quoted(draft.rows or '')},", f"fields: {_selectors(draft.fields)}", "}.")


def _to_detail_page(noun: str) -> Iterator[str]:
    yield comment("Open its own page. If that cannot be read, the record stays as it is.")
    yield f"Follow the <Detail> from <{noun}: url>."


def _detail_handler(detail: Draft, noun: str) -> Iterator[str]:
    """No handler runs for a page that is disallowed or was read before, so the list stores the records.

    The link cannot be their `id`: a row that is listed again would replace its record, details and all.
    """
    yield f"(Read each {noun}: Detail Handler) {{"
    yield from _record(detail, "details")
    yield comment("Add them to the record of the row that links to this page.")
    yield f"Attach the <details> to the <{noun}-repository>."
    yield "}"


def _store(variable: str, noun: str) -> str:
    return f"Store the <{variable}> into the <{noun}-repository>."


def _record(draft: Draft, variable: str) -> Iterator[str]:
    """The statements that bind one record for the page."""
    if draft.data:
        yield from _parse("data" if draft.fields else variable, draft.data)
        if draft.fields:
            default = " default {}" if draft.data.qualifier == "product" else ""  # the page may show none
            yield from _from_data(draft.fields, "data", variable, default)
        return
    selected = tuple(field for field in draft.fields if not field.embedded)
    is_mixed = len(selected) < len(draft.fields)
    if selected:
        yield comment("Each field is the first match of its selector, or null if there is none.")
        yield from _legend(selected)
        result = "shown" if is_mixed else variable
        yield f"Parse the <{result}: record> from the <response> with {_selectors(selected)}."
    if not is_mixed:
        return
    sources: dict[Embedded, str] = {}
    values = {field.name: reference("shown", (field.name,)) for field in selected}
    for field, name in _variables(draft.fields, variable):
        if field.embedded:
            source = Embedded(field.embedded.qualifier, field.embedded.argument)
            if source not in sources:
                sources[source] = f"data-{len(sources) + 1}" if sources else "data"
                yield from _parse(
                    sources[source], source, " default null" if source.qualifier == "js" else ""
                )
            yield from _bind(name, reference(sources[source], field.embedded.path), field)
            values[field.name] = f"<{name}>"
    yield f"Create the <{variable}> with {_object({each.name: values[each.name] for each in draft.fields})}."


def _parse(variable: str, source: Embedded, default: str = "") -> Iterator[str]:
    argument = f" with {quoted(source.argument)}" if source.argument else ""
    yield comment(_SOURCES[source.qualifier])
    yield f"Parse the <{variable}: {source.qualifier}> from the <response>{argument}{default}."


def _from_data(fields: tuple[Field, ...], source: str, variable: str, default: str = "") -> Iterator[str]:
    values = {}
    for field, name in _variables(fields, variable):
        values[field.name] = reference(source, field.path)
        if field.operations or field.may_be_absent:
            yield from _bind(name, values[field.name], field)
            values[field.name] = f"<{name}>"
    yield f"Create the <{variable}> with {_object(values)}{default}."


def _variables(fields: tuple[Field, ...], record: str) -> Iterator[tuple[Field, str]]:
    """Each field with a variable of its own, named so that it is no built-in name."""
    taken = {f"{record}-repository"}
    for number, field in enumerate(fields, 1):
        name = "-".join([record, *re.findall("[a-z]+", field.name.lower())])
        if name in taken or name == record or name.endswith("-repository"):
            name = f"{name}-{number}"
        taken.add(name)
        yield field, name


def _bind(variable: str, value: str, field: Field) -> Iterator[str]:
    """Statements that do to a value in data what a selector's operations do to text."""
    steps = [("Map", "", f" to {reference('item', (field.item_key,))} or <item>")] if field.item_key else []
    for operation in field.operations:
        name, _, argument = operation.partition(" ")
        clause = f" {'by' if name in ('find', 'split') else 'with'} {argument}" if argument else ""
        steps.append(("Compute", f": {name}", " with { base: <response> }" if name == "url" else clause))
    if not steps or field.item_key:
        steps.insert(0, ("Extract", "", ""))
    for number, (verb, qualifier, clause) in enumerate(steps, 1):
        result = variable if number == len(steps) else f"{variable}-step-{number}"
        default = "[]" if field.is_list else "null"
        yield f"{verb} the <{result}{qualifier}> from {value}{clause} default {default}."
        value = f"<{result}>"


def _selectors(fields: tuple[Field, ...]) -> str:
    return _object(
        {field.name: f"[{quoted(field.spec)}]" if field.is_list else quoted(field.spec) for field in fields}
    )


def _object(values: Mapping[str, str]) -> str:
    return "{\n" + ",\n".join(f"{key(name)}: {value}" for name, value in values.items()) + "\n}"


def _legend(fields: tuple[Field, ...]) -> Iterator[str]:
    """Explains the notation that these fields use."""
    if any(re.search(r"@[\w-]+$", field.selector) for field in fields):
        yield comment("  @name takes an attribute, and not the text.")
    if any(field.is_list for field in fields):
        yield comment("  [ ] takes every match, as a list.")
    used = {operation.partition(" ")[0] for field in fields for operation in field.operations}
    yield from (
        comment(f"  | {name} gives {result}.") for name, result in _OPERATIONS.items() if name in used
    )
