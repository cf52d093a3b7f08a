"""Selectors that pick nodes, in which `#unknown` stands for the tags that HTML does not define."""

import re
from collections.abc import Iterable

from aro.html.element import TEXT
from aro.html.selectors import Selector, is_xpath, selector
from aro.html.selectors.css import or_scope
from aro.html.selectors.syntax import mask, split_outside
from aro.html.tags import BLOCKS, FORMATTING, RAW_TEXT, VOID, names

# With the obsolete ones that the HTML Standard still lists.
_DEFINED = (BLOCKS | FORMATTING | RAW_TEXT | VOID) - {"image"} | names(
    """a abbr acronym applet audio bdi bdo blink body button canvas cite data datalist del dfn frameset head
    html ins isindex kbd label map mark marquee math menuitem meter multicol nextid noscript object optgroup
    option output picture plaintext progress q rb rp rt rtc ruby samp select selectedcontent slot spacer span
    sub sup svg template time var video"""
)
_UNDEFINED = f":not({','.join(sorted(_DEFINED))}):not(svg *, math *)"
_UNKNOWN = re.compile(r"(?<![^\s>+~])#unknown(?![\w-])")


def picker(written: str, *, inclusive: bool = False) -> Selector:
    """Searches below a scope, as any selector does. If `inclusive`, the scope itself may match too."""
    if is_xpath(written):
        return selector(written)
    branches: Iterable[str] = map(_spelled_out, split_outside(written, ","))
    if inclusive:
        branches = (each for css in branches for each in ([css] if css.endswith(TEXT) else or_scope(css)))
    return selector(", ".join(branches))


def _spelled_out(css: str) -> str:
    masked = mask(css)
    return _UNKNOWN.sub(lambda use: _UNDEFINED if masked[use.start()] == "#" else use[0], css)
