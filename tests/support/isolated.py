"""Tests of programs that may talk to the world on their own run where there is only loopback."""

import os
import subprocess
import sys
from functools import cache, wraps

import pytest

from tests.support.command import ROOT

_INSIDE = "ARO_TEST_ISOLATED"


def _without_network(*command, **options):
    unshare = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-r", "-n"]
    loopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"]
    return subprocess.run([*unshare, *loopback, *command], capture_output=True, text=True, **options)


@cache
def _obstacle():
    if sys.platform != "linux":
        return "only Linux has them"
    try:
        probe = _without_network("true")
    except OSError as error:
        return str(error)
    return (probe.stderr.strip() or "unshare failed") if probe.returncode else None


def isolated(test):
    """Runs a test, with its servers and commands, by a second pytest in a network namespace of its own."""

    @wraps(test)
    def run(**fixtures):
        if os.environ.get(_INSIDE):
            return test(**fixtures)
        if obstacle := _obstacle():
            pytest.skip(f"no network namespace: {obstacle}")
        name = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)")
        env = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        command = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", name]
        result = _without_network(*command, cwd=ROOT, env=env | {_INSIDE: "1"}, timeout=600)
        if result.returncode:
            pytest.fail(result.stdout + result.stderr, pytrace=False)
        if "SKIPPED" in result.stdout:
            pytest.skip(result.stdout)
        return None

    return run
