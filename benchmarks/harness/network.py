"""A network with nothing but loopback, and nginx on it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from benchmarks.harness import BenchmarkError

ISOLATED = "ARO_BENCHMARKS_ISOLATED"
OPEN_FILES = 4096
ECHO_MODULE = Path("/usr/lib/nginx/modules/ngx_http_echo_module.so")

# One process that never changes user, so that it also starts as the mapped root of `unshare -r`.
NGINX_CONFIG = """
{modules}
daemon off;
master_process off;
user root;
pid nginx.pid;
events {{ worker_connections {connections}; }}
http {{
    types {{
        text/html html; text/css css; text/plain txt; image/svg+xml svg;
        text/javascript js; application/json json;
    }}
    default_type application/octet-stream;
    access_log off;
    log_not_found off;
    keepalive_requests 1000000;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    server {{ {listens} root "{root}"; {rules} }}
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
    with _nginx(root, ["127.0.0.1"], rules) as (url,):
        yield url


def serve_on_hosts(root: Path, count: int, latency: float = 0) -> AbstractContextManager[list[str]]:
    """Serve a folder on up to 254 hosts, each answering after `latency` seconds, and give their addresses."""
    hosts = [f"127.0.1.{number + 1}" for number in range(count)]
    if not latency:
        return _nginx(root, hosts)
    if not ECHO_MODULE.exists():
        raise BenchmarkError("install Debian's libnginx-mod-http-echo")
    rules = f"location / {{ echo_sleep {latency}; echo_exec @file; }} location @file {{ }}"
    return _nginx(root, hosts, rules, modules=f"load_module {ECHO_MODULE};")


@contextmanager
def _nginx(root: Path, hosts: Sequence[str], rules: str = "", modules: str = "") -> Iterator[list[str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    listens = " ".join(f"listen {host}:{port};" for host in hosts)
    config = NGINX_CONFIG.format(
        modules=modules, connections=OPEN_FILES, listens=listens, root=root, rules=rules
    )
    program = [_program("prlimit"), f"--nofile={OPEN_FILES}", _program("nginx")]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(config)
        with subprocess.Popen([*program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                # nginx writes this file once it is listening.
                while not Path(folder, "nginx.pid").exists():
                    if nginx.poll() is not None:
                        raise BenchmarkError("nginx did not start")
                    time.sleep(0.01)
                yield [f"http://{host}:{port}/" for host in hosts]
            finally:
                nginx.terminate()


def _program(name: str) -> str:
    # Debian leaves /usr/sbin off an ordinary user's PATH.
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if path is None:
        sys.exit(f"The benchmarks need {name}, which is not installed.")
    return path
