"""Parsed scripts as one program, and the part that each feature set plays in it."""

from collections import defaultdict
from pathlib import Path

from aro.effects import REPOSITORY_SUFFIX
from aro.errors import UsageError, suggest
from aro.syntax.nodes import Action, Expression, FeatureSet, ListOf, Literal, ObjectOf, Regex, Script, walk
from aro.values import Value

START = "Application-Start"
END = "Application-End"
FAILURE = "CrawlFailure"
BUILT_IN = frozenset({"parameter", "env", "now", "metrics"})
_SCHEMA_FILES = ("openapi.yaml", "openapi.yml", "openapi.json")


def role(feature_set: FeatureSet) -> tuple[str, str]:
    """A role, and the name that the set responds to in that role: `("Handler", "Book")`."""
    subject, _, last = feature_set.activity.rpartition(" ")
    if feature_set.name == END:
        return END, feature_set.activity
    if feature_set.name != START:
        if last in ("Handler", "Observer") and subject:
            return last, subject
        if last == "Action" and not subject:
            return last, feature_set.name
        if last in ("Test", "Tests"):
            return "Test", feature_set.name
    return "Entry", feature_set.name


def is_repository(name: str) -> bool:
    return name.endswith(REPOSITORY_SUFFIX)


def is_type_name(qualifier: str) -> bool:
    """As in `<total: Decimal>` or `as List<Row>`, which convert nothing."""
    return qualifier[:1].isupper()


def spelled(name: str) -> str:
    """Feature sets are named in any letter case, and with hyphens for spaces."""
    return name.lower().replace(" ", "-")


class Program:
    def __init__(self, scripts: list[Script], folder: Path | None = None) -> None:
        self.folder = folder  # where schemas and seed files are looked for
        self.is_built_in = False  # it is a command's, so messages must speak of flags
        self.scripts = scripts
        self.feature_sets = [feature_set for script in scripts for feature_set in script.feature_sets]
        self.roles: defaultdict[str, dict[str, list[FeatureSet]]] = defaultdict(dict)
        for feature_set in self.feature_sets:
            part, subject = role(feature_set)
            self.roles[part].setdefault(subject, []).append(feature_set)

    def playing(self, part: str, subject: str) -> list[FeatureSet]:
        return self.roles[part].get(subject, [])

    def named(self, name: str) -> FeatureSet | None:
        return next((found for found in self.feature_sets if spelled(found.name) == spelled(name)), None)

    def schema_file(self) -> Path | None:
        paths = [self.folder / name for name in _SCHEMA_FILES] if self.folder else []
        return next(filter(Path.is_file, paths), None)

    def may_have_schema(self, name: str) -> bool:
        """Decided without parsing the OpenAPI file, which only a statement that runs should pay for."""
        path = self.schema_file()
        try:
            return path is not None and name.encode() in path.read_bytes()
        except OSError:
            return True  # the statement reports it

    def entry(self, wanted: str | None) -> FeatureSet:
        candidates = [found for sets in self.roles["Entry"].values() for found in sets]
        names = [candidate.name for candidate in candidates]
        if wanted is not None:
            if found := self.named(wanted):
                return found
            raise UsageError(f"no feature set is named `{wanted}`", suggest(wanted, names, '"{}"'))
        if START in names or len(candidates) == 1:
            return candidates[names.index(START) if START in names else 0]
        if not candidates:
            hint = f"Add one that is not a handler, such as `({START}: Crawler) {{ ... }}`."
            raise UsageError("the script has no feature set to start from", hint)
        choices = ", ".join(f'"{name}"' for name in names)
        hint = f"Choose one of {choices} with --entry-point NAME, or name one `{START}`."
        raise UsageError("the script has several feature sets that could start it", hint, candidates[1].span)


VARIES = object()


def constant(expression: Expression) -> Value:
    """The value of an expression made of literals alone, or else `VARIES`."""
    match expression:
        case Literal():
            return expression.value
        case Regex():
            from aro.values.patterns import compile_pattern

            return compile_pattern(expression.pattern, expression.flags)
        case ListOf():
            items = [constant(item) for item in expression.items]
            return VARIES if VARIES in items else items
        case ObjectOf() if not any(pair.computed for pair in expression.pairs):
            fields = {pair.key.text: constant(pair.value) for pair in expression.pairs}
            return VARIES if VARIES in fields.values() else fields
    return VARIES


def follows_with(program: Program, switch: str) -> bool:
    return any(
        pair.key.text == switch and constant(pair.value) is not False
        for node in walk(*program.feature_sets)
        if type(node) is Action and type(node.argument) is ObjectOf
        for pair in node.argument.pairs
    )
