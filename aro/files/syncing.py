"""Gets a run's files onto the disk before each commit, so that a crawl does not wait for each of them."""

import os
import sys
import weakref
from pathlib import Path

from aro.files import fsync, fsync_folders, translate_os_errors

MAX_PATHS = 64


class PendingSync:
    """A few files are synced one by one. For more, Linux syncs their file systems in one call each."""

    def __init__(self) -> None:
        self._paths: set[Path] = set()
        self._file_systems: dict[int, _FileSystem] = {}  # by device

    def add(self, path: Path) -> None:
        self._paths.add(path)
        if len(self._paths) > MAX_PATHS:
            self.forget_paths()

    def forget_paths(self) -> None:
        """Remember only the paths' file systems. Where those cannot be synced, sync the paths now."""
        self._paths = {path for path in self._paths if not self._add_file_system(path)}
        self._sync_paths()

    def sync(self) -> None:
        if self._file_systems:
            self.forget_paths()
        self._sync_paths()
        while self._file_systems:
            self._file_systems.popitem()[1].sync()

    def _add_file_system(self, path: Path) -> bool:
        if sys.platform != "linux":
            return False
        try:
            if (device := path.stat().st_dev) not in self._file_systems:
                self._file_systems[device] = _FileSystem(path.resolve().parent if path.is_file() else path)
        except FileNotFoundError:  # it was moved, and is noted under its new name
            return True
        except OSError:
            return False
        return True

    def _sync_paths(self) -> None:
        paths = sorted({path.resolve() for path in self._paths})
        for path in paths:
            with translate_os_errors("write", path):
                fsync(path)
        if paths:
            with translate_os_errors("write", paths[0].parent):
                fsync_folders(paths)
        self._paths.clear()


class _FileSystem:
    """Held by an open folder, which a script may go on to move."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        weakref.finalize(self, os.close, self._descriptor)

    def sync(self) -> None:
        import ctypes

        with translate_os_errors("write", self._folder):
            if ctypes.CDLL(None, use_errno=True).syncfs(self._descriptor):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
