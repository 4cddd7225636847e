"""What a manuscript is cut into: sentences, directives, and the bounds of environments, sections and items."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from stabproof.documents.tex.tokens import Token
from stabproof.errors import Place

Kind = Literal["statement", "proof", "definition", "assumption", "algorithm", "aside"]


@dataclass(eq=False)
class Maths:
    """A formula in the text or, if it has an `environment`, a display."""

    tokens: list[Token]
    start: Token
    environment: str = ""
    skipped: bool = False
    accepted: bool = False
    group_labels: list[str] = field(default_factory=list)  # of the `subequations` that it opens
    number: str = ""  # typed after it, as Markdown's authors do
    accepted_lines: list[int] = field(default_factory=list)
    problem: str = ""
    closer: Token | None = None


class Reference(NamedTuple):
    """A `\\ref` has a label. "Lemma 3" and "(7)" in plain text have a noun, which may be empty, and a number."""

    token: Token
    label: str = ""
    noun: str = ""
    number: str = ""
    is_range_end: bool = False  # as the 3 of "Assumptions 1-3"


class Word(NamedTuple):
    text: str
    token: Token


Part = Word | Maths | Reference


@dataclass(eq=False)
class Sentence:
    """A display is a part of its sentence, because the words before and after it say what it is."""

    parts: list[Part]
    is_aside: bool = False  # a footnote, or a note to a co-author
    is_quoted: bool = False  # a formula of it stands in quotation marks, or in a macro that is not defined
    mark: str = ""  # the b of `\item[(b)]`, if it is the first of that item


class Directive(NamedTuple):
    text: str
    place: Place


@dataclass(eq=False)
class Opening:
    kind: Kind
    noun: str  # "Lemma"
    number: str
    token: Token
    title: list[Part] = field(default_factory=list)
    printed: list[str | Maths | Reference] = field(default_factory=list)  # its title
    is_section: bool = False  # a section that is headed "Proof of ..."
    is_optional: bool = False  # an assumption whose title makes it one of several: "Convex case"
    is_local: bool = False  # an assumption in a section with such a title


class Closing(NamedTuple):
    token: Token


class Labelled(NamedTuple):
    label: str


class Restated(NamedTuple):
    """A statement is printed again. `original` is the token that opened it."""

    original: Token | None
    token: Token


class Section(NamedTuple):
    level: int
    number: str
    title: list[str | Maths | Reference]
    token: Token
    parts: list[Part]  # of its title


class Break(NamedTuple):
    """A "given item" is one of a list of hypotheses. A "branch" is the `if` of an algorithm."""

    kind: Literal["paragraph", "list", "item", "given item", "list end", "branch", "branch end"]


class Text(NamedTuple):
    """A paragraph as printed. It comes after its sentences."""

    pieces: list[str | Maths | Reference]
    token: Token
    is_item: bool


Event = Sentence | Directive | Opening | Closing | Labelled | Restated | Section | Break | Text
