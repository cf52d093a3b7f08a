"""Run a command, then print its exit code, wall seconds and peak resident KiB.

This is a process of its own because Linux starts a child's peak at its parent's: a child of the
harness would be charged for all the records that the harness has read.
"""

import os
import sys
import time

if __name__ == "__main__":
    command = sys.argv[1:]
    stdout_to_stderr = (os.POSIX_SPAWN_DUP2, 2, 1)
    started = time.perf_counter()
    pid = os.posix_spawn(command[0], command, os.environ, file_actions=[stdout_to_stderr])
    _, status, usage = os.wait4(pid, 0)
    print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, usage.ru_maxrss)
