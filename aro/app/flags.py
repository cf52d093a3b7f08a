"""The runner's own flags, and the parameters that a script asks for."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from aro.errors import AroError, UsageError, suggest
from aro.settings import HEADERS, REACH_OPTIONS, REQUEST_OPTIONS
from aro.shapes import SWITCH, TEXT, Option, Shape, is_text, whole
from aro.values import Value, listed

if TYPE_CHECKING:
    from aro.app.load import Loaded
    from aro.check.analysis import Parameter
    from aro.syntax.nodes import FeatureSet


def _header_lines(value: Value) -> dict[str, str]:
    lines = [line.partition(":") for line in listed(value)]
    if not all(colon for _, colon, _ in lines):
        raise AroError('expected "Name: value"')
    return HEADERS.convert({name.strip(): content for name, _, content in lines})  # type: ignore[no-any-return]


def _cookie_pairs(value: Value) -> dict[str, str]:
    if not all("=" in pair for pair in listed(value)):
        raise AroError("expected name=value")
    return HEADERS.convert({"Cookie": "; ".join(listed(value))})  # type: ignore[no-any-return]


def _texts(value: Value) -> bool:
    return all(map(is_text, listed(value)))


RUNNER_FLAGS = {
    "o": Option(
        Shape("a file", _texts, listed), "Export records to FILE, or NAME=FILE; `-` streams JSON Lines."
    ),
    "raw-csv": Option(
        SWITCH, "In CSV, do not put `'` before text that a spreadsheet would run as a formula."
    ),
    "trace": Option(SWITCH, "Show each statement as it runs, with the value that it produced."),
    "report": Option(TEXT, "Write a report of the run to this HTML file."),
    "entry-point": Option(TEXT, "The feature set to start from."),
    "plugin": Option(
        Shape("a file", _texts, listed),
        "A Python file with more verbs, qualifiers, operations, formats or transports.",
    ),
    "state": Option(TEXT, "The folder for the run's state (default .aro)."),
    "fresh": Option(SWITCH, "Start over, discarding an unfinished run."),
    "resume": Option(SWITCH, "Resume an unfinished run although the script was edited."),
    "accept": Option(SWITCH, "Count this run as good even if it looks suspect."),
    "retry-failed": Option(SWITCH, "Try the failed pages of a finished run again."),
    **REACH_OPTIONS,
    **REQUEST_OPTIONS,
    "workers": Option(
        whole(1, 1024), "Processes that fetch and handle pages (default: more when they would help)."
    ),
    "cluster": Option(TEXT, "Run the workers on the Ray cluster at this HOST:PORT."),
    "ignore-robots": Option(SWITCH, "Do not read robots.txt."),
    "allow-private": Option(SWITCH, "Let pages lead to private and loopback addresses."),
    "header": Option(
        Shape("a header", _texts, _header_lines),
        'A request header, as "Name: value". Only the site that you name gets it.',
    ),
    "cookie": Option(
        Shape("a cookie", _texts, _cookie_pairs),
        "A cookie, as name=value. Only the site that you name gets it.",
    ),
    "record": Option(TEXT, "Record every response in this WARC file (.warc.gz)."),
    "replay": Option(TEXT, "Answer every request from this WARC file, and open no connection."),
}
REPEATABLE = ("o", "plugin", "include", "exclude", "header", "cookie")


def runner_flags(*names: str) -> dict[str, Option]:
    return {name: RUNNER_FLAGS[name] for name in names}


NETWORK_FLAGS = runner_flags(
    *(name for name in REQUEST_OPTIONS if name != "robots"),
    *("ignore-robots", "allow-private", "header", "cookie", "record", "replay", "state", "plugin"),
)


def state_folder(options: Mapping[str, Any]) -> Path:
    return Path(options.get("state", ".aro"))


def dashed(name: str) -> str:
    return f"-{name}" if name == "o" else f"--{name}"


def script_parameters(loaded: "Loaded", entry: "FeatureSet") -> dict[str, "Parameter"]:
    """Only what the entry set is sure to read is required."""
    own = loaded.analysis.parameters[id(entry)]
    everything = {name: found for read in loaded.analysis.parameters.values() for name, found in read.items()}
    return own | {name: replace(at, required=False) for name, at in everything.items() if name not in own}


def runner_options(
    parameters: Mapping[str, Value], flags: Mapping[str, Option] = RUNNER_FLAGS
) -> dict[str, Any]:
    options = {}
    for name in parameters.keys() & flags.keys():
        try:
            options[name] = flags[name].shape.convert(parameters[name])
        except AroError as error:
            message = "it needs a value" if parameters[name] is True else error.message
            raise UsageError(f"{dashed(name)}: {message}", error.hint or flags[name].doc) from None
    if "wait" in options and "javascript" not in options and flags is not RUNNER_FLAGS:
        raise UsageError("--wait is for inline scripts", "Add --javascript.")
    if options.get("ignore-robots"):
        options["robots"] = False
    return options


def refuse_unread(loaded: "Loaded", parameters: Mapping[str, Value]) -> None:
    read = loaded.analysis.parameter_names()
    for name in parameters:
        if name not in read and name not in RUNNER_FLAGS and not loaded.analysis.reads_any_parameter:
            exporting = "To export records, write -o FILE." if name in ("O", "out", "output") else None
            hint = exporting or suggest(name, [*read, *RUNNER_FLAGS], "--{}", most=0)
            listing = f"`aro run {loaded.path} --help` lists the flags that are read."
            raise UsageError(f"neither the script nor aro reads {dashed(name)}", hint or listing)


def require_parameters(loaded: "Loaded", entry: "FeatureSet", parameters: Mapping[str, Value]) -> None:
    for name, parameter in script_parameters(loaded, entry).items():
        if parameter.required and name not in parameters:
            hint = f"Run it as: aro run {loaded.path} --{name} {name.upper()}"
            raise UsageError(f"the script needs --{name}", hint, parameter.span)
