"""What the words of a sentence make of each formula in it.

The words set a cue, which holds until other words change it:

    let, for    introduce a symbol afresh         assume, if, since    put a condition
    define      "set", "choose", "where", "with": a hypothesis only if the formula is a definition or a plain bound
    claim       the main clause, "we have"     goal    "it remains to show"     doubt   after "not", "or", "unless"

An unknown turn of phrase gives `claim`, so that it can make a step `assumed` but never `proved`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stabproof.documents.outline import Maths

HYPOTHETICAL = frozenset(("let", "for", "assume", "if", "since", "define"))
_CUES = {
    word: cue
    for cue, words in {
        "let": "let letting fix fixing consider case",
        "assume": "assume assuming suppose supposing given",
        "if": "if when whenever provided",
        "since": "since because",
        "define": "define defined defining denote denoted denotes set setting choose choosing take taking pick picking "
        "put putting write writing where with substitute substituting plugging here form rule",
        "claim": "then have get obtain thus hence so therefore implies imply implying gives give giving yields yield "
        "yielding follows holds hold use used uses using note notice observe recall know see find conclude shows "
        "becomes proves means us consequently which from by but",
        "goal": "show prove want need needs suffices enough remains claim goal aim wish hope would require requires "
        "verify check establish ensure guarantee showing proving",
        "doubt": "not no never cannot unless otherwise false wrong fails or either iff whether instead rather neither "
        "nor violates without unlike whereas",
    }.items()
    for word in words.split()
}
_CONNECTORS = frozenset("if when whenever provided that and since because satisfying satisfies satisfy with".split())
_PROPERTIES = {
    word: meaning
    for meaning, words in {
        "positive": "positive",
        "complex": "complex",
        "nonnegative": "nonnegative",
        "integer": "integer integers natural",
        "real": "real reals scalar scalars",
        "vector": "vector vectors",
        "matrix": "matrix matrices",
        "random": "random",
        "function": "function functions",
        "constant": "constant constants deterministic fixed",
    }.items()
    for word in words.split()
}
# Words that name a symbol without constraining it.
_HARMLESS = frozenset(_PROPERTIES) | set(
    "a an the any all every each arbitrary two three number numbers variable variables parameter parameters strictly "
    "step size sizes stepsize learning rate radius horizon time sequence valued - and both given point points "
    "free tuning weight weights regularization regularisation scale margin dimension sample samples".split()
)
_PREPOSITIONS = frozenset("of in on over to by for with at from that , ( variance mean".split())
_COPULAS = frozenset("is are be denote denotes stands represents equals satisfies satisfy has have as lies".split())
_INTRODUCING = frozenset("let define denote write call choose pick set take some exists exist where".split())
_REASONS = frozenset("since because using used use uses follows due".split())
_CONSEQUENCES = frozenset("so hence thus therefore then get obtain gives yields".split())
_CONDITIONAL = [[word] for word in "if when whenever otherwise unless fails implies does".split()]
_HOLDING = frozenset("holds hold true trivial trivially clear obvious immediate".split())
_BEFORE_A_GOAL = frozenset("to we it our the will now first next then also must shall us only is by , just".split())
_LOOKING_BACK = frozenset("here this used last inequality inequalities equality step line".split())
_DESCRIPTION_ENDS = frozenset(", ; : ( ) and such with satisfying then so".split())

_EVERY = ("all", "any", "every", "each")
_IN_A_RANGE = frozenset((*_EVERY, *"$ , and fixed real integer integers number numbers vector vectors points".split()))
_AFTER_A_RANGE = frozenset(("", *"$$ ; : ) then we it let define set for that the assume suppose".split()))
_LIMITING = frozenset("if when whenever provided such satisfying".split())


class Cued(NamedTuple):
    maths: Maths
    cue: str
    trailing: bool  # it comes after a display
    properties: frozenset[str]  # such as "positive", from the words beside it
    described: bool  # the words say something more of it, which is not understood
    labelled: bool  # it follows a noun that may say something of it, as in "the smallest eigenvalue"
    glossed: bool  # it is `described` by what follows it, as in "let x > 0 be small"
    explains: bool  # it is given as the reason for a display
    qualifies: bool  # it is a range that follows its formula


def cued(parts: Sequence[str | Maths], cue: str = "claim") -> Iterator[Cued]:
    words = _words(parts)
    main_clause = max((at for at, word in enumerate(words) if word in ("then", "we", "it", "and", "$$")), default=-1)
    is_goal, trailing, taken, explains, qualifies = False, words[:1] == ["here"], False, False, False
    exists, looks_back = False, not _LOOKING_BACK.isdisjoint(words[:6])
    for at, (part, word) in enumerate(zip(parts, words, strict=True)):
        before, after = words[max(at - 1, 0)], words[at + 1 : at + 4]
        if isinstance(part, Maths):
            if word == "$$" and cue in ("for", "if", "since") and before not in _CONNECTORS:
                cue = "claim"
            own = "doubt" if after[:1] == ["or"] or after[:2] == [",", "or"] else cue
            # "y = 1 if x > 0" says neither; nor is "there is a c with c > 1" a hypothesis.
            own = "doubt" if word == "$" and own in ("let", "define", "assume") and after[:1] in _CONDITIONAL else own
            own = "claim" if own == "define" and exists and not trailing else own
            own = "goal" if is_goal and own == "claim" else own
            yield Cued(part, own, trailing, *_description(words, at), explains, qualifies and cue == "for")
            trailing, taken = trailing or word == "$$", True
            continue
        exists = exists or (word == "there" and cue == "claim")
        explains = (explains or (word in _REASONS and (trailing or looks_back))) and word not in _CONSEQUENCES
        if word == "for":
            qualifies = before in ("$", "$$") or (
                cue == "claim" and not _HOLDING.isdisjoint(words[max(at - 4, 0) : at])
            )
        if word in (",", ":", ";"):
            listing = after[:1] == ["and"] or (after[:1] == ["$"] and (cue == "define" or at < main_clause or trailing))
            if cue not in ("let", "assume", "doubt") or after[:1] == ["$$"] or word == ";":
                cue = cue if listing and taken else "claim"
        elif (found := _cue(word, before, after, cue)) is not None:
            is_goal = is_goal or found == "goal"
            cue, taken = "claim" if found == "goal" else found, False


def has_range_in_words(parts: Sequence[str | Maths]) -> bool:
    """Whether a "for all x" says more of x than its formulas do, as "for all positive x" and "for x near 0" do."""
    words = [*_words(parts), "", ""]
    for start in (at for at, word in enumerate(words) if word == "for" and words[at + 1] in (*_EVERY, "$")):
        at = next(at for at in range(start + 1, len(words)) if words[at] not in _IN_A_RANGE)
        if "$" not in words[start:at] or words[at] not in _AFTER_A_RANGE or not _LIMITING.isdisjoint(words[at:]):
            return True
    return False


def _words(parts: Sequence[str | Maths]) -> list[str]:
    words = [part.lower() if isinstance(part, str) else "$$" if part.environment else "$" for part in parts]
    for at in range(len(words) - 2):
        if words[at : at + 3] == ["non", "-", "negative"]:
            words[at : at + 3] = ["a", "a", "nonnegative"]
    return words


def _cue(word: str, before: str, after: Sequence[str], cue: str) -> str | None:
    following = after[0] if after else ""
    if cue == "doubt" and word not in ("then", "we", "so", "thus", "hence", "therefore"):
        return None
    if word == "without" and following == "loss":
        return None
    if word == "for":
        return "for" if following in ("$", "all", "any", "every", "each", "some", "fixed") else None
    if word == "as" and list(after[:2]) in (["long", "as"], ["soon", "as"]):
        return "if"
    if word == "with" and "probability" in after:
        return "claim"
    if word == "if" and before in ("only", "even"):
        return "doubt"
    if word in ("we", "it", "this", "one"):
        return None if before in ("if", "when", "since", "suppose", "assume", "that") or word == "one" else "claim"
    if word in ("by", "from", "have", "holds", "hold", "which") and cue in ("let", "assume", "define"):
        return "claim" if cue == "define" and before not in ("defined", "denote", "denoted") else None
    if word in ("with", "set", "where", "given", "defined", "denote") and cue in ("let", "assume", "for", "if"):
        return None
    if word == "given" and following == "by":
        return "define"
    if word in ("show", "prove", "check", "verify") and before in ("can", "also", "easily"):
        return "claim"
    if word in ("guarantee", "claim", "check", "goal") and before not in (*_BEFORE_A_GOAL, word):
        return None
    return _CUES.get(word)


def _description(words: Sequence[str], at: int) -> tuple[frozenset[str], bool, bool, bool]:
    """What the words say of the formula at this place, and of those listed with it."""
    start = end = at
    while start > 1 and at - start < 20 and words[start - 1] in (",", "and") and words[start - 2] in ("$", ","):
        start -= 1 if words[start - 2] == "," else 2
    while (
        end - at < 20 and words[end + 1 : end + 2] in ([","], ["and"]) and words[end + 2 : end + 3] in (["$"], ["and"])
    ):
        end += 1 if words[end + 2] == "and" else 2
    said: list[str] = []
    while start > 0 and len(said) < 8 and words[start - 1] in _HARMLESS and words[start - 1] != "and":
        start -= 1
        said.append(words[start])
    lead = words[start - 1] if start else ""
    labelled = not (lead in _PREPOSITIONS or lead in _CUES or lead in ("", "$", "$$", "and"))
    described = lead in ("some", "exists", "exist", "absolute", "universal", "suitable")
    after, glossed = words[end + 1 : end + 14], False
    said = [] if lead in ("non", "not") else said
    if after and after[0] in _COPULAS and lead not in ("of", "in", "on", "to", "at", "between"):
        rest = after[1 : next((n for n, word in enumerate(after) if word in _DESCRIPTION_ENDS), len(after))]
        counts = rest[:3] == ["the", "number", "of"] and "$" not in rest
        glossed = not (counts or (rest and _HARMLESS.issuperset(rest)))
        # In "the square of a positive number" the properties are those of something else.
        own = rest[
            : next((n for n, word in enumerate(rest) if word in _PREPOSITIONS or word in ("not", "non")), len(rest))
        ]
        said += ["integer"] if counts else own
    elif lead in _INTRODUCING and not said and after[:1] not in ([], [","], ["-"]):
        described = True
    if not {"definite", "semidefinite", "semi", "matrix", "function", "functions", "vector", "or"}.isdisjoint(said):
        said = [word for word in said if word not in ("positive", "nonnegative", "real", "integer", "scalar")]
    return frozenset(_PROPERTIES[word] for word in said if word in _PROPERTIES), described or glossed, labelled, glossed
