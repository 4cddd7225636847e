"""A user's file as text, however their editor saved it."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from stabproof.errors import InputError, Place

MAX_BYTES = 10 * 1024**2
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# One stray byte makes a UTF-8 file a Windows one, in which `≤` is `â‰¤`. No parser reads that as a formula.
GARBLED = re.compile("[ÂÃÎÏáâð][^\\x00-\\x7f]")
WHY_GARBLED = "this symbol is garbled, as it is when a UTF-8 file holds a stray byte; save the file again as UTF-8"
Version = tuple[int, int, int] | None
_noted: ContextVar[dict[Path, Version] | None] = ContextVar("noted", default=None)


@contextmanager
def noting() -> Iterator[dict[Path, Version]]:
    """Collect the files that are read or looked for inside the block. Blocks may be nested."""
    versions: dict[Path, Version] = {}
    token = _noted.set(versions)
    try:
        yield versions
    finally:
        _noted.reset(token)
        if (outer := _noted.get()) is not None:
            outer.update(versions | outer)


def version_of(path: Path) -> Version:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def is_file(path: Path) -> bool:
    _note(path)
    return os.path.isfile(path)


def _note(path: Path) -> None:
    if (versions := _noted.get()) is not None:
        versions.setdefault(path, version_of(path))


def read_text(path: Path, asked_at: Place | None = None) -> str:
    """The file's text, with `\\n` for each line end. `asked_at` is the line that named it."""
    _note(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"can't read {path}: {cause.lower()}", asked_at or Place(str(path))) from None
    return decode(data, str(path))


def decode(data: bytes, name: str) -> str:
    """Unicode with or without a byte-order mark, or else a Western Windows or Latin-1 file."""
    if len(data) > MAX_BYTES:
        raise InputError("the file is larger than the limit of 10 MB", Place(name))
    from chardet import detect

    encoding = detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    text = data.decode(encoding or "utf-8", errors="replace")
    if "\0" in text:
        raise InputError("this is not a text file in UTF-8, UTF-16, UTF-32 or Windows-1252", Place(name))
    # Joining files that each have a mark leaves marks in the middle.
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)  # some systems save `≠` as `=` and a stroke
