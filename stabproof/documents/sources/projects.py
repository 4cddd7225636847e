"""Files on disk, editors' buffers and archives behind one interface, which confines a document to its project.

A file of an archive has the path `paper.zip/main.tex`, as if the archive were a folder.
"""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from stabproof.documents.sources.archives import MAX_FILES, is_archive, root_of, unpack
from stabproof.errors import InputError, Place
from stabproof.reading import decode, is_file, read_text

_MACRO_FILES = (".tex", ".sty", ".cls")


@dataclass(frozen=True)
class Sources:
    """What a run may read. `root` names the project; with `strict`, nothing at all is read outside it.

    `buffers` hold the unsaved text of files, which need not exist on disk.
    """

    root: Path | None = None
    buffers: Mapping[Path, str] = field(default_factory=dict)
    strict: bool = False

    def open(self, path: Path) -> Project:
        """The project of a document, of an archive, or of a file in an archive."""
        folders = (_real(self.root or Path()),) if self.root or self.strict else project_folders(path)
        disk = Project(path, folders, self)
        if self.strict and not disk.holds(path):
            raise disk.refusal(path, None)
        archive = archive_of(path)
        return _Archive(path, archive, disk) if archive else disk


def archive_of(path: Path) -> Path | None:
    """The archive that the path is, or leads into."""
    return next((each for each in (path, *path.parents) if is_archive(each) and os.path.isfile(each)), None)


def project_folders(path: Path) -> tuple[Path, ...]:
    """The git work tree that holds the file; without one, the working folder and the file's own."""
    own = _real(path.parent)
    tree = next((folder for folder in (own, *own.parents) if os.path.exists(folder / ".git")), None)
    return (tree,) if tree else (own, _real(Path()))


class Project:
    """The files that one document may read. `document` is its main file."""

    def __init__(self, document: Path, folders: tuple[Path, ...], sources: Sources) -> None:
        self.document, self.folders, self._strict = document, folders, sources.strict
        self._buffers = {_real(path): text for path, text in sources.buffers.items()}
        self._real = cache(_real)

    def holds(self, path: Path) -> bool:
        """Whether the file lies in the project, once links are followed."""
        real = self._real(path)
        return any(real.is_relative_to(folder) for folder in self.folders)

    def lends_macros(self, path: Path) -> bool:
        """Whether a file outside the project may still give its definitions."""
        return not self._strict and self._real(path).suffix.lower() in _MACRO_FILES

    def exists(self, path: Path) -> bool:
        if not (self.holds(path) or self.lends_macros(path)):
            return False
        return self._real(path) in self._buffers or is_file(path)

    def identity(self, path: Path) -> Path:
        """The same for all paths of one file."""
        return self._real(path)

    def read(self, path: Path, asked_at: Place | None = None) -> str:
        """A file that a document asks for."""
        if not (self.holds(path) or self.lends_macros(path)):
            raise self.refusal(path, asked_at)
        return self._text(path, asked_at)

    def read_given(self, path: Path) -> str:
        """A file that the user named, which may lie anywhere unless the sources are strict."""
        if self._strict and not self.holds(path):
            raise self.refusal(path, None)
        return self._text(path, None)

    def refusal(self, path: Path, asked_at: Place | None) -> InputError:
        cure = "" if self._strict else "; --root names another project folder"
        return InputError(f"`{path}` lies outside the project, so it is not read{cure}", asked_at or Place(str(path)))

    def tex_files(self) -> Iterator[Path]:
        yield from (path for path in self._buffers if path.suffix == ".tex" and not os.path.exists(path))
        for top in dict.fromkeys(self.folders):
            for folder, inner, names in islice(os.walk(top), MAX_FILES):
                inner[:] = sorted(name for name in inner if not name.startswith("."))
                yield from (Path(folder, name) for name in sorted(names) if name.lower().endswith(".tex"))

    def _text(self, path: Path, asked_at: Place | None) -> str:
        if (buffer := self._buffers.get(self._real(path))) is not None:
            return decode(buffer.encode("utf-8-sig", errors="replace"), str(path))
        return read_text(path, asked_at)


class _Archive(Project):
    def __init__(self, path: Path, archive: Path, disk: Project) -> None:
        files = unpack(archive)
        super().__init__(archive / root_of(archive, files) if path == archive else path, (), Sources(strict=True))
        self._archive, self._disk = self.identity(archive), disk
        self._files = {self._archive / name: data for name, data in files.items()}

    def identity(self, path: Path) -> Path:
        return Path(unicodedata.normalize("NFC", os.path.abspath(path)))

    def holds(self, path: Path) -> bool:
        return self.identity(path).is_relative_to(self._archive)

    def exists(self, path: Path) -> bool:
        return self.identity(path) in self._files

    def read_given(self, path: Path) -> str:
        return self._text(path, None) if self.holds(path) else self._disk.read_given(path)

    def refusal(self, path: Path, asked_at: Place | None) -> InputError:
        return InputError(f"`{path}` lies outside the archive, so it is not read", asked_at or Place(str(path)))

    def tex_files(self) -> Iterator[Path]:
        return (path for path in self._files if path.suffix.lower() == ".tex")

    def _text(self, path: Path, asked_at: Place | None) -> str:
        if not self.exists(path):
            raise InputError(f"can't read {path}: the archive holds no such file", asked_at or Place(str(path)))
        return decode(self._files[self.identity(path)], str(path))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(str(path).replace("\0", "")))
