"""The main files that a section belongs to, so that it can be checked with their macros and in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from os.path import commonpath, normpath, relpath
from pathlib import Path

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.sources import Project, Sources
from stabproof.documents.sources.archives import MAX_FILES, is_root
from stabproof.errors import InputError

_MOST_TRIED = 12  # each is read in full
_MAGIC = re.compile(r"^%+ *! *TeX +root *= *(.+?) *$", re.IGNORECASE | re.MULTILINE)
_ASKS = re.compile(r"\\\w*(?:input|include|import|subfile|Input)\w*\*?(?:\s*\{[^{}\n]*\}){0,2}[^\s\\]*(?: +[\w./-]+)?")


def roots_of(path: Path, sources: Sources | None = None) -> list[Path]:
    """A main file itself; for any other, the main files of its project that read it, the nearest first."""
    sources = sources or Sources()
    project = sources.open(path)
    path = project.document
    if path.suffix.lower() not in (".tex", ".ltx", ".sty", ".cls"):
        return [path]
    text = project.read_given(path)
    if is_root(text):
        return [path]
    named = [Path(normpath(path.parent / name)) for name in _MAGIC.findall(text[:2000])]
    named = [root for root in named if project.holds(root)]
    found = [root for root in named if _reads(root, path, project, sources)]
    tried = islice(_candidates(path, project), _MOST_TRIED)
    return found or [root for root in tried if _reads(root, path, project, sources)]


def _reads(root: Path, path: Path, project: Project, sources: Sources) -> bool:
    try:
        return project.identity(path) in map(project.identity, read_manuscript(root, (), sources).files[1:])
    except InputError:
        return False


def _candidates(path: Path, project: Project) -> Iterator[Path]:
    """The main files that seem to lead to it. Failing those, as a macro may spell its name, the ones above it."""
    texts: dict[Path, str] = {}
    for file in islice(project.tex_files(), MAX_FILES):
        with suppress(InputError):
            texts[project.identity(file)] = project.read(file)
    own = project.identity(path)
    asking: dict[str, set[Path]] = {}  # by each word in a file's includes
    for file, text in texts.items():
        for word in re.findall(r"[^\W_]+", " ".join(_ASKS.findall(text))):
            asking.setdefault(word, set()).add(file)
    leading, waiting = {own}, [own]
    while waiting:
        words = re.findall(r"[^\W_]+", waiting.pop().stem) or [""]
        new = set.intersection(*(asking.get(word, set()) for word in words)) - leading
        leading |= new
        waiting += new
    roots = [file for file, text in texts.items() if is_root(text)]
    likely = [root for root in roots if root in leading]
    above = [root for root in roots if own.is_relative_to(root.parent) and root not in leading]
    nearest = sorted(likely or above, key=lambda root: (-len(commonpath([root, own])), len(root.parts), root))
    return (root if path.is_absolute() else Path(relpath(root)) for root in nearest)
