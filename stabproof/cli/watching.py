"""`check --watch`: check, wait until a file changes, and check again. The workers stay, and the cache does the rest.

It polls: a paper has few files, and polling also works on network drives and with editors that save by renaming.
"""

from __future__ import annotations

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from stabproof import reading
from stabproof.checking.folders import files_in
from stabproof.checking.proofs.library import BUNDLED
from stabproof.errors import InputError

_INTERVAL = 0.2


def watch(options: Namespace, check: Callable[[], object]) -> NoReturn:
    """Until Ctrl-C."""
    paths = [*(options.paths or [BUNDLED]), *(options.macros or ())]
    while True:
        with reading.noting() as versions:
            # Noted before they are read, so that an edit made during the check starts another.
            versions.update(_versions(_listing(paths)))
            check()
        print("watching for changes; Ctrl-C stops", file=sys.stderr, flush=True)
        while (latest := _versions({*versions, *_listing(paths)})) == versions:
            time.sleep(_INTERVAL)
        while latest != versions:  # an editor may save in several steps
            time.sleep(_INTERVAL / 2)
            versions, latest = latest, _versions(latest)
        print(f"\nchecking again at {time.strftime('%H:%M:%S')}", file=sys.stderr, flush=True)


def _listing(paths: list[Path]) -> set[Path]:
    found = set()
    for path in paths:
        with suppress(InputError):
            found.update(files_in(path) if path.is_dir() else [path])
    return found


def _versions(files: Iterable[Path]) -> dict[Path, reading.Version]:
    return {file: reading.version_of(file) for file in files}
