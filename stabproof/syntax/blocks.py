"""What a `.proof` file holds, once it is read.

Terms are as written: a name that `let` gave is still a variable in them. Only `Block.claim` and a `Reference`'s
statement have such names replaced. Parts compare by identity, so a `Step` can be the key to its verdict.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from stabproof.errors import Place
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import Sort
from stabproof.terms.tree import Definition, Term


@dataclass(frozen=True, eq=False)
class Reference:
    """One name after `by`, with the values after its `with`.

    A "result" is an earlier `block`, a "fact" is a named hypothesis or `have`, a "rule" is a built-in axiom, and a
    "definition" only tells the reader what is unfolded. `statement` is a result's or a rule's closed formula.
    """

    name: str
    kind: Literal["result", "fact", "rule", "definition"]
    place: Place
    values: tuple[tuple[str, Term], ...] = ()
    statement: Term | None = None
    block: Block | None = None


@dataclass(frozen=True, eq=False)
class Step:
    """A formula for the provers. In a chain, `place` is that of its relation symbol."""

    formula: Term
    place: Place
    by: tuple[Reference, ...] = ()


@dataclass(frozen=True, eq=False)
class Chain:
    """`steps[k]` says `sides[k] relations[k] sides[k + 1]`."""

    sides: tuple[Term, ...]
    relations: tuple[str, ...]
    steps: tuple[Step, ...]
    place: Place


@dataclass(frozen=True, eq=False)
class Given:
    """One line of hypotheses, in a statement or an `assume`. A declaration may say nothing more than its sorts."""

    name: str | None
    declared: tuple[Term, ...]
    formulas: tuple[Term, ...]
    place: Place


@dataclass(frozen=True, eq=False)
class Let:
    """`variable` stands for `value`, which is a `lam` of the `parameters`. A random one takes the outcome first."""

    variable: Term
    parameters: tuple[Term, ...]
    value: Term
    place: Place


@dataclass(frozen=True, eq=False)
class Introduce:
    """Take the goal apart: fix the variable of a `forall`, assume the premise of an implication, or unfold a call.

    Unless it is `written` (after `fix`), the statement of the goal has already shown it to the reader.
    """

    kind: Literal["fix", "assume", "unfold"]
    term: Term
    place: Place
    written: bool = False


@dataclass(frozen=True, eq=False)
class Have:
    """An intermediate fact. With `assumed`, it was written `assume`, to give a name to a premise of the goal."""

    name: str | None
    formula: Term
    proof: Proof
    place: Place
    assumed: bool = False
    comment: str = ""


@dataclass(frozen=True, eq=False)
class Obtain:
    """Variables for which `formula` holds. `proof` shows that they exist."""

    variables: tuple[Term, ...]
    name: str | None
    formula: Term
    proof: Proof
    place: Place


@dataclass(frozen=True, eq=False)
class Take:
    """The value for the variable of a goal that starts with `exists`."""

    name: str
    value: Term
    place: Place


@dataclass(frozen=True, eq=False)
class Case:
    name: str | None
    condition: Term  # for `otherwise`, that no earlier one holds
    proof: Proof
    place: Place
    otherwise: bool = False


@dataclass(frozen=True, eq=False)
class Cases:
    cases: tuple[Case, ...]
    place: Place


@dataclass(frozen=True, eq=False)
class Induction:
    """`step` proves the goal at `variable + 1`. It knows `start <= variable`, and the goal at `variable` as `name`."""

    variable: Term
    start: Term
    base: Proof
    name: str
    step: Proof
    place: Place


Move = Let | Introduce | Have | Obtain | Take


@dataclass(frozen=True, eq=False)
class Proof:
    """Some moves, and then an end that proves `goal`: what the moves have left of the statement."""

    moves: tuple[Move, ...]
    goal: Term
    end: Step | Chain | Cases | Induction

    def steps(self) -> Iterator[Step]:
        """All of them, in the order of the text."""
        for move in self.moves:
            if isinstance(move, Have | Obtain):
                yield from move.proof.steps()
        match self.end:
            case Step():
                yield self.end
            case Chain():
                yield from self.end.steps
            case Cases():
                yield from (step for case in self.end.cases for step in case.proof.steps())
            case Induction():
                yield from (*self.end.base.steps(), *self.end.step.steps())


class Origin(NamedTuple):
    """`source "The note" "Theorem 7" "what was wrong or loose there"`."""

    document: str
    statement: str
    remark: str
    place: Place


class Constant(NamedTuple):
    """`constant 33 "quantity"`, or with `improved`, a better one for that quantity."""

    value: Term
    quantity: str
    improved: bool
    place: Place
    role: str = ""  # "route": the best that the source's own argument gives. "limit": nothing beyond it is true.


class Look(NamedTuple):
    """`symbol name "LaTeX"`: how a report prints the name."""

    name: str
    latex: str
    place: Place


class Instance(NamedTuple):
    """The values at which an `instance` block proves every hypothesis of an earlier result."""

    of: Block
    spaces: tuple[tuple[Sort, Sort], ...]
    values: tuple[tuple[str, Term], ...]
    more: Term | None = None  # its own `show` line

    @property
    def refutes(self) -> bool:
        """An instance of an erratum is a counterexample: it also proves that the conclusion fails."""
        return self.of.kind == "erratum"

    @property
    def witness(self) -> Witness:
        values = dict(self.values)
        return Witness({each: values[each.data] for each in self.of.claim.variables}, dict(self.spaces))


@dataclass(frozen=True, eq=False)
class Block:
    """A statement and its proof. With none written, `proof` is one step, and `has_proof` is false."""

    name: str
    kind: Literal["lemma", "theorem", "erratum", "axiom", "instance"]
    title: str
    comment: str
    place: Place
    setting: tuple[Given | Let, ...]
    show: Term
    show_place: Place
    claim: Claim
    proof: Proof
    has_proof: bool
    sources: tuple[Origin, ...] = ()
    constants: tuple[Constant, ...] = ()
    instance: Instance | None = None

    @cached_property
    def cited(self) -> tuple[Block, ...]:
        """The results that its proof names."""
        named = (reference.block for step in self.proof.steps() for reference in step.by)
        return tuple(dict.fromkeys(block for block in named if block is not None))


@dataclass(frozen=True, eq=False)
class Define:
    name: str
    definition: Definition
    title: str
    comment: str
    place: Place


@dataclass(frozen=True, eq=False)
class ProofFile:
    """`comment` is the file's opening comment. `names` holds all that its end can see, imported or not."""

    file: str
    comment: str
    imports: tuple[ProofFile, ...]
    entries: tuple[Define | Block, ...]
    names: Mapping[str, Define | Block] = field(default_factory=dict)
    looks: tuple[Look, ...] = ()

    @property
    def blocks(self) -> list[Block]:
        return [entry for entry in self.entries if isinstance(entry, Block)]
