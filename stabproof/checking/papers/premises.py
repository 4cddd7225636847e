"""A formula on which a step may rest, as a term."""

from __future__ import annotations

from dataclasses import dataclass

from stabproof.documents.model.facts import Fact, Standing
from stabproof.documents.notation import Read
from stabproof.errors import Place
from stabproof.terms.tree import Term


@dataclass(frozen=True, eq=False)
class Support:
    read: Read
    standing: Standing
    text: str
    place: Place
    fact: Fact | None = None  # None for what nobody said
    named: bool = False
    beside: tuple[Term, ...] = ()  # the formulas of which it is a side condition

    @property
    def term(self) -> Term:
        return self.read.term

    @property
    def asserted_by(self) -> tuple[int, ...]:
        return self.fact.asserted_by if self.fact else ()
