"""An article as a TEI P5 document."""

from markdown_it import MarkdownIt
from markdown_it.token import Token

from aro.extract.article import Article
from aro.files.formats.xml import escaped

_NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'
_TAGS = {
    "paragraph": "p",
    "bullet_list": 'list rend="bulleted"',
    "ordered_list": 'list rend="numbered"',
    "list_item": "item",
    "blockquote": "quote",
    "table": "table",
    "tr": "row",
    "th": 'cell role="label"',
    "td": "cell",
    "em": 'hi rend="italic"',
    "strong": 'hi rend="bold"',
    "s": "del",
    "link": "ref",
    # TEI allows <head> only at the top of a division, and pages put headings anywhere.
    "heading": "ab",
}


def _header(title: str, source: str, more_title: str = "", profile: str = "") -> str:
    return (
        f"<teiHeader><fileDesc><titleStmt><title>{escaped(title)}</title>{more_title}</titleStmt>"
        "<publicationStmt><p>Taken from the web with aro.</p></publicationStmt>"
        f"<sourceDesc><bibl>{source}</bibl></sourceDesc></fileDesc>{profile}</teiHeader>"
    )


CORPUS_START = f"<teiCorpus {_NAMESPACE}>\n{_header('Web pages', '')}"


def tei(article: Article) -> str:
    def filled(form: str, name: str) -> str:
        value = article.field(name)
        return "".join(
            form.format(escaped(item)) for item in (value if type(value) is list else [value]) if item
        )

    source = filled("<publisher>{}</publisher>", "site_name") + filled("<date>{}</date>", "published_date")
    source += filled('<ptr target="{}"/>', "url") + filled('<idno type="simhash">{}</idno>', "fingerprint")
    terms = filled("<term>{}</term>", "keywords") + filled('<term type="category">{}</term>', "categories")
    profile = filled("<abstract><p>{}</p></abstract>", "description")
    profile += filled('<langUsage><language ident="{}"/></langUsage>', "language")
    profile += terms and f"<textClass><keywords>{terms}</keywords></textClass>"
    header = _header(
        article.field("title") or "",
        source,
        filled("<author>{}</author>", "author"),
        f"<profileDesc>{profile}</profileDesc>",
    )
    tokens = (
        MarkdownIt("commonmark", {"maxNesting": 200})
        .enable(["table", "strikethrough"])
        .parse(article.field("markdown"))
    )
    return (
        f"<TEI {_NAMESPACE}>\n{header}\n<text><body>\n{''.join(map(_markup, tokens))}</body></text>\n</TEI>"
    )


def _markup(token: Token) -> str:
    kind, _, edge = token.type.rpartition("_")
    if edge in ("open", "close"):
        if kind not in _TAGS or token.hidden:
            return ""
        if edge == "close":
            return f"</{_TAGS[kind].partition(' ')[0]}>" + "\n" * token.block
        extra = {
            "link": f' target="{escaped(str(token.attrGet("href")))}"',
            "heading": f' type="head" rend="{token.tag}"',
        }
        return f"<{_TAGS[kind]}{extra.get(kind, '')}>"
    match token.type:
        case "inline":
            return "".join(map(_markup, token.children or ()))
        case "image":
            return f'<graphic url="{escaped(str(token.attrGet("src")))}"/>'
        case "fence" | "code_block":
            return f'<ab type="code" xml:space="preserve">{escaped(token.content)}</ab>\n'
        case "code_inline":
            return f"<code>{escaped(token.content)}</code>"
        case "hardbreak":
            return "<lb/>"
        case "softbreak":
            return " "
        case "html_inline":
            return "<lb/>" if token.content.startswith("<br") else ""
    return escaped(token.content)
