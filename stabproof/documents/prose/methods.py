"""The arguments that a text may name for a step."""

from __future__ import annotations

import re
from typing import Literal

METHODS = {
    name: re.compile(rf"\b({words})")
    for name, words in {
        "jensen": "jensen",
        "cauchy-schwarz": "cauchy|schwart?z",
        "holder": "hoe?lder",
        "young": "young|peter paul",
        "am-gm": "am gm|arithmetic (mean )?(and )?geometric",
        "triangle": "triang(le|ular) ineq",
        "markov": "markov ineq",
        "chebyshev": "t?cheby[sc]hev",
        "pinsker": "pinsker",
        "hoeffding": "hoeffding",
        "azuma": "azuma",
        "bernstein": "bernstein",
        "chernoff": "chernoff",
        "massart": "massart",
        "maximal-inequality": "maximal ineq",
        "fano": "fano",
        "gibbs": "gibbs ineq",
        "donsker-varadhan": "donsker|change of measure",
        "sherman-morrison": "sherman",
        "schur": "schur",
        "elliptical-potential": "elliptic(al)? potential",
        "smoothness": "smooth|descent lemma|co ?coerciv",
        "strong-convexity": r"strong(ly)? convex",
        "convexity": r"(?<!strong )(?<!strongly )convex",
        "concavity": "concav",
        "lipschitz": "lipschitz",
        "summing": r"sum(ming|mation|med)? (\w+ ){0,4}(over|from|up)\b|summing|averaging",
        "telescoping": "telescop|unroll|unwind|iterating|recursively",
        "expectation": r"tak(e|ing) (\w+ ){0,2}expectation",
        "tower": "tower|(total|iterated) expectation",
        "independence": "independen",
        "union-bound": "union bound",
        "definition": r"definition|(?<!^the )update|update (rule|equation|formula)|construction",
        "algebra": "expand|simplif|algebra|calculation|computation|completing the square|factor(ing|is|iz)",
    }.items()
}
# These need nothing that the text might have said elsewhere, so a step that gives only them as reasons can be refuted.
SELF_CONTAINED = frozenset(("cauchy-schwarz", "young", "am-gm", "triangle", "algebra"))


# A general theorem, a manipulation, or only a name for the left side. None can supply a condition that the text lacks.
_THEOREM = "(identity|inequality|formula|expansion|lemma|theorem|rule|bound|duality)"
_GENERAL = re.compile(
    rf"(by|using|applying|from) (?!the bound).*{_THEOREM}( for \w+( \w+)?)?|"
    r"(taking|bounding|factoring|grouping|splitting|separating|differentiating|integrating|converting|summing) .*"
)
_PARTICULAR = re.compile(
    r"REF|CITE|\b(the|this|that) (identity|inequality|formula|lemma|theorem|rule)|assum|choice|chosen|defin|condition|"
    r"hypothes|construct|propert|previous|above|last|same|optimal|(?<!^the )update|model|problem|zero|vanish|"
    r"equat|system|stopping|limit|expectation|descent lemma|satisf|obey|fixed|solution|\b(this|which|it|we)\b"
)
# What is done to formulas that are already at hand.
_OPERATION = re.compile(
    r"(by )?(summing|adding|multiplying|dividing|iterating|unrolling|combining|rearranging|solving|inverting|"
    r"plugging|substituting|choosing|equivalently|in REF|REF becomes|with the stated value)\b.*|.* telescopes"
)


def kind_of(wording: str, is_subject: bool) -> Literal["general", "operation", "appeal"]:
    """An appeal may bring in something that is said nowhere else: "by orthogonality", "by our choice of η"."""
    if _OPERATION.fullmatch(wording):
        return "operation"
    return "general" if (is_subject or _GENERAL.fullmatch(wording)) and not _PARTICULAR.search(wording) else "appeal"


def methods_in(words: str) -> list[str]:
    return [name for name, pattern in METHODS.items() if pattern.search(words)]
