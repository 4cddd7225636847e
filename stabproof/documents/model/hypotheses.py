"""Entering hypotheses, definitions and descriptions in the scope at hand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.items import extent, spelling
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, number, opaque, relation, symbol
from stabproof.documents.model import implied
from stabproof.documents.model.facts import Fact, Origin, Property, Standing, Unread
from stabproof.documents.model.introducing import change, follow_case, introduce, redefine
from stabproof.documents.model.ledger import Ledger, under
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    families,
    head_of,
    indices_in,
    is_equation,
    is_name,
    member_of,
    parameters_of,
    subjects_of,
)
from stabproof.documents.model.scopes import Entry, Hold
from stabproof.documents.prose.qualities import CLASSES, ROLES, SIGNS, SORTS, Quality
from stabproof.documents.prose.readings import ASSERTIONS, CONDITIONS, Mood, Reading, Said
from stabproof.documents.prose.units import Piece
from stabproof.errors import Place

_HOLDS: dict[Mood, Hold] = {
    **dict.fromkeys(("if", "try", "instance"), "sentence"),
    **dict.fromkeys(("for", "every"), "paragraph"),
    "case": "case",
    "assume": "assumed",
    "standing": "lasting",
}
_DEFINING: frozenset[Mood] = frozenset(("let", "define", "choose", "try", "instance", "where"))
_INTRODUCING: frozenset[Mood] = frozenset(("let", "define", "for", "every", "exists", "where"))
_POINTS = frozenset("x y z u v w theta".split())


def place_of(piece: Piece) -> Place:
    items = [item for side in piece.clause.sides for item in side] or piece.clause.relations
    return items[0].token.place


def text_of(piece: Piece) -> str:
    """The formula as typed, on one line."""
    span = extent([item for side in piece.clause.sides for item in side] or piece.clause.relations)
    return " ".join(span.text.replace("&", " ").split()) if span else ""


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
        said = (entry for entry in self.entries if entry.hold != "shadow")
        return all(isinstance(entry.says, Fact) and entry.standing != "guess" for entry in said)


def is_condition(entry: Entry) -> bool:
    """That a symbol is real, a vector or a function only tells how to read it."""
    return entry.word not in SORTS - {"integer"}


class Supposition:
    """One clause that is no claim."""

    def __init__(self, ledger: Ledger, said: Said, reading: Reading, since: int) -> None:
        """`since` is the time at which its sentence began."""
        self._ledger, self._said, self._reading, self._since = ledger, said, reading, since
        self._place, self._text = place_of(said.piece), text_of(said.piece)
        self._conditions = Conditions()
        self._range: tuple[Node, Node, Node] | None = None
        self.entries: list[Entry] = []
        self._standing = self._standing_by_words()
        self._hold: Hold = "sentence" if ledger.scope.kind == "clause" else _HOLDS.get(said.mood, "bound")

    def _standing_by_words(self) -> Standing:
        said, reading = self._said, self._reading
        if not reading.is_understood or said.is_doubtful or said.mood == "mention":
            return "guess"
        if said.mood in ASSERTIONS or (said.mood == "exists" and said.base in ASSERTIONS):
            is_open = self._ledger.scope.home.kind == "statement" or said.base == "goal" or said.mood == "goal"
            return "guess" if is_open or reading.is_by_chance or reading.is_hedged else "earlier"
        is_told = (
            reading.is_loose and said.mood in ("let", "assume", "case", "choose", "standing") and not said.qualities
        )
        return (
            "guess"
            if is_told and said.piece.clause.relations[:1] and said.piece.clause.relations[0].text not in ("=", ":=")
            else "firm"
        )

    def enter(self, formulas: Sequence[Node]) -> list[Entry]:
        """Enter the formulas of the clause, and what the words say of their symbols."""
        said, clause = self._said, self._said.piece.clause
        if said.describes and families(*formulas).isdisjoint(families(*self._listed(said.describes.piece))):
            self._standing = "guess"
        subjects = self._subjects(formulas)
        if said.is_doubtful and said.is_labelled and len(formulas) == 1 and self._is_definition(formulas[0]):
            self._standing = (
                "firm"
                if self._reading.is_understood and said.mood == "let" and families(formulas[0].args[1])
                else self._standing
            )
        if len(formulas) == 1 and self._is_definition(formulas[0]):
            self.define(formulas[0], "definition")
        else:
            self._introduce(subjects, formulas)
            self._read_conditions()
            for formula in formulas:
                self._ledger.use(formula, self._place)
                self._hypothesis(formula, subjects_of(formula), self._text, self._assumed_for_all(formula))
            if clause.relations and not formulas:
                self._unreadable(subjects)
        self.describe(subjects)
        return self.entries

    def _listed(self, piece: Piece) -> list[Node]:
        first = piece.clause.sides[0]
        return self._ledger.formulas.listed(split(first, (":",))[0] if first else first, piece.maths)

    def _family(self, piece: Piece) -> list[Node]:
        """`(a_t)_{t \\ge 0}` and `\\{a_t\\}` name a sequence by its member."""
        first = piece.clause.sides[0]
        is_family = bool(first) and first[0].text in ("(", r"\{") and all(item.text in "_^{" for item in first[1:])
        inside = (
            self._ledger.formulas.listed(first[0].inside, piece.maths)
            if is_family and not piece.clause.relations
            else []
        )
        self._said.is_universal |= len(inside) == 1 and inside[0].op == "sym" and bool(inside[0].args)
        return inside if len(inside) == 1 and inside[0].op == "sym" and inside[0].args else []

    def _subjects(self, formulas: Sequence[Node]) -> list[Node]:
        """In `0 < x, y \\le L` the subjects are x and y."""
        piece, view = self._said.piece, self._ledger.view()
        sides = piece.clause.sides
        if not formulas or is_equation(formulas[0]) or not all(part.op == "rel" for part in formulas):
            listed = self._family(piece) or self._listed(piece)
            for tree in listed if not formulas else ():
                self._ledger.use(tree, self._place)
            return [head_of(node) for node in listed if is_name(node) and (node.op != "pow" or formulas)]
        lists = [self._ledger.formulas.listed(side, piece.maths) for side in (sides[1:-1] or sides)]
        lists = [names for names in lists if names and all(map(is_name, names))]
        unknown = [names for names in lists if not view.about(head_of(names[0]))]
        return [head_of(node) for names in (lists if len(sides) > 2 else (unknown or lists)[:1]) for node in names]

    def _introduce(self, subjects: Sequence[Node], formulas: Sequence[Node]) -> None:
        said = self._said
        is_value = any(map(is_equation, formulas))
        if said.mood in ("assume", "case", "if", "for") and self._standing != "guess":
            follow_case(self._ledger, formulas, subjects, self._reading)
        if said.mood in _INTRODUCING and not (said.is_constraint or is_value):
            for subject in subjects:
                own = [formula for formula in formulas if subject in subjects_of(formula)]
                if said.mood != "define" or said.gloss or said.qualities or not formulas:
                    introduce(self._ledger, subject, said, own, self._place)
        is_passing = is_value or not (self._reading.has_formula or self._reading.is_clear)
        if is_passing and self._hold == "paragraph":  # as in "it is clear for n = 1"
            self._hold = "sentence"
        is_universal = said.mood == "every" or (said.mood == "for" and bool(formulas or said.qualities))
        is_parameter = said.mood in ("let", "if", "assume") and self._ledger.scope.kind == "statement"
        if (is_universal or is_parameter) and not (is_value or said.is_constraint):
            mark = Entry(Unread("", self._place), "firm", "shadow", quantifies=tuple(s for s in subjects if not s.args))
            self.entries.append(self._ledger.add(mark))

    def _read_conditions(self) -> None:
        if self._said.conditions:
            with self._ledger.clause():
                self._conditions = conditions_of(self._ledger, self._said, self._reading, self._since)
        if not self._conditions.are_read:
            self._standing = "guess"

    def _assumed_for_all(self, formula: Node) -> list[Node]:
        """An assumption that stands by itself is meant for every index, and for every point."""
        if self._ledger.scope.kind != "assumption":
            return []
        view = self._ledger.view()
        letters = (each for each in indices_in(formula) if each.text in INDEX_LETTERS | _POINTS)
        return sorted(
            (each for each in letters if not any(e.scope is view.scope for e in view.about(each))), key=family_of
        )

    def _hypothesis(
        self, says: Node | Property, subjects: Iterable[Node], text: str, variables: Iterable[Node] = ()
    ) -> Entry:
        subjects, conditions = tuple(subjects), self._conditions
        fact = self._ledger.fact(says, "hypothesis", text, self._place, subjects)
        entry = Entry(fact, self._standing, self._hold, subjects, is_witness=self._said.mood == "exists")
        if self._range and self._range[0].text in fact.symbols:
            index, _, within = self._range
            fact = under(fact, [index], [self._ledger.fact(within, "hypothesis", text, self._place, [index])])
        if is_condition(entry):
            is_apart = bool(conditions.variables) and all(
                each.text not in fact.symbols for each in conditions.variables
            )
            is_apart = is_apart and all(each.mood == "every" for each in self._said.conditions)
            entry.says = under(fact, [*conditions.variables, *variables], () if is_apart else conditions.facts)
        elif self._ledger.scope.kind != "clause":
            entry.hold = "lasting"
        self.entries.append(self._ledger.add(entry))
        return entry

    def _is_definition(self, formula: Node) -> bool:
        said = self._said
        if not is_equation(formula) or not is_name(formula.args[0]) or said.is_constraint:
            return formula.text == ":=" and formula.op == "rel"
        return said.mood in _DEFINING or formula.text == ":="

    def define(
        self, formula: Node, origin: Origin, standing: Standing | None = None, asserted_by: tuple[int, ...] = ()
    ) -> None:
        ledger, said, (name, value) = self._ledger, self._said, formula.args
        subject = head_of(name)
        self._standing = standing or self._standing
        if name in free_symbols(value) or (name.op == "call" and name in value.args):
            change(ledger, subject)
            return
        if said.mood == "instance" and any(entry.origin != "implied" for entry in ledger.view().about(subject)):
            self._standing = "guess"
        is_one_value = False
        if subject.op == "sym" and said.mood not in ("instance", "mention"):
            keeps_bounds = said.mood not in ("let", "define")
            is_one_value = redefine(ledger, subject, formula, keeps_bounds, self._since, self._place)
        self._read_conditions()
        ledger.use(formula, self._place)
        variables, ranges = self._parameters(name, value)
        subjects = (subject,) if subject.op == "sym" else ()
        fact = ledger.fact(formula, origin, self._text, self._place, subjects)
        fact.asserted_by = asserted_by
        fact = under(fact, [*self._conditions.variables, *variables], [*self._conditions.facts, *ranges])
        is_example = not families(value) and name.op == "sym" and not name.args
        hold: Hold = "sentence" if self._hold == "sentence" else "bound" if is_example or is_one_value else "lasting"
        entry = Entry(fact, self._standing, hold, subjects, premises=self._cases())
        entry.depends = self._depends(entry.names - {family_of(subject)})
        self.entries.append(ledger.add(entry, ledger.scope.home))

    def _cases(self) -> tuple[Entry, ...]:
        """A definition that is made in a case ends with it."""
        live = self._ledger.scope.home.live
        return tuple(entry for entry in live if entry.hold in ("case", "sentence") and entry.origin == "hypothesis")

    def _depends(self, names: Iterable[str]) -> frozenset[str]:
        view = self._ledger.view()
        further = (entry.depends for name in names for entry in view.about(symbol(name))[:2])
        return frozenset(names).union(*further)

    def _parameters(self, name: Node, value: Node) -> tuple[list[Node], list[Fact]]:
        """A definition of `x_t` or `f(x)` holds for every t or x in the range that the text has given it."""
        view, variables, ranges = self._ledger.view(), [], []
        for letter in parameters_of(name):
            known = [entry for entry in view.about(letter) if view.holds(entry) and entry.origin != "implied"]
            is_particular = any(e.defines or e.is_witness or (isinstance(e.says, Unread) and e.subjects) for e in known)
            varies = letter in free_symbols(value) or letter.text in INDEX_LETTERS
            is_label = letter.text[0].isupper() and name.op == "sym"
            if varies and not is_particular and not is_label and letter not in self._conditions.variables:
                variables.append(letter)
                ranges += [e.says for e in known if isinstance(e.says, Fact) and is_condition(e)]
        return variables, ranges

    def _unreadable(self, subjects: Sequence[Node]) -> None:
        clause = self._said.piece.clause
        signs = [item.text for item in clause.relations]
        if signs == [r"\to"] and has(clause.sides[0], (":",)):
            for subject in subjects:
                self._hypothesis(Property("function", (subject,)), [subject], self._text)
            if spelling(clause.sides[1]) == "R_bb":
                return
        elif signs == [r"\leftarrow"]:
            for subject in subjects:
                change(self._ledger, subject)
        trees = [tree for side in clause.sides for tree in self._ledger.formulas.listed(side, self._said.piece.maths)]
        names = families(*trees, *(opaque(side) for side in clause.sides if side))
        self._unread(self._text, subjects, names)

    def _unread(self, text: str, subjects: Sequence[Node], names: Iterable[str] = ()) -> None:
        own = frozenset(map(family_of, subjects))
        hold: Hold = "lasting" if self._said.mood in ASSERTIONS | {"mention"} else self._hold
        entry = Entry(Unread(text, self._place, own or frozenset(names)), self._standing, hold, tuple(subjects))
        quantified = (
            v.text for e in self._ledger.scope.live for v in e.quantifies if self._ledger.scope.kind != "statement"
        )
        entry.depends = frozenset((*names, *quantified)) - own
        entry.is_witness = self._said.mood == "exists"
        self.entries.append(self._ledger.add(entry))

    def describe(self, subjects: Sequence[Node]) -> None:
        """Enter what the words say of these symbols."""
        said = self._said
        if said.domain and not spelling(said.domain.clause.sides[0]).startswith("R_bb"):
            said.gloss = said.gloss or "on a set"
            self._standing = "guess" if any(quality.word in CLASSES for quality in said.qualities) else self._standing
        for quality in said.qualities if subjects else ():
            self._quality(quality, subjects)
        if self._reading.is_generic or self._reading.is_noncommuting:
            word = "generic" if self._reading.is_generic else "operator"
            for subject in subjects:
                fact = self._ledger.fact(
                    Property(word, (subject,)), "hypothesis", self._reading.text, self._place, [subject]
                )
                self._ledger.add(Entry(fact, "guess", "lasting", (subject,)), self._ledger.scope.home)
        if (said.gloss and not any(entry.defines for entry in self.entries)) or said.mood == "exists":
            mentioned = (other for other in self._reading.saids if other.mood == "mention" or said.mood == "exists")
            names = families(*(opaque(side) for other in mentioned for side in other.piece.clause.sides if side))
            if said.mood != "exists" or subjects:
                self._unread(
                    f"{self._text} {said.gloss}".strip(),
                    subjects,
                    names if subjects else families(*self._listed(said.piece)),
                )

    def _quality(self, quality: Quality, subjects: Sequence[Node]) -> None:
        said, word = self._said, quality.word
        constant = next(iter(self._listed(quality.constant)), None) if quality.constant else None
        has_sign = any(other.word in SIGNS for other in said.qualities)
        if word in ROLES:
            self.imply(found for subject in subjects if not has_sign for found in implied.by_role(subject, word))
        elif word in SIGNS:
            for subject in self._members(subjects):
                text = f"{self._text} is {word}"
                entry = self._hypothesis(
                    relation(subject, SIGNS[word], number(0)),
                    [subject],
                    text,
                    self._indices(subject) if said.is_universal or subject not in subjects else (),
                )
                entry.standing = "guess" if said.mood in ASSERTIONS else entry.standing
        elif word in ("mean", "variance", "values"):
            for subject in self._members(subjects) if quality.constant else ():
                for formula in _moment(self._ledger, word, subject, quality.constant):
                    self._hypothesis(
                        formula,
                        [subject],
                        f"{self._text} has the {word} {text_of(quality.constant)}",
                        self._indices(subject),
                    )
        elif word in ("independent", "identically distributed"):
            self._hypothesis(Property(word, tuple(subjects)), subjects, f"{self._text}: {word}")
        else:
            named = f"{text_of(quality.constant)}-{word}" if quality.constant else word
            listed = {
                head_of(node): node for node in self._listed(said.piece) if node.op == "call" and len(node.args) > 2
            }
            for subject in subjects if word in SORTS else self._members(subjects):
                if subject in listed and word in CLASSES:  # of one argument, which a property can't say
                    self._unread(f"{self._text} is {named}", [subject])
                    continue
                says = Property(word, (subject,), constant)
                self._hypothesis(says, [subject], f"{self._text} is {named}", self._indices(subject))
        if constant:
            self.imply(implied.by_class(word, constant))

    def _members(self, subjects: Sequence[Node]) -> Sequence[Node]:
        """Of `x_1, \\dots, x_n`, the words speak of each. The range of its index becomes a condition."""
        first = self._said.piece.clause.sides[0]
        if not has(first, (r"\dots",)) or not (found := member_of(self._listed(self._said.piece))):
            return subjects
        self._range = found
        return [found[1]]

    def _indices(self, subject: Node) -> list[Node]:
        """ "f_t is convex" is said of every t, unless the text has fixed one."""
        view = self._ledger.view()
        letters = (letter for letter in subject.args if letter.op == "sym" and letter.text in INDEX_LETTERS)
        return [letter for letter in letters if not any(view.holds(e) and not e.word for e in view.about(letter))]

    def imply(self, signs: Iterable[implied.Implied]) -> None:
        ledger = self._ledger
        for subject, formula, why in signs if not self._reading.limits else ():
            if not any(
                entry.formula == formula and entry.origin == "implied" for entry in ledger.view().about(subject)
            ):
                fact = ledger.fact(formula, "implied", why, self._place, [subject])
                ledger.add(
                    Entry(under(fact, self._indices(subject), ()), "standard", "lasting", (subject,)), ledger.scope.home
                )


def _moment(ledger: Ledger, word: str, subject: Node, value: Piece) -> list[Node]:
    """What "with mean m", "with variance v" and "with values in S" say."""
    items = value.clause.sides[0]
    if word == "values":
        return ledger.formulas.membership(subject, items, value.maths)
    moment = Node("expect", (subject,)) if word == "mean" else Node("call", (symbol("Var"), subject), "variance")
    return [relation(moment, "=", tree) for tree in ledger.formulas.listed(items, value.maths)[:1]]


def conditions_of(ledger: Ledger, said: Said, reading: Reading, since: int) -> Conditions:
    """Enter a clause's own conditions in the scope at hand."""
    entries = []
    for condition in said.conditions:
        if condition.mood in CONDITIONS:
            formulas = (
                ledger.formulas.conjuncts(condition.piece.clause, condition.piece.maths)
                if condition.piece.clause.relations
                else []
            )
            entries += Supposition(ledger, condition, reading, since).enter(formulas)
    return Conditions(entries)
