"""Writing to a terminal, a pipe or a CI log. Colour and the progress bar appear only on a terminal."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from stabproof.checking.results import Notice, Status
from stabproof.errors import InputError
from stabproof.output.github import annotation
from stabproof.output.messages import Message
from stabproof.output.text import inert, rendered
from stabproof.workers.pool import Pool

_QUIET_SECONDS = 0.5  # a run shorter than this needs no bar, and shouldn't pay for importing one


class Console:
    """With `as_json`, standard output holds only what `record` is given."""

    def __init__(self, as_json: bool, github: bool = False) -> None:
        self.as_json = as_json
        self._github = github or os.environ.get("GITHUB_ACTIONS") == "true"
        self._lock = threading.Lock()
        self._bar: Any = None

    def record(self, record: dict[str, Any]) -> None:
        self._write(json.dumps(record).replace("##[", "#\\u0023["), sys.stdout)  # see `inert`

    def say(self, line: str) -> None:
        if not self.as_json:
            self._write(inert(line), sys.stdout)

    def tell(self, message: Message) -> None:
        if not self.as_json:
            self._write(rendered(message, _in_colour(sys.stdout)), sys.stdout)

    def complain(self, problem: InputError | Notice) -> None:
        label, status = ("error", Status.BAD_INPUT) if isinstance(problem, InputError) else ("warning", Status.OPEN)
        message = Message(problem.place, label, problem.message, status)
        self._write(("" if problem.place else "stabproof: ") + rendered(message, _in_colour(sys.stderr)), sys.stderr)
        if status == Status.BAD_INPUT:
            self.annotate(message)

    def annotate(self, message: Message) -> None:
        """GitHub shows ten annotations of each level, so they are kept for what the author must look at."""
        if self._github and message.place:
            self._write(annotation(message, message.place), sys.stderr if self.as_json else sys.stdout)

    def _write(self, text: str, stream: TextIO) -> None:
        with self._lock:
            if self._bar and stream.isatty():
                self._bar.stop()  # `progress` draws it again below the text
            print(text, file=stream, flush=True)

    @contextmanager
    def progress(self, pool: Pool) -> Iterator[None]:
        if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
            yield
            return
        finished = threading.Event()
        thread = threading.Thread(target=self._draw, args=(pool, pool.submitted, finished), daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()

    def _draw(self, pool: Pool, before: int, finished: threading.Event) -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        from rich import progress
        from rich.console import Console as Terminal

        bar = progress.Progress(
            "checking",
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=Terminal(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        row = bar.add_task("")
        try:
            while not finished.is_set():
                with self._lock:
                    self._bar = bar
                    bar.update(row, completed=max(pool.finished - before, 0), total=pool.submitted - before)
                    bar.start()
                    bar.refresh()
                finished.wait(0.1)
        finally:
            with self._lock:
                bar.stop()
                self._bar = None


def _in_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return stream.isatty() and os.environ.get("TERM") != "dumb"
