"""Limits from the right, as the mirror images of those from the left; and a corollary of the mean value theorem."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stabproof.kernel.axioms import Axiom
from stabproof.kernel.axioms.calculus import one_sided
from stabproof.kernel.derivatives import derivative
from stabproof.kernel.logic import assume, discharge, generalize, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.derived.steps import Derived, at, by_arithmetic, given, if_equal, meaning_of_exists, restated
from stabproof.terms.build import all_of, conjuncts, declare, forall, implies, negation
from stabproof.terms.sorts import REAL, function
from stabproof.terms.substitution import opened, subterms
from stabproof.terms.tree import Term, lam, make

t, x, y, d = declare("t x y d")
f, df = declare("f df", function(REAL, REAL))


def _mirrored(curve: Term, point: Term, slope: Term) -> Theorem:
    """If the curve has the slope at -point, its mirror image has the opposite one at the point."""
    line = derivative(lam(t, -t), point)
    chain = at("calculus.chain", c=line.conclusion.args[2], d=slope, f=curve, g=lam(t, -t), x=point)
    goal = implies(
        make("has_derivative", curve, -point, slope), make("has_derivative", lam(t, curve(-t)), point, -slope)
    )
    return restated(goal, line, chain)


def _image(name: str, variable: Term) -> Term:
    if variable.sort.kind != "function":
        return -variable if variable.data in ("a", "b", "x") or (variable == d and name != "quotient") else variable
    if variable.data == "g" and name in ("down_to", "up_to"):  # the outer function of a composition
        return variable
    return lam(t, -variable(-t) if variable.data.startswith("d") or name == "quotient" else variable(-t))


def _nearby(statement: Axiom, wanted: Term) -> Iterator[Theorem]:
    """What is known between a and b, between -b and -a."""
    for premise in (part for part in conjuncts(all_of(*statement.premises)) if part.op == "forall"):
        point, body = opened(wanted.args[0])
        there = instantiate(assume(premise), -point)
        slopes = [
            _mirrored(each.args[0], point, each.args[2])
            for each in subterms(there.conclusion)
            if each.op == "has_derivative"
        ]
        yield generalize(by_arithmetic(body, there, *slopes), point)


def _from_left(name: str, statement: Axiom) -> Theorem:
    formulas = [*statement.premises, statement.conclusion]
    names = frozenset[Term]().union(*(each.free for each in formulas))
    law = at(f"calculus.left_{name}", **{each.data: _image(name, each) for each in names})
    limits = [part for part in subterms(*formulas) if part.op == "limit_right"]
    facts = [at("calculus.mirror", L=part.args[2], a=part.args[1], f=part.args[0]) for part in limits]
    for part in subterms(law.conclusion, under_binders=False):
        facts += _nearby(statement, part) if part.op == "forall" else []
    if x in names:
        turned = restated(make("has_derivative", lam(t, f(-t)), -x, -d), _mirrored(f, -x, d), given(statement))
        facts += [turned, derivative(lam(t, -f(-t)), -x, turned)]
    return by_arithmetic(statement.conclusion, law, given(statement), *facts)


def _nonincreasing(statement: Axiom) -> Theorem:
    mean = at("calculus.mean_value", df=df, f=f, x=x, y=y)
    (_, smooth), somewhere = mean.conclusion.args[0].args, mean.conclusion.args[1]
    known, rises = assume(statement.premises[1]), f(x) < f(y)
    slopes = generalize(by_arithmetic(smooth.args[0](t), instantiate(known, t)), t)
    nowhere = by_arithmetic(negation(somewhere.args[0](t)), instantiate(known, t), assume(rises), mode="real")
    facts = (
        mean,
        slopes,
        discharge(generalize(nowhere, t), rises),
        meaning_of_exists(somewhere.args[0]),
        if_equal(f, x, y),
    )
    return by_arithmetic(statement.conclusion, given(statement), *facts)


_falling = forall(t, implies(all_of(x <= t, t <= y), all_of(make("has_derivative", f, t, df(t)), df(t) <= 0)))
LEMMAS = {
    "nonincreasing": Derived(
        Axiom("A function whose derivative is at most zero does not increase", [x <= y, _falling], f(y) <= f(x)),
        _nonincreasing,
    ),
    **{
        f"right_{name}": Derived(law, partial(_from_left, name))
        for name, law in one_sided("right").items()
        if name != "identity"
    },
}
