"""Library lemmas on two distributions, at the pairs that a problem compares."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.theorem import Theorem
from stabproof.provers.measure.divergences import recognised
from stabproof.provers.measure.known_integrals import Table
from stabproof.terms.tree import lam
from stabproof.terms.vocabulary import KL, TV

# A lemma on P and Q is tried where the second divergence occurs, at the arguments of each occurrence of the first.
_LEMMAS = {"pinsker": (KL, TV)}


def lemma_instances(table: Table) -> Iterator[list[Theorem]]:
    """For each lemma that may help, its instances."""
    functions = [atom.args[0] for atom in table.open] + [each.function for each in table.known]
    present = [(x, found) for f in functions if (found := recognised(f(x := table.variable(f.data))))]
    for name, (first, second) in _LEMMAS.items():
        if name in table.context.library and any(found.definition is second for _, found in present):
            pairs = [(lam(x, found.p), lam(x, found.q)) for x, found in present if found.definition is first]
            if proved := [each for p, q in pairs[:4] if (each := table.whole.lemma(name, P=p, Q=q))]:
                yield proved
