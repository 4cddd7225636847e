"""What `best`, `derive` and `solve` found."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from stabproof.checking.results import Outcome, Status, typeset
from stabproof.checking.wording import decimal
from stabproof.terms.build import rational
from stabproof.terms.printing import relation_parts, to_text
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term

_DIGITS = 7


def as_latex(term: Term) -> str:
    from stabproof.documents.notation import latex

    return " ".join(latex(term).split())


def approximately(term: Term | None) -> str | None:
    """The first digits of a number that is no integer."""
    if term is None or term.free or term.sort not in (INT, REAL):
        return None
    from stabproof.kernel.evaluation import value_of

    exact, found = rational(term), value_of(term, bits=256)
    if found is None or (exact is not None and exact.denominator == 1) or found.ball.rel_accuracy_bits() < 4 * _DIGITS:
        return None
    digits, _, power = str(found.ball.mid().str(_DIGITS, radius=False)).partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + (f"e{int(power)}" if power else "")


@dataclass(frozen=True, kw_only=True, repr=False)
class ClosedForm(Outcome):
    """What `derive` found. Its claim is the relation that was proved."""

    term: Term | None = None
    relation: str | None = None  # =, <= or >=: how the expression compares with the value
    points: tuple[tuple[Term, Term], ...] = ()  # each variable of an `inf` or `sup`, and where that is attained

    @property
    def value(self) -> Any:
        """The closed form or bound as a SymPy expression; None unless it is proved."""
        return self._as_sympy(self.term)

    @property
    def at(self) -> Any:
        """Where the outermost `inf` or `sup` is attained, as a SymPy expression; None unless that is proved."""
        return self._as_sympy(self.points[0][1] if self.points else None)

    @property
    def decimal(self) -> str | None:
        return approximately(self.term)

    @property
    def latex(self) -> str | None:
        """The value."""
        return None if self.term is None else as_latex(self.term)


@dataclass(frozen=True, kw_only=True, repr=False)
class Condition(Outcome):
    """What `solve` found. Its claim has the condition as its last hypothesis."""

    term: Term | None = None
    exact: bool = False  # whether the claim was proved to imply the condition too

    @property
    def condition(self) -> Any:
        """A SymPy relation; None unless the claim is proved from it."""
        return self._as_sympy(self.term)

    @property
    def decimal(self) -> str | None:
        """The bound, if the condition is one number."""
        parts = None if self.term is None else relation_parts(self.term)
        return None if parts is None else approximately(parts[2])

    @property
    def latex(self) -> str | None:
        return None if self.term is None else as_latex(self.term)

    def __repr__(self) -> str:
        if self.term is None:
            return super().__repr__()
        return f"<{self.verdict}: {to_text(self.term)}; {'exact' if self.exact else 'sufficient'}>"


@dataclass(frozen=True, repr=False)
class SharpConstant:
    """The claim is proved at `value` and at the end that `holds_at` names, and refuted at the other end.

    If `monotone`, the kernel proved the claim monotone in the constant, so the sharpest value lies between the ends.
    """

    constant: Term
    ends: tuple[Fraction | None, Fraction | None]
    holds_at: str | None  # lower or upper
    monotone: bool
    term: Term | None = None
    sharp: bool = False  # whether the claim was proved false at every sharper value
    impossible: bool = False  # whether it was proved false at every value
    uses_z3: bool = False

    @property
    def name(self) -> str:
        return str(self.constant.data)

    @property
    def value(self) -> Any:
        """A SymPy number for which the claim is proved, or None."""
        from stabproof.provers.symbolic import to_sympy

        return None if self.term is None else to_sympy(self.term, evaluate=True)

    @property
    def latex(self) -> str | None:
        return None if self.term is None else as_latex(self.term)

    @property
    def lower(self) -> Any:
        """A SymPy rational; None if it was not established."""
        return _rational(self.ends[0])

    @property
    def upper(self) -> Any:
        """A SymPy rational; None if it was not established."""
        return _rational(self.ends[1])

    @property
    def status(self) -> Status:
        if self.impossible:
            return Status.WRONG
        return Status.OPEN if None in self.ends and not self.sharp else Status.FINE

    def lines(self, written: Callable[[Term], str] = to_text) -> list[str]:
        """In words: a heading, and what stands behind it."""
        name, (lower, upper) = written(self.constant), (None if end is None else decimal(end) for end in self.ends)
        if self.impossible:
            return [f"there is no such {name}", f"  proved: the claim is false for every {name}"]
        ends = [(lower, self.holds_at == "lower"), (upper, self.holds_at == "upper")]
        lines = [f"  {'proved' if holds else 'refuted'} at {name} = {end}" for end, holds in ends if end is not None]
        if self.term is not None:
            digits = approximately(self.term) if rational(self.term) is None else None
            value = f"{written(self.term)}{f' ≈ {digits}' if digits else ''}"
            if self.sharp:
                better = "smaller" if self.holds_at == "upper" else "larger"
                return [f"the sharpest {name} is {value}", f"  proved, and sharp: no {better} {name} will do"]
            if self.term.op != "num" or None in self.ends or self.term.data.denominator <= 12:
                caveat = [] if self.monotone or None in self.ends else [f"  it was not proved monotone in {name}"]
                return [f"proved with {name} = {value}", *lines, "  it was not proved sharp", *caveat]
        if lower is None or upper is None:
            return [f"unknown: the sharpest {name} was not enclosed", *lines]
        if self.monotone:
            return [f"the sharpest {name} lies in [{lower}, {upper}]", *lines]
        caveat = [f"  it was not proved monotone in {name}, so a sharper value may lie elsewhere"]
        return [f"the claim changes between {name} = {lower} and {name} = {upper}", *lines, *caveat]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return f"<{'; '.join(line.strip() for line in self.lines())}>"

    def _repr_markdown_(self) -> str:
        return typeset(self)


def _rational(value: Fraction | None) -> Any:
    import sympy

    return None if value is None else sympy.Rational(value.numerator, value.denominator)
