import os
import pkgutil
import tempfile
from contextlib import suppress
from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

from tests.support.command import ROOT, Aro
from tests.support.server import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Tests use none of the user's cache, settings and proxy."""
    cache = tempfile.TemporaryDirectory()
    config.add_cleanup(cache.cleanup)
    os.environ["XDG_CACHE_HOME"] = os.environ["XDG_CONFIG_HOME"] = cache.name
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or "ARO_PRACTICE" in name]:
        del os.environ[name]


def pytest_collection_modifyitems(items):
    """Hypothesis draws on the constants of every loaded module, so the order of tests would change its
    examples.
    """
    if any(hasattr(item.obj, "hypothesis") for item in items):
        for module in pkgutil.walk_packages([str(ROOT / "aro")], "aro."):
            with suppress(ImportError):  # of an extra
                if module.name != "aro.__main__":
                    import_module(module.name)


@pytest.fixture
def aro(tmp_path):
    return Aro(tmp_path)


@pytest.fixture
def serve():
    """Starts loopback servers, and stops them after the test."""
    sites = []

    def start(pages=None, **options):
        sites.append(Site(pages or {}, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
