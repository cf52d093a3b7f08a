"""The commit stage: writes a batch of results to the state.

A page's records, its links and its status go into the same transaction, so they take effect together.
"""

from collections.abc import Callable

from msgspec.structs import replace

from aro import urls
from aro.crawl.admission import Admission
from aro.crawl.pipeline import Result
from aro.crawl.queued import moved_key
from aro.crawl.scheduler import Scheduler
from aro.crawl.traps import NOTHING_NEW
from aro.effects import Effects
from aro.errors import AroError, FatalError
from aro.http.robots import FORBIDDEN
from aro.placeholders import Placeholders
from aro.store.frontier import Outcome, Page
from aro.store.state import State
from aro.tracking import without_tracking
from aro.trusted import TrustedInputs

_HANDLED = Outcome("handled", status=200)


class Committer:
    def __init__(
        self,
        state: State,
        admission: Admission,
        scheduler: Scheduler,
        placeholders: Placeholders,
        trusted: TrustedInputs,
        blame: Callable[[Page, Outcome, AroError], Outcome],
        say: Callable[[str], None],
    ) -> None:
        """`blame` reports an error in a page's effects, and returns the page's outcome."""
        self.handled = state.frontier.handled_in(state.phase)
        self._state = state
        self._admission = admission
        self._scheduler = scheduler
        self._placeholders = placeholders
        self._trusted = trusted
        self._blame = blame
        self._say = say
        self._warned: set[str] = set()

    def commit(self, pages: list[Page], results: list[Result]) -> tuple[list[int], list[int]]:
        """Of the pages that change files, gives those that were kept and those that were rejected."""
        state, admit = self._state, self._admission.add
        records, handled, notes, kept, rejected = [], [], list[str](), [], []
        for page, result in zip(pages, results, strict=True):
            effects, outcome, row = result.effects or Effects(), result.outcome, page.id
            if effects.files:
                for change in effects.files:
                    self._trusted.note_written(change.path)
                try:
                    state.write_files(effects, in_page=True)
                    kept.append(row)
                except FatalError:
                    raise
                except AroError as error:
                    effects, outcome = Effects(), self._blame(page, outcome or _HANDLED, error)
                    rejected.append(row)
            if self._placeholders:
                self._conceal(page, result, effects)
            if result.url:
                row = self._redirect(page, result.url)
            if result.digest:
                state.frontier.set_digest(row, result.digest)
            if effects.anchors or effects.checked:
                state.links.add(row, effects.checked, effects.anchors)
            if effects.attachments:
                state.attachments.add(row, effects.attachments)
            if effects.aliases:
                state.attachments.add_aliases(row, effects.aliases)
            if outcome:
                self._set_status(page, row, outcome)
            else:
                handled.append(row)
            for record in effects.records:
                records.append((*record, row))
            for links in effects.links:
                admit(links, page.depth + 1, row)
            for miss in effects.unfollowed:
                state.selectors.add_unfollowed(row, miss)
            notes += effects.notes
        self.handled += len(handled)
        state.frontier.set_handled(handled)
        state.repositories.put_from_pages(records)
        self._admission.flush()
        if notes:
            state.notes.add(notes)
            self._warn_of_traps(notes)
        return kept, rejected

    def _warn_of_traps(self, notes: list[str]) -> None:
        """At once, since such a crawl never gets to its summary."""
        for note in notes:
            if note.startswith(NOTHING_NEW) and note not in self._warned:
                self._warned.add(note)
                self._say(f"Warning: the crawl keeps finding {note}")

    def _set_status(self, page: Page, row: int, outcome: Outcome) -> None:
        frontier = self._state.frontier
        if outcome.page_status == "skipped" and frontier.accept_of(row) != page.accept:
            self._scheduler.added(page.host, page.depth)  # a later link wants it in more media types
            return
        if (
            outcome.reason == FORBIDDEN
            and row == page.id
            and (plain := without_tracking(page.url)) != page.url
        ):
            frontier.set_url(row, plain)  # the rule may be against that spelling alone
            self._scheduler.added(page.host, page.depth)
            return
        frontier.set_status(row, outcome)
        self.handled += outcome.was_read

    def _redirect(self, page: Page, url: str) -> int:
        key = moved_key(page, url)
        row = self._state.frontier.redirect(page, key, url, urls.host(key))
        self._scheduler.forget(urls.host(key), row)
        return row

    def _conceal(self, page: Page, result: Result, effects: Effects) -> None:
        """Replaces secrets with placeholders: a page's links may repeat those in its own URL."""
        self._placeholders.trust(result.url or page.url)
        conceal = self._placeholders.conceal_all
        effects.checked = tuple((kind, conceal([url])[0]) for kind, url in effects.checked)
        effects.aliases = [(kind, conceal([old])[0], conceal([new])[0]) for kind, old, new in effects.aliases]
        effects.unfollowed = [replace(miss, keys=conceal(miss.keys)) for miss in effects.unfollowed]
