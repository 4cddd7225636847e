"""The built-in words whose meanings would only distract. Provers know them by their laws, and don't write them out."""

from __future__ import annotations

from stabproof.terms.tree import Term

# By name, so that a claim without these words need not import them. No user's name has a `{}`.
MEASURABLE, SURELY = "measurable({}, {})", "almost_surely({})"
GRANTED = "finite means"  # counts as an operation of the hypothesis that every expectation is finite
CONDITIONING = frozenset(
    (
        *("E[{}]", "E[{} | {}]", SURELY, MEASURABLE, "filtration({})", "history({}, {}, {})"),
        *("independent({}, {})", "independent({}, {}, {})", "independent({}, {} | {})", "same_law({}, {})"),
    )
)
SETS = frozenset(("finite({})", "radius({})", "argmax({}, {})", "argmin({}, {})"))
SEALED = CONDITIONING | SETS | {"projection({}, {})", "dual_norm({}, {})", "norm({}, oo)"}


def is_sealed(term: Term) -> bool:
    return term.op == "call" and term.data[0].name in SEALED
