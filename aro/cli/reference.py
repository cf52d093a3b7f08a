"""Prints the reference, from the registry."""

from collections.abc import Iterator, Mapping

from aro.actions import built_in
from aro.actions.steps import STEP_OPTIONS
from aro.app.flags import RUNNER_FLAGS, dashed
from aro.registry import Entry, Table
from aro.shapes import Option, Options

_TITLES: dict[Table, str] = {
    "verb": "Verbs",
    "qualifier": "Parse qualifiers",
    "operation": "Compute operations",
}


def reference() -> str:
    registry = built_in()
    blocks = ["# Reference", "This page is generated from the registry, and the tests run its examples."]
    for table, title in _TITLES.items():
        blocks.append(f"## {title}")
        for entry in sorted(registry.entries(table), key=lambda entry: entry.name):
            blocks += [f"### {entry.name}", *entry_blocks(entry, table)]
    blocks += ["## Steps", _table("Key", STEP_OPTIONS)]
    flags = {dashed(name): option for name, option in RUNNER_FLAGS.items()}
    return "\n\n".join([*blocks, "## Flags of aro run", _table("Flag", flags)])


def entry_blocks(entry: Entry, table: Table) -> Iterator[str]:
    sentences = [entry.doc]
    if table == "verb":
        sentences.append(f"Used with {', '.join(f'`{word}`' for word in entry.nouns.prepositions)}.")
    if entry.aliases:
        sentences.append(f"Also written {', '.join(f'`{alias}`' for alias in entry.aliases)}.")
    yield " ".join(sentences)
    if entry.example:
        yield f"```aro\n{entry.example}\n```"
    if isinstance(entry.clauses.takes, Options):
        yield _table("Option", entry.clauses.takes.options)


def _table(heading: str, options: Mapping[str, Option]) -> str:
    rows = (f"| `{name}` | {option.doc} |" for name, option in options.items())
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *rows])


if __name__ == "__main__":
    print(reference())
