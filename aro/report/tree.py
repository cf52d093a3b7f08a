"""The site as folders, from one pass over its sorted URLs. Only the largest branches are kept."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from aro.errors import counted, shorten
from aro.report.markup import Content, Quoter, tag
from aro.store.frontier import PageStatus

MAX_BRANCHES = 2000
MAX_CHILDREN = 100
_MAX_LEVELS = 8
_OPEN_UP_TO = 3  # sites start open if there are so few
# A step keeps its closing mark, so that the URLs below it are neighbours when sorted.
_STEP = re.compile(r"^[^/]*//[^/]*/?|(?<=\?).+|[^/?]*[/?]|.+")
_BROKEN = ("failed", "raised")

_Row = tuple[list[str], str, PageStatus]


@dataclass(slots=True, eq=False)
class Branch:
    name: str
    size: int = 0
    broken: int = 0
    url: str = ""  # of the page at just this place, if there is one
    status: PageStatus | None = None
    own: int = 0  # that page counts once for each kind
    parent: "Branch | None" = None
    children: list["Branch"] = field(default_factory=list)


class Tree:
    def __init__(self, pages: Iterable[tuple[str, PageStatus]], quoter: Quoter) -> None:
        self._quoter = quoter
        self._kept: list[tuple[int, int, int, int, Branch]] = []
        self._offered = 0
        rows = ((_steps(quoter.secrets.hide(url)), url, status) for url, status in pages)
        self.root = self._grow("", rows, 0)
        # A folder is larger than any of its branches, so it is kept if one of them is.
        for *_, branch in sorted(self._kept, reverse=True):
            if branch.parent and len(branch.parent.children) < MAX_CHILDREN:
                branch.parent.children.append(branch)

    def _grow(self, name: str, rows: Iterator[_Row], level: int) -> Branch:
        branch = Branch(name)
        last: Branch | None = None
        count = 0
        for step, below in groupby(rows, lambda row: row[0][level] if level < len(row[0]) else None):
            if step is None:
                for _, url, status in below:
                    branch.url, branch.status = url, branch.status if branch.status in _BROKEN else status
                    branch.own += 1
                    branch.size += 1
                    branch.broken += status in _BROKEN
                continue
            if last:
                self._offer(last, branch, count)
            last = self._grow(step, below, level + 1)
            count += 1
            branch.size += last.size
            branch.broken += last.broken
        if last and level and last.size == branch.size:  # a folder that holds one thing is joined to it
            last.name = name + last.name
            return last
        if last:
            self._offer(last, branch, count)
        return branch

    def _offer(self, branch: Branch, parent: Branch, rank: int) -> None:
        """Among equals, those that failed win, and then the first few of every folder."""
        branch.parent = parent
        self._offered += 1
        push = heapq.heappush if len(self._kept) < MAX_BRANCHES else heapq.heappushpop
        push(self._kept, (branch.size, branch.broken, -rank, -self._offered, branch))

    def html(self) -> Content:
        return tag("div.tree", self._list(self.root, 0))

    def _list(self, folder: Branch, level: int) -> Content:
        children = sorted(folder.children, key=lambda child: (child.size == child.own, _natural(child.name)))
        unfold = not level and len(children) <= _OPEN_UP_TO
        rest = folder.size - folder.own - sum(child.size for child in children)
        return tag(
            "ul",
            tag("li", self._page(folder, "(this page)")) if folder.own else None,
            (tag("li", self._branch(child, level, unfold=unfold)) for child in children),
            tag("li.note", f"… and {counted(rest, 'more URL')}, not listed") if rest else None,
        )

    def _branch(self, branch: Branch, level: int, *, unfold: bool) -> Content:
        name = shorten(branch.name, 120)
        if branch.size == branch.own:
            return self._page(branch, name)
        broken = tag("small.bad", counted(branch.broken, "problem")) if branch.broken else None
        heading = tag("summary", name, tag("small", f"{branch.size:,}"), broken)
        return tag("details", heading, self._list(branch, level + 1), open=unfold)

    def _page(self, branch: Branch, name: str) -> Content:
        status = "handler error" if branch.status == "raised" else branch.status
        badge = tag("small.bad" if branch.status in _BROKEN else "small", status)
        return [self._quoter.link(branch.url, name), None if status == "handled" else badge]


def _steps(url: str) -> list[str]:
    steps = _STEP.findall(url)
    return steps if len(steps) <= _MAX_LEVELS else [*steps[:_MAX_LEVELS], "".join(steps[_MAX_LEVELS:])]


def _natural(name: str) -> str:
    """Puts page 2 before page 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
