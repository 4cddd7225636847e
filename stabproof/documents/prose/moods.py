"""The clauses of a sentence as it is read: the mood of each formula, and which conditions and reasons it has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from stabproof.documents.prose.readings import ASSERTIONS, CONDITIONS, SUPPOSITIONS, Mood, Said
from stabproof.documents.prose.units import Piece, Unit, has_lone_side, is_a_bound

REACH = 40  # units that a look ahead covers, and clauses that a condition can apply to
_SUBORDINATE = CONDITIONS | {"try", "instance", "reason"}
_SERVING: frozenset[Mood] = frozenset(("where", "reason", "try", "instance", "mention"))
_MAIN = frozenset("then we it one D there let define assume suppose set gives yields implies".split())
_NO_MAIN = frozenset("so thus hence therefore which where since because ; ) ⟩".split())
_SUBJECTS = ("we", "it", "one", "the")


@dataclass
class Clause:
    """A bracket starts another."""

    base: Mood  # of its main part
    mood: Mood
    group: list[Said] = field(default_factory=list)  # what a trailing condition would apply to
    pending: list[Said] = field(default_factory=list)  # the leading conditions
    serving: list[Said] = field(default_factory=list)  # the reasons and "where" clauses after the group
    taken: int = 0  # formulas in this mood
    is_trailing: bool = False
    is_closed: bool = False  # the group has had its conditions, so the next clause starts another
    is_constraint: bool = False
    needs_main: bool = False  # as after "setting" and "denoting"


class Moods:
    """A method that gives False has met a phrase that doesn't fit its clause."""

    def __init__(self, units: list[Unit], default: Mood) -> None:
        self._units, self._words, self._default = units, [unit.text for unit in units], default
        self.clause = Clause(default, default)
        self.last = ""  # the act of the last phrase, "formula" or "unread"
        self._outer: list[Clause] = []
        self._restarts = self._has_stopped = False
        self._is_derived = False  # the sentence has given a reason, or drawn one formula from another
        self._order: list[list[Said]] = []  # each clause, after those that serve it

    @property
    def is_unfinished(self) -> bool:
        """Whether it has put the conditions of a hypothesis, and no hypothesis."""
        return bool(self.clause.pending) and not self.clause.group and self.clause.base in SUPPOSITIONS

    def saids(self) -> Iterator[Said]:
        return (said for saids in self._order for said in saids)

    def set(self, mood: Mood) -> None:
        clause = self.clause
        clause.mood, clause.taken = mood, 0
        clause.is_constraint = clause.is_trailing = clause.needs_main = False

    def _start(self, mood: Mood) -> None:
        self.clause.base, self.clause.group = mood, []
        self.set(mood)

    def open(self, mood: Mood, words: list[str]) -> bool:
        if words[0] == "where" or mood == "try":
            self.clause.group = [] if mood == "try" and self.last in ("and", "claim") else self.clause.group
            self.set("where" if words[0] == "where" else "try")
            return True
        self._start(mood)
        self.clause.needs_main = any(word.endswith("ing") for word in words)
        return not (self._outer and mood in SUPPOSITIONS)  # in brackets it may be anyone's note

    def claim(self, first: str) -> bool:
        clause = self.clause
        is_supposed = clause.base in SUPPOSITIONS
        goes_on = first in _SUBJECTS and (not clause.taken or self.last == "and")
        if clause.mood in ("if", "reason") and goes_on and not clause.taken:
            return True
        restates = first in ("namely", "that")
        if is_supposed and (goes_on or restates or (clause.pending and not clause.group) or self._default == "assume"):
            self.set(clause.base)
            return first in (*_SUBJECTS, "then") or restates or not clause.group
        is_inside = self.last in ("formula", "close") and first not in ("we", "it", "one", "then", "so")
        if (is_supposed or clause.mood == "if") and (is_inside or not (clause.taken or clause.group or clause.pending)):
            return False  # as in "suppose that A implies B"
        if is_inside and first in ("implies", "imply", "iff") and clause.mood == "claim" and not self._is_derived:
            for said in clause.group[-1:]:  # "A implies B" doesn't say A
                said.mood, said.is_reversible = "if", first == "iff"
        self._is_derived = self._is_derived or is_inside
        clause.pending = [] if first in ("so", "thus", "hence", "therefore") else clause.pending
        self._start("goal" if clause.base == "goal" and (clause.mood == "exists" or not clause.group) else "claim")
        return True

    def condition(self, mood: Mood, end: int) -> None:
        """A condition that follows a formula is that formula's, unless a main clause of its own comes after it."""
        clause = self.clause
        is_apart = self.last in ("comma", "and", "stop", "open")
        # In "for each t, A, and for each x, B" the second quantifier leads as the first did.
        is_parallel = (
            self.last == "and"
            and mood == "every"
            and bool(clause.pending)
            and self._words[end : end + 2] in (["T", ","], ["R", ","])
        )
        is_parallel = is_parallel and self._words[end + 2 :] in (["R"], ["D"])
        is_trailing = bool(clause.group) and not is_parallel and not (is_apart and self._has_main(end))
        if is_trailing and mood == "for" and self._words[end] in ("a", "an", "given", "fixed"):
            self.set("where")  # "for a constant c" doesn't say "for all c"
            return
        self._restarts = (bool(clause.group) or self._has_stopped) and not is_trailing and clause.base in ASSERTIONS
        if clause.group and not is_trailing:
            is_awaited = clause.is_constraint and not clause.taken  # "suppose that a satisfies, for all k, ..."
            is_new = (self.last == "comma" and not is_awaited) or clause.base not in SUPPOSITIONS
            clause.base, clause.group, clause.pending = self._default if is_new else clause.base, [], []
        self.set(mood)
        clause.is_trailing, self._has_stopped = is_trailing, False

    def _has_main(self, start: int) -> bool:
        """Whether a main clause follows the conditions that start here."""
        for at in range(start + 1, min(start + REACH, len(self._words))):
            word, before, piece = self._words[at], self._words[at - 1], self._units[at].holds
            if word in _NO_MAIN or (word in _MAIN and before == "and"):
                return False
            if word in _MAIN:
                return True
            if word == "R" and isinstance(piece, Piece):
                if before in ("R", "T") or (before == "," and not has_lone_side(piece.clause)):
                    return True
        return False

    def reason(self, first: str) -> bool:
        clause = self.clause
        if clause.mood in SUPPOSITIONS | {"if"} and self.last not in ("comma", "open", "") and not self._outer:
            return False
        if clause.base not in ASSERTIONS and not self._outer and self._default != "assume":
            clause.base, clause.group = "claim", []
        self._is_derived = True
        if first not in ("in", "into", "to") or clause.mood != "try":
            self.set("reason")
        return True

    def exists(self, is_trailing: bool) -> bool:
        self.set("exists")
        self.clause.is_trailing = is_trailing
        return not (self.clause.pending and self.clause.base not in ASSERTIONS)  # its witness would depend on them

    def defined(self, words: list[str]) -> bool:
        mood = self.clause.mood
        if mood not in ("where", "let", "define") and "defined" in words:
            self.set("define")
        return words[0] != "by" or mood in ("where", "let", "define", "reason")

    def constraint(self, act: str, end: int) -> bool:
        """After "such that", "satisfies" and "with"."""
        clause = self.clause
        if clause.mood == "exists" and not clause.is_trailing:
            self.set(clause.base)
        elif act == "with" and self._leaves_the_index(end):
            self.set(clause.base)
        elif clause.mood in ("for", "every") and self._is_a_main_verb(end):
            self.set(clause.base)
        elif clause.mood not in ASSERTIONS:
            clause.is_constraint, clause.taken = act == "such" or clause.mood in CONDITIONS, 0
        elif act == "with":
            self.set("instance" if clause.mood == "reason" else "where" if clause.group else "try")
        else:
            return self._words[end - 1] not in ("that", "satisfying")
        return True

    def _is_a_main_verb(self, end: int) -> bool:
        """As in "the error for convex f satisfies", and not in "for all f that satisfy"."""
        is_finite = self._words[end - 1] in ("satisfy", "satisfies", "obey", "obeys")
        return is_finite and self._words[end - 2] not in ("that", "which") and self.clause.base in ASSERTIONS

    def _leaves_the_index(self, start: int) -> bool:
        """In "let p_i > 0 for i = 1, ..., K, with sum_i p_i = 1", the sum is no condition on i."""
        clause, piece = self.clause, self._units[start].holds if start < len(self._units) else None
        if not (clause.is_trailing and clause.base not in ASSERTIONS and isinstance(piece, Piece)):
            return False
        total = piece.clause.sides[0]
        if [item.text for item in total[:2]] != [r"\sum", "_"] or len(total) < 3:
            return False
        index = (*total[2].inside, total[2])[0].text
        ranges = (condition.piece.clause.sides for said in clause.group[-1:] for condition in said.conditions)
        names = [[item.text for item in sides[1 if len(sides) > 2 else 0]] for sides in ranges]
        return names == [[index]]

    def punctuation(self, act: str, end: int) -> None:
        clause = self.clause
        following = self._words[end] if end < len(self._words) else ""
        if act == "open" and len(self._outer) < REACH:
            self._outer.append(clause)
            group = clause.group[-1:] if self._words[end - 1] == "⟨" else [*clause.group]
            mood: Mood = "reason" if clause.mood in ASSERTIONS else "mention"
            self.clause = replace(clause, mood=mood, group=group, serving=[], taken=0, is_trailing=False)
        elif act == "close" and self._outer:
            self.clause = self._outer.pop()
        elif act == "stop":
            self.clause, self._has_stopped = Clause(self._default, self._default), bool(clause.group)
        elif act == "and" and self.last == "comma" and clause.is_trailing and following in ("R", "D", "that"):
            self.set(clause.base)
        elif act == "comma" and (clause.mood in _SUBORDINATE or clause.needs_main) and self._ends_at(end):
            if clause.needs_main:
                self._start(self._default)
            elif not (clause.mood == "reason" and any(said.mood != "reason" for said in clause.group)):
                self.set(clause.base)

    def _ends_at(self, start: int) -> bool:
        """Whether a subordinate clause ends at the comma before this place, and doesn't go on as a list."""
        clause, ahead = self.clause, self._words[start : start + 5]
        if clause.is_trailing or self._outer or (clause.mood in CONDITIONS and not clause.taken):
            return False
        first = next((at for at, word in enumerate(ahead) if word in ("T", "R")), None)
        is_item = first is not None and (not first or ahead[first + 1 : first + 2] in ([","], ["and"], ["we"], []))
        return not (clause.taken and (ahead[:1] == ["and"] or (is_item and self._has_main(start))))

    def main_clause(self) -> None:
        """It starts with no comma, as in "for all t the error satisfies"."""
        if self.clause.mood in CONDITIONS and not self.clause.is_trailing:
            self.set(self.clause.base)

    def mention(self, piece: Piece, is_labelled: bool) -> None:
        self._order.append([Said(piece, "mention", is_labelled=is_labelled)])

    def formula(self, piece: Piece, at: int) -> Said:
        clause, word = self.clause, self._words[at]
        if self._ends_a_reason(word):
            self._start(clause.base)
        elif self._has_its_own_range(at):
            self.set(clause.base)
        elif self._is_main(piece, word):
            is_over = clause.base not in ASSERTIONS and (clause.needs_main or clause.mood == clause.base)
            self._start(self._default) if is_over else self.set(clause.base)
        said = Said(piece, clause.mood, clause.base, is_constraint=clause.is_constraint)
        said.restarts, self._restarts = self._restarts, False
        clause.taken += 1
        if said.mood in CONDITIONS:
            self._place_condition(said)
        elif clause.group and (said.mood in _SERVING or (said.mood == "exists" and clause.is_trailing)):
            self._place_before(said)
        else:
            said.conditions = [] if said.mood in ASSERTIONS else [*clause.pending]
            self._order.append([said])
            clause.serving = []
            if said.mood not in ("try", "instance", "mention", "exists"):
                clause.group, clause.is_closed = [*clause.group[-REACH:] * (not clause.is_closed), said], False
        return said

    def _ends_a_reason(self, word: str) -> bool:
        """In "thus A, since f is convex, B", B is another claim."""
        clause = self.clause
        is_complete = clause.mood == "reason" and clause.base == "claim" and self.last == "comma" and not self._outer
        return is_complete and word != "T" and bool(clause.serving) and not clause.serving[-1].piece.clause.relations

    def _has_its_own_range(self, at: int) -> bool:
        """In "assume A for all t and B for all t", B is no condition of A."""
        clause, ahead = self.clause, self._words[at : at + 3]
        is_after_a_range = clause.is_trailing and clause.mood == "every" and bool(clause.taken) and self.last == "and"
        is_ranged = ahead in (["R", "for", word] for word in ("all", "every", "any", "each"))
        return is_after_a_range and is_ranged and clause.base in SUPPOSITIONS and self._ranges_again(at)

    def _ranges_again(self, at: int) -> bool:
        """Whether the next quantifier is over a letter of the last one, which could not bind it twice."""
        ranges = [each.piece for said in self.clause.group[-1:] for each in said.conditions[:1]]
        ranges += [unit.holds for unit in self._units[at + 3 : at + 4] if isinstance(unit.holds, Piece)]
        letters = [
            next((item.text for side in each.clause.sides for item in side if item.text[0] == "$"), "")
            for each in ranges
        ]
        return len(letters) == 2 and letters[0] == letters[1]

    def _is_main(self, piece: Piece, word: str) -> bool:
        """Whether this formula is the main clause, though no word says so."""
        clause = self.clause
        if word == "D" and self.last == "comma" and clause.mood in ("for", "every") and clause.pending:
            return True  # the last of its conditions is only words
        if word == "T" or not clause.taken or clause.mood in ASSERTIONS:
            return False
        if clause.mood in CONDITIONS | {"exists"}:
            if self.last == "formula" or (word == "D" and (self.last != "and" or clause.is_trailing)):
                return True
            is_definition = clause.base in ("let", "define") and [sign.text for sign in piece.clause.relations] == ["="]
            if is_definition and clause.is_trailing and clause.mood != "if" and len(piece.clause.sides[0]) > 1:
                return True
            if clause.is_trailing and self.last == "and" and self._is_another_value(piece):
                return False
            is_range = has_lone_side(piece.clause) and not (
                clause.is_trailing and self.last == "and" and self._is_another_bound(piece)
            )
            return clause.mood != "if" and not clause.is_constraint and not is_range
        if (
            clause.mood == "where" and clause.base in ASSERTIONS and all(said.mood == "where" for said in clause.group)
        ):  # "by (1), where n > 0, D"
            return word == "D" and self.last == "comma"
        return word == "D" and self.last == "comma" and clause.mood in ("try", "let") and self._default != "assume"

    def _is_another_value(self, piece: Piece) -> bool:
        """In "A for f(t) = t and g(t) = 1" both equations are conditions."""
        before = [each.piece for said in self.clause.group[-1:] for each in said.conditions[-1:]]
        signs = [[sign.text for sign in each.clause.relations] for each in (*before, piece)]
        return signs == [["="], ["="]] and any(item.text == "(" for item in before[0].clause.sides[0])

    def _is_another_bound(self, piece: Piece) -> bool:
        """In "A for all t and |x - u| < D" the bound is no condition of A, since it doesn't have t."""
        conditions = (each.piece for said in self.clause.group[-1:] for each in said.conditions)
        letters = {token.text for each in conditions for token in each.maths.tokens if token.text.isalpha()}
        return is_a_bound(piece.clause) and letters.isdisjoint(token.text for token in piece.maths.tokens)

    def _place_condition(self, said: Said) -> None:
        clause = self.clause
        if clause.is_trailing:
            for target in clause.serving or clause.group:
                target.conditions = [*target.conditions[-REACH:], said]
            clause.is_closed = True
        else:
            clause.pending = [*clause.pending[-REACH:], said]
            self._order += [[said]] * (clause.base in ASSERTIONS)

    def _place_before(self, said: Said) -> None:
        """A reason or a "where" clause comes before what it serves."""
        clause = self.clause
        said.conditions = [*clause.group[-1].conditions] if said.mood == "reason" else []
        served = next((saids for saids in self._order[: -4 * REACH : -1] if saids[-1] is clause.group[0]), None)
        if served is None:
            self._order.append([said])
        else:
            served.insert(len(served) - 1, said)
        clause.serving = [*clause.serving[-REACH:], said]
