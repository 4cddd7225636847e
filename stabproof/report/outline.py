"""A report before it has a format: sections of entries, made of prose and displays. Mathematics is held as LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from stabproof.checking.results import Outcome, Status
from stabproof.kernel.verdicts import Verdict

WIDTH = 36.0  # of a display, in ems: a little less than the text of most one-column papers
PAGE_WIDTH = 45.5  # the same in the appendix that stands alone


class Span(NamedTuple):
    """A piece of a sentence. All but `math` is plain text, which each format escapes.

    A link holds an anchor, and shows as "Lemma 2.1". So does a number, which shows as "2.1".
    A verdict is shown only on the page.
    """

    kind: Literal["text", "math", "code", "emphasis", "link", "number", "alert", "verdict"]
    content: str


Prose = tuple[Span, ...]
Words = str | Span | Prose


def prose(*parts: Words) -> Prose:
    spans: list[Span] = []
    for part in parts:
        spans += [Span("text", part)] if isinstance(part, str) else [part] if isinstance(part, Span) else part
    return tuple(span for span in spans if span.content)


def series(parts: list[Prose], last: str = " and ", between: str = ", ") -> Prose:
    """`a, b and c`."""
    signs = ["", *[between] * (len(parts) - 2), last][: len(parts)]
    return prose(*(each for sign, part in zip(signs, parts, strict=True) for each in (sign, part)))


@dataclass(frozen=True)
class Row:
    """One formula or one step. `left` stands before the point of alignment, and `lines` after it."""

    left: str
    lines: tuple[str, ...]
    reason: Prose = ()
    outcome: Outcome | None = None  # if the row was checked
    findings: Prose = ()  # a reason too long to stand beside it, or its witness, or what blocked it
    indented: bool = False
    label: str = ""  # by which later rows cite it
    settled: bool = False  # a paper's step that follows from earlier formulas needs no warning

    @property
    def unproved(self) -> bool:
        return self.outcome is not None and self.outcome.status != Status.FINE and not self.settled


@dataclass(frozen=True)
class Display:
    rows: tuple[Row, ...]
    kind = "display"


@dataclass(frozen=True)
class Paragraph:
    """`fresh` starts a new paragraph. Otherwise it goes on from the display before it."""

    words: Prose
    fresh: bool = False
    kind = "paragraph"


@dataclass(frozen=True)
class Nested:
    """A part of a proof with a scope of its own: a case, an induction step, the proof of a fact."""

    parts: tuple[Part, ...]
    kind = "nested"


Part = Display | Paragraph | Nested


class Passage:
    """Parts in the making. Sentences run on in one paragraph until a display comes between them."""

    def __init__(self) -> None:
        self.parts: list[Part] = []

    def say(self, *words: Words, fresh: bool = False) -> None:
        if not fresh and self.parts and isinstance(last := self.parts[-1], Paragraph):
            self.parts[-1] = replace(last, words=prose(last.words, " ", *words))
        else:
            self.parts.append(Paragraph(prose(*words), fresh))

    def show(self, rows: Sequence[Row]) -> None:
        self.parts.append(Display(tuple(rows)))


@dataclass(frozen=True)
class Entry:
    """A numbered statement, a definition, or a display of a document."""

    anchor: str
    heading: str  # such as Lemma, Erratum, Setting or Definition
    name: str
    title: Prose = ()
    verdict: Verdict | None = None
    open: bool = False  # whether anything in it is not as it should be
    warned: bool = False  # whether it holds, but with a warning
    lead: Prose = ()
    statement: tuple[Part, ...] = ()
    warning: Prose = ()  # if it is not proved
    refutation: Prose = ()  # of an erratum
    proof: tuple[Part, ...] = ()
    remarks: tuple[Prose, ...] = ()
    uses: tuple[str, ...] = ()  # anchors
    place: str = ""
    plotted: Outcome | None = None  # the statement, unless one of the rows is that


@dataclass(frozen=True)
class Section:
    title: str
    introduction: Prose
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Table:
    """`shares` are the columns' parts of the width. A row of one cell is a heading."""

    title: str
    introduction: Prose
    columns: tuple[str, ...]
    shares: tuple[float, ...]
    rows: tuple[tuple[Prose, ...], ...]


@dataclass(frozen=True)
class Outline:
    summary: tuple[Prose, ...]
    tables: tuple[Table, ...]  # of the first page
    sources: Table | None
    notation: tuple[Part, ...]
    sections: tuple[Section, ...]
    trust: tuple[Prose, ...]
    axioms: Table | None  # those of the kernel's that a proof cites by name
    entries: dict[str, tuple[Entry, str]] = field(init=False)  # by anchor, each with its number

    def __post_init__(self) -> None:
        # The summary and its tables are section 1.
        numbered = {
            entry.anchor: (entry, f"{major}.{minor}")
            for major, section in enumerate(self.sections, 2)
            for minor, entry in enumerate(section.entries, 1)
        }
        object.__setattr__(self, "entries", numbered)
