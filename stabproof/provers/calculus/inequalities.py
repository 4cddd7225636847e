"""The prover for comparisons between elementary terms."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import ceil

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.cases import solving
from stabproof.provers.calculus.generalising import Generalisation, relates_numbers
from stabproof.provers.calculus.leaves import by_intervals
from stabproof.provers.calculus.quotients import is_algebraic
from stabproof.provers.calculus.ranges import bounds
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.calculus.search import Search
from stabproof.provers.context import Context, Effort
from stabproof.provers.tactics import across, by_cases, carry, replacing, right
from stabproof.terms.build import eq, negation, rational
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import operations, replace, subterms
from stabproof.terms.tree import Term, num

_MOST_STARTS = 3
_WORK = 40_000
_SPECIAL = (ELEMENTARY - {"sqrt", "abs"}) | {"polygamma"}


def by_calculus(goal: Term, context: Context, starts: int = _MOST_STARTS) -> Theorem | None:
    if not relates_numbers(goal):
        return None
    choices = [
        term.args for term in subterms(goal) if term.op == "binomial" and {arg.sort for arg in term.args} == {INT}
    ]
    spelled = replacing(goal, *filter(None, (context.axiom("special.binomial", n=n, k=k) for n, k in choices)))
    setting = Generalisation(context, [right(spelled)])
    wanted = setting.general(right(spelled))
    if all(map(is_algebraic, [wanted, *setting.facts])) and operations(wanted).isdisjoint(_SPECIAL):
        return None
    region = Search(context).atlas.region(setting.facts, setting.variables)
    needed, proof = _needed(region), None
    if len(needed) < len(region.facts):
        proof = context.limited(0.7 * context.remaining, partial(_searched, needed, setting.variables, wanted))
    if proof := proof or _searched(setting.facts, setting.variables, wanted, context):
        return across(spelled, setting.restored(proof))
    for n, name in setting.names.items():
        if starts and n.sort == INT and (start := _false_start(region, wanted, name)) is not None:
            first = context.assuming(negation(n > start))
            at_start = first.prove(eq(n, start), Effort.STANDARD)
            base = at_start and first.prove(replace(goal, {n: num(start)}))
            rest = base and by_calculus(goal, context.assuming(n > start), starts - 1)
            return by_cases(n > start, rest, carry(base, goal, at_start)) if at_start and base and rest else None
    return None


def _searched(facts: Sequence[Term], names: Sequence[Term], goal: Term, context: Context) -> Theorem | None:
    search = Search(context)
    region = search.atlas.region(facts, names)
    if _has_margin(region, goal):
        with suppress(Rejected):
            # As the author wrote it, the goal often suits intervals better than it does multiplied out.
            return by_intervals(region, goal, _WORK)
    return search.widening(lambda: solving(region, goal))


def _has_margin(region: Region, goal: Term) -> bool:
    """Whether the goal has one variable, and one side is a constant that the other stays clear of."""
    if len(region.variables) != 1 or goal.op not in ("le", "lt") or all(side.free for side in goal.args):
        return False
    gaps = region.samples.values(gap_of(goal))
    return bool(gaps) and all(gap > max(gaps).mid() / 10**4 for gap in gaps)


def _needed(region: Region) -> list[Term]:
    """Without the transcendental facts that the others seem to imply, such as those that show the goal defined."""
    plain = [fact for fact in region.facts if is_algebraic(fact)]
    if len(plain) == len(region.facts) or any(fact.op == "eq" for fact in region.facts):
        return list(region.facts)
    samples = region.atlas.region(plain, region.variables).samples
    return [fact for fact in region.facts if fact in plain or not all(samples.meets(fact))]


def _false_start(region: Region, goal: Term, n: Term) -> int | None:
    """The least value of an integer, if the goal fails for real numbers just above it but not from a few steps on."""
    if goal.op not in ("le", "lt") or any(fact.op == "eq" for fact in region.facts):
        return None
    start = next((value for bound in bounds(region, n, -1) if (value := rational(bound)) is not None), None)
    rows = zip(region.samples.values(n), region.samples.signs(gap_of(goal)), strict=True)
    failures = [float(value) for value, sign in rows if sign < 0]
    return ceil(start) if start is not None and failures and max(failures) < start + _MOST_STARTS else None
