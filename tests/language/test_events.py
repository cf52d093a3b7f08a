"""Events, observers, actions and the other ways in which feature sets run each other."""

import json

import pytest

from tests.support.command import entry
from tests.support.server import links


def printed(aro, statements, others="", code=0):
    return aro.run(entry(statements) + others, code=code).stdout.splitlines()


def test_payloads_filters_and_guards(aro):
    statements = """
        Create the <u> with "x".
        Emit a <Shown: event> with <u>.
        Emit a <Shown: event> with 1 + 1.
        Emit an <Unheard: event> with 1.
        for each <kind> in ["A", "b", "c"] {
            Emit a <Job: event> with { kind: <kind>, job: { state: "on" } }.
        }
        Emit a <Job: event> with { kind: "a" }.
    """
    handlers = """
        (Show: Shown Handler) { Log <event> to the <console>. }
        (Some: Job Handler<kind:a,b;job.state:ON>) { Log "filter ${<event: kind>}" to the <console>. }
        (Other: Job Handler) when <event: kind> == "c" { Log "guard ${u}" to the <console>. }
    """
    assert printed(aro, statements, handlers) == ["u: x", "data: 2", "filter A", "filter b", "guard x"]


def test_a_handler_s_error_stops_no_one_else_and_sets_the_exit_code(aro):
    handlers = """
        (Bad: Tick Handler) { Throw a <Problem> for "now". }
        (Good: Tick Handler) { Log "good" to the <console>. }
    """
    statements = 'Emit a <Tick: event> with 1. Log "after" to the <console>.'
    assert printed(aro, statements, handlers, code=3) == ["good", "after"]


def test_observers_and_limits(aro):
    statements = """
        Configure the <book-repository: maxSize> with 2.
        Store [{ id: 1, v: 1 }, { id: 1, v: 1 }, { id: 1, v: 2 }, { id: 2, v: 9 }] into the <book-repository>.
        Store { id: 3, v: 1 } into the <book-repository>.
        Delete the <one> from the <book-repository> where <id> is 2.
        Delete the <all> from the <book-repository>.
    """
    observers = """
        (Watch: book-repository Observer) {
            Extract the <id> from the <event: entityId> default "all".
            Log "${<event: changeType>} ${id}" to the <console>.
        }
        (Nines: book-repository Observer<v:9>) { Log "nine" to the <console>. }
        (Gone: book-repository Evicted Handler) { Log "evicted ${<event: evictedItem.v>}" to the <console>. }
    """
    expected = "created 1|updated 1|created 2|nine|created 3|evicted 2|deleted 2|nine|deleted all"
    assert printed(aro, statements, observers) == expected.split("|")


def test_records_expire(aro):
    statements = """
        Configure the <a-repository: ttl> with 0.01.
        Configure the <b-repository: ttl> with 600.
        Store 1 into the <a-repository>. Store 1 into the <b-repository>.
        Sleep the <pause> for 30 ms.
    """
    assert aro.value(statements, "[<a-repository: count>, <b-repository: count>, <pause>]") == [
        0,
        1,
        {"slept": 30},
    ]


def test_actions(aro):
    actions = """
        (Factorial: Action takes <n>) {
            Extract the <n> from the <input: n>.
            Return an <OK: status> with 1 when <n> <= 1.
            Application.Factorial the <rest> from <n> - 1.
            Return an <OK: status> with <n> * <rest: value>.
        }
        (Wrap: Action) { Return a <Created: status> with { inner: { list: [<input: a>, <shared>] } }. }
    """
    statements = """
        Create the <shared> with 2.
        Application.Factorial the <f> from 20.
        Application.Wrap the <w> with { a: 1 }.
        Return an <OK: status> with [<f: value>, <w: status>, <w: inner>].
    """
    assert json.loads(*printed(aro, statements, actions)) == [
        2432902008176640000,
        "Created",
        {"list": [1, 2]},
    ]


def test_a_cycle_of_events_may_go_deep(aro):
    handler = """(Next: Step Handler) {
        Log "done" to the <console> when <event: n> == 900.
        for each <n> in [<event: n> + 1] where <n> <= 900 { Emit a <Step: event> with <n>. }
    }"""
    assert printed(aro, "Emit a <Step: event> with { n: 1 }.", handler) == ["done"]


@pytest.mark.parametrize(
    "again",
    [
        "Emit a <Ping: event> with 1. Emit a <Ping: event> with 2.",
        "Application.Again the <r> with {}.",
        "parallel for each <n> in [1, 2, 3] { Emit a <Ping: event> with <n>. }",
        'Visit the <Ping> from "<p>" with "p".',
    ],
)
def test_runaway_recursion_is_one_clear_error(aro, again):
    said = aro.run(
        entry(again) + f"(Ping: Ping Handler) {{ {again} }} (Again: Action) {{ {again} }}", code=1
    ).stderr
    assert said.count("recurses too deeply") == 1
    assert "Crawl" in said


def test_start_and_end(aro):
    ends = """
        (Application-End: Success) { Log <shutdown: code> to the <console>. }
        (Application-End: Error) { Log <shutdown: error> to the <console>. }
    """
    statements = "Keepalive the <application> for the <events>. Return an <OK: status> with 7."
    assert printed(aro, statements, ends) == ["0", "7"]
    assert printed(aro, 'Throw a <Problem> for "now".', ends, code=1) == ["Problem: now"]


def test_publish_and_require(aro):
    script = entry("""
        Create the <n> with 4.
        Publish as <size> <n>.
        Require the <SHELF> from the <environment>.
        Require the <NOT_SET> from the <environment>.
        Log [<SHELF>, <NOT_SET> exists] to the <console>.
    """)
    script += (
        "(Application-End: Success) { Require the <size> from the <Demo>. Log <size> to the <console>. }"
    )
    assert aro.run(script, env={"SHELF": "top"}).stdout == "[top, false]\n4\n"
    assert (
        "unknown name <size>"
        in aro.run(script.replace("Require the <size> from the <Demo>.", ""), code=2).stderr
    )


def test_metrics(aro):
    statements = """
        for <n> from 0 to 3 { Emit a <Tick: event> with <n>. }
        Log <metrics: short> to the <console>.
        Log the <metrics: table> to the <console>.
    """
    lines = printed(aro, statements, "(Count: Tick Handler) { }")
    assert lines[0].startswith("metrics: 3 executions, 1 featuresets, avg=")
    rows = [[cell.strip() for cell in line.split("|")[1:5]] for line in lines]
    assert ["Count", "3", "3", "0"] in rows
    assert ["TOTAL", "3", "3", "0"] in rows


def test_a_crawler_made_of_events_and_observers(aro, serve):
    site = serve(
        {"/": links("a", "b", "gone"), "/a": "<h1>A</h1>" + links("/", "b#x"), "/b": links("c"), "/c": "C"}
    )
    aro.write(
        "app/openapi.yaml",
        "components: {schemas: {Job: {type: object, required: [url], properties: {url: {type: string}}}}}",
    )
    aro.write(
        "app/main.aro",
        entry("""
            Extract the <flags> from the <parameter>.
            Extract the <start> from the <flags: url>.
            Emit a <Found: event> with { url: <start> }.
            for <pass> from 0 to 1000 {
                Retrieve the <jobs> from the <queue-repository>.
                Delete the <taken> from the <queue-repository>.
                parallel for each <job> in <jobs> with <concurrency: 16> {
                    Emit a <Due: event> with { url: <job> }.
                }
            }
            Keepalive the <application> for the <events>.
            Log <seen-repository: count> to the <console>.
        """),
    )
    aro.write(
        "app/queue.aro",
        """
        (Remember: Found Handler) { Store { id: <event: url> } into the <seen-repository>. }
        (Queue: seen-repository Observer) when <event: changeType> == "created" {
            Store <event: entityId> into the <queue-repository>.
        }
        """,
    )
    aro.write(
        "app/parts/fetch.aro",
        """
        (Fetch: Due Handler) {
            Extract the <job: Job> from the <event>.
            Request the <answer> from the <job: url>.
            Extract the <status> from the <answer: status>.
            match <status> {
                case 200 { ParseHtml the <page: page> from the <answer: body>. }
                otherwise { Return a <Missing: status> for the <job>. }
            }
            Compute the <name: hash> from the <job: url>.
            Write the <page: markdown> to the <file: "out/page.md"> when <job: url> matches /a$/.
            parallel for each <link> in <page: links> {
                Split the <pieces> from the <link> by /#/.
                Extract the <bare: first> from the <pieces>.
                Compute the <url: url-resolve> from <bare> with <job: url>.
                Emit a <Found: event> with <url>.
            }
        }
        """,
    )
    assert aro("run", "app", "--url", f"{site.url}/").stdout == "5\n"
    assert sorted(site.paths) == ["/", "/a", "/b", "/c", "/gone"]
    assert aro.read("out/page.md").startswith("# A")
