"""What a symbol is for, as the words next to it tell in any sentence: "a sample of size n", "K arms"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from stabproof.documents.prose.units import Piece, Unit
from stabproof.documents.prose.vocabulary import COUNTED

_COUNTED = "|".join(COUNTED)
_IS = r"(?:is|denotes|be) (?:the|a|an) (?:\w+ ){0,2}"
# In each pattern the one bracket that captures is the symbol.
ROLE_WORDS = {
    "count": (
        r"(?:samples?|datasets?|data sets?|training set|batch|minibatch) (?:T |R |and )*of size ([TR])",
        rf"(T) (?:iid |independent |training )*(?:{_COUNTED})",
        rf"number (?:([TR]) of (?:\w+ )?(?:{_COUNTED}))",
        rf"number of (?:\w+ )?(?:{_COUNTED}) ([TR])",
        rf"([TR]) {_IS}(?:samplesize|horizon|dimension|number of (?:\w+ )?(?:{_COUNTED}))",
        r"(?:samplesize|horizon|dimension) ([TR])",
        r"(T) dimensional",
    ),
    "tally": (r"(T) (?:vertices|edges)",),
    "stepsize": (r"stepsizes? ([TR])", rf"([TR]) {_IS}stepsizes?"),
    "finite": (r"finite (?:and )?(?:nonempty )?(?:index )?(?:set|alphabet|class|domain) (T)",),
    "nonempty": (r"nonempty (?:and )?(?:finite )?(?:index )?(?:set|alphabet|class|domain) (T)",),
    "regulariser": (
        r"regulari[sz]ation (?:parameter|weight|strength) ([TR])",
        rf"([TR]) {_IS}regulari[sz]ation (?:parameter|weight|strength)",
    ),
    "discount": (r"discount factor ([TR])", rf"([TR]) {_IS}discount factor"),
    "confidence": (
        r"(?:confidence parameter|failure probability) ([TR])",
        rf"([TR]) {_IS}(?:confidence parameter|failure probability)",
    ),
    "probability": (
        r"with probability (T)",
        r"(?:(?:drop|dropout|erasure) rate|(?:success|sampling|acceptance|dropout) probability) (?:is )?(T)",
        r"(T) (?:is|denotes|be) the probability (?:that|of)",
    ),
    "radius": (r"(?:radius|diameter|standard deviation) ([TR])",),
    "class constant": (
        r"(T) (?:lipschitz|smooth|strongly convex|bounded)(?! by)",
        r"(?:lipschitz|smoothness) constant ([TR])",
    ),
}
_DESCRIBED = r"([TR])(?= (?:(?:,|and|T) ){{0,8}}(?:is|are|be|denotes?|the) (?:[a-z,]+ ){{0,{}}}(?:{}) )"
_BY_CHANCE = (
    r"stopping times?|(?:hitting|exit) time|(?:first|last) (?:time|round|step|iteration)|adaptive|data dependent|"
    r"which is random|with prior|stepsize , which depends on|depends on the (?:data|sample|past|history)|"
    r"(?:sample|empirical) (?:mean|average|variance|standard deviation)|"
    r"number of (?:times|pulls|visits|mistakes|\w+ (?:in which|on which|that|when|where))"
)
_OPERATORS = (
    r"hessians?|jacobians?|preconditioners?|covariances|linear (?:maps?|transformations?)|permutations?|projections|"
    r"projectors?|orthogonal projection|transition kernels?|hamiltonians?|quantum states?|rotations?"
)
# These only tell how to read a symbol, and make fewer steps follow.
_SORT_WORDS = {
    "random": (_DESCRIBED.format(6, _BY_CHANCE), r"(?:stopping time|(?:adaptive|data dependent) stepsizes?) ([TR])"),
    "operator": (_DESCRIBED.format(2, _OPERATORS),),
    "complex": (_DESCRIBED.format(2, r"characteristic functions?|fourier (?:transforms?|coefficients?)|imaginary"),),
    "iterate": (r"([TR])(?= (?:is|be|denotes?) (?:the|its) (?:T th |\w+ )?iterates? )",),
}
SORT_ROLES = frozenset(_SORT_WORDS)
_CONTINUOUS = frozenset("diffusion continuous sde ode flow brownian effective intrinsic fractal hausdorff".split())
_PATTERNS = [
    (role, re.compile(rf"(?<![^ ]){each} "))
    for role, patterns in (ROLE_WORDS | _SORT_WORDS).items()
    for each in patterns
]
_NEGATING = frozenset(("negative", "nonpositive", "zero", "signed", "complex", "real"))


def roles_in(units: Sequence[Unit]) -> Iterator[tuple[str, Piece]]:
    text = "".join(unit.text + " " for unit in units)
    words = {unit.text for unit in units}
    if words.isdisjoint("TR"):
        return
    for role, pattern in _PATTERNS:
        is_off = role not in SORT_ROLES and (words & _NEGATING or (role == "count" and words & _CONTINUOUS))
        for found in () if is_off else pattern.finditer(text):
            piece = units[text.count(" ", 0, found.start(1))].holds
            if isinstance(piece, Piece):
                yield role, piece
