"""Loops, folders of scripts, tests, and scripts that should get an error and not a crash."""

import asyncio
import io
import threading
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aro.actions import built_in
from aro.app.load import Loaded
from aro.app.services import build_run
from aro.check import check
from aro.errors import AroError, Source
from aro.program import Program
from aro.runtime.console import Console
from aro.store.state import State
from aro.syntax import parse
from tests.support.command import entry


def test_ranges_while_break_and_pipelines(aro):
    statements = """
        Create the <seen> with "".
        for <i> from 0 to 9 { break when <i> == 3. Update the <seen> with <seen> ++ <i>. }
        for <i> from 5 to 2 { Update the <seen> with "backwards". }
        Create the <word> with "a".
        while true {
            Compute the <n: length> from <word>.
            break when <n> == 3.
            Create the <word> with <word> ++ "b".
        }
        Compute the <a> from 2 |> Compute the <b> from <a> * 4.
        Update the <o: inner.k> with <b>.
    """
    assert aro.value(statements, "[<seen>, <word>, <o>]") == ["012", "abb", {"inner": {"k": 8}}]


def test_parallel_passes_really_overlap_up_to_their_limit(aro, serve):
    three = threading.Barrier(3, timeout=60)
    site = serve({"*": lambda request: str(three.wait())})
    statements = f"""
        parallel for each <n> at <i> in [1, 2, 3, 4, 5, 6, 7] with <concurrency: 3> where <i> > 0 {{
            Request the <r> from "{site.url}/${{n}}".
            Store <n> into the <done-repository>.
        }}
    """
    assert aro.value(statements, "<done-repository: count>") == 6
    assert site.busiest == 3


def test_an_error_in_one_pass_fails_the_parallel_loop(aro):
    script = entry(
        "parallel for each <n> in [60, 0] { Sleep the <z> for <n>. Compute the <x> from 1 / <n>. }"
    )
    assert "divide by zero" in aro.run(script, code=1).stderr


def test_folders_imports_and_seeds(aro):
    main = "Application.Greet the <r> with {}. Retrieve the <shops> from the <shop-repository>."
    aro.write("app/main.aro", "import ../library\n" + entry(f"{main} Return an <OK: status> with <shops>."))
    aro.write("app/shop.store", "- id: 1\n  code: 007\n")
    aro.write("app/.hidden/broken.aro", "not a script")
    aro.write(
        "library/greet.aro", 'import ../app\n(Greet: Action) { Log "hi" to the <console>. }' + entry("")
    )
    assert aro("run", "app").stdout == 'hi\n[{"id":1,"code":"007"}]\n'
    (aro.folder / "app/shop.store").chmod(0o666)
    assert "chmod o-w" in aro("run", "app", code=2).stderr
    assert "no script to import at nowhere" in aro.run("import nowhere\n" + entry(""), code=2).stderr


def test_what_is_left_out_is_refused_by_name(aro):
    script = entry("""
        Start the <http-server> with <contract>.
        Notify the <reader> with "hello".
        Accept the <transition: new_to_done> on <job: state>.
        Create the <r: recurrence> with "every week".
        Write the <r: sql> to "out.sql".
        Log <metrics: prometheus> to the <console>.
        Log <template> to the <console>.
    """)
    assert aro.run(script + "(Keys: KeyPress Handler) { }", code=2).stderr.count("aro leaves them out") == 8


def test_aro_test(aro):
    script = """
        (Add up: Sums) { Store 1 into the <a-repository>. Return an <OK: status> with { sum: <a> + 0.2 }. }
        (adds: Sums Test) {
            Given the <a> with 0.1. When the <sum> from the <add-up>. Then the <sum> with 0.3.
        }
        (starts empty: Sums Test) { Assert the <a-repository: count> with 0. }
        (types count: Sums Test) { Given the <n> with 1. Then the <n> with "1". }
        (breaks: Sums Tests) { Given the <n> with 1 / 0. }
    """
    aro.write("script.aro", script)
    report = aro("test", "script.aro", code=1).stdout
    for expected in ("PASS  adds", "PASS  starts", "FAIL  types", "ERROR  breaks", "Total:  4", "Failed: 2"):
        assert expected in report
    assert 'Expected n to be "1", but was 1' in report
    assert not (aro.folder / ".aro").exists()


def test_nesting_just_under_the_limit_runs(aro):
    loops = "".join(f"for each <x{n}> in [1] {{ " for n in range(190)) + "Log 1 to the <console>." + "}" * 190
    deep = f"Create the <n> with 1. Create the <v> with {'[' * 190}<n>{']' * 190}. Log <v> to the <console>."
    assert aro.run(entry(loops + deep + f"Log {'<n> + ' * 190}1 to the <console>.")).stdout.endswith("191\n")


@pytest.mark.parametrize(
    ("statements", "code", "said"),
    [
        (f"Log {'(' * 10_000}1{')' * 10_000} to the <console>.", 2, "200"),
        (f"Log {'1 + ' * 10_000}1 to the <console>.", 2, "200"),
        (f'Log "{"a" * 60}!" matches /^(a|aa)+$/ to the <console>.', 1, "backtracks for too long"),
        (f'Parse the <v: json> from "{"[" * 100_000}".', 1, "nested too deeply"),
        ("Create the <v> with 1. for <n> from 0 to 500000 { Update the <v> with [<v>]. }"
         "Return an <OK: status> with <v>.", 1, "nested too deeply"),
    ],
    ids=["brackets", "operators", "regex", "json", "value"],
)  # fmt: skip
def test_excess_is_a_clear_error(aro, statements, code, said):
    assert said in aro.run(entry(statements), code=code).stderr


REGISTRY = built_in()
OUTWARD = ("request", "download", "forms", "crawl", "files", "folders")
VERBS = [
    verb
    for verb in REGISTRY.entries("verb")
    if not verb.run.__module__.endswith(OUTWARD) and verb.name != "Sleep"
]
LITERALS = """1; -2.5; ""; "7"; "<p a=1>x"; "2030-01-31"; null; true; []; [1, "a", null]; [[1], [2]];
    {}; { a: 1 }; [{ a: 1 }, { a: null }, {}]; /a/; <now>; <a-repository>; "p"; <parameter>"""
VALUES = st.sampled_from(LITERALS.split(";"))
OPERATORS = st.sampled_from(["+", "-", "*", "/", "%", "++", "==", "<", "contains", "matches", "in", "and"])


@st.composite
def statements(draw):
    verb = draw(
        st.sampled_from(VERBS + [REGISTRY.find("verb", "Compute"), REGISTRY.find("verb", "Parse")] * 12)
    )
    qualifier = (
        f": {draw(st.sampled_from(sorted(REGISTRY.tables[verb.nouns.routes])))}" if verb.nouns.routes else ""
    )
    value = draw(VALUES) + draw(st.just("") | st.tuples(st.just(""), OPERATORS, VALUES).map(" ".join))
    clause = draw(
        st.just("") | st.tuples(st.sampled_from(["with", "by", "to", "where"]), VALUES).map(" ".join)
    )
    return (
        f"{verb.name} the <r{qualifier}> {draw(st.sampled_from(verb.nouns.prepositions))} {value} {clause}."
    )


@settings(max_examples=1500)
@given(statements() | st.text(max_size=30))
def test_any_statement_runs_or_gets_a_diagnostic_of_our_own(statement):
    with suppress(AroError):
        program = Program([parse(Source("any.aro", entry(statement)))])
        analysis = check(program, REGISTRY)
        assert all(str(problem).startswith("error: ") for problem in analysis.problems)
        if analysis.problems:
            return
        with closing(State(None)) as state:
            console = Console(io.StringIO(), io.StringIO())
            run = build_run(Loaded(None, program, REGISTRY, analysis, {}), {}, {}, state, console)
            try:
                asyncio.run(run.interpreter.invoke(program.entry(None), run.root))
            except AroError as error:
                assert error.span
                assert error.__cause__ is None, "a Python exception got through"


def test_a_handler_is_tested_on_a_recording_with_no_network(aro, serve):
    site = serve({"/": '<h1>Tides</h1><a href="/next">'})
    script = """
        (Start: Crawler takes <url>) { Crawl the <Page> from <url> with { depth: 0 }. }
        (Read a page: Page Handler) {
            Parse the <found: record> from the <response> with { title: "h1" }.
            Store <found> into the <page-repository>.
            Write <found: title> to "out/title.txt" when <event: depth> == 7.
            Follow the <Page> from the <response>.
        }
    """
    aro.run(script, "--url", site.url, "--record", "site.warc.gz")
    asked = len(site.requests)
    test = f"""(recorded: Page Test) {{
        When the <r> from the <read-a-page> with {{
            url: "{site.url}", replay: "site.warc.gz", event: {{ depth: 7 }}
        }}.
        Then the <r> with {{
            stored: [{{ title: "Tides" }}], followed: ["{site.url}/next"],
            written: {{ "out/title.txt": "Tides" }}
        }}.
        Then the <page-repository: count> with 1.
    }}"""
    assert "All tests passed" in aro("test", aro.write("script.aro", script + test)).stdout
    assert len(site.requests) == asked
    assert not (aro.folder / "out").exists()


def test_upstream_forms(aro):
    statements = r"""
        Require the <user-repository> from the <framework>.
        Create the <u> with "/a/b".
        Compute the <url> from the <u>.
        Compute the <total> as Decimal from 2 * 2.
        Sort the <sorted> as List for [2, 1].
        Create the <rec> with { id: 1234567890123456789 }.
        Store the <rec: User> into the <user-repository>.
        Retrieve the <found> from the <user-repository> where <id> is "1234567890123456789".
        Filter the <dear> from [{ p: "n/a" }, { p: "" }, { p: 9 }] where <p> > 5.
        Create the <icu> with [
            "aa" matches /(?<x>a)\k<x>/, "axb" matches /\Qa.b\E/,
            "a" matches /\x{61}/, "b" matches /[a-z&&[^a]]/
        ].
    """
    got = aro.value(statements, "[<url>, <total>, <sorted>, <found> == <rec>, <dear>, <icu>, [1] == [true]]")
    assert got == ["/a/b", 4, [1, 2], True, [{"p": 9}], [True, False, True, True], False]
    assert aro.run(entry('Log "x" to the <output>.')).stdout == "x\n"


def test_a_repository_read_as_a_value_is_a_list_of_that_moment(aro):
    statements = """
        Store [1, 2] into the <x-repository>.
        Create the <before> with <x-repository>.
        Store <x-repository> into the <y-repository>.
        Delete the <all> from the <x-repository>.
    """
    assert aro.value(statements, "[<before>, <x-repository> is empty, <y-repository: count>]") == [
        [1, 2],
        True,
        2,
    ]


def test_a_slip_on_the_right_of_where_is_an_error(aro):
    script = entry(
        "Store { p: 1 } into <x-repository>. Delete the <d> from <x-repository> where not (<p> < <limt>)."
    )
    assert "<limt> is neither a name nor a field" in aro.run(script, code=1).stderr


def test_a_handler_s_update_of_an_inherited_name_outlasts_a_loop_and_is_its_own(aro):
    handler = """(Add: Go Handler) {
        for each <x> in [1, 2] { Update the <n> with <n> + <x>. }
        Log <n> to the <console>.
    }"""
    result = aro.run(
        entry("Create the <n> with 1. Emit a <Go: event> with 1. Log <n> to <console>.") + handler
    )
    assert result.stdout == "4\n1\n"
    assert "changes only the handler's own <n>" in result.stderr


@pytest.mark.parametrize("content", ["name\nSmith, John\nDoe, Jane\n", "name,\nAnn,x\nBob,y\n"])
def test_a_header_is_not_taken_for_a_title(aro, content):
    aro.write("in.csv", content)
    assert "cannot tell" in aro.run(entry('Read the <rows> from "in.csv".'), code=1).stderr


def test_a_handler_s_test_touches_no_file_and_no_network(aro, serve):
    site = serve({"*": "live"})
    aro.write("cover.svg", "precious")
    script = f"""
        (Save: Page Handler) {{
            Download the <file> from "https://practice.test/covers/the-salt-road.svg" to "cover.svg".
            Write "one" to "out.txt". Append "two" to "out.txt".
            Follow the <Page> from the <response>.
        }}
        (Reach out: Live Handler) {{ Request the <page> from "{site.url}". }}
        (files: Page Test) {{
            When the <r> from the <Page> with "<a href='mailto:a@b'>".
            Then the <r> with {{ stored: [], followed: [], written: {{ "out.txt": "onetwo" }} }}.
        }}
        (network: Live Test) {{ When the <r> from the <Live> with "<p>". }}
    """
    report = aro("test", aro.write("script.aro", script), code=1).stdout
    assert "PASS  files" in report
    assert "has no network" in report
    assert aro.read("cover.svg") == "precious"
    assert site.requests == []
