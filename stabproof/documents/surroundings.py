"""What the document says that bears on one step: its hypotheses, the facts it may lean on, and what else is said.

A hypothesis holds in its environment and, if that is a statement, in its proof. It weakens to a fact that is only
leaned on, and so makes a step `assumed`, once its paragraph ("for", "if", "since") or its section is over,
once many displays have gone by outside any environment, once its item of a list is over, or once its symbol is
introduced afresh. A result's conclusion is never a fact for its own proof.
"""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field

from stabproof.documents.facts import Fact, Relation, Standing, families, root_of
from stabproof.documents.outline import Scope
from stabproof.documents.paper import Paper

MAX_HYPOTHESES, MAX_FACTS = 40, 20
_LOOK_BACK, _LOOK_AHEAD = 120, 40  # facts about one symbol: this bounds the work for a step
_LASTS = 12  # displays, for a hypothesis that stands in no environment
_PUTTING_IN = frozenset("taking setting putting picking plugging substituting substitute letting".split())
_TRYING = frozenset("take pick put consider example".split())
_CASES = ("if", "assume", "let")
_FURTHER = frozenset("also further furthermore moreover addition additionally".split())
_BRIEF = ("for", "if", "since")


@dataclass
class Surroundings:
    hypotheses: list[Fact] = field(default_factory=list)
    leaned: list[Fact] = field(default_factory=list)  # the nearest in subject, and then in place, come first
    unused: list[Fact] = field(default_factory=list)  # in force, but unread or too many
    elsewhere: list[Fact] = field(default_factory=list)  # in another environment, or further on


def surroundings_of(step: Relation, paper: Paper) -> Surroundings:
    own = families(*filter(None, [step.formula]))
    found, view = Surroundings(), _View(step)
    seen: set[Fact] = set()
    roots = set(map(root_of, own))
    pending, direct = sorted(roots), set(roots)
    while pending:
        root = pending.pop(0)
        facts = paper.about.get(root, [])
        at = bisect_right(facts, step.order, key=lambda fact: fact.order)
        near = facts[max(at - _LOOK_BACK, 0) : at + _LOOK_AHEAD]
        far = [fact for scope in view.scopes for fact in paper.directives.get(scope, [])[-_LOOK_BACK:]]
        for fact in [*(fact for fact in far if root in map(root_of, fact.symbols)), *near, *facts[:_LOOK_AHEAD]]:
            if fact in seen or fact is step.fact:
                continue
            seen.add(fact)
            standing = view.standing(fact)
            if standing == Standing.HYPOTHESIS and len(found.hypotheses) < 3 * MAX_HYPOTHESES:
                found.hypotheses.append(fact)
                new = set(map(root_of, fact.symbols)) - roots
                roots |= new
                pending += sorted(new)
            elif standing == Standing.CLAIMED:
                found.leaned.append(fact)
            elif (root in direct or fact.subjects) and not fact.links:
                (found.elsewhere if standing is None else found.unused).append(fact)
    _supersede(found)
    cited = [fact for label in step.cites for fact in paper.labelled.get(label, ())[-8:] if view.may_cite(fact)]
    found.leaned += [fact for fact in cited if fact not in (*found.leaned, *found.hypotheses)]
    nearest = sorted(
        found.hypotheses, key=lambda fact: (fact.symbols.isdisjoint(own), bool(fact.sentence), -fact.order)
    )
    found.hypotheses = sorted(nearest[:MAX_HYPOTHESES], key=_position)
    found.leaned.sort(key=lambda fact: (-_likeness(fact, own, step) - (fact in cited), -fact.order, -fact.place.line))
    found.unused += [*nearest[MAX_HYPOTHESES:], *found.leaned[MAX_FACTS:]]
    del found.leaned[MAX_FACTS:]
    return found


def _position(fact: Fact) -> int:
    return fact.number


def _likeness(fact: Fact, own: frozenset[str], step: Relation) -> float:
    shared = len(fact.symbols & own)
    defines = fact.is_equation and bool(fact.subjects & own)
    return (
        shared / max(len(fact.symbols), 1)
        + shared / max(len(own), 1)
        + defines
        + 2 / (2 + abs(step.order - fact.order))
    )


def _supersede(found: Surroundings) -> None:
    """A later "let x" or "for all x" starts x afresh, and a later definition replaces an earlier one."""
    fresh: dict[str, Fact] = {}
    defined: dict[object, Fact] = {}
    kept: list[Fact] = []
    leaned = set(found.leaned)
    mentions = {fact for fact in found.unused if fact.introduces}
    for fact in sorted([*found.hypotheses, *found.leaned, *mentions], key=_position, reverse=True):
        if fact in mentions:
            fresh |= dict.fromkeys(fact.subjects, fact)
            continue
        is_definition = fact.is_equation and fact.subjects and all(link.role == "definition" for link in fact.steps)
        if is_definition and fact.formula:
            later = defined.get(fact.formula.args[0])
            if later and later.order != fact.order:
                found.unused.append(fact)
                leaned.discard(fact)
                continue
            if fact not in leaned or (fact.step and fact.step.role == "definition"):
                defined[fact.formula.args[0]] = fact
        if fact in leaned:
            if fact.cue in _CASES and any(_is_other_case(fresh.get(name), fact) for name in fact.subjects):
                leaned -= {other for other in leaned if other is fact or _is_under(other, fact)}
            continue
        is_declaration = fact.formula is not None and fact.formula.op == "is"
        later_ones = [fresh[name] for name in fact.subjects if name in fresh]
        if is_declaration:  # only "now let n be real" ends "let n be an integer"
            later_ones = [later for later in later_ones if (_declares(fact), _declares(later)) == ("integer", "real")]
        if fact.sentence and any(_starts_afresh(later, fact) for later in later_ones):
            leaned.add(fact)
        else:
            kept.append(fact)
        if fact.introduces or (fact.cue in ("let", "for", "if", "assume") and not is_declaration):
            fresh |= dict.fromkeys(fact.subjects, fact)
    found.hypotheses, found.leaned = kept, sorted(leaned, key=_position)


def _declares(fact: Fact) -> str:
    return fact.formula.text if fact.formula and fact.formula.op == "is" else ""


def _is_other_case(later: Fact | None, earlier: Fact) -> bool:
    if not (later and later.sentence and earlier.sentence) or later.scope is not earlier.scope:
        return False
    return later.sentence.turns > earlier.sentence.turns or later.cue == earlier.cue == "if"


def _is_a_trial(fact: Fact, words: frozenset[str]) -> bool:
    """Whether a value is put in for one display, as by "taking y = 0", and not for good."""
    if not (fact.is_equation and fact.formula) or fact.step or fact.cue not in ("define", "let"):
        return False
    return bool(words & _PUTTING_IN) or (not families(fact.formula.args[1]) and bool(words & _TRYING))


def _is_under(fact: Fact, case: Fact) -> bool:
    """Whether a fact was stated within a case, and so may hold only there."""
    if not (fact.sentence and case.sentence) or fact.order < case.order or fact.symbols.isdisjoint(case.symbols):
        return False
    return fact.order == case.order if case.cue == "if" else fact.sentence.turns == case.sentence.turns


def _starts_afresh(later: Fact, earlier: Fact) -> bool:
    if not (later.sentence and earlier.sentence) or later.order == earlier.order:
        return False
    if later.cue in ("if", "assume"):  # one case follows another
        adds = not _FURTHER.isdisjoint(later.sentence.words)
        is_next = later.scope is earlier.scope and later.sentence.shown > earlier.sentence.shown and not adds
        return earlier.cue == later.cue == "if" or (earlier.cue == "assume" and is_next)
    is_given = earlier.scope.kind == "statement" and later.scope is not earlier.scope
    return not is_given and later.sentence.shown > earlier.sentence.shown


class _View:
    """What can be seen from one step."""

    def __init__(self, step: Relation) -> None:
        self.step = step
        self.outer = step.sentence.scope.outwards()
        self.proofs = [scope for scope in self.outer if scope.kind == "proof"]
        self.proved = [scope.proves for scope in self.proofs if scope.proves]
        self.scopes = [*self.outer, *self.proved]

    def standing(self, fact: Fact) -> Standing | None:
        """What the fact is to this step, or None if it is not in force there."""
        step = self.step
        if fact.links and not step.first and fact.links[-1].fact and step.fact and fact.number + 1 == step.fact.number:
            return None
        if fact.sentence is None:
            return Standing.HYPOTHESIS if fact.scope in self.scopes and fact.order <= step.order else None
        if fact.only_for:
            return fact.standing if step in fact.only_for else None
        if not self._comes_before(fact):
            return None
        home = _home(fact.scope)
        if home in self.proved:
            if fact.in_part and fact.standing == Standing.HYPOTHESIS:
                return Standing.CLAIMED
            return None if fact.standing == Standing.CONCLUSION else fact.standing
        if home not in self.outer:
            return self._from_outside(fact, home)
        if fact.standing == Standing.CONCLUSION:
            return Standing.UNREAD if home.kind == "statement" else None
        if fact.standing == Standing.CLAIMED and any(link.is_denied or link.problem for link in fact.steps):
            return Standing.UNREAD
        is_conditional = not (fact.steps or fact.explains or fact.sentence.words.isdisjoint(("if", "when")))
        if fact.standing == Standing.CLAIMED and is_conditional and fact.order != step.order:
            return Standing.UNREAD  # as in "when r = 0, we have n = 0"
        if fact.standing not in (Standing.HYPOTHESIS, Standing.CLAIMED):
            return fact.standing if fact.sentence.section == step.sentence.section or fact.subjects else None
        is_declaration = fact.formula is not None and fact.formula.op == "is"
        if fact.sentence.section != step.sentence.section and home.kind == "document":
            # "Take a = 1" was an example, but "let a = b + c" may have brought in a name.
            is_example = fact.is_equation and fact.formula is not None and not families(fact.formula.args[1])
            is_definition = fact.step is not None and fact.step.role == "definition"
            lasting = (
                (fact.standing == Standing.HYPOTHESIS or is_definition) and fact.cue not in _BRIEF and not is_example
            )
            return Standing.CLAIMED if lasting else None
        is_over = fact.sentence.paragraph != step.sentence.paragraph or fact.scope not in self.outer
        if fact.cue == "if" or fact.qualifies:
            is_over = fact.order != step.order or not fact.sentence.words.isdisjoint(("otherwise", "else"))
        defines = fact.is_equation and fact.formula is not None and bool(families(fact.formula.args[1]))
        is_a_case = fact.cue == "assume" or (fact.cue == "let" and not defines and "case" in fact.sentence.words)
        if not (fact.sentence.items <= step.sentence.items or defines or is_declaration or home.kind == "statement"):
            return Standing.CLAIMED
        if is_a_case and step.sentence.turns > fact.sentence.turns and home.kind != "statement":
            return fact.standing if is_declaration else Standing.CLAIMED
        if fact.cue in ("for", "if") and fact.is_equation and fact.order != step.order and home.kind != "statement":
            return Standing.UNREAD if is_over else Standing.CLAIMED  # as in "it is clear for n = 1"
        if _is_a_trial(fact, fact.sentence.words) and step.sentence.shown > fact.sentence.shown:
            return Standing.CLAIMED
        if fact.cue in _BRIEF and is_over and home.kind != "statement" and not is_declaration:
            return Standing.CLAIMED
        if home.kind == "document" and step.sentence.shown - fact.sentence.shown > _LASTS and not is_declaration:
            return Standing.CLAIMED
        return fact.standing

    def may_cite(self, fact: Fact) -> bool:
        """Whether a display that the text refers to is a fact here, wherever it stands."""
        is_own = _home(fact.scope) in self.scopes or any(proof.proves is None for proof in self.proofs)
        earlier = self.step.fact is not None and fact.number < self.step.fact.number
        return earlier and fact.formula is not None and not (fact.standing == Standing.CONCLUSION and is_own)

    def _comes_before(self, fact: Fact) -> bool:
        step = self.step
        if fact.order == step.order and fact.steps and step.fact:
            return fact.number < step.fact.number or (fact.trailing and fact.standing == Standing.HYPOTHESIS)
        if fact.order == step.order:
            # "..., where c = 2" belongs to the display. "..., and so a < b" is drawn from it.
            is_drawn = fact.standing in (Standing.CLAIMED, Standing.CONCLUSION) and not fact.explains
            return not is_drawn or (step.fact is not None and fact.number < step.fact.number)
        if fact.order == step.order + 1 and fact.explains and fact.sentence and not fact.trailing:
            return fact.scope is step.sentence.scope
        if fact.order == step.order + 1 and fact.trailing and fact.sentence:
            return fact.sentence.opens_with("here") and (fact.explains or fact.standing != Standing.CLAIMED)
        return fact.order < step.order

    def _from_outside(self, fact: Fact, home: Scope) -> Standing | None:
        """Assumptions, definitions and earlier results reach beyond their environments."""
        if home.parent is None or _home(home.parent) not in self.outer or not fact.sentence:
            return None
        if home.kind == "assumption":
            return Standing.CLAIMED if fact.formula and fact.standing != Standing.UNREAD else fact.standing
        if fact.sentence.section != self.step.sentence.section:
            return None
        if home.kind == "definition" and (fact.is_equation or fact.step) and fact.standing != Standing.UNREAD:
            return Standing.CLAIMED
        proves_another = bool(self.proofs) and all(proof.proves for proof in self.proofs)
        usable = home.kind == "statement" and fact.standing == Standing.CONCLUSION and fact.formula is not None
        return Standing.CLAIMED if usable and proves_another and not (fact.step and fact.step.is_denied) else None


def _home(scope: Scope) -> Scope:
    while scope.kind == "block" and scope.parent:
        scope = scope.parent
    return scope
