"""The entry point. However a command ends, it ends with a message, an exit status, and no worker left."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from stabproof.cli.arguments import parse
from stabproof.errors import InputError
from stabproof.workers.pool import Pool

_BAD_INPUT, _OPEN, _INTERRUPTED, _PIPE_CLOSED = 2, 3, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal that lacks `≤` is no reason to stop
    if argv is None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        gc.set_threshold(20_000, 20, 50)  # reading a paper makes many objects that last, and few cycles
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return _give_up("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        return _give_up("", _PIPE_CLOSED)
    except OSError as error:
        return _give_up(f"error: {error.filename or 'the output'}: {error.strerror or error}", _BAD_INPUT)
    except MemoryError:
        return _give_up("error: out of memory", _BAD_INPUT)
    except Exception as error:
        if os.environ.get("STABPROOF_DEBUG"):
            raise
        cause = f"{type(error).__name__}: {error}"
        return _give_up(f"internal error: {cause} (STABPROOF_DEBUG=1 shows where)", _BAD_INPUT)


def _run(argv: Sequence[str]) -> int:
    options = parse(argv)
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return _give_up("error: the working folder no longer exists", _BAD_INPUT)
    with Pool(1) as pool:
        pool.prepare("stabproof.checking.deciding", "stabproof.provers.decide")
        from stabproof.checking.settings import Settings, configured
        from stabproof.cli import commands

        try:
            unset = [name for name, value in vars(options).items() if value in (None, [])]
            if options.command != "mcp":  # it reads nothing above its folder
                vars(options).update(configured(here, unset, getattr(options, "root", None)))
            given = {name: getattr(options, name) for name in ("timeout", "jobs", "cache")}
            settings = Settings(**{name: value for name, value in given.items() if value is not None})
            pool.size = settings.jobs
            status = commands.run(options, settings, pool)
        except InputError as error:
            status = commands.refuse(options, error)
    return 0 if status == _OPEN and options.allow_unknown else int(status)


def _give_up(message: str, status: int) -> int:
    with suppress(OSError):
        if message:
            printable = "".join(c if c.isprintable() else " " for c in message)  # it may quote a file's name
            print(f"stabproof: {printable}", file=sys.stderr, flush=True)
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes once more as it exits, and would print the same error with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status
