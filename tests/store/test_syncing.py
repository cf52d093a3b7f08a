"""A power cut cannot be staged, so these tests watch the order of the system calls."""

import sys

import pytest

from aro.store.syncing import MAX_PATHS
from tests.support.command import entry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

SPY = """
import os, sys

def note(*words):
    with open(os.environ["CALLS"], "a") as log:
        print(*words, file=log)

def audit(event, arguments):
    if event == "os.rename":
        note("rename", os.path.relpath(arguments[0]), os.path.relpath(arguments[1]))
    elif event == "ctypes.dlsym" and arguments[1] == "syncfs":
        note("syncfs")

def fsync(descriptor, fsync=os.fsync):
    note("fsync", os.path.relpath(os.readlink(f"/proc/self/fd/{descriptor}")))
    fsync(descriptor)

os.fsync = fsync
sys.addaudithook(audit)
"""


@pytest.fixture
def calls(aro, monkeypatch):
    """Gives the calls that commands have made, each as a list of words."""
    monkeypatch.setenv("PYTHONPATH", str(aro.write("spy/sitecustomize.py", SPY).parent), prepend=":")
    monkeypatch.setenv("CALLS", str(aro.write("spy/calls", "")))
    return lambda: [line.split() for line in aro.read("spy/calls").splitlines()]


def assert_synced_around_rename(calls, path):
    (at,) = [at for at, call in enumerate(calls) if call[0] == "rename" and call[2] == path]
    assert ["fsync", calls[at][1]] in calls[:at]
    assert ["fsync", path.rpartition("/")[0] or "."] in calls[at:]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.sqlite"])
def test_exports_and_reports(aro, calls, name):
    script = entry("Store { a: 1 } into the <item-repository>.")
    aro.run(script, "-o", f"new/{name}", "--report", "report.html")
    assert_synced_around_rename(calls(), f"new/{name}")
    assert_synced_around_rename(calls(), "report.html")


def test_fetch(aro, calls, serve):
    aro("fetch", serve({"/": "<p>Hello"}).url, "-o", "page.md")
    assert_synced_around_rename(calls(), "page.md")


def test_a_write_over_an_old_file_is_synced_first_even_after_a_large_crawl(aro, calls, serve):
    count = 3 * MAX_PATHS
    site = serve({f"/{number}": str(number) for number in range(count)})
    for name in ["total.txt", *(f"pages/{number}.txt" for number in range(count))]:
        aro.write(name, "yesterday")
    aro.run(f"""
        (Start: Demo) {{
            Crawl the <Page> from {[f"{site.url}/{number}" for number in range(count)]}.
            Write "today" to "total.txt".
        }}
        (Save: Page Handler) {{ Write "today" to "pages/${{<response: body>}}.txt". }}
    """.replace("'", '"'))  # fmt: skip
    assert {path.read_text() for path in (aro.folder / "pages").iterdir()} == {"today"}
    assert_synced_around_rename(calls(), "total.txt")
    assert sum(call[0] == "fsync" and call[1].endswith(".part") for call in calls()) < MAX_PATHS
