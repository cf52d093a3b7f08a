"""What the commands that have no script can ask of the browser: to scroll, and to take a picture."""

from typing import Any

from msgspec import Struct

from aro.steps import END, Step, StepKind


class Rendering(Struct, frozen=True):
    scroll: bool = False
    max_scrolls: int | None = None
    screenshot: str | None = None

    def options(self) -> dict[str, Any]:
        """For `Settings`. The step is optional, since a URL may turn out to be no HTML page."""
        step = Step(StepKind.SCROLL, END, cap=self.max_scrolls, optional=True)
        return {"steps": (step,) if self.scroll else (), "screenshot": self.screenshot}

    def clauses(self) -> tuple[str, str]:
        """The same for a script's Crawl and Follow. It takes the screenshots' folder as a parameter."""
        step = f'{{ scroll: "end", repeat: {self.max_scrolls or "true"}, optional: true }}'
        steps = [f"steps: [{step}]"] if self.scroll else []
        screenshot = ["screenshot: <parameter: screenshot>"] if self.screenshot else []
        return _clause(steps + screenshot), _clause(steps)


def _clause(options: list[str]) -> str:
    return f" with {{ {', '.join(options)} }}" if options else ""
