"""A request as it is sent: one hop, with all its headers."""

from msgspec import Struct

from aro import urls
from aro.settings import Settings


class PreparedRequest(Struct, frozen=True):
    method: str
    address: str  # resolved, and without a fragment
    fields: dict[str, str]
    body: bytes | None
    settings: Settings
    proxy: str | None = None  # in place of the run's own

    def is_practice(self) -> bool:
        url = self.address
        return "practice.test" in url and f".{urls.hostname(url)}".endswith(".practice.test")

    def wants_cache(self) -> bool:
        return self.settings.cache or self.settings.cache_ttl is not None
