"""Putting a report's files in place without losing anything.

Each file ends with a seal: a comment that holds the digest of all before it. A file without a true seal is someone
else's, or has been edited, and is never replaced. All new files are written in full beside their places before any is
renamed, so a full disk or Ctrl-C leaves the previous report as it was.
"""

from __future__ import annotations

import os
import re
import secrets
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from stabproof.errors import InputError

_SEAL = re.compile(rb"(?:%|<!--) stabproof report ([0-9a-f]{32})(?: -->)?\s*\Z")


def sealed(content: bytes, suffix: str) -> bytes:
    mark = b"stabproof report " + _digest(content)
    return content + (b"<!-- " + mark + b" -->\n" if suffix == ".html" else b"% " + mark + b"\n")


def _digest(content: bytes) -> bytes:
    # Git may change the line ends of a committed report.
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32].encode()


def require_writable(folder: Path) -> None:
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(each))
    if not os.path.isdir(nearest):
        raise InputError(f"can't write the report to {folder}: {nearest.name} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"can't write the report to {folder}: permission denied. Choose another folder with --out")


def require_replaceable(paths: Iterable[Path]) -> None:
    """Refuse unless each path is free, or holds a file just as `install` left it."""
    for path in paths:
        try:
            if not os.path.lexists(path):
                continue
            content = path.read_bytes() if path.is_file() else b""
        except OSError as error:
            raise InputError(f"can't read {path}: {error.strerror}") from error
        seal = _SEAL.search(content, max(0, len(content) - 200))
        if seal is None or seal[1] != _digest(content[: seal.start()]):
            raise InputError(
                f"{path} was not written by `stabproof report`, or has been edited since, so it is left as it is. "
                "Move or delete it, or choose another folder with --out"
            )


def install(folder: Path, contents: Mapping[str, bytes]) -> list[Path]:
    """Write all the files, or none."""
    paths = [folder / name for name in contents]
    require_replaceable(paths)
    staged: dict[Path, Path] = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in zip(paths, contents.values(), strict=True):
            target, content = path.resolve(), sealed(content, path.suffix)
            if target.exists() and target.read_bytes() == content:
                continue  # its date stays, so a paper that includes it is not rebuilt
            draft = target.with_name(f".{target.name}.{secrets.token_hex(6)}.part")
            staged[draft] = target
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        with _uninterrupted():
            for draft, target in staged.items():
                os.replace(draft, target)
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror or str(error)
        raise InputError(f"can't write the report to {folder}: {cause}") from error
    finally:
        for draft in staged:
            with suppress(OSError):
                draft.unlink()
    return paths


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. Only the main thread receives it."""
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or previous is None:
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if received:
            signal.raise_signal(signal.SIGINT)
