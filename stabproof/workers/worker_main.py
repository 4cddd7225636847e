"""The inside of a worker process: read a job, run it within its limits, write the answer.

z3 and SymPy don't always stop when told to, so the limits are held from outside the job. A thread ends the process
once its CPU time is spent, or its parent is gone. Native code can keep that thread from running, so the operating
system is given the same limits, a little wider.
"""

from __future__ import annotations

import gc
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from types import GeneratorType
from typing import IO, Any

from stabproof.workers import limits

MEMORY = 2 * 1024**3
RECURSION = 10_000
OUT_OF_TIME, OUT_OF_MEMORY = 70, 71  # exit statuses
# Each message from a worker starts with one of these.
PROVISIONAL, FINAL, FAILED, RETIRING = b"p", b"f", b"x", b"r"

_RETIRE_ABOVE = 350 * 1024**2  # the provers' caches only grow, and a fresh process is cheap
_deadline = float("inf")
_is_worker = False


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "big"))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """The next message; empty if the other end is gone."""
    size = int.from_bytes(pipe.read(8), "big")
    message = pipe.read(size) if size <= MEMORY else b""
    return message if len(message) == size else b""


def allowance(seconds: float) -> float:
    """The CPU time after which a job is killed. Provers stop by themselves at `seconds`; imports need the rest."""
    return seconds * 1.2 + 1


def allow(seconds: float) -> None:
    """Give the running job this much CPU time from now."""
    global _deadline
    if _is_worker:  # a job may also be called in place, as when it is profiled
        _deadline = time.process_time() + allowance(seconds)
        limits.set_limit("RLIMIT_CPU", int(_deadline) + 2)


def serve(parent: int, preload: Sequence[str]) -> None:
    global _is_worker
    _is_worker = True
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the answers
    limits.set_limit("RLIMIT_CORE", 0)
    limits.set_limit("RLIMIT_AS", MEMORY)
    sys.setrecursionlimit(RECURSION)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(20_000, 20, 50)  # terms hold no cycles, and collecting often is a tenth of a prover's time
    threading.Thread(target=_watch, args=(limits.follow(parent),), daemon=True).start()
    with suppress(Exception):  # the first job that needs them reports what is wrong
        for module in preload:
            __import__(module)
    while request := receive(requests):
        for kind, message in _run(request):
            if kind != PROVISIONAL and limits.resident() > _RETIRE_ABOVE:
                send(answers, RETIRING)
            send(answers, kind + message)
    os._exit(0)


def _run(request: bytes) -> Iterator[tuple[bytes, bytes]]:
    try:
        seconds, function, arguments = pickle.loads(request)
        allow(seconds)
        answer: Any = function(*arguments)
        if isinstance(answer, GeneratorType):
            for provisional in answer:
                yield PROVISIONAL, pickle.dumps(provisional)
            yield FINAL, b""
        else:
            yield FINAL, pickle.dumps(answer)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception as error:
        if os.environ.get("STABPROOF_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        yield FAILED, f"{type(error).__name__}: {error}"[:500].encode(errors="replace")


def _watch(parent_lives: Callable[[], bool]) -> None:
    while parent_lives():
        time.sleep(0.1)
        if time.process_time() > _deadline:
            os._exit(OUT_OF_TIME)
        if not limits.HOLDS_MEMORY and limits.resident() > MEMORY:
            os._exit(OUT_OF_MEMORY)
    os._exit(0)
