"""Why a step fails."""

from aro.errors import AroError, nearest, shorten, suggest
from aro.render.steps.page import LivePage, Obstacle
from aro.steps import Step


class CannotAct(AroError):
    """The runner adds which step it was, and where."""


def blocked_by(obstacle: Obstacle, step: Step, page: LivePage) -> CannotAct:
    if obstacle.state is None:
        if meant := page.nearest(step.target):
            return CannotAct(f'nothing matches, but "{meant}" does', f'Did you mean "{meant}"?')
        return CannotAct("nothing matches", "If some pages lack it, add `optional: true` to the step.")
    if obstacle.state == "no option":
        wanted = next((value for value in step.values if value not in obstacle.options), step.values[0])
        meant = nearest(wanted, obstacle.options)
        problem = f'it has no option "{shorten(wanted)}"' + (f', but "{shorten(meant)}"' if meant else "")
        return CannotAct(problem, suggest(wanted, obstacle.options, '"{}"', most=20))
    return CannotAct(f"the element is {obstacle.state}")
