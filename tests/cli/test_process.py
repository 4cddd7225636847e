"""What only a real process shows: signals, terminals, pipes, and watching."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and needs signals and a terminal")
STABPROOF = ("-m", "stabproof")
GOOD = "lemma good\n  show x^2 >= 0\n"


def children(pid):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(status.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(status.parent.name))
        except OSError:
            continue
    return found


def read_until(stream, text):
    lines = []
    for line in stream:
        lines.append(line)
        if text in line:
            return "".join(lines)
    pytest.fail(f"the output ended without {text!r}: {lines}")


def batch(write, count):
    lines = (json.dumps({"id": n, "claim": f"{2 * n}*x <= x^2 + {n}^2"}) for n in range(count))
    return ("prove", "--batch", str(write("claims.jsonl", "\n".join(lines))), "--no-cache", "--json")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_worker(python, write, number):
    # The output is never read to its end, so the run can't finish first.
    process = python(*STABPROOF, *batch(write, 600), preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    process.stdout.readline()
    workers = children(process.pid)
    process.send_signal(number)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (128 + number, "stabproof: interrupted\n" * (number == signal.SIGINT))
    assert workers
    assert not any(Path(f"/proc/{pid}").exists() for pid in workers)


def test_a_closed_pipe_ends_the_run_quietly(python):
    process = python(*STABPROOF, "prove", "x^2 >= 0")
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (141, "")


def test_a_full_disk_gives_a_message(python):
    with open("/dev/full", "w") as full:
        process = python(*STABPROOF, "prove", "x^2 >= 0", stdout=full)
    assert (process.wait(60), process.stderr.read()) == (2, "stabproof: error: the output: No space left on device\n")


def test_the_parent_of_a_plain_claim_loads_no_heavy_library(python):
    script = (
        "import sys; from stabproof.cli.main import main; main(['prove', 'x^2 >= 0'])\n"
        "print([name for name in ('sympy', 'mpmath', 'z3', 'flint', 'rich', 'jinja2') if name in sys.modules])"
    )
    assert python("-c", script).communicate(timeout=60)[0].splitlines()[-1] == "[]"


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_bar_and_colour_unless_no_color_is_set(python, no_color):
    script = (
        "from stabproof.cli import console, main; console._QUIET_SECONDS = 0\n"
        "main.main(['prove', 'x^2 >= x', '--no-cache'])"
    )
    screen, terminal = os.openpty()
    python("-c", script, stdout=terminal, stderr=terminal, env={"TERM": "xterm", "NO_COLOR": no_color})
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as stream, pytest.raises(OSError):  # how a terminal says that it is closed
        while True:
            shown += stream.read(4096)
    assert b"checking" in shown
    assert b"refuted" in shown
    assert (b"\x1b[1;31mrefuted" in shown) == (not no_color)


def test_watch_checks_again_when_an_import_appears_or_changes(python, write):
    write("main.proof", "import base\nlemma user\n  show a^2 >= 0\n  proof\n    a^2 >= 0  by good\n")
    process = python(*STABPROOF, "check", "main.proof", "--watch", stderr=-2)
    assert "can't import `base`" in read_until(process.stdout, "watching")
    for text, total in ((GOOD, "1 result: 1 proved"), (GOOD.replace("0", "1"), "1 result: 1 unknown")):
        time.sleep(0.05)
        write("saving", text).replace("base.proof")
        assert total in read_until(process.stdout, "watching")


def test_closed_streams_leave_the_exit_status(python):
    script = "import sys; from stabproof.cli.main import main; sys.stdout = sys.stderr = None; sys.exit(main())"
    assert python("-c", script, "prove", "x^2 >= 0").wait() == 0


def test_two_runs_at_once_may_share_an_empty_cache(python, write, tmp_path):
    write("a.proof", "".join(f"lemma a{n}\n  show x^2 + {n} >= 2*x\n" for n in range(6)))
    arguments, cache = ("-m", "stabproof", "check", "a.proof", "--jobs", "1"), {"STABPROOF_CACHE_DIR": str(tmp_path)}
    together = [python(*arguments, env=cache) for _ in range(2)]
    outputs = {run.communicate()[0] for run in together} | {python(*arguments, env=cache).communicate()[0]}
    assert [output.splitlines()[-1] for output in outputs] == ["6 results: 5 proved, 1 refuted"]
