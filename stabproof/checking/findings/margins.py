"""A result's hypothesis that allows more than one step of its proof can bear.

The step fails at the end of the range that the hypothesis gives, and is an identity at the end of a narrower one. That
is how `η ≤ 1/L` is spent, so it is the hypothesis that has the wrong constant.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from stabproof.checking.findings.grounds import Choice, Ground, Premise, written
from stabproof.checking.findings.inspecting import Inspection
from stabproof.checking.findings.spending import as_its_premise, spent_as
from stabproof.checking.findings.trials import GENERIC, Trial
from stabproof.checking.findings.wording import name_of, quoted, warning_at
from stabproof.checking.reviews import Finding, Related
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols
from stabproof.documents.model.facts import InForce
from stabproof.terms.sorts import SortError


def overreached(inspection: Inspection) -> Finding | None:
    relation = inspection.relation
    for ground, bounds in _ranges(inspection):
        assert ground.source
        assert ground.tree
        closed = ground._replace(tree=ground.tree._replace(text="<="))  # so that a model can reach its end
        premise = Premise(closed, ground.statement, written(ground.statement.formula)[0])
        with suppress(Unreadable, SortError):
            trial = Trial(
                inspection.sides, [each for each in bounds if each is not ground], Choice(premises=(premise,))
            )
            if not trial.is_whole or not all(map(trial.fails, GENERIC)):
                continue
            if edit := spent_as(ground.tree, partial(as_its_premise, inspection, trial, premise)):
                old, new = quoted(edit.site, edit.new)
                message = f"{name_of(relation)} needs {new} here, and fails at {old}"
                found = warning_at(relation, message, edit.fix, Related(relation.place, "it is used here"))
                return replace(found, code="statement-mismatch", place=ground.source.fact.place)
    return None


def _ranges(inspection: Inspection) -> Iterator[tuple[Ground, list[Ground]]]:
    """A hypothesis on one symbol in the letters of the step, if nothing else may narrow it. With the other bounds."""
    relation, names = inspection.relation, set(inspection.relation.symbols)
    if relation.role != "step" or relation.sign == "=" or not relation.proof or not relation.proof.proves:
        return
    start, end = relation.proof.proves.place, relation.proof.place
    bearing = inspection.memory.bearing(relation)
    stated = (each for each in bearing if each.fact.origin == "hypothesis" and each.standing != "guess")
    for held in (each for each in stated if start[:2] <= each.fact.place[:2] <= end[:2]):
        said = held.fact.says
        if not (isinstance(said, Node) and said.op == "rel" and said.text in ("<", "<=") and said.args[0].op == "sym"):
            continue
        name = family_of(said.args[0])
        if not any(free_symbols(said.args[1])) or not held.fact.symbols.keys() <= names:
            continue
        rivals = [each for each in bearing if each is not held and _may_narrow(each, name)]
        is_said = any(name in x.names and x.place[:2] >= start[:2] for x in relation.context.unread)
        if is_said or any(each.standing != "guess" or each.fact.symbols.keys() <= names for each in rivals):
            continue
        bounds = [each for each in inspection.grounds.bounds if each.source not in rivals]
        yield from ((each, bounds) for each in bounds if each.source is held)


def _may_narrow(held: InForce, name: str) -> bool:
    said = held.fact.says
    if not isinstance(said, Node) or name not in held.fact.symbols or held.fact.origin == "implied":
        return False
    is_sign = said.op == "rel" and any(side.text == "0" for side in said.args) and len(held.fact.symbols) == 1
    return not is_sign and (held.fact.origin == "hypothesis" or any(family_of(side) == name for side in said.args))
