"""What `best` and `derive` found."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from stabproof.checking import wording
from stabproof.checking.results import Outcome, Status, typeset
from stabproof.terms.tree import Term


@dataclass(frozen=True, kw_only=True, repr=False)
class ClosedForm(Outcome):
    """What `derive` found. Its claim is the equation that was proved."""

    term: Term | None = None

    @property
    def value(self) -> Any:
        """The closed form as a SymPy expression; None unless it is proved."""
        return self._as_sympy(self.term)


@dataclass(frozen=True, repr=False)
class SharpConstant:
    """The claim is proved at the end that `holds_at` names, and refuted at the other.

    If `monotone`, the kernel proved the claim monotone in the constant, so the sharpest value lies between the ends.
    """

    name: str
    ends: tuple[Fraction | None, Fraction | None]
    holds_at: str | None  # lower or upper
    monotone: bool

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
        return Status.OPEN if None in self.ends else Status.FINE

    def __str__(self) -> str:
        return "\n".join(wording.enclosure(self))

    def __repr__(self) -> str:
        return f"<{'; '.join(line.strip() for line in wording.enclosure(self))}>"

    def _repr_markdown_(self) -> str:
        return typeset(self)


def _rational(value: Fraction | None) -> Any:
    import sympy

    return None if value is None else sympy.Rational(value.numerator, value.denominator)
