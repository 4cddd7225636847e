"""One clause of a sentence, as it is entered in the ledger."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import inf

from stabproof.documents.formulas.brackets import split
from stabproof.documents.formulas.items import extent
from stabproof.documents.formulas.nodes import Node, family_of, is_letter
from stabproof.documents.model.facts import Fact, Level, Property, Standing, Unread
from stabproof.documents.model.ledger import Ledger, under
from stabproof.documents.model.names import POINT_LETTERS, is_a_region, is_a_tuple, is_sign
from stabproof.documents.model.scopes import Entry, Hold
from stabproof.documents.prose.qualities import SORTS
from stabproof.documents.prose.readings import ASSERTIONS, CONDITIONS, SUPPOSITIONS, Mood, Reading, Said
from stabproof.documents.prose.units import Piece
from stabproof.documents.prose.vocabulary import EXTREMAL, INDEFINITE

_ORDERS = ("<", "<=", ">", ">=")
_HOLDS: dict[Mood, Hold] = {
    **dict.fromkeys(("if", "try", "instance"), "sentence"),
    **dict.fromkeys(("for", "every"), "paragraph"),
    "case": "case",
    "assume": "assumed",
    "standing": "lasting",
}
_OF_A_SPACE = frozenset(
    """be is are denote denotes a an the and of all finite countable set sets space spaces state states action
    actions""".split()
)
_PLACING = frozenset(
    """where wherever when whenever if for at on in near along over inside outside such which so there here point
    points satisfy satisfies satisfying""".split()
)


def text_of(piece: Piece) -> str:
    """A clause that may have no tree, as it was typed."""
    span = extent([item for side in piece.clause.sides for item in side] or piece.clause.relations)
    return " ".join(span.text[:200].replace("&", " ").split()) if span else ""


def _singles_out(gloss: str, subjects: Sequence[Node]) -> bool:
    """ "Let x be a stationary point" holds of some x only, whereas `x^*` or "the output" names one for good."""
    letters = {each.text for each in subjects if not each.args and is_letter(each.text) and "_" not in each.text}
    is_a_point = not letters.isdisjoint(POINT_LETTERS)
    return bool(letters and EXTREMAL.search(gloss)) or (is_a_point and bool(INDEFINITE.match(gloss)))


def is_condition(entry: Entry) -> bool:
    """That a symbol is real, a vector or a function only tells how to read it."""
    return entry.word not in SORTS - {"integer"}


@dataclass
class Conditions:
    """What a clause's own "for all" and "if" come to."""

    entries: list[Entry] = field(default_factory=list)

    @property
    def variables(self) -> list[Node]:
        return [variable for entry in self.entries for variable in entry.quantifies]

    @property
    def facts(self) -> list[Fact]:
        kept = (entry for entry in self.entries if entry.origin == "hypothesis" and is_condition(entry))
        return [entry.says for entry in kept if isinstance(entry.says, Fact)]

    @property
    def are_read(self) -> bool:
        return all(isinstance(entry.says, Fact) for entry in self.entries if entry.hold != "shadow")


class Occasion:
    def __init__(self, ledger: Ledger, said: Said, reading: Reading, since: int) -> None:
        """`since` is the time at which its sentence began."""
        self.ledger, self.said, self.reading, self.since = ledger, said, reading, since
        clause = said.piece.clause
        first = next((side[0] for side in clause.sides if side), None) or clause.relations[0]
        self.place, self.text = first.token.place, text_of(said.piece)
        self.standing = self._standing()
        self.hold: Hold = "sentence" if ledger.scope.kind == "clause" else _HOLDS.get(said.mood, "bound")
        if said.mood == "standing" and self.hold == "lasting" and ledger.scope.kind != "assumption":
            self.hold = "assumed" if ledger.scope.parent else "given" if reading.is_for_a_section else "lasting"
        if ledger.scope.kind == "statement" and reading.is_a_heading:
            self.hold = "assumed"
        self.conditions = Conditions()
        self.entries: list[Entry] = []

    def _standing(self) -> Standing:
        """Of what it supposes or describes."""
        said, reading = self.said, self.reading
        if said.trust == "doubted" or said.is_doubtful or said.mood == "mention":
            return "guess"
        if said.mood in ASSERTIONS or (said.mood == "exists" and said.base in ASSERTIONS):
            is_open = self.ledger.scope.home.kind == "statement" or "goal" in (said.base, said.mood)
            return "guess" if is_open or reading.is_by_chance or reading.is_hedged else "earlier"
        if said.is_reversible and self.ledger.scope.home.kind == "statement":
            return "guess"
        if said.trust == "told" and not (said.is_apart and self._is_a_premise()):
            return (
                "earlier" if said.mood == "where" and not reading.limits and reading.has_claim_before(said) else "guess"
            )
        # After a clause in free wording, a bound may be someone else's. And "define S by x < 1" supposes nothing.
        signs = [item.text for item in said.piece.clause.relations[:1]]
        is_reported = reading.narrated_at < said.at and said.mood in SUPPOSITIONS | {"choose"} and not said.qualities
        return "guess" if signs and (is_reported or (said.mood == "define" and signs[0] in _ORDERS)) else "firm"

    def _is_a_premise(self) -> bool:
        """Of a result. Its other clauses may add hypotheses, but can't take this one away."""
        said, saids = self.said, self.reading.saids
        claims = [other.at for other in saids if other.mood == "claim" and other.piece.clause.relations]
        is_leading = said.mood in CONDITIONS | {"let", "assume"} and said.at < min(claims, default=inf)
        return is_leading and self.ledger.scope.home.kind == "statement"

    @property
    def is_a_case(self) -> bool:
        is_put = self.said.mood in SUPPOSITIONS | {"choose"} and self.ledger.scope.kind in (
            "document",
            "proof",
            "aside",
        )
        return is_put and self.reading.is_confined

    @property
    def level(self) -> Level | None:
        chance, token = self.reading.chance, self.reading.chance_at
        trees = self.listed(chance.piece) if chance else []
        return Level(trees[0] if trees else None, token.place) if token else None

    def another(self, said: Said) -> Occasion:
        return Occasion(self.ledger, said, self.reading, self.since)

    def listed(self, piece: Piece | None = None) -> list[Node]:
        """The terms of a clause's first side."""
        piece = piece or self.said.piece
        first = piece.clause.sides[0]
        return self.ledger.formulas.listed(split(first, (":",))[0] if first else first, piece.maths)

    def conjuncts(self) -> list[Node]:
        piece = self.said.piece
        return self.ledger.formulas.conjuncts(piece.clause, piece.maths) if piece.clause.relations else []

    def suppose(
        self,
        says: Node | Property,
        subjects: Sequence[Node],
        text: str = "",
        variables: Iterable[Node] = (),
        within: Node | None = None,
    ) -> Entry:
        """`within` is the range of the `variables`."""
        ledger, conditions = self.ledger, self.conditions
        fact = ledger.fact(says, "hypothesis", text, self.place, subjects)
        fact.is_doubted = self.standing == "guess"
        words = (unit.text for unit in self.reading.units[: self.said.at])
        fact.is_a_case = self.said.mood in ("case", "if") and not {"case", "event", "first"}.isdisjoint(words)
        is_free = not conditions.entries and self.said.mood not in CONDITIONS | {"case"}
        fact.is_unplaced = is_free and _PLACING.isdisjoint(self.reading.words)
        entry = Entry(fact, self.standing, self.hold, tuple(subjects), is_witness=self.said.mood == "exists")
        if entry.word == "distribution" and self.said.mood in ("let", "define") and not conditions.entries:
            entry.hold = "lasting"
        elif is_condition(entry):
            quantified = [each.text in fact.symbols for each in conditions.variables]
            is_apart = bool(quantified) and not any(quantified) and all(c.mood == "every" for c in self.said.conditions)
            ranges = [ledger.fact(within, "hypothesis", fact.text, self.place, ())] if within else []
            kept = [each for each in conditions.facts if not self._is_every_state(each)]
            entry.says = under(fact, [*conditions.variables, *variables], [*kept * (not is_apart), *ranges])
            if entry.standing == "firm" and len(kept) < len(conditions.facts):
                entry.standing = "standard"
            if entry.says.variables and not entry.names:  # nobody supposes that all numbers are less than 1
                entry.says, entry.standing = fact, "guess"
        elif ledger.scope.kind != "clause":
            entry.hold = "lasting"
        is_plain = self.said.mood == "let" and (bool(entry.word) or (is_sign(says) and self.said.trust != "doubted"))
        entry.is_a_case = self.is_a_case and not is_plain
        entry.is_a_region = self.said.mood == "for" and is_a_region(says) and not is_sign(says)
        self.entries.append(ledger.add(entry))
        return entry

    def _is_every_state(self, condition: Fact) -> bool:
        """`(s, a) \\in S \\times A` rules out no state and no action, unless the text has made S or A some of them."""
        says = condition.says
        if not (
            isinstance(says, Node) and says.op == "in" and is_a_tuple(says.args[0]) and says.args[1].text == "times"
        ):
            return False
        letters, spaces = [each.text.rstrip("'") for each in says.args[0].args], says.args[1].args
        are_named = [each.text.removesuffix("_cal").lower() for each in spaces if not each.args] == letters
        known = (entry for space in spaces for entry in self.ledger.view().about(space))
        is_a_part = any(entry.defines or (entry.formula and "subset" in entry.formula.text) for entry in known)
        meanings = filter(None, (self.ledger.view().meaning(space.text) for space in spaces))
        words = (word for each in meanings for gloss in each.called for word in gloss.split())
        is_a_part = is_a_part or not _OF_A_SPACE.issuperset(word for word in words if word.isalpha())
        return are_named and letters[:2] == ["s", "a"] and not is_a_part

    def leave_unread(self, text: str, subjects: Sequence[Node], names: Iterable[str] = ()) -> None:
        """Something is said of the subjects, in terms of the other `names`, that is not understood."""
        own, scope = frozenset(map(family_of, subjects)), self.ledger.scope
        hold: Hold = "lasting" if self.said.mood in ASSERTIONS | {"mention"} else self.hold
        entry = Entry(Unread(text, self.place, own or frozenset(names)), self.standing, hold, tuple(subjects))
        quantified = (each.text for other in scope.live for each in other.quantifies if not other.is_parameter)
        entry.depends, entry.is_witness = frozenset((*names, *quantified)) - own, self.said.mood == "exists"
        entry.is_a_restriction = self.said.is_restricted or _singles_out(self.said.gloss, subjects)
        self.entries.append(self.ledger.add(entry))
