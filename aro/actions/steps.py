"""The options `steps` and `screenshot`: what a script may write, and what a statement makes of it."""

import re
from typing import Any

from msgspec.structs import replace

from aro.actions.markup import ELEMENTS
from aro.effects import Links
from aro.errors import AroError, shorten, suggest
from aro.runtime.call import Call
from aro.settings import FILE
from aro.shapes import SWITCH, Option, Options, Shape, is_number, is_object, is_text
from aro.steps import DEFAULT_LIMIT, END, Step, StepKind, Steps
from aro.syntax.nodes import ListOf, Literal, Node, ObjectOf, walk
from aro.values import Value, listed, plain, text

_KEYS = (
    *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "Home", "End"),
    *("PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
    *(f"F{number}" for number in range(1, 13)),
)
_MODIFIERS = ("Control", "Shift", "Alt", "Meta")
_OTHER_NAMES = {
    **{"return": "Enter", "esc": "Escape", "ctrl": "Control", "cmd": "Meta"},
    **{way.lower(): f"Arrow{way}" for way in ("Up", "Down", "Left", "Right")},
}
_DIRECTIONS = ("bottom", "down", "top", "up", "start")
_OTHER_STEPS = {"type": "fill", "input": "fill", "wait": "wait-for", "sleep": "wait-for", "check": "click"}


def _key(written: str) -> str:
    def named(word: str, choices: tuple[str, ...]) -> str:
        names = {name.lower(): name for name in choices} | _OTHER_NAMES
        if (name := names.get(word.lower())) not in choices:
            hint = suggest(word, choices, '"{}"', most=4) or 'Name one key, as in "Enter". To type, use fill.'
            raise AroError(f'unknown key "{shorten(word)}"', hint)
        return name

    *modifiers, key = re.split(r"(?<=\w)\+", written)
    last = key if re.fullmatch("[ -~]", key) else named(key, _KEYS)
    return "+".join([*(named(word, _MODIFIERS) for word in modifiers), last])


def _selector(written: str) -> str:
    ELEMENTS.convert(written)
    return written


def _scroll_target(written: str) -> str:
    if written != END and (written.lower() in _DIRECTIONS or sorted(written.lower()) == sorted(END)):
        raise AroError(f'cannot scroll to "{written}"', 'Write "end", or the selector of a list.')
    return _selector(written)


def _values(value: Value) -> tuple[str, ...]:
    # Other shapes quote what they were given, which here may be a password.
    if not all(is_text(item) or is_number(item) for item in listed(value)):
        raise AroError("expected text or a number", "To tick a box, click it.")
    return tuple(map(text, listed(value)))


SELECTOR = Shape('a selector, such as "button.more"', is_text, _selector)
_ACTIONS = {
    "fill": Option(SELECTOR, "Types `value` into this field, replacing its content."),
    "select": Option(SELECTOR, "Picks the option of this `<select>` whose value or label is `value`."),
    "press": Option(Shape("the name of a key", is_text, _key), 'Presses a key: "Enter", "Control+a".'),
    "click": Option(SELECTOR, "Clicks the first match that is visible and enabled."),
    "scroll": Option(
        Shape('"end" or the selector of a list', is_text, _scroll_target),
        'Scrolls until nothing more loads: "end" for the page and its panes, or a selector for one list.',
    ),
    "wait-for": Option(SELECTOR, "Waits until this selector matches."),
}
_DETAILS = {
    "value": Option(Shape("text", lambda value: True, _values), "What to type or select."),
    "repeat": Option(
        Shape("true, false or a count above 0", lambda value: type(value) is bool or _is_count(value)),
        f"Clicks until the control is gone or adds nothing. A number replaces the limit of {DEFAULT_LIMIT}.",
    ),
    "pages": Option(SWITCH, "In a crawl, clicks through pagination and runs the handler on each page."),
    "optional": Option(SWITCH, "Skips the step if its element is missing."),
}
_GOES_WITH = {
    "value": ("fill", "select"),
    "repeat": ("click", "scroll"),
    "pages": ("click",),
    "optional": ("fill", "select", "click", "scroll", "wait-for"),
}


def _is_count(value: Value) -> bool:
    return type(value) is int and 0 < value < 2**31


class _StepShape(Options):
    """With `keys`, it also knows which of the step's other keys are written."""

    def __init__(self, *, in_crawl: bool, keys: frozenset[str] = frozenset()) -> None:
        super().__init__(_ACTIONS | _DETAILS)
        self.expects = 'a step, such as { click: "button.more" }'
        self._in_crawl = in_crawl
        self._keys = keys

    def among(self, keys: set[str]) -> "_StepShape":
        return _StepShape(in_crawl=self._in_crawl, keys=frozenset(keys))

    def member(self, key: str) -> Shape:
        actions = [name for name in _ACTIONS if name in self._keys]
        if key not in self.options:
            if actions:
                fitting = [name for name, kinds in _GOES_WITH.items() if actions[0] in kinds]
                raise AroError(f"`{actions[0]}` has no option `{key}`", suggest(key, fitting, "`{}`"))
            raise AroError(f"unknown step `{key}`", suggest(_OTHER_STEPS.get(key, key), _ACTIONS, "`{}`"))
        if key in actions[1:]:
            raise AroError(f"a step cannot both `{actions[0]}` and `{key}`", "Give each its own { }.")
        if key in _DETAILS and actions and actions[0] not in _GOES_WITH[key]:
            kinds = " or ".join(f"`{kind}`" for kind in _GOES_WITH[key])
            raise AroError(f"`{actions[0]}` does not take `{key}`", f"It goes with {kinds}.")
        if key in _GOES_WITH["value"] and "value" not in self._keys and self._keys <= self.options.keys():
            raise AroError(f"`{key}` needs a `value`", f'As in: {{ {key}: "#size", value: "L" }}')
        if key == "pages" and not self._in_crawl:
            hint = "Write the step on a Crawl or a Follow. For a list that grows, write `repeat: true`."
            raise AroError("`pages` needs a crawl, since a Request gives one page", hint)
        return self.options[key].shape

    def convert(self, value: Value) -> Any:
        if not is_object(value):
            raise AroError(f"expected {self.expects}")
        given = Options.convert(self.among(set(plain(value))), plain(value))
        if not (kind := next((name for name in _ACTIONS if name in given), None)):
            raise AroError("the step does not say what to do", suggest("", _ACTIONS, "`{}`"))
        values, repeat = given.get("value", ()), given.get("repeat", False)
        if (kind == "fill" and len(values) != 1) or (kind == "select" and not values):
            raise AroError(f"`{kind}` needs one `value`, and got {len(values) or 'none'}")
        cap = repeat if type(repeat) is int else None
        switches = given.get("optional", False), given.get("pages", False)
        return Step(StepKind(kind), given[kind], values, bool(repeat), cap, *switches)


class _StepList(Shape):
    def __init__(self, *, in_crawl: bool) -> None:
        super().__init__("a list of steps", lambda value: True)
        self._step = _StepShape(in_crawl=in_crawl)

    def item(self) -> Shape:
        return self._step

    def convert(self, value: Value) -> tuple[Step, ...]:
        if type(plain(value)) is not list:
            raise AroError("expected a list of steps", 'As in: steps: [{ click: "button.more" }]')
        steps = []
        for number, item in enumerate(plain(value), 1):
            try:
                steps.append(self._step.convert(item))
            except AroError as error:
                raise AroError(f"step {number}: {error.message}", error.hint) from None
        if sum(step.pages for step in steps) > 1:
            raise AroError("only one step can have `pages`")
        return tuple(steps)


STEP_OPTIONS = _ACTIONS | _DETAILS
SCREENSHOT = Option(FILE, "Render, and save a picture of each page in this folder, or as this `.png` file.")


def steps_option(doc: str, *, in_crawl: bool) -> Option:
    return Option(_StepList(in_crawl=in_crawl), doc)


def prepared(options: dict[str, Any], call: Call) -> dict[str, Any]:
    """The options, with each step's place in the script, and a screenshot's path checked."""
    if path := options.get("screenshot"):
        target = call.frame.work.destination(call.run.trusted.writable(path))
        options = options | {"screenshot": f"{target}{'/' * path.endswith('/')}"}
    if not (steps := options.get("steps")):
        return options
    for step in steps:
        if step.names_password_field:
            call.run.console.secrets.add(step.values[0])
    if call.run.program.is_built_in:
        return options
    located = tuple(replace(step, place=_place(index, step, call)) for index, step in enumerate(steps))
    return options | {"steps": located}


def queued_with(steps: Steps, batches: list[Links], call: Call, *, is_start: bool = False) -> list[Links]:
    from aro.crawl.queued import with_steps

    secrets = call.run.client.placeholders
    if not is_start and any(
        step.names_password_field and not secrets.name_for(step.values[0]) for step in steps
    ):
        hint = "Log in before the Crawl, or take it from a variable with a name such as SITE_PASSWORD."
        raise AroError("a Follow's steps are stored, so they cannot hold a password", hint)
    return [with_steps(links, steps, secrets, is_start=is_start) for links in batches] if steps else batches


def _place(index: int, step: Step, call: Call) -> str:
    """Steps are usually written in the statement, but may come from a variable."""
    found: Node = call.site.action
    written = getattr(call.site.action.argument, "pairs", ())
    items = next((pair.value for pair in written if pair.key.text == "steps"), None)
    if type(items) is ListOf and type(items.items[index]) is ObjectOf:
        found = items.items[index]
    else:
        pairs = (pair for node in walk(*call.run.program.feature_sets) for pair in getattr(node, "pairs", ()))
        named = (pair.value for pair in pairs if pair.key.text == step.kind)
        found = next((node for node in named if type(node) is Literal and node.value == step.target), found)
    return f"{found.span.source.name}:{found.span.line}"
