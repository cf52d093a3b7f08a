"""Strings as arrays: their hashed words, and counts of their kinds of character."""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

BUCKETS = 2**16
STEM = 7  # Bytes of a word that count.
_MASKS = np.array([256**length - 1 for length in range(STEM + 1)], np.uint64) & np.uint64(0x5F5F5F5F5F5F5F)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_LETTERS = bytes(2 if 65 <= byte <= 90 else 97 <= byte <= 122 or 0xC3 <= byte <= 0xDF for byte in range(256))


class Tokens:
    """`buckets[n]` is the hash of a word in `strings[rows[n]]`. A capital starts a word, as in `postBody`."""

    def __init__(self, strings: list[str]) -> None:
        data = f"\1{chr(0).join(strings)}\0".encode() + bytes(8)
        codes = np.frombuffer(data, np.uint8)
        letters = np.frombuffer(bytearray(data).translate(_LETTERS), np.uint8)
        letters[1:] |= letters[:-1] & (codes[:-1] >> 7)  # The second byte of a letter such as ä or я.
        before, after = letters[:-1], letters[1:]
        edges = ((before != after) & ((before != 2) | (after == 0))).nonzero()[0] + 1
        is_word = letters[edges[:-1]] > 0
        starts = edges[:-1][is_word]
        self.lengths: Array = np.minimum(edges[1:][is_word] - starts, STEM)
        stems = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))[starts] & _MASKS[self.lengths]
        self.buckets: Array = ((stems * _GOLDEN_RATIO) >> np.uint64(48)).astype(np.intp)
        self.rows: Array = (codes == 0).nonzero()[0].searchsorted(starts)
        self._count = len(strings)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.rows, minlength=self._count)

    def scores(self, weights: Array) -> Array:
        """For each string, the total weight of its words, over the root of their number."""
        found: Array = np.bincount(self.rows, weights[self.buckets], self._count) / np.sqrt(self.counts + 1)
        return found


def _character_kinds() -> bytes:
    kinds = bytearray(256)
    # A Chinese, Japanese or Korean character is told by its first byte, and says as much as three letters.
    members = (
        b"abcdefghijklmnopqrstuvwxyz" + bytes(range(0xC3, 0xE2)),
        bytes(range(65, 91)),
        b"0123456789",
        b".,;?!",
        b"#$%&()*+-/:<=>@[\\]^_{|}~\xc2\xe2",
        bytes(range(0xE3, 0xEE)),
    )
    for kind, found in enumerate(members, 1):
        for byte in found:
            kinds[byte] = kind
    kinds[0] = 7
    return bytes(kinds)


_KINDS = _character_kinds()


def character_counts(strings: list[str]) -> Array:
    """Rows of: small letters, capitals, digits, stops, symbols, ideographs. A column for each string."""
    text = "\0".join(strings) + "\0"
    for stop in "。、，।،":
        text = text.replace(stop, ",")
    kinds = np.frombuffer(text.encode().translate(_KINDS), np.uint8)
    lengths = (kinds == 7).nonzero()[0] + 1
    lengths[1:] -= lengths[:-1]
    offsets = np.arange(0, 8 * len(strings), 8).repeat(lengths)
    return np.bincount(offsets + kinds, minlength=8 * len(strings)).reshape(-1, 8).T[1:7]
