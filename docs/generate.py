"""Write the two pages of the manual that list what the source holds: `python docs/generate.py`."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from stabproof.checking.proofs import catalogue
from stabproof.checking.proofs.imports import Loader
from stabproof.checking.proofs.library import BUNDLED
from stabproof.kernel import axioms
from stabproof.syntax.blocks import ProofFile

_GENERATED = "`python docs/generate.py` writes this page from the source."


def library() -> Iterator[str]:
    yield "# The library of lemmas"
    yield (
        "These files are bundled. After `import NAME`, a proof can cite any result of that file with `by`. Each is "
        "proved from the [axioms](axioms.md), and is checked again in every run that uses it. " + _GENERATED
    )
    loader = Loader()
    files = {path: loader.load(path) for path in sorted((BUNDLED / "library").glob("*.proof"))}
    rows = (
        f"| [`{path.stem}`](#{path.stem}) | {_heading(file)[0]} | {len(file.blocks)} |" for path, file in files.items()
    )
    yield "\n".join(["| file | subject | results |", "|---|---|---|", *rows])
    for path, file in files.items():
        yield f"## {path.stem}"
        yield ". ".join(_heading(file)).strip()
        yield "```text\n" + "\n\n".join(entry.statement for entry in catalogue.entries_of(path)) + "\n```"


def _heading(file: ProofFile) -> tuple[str, str]:
    title, _, rest = file.comment.partition("\n")
    return title.strip().removesuffix("."), " ".join(rest.split())


def built_in_axioms() -> Iterator[str]:
    subjects = {subject: axioms.axioms_of(subject) for subject in axioms.SUBJECTS}
    yield "# The kernel's axioms"
    yield (
        f"Every proof rests on the kernel's rules and on these {sum(map(len, subjects.values()))} formulas. Each holds "
        "for all values of its variables, which are real unless they are declared. A proof can cite one by its name, "
        "as in `by numbers.exp_log`. " + _GENERATED
    )
    yield (
        "In the kernel every term has a value: `a/0` is 0, and `log(-1)` is some real number of which nothing is "
        "known. That an author's terms are defined is a separate part of each claim."
    )
    for subject in subjects:
        yield f"## {subject}"
        yield (import_module(f"{axioms.__name__}.{subject}").__doc__ or "").strip()
        entries, count = [entry.statement for entry in catalogue.axioms_of(subject)], len(subjects[subject])
        yield "```text\n" + "\n\n".join(entries[:count]) + "\n```"
        if entries[count:]:
            yield "These are cited in the same way, but are lemmas: a run that uses one derives it."
            yield "```text\n" + "\n\n".join(entries[count:]) + "\n```"


def pages() -> dict[str, str]:
    return {"library.md": "\n\n".join(library()) + "\n", "axioms.md": "\n\n".join(built_in_axioms()) + "\n"}


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / name).write_bytes(text.encode())
