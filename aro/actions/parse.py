"""Parse, and its qualifiers for a whole page."""

import re

from aro.actions.core import extract
from aro.actions.markup import SELECTOR, link_source, markdown_page, markup
from aro.errors import AroError
from aro.html.element import Element
from aro.http.response import Response
from aro.registry import Registry
from aro.runtime.call import Call
from aro.values import Value, describe, parse_json

registry = Registry()

PAGE = 'Request the <page> from "https://practice.test/books/".\n'
_LINK = r'<([^>]*)>((?:\s*;\s*[^\s;,=]+(?:\s*=\s*(?:"(?:\\.|[^"\\])*"|[^;,]*))?)*)'
_LINK_PARAMETER = r';\s*([^\s;,=]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;,]*))'


@registry.verb("Parse", routes="qualifier", example=PAGE + "Parse the <links: links> from the <page>.")
def parse(value: Value, call: Call) -> Value:
    """Reads HTML text, a response or an element in the way that its qualifier names. Without a qualifier it
    works like Extract."""
    return extract(value, call)


@registry.qualifier("links", example=PAGE + "Parse the <links: links> from the <page>.")
def links(value: Value, call: Call) -> list[str]:
    """The `href` of every link, in order, as the page wrote it."""
    from aro.html.document import hrefs_in

    if isinstance(value, Response):
        return list(link_source(value, call).hrefs)
    return hrefs_in(markup(value, call)[1])


@registry.qualifier(
    "select",
    takes=SELECTOR,
    needs=("with",),
    example=PAGE + 'Parse the <targets: select> from the <page> with "article.book a@href".',
)
def select(value: Value, call: Call) -> list[str]:
    """The text of every match; or with `css@attribute`, that attribute of every match that has it."""
    document, scope = markup(value, call)
    whole = ":scope" if type(value) is Element or document.is_xml else "body"
    written, chosen = call.argument or SELECTOR.convert(whole)
    found: list[str] = chosen.values(scope)
    call.tried(written, bool(found), scope)
    return found


registry.qualifier(
    "text",
    takes=SELECTOR,
    doc="The text of every match of a selector, which is `body` if none is given.",
    example=PAGE + 'Parse the <headings: text> from the <page> with "h1".',
)(select)
registry.verb(
    "ParseHtml",
    routes="qualifier",
    takes=SELECTOR,
    doc="Parse under another name. With no qualifier it reads `text`.",
    example=PAGE + "ParseHtml the <links: links> from the <page>.",
)(select)


@registry.qualifier("content", example=PAGE + "Parse the <main: content> from the <page>.")
def content(value: Value, call: Call) -> dict[str, Value]:
    """`title`, and as `content` the text of the main element: the first `main`, else the first `article`,
    else `body`.
    """
    from aro.html.content import main_text, readable

    document, scope = markup(value, call)
    if type(value) is not Element:
        scope = readable(document).root
    return {"title": document.title, "content": main_text(scope)}


@registry.qualifier("markdown", example=PAGE + "Parse the <main: markdown> from the <page>.")
def markdown(value: Value, call: Call) -> dict[str, Value]:
    """`title`, and the main element (see `content`) as `markdown`. For a response, links are made
    absolute."""
    if type(value) is not Element:
        page = markdown_page(value, call)
        return {"title": page.title, "markdown": page.markdown}
    from aro.html.content import main_element
    from aro.html.markdown import to_markdown

    document, scope = markup(value, call)
    base = document.base if document.url else None
    return {"title": document.title, "markdown": to_markdown(main_element(scope), base)}


@registry.qualifier("page", example=PAGE + "Parse the <whole: page> from the <page>.")
def page(value: Value, call: Call) -> dict[str, Value]:
    """`title`, `markdown` and `links` in one."""
    return {**markdown(value, call), "links": links(value, call)}


@registry.qualifier(
    "json",
    example='Request the <answer> from "https://practice.test/api/books".\n'
    "Parse the <books: json> from the <answer>.",
)
def json(value: Value, call: Call) -> Value:
    """Parses JSON text, or a response's body."""
    if isinstance(value, Response):
        return parse_json(value.trusted().text, f"the body of {value.url}")
    # A JSON body has been read already by the time that it is `<response: body>`.
    return value if type(value) in (dict, list) else parse_json(_text(value))


@registry.qualifier(
    "link-header",
    example='Request the <answer> from "https://practice.test/api/books".\n'
    "Parse the <pages: link-header> from the <answer>.",
)
def link_header(value: Value, call: Call) -> dict[str, str]:
    """The targets of a Link header, or of a response's, by relation: `{ next: URL }`."""
    header = value.fields.get("link", "") if isinstance(value, Response) else _text(value)
    targets = {}
    for target, parameters in re.findall(_LINK, header):
        found = re.findall(_LINK_PARAMETER, parameters)
        relations = next((quoted or bare for name, quoted, bare in found if name.lower() == "rel"), "")
        targets.update(dict.fromkeys(relations.lower().split(), target))
    return targets


def _text(value: Value) -> str:
    if type(value) is Element:
        return value.node.text()
    if type(value) is not str:
        raise AroError(f"expected text or a response, got {describe(value)}")
    return value


def source_text(value: Value) -> str:
    """A text, the exact text of an element, or the body of a response."""
    return value.trusted().markup() if isinstance(value, Response) else _text(value)
