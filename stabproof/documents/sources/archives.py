"""A paper as Overleaf or arXiv gives it. It is unpacked into memory, so nothing is ever written."""

from __future__ import annotations

import gzip
import io
import lzma
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from stabproof.errors import InputError, Place
from stabproof.reading import MAX_BYTES, decode, is_file

MAX_UNPACKED = 200 * 1024**2
MAX_FILES = 10_000
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_UNSUPPORTED = (RuntimeError, NotImplementedError)  # how `zipfile` refuses a password or a method of compression
_TOO_LARGE = "unpacked, it is larger than the limit of 200 MB"
_CLASS = re.compile(r"^[^%\n]*?\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\])?\s*\{\s*([^}]{0,200})\}", re.MULTILINE)
_BODY = re.compile(r"^[^%\n]*?\\begin\s*\{document\}", re.MULTILINE)
_INCLUDE = re.compile(r"^[^%\n]*?\\(?:input|include|subfile)\s*\{([^}\n]{1,200})\}", re.MULTILINE)


class _Refused(Exception):
    pass


class _Member(NamedTuple):
    name: str
    size: int
    is_link: bool
    open: Callable[[], IO[bytes] | None] | None  # a folder has none


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", ".tgz", ".gz", ".tar"))


def unpack(path: Path) -> dict[str, bytes]:
    """The archive's files by their names. One that is too large to be read as text is cut just past that limit."""
    if not is_file(path):
        raise InputError(f"can't read {path}: no such file", Place(str(path)))
    files: dict[str, bytes] = {}
    total = 0
    try:
        for count, member in enumerate(_members(path), 1):
            name = PurePosixPath(unicodedata.normalize("NFC", member.name).replace("\\", "/"))
            total += member.size
            if count > MAX_FILES:
                raise _Refused(f"it holds more than the limit of {MAX_FILES:,} files")
            if total > MAX_UNPACKED:
                raise _Refused(_TOO_LARGE)
            if member.is_link:
                raise _Refused(f"{member.name!r} is a link")
            if name.is_absolute() or ".." in name.parts or re.match("[A-Za-z]:", str(name)):
                raise _Refused(f"the path {member.name!r} leaves it")
            # macOS adds a `._` twin of each file, which holds no text.
            if member.open and not name.name.startswith("._") and (file := member.open()):
                with file:
                    files[str(name)] = file.read(MAX_BYTES + 1)
    except _Refused as error:
        raise InputError(f"this archive is refused: {error}", Place(str(path))) from None
    except (*_DAMAGE, *_UNSUPPORTED) as error:
        raise InputError(f"this archive can't be unpacked: {error}", Place(str(path))) from None
    return files


def _members(path: Path) -> Iterator[_Member]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                opener = None if entry.is_dir() else partial(zipped.open, entry)
                yield _Member(entry.filename, entry.file_size, stat.S_ISLNK(entry.external_attr >> 16), opener)
        return
    # Unpacked first, since `tarfile` would hold a header of any size in memory. Headers get a tenth more.
    with path.open("rb") as packed:
        is_gzip = packed.read(2) == b"\x1f\x8b"  # browsers unzip arXiv's download, and keep its name
    with gzip.open(path) if is_gzip else path.open("rb") as stream:
        data = stream.read(MAX_UNPACKED * 11 // 10)
        if stream.read(1):
            raise _Refused(_TOO_LARGE)
    if not tarfile.is_tarfile(io.BytesIO(data)):  # arXiv gives a paper of one file without a tar around it
        name = re.sub(r"(\.tex|\.tar)?\.t?gz$", "", path.name, flags=re.IGNORECASE)
        yield _Member(name if name.endswith(".md") else name + ".tex", len(data), False, partial(io.BytesIO, data))
        return
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        for item in tar:
            reader = partial(tar.extractfile, item) if item.isfile() else None
            yield _Member(item.name, item.size, item.issym() or item.islnk(), reader)


def is_root(text: str) -> bool:
    """Whether this is a document's main file, and no section, figure or preamble."""
    if found := _CLASS.search(text):
        return found[1].strip() not in ("standalone", "subfiles") and bool(_BODY.search(text) or _INCLUDE.search(text))
    return bool(_BODY.search(text))


def root_of(archive: Path, files: Mapping[str, bytes]) -> str:
    """The one main file. Where there are several, the error names them."""
    texts = {}
    for name, data in files.items():
        if name.lower().endswith((".tex", ".ltx")):
            with suppress(InputError):
                texts[name] = decode(data, name)
    roots = [name for name, text in texts.items() if is_root(text)]
    included = {PurePosixPath(found).stem for name in roots for found in _INCLUDE.findall(texts[name])}
    roots = [name for name in roots if PurePosixPath(name).stem not in included] or roots
    roots = sorted(roots or texts or (name for name in files if name.lower().endswith((".tex", ".md"))))
    if len(roots) == 1:
        return roots[0]
    if not roots:
        raise InputError("this archive holds no .tex or .md file", Place(str(archive)))
    listed = ", ".join(roots[:20]) + ", …" * (len(roots) > 20)
    raise InputError(f"the main file may be any of {listed}; name one, as in {archive / roots[0]}", Place(str(archive)))
