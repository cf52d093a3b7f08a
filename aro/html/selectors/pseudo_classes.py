"""The pseudo-classes that Lexbor lacks, or matches otherwise than a browser."""

import re
from bisect import bisect_left
from functools import cached_property

from aro.html import controls
from aro.html.document import Node
from aro.html.selectors.syntax import split_outside, unescaped
from aro.html.xml_tree import attribute_of, is_xml

_STATES = {"checked": controls.checked, "disabled": controls.disabled, "enabled": controls.enabled}
_QUOTED = re.compile(r"""\s*(["'])(.*)\1\s*([iI]?)\s*""", re.DOTALL)
_SPACES = re.compile(r"\s+")


class PseudoClasses:
    def __init__(self, root: Node, elements: list[Node]) -> None:
        self._root = root
        self._elements = elements
        self._texts: dict[bool, tuple[str, dict[int, int], dict[int, int]]] = {}

    def matching(self, name: str, argument: str) -> set[int]:
        """The `mem_id` of each element that matches."""
        if name == "contains":
            return self._containing(*_literal(argument))
        if name == "lang":
            wanted = tuple(f"{_literal(each)[0].lower()}-" for each in split_outside(argument, ","))
            return {key for key, language in self._languages.items() if f"{language}-".startswith(wanted)}
        return _STATES[name](self._root)

    @cached_property
    def _languages(self) -> dict[int, str]:
        declared = self._root.css("meta[http-equiv=content-language i][content]")
        languages = {self._root.mem_id: declared[-1].attrs.sget("content").lower() if declared else ""}
        name = "xml:lang" if is_xml(self._root) else "lang"
        for element in self._elements:
            assert element.parent is not None
            own = attribute_of(element, name)
            languages[element.mem_id] = languages[element.parent.mem_id] if own is None else own.lower()
        return languages

    def _containing(self, wanted: str, ignores_case: bool) -> set[int]:
        """The page's text is searched once, since to search each element's own is quadratic in depth."""
        wanted = _SPACES.sub(" ", wanted.casefold() if ignores_case else wanted)
        if ignores_case not in self._texts:
            self._texts[ignores_case] = self._text(ignores_case)
        text, starts, ends = self._texts[ignores_case]
        places = [found.start() for found in re.finditer(f"(?={re.escape(wanted)})", text)]
        return {
            key
            for key, start in starts.items()
            if (index := bisect_left(places, start)) < len(places)
            and places[index] + len(wanted) <= ends[key]
        }

    def _text(self, folded: bool) -> tuple[str, dict[int, int], dict[int, int]]:
        """All the text, with white space collapsed, and where each element's part of it starts and ends."""
        pieces, size, starts, ends = [" "], 1, {}, {}
        for node in self._root.traverse(include_text=True):
            if (text := node.text_content) is None:
                starts[node.mem_id] = ends[node.mem_id] = size
                continue
            text = _SPACES.sub(" ", text.casefold() if folded else text)
            if text := text.removeprefix(" ") if pieces[-1][-1] == " " else text:
                pieces.append(text)
                size += len(text)
                assert node.parent is not None
                ends[node.parent.mem_id] = size
        for element in reversed(self._elements):
            assert element.parent is not None
            ends[element.parent.mem_id] = max(ends[element.parent.mem_id], ends[element.mem_id])
        return "".join(pieces), starts, ends


def _literal(argument: str) -> tuple[str, bool]:
    """The text, which needs no quotes, and whether `i` follows it."""
    quoted = _QUOTED.fullmatch(argument)
    return (unescaped(quoted[2]), bool(quoted[3])) if quoted else (unescaped(argument.strip()), False)
