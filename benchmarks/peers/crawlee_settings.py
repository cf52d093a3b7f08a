"""The settings that make any Crawlee crawler fastest."""

from typing import Any

from crawlee import ConcurrencySettings
from crawlee.storage_clients import MemoryStorageClient


def tuned(concurrency: int) -> dict[str, Any]:
    return {
        "storage_client": MemoryStorageClient(),
        "concurrency_settings": ConcurrencySettings(
            min_concurrency=concurrency, desired_concurrency=concurrency, max_concurrency=concurrency
        ),
        "use_session_pool": False,
        "retry_on_blocked": False,
        "configure_logging": False,
    }
