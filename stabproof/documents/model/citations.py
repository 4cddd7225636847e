"""What an earlier formula or a cited result says at another place.

A formula was asserted under hypotheses. Those that are not in force where it is used become its conditions, and one
that was not understood makes it a guess.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from stabproof.documents.formulas.nodes import Node, free_symbols
from stabproof.documents.model.facts import Fact, InForce, Standing, Unread
from stabproof.documents.model.introducing import opposes
from stabproof.documents.model.ledger import under
from stabproof.documents.model.names import root_of
from stabproof.documents.model.paper import Citation, Display, Proof, Relation, Statement
from stabproof.documents.model.relations import Displays
from stabproof.documents.model.results import Results
from stabproof.documents.model.scopes import Entry, View
from stabproof.documents.model.solutions import is_another
from stabproof.documents.prose.events import Reference

_MOST_CLAIMS = 8  # of one citation


def carried(
    entry: Entry, view: View, standing: Standing, variables: Sequence[Node] = (), is_beside: bool = False
) -> InForce | None:
    """An assertion or a definition as it stands at another place. A link of the same chain `is_beside` it."""
    fact = entry.says
    if not isinstance(fact, Fact):
        return None
    bound = {variable.text for variable in variables}
    conditions: list[Fact] = []
    unread: list[Unread] = []
    for premise in entry.premises if variables or not is_beside else ():
        is_free = bound.isdisjoint(premise.names)
        if premise.hold == "shadow":
            standing = "guess" if premise.says.text and premise.lapsed <= view.time else standing
        elif is_free and (view.holds(premise) or _is_said(premise, view)):
            continue
        elif isinstance(premise.says, Fact):
            conditions.append(premise.says)
        elif _is_about_others(premise, entry):
            continue
        elif premise.is_a_restriction or not (
            is_free and premise.subjects and not any(map(view.about, premise.subjects))
        ):
            unread.append(premise.says)
    if any(_is_opposed(premise, entry, view) for premise in entry.lapsed_premises):
        standing = "guess"
    fact = under(fact, variables, conditions)
    return InForce(replace(fact, unread=tuple(unread)), "guess") if unread else InForce(fact, standing)


def _is_opposed(premise: Entry, entry: Entry, view: View) -> bool:
    """Whether the text has supposed the opposite, or chosen another value, since it made an assertion."""
    if premise.defines:
        return any(mark.kind == "value" and premise.is_about(mark.symbol) for mark, _ in view.marks_on(premise))
    later = (each for name in premise.names for each in view.held(root_of(name), 8) if each.born > entry.born)
    return any(
        each.formula and premise.formula and opposes(each.formula, premise.formula) and view.holds(each)
        for each in later
    )


def _is_about_others(premise: Entry, entry: Entry) -> bool:
    """Unread words of the text around a result, on symbols that the result has nothing to do with."""
    if entry.origin != "conclusion" or premise.scope.kind != "document" or premise.subjects or not premise.depends:
        return False
    there = View(entry.scope, entry.born)
    known = [*entry.premises, *(other for each in _symbols_of(entry) for other in there.about(each))]
    names = entry.names.union(*(other.names | other.depends for other in known if other is not premise))
    return set(map(root_of, premise.depends)).isdisjoint(map(root_of, names))


def _is_said(premise: Entry, view: View) -> bool:
    """Whether the same hypothesis is in force, though it was said elsewhere."""
    roots = [root_of(subject.text) for subject in premise.subjects] or [*map(root_of, premise.names)] or [""]
    held = (entry for entry in view.held(roots[0]) if _key(entry) == _key(premise) or _covers(entry, premise))
    return any(map(view.holds, held))


def _covers(entry: Entry, premise: Entry) -> bool:
    """As `s_k = 1/k` for all k covers the same at the k at hand."""
    says, theirs = entry.says, premise.says
    if not (isinstance(says, Fact) and isinstance(theirs, Fact)):
        return False
    return says.says == theirs.says and not says.conditions and not theirs.variables


def _key(entry: Entry) -> object:
    says = entry.says
    return says.text if isinstance(says, Unread) else (says.says, says.variables, [c.says for c in says.conditions])


class Citations:
    def __init__(self, results: Results, displays: Displays, entries: Mapping[Relation, list[Entry]]) -> None:
        self._results, self._displays, self._entries = results, displays, entries
        self.algorithms_at = results.algorithms_at
        self._resting: dict[Statement, set[Statement]] = {}

    def target(self, reference: Reference) -> tuple[Statement | Display | None, list[Relation]]:
        displays = self._displays
        found = displays.labelled.get(reference.label)
        if not reference.label and reference.noun in ("", "condition"):
            found = displays.numbered.get(reference.number)
        if found:
            return found[0], found[1] or found[0].relations
        statement = self._results.find(reference)
        return statement, statement.conclusions if statement else []

    def cite(self, reference: Reference, text: str, step: Relation, view: View) -> tuple[Citation, list[InForce]]:
        target, relations = self.target(reference)
        found: list[InForce] = []
        if isinstance(target, Statement) and target.kind in ("assumption", "definition", "algorithm"):
            stated = self._results.stated[target]
            said = (
                e
                for e in stated.scope.entries
                if e.standing != "guess" and e.hold not in ("shadow", "sentence", "paragraph")
            )
            kept = (e for e in said if target.kind == "assumption" or e.defines)
            found = [each for entry in kept for each in self.elsewhere(entry, view, "earlier")]
        elif not (isinstance(target, Statement) and self.is_circular(target, step.proof, step.statement)):
            found = [each for relation in relations[-_MOST_CLAIMS:][::-1] for each in self.claims(relation, step, view)]
        found = [each._replace(named=True) for each in found]
        return Citation(text, reference.token.place, target, tuple(each.fact for each in found)), found

    def claims(self, relation: Relation, step: Relation, view: View) -> Iterator[InForce]:
        """What a relation gives to a step that cites it, or that cites its statement."""
        statement = relation.statement
        is_result = statement is not None and statement.kind == "statement" and relation.role == "statement"
        if statement and is_result and self.is_circular(statement, step.proof, step.statement):
            return
        owner = relation.proof.proves if relation.proof and relation.proof is not step.proof else None
        if relation.index >= step.index and not is_result and (not owner or self.is_circular(owner, step.proof, None)):
            return
        for entry in self._entries.get(relation, ()):
            for found in self.elsewhere(entry, view, "cited" if is_result else "earlier"):
                is_own = statement and is_result and found.fact.origin == "conclusion"
                yield found._replace(fact=replace(found.fact, text=statement.where)) if statement and is_own else found

    def elsewhere(self, entry: Entry, view: View, standing: Standing) -> Iterator[InForce]:
        """An entry of any scope, and the definitions that it needs and this place doesn't have."""
        here = view.standing(entry)
        if entry.hold != "asserted" and here not in (None, "guess"):
            standing = here or standing
        elif entry.is_confined and here and not entry.scope.has_turned(entry.born, view.time):
            standing = "earlier"  # the text says that it applies, and has not left the case in which it was said
        elif entry.standing == "guess" or (
            entry.hold != "asserted" and not entry.defines and standing != "cited" and entry.scope.kind != "assumption"
        ):
            standing = "guess"
        there, needed = View(entry.scope, entry.born), []
        is_changed = any(mark.kind == "change" for mark, _ in view.marks_on(entry))
        for symbol in _symbols_of(entry):
            is_changed = is_changed or is_another(symbol, there, view)
            ours = [other for other in view.about(symbol) if other.defines or other.is_witness]
            for theirs in there.about(symbol):
                if theirs.defines and there.holds(theirs) and not view.holds(theirs) and theirs.hold == "lasting":
                    if not ours:
                        needed.append(theirs)
                        is_changed = is_changed or any(
                            theirs.is_about(mark.symbol) for mark, _ in view.marks_on(theirs)
                        )
                    elif not any(_values(other) == _values(theirs) for other in ours):
                        is_changed = True
                elif theirs.is_witness and theirs.scope not in view.scope.chain and view.about(symbol):
                    is_changed = True
        if entry.hold == "asserted" and entry.scope.parent and entry.scope not in view.scope.chain:
            its, here_named = self.algorithms_at(there), self.algorithms_at(view)
            is_changed = is_changed or (bool(its and here_named) and its.isdisjoint(here_named))
        standing = "guess" if is_changed or view.is_of_another(entry) else standing
        if found := carried(entry, view, standing, entry.general_in):
            yield found._replace(by_chance=entry.is_by_chance)
            yield from filter(None, (carried(each, view, found.standing) for each in dict.fromkeys(needed)))

    def is_circular(self, cited: Statement, proof: Proof | None, statement: Statement | None) -> bool:
        """Whether a result rests on the one that is being proved or stated."""
        own = {_original(each) for each in (proof.proves if proof else None, statement) if each}
        return not own.isdisjoint(self._rests_on(_original(cited)))

    def _rests_on(self, statement: Statement) -> set[Statement]:
        if statement not in self._resting:
            found, pending = {statement}, [statement]
            while pending:
                used = {_original(each) for proof in pending.pop().proofs for each in proof.uses} - found
                found |= used
                pending += used
            self._resting[statement] = found
        return self._resting[statement]


def _original(statement: Statement) -> Statement:
    return statement.restates or statement


def _symbols_of(entry: Entry) -> list[Node]:
    symbols = free_symbols(entry.formula) if entry.formula else ()
    return [symbol for symbol in dict.fromkeys(symbols) if symbol not in entry.general_in]


def _values(entry: Entry) -> tuple[Node, ...]:
    return entry.formula.args if entry.formula else ()
