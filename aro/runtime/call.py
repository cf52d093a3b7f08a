"""What an action's function receives: the compiled statement and the current frame."""

from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from aro.partial_reads import measured, measures_object
from aro.program import VARIES, constant, is_repository
from aro.registry import Entry, Registry
from aro.runtime.conditions import compile_condition, compile_mapping
from aro.runtime.expressions import Evaluate, abridged, compile_expression, compile_logged, follow, path_of
from aro.runtime.frame import Frame, Repository
from aro.runtime.lookups import Lookup
from aro.runtime.record_fields import with_fields
from aro.store.selectors import SelectorCount
from aro.syntax.nodes import Action, Binary, Expression, Literal, Reference, walk
from aro.values import Fields, Value

if TYPE_CHECKING:
    from aro.html.document import Document, Node
    from aro.http.response import Response

# The misses of a selector that get a search for a hint: few, to keep it cheap, and spread over the crawl.
_MISSES_STUDIED = frozenset({1, 2, 4, 16, 64, 256})
_FILTERS = ("Filter", "Map", "Reduce")  # they see only the items that pass `where`


class _SelectorUse:
    """One selector of one statement."""

    __slots__ = ("count", "last_hit", "misses")

    def __init__(self, count: SelectorCount) -> None:
        self.count = count
        self.last_hit: object = None  # the unit of work of the last page that matched
        self.misses = 0


class CallSite:
    """A compiled statement: everything that is the same each time it runs."""

    def __init__(self, action: Action, registry: Registry) -> None:
        self.action = action
        self.verb = verb = registry.find("verb", action.verb.text)
        self.stages = registry.route(action, verb)
        self.shape = registry.shape(self.stages)
        result, target = action.result, action.object
        self.name = result.name if type(result) is Reference else ""
        self.qualifier = result.qualifier.text if type(result) is Reference and result.qualifier else None
        self.path = path_of(result) if type(result) is Reference else []  # the qualifier, as fields
        self.quoted = type(result) is Reference and bool(result.qualifier and result.qualifier.quoted)
        self.target = target.name if type(target) is Reference else ""
        self.target_qualifier = (
            target.qualifier.text if type(target) is Reference and target.qualifier else None
        )
        # One of the verb's own qualifiers. Any other that passed the checker is a type, and changes nothing.
        lowered = (self.qualifier or "").lower()
        self.choice = lowered if lowered in (verb.nouns.qualifiers or ()) else None
        if self.choice and self.choice == self.qualifier:
            result = Reference(result.span, self.name)
        compile_subject = compile_logged if verb.name == "Log" else compile_expression
        self.subject = (
            compile_subject(result) if verb.nouns.result in ("reads", "mentions", "keeps") else _nothing
        )
        in_part = measures_object(action, self.stages[0])
        self.object = (in_part and abridged(target)) or _compile_object(action, verb)
        self.written_argument = _compile(action.argument)
        self.argument = self._compile_argument()
        maps = "field" in verb.clauses.allows
        self.to = compile_mapping(action.to) if action.to and maps else _compile(action.to)
        self.by = _compile(action.by)
        where = with_fields(action.where) if action.where else None
        self.where = compile_condition(where) if where else None
        self.lookup = Lookup(where) if where else None
        if self.lookup and verb.name in _FILTERS and is_repository(self.target) and not self.target_qualifier:
            self.object = partial(_candidates, self.lookup, self.target)
        self.wanted_id = _wanted_id(action.where)
        self.selectors: dict[str, _SelectorUse] = {}
        # The settings and options last seen, and whether the pages that it queues with them are rendered.
        self.rendering: tuple[object, object, bool] | None = None

    def _compile_argument(self) -> Evaluate:
        shape, node, written = self.shape, self.action.argument, self.written_argument
        if shape is None:
            return written
        if node is None:
            absent = shape.absent()
            return lambda frame: absent
        if (value := constant(node)) is not VARIES:
            prepared = shape.convert(value)
            return lambda frame: prepared
        return lambda frame: shape.convert(written(frame))

    def place_of(self, written: str) -> str:
        """The file and line of a string in the `with` clause."""
        nodes = walk(self.action.argument) if self.action.argument else ()
        span = next(
            (node for node in nodes if type(node) is Literal and node.value == written), self.action
        ).span
        return f"{span.source.name}:{span.line}"


class FieldSource:
    """Where the value of a record's field was found. One is reused for all the fields of a statement."""

    __slots__ = ("attribute", "document", "node", "options", "response")

    def __init__(self, document: "Document", response: "Response | None") -> None:
        self.document = document
        self.response = response  # None if the script parsed a text
        self.node: Node | None = None  # None if the value is no node's, as that of `xpath:count(a)`
        self.attribute: str | None = None  # None if the value is the node's text
        self.options: dict[str, Value] | None = None  # shared by the operations that have no arguments


class Call:
    __slots__ = ("frame", "run", "site")
    source: FieldSource | None = None  # set only for the operations of a record's field

    def __init__(self, site: CallSite, frame: Frame) -> None:
        self.site = site
        self.frame = frame
        self.run = frame.run

    @property
    def name(self) -> str:
        """The first noun, as in `<name: qualifier>`."""
        return self.site.name

    @property
    def qualifier(self) -> str | None:
        return self.site.qualifier

    @property
    def subject(self) -> Value:
        """The value of the first noun, for a verb that reads it."""
        return self.site.subject(self.frame)

    @property
    def argument(self) -> Any:
        """The `with` clause, in the shape that the entry takes."""
        return self.site.argument(self.frame)

    @property
    def written_argument(self) -> Value:
        """The `with` clause as a plain value."""
        return self.site.written_argument(self.frame)

    @property
    def to(self) -> Value:
        return self.site.to(self.frame)

    @property
    def by(self) -> Value:
        return self.site.by(self.frame)

    def variable(self, path: str) -> Value:
        """The value at `name` or `name.field`."""
        name, *keys = path.split(".")
        return follow(self.frame.lookup(name), keys)

    def binds_lazily(self, names: set[str]) -> bool:
        """Whether the result is among the `names` that need no whole list. A trace shows whole values."""
        return self.site.name in names and not self.run.flags.get("trace")

    def selects(self, row: Value) -> bool:
        """Whether a record passes the `where` clause."""
        if self.site.where is None:
            return True
        self.frame.row = row
        return bool(self.site.where(self.frame))

    def note(self, remark: str) -> None:
        """Count something in the closing summary."""
        self.frame.work.effects.notes.append(remark)

    def tried(self, selector: str, matched: bool, scope: "Node | None" = None) -> SelectorCount:
        """Count a selector's use. One that never matches gets a hint from the `scope` that was searched."""
        site = self.site
        if not (tally := site.selectors.get(selector)):
            count = self.run.selectors.setdefault((site.place_of(selector), selector), SelectorCount())
            tally = site.selectors[selector] = _SelectorUse(count)
        count = tally.count
        count.tries += 1
        if matched:
            count.hits += 1
            if tally.last_hit is not self.frame.work:
                tally.last_hit = self.frame.work
                count.pages += 1
                count.samples = ()
        elif tally.last_hit is None:
            tally.misses += 1
            if tally.misses in _MISSES_STUDIED and scope is not None:
                self._study_miss(selector, count, scope)
        return count

    def _study_miss(self, selector: str, count: SelectorCount, scope: "Node") -> None:
        """The page is kept in case the run turns out suspect, for the search for a new selector."""
        from aro.html.selectors.suggestions import suggestion

        if not count.hint and (meant := suggestion(selector, scope)):
            count.hint = f'Did you mean "{meant}"?'
        page = self.frame.lookup("#page") if self.frame.knows("#page") else None
        if (sample := (getattr(page, "url", None), scope.parser.raw_html)) not in count.samples:
            count.samples += (sample,)


class Piped(Call):
    """A call of an operation from within another entry, which supplies the argument."""

    __slots__ = ("argument", "clauses", "source")
    argument: Any

    def __init__(self, call: Call, argument: Value, source: FieldSource | None = None) -> None:
        self.site, self.frame, self.run = call.site, call.frame, call.run
        self.argument = argument
        self.source = source
        self.clauses: dict[str, Any] | None = None  # in a field, these replace the statement's

    @property
    def qualifier(self) -> str | None:
        return self.clauses["qualifier"] if self.clauses else super().qualifier

    @property
    def written_argument(self) -> Value:
        return self.clauses.get("with") if self.clauses else super().written_argument

    @property
    def to(self) -> Value:
        return self.clauses.get("to") if self.clauses else super().to

    @property
    def by(self) -> Value:
        return self.clauses.get("by") if self.clauses else super().by


def _nothing(frame: Frame) -> None:
    return None


def _candidates(lookup: Lookup, name: str, frame: Frame) -> list[Value]:
    found = lookup.candidates(Repository(name, frame).held(), name, frame, backwards=False)
    return [record for _, record in found]


def _compile(node: Expression | None) -> Evaluate:
    return compile_expression(node) if node else _nothing


def _wanted_id(where: Expression | None) -> Evaluate | None:
    """The X of `where <id> is X`."""
    match where:
        case Binary(operator="==", left=Reference(name="id", qualifier=None), right=wanted):
            return compile_expression(wanted)
    return None


def _compile_object(action: Action, verb: Entry) -> Evaluate:
    node = action.object
    evaluate = compile_expression(node)
    if type(node) is not Reference:
        return evaluate
    name, path = node.name, path_of(node)
    if (
        name in verb.nouns.places
        or verb.nouns.target in ("repository", "place", "variable")
        or ("delete" in verb.uses and is_repository(name))
    ):
        return _nothing
    if verb.nouns.target == "label" and action.preposition.text != "with":
        return lambda frame: evaluate(frame) if frame.knows(name) else None
    if (step := verb.nouns.follows) and path and name != "parameter":
        bare = Reference(node.span, name)
        whole = (measured(node) and abridged(bare)) or compile_expression(bare)
        return lambda frame: reduce(step, path, whole(frame))
    if name not in verb.nouns.wrappers or not node.qualifier:
        return evaluate
    if node.qualifier.quoted:
        return lambda frame: path[0]

    def unwrapped(frame: Frame) -> Value:
        if frame.knows(name) and isinstance(frame.lookup(name), dict | Fields) and not frame.knows(path[0]):
            return evaluate(frame)
        return follow(frame.lookup(path[0]), path[1:])

    return unwrapped
