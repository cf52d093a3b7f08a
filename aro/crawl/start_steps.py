"""A Crawl's steps are for its start URLs, so a link back to one of those would be a second page."""

from aro.steps import split_key

READ_AS_START = "already read as a start page"


class StartsWithSteps:
    """The pages that a handler gets with the Crawl's steps taken, and must not get again."""

    def __init__(self, keys: list[str], kind: str, moved: dict[str, str]) -> None:
        """`moved` has the key of the page that a start led to, by its own. It is saved for a resume."""
        self._kind = kind
        self._moved = moved
        self._starts = {key for key in keys if split_key(key)[1]}
        self._keys = {spelling for start in self._starts for spelling in self._spellings(start)}

    def __bool__(self) -> bool:
        return bool(self._starts)

    def include(self, key: str, kind: str) -> bool:
        return kind == self._kind and key in self._keys

    def note_move(self, start: str, key: str) -> None:
        """A redirect or a step has led elsewhere, so no handler has seen the start URL's own page."""
        if start in self._starts:
            self._keys -= self._spellings(start)
            self._moved[start] = key
            self._keys |= self._spellings(start)

    def _spellings(self, start: str) -> set[str]:
        """The keys of a link to it, with the same steps and with none."""
        plain, steps = split_key(start)
        plain = self._moved.get(start, plain)
        return {plain, plain + steps}
