"""The prover for comparisons between elementary terms."""

from __future__ import annotations

from stabproof.kernel.theorem import Theorem
from stabproof.provers.calculus.cases import solving
from stabproof.provers.calculus.generalising import Generalisation, is_comparison
from stabproof.provers.calculus.quotients import is_algebraic
from stabproof.provers.calculus.search import Search
from stabproof.provers.context import Context
from stabproof.terms.tree import Term


def by_calculus(goal: Term, context: Context) -> Theorem | None:
    if not is_comparison(goal):
        return None
    setting = Generalisation(context, [goal])
    wanted = setting.general(goal)
    if is_algebraic(wanted) and all(map(is_algebraic, setting.facts)):
        return None
    search = Search(context)
    region = search.atlas.region(setting.facts, setting.variables)
    proof = search.widening(lambda: solving(region, wanted))
    return None if proof is None else setting.restored(proof)
