"""Finding and reading proof files, each once. `import a/b` looks in this order:

1. beside the importing file;
2. in `library/` and the root of the folder being checked;
3. in the bundled derivations and their `library/`;
4. in `library/` and the root of the working folder, so that one file of a project can be checked alone.

A bundled file looks only among the bundled ones, so no file of the user's can change what it means.
"""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Callable
from pathlib import Path

from stabproof.checking.proofs.catalogue import bundled, home_of
from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.proofs.obligations import built_in_axiom
from stabproof.errors import InputError, Place
from stabproof.reading import is_file, read_text
from stabproof.syntax.blocks import Block, ProofFile
from stabproof.syntax.files import parse_file

_DEEPEST = 100
_UNKNOWN = re.compile(r"unknown (?:name|function) `([^`]+)`(?: after `by`)?|`([^`]+)` is not a known function")


class Loader:
    def __init__(self) -> None:
        self.home: dict[Block, tuple[Path, ProofFile]] = {}
        self._files: dict[Path, ProofFile] = {}
        self._open: list[Path] = []
        self.read: Callable[[Path, Place | None], str] = read_text  # for the user's files; a server has its own

    def load(self, path: Path, root: Path | None = None, asked_at: Place | None = None) -> ProofFile:
        """`root` is the folder being checked, and `asked_at` the import that named the file."""
        real = Path(os.path.realpath(path))
        if real in self._files:
            return self._files[real]
        if real in self._open:
            circle = [*self._open[self._open.index(real) :], real]
            raise InputError(f"circular import: {' -> '.join(each.stem for each in circle)}", asked_at)
        if len(self._open) > _DEEPEST:
            raise InputError(f"imports are nested deeper than the limit of {_DEEPEST}", asked_at)
        folders = [path.parent, BUNDLED, BUNDLED / "library"]
        read = read_text if real.is_relative_to(BUNDLED) else self.read
        if not real.is_relative_to(BUNDLED):
            root = root or path.parent
            folders = [path.parent, root / "library", root, *folders[1:], Path("library"), Path()]

        def imported(name: str, place: Place) -> ProofFile:
            return self.load(_find(name, folders, place), root, place)

        self._open.append(real)
        try:
            file = parse_file(read(path, asked_at), _shown(path), imported, axiom=built_in_axiom)
        except InputError as error:
            raise _with_import(error) from None
        finally:
            self._open.pop()
        self._files[real] = file
        self.home.update(dict.fromkeys(file.blocks, (real, file)))
        return file


def _find(name: str, folders: list[Path], place: Place) -> Path:
    for folder in folders:
        if is_file(path := folder / f"{name}.proof"):
            return path
    known = sorted({path.stem for folder in folders for path in folder.glob("*.proof")})
    nested = [home_of(path) for path in sorted(BUNDLED.glob("*/*.proof")) if path.stem == name]
    hint = "".join(f"; did you mean `{near}`?" for near in nested[:1] or difflib.get_close_matches(name, known, 1))
    where = "beside this file, in the folder being checked or its library/, or among the bundled derivations"
    raise InputError(f"can't import `{name}`: there is no {name}.proof {where}{hint}", place)


def _with_import(error: InputError) -> InputError:
    """An unknown name that a bundled file has is said to be there."""
    found = _UNKNOWN.match(error.message)
    if found is None or "`import " in error.message:
        return error
    home = next((entry.home for entry in bundled() if entry.name == (found[1] or found[2])), None)
    return InputError(f"{found[0]}: add `import {home}`, which has it", error.place) if home else error


def _shown(path: Path) -> str:
    """As the user gave it. A bundled file is shown from the working folder, if it lies there."""
    if path.is_relative_to(BUNDLED) and path.is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return str(path)
