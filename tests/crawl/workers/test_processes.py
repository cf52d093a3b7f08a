"""Workers that crash, hang, or lose their owner."""

import os
import socket
import sys
import time
from pathlib import Path

import pytest

from tests.support.command import crawler
from tests.support.server import links

PLUGIN = """
import os, re, signal, time
from pathlib import Path
from aro import Registry

registry = Registry()


@registry.operation("risk")
def risk(url):
    if url.endswith("/crash") or (url.endswith("/once") and not Path("crashed").exists()):
        Path("crashed").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if "/slow" in url:
        time.sleep(0.7)
    if url.endswith("/hang"):
        Path("pid").write_text(str(os.getpid()))
        Path("pid").rename("hung")
        re.match("(a|aa)+$", "a" * 200 + "!")
"""
SCRIPT = crawler("Compute the <r: risk> from <response: url>.")
INNOCENT = [f"/{number}" for number in range(10)]


@pytest.mark.parametrize("guilty", ["/crash", "/hang"])
def test_a_page_that_keeps_killing_workers_is_failed_by_name_and_alone(aro, serve, guilty):
    site = serve({"/": links(guilty, "/once", *INNOCENT), "*": "leaf"})
    aro.write("risk.py", PLUGIN)
    result = aro.crawl(site, "--plugin", "risk.py", "--workers", 2, "--timeout", 5, script=SCRIPT, code=3)
    assert result.paths == sorted(["/", "/once", *INNOCENT])
    assert f"1  it keeps crashing or hanging workers: {site.url}{guilty}" in result.stderr


def soon(condition):
    return any(condition() or time.sleep(0.05) for _ in range(600))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a stuck child with its parent")
def test_no_worker_outlives_a_killed_owner_even_if_stuck(aro, serve):
    site = serve({"/hang": "leaf"})
    aro.write("risk.py", PLUGIN)
    aro.write("script.aro", SCRIPT)
    with aro.start(
        "run", "script.aro", "--url", f"{site.url}/hang", "--plugin", "risk.py", "--workers", 2
    ) as owner:
        assert soon((aro.folder / "hung").exists)
        workers = Path(f"/proc/{owner.pid}/task/{owner.pid}/children").read_text().split()
        owner.kill()
    assert len(workers) == 2

    def is_gone(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
        except OSError:
            return True

    assert soon(lambda: all(map(is_gone, workers)))


def test_a_batch_can_use_workers(aro, serve):
    site = serve({"*": lambda request: f"<p>Page {request.path}"})
    listed = "\n".join(site.url + path for path in INNOCENT)
    result = aro("batch", "-", "--format", "text", "--workers", 2, input=listed)
    assert [line for line in result.stdout.splitlines() if line.startswith("Page")] == [
        f"Page {n}" for n in INNOCENT
    ]
    assert "Plan:" not in result.stderr


def test_no_worker_is_added_to_a_crawl_that_waits(aro, serve):
    def page(request):
        time.sleep(0.04)
        children.extend(Path(f"/proc/{owner.pid}/task/{owner.pid}/children").read_text().split())
        return "leaf"

    children = []
    site = serve({"/": links(*map(str, range(200))), "*": page})
    aro.write("script.aro", crawler())
    with aro.start("run", "script.aro", "--url", site.url) as owner:
        assert "201 pages" in owner.communicate()[1]
    assert children == []


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs a second core")
def test_a_busy_crawl_adds_workers_unasked(aro, serve):
    def page(request):
        children.update(Path(f"/proc/{owner.pid}/task/{owner.pid}/children").read_text().split())
        return "leaf" if children else "<p>costly</p>" * 30_000

    children = set()
    site = serve({"/": links(*map(str, range(600))), "*": page})
    aro.write("script.aro", crawler("Parse the <all: content> from the <response>."))
    with aro.start("run", "script.aro", "--url", site.url) as owner:
        assert "601 pages" in owner.communicate()[1]
    assert children


def test_an_unreachable_cluster_is_a_clear_error(aro):
    pytest.importorskip("ray")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        result = aro.run(crawler(), "--url", "https://practice.test/", "--cluster", address, code=1)
    assert f"cannot reach a Ray cluster at {address}: Connection refused" in result.stderr


def test_a_worker_that_is_busy_with_many_slow_pages_is_left_alone(aro, serve):
    site = serve({"/": links(*(f"/slow{number}" for number in range(20))), "*": "leaf"})
    aro.write("risk.py", PLUGIN)
    flags = ["--plugin", "risk.py", "--workers", 2, "--timeout", 5, "--concurrency", 20]
    result = aro.crawl(site, *flags, script=SCRIPT)
    assert len(result.paths) == 21
    assert "replaced" not in result.stderr


def test_a_message_that_cannot_be_sent_stops_the_crawl(aro, serve):
    plugin = """
from aro import AroError, Registry

registry = Registry()


@registry.operation("risk")
def risk(url):
    error = AroError("refused")
    error.retry = lambda: None
    raise error
"""
    aro.write("risk.py", plugin)
    result = aro.crawl(serve({"*": "leaf"}), "--plugin", "risk.py", "--workers", 2, script=SCRIPT, code=1)
    assert "a worker failed" in result.stderr
