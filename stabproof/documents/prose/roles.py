"""What a symbol is for, as the words next to it tell in any sentence: "a sample of size n", "K arms"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from stabproof.documents.prose.called import SORT_WORDS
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
_CONTINUOUS = frozenset("diffusion continuous sde ode flow brownian effective intrinsic fractal hausdorff".split())
_PATTERNS = [
    (role, re.compile(rf"(?<![^ ]){each} "))
    for role, patterns in (ROLE_WORDS | SORT_WORDS).items()
    for each in patterns
]
_NEGATING = frozenset(("negative", "nonpositive", "zero", "signed", "complex", "real"))
_SOLUTION = r"(?:(?:mini|maxi|opti)m(?:um|i[sz]er)|solution|root|zero|equilibrium|(?:fixed|stationary|saddle) point)"
_SOLUTIONS = [
    re.compile(rf"(?<![^ ]){pattern} ")
    for pattern in (
        rf"{_SOLUTION} (?P<name>T) (?:of|to|for) (?:the \w+ )?(?P<problem>[TR])",
        rf"(?P<name>T) (?:, )?(?:is |be |denotes? )?(?:the|an?) (?:\w+ ){{0,2}}{_SOLUTION} (?:of|to|for) "
        r"(?:the \w+ )?(?P<problem>[TR])",
        r"(?P<name>T) (?:that |which )?(?:(?:mini|maxi)mi[sz]es?|solves?) (?P<problem>[TR])",
        rf"(?P<problem>T) (?:attains|achieves|has) (?:its|a) (?:\w+ )?{_SOLUTION} at (?P<name>T)",
    )
]


def roles_in(units: Sequence[Unit]) -> Iterator[tuple[str, Piece]]:
    text = "".join(unit.text + " " for unit in units)
    words = {unit.text for unit in units}
    if words.isdisjoint("TR"):
        return
    for role, pattern in _PATTERNS:
        is_off = role not in SORT_WORDS and (words & _NEGATING or (role == "count" and words & _CONTINUOUS))
        for found in () if is_off else pattern.finditer(text):
            piece = units[text.count(" ", 0, found.start(1))].holds
            if isinstance(piece, Piece):
                yield role, piece


def solutions_in(units: Sequence[Unit]) -> Iterator[tuple[Piece, Piece]]:
    """Each symbol that the words call a solution, with its problem."""
    text = "".join(unit.text + " " for unit in units)
    for found in (each for pattern in _SOLUTIONS for each in pattern.finditer(text)):
        name, problem = (units[text.count(" ", 0, found.start(group))].holds for group in ("name", "problem"))
        if isinstance(name, Piece) and isinstance(problem, Piece):
            yield name, problem
