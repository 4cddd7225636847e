"""Which of a step's premises are worth a prover's time.

Every formula that a prover is given slows it, and an old one that speaks of other things only gets in the way.
Leaving a premise out can lose a proof, but never gives a wrong one.
"""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.checking.papers.posing import Premise
from stabproof.terms.sorts import BOOL
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

MAX_LEANED = 6
_FEW = 8  # so few hypotheses are all passed on


def relevant(goal: Term, firm: Sequence[Premise], leaned: Sequence[Premise]) -> tuple[list[Premise], list[Premise]]:
    """The hypotheses, and the best of the other premises, which come in order of likeness to the step."""
    reached = _defined_from(goal, [*firm, *leaned])
    shapes = _shapes(goal)

    def strangeness(premise: Premise) -> float:
        names = premise.term.free - {OUTCOME}
        own = _shapes(premise.term)
        if _subject(premise.term) in reached:
            return 0 if _subject(premise.term) in goal.free else 0.5
        return len(names - reached) / max(len(names), 1) + len(own - shapes) / (len(own) + 1)

    chosen = [premise for premise in sorted(leaned, key=strangeness) if strangeness(premise) < 1.1][:MAX_LEANED]
    reached = reached.union(*(premise.term.free for premise in chosen))
    if len(firm) > _FEW:
        near = [p for p in firm if len(p.term.free - reached) <= 1 and not reached.isdisjoint(p.term.free)]
        reached = reached.union(*(premise.term.free for premise in near if not _shapes(premise.term)))
        firm = [premise for premise in firm if premise.term.free <= reached or _is_directive(premise)]
    return list(firm), [premise for premise in leaned if premise in chosen]


def _is_directive(premise: Premise) -> bool:
    return premise.fact is not None and premise.fact.sentence is None


def unexplained(goal: Term, premises: Sequence[Premise]) -> frozenset[Term]:
    """The variables that stand on one side only, and of which no premise speaks."""
    if len(goal.args) != 2 or goal.args[0].sort == BOOL:
        return frozenset()
    left, right = (side.free for side in goal.args)
    return (left ^ right).difference({OUTCOME}, *(premise.term.free for premise in premises))


def connected(goal: Term, premises: Sequence[Premise]) -> list[Premise]:
    """The premises that share a variable with the goal, or with one that does."""
    reached, count = set(goal.free), 0
    while count != len(reached):
        count = len(reached)
        reached.update(*[premise.term.free for premise in premises if not reached.isdisjoint(premise.term.free)])
    return [premise for premise in premises if not reached.isdisjoint(premise.term.free)]


def _defined_from(goal: Term, premises: Sequence[Premise]) -> frozenset[Term]:
    reached = goal.free
    for _ in range(2):
        reached = reached.union(*[premise.term.free for premise in premises if _subject(premise.term) in reached])
    return reached


def _subject(formula: Term) -> Term | None:
    """The variable that an equation such as `f(x) = ...` defines."""
    while formula.op in ("forall", "lam", "implies"):
        formula = formula.args[-1]
    if formula.op != "eq":
        return None
    side = formula.args[0].args[0] if formula.args[0].op == "pow" else formula.args[0]
    while side.op == "apply":
        side = side.args[0]
    return side if side.op == "var" else None


def _shapes(term: Term) -> frozenset[object]:
    """A rough print of each part that algebra treats as an atom: its operation, and the functions in it."""
    found: set[object] = set()
    pending = [term]
    while pending:
        part = pending.pop()
        if part.op in ("apply", "norm", "inner", "integ", "call", "sup", "inf", "sum", "integral"):
            found.add((part.op, frozenset(name for name in part.free if name.sort.kind in ("function", "vector"))))
        pending += part.args if part.op != "apply" else ()
    return frozenset(found)
