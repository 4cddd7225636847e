"""A document as TeX would print it: one flat list of tokens, with its numbers and what could not be read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stabproof.documents.sources import Sources
from stabproof.documents.tex.conditionals import Conditionals
from stabproof.documents.tex.definitions import Definitions
from stabproof.documents.tex.engine import Engine
from stabproof.documents.tex.environments import Environments
from stabproof.documents.tex.files import Files
from stabproof.documents.tex.numbering import Numbering
from stabproof.documents.tex.programming import Programming
from stabproof.documents.tex.references import References
from stabproof.documents.tex.tokens import Label, Problem, Source, Token, tokenize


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
    printed: list[Path] = field(default_factory=list)  # those of them that were read as a part of the document


def read_manuscript(path: Path, macros: Sequence[Path] = (), sources: Sources | None = None) -> Manuscript:
    """Raises `InputError` only if the root or a file of `macros` can't be read."""
    project = (sources or Sources()).open(path)
    path = project.document
    source = Source(str(path), project.read_given(path))
    markdown = path.suffix.lower() in (".md", ".markdown")

    tex = Engine()
    Definitions(tex)
    Programming(tex, Conditionals(tex))
    numbering = Numbering(tex)
    references, environments = References(tex, numbering), Environments(tex, numbering)
    files = Files(tex, project, numbering, environments)
    files.read_bundled("latex", "built in")
    files.read_bundled("usual", "built in")
    for file in macros:
        if project.identity(file) != project.identity(path):
            files.read_macros(file)
    tex.all_global = markdown  # as in MathJax, where a formula's definitions hold for the rest of the page
    files.read_root(path, _tokens(source, markdown))

    references.resolve(tex.printer.tokens, environments.theorems)
    return Manuscript(
        path,
        tex.printer.tokens,
        markdown,
        files.title,
        environments.theorems,
        numbering.labels,
        environments.restatable,
        list(tex.problems),
        list(({project.identity(path): path} | files.finder.read).values()),
        list(files.printed.values()),
    )


def _tokens(source: Source, markdown: bool) -> list[Token]:
    if not markdown:
        return list(tokenize(source))
    from stabproof.documents.markdown import markdown_tokens  # only Markdown pays for importing its parser

    return list(markdown_tokens(source))
