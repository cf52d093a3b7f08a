import json
import random
import signal
import time

import pytest

from tests.support.command import Aro, crawler, entry
from tests.support.server import Reply, links


def files(aro):
    paths = (path for path in aro.folder.rglob("*") if ".aro" not in path.relative_to(aro.folder).parts)
    return {str(path.relative_to(aro.folder)): path.is_file() and path.read_text() for path in paths}


def test_read_and_write_go_by_extension_qualifier_and_options(aro):
    aro.write("in.csv", '\ufeffsep=;\r\nid;note\r\n007;"=a\r\nb"\r\n')
    names = ["csv", "tsv", "json", "jsonl", "yaml", "xml", "toml"]
    statements = f"""
        Read the <rows> from "in.csv".
        for each <name> in {json.dumps(names)} {{
            Write the <rows> to "out/rows.${{name}}".
            Read the <back> from "out/rows.${{name}}".
            Append the <back> to "all.jsonl".
        }}
        Write the <rows: csv> to "rows.data" with {{ delimiter: "|", header: false }}.
        Create the <article> with {{ text: "Hello", title: "T" }}.
        Write the <article: text> to "article.txt".
        Stream the <result> from "in.csv".
    """
    assert aro.value(statements) == ["sep=;", "id;note", '007;"=a', 'b"']
    assert aro.records("all.jsonl") == [{"id": "007", "note": "=a\nb"}] * len(names)
    assert (aro.read("rows.data"), aro.read("article.txt")) == ('007|"\'=a\nb"\r\n', "Hello")
    aro.value(statements, "1", "--raw-csv")
    assert aro.read("rows.data") == '007|"=a\nb"\r\n'


@pytest.mark.parametrize(
    ("statements", "said"),
    [
        ('Parse the <x: markdown> from "<p>a". Write the <x> to "a.md".', "<x: markdown>"),
        ('Write [1] to "a.sql".', "can hold only text"),
        ('Append the <r> to "a.csv" with { a: 1 }.', ".jsonl"),
        ('Stream the <x> from the <url: "https://practice.test/">.', "server-sent events"),
        ('Read the <x> from the <url: "https://practice.test/none">.', "status 404"),
        ('Copy the <file: "none"> to "b".', "no such file"),
        ('Copy the <file: "."> to "b".', "into itself"),
        ('Create the <up> with "." ++ "./x". Move the <up> to "b".', "leaves the folder"),
        ('Append the <r> to "." ++ "./x" with "a".', "leaves the folder"),
        ('Make the <r> at "." ++ "./x".', "leaves the folder"),
    ],
)
def test_refusals_leave_no_file(aro, statements, said):
    assert said in aro.run(entry(statements), code=1).stderr
    assert list(files(aro)) == ["script.aro"]


def test_urls(aro, serve):
    table = Reply("a;b\n1;2", headers={"Content-Type": "text/csv"})
    site = serve({"/t": table, "/p": Reply("a: 1", headers={"Content-Type": "text/plain"}), "/in": "ok"})
    gone = serve()
    gone.close()
    statements = f"""
        Create the <inbox> with "{site.url}/in".
        Read the <table> from the <url: "{site.url}/t"> with {{ headers: {{ X-Key: "k" }} }}.
        Read the <plain> from the <url: "{site.url}/p">.
        Read the <forced: yaml> from the <url: "{site.url}/p">.
        Write the <table> to the <url: inbox>.
        Write the <plain> to the <url: inbox>.
        Write the <table: csv> to the <url: inbox>.
        Probe the <up> from "{site.url}/none".
        Probe the <down> from "{gone.url}/".
    """
    *read, up, down = aro.value(statements, "[<table>, <plain>, <forced>, <up>, <down>]")
    assert read == [[{"a": 1, "b": 2}], "a: 1", {"a": 1}]
    assert site.asked("/t")[0].headers["X-Key"] == "k"
    assert [(sent.method, sent.headers["Content-Type"], sent.body) for sent in site.asked("/in")] == [
        ("POST", "application/json", json.dumps(read[0], indent=2).encode()),
        ("POST", "text/plain; charset=utf-8", b"a: 1"),
        ("POST", "text/csv", b"a,b\r\n1,2\r\n"),
    ]
    assert (up["reachable"], up["status"], up["latency"] > 0) == (True, 404, True)
    assert (down["reachable"], "refused" in down["reason"]) == (False, True)


def test_folders(tmp_path):
    aro, inbox = Aro(tmp_path / "work"), Aro(tmp_path / "inbox")
    for name in ("b.txt", ".a", "deep/c.txt"):
        inbox.write(name, name)
    statements = """
        List the <top> from the <directory: "../inbox">.
        Copy the <directory: "../inbox"> to the <destination: "backup">.
        List the <texts> from "../inbox" matching "*.txt" recursively.
        List the <all: recursively> from "../inbox".
        for each <text> in <texts> { Rename the <text: path> to "done/". }
        Make the <file> at the <path: "new/empty">.
        Mkdir the <folder> at "new/folder".
        Stat the <stat> for the <file: "done/c.txt">.
        Exists the <a> for the <file: "done">.
        Exists the <b> for the <directory: folder>.
        Exists the <c> for "new/empty".
    """
    top, everything, stat, *found = aro.value(statements, "[<top>, <all>, <stat>, <a>, <b>, <c>]")
    assert [item["path"] for item in top] == [str(inbox.folder / name) for name in (".a", "b.txt", "deep")]
    assert [item["isFile"] for item in everything] == [True, True, False, True]
    assert (stat["name"], stat["size"], stat["created"][-1]) == ("c.txt", 10, "Z")
    assert found == [False, True, True]
    assert files(inbox) == {".a": ".a", "deep": False}
    assert aro.read("backup/deep/c.txt") == aro.read("done/c.txt") == "deep/c.txt"


def test_a_handlers_changes_land_with_its_page_or_not_at_all(aro, serve):
    site = serve({"/": links("/throws", "/clashes"), "*": "leaf"})
    aro.write("log.txt", "old\n")
    aro.write("taken/file", "")
    handler = """
        Append the <r> to "log.txt" with "${<event: depth>}\\n".
        Copy the <file: "log.txt"> to "copy.txt".
        Move the <file: "copy.txt"> to "moved/${<event: depth>}.txt".
        Read the <seen> from "moved/${<event: depth>}.txt".
        Exists the <left> for "copy.txt".
        Write "${seen}${left}" to "seen.txt".
        Throw the <Bad> for the <page> when <response: url> contains "throws".
        Append the <r> to "taken" with "x" when <response: url> contains "clashes".
    """
    assert aro.crawl(site, script=crawler(handler), code=3).paths == ["/"]
    found = files(aro)
    assert set(found) == {
        "script.aro",
        "out.jsonl",
        "log.txt",
        "seen.txt",
        "moved",
        "moved/0.txt",
        "taken",
        "taken/file",
    }
    assert (found["log.txt"], found["moved/0.txt"], found["seen.txt"]) == (
        "old\n0\n",
        "old\n0\n",
        "old\n0\nfalse",
    )


APPENDING = """
(Start: Crawler takes <url>) {
    Move the <file: "log.txt"> to "old/log.txt".
    Read the <job> from "job.txt".
    Move the <file: "job.txt"> to "old/".
    Copy the <file: "kept.txt"> to "old/kept.txt".
    Write "new" to "kept.txt".
    Append the <r> to "log.txt" with "${job}\\n".
    Request the <pause> from <url>.
    Crawl the <Page> from <url>.
    Append the <r> to "log.txt" with "between\\n".
    Request the <another> from <url>.
    Crawl the <Other> from <url>.
    Append the <r> to "log.txt" with "end\\n".
    Move the <file: "log.txt"> to "final.txt".
    Request the <last> from <url>.
}
(First: Page Handler) {
    Append the <r> to "log.txt" with "page ${<response: url>}\\n".
    Follow the <Page> from the <response>.
}
(Second: Other Handler) {
    Append the <r> to "log.txt" with "other ${<response: url>}\\n".
    Append the <r> to "more/other.txt" with "${<response: url>}\\n".
    Follow the <Other> from the <response>.
}
"""


def chain(request):
    """One page after another, so that lines come in one order."""
    number = int(request.path[1:] or 0)
    time.sleep(0.02 if number else 0.1)
    return links(f"/{min(number + 1, 15)}")


def prepared(folder):
    aro = Aro(folder)
    for name, content in {
        "script.aro": APPENDING,
        "log.txt": "last time",
        "job.txt": "job",
        "kept.txt": "kept",
    }.items():
        aro.write(name, content)
    return aro


@pytest.mark.parametrize("seed", range(2))
def test_random_kills(tmp_path, serve, seed):
    """Each sitting is killed while it waits for some request, so it is never a finished one."""
    countdown = 0

    def killing(request):
        nonlocal countdown
        countdown -= 1
        if countdown == 0:
            process.kill()
        return chain(request)

    site = serve({"*": killing})
    command = ("run", "script.aro", "--url", site.url)
    whole, chance = prepared(tmp_path / "whole"), random.Random(seed)
    whole(*command)
    assert len(whole.read("final.txt").splitlines()) == 35
    requests = len(site.paths)
    for trial in range(3):
        aro = prepared(tmp_path / str(trial))
        for countdown in (*chance.sample(range(1, requests + 1), 3), 0):  # noqa: B007 (`killing` reads it)
            with aro.start(*command) as process:
                said = process.communicate()[1]
            if process.returncode != -signal.SIGKILL:
                break
        assert process.returncode == 0, said
        assert files(aro) == files(whole)


def test_retry_failed_takes_back_what_came_after_the_crawl(tmp_path, serve):
    site = serve({"/": links("/flaky"), "/flaky": Reply("", 500)})
    command = ("run", "script.aro", "--url", site.url, "--retries", 0)
    aro, whole = prepared(tmp_path / "retried"), prepared(tmp_path / "whole")
    aro(*command, code=3)
    site.pages["/flaky"] = "well again"
    aro(*command, "--retry-failed")
    whole(*command)
    assert files(aro) == files(whole)


@pytest.mark.parametrize(
    ("after", "meddling", "flags", "expected"),
    [
        ("Crawl the <Page> from <url>.", "", (), "mine\n"),
        ("Crawl the <Page> from <url>.", "theirs\n", (), "mine\ntheirs\nmine\n"),
        ("Crawl the <Page> from <url>.", "", ("--fresh",), "mine\nmine\n"),
        ("Store 1 into the <n-repository>.", "", (), "mine\n"),
    ],
)
def test_only_a_run_that_resumes_cuts_and_only_its_own_bytes(aro, serve, after, meddling, flags, expected):
    def kill(request):
        site.pages["/"] = "home"
        process.kill()

    site = serve({"/": kill})
    start = f'Append the <r> to "log.txt" with "mine\\n". Request the <page> from <url>. {after}'
    aro.write("script.aro", f"(Start: Crawler takes <url>) {{ {start} }} (Read: Page Handler) {{ }}")
    command = ("run", "script.aro", "--url", site.url)
    with aro.start(*command) as process:
        process.communicate()
    aro("why", "script.aro", site.url, code=None)
    assert aro.read("log.txt") == "mine\n"
    aro.write("log.txt", "mine\n" + meddling)
    assert ("may be there twice" in aro(*command, *flags).stderr) == bool(meddling)
    assert aro.read("log.txt") == expected


def test_a_null_cannot_leave_a_file_without_a_name(aro):
    script = entry('Create the <title> with null. Write "text" to "out/${<title>}.md".')
    assert "out/.md has an extension, but no name" in aro.run(script, code=1).stderr
