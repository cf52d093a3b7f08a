"""Each expected message stands on the line that causes it, so missing and surplus ones both fail."""

import re
from pathlib import Path

MISTAKES = Path(__file__).with_name("mistakes.aro")


def test_every_mistake_is_reported_in_one_go(aro):
    lines = enumerate(MISTAKES.read_text().splitlines(), 1)
    expected = {number: line.partition("// ")[2] for number, line in lines if "// " in line}
    reports = aro("check", MISTAKES, code=2).stderr.split("\n\n")
    found = [(int(re.search(r"\.aro:(\d+)", report)[1]), report) for report in reports]
    assert [number for number, _ in found] == list(expected)
    for number, report in found:
        assert expected[number] in re.sub(r"// .*", "", report)


def test_a_script_with_a_mistake_does_not_start(aro):
    result = aro.run('(Go: Demo) { Log "early" to the <console>. Log <late> to the <console>. }', code=2)
    assert result.stdout == ""
    assert result.stderr == (
        "error: unknown name <late>\n"
        " --> script.aro:1:48\n"
        '1 | (Go: Demo) { Log "early" to the <console>. Log <late> to the <console>. }\n'
        "  |                                                ^^^^^^\n"
        "  hint: Bind it first. If it is a flag, write `takes <late>` in the entry set's header.\n"
    )


def test_swapped_letters_are_the_nearest_slip(aro):
    assert "Did you mean `Parse`?" in aro.run('(A: B) { Prase the <a> from "x". }', code=2).stderr
