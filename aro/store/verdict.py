"""Judges a run by what it lost, and by how it compares with the last good run of its job."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from aro.effects import EVERY_LINK, FAILED_REQUESTS, HANDLER_ERRORS, NEXT_PAGE, WALLED_REQUESTS
from aro.errors import counted, sentence, shorten
from aro.store.info import Verdict
from aro.store.selectors import without_operations
from aro.store.state import State
from aro.values import Value, from_json

_NEARLY_ALWAYS = 0.9
_CHANCE = 0.01  # a selector is dead if it is this unlikely to have missed so often by chance
_EMPTY: tuple[Value, ...] = (None, "", [], {})
_FEW_PAGES = 4  # so few can all be gone by chance


class Judgement(Struct, frozen=True):
    verdict: Verdict
    evidence: str
    exhaustive: bool  # a record that the run lacks is really gone from the site
    has_unfollowed: bool = False  # links were lost, unless the user accepts that they no longer count


def judge(
    state: State,
    *,
    accept: bool,
    midway: bool = False,
    until: int | None = None,
    has_old_output: Callable[[], bool] = bool,
) -> Judgement:
    """With `accept`, a run is never suspect. It is compared with the earlier run as that stood when the phase
    `until` began: the present phase if it is `midway`, and by default the end.
    """
    earlier, base = state.last_good, state.diff_base
    lost = list(_lost_pages(state, earlier))
    unfollowed = [] if accept else list(_unfollowed(state, earlier)) or list(_unfollowed(state, base))
    losses = lost + unfollowed
    signs = [
        *dead_selectors(state, earlier).values(),
        *(() if lost else _newly_unread(state, earlier)),
        *_no_links(state, earlier),
        *_mostly_gone(state, earlier),
    ]
    if (losses or signs) and not accept:
        if earlier:
            damage = next(_damage(state, earlier, state.phase if midway else until), None)
        else:
            is_empty = not any(state.repositories.sizes().values()) and has_old_output()
            damage = "there are no records, and the output file has some" if is_empty else None
        if damage:
            return Judgement(Verdict.SUSPECT, sentence("; ".join([*signs[:1], *losses[:1], damage])), False)
    if losses:
        return Judgement(Verdict.INCOMPLETE, sentence("; ".join(losses[:2])), False, bool(unfollowed))
    has_gaps = (
        state.info.reached_max_pages or any(_unread(state, base)) or FAILED_REQUESTS in state.notes.totals()
    )
    has_gaps |= not accept and bool(signs or dead_selectors(state, base))
    return Judgement(Verdict.COMPLETE, "", not has_gaps)


def changes_since(
    state: State, base: State | None, name: str, *, exhaustive: bool, suspect: bool, key: str | None = None
) -> Iterator[dict[str, Value]]:
    """How a repository differs from the one of an earlier run."""
    from aro.store.diff import changes

    before = base.repositories.encoded(name) if base else ()
    missing: Literal["removed", "unknown"] = "removed" if exhaustive else "unknown"
    may_lack_details = not exhaustive and base and base.attachments.exist()
    for change in changes(before, state.repositories.encoded(name), key=key, missing=missing):
        old, new = change["before"], change["after"]
        if change["change"] == "changed" and (
            (suspect and _only_lost(old, new)) or (may_lack_details and _only_lacks_fields(old, new))
        ):
            change["change"] = "unknown"
        yield change


def _only_lost(before: Value, after: Value) -> bool:
    """Whether a value differs only by what is now empty, as it does when a selector stops matching."""
    if type(before) is dict and type(after) is dict:
        return all(_only_lost(before.get(name), after.get(name)) for name in before | after)
    return before == after or after in _EMPTY


def _only_lacks_fields(before: Value, after: Value) -> bool:
    """As a record does if the page that attaches to it was not read. A field that is now null was read."""
    return type(before) is dict and type(after) is dict and after.items() < before.items()


def harmless_denials(state: State) -> list[int]:
    """The pages that the site always denies to this crawl, such as a staff-only area."""
    return [page for page, _, is_loss in _denials(state, state.last_good) if not is_loss]


def _denials(state: State, earlier: State | None) -> Iterator[tuple[int, str, bool]]:
    frontier = state.frontier
    denied = Counter(kind for _, _, kind, _ in frontier.denied())
    mostly = {kind for kind, count in denied.items() if count > frontier.answered(kind) / 2}
    for page, key, kind, reason in frontier.denied() if denied else ():
        yield page, reason, kind in mostly or bool(earlier and earlier.frontier.was_read(key, kind))


def _lost_pages(state: State, earlier: State | None) -> Iterator[str]:
    reasons = state.frontier.lost()
    reasons.update(reason for _, reason, is_loss in _denials(state, earlier) if is_loss)
    if total := reasons.total():
        reason, count = reasons.most_common(1)[0]
        cause = reason if count == total else f"{count:,}: {reason}"
        yield f"{counted(total, 'page')} {'was' if total == 1 else 'were'} lost ({cause})"
    notes = state.notes.totals()
    for note in (HANDLER_ERRORS, WALLED_REQUESTS):
        if note in notes:
            yield f"{note}: {notes[note]:,}"


def _unfollowed(state: State, earlier: State | None) -> Iterator[str]:
    """A list that got shorter has no next page. After a redesign, the link is still there."""
    if not earlier:
        return
    before, now = earlier.selectors.totals(), state.selectors.totals()
    for place, selector, page, link, kind in state.selectors.unfollowed():
        if not (then := before.get(selector)):
            continue
        if kind == NEXT_PAGE:
            is_lost = bool(then.hits and selector in now and not now[selector].hits)
        else:
            is_lost = earlier.frontier.led_to(page, link, kind)
        if is_lost:
            yield f"`{selector}` no longer matches the link to {shorten(link, 100)} ({place})"
            return


def dead_selectors(state: State, earlier: State | None) -> dict[str, str]:
    """The selectors that should have matched and did not, each with the evidence."""
    before = earlier.selectors.totals() if earlier else {}
    dead: dict[str, str] = {}
    for place, written, tries in state.selectors.missed():
        selector = without_operations(written)
        if not (then := before.get(selector)):
            if not state.selectors.totals()[selector].hits:
                dead.setdefault(selector, f"`{selector}` never matched ({place})")
        elif (1 - then.hits / then.tries) ** tries < _CHANCE:
            pages = f" on {counted(then.pages, 'page')}" if then.pages else ""
            dead.setdefault(selector, f"`{selector}` matched{pages} last time and on none now ({place})")
    return dead


def remember_dead_selectors(state: State) -> None:
    """`once` reads the pages again when one of these is fixed."""
    before = state.last_good.selectors.totals() if state.last_good else {}
    for selector in dead_selectors(state, state.last_good):
        state.info.dead_selectors.setdefault(selector, before[selector].pages if selector in before else 0)


def _no_links(state: State, earlier: State | None) -> Iterator[str]:
    """A crawl that follows every link got no further than its start, as on a maintenance page."""
    if not earlier or not (links := state.selectors.totals().get(EVERY_LINK)):
        return
    if links.hits and earlier.info.script != state.info.script:  # the edit may rule those links out
        return
    query = "SELECT 1 FROM pages WHERE depth AND (fate != 'skipped' OR once) LIMIT 1"
    if earlier.database.execute(query).fetchone() and not state.database.execute(query).fetchone():
        yield "the start page had links to follow last time and has none now"


def _mostly_gone(state: State, earlier: State | None) -> Iterator[str]:
    """A site unlinks the pages that it removes, so one whose links mostly lead nowhere may be broken."""
    if not earlier:
        return
    rows = state.database.execute("SELECT key, kind FROM pages WHERE cause = 'gone' AND depth")
    for kind, count in Counter(kind for key, kind in rows if earlier.frontier.was_read(key, kind)).items():
        if count > max(_FEW_PAGES, state.frontier.answered(kind)):
            yield f"{counted(count, 'page')} of the last good run are still linked and now not found"


def has_new_failures(state: State) -> bool:
    """Whether a request of the script failed that did not fail in the last good run."""
    failed = state.notes.subjects(FAILED_REQUESTS)
    return bool(
        failed and failed - (state.last_good.notes.subjects(FAILED_REQUESTS) if state.last_good else set())
    )


def _newly_unread(state: State, earlier: State | None) -> Iterator[str]:
    """Failures that do not count as lost pages, since the script handles them or a rule forbids the page."""
    if reasons := Counter(_unread(state, earlier)):
        reason = reasons.most_common(1)[0][0]
        yield f"{counted(reasons.total(), 'page')} of the last good run could not be read now ({reason})"
    if has_new_failures(state):
        yield f"{FAILED_REQUESTS}: {state.notes.totals()[FAILED_REQUESTS]:,}"


def _unread(state: State, earlier: State | None) -> Iterator[str]:
    """The reason for each page that still exists, that the earlier run read and that this one did not."""
    if earlier:
        yield from (why for key, kind, why in state.frontier.unread() if earlier.frontier.was_read(key, kind))


def _damage(state: State, earlier: State, phase: int | None) -> Iterator[str]:
    now, then = state.repositories, earlier.repositories
    for name, size in now.sizes().items():
        pages, then_pages = state.attachments.count(name, None), earlier.attachments.count(name, phase)
        if size < (before := sum(1 for _ in then.encoded(name, phase))) / 2:
            yield f"<{name}> has {counted(size, 'record')}, and had {before:,}"
        elif 0 < pages < then_pages / 2:
            yield f"<{name}> has the details of {counted(pages, 'page')}, and had {then_pages:,}"
        elif before and (size := sum(1 for _ in now.read_now(name))):
            filled = _filled(now.read_now(name))
            # After a crawl, which is an odd phase, this run's records have their attached fields.
            old = (
                earlier.attachments.as_merged(name, phase - 1)
                if phase and not phase % 2
                else then.encoded(name, phase)
            )
            for field, count in _filled(old).items():
                if count >= _NEARLY_ALWAYS * before and size - filled[field] >= _NEARLY_ALWAYS * size:
                    yield f"`{field}` is null in {size - filled[field]:,} of {counted(size, 'record')}"


def _filled(records: Iterable[bytes]) -> Counter[str]:
    """How many records have a value in each field. A nested field is named by its path."""

    def fields(record: object, prefix: str = "") -> Iterator[str]:
        for name, value in record.items() if type(record) is dict else ():
            if value not in _EMPTY:
                yield prefix + name
                yield from fields(value, f"{prefix}{name}.")

    return Counter(field for record in records for field in fields(from_json(record)))
