"""The warnings on a step that was not followed. The cache keeps what the costly search for a near miss found.

A mended step is proved by the kernel in each run, like any other.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from stabproof.checking import following
from stabproof.checking.findings import Findings, Suspicion
from stabproof.checking.papers.deciding import Decider
from stabproof.checking.papers.posing import Posed
from stabproof.checking.papers.records import record_of, slip_from
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.model.facts import Fact
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import Notation
from stabproof.workers.cache import digest, fingerprint

_READERS = ("documents", "vocabulary")


def warnings_on(
    posed: Posed, findings: Findings, notation: Notation, decider: Decider, seconds: float
) -> Iterator[Finding]:
    """Each says whether its mended step is proved."""
    for suspicion in _suspicions(posed, findings, notation.paper, decider):
        try:
            mended = suspicion.mended and Posed(posed.relation, notation, tree=suspicion.mended)
        except Unreadable:
            mended = None
        yield (
            suspicion.proved(decider.prove(mended, mended.supports, seconds).followed) if mended else suspicion.finding
        )


def _suspicions(posed: Posed, findings: Findings, paper: Paper, decider: Decider) -> list[Suspicion]:
    relation = posed.relation
    entry = decider.checker.entry(_key_of(posed, findings))
    if entry and (record := entry.read()) is not None:
        with suppress(LookupError, TypeError, ValueError):  # whatever is wrong with it, the search runs again
            slip = slip_from(record["slip"], relation) if record else None
            if slip is None or record["setting"] == _setting(relation, slip.finding, paper):
                return findings.beside(relation, slip)
    slip = findings.slip(relation)
    if entry:
        entry.write(
            {"slip": record_of(slip, relation), "setting": _setting(relation, slip.finding, paper)} if slip else {}
        )
    return findings.beside(relation, slip)


def _key_of(posed: Posed, findings: Findings) -> str:
    """All that the search for a slip looks at: the step and its neighbours, as trees with their facts, and as terms."""
    relation = posed.relation
    around = (link and _as_read(link) for link in (relation.previous, relation, relation.following))
    terms = following.key_of(posed.obligation(posed.supports, 0))
    return digest("near miss", fingerprint(*_READERS), terms, findings.stamp(relation), *around)


def _setting(relation: Relation, finding: Finding, paper: Paper) -> str:
    """What a finding's words hang on besides: places, the source as typed, and the later steps that it affects."""
    facts = [(held.fact.place, held.fact.text) for held in (*relation.context.facts, *relation.from_proof)]
    typed = [(token.text, token.place) for token in relation.display.tokens]
    if finding.severity == "note":
        return digest(relation.where, typed, facts)
    results = {each.place for each in finding.affects}
    proofs = [relation.proof, *(each for each in paper.proofs if each.proves and each.proves.place in results)]
    later = (each for each in paper.relations if each.statement or each.proof in proofs)
    uses = [[each.place for each in proof.uses] for proof in paper.proofs]
    return digest(relation.where, typed, facts, uses, [(each.formula, each.place, each.where) for each in later])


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
