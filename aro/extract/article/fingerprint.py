"""Words, and the simhash of a text."""

import re
from hashlib import blake2b

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_PUNCTUATION = re.compile(r"^\W+|(?<=\w)\W+$")


def words(text: str) -> list[str]:
    return [word for found in _WORD.findall(text) if (word := _PUNCTUATION.sub("", found))]


def simhash(text: str) -> str:
    """64 bits as hex. Each is the majority vote of the hashes of the text's pairs of words."""
    found = words(text.casefold())
    pairs = {f"{first} {second}" for first, second in zip(found, [*found[1:], ""], strict=False)}
    bits = "".join(f"{int.from_bytes(blake2b(pair.encode(), digest_size=8).digest()):064b}" for pair in pairs)
    majority = "".join("01"[2 * bits[place::64].count("1") > len(pairs)] for place in range(64))
    return f"{int(majority, 2):016x}"
