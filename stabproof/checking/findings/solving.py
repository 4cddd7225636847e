"""Edits that are found by solving: the number that a term should be multiplied by, or that a sum lacks.

One model gives the number. It is kept if it is a simple fraction, a power of a factor that stands nearby, or the value
of a term that does. Whether the edit then holds elsewhere is for the caller to try.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice

from stabproof.checking.findings import spelling
from stabproof.checking.findings.edits import Edit, shifted
from stabproof.checking.findings.sites import Site, numeral, sites, value_of
from stabproof.checking.findings.spelling import Change
from stabproof.checking.findings.trials import MARK
from stabproof.documents.formulas.nodes import Node, free_symbols, walk

Gap = Callable[[float], float | None]
Values = Sequence[tuple[Node, float]]
_MARK = numeral(MARK)
_CLOSE = 1e-8
_ROUNDS = 7
_POWERS = (1, -1, 0.5, -0.5, 2, -2)


def unknowns(tree: Node) -> Iterator[tuple[Site, bool, Node]]:
    """Each place to solve at, whether the unknown is added there or is a factor, and the tree that holds it."""
    for site in sites(tree):
        node = site.node
        if site.is_term and value_of(node) != 0:
            yield site, False, site.holding(Node("mul", (_MARK, node)))
        if (node.op == "add" and not site.in_index) or site.parent.op == "rel":
            yield site, True, site.holding(_plus(node, _MARK))


def _plus(node: Node, term: Node) -> Node:
    return Node("add", (*(node.args if node.op == "add" else [node]), term))


def root(gap: Gap, start: float) -> float | None:
    """By interpolating a ratio of two linear functions, which is exact for a factor above or below a fraction's bar."""
    points: list[tuple[float, float]] = []
    x = start
    for count in range(3 + _ROUNDS):
        if (y := gap(x)) is None:
            return None
        if count and abs(y) <= 1e-12 * abs(points[0][1]):
            return x
        points.append((x, y))
        try:
            following = start + 0.375 if not count else _secant(*points) if count == 1 else _rational(*points[-3:])
        except ZeroDivisionError:
            return None
        if count == 1 and following < 0 < start and gap(following) is None:
            following = start / 3
        if not abs(following) < 1e9:
            return None
        x = following
    return None


def _secant(first: tuple[float, float], second: tuple[float, float]) -> float:
    (a, u), (b, v) = first, second
    return b - v * (b - a) / (v - u)


def _rational(*points: tuple[float, float]) -> float:
    (a, u), (b, v), (c, w) = points
    p, q = (c - a) / (w - u), (c - b) / (w - v)
    return c - w * p * q * (u - v) / (u * p - v * q)


def _simple(value: float) -> Fraction | None:
    exact = Fraction(value).limit_denominator(200)
    return exact if abs(exact.numerator) < 2000 and math.isclose(exact, value, rel_tol=_CLOSE) else None


def parts(trees: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """The factors and the terms of these relations that no binder moves."""
    factors: dict[Node, None] = {}
    terms: dict[Node, None] = {}
    for site in (site for tree in trees for site in sites(tree)):
        node = site.node
        if site.is_name or value_of(node) is not None or not site.bound.isdisjoint(free_symbols(node)):
            continue
        if site.is_factor or (node.op == "sym" and not site.in_index) or (site.is_index and node.op == "sym"):
            factors[node] = None
        if site.is_term and site.parent.op in ("add", "neg"):
            terms[node] = None
    return list(factors), list(terms)


def squares(tree: Node, rules: Sequence[Node]) -> list[Node]:
    """What the square of an update brings in, for a step that has a squared norm."""
    if not any(node.op == "pow" and node.args[0].op == "norm" for node in walk(tree)):
        return []
    steps = (rule.args[1].args[-1] for rule in rules if rule.op == "rel" and rule.args[1].op == "add")
    return [Node("pow", (Node("norm", step.args if step.op == "neg" else (step,)), numeral(2))) for step in steps]


def scalings(site: Site, ratio: float, factors: Values) -> Iterator[Edit]:
    own = {(each.node, power > 0) for each, power in _factors(site)}
    for node, value in factors:
        for power in _POWERS if 1e-100 < value < 1e100 and value != 1 else ():
            cancels = abs(power) == 1 and (node, power < 0) in own  # `edits` offers to strike that one out
            is_roundabout = abs(power) != 1 and node.text == "sqrt"
            if math.isclose(value**power, ratio, rel_tol=_CLOSE) and not (cancels or is_roundabout):
                yield _with_factor(site, node, power)
    if (exact := _simple(ratio)) is not None and exact > 0 and exact != 1:
        yield _rescaled(site, exact)


def doublings(tree: Node) -> Iterator[Edit]:
    """For an inequality that is tight only in a limit, where no model gives the number."""
    for ratio in (Fraction(2), Fraction(1, 2)):
        yield from (
            _rescaled(site, ratio)
            for site in sites(tree)
            if site.is_term and value_of(site.node) != 0 and not (site.is_exponent and value_of(site.node))
        )


def coefficients(tree: Node) -> Iterator[tuple[Site, Node]]:
    """The numerals that multiply a whole side, each with the tree that has the unknown in its place."""
    for side in (site for site in sites(tree) if site.parent is tree):
        yield from ((site, site.holding(_MARK)) for site, _ in _numerals(side) if site.node.text != "1")


def rounded(site: Site, value: float) -> Edit:
    """Away from the printed numeral, to as many decimals as that has, or to two digits if that is more."""
    old = site.node.text
    places = max(len(old.partition(".")[2]), 1 - math.floor(math.log10(value)))
    whole = (math.ceil if value > float(old) else math.floor)(round(value * 10**places, 6))
    text = f"{whole / 10**places:.{places}f}".rstrip("0").rstrip(".") if places > 0 else str(whole * 10**-places)
    return Edit("constant", site, Node("num", (), text), partial(spelling.replacing, site, text))


def additions(site: Site, amount: float, terms: Values, factors: Values = ()) -> Iterator[Edit]:
    """A number, or a term that stands nearby. A step may have multiplied that by one of its factors."""
    exact = _simple(amount)
    if exact is not None and exact.denominator <= 4 and 0 < abs(exact) <= 4:
        if not any(value_of(term) is not None for term in (site.node.args if site.node.op == "add" else [site.node])):
            text = f" {'+-'[exact < 0]} {spelling.fraction(abs(exact))}"
            new = numeral(exact)
            yield Edit("index", site, _plus(site.node, new), partial(spelling.appending, site, text), new)
    scaled = (
        (Node("mul", (factor, *(term.args if term.op == "mul" else [term]))), scale * value)
        for term, value in terms
        for factor, scale in factors
        if factor.op == "sym" and scale != 1 and math.isclose(abs(scale * value), abs(amount), rel_tol=_CLOSE)
    )
    for node, value in (*terms, *islice(scaled, 1)):
        if math.isclose(abs(value), abs(amount), rel_tol=_CLOSE):
            is_taken = (value < 0) != (amount < 0)
            text = f" {'+-'[is_taken]} {spelling.factor(node)}"
            new = _plus(site.node, Node("neg", (node,)) if is_taken else node)
            yield Edit("term", site, new, partial(spelling.appending, site, text), node)


def _factors(site: Site, power: int = 1) -> Iterator[tuple[Site, int]]:
    """Those of a term, each with the power that it has there."""
    node = site.node
    if node.op not in ("mul", "div"):
        yield site, power
        return
    for place, arg in enumerate(node.args):
        yield from _factors(Site(arg, site, place), -power if node.op == "div" and place else power)


def _numerals(site: Site) -> Iterator[tuple[Site, int]]:
    return ((each, power) for each, power in _factors(site) if each.node.op == "num")


def _rescaled(site: Site, ratio: Fraction) -> Edit:
    """By another value for one of its numerals if that will do, and else by a new one."""
    options = [(each, Fraction(each.node.text) * ratio**power) for each, power in _numerals(site)]
    for each, value in sorted(options, key=lambda pair: pair[0].node.text == "1"):
        if value == 1 and each.above and (each.parent.op == "mul" or (each.parent.op == "div" and each.place)):
            return _without_numeral(each)
        if value.denominator == 1 or "." in each.node.text:
            text = str(value) if value.denominator == 1 else repr(float(value))
            return Edit("constant", each, Node("num", (), text), partial(spelling.replacing, each, text))
    for each, value in options:
        if (whole := each.above) and (old := value_of(whole.node)) is not None and whole.node.op == "div":
            text = spelling.fraction(old * ratio)
            return Edit("constant", whole, numeral(old * ratio), partial(spelling.replacing, whole, text))
        if each.parent.op != "div":
            return Edit("constant", each, numeral(value), partial(spelling.replacing, each, spelling.fraction(value)))
    if ratio.numerator == 1:
        return _with_factor(site, numeral(ratio.denominator), -1)._replace(kind="constant", moved=None)
    return _with_factor(site, numeral(ratio), 1)._replace(kind="constant", moved=None)


def _without_numeral(site: Site) -> Edit:
    whole = site.above
    if site.parent.op == "div" and whole and whole.above and value_of(whole.node.args[0]) == 1:
        site = whole if whole.parent.op == "mul" else site
    return shifted(site, Fraction(0), "constant")


def _with_factor(site: Site, node: Node, power: float) -> Edit:
    """In the term's first fraction, if it has one."""
    size = abs(power)
    new = node if size == 1 else Node("fn", (node,), "sqrt") if size < 1 else Node("pow", (node, numeral(2)))
    first = site if site.node.op != "mul" else Site(site.node.args[0], site)

    def text() -> str:
        exact = value_of(node)
        plain = spelling.factor(node) if exact is None else spelling.fraction(exact)
        return plain if size == 1 else rf"\sqrt{{{spelling.typed(node)}}}" if size < 1 else f"{plain}^2"

    if first.node.op == "div" and (new.op != "div" or power < 0):
        part = Site(first.node.args[power < 0], first, power < 0)
        is_one = value_of(part.node) == 1

        def inside() -> Change | None:
            is_slash = "frac" not in spelling.typed(first.node)[:10] and power < 0
            joined = text() if is_one else _joined(text(), spelling.factor(part.node), part.node)
            return spelling.replacing(part, f"({joined})" if is_slash else joined)

        return Edit("factor", part, new if is_one else Node("mul", (new, part.node)), inside, node)
    scale = new if power > 0 else Node("div", (numeral(1), new))
    if value_of(site.node) == 1:
        alone = partial(spelling.replacing, site, text() if power > 0 else rf"\frac{{1}}{{{text()}}}")
        return Edit("factor", site, scale, alone, node)

    def before() -> Change | None:
        front = text() if power > 0 else rf"\frac{{1}}{{{text()}}}"
        return spelling.around(site, front + (r" \cdot " if spelling.typed(site.node)[:1].isdigit() else " "))

    return Edit(
        "factor", site, Node("mul", (scale, *(site.node.args if site.node.op == "mul" else [site.node]))), before, node
    )


def _joined(new: str, old: str, node: Node) -> str:
    return f"{old} {new}" if old[:1].isdigit() else f"{new}{'' if new.isdigit() else ' '}{old}"
