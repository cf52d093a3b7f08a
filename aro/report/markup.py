"""Builds HTML in which any plain string is text."""

from collections.abc import Iterable
from html import escape

from aro import urls
from aro.errors import printable, shorten
from aro.secrets import HIDDEN, Secrets

_LONGEST_LINK = 600
_SEARCHED = 10_000  # characters of a text in which secrets are sought; far fewer are shown


class Html(str):
    """Markup that is ready. Only this kind of string goes into the page as it is."""


Content = str | Iterable["Content"] | None


def rendered(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(printable(content), quote=False)
    return "".join(map(rendered, content or ()))


def tag(name: str, *content: Content, **attributes: str | bool) -> Html:
    """`name` may have classes, as in `p.note`."""
    name, *classes = name.split(".")
    written = "".join(
        f" {key}" if value is True else f' {key}="{escape(value)}"'
        for key, value in {"class": " ".join(classes), **attributes}.items()
        if value
    )
    return Html(f"<{name}{written}>{rendered(content)}</{name}>")


def note(*content: Content) -> Html:
    return tag("p.note", *content)


def bars(rows: Iterable[tuple[str, int, str]], total: int) -> Html:
    """Each row is a label, its part of the total, and a tone."""
    return tag(
        "div.bars",
        (
            [
                tag("span", label),
                tag(f"svg.{tone}", tag("rect", width=f"{count / total:.2%}", height="100%")),
                tag("b", f"{count:,}"),
                tag("small", percent(count, total)),
            ]
            for label, count, tone in rows
        ),
    )


def percent(count: int, total: int) -> str:
    """Never rounds to 0% or 100%."""
    written = f"{count / total:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(written, written) if 0 < count < total else written


class Quoter:
    """Hides secrets in, and shortens, all text from pages, scripts and the command line."""

    def __init__(self, secrets: Secrets) -> None:
        self.secrets = secrets

    def text(self, text: str, width: int = 300) -> str:
        """Secrets are hidden before the text is cut, since half of one would not be recognised."""
        return shorten(self.secrets.hide(text[:_SEARCHED]), width)

    def link(self, url: str, label: str | None = None) -> Content:
        """A link if it is a web address with nothing to hide, and otherwise text."""
        label = label or self.text(url)
        whole = len(url) <= _LONGEST_LINK and url.isprintable() and " " not in url
        linkable = whole and urls.is_web(url) and HIDDEN not in self.secrets.hide(url)
        return tag("a", label, href=url) if linkable else label
