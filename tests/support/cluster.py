"""A real Ray of two nodes on loopback. Use it only inside a network namespace of its own."""

import os
import shutil
import tempfile
from contextlib import contextmanager


@contextmanager
def two_nodes():
    """Gives the cluster, whose `address` is for --cluster, and the node that is not its head."""
    folder = tempfile.mkdtemp(prefix="r", dir="/tmp")  # a short path: sockets go in it
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_TMPDIR=folder)
    from ray.cluster_utils import Cluster

    small = {"num_cpus": 1, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args=small | {"include_dashboard": False})
    try:
        yield cluster, cluster.add_node(**small)
    finally:
        cluster.shutdown()
        shutil.rmtree(folder, ignore_errors=True)
