"""The job that a worker does for one step of a paper: replay its certificate from the cache, or search for one.

The key holds the step's terms and those of its premises, and no place. So an edit elsewhere leaves the entry good.
The parent imports this module too, so the provers are imported only where they run.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace

from stabproof.checking.proofs.library import Library
from stabproof.provers.following.obligations import Following, Obligation, Unmet
from stabproof.terms.tree import Term
from stabproof.workers import worker_main
from stabproof.workers.cache import Entry, digest, fingerprint


def key_of(obligation: Obligation) -> str:
    offers = [
        (offer.term.key, offer.trust, offer.named, offer.defines, offer.lemma, _keys(offer.axioms), _keys(offer.beside))
        for offer in obligation.offers
    ]
    return digest(
        fingerprint(),
        (obligation.goal.key, obligation.goal.hint, obligation.methods, obligation.seconds),
        (_keys(obligation.conditions), _keys(obligation.axioms)),
        offers,
        obligation.library.stamp if isinstance(obligation.library, Library) else "",
    )


def _keys(terms: Iterable[Term]) -> list[bytes]:
    return [term.key for term in terms]


def answer(obligation: Obligation, entry: Entry | None) -> Following:
    started = time.process_time()
    if not (found := _recall(obligation, entry) if entry else None):
        worker_main.allow(2 * obligation.seconds + 2)  # imports and the checks on a proof are not of the budget
        from stabproof.provers.following.search import follow

        found = follow(obligation)
        if entry:
            remember(found, entry)
    return replace(found, seconds=time.process_time() - started)


def remember(found: Following, entry: Entry) -> None:
    from stabproof.kernel.certificates import certificate_of

    unmet = tuple((each.offer, each.hypothesis, int(each.denied)) for each in found.unmet)
    entry.write(
        {
            "certificate": certificate_of((found.theorem, found.needs, unmet)),
            "search": [found.used, found.method, found.blocked, found.plausible, found.contradictory, found.warnings],
        }
    )


def _recall(obligation: Obligation, entry: Entry) -> Following | None:
    if not (record := entry.read()):
        return None
    from stabproof.kernel.certificates import replay

    try:
        theorem, needs, unmet = replay(record["certificate"])
        used, method, blocked, plausible, contradictory, warnings = record["search"]
        return Following(
            theorem,
            tuple(used),
            tuple(Unmet(offer, hypothesis, bool(denied)) for offer, hypothesis, denied in unmet),
            method,
            blocked,
            needs,
            plausible,
            None if contradictory is None else tuple(contradictory),
            tuple(warnings),
        )
    except Exception:  # whatever is wrong with an entry, the step is searched afresh
        return None
