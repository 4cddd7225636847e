"""Writing to a terminal, a pipe or a CI log. Colour and the progress bar appear only on a terminal."""

from __future__ import annotations

import json
import os
import re
import sys
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from stabproof.checking.results import Notice, Status
from stabproof.cli.messages import Message
from stabproof.errors import InputError, Place
from stabproof.workers.pool import Pool

_COLOURS = {Status.FINE: "1;32", Status.WRONG: "1;31", Status.BAD_INPUT: "1;31", Status.OPEN: "1;33"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # a user's text must not steer the terminal
_WIDEST = 160
_QUIET_SECONDS = 0.5  # a run shorter than this needs no bar, and shouldn't pay for importing one


class Console:
    """With `as_json`, standard output holds only what `record` is given."""

    def __init__(self, as_json: bool, github: bool = False) -> None:
        self.as_json = as_json
        self._github = github or os.environ.get("GITHUB_ACTIONS") == "true"
        self._lock = threading.Lock()
        self._bar: Any = None

    def record(self, record: dict[str, Any]) -> None:
        self._write(json.dumps(record), sys.stdout)

    def say(self, line: str) -> None:
        if not self.as_json:
            self._write(_CONTROL.sub(" ", line), sys.stdout)

    def tell(self, message: Message) -> None:
        if not self.as_json:
            self._write(rendered(message, _in_colour(sys.stdout)), sys.stdout)
        self._annotate(message)

    def complain(self, problem: InputError | Notice) -> None:
        label, status = ("error", Status.BAD_INPUT) if isinstance(problem, InputError) else ("warning", Status.OPEN)
        message = Message(problem.place, label, problem.message, status)
        self._write(("" if problem.place else "stabproof: ") + rendered(message, _in_colour(sys.stderr)), sys.stderr)
        self._annotate(message)

    def _annotate(self, message: Message) -> None:
        if self._github and message.place and message.status != Status.FINE:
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


def rendered(message: Message, colour: bool = False) -> str:
    """As a compiler writes it, so that an editor can jump to the place."""

    def painted(text: str) -> str:
        return f"\x1b[{_COLOURS[message.status]}m{text}\x1b[0m" if colour else text

    def safe(text: object) -> str:
        return _CONTROL.sub(" ", str(text))

    parts = [safe(message.place or ""), painted(message.label), safe(message.summary)]
    lines = [": ".join(filter(None, parts))]
    if message.quote and message.place and message.place.text.strip():
        source, marker = _quotation(message.place)
        number = f"{message.place.line:5}"
        lines += [f"{number} | {safe(source)}", f"{' ' * len(number)} | {painted(marker)}"]
    return "\n".join([*lines, *(f"  {safe(line)}" for line in message.details)])


def _quotation(place: Place) -> tuple[str, str]:
    """The source line, cut to the part around the place, and the marker to put under it."""
    line, column = place.text.rstrip(), max(place.column - 1, 0)
    start = 0 if len(line) <= _WIDEST else max(column - _WIDEST // 2, 0)
    before = ("..." if start else "") + line[start:column].ljust(column - start)
    rest = line[column : start + _WIDEST]
    marker = " " * _width(before) + "^" * max(_width(rest[: place.width]), 1)
    return before + rest + ("..." if start + _WIDEST < len(line) else ""), marker


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def annotation(message: Message, place: Place) -> str:
    """The workflow command that makes GitHub show the message beside its line."""

    def escaped(text: str, characters: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in characters else c for c in text)

    level = "warning" if message.status == Status.OPEN else "error"
    file = escaped(place.file, "%\r\n:,")
    body = escaped("\n".join([message.summary, *message.details]), "%\r\n")
    return f"::{level} file={file},line={place.line},col={place.column},title={message.label}::{body}"
