"""`when` blocks, entries, computed keys, quoted fields, Add, ranges, null in text and `default`."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.actions import built_in
from aro.actions.ranges import _numbers
from aro.check import check
from aro.errors import LoadError, Source
from aro.program import Program
from aro.runtime.frame import Frame
from aro.runtime.operators import OPERATORS
from aro.syntax import parse
from aro.syntax.formatter import formatted
from tests.support.command import entry

ROWS = """Create the <rows> with [
    { "@type": "Store", kind: "a", "Unit price": 12, "a.b": 1, cost: 20, tags: ["sale"], sale: 0, n: 1 },
    { "@type": "Depot", kind: "b", "Unit price": 8, "a.b": 2, cost: 5, tags: [], "In stock": true, n: 2 },
    { "@type": "Store", "Unit price": 3, "a.b": 3, cost: 3, tags: [], kind: "Store", n: 3 }
]. Store <rows> into the <row-repository>. Create the <wanted> with ["Depot"].
Create the <column> with "Unit price".
"""


def results(aro, cases, before=""):
    """Each case binds <r>. They all run in one command."""
    statements = [case.replace("<r>", f"<r{n}>").replace("<r:", f"<r{n}:") for n, case in enumerate(cases)]
    found = aro.value(before + "\n".join(statements), f"[{', '.join(f'<r{n}>' for n in range(len(cases)))}]")
    return dict(zip(cases, found, strict=True))


def remarks(statements):
    try:
        analysis = check(Program([parse(Source("x", entry(statements)))]), built_in())
    except LoadError as error:
        return "\n".join(map(str, error.diagnostics))
    return "\n".join(map(str, analysis.problems + analysis.warnings))


def test_when_blocks(aro):
    script = """
        Create the <sizes> with [].
        for each <n> in [1, 7, 20, 30] {
            when <n> > 9 { Create the <size> with "big". }
            otherwise when <n> > 5 { Create the <size> with "fair". }
            otherwise { Create the <size> with "small". }
            Add <size> to the <sizes> when <n> > 0.when <n> == 20 { break. }
        }
        match 1 { case 2 { when true { Add "no" to <sizes>. } } otherwise { Add "end" to <sizes>. } }
        Create the <when> with { when: 1, otherwise: 2, keys: 3 }.
        Compute the <keys> from the <when: keys>.
        Add <when>.when + <when>.otherwise + <keys> to <sizes>.
    """
    assert aro.value(script, "<sizes>") == ["small", "fair", "big", "end", 6]


def test_a_chain_is_laid_out_on_its_braces():
    text = "(A: B) {when <a> {}\notherwise when <b> {Log 1 to <c>.}\n"
    text += "otherwise {match 1 {case 1 {} otherwise {}}}}"
    assert formatted(text, "x").splitlines()[1:-1] == [
        "    when <a> { } otherwise when <b> {",
        "        Log 1 to <c>.",
        "    } otherwise {",
        "        match 1 {",
        "            case 1 { }",
        "            otherwise { }",
        "        }",
        "    }",
    ]


def test_values(aro):
    cases = {
        "Create the <r> with [45 / 60 * 100, 6 / 2 ++ '', -7 / 2].": [75, "3", -3.5],
        'Create the <r> with [null or "Ann", "" or 0, "a" or 1 / 0, 1 and 2].': ["Ann", 0, "a", True],
        'Create the <r> with <rows>[0].phone.home or <rows>[9] or <parameter: phone> or "none".': "none",
        'Map the <r> from <rows> to <item>["In stock"] or null.': [None, True, None],
        'Extract the <r> from { a: null }["a"][<column>][0] default 1.': 1,
        "Compute the <r: floor> from -7 / 2.": -4,
        "Compute the <r: keys> from { b: 1, a: 2 }.": ["b", "a"],
        "Compute the <r: values|sum> from { b: 1, a: 2 }.": 3,
        "Compute the <r: entries> from { b: 1 }.": [{"key": "b", "value": 1}],
        "Compute the <r: entries> from null.": [],
        'Create the <r> with { [<column>]: 1, b: 2, [1 + 1]: 3, ["${<column>}!"]: 4 }.': {
            "Unit price": 1,
            "b": 2,
            "2": 3,
            "Unit price!": 4,
        },
        "Compute the <r: range> from 1 to 3.": [1, 2, 3],
        'Compute the <r: range> from "10" to 0 by -5.': [10, 5, 0],
        "Compute the <r: range> from 1 to 0.": [],
        "Compute the <r: range> from 0.1 to 0.3 by 0.1.": [0.1, 0.2, 0.3],
        'Compute the <r: range> from "2024-02-28" to "2024-03-01".': [
            "2024-02-28",
            "2024-02-29",
            "2024-03-01",
        ],
        'Map the <r> from [1, 2] to "/${<column>}/${<item>}".': ["/Unit price/1", "/Unit price/2"],
        'Map the <r> from <rows> to { id: <n>, p: <item>["Unit price"] } where <n> > 2.': [{"id": 3, "p": 3}],
        "Map the <r> from <rows> to <item>[<column>] where <n> == 1.": [12],
    }
    assert results(aro, cases, ROWS) == cases


@pytest.mark.parametrize(
    "source", ["Filter the <f> from <rows>", "Retrieve the <f> from the <row-repository>"]
)
def test_quoted_fields_in_where(aro, source):
    wheres = {
        '"@type" == "Store"': [1, 3],
        '"@type" == "Shop" or "Depot"': [2],
        '"@type" == "Store" and "a.b" == 3': [3],
        '"@type" in <wanted>': [2],
        '"@type" matches /^D/': [2],
        '"Unit price" > <cost>': [2],
        '"Unit price" == <cost>': [3],
        '"Unit price" * 2 > 10': [1, 2],
        '"In stock"': [2],
        '"In stock" exists': [2],
        '"tags" is not empty': [1],
        '"tags"[0] == "sale"': [1],
        '<item>["Unit price"] == 8': [2],
        '<item: "Unit price"> < 5': [3],
        "<item>[<column>] > 10": [1],
        '<cost> == <item>["Unit price"]': [3],
        "<item> exists": [],
        '"sale" in <tags>': [1],
        '"Store" == <kind>': [3],
    }
    cases = {
        f"{source} where {where}. Map the <r: n> from <f>.".replace("<f>", f"<f{n}>"): expected
        for n, (where, expected) in enumerate(wheres.items())
    }
    assert results(aro, cases, ROWS) == cases


def test_quoted_fields_elsewhere(aro):
    cases = {
        'Sort the <s1> from <rows> by "Unit price". Map the <r: "a.b"> from <s1>.': [3, 2, 1],
        'Sort the <s2> from <rows> by <item>["Unit price"]. Map the <r> from <s2> with "n".': [3, 2, 1],
        'Group the <g> from <rows> by <item>["@type"]. Compute the <r: keys> from <g>.': ["Store", "Depot"],
        'Map the <r> from <rows> with <item>["a.b"].': [1, 2, 3],
        'Map the <r: "Absent"> from <rows>.': [],
        'Reduce the <r> from <rows> with sum("Unit price").': 23,
        'Reduce the <r> from <rows> with max(<item>["Unit price"]).': 12,
        'Extract the <r: "Unit price"> from <rows>[0].': 12,
        'Extract the <r: "Number"> from { a: 1 } default 5.': 5,
        'Update the <r: "a.b"> with 1.': {"a.b": 1},
        'Delete the <r: "a b"> from { "a b": 1, c: 2 }.': {"c": 2},
        'Delete the <d> from the <row-repository> where "@type" == "Depot". Map the <r: n> from <d>.': [2],
    }
    assert results(aro, cases, ROWS) == cases


def test_a_change_is_seen_under_one_name_only(aro):
    script = """
        Create the <all> with [].
        for <pass> from 0 to 2 {
            Create the <xs> with [].
            Add 1 to the <xs>.
            Create the <before> with { xs: <xs> }.
            while <xs: count> < 3 { Add [<pass>] to the <xs>. }
            for each <x> in <xs> { Add null to the <xs>. }
            Create the <o> with { a: 1 }.
            Update the <o: b> with 2.
            Create the <alias> with <o>.
            Update the <o> with { [<pass>]: <o> }.
            Add [<before>, <xs>, <alias>, <o>] to the <all>.
        }
    """
    alias = {"a": 1, "b": 2}
    assert aro.value(script, "<all>") == [
        [{"xs": [1]}, [1, [n], [n], None, None, None], alias, alias | {str(n): alias}] for n in range(2)
    ]


def test_a_list_that_nothing_shares_is_not_copied():
    frame = Frame(None, {"xs": [1]}, None, None, None)
    identity = id(frame.variables["xs"])
    assert id(frame.unshared("xs")) == identity
    held = frame.variables["xs"]
    assert frame.unshared("xs") is not held


def test_what_the_summary_counts(aro):
    result = aro.run(
        entry("""Create the <o> with { street: null, town: "Ash" }.
        Create the <line> with "${<o: street>} ${<o: town>}" ++ <o: street>.
        Log "[${<line>}] ${<o: street>} " ++ null to the <console>.
        for each <x> in <o> { }
        Transform the <a: int> from "n/a" default 1.
        Compute the <b> from 4 / 0 default 2.
        Compute the <c: number> from "3 of 12" default 3.
        Compute the <d: date> from "1 or 2" default 4.
        Compute the <e: number> from "n/a" default 5.
        Compute the <f: base64-decode> from "?" default 6.
        Join the <g> from ["a", null, "b"] with "-".
        Log [<a>, <b>, <c>, <d>, <e>, <f>, <g>] to the <console>.""")
    )
    assert result.stdout == "[ Ash] null null\n[1, 2, 3, 4, 5, 6, a-b]\n"
    assert result.stderr.count("nulls left out of the text at script.aro:3:") == 2
    assert "Compute its `entries`" in result.stderr
    assert "replaced by their `default`: 5" in result.stderr


def test_errors(aro):
    cases = {
        'Compute the <r: format> from "2024-01-01" with "%Y" default 0.': "is not a Unicode date pattern",
        "Compute the <r> from [1] + 1 default 0.": "cannot add a list",
        "Compute the <r: range> from 1 to 1e18 default [].": "more than 1,000,000 items",
        "Compute the <r: range> from 1 to 5 by 0 default [].": "cannot step by the number 0",
        "Create the <r> with { a: 1 }.typo == 1 or true.": "no field `typo`",
        "Create the <r> with { [null]: 1 }.": "null cannot be a key",
        'Create the <r> with { a: 1, ["a"]: 2 }.': "the key `a` twice",
        "Create the <r> with [1, 2, 3][3 / 2] default 0.": "<whole: floor>",
        "Create the <r> with 0. Add 1 to <r>.": "cannot add an item to the number 0",
        "Map the <r> from [{ a: 1 }] to <b>.": "the record has no field `b`",
    }
    tests = "".join(f"(t{n}: Error Test) {{ {case} }}\n" for n, case in enumerate(cases))
    result = aro("test", aro.write("script.aro", tests), code=1)
    errors = result.stdout + result.stderr
    assert [message for message in cases.values() if message not in errors] == []


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("Create the <xs> with []. Compute the <count> from <xs>.", "<n: count>"),
        ("Create the <o> with {}. Compute the <keys> from the <o>.", "<n: keys>"),
        ('for each <x> in [] where "@type" == "Store" { }', '<x>["@type"]'),
        ('Create the <n> with int("3").', "looks like a function call"),
        ("Add 1 to the <xs>.", "unknown name <xs>"),
        ("Add 1 to the <x-repository>.", "Store it into"),
        ("Create the <xs> with []. parallel for each <x> in [1] { Add <x> to <xs>. }", "cannot change <xs>"),
        ("for each <item> in [] { Map the <m> from [] to <item>. }", "both a name and the item"),
        ('Create the <o> with {}. Update the <o>["a b"] with 1.', '<o: "a b">'),
        ("when true { } else { }", "otherwise when"),
        ("when true { } otherwise if false { }", "Write `when`"),
        ("Log 1 to <console>. otherwise { }", "must follow the `}` of a `when`"),
        ("when true { } otherwise { } otherwise { }", "must follow the `}` of a `when`"),
        ("Log 1 to <console>\nwhen true { }", "no full stop"),
        ("When <a> > 1 { }", "verb of a test"),
        ("when the <r> from the <set>.", "`When` with a capital"),
        ("when true Log 1 to <console>.", "Expected `{`"),
    ],
)
def test_mistakes(statements, message):
    assert message in remarks(statements)


WHOLE = st.integers(-(2**62), 2**62)


@given(WHOLE, WHOLE.filter(bool))
def test_division_is_exact_or_the_nearest_float(left, right):
    exact, quotient = Fraction(left, right), OPERATORS["/"](left, right)
    assert (type(quotient), quotient) == ((int, exact) if exact.denominator == 1 else (float, float(exact)))
    assert OPERATORS["%"](left, right) == left - right * math.trunc(exact)


@given(st.integers(-50, 50), st.integers(-50, 50), st.integers(-9, 9).filter(bool))
def test_a_range_holds_both_its_ends(start, end, step):
    expected = list(range(start, end + (1 if step > 0 else -1), step))
    assert _numbers(start, end, step) == expected
    assert _numbers(start / 10, end / 10, step / 10) == [each / 10 for each in expected]
