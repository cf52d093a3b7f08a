"""One run of a loaded program, from its flags to its exports."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, closing, contextmanager
from pathlib import Path

from aro.app.entry_set import run_entry_set
from aro.app.flags import refuse_unread, require_parameters, runner_options, state_folder
from aro.app.load import Loaded
from aro.app.next_steps import NextSteps
from aro.app.outputs import Outputs, expected_fields, require_writable
from aro.app.services import build_run
from aro.app.summary import Progress, headline, summary
from aro.app.write_guard import WriteGuard, finish_writes, restore_originals
from aro.effects import HANDLER_ERRORS, REVISING_USES
from aro.errors import AroError, FatalError, SiteFailure, UsageError, sentence
from aro.runtime.console import Console
from aro.runtime.frame import Returned
from aro.runtime.run import Reader, Run, uninterrupted
from aro.store.database import translate_sqlite_errors
from aro.store.export import UnfitRecords
from aro.store.history import History
from aro.store.info import Verdict
from aro.store.runs import open_run
from aro.store.state import State
from aro.store.verdict import harmless_denials, judge, remember_dead_selectors
from aro.values import Value

_ANSWER_SECONDS = 5


class Job:
    def __init__(
        self,
        loaded: Loaded,
        parameters: Mapping[str, Value],
        console: Console,
        *,
        trusting: bool = True,
        words: Sequence[str] = (),
    ) -> None:
        """Raises a UsageError for whatever is wrong with the command, before anything is touched.

        Unless `trusting`, the parameters are not the user's own, so they cannot name a private host.
        `words` is the command as it was typed, if it was.
        """
        self._trusting = trusting
        self._run: Run | None = None
        self._loaded = loaded
        self._parameters = parameters
        self._console = console
        self._options = options = runner_options(parameters)
        self._entry = loaded.program.entry(options.get("entry-point"))
        refuse_unread(loaded, parameters)
        require_parameters(loaded, self._entry, parameters)
        self._folder = state_folder(options)
        self._next_steps = NextSteps(loaded.path, self._folder if "state" in options else None, words)
        self.export_command = self._next_steps.command("export")
        self.outputs = Outputs(
            options.get("o", []),
            loaded.analysis.repositories,
            loaded.registry.formats,
            raw_csv=options.get("raw-csv", False),
        )
        self._report = self._report_path()
        self.returned: Returned | None = None
        self.handler_errors = 0
        self._has_unfollowed = False
        if self.outputs.streamed:
            console.logs = console.err

    def _report_path(self) -> Path | None:
        """A script that reads `--report` by name has its own use for that file."""
        if "report" not in self._options or "report" in self._loaded.analysis.parameter_names():
            return None
        path = Path(self._options["report"])
        if path.suffix.lower() not in (".html", ".htm"):
            hint = "Write: --report report.html. To export records, write -o FILE."
            raise UsageError(f"--report writes a web page, and the name `{path}` does not end in .html", hint)
        require_writable(path)
        return path

    @contextmanager
    def state(self, *, lasting: bool, spills: bool = False) -> Iterator[State]:
        """State that is not `lasting` lives in memory, or if it `spills`, in a temporary file too."""
        self._lasting = lasting
        with translate_sqlite_errors(self._folder):
            if not lasting:
                with closing(State(None, spills=spills)) as state:
                    yield state
                return
            from aro.app.identity import command_of

            command = command_of(self._loaded, self._entry, self._parameters, self._options)
            with open_run(History(self._folder, self._loaded.path), command) as (state, news):
                if news:
                    self._console.say(news)
                yield state

    async def run(self, state: State, reader: Reader | None = None) -> None:
        """Leaves the verdict in `state.info`. Raises if the script fails, or no page could be read."""
        self._reader = reader
        self._run = run = self._build(state)
        self._started = time.monotonic()
        # Only a script that makes requests is resumed, and a Write alone can simply be done again.
        state.disk.undoable = {"network", "append"} <= run.analysis.uses.keys()
        try:
            await self._complete_or_restart(run)
        except AroError as error:
            try:
                self._write_report(state, error)
            except AroError as second:
                self._console.say(f"{second}\n")  # the first error is the one to end with
            raise
        self._write_report(state, None)

    def interrupt(self, end: Callable[[], object]) -> None:
        """For a signal handler: report on the run as of its last commit, and call `end`.

        If the entry set waits for the answer to a POST, that comes first, so it need not be sent again.
        """

        def finish() -> None:
            try:
                if self._run and self._lasting:
                    with closing(State(self._run.state.path)) as state:
                        state.info.verdict, state.info.evidence = Verdict.STOPPED, "Interrupted."
                        self._write_report(state, None)
                elif self._run:
                    self._write_report(self._run.state, None)
            finally:
                end()

        requests = self._run and vars(self._run).get("requests")
        if requests and requests.unsafe_in_flight and not requests.on_answered:
            requests.on_answered = finish
            loop = asyncio.get_running_loop()
            loop.call_soon_threadsafe(loop.call_later, _ANSWER_SECONDS, finish)
        else:
            finish()

    async def _complete_or_restart(self, run: Run) -> None:
        try:
            await self._complete(run)
        except UsageError as error:
            from aro.runtime.crawling import ChangedStarts

            if not (isinstance(error, ChangedStarts) and run.state.is_untouched()):
                raise
            self._console.say("Starting over, since the start URLs have changed and that run read no page.")
            run.state.restart()
            self._run = self._build(run.state)
            await self._complete(self._run)

    async def _complete(self, run: Run) -> None:
        state = run.state
        for warning in self._loaded.analysis.warnings:
            self._console.say(f"{warning}\n")
        try:
            async with AsyncExitStack() as services:
                if "crawl" in run.analysis.uses:
                    from aro.runtime.crawling import worker_pool

                    await services.enter_async_context(worker_pool(run))
                self.returned = await run_entry_set(run, self._entry, self._parameters)
        except SiteFailure as error:
            if self._stopped_by_site(run, error):
                return
            raise
        except FatalError:
            raise
        except AroError as error:
            raise self._failed(run, error) from error.__cause__
        finally:
            self._console.status("")
            await uninterrupted(run.close())
        self._judge(run)
        try:
            self.outputs.write(
                state.repositories,
                self._console,
                lambda name: expected_fields(self._loaded.program, state.last_good, name),
            )
        except UnfitRecords:
            run.commit("done")
            if self._lasting:
                self._console.say(f"The records are kept. To save them: {self.export_command} -o FILE")
            raise
        run.commit("done")
        if self._reader and self._may_revise_records:
            self._reader.committed()
        self.handler_errors = _handler_errors(state)
        self._say(summary(state, time.monotonic() - self._started, self._next_step(state)))

    def _judge(self, run: Run) -> None:
        state, info = run.state, run.state.info
        run.save_selectors()
        accept = self._options.get("accept", False)
        judged = judge(state, accept=accept, has_old_output=self.outputs.hold_records)
        if judged.verdict is Verdict.SUSPECT:
            restore_originals(state)
        info.verdict, info.evidence, info.exhaustive = judged.verdict, judged.evidence, judged.exhaustive
        self._has_unfollowed = judged.has_unfollowed
        state.frontier.skip(harmless_denials(state))
        remember_dead_selectors(state)
        if accept:
            state.selectors.accept_unfollowed()
        finish_writes(state)
        if info.verdict is Verdict.SUSPECT:
            self.outputs.divert()
        if info.verdict is Verdict.SUSPECT or judged.has_unfollowed:
            from aro.app.selector_repair import propose_selectors

            propose_selectors(self._loaded.program, run.selectors, state)
            run.save_selectors()

    def _next_step(self, state: State) -> str:
        return self._next_steps.after(state, has_unfollowed=self._has_unfollowed) if self._lasting else ""

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._console.say(line)

    def _stopped_by_site(self, run: Run, error: AroError) -> bool:
        """Leave the run unfinished, to be resumed. True if the summary already explains the failure."""
        state = run.state
        state.info.evidence = self._console.secrets.hide(sentence(error.message))
        if state.phase % 2 == 0:
            run.requests.forget_failure()
            run.root.work.keep_so_far()
        if not state.replaying:
            run.commit()
        is_midway = bool(state.phase % 2 and state.frontier.counts()["handled"])
        step = f"To resume, {self._next_steps.rerun()}" if self._lasting else ""
        if is_midway or self._lasting:
            self._console.status("")
            if is_midway:
                self._say(summary(state, time.monotonic() - self._started, step))
            else:
                self._say_stopped(state, step)
        return is_midway

    def _say_stopped(self, state: State, step: str) -> None:
        """The error that follows gives the cause."""
        is_unread = state.reached and not state.frontier.counts()["handled"]
        evidence = "No page could be read." if is_unread else "The script could not continue."
        self._console.say(headline(state, time.monotonic() - self._started, evidence, step))

    def _write_report(self, state: State, error: AroError | None) -> None:
        if not self._report or not self._run:
            return
        from aro.report import ReportData, write_report

        with translate_sqlite_errors(self._folder):
            if state is self._run.state:
                self._run.root.work.discard()  # an entry set that failed while replaying sees older records
            data = ReportData(
                script=str(self._loaded.path),
                why=self._next_steps.command("why", "URL"),
                handler_errors=_handler_errors(state),
                excerpts=tuple(self._run.errors.shown.values()),
                error=str(error) if error else None,
            )
            write_report(self._report, state, data, self._console.secrets)
        self._console.say(f"Wrote the report to {self._report}.")

    def _failed(self, run: Run, error: AroError) -> AroError:
        """Keep what was stored for `aro export`, and leave earlier exports as they are."""
        run.state.info.evidence = self._console.secrets.hide(sentence(error.message))
        if not run.state.replaying:
            run.root.work.keep()
            run.commit("failed")
        if run.state.last_good or run.state.reached or (self._lasting and "requests" in vars(run)):
            self._say_stopped(run.state, self._next_step(run.state))
        if self._lasting and any(run.state.repositories.sizes().values()):
            self._console.say(f"The records so far are kept. To save them: {self.export_command} -o FILE")
        if self._lasting and run.state.frontier.counts()["handled"]:
            self._console.say("To continue from the end of the crawl, add --retry-failed to the command.")
        # A bad address that came from a flag is a mistake in the command, not in the script.
        flags = [
            name
            for name, value in self._parameters.items()
            if hasattr(error, "given") and value == error.given
        ]
        if flags and self._parameters[flags[0]] is True:
            return UsageError(f"--{flags[0]} needs a value")
        kind = UsageError if flags or isinstance(error, UsageError) else AroError
        hide = self._console.secrets.hide
        return kind(hide(error.message), error.hint and hide(error.hint), error.span)

    def _build(self, state: State) -> Run:
        loaded = self._loaded
        run = build_run(
            loaded, self._parameters, self._options, state, self._console, trusting=self._trusting
        )
        state.guard = WriteGuard(run) if state.last_good else None
        if self._console.err.isatty() and "crawl" in loaded.analysis.uses:
            run.on_commit.append(Progress(state, self._console))
        if not self._may_revise_records:
            run.on_commit.append(lambda: self.outputs.stream(state.repositories, self._console))
            if self._reader:
                run.reader = self._reader
                run.on_commit.append(self._reader.committed)
        return run

    @property
    def _may_revise_records(self) -> bool:
        """If so, no record is streamed before the end."""
        return bool(self._loaded.analysis.uses.keys() & REVISING_USES)


def _handler_errors(state: State) -> int:
    return state.frontier.counts()["raised"] + state.notes.totals().get(HANDLER_ERRORS, 0)
