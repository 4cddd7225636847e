"""Checking an editor's files in the background. An edit cancels the check that it makes stale."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from stabproof.checking.checker import Cancelled, Checker
from stabproof.checking.files import Request, check_paths
from stabproof.checking.folders import is_whole_paper
from stabproof.checking.results import Run
from stabproof.checking.reviews import Selection
from stabproof.checking.settings import Settings, configured
from stabproof.documents.roots import roots_of
from stabproof.documents.sources import Sources
from stabproof.errors import InputError, Place
from stabproof.workers.pool import Pool

_PAUSE = 0.1  # seconds without a keystroke before a check starts
_FEW_LINES = 40


class Checked(NamedTuple):
    """A run of one root, on the buffers as they were. With `only`, the rest of the paper is still to come."""

    root: Path
    run: Run
    buffers: Mapping[Path, str]
    only: Selection | None = None


class Rechecker:
    """One thread takes the files in turn: first the lines that were edited, so that their answer comes at once."""

    def __init__(self, settings: Settings, pool: Pool, deliver: Callable[[Checked], object]) -> None:
        self._settings, self._pool, self._deliver = settings, pool, deliver
        self._changed = threading.Condition()
        self._buffers: dict[Path, str] = {}
        self._seen: dict[Path, str] = {}  # each buffer at the last check that was delivered
        self._waiting: dict[Path, None] = {}
        self._roots: dict[Path, Path] = {}
        self._checker: Checker | None = None
        self._edits = 0
        threading.Thread(target=self._work, daemon=True).start()

    def update(self, path: Path, text: str | None, saved: bool = False) -> None:
        """The file's text now, or None once it is closed."""
        with self._changed:
            if text is None:
                self._buffers.pop(path, None)
            else:
                self._buffers[path] = text
                self._waiting = {path: None, **self._waiting}
            if saved or text is None:
                self._roots.clear()
                self._waiting |= dict.fromkeys(self._buffers)  # they may import it
            self._edits += 1
            if self._checker:
                self._checker.cancel()
            self._changed.notify()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                while self._changed.wait(_PAUSE):
                    pass
                path, buffers, edits = next(iter(self._waiting)), dict(self._buffers), self._edits
            try:
                done = self._check(path, buffers, edits) if path in buffers else {path}
            except Cancelled:
                continue
            except Exception as error:
                known = isinstance(error, InputError)
                message = str(error) if known else f"internal error: {type(error).__name__}: {error}"
                self._deliver(Checked(path, Run(errors=(InputError(message, Place(str(path))),)), buffers))
                done = {path}
            with self._changed:
                if edits == self._edits:
                    self._waiting = {each: None for each in self._waiting if each not in done}

    def _check(self, path: Path, buffers: dict[Path, str], edits: int) -> set[Path]:
        """Returns the open files that this has served."""
        root = self._root(path, buffers)
        found = configured(root.parent, ("macros", "timeout"))
        macros = [root.parent / each for each in found.get("macros", ())]
        settings = replace(self._settings, timeout=found.get("timeout", self._settings.timeout))
        edited = None if path.suffix.lower() == ".proof" else _edited(path, self._seen.get(path), buffers[path])
        for only in (edited, None) if edited else (None,):
            with Checker(settings, self._pool) as checker:
                with self._changed:
                    if edits != self._edits:
                        raise Cancelled
                    self._checker = checker
                run = check_paths(checker, Request([root], macros, [only] if only else [], buffers=buffers))
            with self._changed:
                self._checker = None
                if edits != self._edits:
                    raise Cancelled
            self._seen[path] = buffers[path]
            self._deliver(Checked(root, run, buffers, only))
        read = {file for review in run.reviews for file in review.files}
        return {path} | {each for each in buffers if each.resolve() in read}

    def _root(self, path: Path, buffers: Mapping[Path, str]) -> Path:
        if (root := self._roots.get(path)) is None:
            alone = path.suffix.lower() != ".tex" or is_whole_paper(path)
            roots = [] if alone else roots_of(path, Sources(buffers=buffers))
            root = self._roots[path] = Path(os.path.abspath(roots[0])) if roots else path
        return root


def _edited(path: Path, before: str | None, after: str) -> Selection | None:
    """The lines that differ, and one on each side for the neighbours in a chain, if they are few."""
    if before is None or before == after:
        return None
    old, new = before.split("\n"), after.split("\n")
    start = _alike(old, new)
    end = len(new) - _alike(old[start:][::-1], new[start:][::-1])
    return Selection(str(path), (max(start, 1), end + 1)) if end - start <= _FEW_LINES else None


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines both begin with."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, old, new)))
