"""Book covers, drawn as SVG."""

import textwrap
from html import escape

from aro.practice.catalogue import Book
from aro.practice.replies import render

# Seven palettes and five motifs share no factor, so neighbours on a shelf never look alike.
PALETTES = [
    ("#23443f", "#e3b55b"),
    ("#8c3b2a", "#f2cf9b"),
    ("#22365a", "#8fc1d4"),
    ("#54395c", "#eba7a0"),
    ("#4d5b2d", "#dcd98c"),
    ("#2d2f36", "#e58550"),
    ("#17606b", "#bfe3cf"),
]
MOTIFS = [
    '<circle cx="100" cy="195" r="52"/><circle cx="100" cy="195" r="64" opacity=".25"/>',
    '<path d="M20 250l55-100 55 100z"/><path d="M85 250l48-72 47 72z" opacity=".55"/>',
    '<path d="M0 170q25-24 50 0t50 0 50 0 50 0v30q-25 24-50 0t-50 0-50 0-50 0z"/>'
    '<path d="M0 216q25-24 50 0t50 0 50 0 50 0v20q-25 24-50 0t-50 0-50 0-50 0z" opacity=".5"/>',
    '<path d="M56 252v-70a44 44 0 0 1 88 0v70z" opacity=".45"/><path d="M78 252v-62a22 22 0 0 1 44 0v62z"/>',
    '<path d="M75 145l50 52-50 52-50-52z"/><path d="M125 145l50 52-50 52-50-52z" opacity=".5"/>',
]


def draw(book: Book) -> str:
    ground, accent = PALETTES[book.id % len(PALETTES)]
    lines = textwrap.wrap(book.title, 15)
    return render(
        "cover.svg",
        ground=ground,
        accent=accent,
        motif=MOTIFS[book.id % len(MOTIFS)],
        title="".join(f'<tspan x="100" dy="24">{escape(line)}</tspan>' for line in lines),
        imprint=escape(book.imprint.upper()),
    )
