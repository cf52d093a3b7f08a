import json
import tracemalloc
from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.store import diff
from aro.values import to_json


def changes(before, after, key=None, missing="removed"):
    found = diff.changes(map(to_json, before), map(to_json, after), key=key, missing=missing)
    return [(row["change"], row["key"], row["before"], row["after"]) for row in found]


def test_added_and_changed_come_in_the_new_order_and_then_the_removed():
    before = [{"id": 9, "n": 1}, {"id": 2, "n": 1}, {"id": 3, "n": 1}, {"id": 1, "n": 1}]
    after = [{"id": 7, "n": 1}, {"id": 3, "n": 2}, {"id": 2, "n": 1}, {"id": 4, "n": 1}]
    assert changes(before, after) == [
        ("added", 7, None, after[0]),
        ("changed", 3, before[2], after[1]),
        ("added", 4, None, after[3]),
        ("removed", 9, before[0], None),
        ("removed", 1, before[3], None),
    ]


def test_a_missing_record_can_be_unknown():
    assert changes([{"url": "a"}], [], missing="unknown") == [("unknown", "a", {"url": "a"}, None)]


def test_the_named_key_comes_before_id_and_id_before_url():
    old, new = {"sku": "s", "id": 1, "url": "a"}, {"sku": "s", "id": 2, "url": "a"}
    assert changes([old], [new], key="sku") == [("changed", "s", old, new)]
    assert changes([old], [new]) == [("added", 2, None, new), ("removed", 1, old, None)]


def test_field_order_and_the_spelling_of_a_number_are_no_change():
    before = [{"id": 1, "a": [{"x": 1, "y": 1e22}], "b": 0}]
    assert changes(before, [{"b": -0.0, "a": [{"y": 10**22, "x": 1.0}], "id": 1.0}]) == []


@pytest.mark.parametrize(
    ("old", "new"), [(1, True), (1, "1"), (None, ""), (2**53, 2**53 + 1), ([1, 2], [2, 1])]
)
def test_values_that_only_look_alike_are_a_change(old, new):
    assert [row[0] for row in changes([{"id": 0, "v": old}], [{"id": 0, "v": new}])] == ["changed"]


def test_rows_that_share_a_url_are_changed_only_if_one_is_left_on_each_side():
    a, b, c, d, e = ({"url": "page", "name": name} for name in "abcde")
    assert changes([a, b, c], [c, d, a]) == [("changed", "page", b, d)]
    assert [row[0] for row in changes([a, b, c], [d, e, a])] == ["added", "added", "removed", "removed"]


def test_a_key_that_no_record_has_is_an_error_that_lists_the_fields():
    with pytest.raises(AroError, match="no record has the field `titel`") as error:
        changes([{"title": "a"}], [{"title": "a"}, {"price": 1}, 5], key="titel")
    assert error.value.hint == "Did you mean `title`? Choose from: `price`, `title`."
    assert changes([], [], key="titel") == []


def test_records_with_the_same_bytes_are_not_decoded():
    records = [{"id": number} for number in range(100)]
    with patch.object(diff, "_decode_canonical", side_effect=AssertionError):
        assert changes(records, records[::-1]) == []


def test_records_are_not_held_in_memory():
    def run(price):
        return (to_json({"id": number, "price": price, "text": "x" * 1000}) for number in range(5000))

    tracemalloc.start()
    try:
        count = sum(1 for _ in diff.changes(run(1), run(2), missing="removed"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 5000
    assert peak < 500_000


scalars = st.sampled_from([None, True, False, 0, 1, 1.0, 1.5, "", "1"])
objects = st.dictionaries(st.sampled_from(["id", "url", "sku", "n"]), scalars | st.lists(scalars, max_size=1))
runs = st.lists(objects | objects | scalars | st.lists(scalars, max_size=2), max_size=10)


def canonical(value):
    return json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)


def model(before, after, fields):
    def key_of(text):
        record = json.loads(text)
        filled = [name for name in fields if isinstance(record, dict) and record.get(name) is not None]
        return (filled[0], canonical(record[filled[0]])) if filled else (None, "null")

    old, new = Counter(map(canonical, before)), Counter(map(canonical, after))
    gone, come = list((old - new).elements()), list((new - old).elements())
    expected = []
    for key in set(map(key_of, gone + come)):
        olds, news = ([text for text in side if key_of(text) == key] for side in (gone, come))
        if key[0] and len(olds) == len(news) == 1:
            expected.append(("changed", key[1], olds[0], news[0]))
        else:
            expected += [("removed", key[1], text, "null") for text in olds]
            expected += [("added", key[1], "null", text) for text in news]
    return sorted(expected)


@given(runs, runs, runs, st.sampled_from([None, "sku"]))
def test_it_agrees_with_a_simple_model(shared, before, after, key):
    before, after = [{"sku": 0}, *shared, *before], after + shared
    found = [(change, *map(canonical, rest)) for change, *rest in changes(before, after, key)]
    assert sorted(found) == model(before, after, [key, "id", "url"])


@given(runs, st.data())
def test_reordering_is_no_change(records, data):
    shuffled = data.draw(st.permutations(records))
    reversed_fields = [dict(reversed(r.items())) if isinstance(r, dict) else r for r in shuffled]
    assert changes(records, reversed_fields) == []
