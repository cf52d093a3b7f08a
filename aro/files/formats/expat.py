"""The parser that reads all XML. A DTD is refused, so no entity can expand or name a file."""

from collections.abc import Callable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ParserCreate, XMLParserType

from aro.errors import AroError


class HasDtd(AroError):
    line = 1


def parser_for(
    start: Callable[[str, dict[str, str]], object],
    end: Callable[[str], object],
    text: Callable[[str], object],
    *,
    namespaces: bool = False,
    interned: bool = True,
) -> XMLParserType:
    """With `namespaces`, names are `namespace}name`. Names that are `interned` are held until the end."""
    parser = ParserCreate(namespace_separator="}" if namespaces else None, intern={} if interned else None)
    parser.buffer_text = True  # which ElementTree's own parser lacks: a text full of entities is one piece
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.StartDoctypeDeclHandler = _refuse_dtd
    return parser


def _refuse_dtd(name: str, system: str | None, public: str | None, has_subset: int) -> None:
    if system or has_subset:
        raise HasDtd("DTDs and entities are not read")


def parse_tree(source: str) -> Element:
    builder = TreeBuilder()
    parser = parser_for(builder.start, builder.end, builder.data)
    try:
        parser.Parse(source, True)
    except HasDtd as error:
        error.line = parser.CurrentLineNumber
        raise
    return builder.close()
