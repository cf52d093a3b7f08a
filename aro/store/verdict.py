"""Judges a run by what it lost, and by how it compares with the last good run of its job."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from aro.effects import HANDLER_ERRORS, SERVER_ERRORS, WALLED_REQUESTS
from aro.errors import counted, sentence, shorten
from aro.store.info import Verdict
from aro.store.selectors import without_operations
from aro.store.state import State
from aro.values import Value, from_json

_NEARLY_ALWAYS = 0.9
_CHANCE = 0.01  # a selector is dead if it is this unlikely to have missed so often by chance


class Judgement(Struct, frozen=True):
    verdict: Verdict
    evidence: str
    exhaustive: bool  # a record that the run lacks is really gone from the site


def judge(state: State, *, accept: bool, midway: bool = False, has_old_output: bool = False) -> Judgement:
    """With `accept`, a run is never suspect. One that is `midway` is compared with the same point of the
    earlier run.
    """
    earlier, base = state.last_good, state.diff_base
    lost = list(_lost_pages(state, earlier))
    losses = lost + (list(_unfollowed(state, earlier)) or list(_unfollowed(state, base)))
    signs = [*_dead_selectors(state, earlier), *(() if lost else _newly_unread(state, earlier))]
    if (losses or signs) and not accept:
        if earlier:
            damage = next(_damage(state, earlier, state.phase if midway else None), None)
        else:
            is_empty = has_old_output and not any(state.repositories.sizes().values())
            damage = "there are no records, and the output file has some" if is_empty else None
        if damage:
            return Judgement(Verdict.SUSPECT, sentence("; ".join([*signs[:1], *losses[:1], damage])), False)
    if losses:
        return Judgement(Verdict.INCOMPLETE, sentence("; ".join(losses[:2])), False)
    has_gaps = state.info.reached_max_pages or any(_unread(state, base))
    has_gaps |= not accept and (bool(signs) or any(_dead_selectors(state, base)))
    return Judgement(Verdict.COMPLETE, "", not has_gaps)


def changes_since(
    state: State, base: State | None, name: str, *, exhaustive: bool, key: str | None = None
) -> Iterator[dict[str, Value]]:
    """How a repository differs from the one of an earlier run."""
    from aro.store.diff import changes

    before = base.repositories.encoded(name) if base else ()
    missing: Literal["removed", "unknown"] = "removed" if exhaustive else "unknown"
    return changes(before, state.repositories.encoded(name), key=key, missing=missing)


def harmless_denials(state: State) -> list[int]:
    """The pages that the site keeps from this crawl as a matter of course, such as a staff-only corner."""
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
    notes = state.notes()
    for note in (HANDLER_ERRORS, WALLED_REQUESTS):
        if note in notes:
            yield f"{note}: {notes[note]:,}"


def _unfollowed(state: State, earlier: State | None) -> Iterator[str]:
    """A list that got shorter has no next page. After a redesign, the link is still there."""
    if not earlier:
        return
    before = earlier.selectors.totals()
    for place, selector, page, link, kind in state.selectors.unfollowed():
        if selector in before and earlier.frontier.led_to(page, link, kind):
            yield f"`{selector}` no longer matches the link to {shorten(link, 100)} ({place})"
            return


def _dead_selectors(state: State, earlier: State | None) -> Iterator[str]:
    before = earlier.selectors.totals() if earlier else {}
    for place, written, tries in state.selectors.missed():
        selector = without_operations(written)
        if not (then := before.get(selector)):
            if not state.selectors.totals()[selector].hits:
                yield f"`{selector}` never matched ({place})"
        elif (1 - then.hits / then.tries) ** tries < _CHANCE:
            pages = f" on {counted(then.pages, 'page')}" if then.pages else ""
            yield f"`{selector}` matched{pages} last time and on none now ({place})"


def _newly_unread(state: State, earlier: State | None) -> Iterator[str]:
    """Failures that are no loss, since the script handles them or a rule forbids the page."""
    if reasons := Counter(_unread(state, earlier)):
        reason = reasons.most_common(1)[0][0]
        yield f"{counted(reasons.total(), 'page')} of the last good run could not be read now ({reason})"
    errors = state.notes().get(SERVER_ERRORS, 0)
    if errors > (earlier.notes().get(SERVER_ERRORS, 0) if earlier else 0):
        yield f"{SERVER_ERRORS}: {errors:,}"


def _unread(state: State, earlier: State | None) -> Iterator[str]:
    """The reason for each page that still exists, that the earlier run read and that this one did not."""
    if earlier:
        yield from (why for key, kind, why in state.frontier.unread() if earlier.frontier.was_read(key, kind))


def _damage(state: State, earlier: State, phase: int | None) -> Iterator[str]:
    now, then = state.repositories, earlier.repositories
    for name, size in now.sizes().items():
        if size < (before := sum(1 for _ in then.encoded(name, phase))) / 2:
            yield f"<{name}> has {counted(size, 'record')}, and had {before:,}"
        elif before and (size := sum(1 for _ in now.read_now(name))):
            filled = _filled(now.read_now(name))
            for field, count in _filled(then.encoded(name, phase)).items():
                if count >= _NEARLY_ALWAYS * before and size - filled[field] >= _NEARLY_ALWAYS * size:
                    yield f"`{field}` is null in {size - filled[field]:,} of {counted(size, 'record')}"


def _filled(records: Iterable[bytes]) -> Counter[str]:
    """How many records have a value in each field. A nested field is named by its path."""

    def fields(record: object, prefix: str = "") -> Iterator[str]:
        for name, value in record.items() if type(record) is dict else ():
            if value not in (None, "", [], {}):
                yield prefix + name
                yield from fields(value, f"{prefix}{name}.")

    return Counter(field for record in records for field in fields(from_json(record)))
