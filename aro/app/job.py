"""One run of a loaded program, from its flags to its exports."""

import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import AsyncExitStack, closing, contextmanager
from pathlib import Path

from aro.app.flags import RUNNER_FLAGS, refuse_unread, require_parameters, runner_options, state_folder
from aro.app.load import Loaded
from aro.app.outputs import Outputs, require_writable
from aro.app.services import build_run
from aro.app.summary import Progress, summary
from aro.diagnostics import AroError, UsageError
from aro.files import Halt
from aro.program import END
from aro.runtime.console import Console
from aro.runtime.frame import Returned
from aro.runtime.run import HANDLER_ERRORS, Run
from aro.settings import REACH_OPTIONS
from aro.store.database import guarded
from aro.store.runs import Runs
from aro.store.state import State
from aro.values import Value, to_sorted_json


@contextmanager
def last_run(script: Path, options: Mapping[str, Value], *, fruitful: bool = False) -> Iterator[State]:
    folder = state_folder(options)
    path = Runs(folder, script).latest(fruitful=fruitful)
    if path is None:
        hint = "Run it first. If it ran in another folder or with --state, name its state with --state."
        raise UsageError(f"{folder} holds no {'records' if fruitful else 'run'} of {script}", hint)
    with guarded(folder), closing(State(path)) as state:
        yield state


class Job:
    def __init__(
        self, loaded: Loaded, parameters: Mapping[str, Value], console: Console, *, trusting: bool = True
    ) -> None:
        """Raises a UsageError for whatever is wrong with the command, before anything is touched.

        Unless `trusting`, the parameters are not the user's own, so they cannot name a private host.
        """
        self._trusting = trusting
        self._loaded = loaded
        self._parameters = parameters
        self._console = console
        self._options = options = runner_options(parameters)
        self._entry = loaded.program.entry(options.get("entry-point"))
        refuse_unread(loaded, parameters)
        require_parameters(loaded, self._entry, parameters)
        self._folder = state_folder(options)
        self.outputs = Outputs(
            options.get("o", []), loaded.facts.repositories, raw_csv=options.get("raw-csv", False)
        )
        self._report = self._report_path()
        self.returned: Returned | None = None
        self.handler_errors = 0
        if self.outputs.streamed:
            console.logs = console.err

    def _report_path(self) -> Path | None:
        """A script that reads `--report` by name has its own use for that file."""
        if "report" not in self._options or "report" in self._loaded.facts.parameter_names():
            return None
        path = Path(self._options["report"])
        if path.suffix.lower() not in (".html", ".htm"):
            hint = "Write: --report report.html. To export records, write -o FILE."
            raise UsageError(f"--report writes a web page, and the name `{path}` does not end in .html", hint)
        require_writable(path)
        return path

    @contextmanager
    def state(self, *, lasting: bool) -> Iterator[State]:
        """State that is not `lasting` lives in memory."""
        self._lasting = lasting
        with guarded(self._folder):
            if not lasting:
                with closing(State(None)) as state:
                    yield state
                return
            runs = Runs(self._folder, self._loaded.path)
            fresh, retry = (self._options.get(flag, False) for flag in ("fresh", "retry-failed"))
            with runs.open(self._fingerprint(), fresh=fresh, retry=retry) as (state, news):
                if news and "crawl" in self._loaded.facts.uses:
                    self._console.say(news)
                yield state

    async def run(self, state: State) -> None:
        run = self._build(state)
        try:
            await self._complete(run)
        except AroError as error:
            try:
                self._write_report(run, error)
            except AroError as second:
                self._console.say(f"{second}\n")  # the first error is the one to end with
            raise
        self._write_report(run, None)

    async def _complete(self, run: Run) -> None:
        started, state = time.monotonic(), run.state
        for warning in self._loaded.facts.warnings:
            self._console.say(f"{warning}\n")
        try:
            async with AsyncExitStack() as services:
                if "crawl" in run.facts.uses:
                    from aro.workers.pool import Pool

                    await services.enter_async_context(Pool(run))
                await self._enter(run)
        except Halt:
            raise
        except AroError as error:
            raise self._failed(run, error) from error.__cause__
        finally:
            self._console.status("")
            await run.close()
        self.outputs.write(state.repositories, self._console)
        run.commit("done")
        self.handler_errors = _handler_errors(state)
        for line in summary(state, time.monotonic() - started, lasting=self._lasting):
            self._console.say(line)

    def _write_report(self, run: Run, error: AroError | None) -> None:
        if not self._report:
            return
        from aro.report import Story, write_report

        with guarded(self._folder):
            run.root.work.discard()  # an entry set that failed while replaying sees older records
            story = Story(
                script=str(self._loaded.path),
                why=self._command("why", "URL"),
                handler_errors=_handler_errors(run.state),
                excerpts=tuple(run.reported.values()),
                error=str(error) if error else None,
            )
            write_report(self._report, run.state, story, self._console.secrets)
        self._console.say(f"Wrote the report to {self._report}.")

    async def _enter(self, run: Run) -> None:
        taken = {name.name: self._parameters.get(name.name) for name in self._entry.takes}
        run.root.caller = run.frame(taken)
        try:
            self.returned = await run.invoke(self._entry, run.root)
        except AroError as error:
            if not isinstance(error, Halt):
                await self._end(run, "Error", {"reason": "error", "error": error.message, "code": 1})
            raise
        await self._end(run, "Success", {"reason": "graceful shutdown", "code": 0, "signal": "SIGTERM"})
        if run.state.replaying:
            hint = "The pages or files that it reads have changed. Start anew with --fresh."
            raise AroError("the script ended without reaching the Crawl that was under way", hint)
        run.root.work.keep()
        if run.state.reached:
            from aro.runtime.crawling import require_a_start

            require_a_start(run.state)

    async def _end(self, run: Run, outcome: str, shutdown: dict[str, Value]) -> None:
        try:
            await run.dispatch(END, outcome, run.frame({"shutdown": shutdown}))
        except AroError as error:
            if outcome == "Success":
                raise
            self._console.say(f"{error}\n")  # the first error is the one to end with

    def _failed(self, run: Run, error: AroError) -> AroError:
        """Keep what was stored for `aro export`, and leave earlier exports as they are."""
        if not run.state.replaying:
            run.root.work.keep()
            run.commit("failed")
        if self._lasting and any(run.state.repositories.sizes().values()):
            self._console.say(f"The records so far are kept. To save them: {self.export_command} -o FILE")
        if self._lasting and run.state.frontier.counts()["handled"]:
            self._console.say("To go on from the end of the crawl, add --retry-failed to the command.")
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
        if self._console.err.isatty() and "crawl" in loaded.facts.uses:
            run.on_commit.append(Progress(state, self._console))
        if not loaded.facts.uses & {"delete", "limit"}:  # or else a record once printed might be taken back
            run.on_commit.append(lambda: self.outputs.stream(state.repositories, self._console))
        return run

    def _fingerprint(self) -> str:
        """What makes two commands the same run. Pace, logins and outputs may change in between."""
        from hashlib import sha256

        read = self._loaded.facts.parameter_names()
        shaping = {
            name: value
            for name, value in self._parameters.items()
            if name in read or name in REACH_OPTIONS or name not in RUNNER_FLAGS
        }
        sources = [script.span.source.text for script in self._loaded.program.scripts]
        return sha256(to_sorted_json([sources, self._entry.name, shaping])).hexdigest()[:12]

    @property
    def export_command(self) -> str:
        return self._command("export")

    def _command(self, name: str, *arguments: str) -> str:
        state = ["--state", str(self._folder)] if "state" in self._options else []
        return shlex.join(["aro", name, str(self._loaded.path), *arguments, *state])


def _handler_errors(state: State) -> int:
    return state.frontier.counts()["raised"] + state.notes().get(HANDLER_ERRORS, 0)
