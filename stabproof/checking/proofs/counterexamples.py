"""An instance of an erratum, as a witness for the kernel.

The instance proves the author's formulas at its values. The kernel asks for the erratum's own, with their definedness
conditions written out before the values go in. Where the two differ, one more task closes the gap.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from stabproof.checking.deciding import Extras
from stabproof.checking.proofs.obligations import Exact
from stabproof.checking.results import Outcome
from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.kernel.verdicts import Verdict, at_witness
from stabproof.provers.tactics import cut, parts_of
from stabproof.provers.task import Attempt, Task
from stabproof.syntax.blocks import Block, Instance, Let
from stabproof.terms.build import conjuncts
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.printing import to_text
from stabproof.terms.substitution import substitute
from stabproof.workers.pool import Stopped

if TYPE_CHECKING:
    from stabproof.checking.checker import Checker


def refuted_by(block: Block, instance: Instance, theorem: Theorem, checker: Checker) -> Outcome:
    """What becomes of the erratum, given the theorem of the block that is its instance."""
    claim, witness = instance.of.claim, _written_out(block, instance.witness)
    unknown = Outcome(verdict=Verdict.UNKNOWN, claim=claim)
    try:
        wanted, proofs = at_witness(claim, witness, Verdict.REFUTED), list(parts_of(theorem))
        known = tuple(dict.fromkeys(each.conclusion for each in proofs))
        for part in (each for each in conjuncts(wanted) if each not in known):
            task = Task(Exact(known, part), checker.timeout, refute=False, satisfy=False)
            found = checker.submit(task, Extras(repair=False), urgent=True).attempt.theorem
            if found is None:
                return replace(unknown, reason=f"its counterexample `{block.name}` must also show `{to_text(part)}`")
            proofs.append(cut(found, *proofs))
        outcome = checker.conclude(claim, Attempt(tautology(wanted, *proofs), witness, "counterexample"))
    except Rejected as error:
        return replace(unknown, reason=f"`{block.name}` is no counterexample to it: {error}")
    with suppress(Stopped):
        outcome = replace(outcome, values=checker.search(_sides, claim, witness).result())
    return outcome


def _sides(claim: Claim, witness: Witness, *_: object) -> tuple[str, str] | None:
    from stabproof.provers.numerics.review import side_values

    return side_values(claim, witness, defined=True)


def _written_out(block: Block, witness: Witness) -> Witness:
    values = dict(witness.values)
    for let in reversed([line for line in block.setting if isinstance(line, Let)]):
        values = {variable: substitute(value, {let.variable: let.value}) for variable, value in values.items()}
    return replace(witness, values=values)
