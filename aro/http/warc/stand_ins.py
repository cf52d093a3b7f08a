"""The stand-ins that a recording holds in place of tokens."""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256

from aro.http.warc.format import HIDDEN
from aro.placeholders import SPELLINGS

_SHORTEST = 12
_RUN = re.compile(rb"[\w.~+/=|:%%\\-]{%d,}" % _SHORTEST)
_FEW = 200  # spellings that are searched for one by one. A site may issue a token for each page


class StandIns:
    """None is ever forgotten, since a link that holds one may be requested much later."""

    def __init__(self) -> None:
        self._by_spelling: dict[bytes, bytes] = {}
        self._lengths: defaultdict[bytes, set[int]] = defaultdict(set)  # by a spelling's first bytes

    def __bool__(self) -> bool:
        return bool(self._by_spelling)

    def add(self, token: str) -> None:
        stand_in = f"{HIDDEN}{sha256(token.encode()).hexdigest()[:8]}".encode()
        in_a_string = token.replace("/", r"\\/")  # as JSON inside a string has it
        for spelling in map(str.encode, {in_a_string, *(spell(token) for spell in SPELLINGS)}):
            self._by_spelling[spelling] = stand_in
            self._lengths[spelling[:_SHORTEST]].add(len(spelling))

    def hide(self, data: bytes) -> bytes:
        spellings = self._by_spelling if len(self._by_spelling) <= _FEW else set(self._found_in(data))
        for spelling in sorted(spellings, key=len, reverse=True):
            data = data.replace(spelling, self._by_spelling[spelling])
        return data

    def _found_in(self, data: bytes) -> Iterator[bytes]:
        for run in set(_RUN.findall(data)):
            for start in range(len(run) - _SHORTEST + 1):
                for length in self._lengths.get(run[start : start + _SHORTEST], ()):
                    if (piece := run[start : start + length]) in self._by_spelling:
                        yield piece
