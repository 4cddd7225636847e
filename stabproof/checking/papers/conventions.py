"""What words and notation usually bring with them: "f is L-smooth", Hölder's inequality, independence, a projection.

None is certain, since conventions differ and their conditions go unchecked. So a step that needs one is `assumed`,
and names it. What is then checked is that the step is an instance of it, with the right constants.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, permutations, product

from stabproof.checking.papers.laws import norms_in
from stabproof.checking.papers.obstacles import where
from stabproof.checking.papers.parts import Parts, applied, name_of, normal
from stabproof.checking.papers.posing import Premise, Problem, guess
from stabproof.documents.arrays import summands
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, relation, walk
from stabproof.terms import build
from stabproof.terms.build import all_of, eq, forall, implies, inner, integ, norm, product_of, ranged, real, total
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import EXT, INT, REAL, VEC, SortError, function
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Term, lam, var

_MAX_INSTANCES, _MAX_POINTS = 12, 4
_DUALS = (("norm_1", "norm_oo"), ("norm_*", "norm"), ("norm_*", "norm_any"))
_ORDER = ("norm_oo", "norm", "norm_1")
_Law = tuple[str, Iterable[Term]]  # in words, and its instances


def conventions(problem: Problem, chosen: Sequence[Premise], known: Sequence[Premise]) -> list[Premise]:
    """Those that bear on the step or, for norms, on a chosen premise. A projection may be in any that is known."""
    goal = problem.generous.goal.term
    own, wider, widest = (Parts(goal, *(premise.term for premise in others)) for others in ((), chosen, known))
    laws = [(own, law) for source in (_classes, _averages, _minimisers) for law in source(problem, own)]
    laws += [(wider, law) for law in _norms(problem, wider)] + [(widest, law) for law in _projections(widest, own)]
    found = []
    for parts, (words, instances) in laws:
        with suppress(Unreadable, SortError):
            found += [guess(term, words) for term in islice(parts.closed(instances), _MAX_INSTANCES)]
    return found


def _classes(problem: Problem, parts: Parts) -> Iterator[_Law]:
    points: dict[tuple[str, tuple[Term, ...]], dict[Term, None]] = defaultdict(dict)
    for head, arguments in parts.calls():
        if head.op == "var" and arguments[-1].sort in (REAL, VEC):
            points[head.data.removeprefix("grad_"), tuple(arguments[:-1])][arguments[-1]] = None
    for (name, indices), at in points.items():
        first = next(iter(at))
        sorts = [REAL if index.sort == INT else index.sort for index in (*indices, first)]
        value, slope = (
            var(text, function(*sorts, sort))(*indices) for text, sort in ((name, REAL), (f"grad_{name}", VEC))
        )
        chosen = [point for point in at if point.sort == first.sort][:_MAX_POINTS]
        for member in problem.paper.census.classes_of(re.sub("_[a-z]$", "", name), problem.step.order):
            with suppress(Unreadable):
                constant = problem.term_of(member.constant) if member.constant else build.ZERO
                kind = f"{to_text(constant)}-{member.kind}" if member.constant else member.kind
                words = f"{name} is {kind.replace('lip', 'Lip')} ({where(member.place, problem.step.place)})"
                yield words, _of_a_class(member.kind, constant, value, slope, chosen, parts)


def _of_a_class(kind: str, c: Term, f: Term, slope: Term, points: list[Term], parts: Parts) -> Iterator[Term]:
    size = norm if points[0].sort == VEC else build.absolute
    sloped = [x for x in points if x.sort == VEC and slope(x) in parts]
    for x, y in permutations(points, 2):
        if kind == "lipschitz" and f(x) in parts and f(y) in parts and _is_measured(y - x, parts):
            yield f(y) - f(x) <= c * size(y - x)
        elif kind != "lipschitz" and x in sloped and f(y) in parts:
            model = total([f(x), inner(slope(x), y - x), *[c / 2 * norm(y - x) ** 2] * (c != build.ZERO)])
            yield f(y) <= model if kind in ("smooth", "concave") else f(y) >= model
        if kind == "smooth" and x in sloped and y in sloped and x.key < y.key:
            yield norm(slope(x) - slope(y)) <= c * norm(x - y)
    if kind == "lipschitz":
        yield from (norm(slope(x)) <= c for x in sloped)
    elif kind != "smooth":
        for x in points:
            if f(x) in parts and (found := _mean(x, f)):
                yield implies(found[0], f(x) >= found[1] if kind == "concave" else f(x) <= found[1])


def _is_measured(gap: Term, parts: Parts) -> bool:
    return any(normal(part.args[0]) in (normal(gap), normal(-gap)) for part in parts if part.op in ("norm", "abs"))


def _mean(point: Term, f: Term) -> tuple[Term, Term] | None:
    """For Jensen's inequality: when a point is a weighted mean of others, and that mean of their values."""
    terms = _weighted(point)
    if len(terms) > 1:
        weights = [weight for weight, _ in terms]
        is_mean = all_of(*(weight >= 0 for weight in weights), eq(total(weights), 1))
        return is_mean, total(weight * f(member) for weight, member in terms)
    scale, inside = terms[0]
    if inside.op != "sum":
        return None
    (index, body), (low, high) = opened(inside.args[0], [point, f]), inside.args[1:]
    (weight, member), *others = _weighted(body)
    if others:
        weight, member = build.ONE, body
    signs = forall(index, implies(all_of(low <= index, index <= high), scale * weight >= 0))
    is_mean = all_of(signs, eq(scale * ranged("sum", weight, index, low, high), 1))
    return is_mean, scale * ranged("sum", weight * f(member), index, low, high)


def _weighted(point: Term) -> list[tuple[Term, Term]]:
    if point.sort == VEC:
        return [(product_of(factors), member) for factors, member in summands(point)]
    terms = point.args if point.op == "add" else (point,)
    return [(product_of(term.args[:-1]), term.args[-1]) if term.op == "mul" else (build.ONE, term) for term in terms]


def _norms(problem: Problem, parts: Parts) -> Iterator[_Law]:
    lengths = {
        name_of(length): [(point, length(point)) for point in points if point.sort == VEC]
        for length, points in norms_in(parts).items()
    }
    lengths["norm"] = [(part.args[0], part) for part in parts if part.op == "norm"][: 2 * _MAX_POINTS]
    products = {atom for part in parts if part.op == "inner" for atom in Parts(normal(part)) if atom.op == "inner"}

    def hoelder() -> Iterator[Term]:
        for first, second in _DUALS:
            for (u, a), (v, b) in product(lengths.get(first, ()), lengths.get(second, ())):
                value = problem.algebra.inner(u, v)
                if products.issuperset(atom for atom in Parts(normal(value)) if atom.op == "inner"):
                    yield all_of(value <= a * b, -value <= a * b)

    def ordered() -> Iterator[Term]:
        for at, first in enumerate(_ORDER):
            for second in _ORDER[at + 1 :]:
                for (u, a), (v, b) in product(lengths.get(first, ()), lengths.get(second, ())):
                    if normal(u) in (normal(v), normal(-v)):
                        yield a <= b

    yield "Hölder's inequality for its norms", hoelder()
    yield "its norms are the p-norms of vectors", ordered()


def _projections(parts: Parts, own: Parts) -> Iterator[_Law]:
    distances = (summands(part.args[0]) for part in own if part.op == "norm")
    ends = list(dict.fromkeys(pair[1][1] for pair in distances if len(pair) == 2))
    for head, arguments in parts.calls():
        image, source = head(*arguments), arguments[-1]
        if re.match("Pi(_|$)|[Pp]roj", name_of(head)) and image.sort == source.sort == VEC:
            for end in ends[:_MAX_POINTS]:
                words = f"{head.data} projects onto a convex set that holds {to_text(end)}"
                yield words, [norm(image - end) <= norm(source - end)]


def _minimisers(problem: Problem, parts: Parts) -> Iterator[_Law]:
    found = [(head, *arguments) for head, arguments in parts.calls() if name_of(head) == "argmin"]
    for (head, f, within), (other, g, too) in combinations(found[:3], 2):
        if (head, within) == (other, too):
            x, y = (fresh(name, f.sort.parts[0], [f, g]) for name in "xy")
            alike = forall([x, y], all_of(implies(f(x) <= f(y), g(x) <= g(y)), implies(g(x) <= g(y), f(x) <= f(y))))
            yield "ties between minimisers are broken alike", [implies(alike, eq(head(f, within), head(g, within)))]


def _averages(problem: Problem, parts: Parts) -> Iterator[_Law]:
    yield "the tower rule", _towers(problem)
    yield "the expectations of its vectors exist", (law for part in parts for law in _of_vectors(part))
    if problem.symbols.usage.has_independence:
        yield "the factors are independent", (law for part in parts for law in _of_factors(part))


def _towers(problem: Problem) -> Iterator[Term]:
    def plain(node: Node) -> Node:
        if node.op == "expect" and node.text:
            return node.args[0]
        if node.op in ("add", "neg", "sum") or (node.op in ("mul", "div") and _are_linear(node)):
            return node._replace(args=tuple(map(plain, node.args)))
        return node

    for node in walk(problem.node):
        if node.op == "expect" and (body := plain(node.args[0])) != node.args[0]:
            yield problem.term_of(relation(node, "=", node._replace(args=(body, *node.args[1:]))))


def _are_linear(factors: Node) -> bool:
    random = [arg for arg in factors.args if any(part.op == "expect" for part in walk(arg))]
    return len(random) == 1 and (factors.op == "mul" or random[0] is factors.args[0])


def _of_vectors(term: Term) -> Iterator[Term]:
    """Linearity: of the mean of a sum of vectors, and of the mean of an inner product with a fixed one."""
    head, arguments = applied(term)
    is_mean = name_of(head) == "⟦E⟧" and len(arguments) == 1 and term.sort == VEC
    if not is_mean and term.op != "integ":
        return
    outcome, body = opened(arguments[0] if is_mean else term.args[0])

    def mean(vector: Term) -> Term:
        of = lam(outcome, vector)
        return var("⟦E⟧", function(of.sort, VEC))(of) if outcome in vector.free else vector

    if is_mean:
        terms = [(product_of(factors), vector) for factors, vector in summands(body)]
        if all(outcome not in weight.free for weight, _ in terms) and terms != [(build.ONE, body)]:
            yield eq(term, total(weight * mean(vector) for weight, vector in terms))
        return
    for part in Parts(normal(body)):
        if part.op == "inner" and sum(outcome in arg.free for arg in part.args) == 1:
            yield eq(integ(outcome, part), inner(*map(mean, part.args)))


def _of_factors(term: Term) -> Iterator[Term]:
    head, arguments = applied(term)
    if term.op == "mul":
        means = [arg.args[0] for arg in term.args if arg.op == "integ"]
        if len(means) > 1 and len({mean.sort.parts[0] for mean in means}) == 1:
            outcome, _ = opened(means[0], means)
            together = integ(outcome, product_of(mean(outcome) for mean in means))
            yield eq(product_of(integ(outcome, mean(outcome)) for mean in means), together)
    elif name_of(head) == "product" and len(arguments) == 3:
        index, factor = opened(arguments[0])
        if factor.op == "real" and factor.args[0].op == "integ":
            outcome, body = opened(factor.args[0].args[0])
            body = real(body) if body.sort == EXT else body
            if body.op == "exp":
                yield eq(term, integ(outcome, build.exp(ranged("sum", body.args[0], index, *arguments[1:]))))
            else:
                yield eq(term, integ(outcome, head(lam(index, body), *arguments[1:])))
