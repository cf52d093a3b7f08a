"""A row that lacks a part gives null for it, and not the value beside it."""

import pytest

from tests.suggest.test_script import written
from tests.suggest.test_unaided import NAMES, column, shop

PAY = ["Good", "Fair", "Top", None, "Low", "High"]
TOWNS = ["Leeds", "York", "Hull", "Bath", "Ely", "Deal"]
DESIGNS = [
    ('<span class="text-green-700">{}</span>', "<span>{}</span>"),
    ('<span class="text-sm rounded">{}</span>', '<span class="text-sm">{}</span>'),
    ("<p>Pay: {}</p>", "<p>Town: {}</p>"),
    ("<p><b>Pay:</b> {}</p>", "<p><b>Town:</b> {}</p>"),
]


def jobs(first, second):
    rows = (
        f'<li><h3><a href="/job/{town}">{name}</a></h3>'
        f"<div>{first.format(pay) if pay else ''}{second.format(town)}</div></li>"
        for name, pay, town in zip(NAMES, PAY, TOWNS, strict=True)
    )
    return shop("".join(rows))


@pytest.mark.parametrize("design", DESIGNS)
def test_examples_from_a_full_row(design):
    script = written(jobs(*design), {"title": [NAMES[0]], "pay": ["Good"], "town": ["Leeds"]})
    assert (column(script, "pay"), column(script, "town"), script.notes) == (PAY, TOWNS, [])


@pytest.mark.parametrize("design", DESIGNS)
def test_examples_from_the_row_that_lacks_a_part(design):
    assert column(written(jobs(*design), {"title": [NAMES[3]], "town": ["Bath"]}), "town") == TOWNS


@pytest.mark.parametrize("design", DESIGNS)
def test_without_examples(design):
    script = written(jobs(*design))
    columns = [column(script, name) for name in script.records[0]]
    assert PAY in columns
    assert TOWNS in columns


@pytest.mark.parametrize("classes", [("", ""), ("css-1x9k2p", "css-8f3a1b")])
def test_parts_that_no_selector_tells_apart_are_pointed_out(classes):
    page = jobs(*(f'<span class="{name}">{{}}</span>' for name in classes))
    script = written(page, {"title": [NAMES[0]], "pay": ["Good"]})
    assert script.notes[0].startswith("Check `pay`")


def test_one_example_among_the_facts_of_a_row():
    page = jobs(DESIGNS[1][0], DESIGNS[1][1] + '<span class="text-sm italic">Apply</span>')
    assert column(written(page, {"town": ["Leeds"]}), "town") == TOWNS


def test_examples_from_two_rows_are_pointed_out():
    script = written(shop(), {"title": [NAMES[0]], "price": ["2.50"]})
    assert script.notes[0].startswith("The examples are not in one row.")


def test_an_example_that_an_earlier_row_has_too():
    def section(names):
        rows = (
            f'<article><h3><a title="{name}"><b>{name}</b></a></h3><i>Day {n // 2}</i></article>'
            for n, name in enumerate(names)
        )
        return f'<section class="news">{"".join(rows)}</section>'

    script = written(section(NAMES) + section(TOWNS[:1]), {"title": [NAMES[3]], "day": ["Day 1"]})
    assert column(script, "title")[:6] == NAMES
