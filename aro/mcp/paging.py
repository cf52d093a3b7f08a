"""A tool's long result, in parts that an assistant can take."""

import inspect
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Annotated, Any

from pydantic import Field

from aro.errors import AroError
from aro.values import json_text

Tool = Callable[..., Awaitable[str]]

PART_LENGTH = 20_000
_RESULTS_KEPT = 8
_START = inspect.Parameter(
    "start",
    inspect.Parameter.KEYWORD_ONLY,
    default=0,
    annotation=Annotated[
        int,
        Field(ge=0, description="Where to continue in a long result. The previous part gives this number."),
    ],
)


class Pager:
    """Later parts come from the same result as the first, even if the site has changed."""

    def __init__(self) -> None:
        self._results: OrderedDict[str, str] = OrderedDict()

    def paged(self, tool: Tool) -> Tool:
        """The tool, with one more parameter: `start`."""

        @wraps(tool)
        async def in_parts(start: int = 0, **arguments: Any) -> str:
            key = json_text([tool.__name__, arguments])
            result = self._results[key] if start and key in self._results else await tool(**arguments)
            self._keep(key, result)
            return _part(result, start)

        signature = inspect.signature(tool)
        in_parts.__signature__ = signature.replace(parameters=[*signature.parameters.values(), _START])  # type: ignore[attr-defined]
        return in_parts

    def _keep(self, key: str, result: str) -> None:
        self._results[key] = result
        self._results.move_to_end(key)
        if len(self._results) > _RESULTS_KEPT:
            self._results.popitem(last=False)


def _part(result: str, start: int) -> str:
    if start and start >= len(result):
        raise AroError(f"The result has only {len(result)} characters")
    end = start + PART_LENGTH
    if end >= len(result):
        return result[start:]
    end = result.rfind("\n", end - PART_LENGTH // 4, end) + 1 or end
    return f"{result[start:end]}\n[{len(result) - end} more characters: call again with start={end}]"
