"""A pool of worker processes, each of which can be killed without harm to the others.

A worker is a fresh interpreter that runs `worker_main.serve`. Unlike a `multiprocessing` child it neither imports the
user's `__main__` again nor inherits a notebook's threads, so the pool behaves alike in scripts, notebooks and tests,
and on every platform. One thread of the parent tends each worker, and replaces it when it dies.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import IO, Any, Self, cast

from stabproof.workers import worker_main

_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[3:]; "
    "from stabproof.workers.worker_main import serve; serve(int(sys.argv[1]), sys.argv[2].split())"
)
_INTERRUPTED = "the run was interrupted"
_WORTH_A_WORKER = 1.5  # seconds: about what a fresh one takes to load the provers
_ABORTED = (-signal.SIGABRT, 0xC0000409, 3) if sys.platform == "win32" else (-signal.SIGABRT,)


class Stopped(Exception):
    """A job gave no answer. If `over_limit`, it would meet the same limit again."""

    def __init__(self, reason: str, over_limit: bool = False) -> None:
        super().__init__(reason)
        self.over_limit = over_limit


class Crashed(Stopped):
    """The worker died for a reason that need not lie in the job."""


class Job:
    """One call, to be run by a worker."""

    def __init__(self, request: bytes, seconds: float) -> None:
        self.request, self.seconds = request, seconds
        self.answer = b""
        self.stopped: Stopped | None = None
        self.done = threading.Event()
        self.process: subprocess.Popen[bytes] | None = None
        self.second_try = self.cancelled = False

    def result(self) -> Any:
        """Wait for the answer. A generator's is the last that it gave, even if it was stopped later."""
        while not self.done.wait(0.5):  # on Windows, Ctrl-C doesn't end a wait that has no limit
            pass
        if self.cancelled:
            raise Stopped(_INTERRUPTED)
        if self.answer:
            return pickle.loads(self.answer)
        if self.stopped:
            raise self.stopped
        return None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Up to `size` workers. Each starts when there is work for it, and stays until the pool is closed."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.submitted = 0
        self._waiting: deque[Job] = deque()
        self._running: set[Job] = set()
        self._threads: list[threading.Thread] = []
        self._changed = threading.Condition()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, function: Callable[..., Any], *arguments: Any, seconds: float, urgent: bool = False) -> Job:
        """Have a worker call a module's function, within `seconds` of CPU time. An urgent job goes first."""
        job = Job(pickle.dumps((seconds, function, arguments)), seconds)
        with self._changed:
            self.submitted += 1
            (self._waiting.appendleft if urgent else self._waiting.append)(job)
            if len(self._threads) < min(self.size, len(self._waiting) + len(self._running)):
                self._hire()
            self._changed.notify()
        return job

    def hurry(self, job: Job) -> None:
        """Let a job go first, since someone now waits for it."""
        with self._changed:
            if job in self._waiting:
                self._waiting.remove(job)
                self._waiting.appendleft(job)

    def prepare(self, *modules: str) -> None:
        """Start a worker ahead of the first job, so that it loads these modules while the input is being read."""
        with self._changed:
            if not self._threads:
                self._hire(modules)

    def _hire(self, preload: Sequence[str] = ()) -> None:
        self._threads.append(threading.Thread(target=self._tend, args=(preload,), daemon=True))
        self._threads[-1].start()

    @property
    def finished(self) -> int:
        return self.submitted - len(self._waiting) - len(self._running)

    def cancel(self, jobs: Iterable[Job]) -> None:
        """Give up these jobs, and return at once. A short one that has started runs on, which spares its worker."""
        with self._changed:
            unfinished = {job for job in jobs if not job.done.is_set()}
            self._waiting = deque(job for job in self._waiting if job not in unfinished)
            for job in unfinished:
                job.cancelled = True
                if job.seconds > _WORTH_A_WORKER or job not in self._running:
                    self._stop(job, Stopped(_INTERRUPTED))
                job.done.set()

    def close(self) -> None:
        """End every worker, and wait until it is gone."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            for job in self._running:
                self._stop(job, Stopped(_INTERRUPTED))
            self.cancel([*self._waiting, *self._running])
        for thread in self._threads:
            thread.join()

    def _stop(self, job: Job, why: Stopped) -> None:
        with self._changed:
            if job.stopped is None or isinstance(job.stopped, Crashed):
                job.stopped = why
            if job.process:
                job.process.kill()

    def _tend(self, preload: Sequence[str]) -> None:
        process = None
        with suppress(OSError):  # the first job tries again, and reports it
            process = _start(preload)
        while job := self._next():
            try:
                if process and process.poll() is not None:
                    _bury(process)
                    process = None
                process = process or _start()
                if not self._attend(job, process):
                    _bury(process)
                    process = None
            except (OSError, RuntimeError) as error:
                job.stopped = Stopped(f"no worker could be started: {error}")
            finally:
                self._release(job)
        if process:
            _bury(process)

    def _release(self, job: Job) -> None:
        """A job whose worker crashed, or was killed from outside, gets one more try in a fresh one."""
        with self._changed:
            self._running.remove(job)
            if isinstance(job.stopped, Crashed) and not (job.second_try or job.cancelled or self._closed):
                job.stopped, job.second_try = None, True
                self._waiting.appendleft(job)
                return
        job.request = b""
        job.done.set()

    def _next(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            if self._closed:
                return None
            self._running.add(job := self._waiting.popleft())
            return job

    def _attend(self, job: Job, process: subprocess.Popen[bytes]) -> bool:
        """See the job to its end, and say whether the worker can take another."""
        with self._changed:
            if job.stopped:
                return True
            job.process = process
        # The worker counts CPU time, so that a busy machine doesn't change verdicts. This is for one that hangs idle.
        patience = min(6 * worker_main.allowance(job.seconds) + 20, threading.TIMEOUT_MAX)
        backstop = threading.Timer(patience, self._stop, (job, Stopped("the worker stopped answering")))
        backstop.daemon = True
        backstop.start()
        with suppress(OSError):  # if the worker is dead, reading tells why
            worker_main.send(cast(IO[bytes], process.stdin), job.request)
        retiring = False
        while message := worker_main.receive(cast(IO[bytes], process.stdout)):
            kind, content = message[:1], message[1:]
            if kind == worker_main.RETIRING:
                retiring = True
            elif kind == worker_main.FAILED:
                job.stopped = Stopped(f"internal error: {content.decode()}")
            elif content:
                job.answer = content
            if kind in (worker_main.FINAL, worker_main.FAILED):
                break
        backstop.cancel()
        with self._changed:
            job.process = None
        if not message:
            _bury(process)
            job.stopped = job.stopped or _cause(process.returncode, job.seconds)
        return not (retiring or job.stopped)


def _start(preload: Sequence[str] = ()) -> subprocess.Popen[bytes]:
    # The working folder is left off the path: an author's `random.py` must not stand in for Python's.
    home = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    path = [entry for entry in sys.path if isinstance(entry, str) and os.path.abspath(entry) != os.getcwd()]
    path = path if home in path else [home, *path]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, str(os.getpid()), " ".join(preload), *path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("STABPROOF_DEBUG") else subprocess.DEVNULL,
        # Searches go through sets, so a fixed seed makes two runs find the same proofs and witnesses.
        # NumPy would otherwise reserve memory for a thread on each core, and their time would count as the job's.
        env={**os.environ, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # an editor on Windows has no console to share
    )


def _bury(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes its pipes and waits
        pass
    process.wait()


def _cause(status: int, seconds: float) -> Stopped:
    if status in (worker_main.OUT_OF_TIME, -getattr(signal, "SIGXCPU", 24)):
        return Stopped(f"the time limit of {seconds:g} s was reached", over_limit=True)
    if status == worker_main.OUT_OF_MEMORY:
        return Stopped("the memory limit of 2 GB was reached", over_limit=True)
    if status in _ABORTED:  # what GMP and FLINT do when they can't allocate
        return Stopped("the worker aborted, most likely at the memory limit of 2 GB")
    return Crashed(f"the worker was killed by signal {-status}" if status < 0 else f"the worker died (status {status})")
