"""The built-in vocabulary. Each module registers its entries just as a plugin does."""

from aro.actions import compute, core, crawl, download, files, forms, parse, records, repositories, request
from aro.registry import Registry


def built_in() -> Registry:
    registry = Registry()
    for module in (core, request, download, crawl, parse, records, forms, compute, repositories, files):
        registry.include(module.registry)
    return registry
