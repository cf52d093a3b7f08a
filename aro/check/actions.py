"""Checks one statement against the registry's entry for its verb."""

from msgspec.structs import replace

from aro.check import common_mistakes, left_out
from aro.check.names import Names
from aro.errors import AroError, suggest
from aro.program import BUILT_IN, VARIES, constant, is_repository, is_type_name, role
from aro.registry import Entry, Registry
from aro.shapes import ErrorInText, Shape
from aro.syntax.nodes import Action, Expression, ListOf, Literal, Member, ObjectOf, Reference, field_path
from aro.values import json_text


def check_action(action: Action, names: Names, registry: Registry, *, again: bool) -> Entry | None:
    """Report the statement's mistakes and bind its result. If `again`, names may be rebound."""
    names.statement = action
    names.expression(action.when)
    certain, names.default = names.certain, action.default
    names.certain = certain and action.when is None
    problems = names.analysis.problems
    earlier = len(problems)
    verb = None
    try:
        verb = registry.find("verb", action.verb.text)
    except AroError as error:
        feature = left_out.VERBS.get(action.verb.text.lower())
        names.report(
            left_out.refusal(feature) if feature else error.message,
            action.verb,
            None if feature else error.hint,
        )
        names.expression(action.object, lenient=True)
    else:
        _object(action, verb, names)
        _clauses(action, verb, names, registry)
        common_mistakes.check_unused_operation(action, verb, names, registry)
        common_mistakes.check_function_call(action, verb, names)
    if len(problems) > earlier and (hint := common_mistakes.meant(action)):
        problems[earlier:] = [replace(problems[earlier], hint=hint)]
    names_fields = verb is None or "field" in verb.clauses.allows
    if action.argument is not None:
        in_item = (field_path(action.argument) or [])[:1] == ["item"]
        is_field = in_item or getattr(action.argument, "bare", False)
        names.expression(action.argument, lenient=names_fields and is_field)
    names.expression(action.to, lenient=names_fields)
    if action.to and names_fields and "item" in names.bound:
        common_mistakes.check_hidden_item(action.to, names)
    names.expression(action.where, lenient=True)
    names.expression(action.by, lenient=names_fields)
    names.expression(action.default)
    _result(action, verb, names, again)
    names.certain, names.default, names.statement = certain, None, None
    return verb


def _object(action: Action, verb: Entry, names: Names) -> None:
    node = action.object
    if action.preposition.text not in verb.nouns.prepositions:
        choices = " or ".join(f"`{word}`" for word in verb.nouns.prepositions)
        message = f"{verb.name} does not go with `{action.preposition.text}`"
        names.report(message, action.preposition, f"Write {choices}, as in: {_first_use(verb)}")
    name = node.name if type(node) is Reference else ""
    if verb.nouns.target == "repository":
        if not is_repository(name):
            hint = f"A repository's name ends in `-repository`, as in <{name or 'page'}-repository>."
            names.report(f"{verb.name} needs a repository here", node, hint)
        elif "store" in verb.uses:
            names.analysis.repositories[name] = None
        if type(node) is Reference:
            names.analysis.names.add(name)
            names.positions(node)
    elif verb.nouns.target == "variable":
        _changed_object(node, verb, names)
    elif name in verb.nouns.places:
        return
    elif verb.nouns.target == "place":
        message = f"{verb.name} knows no {node.span.text}, and will use <{verb.nouns.places[0]}>"
        names.warn(message, node, suggest(name, verb.nouns.places, "<{}>"))
    elif type(node) is Reference and name in verb.nouns.wrappers and node.qualifier:
        if name == "url" and "follow" not in verb.uses:  # Follow only queues it
            names.use("network", action)
        if node.qualifier.quoted:
            names.analysis.texts.add(node.qualifier.text)
        elif name not in names.bound:
            names.reference(Reference(node.qualifier.span, node.qualifier.text.partition(".")[0]))
    else:
        names.expression(
            node, lenient=verb.nouns.target == "label" and bool(name) and action.preposition.text != "with"
        )


def _changed_object(node: Expression, verb: Entry, names: Names) -> None:
    if type(node) is not Reference or node.qualifier or node.name in BUILT_IN:
        names.report(f"{verb.name} needs a plain name here", node, f"As in: {_first_use(verb)}")
    elif is_repository(node.name):
        names.report(f"{verb.name} does not change a repository", node, f"Store it into the <{node.name}>.")
    else:
        names.reference(node)
        if node.name not in names.bound:
            names.updated.append(node)


def _clauses(action: Action, verb: Entry, names: Names, registry: Registry) -> None:
    try:
        stages = registry.route(action, verb)
    except AroError as error:
        assert type(action.result) is Reference
        names.report(error.message, action.result.qualifier or action.result, error.hint)
        return
    needs: tuple[str, ...] = ()
    allows: tuple[str, ...] = ()
    for stage in stages:
        needs += stage.clauses.needs
        allows += stage.clauses.allows
        _note_uses(action, stage, names)
    shape = registry.shape(stages)
    present = {
        "with": action.argument,
        "to": action.to,
        "where": action.where,
        "by": action.by,
        "unit": action.unit,
        "manner": action.manner,
    }
    for clause, node in present.items():
        if node is None:
            if clause in needs:
                names.report(
                    f"`{stages[0].name}` needs a `{clause}` clause", action, f"As in: {_first_use(stages[0])}"
                )
        elif clause not in needs + allows and not (clause == "with" and shape):
            what = f"`{node.span.text}`" if clause in ("unit", "manner") else f"a `{clause}` clause"
            names.report(f"`{stages[0].name}` does not take {what}", node, f"As in: {_first_use(stages[0])}")
    if shape and action.argument:
        check_shape(shape, action.argument, names)


def _note_uses(action: Action, entry: Entry, names: Names) -> None:
    target = action.object.name if type(action.object) is Reference else ""
    result = action.result if type(action.result) is Reference else Reference(action.span, "")
    for use in entry.uses_of(action) if entry.uses_of else entry.uses:
        if use == "schema" and not (
            result.qualifier and names.program.may_have_schema(result.qualifier.text)
        ):
            continue
        names.use(use, action)
        if use == "attach" and role(names.feature_set)[0] == "Entry":
            names.report(
                "Attach belongs in a handler", action.verb, "It adds to the records that link to a page."
            )
        if use in ("store", "delete", "attach") and is_repository(target):
            names.changed.setdefault(target, action.span)
        elif use == "limit":
            names.analysis.limited.add(result.name)
            names.use("read", action)  # limits are kept with the repositories, not by each worker


def check_shape(shape: Shape, node: Expression, names: Names) -> None:
    """Validate the literal parts of a value, and report each error at its own span."""
    problems = len(names.analysis.problems)
    if type(node) is ObjectOf:
        written = [pair for pair in node.pairs if not pair.computed]
        keys = {pair.key.text for pair in written}
        for pair in written:
            try:
                member = shape.among(keys).member(pair.key.text)
            except AroError as error:
                names.report(error.message, pair.key, error.hint)
                continue
            if member and not (type(pair.value) is Literal and pair.value.value is None):
                check_shape(member, pair.value, names)
    elif type(node) is ListOf and (item := shape.item()):
        for element in node.items:
            check_shape(item, element, names)
    if len(names.analysis.problems) > problems:
        return
    try:
        value = constant(node)
    except AroError:  # a bad regular expression, which is reported as an expression
        return
    try:
        if value is not VARIES:
            shape.convert(value)
    except AroError as error:
        if isinstance(error, ErrorInText) and type(node) is Literal:
            node = replace(node, span=error.within(node.span))
        names.report(error.message, node, error.hint)


def _result(action: Action, verb: Entry | None, names: Names, again: bool) -> None:
    node = action.result
    if verb is None:  # bind quietly, so that one mistake is one message
        if type(node) is Reference:
            names.bind(node.name, node, again=True)
        return
    if verb.nouns.result == "mentions":
        names.expression(node, lenient=action.argument is not None)
        return
    guarded = action.when is not None
    qualifier = node.qualifier if type(node) is Reference else None
    if qualifier and (feature := left_out.QUALIFIERS.get((verb.name, qualifier.text))):
        names.report(left_out.refusal(feature), qualifier)
        names.bind(getattr(node, "name", ""), node, again=True)
        return
    if type(node) is not Reference or (node.bare and verb.nouns.result not in ("reads", "keeps")):
        if verb.nouns.result in ("reads", "keeps"):
            names.expression(node)
        else:
            hint = f"As in: {_first_use(verb)}"
            if type(node) is Member and verb.name == "Update":
                hint = f"Write: Update the {node.target.span.text} with {{ [{node.key.span.text}]: ... }}."
                if len(path := field_path(node) or []) == 2:
                    hint = f"Write <{path[0]}: {json_text(path[1])}>."
            names.report(f"{verb.name} needs a name in angle brackets here", node, hint)
    elif (
        verb.nouns.result == "keeps"
        and node.qualifier
        and node.name not in names.ever
        and node.qualifier.text in names.bound
    ):
        names.bind(node.name, node, again=again, guarded=guarded)
    elif verb.nouns.result in ("reads", "keeps"):
        names.reference(node)
    elif verb.nouns.result in ("binds", "rebinds"):
        if node.qualifier:
            _qualifier(action, node, verb, names)
        if verb.name == "Update" and node.name not in names.bound:
            names.updated.append(node)
        names.bind(node.name, node, again=again or verb.nouns.result == "rebinds", guarded=guarded)
    elif verb.nouns.result in ("declares", "configures") and not is_repository(node.name):
        names.bind(node.name, node, again=True)
    for name in verb.scope.also_binds:
        names.bind(name, action, again=True)


def _qualifier(action: Action, node: Reference, verb: Entry, names: Names) -> None:
    assert node.qualifier
    if not verb.nouns.routes:
        names.positions(node, action.object.span.text)
    if (
        verb.nouns.qualifiers is not None
        and node.qualifier.text.lower() not in verb.nouns.qualifiers
        and not is_type_name(node.qualifier.text)
    ):
        hint = suggest(node.qualifier.text, verb.nouns.qualifiers, "`{}`") or f"Write just <{node.name}>."
        names.report(f"{verb.name} has no qualifier `{node.qualifier.text}`", node.qualifier, hint)


def _first_use(entry: Entry) -> str:
    """The line of an entry's example that shows the entry."""
    lines = [line.strip() for line in entry.example.splitlines()]
    shown = (line for line in lines if line.startswith(entry.name) or f": {entry.name}>" in line)
    return next(shown, f"{entry.name} the <result> {entry.nouns.prepositions[0]} the <object>.")
