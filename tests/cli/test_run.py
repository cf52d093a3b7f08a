import os
import pty
import re
import socket
import threading
import time

import pytest

from tests.support.command import crawler, entry
from tests.support.server import links

HOME = "https://practice.test/"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["scirpt.aro"], "Did you mean script.aro?"),
        ([], "the script is missing"),
        (["script.aro"], "the script needs --url"),
        (["script.aro", "--ulr", HOME], "Did you mean --url?"),
        (["script.aro", "--url"], "--url needs a value"),
        (["x" * 300], "name too long"),
        (["script.aro", "--url", HOME + "\udcff"], "not UTF-8"),
        (["script.aro", HOME], f"--url {HOME}"),
        (["script.aro", "--url", HOME, "--max-page", 1], "Did you mean --max-pages?"),
        (["script.aro", "--url", HOME, "--depth", "deep"], "--depth: expected a whole number"),
        (["script.aro", "--url", HOME, "--depth"], "--depth: it needs a value"),
        (["script.aro", "--url", "practice.test/books"], "Write it in full: https://practice.test/books"),
        (["script.aro", "--url", HOME, "-o", "out.xls"], ".csv"),
        (["script.aro", "--url", HOME, "-o", "script.aro/out.csv"], "is not a folder"),
        (["script.aro", "--url", HOME, "-o", "book=out.csv"], "repository named `book`"),
    ],
)
def test_a_usage_error_is_one_message(aro, arguments, said):
    aro.write("script.aro", crawler())
    result = aro("run", *arguments, code=2)
    assert said in result.stderr
    assert result.stderr.count("error:") == 1
    assert result.stdout == ""


def test_the_output_is_checked_before_the_crawl(aro, serve):
    site = serve({"/": "home"})
    (aro.folder / "out.csv").mkdir()
    aro.run(crawler(), "--url", site.url, "-o", "out.csv", code=2)
    assert site.requests == []


def test_an_unreachable_host_fails_and_keeps_the_earlier_export(aro):
    aro.write("out.jsonl", "precious")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/"
        result = aro.run(crawler(), "--url", url, "--retries", 0, "-o", "out.jsonl", code=1)
    assert f"cannot read {url}: connection refused" in result.stderr
    assert aro.read("out.jsonl") == "precious"


def test_parameters(aro):
    statements = """
        Extract the <n> from the <parameter: n> default 3.
        Extract the <all> from the <parameter>.
        Extract the <absent> from the <all: absent>.
    """
    flags = ["--code", "007", "--v", "3.10", "--rate=1.5", "--on", "--depth", 2, "--below", -4]
    expected = {"code": "007", "v": "3.10", "rate": 1.5, "on": True, "depth": 2, "below": -4}
    assert aro.value(statements, "[<n>, <all>, <absent>]", *flags) == [3, expected, ""]


def test_help_lists_the_flags_of_the_script(aro):
    script = "(Go: Crawler takes <url>) { Extract the <n> from the <parameter: pages> default 3. }"
    lines = [" ".join(line.split()) for line in aro.run(script, "--help").stdout.splitlines()]
    assert {"--url VALUE Required.", "--pages VALUE Default: 3"} <= set(lines)


def test_choosing_the_entry(aro):
    script = "(First one: Demo) { Log 1 to the <console>. } (Second: Demo) { Log 2 to the <console>. }"
    assert '"First one", "Second"' in aro.run(script, code=2).stderr
    assert aro.run(script, "--entry-point", "first-one").stdout == "1\n"
    assert aro.run(script + entry("Log 3 to the <console>.")).stdout == "3\n"


def test_a_script_saved_on_windows_runs_and_leaves_nothing_behind(aro):
    script = "\ufeff" + entry('Log "é" to the <console>.\nReturn an <OK: status> for the <application>.')
    result = aro.run(script.replace("\n", "\r\n"))
    assert (result.stdout, result.stderr) == ("é\n", "")
    assert [path.name for path in aro.folder.iterdir()] == ["script.aro"]


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(aro, serve):
    shown = threading.Event()
    site = serve({"/": links("/slow"), "/slow": lambda request: shown.wait(60) and "leaf"})
    aro.write("script.aro", crawler())
    terminal, ours = pty.openpty()
    with aro.start("run", "script.aro", "--url", site.url, stderr=ours):
        os.close(ours)
        seen = b""
        while "1 page · 1 queued".encode() not in seen:
            more = os.read(terminal, 65536)
            assert more, seen
            seen += more
        shown.set()
    os.close(terminal)
    site.pages["/slow"] = lambda request: time.sleep(0.6) or "leaf"
    assert "queued" not in aro.crawl(site).stderr


def test_a_closed_pipe_ends_the_run_quietly(aro):
    aro.write("script.aro", entry("for <n> from 0 to 1000000 { Log <n> to the <console>. }"))
    with aro.start("run", "script.aro") as process:
        assert process.stdout.readline() == "0\n"
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_run_that_gets_nowhere_costs_no_records(aro, serve):
    site = serve({"/": "home"})
    aro.crawl(site)
    aro.run(crawler(), "--url", "no-scheme.test", code=2)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    assert "--ignore-robots" in aro.crawl(site, code=1).stderr
    aro("export", "script.aro", "-o", "kept.jsonl")
    assert aro.records("kept.jsonl") == [{"url": f"{site.url}/"}]
    aro.crawl(site, "--ignore-robots")
    verdicts = re.findall(r"complete|stopped", aro("runs", "script.aro").stdout)
    assert verdicts == ["complete", "stopped", "stopped", "complete"]


def test_a_handler_that_nothing_runs_is_pointed_out(aro):
    assert "nothing runs the `Book Handler`" in aro.run(entry("") + "(Read: Book Handler) { }").stderr
