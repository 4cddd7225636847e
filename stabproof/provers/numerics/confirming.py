"""The kernel's proof that a point is a witness: by evaluation, with the provers for the parts that it leaves open."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from stabproof.kernel.evaluation import evaluate, in_coordinates, truth_of, value_of
from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.kernel.verdicts import Verdict, at_witness, dimension_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.numerics.boxes import is_analytic
from stabproof.provers.numerics.extrema import extreme_values
from stabproof.provers.tactics import across, assume, replacing, right, transitive
from stabproof.terms.build import FALSE, conjuncts, eq, negation
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import is_number
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, num

_BITS, _WORK = 4096, 100_000
_EVALUATE = "evaluation.evaluate"


def confirm(
    claim: Claim, witness: Witness, verdicts: Sequence[Verdict | None], context: Context, seconds: float
) -> tuple[Theorem | None, bool]:
    """The proof of `at_witness` for one of the verdicts, and whether, without one, the matter is still open."""
    dimension, is_open = witness.dimension, False
    known: dict[Term, Theorem | None] = {}
    work = max(_WORK // 10, min(_WORK, int(seconds * 50_000)))
    for verdict in verdicts:
        try:
            formula = at_witness(claim, witness, verdict)
        except Rejected:
            return None, False
        for part in (parts := conjuncts(formula)):
            if part not in known and (found := _by_closed_forms(part, context, witness, seconds)):
                known[part] = found
            if part not in known:
                try:
                    known[part] = evaluate(
                        part, dimension, *((64, min(work, 40_000)) if is_analytic(part) else (_BITS, work))
                    )
                except Rejected as refusal:
                    if "false" in str(refusal):
                        break
                    known[part] = None
        else:
            is_open = True
            if seconds > 0:
                closed = context.only([assume(dimension_of(witness))]).changed(effort=Effort.FULL)
                closed.limited(seconds, lambda limited: _prove(parts, known, limited, dimension))
            if all(proofs := [known[part] for part in parts]):
                return tautology(formula, *filter(None, proofs)), False
    return None, is_open


def _by_closed_forms(part: Term, context: Context, witness: Witness, seconds: float) -> Theorem | None:
    """On Gaussians, the provers are mostly much faster than quadrature."""
    if seconds <= 0 or "Normal" not in operations(part):
        return None
    closed = context.only([assume(dimension_of(witness))]).changed(effort=Effort.STANDARD)
    return closed.limited(min(seconds, 1), lambda limited: _proof(part, limited, witness.dimension))


def _prove(parts: list[Term], known: dict[Term, Theorem | None], context: Context, dimension: int) -> None:
    for part in parts:
        context = context.knowing(*(proof for each in parts if (proof := known[each]) and proof.rule != _EVALUATE))
        known[part] = known[part] or _proof(part, context, dimension)
        if not known[part]:
            return


def _proof(goal: Term, context: Context, dimension: int) -> Theorem | None:
    """The provers get the goal with its rational parts worked out, and the negation of a conjunction part by part."""
    if goal.op == "not" and goal.args[0].op == "and":
        # `target` ends with the relation. What comes before it is its definedness, which may be known to hold.
        for part in reversed(conjuncts(goal.args[0])):
            denial = negation(part)
            if part in context.formulas or truth_of(part, dimension, 64, 2_000):
                continue
            known = next((fact for fact in context.facts if fact.conclusion == denial), None)
            if proof := known or context.limited(context.remaining * 0.7, lambda c: _proof(denial, c, dimension)):  # noqa: B023
                return tautology(goal, proof)
        return None
    vectors = [part for part in subterms(goal) if part.op in ("inner", "norm") and not part.free]
    change = replacing(goal, *(in_coordinates(part, dimension) for part in vectors))
    change = transitive(change, replacing(right(change), *_rational_parts(right(change), dimension)))
    simpler = right(change)
    proof = None if simpler == FALSE else context.knowing(*extreme_values(simpler, dimension)).prove(simpler)
    return proof and across(change, proof)


def _rational_parts(term: Term, dimension: int) -> list[Theorem]:
    if term.op == "num" or (not term.args and term.op != "dim"):
        return []
    if not term.loose and is_number(term.sort):
        value = value_of(term, dimension, work=1_000)
        if value and (exact := value.exact) is not None and exact.height_bits() < 200:
            return [evaluate(eq(term, num(Fraction(int(exact.p), int(exact.q)))), dimension, 64, 2_000)]
    return [each for arg in term.args for each in _rational_parts(arg, dimension)]
