"""--trace: each statement as it runs, with what it produced."""

import re
from itertools import islice

from aro.errors import counted, shorten
from aro.http.response import Response
from aro.runtime.actions import Step
from aro.runtime.call import CallSite
from aro.runtime.console import Console
from aro.runtime.frame import Frame, Returned
from aro.secrets import HIDDEN, SECRET_NAME, is_secret_name
from aro.syntax.nodes import FeatureSet, Reference, walk
from aro.values import Fields, Value, json_text, listed, text

_STATEMENT_WIDTH = 80
_VALUE_WIDTH = 100
_ITEMS_SHOWN = 6
_QUOTED = r"""("{3}.*?"{3}|\d+|"(?:\\.|[^"\\])*"|'[^']*')"""


class Trace:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._secret_names: set[str] = set()

    def entering(self, feature_set: FeatureSet, frame: Frame) -> None:
        page = frame.lookup("#page") if frame.work.in_page else None
        self._say(f"({feature_set.name})" + (f" on {getattr(page, 'url', page)}" if page else ""), frame)

    def watching(self, site: CallSite, step: Step) -> Step:
        read = [node for node in walk(site.action) if type(node) is Reference]
        heading, role = self._heading(site), site.verb.nouns.result
        changes_target = site.verb.nouns.target == "variable"
        # A statement that runs handlers is shown before them.
        leads = role == "event" or (role == "kind" and "follow" not in site.verb.uses)
        has_steps = role == "binds" and any(
            pair.key.text == "steps" for pair in getattr(site.action.argument, "pairs", ())
        )

        async def watched(frame: Frame) -> None:
            def show(outcome: str = "") -> None:
                self._say(f"{heading}  → {outcome}" if outcome else heading, frame)

            links = len(frame.work.effects.links)
            if leads or has_steps or (role in ("reads", "mentions") and not changes_target):
                show()
            try:
                if pending := step(frame):
                    await pending
            except Returned as returned:
                show(self._shown(returned.value, site, read, frame) if returned.has_data else "")
                raise
            if "follow" in site.verb.uses:
                batches = frame.work.effects.links[links:]
                found = [url for batch in batches if not batch.refused for url in batch.urls]
                show(counted(len(found), "link") + (f", such as {found[0]}" if found else ""))
            elif changes_target:
                show(self._shown(frame.variables[site.target], site, read, frame))
            elif role in ("binds", "rebinds") or (role == "keeps" and site.name in frame.variables):
                show(self._shown(frame.variables[site.name], site, read, frame))
            elif role == "keeps":
                show(self._shown(site.subject(frame), site, read, frame))
            elif not leads and role not in ("reads", "mentions"):
                show()

        return watched

    def skipped(self, site: CallSite, frame: Frame) -> None:
        self._say(f"{self._heading(site)}  → skipped", frame)

    def _heading(self, site: CallSite) -> str:
        written = self._console.secrets.hide(
            _without_secret_literals(" ".join(site.action.span.text.split()))
        )
        return f"{site.action.span.line:>4}  {shorten(written, _STATEMENT_WIDTH)}"

    def _say(self, line: str, frame: Frame) -> None:
        self._console.say("  " * min(frame.depth - 1, 10) + line)

    def _shown(self, value: Value, site: CallSite, read: list[Reference], frame: Frame) -> str:
        """A value computed from a secret is hidden too, except for a response."""
        secret = any(self._is_secret(node, frame) for node in read)
        if secret and not isinstance(value, Response):
            self._remember(value)
            self._secret_names.add(site.target if site.verb.nouns.target == "variable" else site.name)
            return HIDDEN
        return self._brief(value)

    def _remember(self, value: Value) -> None:
        """Hide the same text under other names too. Objects are skipped: few of their fields are secret."""
        for item in listed(value)[:_ITEMS_SHOWN]:
            if type(item) is str:
                self._console.secrets.add(item)

    def _is_secret(self, node: Reference, frame: Frame) -> bool:
        if node.name == "env" and node.qualifier:
            name = node.qualifier.text
            value = frame.lookup("env").field(name)
            return self._console.secrets.is_secret_variable(value) or (bool(value) and is_secret_name(name))
        words = (node.name, node.qualifier.text if node.qualifier else "")
        return node.name in self._secret_names or any(map(SECRET_NAME.search, words))

    def _brief(self, value: Value) -> str:
        size = (
            f"  ({counted(len(value), 'item')})" if type(value) is list and len(value) > _ITEMS_SHOWN else ""
        )
        return shorten(self._sketch(value, 3), _VALUE_WIDTH) + size

    def _sketch(self, value: Value, levels: int) -> str:
        """Secrets are hidden before the text is cut, or half of one would show."""
        match value:
            case Response():
                return f"response {value.status} from {self._console.secrets.hide(value.url)}"
            case Fields():
                return value.noun
            case str():
                return json_text(shorten(self._console.secrets.hide(value[:10_000]), _VALUE_WIDTH))
            case list() if levels:
                items = [self._sketch(item, levels - 1) for item in value[:_ITEMS_SHOWN]]
                return f"[{', '.join(items + ['…'] * (len(value) > _ITEMS_SHOWN))}]"
            case dict() if levels:
                fields = self._console.secrets.fields(value, lambda item: self._sketch(item, levels - 1))
                return f"{{ {', '.join(f'{name}: {item}' for name, item in islice(fields, _VALUE_WIDTH))} }}"
            case list() | dict():
                return "…"
        return text(value)


def _without_secret_literals(statement: str) -> str:
    """A statement's text, without the literals that it gives to secret-looking names."""

    def hide(found: re.Match[str]) -> str:
        return f"{found[1]}{found[2]}{HIDDEN}" if SECRET_NAME.search(found[1].strip('"')) else found[0]

    if re.search(r"\bfill\s*:", statement):  # only the page knows which field is a password's
        statement = re.sub(rf"(\bvalue\s*:\s*){_QUOTED}", rf"\1{HIDDEN}", statement)
    return re.sub(rf"""([\w-]+"?)(:\s*|>\s+(?:with|from)\s+){_QUOTED}""", hide, statement)
