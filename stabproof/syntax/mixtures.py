"""Arithmetic on distributions: `a*P + (1 - a)*Q` is a density that has a value only for proper weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.terms.build import ONE, TRUE, all_of, eq, forall, implies, product_of, rational, total
from stabproof.terms.sorts import SortError
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Term, lam, make


def pointwise(op: str, operands: Sequence[Term], hint: str | None = None) -> Term:
    """An operation on numbers and densities, as a density."""
    density = next(operand for operand in operands if operand.sort.kind == "function")
    x = fresh("x", density.sort.parts[0], operands)
    return lam(x, make(op, *[part(x) if part.sort.kind == "function" else part for part in operands], hint=hint))


def mixture(density: Term) -> Term:
    """The density that `pointwise` built, provided that its weights are non-negative and add up to 1."""
    x, body = opened(density)
    signs, mass = _weights(body, x, ONE)
    return make("provided", density, all_of(signs, TRUE if rational(mass) == 1 else eq(mass, 1)), hint="mixture")


def _weights(body: Term, x: Term, scale: Term) -> tuple[Term, Term]:
    """That no weight is negative, and their sum. In `Q + t*(P - Q)`, where Q is subtracted, its weight is 1 - t."""
    weights: dict[Term, list[Term]] = {}
    subtracted: set[Term] = set()
    for component, weight, is_subtracted in _components(body, x, scale, False):
        weights.setdefault(component, []).append(weight)
        subtracted.update([component] * is_subtracted)
    signs, masses = [], []
    for component, parts in weights.items():
        mass = total(parts)
        if component.op == "sum":
            index, summand = opened(component.args[0], [component, mass, x])
            low, high = component.args[1:]
            sign, mass = _weights(summand, x, mass)
            signs.append(TRUE if sign == TRUE else forall(index, implies(all_of(low <= index, index <= high), sign)))
            mass = make("sum", lam(index, mass), low, high)
        else:
            each = [mass] if component in subtracted else parts
            signs += [weight >= 0 for weight in each if (value := rational(weight)) is None or value < 0]
        masses.append(mass)
    return all_of(*signs), total(masses)


def _components(part: Term, x: Term, scale: Term, subtracted: bool) -> Iterator[tuple[Term, Term, bool]]:
    """Each density or sum of densities, its weight, and whether it stands behind a minus sign."""
    varying = [arg for arg in part.args if x in arg.free]
    if part.op == "add" and len(varying) == len(part.args):
        for arg in part.args:
            yield from _components(arg, x, scale, subtracted)
    elif part.op == "neg":
        yield from _components(part.args[0], x, -scale, True)
    elif part.op == "mul" and len(varying) == 1:
        factors = [factor for factor in (scale, *part.args) if x not in factor.free and factor != ONE]
        yield from _components(varying[0], x, product_of(factors), subtracted)
    elif part.op == "div" and x not in part.args[1].free:
        yield from _components(part.args[0], x, scale / part.args[1], subtracted)
    elif part.op == "sum" or (part.op == "apply" and varying == [x]):
        yield part, scale, subtracted
    else:
        raise SortError("a mixture is a weighted sum of distributions; for any other function write `fun x: …`")
