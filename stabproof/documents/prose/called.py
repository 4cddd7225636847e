"""What the text calls a symbol, in words that were not understood, and which conventions survive that.

"A parameter is not random" is a convention for a letter of which nothing is said. Once the text calls it something, the
convention stands only if that is a kind of thing that is listed here. Otherwise it is a guess.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import dropwhile, takewhile

from stabproof.documents.prose.readings import Reading, Said, spelt
from stabproof.documents.prose.units import Piece
from stabproof.documents.prose.vocabulary import CONSTRAINING, LIMITING, PREPOSITIONS, SPECIAL

# What is settled before anything is drawn, and stays as it is.
_FIXED = frozenset(
    """constant parameter hyperparameter stepsize rate schedule factor coefficient weight exponent order degree level
    bound threshold tolerance accuracy precision radius diameter margin gap width depth length size samplesize
    dimension dimensionality rank horizon budget number integer index scale scaling bandwidth temperature friction
    momentum discount strength penalty regularization regularisation multiplier modulus smoothness probability
    variance deviation mean expectation moment covariance bias proxy entropy divergence complexity cardinality
    eigenvalue optimum endowment function objective loss risk potential kernel""".split()
)
# Real numbers, or functions that have those as their values.
_NUMBERS = (_FIXED - {"covariance", "eigenvalue", "kernel", "weight"}) | frozenset(
    """reward cost gain regret return payoff wealth price value error residual noise score count time sum total term
    average difference ratio fraction quantity norm distance area volume mass density energy likelihood label
    maximum minimum supremum infimum integral variable scalar utility""".split()
)
_WHOLE = frozenset(
    """total time finite fixed known unknown given maximum maximal positive ambient input output feature data problem
    state action parameter embedding hidden latent training mini planning same common""".split()
)
# What is called one of these is read as random.
_RANDOM = (
    r"stopping times?|(?:hitting|exit) time|(?:first|last) (?:time|round|step|iteration)|adaptive|data dependent|"
    r"which is random|with prior|stepsize , which depends on|depends on the (?:data|sample|past|history)|"
    r"(?:sample|empirical) (?:mean|average|variance|standard deviation)|"
    r"number of (?:times|pulls|visits|mistakes|\w+ (?:in which|on which|that|when|where))"
)
# And what is called one of these may be.
_DRAWN = re.compile(
    rf"\b({_RANDOM}|random\w*|stochastic(?! (gradient|optimi))|empirical\w*|sampled?|drawn|observed|reali[sz]ed|"
    r"uniform (on|over)|estimat\w+|learned|learnt|fitted|trained|adapt\w+|stopping|hitting|posterior|prior|"
    r"(data|sample|history) (depend|driven)\w*|(output|returned|selected|chosen|picked|computed|produced|found) "
    r"(by|from)|line search|cross validat\w+|which depends|times|pulls|visits|mistakes|so far)\b"
)
_OPERATORS = (
    r"hessians?|jacobians?|preconditioners?|covariances|linear (?:maps?|transformations?)|permutations?|projections|"
    r"projectors?|orthogonal projection|transition kernels?|hamiltonians?|quantum states?|rotations?"
)
_DESCRIBED = r"([TR])(?= (?:(?:,|and|T) ){{0,8}}(?:is|are|be|denotes?|the) (?:[a-z,]+ ){{0,{}}}(?:{}) )"
# These tell how to read a symbol in any sentence. The bracket that captures is the symbol.
SORT_WORDS = {
    "random": (_DESCRIBED.format(6, _RANDOM), r"(?:stopping time|(?:adaptive|data dependent) stepsizes?) ([TR])"),
    "operator": (_DESCRIBED.format(2, _OPERATORS),),
    "complex": (_DESCRIBED.format(2, r"characteristic functions?|fourier (?:transforms?|coefficients?)|imaginary"),),
    "iterate": (r"([TR])(?= (?:is|be|denotes?) (?:the|its) (?:T th |\w+ )?iterates? )",),
}
_MOVING = re.compile(
    r"\b(var(y|ies|ying)|chang(es|ing)|evolv\w+|decays|decaying|grows|adaptive\w*|instantaneous|current|anew|"
    r"(time|round|state|position) dependent|nearest|closest|halved|doubled|decreased|increased|updated|reset|"
    r"(each|every|that|this) (round|step|iteration|time|epoch|episode|phase|stage))\b"
)
_TITLES = re.compile(r"condition number|(strong convexity|smoothness) (parameter|constant)|optimi[sz]ing|induction")
# A name with one of these may stand for a formula.
_TELLING = re.compile(
    r"\b(probab|distrib|weight|frequen|fraction|share|proportion|averag|mean|max|min|least|best|sum\b|sums|total|cumul|"
    r"number|count|prime|integer|monoton|(non)?(in|de)creas|eigen|singular|norm|dist|root|inverse|conjugate|dual|same|"
    r"complement|partition|disjoint|distinct|ratio|product|differen|squar|half|twice|permut|line \d|may recall)"
)
_UNMOVED = re.compile(r"\b(not|never|non|deterministic|fixed|constant)\b")
_VERB = r"(?:to )?(?:be|is|are|denotes?|represents?|as) "
_NAMING = re.compile(rf"(?:{_VERB})?(?:a|an|the|any|some|its|their|two) (.+)|(?:be|denote) ((?:\w+ ){{0,3}}\w+s\b.*)")
_PLURALS = ("s$", ""), ("es$", ""), ("ies$", "y")
_ENDS = PREPOSITIONS | {"by", "that", "which", "whose", "and", "when", "where", "such", "see", "…"}
_USUAL = {
    "inner": r"^(?!.*(weighted|indefinite|lorentz|minkowski|semi|pseudo)).*((inner|scalar|dot) products?|pairing)",
    "norm": r"^(?!.*(semi|quasi|pseudo|nonzero)).*(norm|length)",
    "abs": r"absolute|modulus|norm|magnitude|euclidean|cardinality",
}
_PICKED = re.compile(
    r"\b(in|at|on) (each |every )?(round|step|time|iteration|episode|epoch) [TR] , (\w+ ){1,3}"
    r"(picks?|chooses?|selects?|draws?|receives?|observes?) (a|an|some) (\w+ ){1,2}$"
)


def descriptions(said: Said, reading: Reading) -> list[str]:
    """Its gloss or the unread words that stand for one, a clause with "which", and that it is picked in each round."""
    if said.mood == "mention":
        return [said.gloss] * bool(said.gloss)
    following = reading.units[said.at + 1 : said.at + 30]
    after = list(takewhile(lambda unit: unit.text not in ("T", "R", "D", ";"), following))
    own = list(takewhile(lambda unit: unit.text != ",", after))
    is_unread = (
        bool(own) and own[0].text in ("be", "is", "denote", "denotes") and any(map(reading.unread.__contains__, own))
    )
    relative = spelt(list(dropwhile(lambda unit: unit.text != "which", after)))
    before = "".join(unit.text + " " for unit in reading.units[max(said.at - 14, 0) : said.at])
    return list(
        filter(None, [spelt(own) if is_unread else said.gloss, relative, "anew" * bool(_PICKED.search(before))])
    )


@lru_cache(maxsize=5_000)
def _kind(words: str) -> tuple[str, ...]:
    """The words that name a kind of thing, up to its noun: "the step size of the method" names a step size."""
    found = _NAMING.fullmatch(words)
    own: list[str] = []
    for word in (found[1] or found[2]).replace(",", "").split() if found else ():
        if own and (word in _ENDS or (word.endswith("ed") and own[-1].removesuffix("s") in _NUMBERS)):
            break
        own += [word] * (word not in ("…", "th"))
    return tuple(own)


def _kinds(called: Iterable[str]) -> list[tuple[str, ...]]:
    return [kind for kind in map(_kind, called) if kind]


def _is_none_of(called: Iterable[str], nouns: frozenset[str]) -> bool:
    named = [kind[-1] for kind in _kinds(called)]
    return bool(named) and not any({noun, *(re.sub(*each, noun) for each in _PLURALS)} & nouns for noun in named)


def says(called: Iterable[str], pattern: str) -> bool:
    return any(re.search(rf"\b({pattern})\b", words) for words in called)


def only_names(words: str) -> bool:
    """Whether unread words just give a thing its name, as "the edge of the weak learner" does, or name an operation."""
    plain = _TITLES.sub("", words)
    listed = re.findall(r"(?<![\\\w])[a-z]{2,}", plain)
    is_telling = CONSTRAINING.search(plain) or _TELLING.search(plain) or any(map(LIMITING.fullmatch, listed))
    return len(words.split()) < 16 and not is_telling and SPECIAL.isdisjoint(listed)


def is_drawn(called: Iterable[str]) -> bool:
    """Whether words speak of chance. The variance of a random variable is not random, so only its own words count."""
    own = (re.split(r"\b(?:of|between) (?!times|pulls|visits|mistakes)", words)[0] for words in called)
    return any(_DRAWN.search(words) and not _UNMOVED.search(words) for words in own)


def may_be_random(called: Sequence[str]) -> bool:
    if any(kind[0] in ("given", "fixed", "deterministic", "prescribed") for kind in _kinds(called)):
        return is_drawn(called)
    is_a_tally = says(called, r"number of .*(that|which|when|where|until|before|with|in$|on$|\w+ed)")
    return is_a_tally or _is_none_of(called, _FIXED) or is_drawn(called)


def is_moving(called: Iterable[str]) -> bool:
    return any(_MOVING.search(words) and not _UNMOVED.search(words) for words in called)


def may_move(called: Sequence[str]) -> bool:
    return _is_none_of(called, _FIXED) or is_moving(called)


def may_be_no_number(called: Sequence[str]) -> bool:
    return _is_none_of(called, _NUMBERS)


def may_be_a_fraction(called: Iterable[str]) -> bool:
    """The ambient dimension is an integer, and the effective one is not."""
    kinds = (kind for kind in _kinds(called) if kind[-1] in ("dimension", "horizon", "samplesize", "number"))
    return any(not _WHOLE.issuperset(kind[:-1]) for kind in kinds) or says(called, "diffusion|flow|sde|ode|continuous")


def may_be_another(called: Iterable[str], usual: str) -> bool:
    """Whether it is called something that has a word beyond the `usual` ones."""
    return any(not set(usual.split()).issuperset(kind) for kind in _kinds(called))


def renames(said: Said, reading: Reading, operation: str, is_generic: bool) -> bool:
    """Whether a sentence says what some bars or brackets stand for, and that is not what they usually do."""
    at = next((at for at, unit in enumerate(reading.units) if unit.holds is said.piece), len(reading.units))
    before, words = (
        " ".join(unit.text for unit in part) for part in (reading.units[:at], reading.units[at + 1 : at + 12])
    )
    verbs = "(to )?(denotes?|means?|stands? for|counts)|for the" + "|is|be" * is_generic
    is_naming = re.match(f"({verbs}) ", words) or (re.search(r"\bdenote( .*)? by$", before) and words[:2] != ", ")
    return bool(is_naming) and not re.search(_USUAL[operation], words)


def has_a_noun(said: Said, reading: Reading) -> bool:
    """As the e of "we bound the residual e" has, and that of "the number e" has not."""
    at = next((at for at, unit in enumerate(reading.units) if unit.holds is said.piece), 0)
    words = " ".join(unit.text for unit in reading.units[max(at - 3, 0) : at])
    return bool(re.search(r"\b(the|a|an|its) (\w+ )?[a-z]+$", words)) and not re.search(
        r"number|constant|base|factor|\b(of|by)$", words
    )


def written_for(said: Said, reading: Reading) -> Piece | None:
    """The Y of "we write X for Y" and "X denotes Y"."""
    after = list(dropwhile(lambda unit: unit.holds is not said.piece, reading.units))[1:4]
    found = re.match(r"(for|denotes|means|to denote|stands for) T", " ".join(unit.text for unit in after))
    meant = after[found[0].count(" ")].holds if found else None
    return meant if isinstance(meant, Piece) else None
