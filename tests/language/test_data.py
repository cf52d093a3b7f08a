"""The verbs on lists, objects and text."""

import json
import random

from tests.support.command import entry

NAMES = """
Create the <rows> with [
    { id: 1, kind: "b", price: 12, at: { city: "Oslo" } },
    { id: 2, kind: "a", price: 8, at: { city: "Bern" } },
    { id: 3, kind: "b", price: null },
    { id: 4, price: 8 }
].
Create the <kind> with "id". Create the <key> with "price". Create the <o> with { a: 1, b: 2 }.
"""


def results(aro, cases, names=NAMES):
    """What each statement binds to `<r>`."""
    statements = [case.replace("<r:", f"<r{n}:").replace("<r>", f"<r{n}>") for n, case in enumerate(cases)]
    bound = ", ".join(f"<r{n}>" for n in range(len(cases)))
    return dict(zip(cases, aro.value(names + ".\n".join(statements) + ".", f"[{bound}]"), strict=True))


def assert_refused(aro, cases, names=NAMES):
    """Each statement fails with its message. A handler's error ends that handler alone."""
    for start in range(0, len(cases), 5):  # only so many errors are shown
        batch = list(cases)[start : start + 5]
        handlers = "".join(f"(Case {n}: Try Handler) {{ {names} {case}. }}\n" for n, case in enumerate(batch))
        errors = aro.run(handlers + entry("Emit a <Try: event> with {}."), code=3).stderr
        messages = [line for line in errors.splitlines() if line.startswith("error:")]
        for case, message in zip(batch, messages, strict=True):
            assert cases[case] in message, case


def test_single_values(aro):
    cases = {
        """Extract the <r: b> from '{"b": [1]}'""": [1],
        'Extract the <r: b> from "a=1&b=x%20y"': "x y",
        'Extract the <r: Host> from "Hosts: 2\\r\\nHost: shop.test\\r\\n"': "shop.test",
        'Extract the <r: say> from "say hello there"': "hello there",
        'Extract the <r: z> from "a=1" default 0': 0,
        "Extract the <r> as Integer from <o: a>": 1,
        'Create the <_q> with "a=1&b=2". Extract the <r> from the <_q: b>': "2",
        "Validate the <r> for the <o: absent>": False,
        "Receive the <r> from '[1]'": "[1]",
        'Transform the <r: int> from "9007199254740993"': 9007199254740993,
        "Convert the <r: integer> from -2.9": -2,
        'Transform the <r> as Float from "2.5"': 2.5,
        'Transform the <r: bool> from "no"': False,
        "Transform the <r: json> from [1, null]": "[1,null]",
        "Transform the <r: string> from null": None,
        "Merge the <r: o> with { b: 3 }": {"a": 1, "b": 3},
        "Combine the <r> from [1] with [1]": [1, 1],
        'Create the <r> with "a". Merge the <r> with "b"': "ab",
        "Create the <r> with <o>": {"a": 1, "b": 2},
        "Validate the <r> for <o: a> == 3": False,
        "Check the <r> for the <o>": True,
        "Verify the <r: nonempty> for []": False,
        'Validate the <r: email> for "a@shop.test"': True,
        'Validate the <r: numeric> for "12 kg"': False,
        'Compare the <r> from "9" with 10': {"matches": False, "result": "less"},
        'Compare the <r: key> against "apple"': {"matches": False, "result": "greater"},
        "Compare the <r> from 1 to 1.0": {"matches": True, "result": "equal"},
        "Compare the <r> from [1] with [2]": {"matches": False, "result": "notEqual"},
        'Split the <r> from "a, b,," by /(,) ?/': ["a", "b", "", ""],
        'Split the <r> from "" by ","': [""],
        'Join the <r> from ["a", 1] with ", "': "a, 1",
        'Reverse the <r> for "ae\\u{301}"': "e\u0301a",
    }
    assert results(aro, cases) == cases


def test_lists(aro):
    ids = ". Map the <r: id> from <_s>"
    cases = {
        "Filter the <_s> from <rows> where <price> < 10 and kind is 'a' or <id> == 1" + ids: [1, 2],
        "Filter the <r> from [1, 5] where <item> > 2": [5],
        "Map the <r: at.city> from <rows>": ["Oslo", "Bern"],
        "Map the <r> from <rows> with price": [12, 8, None, 8],
        "Map the <r: List> from [1]": [1],
        "Reduce the <r> from <rows>": 4,
        "Reduce the <r: Integer> from <rows> with sum(<price>)": 28,
        "Reduce the <r> from <rows> with avg(<price>) where <id> < 3": 10.0,
        'Aggregate the <r: max> from [1, "7", "none", null]': 7.0,
        'Reduce the <r: min> from ["2024-03-05", "2023-12-01"]': "2023-12-01",
        "Reduce the <r: min> from [] default -1": -1,
        "Reduce the <r: sum> from the <rows: price>": 28,
        "Reduce the <r: last> from [1, 2]": 2,
        'Group the <_g> from <rows> by "kind". Map the <r: id> from <_g: b>': [1, 3],
        "Group the <r> from [{ a: 1 }, {}] by a": {"1": [{"a": 1}], "(nil)": [{}]},
        "Sort the <r: descending> for [1, 2.5, 2]": [2.5, 2, 1],
        "Sort the <_s> from <rows> by <kind>" + ids: [2, 1, 3, 4],
        "Order the <_s> from <rows> by <key> descending" + ids: [1, 2, 4, 3],
        'Sort the <r> for ["2024-03-05T09:00Z", "2024-03-05T10:00+02:00"]': [
            "2024-03-05T10:00+02:00",
            "2024-03-05T09:00Z",
        ],
        "Reverse the <_s> for <rows>" + ids: [4, 3, 2, 1],
        "Map the <r: id> from <rows>": [1, 2, 3, 4],
        "Store <rows> into the <x-repository>. Reduce the <r> from <x-repository> with max(id)": 4,
    }
    assert results(aro, cases) == cases


def test_numbers_in_text_are_ordered_as_numbers(aro):
    aro.write("in.csv", "n,p\na,10\nb,\nc,9\nd,n/a\n")
    prices = '["$10", "sold out", "", "$1,299.00", "$9.50"]'
    cases = {
        'Sort the <r> for ["10", "9", "-1", "9.5", 7]': ["-1", 7, "9", "9.5", "10"],
        f"Sort the <r> for {prices}": ["$9.50", "$10", "$1,299.00", "sold out", ""],
        'Sort the <r: descending> for ["9,50 €", null, "1.299,00 €"]': ["1.299,00 €", "9,50 €", None],
        'Sort the <r> for ["9007199254740993", "9007199254740992"]': ["9007199254740992", "9007199254740993"],
        'Sort the <r> for ["SKU9", "ABC10", "", "1.2.3", "None"]': ["", "1.2.3", "ABC10", "None", "SKU9"],
        'Sort the <r> for ["2,1", "1,234,56"]': ["2,1", "1,234,56"],
        'Sort the <r> for ["n/a", "", "NA"]': ["", "NA", "n/a"],
        'Read the <_t> from "in.csv". Sort the <_s> from <_t> by p descending. Map the <r: n> from <_s>': [
            *"acbd"
        ],
        f'Filter the <r> from {prices} where <item> > "$9.99"': ["$10", "$1,299.00"],
        'Filter the <r> from ["n/a", "10", "4"] where <item> > "5"': ["10"],
        'Filter the <r> from ["1984", "Emma", "Salt"] where <item> < "M"': ["1984", "Emma"],
        f"Reduce the <r: max> from {prices}": 1299,
        'Reduce the <r: max> from ["2024-03-05", ""]': "2024-03-05",
        'Compare the <r> from "$9" with "$10"': {"matches": False, "result": "less"},
    }
    assert results(aro, cases) == cases


def test_other_texts_are_ordered_as_texts(aro):
    in_order = [
        ["ISO 8601", "RFC 2616", "RFC 822"],
        ["0.9.1", "1.2.3", "1.9", "2.0", "2.1"],
        ["2022", "2023-05", "2024"],
        ["0a1f", "12e3", "9123"],
        ["$9.99", "1,001", "100%", "Emma", "Kelp", "None", "Salt", "Tides"],
    ]
    cases = {f"Sort the <r> for {json.dumps(texts[::-1])}": texts for texts in in_order} | {
        'Sort the <r> for ["EUR 10", "from EUR 5", "EUR 9"]': ["EUR 9", "EUR 10", "from EUR 5"],
        'Filter the <r> from ["1,001", "Salt"] where <item> < "M"': ["1,001"],
        'Compare the <r> from "abc" with "5"': {"matches": False, "result": "greater"},
        'Reduce the <r> from ["RFC 822", "5 USD", 1] with sum()': 6,
    }
    assert results(aro, cases) == cases


def test_an_absent_field_fails_one_test_of_where_and_is_noted(aro):
    statements = """
        Filter the <either> from <rows> where <at> is not empty or <id> == 4.
        Filter the <slip> from <rows> where <prize> is not empty.
        Map the <ids: id> from <either>.
        Log <ids> to the <console>.
    """
    result = aro.run(entry(NAMES + statements))
    assert result.stdout == "[1, 2, 4]\n"
    assert "met a record without <prize>" in result.stderr


def test_qualifiers_are_not_ignored(aro):
    stored = "Store [1, 2, 3] into the <x-repository>. "
    cases = {
        stored + "Delete the <r> from the <x-repository: first>": [1],
        "Delete the <r: last> from the <x-repository>": [3],
        "Retrieve the <r> from the <x-repository>": [2],
        'Compute the <r: number> as Float from "$3"': 3,
        'Write [1] to "a.json". Read the <r> as List from "a.json"': [1],
        "Validate the <r> as Boolean for 1 == 2": False,
        'Update the <r: "No. 1"> with 2': {"No. 1": 2},
        'Extract the <r: "a.b"> from { "a.b": 3 }': 3,
    }
    assert results(aro, cases) == cases
    assert "`Trim`" in aro.run(entry('Compute the <r: Trim|number> from " 3".'), code=2).stderr


def test_mistakes(aro):
    cases = {
        'Sort the <r> for [1, "a"]': "cannot sort",
        'Sort the <r> for ["$9", "€8"]': "different units",
        'Sort the <r> for ["$9", "$1.299"]': "thousands or decimals",
        "Delete the <r> from the <x-repository: price>": "cannot delete `price`",
        "Delete the <r> from <o> where <a> == 1": "expected a list",
        'Create the <r> with "1e999" % 2': "not a number",
        "Sort the <r> from <rows> by <prize>": "no record has a field `prize`",
        "Reduce the <r> from <rows> with median(<price>)": "no function `median`",
        "Filter the <r> from <o> where <a> == 1": "expected a list, got an object",
        "Merge the <r: o> with [1]": "cannot merge an object with a list",
        'Transform the <r: int> from "3.5"': "not a whole number",
        "Transform the <r: flaot> from 1": "cannot convert to `flaot`",
        "Compare the <r> against 1": "needs two values",
        'Split the <r> from "a" * 60 ++ "!" by /(a|aa)+$/': "backtracks for too long",
    }
    assert_refused(aro, cases)


def test_sort_group_and_sets_agree_with_their_definitions(aro):
    draw = random.Random(4)
    a, b = ([{"k": draw.randrange(9), "v": draw.choice("xyz")} for _ in range(40)] for _ in range(2))
    left, rest = list(b), []
    for row in a:
        left.remove(row) if row in left else rest.append(row)
    cases = {
        "Sort the <r> from <a> by k descending": sorted(a, key=lambda row: -row["k"]),
        "Group the <r> from <a> by v": {v: [row for row in a if row["v"] == v] for v in "xyz"},
        "Compute the <r: unique> from <a>": [row for n, row in enumerate(a) if row not in a[:n]],
        "Compute the <r: union> from <a> with <b>": a + [r for n, r in enumerate(b) if r not in a + b[:n]],
        "Compute the <r: difference> from <a> with <b>": rest,
        "Compute the <r: intersect|count> from <a> with <b>": len(a) - len(rest),
    }
    names = f"Create the <a> with {json.dumps(a)}. Create the <b> with {json.dumps(b)}.\n"
    assert results(aro, cases, names) == cases
