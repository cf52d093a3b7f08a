"""usage: aro diff PATH [--key FIELD] [--run N] [-o FILE]

Shows what changed between the script's latest run and the complete run of the same job before it.

Example: aro diff price-watch.aro -o changes.csv
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from aro.app.flags import runner_flags
from aro.app.outputs import Outputs, added_formats
from aro.app.summary import table
from aro.cli.arguments import parsed
from aro.cli.history import RUN_FLAG, chosen_run
from aro.errors import UsageError, counted
from aro.files.formats.cells import cell
from aro.runtime.console import Console
from aro.shapes import TEXT, Option
from aro.store.history import diff_base
from aro.store.info import Verdict
from aro.store.state import State
from aro.store.verdict import changes_since
from aro.values import Value, to_json

FLAGS = {
    "key": Option(TEXT, "The field that identifies a record (default: `id`, else `url`)."),
    **RUN_FLAG,
    **runner_flags("o", "raw-csv", "state", "plugin"),
}
_ROWS_AT_ONCE = 500


def main(arguments: list[str]) -> int:
    (path,), options = parsed(arguments, __doc__, FLAGS, "the script")
    console = Console(sys.stdout, sys.stderr)
    tally: Counter[str] = Counter()
    with chosen_run(Path(path), options) as (history, run, state), ExitStack() as stack:
        names = list(state.repositories.sizes())
        added = added_formats(options.get("plugin", ()))
        outputs = Outputs(options.get("o", []), names, added, raw_csv=options.get("raw-csv", False))
        earlier = diff_base(history.before(run))
        if not earlier and run.info.has_diff_base:
            raise UsageError(f"the run that run {run.number} would be compared with is no longer kept")
        base = stack.enter_context(earlier.read()) if earlier else None
        suspect = run.info.verdict == Verdict.SUSPECT
        state.preview_attachments()

        def changes(name: str) -> Iterator[dict[str, Value]]:
            for change in changes_since(
                state, base, name, exhaustive=run.info.exhaustive, suspect=suspect, key=options.get("key")
            ):
                tally[change["change"]] += 1
                yield change

        if "o" in options:
            folder = stack.enter_context(TemporaryDirectory())
            found = stack.enter_context(closing(State(Path(folder, "changes")))).repositories
            for name in outputs.repositories:
                for batch in _batches(changes(name)):
                    found.put([(name, None, to_json(change)) for change in batch])
            outputs.write(found, console, lambda name: ["change", "key", "before", "after"])
        else:
            for name in names:
                for batch in _batches(map(_row, changes(name))):
                    console.log(
                        "\n".join([*[f"<{name}>"] * (len(names) > 1), *table(batch, fit=sys.stdout.isatty())])
                    )
    against = f"against run {earlier.number}" if earlier else "with no earlier good run"
    figures = ", ".join(f"{count:,} {change}" for change, count in tally.items()) or "no changes"
    console.say(f"Run {run.number} ({run.info.verdict}) {against}: {figures}.")
    for file in outputs.files:
        console.say(
            f"Wrote {counted(tally.total(), 'change') if len(outputs.files) == 1 else 'changes'} to {file}."
        )
    return 0


def _batches(rows: Iterator[dict[str, Value]]) -> Iterable[list[dict[str, Value]]]:
    return iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])


def _row(change: dict[str, Value]) -> dict[str, Value]:
    """Of a changed record, only the fields that differ."""
    before, after = change["before"], change["after"]
    if type(before) is dict and type(after) is dict:
        differing = [name for name in before | after if before.get(name) != after.get(name)]
        details = ", ".join(
            f"{name}: {_shown(before.get(name))} → {_shown(after.get(name))}" for name in differing
        )
    elif type(record := before if after is None else after) is dict:
        details = ", ".join(
            f"{name}: {_shown(value)}" for name, value in record.items() if value != change["key"]
        )
    else:
        details = _shown(record)
    return {"change": change["change"], "key": change["key"], "details": details}


def _shown(value: Value) -> str:
    return "null" if value is None else cell(value)
