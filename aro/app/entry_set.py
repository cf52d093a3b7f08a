"""Runs a program's entry set, and then its Application-End handler."""

from collections.abc import Mapping

from aro.errors import AroError, FatalError, SiteFailure
from aro.program import END
from aro.runtime.frame import Returned
from aro.runtime.run import Run
from aro.syntax.nodes import FeatureSet
from aro.values import Value


async def run_entry_set(run: Run, entry: FeatureSet, parameters: Mapping[str, Value]) -> Returned | None:
    """Raises a SiteFailure, so that the run can be resumed, if the script failed because a site did."""
    taken = {name.name: parameters.get(name.name) for name in entry.takes}
    run.root.caller = run.frame(taken)
    try:
        returned = await run.interpreter.invoke(entry, run.root)
        if "requests" in vars(run):
            await run.requests.require_login()
    except AroError as error:
        if isinstance(error, FatalError) and not (
            isinstance(error, SiteFailure) and not run.state.frontier.counts()["handled"]
        ):
            raise
        await _end(run, "Error", {"reason": "error", "error": error.message, "code": 1})
        requests = vars(run).get("requests")
        if requests and not isinstance(error, SiteFailure) and (requests.site_failed or requests.lost_login):
            hide = run.console.secrets.hide
            message = "; ".join(filter(None, [requests.lost_login, error.message]))
            raise SiteFailure(hide(message), error.hint and hide(error.hint), error.span) from None
        raise
    await _end(run, "Success", {"reason": "graceful shutdown", "code": 0, "signal": "SIGTERM"})
    if run.state.replaying:
        hint = "The pages or files that it reads have changed. Start over with --fresh."
        raise AroError("the script ended without reaching the Crawl that was under way", hint)
    run.root.work.keep()
    if run.state.reached:
        from aro.runtime.crawling import require_a_start

        require_a_start(run.state)
    return returned


async def _end(run: Run, outcome: str, shutdown: dict[str, Value]) -> None:
    try:
        await run.interpreter.dispatch(END, outcome, run.frame({"shutdown": shutdown}))
    except AroError as error:
        if outcome == "Success":
            raise
        run.console.say(f"{error}\n")  # the first error is the one to end with
