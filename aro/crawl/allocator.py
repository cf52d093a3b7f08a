"""Warms the C allocator for a process that builds and frees a tree for every page."""

from functools import cache


@cache
def keep_freed_memory() -> None:
    """glibc would return each tree's memory to the kernel, and fault it in again for the next page.

    Once a block has been freed, it keeps up to twice that size. Unlike `mallopt`, this leaves its
    own tuning switched on, which matters where the process is the caller's.
    """
    bytes(8 * 2**20)
