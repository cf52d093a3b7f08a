"""usage: aro fmt [--check] PATH...

Formats scripts in the standard style. A PATH is a file, a folder, or - for stdin and stdout.
Example: aro fmt books.aro
"""

import os
import sys
from pathlib import Path

from aro.app.flags import runner_options
from aro.app.load import MAX_SCRIPT_BYTES, script_files
from aro.cli.arguments import expect, split_known
from aro.errors import AroError, UsageError, printable
from aro.files import atomic_write, translate_os_errors
from aro.shapes import SWITCH, Option
from aro.syntax.formatter import formatted

FLAGS = {"check": Option(SWITCH, "Change nothing. Name the files that would change, and exit with 1.")}


def main(arguments: list[str]) -> int:
    paths, named = split_known(arguments, __doc__, FLAGS)
    expect(paths[:1], __doc__, "the script")
    check, code = runner_options(named, FLAGS).get("check", False), 0
    pending = paths[::-1]
    while pending:
        name = pending.pop()
        try:
            if name != "-" and os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on a long name)
                pending += map(str, reversed(script_files(Path(name))))
            elif _format(name, check=check) and check:
                code = max(code, 1)
        except AroError as error:
            print(error, file=sys.stderr)
            code = UsageError.exit_code
    return code


def _format(path: str, *, check: bool) -> bool:
    """Whether the layout differs."""
    name = "stdin" if path == "-" else path
    before = _read(path, name)
    after = formatted(before, name)
    if path == "-" and not check:
        sys.stdout.buffer.write(after.encode())
    elif after != before:
        if not check:
            with atomic_write(Path(path)) as draft:
                draft.write_bytes(after.encode())
        print(printable(f"{name}: {'would be ' if check else ''}formatted"))
    return after != before


def _read(path: str, name: str) -> str:
    """The text with its BOM and line endings, which are part of the layout."""
    with (
        translate_os_errors("read", name),
        open(0 if path == "-" else path, "rb", closefd=path != "-") as file,
    ):
        content = file.read(MAX_SCRIPT_BYTES + 1)
    if len(content) > MAX_SCRIPT_BYTES:
        raise AroError(f"{name} is larger than {MAX_SCRIPT_BYTES // 2**20} MiB, too large for a script")
    try:
        return content.decode()
    except UnicodeDecodeError:
        raise AroError(f"{name} is not UTF-8 text", "Save it again as UTF-8.") from None
