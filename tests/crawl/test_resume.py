"""Whatever stops a run, the same command ends with what an uninterrupted run gives."""

import random
import resource
import signal
import sqlite3
import stat
import threading
import time
from contextlib import closing

import pytest

from tests.support.command import Aro, crawler
from tests.support.server import Reply, links, redirect

TWO_CRAWLS = """
(Start: Crawler takes <url>) {
    Delete the <nothing> from the <row-repository>.
    Store [{ note: "before" }, { id: "stage", at: 0 }, { note: "doomed" }] into the <row-repository>.
    Store { count: <row-repository: count> } into the <row-repository>.
    Crawl the <Page> from <url>.

    Retrieve the <stage> from the <row-repository> where <id> is "stage".
    Delete the <doomed> from the <row-repository> where <note> is "doomed".
    Retrieve the <named> from the <row-repository> where <name> != "".
    Compute the <between: length> from <named>.
    Store [{ between: <between> }, { id: "stage", at: <stage: at> + 1 }] into the <row-repository>.
    Write <between> to "files/between.txt".
    Crawl the <Other> from "${url}/1".

    Store { after: <row-repository: count>, between: <between>, was: <stage: at> } into the <row-repository>.
}

(First: Page Handler) {
    Compute the <name: hash> from <response: url>.
    Write <response: body> to "files/${name}.html".
    Store { page: <response: url> } into the <row-repository>.
    Attach { name: <name> } to the <row-repository> with { by: "page" }.
    Follow the <Page> from the <response>.
}

(Second: Other Handler) {
    Store { other: <response: url> } into the <row-repository>.
    Follow the <Other> from the <response>.
}

(Broken: CrawlFailure Handler) {
    Store { broken: <event: url> } into the <row-repository>.
}
"""


def tree(size, pause):
    def page(request):
        time.sleep(pause)
        if request.path.startswith("/moved"):
            return redirect(request.path.removeprefix("/moved"))
        number = int(request.path[1:] or 1)
        if number > size:
            return Reply("", 404)
        return links(f"/{number * 2}", f"/moved/{number * 2 + 1}", f"/{number // 3 + 1}")

    return {"*": page}


def outcome(aro):
    files = {path.name: path.read_bytes() for path in (aro.folder / "files").iterdir()}
    return (
        sorted(aro.read("out.jsonl").splitlines()),
        files,
        sorted(path.name for path in aro.folder.iterdir()),
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_hundred_random_kills(tmp_path, serve, seed):
    site = serve(tree(60, 0.01))
    command = ("run", "script.aro", "--url", site.url, "-o", "out.jsonl")
    chance, kills, resumed = random.Random(seed), 0, 0

    def folder(name):
        aro = Aro(tmp_path / name)
        aro.write("script.aro", TWO_CRAWLS)
        return aro

    whole = folder("whole")
    started = time.monotonic()
    whole(*command)
    seconds = time.monotonic() - started
    while kills < 25 or not resumed:
        aro = folder(f"after-{kills}-{chance.random()}")
        while True:
            with aro.start(*command) as process:
                killer = threading.Timer(chance.uniform(0.1, 1) * seconds, process.kill)
                if kills < 25 or not resumed:
                    killer.start()
                said = process.communicate()[1]
                killer.cancel()
            resumed += "Resuming" in said
            # The machine's speed changes, so the kills follow it: a few for each run that ends.
            if process.returncode != -signal.SIGKILL:
                seconds *= 0.7
                break
            seconds *= 1.1
            kills += 1
        assert process.returncode == 0, said
        assert outcome(aro) == outcome(whole)
    assert resumed


class Paused:
    """A crawl of / and /a that is waiting for /stall, with the first two committed."""

    def __init__(self, aro, serve, home=None):
        self.release, reached = threading.Event(), threading.Event()

        def stall(request):
            reached.set()
            self.release.wait(600)
            return "leaf"

        self.site = serve({"/": home or links("/a"), "/a": links("/stall"), "/stall": stall})
        aro.write("script.aro", crawler())
        self.process = aro.start("run", "script.aro", "--url", self.site.url + "/", "--timeout", 600)
        assert reached.wait(30)
        while "depth 1: handled" not in aro("why", "script.aro", f"{self.site.url}/a", code=None).stdout:
            assert self.process.poll() is None

    def stop(self, number=signal.SIGKILL):
        self.process.send_signal(number)
        said = self.process.communicate(timeout=20)[1]
        self.release.set()
        return said


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_and_says_how_to_resume(aro, serve, number):
    paused = Paused(aro, serve)
    assert "Run the same command to resume" in paused.stop(number)
    assert paused.process.returncode == 130
    assert aro.crawl(paused.site, "--delay", 0.01).paths == ["/", "/a", "/stall"]
    assert len(paused.site.asked("/a")) == 1


def test_while_a_run_goes_a_second_is_refused_but_its_records_can_be_read(aro, serve):
    paused = Paused(aro, serve)
    assert "another run is already using" in aro.crawl(paused.site, "--fresh", code=2).stderr
    assert "unfinished" in aro("export", "script.aro", "-o", "out.jsonl").stderr
    assert len(aro.records()) == 2
    state = [aro.folder / ".aro", *(aro.folder / ".aro").glob("script-*")]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in state} == {0}
    paused.stop()


def test_only_fresh_discards_an_unfinished_run(aro, serve):
    paused = Paused(aro, serve)
    paused.stop()
    assert "The unfinished run 1 is kept" in aro.crawl(paused.site, "--depth", 0).stderr
    assert "Resuming" in aro.crawl(paused.site).stderr
    assert "Resuming" not in aro.crawl(paused.site).stderr
    assert "as --fresh asks" in aro.crawl(paused.site, "--fresh").stderr


def test_a_run_that_stopped_before_its_crawl_is_not_called_finished(aro, serve):
    site = serve({"/": "home", "/first": lambda request: process.kill()})
    script = crawler().replace("{ Crawl", '{ Request the <_first> from "${url}first". Crawl')
    aro.write("script.aro", script)
    process = aro.start("run", "script.aro", "--url", site.url + "/")
    process.communicate()
    site.pages["/first"] = "fine"
    assert "Resuming the unfinished run" in aro.crawl(site, script=script).stderr


def test_cookies_outlive_a_crash(aro, serve):
    paused = Paused(aro, serve, Reply(links("/a"), headers={"Set-Cookie": "s=1"}))
    paused.stop()
    aro.crawl(paused.site)
    assert [request.headers["Cookie"] for request in paused.site.asked("/stall")] == ["s=1", "s=1"]


def test_a_resumed_entry_set_downloads_and_posts_nothing_again(aro, serve):
    site = serve({"/": links("/gone"), "*": "text", "/gone": Reply("", 404)})
    script = """
        (Start: Crawler takes <url>) {
            for each <n> in [1, 2] { Request the <_order> to "${url}order?key=k" with "x". }
            Download the <file> from "${url}log.txt" to "files/".
            Append the <line> to <file: path> with " and more".
            Crawl the <Page> from <url>.
            Store the <file> into the <page-repository>.
        }
        (Go on: Page Handler) { Follow the <Page> from the <response>. }
    """
    assert "sent again" not in aro.crawl(site, script=script).stderr
    first = outcome(aro)
    said = aro.crawl(site, "--retry-failed", script=script).stderr
    assert "sent again" not in said
    assert len(site.asked("/order?key=k")) == 2
    assert outcome(aro) == first
    assert len(site.asked("/log.txt")) == 1


def test_a_full_disk_stops_cleanly_and_the_run_resumes(aro, serve):
    site = serve({"/": links(*map(str, range(60))), "*": lambda request: time.sleep(0.03) or "x" * 20_000})
    script = crawler(follow="Follow the <Page> from <response>. Store <response> into the <body-repository>.")
    command = (script, "--url", site.url, "-o", "page=out.jsonl")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    assert "the same command to resume" in aro.run(*command, code=1, preexec_fn=small_disk).stderr
    assert "Resuming" in aro.run(*command).stderr
    assert len({record["url"] for record in aro.records()}) == len(aro.records()) == 61


def test_retry_failed(aro, serve):
    site = serve({"/": links("/flaky", "/gone"), "/flaky": Reply("", 500), "/behind": "leaf"})
    script = """
        (Start: Crawler takes <url>) {
            Crawl the <Page> from <url>.
            Store { url: "total ${<page-repository: count>}" } into the <page-repository>.
        }
        (Save: Page Handler) {
            Store { url: <response: url> } into the <page-repository>.
            Follow the <Page> from the <response>.
        }
        (Broken: CrawlFailure Handler) {
            Store { url: "${<event: url>} ${<event: status>}" } into the <page-repository>.
        }
    """
    assert "no earlier run" in aro.crawl(site, "--retry-failed", script=script, code=2).stderr
    assert aro.crawl(site, "--retries", 0, script=script).paths == ["/", "/flaky 500", "/gone 404", "total 3"]
    site.pages["/flaky"] = links("/behind")
    result = aro.crawl(site, "--retry-failed", script=script)
    assert result.paths == ["/", "/behind", "/flaky", "/gone 404", "total 4"]
    assert "Trying 2 failed pages again" in result.stderr
    assert len(site.asked("/")) == 1


def test_why(aro, serve):
    site = serve({"/": links("/a"), "/a": links("/gone", "/old"), "/old": redirect("/")})
    aro.crawl(site)
    assert aro("why", "script.aro", f"{site.url}/gone#top").stdout.splitlines()[1:] == [
        "  as Page, at depth 2: failed: HTTP 404",
        f"  linked from {site.url}/a",
        f"  which was linked from {site.url}/",
    ]
    assert f"redirected to {site.url}/" in aro("why", "script.aro", f"{site.url}/old").stdout
    assert "never seen" in aro("why", "script.aro", f"{site.url}/other").stdout


def test_a_state_file_that_cannot_be_read_is_named_and_left_alone(aro, serve):
    site = serve({"/": "home"})
    aro.crawl(site)
    (path,) = (aro.folder / ".aro").glob("*.sqlite")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer aro" in aro.crawl(site, code=2).stderr
    path.write_bytes(b"no database" * 100)
    assert "damaged" in aro.crawl(site, code=2).stderr
    assert aro.crawl(site, "--fresh").paths == ["/"]


def test_a_later_start_page_is_sent_no_referer(aro, serve):
    site = serve({"/": links("/a"), "*": "."})
    script = """
        (Start: Crawler takes <url>) { Crawl the <Page> from <url>. Crawl the <Page> from "${url}/b". }
        (Read: Page Handler) { Follow the <Page> from the <response>. }
    """
    aro.run(script, "--url", site.url)
    referers = {request.path: request.headers.get("Referer") for request in site.requests}
    assert (referers["/a"], referers["/b"]) == (f"{site.url}/", None)
