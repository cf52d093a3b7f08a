"""What version 0.1.0 stored still opens whole. `make_released.py` had it write the archives."""

import shutil
import signal
import subprocess
import sys
import tarfile

import pytest

from tests.runs.make_released import ARCHIVES, FAILED_ITEMS, proxied_watch
from tests.runs.shop import Shop, by_id, path_of
from tests.support.server import Reply

COMMITTED = range(1, 21)  # by the runs that were killed


@pytest.fixture
def released(aro, serve):
    def unpack(name):
        with tarfile.open(ARCHIVES / f"{name}.tar.xz") as archive:
            archive.extraction_filter = lambda member, path: member
            archive.extractall(aro.folder)
        watch = proxied_watch(aro, serve({"*": Shop(members_only=name == "killed")}))
        if name == "killed_beside_previous":
            watch.shop.stock[1] = 99
        return watch

    return unpack


STATES = [
    pytest.param("finished", range(1, 51), id="finished"),
    pytest.param("with_failures", set(range(1, 51)) - set(FAILED_ITEMS), id="with_failures"),
    pytest.param("killed", COMMITTED, id="killed"),
    pytest.param("killed_beside_previous", COMMITTED, id="killed_beside_previous"),
]


@pytest.mark.parametrize(("name", "items"), STATES)
def test_export_and_why(aro, released, name, items):
    watch = released(name)
    assert watch.exported() == watch.expected(items)
    story = aro("why", "script.aro", "http://shop.test/item/12").stdout
    assert "handled" in story
    assert "http://shop.test/page/2" in story


@pytest.mark.parametrize(("name", "items"), STATES)
def test_export_from_a_read_only_disk(aro, released, name, items):
    watch = released(name)
    assert by_id(export_read_only(aro)) == watch.expected(items)


def export_read_only(aro):
    """File modes do not stop root, so the state is mounted read-only."""

    def mounted(*command):
        mount = 'mount --bind .aro .aro && mount -o remount,ro,bind .aro && exec "$@"'
        wrapped = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh", *command]
        return subprocess.run(wrapped, cwd=aro.folder, capture_output=True, text=True, timeout=90)

    if not shutil.which("unshare") or mounted("true").returncode:
        pytest.skip("cannot mount a folder read-only")
    result = mounted(sys.executable, "-m", "aro", "export", "script.aro", "-o", "copy.jsonl")
    assert result.returncode == 0, result.stderr
    return aro.records("copy.jsonl")


@pytest.mark.parametrize("killed", [False, True])
def test_the_current_format_exports_from_a_read_only_disk_too(aro, watch, killed):
    if killed:
        watch.interrupt("/page/3", records=20, by=signal.SIGKILL)
    else:
        watch.run()
    assert by_id(export_read_only(aro)) == watch.expected(COMMITTED if killed else None)


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("finished", ["complete"]),
        ("with_failures", ["incomplete"]),
        ("killed", ["stopped"]),
        ("killed_beside_previous", ["stopped", "complete"]),
    ],
)
def test_runs_lists_them(released, name, verdicts):
    assert list(released(name).runs().values()) == verdicts


@pytest.mark.parametrize("flags", [(), ("--workers", 2)], ids=["alone", "workers"])
def test_a_killed_run_resumes_and_appends_no_line_twice(aro, released, flags):
    watch = released("killed")
    assert aro.read("seen.log").count("\n") > len(COMMITTED)
    watch.verdict(*flags)
    assert watch.items_asked() == list(range(21, 51))
    assert watch.saved() == watch.expected()
    assert sorted(map(int, aro.read("seen.log").split())) == list(range(1, 51))


def test_a_killed_run_resumes_and_is_compared_with_the_previous_one(released):
    watch = released("killed_beside_previous")
    earlier = min(watch.runs())
    watch.verdict()
    assert watch.items_asked() == list(range(21, 51))
    assert watch.saved() == watch.expected()
    assert watch.changes() == {"changed": [1]}
    first, *rest = watch.exported("--run", earlier)
    assert (first["price"], rest) == (11, watch.expected()[1:])


@pytest.mark.parametrize("edit", ["", "// A remark.\n"], ids=["same", "commented"])
def test_failed_pages_are_retried(aro, released, edit):
    watch = released("with_failures")
    aro.write("script.aro", edit + aro.read("script.aro"))
    watch.verdict("--retry-failed")
    assert watch.items_asked() == FAILED_ITEMS
    assert watch.saved() == watch.expected()


def test_a_finished_run_is_what_the_next_is_compared_with(released):
    watch = released("finished")
    del watch.shop.stock[7]
    watch.shop.stock |= {8: 1, 51: 61}
    watch.verdict()
    assert watch.changes() == {"added": [51], "changed": [8], "removed": [7]}
    assert list(watch.runs().values()) == ["complete", "complete"]


@pytest.mark.parametrize("trouble", ["redesign", "refusals"])
def test_a_finished_run_is_the_last_good_one(released, trouble):
    watch = released("finished")
    if trouble == "redesign":
        watch.shop.renamed = {"price"}
    else:
        watch.shop.break_items(Reply("", 403), range(1, 51))
    assert watch.run(code=None).returncode in (1, 4)
    assert watch.saved() == watch.expected()
    assert watch.exported("--run", min(watch.runs())) == watch.expected()


def test_once_skips_what_a_finished_run_handled(released):
    watch = released("finished")
    watch.edit(follow='{ select: "li.item a", once: true }')
    watch.shop.stock[51] = 61
    watch.verdict("--resume")  # a format 1 file is named for the script's text, so an edit needs this
    assert watch.items_asked() == [51]
    assert watch.saved() == watch.expected()


def test_the_cache_is_revalidated(released):
    watch = released("cached")
    watch.verdict("--cache")
    pages = [request for request in watch.site.requests if path_of(request) != "/robots.txt"]
    assert len(pages) == 55
    assert all("If-None-Match" in request.headers for request in pages)
    assert watch.saved() == watch.expected()


def test_the_cache_answers_by_itself(aro, released):
    watch = released("cached")
    (aro.folder / "out.jsonl").unlink()
    watch.verdict("--cache-ttl", 10**10)
    assert watch.site.requests == []
    assert watch.saved() == watch.expected()


def test_a_recording_is_replayed(aro, released):
    watch = released("recorded")
    (aro.folder / "out.jsonl").unlink()
    watch.verdict("--replay", "shop.warc.gz")
    assert watch.site.requests == []
    assert watch.saved() == watch.expected()
