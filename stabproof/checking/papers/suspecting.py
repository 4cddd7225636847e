"""The warnings on a step that was not followed. Few steps have one, and the cache remembers which have none."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking import following
from stabproof.checking.findings import Findings, Suspicion
from stabproof.checking.papers.deciding import Decider
from stabproof.checking.papers.posing import Posed
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.model.facts import Fact
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import Notation
from stabproof.workers.cache import digest, fingerprint

_READERS = ("documents", "vocabulary")


def warnings_on(
    posed: Posed, findings: Findings, notation: Notation, decider: Decider, seconds: float
) -> Iterator[Finding]:
    """Each says whether its mended step is proved."""
    for suspicion in _suspicions(posed, findings, decider):
        try:
            mended = suspicion.mended and Posed(posed.relation, notation, tree=suspicion.mended)
        except Unreadable:
            mended = None
        yield (
            suspicion.proved(decider.prove(mended, mended.supports, seconds).followed) if mended else suspicion.finding
        )


def _suspicions(posed: Posed, findings: Findings, decider: Decider) -> list[Suspicion]:
    relation = posed.relation
    entry, of_form = decider.checker.entry(_key_of(posed)), findings.of_form(relation)
    if entry and entry.read() is not None:
        return of_form
    found = findings.at(relation)
    if entry and found == of_form == []:
        entry.write({})
    return found


def _key_of(posed: Posed) -> str:
    """All that the search for a slip looks at: the step and its neighbours, as trees with their facts, and as terms."""
    relation = posed.relation
    around = (link and _as_read(link) for link in (relation.previous, relation, relation.following))
    terms = following.key_of(posed.obligation(posed.supports, 0))
    return digest("no warning", fingerprint(*_READERS), terms, *around)


def _as_read(relation: Relation) -> object:
    context = relation.context
    return (
        (relation.formula, relation.doubts, relation.role, relation.asserted, relation.accepted, relation.inline),
        [(_said(held.fact), *held[1:]) for held in (*context.facts, *relation.from_proof)],
        [(each.text, sorted(each.names)) for each in context.unread],
        [[_said(fact) for fact in citation.facts] for citation in relation.cites],
        [method.name for method in relation.methods],
        sorted(context.conventions),
    )


def _said(fact: Fact) -> object:
    return fact.says, fact.origin, fact.variables, [_said(condition) for condition in fact.conditions]
