"""The tutorial's commands run in order, and all that it shows is real."""

import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.command import EXAMPLES, ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text("utf-8")
LESSONS = re.findall(r"^## \d+\. .*?(?=^## )", TUTORIAL, re.S | re.M)
EXERCISES = sorted(path.name for path in (EXAMPLES / "exercises").glob("*.aro"))
COMMAND = re.compile(r"^```sh\n(.*?)\n(.*?)^```\n(?:\n```output\n(.*?)^```)?", re.S | re.M)
# Times, ports, and which of several addresses the summary shows.
VARYING = re.compile(r"[\d.]+(?= s:)|<?\d+(?=ms\))|(?<=127\.0\.0\.1:)\d+|https\S+(?=, …)")


def terminal(aro, arguments, typed, env):
    """The exit code, and both streams as a terminal would show them."""
    serves = arguments == ["practice"]
    arguments += ["--port", "0"] * serves
    with aro.start(*arguments, env=env, stdin=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            if serves:
                return 0, "".join(process.stdout.readline() for _ in range(4))
            shown, _ = process.communicate(typed, timeout=90)
        finally:
            process.kill()
    return process.returncode, shown


def test_the_lessons_from_first_to_last(aro):
    shutil.copytree(EXAMPLES, aro.folder / "examples")
    env = {"COLUMNS": "120"}
    for lesson in LESSONS:
        for command, typed, expected in COMMAND.findall(lesson):
            program, *arguments = shlex.split(command)
            if program == "export":
                env.update([arguments[0].split("=")])
                continue
            assert program == "aro"
            code, shown = terminal(aro, arguments, typed, env)
            assert code == command.startswith("aro test examples/exercises/"), f"{command}\n{shown}"
            if expected:
                assert VARYING.sub("*", shown) == VARYING.sub("*", expected), command
        for table in re.findall(r"^```csv\n(.*?)^```", lesson, re.S | re.M):
            assert (aro.folder / "books.csv").read_text("utf-8-sig") == table


@pytest.mark.parametrize("number", range(1, 11))
def test_a_lesson_shows_a_real_script_and_sets_an_exercise(number):
    lesson = LESSONS[number - 1]
    [(path, script)] = re.findall(r"\(\.\./([\w/.-]+)\):\n\n```aro\n(.*?)^```", lesson, re.S | re.M)
    assert lesson.count("```aro") == 1
    assert script == (ROOT / path).read_text("utf-8")
    assert any(path in command and output for command, _, output in COMMAND.findall(lesson))
    assert f"aro test examples/exercises/{EXERCISES[number - 1]}\n" in lesson


@pytest.mark.parametrize("name", EXERCISES)
def test_a_starter_fails_with_a_hint_and_its_solution_passes(aro, name):
    starter, solution = EXAMPLES / "exercises" / name, EXAMPLES / "solutions" / name
    assert re.search(r"FAIL .*\n.*Expected .*\n.*\n.* // \w", aro("test", starter, code=1).stdout)
    assert "All tests passed" in aro("test", solution).stdout
    given, solved = (path.read_text("utf-8").partition("Exercise Test)")[2] for path in (starter, solution))
    assert given == solved != ""
