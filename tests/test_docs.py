"""Each script in the docs runs, and prints the `output` block that follows it."""

import re
import shlex
import subprocess
import sys
from collections import Counter

import pytest

from aro.cli.reference import reference
from tests.support.command import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {ROOT / "docs" / "reference.md"})]
MANUAL = [page for page in PAGES if page.name != "tutorial.md"]  # which has a test of its own
BLOCK = re.compile(r"^```aro\n(.*?)^```\n(?:\n```output\n(.*?)^```)?", re.S | re.M)
SCRIPTS = {
    f"{page.stem}-{n}": found for page in MANUAL for n, found in enumerate(BLOCK.findall(page.read_text()))
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_script(aro, name):
    script, output = SCRIPTS[name]
    if "steps:" in script:  # it needs Chromium, so it is run as a part of an example
        assert any(script in example.read_text() for example in EXAMPLES.glob("*.aro"))
        return
    if " Test)" in script:
        assert "All tests passed" in aro("test", aro.write("script.aro", script)).stdout
        return
    result = aro.run(script, *(["--url", "https://practice.test/books/"] if "takes <url>" in script else []))
    assert "Warning" not in result.stderr
    assert result.stdout == output


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text() == reference() + "\n"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    """The ids that GitHub gives to a page's headings. A repeated one is numbered."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    ids = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{n}" if n else name for name, count in ids.items() for n in range(count)}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "docs/reference.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([\w./#-]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_python_examples(aro):
    running, streaming, plugin, url_list, transport = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.S | re.M
    )
    subprocess.run([sys.executable, "-c", running + streaming], cwd=ROOT, check=True)
    aro.write("mine.py", plugin)
    statements = """
        Compute the <loud: shout> from "hi".
        Parse the <count: words> from "a b".
        Repeat the <echo> from "ho" with 3.
    """
    assert aro.value(statements, "[<loud>, <count>, <echo>]", "--plugin", "mine.py") == ["HI", 2, "hohoho"]
    statements = 'Write [{ url: "a" }] to "a.urls".\nRead the <result> from "a.urls".'
    assert aro.value(statements, "<result>", "--plugin", aro.write("lists.py", url_list)) == [{"url": "a"}]
    shop = "https://practice.test/books/"
    rewritten = aro("fetch", shop, "--plugin", aro.write("second.py", transport), "--format", "text").stdout
    assert rewritten == aro("fetch", f"{shop}?page=2", "--format", "text").stdout
    assert "The Salt Road" not in rewritten


COMMANDS = [
    line for page in MANUAL for line in re.findall(r"^aro .*practice\.test.*", page.read_text(), re.M)
]


@pytest.mark.parametrize(
    "command", [line for line in COMMANDS if "render" not in line and "javascript-" not in line]
)
def test_command(aro, command):
    (aro.folder / "examples").symlink_to(EXAMPLES)
    for example in EXAMPLES.glob("*.aro"):
        (aro.folder / example.name).symlink_to(example)
    result = aro(
        *shlex.split(command, comments=True)[1:], env={"SITE_USER": "reader", "SITE_PASSWORD": "practice"}
    )
    assert result.stdout or result.stderr


def test_the_days_of_the_price_watch(aro):
    (aro.folder / "examples").symlink_to(EXAMPLES)
    [block] = re.findall(
        r"^```sh\n(ARO_PRACTICE_DAY.*?)^```", (ROOT / "docs/runs.md").read_text(), re.S | re.M
    )
    shown = ""
    for line in block.splitlines():
        settings, _, command = line.partition("aro ")
        env = dict(setting.split("=") for setting in settings.split())
        code = int(line.partition("# exits with ")[2] or 0)
        shown += aro(*shlex.split(command, comments=True), env=env, code=code).stdout
    assert "suspect" in shown
    assert (aro.folder / "prices.suspect.csv").exists()
