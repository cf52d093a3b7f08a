"""The built-in vocabulary. Each module registers its entries just as a plugin does."""

from aro.actions import compute, core, crawl, files, parse, records, repositories, request
from aro.registry import Registry


def built_in() -> Registry:
    registry = Registry()
    for module in (core, request, crawl, parse, records, compute, repositories, files):
        registry.include(module.registry)
    return registry
