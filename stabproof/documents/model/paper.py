"""A paper's relations, displays, statements and proofs, and the blocks from which its page is set."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.facts import Context, Convention, Fact, InForce, Symbol, Use
from stabproof.documents.prose.events import Kind
from stabproof.documents.tex.tokens import Token
from stabproof.errors import InputError, Place

Role = Literal["step", "definition", "assumption", "statement"]


class Method(NamedTuple):
    """An argument that the text names for a step. `prose.methods.METHODS` lists the names."""

    name: str  # such as "jensen", "cauchy-schwarz", "smoothness", "summing" or "expectation"
    place: Place
    over: Node | None = None  # as in "summing over t = 1, ..., T" and "by convexity of f"


@dataclass(eq=False)
class Citation:
    """A reference that a step gives as its reason. With no `target` it leads outside the document, or nowhere."""

    text: str  # as printed: "Lemma 2", "(7)"
    place: Place
    target: Statement | Display | None = field(default=None, repr=False)
    facts: tuple[Fact, ...] = ()  # what it says, as these stand in the step's context


class Bearing(NamedTuple):
    """What bears on a relation."""

    context: Context
    cites: tuple[Citation, ...] = ()


@dataclass(eq=False, kw_only=True)
class Relation:
    """One relation sign and its two sides. If it could not be read, `formula` is None and `problem` says why."""

    index: int  # in `Paper.relations`
    place: Place  # of its sign
    sign: str
    formula: Node | None
    problem: str = ""
    doubts: tuple[str, ...] = ()  # about how it was read
    role: Role = "step"
    # Whether the text claims that it holds here, so that it is to be checked: a step, a reason, a result's conclusion.
    # A goal, an alternative, an equation to be solved and a denial have the role "statement" too, but claim nothing.
    asserted: bool = True
    accepted: bool = False  # by `% stabproof: accept`
    where: str = ""  # "Lemma 2 (Descent), equation (7)"
    number: str = ""  # of its row, as printed, without brackets
    display: Display = field(repr=False)
    previous: Relation | None = field(default=None, repr=False)  # its neighbours in a chain
    following: Relation | None = field(default=None, repr=False)
    statement: Statement | None = field(default=None, repr=False)  # that it stands in
    proof: Proof | None = field(default=None, repr=False)  # that it stands in
    symbols: Mapping[str, Symbol] = field(default_factory=dict, repr=False)
    methods: tuple[Method, ...] = ()
    # These are worked out when they are first asked for, since a run may want only a few relations.
    find_bearing: Callable[[], Bearing] = field(default=lambda: Bearing(Context()), repr=False)
    find_from_proof: Callable[[], tuple[InForce, ...]] = field(default=tuple, repr=False)

    @cached_property
    def _bearing(self) -> Bearing:
        return self.find_bearing()

    @cached_property
    def context(self) -> Context:
        return self._bearing.context

    @cached_property
    def cites(self) -> tuple[Citation, ...]:
        return self._bearing.cites

    @cached_property
    def from_proof(self) -> tuple[InForce, ...]:
        """For a result's conclusion: what holds at the end of its proof and bears on it, the last first."""
        return self.find_from_proof()

    @property
    def inline(self) -> bool:
        return not self.display.environment


@dataclass(eq=False)
class Display:
    """One formula as typed. With no `environment` it stands in running text."""

    tokens: tuple[Token, ...] = field(repr=False)
    place: Place  # where it opens
    environment: str = ""
    labels: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()  # as printed, without brackets
    skipped: bool = False  # by `% stabproof: skip`
    relations: list[Relation] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Statement:
    """A theorem, lemma or the like; also an assumption, a definition or an algorithm that has an environment."""

    kind: Kind
    name: str  # "Lemma 2"
    title: str  # "Descent"
    place: Place
    section: int = 0  # how many headings come before it
    labels: list[str] = field(default_factory=list)
    hypotheses: list[Fact] = field(default_factory=list, repr=False)
    conclusions: list[Relation] = field(default_factory=list, repr=False)
    claims: list[Fact] = field(default_factory=list, repr=False)  # what a citation gets: each with its conditions
    proofs: list[Proof] = field(default_factory=list, repr=False)
    restates: Statement | None = field(default=None, repr=False)  # the original, which has the proofs of both

    @property
    def where(self) -> str:
        return f"{self.name} ({self.title})" if self.title else self.name


@dataclass(eq=False)
class Proof:
    place: Place
    proves: Statement | None = field(default=None, repr=False)
    relations: list[Relation] = field(default_factory=list, repr=False)
    uses: list[Statement] = field(default_factory=list, repr=False)  # all that it cites, for a step or not


class Heading(NamedTuple):
    level: int  # 1 for a section
    number: str
    pieces: tuple[str | Display, ...]
    place: Place


class Paragraph(NamedTuple):
    """Plain text as printed, with its spaces and its references resolved, between formulas inline or displayed."""

    pieces: tuple[str | Display, ...]
    place: Place
    item: bool = False  # of a list, or a line of an algorithm


@dataclass(eq=False)
class Passage:
    """An environment with a heading of its own."""

    kind: Kind
    heading: str  # "Lemma 2 (Descent)", "Proof of Theorem 1"
    place: Place
    subject: Statement | Proof | None = field(default=None, repr=False)
    blocks: list[Block] = field(default_factory=list, repr=False)


Block = Heading | Paragraph | Passage


@dataclass(eq=False, repr=False)
class Paper:
    """Every list is in the document's order."""

    blocks: list[Block] = field(default_factory=list)
    displays: list[Display] = field(default_factory=list)  # inline formulas too
    relations: list[Relation] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)  # by id
    uses: list[Use] = field(default_factory=list)
    conventions: set[Convention] = field(default_factory=set)  # said anywhere in it
    errors: list[InputError] = field(default_factory=list)  # such as a mistyped directive; the rest is still read
