"""What holds throughout a box: bisection, Taylor forms with an interval remainder, and quadrature by the same forms.

A Taylor form is used only where each operation is seen to be smooth on the whole closed box.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from math import factorial, prod
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import arb, arb_series, ctx, fmpq

from stabproof.kernel import intervals
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.intervals import INF, MINUS_INF, PLUS_OO, REALS, ZERO, Interval, below, between, exactly, meet
from stabproof.kernel.tails import tail
from stabproof.kernel.theorem import Rejected
from stabproof.terms.build import conjuncts
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, num

if TYPE_CHECKING:
    from stabproof.kernel.evaluation import Scope

Box: TypeAlias = dict[Term, Interval]
_ORDER = 8


def bounds(scope: Scope, premises: Sequence[Term], variables: frozenset[Term]) -> Box:
    """The range that the premises give to each term that they compare with something free of the variables."""
    found: Box = {}
    for premise in (part for each in premises for part in conjuncts(each) if part.op in ("le", "lt", "eq")):
        for place, (term, other) in enumerate((premise.args, premise.args[::-1])):
            if term.free & variables and not other.free & variables and (value := scope.real(other)):
                strict = premise.op == "lt"
                sides = Interval(MINUS_INF, value.high, True, strict), Interval(value.low, INF, strict, True)
                found[term] = meet(found.get(term, REALS), value if premise.op == "eq" else sides[place])
    return found


def _tidied(span: Interval, whole: bool) -> Interval | None:
    """A range with rational or infinite ends, which for an integer are integers. None if it is seen to be empty."""
    low, high = (end if type(end) is fmpq else _rational(end, far) for end, far in zip(span[:2], REALS, strict=False))
    span = Interval(low, high, span.open_low or low is MINUS_INF, span.open_high or high is INF)
    if whole and low is not MINUS_INF:
        span = span._replace(low=fmpq(low.floor() + 1 if span.open_low else low.ceil()), open_low=False)
    if whole and high is not INF:
        span = span._replace(high=fmpq(high.ceil() - 1 if span.open_high else high.floor()), open_high=False)
    return None if below(span, span) else span


def _rational(end: arb, otherwise: Any) -> Any:
    return end.fmpq() if end.is_finite() and abs(end.man_exp()[1]) < 10_000 else otherwise


def _cut(span: Interval) -> fmpq:
    """Where to split, strictly inside a range: at 0, in the middle, or by size where the ends are far apart."""
    if span.low < 0:
        return fmpq(0) if span.high > 0 else -_cut(Interval(-span.high, -span.low))
    far = 8 * span.low + 1
    return fmpq(far if span.high > 4 * far else (span.low + span.high) / 2)


def always(scope: Scope, formula: Term, variables: Sequence[Term]) -> bool | None:
    """Whether the formula holds for all values of these real and integer variables. False needs an exact point."""
    premises, goal = [], formula
    while goal.op == "implies":
        premises.append(goal.args[0])
        goal = goal.args[1]
    limits = bounds(scope, premises, frozenset(variables))
    spans = {variable: _tidied(limits.pop(variable, REALS), variable.sort == INT) for variable in variables}
    if None in spans.values():
        return True
    pending = [({variable: span for variable, span in spans.items() if span}, 0)]
    while pending:
        box, depth = pending.pop()
        if scope.within(box, limits, sharp=True).truth(formula):
            continue
        cuts = {x: fmpq(_cut(span).floor()) if x.sort == INT else _cut(span) for x, span in box.items()}
        if scope.within({x: exactly(cut) for x, cut in cuts.items()}).truth(formula) is False:
            return False
        axes = [x for x, span in box.items() if span.exact is None]
        if not axes or depth >= 48 * len(axes) or scope.spent:
            return None
        x = axes[depth % len(axes)]
        span, cut = box[x], cuts[x]
        upper = span._replace(low=cut + 1 if x.sort == INT else cut, open_low=False)
        pending += [({**box, x: part}, depth + 1) for part in (upper, span._replace(high=cut, open_high=False))]
    return True


class _Rough(Exception):
    """A term is not seen to be smooth."""


def _positive(series: Any) -> Any:
    if not series[0] > 0:
        raise _Rough
    return series


def _size(series: Any) -> Any:
    return -series if series[0] < 0 else _positive(series)


def _inverse(series: Any) -> Any:
    return -(-series).inv() if series[0] < 0 else _positive(series).inv()


def _larger(a: Any, b: Any) -> Any:
    _size(a - b)
    return a if (a - b)[0] > 0 else b


def _polygamma(order: int, x: Any) -> Any:
    step = arb_series([0, *_positive(x).coeffs()[1:]], prec=x.prec)
    terms = [intervals.polygamma(order + k, x[0]) / factorial(k) for k in reversed(range(x.prec))]
    return reduce(lambda total, term: total * step + term, terms, step * 0)


_SMOOTH: dict[str, Callable[..., Any]] = {
    **{op: getattr(arb_series, op) for op in ("exp", "sin", "cos", "atan", "erf", "erfc")},
    "add": lambda *parts: sum(parts[1:], parts[0]),
    "mul": lambda *parts: prod(parts[1:], start=parts[0]),
    "min": lambda *parts: -reduce(_larger, [-part for part in parts]),
    "max": lambda *parts: reduce(_larger, parts),
    "real": lambda a: a,
    "neg": lambda a: -a,
    "abs": _size,
    "div": lambda a, b: a * _inverse(b),
    "pow": lambda a, b: (b * _positive(a).log()).exp(),
    "log": lambda a: _positive(a).log(),
    "sqrt": lambda a: _positive(a).sqrt(),
    "tan": lambda a: a.sin() * _inverse(a.cos()),
    "sinh": lambda a: (a.exp() - (-a).exp()) / 2,
    "cosh": lambda a: (a.exp() + (-a).exp()) / 2,
    "tanh": lambda a: 1 - 2 * _inverse((2 * a).exp() + 1),
    "atanh": lambda a: (_positive(1 + a).log() - _positive(1 - a).log()) / 2,
    "Gamma": lambda a: _positive(a).gamma(),
    "factorial": lambda a: _positive(a + 1).gamma(),
}


def _coefficients(scope: Scope, term: Term, x: Term, count: int) -> list[arb]:
    """Balls that hold the first Taylor coefficients in x, at each point of the scope's box. Raises `_Rough`."""
    done: dict[Term, Any] = {}

    def series(part: Term) -> Any:
        if part not in done:
            done[part] = expand(part)
        return done[part]

    def expand(part: Term) -> Any:
        if scope.spend(1) or part.op == "lam":
            raise _Rough
        op, args = part.op, part.args
        if x not in part.free or part == x:
            if not (value := scope.real(part)) or not value.bounded:
                raise _Rough
            return arb_series([value.ball, int(part == x)], prec=count)
        if (plain := scope.reduced(part)) is not part:
            return series(plain)
        if op == "pow" and (n := whole(args[1])) is not None and 0 < abs(n) < 2**20:
            return (series(args[0]) if n > 0 else _inverse(series(args[0]))) ** abs(n)
        if op == "pow" and whole(args[1]) == 0:
            return series(num(1))
        if op == "polygamma" and (n := whole(args[0])) is not None and 0 <= n <= 100:
            return _polygamma(n, series(args[1]))
        if op == "sum" and (low := whole(args[1])) is not None and (high := whole(args[2])) is not None:
            return sum((series(args[0](k)) for k in range(low, high + 1)), series(num(0)))
        if op not in _SMOOTH:
            raise _Rough
        return _SMOOTH[op](*map(series, args))

    def whole(part: Term) -> int | None:
        value = None if x in part.free else scope.real(part)
        return value.integer if value else None

    before, ctx.cap = ctx.cap, count
    try:
        result = series(term)
    finally:
        ctx.cap = before
    # Past its precision a series reads as exact zeros.
    if result.prec < count:
        raise _Rough
    return [result[k] for k in range(count)]


def _middle(span: Interval) -> Interval:
    return exactly((span.low + span.high) / 2)


def lower_bounds(scope: Scope, term: Term, box: Box) -> Iterator[Interval]:
    """Intervals whose lower ends bound the term on the box: the mean value form, then a Taylor form in one variable."""
    axes = [x for x, span in box.items() if x in term.free and span.exact is None]
    if not axes or not all(box[x].bounded for x in axes):
        return
    box = {x: Interval(span.low, span.high) if x in axes else span for x, span in box.items()}
    closed = scope.within(box)
    try:
        slopes = {x: _coefficients(closed, term, x, 2)[1] for x in axes}
        # Where the term is monotone in a variable, its least value is on one face.
        ends = {x: box[x].low if s >= 0 else box[x].high for x, s in slopes.items() if s >= 0 or s <= 0}
        centre = {**box, **{x: exactly(ends[x]) if x in ends else _middle(box[x]) for x in axes}}
        steps = {x: box[x].ball - centre[x].low for x in axes if x not in ends}
        if value := scope.within(centre).real(term):
            spread = sum((slopes[x] * step for x, step in steps.items()), arb(0))
            yield intervals.add(Interval(value.low, INF), between(spread, INF))
        if len(axes) == len(steps) == 1:
            x = axes[0]
            terms = _coefficients(scope.within(centre), term, x, _ORDER)
            terms.append(_coefficients(closed, term, x, _ORDER + 1)[_ORDER])
            yield between(reduce(lambda total, each: total * steps[x] + each, reversed(terms)), INF)
    except _Rough:
        return


class Diverges(Exception):
    """A series or an integral is seen to have no finite value."""


def _tail(scope: Scope, body: Term, x: Term, start: fmpq) -> arb:
    value = tail(scope, body, x, start)
    if value is PLUS_OO:
        raise Diverges
    return value.ball if value else arb.nan()


def _end(scope: Scope, body: Term, x: Term, low: fmpq, high: fmpq) -> arb:
    """A piece that reaches 0 or 1, as a tail in the reciprocal of the distance from there."""
    stretched = substitute(body, {x: 1 / x if low == 0 else 1 - 1 / x}) / x**2
    value = _tail(scope, stretched, x, 1 / (high - low))
    if not value.is_finite() and high - low <= fmpq(1, 256):
        with suppress(Rejected):
            # Only algebra can see that 1 - (1 - 1/x) is small.
            return _tail(scope, normal_form(stretched), x, 1 / (high - low))
    return value


def _area(scope: Scope, body: Term, x: Term, low: fmpq, high: fmpq) -> arb:
    """The integral over one piece: a Taylor form, or where there is none, the width times the range."""
    span, radius, order = Interval(low, high), arb((high - low) / 2), min(ctx.prec // 8 * 2, 32)
    values = scope.within({x: Interval(low, high, True, True)}).real(body)
    if not values or not values.bounded:
        return _end(scope, body, x, low, high) if (low == 0) != (high == 1) else arb.nan()
    crude = 2 * radius * values.ball
    try:
        remainder = _coefficients(scope.within({x: span}), body, x, order + 1)[order]
        terms = [*_coefficients(scope.within({x: _middle(span)}), body, x, order), remainder]
    except _Rough:
        return crude
    # Odd powers integrate to 0, and the remainder's power, being even, keeps one sign.
    fine = sum((2 * terms[k] * radius ** (k + 1) / (k + 1) for k in range(0, order + 1, 2)), arb(0))
    return fine if fine.is_finite() and fine.rad() < crude.rad() else crude


def integral(scope: Scope, body: Term, x: Term) -> Interval | None:
    """The integral from 0 to 1 of a body that is seen to be defined, but at finitely many points. Raises `Diverges`."""
    pieces = [(fmpq(0), fmpq(1), _area(scope, body, x, fmpq(0), fmpq(1)))]
    total = arb.nan()
    for depth in range(8 * ctx.prec):
        areas = [area for _, _, area in pieces]
        total = sum(areas, arb(0))
        errors = [area.rad() if area.is_finite() else INF for area in areas]
        if total.is_finite() and total.rad() * 2 ** min(ctx.prec // 3, 90) <= sum(map(abs, areas), arb(0)):
            break
        if scope.nearly_spent or errors.count(INF) > 64 or (depth > ctx.prec // 3 and not total.is_finite()):
            break
        worst, old, pieces = max(errors), pieces, []
        for (a, b, area), error in zip(old, errors, strict=True):
            halves = ((a, (a + b) / 2), ((a + b) / 2, b))
            pieces += (
                [(a, b, area)] if error * 16 < worst else [(*ends, _area(scope, body, x, *ends)) for ends in halves]
            )
    return between(total, total) if total.is_finite() else None


def series(scope: Scope, body: Term, k: Term, first: int) -> Interval | None:
    """The sum from `first` on: ever more terms, and a tail. Raises `Diverges`."""
    head, total = ZERO, arb.nan()
    for count in (2**power for power in range(4, ctx.prec.bit_length() + 2)):
        if (terms := scope.partial_sum(body, k, range(first, first := first + count))) is None:
            break
        head = intervals.add(head, terms)
        if first > 0 and (rest := _tail(scope, body, k, fmpq(first))).is_finite():
            total = head.ball + rest
        if scope.nearly_spent or (total.is_finite() and total.rel_accuracy_bits() > ctx.prec // 2):
            break
    return between(total, total) if total.is_finite() else None
