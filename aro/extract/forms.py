"""A page's forms and their controls, as the HTML Standard finds them."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec import Struct

from aro.errors import AroError, counted, shorten
from aro.html.controls import disabled, is_disabled_option, selected_options
from aro.html.document import Document, Node
from aro.html.xml_tree import attributes_of

_CONTROL_TAGS = ("input", "button", "select", "textarea")
_CONTROLS = f":is({', '.join(_CONTROL_TAGS)}):not(datalist *)"
_SPACE = " \t\n\f\r"
_FORMS_LISTED = 8


class Control(Struct, frozen=True, eq=False):
    name: str
    kind: str  # an input's type, or `select` or `textarea`
    values: list[str]  # what it sends, if it is `active`
    active: bool  # enabled, and checked if it can be
    attributes: dict[str, str]

    @property
    def submits(self) -> bool:
        return self.kind in ("submit", "image")


class Forms:
    """Which controls belong to which form, worked out once for a page."""

    def __init__(self, document: Document) -> None:
        self._root = document.root
        self._enclosing: dict[int, Node | None] = {}
        self._owned: defaultdict[int, list[Node]] = defaultdict(list)
        for node in self._root.css(_CONTROLS):
            if owner := self._owner(node):
                self._owned[owner.mem_id].append(node)

    def controls(self, form: Node) -> list[Control]:
        barred = disabled(self._root)
        return [_control(node, enabled=node.mem_id not in barred) for node in self._owned[form.mem_id]]

    def choose(self, candidates: list[Node]) -> Node:
        """The only form among them, or else the only one that asks for a password."""
        logins = [form for form in candidates if "password" in map(_kind, self._owned[form.mem_id])]
        for group in (candidates, logins):
            if len(group) == 1:
                return group[0]
        listing = "; ".join(map(self._describe, candidates[:_FORMS_LISTED]))
        more = "; …" if len(candidates) > _FORMS_LISTED else ""
        hint = 'Pick one with a selector, as in `with "#login"` or `with "form:has([name=q])"`.'
        raise AroError(f"there are {counted(len(candidates), 'form')}: {listing}{more}", hint)

    def _describe(self, form: Node) -> str:
        attributes = attributes_of(form)
        key = next((key for key in ("id", "name", "action", "class") if attributes.get(key)), None)
        css = f"form[{key}='{shorten(attributes[key])}']" if key else "form"
        names = dict.fromkeys(
            filter(None, (node.attributes.get("name") for node in self._owned[form.mem_id]))
        )
        return f"{css} ({shorten(', '.join(names)) or 'no fields'})"

    def _owner(self, control: Node) -> Node | None:
        if "form" in control.attributes:
            return self._by_id.get(control.attributes["form"] or "")
        return self._form_around(control) or self._by_source.get(control.mem_id)

    def _form_around(self, control: Node) -> Node | None:
        climbed, node = [], control.parent
        while node and node.tag != "form" and node.mem_id not in self._enclosing:
            climbed.append(node.mem_id)
            node = node.parent
        form = node and self._enclosing.get(node.mem_id, node)
        self._enclosing.update(dict.fromkeys(climbed, form))
        return form

    @cached_property
    def _by_id(self) -> dict[str, Node | None]:
        nodes = reversed(self._root.css("[id]"))
        return {node.id: node if node.tag == "form" else None for node in nodes if node.id}

    @cached_property
    def _by_source(self) -> dict[int, Node | None]:
        """A form that a table or a stray end tag closed early still owns the controls up to `</form>`.

        The tree does not show where that was, so its nodes are matched with the source's tags.
        """
        numbers: defaultdict[object, deque[int | None]] = defaultdict(deque)
        for signature, number in _tags_in_forms(self._root.parser.raw_html.decode(errors="replace")):
            numbers[signature].append(number)
        forms: dict[int | None, Node] = {}
        owners = {}
        for node in self._root.css(", ".join(("form", *_CONTROL_TAGS))):
            queue = numbers[_signature(node.tag, node.attributes)]
            if queue and (number := queue.popleft()) is not None:
                owners[node.mem_id] = number
                if node.tag == "form":
                    forms[number] = node
        return {control: forms.get(number) for control, number in owners.items()}


def _tags_in_forms(source: str) -> Iterator[tuple[object, int | None]]:
    """Each form's and control's start tag, with the number of the form that is open there."""
    from turbohtml import TokenType, tokenize

    form, templates = None, 0
    for position, token in enumerate(tokenize(source)):
        opens = token.type is TokenType.START_TAG
        if token.tag == "template":
            templates = max(0, templates + (1 if opens else -1))
        elif templates or (token.tag == "form" and opens and form is not None):
            continue
        elif token.tag == "form" or token.tag in _CONTROL_TAGS:
            if token.tag == "form":
                form = position if opens else None
            if opens:
                yield _signature(token.tag, dict(token.attrs or ())), form


def _signature(tag: str | None, attributes: Mapping[str, str | None]) -> object:
    return tag, *(attributes.get(key) or "" for key in ("id", "name", "type", "value", "action"))


def _kind(node: Node) -> str:
    written = (node.attributes.get("type") or "").lower()
    if node.tag == "button":
        if written in ("submit", "button", "reset"):
            return written
        return "button" if node.attributes.keys() & {"command", "commandfor"} else "submit"
    if node.tag == "input":
        return "text" if written in ("", "select", "textarea") else written
    return node.tag or ""


def _control(node: Node, *, enabled: bool) -> Control:
    attributes, kind = attributes_of(node), _kind(node)
    value = attributes.get("value", "")
    active = enabled and kind not in ("button", "reset")
    match kind:
        case "select":
            values = _selected(node)
        case "textarea":
            values = [node.text()]
        case "checkbox" | "radio":
            values, active = [attributes.get("value", "on")], active and "checked" in attributes
        case "submit" if node.tag == "input":
            values = [attributes.get("value", "Submit")]
        case "hidden" | "submit" | "image" | "button" | "reset":
            values = [value]
        case "file":
            values = [""]
        case _:
            values = [_typed(kind, re.sub("[\r\n]", "", value), attributes)]
    return Control(attributes.get("name", ""), kind, values, active, attributes)


def _typed(kind: str, value: str, attributes: Mapping[str, str]) -> str:
    """What a browser makes of the value: it empties an invalid date or number, and centres a slider."""
    if kind == "color":
        return value.lower() if re.fullmatch("#[0-9a-fA-F]{6}", value) else "#000000"
    if kind in ("text", "password"):
        return value
    from turbohtml import Element

    field = Element("input", {**attributes, "name": "_"})
    field.attrs.pop("disabled", None)
    form = Element("form")
    form.append(field)
    return form.form_data()[0][1]


def _selected(select: Node) -> list[str]:
    return [_option_value(option) for option in selected_options(select) if not is_disabled_option(option)]


def _option_value(option: Node) -> str:
    return attributes_of(option).get("value", re.sub(f"[{_SPACE}]+", " ", option.text()).strip(" "))
