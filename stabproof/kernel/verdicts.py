"""The only source of verdicts: a theorem is compared with the claim that it is said to settle."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from stabproof.kernel.theorem import Lemma, Rejected, Theorem
from stabproof.terms.build import DIM, FALSE, all_of, eq, negation
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import SortError
from stabproof.terms.tree import Term


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    ASSUMED = "assumed"
    UNKNOWN = "unknown"
    SKIPPED = "skipped"


def at_witness(claim: Claim, witness: Witness, verdict: Verdict | None) -> Term:
    """The closed formula that makes the witness one of this verdict; for None, one at which the hypotheses hold.

    Its proof may assume `dimension_of(witness)`.
    """
    failure = []
    if verdict is not None:
        has_values = defined(claim.conclusion)
        failure = [has_values if verdict == Verdict.REFUTED else negation(has_values), negation(claim.target)]
    try:
        formula = all_of(*map(defined, witness.values.values()), *map(witness.at, [*claim.facts, *failure]))
    except SortError as error:
        raise Rejected(str(error)) from error
    if (
        formula.free
        or any(value.free for value in witness.values.values())
        or set(claim.variables) - set(witness.values)
    ):
        raise Rejected("a witness gives every variable an exact value")
    return formula


def dimension_of(witness: Witness) -> Term:
    if not isinstance(witness.dimension, int) or witness.dimension < 1:
        raise Rejected("the dimension is a positive integer")
    return eq(DIM, witness.dimension)


def judge(claim: Claim, theorem: Theorem, witness: Witness | None = None) -> Verdict:
    """What the theorem shows of the claim, if its lemmas are true. `Ledger.settle` has the last word."""
    if witness is None:
        if not theorem.hypotheses <= set(claim.facts):
            raise Rejected("the proof assumes something that is not a hypothesis")
        if theorem.conclusion == FALSE:
            return Verdict.VACUOUS
        if theorem.conclusion == claim.target:
            return Verdict.PROVED
    elif theorem.hypotheses <= {dimension_of(witness)}:
        for verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
            if theorem.conclusion == at_witness(claim, witness, verdict):
                return verdict
    raise Rejected("the theorem is not about this claim")


def satisfies(claim: Claim, theorem: Theorem, witness: Witness) -> bool:
    """Whether the theorem shows that the claim's hypotheses hold at the witness, if its lemmas are true."""
    return theorem.hypotheses <= {dimension_of(witness)} and theorem.conclusion == at_witness(claim, witness, None)


@dataclass(frozen=True)
class Standing:
    """A final verdict, the axioms of the user's that it rests on, and the cited lemmas that were never proved."""

    verdict: Verdict
    axioms: frozenset[str] = frozenset()
    missing: frozenset[str] = frozenset()
    uses_z3: bool = False  # in its own proof, or in that of a lemma behind it


class Ledger:
    """The statements that this run has checked. One enters only after all that it cites, so none rests on itself."""

    def __init__(self) -> None:
        self._axioms: dict[Lemma, frozenset[str]] = {}
        self._by_z3: set[Lemma] = set()

    def __contains__(self, lemma: Lemma) -> bool:
        return lemma in self._axioms

    def postulate(self, name: str, claim: Claim) -> None:
        """Admit an axiom of the user's. Whatever rests on it is `assumed`, even if a lemma has its name."""
        self._axioms[Lemma(name, claim.statement)] = frozenset([name])

    def settle(
        self, claim: Claim, theorem: Theorem, witness: Witness | None = None, name: str | None = None
    ) -> Standing:
        """The final verdict. Given a name, a proved or assumed claim may be cited from now on."""
        verdict = judge(claim, theorem, witness)
        missing = frozenset(lemma.name for lemma in theorem.lemmas if lemma not in self._axioms)
        if missing:
            return Standing(Verdict.UNKNOWN, missing=missing)
        axioms = frozenset[str]().union(*(self._axioms[lemma] for lemma in theorem.lemmas))
        uses_z3 = theorem.uses_z3 or not self._by_z3.isdisjoint(theorem.lemmas)
        if verdict == Verdict.PROVED and name is not None:
            lemma = Lemma(name, claim.statement)
            self._axioms[lemma] = axioms | self._axioms.get(lemma, axioms)
            self._by_z3.update([lemma] * uses_z3)
        if axioms:
            verdict = Verdict.ASSUMED if verdict == Verdict.PROVED else Verdict.UNKNOWN
        return Standing(verdict, axioms, uses_z3=uses_z3)
