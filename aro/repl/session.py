"""Runs what was typed, and shows the result."""

import os
import re
import textwrap
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from aro import urls
from aro.app.reading import saved_response
from aro.app.summary import Progress, summary
from aro.errors import AroError, Source, counted, shorten, suggest
from aro.http.response import Response
from aro.program import END, role
from aro.repl.display import shown
from aro.repl.entries import Selection, statements, understand
from aro.repl.workspace import Workspace
from aro.runtime.blocks import Blocks, perform
from aro.runtime.expressions import compile_expression
from aro.runtime.frame import Returned
from aro.runtime.run import Run
from aro.store.verdict import judge
from aro.suggest.literals import quoted
from aro.syntax.nodes import Action, Block, Expression, Match, Pipeline, Reference, Script, Statement
from aro.values import Value

COMMANDS = ("open", "find", "names", "clear", "help", "quit")
HELP = """\
  h1    //a/@href    .price | number   A selector: its matches in <response>
  <response: status>    1 + 2          An expression: its value
  Compute the <n> from 6 * 7           A statement. The full stop is optional
  (Save: Book Handler) { ... }         A feature set, for Crawl, Visit or Emit
  open URL    open FILE                Bind another page as <response>
  find The Salt Road                   A selector for this text of <response>
  names                                List names, repositories and feature sets
  clear                                Empty the repositories
  help Parse                           Explain a verb, qualifier or operation
  quit                                 Leave, as Ctrl-D does. Ctrl-C stops a statement"""
_COMMAND = re.compile(r"(names|clear)|(open|find|help)(?:[ \t]+(.+))?")
_SEARCH = "Parse the <found: record> from <response> with <fields>"


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._console = workspace.console
        self._entries = 0

    async def enter(self, text: str) -> None:
        self._entries += 1
        text = text.strip()
        if command := _COMMAND.fullmatch(text):
            await self._obey(command[1] or command[2], (command[3] or "").strip("\"'"))
        elif re.fullmatch(r"https?://\S+", text):
            await self.open(text)
        else:
            match entry := understand(Source(f"entry {self._entries}", text)):
                case Selection():
                    await self._select(entry.written)
                case Script():
                    await self._define(entry)
                case tuple():
                    await self._perform(entry)
                case _:
                    self._evaluate(entry)

    async def open(self, place: str) -> None:
        """A URL, a file, or a path on the present page's site."""
        workspace = self.workspace
        page = workspace.variables.get("response")
        workspace.fetcher.trusted.add_urls(place)
        if isinstance(page, Response) and place[0] in "/?" and not os.path.isfile(place):  # noqa: PTH113
            place = (urls.is_web(page.url) and urls.resolve(place, page.url)) or place
        if "://" in place:
            page = await workspace.fetcher.get(place)
        else:
            page = _saved_page(Path(os.path.expanduser(place)), workspace.fetcher.settings.max_size)  # noqa: PTH111
        workspace.variables["response"] = page
        self._show(page, "response")

    async def _obey(self, command: str, argument: str) -> None:
        if command == "open":
            if not argument:
                raise AroError("open needs a URL or a file", "Write: open https://practice.test/books/")
            await self.open(argument)
        elif command == "find":
            self._log(self._selectors_for(argument))
        elif command == "help":
            self._console.log(self._explanation(argument) if argument else HELP)
        elif command == "clear":
            self.workspace.renew(keep_records=False)
            self._console.log("The repositories are empty.")
        else:
            for name, value in self.workspace.variables.items():
                first = next(shown(value, self._console.secrets))
                self._console.log(f"<{name}> = {'{ … }' if first == '{' else shorten(first, 80)}")
            self._show_sizes({})
            for each in self.workspace.feature_sets.values():
                self._console.log(f"({each.name}: {each.activity})")

    def _selectors_for(self, text: str) -> list[str]:
        from aro.suggest.examples import selectors_for_text

        if not text.strip():
            raise AroError("find needs a text of the page", "Write: find The Salt Road")
        if not isinstance(page := self.workspace.variables.get("response"), Response):
            raise AroError("there is no page to search yet", "Write: open https://practice.test/books/")
        return [
            f"{quoted(field.spec)}   {'the only match' if count == 1 else f'match {place} of {count:,}'}"
            for field, place, count in selectors_for_text(page.document, text)
        ]

    def _explanation(self, word: str) -> str:
        tables = self.workspace.registry.tables
        found = [(kind, table[word.lower()]) for kind, table in tables.items() if word.lower() in table]
        if not found:
            known = (entry.name for table in tables.values() for entry in table.values())
            raise AroError(f"`{word}` is not a verb, qualifier or operation", suggest(word, known, "`{}`"))
        lines = []
        for kind, entry in found:
            lines += [
                textwrap.fill(f"{entry.name} ({kind}): {entry.doc}"),
                textwrap.indent(entry.example, "  "),
            ]
        return "\n".join(lines)

    async def _select(self, written: str) -> None:
        """As the field `[written]` of a record, so that it means what it would in a script."""
        variables = self.workspace.variables
        if "response" not in variables:
            raise AroError("there is no page to search yet", "Write: open https://practice.test/books/")
        run = self.workspace.prepare(())
        frame = run.root.below({"fields": {"all": [written]}})
        try:
            await perform(Blocks(run.registry, None).compile(statements(Source("", _SEARCH))), frame)
        except AroError as error:
            raise AroError(error.message, error.hint) from None
        if matches := frame.variables["found"]["all"]:
            self._log(shown(matches, self._console.secrets, "match"))
        else:
            hints = [count.hint for count in run.selectors.values() if count.hint and not count.hits]
            hints += [f"For the name, write <{written}>."] * (written in variables)
            self._console.log(" ".join(["No match.", *hints]))

    def _evaluate(self, expression: Expression) -> None:
        run = self.workspace.prepare((Match(expression.span, expression, ()),))
        try:
            self._show(compile_expression(expression)(run.root))
        finally:
            run.root.work.keep()

    async def _define(self, script: Script) -> None:
        """A set that a script could start from runs at once, as if its statements were typed."""
        if script.imports:
            raise AroError(
                "`import` does not work at the prompt", "Paste the feature sets in.", script.imports[0].span
            )
        for each in script.feature_sets:
            if role(each)[0] in ("Test", END):
                hint = "Put it in a script, for `aro run` or `aro test`."
                raise AroError(f"nothing at the prompt would run `{each.name}`", hint, each.span)
        kept = [each for each in script.feature_sets if role(each)[0] != "Entry"]
        problems = self.workspace.define(kept)
        self._log(f"Defined ({each.name}: {each.activity})." for each in kept)
        for problem in problems:
            self._console.say(str(replace(problem, level="not ready")))
        for each in script.feature_sets:
            if role(each)[0] == "Entry":
                await self._perform(each.body)

    async def _perform(self, block: Block) -> None:
        run = self.workspace.prepare(block)
        sizes, started = run.state.repositories.sizes(), time.monotonic()
        crawls = self.workspace.crawls(block)
        if crawls and self._console.err.isatty():
            run.on_commit.append(Progress(run.state, self._console))
        try:
            for statement in block:
                await perform(Blocks(run.registry, None, again=True).compile((statement,)), run.root)
                if name := _result(statement, run):
                    self._show(run.root.variables[name], name)
        except Returned as returned:
            if returned.has_data:
                self._show(returned.value)
        finally:
            self._console.status("")
            notes = Counter(run.root.work.effects.notes)
            run.root.work.keep()
            self._show_sizes(sizes)
        if crawls:
            run.commit()
            judged = judge(run.state, accept=True)
            run.state.info.verdict, run.state.info.evidence = judged.verdict, judged.evidence
        for line in summary(run.state, time.monotonic() - started, "") if crawls else _remarks(run, notes):
            self._console.say(line)

    def _show_sizes(self, before: dict[str, int]) -> None:
        for name, size in self.workspace.state.repositories.sizes().items():
            if size != before.get(name, 0):
                self._console.log(f"<{name}> = {counted(size, 'record')}")

    def _show(self, value: Value, name: str | None = None) -> None:
        first, *rest = shown(value, self._console.secrets)
        self._log([f"<{name}> = {first}" if name else first, *rest])

    def _log(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._console.log(line)


def _result(statement: Statement, run: Run) -> str | None:
    """The name that a statement has bound."""
    last = statement.stages[-1] if type(statement) is Pipeline else statement
    if type(last) is not Action or type(last.result) is not Reference:
        return None
    binds = run.registry.find("verb", last.verb.text).nouns.result in ("binds", "rebinds", "declares")
    return last.result.name if binds and last.result.name in run.root.variables else None


def _remarks(run: Run, notes: Counter[str]) -> list[str]:
    unmatched = [(selector, count.hint) for (_, selector), count in run.selectors.items() if not count.hits]
    return [
        *(f"Note: {note}: {count:,}" for note, count in notes.items()),
        *(f'No match for "{selector}". {hint}'.strip() for selector, hint in unmatched),
    ]


def _saved_page(path: Path, most: int) -> Response:
    try:
        return saved_response(path, most, path.absolute().as_uri())
    except AroError as error:
        raise AroError(error.message, error.hint or "A URL starts with https://.") from None
