"""Run a command, then print its exit code, wall seconds, own and total CPU seconds, and peak resident KiB.

The total has the command's children too. The peak is that of its largest process, children included.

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
    # Until a process is reaped, /proc still has its own times apart from its children's.
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - started
    with open(f"/proc/{pid}/stat") as stat:  # noqa: PTH123 (pathlib would raise the peak)
        user, system = map(int, stat.read().rpartition(")")[2].split()[11:13])
    _, status, usage = os.wait4(pid, 0)
    own_seconds = (user + system) / os.sysconf("SC_CLK_TCK")
    print(
        os.waitstatus_to_exitcode(status),
        seconds,
        own_seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss,
    )
