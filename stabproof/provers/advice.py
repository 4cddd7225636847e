"""What to tell the author of a step that no method settled: what is left of it, and the lemmas that nearly fit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from stabproof.provers.context import Context, Effort
from stabproof.provers.following.peeling import peeled
from stabproof.provers.lemmas.unasked import near_instances
from stabproof.provers.matching import size
from stabproof.provers.task import Task
from stabproof.terms.build import conjuncts
from stabproof.terms.definedness import defined
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import BOOL
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term

_SECONDS = 0.3
_MOST_LEMMAS = 2
_LONGEST = 200  # characters of a formula


def advice(task: Task, context: Context) -> list[str]:
    """One sentence a line. It takes a moment beyond the task's own time."""
    notes, goal = context.notes, task.claim.conclusion
    lines = [words for name, words in notes.gave.items() if name not in notes.idle]
    stuck, cut_short = goal if notes.stuck is None else notes.stuck, notes.cut_short
    later = context.changed(deadline=context.clock.now() + _SECONDS, effort=Effort.STANDARD, depth=2)
    later.limited(_SECONDS, lambda inner: lines.extend(_left(goal, inner)))
    later.limited(_SECONDS, lambda inner: lines.extend(islice(_nearly(stuck, task, inner), _MOST_LEMMAS)))
    if (term := _needing(stuck, goal)) is not None:
        needed = "that" if _is_short(stuck) else f"`{to_text(term)} = {to_text(term)}`"
        lines.append(f"{to_text(term)} needs it to have a value: add {needed} as a hypothesis, or show it first")
    elif task.citations:
        lines.append("state what each citation gives in a `have` of its own, and then cite those")
    else:
        lines.append("split it into smaller steps, or cite a lemma: `stabproof library WORD` finds one")
    lines[-1] += "; or raise --timeout" * cut_short
    return [line if len(line) <= _LONGEST else f"{line[:_LONGEST]} ..." for line in lines]


def in_words(condition: Term, formula: Term) -> str:
    """A condition, or what it is there for, if it is a long one under which a term of the formula has a value."""
    term = None if _is_short(condition) else _needing(condition, formula)
    return to_text(condition) if term is None else f"that {to_text(term)} has a value"


def _is_short(condition: Term) -> bool:
    return condition.op not in ("exists", "forall")


def _needing(condition: Term, formula: Term) -> Term | None:
    """The innermost term of the formula that has a value only under the condition."""
    parts = (part for part in subterms(formula, under_binders=False) if part.sort != BOOL and part.op != "lam")
    return min((part for part in parts if condition in conjuncts(defined(part))), key=size, default=None)


def _left(goal: Term, context: Context) -> Iterator[str]:
    rest = peeled(goal, lambda factor: context.quick(factor >= 0) is not None)
    if rest != goal:
        yield f"it would follow from {to_text(rest)}"


def _nearly(goal: Term, task: Task, context: Context) -> Iterator[str]:
    """Lemmas that speak of the goal's terms, and lack one hypothesis."""
    cited = {citation.name for citation in task.citations}
    for instance in near_instances(goal, context):
        (lemma,) = instance.lemmas
        if instance.conclusion.op == "implies" and lemma.name not in cited:
            premise, conclusion = instance.conclusion.args
            missing = [part for part in conjuncts(premise) if context.quick(part) is None]
            if len(missing) == 1:
                gives = to_text(conjuncts(conclusion)[-1])
                yield f"`{lemma.name}` nearly fits: given {in_words(missing[0], conclusion)}, it gives {gives}"
