"""What a script writes to pick values from a page: `css`, `css@attribute`, `@attribute` or XPath."""

from functools import lru_cache

from aro.html.selectors.base import Match, Selector
from aro.html.selectors.css import CssSelector
from aro.html.selectors.syntax import is_xpath

__all__ = ["Match", "Selector", "is_xpath", "selector"]


@lru_cache(maxsize=1024)
def selector(spec: str) -> Selector:
    if not is_xpath(spec):
        return CssSelector(spec)
    from aro.html.selectors.xpath import XPathSelector

    return XPathSelector(spec)
