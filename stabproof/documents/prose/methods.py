"""The arguments that a text may name for a step."""

from __future__ import annotations

import re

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
        "definition": r"definition|update|construction",
        "algebra": "expand|simplif|algebra|calculation|computation|completing the square|factor(ing|is|iz)",
    }.items()
}
# These need nothing that the text might have said elsewhere, so a step that gives only them as reasons can be refuted.
SELF_CONTAINED = frozenset(("cauchy-schwarz", "young", "am-gm", "triangle", "algebra"))


# A general theorem, a manipulation, or only a name for the left side. None can supply a condition that the text lacks.
_GENERAL = re.compile(
    r"(by|using|applying|from) .*(identity|inequality|formula|expansion|chain rule|duality)|"
    r"(taking|bounding|factoring|grouping|splitting|multiplying|differentiating|integrating) .*|"
    r"(the|its) .*(\b(is|are|reads|equals|bounded by|given by)|(identity|inequality|formula|chain rule) \w+)"
)
_PARTICULAR = re.compile(
    r"REF|CITE|assum|choice|chosen|defin|condition|hypothes|construct|propert|previous|above|last|same|optimal|update|"
    r"\b(the|this|that) (inequality|identity|formula|rule)|model|equation|problem|system|stopping|limit|expectation|descent"
)


def is_general(words: str) -> bool:
    return bool(_GENERAL.fullmatch(words)) and not _PARTICULAR.search(words)


def methods_in(words: str) -> list[str]:
    return [name for name, pattern in METHODS.items() if pattern.search(words)]
