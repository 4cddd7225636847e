"""Symbols, what is said of them, and what is in force at one place.

Within one `Context` a name means one thing, so whoever poses a step may key its symbols by name. A symbol's name is
`family_of` its node: `x_1`, `x_t` and `x_{t+1}` are one symbol, and `x` is another.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from stabproof.documents.formulas.nodes import Node
from stabproof.errors import Place

# firm: a hypothesis or definition, so a step that uses it is still proved. The others are the kinds of `rests_on`.
Standing = Literal["firm", "earlier", "cited", "standard", "guess"]
Origin = Literal["hypothesis", "definition", "update rule", "assertion", "conclusion", "directive", "implied"]
# What the text says of its own notation. With a "declared norm", the plain bars are not the Euclidean norm,
# and with a "declared logarithm" `\log` is not the natural one.
Convention = Literal[
    "other norm",
    "declared norm",
    "other logarithm",
    "declared logarithm",
    "other projection",
    "other wedge",
    "other expectation",
    "bracket functions",
    "absolute constants",  # ≲ and O(·) hide no others
    "constraints",  # its points may be confined to a set
    "matrices",
    "independence",
    "own inner",  # the paper gives ⟨·, ·⟩ a meaning of its own; an "own" is only of steps that have its operation
    "own norm",
    "own abs",
    "own log",
    "own sign",
    "own rel",  # its arithmetic is modular
    "frobenius",  # the norm of a matrix is that one
]


class Property(NamedTuple):
    """What words or a directive say of some symbols, as "f is L-smooth" does. Signs come as formulas instead.

    sorts       real, integer, complex, vector, matrix, function, random, set, event, distribution, operator
                constant (not random), generic (a constant that may change from line to line)
    functions   convex, concave, differentiable, continuous, increasing, decreasing (both weakly), and with a
                `constant` if the text gives one: smooth, strongly convex, lipschitz, bounded
                The subject may be a call with a dot for one of its arguments: `f(\\cdot, z)`.
                valued, with the interval of its values as the `constant`
    matrices    symmetric, positive semidefinite, positive definite, invertible, orthogonal, diagonal
    others      independent (of several subjects, or the members of one family), identically distributed, centred, unit
                The first two have the number of their subjects as the `constant`, if no dots stand for more.
                diameter, standard normal; minimiser, with the `constant` a list of a function and perhaps a set
                independent of, with the `constant` a list, and then a list of what is given if anything is
    """

    word: str
    subjects: tuple[Node, ...]
    constant: Node | None = None


class Given(NamedTuple):
    """The text of a `% stabproof: given`, in the proof language, and the symbol that each of its names stands for."""

    text: str
    names: tuple[tuple[str, Node], ...]


@dataclass(eq=False)
class Symbol:
    """One meaning of a letter. "Let x" makes a new one, and a letter that nothing introduces is the document's."""

    id: int
    name: str
    place: Place
    introduced: bool = False
    shadows: Symbol | None = field(default=None, repr=False)  # the letter's meaning until then: a hint at its sort
    facts: list[Fact] = field(default_factory=list, repr=False)  # all that mention it, in force or not
    uses: list[Use] = field(default_factory=list, repr=False)
    varies_with: dict[str, Symbol] = field(default_factory=dict, repr=False)  # the i of "the loss of the i-th arm"
    called: list[str] = field(default_factory=list, repr=False)  # descriptions of it that were not understood

    @property
    def properties(self) -> list[Property]:
        """What is said of it in words, anywhere. That tells its sort; only a `Context` tells what a step may use."""
        return [fact.says for fact in self.facts if isinstance(fact.says, Property) and self.name in fact.subjects]


class Use(NamedTuple):
    """One formula or lone term, and the meaning of each name that is free in it."""

    tree: Node
    symbols: Mapping[str, Symbol]
    place: Place


@dataclass(eq=False, kw_only=True)
class Fact:
    """For all `variables` that meet the `conditions`, what it `says` holds. Most facts have neither.

    "a_i > 0 for all i in [n]", the definition of a function, an update rule and a cited lemma all have this form.
    """

    says: Node | Property | Given
    origin: Origin
    text: str  # for `rests_on`, in the paper's words: "equation (7)", "Lemma 2 (Descent)", "f is L-smooth"
    place: Place
    symbols: Mapping[str, Symbol] = field(repr=False)  # of what it says and of its conditions
    subjects: frozenset[str] = frozenset()  # the names that it defines, bounds or describes
    variables: tuple[Node, ...] = ()
    conditions: tuple[Fact, ...] = ()
    unread: tuple[Unread, ...] = ()  # further conditions, which were not understood
    # The relations that assert it, as indices into `Paper.relations`: one, or the links of a chain whose ends it joins.
    # If one of them has a finding, the fact is a guess.
    asserted_by: tuple[int, ...] = ()
    is_doubted: bool = False  # it was a guess even where it was said
    is_a_case: bool = False  # of a random variable, it is said of some outcomes only
    is_unplaced: bool = False  # no word of its sentence could say where it holds
    level: Level | None = None
    witnesses: tuple[tuple[Node, Place], ...] = ()  # each symbol of a "for some", and where that was said


class Level(NamedTuple):
    """The probability with which something is said to hold. Each saying is of an event of its own."""

    probability: Node | None  # None if it is only "high"
    place: Place


class InForce(NamedTuple):
    fact: Fact
    standing: Standing
    named: bool = False  # the step's own text gives it as a reason: "by (7)", "since x > 0", "by smoothness"
    by_chance: bool = False  # it holds only on an event of high probability


class Unread(NamedTuple):
    """Text that may put a condition, and was not understood. With no `names` it is only words near the step."""

    text: str
    place: Place
    names: frozenset[str] = frozenset()


@dataclass(eq=False)
class Context:
    """What bears on one relation. A witness has to meet all the facts, guesses too, and `unread` forbids a refutation.

    The facts are those that share symbols with the relation, directly or through hypotheses and definitions. Those
    that the step names come first, and then the nearest. A cited result is here, with its hypotheses as `conditions`.
    """

    facts: tuple[InForce, ...] = ()
    unread: tuple[Unread, ...] = ()
    symbols: Mapping[str, Symbol] = field(default_factory=dict, repr=False)  # of the relation and of the facts
    conventions: frozenset[Convention] = frozenset()
