"""The table of constants: as printed, the best that the source's own route allows, the best proved, and the limit.

A mark with `route` or `limit` fills its column. Without the first, the printed numeral is made a variable, and the
search behind `stabproof best` encloses the value at which the marked statement turns false. The kernel refutes the
statement at one end, and proves it at the other, by the author's own proof if that allows the value.
"""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from stabproof.checking.checker import Checker
from stabproof.checking.questions.constants import Enclosure, begin, sharpest
from stabproof.checking.results import FALSE_VERDICTS, Result
from stabproof.kernel.evaluation import value_of
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.contents import Contents
from stabproof.report.formulas import as_written
from stabproof.report.outline import Prose, Span, Table, prose
from stabproof.report.phrases import marked
from stabproof.syntax.blocks import Block, Constant, Let
from stabproof.syntax.claims import at_every_outcome
from stabproof.syntax.scope import Scope
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import fresh, substitute
from stabproof.terms.tree import Term, make, num, rebuild

_SEARCHED = (
    " A value without them comes from a search on the result under “Printed”, which was proved with that value and "
    "refuted with a slightly sharper one."
)
_DIGITS = 6
_SHARE = 3  # timeouts for a search, which is several steps' work: a slower machine must fill in the same table


class _Search:
    """The sharpest value of one marked constant. If `wanted`, the work starts at once: all rows share the workers."""

    def __init__(self, block: Block, mark: Constant, checker: Checker, wanted: bool) -> None:
        self.block, self.checker = block, checker
        self.variable = variable = fresh("c", REAL, [block.show, *block.claim.variables])
        printed = block.show
        if variable not in _opened(printed, mark.value, variable).free:  # it stands in a `let`
            printed = block.claim.conclusion
        show = conclusion = _opened(printed, mark.value, variable)
        for let in reversed([line for line in block.setting if isinstance(line, Let)]):
            conclusion = substitute(conclusion, {let.variable: let.value})
        self.claim = Claim(block.claim.hypotheses, at_every_outcome(conclusion, Scope()), block.claim.declared)
        # The side that holds the constant: as printed, and with the variable.
        sides = [pair for pair in zip(printed.args, show.args, strict=True) if variable in pair[1].free]
        self.printed, self.bound = sides[0] if sides and as_written(show) else (printed, show)
        self.is_present = variable in show.free
        self.job = begin(checker, self.claim, variable, _SHARE) if self.is_present and wanted else None
        # Whether a larger constant says less, as it does in an upper bound, until the search shows otherwise.
        self.is_upper = show.op not in ("le", "lt") or variable in show.args[1].free

    def result(self) -> Enclosure:
        found = sharpest(self.checker, self.claim, self.variable, self.job, self._follows) if self.job else Enclosure()
        if found.holds_at:
            self.is_upper = found.holds_at == "upper"
        return found

    def _follows(self, claim: Claim, value: Fraction) -> bool:
        changes = {self.printed: substitute(self.bound, {self.variable: num(value)})}
        return self.checker.proofs.still_proves(self.block, claim, changes)


class _Cell(NamedTuple):
    size: float
    words: Prose


def table(contents: Contents, checker: Checker) -> Table | None:
    blocks = [item for item in contents.anchors if isinstance(item, Block) and item in contents.results]
    marks = [(contents.results[block], mark) for block in blocks for mark in block.constants]
    sound = [(result, mark) for result, mark in marks if _is_sound(result, mark)]
    routed = {mark.quantity for _, mark in sound if mark.role == "route"}
    searches = [
        (result, mark, _Search(result.source, mark, checker, mark.quantity not in routed))
        for result, mark in marks
        if not mark.improved and not mark.role
    ]
    rows = [_row(result, mark, sound, contents, search) for result, mark, search in searches]
    introduction = prose(
        "“Own route” is what the source's own steps give, once mended, and “best proved” the best constant by any "
        "argument here. Every constant sharper than the “limit” is false, so the best possible one lies between the "
        "last two columns. Brackets hold the number of the result.",
        _SEARCHED * any(search.job for _, _, search in searches),
    )
    columns = ("Quantity", "Bound", "Printed", "Own route", "Best proved", "Limit")
    shares = (0.16, 0.1, 0.215, 0.215, 0.125, 0.12)
    return Table("What improves", introduction, columns, shares, tuple(rows)) if rows else None


def _is_sound(result: Result, mark: Constant) -> bool:
    """Whether the value is in a statement that is proved or, for a limit, in an erratum that is refuted."""
    settled = result.verdict in FALSE_VERDICTS if result.kind == "erratum" else result.verdict == Verdict.PROVED
    conclusion = result.source.claim.conclusion
    is_present = _opened(conclusion, mark.value, fresh("c", REAL, [conclusion])) is not conclusion
    return settled and is_present and (result.kind != "erratum" or mark.role == "limit")


def _row(
    result: Result, mark: Constant, sound: list[tuple[Result, Constant]], contents: Contents, search: _Search
) -> tuple[Prose, ...]:
    setter = contents.setter([search.bound, search.block.show], search.block)
    if not search.is_present:
        stale = prose(setter.inline(mark.value), " is marked, but is not in ", contents.link(search.block))
        return marked(mark.quantity), (), stale, (), (), ()
    computed = _sharpest(search.result())
    direction = 1 if search.is_upper else -1

    def stated(result: Result, mark: Constant) -> _Cell:
        size = _size(mark.value)
        decimal = (
            prose(Span("math", rf"{{}}\approx {size:.4g}")) if mark.value.op != "num" and 1e-3 < size < 1e4 else ()
        )
        return _Cell(
            size, prose(setter.inline(mark.value), decimal, " [", Span("number", contents.anchors[result.source]), "]")
        )

    def cells(*roles: str) -> list[_Cell]:
        return [stated(*pair) for pair in sound if pair[1].quantity == mark.quantity and pair[1].role in roles]

    def first(cells: list[_Cell], order: int) -> Prose:
        return min(cells, key=lambda cell: order * cell.size).words if cells else prose("none proved")

    proved = [*cells("", "route"), *computed]
    # The printed statement may be only a route to the quantity. Then what refutes it is no limit.
    is_whole = all(
        direction * (each.size - own.size) >= -abs(own.size) * 10 ** (1 - _DIGITS)
        for own in computed
        for each in proved
    )
    alert = () if result.verdict == Verdict.PROVED else prose(" ", Span("alert", findings.ALERTS[result.verdict]))
    return (
        marked(mark.quantity),
        setter.inline(search.bound),
        prose(stated(result, mark).words, alert),
        first(cells("route") or computed, direction),
        first(proved, direction),
        first(cells("limit") or computed * is_whole, -direction),
    )


def _opened(show: Term, value: Term, variable: Term) -> Term:
    """With the variable in one place of the value: the first on the right side if it is there, and exponents last."""

    def put(term: Term, in_exponents: bool) -> Term | None:
        if term == value:
            return variable
        if term.op == value.op == "mul" and set(value.args) < set(term.args):
            return make("mul", variable, *(factor for factor in term.args if factor not in value.args))
        places = list(range(len(term.args)))
        if (sides := as_written(term)) is not None and term.op != "not" and sides[2] is term.args[1]:
            places.reverse()
        for place in places[:1] if term.op == "pow" and not in_exponents else places:
            if (changed := put(term.args[place], in_exponents)) is not None:
                return rebuild(term, [*term.args[:place], changed, *term.args[place + 1 :]])
        return None

    return next((changed for wide in (False, True) if (changed := put(show, wide)) is not None), show)


def _size(value: Term) -> float:
    found = value_of(value)
    return float("inf") if found is None else float(found.ball.mid())


def _sharpest(found: Enclosure) -> list[_Cell]:
    """The end at which the statement holds, rounded the safe way, if the other end is as near as its last digit."""
    if found.lower is None or found.upper is None or not found.monotone:
        return []
    end, rounding = (found.upper, ROUND_CEILING) if found.holds_at == "upper" else (found.lower, ROUND_FLOOR)
    if end and (found.upper - found.lower) * 10 ** (_DIGITS - 1) > max(abs(found.lower), abs(found.upper)):
        return []
    exact = Context(_DIGITS, rounding).divide(Decimal(end.numerator), Decimal(end.denominator)).normalize()
    box = findings.number(f"{exact:f}" if abs(exact.adjusted()) < 8 else f"{exact:e}")
    return [_Cell(float(exact), prose(Span("math", box.tex) if box else str(exact)))]
