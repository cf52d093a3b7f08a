"""Takes the line numbers out of code, so that it is one block that can be copied."""

import re

from turbohtml import Element, Node, Text

from aro.html.content import CODE_WRAPPERS

_NAMED = re.compile(
    r"(?i)(?<!no-)gutter(?!s)|line[-_]*n(?:um|o|r)|\b(?:lnt?|lntd|nums|gl)\b|(?:blob|code|ln)[-_]num"
)
# A highlighter's classes for the numbers that are part of the code.
_LITERAL = re.compile(
    r"(?i)(?<!\S)(?:(?:\w+-)?(?:number|numeric|constant|literal)|m[a-z]?|dv|lit|num|nu0)(?!\S)"
)
_NUMBER = re.compile(r"\s*(\d{1,6})[.:|]?\s*")
_LINE_TAGS = ("div", "li", "p")
_GUTTER_TAGS = ("div", "span", "pre", "code", "ol", "ul", "aside")


def drop_line_numbers(scope: Node) -> bool:
    """Whether there were any. They are known by counting up beside the lines, and seldom by name."""
    found = False
    for table in scope.select("table"):
        found |= _unwrap_table(table)
    for block in scope.select("pre"):
        if block.select_one("pre") is None:
            found |= _drop_gutter(block) | _drop_trailing_gutter(block) | _drop_leading_numbers(block)
    return found


def _unwrap_table(table: Element) -> bool:
    """One row with a cell of all the numbers, or a row for each line."""
    first = table.select_one("td")
    if first is None or not (first.text.strip()[:1].isdigit() or _is_named(first)):
        return False
    if table.select_one("th, td table"):
        return False
    rows = [_elements(row) for row in table.select("tr")]
    if any(len(cells) != 2 for cells in rows):
        return False
    blocks = [code.select("pre") for _, code in rows]
    numbers = " ".join(number.attr("data-line-number") or number.text for number, _ in rows)
    count = _count(numbers)
    is_named = "data-line-number" in first.attrs or _NAMED.search(first.attr("class") or "") is not None
    is_drawn = is_named and all(blocks) and not numbers.strip()  # by a style sheet
    if not (is_drawn or (count and (is_named or all(blocks)))):
        return False
    if len(rows) == 1 and blocks[0]:
        if not is_named and count == 1 and "\n" in _code_text(blocks[0][0]).strip():
            return False  # a numbered example
        content: list[Node] = list(rows[0][1])
    else:
        lines = [_code_text(code).strip("\n") for _, code in rows]
        if len(rows) > 1 and not is_named and any("\n" in line for line in lines):
            return False
        content = [block := Element("pre")]
        block.append(Text("\n".join(lines).replace("\xa0", " ")))
    for node in content:
        node.extract()
    table.clear()
    table.tag = "div"
    table.extend(content)
    return True


def _drop_gutter(block: Element) -> bool:
    """An element of numbers that stands just before the code."""
    holder: Node = block
    before = _previous(holder)
    for _ in range(CODE_WRAPPERS):
        if before is None and holder.parent is not None:
            before = _previous(holder := holder.parent)
    if before is None or before.tag not in _GUTTER_TAGS or not before.text.lstrip()[:1].isdigit():
        return False
    count = _count(before.text)
    is_pair = holder.parent is not None and _previous(before) is None and len(_elements(holder.parent)) == 2
    is_as_long = count > 1 and count == _line_count(block)
    if (count and _is_named(before)) or (is_pair and is_as_long):
        before.extract()
        return True
    return False


def _drop_trailing_gutter(block: Element) -> bool:
    """Numbers after the code may well be its output, so these must be named, and one for each line."""
    after = block.next_sibling
    while after is not None and not isinstance(after, Element):
        after = after.next_sibling
    if after is None or after.tag not in _GUTTER_TAGS or not _is_named(after) or after.select_one("pre"):
        return False
    if after.tag == "pre" or _count(after.text) != _line_count(block):
        return False
    after.extract()
    return True


def _drop_leading_numbers(block: Element) -> bool:
    """An element at the start of each line, or one at the start of the block for all lines."""
    if not block.text.lstrip()[:1].isdigit():
        return False
    inner = block.select("*")
    marks = [each for each in inner if _is_named(each, inside=False) and _count(each.text)]
    if not marks:
        marks = _unnamed_numbers(block, inner)
    if not marks or "".join(block.text.split()) == "".join(marks[0].text.split()):
        return False
    for mark in marks:
        mark.extract()
    return True


def _unnamed_numbers(block: Element, inner: list[Element]) -> list[Element]:
    first = next((each for each in inner if not _elements(each) and _NUMBER.fullmatch(each.text)), None)
    if first is None or _LITERAL.search(first.attr("class") or ""):
        return []
    kind = (first.tag, first.attr("class"), first.attr("style"))
    marks = [each for each in inner if (each.tag, each.attr("class"), each.attr("style")) == kind]
    marks = [each for each in marks if _NUMBER.fullmatch(each.text)]
    lines = _code_text(block).strip("\n").split("\n")
    if not len(marks) == len(lines) == _count(" ".join(mark.text for mark in marks)) > 1:
        return []
    rests = [line.lstrip().removeprefix(mark.text.strip()) for line, mark in zip(lines, marks, strict=True)]
    is_data = not "".join(rests).strip() or all(rest[:1] in ",.;)" for rest in rests)
    starts_lines = all(rest != line.lstrip() for rest, line in zip(rests, lines, strict=True))
    is_only_coloured = not kind[1] and re.fullmatch(r"\s*color:[^;]*;?", kind[2] or "")
    return marks if starts_lines and not (is_data or is_only_coloured) else []


def _count(text: str) -> int:
    """How many numbers the text counts up by one, with or without spaces; 0 if it is anything else."""
    digits = re.sub(r"[\s.:|]+", "", text)
    if not (digits.isascii() and digits.isdigit()):
        return 0
    for width in range(1, min(len(digits), 6) + 1):
        start = number = int(digits[:width])
        at = 0
        while digits.startswith(written := str(number), at):
            at, number = at + len(written), number + 1
        if at == len(digits) and (number - start > 1 or len(text.split()) == 1):
            return number - start
    return 0


def _is_named(element: Element, *, inside: bool = True) -> bool:
    style = (element.attr("style") or "").replace(" ", "")
    if _NAMED.search(element.attr("class") or "") or "user-select:none" in style:
        return True
    if element.attr("aria-hidden") == "true" or "data-line-number" in element.attrs:
        return True
    return inside and any(_is_named(child, inside=False) for child in _elements(element)[:1])


def _line_count(block: Element) -> int:
    return _code_text(block).strip("\n").count("\n") + 1


def _code_text(element: Element) -> str:
    """With a line break for each `<br>`, and after each line that is an element."""
    pieces: list[str] = []
    for node in element.descendants:
        if isinstance(node, Text):
            pieces.append(node.data)
        elif isinstance(node, Element) and pieces:
            starts_line = node.tag in _LINE_TAGS and not pieces[-1].endswith("\n")
            pieces += "\n" * (starts_line or node.tag == "br")
    return "".join(pieces)


def _elements(parent: Node) -> list[Element]:
    return [child for child in parent if isinstance(child, Element)]


def _previous(node: Node) -> Element | None:
    before = node.previous_sibling
    while before is not None and not isinstance(before, Element):
        before = before.previous_sibling
    return before
