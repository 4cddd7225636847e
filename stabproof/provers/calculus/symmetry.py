"""A case that mirrors one already proved: two variables change places, or one changes sign."""

from __future__ import annotations

from itertools import combinations

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, generalize, instantiate
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.regions import Region
from stabproof.provers.tactics import restate
from stabproof.terms.build import all_of
from stabproof.terms.substitution import substitute, variables
from stabproof.terms.tree import Term, make


def mirrored(region: Region, goal: Term) -> Theorem:
    names = variables(goal)[:4]
    for change in [*({x: y, y: x} for x, y in combinations(names, 2) if x.sort == y.sort), *({x: -x} for x in names)]:
        for proof in region.atlas.proved.get(make(goal.op, 0, normal_form(substitute(goal.args[1], change))), ()):
            facts = sorted(proof.hypotheses, key=lambda fact: fact.key)
            images = [substitute(fact, change) for fact in facts]
            if all(image.free <= set(region.variables) and all(region.samples.meets(image)) for image in images):
                general = discharge(proof, all_of(*facts))
                for x in reversed(change):
                    general = generalize(general, x)
                return restate(region.discharged(instantiate(general, *change.values())), goal)
    raise Rejected("no mirror image is known")
