"""The built-in vocabulary. Each module registers its entries just as a plugin does."""

from importlib import import_module

from aro.registry import Registry

_MODULES = """
    core events process testing repositories
    request download forms submit crawl parse records elements article metadata embedded feeds
    compute numbers data lists objects ranges sets strings dates
    files folders
"""


def built_in() -> Registry:
    registry = Registry()
    for name in _MODULES.split():
        registry.include(import_module(f"aro.actions.{name}").registry)
    return registry
