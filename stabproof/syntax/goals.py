"""Take a goal apart, so that a proof need not repeat what its statement says.

A proof of `forall t >= 0: A` starts with `t` fixed, `t >= 0` assumed, and A to show. The variables of a defined
property have no names in the statement, so they are fixed only by `fix`.
"""

from __future__ import annotations

from stabproof.errors import Place
from stabproof.syntax.blocks import Introduce, Move
from stabproof.syntax.situation import Situation
from stabproof.terms.sorts import BOOL, OMEGA
from stabproof.terms.substitution import at_call
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME


class Goal:
    """A proof while it is being read: the moves so far, what is left to show, and what is known."""

    def __init__(self, formula: Term, situation: Situation, place: Place) -> None:
        self.formula, self.situation, self.place = formula, situation.mentioning([formula]), place
        self.moves: list[Move] = []

    def open(self, variables: bool, up_to: str | None = None) -> None:
        """Assume its premises and, if `variables`, fix those, stopping once one called `up_to` is in scope."""
        if up_to in self.situation.scope.variables and not self._binds(up_to):
            variables = False
        while self.formula.op in ("implies", "forall"):
            if self.formula.op == "implies":
                premise, self.formula = self.formula.args
                self.moves.append(Introduce("assume", premise, self.place))
            elif self.formula.args[0].data == OMEGA and self.formula.args[0].hint == OUTCOME.data:
                self.fix(OUTCOME.data, self.place)
            elif variables:
                name = self.formula.args[0].hint or "x"
                self.fix(name, self.place)
                variables = name != up_to
            else:
                return

    def _binds(self, name: str | None) -> bool:
        part = self.formula
        while part.op in ("implies", "forall", "lam") and not (part.op == "lam" and part.hint == name):
            part = part.args[-1]
        return part.op == "lam"

    def fix(self, name: str, place: Place, written: bool = False) -> Term:
        function = self.formula.args[0]
        variable, self.situation = self.situation.new_variable(name, function.data)
        self.formula = function(variable)
        self.moves.append(Introduce("fix", variable, place, written))
        return variable

    def unfold(self) -> None:
        """Put what a property means in its place."""
        while self.formula.op == "call" and self.formula.sort == BOOL:
            self.moves.append(Introduce("unfold", self.formula, self.place))
            self.formula = at_call(self.formula, self.formula.data[0].body)
            self.open(variables=False)
