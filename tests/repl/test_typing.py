import asyncio
import io

from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from aro.repl.completion import Completions
from aro.repl.history import History
from aro.repl.session import Session
from aro.repl.workspace import Workspace
from aro.runtime.console import Console
from aro.secrets import Secrets


def test_completion(tmp_path):
    page = tmp_path / "page.html"
    page.write_text('<p id=prose class="price pr\x1b[2J">')

    async def opened():
        workspace = Workspace({}, [], Console(io.StringIO(), io.StringIO()))
        await Session(workspace).open(str(page))
        await workspace.fetcher.client.close()
        return workspace

    completions = Completions(asyncio.run(opened()))
    expected = {
        "craw": ["Crawl"],
        "Parse the <x: recor": ["record", "records"],
        "Compute the <x: trim|upperc": ["uppercase"],
        "Log <res": ["response"],
        "Log <response: st": ["status"],
        "p.pr": ["price"],
        'Parse the <x: select> from <response> with "p > .': ["price"],
        'Parse the <x: select> from <response> with ".': ["price"],
        "#": ["prose"],
        ".price | numb": ["number"],
        "Log 1 to the <console>.": [],
    }
    found = {
        typed: [each.text for each in completions.get_completions(Document(typed), CompleteEvent())]
        for typed in expected
    }
    assert found == expected


def test_history_is_private_and_holds_no_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    secrets = Secrets()
    secrets.add("sesame")
    for entry in [
        "h1",
        'Submit the <r> to <form> with {\n password: "x" }',
        'Create the <h> with "Bearer abc"',
        "open https://me:pw@a.test/",
        "open https://a.test/?api_key=1",
        'Log "sesame" to <console>',
        " unnoted",
        "[1,\n2]",
    ]:
        History(secrets).append_string(entry)
    assert list(History(secrets).load_history_strings()) == ["[1,\n2]", "h1"]
    assert (tmp_path / "aro/history").stat().st_mode & 0o777 == 0o600
