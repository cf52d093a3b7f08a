"""XML as data. An attribute is the field `@name`, and text beside attributes or tags is `#text`."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from xml.parsers import expat

from aro.errors import AroError
from aro.files.formats import Format, Layout, Place, as_data, text_saver
from aro.files.formats.cells import cell
from aro.files.formats.expat import HasDtd, parse_tree
from aro.files.formats.scalars import scalar
from aro.files.formats.tables import Table
from aro.values import Value

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_NAME = re.compile(r"[A-Za-z_À-ÖØ-öø-ÿ][-.0-9A-Za-z_À-ÖØ-öø-ÿ]*")
_ESCAPES = {
    **dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF], "\ufffd"),  # XML cannot hold these
    **str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}),
}
_ATTRIBUTE_ESCAPES = _ESCAPES | str.maketrans({"\n": "&#10;", "\t": "&#9;"})


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _read(source: str, place: Place, layout: Layout) -> Value:
    document = source.lstrip()
    skipped = source.count("\n", 0, len(source) - len(document))
    try:
        return _content(parse_tree(document))
    except HasDtd as error:
        hint = "Take out the <!DOCTYPE>, or read the text with <name: raw>."
        raise AroError(f"line {error.line + skipped} of {place}: {error.message}", hint) from None
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise AroError(f"line {error.lineno + skipped} of {place} is not XML: {cause}") from None


def _content(element: Element) -> Value:
    fields = {f"@{name}": scalar(value) for name, value in element.items() if name.split(":")[0] != "xmlns"}
    texts = [element.text, *(child.tail for child in element)]
    if any(text and text.strip() for text in texts):
        fields["#text"] = scalar("".join(element.itertext()).strip())
    if not len(element) and fields.keys() <= {"#text"}:
        return fields.get("#text", "")
    children: dict[str, list[Value]] = {}
    for child in element:
        children.setdefault(child.tag, []).append(_content(child))
    if len(children) == 1 and not fields and (len(element) > 1 or "item" in children):
        return children.popitem()[1]
    return fields | {tag: found if len(found) > 1 else found[0] for tag, found in children.items()}


def _lines(name: str, value: Value, indent: str) -> Iterator[str]:
    """A name that XML does not allow goes into an attribute."""
    tag, attributes = (name, {}) if _NAME.fullmatch(name) else ("field", {"name": name})
    children, content = [], None
    if type(value) is list:
        children = [("item", item) for item in value]
    elif type(value) is dict:
        for key, item in value.items():
            simple = type(item) not in (list, dict)
            if simple and key == "#text":
                content = item
            elif simple and key[:1] == "@" and _NAME.fullmatch(key, 1) and key[1:] not in attributes:
                attributes[key[1:]] = item
            else:
                children.append((key, item))
    else:
        content = value
    written = "".join(
        f' {key}="{cell(item).translate(_ATTRIBUTE_ESCAPES)}"' for key, item in attributes.items()
    )
    start = f"{indent}<{tag}{written}>{escaped(cell(content))}"
    if not children:
        yield f"{start}</{tag}>"
        return
    yield start
    for key, item in children:
        yield from _lines(key, item, indent + "  ")
    yield f"{indent}</{tag}>"


def _write(value: Value, layout: Layout) -> str:
    if type(value) is str and value.lstrip().startswith("<"):
        try:
            expat.ParserCreate().Parse(value, True)
        except expat.ExpatError:
            pass
        else:
            return value  # already a document
    return "\n".join([_DECLARATION, *_lines(layout.name, as_data(value), "")])


def _pieces(table: Table, layout: Layout) -> Iterator[str]:
    """Each batch is written as a list, without the root's tags."""
    end = ""
    for batch in table.batches():
        start, *items, last = _lines(layout.name, batch, "")
        yield "\n".join([*([] if end else [_DECLARATION, start]), *items, ""])
        end = last
    yield (end or _write([], layout)) + "\n"


XML = Format(_read, _write, save=text_saver(_pieces))
