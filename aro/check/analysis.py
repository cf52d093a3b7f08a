"""What can be known of a program before it runs."""

from msgspec import Struct

from aro.errors import Diagnostic, Span
from aro.registry import Use

Uses = dict[Use, Span]  # each with the first statement that causes it


class Parameter(Struct, frozen=True):
    span: Span
    required: bool
    default: str | None = None  # as written


class Analysis(Struct):
    problems: list[Diagnostic] = []
    warnings: list[Diagnostic] = []
    parameters: dict[int, dict[str, Parameter]] = {}  # by id of feature set, then by name
    reads_any_parameter: bool = False
    repositories: dict[str, None] = {}  # those stored into, in order
    limited: set[str] = set()  # the repositories that a Configure names
    uses: Uses = {}
    names: set[str] = set()  # all that it reads
    texts: set[str] = set()  # its string literals
    crawls: int = 0  # 2 stands for several
    only_looped: set[str] = set()  # names that only `for each` reads
    only_measured: set[str] = set()  # names of which only the size or an end is read
    handler_uses: Uses = {}  # of the pages' handlers and the feature sets that they run

    def parameter_names(self) -> set[str]:
        return {name for names in self.parameters.values() for name in names}
