"""Finding values for a statement's variables, so that its parts become terms at hand.

Matching is up to algebra: a part that is linear in its one unknown is solved for it, and an unknown function
applied to a bound variable matches any term. A beam search over all the parts prefers values that match the most.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, permutations
from typing import NamedTuple, TypeAlias

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.theorem import Rejected
from stabproof.provers.tactics import normal
from stabproof.terms.build import TRUE, product_of, rational
from stabproof.terms.signature import CONNECTIVES, RELATIONS
from stabproof.terms.sorts import INT, OMEGA, REAL, VEC, SortError, within
from stabproof.terms.substitution import fresh, replace, substitute, subterms
from stabproof.terms.tree import Term, lam

Binding: TypeAlias = dict[Term, Term]
ARITHMETIC = frozenset({"add", "mul", "neg", "div"})
_UNORDERED = frozenset({"add", "mul", "min", "max", "inner", "eq", "and", "or"})


class Found(NamedTuple):
    values: Binding
    score: float
    anchored: bool  # whether a part matched something in the goal


def head(term: Term) -> str:
    return f"call {term.data[0].name}" if term.op == "call" else term.op


@lru_cache(maxsize=20_000)
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def is_structure(term: Term) -> bool:
    """Whether the top operation is one that algebra or logic sees through."""
    if term.op == "pow":
        exponent = rational(term.args[1])
        return exponent is not None and exponent.denominator == 1
    return term.op in ARITHMETIC | RELATIONS | CONNECTIVES | {"provided", "num"}


def summands(term: Term) -> list[Term]:
    """The terms of a sum, however it is bracketed. Any other term is its own."""
    return _flat(term) if term.op == "add" else [term]


def triggers(formula: Term, unknowns: frozenset[Term]) -> list[Term]:
    """The parts of a formula that hold unknowns and that algebra leaves standing, the longest first."""
    parts = (part for part in subterms(formula) if part.args and part.free & unknowns and not is_structure(part))
    return sorted((part for part in parts if part.op != "lam"), key=size, reverse=True)


class Pool:
    """The terms at hand, each with a weight: 2 in the goal, and 1 elsewhere."""

    def __init__(self, goal: Iterable[Term], others: Iterable[Term] = ()) -> None:
        self.by_head: dict[str, dict[Term, int]] = {}
        self._normal: dict[str, dict[Term, int]] = {}
        for weight, terms in ((2, goal), (1, others)):
            for part in subterms(*terms):
                self.by_head.setdefault(head(part), {}).setdefault(part, weight)

    def may_match(self, pattern: Term, unknowns: frozenset[Term]) -> bool:
        """Whether the pattern's top operation, and each function that it names, is at hand."""
        names = self.by_head.get("var", {})
        functions = (name for name in pattern.free if name.sort.kind == "function" and name not in unknowns)
        return head(pattern) in self.by_head and all(name in names for name in functions)

    def weight(self, term: Term) -> int:
        """That of a term at hand that equals this one up to algebra, or 0."""
        name = head(term)
        if name not in self._normal:
            self._normal[name] = {normal(part): weight for part, weight in reversed(self.by_head.get(name, {}).items())}
        return self._normal[name].get(normal(term), 0)


def search(patterns: Sequence[Term], unknowns: frozenset[Term], pool: Pool, width: int = 24) -> list[Found]:
    """The best values for the unknowns, some perhaps partial. Each pattern is matched if it can be, in order."""
    beam = [Found({}, 0, False)]
    for pattern in (each for each in patterns if pool.may_match(each, unknowns)):
        grown: dict[frozenset[tuple[Term, Term]], Found] = {}
        for state in beam:
            for found in (state, *_extensions(state, pattern, unknowns, pool)):
                key = frozenset((name, normal(value)) for name, value in found.values.items())
                if key not in grown or grown[key].score < found.score:
                    grown[key] = found
        ranked = sorted(grown.values(), key=lambda found: -found.score)
        # The empty binding stays, so that a later pattern can start afresh.
        beam = ranked[:width] + [found for found in ranked[width:] if not found.values]
    return beam


def _extensions(state: Found, pattern: Term, unknowns: frozenset[Term], pool: Pool) -> Iterator[Found]:
    worth, own = size(pattern), pattern.free & unknowns
    known = frozenset(item for item in state.values.items() if item[0] in own)
    if len(known) == len(own):
        if weight := pool.weight(_at(pattern, known)):
            yield Found(state.values, state.score + weight * worth, state.anchored or weight == 2)
        return
    for term, weight in islice(pool.by_head.get(head(pattern), {}).items(), 60):
        for values in _matches(pattern, term, own, known):
            yield Found(state.values | values, state.score + weight * worth, state.anchored or weight == 2)


@lru_cache(maxsize=20_000)
def _at(pattern: Term, values: frozenset[tuple[Term, Term]]) -> Term:
    return substitute(pattern, dict(values))


@lru_cache(maxsize=50_000)
def _matches(
    pattern: Term, term: Term, unknowns: frozenset[Term], known: frozenset[tuple[Term, Term]]
) -> list[Binding]:
    return list(islice(match(pattern, term, unknowns, dict(known)), 4))


def match(
    pattern: Term, term: Term, unknowns: frozenset[Term], values: Binding, bound: tuple[Term, ...] = ()
) -> Iterator[Binding]:
    """Each extension of the values that makes the pattern the term. No value may use the `bound` variables."""
    if pattern.sort != term.sort and not (within(term.sort, pattern.sort) or within(pattern.sort, term.sort)):
        return
    own = pattern.free & unknowns
    open_ = own - values.keys()
    if not open_:
        whole = _at(pattern, frozenset((name, values[name]) for name in own)) if own else pattern
        if whole == term or normal(whole) == normal(term):
            yield values
    elif pattern.op == "var":
        if within(term.sort, pattern.sort) and term.free.isdisjoint(bound):
            yield {**values, pattern: term}
    elif "provided" in (pattern.op, term.op):
        pattern, term = (each.args[0] if each.op == "provided" else each for each in (pattern, term))
        yield from match(pattern, term, unknowns, values, bound)
    elif pattern.op == "lam":
        if term.sort.kind == "function" and term.sort.parts[0] == pattern.data:
            variable = fresh(term.hint or pattern.hint or "x", pattern.data, [pattern, term, *bound, *values.values()])
            yield from match(pattern(variable), term(variable), unknowns, values, (*bound, variable))
    elif pattern.op == "apply" and pattern.args[1] in bound and function_of(pattern) in open_:
        yield from match(pattern.args[0], _abstracted(pattern.args[1], term), unknowns, values, bound)
    elif pattern.op == "apply" and pattern.args[0] in open_ and _is_drawn(pattern.args[1]):
        for drawn in islice(filter(_is_drawn, subterms(term)), 1):  # f(X), where X is all that is random
            k = fresh("k", INT, [term, *bound])
            for found in match(pattern.args[1], drawn, unknowns, values, bound):
                yield from match(pattern.args[0], _abstracted(k, replace(term, {drawn: k})), unknowns, found, bound)
    elif pattern.op == "ite" and term.op != "ite" and bound and function_of(pattern.args[0]) in open_:
        for found in match(pattern.args[0], TRUE, unknowns, values, bound):  # a sum over a whole range
            yield from match(pattern.args[1], term, unknowns, found, bound)
    else:
        matched = False
        for found in _alike(pattern, term, unknowns, values, bound):
            matched = True
            yield found
        if (
            not matched
            and len(open_) == 1
            and pattern.op in ARITHMETIC
            and (value := _solved(substitute(pattern, values), term, *open_)) is not None
        ):
            yield from match(next(iter(open_)), value, unknowns, values, bound)


def function_of(term: Term) -> Term:
    return function_of(term.args[0]) if term.op == "apply" else term


def _is_drawn(term: Term) -> bool:
    return term.op == "apply" and term.sort == INT and term.args[1].sort == OMEGA


def _abstracted(variable: Term, body: Term) -> Term:
    if body.op == "apply" and body.args[1] == variable and variable not in body.args[0].free:
        if body.args[0].sort.parts[0] == variable.sort:
            return body.args[0]
    return lam(variable, body)


def _flat(term: Term) -> list[Term]:
    if term.op not in ("add", "mul"):
        return list(term.args)
    return [part for arg in term.args for part in (_flat(arg) if arg.op == term.op else [arg])]


def _alike(
    pattern: Term, term: Term, unknowns: frozenset[Term], values: Binding, bound: tuple[Term, ...]
) -> Iterator[Binding]:
    if bound and pattern.op == "mul" and len(_flat(pattern)) == 2 and function_of(pattern.args[0]) in unknowns:
        if term.op == "div" or (term.op == "mul" and len(_flat(term)) > 2):
            yield from _weighted(pattern, term, unknowns, values, bound)
    if head(pattern) != head(term):
        return
    ours, theirs = (pattern.args, term.args) if len(pattern.args) == len(term.args) else (_flat(pattern), _flat(term))
    if len(ours) != len(theirs):
        return

    def each(pairs: list[tuple[Term, Term]], so_far: Binding) -> Iterator[Binding]:
        if not pairs:
            yield so_far
            return
        # The part with the fewest unknowns goes first: it may settle those of the others.
        first = min(pairs, key=lambda pair: len((pair[0].free & unknowns) - so_far.keys()))
        rest = [pair for pair in pairs if pair is not first]
        for found in match(*first, unknowns, so_far, bound):
            yield from each(rest, found)

    if pattern.op in ("norm", "abs") and theirs[0].op == "add" and len(parts := theirs[0].args) == 2:
        if parts[1].op == "neg":
            yield from each([(ours[0], theirs[0])], values)
            theirs = [parts[1].args[0] - parts[0]]
    for order in permutations(theirs) if pattern.op in _UNORDERED and len(theirs) <= 4 else [tuple(theirs)]:
        yield from each(list(zip(ours, order, strict=True)), values)


def _weighted(
    pattern: Term, term: Term, unknowns: frozenset[Term], values: Binding, bound: tuple[Term, ...]
) -> Iterator[Binding]:
    """In a summand w(k)*g, the unknown weight takes all the factors but the one that is g."""
    top, below = (term.args[0], [1 / term.args[1]]) if term.op == "div" else (term, [])
    factors = [*(_flat(top) if top.op == "mul" else [top]), *below]
    for place in reversed(range(len(factors))):
        weight = product_of([*factors[:place], *factors[place + 1 :]])
        for found in match(pattern.args[1], factors[place], unknowns, values, bound):
            yield from match(pattern.args[0], weight, unknowns, found, bound)


def _solved(pattern: Term, term: Term, unknown: Term) -> Term | None:
    """The unknown, where the pattern is a multiple of it plus known terms."""
    if unknown.sort not in (INT, REAL, VEC):
        return None
    try:
        expanded, target = polynomial(pattern), polynomial(term)
        holding = [monomial for monomial in expanded if any(unknown in base.term.free for base, _ in monomial)]
        if len(holding) != 1 or [(base.term, n) for base, n in holding[0] if unknown in base.term.free] != [
            (unknown, 1)
        ]:
            return None
        (monomial,) = holding
        rest = poly.add([target, {each: -times for each, times in expanded.items() if each != monomial}])
        others = {base: n for base, n in monomial if base.term != unknown}
        quotient = {}
        for each, times in rest.items():
            exponents = dict(each)
            if any(exponents.get(base, 0) < n for base, n in others.items()):
                return None
            left = ((base, n - others.get(base, 0)) for base, n in each)
            quotient[tuple(item for item in left if item[1])] = times / expanded[monomial]
        return poly.as_term(quotient, unknown.sort)
    except (Rejected, SortError):
        return None
