"""Checking paths: find the files, start on all their proofs at once, and give the results in order."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from stabproof.checking.checker import Checker
from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.results import Notice, Result, Run
from stabproof.errors import InputError, Place
from stabproof.reading import MAX_BYTES, is_file, noting
from stabproof.syntax.blocks import ProofFile

Finding = Result | Notice | InputError
SUFFIXES = (".proof", ".tex", ".md", ".markdown")
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "__pycache__")
_WHOLE_PAPER = re.compile(rb"^[^%\n]*\\documentclass(?![^\n]*subfiles)", re.MULTILINE)
_OUR_REPORT = re.compile(rb"^% stabproof report [0-9a-f]{32}\s*\Z", re.MULTILINE)  # see `report/files.py`


def check_paths(
    checker: Checker,
    paths: Sequence[Path],
    macros: Sequence[Path] = (),
    tell: Callable[[Finding], None] = lambda _: None,
) -> Run:
    """`tell` hears of each finding as it comes. A bad file is an error of the run, and the others are still checked."""
    results: list[Result] = []
    notices: list[Notice] = []
    errors: dict[str, InputError] = {}  # by text: several files may import the same bad one

    def record(finding: Finding) -> None:
        if isinstance(finding, Result):
            results.append(finding)
        elif isinstance(finding, Notice):
            notices.append(finding)
        elif errors.setdefault(str(finding), finding) is not finding:
            return
        tell(finding)

    for path in macros:
        if not is_file(path):
            record(InputError("no such file of macros", Place(str(path))))
    macros = list(filter(is_file, macros))
    parsed: dict[ProofFile, None] = {}
    documents: list[Path] = []
    for path, root in _all_files(paths or [BUNDLED], record):
        try:
            if path.suffix.lower() == ".proof":
                parsed[checker.proofs.loader.load(path, root)] = None
            else:
                documents.append(path)
        except InputError as error:
            record(error)
    checker.proofs.start(list(parsed))
    findings = [map(checker.proofs.result, file.blocks) for file in parsed]
    for finding in chain(*findings, _documents(documents, checker, macros)):
        record(finding)
    return Run(tuple(results), tuple(errors.values()), tuple(notices), tuple(parsed), checker.proofs.supporting())


def _documents(paths: Iterable[Path], checker: Checker, macros: Sequence[Path]) -> Iterator[Finding]:
    """Whole papers go first. A file that one includes is checked there, with its macros, and not again alone."""
    done: set[Path] = set()
    for path in sorted(paths, key=lambda path: not _WHOLE_PAPER.search(_peek(path))):
        if path.resolve() in done:
            continue
        from stabproof.checking.papers import check_document

        with noting() as read:
            try:
                yield from check_document(path, checker, macros)
            except InputError as error:
                yield error
        done.update(each.resolve() for each in (path, *read))


def _peek(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES)
    except OSError:  # reading it in earnest reports this
        return b""


def _all_files(paths: Sequence[Path], record: Callable[[Finding], None]) -> Iterator[tuple[Path, Path]]:
    """Each file, with the folder that it is checked in."""
    for path in paths:
        try:
            yield from ((file, path if file != path else path.parent) for file in files_in(path))
        except InputError as error:
            record(error)


def files_in(path: Path) -> list[Path]:
    """A file itself, or those of a folder in a fixed order: `library/` first, and no hidden file or report."""
    if not os.path.exists(path):
        raise InputError("no such file or folder", Place(str(path)))
    if not path.is_dir():
        if path.suffix.lower() not in SUFFIXES:
            hint = "; for claims in JSON Lines, use `prove --batch`" if "json" in path.suffix.lower() else ""
            raise InputError(f"only .proof, .tex and .md files can be checked{hint}", Place(str(path)))
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"can't read this folder: {str(error.strerror).lower()}", Place(str(error.filename)))

    found = []
    for folder, inner, names in os.walk(path, onerror=refuse):
        inner[:] = [name for name in inner if not name.startswith(".") and name not in _NOT_THE_AUTHORS]
        found += [Path(folder, name) for name in names if name.lower().endswith(SUFFIXES) and not name.startswith(".")]
    found = [file for file in found if os.path.isfile(file) and not _OUR_REPORT.search(_peek(file)[-200:])]
    if not found:
        raise InputError("this folder holds no .proof, .tex or .md file", Place(str(path)))
    return sorted(found, key=lambda file: [(part != "library", part) for part in file.parts])
