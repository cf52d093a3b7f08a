import json
import os
import signal

from tests.support.command import entry


def test_a_suspended_run_loses_no_output(aro):
    text = "x" * 500_000
    aro.write("script.aro", entry(f'Return an <OK: status> with "{text}".'))
    with aro.start("run", "script.aro", env={"PYTHONUNBUFFERED": "1"}) as process:
        first = process.stdout.read(1)  # the pipe is too small for the rest, so the write is under way
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        assert len(json.loads(first + process.stdout.read())) == len(text)
