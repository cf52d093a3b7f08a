"""What the handlers of a crawl's pages use, themselves or through the feature sets that they run."""

from collections.abc import Iterator

from aro.check.analysis import Analysis, Uses
from aro.check.blocks import Blocks
from aro.program import FAILURE, Program
from aro.syntax.nodes import FeatureSet


def uses_of_handlers(checked: list[Blocks], program: Program, analysis: Analysis) -> Uses:
    by_id = {id(blocks.names.feature_set): blocks for blocks in checked}
    handlers = list(_page_handlers(checked, program))
    reached = _reach(handlers, by_id, program, events=True)
    see_page_event = _reach(handlers, by_id, program, events=False)  # an Emit gives an <event> of its own
    uses: Uses = {}
    for key, blocks in by_id.items():
        if key not in reached:
            continue
        found = list(blocks.names.uses.items())
        # To notify an observer or keep within a limit, Store has to look at what is there.
        found += [
            ("read", span)
            for name, span in blocks.names.changed.items()
            if name in analysis.limited or program.playing("Observer", name)
        ]
        for use, span in sorted(found, key=lambda pair: pair[1].start):
            if use != "depth" or key in see_page_event:
                uses.setdefault(use, span)
    return uses


def _page_handlers(checked: list[Blocks], program: Program) -> Iterator[FeatureSet]:
    """Those that a Crawl or Follow names, and those that nothing names, which a plugin might run."""
    crawled, run_in_place = {FAILURE}, set[str]()
    for blocks in checked:
        for action, verb, _ in blocks.linked:
            if not verb.scope.calls:
                kinds = crawled if verb.nouns.result == "kind" and verb.uses else run_in_place
                kinds.add(getattr(action.result, "name", ""))
    for kind, sets in program.roles["Handler"].items():
        if kind in crawled or not (kind in run_in_place or kind.endswith(" Evicted")):
            yield from sets


def _reach(start: list[FeatureSet], by_id: dict[int, Blocks], program: Program, *, events: bool) -> set[int]:
    reached: set[int] = set()
    pending = list(start)
    while pending:
        if (key := id(pending.pop())) not in reached:
            reached.add(key)
            pending += _run_by(by_id[key], program, events=events)
    return reached


def _run_by(blocks: Blocks, program: Program, *, events: bool) -> Iterator[FeatureSet]:
    for action, verb, _ in blocks.linked:
        if verb.scope.calls == "Action":
            yield from program.playing("Action", action.verb.text.partition(".")[2])
        elif verb.scope.calls:
            name = getattr(action.object, "name", action.object.span.text)
            yield from filter(None, [program.named(name), *program.playing("Handler", name)])
        elif events if verb.nouns.result == "event" else not verb.uses:
            yield from program.playing("Handler", getattr(action.result, "name", ""))
    for name in blocks.names.changed if events else ():
        yield from program.playing("Observer", name)
        yield from program.playing("Handler", f"{name} Evicted")
