"""Packages that are installed only on request."""

from importlib import import_module
from types import ModuleType

from aro.errors import FatalError


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module, or stop the run with the command that installs its extra."""
    try:
        return import_module(module)
    except ImportError as error:
        hint = f'Install it with: pip install "PATH[{extra}]", where PATH is a wheel or a clone of aro.'
        raise FatalError(f"{purpose} needs the `{extra}` extra ({error})", hint) from None
