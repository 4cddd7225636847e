"""What rests on a step, and what a repair of it leaves of each later result.

The repair is put in, and the later steps are looked at again in turn. One that held before and now has a near miss
inherits a repair of its own, and so on to the statement, and to the results that cite it.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings.slips import Slip, Slips
from stabproof.checking.reviews import Affected
from stabproof.documents.model.paper import Relation, Statement
from stabproof.documents.notation import node_text

_MOST_STEPS = 40  # that are looked at again
_MOST_REPAIRS = 8
_MOST_DISPLAYS = 4


def affected(slips: Slips, relation: Relation, slip: Slip | None = None) -> tuple[Affected, ...]:
    results = list(_results(slips, relation))
    later = _later(slips, relation, results)[:_MOST_STEPS]
    becomes, resting = _carried(slips, relation, slip, later)
    displays = {
        each.display: Affected(each.where, each.place, becomes.get(each))
        for each in resting
        if each.number and each.display is not relation.display and each.statement not in results
    }
    found = [Affected(each.where, each.place, _joined(becomes, each.conclusions)) for each in results]
    return (*list(displays.values())[:_MOST_DISPLAYS], *found)


def _joined(becomes: dict[Relation, str], conclusions: list[Relation]) -> str | None:
    return "; ".join(becomes[each] for each in conclusions if each in becomes) or None


def _original(statement: Statement) -> Statement:
    return statement.restates or statement


def _results(slips: Slips, relation: Relation) -> Iterator[Statement]:
    """The one that it helps to prove, and those whose proofs cite one of these."""
    own = relation.proof.proves if relation.proof else relation.statement
    found = [_original(own)] if own else []
    for proof in slips.paper.proofs:
        cites = (citation.target for each in proof.relations for citation in each.cites) if relation.number else ()
        if proof.proves and proof is not relation.proof and _original(proof.proves) not in found and not own:
            found += [_original(proof.proves)] * (relation.display in cites)
    for statement in found:
        if relation.proof or statement is not (own and _original(own)):
            yield statement
        for proof in slips.paper.proofs:
            if proof.proves and _original(proof.proves) not in found and statement in map(_original, proof.uses):
                found.append(_original(proof.proves))


def _later(slips: Slips, relation: Relation, results: list[Statement]) -> list[Relation]:
    """In the order of the argument: the rest of its proof, and then each result after the steps of its own."""
    following = slips.paper.relations[relation.index + 1 :]
    steps = [each for each in following if (each.proof, each.statement) == (relation.proof, None)]
    steps = steps[: _MOST_STEPS // 4] if relation.proof is None else steps
    for result in results:
        steps += [each for proof in result.proofs if proof is not relation.proof for each in proof.relations]
        steps += result.conclusions
    return [each for each in steps if each.asserted]


def _carried(
    slips: Slips, relation: Relation, slip: Slip | None, later: list[Relation]
) -> tuple[dict[Relation, str], list[Relation]]:
    """What some of the later relations become, and all those that rest on this one."""
    made = slip.made if slip and slip.mend.edit.kind != "relation" else {}
    becomes: dict[Relation, str] = {}
    reached, resting = {relation.index}, []
    for each in later:
        before = slips.inspection(each)
        trial = before and before.explanation
        sources = [ground.source for ground in trial.choice.grounds if ground.source] if trial else []
        sources += [source for source in each.context.facts if source.named]
        is_next = each.previous is not None and each.previous.index in reached
        if not is_next and reached.isdisjoint(index for source in sources for index in source.fact.asserted_by):
            continue
        reached.add(each.index)
        resting.append(each)
        if made and trial and len(becomes) < _MOST_REPAIRS:
            again = slips.after(made)
            if (repair := again.repair(each)) is not None:
                made |= repair.made
                becomes[each] = node_text(repair.mend.edit.tree)
    return becomes, resting
