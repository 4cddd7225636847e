"""The files that a path stands for."""

from __future__ import annotations

import os
import re
from pathlib import Path

from stabproof.errors import InputError, Place
from stabproof.reading import MAX_BYTES

SUFFIXES = (".proof", ".tex", ".md", ".markdown")
ARCHIVES = (".zip", ".tgz", ".gz")
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "__pycache__")
_WHOLE_PAPER = re.compile(rb"^[^%\n]*\\documentclass(?![^\n]*subfiles)", re.MULTILINE)
_OUR_REPORT = re.compile(rb"^% stabproof report [0-9a-f]{32}\s*\Z", re.MULTILINE)  # see `report/files.py`


def files_in(path: Path) -> list[Path]:
    """A file itself, or those of a folder in a fixed order: `library/` first, and no hidden file or report."""
    if not os.path.exists(path):
        raise InputError("no such file or folder", Place(str(path)))
    if not path.is_dir():
        require_checkable(path)
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"can't read this folder: {str(error.strerror).lower()}", Place(str(error.filename)))

    found, seen = [], {os.path.realpath(path)}

    def is_new(folder: str) -> bool:
        """A linked folder is entered once, and never one that holds the folder being checked."""
        real = os.path.realpath(folder)
        new = real not in seen and not path.resolve().is_relative_to(real)
        seen.add(real)
        return new

    for folder, inner, names in os.walk(path, onerror=refuse, followlinks=True):
        own = sorted(name for name in inner if not name.startswith(".") and name not in _NOT_THE_AUTHORS)
        own.sort(key=lambda name: os.path.islink(os.path.join(folder, name)))
        inner[:] = [name for name in own if is_new(os.path.join(folder, name))]
        found += [Path(folder, name) for name in names if name.lower().endswith(SUFFIXES) and not name.startswith(".")]
    found = [file for file in found if os.path.isfile(file) and not _OUR_REPORT.search(_peek(file)[-200:])]
    if not found:
        raise InputError("this folder holds no .proof, .tex or .md file", Place(str(path)))
    return sorted(found, key=lambda file: [(part != "library", part) for part in file.parts])


def require_checkable(path: Path) -> None:
    if path.suffix.lower() not in (*SUFFIXES, *ARCHIVES):
        hint = "; for claims in JSON Lines, use `prove --batch`" if "json" in path.suffix.lower() else ""
        kinds = ".proof, .tex and .md files, and .zip and .tar.gz archives,"
        raise InputError(f"only {kinds} can be checked{hint}", Place(str(path)))


def is_whole_paper(path: Path) -> bool:
    return bool(_WHOLE_PAPER.search(_peek(path)))


def _peek(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES)
    except OSError:  # reading it in earnest reports this
        return b""
