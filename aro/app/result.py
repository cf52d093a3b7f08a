"""What a run gives to Python."""

from typing import Any

from msgspec import Struct

from aro.app.job import Job
from aro.app.outputs import short
from aro.errors import AroError
from aro.store.state import State
from aro.values import from_json, to_json


class Result(Struct, frozen=True):
    value: Any  # what the entry set returned `with`
    repositories: dict[str, list[Any]]  # by name, without `-repository`
    failures: list[dict[str, Any]]  # the `url`, `referrer`, `status` and `reason` of each page that failed
    errors: int  # how many handlers raised one
    verdict: str  # complete, incomplete, suspect or stopped
    evidence: str  # why it is not complete
    exit_code: int  # that `aro run` would end with

    def _repr_html_(self) -> str:
        from aro.app.notebook import as_html

        return as_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook saves this beside the HTML, in place of a `repr` with every record."""
        from aro.app.notebook import as_text

        printer.text(as_text(self))


def result_of(job: Job, state: State, *, with_records: bool = True) -> Result:
    try:
        value = from_json(to_json(job.returned.value)) if job.returned and job.returned.has_data else None
    except RecursionError:
        raise AroError("the returned value is nested too deeply") from None
    held, info = state.repositories, state.info
    return Result(
        value,
        {short(name): list(map(from_json, held.encoded(name))) for name in held.sizes() if with_records},
        [
            {
                "url": lost.url,
                "referrer": lost.referrer,
                "status": lost.outcome.status,
                "reason": lost.outcome.reason,
            }
            for lost in state.frontier.failures()
        ],
        job.handler_errors,
        info.verdict.value,
        info.evidence,
        info.verdict.exit_code,
    )
