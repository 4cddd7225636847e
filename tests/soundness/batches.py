"""What the long runs share: each case runs in a forked process under limits, and its result is appended to a log.

A run that is stopped goes on where it was when it is started again with the same log.
"""

import json
import os
import resource
import signal
import sys
import time
import traceback


def read_log(path):
    """The records of a log, by case."""
    lines = path.read_text().splitlines() if path.exists() else []
    return {record["case"]: record for record in map(json.loads, lines)}


def run(cases, examine, log, seconds, together=1):
    """Log `examine(case)` for each new case. One that ends its process, or passes `seconds` of CPU, gets `stopped`."""
    done = read_log(log)
    waiting = [case for case in cases if case not in done]
    while waiting:
        batch, start = waiting[:together], log.stat().st_size if log.exists() else 0
        sys.stdout.flush()
        if not (child := os.fork()):
            _work(batch, examine, log, seconds)
        _, status, _ = os.wait4(child, 0)
        with log.open("a+") as file:
            file.seek(start)
            finished = len(file.readlines())
            if finished < len(batch):
                print(json.dumps({"case": batch[finished], "stopped": os.waitstatus_to_exitcode(status)}), file=file)
        del waiting[: min(finished + 1, len(batch))]
    return read_log(log)


def _work(batch, examine, log, seconds):
    try:
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        with log.open("a") as file:
            for case in batch:
                started = time.process_time()
                signal.setitimer(signal.ITIMER_PROF, seconds)
                record = examine(case)
                signal.setitimer(signal.ITIMER_PROF, 0)
                record = {"case": case, **record, "seconds": round(time.process_time() - started, 3)}
                print(json.dumps(record), file=file, flush=True)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
