"""Why a step that fails at some point may still be right: the reasons not to cry wolf.

A step is refuted only if there is none, and only at a point that meets all that is in force, guesses too.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from stabproof.checking.papers import guesses
from stabproof.checking.papers.posing import Posed
from stabproof.checking.papers.premises import Support
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.facts import Property, Unread
from stabproof.documents.notation import name_text, text
from stabproof.documents.notation.habits import contents
from stabproof.documents.prose.called import only_names
from stabproof.errors import Place
from stabproof.terms.build import ZERO
from stabproof.terms.claims import Claim
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, INT, OMEGA, REAL, VEC, function, is_number
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

# These name a fact of the paper, and the other methods a theorem that holds anyway.
_BY_A_FACT = frozenset(
    "smoothness convexity strong-convexity concavity lipschitz independence definition summing expectation".split()
)
_STRANGE = "nothing that was read says what"
_PLAIN_SORTS = (VEC, *(function(index, value) for index in (INT, REAL) for value in (REAL, VEC, BOOL)))


class Test(NamedTuple):
    """What a witness has to meet, and what stands in the way of calling it a refutation."""

    claim: Claim
    met: tuple[Support, ...]
    obstacles: tuple[str, ...]


def where(place: Place, here: Place) -> str:
    return f"line {place.line}" + (f" of {place.file}" if place.file != here.file else "")


def of_the_step(posed: Posed) -> list[str]:
    """The obstacles that take no reading of the facts."""
    step, goal = posed.relation, posed.goal
    found = [*step.doubts, *goal.doubts]
    if goal.opaque:
        found.append(f"{', '.join(sorted(map(text, goal.opaque))[:4])} is not understood")
    found += [_not_understood(each, step.place) for each in step.context.unread]
    found += [f"it rests on {each.text}, which was not read" for each in step.cites if not each.facts]
    if "other logarithm" in step.context.conventions and "log" in operations(goal.term):
        found.append("the document speaks of logarithms to another base")
    for held in step.context.facts:
        if isinstance(held.fact.says, Property) and held.fact.says.word == "generic":
            found.append(f"{where(held.fact.place, step.place)} lets a constant change from line to line")
    if not any(held.named for held in step.context.facts):
        found += [_no_fact(each.name) for each in step.methods if each.name in _BY_A_FACT]
    is_alone = step.previous is None and step.following is None and step.role == "step"
    if is_alone and goal.term.op == "eq" and ZERO in goal.term.args and goal.term.free:
        found.append("it may be an equation to solve, not an identity")
    return found


def test_of(posed: Posed, settled: Collection[int]) -> Test:
    """`settled` are the relations that a witness need not meet: a proved one holds anyway, a refuted one is no fact."""
    step, goal = posed.relation, posed.goal.term
    facts = [held for held in step.context.facts if not _is_settled(held.fact.asserted_by, settled, step.index)]
    supports, unread = posed.read(facts)
    met = _connected(goal, supports)
    obstacles = [f"{where(held.fact.place, step.place)} says something that could not be used" for held in unread]
    for each in met:
        if each.read.opaque or each.read.doubts or (each.fact and each.fact.unread):
            obstacles.append(f"{where(each.place, step.place)} says something that a witness can't be held to")
    obstacles += [*_strangers(posed, supports), *_in_two_roles(posed, supports)]
    met = [*(each for each in met if not each.read.opaque), *posed.signs(supports)]
    claim = posed.obligation(met, 0).claim(range(len(met)))
    usual = guesses.usual_ranges(goal, supports, posed.reader)
    return Test(Claim((*claim.hypotheses, *usual), goal), tuple(met), tuple(dict.fromkeys(obstacles)))


def are_mere_names(posed: Posed, test: Test, reasons: Sequence[str]) -> bool:
    """Whether all that stands in the way is what the text calls things whose relations it spells out.

    That is too little for an error, since a name may carry a meaning. It is enough for a warning.
    """
    sure = [each for each in test.met if each.standing != "guess" and each.fact and each.fact.origin != "definition"]
    tied = {
        x
        for each in sure
        if len({x for x in each.term.free if x.sort != INT}) > 1 or each.named
        for x in each.term.free
    }
    used = test.claim.conclusion.free.union(*(each.free for each in test.claim.hypotheses))
    loose = {symbol.name for x in used - tied if x.sort != INT and (symbol := posed.reader.symbol_of(x))}
    unread, here = posed.relation.context.unread, posed.relation.place
    mild = {_not_understood(each, here) for each in unread if only_names(each.text) and loose.isdisjoint(each.names)}
    mild |= {_no_fact("summing"), _no_fact("independence")}
    is_plain = all(is_number(x.sort) or x.sort in _PLAIN_SORTS for x in used)
    are_known = not loose.intersection(
        symbol.name for x in posed.goal.term.free if (symbol := posed.reader.symbol_of(x))
    )
    is_said = are_known or not any(each.startswith(_STRANGE) for each in reasons)
    return is_plain and bool(tied) and is_said and all(each in mild or each.startswith(_STRANGE) for each in reasons)


def _not_understood(words: Unread, here: Place) -> str:
    return f'{where(words.place, here)} says "{words.text}", which was not understood'


def _no_fact(method: str) -> str:
    return f"it rests on {method}, of which nothing was read"


def _is_settled(links: Sequence[int], settled: Collection[int], own: int) -> bool:
    """The ends of a chain follow from its links, which are in force too."""
    return own in links or any(link in settled for link in links)


def _connected(goal: Term, supports: Sequence[Support]) -> list[Support]:
    """Those that share a variable with the goal, or with one that does."""
    reached, count = set(goal.free) - {OUTCOME}, -1
    while count != len(reached):
        count = len(reached)
        reached.update(*[each.term.free - {OUTCOME} for each in supports if not reached.isdisjoint(each.term.free)])
    return [each for each in supports if not reached.isdisjoint(each.term.free)]


def _strangers(posed: Posed, supports: Sequence[Support]) -> Iterator[str]:
    """What stands on one side only is tied to the other in some way, and the text has to say what it is."""
    goal = posed.goal.term
    while goal.op in ("forall", "lam"):
        goal = goal.args[0]
    if goal.op not in RELATIONS:
        return
    facts = [held.fact for held in posed.relation.context.facts if held.standing == "firm"]
    facts += (fact for citation in posed.relation.cites for fact in citation.facts if not fact.conditions)
    declared = {id(symbol) for fact in facts for symbol in fact.symbols.values()}
    left, right = map(_quantities, goal.args)
    heads = {guesses.head_of(each) for each in left ^ right} - {OUTCOME}
    heads = heads.difference(*(each.term.free for each in supports if each.standing == "firm" and each.fact))
    # What is said of a lone variable is all that ties it to a σ-algebra. A sequence may be adapted without a word.
    given = {x for part in subterms(goal) if part.op == "conditional" for x in part.args[1].free}
    others = goal.free - given - {OUTCOME}
    if all(id(posed.reader.symbol_of(x)) in declared and x.sort.parts[:1] in ((), (OMEGA,)) for x in others):
        heads -= given
    names = sorted(text(head) for head in heads if id(posed.reader.symbol_of(head)) not in declared)
    if names:
        yield f"{_STRANGE} {', '.join(names)} {'are' if names[1:] else 'is'}"


def _in_two_roles(posed: Posed, supports: Sequence[Support]) -> Iterator[str]:
    """A letter that is a function in the step and a number in a fact, or the reverse, is two unrelated variables."""
    step = posed.relation
    if step.formula is None:
        return
    own = contents(step.formula)
    for each in supports:
        if each.fact is None or not isinstance(each.fact.says, Node):
            continue
        other, shared = contents(each.fact.says), each.term.free & posed.goal.term.free
        names = (own.operands - own.heads) & (other.heads - other.operands)
        names |= (own.heads - own.operands) & (other.operands - other.heads)
        for name in sorted(names & step.symbols.keys()):
            symbol = step.symbols[name]
            if each.fact.symbols.get(name) is symbol and all(posed.reader.symbol_of(x) is not symbol for x in shared):
                yield f"{name_text(name)} is a function in one place and a number in another"


def _quantities(side: Term) -> set[Term]:
    """The variables of a side. The values of one function count apart, since the text may relate them."""
    values = (part for part in subterms(side) if part.op == "apply" and guesses.head_of(part).op == "var")
    return {*side.free, *values}
