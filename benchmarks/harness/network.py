"""A network with nothing but loopback, and nginx on it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import BenchmarkError

ISOLATED = "ARO_BENCHMARKS_ISOLATED"

# One process that never changes user, so that it also starts as the mapped root of `unshare -r`.
NGINX_CONFIG = """
daemon off;
master_process off;
user root;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
    types {{ text/html html; text/css css; text/plain txt; image/svg+xml svg; }}
    default_type application/octet-stream;
    access_log off;
    log_not_found off;
    keepalive_requests 1000000;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    server {{ listen 127.0.0.1:{port}; root "{root}"; {rules} }}
}}
"""


def isolate() -> None:
    """Start this program again in its own network namespace, where no crawler can reach a real site."""
    if ISOLATED in os.environ:
        subprocess.run([_program("ip"), "link", "set", "lo", "up"], check=True)
        return
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    flags = ["-n"] if os.geteuid() == 0 else ["-n", "-r"]
    command = [_program("unshare"), *flags, sys.executable, *sys.orig_argv[1:]]
    os.execve(command[0], command, environment | {ISOLATED: "1"})


@contextmanager
def serve(root: Path, rules: str = "") -> Iterator[str]:
    """Serve a folder, with any further nginx rules, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(NGINX_CONFIG.format(port=port, root=root, rules=rules))
        with subprocess.Popen([_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                # nginx writes this file once it is listening.
                while not Path(folder, "nginx.pid").exists():
                    if nginx.poll() is not None:
                        raise BenchmarkError("nginx did not start")
                    time.sleep(0.01)
                yield f"http://127.0.0.1:{port}/"
            finally:
                nginx.terminate()


def _program(name: str) -> str:
    # Debian leaves /usr/sbin off an ordinary user's PATH.
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if path is None:
        sys.exit(f"The benchmarks need {name}, which is not installed.")
    return path
