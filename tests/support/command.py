"""The real command, run in a folder of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def entry(statements):
    return f"(Application-Start: Demo) {{\n{statements}\n}}\n"


def crawler(handler="", options="{}", follow="Follow the <Page> from the <response>."):
    """A script that stores each page's `url`, after the given statements."""
    return f"""
        (Start: Crawler takes <url>) {{ Crawl the <Page> from <url> with {options}. }}
        (Save: Page Handler) {{
            {handler}
            Store {{ url: <response: url> }} into the <page-repository>.
            {follow}
        }}
    """


class Aro:
    def __init__(self, folder, flags=()):
        """`flags` are added to every `aro run`."""
        self.folder = folder
        self.flags = flags

    def start(self, *arguments, env=None, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [
                sys.executable,
                "-m",
                "aro",
                *map(str, [*arguments, *(self.flags if "run" in arguments[:1] else ())]),
            ],
            cwd=self.folder,
            env=os.environ | (env or {}),
            encoding="utf-8",
            **streams | options,
        )

    def __call__(self, *arguments, code=0, input=None, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(input, timeout=90)
            finally:
                process.kill()
        assert "Traceback" not in err, err
        assert code is None or process.returncode == code, f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def records(self, name="out.jsonl"):
        return [json.loads(line) for line in self.read(name).split("\n") if line]

    def run(self, script, *arguments, **options):
        self.write("script.aro", script)
        return self("run", "script.aro", *arguments, **options)

    def value(self, statements, expression="<result>", *arguments, **options):
        """What an expression comes to after some statements."""
        script = entry(f"{statements}\nReturn an <OK: status> with {expression}.")
        return json.loads(self.run(script, *arguments, **options).stdout)

    def crawl(self, site, *arguments, script=None, start="/", **options):
        """Runs a crawl. The result has the sorted `paths` that were stored."""
        result = self.run(
            script or crawler(), "--url", site.url + start, "-o", "out.jsonl", *arguments, **options
        )
        if (self.folder / "out.jsonl").exists():
            result.paths = sorted(record["url"].removeprefix(site.url) for record in self.records())
        return result
