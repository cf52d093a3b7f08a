import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import crawler, entry

NOISY = """
import os, signal, aro
registry = aro.Registry()

@registry.operation("noisy")
def noisy(value):
    print("heard")
    if value == "stop":
        os.kill(os.getpid(), signal.SIGINT)
    return value
"""


def test_a_client_that_goes_away_ends_the_mcp_server_quietly(aro):
    pytest.importorskip("mcp")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
        assert aro("mcp", input=ping * 100, stdout=pipe, code=None).stderr == ""


def test_a_suspended_run_loses_no_output(aro):
    text = "x" * 500_000
    aro.write("script.aro", entry(f'Return an <OK: status> with "{text}".'))
    with aro.start("run", "script.aro", env={"PYTHONUNBUFFERED": "1"}) as process:
        first = process.stdout.read(1)  # the pipe is too small for the rest, so the write is under way
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        assert len(json.loads(first + process.stdout.read())) == len(text)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
@pytest.mark.parametrize("command", ["run script.aro", "check script.aro", "browse https://practice.test/"])
def test_output_to_a_full_disk_is_a_plain_error(aro, command):
    aro.write("script.aro", entry('Log "hello" to the <console>.'))
    with Path("/dev/full").open("w") as full:
        said = aro(*command.split(), stdout=full, code=1).stderr
    assert said == "error: cannot write the output: No space left on device\n"


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-"])
def test_a_closed_stream_counts_as_empty(closing):
    command = ["sh", "-c", f'"$0" -m aro browse https://practice.test/ {closing}', sys.executable]
    result = subprocess.run(command, input=b"", capture_output=True, timeout=90, check=False)
    assert (result.returncode, result.stderr, bool(result.stdout)) == (0, b"", closing != ">&-")


def test_ctrl_c_loses_nothing_that_a_plugin_printed(aro):
    script = entry('Compute the <_x: noisy> from "stop".')
    assert aro.run(script, "--plugin", aro.write("noisy.py", NOISY), code=130).stdout == "heard\n"


def test_nor_does_the_end_of_a_worker(aro, serve):
    flags = ("--plugin", aro.write("noisy.py", NOISY), "--workers", 2)
    script = crawler("Compute the <_x: noisy> from <response: url>.")
    result = aro.crawl(serve({"/": "home"}), *flags, script=script, env={"PYTHONUNBUFFERED": ""})
    assert result.stdout == "heard\n"
