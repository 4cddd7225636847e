"""A proof by calculus, in words: which function is monotone and why, Taylor's theorem, and the intervals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Rejected
from stabproof.provers.arguments import Use
from stabproof.provers.calculus.quotients import factored
from stabproof.provers.matching import size
from stabproof.report.boxes import Box, fenced, listed, piece, row
from stabproof.report.formulas import sign
from stabproof.report.intervals import Piece, positive_pieces
from stabproof.report.outline import Prose, prose, series
from stabproof.report.setting import Setter
from stabproof.report.symbols import digits
from stabproof.report.tidying import plain_name, tidy
from stabproof.terms.build import ZERO, product_of, rational, sqrt
from stabproof.terms.sorts import EXT, REAL
from stabproof.terms.substitution import fresh, substitute, subterms
from stabproof.terms.tree import Term, lam, num, transform

MONOTONE = ("calculus.increasing", "calculus.strictly_increasing")
_LETTERS = ("h", "psi", "chi", "rho", "xi")
_MOST_LISTED = 6  # pieces of a range; of more, the least bound is given
_LONGEST_DERIVATIVE = 60  # in nodes; a reader can work out a longer one as well as read it


class _Rise(NamedTuple):
    """`function` of `x` is at least `value`, its limit at `anchor`. `side` is 1 if that is the lower end, or -1."""

    x: Term
    function: Term
    slope: Term
    anchor: Term
    value: Term
    side: int
    use: Use

    @property
    def key(self) -> Term:
        """The same for the same function, whatever its variable is called."""
        return lam(self.x, normal_form(self.function))


def _rise(use: Use) -> _Rise:
    given = dict(use.values)
    f, low, high = given["f"], given["a"], given["b"]
    x = fresh(plain_name(f.hint or "x"), REAL, [f])
    moving = [
        end.op == "var" and end not in f.free and given[value] == f(end) for end, value in ((low, "L"), (high, "M"))
    ]
    if moving == [True, False]:
        return _Rise(x, -f(x), -given["df"](x), high, -given["M"], -1, use)
    return _Rise(x, f(x), given["df"](x), low, given["L"], 1, use)


def _rises(uses: Iterable[Use]) -> list[_Rise]:
    found = (_rise(use) for use in uses if use.name in MONOTONE and len(use.values) == 6)
    return list({(each.key, each.anchor, each.side): each for each in found}.values())


def _ends(conditions: Iterable[Term]) -> dict[Term, tuple[list[Fraction], list[Fraction]]]:
    """The lower and the upper bounds of each variable, from the conditions that compare it with a number."""
    ends: dict[Term, tuple[list[Fraction], list[Fraction]]] = {}
    for each in conditions:
        if each.op in ("le", "lt") and len(each.free) == 1 and (x := next(iter(each.free))).sort == REAL:
            gap = each.args[1] - each.args[0]
            at_zero = rational(normal_form(substitute(gap, {x: ZERO})))
            slope = None if at_zero is None else rational(normal_form(substitute(gap, {x: num(1)}) - at_zero))
            if at_zero is not None and slope and normal_form(gap - slope * x - at_zero) == ZERO:
                ends.setdefault(x, ([], []))[slope < 0].append(-at_zero / slope)
    return ends


def span_of(conditions: Iterable[Term], setter: Setter) -> Prose:
    """`for x from 0 to 1`."""
    boxes = []
    for x, (lows, highs) in _ends(conditions).items():
        low, high = num(max(lows)) if lows else None, num(min(highs)) if highs else None
        start = piece(r"-\infty", 1.8) if low is None else setter.in_text.box(low)
        stop = piece(r"\infty", 1) if high is None else setter.in_text.box(high)
        boxes.append(prose(" for ", setter.inline(tidy(x)), " from ", setter.span(start), " to ", setter.span(stop)))
    return prose(*(part for place, box in enumerate(boxes) for part in (" and" * bool(place), box)))


class Calculus:
    """Names the functions of one step."""

    def __init__(self, setter: Setter) -> None:
        self.setter = setter
        self._letter = next((each for each in _LETTERS if each not in setter.names), "h")
        self._named: dict[Term, Box] = {}

    def sentences(self, uses: Sequence[Use], step: Term) -> Prose:
        """Empty if no function is shown to be monotone."""
        groups: dict[Term, list[_Rise]] = {}
        for rise in _rises(uses):
            groups.setdefault(rise.key, []).append(rise)
        said: list[Prose] = []
        for rises in groups.values():
            first = rises[0]
            at, factor = self._at(first, first.x), _factor(step, first.function)
            if factor is None:
                opening = prose(" It rests on ", self._math(at, sign(">="), piece("0", 0.5)))
            else:
                product = at if factor == num(1) else self.setter.in_text.multiplied([self._box(factor), at])
                opening = prose(" The two sides differ by ", self._math(product))
            said += [opening, prose(", where ", self._defined(first), "."), self._why(rises)]
            for use in uses:
                if use.kind == "intervals" and _is_about(use.formula, first):
                    bounds = self._bounds(first, 0, first.function, use.where)
                    plain = prose(self._sign(first, 0), span_of(use.where, self.setter))
                    said.append(prose(" Interval arithmetic gives ", bounds or plain, "."))
        return prose(*said)

    def _bounds(self, rise: _Rise, order: int, value: Term, where: Iterable[Term], side: int = 1) -> Prose:
        """How far the derivative of this order, which equals `value`, stays from 0 on each piece of its range."""
        lows, highs = _ends(where).get(rise.x, ([], []))
        if value.free != {rise.x} or not (lows and highs):
            return ()
        pieces = positive_pieces(value * side, rise.x, max(lows), min(highs))

        def bound(piece: Piece) -> Prose:
            size = f"{piece.bound:f}" if abs(piece.bound.adjusted()) < 4 else f"{piece.bound:e}"
            number = digits(size) if side > 0 else self.setter.in_text.negated(digits(size))
            return self._math(self._at(rise, rise.x, order), sign(">=" if side > 0 else "<="), number)

        def span(piece: Piece) -> Prose:
            return self._math(fenced("[", listed(self._box(num(end)) for end in (piece.low, piece.high)), "]"))

        if len(pieces) <= _MOST_LISTED:
            return series([prose(bound(each), " on ", span(each)) for each in pieces])
        whole = Piece(pieces[0].low, pieces[-1].high, min(each.bound for each in pieces))
        return prose(bound(whole), " on ", span(whole), f", once it is bisected into {len(pieces)} pieces")

    def _why(self, rises: Sequence[_Rise]) -> Prose:
        first = rises[0]
        is_arch = len(rises) == 2 and {each.side for each in rises} == {-1, 1}
        if is_arch and all(any(inner.anchor.free for inner in _rises(each.use.because)) for each in rises):
            low, high = sorted(rises, key=lambda each: -each.side)
            return prose(
                " Its derivative", self._slope(first, 1, first.slope, " "), " is a positive multiple of a decreasing "
                "function, so ", self._math(self._name(first)), " rises and then falls; and at the ends, ",
                self._start(low), " and ", self._start(high), ".",
            )  # fmt: skip
        return prose(*map(self._monotone, rises))

    def _monotone(self, rise: _Rise) -> Prose:
        last, order = rise, 1
        while len(inner := _rises(last.use.because)) == 1 and _is_next(last, inner[0]):
            last, order = inner[0], order + 1
        where = span_of((each for each in rise.use.where if rise.x in each.free), self.setter)
        turn = rise.side**order
        enclosed = any(use.kind == "intervals" for use in last.use.because)
        slope = substitute(last.slope * rise.side ** (order - 1), {last.x: rise.x})
        derivative = self._slope(rise, order, slope, "")
        said = prose(derivative, self._math(piece("{}", 0), sign(">=" if turn > 0 else "<="), piece("0", 0.5)), where)
        if enclosed and (bounds := self._bounds(rise, order, slope, rise.use.where, turn)):
            said = prose(said, ", as interval arithmetic gives ", bounds)
        elif enclosed:
            said = prose(said, ", by interval arithmetic")
        if order == 1:
            words = prose(" Now ", self._start(rise), ", and ", said, ".")
        else:
            count = "derivative vanishes" if order == 2 else f"first {order - 1} derivatives vanish"
            words = prose(
                " Now ", self._start(rise), f", its {count} at ", self.setter.inline(tidy(rise.anchor)), ", and ", said,
                f"; so Taylor's theorem of order {order} gives ", self._sign(rise, 0), " there.",
            )  # fmt: skip
        for helper in inner:
            words = prose(words, " That sign comes from ", self._defined(helper), ".", self._monotone(helper))
        return words

    def _slope(self, rise: _Rise, order: int, slope: Term, before: str) -> Prose:
        """`h'(x)`, and what it equals if that is short."""
        head = self._at(rise, rise.x, order)
        value = min(tidy(slope), tidy(factored(slope).term), key=size)
        is_short = size(value) <= _LONGEST_DERIVATIVE
        return prose(before, self._math(head, sign("="), self._box(value)) if is_short else self._math(head))

    def _start(self, rise: _Rise) -> Prose:
        zero = sign("=" if normal_form(rise.value) == ZERO else ">="), piece("0", 0.5)
        is_value = rise.anchor.sort != EXT and normal_form(
            substitute(rise.function, {rise.x: rise.anchor})
        ) == normal_form(rise.value)
        if is_value and not _has_pole(rise):
            return self._math(self._at(rise, rise.anchor), *zero)
        arrow = self.setter.in_text.script(rise.x).tex + r" \to " + self.setter.in_text.script(tidy(rise.anchor)).tex
        return self._math(piece(rf"\lim_{{{arrow}}} ", 4), self._at(rise, rise.x), *zero)

    def _sign(self, rise: _Rise, order: int) -> Prose:
        return self._math(self._at(rise, rise.x, order), sign(">="), piece("0", 0.5))

    def _defined(self, rise: _Rise) -> Prose:
        return self._math(self._at(rise, rise.x), piece(" := ", 1.65), self._box(rise.function))

    def _name(self, rise: _Rise) -> Box:
        letter, count = self.setter.names[self._letter], len(self._named)
        return self._named.setdefault(rise.key, letter._replace(subscript=str(count or "")).box)

    def _at(self, rise: _Rise, point: Term, order: int = 0) -> Box:
        marks = piece("'" * order if order < 4 else f"^{{({order})}}", 0.3 * order)
        return row(self._name(rise), marks, fenced("(", listed([self._box(point)]), ")"))

    def _box(self, term: Term) -> Box:
        return self.setter.in_text.box(tidy(term))

    def _math(self, *boxes: Box) -> Prose:
        return self.setter.span(row(*boxes))


def _is_next(rise: _Rise, inner: _Rise) -> bool:
    """Whether the inner one is about the derivative of the other, which vanishes at their common end."""
    slope = substitute(rise.slope * rise.side, {rise.x: inner.x})
    is_flat = normal_form(inner.value) == ZERO and inner.anchor == rise.anchor and inner.anchor.sort != EXT
    return is_flat and normal_form(slope) == normal_form(inner.function)


def _is_about(formula: Term, rise: _Rise) -> bool:
    return formula.op in ("le", "lt") and normal_form(formula.args[1] - formula.args[0]) == normal_form(rise.function)


def _has_pole(rise: _Rise) -> bool:
    """The total logic gives 1/0 and log 0 a value, but a reader does not."""
    there = substitute(rise.function, {rise.x: rise.anchor})
    parts = (part.args[-1] if part.op != "pow" else part.args[0] for part in subterms(there) if _may_be_singular(part))
    return any(normal_form(part) == ZERO for part in parts)


def _may_be_singular(term: Term) -> bool:
    return term.op in ("div", "log") or (term.op == "pow" and (rational(term.args[1]) or -1) < 0)


def _factor(step: Term, function: Term) -> Term | None:
    """The gap between the step's sides, divided by the function, if the quotient is simple."""
    if step.op not in ("le", "lt") or EXT in (side.sort for side in step.args):
        return None

    def apart(part: Term, _: int) -> Term | None:
        is_root = part.op == "sqrt" and part.args[0].op == "mul" and not part.free and not part.loose
        return product_of(map(sqrt, part.args[0].args)) if is_root else None

    try:
        quotient = factored(transform(step.args[1] - step.args[0], apart)).over(factored(function))
    except (Rejected, ZeroDivisionError):
        return None
    return tidy(quotient.term) if size(quotient.term) < min(30, size(function) + 5) else None
