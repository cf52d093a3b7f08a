"""Writes the archives in `released/`, by running the aro of another checkout:

git worktree add ../released 32a7e0e
python -m tests.runs.make_released ../released
"""

import os
import signal
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.runs.shop import Shop, Watch
from tests.support.command import Aro
from tests.support.server import Reply, Site

ARCHIVES = Path(__file__).with_name("released")
FAILED_ITEMS = [4, 15, 26]
APPEND = r'Append the <line> to "seen.log" with "${<found: id>}\n".'


def proxied_watch(aro, site):
    """The shop is its own proxy, so that its URLs do not depend on a port."""
    return Watch(aro, site.pages["*"], site, "--proxy", site.url, url="http://shop.test/")


def finished(watch):
    watch.run()


def with_failures(watch):
    watch.shop.break_items(Reply("", 500), FAILED_ITEMS)
    watch.run()


def killed(watch):
    """Behind a login, with 20 records committed, and lines appended for some that are not."""
    watch.shop.members_only = True
    watch.edit(handler=APPEND)
    state = watch.aro.folder / ".aro"
    with watch.waiting_for("/page/3") as process:
        watch.await_records(process, 20)
        process.release()
        while watch.aro.read("seen.log").count("\n") < 23:
            assert process.poll() is None
        process.kill()
    assert list(state.glob("*-undo")) and list(state.glob("*-wal")), "a commit came first: try again"


def killed_beside_previous(watch):
    watch.run()
    watch.shop.stock[1] = 99
    watch.interrupt("/page/3", records=20, by=signal.SIGKILL)
    assert list(watch.aro.folder.glob(".aro/*-previous.sqlite"))


def cached(watch):
    watch.run("--cache")


def recorded(watch):
    watch.run("--record", "shop.warc.gz")


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(checkout):
    os.environ["PYTHONPATH"] = str(checkout)
    for make in (finished, with_failures, killed, killed_beside_previous, cached, recorded):
        with tempfile.TemporaryDirectory() as name, closing(Site({"*": Shop()})) as site:
            folder = Path(name)
            watch = proxied_watch(Aro(folder), site)
            watch.edit()
            make(watch)
            for path in filter(Path.is_file, folder.rglob("*")):
                assert not any(os.fsencode(place) in path.read_bytes() for place in (folder, checkout)), path
            with tarfile.open(ARCHIVES / f"{make.__name__}.tar.xz", "w:xz") as archive:
                for path in sorted(folder.iterdir()):
                    archive.add(path, path.name, filter=without_owner)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
