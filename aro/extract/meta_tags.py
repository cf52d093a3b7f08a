"""The places where a page describes itself for machines: `<meta>` tags and JSON-LD."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from aro.extract.json_ld import as_list, entities, types_of
from aro.html.document import Document
from aro.values import Value

# Types that can be what a page is about, as opposed to its publisher, breadcrumbs or pictures.
_WORK = re.compile(r"Article|Posting$|^(?:Recipe|Report|Question|HowTo|Product|ProductGroup|PodcastEpisode)$")
_MOST_HEADLINES = 3
_TAG = re.compile(r"</?(?:a|b|br|div|em|h[1-6]|i|li|ol|p|span|strong|ul)(?:\s[^<>]*)?/?>")


def plain_text(value: str, *, is_address: bool = False) -> str:
    """Templates escape JSON-LD as if it were HTML. In an address, `&copy=1` is no character reference."""
    plain = value.replace("&amp;", "&") if is_address else html.unescape(_TAG.sub(" ", value))
    return " ".join(plain.split())


class MetaTags:
    """Each search gives tidy, non-empty texts, in the order of the names that it is asked for."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def meta(self, *names: str) -> Iterator[str]:
        return filter(None, (" ".join(text.split()) for name in names for text in self._tags.get(name, ())))

    @property
    def is_product(self) -> bool:
        return any(kind.lower() in ("product", "og:product", "product.item") for kind in self.meta("og:type"))

    def of_work(self, *keys: str) -> Iterator[str]:
        """From the JSON-LD of the article, post or product."""
        return self._texts(self._works, keys)

    def of_type(self, suffix: str, *keys: str) -> Iterator[str]:
        """From the JSON-LD objects whose type ends in `suffix`."""
        return self._texts([entity for kind, entity in self._typed if kind.endswith(suffix)], keys)

    def _texts(self, subjects: list[dict[str, Value]], keys: tuple[str, ...]) -> Iterator[str]:
        for key in keys:
            # Later objects of the same kind are other pages' teasers, or replies.
            for value in as_list(next((subject[key] for subject in subjects if subject.get(key)), None)):
                if text := self._text(value, is_address=key == "image"):
                    yield text

    def _text(self, value: Value, *, is_address: bool) -> str | None:
        if type(value) is dict:
            known = self._by_id.get(str(value.get("@id")), {})
            keys = ("url", "contentUrl") if is_address else ("name", "@value")
            value = next((each[key] for each in (value, known) for key in keys if each.get(key)), None)
        return plain_text(value, is_address=is_address) if type(value) is str else None

    @cached_property
    def _tags(self) -> dict[str, list[str]]:
        contents = defaultdict(list)
        for tag in self._document.root.css("meta"):
            attributes = tag.attributes
            for key in ("name", "property", "itemprop", "http-equiv"):
                if name := attributes.get(key):
                    prefix = "itemprop:" if key == "itemprop" else ""
                    contents[prefix + name.strip().lower()].append(attributes.get("content") or "")
        return contents

    @cached_property
    def _typed(self) -> list[tuple[str, dict[str, Value]]]:
        tops = entities(self._document)
        inner = [top["mainEntity"] for top in tops if type(top.get("mainEntity")) is dict]
        return [(kind, entity) for entity in tops + inner for kind in types_of(entity)]

    @cached_property
    def _works(self) -> list[dict[str, Value]]:
        works = [entity for kind, entity in self._typed if _WORK.search(kind)]
        is_listing = len({str(work.get("headline", "")) for work in works}) > _MOST_HEADLINES
        return [] if is_listing else works

    @cached_property
    def _by_id(self) -> dict[str, dict[str, Value]]:
        return {str(entity["@id"]): entity for entity in entities(self._document) if "@id" in entity}
