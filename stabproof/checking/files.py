"""Checking paths: find the files, start on all their proofs at once, and give the results in order."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from stabproof.checking.checker import Checker
from stabproof.checking.library import BUNDLED
from stabproof.checking.results import Notice, Result, Run
from stabproof.errors import InputError, Place

Finding = Result | Notice | InputError
SUFFIXES = (".proof", ".tex", ".md", ".markdown")
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "__pycache__")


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

    found: dict[Path, tuple[Path, Any]] = {}
    for path, root in _all_files(paths or [BUNDLED], record):
        try:
            is_proof = path.suffix.lower() == ".proof"
            found.setdefault(path.resolve(), (path, checker.proofs.loader.load(path, root) if is_proof else None))
        except InputError as error:
            record(error)
    parsed = [file for _, file in found.values() if file is not None]
    if parsed:
        checker.proofs.start(parsed)
    for path, file in found.values():
        try:
            for finding in (
                _document(path, checker, macros) if file is None else map(checker.proofs.result, file.blocks)
            ):
                record(finding)
        except InputError as error:
            record(error)
    supporting = checker.proofs.supporting()
    return Run(tuple(results), tuple(errors.values()), tuple(notices), tuple(parsed), supporting)


def _document(path: Path, checker: Checker, macros: Sequence[Path]) -> Iterator[Result | Notice]:
    from stabproof.checking.papers import check_document

    return check_document(path, checker, macros)


def _all_files(paths: Sequence[Path], record: Callable[[Finding], None]) -> Iterator[tuple[Path, Path]]:
    """Each file, with the folder that it is checked in."""
    for path in paths:
        try:
            yield from ((file, path if file != path else path.parent) for file in files_in(path))
        except InputError as error:
            record(error)


def files_in(path: Path) -> list[Path]:
    """A file itself, or those of a folder in a fixed order: each folder's `library/` first, hidden ones left out."""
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
    if not found:
        raise InputError("this folder holds no .proof, .tex or .md file", Place(str(path)))
    return sorted(found, key=lambda file: [(part != "library", part) for part in file.parts])
