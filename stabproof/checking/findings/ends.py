"""What a step drops from its premises, since it is never negative. The step is tight only where that is least."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings.atoms import atoms, outermost, outline
from stabproof.checking.findings.grounds import Premise
from stabproof.provers.numerics.finite.clauses import Statement, occurrences, spine
from stabproof.terms.build import ZERO, rational
from stabproof.terms.sorts import INT, is_number
from stabproof.terms.substitution import substitute, subterms
from stabproof.terms.tree import Term


def lengths(formula: Term, *others: Term) -> list[Term]:
    """The norms that it has and the others lack at any index."""
    known = {outline(atom)[0] for term in others for atom in atoms(term)}
    return [atom for atom in outermost(formula) if atom.op == "norm" and outline(atom)[0] not in known]


def telescoped(formula: Term) -> Iterator[Term]:
    """The atoms that it has at two steps."""
    seen = set()
    for atom in outermost(formula):
        key, indices = outline(atom)
        if indices and key in seen and is_number(atom.sort):
            yield atom
        seen.add(key)


def summed(premise: Premise, *sides: Term) -> Premise:
    """As a bound on the terms that the step adds up, and not on the next member of the sequence that telescopes."""
    formula = premise.statement.formula
    sequences = {outline(atom)[0] for atom in telescoped(formula)}
    wanted = {outline(atom)[0] for side in sides for atom in atoms(side)} - sequences
    options = (atom for atom in outermost(formula) if atom.op == "apply" and outline(atom)[0] in wanted)
    moving = (atom for atom in options if outline(atom)[1] and is_number(atom.sort))
    return premise._replace(atom=next(moving, premise.atom)) if outline(premise.atom)[0] in sequences else premise


def last_values(premise: Statement, left: Term, right: Term) -> Iterator[tuple[Term, Term]]:
    """Of a sequence that telescopes as the premise is summed, the last member and the least that it can be.

    That is what the step takes from the first member, as in `f(x_0) - f*`, or else 0. A step that keeps both has none.
    """
    steps = [x for x in premise.generic if x.sort == INT]
    limits = {part.args[2] for part in subterms(left, right) if part.op == "sum" and not part.loose}
    if len(steps) != 1 or len(limits) != 1:
        return
    (limit,) = limits
    members: dict[Term, list[Term]] = {}
    for each in occurrences(premise.formula):
        if steps[0] in each.free and each.op == "apply" and is_number(each.sort):
            members.setdefault(spine(each)[0], []).append(each)
    for head, both in members.items():
        used = [each for side in (left, right) for each in occurrences(side) if spine(each)[0] == head]
        if len(both) == 2 and len(used) <= 1 and all(_is_first(each, limit) for each in used):
            last = substitute(max(both, key=_offset), {steps[0]: limit})
            yield last, next(_taken_from(used, left, right), ZERO)


def _is_first(member: Term, limit: Term) -> bool:
    return is_number(member.sort) and member.free.isdisjoint(limit.free)


def _offset(member: Term) -> int:
    return sum(int(rational(index.args[-1]) or 0) for index in spine(member)[1] if index.op == "add")


def _taken_from(first: list[Term], *sides: Term) -> Iterator[Term]:
    for part in subterms(*sides) if first else ():
        if part.op == "add" and len(part.args) == 2 and part.args[0] == first[0] and part.args[1].op == "neg":
            yield part.args[1].args[0]
