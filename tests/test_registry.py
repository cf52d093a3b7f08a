"""Every example in the registry runs."""

import pytest

from aro.actions import built_in
from tests.support.command import entry

REGISTRY = built_in()
ENTRIES = {f"{table}-{found.name}": found for table in REGISTRY.tables for found in REGISTRY.entries(table)}


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_is_documented_with_an_example_that_runs(aro, name):
    found = ENTRIES[name]
    assert found.doc
    assert found.name in found.example or found.spelling
    aro.write("script.aro", found.example if found.example.startswith("(") else entry(found.example))
    result = aro("test" if " Test)" in found.example else "run", "script.aro")
    assert "Warning" not in result.stderr
