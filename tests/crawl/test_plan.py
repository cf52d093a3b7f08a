"""What the plan decides from a script's statements, and what it says about that."""

import itertools
import threading

import pytest

from tests.support.command import crawler
from tests.support.server import links

READ = "Retrieve the <all> from the <page-repository>."


def plan(result):
    return [line for line in result.stderr.splitlines() if line.startswith("Plan:")]


@pytest.mark.parametrize(
    ("statement", "decision"),
    [
        (READ, "handlers run one at a time, in the main process, because a handler reads a repository"),
        ("Log <event: depth> to the <console>.", "pages are taken level by level, because a handler reads"),
        ('Read the <s> from "script.aro".', "no workers are used, because a handler reads a file"),
    ],
)
def test_a_slow_decision_is_named_with_its_line(aro, serve, statement, decision):
    (line,) = plan(aro.crawl(serve({"/": "home"}), script=crawler(statement)))
    assert decision in line
    assert line.endswith("(script.aro:4)")


@pytest.mark.parametrize(
    "statement",
    ["", "Configure the <timeout> with 30.", "Create the <o> with { a: 1 }. Delete the <a> from <o>."],
)
def test_other_statements_cost_nothing(aro, serve, statement):
    result = aro.run(crawler(statement), "--url", serve({"/": "home"}).url, "-o", "-")
    assert plan(result) == []


def test_a_delete_holds_back_printed_records(aro, serve):
    script = crawler().replace(
        "with {}.", "with {}. Delete the <x> from the <page-repository> where <url> == 1."
    )
    (line,) = plan(aro.run(script, "--url", serve({"/": "home"}).url, "-o", "-"))
    assert "records are printed at the end" in line


def test_a_flag_is_named_only_if_workers_are_wanted(aro, serve):
    site = serve({"/": "home"})
    assert plan(aro.crawl(site, "--record", "a.warc.gz")) == []
    assert plan(aro.crawl(site, "--record", "a.warc.gz", "--workers", 2)) == [
        "Plan: no workers are used, because --record is used"
    ]


@pytest.mark.parametrize(
    "statements",
    [
        READ + ' Request the <r> from "${<response: url>}/api".',
        'Request the <r> to "${<response: url>}/api" with "x". ' + READ,
        'Download the <r> from "${<response: url>}/api" to "files/". ' + READ,
    ],
)
def test_requests_overlap_although_handlers_read_a_repository(aro, serve, statements):
    together = threading.Barrier(4)

    def page(request):
        if request.path.endswith("/api") and request.path != "//api":
            together.wait(30)
        return "text"

    site = serve({"/": links(*"abcdefgh"), "*": page, "//api": "text", "/api": "text"})
    handler = f'Log "top" to the <console>. {statements} Log <page-repository: count> to the <console>.'
    result = aro.crawl(site, script=crawler(handler))
    assert not together.broken
    assert result.stdout.split() == [word for count in range(9) for word in ("top", str(count))]
    assert len(site.paths) == 18


def test_handlers_that_lack_the_same_record_request_it_once(aro, serve):
    site = serve({"/": links(*"abcdefgh"), "*": "text"})
    handler = """
        Retrieve the <known> from the <author-repository>.
        match <known: length> == 0 and <response: url> != <url> { case true {
            Request the <author> from "${url}author".
            Store { name: <author: body> } into the <author-repository>.
        } }
    """
    aro.run(crawler(handler), "--url", site.url + "/", "-o", "author=out.jsonl")
    assert aro.records() == [{"name": "text"}]
    assert len(site.asked("/author")) == 1


@pytest.mark.parametrize(
    "asking",
    [
        'Compute the <pick: random> from 1000000. Request the <reply> from "${url}api/${<pick>}"',
        'Create the <pick> with <page-repository: count> * 0. Request the <reply> from "${url}api/0"',
    ],
)
def test_a_handler_that_starts_again_gets_the_response_to_its_own_request(aro, serve, asking):
    numbers = itertools.count()
    site = serve({"/": links(*"abcdefgh"), "*": lambda request: f"{request.path} {next(numbers)}"})
    handler = f"""{asking}.
        Store {{ pick: <pick>, answer: <reply: body> }} into the <answer-repository>.
        Log <page-repository: count> to the <console>."""
    aro.run(crawler(handler), "--url", site.url + "/", "-o", "answer=out.jsonl")
    answers = [(record["pick"], *record["answer"].split()) for record in aro.records()]
    assert all(path == f"/api/{pick}" for pick, path, _ in answers)
    assert len({number for _, _, number in answers}) == sum("api" in path for path in site.paths) == 9
