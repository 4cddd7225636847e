"""The ranges that a formula's own writing suggests: its denominators, logarithms and roots have values, a bracket such
as `1 - γ` is positive, a sum is not empty, and a divergence is between distributions. A model keeps to them where it
can, so that a step fails only at a point that its author would accept.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from stabproof.checking.findings.atoms import is_plain, outermost
from stabproof.provers.numerics.finite.clauses import Statement, spine
from stabproof.provers.numerics.shapes import ENTROPIES
from stabproof.terms.build import TRUE, ZERO, any_of, conjuncts, eq, rational
from stabproof.terms.sorts import INT, REAL, is_number
from stabproof.terms.substitution import opened, subterms
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import DISTRIBUTION, DIVERGENCES, OUTCOME

NEEDED, USUAL, LIKELY = 16, 4, 1  # how much it matters that one is met
_OF_LAWS = (*DIVERGENCES, "relative_entropy({}, {})", "total_variation({}, {})")


@lru_cache(maxsize=20_000)
def ranges(term: Term, bound: tuple[Term, ...] = ()) -> tuple[tuple[Statement, int], ...]:
    if not term.free:
        return ()
    if term.op == "lam":
        x, body = opened(term, bound)
        return ranges(body, (*bound, x))
    own = [
        (Statement(tuple(x for x in (*bound, OUTCOME) if x in formula.free), TRUE, formula), weight)
        for formula, weight in _suggested(term)
        if formula.free - set(bound) and all(_is_simple(atom) for atom in outermost(formula))
    ]
    own += [
        (Statement(tuple(x for x in bound if x in law.free), TRUE, DISTRIBUTION(law)), NEEDED)
        for law in (term.args if term.op == "call" and term.data[0].name in _OF_LAWS else ())
        if spine(law)[0].op == "var"
    ]
    own += [
        (
            Statement(
                tuple(x for x in (*bound, OUTCOME) if x in value.free),
                TRUE,
                any_of(*(eq(value, at + k) for k in (0, 1))),
            ),
            LIKELY,
        )
        for value, at in _discrete(term)
    ]
    return tuple(dict.fromkeys([*(each for arg in term.args for each in ranges(arg, bound)), *own]))


def _discrete(term: Term) -> Iterator[tuple[Term, Term]]:
    """The random symbols whose entropy it takes, or the chance of a value, each with one value that it is to have."""
    name = term.data[0].name if term.op == "call" else ""
    if name.startswith(ENTROPIES):
        found = [(part, ZERO) for arg in term.args for part in subterms(arg(OUTCOME)) if part.op == "apply"]
    else:
        events = conjuncts(term.args[0](OUTCOME)) if name == "Pr" else ()
        found = [(each.args[0], each.args[1]) for each in events if each.op == "eq" and each.args[1].op == "var"]
    yield from (
        (value, at) for value, at in found if is_plain(value) and is_number(value.sort) and OUTCOME in value.free
    )


def dimension(*sides: Term) -> Iterator[Statement]:
    """Beside an identity matrix of no stated size, d is its size."""
    parts = list(subterms(*sides))
    for identity in [part for part in parts if part.op == "identity" and not part.free][:1]:
        letters = (part for part in parts if part.op == "var" and part.data == "d" and is_number(part.sort))
        yield from (Statement((), TRUE, eq(letter, identity.args[0])) for letter in letters)


def limits_in_order(side: Term) -> Iterator[Statement]:
    """No sum runs backwards, though it may be empty."""
    for part in subterms(side):
        if part.op == "sum" and all(end.sort == INT and end.free and not end.loose for end in part.args[1:]):
            yield Statement((), TRUE, part.args[1] <= part.args[2] + 1)


def _is_simple(atom: Term) -> bool:
    return is_number(atom.sort) and (is_plain(atom) or atom.op == "norm" or spine(atom)[0].op == "var")


def _suggested(term: Term) -> Iterator[tuple[Term, int]]:
    op, args = term.op, term.args
    if op in ("log", "sqrt", "Gamma") or (op == "pow" and args[1].sort == REAL and rational(args[1]) is None):
        yield from ((part > 0, NEEDED) for part in _differences(args[0]))
    if op == "log" and not list(_differences(args[0])):
        yield args[0] > 1, LIKELY
    if op == "mul":
        yield from ((part > 0, LIKELY) for part in _differences(term))
    if op == "div":
        yield from ((part > 0, USUAL) for part in _differences(args[1]))
    if op == "add" and len(args) == 2 and args[0].op == "num" and args[1].op == "neg" and is_number(term.sort):
        yield term > 0, USUAL
    if op == "matpow" or (op == "pow" and args[1].sort == INT and args[1].op == "add"):
        yield args[1] >= 0, USUAL
    if op in ("sum", "prod", "integral") and all(end.sort in (INT, REAL) for end in args[1:]):
        yield args[1] <= args[2], USUAL


def _differences(term: Term) -> Iterator[Term]:
    """Its factors that could be negative though every symbol is positive."""
    if term.op in ("mul", "div", "pow", "sqrt"):
        for arg in term.args[: 1 if term.op == "pow" else None]:
            yield from _differences(arg)
    elif term.op == "add" and is_number(term.sort):
        if any(arg.op == "neg" for arg in term.args):
            yield term


@lru_cache(maxsize=20_000)
def either_sign(term: Term) -> frozenset[Term]:
    """The variables that it shows may be negative, by putting them between bars."""
    inside = [spine(atom)[0] for atom in outermost(term.args[0])] if term.op == "abs" else []
    is_bare = term.op == "abs" and term.args[0].op != "add"
    return frozenset(inside * is_bare).union(*map(either_sign, term.args))
