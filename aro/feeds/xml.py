"""XML as sites publish it. A harmless DTD is passed over, and common slips are mended."""

import re
from html import escape, unescape
from html.entities import html5
from xml.etree.ElementTree import Element
from xml.parsers.expat import ErrorString, ExpatError

from aro.diagnostics import AroError, shorten
from aro.formats.expat import parse_tree

MAX_TAGS = 2_000_000

_PROLOG = re.compile(
    r"""(?: \s++ | <\?.*?\?> | <!--.*?-->
    | <!DOCTYPE [^>\[]*+ (?: \[ (?: <!--.*?(?:-->|\Z) | "[^"]*+" | '[^']*+' | [^\]"'] )*+ \] \s*+ )? > )*+""",
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
_ROOT = re.compile(r"<((?:[\w.-]++:)?([\w.-]++))")
_ENTITY = re.compile(r"<!ENTITY\s+([^%\s]+)")
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SLIP = re.compile(
    r"""<!\[CDATA\[.*?(?:\]\]>|\Z) | <!--.*?(?:-->|\Z)
    | <(?P<holder>description|content:encoded)>
      (?P<html>(?:[^<]++|<(?!/?(?:item|description|content:encoded)\b|!\[CDATA))*+) </(?P=holder)>
    | &(?!(?:amp|lt|gt|quot|apos);) (?P<entity>\#?\w{1,32};)? | <(?![^\W\d]|[/!?]|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_PREFIX = re.compile(r"[<\s]([A-Za-z][\w.-]{0,30}+):[A-Za-z][\w.-]*+(?=[\s/>=])")


class Xml:
    """`root` is the root element's name without its prefix, or "" if the text does not start like XML."""

    def __init__(self, text: str, noun: str) -> None:
        prolog = _PROLOG.match(text)
        assert prolog
        for name in _ENTITY.findall(prolog[0]):
            if f"{name};" not in html5:
                raise AroError(
                    f"the {noun} declares the XML entity `{shorten(name)}`, and those are not read"
                )
        self._noun = noun
        self._lines_skipped = prolog[0].count("\n")
        self._text = text[prolog.end() :]
        root = _ROOT.match(self._text)
        self.tag, self.root = root.groups() if root else ("", "")

    def mended(self) -> str:
        """The root element, rid of the slips that have only one reading."""
        end = self._text.rfind(f"</{self.tag}>")
        text = self._text if end < 0 else self._text[: end + len(self.tag) + 3]
        return _SLIP.sub(_mend, _CONTROLS.sub("", text))

    def tree(self) -> Element:
        """Names are `namespace}name`. A prefix that was never declared stands for `undeclared:PREFIX`."""
        if len(self._text) > MAX_TAGS and self._text.count("<") > MAX_TAGS:
            raise AroError(f"the {self._noun} has over {MAX_TAGS:,} tags")
        try:
            return parse_tree(self._text, namespaces=True)
        except (ExpatError, UnicodeError):
            text = self.mended()
        prefixes = set(_PREFIX.findall(text)) - {"xml", "xmlns"}
        declared = "".join(f' xmlns:{prefix}="undeclared:{prefix}"' for prefix in prefixes)
        try:
            return parse_tree(f"<mended{declared}>{text}</mended>", namespaces=True)[0]
        except ExpatError as error:
            raise self.fault(error.code, error.lineno) from None

    def fault(self, code: int, line: int) -> AroError:
        if not re.search(rf"</{re.escape(self.tag)}\s*>", self._text):
            return AroError(f"the {self._noun} is truncated: it ends before its </{shorten(self.tag)}>")
        line += self._lines_skipped
        return AroError(f"the {self._noun} is malformed at line {line}: {ErrorString(code)}")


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
