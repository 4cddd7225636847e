"""The ways to say that a function is smooth, is a contraction or has a minimiser, each put in the listed way."""

from __future__ import annotations

import re

from stabproof.documents.prose.comparisons import matches
from stabproof.documents.prose.units import Unit

_HAVING = re.compile(r"(?<![^ ])T (?:is|are|be) with (?=T smooth )")
_ITS_GRADIENT = re.compile(r"(?<![^ ])T (?:is|be) (?:(?!and )[a-z]+ ){1,3}(?:, )?and its gradient is T lipschitz ")
_CONTRACTION = re.compile(r"(?<![^ ])(?:is|be) (?:a T contraction(?: map| mapping)?|T expansive) (?=$|[,;] |and )")
_WITH_MINIMISER = re.compile(
    r"(?:let|(?:we )?(?:assume|suppose)(?: that)?) T (?:be|is) (?:(?!(?:on|over|in|with|let|is|be) )(?:[a-z]+|T|,) )+"
    r"with (?:an? |the )?(?:global |unique )?minimiser T (?=$|; |(?:, )?and (?:let|assume|suppose) )"
)
_COMPRESSING = ("compress", "quanti", "sparsif")  # a contraction is another thing there


def with_regularity(units: list[Unit]) -> list[Unit]:
    result = list(units)
    for _, _, end in matches(_HAVING, result):
        del result[end - 1]
    for _, _, end in matches(_ITS_GRADIENT, result):
        result[end - 5 : end] = [result[end - 2], result[end - 1]._replace(text="smooth")]
    if not any(unit.text.startswith(_COMPRESSING) for unit in units):
        for _, start, end in matches(_CONTRACTION, result):
            constant = next(unit for unit in result[start:end] if unit.text == "T")
            result[start + 1 : end] = [constant, result[end - 1]._replace(text="lipschitz")]
    for _, start, end in (each for each in matches(_WITH_MINIMISER, result) if not each[1]):
        words = [unit.text for unit in result[:end]]
        function, at = result[words.index("T")], words.index("with", start)
        added = [result[at]._replace(text=word) for word in "and let T be a minimiser of T".split()]
        added[2], added[-1] = result[end - 1], function
        result[at:end] = added
    return result
