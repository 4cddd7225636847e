"""Stepping stones: classical inequalities between divergences, from which a goal may follow by algebra alone.

Integration proves each of these in the form written here, but not every consequence of them. So a few are supposed at
a time, samples pick out those that seem to imply the goal, and only a group that does imply it is then proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, product

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import instantiate, tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.rewriting import by_finiteness
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.context import Context, Effort, OutOfTime
from stabproof.provers.measure import normals
from stabproof.provers.measure.elimination import eliminate
from stabproof.provers.measure.expansion import as_sum
from stabproof.provers.measure.memo import memoised
from stabproof.provers.measure.reading import divergence_of, exposed, is_finiteness
from stabproof.provers.measure.samples import Samples, leaves
from stabproof.provers.methods import Method
from stabproof.provers.tactics import cut, normal, right
from stabproof.terms.build import ONE, ZERO, absolute, all_of, eq, exp, forall, implies, log, total
from stabproof.terms.definedness import holds
from stabproof.terms.signature import RELATIONS
from stabproof.terms.substitution import fresh, operations, replace, subterms
from stabproof.terms.tree import Definition, Term, var
from stabproof.terms.vocabulary import CHI2, DISTRIBUTION, DIVERGENCES, HELLINGER2, KL, TRIANGULAR, TV

_MOST_TRIES = 3

# Each bounds the first divergence by the second. The first for each pair of divergences is the simplest.
_CLASSICAL: list[tuple[Definition, Definition, Callable[[Term, Term], Term]]] = [
    (TV, KL, lambda a, b: 2 * a**2 <= b),
    (TV, CHI2, lambda a, b: 4 * a**2 <= b),
    (TV, TRIANGULAR, lambda a, b: 2 * a**2 <= b),
    (TV, HELLINGER2, lambda a, b: a**2 <= b),
    (KL, CHI2, lambda a, b: a <= b),
    (HELLINGER2, KL, lambda a, b: a <= b),
    (HELLINGER2, TV, lambda a, b: a <= 2 * b),
    (HELLINGER2, TRIANGULAR, lambda a, b: a <= b),
    (TRIANGULAR, HELLINGER2, lambda a, b: a <= 2 * b),
    (TRIANGULAR, TV, lambda a, b: a <= 2 * b),
    (KL, CHI2, lambda a, b: a <= log(1 + b)),
    (HELLINGER2, KL, lambda a, b: exp(-b / 2) <= 1 - a / 2),
    (TV, HELLINGER2, lambda a, b: a**2 <= b * (1 - b / 4)),
]
_CEILINGS = {TV: 1, HELLINGER2: 2, TRIANGULAR: 2}  # never reached, as densities are positive


def by_stones(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in RELATIONS or is_finiteness(goal) or not _calls(goal):
        return None
    facts = [fact for fact in context.formulas if fact.op in RELATIONS]
    calls = _calls(goal, *(fact for fact in facts if not is_finiteness(fact)))
    if len(calls) > 4:
        return None
    # The facts may be enough as they stand.
    groups: Iterable[list[Term]] = chain(
        [[]] if any(len(_calls(fact)) > 1 for fact in facts) else [], _groups(calls, context)
    )
    for group in islice(_promising(goal, facts, groups), _MOST_TRIES):
        if found := _from(group, goal, context.without(Method.DIVERGENCES)):
            return found
    return None


def _calls(*formulas: Term) -> list[Term]:
    parts = subterms(*formulas, under_binders=False)
    return [part for part in parts if divergence_of(part)]


def _promising(goal: Term, facts: list[Term], groups: Iterable[list[Term]]) -> Iterator[list[Term]]:
    for group in groups:
        if len(group) == 1 and normal(group[0]) == normal(goal):
            return  # integration is the way to prove a stone
        calls = _calls(goal, *group)
        signs = [each >= 0 for each in calls]
        ceilings = [each < _CEILINGS[_kind(each)] for each in calls if _is_bounded(each)]
        if _seems_enough([*signs, *ceilings, *group], goal, facts):
            # Samples pass over the points where a logarithm has no value.
            spare = "log" not in operations(goal) and _seems_enough([*signs, *group], goal, facts)
            yield [*signs, *group, *([] if spare else ceilings)]


def _is_bounded(call: Term) -> bool:
    return _kind(call) in _CEILINGS


def _groups(calls: list[Term], context: Context) -> Iterator[list[Term]]:
    links = [(a, b) for a, b in product(calls, repeat=2) if a != b and set(a.args) == set(b.args)]
    for a, b in links:
        yield from ([stone] for stone in _between(a, b))
    for call in calls:
        yield from _gaussian(call)
        if _kind(call) is TV and (group := _through_variation(call, calls, context)):
            yield group
    if len(dominated := [stone for call in calls for stone in _dominated(call)]) > 1:
        yield dominated
    for (a, b), middle in product(links, DIVERGENCES.values()):
        between = middle(*(b if _is_bounded(a) else a).args)
        yield from (list(pair) for pair in product(_between(a, between), _between(between, b)))


def _between(small: Term, large: Term) -> list[Term]:
    """The bounded divergences are symmetric, and the others must agree in the order of their arguments."""
    if small.args != large.args and not (_is_bounded(small) or _is_bounded(large)):
        return []
    return [
        write(small, large) for first, second, write in _CLASSICAL if (first, second) == (_kind(small), _kind(large))
    ]


def _kind(call: Term) -> Definition:
    return DIVERGENCES[call.data[0].name]


def _gaussian(call: Term) -> Iterator[list[Term]]:
    """Bounds by divergences that have closed forms: another one of the same Gaussians, or those of the components."""
    if all(map(normals.is_normal, call.args)):
        for other in (each(*call.args) for each in normals.FORMS if _kind(call) not in normals.FORMS):
            yield from ([stone] for stone in (*_between(call, other), *_between(other, call)))
    else:
        parts = [_components(each) for each in call.args]
        if all(parts) and all(normals.is_normal(each) for part in parts for each in part):
            pairs = product(*(each.items() for each in parts))
            yield [call <= total(u * v * _kind(call)(p, q) for (p, u), (q, v) in pairs)]


def _dominated(call: Term) -> list[Term]:
    """KL of a component from its mixture is at most minus the logarithm of its weight."""
    weight = _components(call.args[1]).get(call.args[0]) if _kind(call) is KL else None
    return [] if weight is None else [call <= -log(weight)]


def _components(density: Term) -> dict[Term, Term]:
    """The weight of each density in a mixture of a few."""
    x = fresh("x", density.sort.parts[0], [density])
    body = right(exposed(density(x)))
    values = [part for part in subterms(body, under_binders=False) if part.op == "apply" and part.args[1] == x]
    weights = {one.args[0]: replace(body, {each: ONE if each == one else ZERO for each in values}) for one in values}
    return {} if any(x in each.free for each in weights.values()) else {k: normal_form(v) for k, v in weights.items()}


def _through_variation(target: Term, calls: list[Term], context: Context) -> list[Term]:
    """Each other divergence is at least a TV, and TV is a norm: so these bound the target."""
    others = [each for each in calls if _kind(each) is not TV and set(each.args) != set(target.args)]
    if not others or any(each.args[0].sort != target.args[0].sort for each in others):
        return []
    x = context.fresh("x", target.args[0].sort.parts[0], *calls)
    wanted, *gaps = (right(exposed(each.args[0](x) - each.args[1](x))) for each in (target, *others))
    norms = [TV(*each.args) for each in others]
    group = [_between(norm, each)[0] for norm, each in zip(norms, others, strict=True)]
    multiples = [eliminate(gap, [wanted], x) for gap in gaps]
    if not any(rest for _, rest in multiples):
        return group + [eq(norm, _size(as_sum(w)) * target) for norm, ([w], _) in zip(norms, multiples, strict=True)]
    weights, rest = eliminate(wanted, gaps, x)
    bound = total(_size(as_sum(weight)) * norm for weight, norm in zip(weights, norms, strict=True))
    return [] if rest else [*group, target <= bound]


def _size(factor: Term) -> Term:
    return normal_form(absolute(factor))


def _seems_enough(group: list[Term], goal: Term, facts: list[Term]) -> bool:
    """Whether the goal holds at samples in which each divergence is any number that the group and the facts allow."""
    values = normals.closed_forms(goal, *group)
    goal, *group = (replace(each, values) for each in (goal, *group))
    # Leaves are drawn in this order, and one that a stone defines must come after the others.
    defined = [stone.args[0] for stone in group if stone.op == "eq"]
    drawn = [leaf for each in (*facts, goal, *group) for leaf in leaves(each) if leaf not in defined]
    samples = Samples([*(eq(leaf, leaf) for leaf in drawn), *facts, *group])
    small, large = goal.args
    agrees = samples.allow(small, large) and (goal.op != "eq" or samples.allow(large, small))
    if not agrees or len(list(samples)) < 5:
        return False
    # Random values seldom come near the ceilings, where the classical bounds differ most.
    calls = _calls(goal, *group)
    return len(calls) > 3 or samples.allow_on_grid(small, large, {each: _grid(each) for each in calls})


def _grid(call: Term) -> list[float]:
    if _is_bounded(call):
        return [_CEILINGS[_kind(call)] * share for share in (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)]
    return [0.03, 0.2, 0.6, 1, 2, 4, 10]


def _from(group: list[Term], goal: Term, context: Context) -> Theorem | None:
    values = [eq(*pair) for pair in normals.closed_forms(goal, *group).items()]
    rest = context.limited(0.4 * context.remaining, lambda inner: _by_algebra(goal, inner.assuming(*group, *values)))
    if rest is None:
        return None
    bare = context.only(fact for fact in context.facts if not _calls(fact.conclusion))
    proofs = []
    for stone in (each for each in (*group, *values) if each in rest.hypotheses):
        if (proof := bare.prove(stone) if stone in values else _proved(stone, bare.without(Method.GAUSSIANS))) is None:
            raise OutOfTime  # the stones are true, and those already proved are kept for a later pass
        proofs.append(proof)
    return cut(rest, *proofs)


def _by_algebra(goal: Term, context: Context) -> Theorem | None:
    context = context.without(Method.INTEGRATION, Method.DESCENT).changed(effort=Effort.FULL)
    return by_routine(goal, context, 0.1) or by_finiteness(goal, context) or context.prove(goal)


def _proved(stone: Term, context: Context) -> Theorem | None:
    small, large = stone.args
    if small.op != "exp":
        found = _in_general(stone, context)
        return None if found is None else tautology(stone, found)
    # Integration needs the form in which KL stands alone.
    found = _in_general(-2 * log(large) <= _calls(small)[0], context)
    return None if found is None else _by_algebra(stone, context.knowing(found))


def _in_general(stone: Term, context: Context) -> Theorem | None:
    """The stone with its definedness, proved for any densities: their own form would only distract."""
    densities = list(dict.fromkeys(arg for call in _calls(stone) for arg in call.args))
    if len(densities) > 2 or len(_calls(stone)) < 2:
        densities = [part for part in subterms(stone) if normals.is_normal(part)]
    names = [var(f"#P{number}", each.sort) for number, each in enumerate(densities)]
    general = replace(holds(stone), dict(zip(densities, names, strict=True)))
    general = forall(names, implies(all_of(*map(DISTRIBUTION, names)), general))
    facts = context if general.free else context.only([])
    law = memoised(general, facts, lambda: facts.prove(general))
    return context.discharged(instantiate(law, *densities)) if law and densities else law
