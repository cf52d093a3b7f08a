"""The state of form controls on a page that has just loaded, as the HTML Standard defines it."""

import re

from aro.html.document import Node

_FIELDS = ":is(button, fieldset, input, select, textarea)"
_CHOICES = ":is(optgroup, option)"
# A disabled fieldset spares only what is in its first legend.
_BARRED_PART = "fieldset[disabled] > :not(legend:first-of-type)"
_LIST_BOX_SIZE = re.compile(r"\s*\+?0*([2-9]|1[0-9])")


def selected_options(select: Node) -> list[Node]:
    options = select.css("option")
    chosen = [option for option in options if "selected" in option.attrs]
    if "multiple" in select.attrs:
        return chosen
    if chosen or _LIST_BOX_SIZE.match(select.attrs.sget("size")):
        return chosen[-1:]
    return [option for option in options if not is_disabled_option(option)][:1]


def is_disabled_option(option: Node) -> bool:
    group = option.parent
    return "disabled" in option.attrs or bool(group and group.tag == "optgroup" and "disabled" in group.attrs)


def checked(root: Node) -> set[int]:
    """The `mem_id`s of what `:checked` matches. Of a group of radio buttons, only the last stays checked."""
    radios = "input[type=radio i][checked]"
    forms = root.css("form")
    named = {form.attrs.sget("id"): form.mem_id for form in reversed(forms)}
    around = {radio.mem_id: form.mem_id for form in forms for radio in form.css(radios)}
    groups = {}
    for radio in root.css(radios):
        attributes = radio.attrs
        owner = named.get(attributes.sget("form")) if "form" in attributes else around.get(radio.mem_id)
        groups[owner, attributes.sget("name") or radio.mem_id] = radio
    options = (option for select in root.css("select") for option in selected_options(select))
    loose = _ids(root, "option[selected]") - _within(root, "select", "option")
    return (
        _ids(root, "input[type=checkbox i][checked]")
        | loose
        | {n.mem_id for n in (*groups.values(), *options)}
    )


def disabled(root: Node) -> set[int]:
    fields = _ids(root, f"{_FIELDS}[disabled]") | _within(root, _BARRED_PART, _FIELDS)
    selects = (select for select in root.css("select") if select.mem_id in fields)
    choices = {choice.mem_id for select in selects for choice in select.css(_CHOICES)}
    return fields | choices | _ids(root, f"{_CHOICES}[disabled], optgroup[disabled] > option")


def enabled(root: Node) -> set[int]:
    return _ids(root, f"{_FIELDS}, {_CHOICES}") - disabled(root)


def _ids(scope: Node, css: str) -> set[int]:
    return {node.mem_id for node in scope.css(css)}


def _within(root: Node, outer: str, inner: str) -> set[int]:
    """What `inner` matches at or below a match of `outer`. Nested ones are not searched again."""
    searched: set[int] = set()
    found: set[int] = set()
    for top in root.css(outer):
        if top.mem_id not in searched:
            searched |= _ids(top, outer)
            found |= _ids(top, inner)
    return found
