"""The links that a crawl takes from a page."""

from aro.html.document import Node, destinations_of
from aro.html.images import candidate_urls
from aro.html.navigation import NAVIGATING_TAGS
from aro.html.selectors import Selector
from aro.html.xml_tree import attribute_of, is_xml

_RESOURCES = (
    ("[src]", "src"),
    ("[srcset]", "srcset"),
    ("video[poster]", "poster"),
    ("link[rel~=stylesheet i], link[rel~=icon i]", "href"),
)
_LINKS = ", ".join(("a", *NAVIGATING_TAGS))


def link_targets(scope: Node, chosen: Selector | None) -> list[str]:
    """What `chosen` picks, which is the `href` unless it names an attribute. By default, every link."""
    if chosen is None:
        return destinations_of(scope.css(_LINKS))
    return [href for _, href in _targets(scope, chosen)]


def resource_targets(scope: Node) -> list[str]:
    """What a page loads: images, scripts, style sheets and media."""
    found = []
    for css, name in _RESOURCES:
        for element in scope.css(css):
            value = element.attrs.sget(name)
            found += candidate_urls(value) if name == "srcset" else [value]
    return [href for href in found if href and not href.startswith(("data:", "about:"))]


def endorsed_targets(scope: Node, chosen: Selector | None) -> list[str]:
    """`link_targets`, without the links marked `rel=nofollow`."""
    if chosen is None:
        return destinations_of([link for link in scope.css(_LINKS) if _is_endorsed(link)])
    return [href for link, href in _targets(scope, chosen) if link is None or _is_endorsed(link)]


def _targets(scope: Node, chosen: Selector) -> list[tuple[Node | None, str]]:
    if chosen.attribute or chosen.is_computed:
        return [(match.node, match.value) for match in chosen.matches(scope)]
    return [(node, href) for node in chosen.nodes(scope) if (href := _target(node)) is not None]


def _target(node: Node) -> str | None:
    """A text node is itself the address. So is the text of an XML element, such as a sitemap's `loc`."""
    href = attribute_of(node, "href")
    if href is None and (
        node.is_text_node or (is_xml(node) and not any(each.is_element_node for each in node.iter()))
    ):
        return node.text().strip() or None
    return href


def _is_endorsed(link: Node) -> bool:
    return "nofollow" not in (attribute_of(link, "rel") or "").lower().split()


def forbids_following(root: Node, header: str) -> bool:
    """Whether meta robots, or an X-Robots-Tag header, tells all crawlers or aro not to follow links."""
    metas = root.css("meta[name=robots i], meta[name=aro i]")
    for directives in [header, *(meta.attrs.sget("content") for meta in metas)]:
        agent = "aro"
        for directive in directives.lower().split(","):
            name, colon, rest = directive.partition(":")
            if colon and not name.strip().startswith(("max-", "unavailable")):
                agent, name = name.strip(), rest
            if agent == "aro" and {"nofollow", "none"} & set(name.split()):
                return True
    return False
