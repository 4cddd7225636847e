"""What a worker is asked to decide, and what it answers. Both can be pickled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.terms.build import OO, absolute, forall, integ
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import OMEGA, REAL, function
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME

_X = var("X", function(OMEGA, REAL))
# "Every expectation is finite", for a paper's standard assumptions. It is true where the outcomes are finitely many.
FINITE_MEANS = forall(_X, integ(OUTCOME, absolute(_X(OUTCOME))) < OO)


@dataclass(frozen=True)
class Citation:
    """One name after `by`. A step that holds without it is proved all the same, with a note.

    `statement` is an earlier result's `Claim.statement` or, if `local`, `holds` of one of the claim's hypotheses.
    `values` fixes some of its quantified variables by name; the rest are found by matching.
    """

    name: str
    statement: Term
    local: bool = False
    values: tuple[tuple[str, Term], ...] = ()


@dataclass(frozen=True)
class Task:
    """Decide one claim within about `seconds`.

    `library` holds the lemmas that provers may cite unasked. They search it if it is `Indexed`.
    """

    claim: Claim
    seconds: float = 10
    citations: tuple[Citation, ...] = ()
    library: Mapping[str, Lemma] = field(default_factory=dict)
    methods: tuple[str, ...] = ()  # names that the prose gives, such as "jensen": their lemmas are tried first
    prove: bool = True  # look for a proof
    refute: bool = True  # look for a witness too
    doubted: bool = False  # look long for a witness before any costly proof
    satisfy: bool = True  # once it is proved, look for a point that meets the hypotheses, or for a contradiction


@dataclass(frozen=True)
class Attempt:
    """`theorem` and `witness` are what `Ledger.settle` takes. Without a theorem the claim is unknown."""

    theorem: Theorem | None = None
    witness: Witness | None = None
    method: str = ""
    blocked: str = ""  # without a theorem: what was tried, and what stood in the way
    plausible: bool | None = None  # without a theorem: whether a numerical search found the claim to hold
    warnings: tuple[str, ...] = ()
