"""A document as TeX would print it: one flat list of tokens, with its numbers and what could not be read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stabproof.documents.sources import Sources
from stabproof.documents.tex.macros import Expander
from stabproof.documents.tex.tokens import Label, Problem, Token


@dataclass(eq=False)
class Manuscript:
    path: Path
    tokens: list[Token]
    markdown: bool = False
    title: list[Token] = field(default_factory=list)
    theorems: dict[str, str] = field(default_factory=dict)  # the printed title of each statement's environment
    labels: dict[str, Label] = field(default_factory=dict)
    restatable: dict[str, Token] = field(default_factory=dict)  # the `\begin` of each statement that can be restated
    problems: list[Problem] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # all that were read, the root first


def read_manuscript(path: Path, macros: Sequence[Path] = (), sources: Sources | None = None) -> Manuscript:
    """Raises `InputError` only if the root or a file of `macros` can't be read."""
    expander = Expander(path.parent)
    for file in macros:
        list(expander.read(file))
    tokens = list(expander.read(path))
    problems = [Problem(message, place, "include") for message, place in expander.warnings]
    markdown = path.suffix.lower() in (".md", ".markdown")
    return Manuscript(path, tokens, markdown, theorems=expander.theorems, problems=problems, files=[path])
