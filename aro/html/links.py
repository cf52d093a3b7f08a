"""The links that a crawl takes from a page."""

from aro.html.document import Node, destinations_of
from aro.html.navigation import NAVIGATING_TAGS
from aro.html.selectors import Selector, selector

_LINKS = ", ".join(("a", *NAVIGATING_TAGS))


def link_targets(scope: Node, chosen: Selector | None) -> list[str]:
    """What `chosen` picks, which is the `href` unless it names an attribute. By default, every link."""
    if chosen is None:
        return destinations_of(scope.css(_LINKS))
    return (chosen if chosen.attribute else selector(f"{chosen.css}@href")).values(scope)


def endorsed_targets(scope: Node, chosen: Selector | None) -> list[str]:
    """`link_targets`, without the links marked `rel=nofollow`."""
    nodes = chosen.nodes(scope) if chosen else scope.css(_LINKS)
    links = [node for node in nodes if "nofollow" not in node.attrs.sget("rel").lower().split()]
    if chosen is None:
        return destinations_of(links)
    target = selector(f"@{chosen.attribute or 'href'}")
    return [href for link in links if (href := target.first(link)) is not None]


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
