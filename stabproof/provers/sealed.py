"""The built-in words whose meanings would only distract. Provers know them by their laws, and don't write them out."""

from __future__ import annotations

from stabproof.terms.tree import Term

# By name, so that a claim without these words need not import them. No user's name has a `{}`.
MEASURABLE, SURELY, MUTUALLY = "measurable({}, {})", "almost_surely({})", "independent({}, {}, {})"
APART_GIVEN = "independent({}, {} | {})"
GRANTED = "finite means"  # counts as an operation of the hypothesis that every expectation is finite
CONDITIONING = frozenset(
    (
        *("E[{}]", "E[{} | {}]", SURELY, MEASURABLE, "filtration({})", "history({}, {}, {})"),
        *("independent({}, {})", MUTUALLY, APART_GIVEN, "same_law({}, {})"),
    )
)
SETS = frozenset(("finite({})", "radius({})", "argmax({}, {})", "argmin({}, {})"))
NORMS = frozenset(("norm({}, 1)", "norm({}, oo)", "norm({}, {})", "hadamard({}, {})", "vector_of({}, {})"))
SEALED = CONDITIONING | SETS | NORMS | {"projection({}, {})", "dual_norm({}, {})"}


def is_sealed(term: Term) -> bool:
    return term.op == "call" and term.data[0].name in SEALED
