"""Answers on disk, one small file each, found by the content of the question.

An entry holds a certificate, which the kernel replays, so no entry can make a verdict wrong. Its checksum covers its
key too, so a damaged or misplaced entry is a miss, and can't make one `unknown` either. Entries are written whole and
renamed into place, so runs may share a cache. Any failure to read or write is a miss.
"""

from __future__ import annotations

import json
import os
import sys
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from stabproof import __version__

_PACKAGE = Path(__file__).parent.parent
_KEEP_SECONDS = 30 * 24 * 3600
_LARGEST = 64 * 1024**2


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=20).hexdigest()


def default_folder() -> Path | None:
    if chosen := os.environ.get("STABPROOF_CACHE_DIR"):
        return Path(chosen).absolute()
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    try:
        return Path(base or Path.home() / ".cache").absolute() / "stabproof"
    except RuntimeError:  # a user with no home
        return None


@cache
def fingerprint(*more: str) -> str:
    """Changes with the version, and with any code that could change an answer: that of these packages too."""
    content = blake2b(f"{__version__} {sys.version_info[:2]}".encode(), digest_size=20)
    for layer in ("terms", "kernel", "provers", "checking", *more):
        for path in sorted((_PACKAGE / layer).rglob("*.py")):
            with suppress(OSError):
                content.update(path.read_bytes())
    return content.hexdigest()


@dataclass(frozen=True)
class Entry:
    """The place of one answer, which may not be there yet."""

    folder: Path
    key: str

    @property
    def _path(self) -> Path:
        return self.folder / "answers" / f"{self.key}.entry"

    def read(self) -> dict[str, Any] | None:
        try:
            with self._path.open("rb") as file:
                checksum, packed = file.read(20), file.read(_LARGEST)
            if checksum != self._checksum(packed):
                return None
            record = json.loads(zlib.decompressobj().decompress(packed, 8 * _LARGEST))
        except (OSError, ValueError, zlib.error, RecursionError):
            return None
        with suppress(OSError):
            os.utime(self._path)  # `tidy` goes by the last use
        return record if isinstance(record, dict) else None

    def write(self, record: dict[str, Any]) -> None:
        packed = zlib.compress(json.dumps(record, separators=(",", ":")).encode(), 1)
        partial = self._path.with_suffix(f".{os.urandom(4).hex()}.entry")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(self._checksum(packed) + packed)
            partial.replace(self._path)
        except OSError:
            with suppress(OSError):
                partial.unlink()

    def _checksum(self, packed: bytes) -> bytes:
        return blake2b(self.key.encode() + packed, digest_size=20).digest()


def tidy(folder: Path) -> None:
    """Once a day, remove the entries that no run has used for a month."""
    stamp, now = folder / "answers" / "tidied", time.time()
    with suppress(OSError):
        if stamp.exists() and now - stamp.stat().st_mtime < 24 * 3600:
            return
        stamp.touch()
        for path in stamp.parent.glob("*.entry"):
            if now - path.stat().st_mtime > _KEEP_SECONDS:
                path.unlink()
