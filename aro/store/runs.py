"""Starts a run of a job or resumes one, and removes the runs that are no longer needed."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from aro.errors import AroError, UsageError, counted
from aro.files import translate_os_errors
from aro.store.answers import Answers
from aro.store.history import KEPT_JOBS, History, KeptRun, diff_base, last_good, outdated
from aro.store.info import RunInfo, Verdict
from aro.store.state import State

_NUMBERING_SECONDS = 60


class Command(Struct, frozen=True):
    """What is to be run, and how it relates to earlier runs."""

    job: str
    script: str  # a digest that ignores comments and layout
    format_1_name: str  # of the state file that release 0.1.0 kept for this command
    parameters: str
    environment: dict[str, str]
    fresh: bool = False
    resume: bool = False
    retry: bool = False


@contextmanager
def open_run(history: History, command: Command) -> Iterator[tuple[State, str | None]]:
    """The state to run in, and a sentence on how it relates to earlier runs."""
    if command.fresh and (command.retry or command.resume):
        raise UsageError(f"--fresh cannot be used with --{'resume' if command.resume else 'retry-failed'}")
    if command.retry and not history.files():
        raise _nothing_to_retry()
    _make_folder(history.folder)
    with _job_lock(history, command.job), ExitStack() as stack:
        stack.callback(_prune, history, command.job)
        originals = stack.enter_context(closing(history.originals(command.job)))
        originals.take_over()  # before a recovery changes any file
        with _locked(history.folder / f"{history.prefix}numbers.lock", _NUMBERING_SECONDS):
            _adopt_format_1(history, command)
            runs = history.runs(command.job)
            run, news = _choose(history, runs, command)
            state = stack.enter_context(closing(State(run.path)))
        info = state.info
        if state.is_under_way():
            if not command.resume and _changed_variable(info, command):
                state.restart()
                news = "Starting over, since a variable has changed and the unfinished run read no page."
            else:
                state.resume()
        info.is_fresh |= command.fresh
        info.script, info.parameters, info.environment = (
            command.script,
            command.parameters,
            command.environment,
        )
        state.commit()
        earlier = [each for each in runs if each.number not in (run.number, info.retry_of)]
        if good := last_good(earlier):
            state.last_good = stack.enter_context(good.read())
        if base := diff_base(earlier):
            state.diff_base = state.last_good if base is good else stack.enter_context(base.read())
        info.has_diff_base = base is not None
        state.disk.originals = originals
        state.earlier_suspects = {
            path: each.info.updated for each in reversed(earlier) for path in each.info.diverted
        }
        yield state, news


def _choose(history: History, runs: list[KeptRun], command: Command) -> tuple[KeptRun, str | None]:
    number = max((run.number for run in history.files()), default=0) + 1
    new = KeptRun(history.path(command.job, number), command.job, number)
    # Without a flag that asks for it, a run is resumed only by the script that began it. A damaged run
    # names no script, and is reported when it is opened.
    own = runs[:1] if command.resume or command.retry else []
    own = own or [run for run in runs if run.info.script in (command.script, "")][:1]
    if command.fresh:
        if own and (not own[0].info.script or _is_under_way(own[0])):
            own[0].delete()
        return new, "Starting over, as --fresh asks." if own else None
    if own and _is_under_way(own[0]):
        if not command.resume:
            _require_same_environment(own[0], command)
        return own[0], f"Resuming the unfinished run {own[0].number} (--fresh would start over)."
    if command.retry:
        if not own:
            raise _nothing_to_retry()
        return new, f"Trying {counted(_reopen_copy(own[0], new), 'failed page')} again."
    if runs and not own and _is_under_way(runs[0]):
        return new, (
            "The script was edited, so this run starts over. "
            f"The unfinished run {runs[0].number} is kept; --resume would have continued it."
        )
    if command.resume:
        return new, "There is no unfinished run to resume, so this one starts from the beginning."
    latest = history.files()[-1:]
    if not runs and latest and latest[0].info.verdict is Verdict.STOPPED and _is_resumable(latest[0]):
        return new, (
            "The parameters differ, so this run starts over. "
            f"The unfinished run {latest[0].number} is kept; its own command resumes it."
        )
    return new, None


def _is_resumable(run: KeptRun) -> bool:
    """For another job's run, whose damage is not this job's concern."""
    with suppress(AroError, sqlite3.DatabaseError):
        return _is_under_way(run)
    return False


def _is_under_way(run: KeptRun) -> bool:
    with run.read() as state:
        return state.is_under_way()


def _changed_variable(info: RunInfo, command: Command) -> str | None:
    return next(
        (name for name, was in info.environment.items() if command.environment.get(name, was) != was), None
    )


def _require_same_environment(run: KeptRun, command: Command) -> None:
    if name := _changed_variable(run.info, command):
        with run.read() as state:
            if state.is_untouched():
                return
        hint = "Set it back or add --resume to continue that run, or add --fresh to start over."
        raise UsageError(f"<env: {name}> has changed since the unfinished run {run.number} began", hint)


def _nothing_to_retry() -> UsageError:
    hint = "Give the same script and parameters as that run had."
    return UsageError("--retry-failed finds no earlier run of this command", hint)


def _reopen_copy(run: KeptRun, new: KeptRun) -> int:
    """Gives the number of pages to retry. The run itself stays whole, in case the retry goes badly."""
    draft = KeptRun(new.path.with_suffix(".part"), new.job, new.number)
    draft.delete()
    with run.read() as source, closing(State(draft.path)) as copy:
        copy.database.rollback()
        source.database.backup(copy.database)
    with closing(State(draft.path)) as copy, closing(Answers(run.path)) as answers:
        copy.info.retry_of = run.number
        queued = copy.reopen()
        answers.copy_to(Answers(new.path))
    draft.path.rename(new.path)
    return queued


def _adopt_format_1(history: History, command: Command) -> None:
    """Give the files of release 0.1.0 their numbers, and to this job those that this command wrote."""
    runs = history.files()
    name = command.format_1_name
    old = [run.job for run in runs if run.is_format_1 and run.job != "previous"]
    if name not in old and old and (command.retry or command.resume):
        name = old[-1]  # the name held the script's text, which may have been edited since
    for run in runs:
        job = command.job if name in old and run.job in (name, "previous") else run.job
        if run.path == history.path(job, run.number):
            continue
        old_lock = history.folder / f"{history.prefix}{run.job}.lock"
        with suppress(UsageError, sqlite3.DatabaseError):  # it is still running, or damaged
            with _locked(old_lock):
                updated = run.info.updated
                with closing(State(run.path)) as state:
                    state.info.script = (
                        command.script if job == command.job and name == command.format_1_name else name
                    )
                    state.commit(updated=updated)  # this also takes back its uncommitted changes to files
                run.path.rename(history.path(job, run.number))
            old_lock.unlink()


def _prune(history: History, job: str) -> None:
    runs = history.runs(job)
    replaced = {run.info.retry_of for run in runs if run.info.verdict.is_good}
    kept = [run for run in runs if run.number not in replaced]
    latest = {run.job: run.number for run in history.files()}
    # On Windows, a file that another process is reading cannot be deleted. It goes next time.
    with suppress(PermissionError):
        for run in [run for run in runs if run.number in replaced] + outdated(kept):
            run.delete()
        for other in sorted(latest.keys() - {job}, key=latest.__getitem__, reverse=True)[KEPT_JOBS - 1 :]:
            with suppress(UsageError):  # it is running
                with _job_lock(history, other) as lock:
                    for run in history.runs(other):
                        run.delete()
                    history.originals(other).forget()
                lock.unlink(missing_ok=True)


def _make_folder(folder: Path) -> None:
    if folder.is_dir():
        return
    try:
        with translate_os_errors("keep state in the folder", folder):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
    except AroError as error:
        raise UsageError(error.message, "Name a folder that you can write to with --state.") from None


@contextmanager
def _job_lock(history: History, job: str) -> Iterator[Path]:
    with _locked(lock := history.folder / f"{history.prefix}{job}.lock"):
        yield lock


@contextmanager
def _locked(lock: Path, seconds: float = 0) -> Iterator[None]:
    """SQLite's lock works on every system, and goes when its process does."""
    with translate_os_errors("write", lock), suppress(FileExistsError):
        lock.touch(0o600, exist_ok=False)
    with closing(sqlite3.connect(lock, timeout=seconds, isolation_level=None)) as holder:
        try:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            hint = "Wait for it to end, or give this run a folder of its own with --state."
            raise UsageError(f"another run is already using the state in {lock.parent}", hint) from None
        yield
