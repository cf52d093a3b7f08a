"""Reading a form, and filling it in."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from aro.actions.markup import SELECTOR, markup, page_of
from aro.errors import AroError, shorten, suggest
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.values import Fields, Value, listed, plain, text, to_json

if TYPE_CHECKING:
    from aro.extract.forms import Control
    from aro.html.document import Document

registry = Registry()

Entry = tuple[str, str, str]  # name, value, and the kind of control

_EVENT_TARGET = "__EVENTTARGET"
LOGIN = 'Request the <page> from "https://practice.test/login".\nParse the <login: form> from the <page>.'
BY_HAND = "To post fields of your own, use Request with `{ form: { ... } }`."


class Form(Fields):
    """A form as it would be sent by pressing `button`, which is its first unless another is named."""

    noun = "the form"
    names = ("action", "method", "fields")

    def __init__(
        self, attributes: dict[str, str], controls: "list[Control]", document: "Document", source: Value
    ) -> None:
        self._attributes = attributes
        self._document = document
        self._source = source
        self.controls = controls
        first = next((control for control in controls if control.submits), None)
        self.button = first if first and first.active else None  # another button might do something else
        self.page = document.url
        self.trail: list[str] = [*source.redirects, source.url] if isinstance(source, Response) else []

    def setting(self, name: str) -> str:
        """An attribute that the button may overrule."""
        own = self._attributes.get(name, "")
        return self.button.attributes.get(f"form{name}", own) if self.button else own

    @property
    def action(self) -> str | None:
        from aro import urls

        written = self.setting("action")
        return (urls.resolve(written, self._document.base) or written) if written else self.page

    @property
    def method(self) -> str:
        written = self.setting("method").upper()
        return written if written in ("POST", "DIALOG") else "GET"

    @property
    def fields(self) -> dict[str, Value]:
        grouped = defaultdict(list)
        for name, value, _ in self.entries():
            grouped[name].append(value)
        return {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}

    def encoding(self) -> tuple[str, str]:
        from aro.html.decoding import writing_encoding

        if "accept-charset" in self._attributes or not isinstance(self._source, Response):
            return writing_encoding(self._attributes.get("accept-charset", "").replace(",", " ").split())
        return self._source.writing_encoding

    def entries(self) -> Iterator[Entry]:
        radios = {each.name: each for each in self.controls if each.kind == "radio" and each.active}
        for control in self.controls:
            name, kind = control.name, control.kind
            if not control.active or (control.submits and control is not self.button):
                continue
            if kind == "image":
                yield from ((f"{name}.{axis}" if name else axis, "0", kind) for axis in "xy")
            elif kind == "hidden" and name.lower() == "_charset_":
                yield name, self.encoding()[0], kind
            elif name and (kind != "radio" or radios[name] is control):
                yield from ((name, value, kind) for value in control.values)
                if direction := control.attributes.get("dirname"):
                    yield direction, "rtl" if control.attributes.get("dir") == "rtl" else "ltr", "hidden"

    def filled(self, answers: dict[str, Value]) -> "Form":
        """An object under `add` holds fields that the form may lack."""
        added = plain(answers.get("add")) if type(plain(answers.get("add"))) is dict else None
        if added is not None:
            answers = {name: answer for name, answer in answers.items() if name != "add"} | added
        form = Form(self._attributes, self._with_hidden(answers, added or {}), self._document, self._source)
        places = defaultdict(list)
        for place, control in enumerate(form.controls):
            if control.name:
                places[control.name].append(place)
        default = None if self.button is None else form.controls.index(self.button)
        pressed = None
        for name, answer in answers.items():
            if name not in places:
                adding = f"To send it anyway, write `add: {{ {to_json(shorten(name)).decode()}: ... }}`."
                hint = " ".join(filter(None, (suggest(name, places, "`{}`"), adding)))
                raise AroError(f"the form has no field `{shorten(name)}`", hint)
            controls = _answered([form.controls[place] for place in places[name]], answer)
            for place, control in zip(places[name], controls, strict=True):
                form.controls[place] = control
                pressed = place if control.submits and control.active else pressed
        # A postback is sent by the page's script, with no button.
        if pressed is None and not any(
            form.controls[place].values != [""] and form.controls[place].active
            for place in places.get(_EVENT_TARGET, ())
        ):
            pressed = default
        form.button = (
            form.controls[pressed] if pressed is not None and form.controls[pressed].active else None
        )
        return form

    def _with_hidden(self, answers: dict[str, Value], added: dict[str, Value]) -> "list[Control]":
        """The controls, and a hidden one for each added field. ASP.NET's script adds those of a postback."""
        from aro.extract.forms import Control

        names = {control.name for control in self.controls}
        postback = (
            [_EVENT_TARGET, "__EVENTARGUMENT"] if _EVENT_TARGET in answers and "__VIEWSTATE" in names else []
        )
        new = [name for name in dict.fromkeys([*postback, *added]) if name not in names]
        return self.controls + [Control(name, "hidden", [""], True, {}) for name in new]


def _answered(controls: "list[Control]", answer: Value) -> "list[Control]":
    """The controls of one name, made to send `answer`. Each value keeps the place of its control."""
    name, kinds = controls[0].name, {control.kind for control in controls}
    if any(type(plain(item)) in (dict, list) for item in listed(answer)):
        raise AroError(f"the field `{name}` takes text, a number, true, false, null or a list of these")
    if "file" in kinds and answer is not None:
        raise AroError(f"the field `{name}` is for a file, and Submit does not upload files")
    if type(answer) is bool and "checkbox" in kinds:
        return [replace(each, active=answer) if each.kind == "checkbox" else each for each in controls]
    values = [text(item) for item in listed(answer) if item is not None]
    if answer is not None and all(control.submits for control in controls):
        meant = next((control for control in controls if control.values == values), controls[0])
        sent = meant.values if type(answer) is bool else values
        return [replace(each, values=sent, active=each is meant and answer is not False) for each in controls]
    holders = [control for control in controls if not control.submits] or controls
    shares = {control: values[place : place + 1] for place, control in enumerate(holders)}
    shares[holders[-1]] = values[len(holders) - 1 :]
    return [replace(each, values=shares.get(each, []), active=bool(shares.get(each))) for each in controls]


@registry.qualifier("form", takes=SELECTOR, example=LOGIN)
def form(value: Value, call: Call) -> Form:
    """A form's `action`, `method` and `fields`, as a browser would submit it. Without a selector, the only
    form, or else the only one with a password field.
    """
    from aro.extract.forms import Forms
    from aro.html.xml_tree import attributes_of

    document, scope = markup(value, call)
    written, chosen = call.argument or SELECTOR.convert("form")
    matches = chosen.nodes(scope) if call.argument else [scope]
    candidates = {found.mem_id: found for match in matches for found in match.css("form")}
    if not candidates and call.argument:
        problem = "matches no form, nor anything that holds one" if matches else "matches nothing"
        raise AroError(f'"{shorten(written)}" {problem}', 'Name the form itself, as in "form#login".')
    if not candidates:
        raise AroError("the page has no form", "If a script builds it, Request with `{ render: true }`.")
    forms = Forms(document)
    node = forms.choose(list(candidates.values()))
    return Form(attributes_of(node), forms.controls(node), document, page_of(value))
