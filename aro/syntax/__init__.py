"""From a script's text to its syntax tree."""

from aro.errors import Source
from aro.syntax.nodes import Script


def parse(source: Source) -> Script:
    """Raises a LoadError. The parser is imported only now, since workers and `aro fetch` parse nothing."""
    from aro.syntax import parser

    return parser.parse(source)
