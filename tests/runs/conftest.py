import pytest

from tests.runs.shop import Shop, Watch


@pytest.fixture
def watching(aro, serve):
    """Opens a shop, and writes the script that watches it."""

    def start(*flags, **options):
        shop = Shop(**options)
        watch = Watch(aro, shop, serve({"*": shop}), *flags)
        watch.edit()
        return watch

    return start


@pytest.fixture
def watch(watching):
    return watching()
