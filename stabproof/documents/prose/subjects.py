"""What a sentence is about, if that confines its formulas: a method that it names, or an example."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from stabproof.documents.prose.methods import methods_in
from stabproof.documents.prose.units import Piece, Unit

_VARIANTS = ("stochastic", "accelerated", "projected", "proximal", "normalised", "normalized", "averaged", "clipped")
_LEAD = f"(?:the )?(?:(?:{'|'.join(_VARIANTS)}) )?"
_FILLERS = r"(?:(?:algorithm|method|descent|iterates?|updates?|also|then|thus|T|CITE|\( CITE \)) )*"
_NAMED = re.compile(
    rf"(?<![^ ])(?:(\w+) {_FILLERS}(?:satisf(?:y|ies)|achieves?|guarantees|attains?|enjoys?|obeys?|incurs?) |"
    rf"(?:for|with|turn to|consider|analy[sz]e|run|case of) {_LEAD}(\w+) {_FILLERS}(?:, |: |we |$)|"
    rf"(?:regret|error|risk|loss|iterates?|output|rate) of {_LEAD}(\w+) )"
)
_NO_NAME = re.compile(
    r"it|then|this|that|these|they|which|both|each|all|one|we|[lr]hs|\w+(ity|ness|ing|tion|ence)|"
    r"algorithms?|methods?|iterates?|updates?|lemma|theorem|assumption|"
    r"the|an?|any|every|their|its|same|above|proposed|new|optimal|general|online"
)
_EXAMPLE = re.compile(
    r"(as|for) (an? |one |another )?(\w+ )?(example|illustration|instance)\b|to illustrate\b|"
    r"(we |let us )?(now )?(consider|give|take) (the|an?) (\w+ ){0,2}(counter)?example\b"
)
_PRESENTING = re.compile(
    r"\b(updates|update( rules?)?|iterations?|scheme|[osp]de|differential equations?|dynamics|"
    r"(loss|objective) function)( \( [osp]de \))?( [a-z]+ CITE| proposed (by|in) CITE)?"
    r"( is| are| reads| takes? the form)?( :)? $"
)
_DERIVING = re.compile(
    r"\b(REF|(gives?|get|obtain|yield|lead|become|rewrit|written|reduc|impl[yi]|deriv|deduc|follows (that|from)|"
    r"mean|satisf|correspond|equivalen|simplif|show|result|recover|find)\w*|"
    r"thus|hence|therefore|then|so|since|because|case)\b"
)


def methods_named(units: Sequence[Unit]) -> Iterator[tuple[int, str]]:
    """The Adam of "Adam satisfies", "the regret of Adam" and "we turn to Adam", with its place."""
    text = "".join(unit.text + " " for unit in units)
    for found in _NAMED.finditer(text):
        at = text.count(" ", 0, found.start(found.lastindex or 0))
        name, typed = units[at].text, units[at].token.text
        is_a_name = typed[0].isupper() or any(unit.text in ("descent", "method") for unit in units[at + 1 : at + 2])
        if is_a_name and name.islower() and not (_NO_NAME.fullmatch(name) or methods_in(name)):
            yield at, " ".join([*(unit.text for unit in units[at - 1 : at] if unit.text in _VARIANTS), name])


def is_an_example(heading: str) -> bool:
    """Or another environment whose formulas the paper doesn't claim in general."""
    return bool(re.search("example|exercise|conjecture|question|problem", heading.lower()))


def opens_an_example(units: Sequence[Unit]) -> bool:
    return bool(_EXAMPLE.match(" ".join(unit.text for unit in units[:9])))


def presented(units: Sequence[Unit]) -> Iterator[Piece]:
    """The displays that a sentence puts forward as the equations of a method or a model."""
    words = [unit.text for unit in units]
    text = " ".join(words[: words.index("D")]) + " " if "D" in words else ""
    if _PRESENTING.search(text) and not _DERIVING.search(text):
        shown = takewhile(lambda unit: unit.text in ("D", "and", ","), units[words.index("D") :])
        yield from (unit.holds for unit in shown if isinstance(unit.holds, Piece))
