"""The shapes that a family of witnesses may have, and what the hypotheses say of each variable's form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from stabproof.terms.build import conjuncts, rational
from stabproof.terms.sorts import BOOL, INT, MAT, OMEGA, REAL, VEC, Sort, function, space
from stabproof.terms.substitution import opened, operations, subterms
from stabproof.terms.tree import Term, lam, spaces_of

INFORMATION = space("Information")  # its points label the blocks of a σ-algebra
SET = function(INT, BOOL)
ENTROPIES = ("entropy(", "mutual_information(")
_MOST_SHAPES = 12
_INDEPENDENCE = ("independent({}, {})", "independent({}, {}, {})")


class Shape(NamedTuple):
    dimension: int = 1
    weights: tuple[int, ...] = (1, 1)  # of the points of each finite space; those of OMEGA are scaled to add up to 1
    style: str = "constant"  # of each function on an infinite domain; "bound" is what a hypothesis bounds it by
    size: int = 0  # if not 0, the value of each upper limit and the number of members of a set
    blocks: int = 2  # of a σ-algebra
    coins: bool = False  # whether each outcome is some fair tosses, of which independent variables see one each


def arguments(sort: Sort) -> list[Sort]:
    return [sort.parts[0], *arguments(sort.parts[1])] if sort.kind == "function" else []


def result_of(sort: Sort) -> Sort:
    return result_of(sort.parts[1]) if sort.kind == "function" else sort


def shapes(variables: Sequence[Term], formulas: Sequence[Term]) -> list[Shape]:
    """The shapes worth trying, the simplest first."""
    if all(x.sort in (INT, REAL) for x in variables) and operations(*formulas).isdisjoint(("lam", "dim", "basis")):
        return [Shape()]
    used, spaces = operations(*formulas), spaces_of(*variables, *formulas)
    dimensions = _dimensions(variables, formulas)
    weights = [(1, 1), (1, 1, 1)] if spaces else [(1, 1)]
    if OMEGA in spaces:
        weights += [(1, 3), (1, 9), (1, 1, 1, 1), (1, 99), (1, 8, 1), (1, 9999)]
    sources = {sort for x in variables for sort in arguments(x.sort)}
    styles = ["constant"]
    if sources & {INT, REAL, VEC}:
        styles += ["affine", "table" if INT in sources else "corner", "quadratic", "geometric", "cubic"]
    if bounds(formulas[:-1]):
        styles.insert(1, "bound")
    blocks = [2, 1] if INFORMATION in spaces else [2]
    has_sets = any(x.sort == SET for x in variables)
    free = [] if has_sets else _ranked(dimensions, weights, styles, [0], blocks)
    if not (has_sets or limits(formulas) or INT in sources):
        return free
    tossed = [
        Shape(size if "dim" in used else 1, (1,) * 2**size, "table", size, coins=True)
        for size in (2, 3)
        if not used.isdisjoint(_INDEPENDENCE)
    ]
    sized = _ranked(dimensions, weights, ["table"], [1] if tossed else [2, 1, 3], blocks) if INT in sources else []
    rare = [Shape(1, weight, "table", 1) for weight in ((1, 9), (1, 99)) if tossed]
    first = [*free[:1], *sized[:1], *free[1:3], *sized[1:3], *tossed[:1], *rare, *tossed[1:]]
    first += [Shape(1, (1, 1), "grid", 2)] * (has_sets and REAL in sources)
    return list(dict.fromkeys([*first, *free[3:], *sized[3:]]))


def is_built_in(hypothesis: Term, shape: Shape) -> bool:
    """Whether a family of this shape is made so as to meet it, and a search need not test it."""
    name = hypothesis.data[0].name if hypothesis.op == "call" else ""
    return (shape.coins and name in _INDEPENDENCE) or (name == "psd({})" and hypothesis.args[0].op == "var")


def _ranked(*options: Sequence[object]) -> list[Shape]:
    places = sorted(product(*(range(len(each)) for each in options)), key=sum)[:_MOST_SHAPES]
    return [Shape(*(each[k] for each, k in zip(options, place, strict=True))) for place in places]  # type: ignore[arg-type]


def _dimensions(variables: Sequence[Term], formulas: Sequence[Term]) -> list[int]:
    used = operations(*formulas)
    has_vectors = not used.isdisjoint(("inner", "norm", "dim", "basis")) or any(x.sort == VEC for x in variables)
    stated = [
        int(size)
        for part in subterms(*formulas)
        if part.op in ("eq", "le", "basis") and any(arg.op == "dim" or part.op == "basis" for arg in part.args)
        for arg in part.args
        if (size := rational(arg)) and 3 < size <= 12
    ]
    tables = [part for part in subterms(*formulas) if part.op == "call" and part.data[0].name.startswith("[")]
    if any(table.args[0].sort == MAT for table in tables):  # blocks fail to commute only if each has two rows
        return [4, 2, *stated]
    if tables:  # a vector or a matrix that is written out needs room
        return [max(int(bound.args[0].data) for table in tables for bound in table.data[0].domain.args), *stated]
    is_wide = any(result_of(x.sort) == MAT for x in variables)
    return [1, 2, 3, *stated] if is_wide or "dim" in used or (has_vectors and "Normal" not in used) else [1]


def limits(formulas: Sequence[Term]) -> frozenset[Term]:
    """The integer variables that say how far a sum, a product or a quantifier runs."""
    return frozenset(x for formula in formulas for end in _ends(formula) for x in end.free if x.sort == INT)


def _ends(term: Term) -> Iterator[Term]:
    if term.op in ("sum", "prod"):
        yield term.args[2]
    elif term.op == "le" and term.args[0].op == "bound" and term.args[0].sort == INT:
        yield term.args[1]
    for arg in term.args:
        if arg.free:
            yield from _ends(arg)


def bounds(formulas: Sequence[Term]) -> dict[Term, Term]:
    """For each function that a formula bounds or defines at all its arguments, the function that it then may be."""
    found: dict[Term, Term] = {}
    pending: list[tuple[Term, tuple[Term, ...]]] = [(formula, ()) for formula in reversed(formulas)]
    while pending:
        formula, generic = pending.pop()
        op, args = formula.op, formula.args
        if op == "forall":
            x, body = opened(args[0], generic)
            pending.append((body, (*generic, x)))
        elif op in ("and", "implies"):
            pending += [(part, generic) for part in args[op == "implies" :]]
        elif op in ("le", "eq") and generic:
            for head, value in (args, args[::-1]):
                while head.op == "apply" and head.args[1] in generic:
                    head, value = head.args[0], lam(head.args[1], value)
                is_closed = value.free and value.free.isdisjoint((head, *generic)) and not spaces_of(value)
                if head.op == "var" and head not in generic and (is_closed or (op == "eq" and not value.free)):
                    found.setdefault(head, value)
    return found


class Form(NamedTuple):
    """Of a matrix or a vector, or of each member of a family of them."""

    symmetric: bool = False
    definite: bool = False
    sizes: tuple[Term, ...] = ()
    is_a_bit: bool = False  # as a variable had better be whose entropy is taken


def forms(formulas: Sequence[Term]) -> dict[Term, Form]:
    calls = (part for part in subterms(*formulas) if part.op == "call" and part.data[0].name.startswith(ENTROPIES))
    found = {x: Form(is_a_bit=True) for call in calls for x in call.free if OMEGA in arguments(x.sort)}
    pending = list(formulas)
    while pending:
        formula = pending.pop()
        op, args = formula.op, formula.args
        word = formula.data[0].name.partition("({")[0] if op == "call" else ""
        if op in ("and", "forall", "implies"):
            pending += conjuncts(formula) if op == "and" else [opened(args[0])[1]] if op == "forall" else args[1:]
        elif word in ("psd", "pd", "shape", "length") or (op == "eq" and args[0].op == "transpose"):
            subject = args[-1] if op == "eq" else args[0]
            while subject.op == "apply":
                subject = subject.args[0]
            old, sizes = found.get(subject, Form()), () if op == "eq" else args[1:] * (2 if word == "pd" else 1)
            found[subject] = Form(
                old.symmetric or op == "eq", old.definite or word in ("psd", "pd"), old.sizes or sizes
            )
    return found
