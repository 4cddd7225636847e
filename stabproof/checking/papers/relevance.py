"""Which of a step's premises are worth a prover's time.

Every formula that a prover is given slows it, and an old one that speaks of other things only gets in the way.
So a step is tried with few premises first. Leaving one out can lose a proof, but never gives a wrong one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from stabproof.checking.papers.parts import applied, core_of, name_of, normal
from stabproof.checking.papers.posing import Premise
from stabproof.terms.sorts import BOOL, INT, REAL, VEC
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME

_MAX_LEANED = 7
_FEW = 4  # so few hypotheses are all passed on
_BINDING = ("integ", "call", "sup", "inf", "sum", "integral")


def hypotheses_for(goal: Term, firm: Sequence[Premise], others: Sequence[Premise] = ()) -> list[Premise]:
    """The hypotheses that bear on the goal, or on the other premises that it is tried with."""
    reached = _defined_from(goal.free.union(*(premise.term.free for premise in others)), firm)
    if len(firm) > _FEW or others:
        for _ in range(2):
            near = [p for p in firm if len(p.term.free - reached) <= 2 and not reached.isdisjoint(p.term.free)]
            reached = reached.union(*(premise.term.free for premise in near if not _is_equation(premise.term)))
        firm = [p for p in firm if p.term.free <= reached or (_is_directive(p) and p.term.free & reached)]
    plain = [premise for premise in firm if premise.term.op != "forall"] if len(firm) <= _FEW and not others else []
    kept = _without_strays(goal, firm, others)
    ranges = goal.free.union(*(premise.term.free for premise in (*kept, *others) if not _is_membership(premise.term)))
    kept = [premise for premise in firm if premise in kept or premise in plain]
    return [premise for premise in kept if not _is_membership(premise.term) or premise.term.free <= ranges]


def closest(goal: Term, firm: Sequence[Premise], leaned: Sequence[Premise]) -> list[Premise]:
    """The premises that define something in the goal, or that speak of nothing but its parts."""
    reached = _defined_from(goal.free, [*firm, *leaned])
    definitions = [premise for premise in (*firm, *leaned) if _subject(premise.term) in reached]
    own = _atoms(goal)
    atoms = own.union(*(_atoms(premise.term) for premise in definitions))
    within = [p for p in leaned if p.term.free <= reached and _atoms(p.term) <= atoms and p.term.free & goal.free]
    numbers = {_subject(premise.term) for premise in definitions if core_of(premise.term).args[0].sort != VEC}
    tight = [p for p in within if all(atom in own or applied(atom)[0] in numbers for atom in _atoms(p.term))]
    if any(_atoms(premise.term) & own for premise in tight):
        within = tight
        definitions = [p for p in definitions if _is_definition(p) and _subject(p.term) in goal.free]
    chosen = sorted(dict.fromkeys([*within, *definitions]), key=lambda premise: len(_atoms(premise.term) - own))
    return _without_strays(goal, [premise for premise in chosen if not premise.firm], firm)[:_MAX_LEANED]


def linked(goal: Term, firm: Sequence[Premise], leaned: Sequence[Premise]) -> list[Premise]:
    """The premises that may lead from one side to the other. They come in order of likeness to the step."""
    reached = _defined_from(goal.free, [*firm, *leaned])
    atoms = _atoms(goal)

    def strangeness(premise: Premise) -> float:
        names, own = premise.term.free - {OUTCOME}, _atoms(premise.term)
        if _subject(premise.term) in goal.free:
            return 0.3
        return len(names - reached) / max(len(names), 1) + len(own - atoms) / (len(own) + 1)

    useful = _without_strays(goal, leaned, firm)
    chosen = [premise for premise in sorted(useful, key=strangeness) if strangeness(premise) < 1.1][:_MAX_LEANED]
    return _without_strays(goal, chosen, firm)


def _without_strays(goal: Term, premises: Sequence[Premise], beside: Sequence[Premise]) -> list[Premise]:
    """A symbol that stands in one premise alone can usually take a value that meets it, so that it says nothing."""
    kept = list(premises)
    while True:
        mentions = {(premise.fact or premise, name) for premise in (*kept, *beside) for name in premise.term.free}
        uses = Counter(name for _, name in mentions)
        strays = {name for name, count in uses.items() if count == 1} - goal.free
        rest = [premise for premise in kept if _is_directive(premise) or not _is_idle(premise.term, strays)]
        if len(rest) == len(kept):
            return kept
        kept = rest


def _is_idle(formula: Term, strays: Collection[Term]) -> bool:
    own = [name for name in formula.free if name in strays]
    return bool(own) and (_is_equation(formula) or len(own) > 1 or own[0].sort not in (INT, REAL, VEC))


def _is_directive(premise: Premise) -> bool:
    return premise.fact is not None and premise.fact.sentence is None


def _is_definition(premise: Premise) -> bool:
    return premise.fact is not None and all(step.role == "definition" for step in premise.fact.steps)


def _is_membership(formula: Term) -> bool:
    return name_of(applied(core_of(formula))[0]).startswith("in⟦")


def _is_equation(formula: Term) -> bool:
    return core_of(formula).op == "eq"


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


def _defined_from(reached: frozenset[Term], premises: Sequence[Premise]) -> frozenset[Term]:
    for _ in range(3):
        reached = reached.union(*[premise.term.free for premise in premises if _subject(premise.term) in reached])
    return reached


def _subject(formula: Term) -> Term | None:
    """The variable that an equation such as `f(x) = ...` defines."""
    core = core_of(formula)
    if core.op != "eq":
        return None
    head, _ = applied(core.args[0].args[0] if core.args[0].op == "pow" else core.args[0])
    return head if head.op == "var" else None


@lru_cache(maxsize=2000)
def _atoms(term: Term) -> frozenset[Term]:
    """The values of functions, the sums, expectations and suprema in a term. All bound numbers count as one."""
    if term.op == "lam":
        return _atoms(term(OUTCOME if term.data == OUTCOME.sort else var("·", INT if term.data == REAL else term.data)))
    inside = frozenset[Term]().union(*map(_atoms, term.args))
    if term.op in _BINDING:
        return inside | {part for part in subterms(normal(term), under_binders=False) if part.op == term.op}
    return inside | {normal(term)} if term.op == "apply" and term.sort.kind != "function" else inside
