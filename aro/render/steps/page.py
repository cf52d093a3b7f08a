"""The live page, as steps see it. Parse's own engine matches their selectors, in a copy of its markup."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aro.errors import shorten
from aro.html.document import Document, Node
from aro.html.selectors import selector
from aro.html.selectors.suggestions import suggestion
from aro.render.steps.errors import CannotAct
from aro.render.tab import Condition, Tab
from aro.steps import Step, StepKind

_NUMBER = "data-aro-element"  # leads from an element of the copy to the live one


class Obstacle(NamedTuple):
    """Why a step cannot act yet. `state` is what its element is instead, or None if nothing matches."""

    state: str | None
    options: tuple[str, ...] = ()  # the labels of a <select>


@cache
def _caller(library: str) -> str:
    """A function that calls into one of the two scripts, each of which is set up once for a document."""
    elements, lists = (
        Path(__file__).with_name(name).read_text("utf-8") for name in ("elements.js", "lists.js")
    )
    script = f"(globalThis.stepElements ??= ({elements})())"
    if library == "lists":
        script = f"(globalThis.stepLists ??= ({lists})({script}))"
    return f"([name, argument]) => {script}[name](argument)"


class LivePage:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.obstacle: Obstacle | None = None  # what a step is waiting on
        self._copy: Document | None = None

    async def elements(self, function: str, argument: object = None) -> Any:
        return await self.tab.call(_caller("elements"), [function, argument])

    async def lists(self, function: str, argument: object = None) -> Any:
        return await self.tab.call(_caller("lists"), [function, argument])

    async def matches(self, written: str) -> list[Node]:
        markup = await self.elements("markup", _NUMBER)
        if markup is not None:
            self._copy = Document(markup) if markup else None
        return selector(written).nodes(self._copy.root) if self._copy else []

    def renew_limits(self) -> None:
        """Each step, and each round of one, has the limits of a page of its own."""
        self.tab.renew_limits()
        self.obstacle = None
        del self.tab.response.redirects[1:]

    def require_page(self) -> None:
        if not self.tab.shows_page:
            response = self.tab.response
            answer = response.media_type if response.status == 200 else f"HTTP {response.status}"
            raise CannotAct(f"the browser got {shorten(answer)} in place of a page")

    async def comes_true(self, condition: Condition) -> bool:
        is_true = await self.tab.comes_true(condition)
        self.require_page()
        return is_true

    async def is_ready_for(self, step: Step) -> bool:
        """If so, its element is the one that the calls after this one act on."""
        self.obstacle = await self._choose(step)
        return self.obstacle is None

    async def _choose(self, step: Step) -> Obstacle | None:
        if not (
            numbers := [number for number in map(_number, await self.matches(step.target)) if number >= 0]
        ):
            return Obstacle(None)
        options = step.values if step.kind is StepKind.SELECT else ()
        found = await self.elements("choose", {"numbers": numbers, "kind": step.kind, "values": options})
        return Obstacle(found["obstacle"], tuple(found["options"])) if found else None

    def nearest(self, written: str) -> str | None:
        """A selector like this one that matched when the page was last searched."""
        return suggestion(written, self._copy.root) if self._copy else None


def _number(node: Node | None) -> int:
    """Text, and an element that the parser added, such as <tbody>, stand for their parent."""
    while node is not None:
        if node.is_element_node and (number := node.attrs.sget(_NUMBER)).isdecimal():
            return int(number)
        node = node.parent
    return -1
