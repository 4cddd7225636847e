"""Moving a sample: downhill, until the goal fails, and then towards the simplest numbers at which it still does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count
from random import Random

from flint import arb, fmpq

from stabproof.kernel.evaluation import value_of
from stabproof.provers.numerics.balls import TIE, Meter, size
from stabproof.provers.numerics.models import tidy
from stabproof.provers.numerics.quadrature import nearest
from stabproof.provers.numerics.sampling import Choice, Sample, Space
from stabproof.terms.build import absolute
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, num, rebuild

_LONGEST = 3_000  # the logarithm of the largest number that is written as a numeral
_FIRST = [fmpq(*pair) for pair in ((0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-2, 1), (3, 1), (-1, 2), (4, 1), (1, 3))]
_FIRST += [fmpq(*pair) for pair in ((1, 4), (3, 2), (2, 3), (3, 4), (5, 1), (1, 5), (10, 1), (1, 10))]


def _moved(choice: Choice, amount: float, whole: bool) -> Choice:
    """A step is scaled, so that it can cross orders of magnitude. From 0 it can only be added to."""
    step = arb(choice.step)
    moved = step * arb(amount).exp() if choice.step else arb(amount)
    if whole and choice.towards is None and abs(moved - step) < 1:
        moved = step + (1 if moved > step else -1)
    return choice._replace(step=moved.mid().fmpq() if abs(moved) < 2**2000 and abs(moved) * 2**2000 > 1 else fmpq(0))


def descend(space: Space, sample: Sample, random: Random, meter: Meter, rounds: int) -> Sample:
    """A pattern search on the steps of the choices. It shuns ties, which are where a true claim is tight."""
    sizes = [0.5] * len(space.axes)
    whole = [axis.variable.sort == INT for axis in space.axes]
    history = [sample]

    def better(choices: list[Choice]) -> bool:
        nonlocal sample
        found = space.follow(choices, meter)
        if found is None or found.score >= sample.score or found.score == TIE:
            return False
        sample = found
        return True

    for _ in range(rounds):
        for k, axis in space.movable:
            choices = list(sample.choices)
            for amount in (sizes[k], -sizes[k]):
                choices[k] = _moved(sample.choices[k], amount, whole[k])
                if better(choices):
                    sizes[k] = max(-8.0, min(8.0, 2 * amount))
                    break
            else:
                sizes[k] /= 3
                if axis.places:
                    choices[k] = Choice(fmpq(0), random.randrange(len(axis.places)))
                    better(choices)
        history.append(sample)
        if len(space.movable) > 1:
            # Along a valley, go on the way that the last rounds went.
            for stride in (1, 2, 4, 8):
                pairs = zip(history[max(0, len(history) - 4)].choices, sample.choices, strict=True)
                if not better([_continued(old, new, stride) for old, new in pairs]):
                    break
        if sample.score < 0 or meter.work < 0 or all(abs(sizes[k]) < 1e-9 for k, _ in space.movable):
            break
    return sample


def _continued(old: Choice, new: Choice, stride: int) -> Choice:
    if old[1:] != new[1:] or old.step * new.step <= 0 or old.step == new.step:
        return new
    return _moved(new, max(-8.0, min(8.0, stride * float(arb(new.step / old.step).log()))), False)


def _round_numbers(value: fmpq, leading: int, whole: bool) -> Iterator[fmpq]:
    """Powers of ten up to the value's own, then small integers or fractions with small denominators."""
    sign = 1 if value > 0 else -1
    if whole:
        yield from (fmpq(sign * n) for n in range(6, min(int(abs(value).floor()), 40)))
    else:
        yield from (fmpq((value * bottom + fmpq(1, 2)).floor(), bottom) for bottom in range(1, 11) if leading < 2)
    powers = range(1, leading + 2) if leading > 0 else range(0) if whole else range(-2, leading - 2, -1)
    yield from (sign * fmpq(10) ** power for power in (*powers[:12], *powers[12::10][:40]))


def _near(value: arb, whole: bool, nearby: bool) -> Iterator[fmpq]:
    """Rationals from the simplest to the nearest."""
    yield from (each for each in _FIRST if (each.q == 1 or not whole) and not nearby)
    if not value != 0 or not abs(value) < 2**4000 or not abs(value) * 2**4000 > 1:
        return
    exact = value.mid().fmpq()
    leading = nearest((abs(value).log() / arb(10).log()).mid().floor())
    if not nearby:
        yield from _round_numbers(exact, leading, whole)
    for digits in count(0):
        unit = fmpq(10) ** (leading - digits)
        if digits > 300 or (whole and unit < 1):
            return
        below = (exact / unit).floor() * unit
        yield from sorted((below, below + unit), key=lambda each: abs(each - exact))


def simplest(
    space: Space, sample: Sample, wanted: Callable[[float], bool], meter: Meter, nearby: bool = False
) -> Sample:
    """Give each variable in turn the first of the simple numbers that will do. One on a landmark may stay there."""
    for again in (False, True):
        before = sample
        for k, axis in space.movable:
            choice, seen = sample.choices[k], set()
            stays = choice.start is not None and not choice.step
            for tries, candidate in enumerate(_near(sample.values[k], axis.variable.sort == INT, nearby)):
                if (stays and tries > 60) or (again and choice == Choice(candidate)) or meter.work < 0:
                    break
                if candidate not in seen:
                    seen.add(candidate)
                    found = space.follow([*sample.choices[:k], Choice(candidate), *sample.choices[k + 1 :]], meter)
                    if found and wanted(found.score):
                        sample = found
                        break
        if len(space.axes) < 2 or sample.choices == before.choices:
            break
    for choices in () if nearby else _plainer(space, sample):
        moved = [choices.get(k, choice) for k, choice in enumerate(sample.choices)]
        if (found := space.follow(moved, meter)) and wanted(found.score):
            return found
    return sample


def _plainer(space: Space, sample: Sample) -> Iterator[dict[int, Choice]]:
    """What one variable at a time can't reach: 1 for several that are equal, or a short landmark for a long numeral."""
    for k, axis in space.movable:
        choice = sample.choices[k]
        equal = [other for other, _ in space.movable if sample.choices[other] == choice]
        if choice.start is None and len(equal) > 1 and equal[0] == k and choice.step not in (0, 1):
            yield dict.fromkeys(equal, Choice(fmpq(1)))
        if choice.start is None and choice.step.q > 100:
            yield from ({k: Choice(fmpq(0), n)} for n, each in enumerate(axis.landmarks) if size(each) <= 4)


def exact_values(space: Space, sample: Sample) -> dict[Term, Term]:
    """A closed term for each parameter."""
    values: dict[Term, Term] = {}
    for axis, choice, ball in zip(space.axes, sample.choices, sample.values, strict=True):
        if axis.variable.sort == INT:
            value = num(nearest(ball))
        elif choice.start is not None and not choice.step:
            value = folded(substitute(axis.landmarks[choice.start], values))
        elif choice.start is not None and ball != 0 and abs(abs(ball).log()) > _LONGEST:
            value = folded(substitute(_symbolic(axis.landmarks, choice.start, choice), values))
        else:
            value = _numeral(choice.step if choice.start is None else _within(ball))
        values[axis.variable] = value
    return values | {x: folded(substitute(value, values)) for x, value in space.solved.items()}


def _within(ball: arb) -> fmpq:
    """A short fraction in the ball, such as 6/5, before its midpoint."""
    middle = ball.mid().fmpq()
    near = Fraction(int(middle.p), int(middle.q)).limit_denominator(10**12)
    short = fmpq(near.numerator, near.denominator)
    return short if ball.overlaps(arb(short)) else middle


def _symbolic(landmarks: list[Term], start: int, choice: Choice) -> Term:
    """A choice as a term, for a number too long to write out."""
    origin, step = landmarks[start], _numeral(choice.step)
    if choice.towards is None:
        return origin + step
    return origin + step * (absolute(origin) if choice.towards == start else landmarks[choice.towards] - origin)


def _numeral(value: fmpq) -> Term:
    return num(Fraction(int(value.p), int(value.q)))


def folded(term: Term) -> Term:
    """A closed term, with each part that has a rational value replaced by it."""
    if not term.args or term.op == "lam":
        return term
    value = value_of(term, work=500)
    if value and value.exact is not None:
        return _numeral(value.exact)
    term = tidy(rebuild(term, [folded(arg) for arg in term.args]))
    if term.op in ("min", "max", "abs"):
        options = (term.args[0], -term.args[0]) if term.op == "abs" else term.args
        return next((tidy(each) for each in options if value and value_of(each, work=500) == value), term)
    return term
