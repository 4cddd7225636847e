"""The table of constants: as printed, the sharpest that the same statement allows, and the best proved elsewhere.

To find the sharpest, the marked numeral is made a variable, and the search behind `stabproof best` encloses the value
at which the statement turns false. The kernel refutes the statement at one end, and proves it at the other, by the
author's own proof if that allows the value.
"""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

from stabproof.checking.checker import Checker
from stabproof.checking.questions.constants import Enclosure, begin, sharpest
from stabproof.checking.results import Result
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

_DIGITS = 6
_SHARE = 3  # timeouts for a search, which is several steps' work: a slower machine must fill in the same table


class _Search:
    """The sharpest value of one marked constant. The work starts at once, so that all rows share the workers."""

    def __init__(self, block: Block, mark: Constant, checker: Checker) -> None:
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
        self.job = begin(checker, self.claim, variable, _SHARE) if variable in show.free else None

    def result(self) -> Enclosure:
        return sharpest(self.checker, self.claim, self.variable, self.job, self._follows)

    def _follows(self, claim: Claim, value: Fraction) -> bool:
        changes = {self.printed: substitute(self.bound, {self.variable: num(value)})}
        return self.checker.proofs.still_proves(self.block, claim, changes)


def table(contents: Contents, checker: Checker) -> Table | None:
    blocks = [item for item in contents.anchors if isinstance(item, Block) and item in contents.results]
    marks = [(contents.results[block], mark) for block in blocks for mark in block.constants]
    searches = [
        (result, mark, _Search(result.source, mark, checker))
        for result, mark in marks
        if not mark.improved and result.source not in contents.quoted
    ]
    rows = [_row(result, mark, marks, contents, search) for result, mark, search in searches]
    introduction = prose(
        "The sharpest value is computed: the statement is proved with it, and refuted with a value that differs in "
        "the sixth significant digit at most. A dash says that the checker could not do both. The last column gives "
        "the best constant that another result proves for the same quantity."
    )
    columns = ("Quantity", "Bound", "Printed", "Sharpest", "Best elsewhere")
    return Table("Constants", introduction, columns, (0.24, 0.17, 0.21, 0.12, 0.21), tuple(rows)) if rows else None


def _row(
    result: Result, mark: Constant, marks: list[tuple[Result, Constant]], contents: Contents, search: _Search
) -> tuple[Prose, ...]:
    variable, setter = search.variable, contents.setter([search.bound, search.block.show])
    if search.job is None:
        stale = prose(setter.inline(mark.value), " is marked, but is not in ", contents.link(search.block))
        return marked(mark.quantity), (), stale, (), ()
    found = search.result()
    others = [
        (other, each)
        for other, each in marks
        if each.quantity == mark.quantity
        and other is not result
        and other.verdict == Verdict.PROVED
        and _opened(other.source.claim.conclusion, each.value, variable) is not other.source.claim.conclusion
    ]
    direction = -1 if found.holds_at == "lower" else 1
    best = min(others, key=lambda pair: direction * _size(pair[1].value), default=None)

    def stated(result: Result, mark: Constant) -> Prose:
        alert = () if result.verdict == Verdict.PROVED else prose(" ", Span("alert", findings.ALERTS[result.verdict]))
        return prose(setter.inline(mark.value), " (", contents.link(result.source), ")", alert)

    return (
        marked(mark.quantity),
        setter.inline(search.bound),
        stated(result, mark),
        _sharpest(found),
        prose("none") if best is None else stated(*best),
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


def _sharpest(found: Enclosure) -> Prose:
    """The end at which the statement holds, rounded the safe way."""
    if found.lower is None or found.upper is None or not found.monotone:
        return prose("—")
    end, rounding = (found.upper, ROUND_CEILING) if found.holds_at == "upper" else (found.lower, ROUND_FLOOR)
    exact = Context(_DIGITS, rounding).divide(Decimal(end.numerator), Decimal(end.denominator)).normalize()
    box = findings.number(f"{exact:f}" if abs(exact.adjusted()) < 8 else f"{exact:e}")
    words = prose(Span("math", box.tex) if box else str(exact))
    is_tight = (found.upper - found.lower) * 10 ** (_DIGITS - 1) <= max(abs(found.lower), abs(found.upper))
    return words if is_tight or not end else prose("at most " if found.holds_at == "upper" else "at least ", words)
