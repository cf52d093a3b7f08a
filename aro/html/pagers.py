"""The links that may have taken the place of a pager whose selector no longer matches."""

import re

from aro.html.document import Node
from aro.html.links import link_targets
from aro.html.selectors import selector
from aro.html.selectors.suggestions import suggestion

NEXT_WORDS = r"""(?:go\ to\ (?:the\ )?)? next (?:\ (?:page|results|\d+))? | older (?:\ \w+)?
    | weiter | nächste (?:\ seite)? | (?:page\ )? suivante? | (?:página\ )? (?:siguiente|seguinte)
    | próxim[ao] | (?:pagina\ )? successiv[ao] | avanti | volgende (?:\ pagina)? | nästa | næste | neste
    | seuraava | następna | další | sonraki | далее | следующая | впер[её]д
    | 次へ | 次のページ | 下一[页頁] | 다음 | التالي"""
_NEXT_LABEL = re.compile(rf"\W*(?:{NEXT_WORDS})\W*", re.IGNORECASE | re.VERBOSE)


def next_page_targets(scope: Node, missed: str) -> list[str]:
    """The `href` of each link that is marked or labelled as next, or that a near miss of `missed` selects."""
    targets = [link.attrs.sget("href") for link in scope.css("a[href], link[href]") if _is_next(link)]
    if meant := suggestion(missed, scope):
        targets += link_targets(scope, selector(meant))
    return targets


def _is_next(link: Node) -> bool:
    label = " ".join((link.attrs.sget("aria-label") or link.text())[:200].split())
    return "next" in link.attrs.sget("rel").lower().split() or bool(_NEXT_LABEL.fullmatch(label))
