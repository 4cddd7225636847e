"""Checking paths: find the files, start on all their proofs at once, and give the results in order."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from stabproof.checking.checker import Checker
from stabproof.checking.folders import files_in, is_whole_paper
from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.results import Notice, Result, Run
from stabproof.checking.reviews import Review, Selection
from stabproof.checking.selecting import chosen_blocks, cut_down
from stabproof.errors import InputError, Place
from stabproof.reading import is_file
from stabproof.syntax.blocks import ProofFile

if TYPE_CHECKING:
    from stabproof.documents.sources import Sources

Event = Result | Notice | InputError | Review


@dataclass(frozen=True)
class Request:
    """What to check. With no path, it is the bundled derivations."""

    paths: Sequence[Path] = ()
    macros: Sequence[Path] = ()
    only: Sequence[Selection] = ()
    root: Path | None = None
    strict: bool = False
    buffers: Mapping[Path, str] = field(default_factory=dict)  # an editor's unsaved text
    confined: bool = False  # to read nothing at all outside `root`, not even a file that is named

    def sources(self) -> Sources:
        from stabproof.documents.sources import Sources

        return Sources(self.root, self.buffers, self.confined)


def check_paths(checker: Checker, request: Request, tell: Callable[[Event], None] = lambda _: None) -> Run:
    """`tell` hears of each event as it comes. A bad file is an error of the run, and the others are still checked."""
    results: list[Result] = []
    notices: list[Notice] = []
    reviews: list[Review] = []
    errors: dict[str, InputError] = {}  # by text: several files may import the same bad one

    def record(event: Event) -> None:
        if isinstance(event, Result):
            results.append(event)
        elif isinstance(event, Notice):
            notices.append(event)
        elif isinstance(event, Review):
            reviews.append(event)
        elif errors.setdefault(str(event), event) is not event:
            return
        tell(event)

    for path in request.macros:
        if not is_file(path):
            record(InputError("no such file of macros", Place(str(path))))
    if request.buffers or request.confined:
        checker.proofs.loader.read = lambda path, _: request.sources().open(path).read_given(path)
    parsed: dict[ProofFile, None] = {}
    documents: list[Path] = []
    for path, folder in _all_files(request, record):
        try:
            if path.suffix.lower() == ".proof":
                parsed[checker.proofs.loader.load(path, folder)] = None
            else:
                documents.append(path)
        except InputError as error:
            record(error)
    files = list(parsed)
    if request.only:
        files = [cut for file in parsed if (cut := cut_down(file, request.only)).entries]
    checker.proofs.start(files)
    of_proofs = [map(checker.proofs.result, file.blocks) for file in files]
    for event in chain(*of_proofs, _documents(documents, checker, request)):
        record(event)
    for event in () if errors else _unmatched(request.only, parsed, reviews):
        record(event)
    supporting = checker.proofs.supporting()
    return Run(
        tuple(results),
        tuple(errors.values()),
        tuple(notices),
        tuple(files),
        supporting,
        reviews=tuple(reviews),
        strict=request.strict,
    )


def _documents(paths: Sequence[Path], checker: Checker, request: Request) -> Iterator[Event]:
    """Whole papers go first. A file that a paper includes is checked within that paper, with its macros and lemmas."""
    if not paths:
        return
    from stabproof.checking.papers import check_document

    sources = request.sources()
    done: set[Path] = set()

    def checked(path: Path, only: Sequence[Selection]) -> Iterator[Event]:
        done.add(path.resolve())
        macros = [each for each in request.macros if is_file(each) and each.resolve() != path.resolve()]
        try:
            for event in check_document(path, checker, macros, only=only, sources=sources):
                done.update(event.files if isinstance(event, Review) else ())
                yield event
        except InputError as error:
            yield error

    for path in filter(is_whole_paper, paths):
        if path.resolve() not in done:
            yield from checked(path, request.only)
    parts = [path for path in paths if path.resolve() not in done]
    for root, included in ({} if request.macros else _by_root(parts, sources)).items():
        if root.resolve() not in done:
            lines = [Selection(str(path), (1, sys.maxsize)) for path in included]
            yield from checked(root, request.only or ([] if root in included else lines))
    for path in parts:
        if path.resolve() not in done:
            yield from checked(path, request.only)


def _by_root(parts: Iterable[Path], sources: Sources) -> dict[Path, list[Path]]:
    from stabproof.documents.roots import roots_of

    found: dict[Path, list[Path]] = {}
    for path in parts:
        with suppress(InputError):  # checking the file alone reports it
            for root in roots_of(path, sources)[:1] if path.suffix.lower() == ".tex" else ():
                found.setdefault(root, []).append(path)
    return found


def _unmatched(only: Sequence[Selection], files: Iterable[ProofFile], reviews: list[Review]) -> Iterator[InputError]:
    """A mistyped `--only` would check nothing. Lines of a file of the run may well hold no relation."""
    read = {path for review in reviews for path in review.files} | {Path(file.file).resolve() for file in files}
    for each in only:
        if any(each in review.selected for review in reviews) or any(chosen_blocks(file, each) for file in files):
            continue
        if each.lines is None:
            yield InputError(f"--only {each.name}: no result or display has this label or name")
        elif Path(each.name).resolve() not in read and not is_file(Path(each.name)):
            yield InputError(f"--only {each.name}: no such file")


def _all_files(request: Request, record: Callable[[Event], None]) -> Iterator[tuple[Path, Path]]:
    """Each file, with the folder that it is checked in."""
    for path in request.paths or [BUNDLED]:
        try:
            files = [path] if path in request.buffers else files_in(path)
            yield from ((file, path if file != path else path.parent) for file in files)
        except InputError as error:
            record(error)
