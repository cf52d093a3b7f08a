"""A power cut cannot be staged, so these tests watch the order of the system calls."""

import os
import sys

import pytest

from aro.files.syncing import MAX_PATHS
from tests.support.command import entry
from tests.support.server import Reply

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

SPY = """
import os, sqlite3, sys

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

def connect(*arguments, connect=sqlite3.connect, **options):
    database = connect(*arguments, **options)
    database.set_trace_callback(lambda statement: statement == "COMMIT" and note("commit"))
    return database

os.fsync, sqlite3.connect = fsync, connect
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
    assert calls().count(["syncfs"]) <= calls().count(["commit"])


def test_a_crawl_syncs_its_files_and_its_recording_before_each_commit(aro, calls, serve):
    site = serve({f"/{number}": str(number) for number in range(4)})
    script = f"""
        (Start: Demo) {{ Crawl the <Page> from {[f"{site.url}/{number}" for number in range(4)]}. }}
        (Save: Page Handler) {{
            Write "text" to "pages/${{<response: body>}}.txt".
            Download the <file> from the <response> to "pages/${{<response: body>}}.html".
        }}"""
    aro.run(script.replace("'", '"'), "--delay", 0.2, "--record", "site.warc.gz")
    unsynced, commits_with_pages, has_pages = set(), 0, False
    for call in calls():
        if call[0] == "rename" and call[2].startswith("pages/"):
            unsynced |= {call[2], "pages", "site.warc.gz"}
            has_pages = True
        elif call[0] == "fsync":
            unsynced.discard(call[1])
        elif call == ["commit"]:
            assert not unsynced
            commits_with_pages, has_pages = commits_with_pages + has_pages, False
    assert commits_with_pages


def test_the_recording_of_a_fetch(aro, calls, serve):
    aro("fetch", serve({"/": "<p>Hello"}).url, "--record", "site.warc.gz")
    assert ["fsync", "site.warc.gz"] in calls()


def test_a_few_files_are_synced_one_by_one_after_their_last_change(aro, calls, serve):
    site = serve({"/a.txt": Reply("text", headers={"Content-Type": "text/plain"})})
    aro.write("moved.txt", "text")
    statements = f"""
        Write "text" to "new/written.txt".
        Append the <line> to "new/appended.txt" with "text".
        Copy the <file: "new/written.txt"> to the <destination: "new/copied.txt">.
        Download the <first> from "{site.url}/a.txt" to "new/".
        Download the <second> from "{site.url}/a.txt" to "new/named.txt".
        Move the <file: "moved.txt"> to the <destination: "new/">.
    """
    aro.run(entry(statements))
    renamed = {call[2]: at for at, call in enumerate(calls()) if call[0] == "rename"}
    for name in ["written", "appended", "copied", "a", "named", "moved"]:
        later = calls()[renamed.get(path := f"new/{name}.txt", 0) :]
        assert {call[1] for call in later if call[0] == "fsync"} >= {".", "new", path}
        assert calls().count(["fsync", path]) == 1
    assert ["syncfs"] not in calls()


def test_files_in_a_moved_folder_are_synced(aro, calls):
    aro.run(entry('Write "text" to "old/a.txt". Move the <file: "old"> to the <destination: "new">.'))
    assert ["syncfs"] in calls()[calls().index(["rename", "old", "new"]) :]


@pytest.mark.parametrize("place", ["files/", "files/a.txt"])
def test_a_download_over_an_old_copy_is_synced_first(aro, calls, serve, place):
    site = serve({"/a.txt": Reply("text", headers={"Content-Type": "text/plain"})})
    script = entry(f'Download the <file> from "{site.url}/a.txt" to "{place}".')
    aro.run(script)
    if place.endswith("/") and not os.listxattr(aro.folder / "files/a.txt"):
        pytest.skip("this disk keeps no extended attributes, so the old copy is never replaced")
    earlier = len(calls())
    aro.run(script)
    assert_synced_around_rename(calls()[earlier:], "files/a.txt")
