import re
import signal
import subprocess

import pytest

from tests.support.command import ROOT

BOOKS = "https://practice.test/books/"
TRANSCRIPTS = re.findall(r"^```repl\n(.*?)^```", (ROOT / "docs/repl.md").read_text(), re.S | re.M)


@pytest.mark.parametrize("transcript", TRANSCRIPTS, ids=range(len(TRANSCRIPTS)))
def test_the_manual(aro, transcript):
    prompted = re.compile(r"^(?:aro> |\.\.\.  )(.*\n)", re.M)
    assert aro("repl", input="".join(prompted.findall(transcript))).stdout == prompted.sub("", transcript)


def test_each_kind_of_entry(aro):
    aro.write("saved page.html", '<h1>Tea</h1><a rel=next href="https://a.test/">on</a><p class=price>$3')
    answers = {
        "h1": '1 match\n   0  "Tea"',
        '".price | number"': "1 match\n   0  3",
        'a[rel="next"]@href': '1 match\n   0  "https://a.test/"',
        "[href]": '1 match\n   0  "on"',
        "h1 + a": '1 match\n   0  "on"',
        "[1, 2][0] + 1": "2",
        "Compute the <n> from 6 * 7 // a comment (": "<n> = 42",
        "Compute the <n> from <n> + 1.": "<n> = 43",
        "Compute the <n> from 1 when <n> > 2": "<n> = 1",
        "n": "No match. For the name, write <n>.",
        'for each <n> in ["("] {\n Log <n> to the <console>.\n}': "(",
        '"(" matches /[(]/': "true",
        'Create the <long> with """\n  a (\n  """': '<long> = "a ("',
        'Parse the <x: select> from <response> with "h1.a"': "<x> = []",
    }
    result = aro("repl", "saved page.html", input="\n".join(answers))
    assert result.stdout.split("\n", 1)[1] == "\n".join(answers.values()) + "\n"
    assert result.stderr == 'No match for "h1.a".\n'


def test_errors_end_nothing(aro):
    mistakes = {
        "7 / 0": "cannot divide by zero",
        "<respons>": "Did you mean <response>?",
        "Comput the <n> from 3": "1 | Comput the <n> from 3\n  | ^^^^^^\n",
        "Compute the <n> from": "found nothing more",
        "//a[@href": "XPath",
        "log 3 to console": "Write `Log`",
        "h1 | numbr": "Did you mean `number`?",
        "open /nope": "HTTP 404",
        "open nothing.html": "no such file",
        "help Prase": "Did you mean `Parse`?",
        "(Adds: Sum Test) { }": "aro test",
    }
    result = aro("repl", BOOKS, input="\n".join([*mistakes, "<response: url>", "quit", "1"]), code=1)
    assert [said for said in mistakes.values() if said not in result.stderr] == []
    assert result.stdout.endswith(f'"{BOOKS}"\n')
    assert "no page to search" in aro("repl", input="h1", code=1).stderr


def test_handlers_come_in_any_order_and_a_crawl_can_be_tried_again(aro):
    crawl = "Crawl the <Listing> from <response: url>"
    read = (
        '(Read: Book Handler) { Parse <t: text> from <response> with "%s". Store <t> into <t-repository>. }'
    )
    entries = [
        '(Pages: Listing Handler) { Follow the <Book> from the <response> with "article.book a". }',
        *(crawl, "1 + 1", read % ".titel", crawl, read % "h1", "clear", crawl),
        'Write the <t-repository> to "titles.json"',
    ]
    result = aro("repl", BOOKS, input="\n".join(entries), code=1)
    assert "error: no `Book Handler`" in result.stderr and "\n2\n" in result.stdout
    assert result.stderr.count("13 pages") == 2 and result.stderr.count("never matched") == 1
    assert "Counting Starlings" in aro.read("titles.json")


def test_pages_cannot_steer_the_terminal_and_secrets_stay_hidden(aro, serve):
    site = serve({"/": "<p title='\x1b]0;x\x07'>\x1b[2J\u009b\u202e sesame-street"})
    entries = [
        *("p", "p@title", "<response: body>", 'Parse the <e: elements> from <response> with "p"', "<e>[0]"),
        *("Extract the <word> from the <env: WORD>", "<e>", "p", "names"),
    ]
    out = aro("repl", site.url, input="\n".join(entries), env={"WORD": "sesame-street"}).stdout
    assert "[2J" in out and not re.search("[\x07\x1b\x9b\u202e]", out)
    assert "•••" in out and "sesame" not in out.partition("<word>")[2]


@pytest.mark.parametrize(
    "endless",
    [
        'Log "go" to <console>. while true { }',
        'Log "go" to <console>. parallel for each <x> in [1, 2] { while true { } }',
        'Log "go" to <console>. Sleep the <pause> for 600 seconds',
        '(Spin: Page Handler) { Log "go" to <console>. while true { } }\n'
        "Crawl the <Page> from <response: url>",
    ],
)
def test_ctrl_c_stops_only_the_statement(aro, endless):
    with aro.start("repl", BOOKS, stdin=subprocess.PIPE) as process:
        try:
            process.stdin.write(f"Store 7 into the <n-repository>\n{endless}\n")
            process.stdin.flush()
            assert "go\n" in iter(process.stdout.readline, "")
            process.send_signal(signal.SIGINT)
            again = (
                "(Spin: Page Handler) { Store 8 into <n-repository>. }\nCrawl the <Page> from <response: url>"
            )
            out, err = process.communicate(again, timeout=60)
        finally:
            process.kill()
    assert out.endswith("<n-repository> = 2 records\n")
    assert err.startswith("\nInterrupted.\nComplete in")


def test_ctrl_c_lets_slow_work_wind_down(aro):
    plugin = """
import asyncio, time, aro
registry = aro.Registry()

@registry.operation("linger")
async def linger(value):
    try:
        print("go", flush=True)
        await asyncio.Event().wait()
    finally:
        time.sleep(0.5)  # as when the machine is busy with something else
        print("wound down")
"""
    with aro.start("repl", "--plugin", aro.write("slow.py", plugin), stdin=subprocess.PIPE) as process:
        try:
            print("Compute the <x: linger> from 1", file=process.stdin, flush=True)
            assert process.stdout.readline() == "go\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=90) == ("wound down\n", "\nInterrupted.\n")
        finally:
            process.kill()


def test_find_gives_a_selector_for_a_text(aro):
    result = aro("repl", BOOKS, input="find Bread Before Dawn\nfind Bred Before Dawn\nfind\n", code=1)
    assert result.stdout.splitlines()[1] == '".book .title"   match 3 of 12'
    assert 'The nearest text is "Bread Before Dawn".' in result.stderr
    assert "find needs a text" in result.stderr
