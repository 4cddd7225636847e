"""Checking paths: find the files, start on all their proofs at once, and give the results in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from stabproof.checking.checker import Checker
from stabproof.checking.folders import files_in, is_whole_paper
from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.results import Notice, Result, Run
from stabproof.checking.reviews import Review, Selection
from stabproof.checking.selecting import chosen_blocks, cut_down
from stabproof.errors import InputError, Place
from stabproof.reading import is_file, noting
from stabproof.syntax.blocks import ProofFile

Event = Result | Notice | InputError | Review


@dataclass(frozen=True)
class Request:
    """What to check. With no path, it is the bundled derivations."""

    paths: Sequence[Path] = ()
    macros: Sequence[Path] = ()
    only: Sequence[Selection] = ()
    root: Path | None = None
    strict: bool = False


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
    parsed: dict[ProofFile, None] = {}
    documents: list[Path] = []
    for path, folder in _all_files(request.paths or [BUNDLED], record):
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


def _documents(paths: Iterable[Path], checker: Checker, request: Request) -> Iterator[Event]:
    """Whole papers go first. A file that one includes is checked there, with its macros, and not again alone."""
    done: set[Path] = set()
    for path in sorted(paths, key=lambda path: not is_whole_paper(path)):
        if path.resolve() in done:
            continue
        from stabproof.checking.papers import check_document
        from stabproof.documents.sources import Sources

        macros = [each for each in request.macros if is_file(each) and each.resolve() != path.resolve()]
        with noting() as read:
            try:
                yield from check_document(path, checker, macros, only=request.only, sources=Sources(root=request.root))
            except InputError as error:
                yield error
        done |= {each.resolve() for each in (path, *read)} - {each.resolve() for each in macros}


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


def _all_files(paths: Sequence[Path], record: Callable[[Event], None]) -> Iterator[tuple[Path, Path]]:
    """Each file, with the folder that it is checked in."""
    for path in paths:
        try:
            yield from ((file, path if file != path else path.parent) for file in files_in(path))
        except InputError as error:
            record(error)
