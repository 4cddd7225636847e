"""A user's file as text, however their editor saved it."""

from __future__ import annotations

import codecs
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from stabproof.errors import InputError, Place

MAX_BYTES = 10 * 1024**2
# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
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
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None) or _unmarked(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        # Read as Latin-1, the `≤` of a UTF-8 file with one stray byte would turn into three other symbols.
        if encoding != "utf-8" or not data.decode(errors="ignore").isascii():
            line = data[: error.start].decode(encoding, errors="ignore").count("\n") + 1
            raise InputError(f"this line is not valid {encoding.upper()}; save it again", Place(name, line)) from None
        text = data.decode("latin-1").translate(_WINDOWS)
    if "\0" in text:
        raise InputError("this is not a text file", Place(name))
    # Joining files that each have a mark leaves marks in the middle.
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)  # some systems save `≠` as `=` and a stroke


def _unmarked(data: bytes) -> str:
    """In UTF-16, every other byte of ASCII text is zero."""
    even, odd = data[0:2000:2], data[1:2000:2]
    if 2 * odd.count(0) > len(odd):
        return "utf-16-le"
    return "utf-16-be" if 2 * even.count(0) > len(even) else "utf-8"


_WINDOWS = {code: bytes([code]).decode("cp1252", errors="replace") for code in range(0x80, 0xA0)}
