"""Searches by index give what a scan gives, and read only the records that they need."""

import json
import random
from datetime import UTC, datetime
from itertools import product

import pytest

from aro import run
from aro.runtime.operators import equal, equality_hash
from aro.store import indexes, repositories
from aro.store.state import State
from aro.store.work import UnitOfWork
from tests.support.command import entry

VALUES = [
    7,
    7.0,
    "7",
    "7.0",
    " 7",
    "07",
    0,
    -0.0,
    "",
    None,
    "null",
    True,
    "true",
    1,
    "a",
    "A",
    2**60,
    2.0**60,
]
VALUES += [
    str(2**60),
    [1],
    [1.0],
    "[1]",
    [True],
    {"a": 1},
    {"a": 1.0},
    "2024-05-01",
    "2024-05-01T02:00+02:00",
]


def test_equal_values_have_one_hash():
    values = [*VALUES, datetime(2024, 5, 1, tzinfo=UTC), 1e16, 10**16, [1e16], [10**16], [0], [-0.0]]
    pairs = [pair for pair in product(values, repeat=2) if equal(*pair)]
    assert len(pairs) > len(values)
    assert all(equality_hash(left) == equality_hash(right) for left, right in pairs)


def test_a_search_gives_what_a_filter_gives(aro):
    rng = random.Random(1)
    records = [{"id": rng.randrange(40), "sku": rng.choice(VALUES), "n": rng.randrange(2)} for _ in range(90)]
    aro.write("in.json", json.dumps({"records": records, "values": VALUES}))
    clauses = [
        "<sku> == <x>",
        "<x> == <sku>",
        "<n> == 1 and <sku> == <x>",
        "<sku> == <n>",
        "<sku> == <x> and <n> < 1",
    ]
    searches = "".join(
        f"""Retrieve the <found-{n}> from the <a-repository> where {clause}.
        Filter the <kept-{n}> from <all> where {clause}.
        Store {{ found: <found-{n}>, kept: <kept-{n}> }} into the <result-repository>."""
        for n, clause in enumerate(clauses)
    )
    statements = f"""Read the <in> from "in.json".
        for each <x> at <i> in <in: values> {{
            for <j> from 0 to 3 {{ Store <in: records>[<i> * 3 + <j>] into the <a-repository>. }}
            Delete the <gone> from the <a-repository> where <id> == <i> and <n> == 0.
            Retrieve the <all> from the <a-repository>.
            {searches}
            Store <x> into the <b-repository>.
            Retrieve the <scalars> from the <b-repository>.
            Store {{ found: <b-repository> contains "7", kept: <scalars> contains "7" }}
                into the <result-repository>.
        }}"""
    results = aro.value(statements, "<result-repository>")
    assert sum(bool(each["found"]) for each in results) > 50
    assert all(each["found"] == each["kept"] for each in results)


def test_an_index_rolls_back_with_the_records():
    state = State(None)
    work = UnitOfWork(state, exclusive=True)

    def found():
        return [
            record["id"]
            for _, record in work.repositories().indexes.on("a", "n", lambda r: r["n"]).records(1)
        ]

    work.store("a", {"id": "kept", "n": 1})
    work.keep()
    for ending in (work.discard, work.keep, work.discard):  # the first also undoes the building
        assert found() == ["kept"]
        if ending == work.discard:
            work.store("a", {"id": "kept", "n": 2})
            work.store("a", {"id": "undone", "n": 1})
            assert found() == ["undone"]
        ending()
    assert found() == ["kept"]
    state.close()


@pytest.mark.parametrize(
    ("statements", "last"),
    [
        ('Retrieve the <r> from the <a-repository> where <sku> == "${<i>}".', [{"sku": 199, "shop": 1}]),
        (
            "Retrieve the <r> from the <a-repository> where <shop> == 1 and <i> == <sku>.",
            [{"sku": 199, "shop": 1}],
        ),
        ("Delete the <r> from the <a-repository> where <sku> == -1.", []),
        ("Reduce the <r> from the <a-repository> where <sku> == <i>.", 1),
        ("Compute the <r: length> from the <a-repository>.", 200),
        ("Retrieve the <r> from the <a-repository: count>.", 200),
        ("Retrieve the <all> from the <a-repository>. Compute the <r: length> from <all>.", 200),
        (
            "Retrieve the <all> from the <a-repository>. Create the <r> with [<all: length>, <all>[0].sku].",
            [200, 0],
        ),
        ("Create the <r> with [<a-repository: last.sku>, <a-repository>[-1].sku].", [199, 199]),
        ("Extract the <r> from the <a-repository: last.sku>.", 199),
        ("Extract the <r: first> from the <a-repository>.", {"sku": 0, "shop": 1}),
        ("Create the <r> with <a-repository> is empty.", False),
        ("Create the <r> with <a-repository> contains { sku: <i>, shop: 1 }.", True),
        ("Filter the <r> from [1] where <item> not in <a-repository>.", [1]),
    ],
)
def test_the_records_read_grow_linearly(statements, last, tmp_path, monkeypatch):
    decoded = []
    for module in (indexes, repositories):
        monkeypatch.setattr(module, "from_json", lambda raw: decoded.append(raw) or json.loads(raw))
    script = tmp_path / "main.aro"
    loop = f"""for <i> from 0 to 200 {{
        Store {{ sku: <i>, shop: 1 }} into the <a-repository>.
        {statements}
        Write [<r>] to "last.json" when <i> == 199.
    }}"""
    script.write_text(entry(loop))
    monkeypatch.chdir(tmp_path)
    run(script)
    assert json.loads((tmp_path / "last.json").read_text()) == [last]
    assert len(decoded) <= 200 * 5
