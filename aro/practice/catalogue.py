"""The books that the shop and the API both offer."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from aro.practice.replies import CONTENT

SOURCE = CONTENT / "books.csv"
PAGE_SIZE = 12


@dataclass(frozen=True)
class Book:
    id: int
    title: str
    imprint: str
    year: int
    pages: int
    price: float | None
    stock: int
    rating: int
    has_cover: bool
    tags: tuple[str, ...]
    description: str

    @property
    def slug(self) -> str:
        return "-".join(re.findall(r"[a-z0-9]+", self.title.lower().replace("é", "e")))

    @property
    def path(self) -> str:
        return f"/books/{self.slug}/"

    @property
    def cover_path(self) -> str | None:
        return f"/covers/{self.slug}.svg" if self.has_cover else None


@cache
def books() -> tuple[Book, ...]:
    rows = csv.DictReader(SOURCE.read_text(encoding="utf-8").splitlines())
    return tuple(
        Book(
            id=number,
            title=row["title"],
            imprint=row["imprint"],
            year=int(row["year"]),
            pages=int(row["pages"]),
            price=float(row["price"]) if row["price"] else None,
            stock=int(row["stock"]),
            rating=int(row["rating"]),
            has_cover=row["cover"] == "yes",
            tags=tuple(row["tags"].split()),
            description=row["description"],
        )
        for number, row in enumerate(rows, start=1)
    )


def find(slug: str) -> Book | None:
    return next((book for book in books() if book.slug == slug), None)


def paginate(shelf: Sequence[Book], size: int = PAGE_SIZE) -> dict[int, Sequence[Book]]:
    """The pages of `shelf`, by their number from 1."""
    return {start // size + 1: shelf[start : start + size] for start in range(0, len(shelf), size)}


def page_number(pages: dict[int, Sequence[Book]], wanted: str) -> int | None:
    return next((number for number in pages if str(number) == wanted), None)
