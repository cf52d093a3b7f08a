"""Where parsing can restart after an error. Doubtful places are skipped, to avoid false errors."""

import re
from collections.abc import Iterator

_PLACES = re.compile(
    r"""
      ^[ \t]* (?:
          (?P<header> \( \w [^()\n]* \) (?=\s* (?:\{|when\b|where\b)) )
        | (?P<statement>
              (?! (?i: from|to|into|with|where|when|by|default|and|or|not|in|is) [ ] ) [A-Z][\w.]*
            | (?:parallel[ ])? for[ ]each | while | match | when (?=.*\{[ ]*$)
          ) (?=[ ]+ (?:(?:the|an?)[ ]+)? (?: [<"{\[] | [\w-]+ [ ] (?:from|to|into|with) [ ] [^a-z] ))
      )
    # No place lies inside a comment or a text, even one that is never closed.
    | \(\* [\s\S]*? (?:\*\)|\Z) | /\* [\s\S]*? (?:\*/|\Z) | //.*
    | "{3} [\s\S]*? (?:"{3}|\Z)
    | " (?:\\.|[^"\\\n])* "? | ' [^'\n]* '? | \\.
    """,
    re.MULTILINE | re.VERBOSE,
)


def fresh_starts(text: str) -> Iterator[tuple[int, bool]]:
    """Where a line plainly starts a header or a statement, and whether it is a statement."""
    for found in _PLACES.finditer(text):
        if found.lastgroup:
            yield found.start(found.lastgroup), found.lastgroup == "statement"
