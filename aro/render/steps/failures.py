"""What the user is told when a step fails, or when what `wait-for` names never comes."""

import asyncio
from contextlib import suppress

from aro.errors import nearest, shorten, suggest
from aro.html.walls import Wall
from aro.http.errors import FetchError, LoginRequired
from aro.render.steps.errors import CannotAct
from aro.render.steps.page import LivePage, Obstacle
from aro.render.steps.screenshots import Screenshots
from aro.render.tab import Overdue
from aro.secrets import Secrets
from aro.steps import Step, may_log_in

_PATIENCE = 10  # seconds for a last look at the page. One that is stuck answers no call


async def step_failure(
    index: int, error: CannotAct | FetchError, page: LivePage, screenshots: Screenshots, secrets: Secrets
) -> FetchError:
    step, served = page.tab.settings.steps[index], page.tab.response
    details = [f"at {shorten(served.url.partition('?')[0], 200)}"] if served.redirects else []
    details += [error.detail] if isinstance(error, FetchError) and error.detail else []
    if isinstance(error, Overdue) and page.obstacle:
        error = _blocked_by(page.obstacle, step, page)
    elif isinstance(error, Overdue):
        error = CannotAct("the page never settled", "Allow more time with --timeout.")
    if page.tab.shows_page:
        with suppress(Exception):
            path = await asyncio.wait_for(screenshots.of_failure(index + 1), _PATIENCE)
            details.append(f"screenshot: {path}")
    if await _is_logged_out(page):
        return _login_required(secrets.hide("; ".join([f"in place of {step}", *details])))
    problem = error.reason if isinstance(error, FetchError) else error.message
    reason = f"step {index + 1} failed, {step.cited}: {problem}"
    return FetchError(
        secrets.hide(reason), secrets.hide("; ".join(details)), secrets.hide(error.hint or "") or None
    )


async def wait_for_failure(error: Overdue, wanted: str, page: LivePage) -> FetchError:
    if meant := page.nearest(wanted):
        error.hint = f'Did you mean "{meant}"?'
    elif page.tab.client.credentials.logged_in and await _is_logged_out(page):
        return _login_required(f'in place of "{shorten(wanted)}"')
    return error


def _blocked_by(obstacle: Obstacle, step: Step, page: LivePage) -> CannotAct:
    """The nearest choice is in the message too, since the summary shows no hints."""
    if obstacle.state is None:
        if meant := page.nearest(step.target):
            return CannotAct(f'nothing matches, but "{meant}" does', f'Did you mean "{meant}"?')
        steps = page.tab.settings.steps
        if any(earlier.names_password_field for earlier in steps[: steps.index(step)]):
            return CannotAct("nothing matches", "Was the login refused? Look at the screenshot.")
        return CannotAct("nothing matches", "If some pages lack it, add `optional: true` to the step.")
    if obstacle.state == "no option":
        wanted = next((value for value in step.values if value not in obstacle.options), step.values[0])
        meant = nearest(wanted, obstacle.options)
        problem = f'it has no option "{shorten(wanted)}"' + (f', but "{shorten(meant)}"' if meant else "")
        return CannotAct(problem, suggest(wanted, obstacle.options, '"{}"', most=20))
    return CannotAct(f"the element is {obstacle.state}")


async def _is_logged_out(page: LivePage) -> bool:
    if not may_log_in(page.tab.settings.steps):
        with suppress(Exception):
            return (await asyncio.wait_for(page.tab.snapshot(), _PATIENCE)).wall is Wall.LOGIN
    return False


def _login_required(detail: str) -> LoginRequired:
    return LoginRequired(Wall.LOGIN.value, detail, Wall.LOGIN.advice)
