"""What can be known of a program before it runs."""

from msgspec import Struct

from aro.errors import Diagnostic, Span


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
    uses: set[str] = set()  # of all entries that it runs
    names: set[str] = set()  # all that it reads
    texts: set[str] = set()  # its string literals
    crawls: int = 0  # 2 stands for several
    handler_uses: set[str] = set()  # the same as `uses`, for handlers and actions alone
    reads_depth: bool = False

    def parameter_names(self) -> set[str]:
        return {name for names in self.parameters.values() for name in names}
