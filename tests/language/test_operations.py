import json
import random

from tests.language.test_data import assert_refused, results


def computed(cases):
    return {f"Compute the <r: {case}": expected for case, expected in cases.items()}


def test_operations(aro):
    cases = computed(
        {
            'trim|uppercase> from " straße "': "STRASSE",
            "lowercase|lines|clip|url-encode> from null": None,
            "Float> from 2 * 3": 6,
            'clip> from "e\\u{301}tude" with 2': "e\u0301t",
            "take> from [1, 2, 3] with 2": [1, 2],
            'clip|length> from "a" * 99': 80,
            'lines> from "a\\r\\n\\nb\\u{2028}c\\n"': ["a", "", "b\u2028c"],
            'lines|unique|join> from "a\\nb\\na" with { separator: "+" }': "a+b",
            'replace> from "a.b.c" with { find: ".", replace: "" }': "abc",
            'markdown> from "**a** <script>"': "<p><strong>a</strong> &lt;script&gt;</p>",
            """html-escape> from "<&\\"'>" """: "&lt;&amp;&quot;&#39;&gt;",
            'json-escape> from "a\\"\\n"': 'a\\"\\n',
            'url-encode> from "a/b&c=d+é "': "a%2Fb%26c%3Dd%2B%C3%A9%20",
            'url-decode> from "100% a%20b"': "100% a%20b",
            'url-decode> from "%ff"': "%ff",
            'base64-encode> from "??>?"': "Pz8+Pw==",
            'base64url-encode> from "??>?"': "Pz8-Pw",
            "sum> from [1, null, 2]": 3,
            "sum> from [0.1, 0.2, 0.3]": 0.6,
            "average> from [1, 2]": 1.5,
            "fixed> from 2.675": 2.68,
            "fixed> from -2.5 with { places: 0 }": -3,
            "random> from 1": 0,
            'number|fixed> from "$1.26" with 1': 1.3,
            'take|join> from [1, 2, 3] with { length: 2, separator: "-" }': "1-2",
            'random> from ["a"]': "a",
            'captures> from "p3" by /(?<n>\\d)(x)?/': {"match": "3", "1": "3", "n": "3"},
            'captures> from "p" by /\\d/': {},
            'all-captures> from "3 4" by /\\d/': [{"match": "3"}, {"match": "4"}],
            'unique> from [1, true, "1", 1.0, { a: 1, b: 2 }, { b: 2, a: 1 }]': [
                1,
                True,
                "1",
                {"a": 1, "b": 2},
            ],
            "intersect> from [1, 1, 2, 1] with [1, 1]": [1, 1],
            'difference> from "hello" with "lo"': "hel",
            "union> from [1, 1] with [2, 1, 2]": [1, 1, 2],
            "symmetric-difference> from [1, 2] with [2, 3]": [1, 3],
            "union> from { a: 1 } with { a: 2, b: 2 }": {"a": 1, "b": 2},
            "intersect> from { a: { b: 1, c: 2 }, d: { e: 1 } } with { a: { b: 1 }, d: {} }": {"a": {"b": 1}},
            "difference> from { a: { b: 1, c: 2 }, d: 1 } with { a: { b: 1 }, d: 1 }": {"a": {"c": 2}},
            'basename> from "out/a.tar.gz"': "a.tar.gz",
            'dirname> from "out/a.tar.gz"': "out",
            'stem> from "out/a.tar.gz"': "a.tar",
            'extension> from "out/a.tar.gz"': "gz",
            'absolute> from "a"': str(aro.folder.resolve() / "a"),
            'path-join> from ["out", "/b"] with "c"': "out/b/c",
        }
    )
    assert results(aro, cases) == cases


def test_mistakes(aro):
    cases = computed(
        {
            'base64-decode> from "a*b"': "is not the Base64",
            "avg> from []": "no average",
            'sum> from [1, "x"]': "it is not a number",
            'union> from [1] with "a"': "cannot combine a list with the text",
            'path-join> from "out" with "../a"': "may lead out of its folder",
        }
    )
    assert_refused(aro, cases)


def test_encodings_come_back(aro):
    draw = random.Random(4)
    texts = ["".join(draw.choices("aZ9 +%/=&?~é漢😀\n", k=draw.randrange(12))) for _ in range(30)]
    cases = computed(
        {
            f"{code}-encode|{code}-decode> from {json.dumps(text, ensure_ascii=False)}": text
            for code in ("url", "base64", "base64url")
            for text in texts
        }
    )
    assert results(aro, cases) == cases
