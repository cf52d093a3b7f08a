"""The tutorial works word for word in an empty folder, and all the output that it shows is real."""

import re
import shlex
import subprocess

import openpyxl
import pytest

from tests.render.test_browser import in_chromium, temporary  # noqa: F401
from tests.support.command import ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text("utf-8")
LESSONS = dict(enumerate(re.findall(r"^## \d+\. .*?(?=^## )", TUTORIAL, re.S | re.M), start=1))
[BROWSER_LESSON] = [lesson for lesson in LESSONS.values() if "[browser]" in lesson]
SCRIPT = re.compile(r"Save this as `(.+?)`:\n\n```aro\n(.*?)^```", re.S | re.M)
COMMANDS = re.compile(r"^```sh\n(.*?)^```\n(?:\n```output\n(.*?)^```)?", re.S | re.M)
ANSWERS = re.findall(r"^\| (\d+) \| `(.+)` \| `(.+)` \|$", TUTORIAL, re.M)
# Times, ports, and which of several addresses the summary shows.
VARYING = re.compile(r"[\d.]+(?= s:)|(?<=127\.0\.0\.1:)\d+|https\S+(?=, …)")
SUSPECT = 4


def terminal(aro, arguments, env):
    """The exit code, and both streams as a terminal would show them."""
    serves = arguments == ["practice"]
    with aro.start(*arguments, *["--port", "0"] * serves, env=env, stderr=subprocess.STDOUT) as process:
        try:
            if serves:
                return 0, process.stdout.readline()
            shown, _ = process.communicate(timeout=90)
        finally:
            process.kill()
    return process.returncode, shown


def matches(shown, expected):
    """In the expected output, a line of `...` stands for any lines."""
    pieces = VARYING.sub("*", expected).split("...\n")
    return re.fullmatch("(?:.*\n)*".join(map(re.escape, pieces)), VARYING.sub("*", shown).lstrip("\n"))


def follow(aro, *lessons):
    env = {"COLUMNS": "120"}
    for lesson in lessons:
        for name, script in SCRIPT.findall(lesson):
            aro.write(name, script)
        for commands, expected in COMMANDS.findall(lesson):
            shown = ""
            for program, *arguments in map(shlex.split, commands.splitlines()):
                if program == "export":
                    env.update([arguments[0].split("=")])
                elif program != "pip":
                    assert program == "aro"
                    code, output = terminal(aro, arguments, env)
                    assert code == (SUSPECT if ".suspect." in expected else 0), output
                    shown += output
            assert not expected or matches(shown, expected), f"{commands}\n{shown}"


def test_the_lessons_from_first_to_last(aro):
    follow(aro, *(lesson for lesson in LESSONS.values() if lesson != BROWSER_LESSON))
    assert "\nThe Paper Observatory,\n" in aro.read("books.csv").replace("\r", "")
    assert "Night Trains,14.4" in aro.read("prices.csv")
    assert len(aro.read("orders.csv").splitlines()) == 4
    titles = [row[0] for row in openpyxl.load_workbook(aro.folder / "items.xlsx").active.values]
    assert "Café at the End of the Pier" in titles


@in_chromium
def test_the_browser_lesson(aro):
    follow(aro, LESSONS[1], BROWSER_LESSON)
    assert "The Salt Road,12.5" in aro.read("app.csv")


@pytest.mark.parametrize(("number", "old", "new"), ANSWERS)
def test_an_answer_solves_its_exercise(aro, number, old, new):
    lesson = LESSONS[int(number)]
    [(name, script)] = SCRIPT.findall(lesson)
    [goal] = re.findall(r"You should see `(.+?)`", lesson)
    [command] = re.findall(r"^aro (run .*)", lesson, re.M)

    def outcome(script):
        aro.write(name, script)
        result = aro(*shlex.split(command))
        return result.stdout + result.stderr + "".join(map(aro.read, aro.folder.glob("*.csv")))

    assert goal not in outcome(script)
    assert goal in outcome(script.replace(old, new.replace(r"\|", "|")))


def test_nothing_is_missing_or_needs_a_clone():
    assert [int(number) for number, _, _ in ANSWERS] == [n for n in LESSONS if "**Exercise" in LESSONS[n]]
    assert TUTORIAL.count("```aro") == len(SCRIPT.findall(TUTORIAL))
    assert "examples/" not in TUTORIAL
