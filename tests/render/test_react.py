"""Steps, storage and routes on an app that is built with React."""

import json
import os
import subprocess
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.render.test_browser import in_chromium, temporary  # noqa: F401
from tests.support.server import Reply

BUILT = "ARO_TEST_REACT_APP"  # the folder of a finished build
LOGIN = {"SITE_USER": "ada", "SITE_PASSWORD": "correct-horse-9"}
TOKEN = "eyJ0b29scyI6dHJ1ZX0x7Qw9"
TOOLS = [f"{size} {kind} {number}" for size in "SL" for kind in ("saw", "drill") for number in range(5)]
PAGE_SIZE = 2

SCRIPT = """
(Tools: Crawler takes <url>) {
    Request the <page> from <url> with { steps: [
        { fill: "#user", value: <env: SITE_USER> },
        { fill: "#password", value: <env: SITE_PASSWORD> },
        { click: "//button[.='Log in']" },
        { wait-for: "li.tool" }
    ] }.
    Crawl the <Catalogue> from <url> with { steps: [
        { select: "#size", value: "Large" },
        { fill: "#search", value: "drill" },
        { click: "button:contains('Load more')", repeat: true }
    ] }.
}

(List tools: Catalogue Handler) {
    Follow the <Tool> from the <response> with "li.tool a".
}

(Read a tool: Tool Handler) {
    Parse the <tool: record> from the <response> with { name: "h1" }.
    Store { url: <response: url>, name: <tool: name> } into the <tool-repository>.
}
"""


@pytest.fixture
def bundle(tmp_path_factory, monkeypatch):
    """Built before the test enters its namespace, from which npm could not reach its registry."""
    if BUILT not in os.environ:
        folder = tmp_path_factory.mktemp("react")
        command = ["bash", Path(__file__).with_name("react") / "build.sh", folder]
        built = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"npm_config_fetch_retries": "0"}
        )
        if not (folder / "node_modules/react").exists():
            pytest.skip(f"npm could not install React: {built.stderr}")
        assert built.returncode == 0, built.stderr
        monkeypatch.setenv(BUILT, str(folder))
    return Path(os.environ[BUILT], "app.js").read_bytes()


def as_json(value, status=200):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json"})


def log_in(request):
    is_right = list(json.loads(request.body).values()) == list(LOGIN.values())
    return as_json({"token": TOKEN}) if is_right else as_json({}, 401)


def tools(request):
    if request.headers["Authorization"] != f"Bearer {TOKEN}":
        return as_json({}, 401)
    address = urlsplit(request.path)
    if not (query := dict(parse_qsl(address.query, keep_blank_values=True))):
        return as_json({"name": TOOLS[int(address.path.rpartition("/")[2])]})
    found = [
        {"id": number, "name": name}
        for number, name in enumerate(TOOLS)
        if name.startswith(query["size"]) and query["search"] in name
    ]
    end = (int(query["page"]) + 1) * PAGE_SIZE
    return as_json({"tools": found[end - PAGE_SIZE : end], "more": end < len(found)})


@in_chromium
def test_log_in_filter_load_more_and_follow_routes_then_replay(aro, serve, bundle):
    site = serve(
        {
            "/": '<!doctype html><title>Tools</title><div id="root"></div><script src="/app.js"></script>',
            "/app.js": Reply(bundle, headers={"Content-Type": "text/javascript"}),
            "/api/login": log_in,
            "*": tools,
        }
    )
    expected = {f"{site.url}/#/tools/{TOOLS.index(name)}": name for name in TOOLS if "L drill" in name}
    for flag in ("--record", "--replay"):
        site.requests.clear()
        result = aro.run(
            SCRIPT, "--url", site.url, "-o", "out.jsonl", "--trace", flag, "run.warc.gz", env=LOGIN
        )
        assert {tool["url"]: tool["name"] for tool in aro.records()} == expected
        assert LOGIN["SITE_PASSWORD"] not in result.stderr
        assert bool(site.requests) == (flag == "--record")
