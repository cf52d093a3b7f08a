"""XML as sites publish it. A harmless DTD is skipped, and common errors are repaired."""

import re
from collections.abc import Iterable
from html import escape, unescape
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ErrorString, ExpatError

from aro.errors import AroError, shorten
from aro.files.formats.expat import parser_for

MAX_TAGS = 2_000_000

# Its spaces include U+00A0 and U+3000, which templates leave behind.
_PROLOG = re.compile(
    rb"""(?: \s++ | \xc2\xa0 | \xe3\x80\x80 | <\?.*?\?> | <!--.*?-->
    | <!DOCTYPE [^>\[]*+ (?: \[ (?: <!--.*?(?:-->|\Z) | "[^"]*+" | '[^']*+' | [^\]"'] )*+ \] \s*+ )? > )*+""",
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
_ROOT = re.compile(rb"<((?:[\w.-]++:)?([\w.-]++))")
_ENTITY = re.compile(rb"<!ENTITY\s+([^%\s]+)")
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SLIP = re.compile(
    r"""<!\[CDATA\[.*?(?:\]\]>|\Z) | <!--.*?(?:-->|\Z)
    | <(?P<holder>description|content:encoded)>
      (?P<html>(?:[^<]++|<(?!/?(?:item|description|content:encoded)\b|!\[CDATA))*+) </(?P=holder)>
    | &(?!(?:amp|lt|gt|quot|apos);) (?P<entity>\#?\w{1,32};)? | <(?![^\W\d]|[/!?]|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_ENTRY_TAG = re.compile(rb"<(/?)(?:item|entry|url|sitemap)[\s>]")
_PREFIX = re.compile(r"[<\s]([A-Za-z][\w.-]{0,30}+):[A-Za-z][\w.-]*+(?=[\s/>=])")


class Xml:
    """`root` is the root element's name without its prefix, or "" if the UTF-8 does not start like XML."""

    def __init__(self, data: bytes, noun: str) -> None:
        prolog = _PROLOG.match(data)
        assert prolog
        for name in map(bytes.decode, _ENTITY.findall(prolog[0])):
            if f"{name};" not in html5:
                raise AroError(
                    f"the {noun} declares the XML entity `{shorten(name)}`, and those are not read"
                )
        self._noun = noun
        self._lines_skipped = prolog[0].count(b"\n")
        self._data = data[prolog.end() :]
        root = _ROOT.match(self._data)
        self.tag, self.root = map(bytes.decode, root.groups()) if root else ("", "")
        self._end = f"</{self.tag}>"

    def repaired(self) -> str:
        """The root element, with the errors repaired that have only one possible fix."""
        end = self._past_root() or len(self._data)
        if _ENTRY_TAG.search(_COMMENT.sub(b"", self._data[end:])):
            raise self._malformed(f"it has entries after its {shorten(self._end)}")
        return _SLIP.sub(_mend, _CONTROLS.sub("", self._data[:end].decode()))

    def _past_root(self) -> int | None:
        ends = re.finditer(rf"</{re.escape(self.tag)}\s*>".encode(), self._data)
        return max((found.end() for found in ends), default=None)

    def tree(self) -> tuple[Element, Iterable[str]]:
        """The root, and the names in use. Those are `namespace}name`, and a prefix that was never declared
        stands for `undeclared:PREFIX`.
        """
        if len(self._data) > MAX_TAGS and self._data.count(b"<") > MAX_TAGS:
            raise AroError(f"the {self._noun} has over {MAX_TAGS:,} tags")
        self.refuse_open_cdata()
        try:
            return _parsed(self._data)
        except ExpatError:
            text = self.repaired()
        prefixes = set(_PREFIX.findall(text)) - {"xml", "xmlns"}
        declared = "".join(f' xmlns:{prefix}="undeclared:{prefix}"' for prefix in prefixes)
        try:
            (root, *rest), names = _parsed(f"<repaired{declared}>{text}</repaired>".encode())
        except ExpatError as error:
            raise self.fault(error) from None
        if rest:
            raise self._malformed(f"it goes on after its {shorten(self._end)}")
        return root, names

    def refuse_open_cdata(self) -> None:
        """One that is left open ends with the next: that is well-formed, and swallows the entries between."""
        for section in self._data.split(b"<![CDATA[")[1:-1]:
            if b"]]>" not in section and (tag := _ENTRY_TAG.search(section)) and tag[1]:
                raise self._malformed("the CDATA in one of its entries has no end")

    def fault(self, error: ExpatError) -> AroError:
        if not self._past_root():
            return AroError(f"the {self._noun} is truncated: it ends before its {shorten(self._end)}")
        return self._malformed(ErrorString(error.code), f" at line {error.lineno + self._lines_skipped}")

    def _malformed(self, cause: str, where: str = "") -> AroError:
        return AroError(f"the {self._noun} is malformed{where}: {cause}")


def _parsed(data: bytes) -> tuple[Element, Iterable[str]]:
    builder = TreeBuilder()
    parser = parser_for(builder.start, builder.end, builder.data, namespaces=True)
    parser.Parse(data, True)
    return builder.close(), parser.intern


def _mend(slip: re.Match[str]) -> str:
    if holder := slip["holder"]:
        inside = slip["html"]
        is_raw_html = re.search("<[a-zA-Z/]", inside)
        return f"<{holder}>{escape(inside) if is_raw_html else _SLIP.sub(_mend, inside)}</{holder}>"
    if slip[0].startswith("<!"):
        return slip[0]
    entity = slip["entity"] or ""
    meant = unescape(slip[0]) if entity in html5 or entity.startswith("#") else slip[0]
    return escape(_CONTROLS.sub("", meant))
