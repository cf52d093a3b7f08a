"""An interpreter for declarative crawl scripts in the ARO language."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aro.app.api import run, run_async, stream
    from aro.app.result import Result
    from aro.app.stream import Stream
    from aro.errors import AroError
    from aro.registry import Registry
    from aro.runtime.call import Call

__all__ = ["AroError", "Call", "Registry", "Result", "Stream", "run", "run_async", "stream"]
__version__ = "0.2.0"

_HOMES = {
    "AroError": "errors",
    "Call": "runtime.call",
    "Registry": "registry",
    "Result": "app.result",
    "Stream": "app.stream",
}


def __getattr__(name: str) -> Any:
    """The command imports this package too, and should not pay for what it does not use."""
    if name not in __all__:
        raise AttributeError(f"module 'aro' has no attribute {name!r}")
    with import_module("aro.app.hosting").rare_collections:  # importing makes no garbage
        return getattr(import_module(f"aro.{_HOMES.get(name, 'app.api')}"), name)
