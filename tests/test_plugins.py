import pytest

from tests.support.command import entry

PLUGIN = """
import asyncio
from dataclasses import dataclass

from aro import Call, Registry

registry = Registry()


@dataclass
class Size:
    words: int


@registry.operation("shout")
def shout(value: str) -> str:
    return value.upper()


@registry.operation("slowly")
async def slowly(value: str) -> str:
    await asyncio.sleep(0)
    return value + "..."


@registry.qualifier("size")
def size(value: str) -> Size:
    return Size(len(value.split()))


@registry.verb("Push", prepositions=("into",))
async def push(items: list[int], call: Call) -> tuple[int, ...]:
    items.append(call.argument)
    return tuple(items)


@registry.operation("broken")
def broken(value: str) -> float:
    return {"nan": float("nan")}[value]
"""


def test_a_plugin_adds_words_that_the_checker_knows(aro):
    aro.write("mine.py", PLUGIN)
    statements = """
        Compute the <a: trim|slowly|shout> from " hi ".
        Parse the <b: size> from "one two".
        Parse the <c: record> from "<p>x" with { p: "p | shout" }.
        Create the <old> with [1].
        Push the <new> into <old> with 2.
    """
    got = aro.value(statements, "[<a>, <b>, <c>, <old>, <new>]", "--plugin", "mine.py")
    assert got == ["HI...", {"words": 2}, {"p": "X"}, [1], [1, 2]]
    aro("check", "script.aro", "--plugin", "mine.py")
    assert "unknown Compute operation `slowly`" in aro("check", "script.aro", code=2).stderr


@pytest.mark.parametrize("name", ["price", "find", "split", "default", "range", "zone"])
def test_a_plugin_overrides_built_in_names(aro, name):
    aro.write("mine.py", PLUGIN.replace("shout", name).replace('"size"', '"js"').replace("Push", "Add"))
    statements = f"""
        Compute the <a: {name}> from "hi".
        Parse the <b: js> from "one two".
        Parse the <c: record> from "<p>x" with {{ p: "p | {name}" }}.
        Create the <old> with [1].
        Add the <new> into <old> with 2.
    """
    got = aro.value(statements, "[<a>, <b>, <c>, <old>, <new>]", "--plugin", "mine.py")
    assert got == ["HI", {"words": 2}, {"p": "X"}, [1], [1, 2]]


def test_an_installed_plugin_needs_no_flag(aro):
    aro.write("site/mine.py", PLUGIN)
    aro.write("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    aro.write("site/mine-1.dist-info/entry_points.txt", "[aro.plugins]\nmine = mine:registry\n")
    env = {"PYTHONPATH": str(aro.folder / "site")}
    assert aro.value('Compute the <result: shout> from "hi".', env=env) == "HI"


@pytest.mark.parametrize(("value", "said"), [("other", "KeyError: 'other'"), ("nan", "nan is not a number")])
def test_a_plugin_s_fault_is_shown_at_the_script_s_line(aro, value, said):
    aro.write("mine.py", PLUGIN)
    result = aro.run(entry(f'Compute the <x: broken> from "{value}".'), "--plugin", "mine.py", code=1)
    assert said in result.stderr
    assert "script.aro:2:1" in result.stderr


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (PLUGIN.replace('"shout"', '"slowly"'), "already a Compute operation named `slowly`"),
        (PLUGIN + 'registry.verb("PUSH")(push)', "already a verb named `PUSH`"),
        ("x = 1", "holds no Registry"),
        ("\nimport absent_module", "mine.py:2"),
        ("def (", "SyntaxError"),
    ],
    ids=["operation", "verb", "empty", "import", "syntax"],
)
def test_a_plugin_that_cannot_be_used(aro, source, said):
    aro.write("mine.py", source)
    assert said in aro.run(entry(""), "--plugin", "mine.py", code=2).stderr
