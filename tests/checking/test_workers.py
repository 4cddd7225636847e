"""The pool. Jobs here are `eval` and `exec` of the test's own text, as a worker can't import a test module."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest

from stabproof.checking.checker import Cancelled, Checker
from stabproof.workers import worker_main
from stabproof.workers.pool import Pool, Stopped

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or needs RLIMIT_AS")
SPIN = "while True: pass"


@pytest.fixture(scope="module")
def single():
    with Pool(1) as pool:
        yield pool


def stopped(pool, code, seconds=10):
    with pytest.raises(Stopped) as caught:
        pool.submit(exec, code, {}, seconds=seconds).result()
    assert pool.submit(pow, 2, 5, seconds=10).result() == 32  # the run goes on
    return caught.value


def is_gone(pid):
    for _ in range(500):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.02)
    return False


def test_a_worker_stays_for_the_next_job(single):
    first, second = (single.submit(os.getpid, seconds=10).result() for _ in range(2))
    assert first == second != os.getpid()


def test_a_job_that_never_ends_is_killed(single):
    why = stopped(single, SPIN, seconds=0.01)
    assert (str(why), why.over_limit) == ("the time limit of 0.01 s was reached", True)


@on_linux
def test_native_code_that_keeps_the_interpreter_is_killed_too(single):
    assert "time limit" in str(stopped(single, "sum(range(10**15))", seconds=0.01))


def test_a_job_that_hangs_idle_is_killed(single, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(worker_main, "allowance", lambda _: -3.3)
        job = single.submit(time.sleep, 1000, seconds=10)
        with pytest.raises(Stopped, match="stopped answering") as caught:
            job.result()
    assert not caught.value.over_limit


@on_linux
def test_a_job_may_not_take_more_than_2_gb(single):
    assert "memory limit of 2 GB" in str(stopped(single, "bytes(3 * 1024**3)"))


def test_an_exception_is_an_internal_error(single, crashes):
    why = stopped(single, "1/0")
    assert (str(why), why.over_limit) == ("internal error: ZeroDivisionError: division by zero", False)
    crashes.clear()


@on_linux
def test_a_worker_killed_from_outside_is_replaced(single):
    why = stopped(single, "import os; os.kill(os.getpid(), 9)")
    assert (str(why), why.over_limit) == ("the worker was killed by signal 9", False)


@on_linux
def test_a_job_whose_worker_crashed_gets_a_second_try(single, tmp_path):
    once = "import os; os.path.exists(mark) or (os.mkdir(mark), os.kill(os.getpid(), 11))"
    job = single.submit(exec, once, {"mark": str(tmp_path / "crashed")}, seconds=10)
    assert (job.result(), job.stopped, job.second_try) == (None, None, True)


@on_linux
def test_a_worker_that_died_idle_costs_no_job(single):
    pid = single.submit(os.getpid, seconds=10).result()
    os.kill(pid, signal.SIGKILL)
    assert is_gone(pid)
    time.sleep(0.1)  # its other thread may end a moment later
    assert single.submit(os.getpid, seconds=10).result() != pid


def test_the_last_answer_of_a_generator_survives_its_failure(single, crashes):
    job = single.submit(eval, "(6 // n for n in (3, 2, 0))", seconds=10)
    assert job.result() == 3
    assert "ZeroDivisionError" in str(job.stopped)
    assert crashes.pop() == str(job.stopped)


def test_what_a_job_prints_does_not_garble_its_answer(single):
    assert single.submit(eval, "print('noise', flush=True) or 7", seconds=10).result() == 7


def test_an_urgent_job_goes_first(single):
    single.submit(time.sleep, 0.3, seconds=10)
    later = single.submit(time.monotonic_ns, seconds=10)
    urgent = single.submit(time.monotonic_ns, seconds=10, urgent=True)
    assert urgent.result() <= later.result()


@on_linux
def test_closing_ends_busy_workers_and_waiting_jobs():
    with Pool(1) as pool:
        pid = pool.submit(os.getpid, seconds=10).result()
        jobs = [pool.submit(time.sleep, 1000, seconds=1000) for _ in range(3)]
    assert is_gone(pid)
    assert [str(job.stopped) for job in jobs] == ["the run was interrupted"] * 3


@on_linux
def test_a_killed_parent_leaves_no_worker(python):
    script = (
        "import os; from stabproof.workers.pool import Pool; pool = Pool(1)\n"
        "pid = pool.submit(os.getpid, seconds=10).result()\n"
        "job = pool.submit(exec, 'sum(range(10**15))', seconds=100); print(pid, flush=True); job.result()"
    )
    parent = python("-c", script)
    pid = int(parent.stdout.readline())
    time.sleep(0.1)
    parent.kill()
    assert is_gone(pid)


def test_a_module_in_the_working_folder_does_not_replace_pythons(write, monkeypatch):
    write("fractions.py", "raise SystemExit")
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    with Pool(1) as pool:
        assert pool.submit(eval, "__import__('fractions').Fraction(4, 2) == 2", seconds=10).result()


def test_cancelling_one_run_leaves_the_jobs_of_another(single):
    with Checker(pool=single) as stale, Checker(pool=single) as fresh:
        dropped = [stale.start(time.sleep, 1000, seconds=1000) for _ in range(2)]
        kept = fresh.start(pow, 2, 5, seconds=10)
        stale.cancel()
        assert [job.cancelled for job in dropped] == [True, True]
        assert kept.result() == 32
        with pytest.raises(Cancelled):
            stale.start(pow, 2, 5, seconds=10)


def test_a_worker_survives_the_cancelling_of_a_short_job(single):
    before = single.submit(os.getpid, seconds=10).result()
    job = single.submit(time.sleep, 0.2, seconds=1)
    while job.process is None and not job.done.is_set():
        time.sleep(0.001)
    single.cancel([job])
    assert single.submit(os.getpid, seconds=10).result() == before
