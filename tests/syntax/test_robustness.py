import re
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aro.errors import LoadError, Source
from aro.syntax import nodes, parse

TOUR = Path(__file__).with_name("tour.aro").read_text("utf-8")
LEXEMES = re.findall(r"\w+|\s+|.", TOUR)
THOROUGH = settings(max_examples=200)

NESTINGS = {
    "brackets": lambda n: f"Log {'(' * n}1{')' * n} to <x>.",
    "lists": lambda n: f"Log {'[' * n}{']' * n} to <x>.",
    "objects": lambda n: f"Log {'{a:' * (n // 2)}1{'}' * (n // 2)} to <x>.",
    "blocks": lambda n: "while 1 {" * n + "}" * n,
    "operators": lambda n: f"Log 1{' + 1' * n} to <x>.",
    "prefixes": lambda n: f"Log {'not ' * n}1 to <x>.",
    "members": lambda n: f"Log <a>{'.b' * n} to <x>.",
    "strings": lambda n: f'Log "${{1{" + 1" * (n // 2)}}}"{" + 1" * (n // 2)} to <x>.',
}


def parse_body(text):
    return parse(Source("demo.aro", f"(Start: Demo) {{ {text} }}"))


def assert_parsed_or_explained(text):
    try:
        assert isinstance(parse(Source("demo.aro", text)), nodes.Script)
    except LoadError as error:
        assert error.hint
        assert 0 <= error.span.start <= error.span.end <= len(text)
        assert set(re.findall(r"[A-Z_]{4,}", error.message + error.hint)) <= set(re.findall(r"[A-Z_]+", text))


@pytest.mark.parametrize("nest", NESTINGS.values(), ids=NESTINGS)
def test_depth_is_bounded(nest):
    parse_body(nest(190))
    for depth in (202, 10_000):
        with pytest.raises(LoadError, match="more than 200 levels"):
            parse_body(nest(depth))


def test_length_is_not_depth():
    parse_body(f"Log [{'1, ' * 500}] to <x>." + "Log 1 to <x>." * 500)


def test_the_shorthand_cannot_double_the_tree():
    with pytest.raises(LoadError, match="unclear"):
        parse_body(f"Log {'(' * 40}<n>{' == 1 or 2)' * 40} to <x>.")


@pytest.mark.parametrize("opener", ["", '"', "/", "<a: "])
@pytest.mark.parametrize("unit", ["(", "[", "${", "${'", "a-", "a<", "9", "\\", "(* "])
def test_long_runs_are_refused(opener, unit):
    with pytest.raises(LoadError):
        parse_body(f"Log {opener}{unit * 5000}")


@THOROUGH
@given(st.text() | st.lists(st.sampled_from(LEXEMES)).map("".join))
def test_any_text(text):
    assert_parsed_or_explained(text)
    assert_parsed_or_explained(f"(Start: Demo) {{ Log {text} to <x>. }}")


@THOROUGH
@given(st.integers(0, len(LEXEMES)), st.integers(0, 4), st.sampled_from(["", *LEXEMES]) | st.text(max_size=2))
def test_any_mutation(start, length, replacement):
    assert_parsed_or_explained("".join([*LEXEMES[:start], replacement, *LEXEMES[start + length :]]))


def test_threads_share_the_parser():
    sources = [Source(f"{number}.aro", " " * number + TOUR) for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parse, sources)) == list(map(parse, sources))


def lines_in_error(text):
    try:
        parse(Source("demo.aro", text))
    except LoadError as error:
        return [found.span.line for found in error.diagnostics]
    return []


def test_independent_mistakes_are_reported_together():
    script = """(Start: Demo) {
        Log "a" to the <console>
        Log "b" to the console now.
        for each <x> of <xs> {
            Create the <o> with {
                a: 1 b: 2
            }.
        }
        (* Not yet:
        Log "c".
        *)
        Log "d" to the <console> |>
        Log "\\q" to the <console>.
    (Other Demo) {
        Log [1 to the <console>.
    }"""
    assert lines_in_error(script) == [2, 3, 4, 6, 13, 14, 15]


def test_the_number_of_mistakes_is_bounded():
    assert lines_in_error("(Start: Demo) {" + 'Log "a".\n' * 1000) == list(range(1, 21))


def test_one_slip_is_one_error():
    signs = [index for index, lexeme in enumerate(LEXEMES) if not lexeme.isalnum() and lexeme != " "]
    for index, slip in zip(signs, cycle(["", "{", "}", '"', '"""', "(*"])):
        text = "".join([*LEXEMES[:index], slip, *LEXEMES[index + 1 :]])
        assert len(lines_in_error(text)) <= 1, text
