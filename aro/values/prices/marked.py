"""A text together with what its markup says about the numbers in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

SEAM = "\u2063"  # where the digits of two elements meet
RAISED = "^"  # before cents, as the text of `24<sup>99</sup>` has it
_CENTS = re.compile(r"(?i)(?<![\w.-])sup\b|\.\S*(?:(?<![a-z])cents?|decimal|fraction|pence|penny)")
_FORMER = re.compile(
    r"(?i)\.(?:\S*[-_])?(?:old|was|before|compare|regular|original|list|rrp|msrp|strike|crossed)"
    r"(?:price)?(?![a-z])"
)


@dataclass
class Marked:
    text: str
    is_shown: bool = False  # whether a page shows it to people
    former: set[int] = field(default_factory=set)  # the digits in elements with a class such as `old-price`

    @classmethod
    def of(cls, parts: Iterable[tuple[str, str, bool]]) -> "Marked":
        """From each text node's text, the tags and classes around it, and whether it is struck through."""
        pieces: list[str] = []
        former: set[int] = set()
        size, after_digit, after_space = 0, False, True
        for written, hints, is_struck in parts:
            piece = " ; " if is_struck and written.strip() else re.sub(r"\s+", " ", written)
            piece = piece.lstrip() if after_space else piece
            if after_digit and (digits := piece.lstrip())[:1].isdecimal():
                if hints.startswith("sup") and len(digits.strip()) == 1:  # a footnote
                    continue
                piece = piece.removesuffix(digits) + (RAISED if _CENTS.search(hints) else SEAM) + digits
            if _FORMER.search(hints):
                former.update(size + found.start() for found in re.finditer(r"\d", piece))
            if piece:
                after_space = piece[-1] == " "
                after_digit = piece.rstrip()[-1].isdecimal() if piece.strip() else after_digit
            pieces.append(piece)
            size += len(piece)
        return cls("".join(pieces).rstrip(), True, former)
