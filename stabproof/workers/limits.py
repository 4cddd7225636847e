"""What a worker asks of its operating system, in the form that each has.

           CPU time held from outside   memory                        the parent is gone
Linux      RLIMIT_CPU                   RLIMIT_AS                     a signal, and a new parent
macOS      RLIMIT_CPU                   polled: it ignores RLIMIT_AS  a new parent
Windows    the pool's timer             polled                        the parent's handle
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress

# Whether the system itself refuses memory past the limit.
HOLDS_MEMORY = sys.platform == "linux"

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _SYNCHRONIZE, _STILL_WAITING = 0x100000, 0x102

    class _Counters(ctypes.Structure):
        """PROCESS_MEMORY_COUNTERS. Its second size is that of the working set."""

        _fields_ = (("length", wintypes.DWORD), ("faults", wintypes.DWORD), ("sizes", ctypes.c_size_t * 8))

    def set_limit(name: str, value: int) -> None:
        """Windows has no limits that a process sets for itself."""

    def resident() -> int:
        """The bytes of memory in use."""
        counters = _Counters(length=ctypes.sizeof(_Counters))
        this_process = wintypes.HANDLE(-1)
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(this_process, ctypes.byref(counters), counters.length)
        return int(counters.sizes[1])

    def follow(parent: int) -> Callable[[], bool]:
        """A test of whether the parent lives. A launcher may stand between the two, so it is asked by its handle."""
        system = ctypes.WinDLL("kernel32")
        system.OpenProcess.restype = wintypes.HANDLE
        handle = wintypes.HANDLE(system.OpenProcess(_SYNCHRONIZE, False, parent))
        return lambda: not handle.value or system.WaitForSingleObject(handle, 0) == _STILL_WAITING

else:
    import resource

    def set_limit(name: str, value: int) -> None:
        _, hard = resource.getrlimit(getattr(resource, name))
        with suppress(ValueError, OSError, OverflowError):
            soft = value if hard == resource.RLIM_INFINITY else min(value, hard)
            resource.setrlimit(getattr(resource, name), (soft, hard))

    def resident() -> int:
        """The bytes of memory in use, or the most that ever were. It is 0 where neither can be asked."""
        if sys.platform == "darwin":
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        try:
            with open("/proc/self/statm", "rb") as figures:
                return int(figures.read().split()[1]) * resource.getpagesize()
        except OSError:
            return 0

    def follow(parent: int) -> Callable[[], bool]:
        """A test of whether the parent lives. Linux also ends this process with it, even inside native code."""
        if sys.platform == "linux":
            import ctypes

            set_parent_death_signal, kill = 1, 9
            with suppress(OSError, AttributeError):
                ctypes.CDLL(None).prctl(set_parent_death_signal, kill)
        return lambda: os.getppid() == parent
