import os
import subprocess
import sys
import threading
from importlib.util import find_spec

import pytest

from tests.support.cluster import two_nodes
from tests.support.command import ROOT, crawler
from tests.support.isolated import isolated
from tests.support.server import links

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")

PLUGIN = """
import ray
from aro import Registry

registry = Registry()
registry.operation("node")(lambda value: ray.get_runtime_context().get_node_id())
"""


@isolated
def test_the_behaviour_suite_on_ray():
    with two_nodes() as (cluster, _):
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "tests/crawl/workers/test_behaviour.py",
        ]
        env = os.environ | {"ARO_TEST_CLUSTER": cluster.address}
        result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@isolated
def test_a_node_is_removed_in_mid_crawl(aro, serve):
    def page(request):
        removed.wait(0.2)  # slow until then, so that the crawl is still going
        return links(
            *(f"/{int(request.path[1:] or 0) * 3 + step}" for step in (1, 2, 3) if len(request.path) < 4)
        )

    site = serve({"*": page})
    removed = threading.Event()
    removed.set()
    alone = aro.crawl(site, "--workers", 1).paths
    removed.clear()
    aro.write("mine.py", PLUGIN)
    aro.write("script.aro", crawler("Compute the <here: node> from 1. Log <here> to the <console>."))
    with two_nodes() as (cluster, second):
        flags = ["--cluster", cluster.address, "--plugin", "mine.py", "--concurrency", 1, "-o", "out.jsonl"]
        with aro.start("run", "script.aro", "--url", site.url, *flags) as process:
            limit = threading.Timer(200, process.kill)
            limit.daemon = True
            limit.start()
            nodes = set()
            while len(nodes) < 2 and (line := process.stdout.readline()):
                nodes.add(line)
            cluster.remove_node(second, allow_graceful=False)
            assert process.poll() is None, nodes
            removed.set()
            said = process.communicate()[1]
            limit.cancel()
    assert process.returncode == 0, said
    assert len(nodes) == 2
    assert sorted(record["url"].removeprefix(site.url) for record in aro.records()) == alone
