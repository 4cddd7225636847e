"""The order in which certificates are sought: the short ones that a reader can follow, then cases, then large ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.algebra.vectors import squared_bounds
from stabproof.provers.context import Context
from stabproof.provers.instances import relevant
from stabproof.provers.methods import Method
from stabproof.provers.squares.constraints import Reduction, reductions
from stabproof.provers.squares.matrices import without_floats
from stabproof.provers.squares.multipliers import blocks_of, parameters_of, proof_from, without_scales
from stabproof.provers.squares.ordering import by_ordering
from stabproof.provers.squares.systems import System, system_of
from stabproof.provers.steps import PATIENCE, attempt, first, in_cases, outermost, required, rewritten
from stabproof.provers.tactics import assume, normal, normalized
from stabproof.terms.build import eq, negation
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import operations, substitute
from stabproof.terms.tree import Term

_Method = Callable[[System, Context], Theorem | None]
# Numbers of unknowns: for exact arithmetic alone, and for the solver at once and in the end.
_TINY, _SMALL, _LARGE = 80, 400, 4_000
_SEVERAL = 2
_LEVELS = range(5)
_ALGEBRAIC = frozenset(("var", "apply", "sqrt", "pow", "norm", "abs", "integ", "real"))
_CALCULUS = frozenset(("sum", "integral", "sup", "inf", "log", "exp"))


def by_squares_early(goal: Term, context: Context) -> Theorem | None:
    """For the claims on which routine provers mostly lose time: cyclic ones, and those with facts on inner products."""
    if context.depth > 1 or gap_of(goal) is None:
        return None
    gaps = (gap_of(formula) for formula in context.formulas)
    crossed = sum(any(atom.term.op == "inner" for monomial in gap or () for atom, _ in monomial) for gap in gaps)
    return by_squares(goal, context) if crossed >= _SEVERAL or is_cyclic(goal) else None


def is_cyclic(goal: Term) -> bool:
    """Whether it has three or more variables, and stays the same when each takes the place of the next."""
    names = sorted(goal.free, key=repr)
    if len(names) < 3 or any(name.sort != REAL for name in names):
        return False
    return normal(substitute(goal, dict(zip(names, [*names[1:], names[0]], strict=True)))) == normal(goal)


def by_squares(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt") or not (gap := gap_of(goal)):
        return None
    corners = [atom.term for monomial in gap for atom, _ in monomial if atom.term.op in ("max", "min")]
    if corners:
        return _by_corner(corners[0], goal, context)
    facts = relevant(goal, context)
    system = system_of(goal, [*facts, *squared_bounds(goal, facts, context)], context)
    if system.gap == 0 or not (system.vectors or parameters_of(system)):
        return None
    # Where calculus may well do better, only a short look is taken.
    own = [term for term, degree in zip(system.terms, system.gap.degrees(), strict=True) if degree > 0]
    is_plain = all(term.op in ("var", "apply") for term in own) or bool(system.vectors)
    if not is_plain and not (operations(goal).isdisjoint(_CALCULUS) and {term.op for term in own} <= _ALGEBRAIC):
        return attempt(by_plain_squares, system, context)
    return first(_plans(system, is_plain), context.without(Method.SQUARES))


def _plans(system: System, at_length: bool) -> Iterator[Callable[[Context], Theorem | None]]:
    reduced = list(reductions(system))[:3]

    def each_form(method: _Method) -> Iterator[Callable[[Context], Theorem | None]]:
        yield from (partial(_through, method, each) for each in reduced)
        yield partial(method, system)

    yield partial(by_plain_squares, system)
    yield from each_form(partial(_by_solver, range(_SMALL), range(2)))
    if at_length:
        yield from each_form(by_ordering)
        for level in _LEVELS:
            yield from each_form(partial(_by_solver, range(_SMALL * (level < 2), _LARGE), [level]))


def _through(method: _Method, reduction: Reduction, context: Context) -> Theorem:
    return reduction.restore(required(method(reduction.system, context)), context)


def by_plain_squares(system: System, context: Context) -> Theorem | None:
    """A small certificate that needs no solver."""
    system = without_scales(system)
    for level in range(2):
        blocks = blocks_of(system, level, _TINY)
        if any(block.of_goal for block in blocks) and (squares := without_floats(blocks)) is not None:
            return proof_from(system, squares, context)
    return None


def _by_solver(sizes: range, levels: Sequence[int], system: System, context: Context) -> Theorem | None:
    system = without_scales(system)
    for level in levels:
        if sizes.start and attempt(blocks_of, system, level, sizes.start - 1) is not None:
            continue  # it was tried among the small ones
        blocks = blocks_of(system, level, sizes.stop - 1)
        if not any(block.of_goal for block in blocks):
            continue
        # The solver can't be stopped, and its time grows with the sixth power of a block's size.
        if sum(len(block.basis) ** 6 for block in blocks) > 3e8 * context.remaining:
            return None
        with context.clock.paused():
            from stabproof.provers.squares.semidefinite import with_floats

        squares = with_floats(blocks, context)
        if squares is not None and (proof := attempt(proof_from, system, squares, context)) is not None:
            return proof
    return None


def _by_corner(corner: Term, goal: Term, context: Context) -> Theorem | None:
    """A `max` or `min` of two terms, in each of its cases."""
    written = [part for part in outermost(goal, corner.op) if len(part.args) == 2]
    if not written:
        return None
    a, b = written[0].args
    condition = b <= a if corner.op == "max" else a <= b

    def case(value: Term, reason: Term, goal: Term, context: Context) -> Theorem:
        equation = smt(eq(written[0], value), "linear", PATIENCE, assume(reason))
        return rewritten(goal, [equation], context.knowing(normalized(assume(reason))), by_squares)

    return in_cases(condition, goal, context, partial(case, a, condition), partial(case, b, negation(condition)))
