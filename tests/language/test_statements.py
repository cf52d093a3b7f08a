import json

import pytest

from tests.support.command import entry

EXPRESSIONS = {
    "1 + 2 * 3": 7,
    "[7 / 2, -7 / 2, 7.0 / 2, -7 % 3, 7 % -3]": [3.5, -3.5, 3.5, -1, 1],
    '["2" + 1, "ab" * 2, "a" ++ 1.0]': [3.0, "abab", "a1.0"],
    '[1 == 1.0, 1 == "1", null == "null", true == 1]': [True, True, False, False],
    '["2030-01-01T01:00:00+01:00" == "2030-01-01T00:00:00Z", "2030-01-01" < "2030-02-01"]': [True, True],
    "[<xs>[0], <xs>[-1], <o>.k, <o>['k'], <o: k>]": ["p", "r", 1, 1, 1],
    '[<xs> contains "q", "shop" contains "ho", <o> contains "k", "z" in <xs>]': [True, True, True, False],
    '["Tides" matches /^t/i, 3 matches /3/]': [True, False],
    "[<o: k> == 0 or 1, not <o: k> == 0, false and 1 / 0]": [True, False, False],
    "[<xs> is a list, <o> is not null, <o: z> exists, <nothing> exists, [] is empty]": [1, 1, 0, 0, 1],
    '"$${<o: k> + 1} of ${xs}"': '$2 of ["p", "q", "r"]',
}


def test_expressions(aro):
    names = 'Create the <xs> with ["p", "q", "r"]. Create the <o> with { k: 1 }.'
    assert aro.value(names, f"[{', '.join(EXPRESSIONS)}]") == list(EXPRESSIONS.values())


def test_operations(aro):
    cases = {
        'length> from "e\\u{301}\\u{1F1F3}\\u{1F1F4}"': 2,
        'trim|number> from " $1,299.50 "': 1299.5,
        'hash> from ""': "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        'url-resolve> from "about" with "https://example.com"': "https://example.com/about",
        'url-normalize> from "HTTP://Example.com:80/a/../%7eb%2f#c"': "http://example.com/~b%2F",
        'url-defragment> from "/a#b#c"': "/a",
        'url-parts> from "https://a.test:8443/p?q"': {
            "scheme": "https",
            "host": "a.test",
            "port": 8443,
            "path": "/p",
            "query": "q",
        },
    }
    statements = "\n".join(f"Compute the <v{n}: {case}." for n, case in enumerate(cases))
    assert aro.value(statements, f"[{', '.join(f'<v{n}>' for n in range(len(cases)))}]") == list(
        cases.values()
    )


def test_control(aro):
    script = entry("""
        for each <word> at <n> in ["skip", "tea", "jam", 7] where <word> != "skip" {
            match <word> {
                case /^t/ { Create the <kind> with "drink". }
                case "7" { Create the <kind> with "text". }
                case "jam" where <n> == 2 { Create the <kind> with "food". }
                otherwise { Create the <kind> with "other". }
            }
            Create the <mark> with "!" when <n> == 1.
            Log "${n} ${kind} ${<mark> exists}" to the <console>.
            Return an <OK: status> with <n> when <kind> == "other".
        }
    """)
    assert aro.run(script).stdout == "1 drink true\n2 food false\n3 other false\n3\n"


def test_log(aro):
    result = aro.run(
        entry("""
            Log 2.50 to the <console>.
            Log ["a", 1] to the <console>.
            Log { b: [2, 1], a: { c: null } } to the <console>.
            Log "aside" to the <stderr>.
        """)
    )
    assert (result.stdout, result.stderr) == ("2.5\n[a, 1]\na.c: null\nb: 2, 1\n", "aside\n")


def test_repositories(aro):
    statements = """
        Store [{ id: 1, p: 5 }, { id: "1", p: 6 }, { p: 7 }, { p: 7 }, null] into the <a-repository>.
        Store { id: 1, p: 8 } into the <a-repository>.
        Store { id: "7" } into the <c-repository>.
        Store ["x", "y", "x"] into the <b-repository>.
        Store "y" into the <b-repository>.
        Create the <p> with 6.
        Retrieve the <one> from the <a-repository> where <id> is 1.
        Retrieve the <some> from the <a-repository> where <p> == <p>.
        Retrieve the <seven> from the <c-repository> where <id> is 7.
        Throw a <Miss> for <seven> when <seven> != { id: "7" }.
        Retrieve the <none> from the <a-repository> where <id> is 9 default "none".
        Delete the <gone> from the <a-repository> where <p> == 7 or <absent> > 1.
        Retrieve the <words> from the <b-repository>.
    """
    got = aro.value(statements, "[<one>, <some>, <none>, <a-repository: count>, <words>, <new-entry>]")
    assert got == [{"id": 1, "p": 8}, [{"id": "1", "p": 6}], "none", 2, ["x", "y"], 0]


def test_files(aro):
    aro.write("in.jsonl", '\ufeff{"a": 1}\r\n\r\n{"a": "é"}\r\n')
    statements = """
        Read the <rows> from "in.jsonl".
        Write the <rows> to the <file: "out/rows.json">.
        Write the <rows: jsonl> to "out/rows.data".
        Read the <result: raw> from "out/rows.data".
    """
    assert aro.value(statements) == '{"a":1}\n{"a":"é"}\n'
    assert json.loads(aro.read("out/rows.json")) == [{"a": 1}, {"a": "é"}]


def test_a_bad_line_is_an_error_with_its_number(aro):
    aro.write("in.jsonl", "1\n\n{oops\n")
    assert "line 3 of in.jsonl" in aro.run(entry('Read the <rows> from "in.jsonl".'), code=1).stderr


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("Log { price: 1 }.prize to the <console>.", "Did you mean `price`?"),
        ("Log [1][1] to the <console>.", "a list of 1 has no item 1"),
        ("Log 1 / 0 to the <console>.", "cannot divide by zero"),
        ('Log "$5" + 1 to the <console>.', "`number` operation"),
        ("Log 9223372036854775807 + 1 to the <console>.", "too large"),
        ('Compute the <u: url-resolve> from "/a".', "no page to resolve it against"),
        ("Throw the <Bad> for the <weather>.", "Cannot throw the Bad for the weather."),
    ],
)
def test_a_runtime_error_shows_its_line(aro, statement, said):
    result = aro.run(entry(statement), code=1)
    assert said in result.stderr
    assert "script.aro:2:" in result.stderr
    assert f"2 | {statement}" in result.stderr
