"""Tunes the C allocator for a process that builds and frees a tree for every page."""

import sys
from contextlib import suppress
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@cache
def keep_freed_memory() -> None:
    """glibc would return each tree's memory to the kernel, and fault it in again for the next page."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # another C library
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)
            mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
