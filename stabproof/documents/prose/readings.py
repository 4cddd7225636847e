"""What a sentence was read to say."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from math import inf
from typing import Literal, NamedTuple

from stabproof.documents.prose.events import Maths, Reference
from stabproof.documents.prose.phrases import Phrase
from stabproof.documents.prose.qualities import Quality
from stabproof.documents.prose.units import Piece, Unit
from stabproof.documents.prose.vocabulary import CHANGING, CONDITIONAL, CONSTRAINING, LIMITING
from stabproof.documents.tex.tokens import Token

Mood = Literal[
    "claim",  # the main clause
    "reason",  # "since": asserted too, and so checked
    "goal",  # "it remains to show"
    "let",  # introduces its symbols afresh
    "assume",  # puts a condition on them
    "case",  # a condition that holds until the text turns to another
    "standing",  # "throughout, we assume"
    "define",
    "choose",  # gives a symbol a value, and keeps what is known of it
    "try",  # the same for one sentence: "taking y = 0 gives"
    "instance",  # "applying the lemma with x = 2y", where x may be the lemma's own
    "where",
    "for",
    "every",
    "if",
    "exists",
    "mention",  # it stands in free wording
]
CONDITIONS: frozenset[Mood] = frozenset(("for", "every", "if"))
SUPPOSITIONS: frozenset[Mood] = frozenset(("let", "assume", "case", "standing"))
ASSERTIONS: frozenset[Mood] = frozenset(("claim", "reason", "goal"))


@dataclass(eq=False)
class Said:
    """One clause of a formula, and what the words make of it."""

    piece: Piece
    mood: Mood
    base: Mood = "claim"  # the mood of the clause around a "where" or a "there is"
    at: int = 0  # its place among the units of its sentence
    # sure: all the words that bear on it are understood. told: those that are not hold nothing that could confine it.
    trust: Literal["sure", "told", "doubted"] = "sure"
    qualities: list[Quality] = field(default_factory=list)
    gloss: str = ""  # a description of its symbol that is not understood in full
    glossed_by: list[Piece] = field(default_factory=list)  # the terms in that
    domain: Piece | None = None  # as in "convex on K"
    describes: Said | None = None  # it stands in the gloss of that, and says nothing unless it is about that
    conditions: list[Said] = field(default_factory=list)  # that hold for it alone
    is_constraint: bool = False  # after "such that": it neither introduces nor defines
    is_reversible: bool = False  # the first half of an equivalence
    is_universal: bool = False  # "each f_i"
    is_recalled: bool = False  # "fix x", where x may be the statement's
    is_doubtful: bool = False  # the words may only name the formula, and not say that it holds
    varied: frozenset[str] = frozenset()  # the qualities that the paper means in a sense of its own
    is_led: bool = False  # a phrase that is listed word for word claims it, or gives it as a reason
    restarts: bool = False  # it is the first condition of another claim in the same sentence
    is_labelled: bool = False  # words before it describe its symbol
    is_plural: bool = False  # and are plural, so that it stands for a family: "the weights w_i"
    is_named: bool = False  # words after it say what its symbol stands for: "denotes the reward"
    is_restricted: bool = False  # its gloss rules out some values: "be even"
    is_apart: bool = False  # its own clause is understood in full, though others of its sentence are not


class Appeal(NamedTuple):
    """A reason or a subject in free wording."""

    kind: str  # see `methods.kind_of`
    units: list[Unit]

    @property
    def may_constrain(self) -> bool:
        return self.kind != "general" and may_constrain(self.units)


def may_constrain(units: list[Unit]) -> bool:
    return bool(CONSTRAINING.search(" ".join(unit.text for unit in units)))


@dataclass(eq=False)
class Reading:
    units: list[Unit]
    token: Token
    saids: list[Said] = field(default_factory=list)  # "where" clauses and reasons come before what they serve
    unread: list[Unit] = field(default_factory=list)  # the words that no phrase covers
    phrases: list[Phrase] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    under: list[Reference] = field(default_factory=list)  # assumptions and results whose hypotheses it takes on
    methods: list[tuple[str, Token, Piece | None]] = field(default_factory=list)
    appeals: list[Appeal] = field(default_factory=list)
    formulas: list[Maths] = field(default_factory=list)
    roles: list[Said] = field(default_factory=list)  # what symbols are for, however the rest of it was read
    chance: Said | None = None  # the probability with which it holds
    chance_at: Token | None = None  # where it says "with probability"
    is_by_chance: bool = False  # "with probability 1 - δ"
    is_hedged: bool = False  # "for large n"
    has_claim: bool = False
    has_formula: bool = False  # that it asserts
    is_loose: bool = False  # it has a clause in free wording, which may say anything of its symbols
    is_explained: bool = False  # by the next sentence, in words that are not understood
    announces: bool = False  # a proof: "We now prove Theorem 1"
    supposes: bool = False  # it has an "assume" or the like, with a formula or without
    turns: bool = False  # to another case or part
    limits: bool = False  # an unread word may confine what it says, or take back what was said
    is_mild: bool = False  # but none that could take back what it doesn't name
    is_confined: bool = False  # unread words may say where its claims hold
    widens: bool = False  # and not only as the reason for a step does
    lifts: bool = False  # an assumption
    changes: bool = False  # the meaning of a symbol
    is_for_good: bool = False  # "from now on"
    changed: list[Piece] = field(default_factory=list)
    narrated_at: float = inf  # where its first clause in free wording starts
    denies: bool = False
    is_aside: bool = False  # a footnote, or a note to a co-author
    item: str = ""  # the mark of a list that is set by hand: "b" for "(b)", or "•"
    part: tuple[int, int] | None = None  # of a list that has no alternatives: its item, and how many there are
    mark: str = ""  # that, or the label that its item was given
    is_marked: bool = False  # and that mark is no mere title
    opens_a_case: bool = False  # in words: "consider a point outside the ball"
    sets_the_scene: bool = False  # if it opens a result, it is a hypothesis: "take a linear loss"
    is_parallel: bool = False  # it supposes something beside an earlier case: "similarly, suppose"
    is_anew: bool = False  # "now let"
    rewrites: bool = False  # "we write f as"
    assumes_only: bool = False
    goes_on: bool = False  # from a result just stated: "in particular"
    presented: list[Piece] = field(default_factory=list)  # the displays after "the method has the updates"
    alike: list[tuple[Piece, Reference]] = field(default_factory=list)  # "let f be as in Theorem 1"
    singled: list[Piece] = field(default_factory=list)  # the t of "the best round t"
    solutions: list[tuple[Piece, Piece]] = field(default_factory=list)  # the x and the f of "the minimiser x of f"
    is_for_a_section: bool = False  # "throughout this section"
    starts_anew: bool = False  # its first word turns to the other values: "otherwise", "in general"
    alters_a_rule: bool = False  # "adds a term to this update"
    named: list[tuple[int, str]] = field(default_factory=list)  # the methods that it is about, each with its place
    adopts: bool = False  # a variant of a standard notion: "we use the unnormalised distance"
    moves_on: bool = False  # "after one more step"
    justifies: bool = False  # what was just stated: "indeed"
    adds: bool = False  # "assume also"
    looks_back: bool = False  # it explains the sentence before: "Here ...", "The last step uses ..."
    is_generic: bool = False  # its constants may change from line to line
    is_noncommuting: bool = False
    conventions: list[str] = field(default_factory=list)
    awaits: Mood | None = None  # the mood of a list that follows it

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(unit.text for unit in self.units)

    @property
    def is_understood(self) -> bool:
        return not self.unread

    @property
    def is_clear(self) -> bool:
        """Whether it can say nothing that was not read."""
        return not (self.unread or self.is_loose)

    def has_claim_before(self, said: Said) -> bool:
        return any(
            other.at < said.at and other.mood != "mention" for other in self.saids[:100] if other.mood != "where"
        )

    def defines_for_good(self, said: Said) -> bool:
        """Whether it says that it defines, and no word that was not read could say where or when."""
        is_defining = any(unit.text.startswith("defin") for unit in self.units[: said.at])
        own = takewhile(lambda unit: unit.text not in (",", "where"), self.units[said.at + 1 :])
        is_confined = any(unit in self.unread for unit in own) or any(
            CONDITIONAL.fullmatch(unit.text) for unit in self.unread
        )
        return is_defining and not (is_confined or self.is_aside or self.denies or self.changes or self.is_hedged)

    @property
    def is_a_heading(self) -> bool:
        """Whether it only puts conditions on what comes next, as "if x > 0, the following hold:" does."""
        leads_on = not self.has_claim or any(unit.text == "following" for unit in self.units)
        moods = {said.mood for said in self.saids} - {"mention"}
        return self.is_clear and leads_on and bool(moods) and moods <= CONDITIONS

    @property
    def may_constrain(self) -> bool:
        """Whether its unread words may bear on a step all of whose symbols are declared."""
        words = (unit.text for unit in self.unread if self.changed or not CHANGING.fullmatch(unit.text))
        is_limited = any(word != "may" and LIMITING.fullmatch(word) for word in words)
        return is_limited or may_constrain(self.unread) or self.supposes

    @property
    def text(self) -> str:
        return spelt(self.units)


def spelt(units: list[Unit]) -> str:
    """Words for a message. A formula or a reference is left out."""
    words = ("…" if unit.text.isupper() else unit.text for unit in units[:16] if unit.text not in "⟨⟩")
    return " ".join(words).replace(" ,", ",") + " …" * (len(units) > 16)
