"""The functions of the Python API. They share workers, which stay alive between calls and end with the program."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from stabproof.checking.checker import Checker
from stabproof.checking.questions import asking
from stabproof.checking.questions.answers import ClosedForm, Condition, SharpConstant
from stabproof.checking.questions.reading import read
from stabproof.checking.results import Outcome, Result, Run, Step
from stabproof.checking.settings import FORMATS, Settings
from stabproof.errors import InputError
from stabproof.kernel.verdicts import Verdict
from stabproof.workers.pool import Pool

__all__ = ["InputError", "Result", "Step", "Verdict"]  # the package takes its whole API from here

Formula: TypeAlias = Any  # a string in stabproof's syntax, or a SymPy relation
Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def prove(
    claim: Formula, given: Iterable[Formula] = (), *, latex: bool = False, timeout: float = 10, cache: bool = True
) -> Outcome:
    """Decide one claim under the hypotheses `given`, within `timeout` seconds of CPU time.

    The assumptions of SymPy symbols count as hypotheses. With `latex`, the formulas are strings of LaTeX.
    Raises `InputError` if a formula can't be read.
    """
    with _checker(timeout, None, cache) as checker:
        return asking.prove(checker, read(claim, given, latex=latex))


def best_constant(
    claim: Formula,
    name: Any,
    given: Iterable[Formula] = (),
    *,
    latex: bool = False,
    timeout: float = 10,
    cache: bool = True,
) -> SharpConstant:
    """Find the sharpest value of the constant `name` (a string or a SymPy symbol) for which the claim holds."""
    with _checker(timeout, None, cache) as checker:
        return asking.best(checker, read(claim, given, latex=latex), str(name))


def derive(
    expression: Formula, given: Iterable[Formula] = (), *, latex: bool = False, timeout: float = 10, cache: bool = True
) -> ClosedForm:
    """Find and prove a closed form, an optimum, or the solution of a recurrence among the hypotheses."""
    with _checker(timeout, None, cache) as checker:
        return asking.derive(checker, read(expression, given, is_claim=False, latex=latex))


def solve(
    claim: Formula,
    name: Any,
    given: Iterable[Formula] = (),
    *,
    latex: bool = False,
    timeout: float = 10,
    cache: bool = True,
) -> Condition:
    """Find a condition on the variable `name` from which the claim is proved."""
    with _checker(timeout, None, cache) as checker:
        return asking.solve(checker, read(claim, given, latex=latex), str(name))


def check(
    *paths: Paths,
    macros: Paths = (),
    only: str | Iterable[str] = (),
    strict: bool = False,
    root: str | os.PathLike[str] | None = None,
    timeout: float = 10,
    jobs: int | None = None,
    cache: bool = True,
) -> Run:
    """Check papers, archives and `.proof` files, or folders of them; with no path, the bundled derivations.

    A file that can't be read doesn't stop the others: its `InputError` is among the run's `errors`.
    """
    with _checker(timeout, jobs, cache) as checker:
        return _run(checker, paths, macros, only, strict, root)


def report(
    *paths: Paths,
    out: str | os.PathLike[str] = "reports",
    format: str = "tex",
    proofs: bool = False,
    macros: Paths = (),
    only: str | Iterable[str] = (),
    strict: bool = False,
    root: str | os.PathLike[str] | None = None,
    timeout: float = 10,
    jobs: int | None = None,
    cache: bool = True,
) -> Run:
    """Check the paths, then write the appendix into the folder `out`. The run's `written` lists the files.

    If a file can't be read, its `InputError` is raised and nothing is written. Nor is a report that would be empty.
    """
    from stabproof.report.writing import require_possible, write_report

    if format not in FORMATS:
        raise InputError(f"`format` must be one of {', '.join(FORMATS)}, not {format!r}")
    require_possible(Path(out), format)
    with _checker(timeout, jobs, cache) as checker:
        checker.argues = "all" if proofs or format == "html" else "own"
        run = _run(checker, paths, macros, only, strict, root)
        if run.errors:
            raise run.errors[0]
        written = () if run.is_empty else write_report(run, Path(out), format, checker, proofs)
        return replace(run, written=tuple(written))


def _run(
    checker: Checker,
    paths: Iterable[Paths],
    macros: Paths,
    only: str | Iterable[str],
    strict: bool,
    root: str | os.PathLike[str] | None,
) -> Run:
    from stabproof.checking.files import Request, check_paths
    from stabproof.checking.selecting import selection

    chosen = [selection(text) for text in ([only] if isinstance(only, str) else only)]
    project = None if root is None else Path(root)
    return check_paths(checker, Request(_listed(*paths), _listed(macros), chosen, project, strict))


def _listed(*groups: Paths) -> list[Path]:
    return [Path(path) for group in groups for path in ([group] if isinstance(group, str | os.PathLike) else group)]


_idle: list[Pool] = []
_lock = threading.Lock()


@contextmanager
def _checker(timeout: float, jobs: int | None, cache: bool) -> Iterator[Checker]:
    """A checker on an idle pool. Calls from several threads each have their own, so none can cancel another's jobs."""
    settings = Settings(timeout, cache=cache) if jobs is None else Settings(timeout, jobs, cache)
    with _lock:
        pool = _idle.pop() if _idle else Pool(settings.jobs)
    if pool.size != settings.jobs:
        pool.close()
        pool = Pool(settings.jobs)
    try:
        with Checker(settings, pool) as checker:
            yield checker
    finally:
        _idle.append(pool)


@atexit.register
def _close() -> None:
    while _idle:
        _idle.pop().close()


if hasattr(os, "register_at_fork"):
    # A forked child has the pools but not their threads, and the workers are its parent's.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
    os.register_at_fork(after_in_child=_idle.clear)
