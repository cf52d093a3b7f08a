import asyncio
import gc
import os
import subprocess
import sys
import threading
import time
from itertools import islice
from pathlib import Path

import pytest

import aro as library
from tests.support.command import crawler, entry
from tests.support.server import Reply, links


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def endless(request):
    return links(f"/{int(request.path[1:] or 0) + 1}")


def leftovers():
    threads = [thread for thread in threading.enumerate() if thread.name.startswith(("aro", "asyncio"))]
    tasks = Path(f"/proc/{os.getpid()}/task").glob("*/children")
    return {*threads, *(child for task in tasks for child in _children(task))}


def _children(task):
    try:
        return task.read_text().split()
    except OSError:  # a server's thread has ended
        return []


def settled(site):
    """The number of requests, once no more come."""
    seen = -1
    while seen != (seen := len(site.paths)):
        assert seen < 5000
        time.sleep(0.7)
    return seen


def test_for_and_async_for_give_what_run_gives(aro, serve):
    site = serve({"/": links("/a", "/gone", "/broken"), "/a": "leaf", "/broken": Reply("", 500)})
    script, flags = aro.write("a.aro", crawler()), {"url": site.url, "retries": 0}
    whole, records = library.run(script, **flags), library.stream(script, **flags)

    async def notebook():
        return list(records), [record async for record in library.stream(script, **flags)]

    assert asyncio.run(notebook()) == (whole.repositories["page"],) * 2
    assert (records.result.verdict, records.result.failures) == ("incomplete", whole.failures)
    assert list(aro.folder.iterdir()) == [script]
    with pytest.raises(library.AroError, match="only once"):
        iter(records)


@pytest.mark.parametrize("workers", [1, 2])
def test_breaking_out_leaves_nothing_running(aro, serve, workers):
    before, thresholds = leftovers(), gc.get_threshold()
    records = library.stream(aro.write("a.aro", crawler()), url=serve({"*": endless}).url, workers=workers)
    for _ in records:
        assert leftovers() - before
        break
    assert leftovers() <= before
    assert gc.get_threshold() == thresholds
    assert records.result.verdict == "stopped"


def test_an_async_loop_stops_at_a_break_and_when_cancelled(aro, serve):
    script, url, before = aro.write("a.aro", crawler()), serve({"*": endless}).url, leftovers()

    async def read(first):
        async for _ in library.stream(script, url=url):
            first.set()

    async def notebook():
        async for _ in library.stream(script, url=url):
            break
        assert leftovers() <= before
        reading = asyncio.create_task(read(first := asyncio.Event()))
        await first.wait()
        reading.cancel()
        await asyncio.wait([reading])
        assert leftovers() <= before

    asyncio.run(notebook())


def test_a_slow_reader_holds_the_crawl_back_and_a_stopped_one_resumes(aro, serve):
    gate = threading.Event()

    def page(request):
        number = int(request.path[1:] or 0)
        if number == 1:
            gate.wait(60)
        return links(f"/{number + 1}") if number < last else "end"

    site, last = serve({"*": page}), 10**9
    script, flags = aro.write("a.aro", crawler()), {"url": site.url, "state": "kept", "o": "out.jsonl"}
    with library.stream(script, **flags) as records:
        next(reading := iter(records))
        gate.set()
        asked = settled(site)
        assert len(list(islice(reading, asked + 1))) == asked + 1
    assert not (aro.folder / "out.jsonl").exists()
    last = len(site.paths) + 5
    resumed = list(library.stream(script, **flags))
    assert len(resumed) == len({record["url"] for record in resumed}) == last + 1
    assert resumed == aro.records()
    assert len(site.asked("/1")) == 1


@pytest.mark.parametrize("wait", ["", "Sleep the <pause> for 1 ms.", 'Request the <page> from "{}".'])
def test_an_entry_set_without_end(aro, serve, wait):
    site = serve({"*": "page"})
    script = entry(f"while true {{ Store {{ n: 1 }} into the <row-repository>. {wait.format(site.url)} }}")
    with library.stream(aro.write("a.aro", script)) as records:
        assert list(islice(reading := iter(records), 3)) == [{"n": 1}] * 3
        assert settled(site) < 500
        assert next(reading) == {"n": 1}


def test_records_that_are_rolled_back_never_come(aro, serve):
    handler = """Store { at: <response: url> } into the <try-repository>.
        Retrieve the <all> from the <try-repository>.
        Log 1 / 0 to the <console> when <response: url> contains "bad"."""
    site = serve({"/": links("/bad", "/good"), "*": "leaf"})
    records = library.stream(aro.write("a.aro", crawler(handler)), "try", url=site.url)
    assert [record["at"] for record in records] == [f"{site.url}/", f"{site.url}/good"]
    assert records.result.errors == 1


def test_a_replaced_record_comes_again_and_a_deleted_one_never(aro):
    steps = """Store [{ id: 1, n: 1 }, { id: 2, n: 1 }] into the <row-repository>.
        Sleep the <pause> for 1 ms.
        Store [{ id: 1, n: 2 }, { id: 2, n: 1 }] into the <row-repository>."""
    found = list(library.stream(aro.write("a.aro", entry(steps))))
    assert found == [{"id": 1, "n": 1}, {"id": 2, "n": 1}, {"id": 1, "n": 2}]
    deleting = entry(f"{steps} Delete the <old> from the <row-repository> where <n> == 1.")
    assert list(library.stream(aro.write("a.aro", deleting))) == [{"id": 1, "n": 2}]


def test_an_error_comes_after_the_records(aro):
    script = aro.write("a.aro", entry("Store 7 into the <row-repository>.\nLog 1 / 0 to the <console>."))
    reading = iter(library.stream(script))
    assert next(reading) == 7
    with pytest.raises(library.AroError, match=r"a\.aro:3:5"):
        next(reading)
    assert list(reading) == []


def test_a_site_that_goes_down_is_no_quiet_end(aro, serve):
    def front(request):
        return Reply("", 500) if len(site.asked("/")) > 1 else links(*(f"/{n}" for n in range(30)))

    site = serve({"/": front, "*": Reply("", 500)})
    with pytest.raises(library.AroError, match="stopped before its end"):
        list(library.stream(aro.write("a.aro", crawler()), url=site.url, retries=0))


@pytest.mark.parametrize(
    ("stored", "wanted", "said"),
    [((), None, "has no Store"), (("a", "b"), None, "Name one"), (("book",), "boko", "Did you mean `book`")],
)
def test_the_repository_is_checked_at_the_call(aro, stored, wanted, said):
    script = entry("".join(f"Store 1 into the <{name}-repository>.\n" for name in stored))
    with pytest.raises(library.AroError, match=said):
        library.stream(aro.write("a.aro", script), wanted)


def test_python_exits_with_a_stream_still_open(aro, serve):
    aro.write("a.aro", crawler())
    code = f"import aro; next(kept := iter(aro.stream('a.aro', url='{serve({'*': endless}).url}')))"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=90)
    assert ended.returncode == 0
    assert "Traceback" not in ended.stderr


def test_a_post_under_way_is_not_sent_again_after_a_break(aro, serve):
    arrived, gate = threading.Event(), threading.Event()

    def order(request):
        arrived.set()
        gate.wait(60)
        return "ordered"

    site = serve({"/order": order, "*": "page"})
    steps = f"""Store 1 into the <row-repository>.
        Request the <receipt> from "{site.url}/order" with {{ method: "POST", body: "one" }}.
        Request the <page> from "{site.url}/after".
        Store 2 into the <row-repository>."""
    script = aro.write("a.aro", entry(steps))
    for _ in library.stream(script, state="kept"):
        assert arrived.wait(60)
        threading.Timer(0.2, gate.set).start()
        break
    assert list(library.stream(script, state="kept")) == [1, 2]
    assert len(site.asked("/order")) == 1
