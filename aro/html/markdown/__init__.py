"""HTML to Markdown. turbohtml reads the element's HTML and writes the Markdown.

In between, its copy is reshaped into what Markdown can express. Selectors find the few elements that need it:
turbohtml runs them many times faster than Lexbor, and a walk in Python would cost more than all the rest.
"""

import re
from collections.abc import Iterable
from functools import cached_property

import turbohtml
from turbohtml import Element, Markdown, Text

from aro.html.content import STREAMED, main_of, navigation_in
from aro.html.document import BASE, TITLE, Node, base_url
from aro.html.line_numbers import drop_line_numbers
from aro.html.markdown.cleanup import polish
from aro.html.markdown.inline import bare_emphasis, load_images, spell_notation, split_paragraphs
from aro.html.markdown.tables import fit_table
from aro.html.navigation import NAVIGATING_TAGS, destination
from aro.html.noscript import has_open_iframe, with_iframes_closed
from aro.html.resolving import Resolver
from aro.html.streaming import place_streamed
from aro.html.tags import BLOCKS, TABLE_PARTS, UNSEEN, names
from aro.html.text import NOTATION
from aro.html.turbo import parse_fragment, parse_page

_STYLE = Markdown(tables=Markdown.Tables(header="detect", cell_blocks="text"))
_DROPPED = UNSEEN | names("canvas noscript rp svg")
_DEFINITIONS = names("dd dl dt")
_RESHAPED = _DROPPED | _DEFINITIONS | NOTATION | names("blockquote br button img pre table")
_LANGUAGE = re.compile(
    r"""(?:^|\s) (?: (?:language|lang|highlight-source|highlight)- | brush:\s* | sourceCode\s+ )
    (?! default\b | none\b | sourceCode | number[A-Z] ) ([\w+#.-]+)""",
    re.VERBOSE,
)
_LANGUAGE_ATTRIBUTES = ("data-lang", "data-language", "lang")
# `lang` is meant for human languages, and the commonest of those name no programming language.
_CODE_NAME = re.compile(r"(?!(?:ar|de|en|es|fr|it|ja|ko|nl|pt|ru|zh)\b|..-)[\w+#.-]+")
_PERMALINK_SIGNS = frozenset("¶§#🔗\u200b")
_ADMONITION = "div:is(.admonition, .note, .tip, .important, .caution, .warning)"
# Outside a table, the parser would ignore these tags.
_TABLE_TAGS = TABLE_PARTS - {"td", "th", "caption"}


def to_markdown(node: Node, base: str | None, *, without: Iterable[Node] = ()) -> str:
    """The Markdown for `node`, less the descendants in `without`. With a `base`, targets are absolute."""
    if node.is_document_node or node.tag == "html":
        node = node.css_first("body") or node.parser.create_node("body")
    html = _html(node, list(without))
    copy = parse_fragment(f"<table>{html}" if node.tag in _TABLE_TAGS else html)
    if node.tag == "body":
        _drop_navigation(copy)
    drop_line_numbers(copy)
    return _converted(copy, base)


class MarkdownPage:
    """A whole page in turbohtml's tree. It takes no `Document`, so such a page is parsed only once."""

    def __init__(self, html: str, url: str | None) -> None:
        page = parse_page(html)
        if has_open_iframe(iframe.text for iframe in page.select("iframe")):
            page = parse_page(with_iframes_closed(html))
        self._page = page
        has_templates = page.select_one("template") is not None
        if has_templates or page.select_one(STREAMED) is not None:
            place_streamed(page)
        if has_templates:
            page.remove("template")  # turbohtml would search its content.
        title, base = page.select_one(TITLE), page.select_one(BASE)
        self.title = " ".join(title.text.split()) if title is not None else ""
        self.base = base_url(None if base is None else base.attr("href"), url)
        self._has_url = bool(url)
        # Read now, since converting changes the tree.
        self.hrefs = [link.attr("href") or "" for link in page.select("a[href]")]
        self.destinations = self.hrefs + [
            href
            for css in ("a:not([href])", *NAVIGATING_TAGS)
            for node in page.select(css)
            if (href := destination(node.tag, node.attr))
        ]

    @cached_property
    def markdown(self) -> str:
        """That of the main element."""
        page = self._page
        main = main_of(page.select_one)
        if main is None:
            return ""
        # A document has an index by tag, but any other search walks the whole tree.
        if main.tag == "body":
            _drop_navigation(page)
        drop_line_numbers(page)
        tags = frozenset(tag for tag in _RESHAPED if page.select_one(tag) is not None)
        base = self.base if self._has_url else None
        return _converted(main.extract(), base, tags)


def _converted(copy: Element, base: str | None, tags: frozenset[str] = _RESHAPED) -> str:
    """`tags` has those of `_RESHAPED` that may be in `copy`. The steps for the others are skipped."""
    if "svg" in tags:
        for icon in copy.select("a > svg"):
            icon.replace_with(Element("span"))  # So that its link is not taken for one written empty.
    if dropped := tags & _DROPPED:
        copy.remove(", ".join(dropped))
    if "img" in tags:
        load_images(copy)
    if "blockquote" in tags:
        _drop_spacers(copy)
    if "br" in tags:
        split_paragraphs(copy)
    if tags & NOTATION:
        spell_notation(copy)
    if "button" in tags:
        for button in copy.select("button"):  # a box of its own, though it is inline
            button.insert_before(Text(" "))
            button.insert_after(Text(" "))
    _tidy_links(copy, base, has_images="img" in tags)
    if "pre" in tags:
        _mark_languages(copy)
    _move_links_out_of_code(copy)
    _mark_admonitions(copy)
    if tags & _DEFINITIONS:
        _mark_definitions(copy)
    _join_code_spans(copy)
    if "table" in tags:
        for table in copy.select("table"):
            fit_table(table)
    bare_emphasis(copy)
    return polish(copy.to_markdown(_STYLE))


def _html(node: Node, without: list[Node]) -> str:
    if not without:
        return node.html or ""
    copy = node.clone()
    for twin in _twins(without, node, copy):
        twin.decompose(recursive=False)
    return copy.html or ""


def _twins(nodes: Iterable[Node], original: Node, copy: Node) -> list[Node]:
    """The outermost of `nodes`, in the copy. Only the branches that lead to them are walked."""
    wanted, on_the_way = set(), set()
    for node in nodes:
        wanted.add(node.mem_id)
        above = node.parent
        while above is not None and above.mem_id not in on_the_way:
            on_the_way.add(above.mem_id)
            above = above.parent
    found, pending = [], [(original, copy)]
    while pending:
        parent, parent_twin = pending.pop()
        for child, twin in zip(parent.iter(True), parent_twin.iter(True), strict=True):
            if child.mem_id in wanted:
                found.append(twin)
            elif child.mem_id in on_the_way:
                pending.append((child, twin))
    return found


def _drop_navigation(body: turbohtml.Node) -> None:
    for part in navigation_in(body, turbohtml.Node.select):
        for rule in (
            (part.previous_sibling, part.next_sibling)
            if isinstance(part, Element) and part.tag == "table"
            else ()
        ):
            if isinstance(rule, Element) and rule.tag == "hr":
                rule.extract()
        part.extract()


def _tidy_links(copy: Element, base: str | None, *, has_images: bool) -> None:
    resolver = Resolver(base) if base else None
    targets: dict[str, str] = {}
    for link in copy.select("a[href]"):
        href, text = link.attr("href") or "", link.text
        if text in _PERMALINK_SIGNS and "#" in href:
            link.extract()
        elif (":" in href and href[:11].lower() == "javascript:") or (not text.strip() and _is_icon(link)):
            del link.attrs["href"]
        elif resolver:
            if href not in targets:
                targets[href] = resolver.target(href) or href
            link.attrs["href"] = targets[href]
    if resolver and has_images:
        for image in copy.select("img"):
            source = image.attr("src") or ""
            image.attrs["src"] = resolver.target(source) or source


def _is_icon(link: Element) -> bool:
    """A link that only a style sheet or an icon makes visible would be written as `[](target)`."""
    return _is_blank(link) and bool(len(link) or "class" in link.attrs or "aria-label" in link.attrs)


def _drop_spacers(copy: Element) -> None:
    for wrapper in copy.select("blockquote > div:only-child:empty"):
        if (quotation := wrapper.parent) and _is_blank(quotation):
            quotation.extract()


def _is_blank(node: turbohtml.Node) -> bool:
    return not node.text.strip() and not node.select_one("img")


def _mark_languages(copy: Element) -> None:
    for block in copy.select("pre"):
        if language := _language(block):
            block.attrs["class"] = f"language-{language}"


def _move_links_out_of_code(copy: Element) -> None:
    """A code span cannot hold a link, but a link can hold a code span."""
    for link in copy.select("code > a[href]:only-child:not(pre *)"):
        code = link.parent
        if code and code.text == link.text:
            link.wrap_children(Element("code"))
            code.unwrap()


def _language(block: Element) -> str | None:
    """Highlighters put the language on the code, on the block, or on a wrapper or two around it."""
    near = (block.select_one("code"), block, block.parent, block.parent and block.parent.parent)
    holders = [holder for holder in near if isinstance(holder, Element)]
    for holder in holders:
        if found := _LANGUAGE.search(holder.attr("class") or ""):
            return found[1]
    for holder in holders:
        for attribute in _LANGUAGE_ATTRIBUTES if holder.tag in ("pre", "code") else _LANGUAGE_ATTRIBUTES[:-1]:
            if (name := holder.attr(attribute)) and _CODE_NAME.fullmatch(name):
                return name
    return None


def _join_code_spans(copy: Element) -> None:
    """The backticks of two spans that touch would run together."""
    for span in copy.select("code + code"):
        before = span.previous_sibling
        if isinstance(before, Element) and not span.closest("pre"):
            before.extend(list(span))
            span.extract()


def _mark_admonitions(copy: Element) -> None:
    """A titled note or warning becomes a quotation, which shows where it ends."""
    for box in copy.select(_ADMONITION):
        title = next((child for child in box if isinstance(child, Element)), None)
        if title is not None and title.matches(".admonition-title, .title"):
            box.tag, title.tag = "blockquote", "p"
            _embolden(title)


def _mark_definitions(copy: Element) -> None:
    for terms in copy.select("dl"):
        if _is_outline(terms):
            terms.tag = "ul"
            for part in _children(terms):
                if part.tag == "dd":
                    part.unwrap()
                else:
                    part.tag = "li"
    for term in copy.select("dt"):
        _embolden(term)
    for definition in copy.select("dd"):
        start = _first_content(definition)
        while isinstance(start, Element) and start.tag in ("p", "div"):
            start = _first_content(start)
        if start and not (isinstance(start, Element) and start.tag in BLOCKS):
            start.insert_before(Text(": "))


def _is_outline(terms: Element) -> bool:
    """Whether the list has only terms and lists under them, as a table of contents does."""
    for part in _children(terms):
        start = _first_content(part) if part.tag == "dd" else None
        if part.tag != "dt" and not (isinstance(start, Element) and start.tag == "dl" and len(part) == 1):
            return False
    return bool(terms.select_one("a[href]"))


def _children(element: Element) -> list[Element]:
    return [child for child in element if isinstance(child, Element)]


def _embolden(element: Element) -> None:
    element.strip_tags("b, strong, i, em")
    element.wrap_children(Element("strong"))


def _first_content(element: Element) -> turbohtml.Node | None:
    for child in element:
        if isinstance(child, Element) or (isinstance(child, Text) and child.data.strip()):
            return child
    return None
