"""Entering a sentence: its hypotheses, then each relation with its role, and what that leaves for later steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stabproof.documents.formulas.items import CHECKED, UNCHECKED
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, opaque, relation, symbol
from stabproof.documents.model.facts import Origin, Standing, Unread
from stabproof.documents.model.hypotheses import Supposition, conditions_of, is_condition, place_of, text_of
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    bounds_of,
    families,
    has_a_meaning,
    head_of,
    indices_in,
    is_equation,
    is_name,
    root_of,
    subjects_of,
)
from stabproof.documents.model.paper import Method, Relation
from stabproof.documents.model.relations import Displays
from stabproof.documents.model.scopes import Entry, View
from stabproof.documents.prose.readings import ASSERTIONS, CONDITIONS, SUPPOSITIONS, Reading, Said

_LONGEST_CHAIN = 50


class Site(NamedTuple):
    """Where a relation stands."""

    view: View
    reading: Reading
    since: int  # the time at which its sentence began
    is_recalled: bool = False  # it may only recall a condition that was not read


class Assertions:
    def __init__(self, ledger: Ledger, displays: Displays) -> None:
        self._ledger, self._displays = ledger, displays
        self.sites: dict[Relation, Site] = {}
        self.entries: dict[Relation, list[Entry]] = defaultdict(list)  # what a reference to each gets
        self._reading: Reading
        self._since = 0

    def enter(self, reading: Reading, since: int) -> None:
        self._reading, self._since = reading, since
        for said in reading.saids:
            clause = said.piece.clause
            if not clause.relations:
                self._supposition(said).enter([])
            elif self._is_claim(said):
                self._claim(said)
            else:
                self._suppose(said)

    def _supposition(self, said: Said) -> Supposition:
        return Supposition(self._ledger, said, self._reading, self._since)

    def _is_claim(self, said: Said) -> bool:
        """After "where", only a definition or a plain bound is a hypothesis. Anything else is a reason."""
        clause, formulas = said.piece.clause, self._ledger.formulas
        if said.mood not in ("where", "define", "choose", "try", "instance") or said.is_constraint:
            return said.mood in ASSERTIONS
        if clause.relations[0].text == r"\leftarrow":
            return True
        if said.base in SUPPOSITIONS and said.mood == "where":
            return False
        sides = [formulas.listed(side, said.piece.maths) for side in clause.sides]
        if clause.relations[0].text == "=":
            return (bool(sides[0]) and not is_name(sides[0][0])) or not clause.sides[0]
        is_plain = any(side and all(node.op == "sym" for node in side) for side in sides)
        return not is_plain and all(item.text in CHECKED - {":="} for item in clause.relations)

    def _suppose(self, said: Said) -> None:
        piece, ledger = said.piece, self._ledger
        signs = [item.text for item in piece.clause.relations]
        is_chain = len(signs) > 1 and signs[0] in ("=", ":=") and said.mood not in CONDITIONS | {"assume", "case"}
        links = self._displays.chain(piece) if (piece.maths.environment and piece.is_main) or is_chain else []
        is_chain = is_chain and bool(links and links[0].formula and is_name(links[0].formula.args[0]))
        formulas = (
            [links[0].formula]
            if is_chain and links[0].formula
            else ledger.formulas.conjuncts(piece.clause, piece.maths)
        )
        for link in links[:1] if is_chain else links:
            self._site(link, said)
        entries = self._supposition(said).enter(formulas)
        for link in links[:1] if is_chain else links:
            is_definition = any(entry.defines for entry in entries) or ledger.scope.home.kind == "definition"
            link.role, link.asserted = "definition" if is_definition else "assumption", False
            link.symbols = ledger.symbols(families(link.formula), link.place) if link.formula else {}
            self.entries[link] += entries
        if is_chain:
            self._claim(said, links[1:])

    def _site(self, link: Relation, said: Said, is_recalled: bool = False) -> None:
        self.sites[link] = Site(self._ledger.view(), self._reading, self._since, is_recalled)
        listed = self._ledger.formulas.listed
        link.methods = tuple(
            Method(name, token.place, next(iter(listed(over.clause.sides[0], over.maths)), None) if over else None)
            for name, token, over in self._reading.methods
        )

    def _claim(self, said: Said, links: Sequence[Relation] | None = None) -> None:
        piece, ledger = said.piece, self._ledger
        signs = [item.text for item in piece.clause.relations]
        if signs[0] == r"\leftarrow" and self._assignment(said):
            return
        is_listed = not piece.maths.environment and any(
            item.text == "," for side in piece.clause.sides for item in side
        )
        with ledger.clause():
            ledger.scope.home.conditions += conditions_of(ledger, said, self._reading, self._since).entries
            if links is not None or (set(signs) <= CHECKED | UNCHECKED and not is_listed):
                self._chain(said, self._displays.chain(piece) if links is None else links)
            else:
                self._others(said)
        if said.qualities or said.gloss:
            names = ledger.formulas.listed(piece.clause.sides[0], piece.maths)
            self._supposition(said).describe([head_of(name) for name in names if is_name(name)])
        if piece.maths.environment or said.mood == "claim":
            ledger.last_shown = ledger.clock()

    def _assignment(self, said: Said) -> bool:
        """`x_{t+1} \\gets ...` is an update rule. `x \\gets 2x` only ends what was known of x."""
        piece, formulas = said.piece, self._ledger.formulas
        name, value = (formulas.side(side, piece.maths).tree for side in piece.clause.sides[:2])
        if name and value and is_name(name) and name.args and len(piece.clause.sides) == 2:
            self._supposition(said).define(relation(name, "=", value), "update rule", self._standing(said))
        else:
            self._supposition(said).enter([])
        return True

    def _others(self, said: Said) -> None:
        """A membership, a list, or a relation that is not one between numbers."""
        piece, ledger = said.piece, self._ledger
        formulas = ledger.formulas.conjuncts(piece.clause, piece.maths)
        if piece.maths.environment and any(item.text in CHECKED | UNCHECKED for item in piece.clause.relations):
            self._chain(said, self._displays.chain(piece))
        elif not formulas:
            with_none = Supposition(ledger, said, self._reading, self._since)
            outer, ledger.scope = ledger.scope, ledger.scope.home
            with_none.enter([])
            ledger.scope = outer
        for formula in (
            formulas
            if not piece.maths.environment or {i.text for i in piece.clause.relations}.isdisjoint(CHECKED)
            else ()
        ):
            if formula.op == "rel" and formula.text in CHECKED and not piece.maths.environment:
                link = self._displays.relation(piece, piece.clause.relations[0], formula)
                link.sign = formula.text
                self._chain(said, [link])
            else:
                ledger.use(formula, place_of(piece))
                self._assert(formula, said, (), text_of(piece), self._standing(said))

    def _standing(self, said: Said) -> Standing:
        reading, kind = self._reading, self._ledger.scope.home.kind
        is_trusted = reading.is_understood and not (reading.is_hedged or said.is_doubtful or said.describes)
        return (
            "earlier"
            if is_trusted and said.mood != "goal" and said.base != "goal" and kind != "definition"
            else "guess"
        )

    def _chain(self, said: Said, links: Sequence[Relation]) -> None:
        ledger, reading = self._ledger, self._reading
        kind = ledger.scope.home.kind
        for link in links:
            formula = link.formula
            is_recalled = link.inline and formula is not None and _is_plain_bound(formula) and kind != "statement"
            self._site(link, said, is_recalled)
            if formula and self._defines(link, formula, said):
                link.role, link.asserted = "definition", False
                self._define(link, formula, said)
                continue
            is_open = said.mood == "goal" or said.base == "goal" or reading.denies or said.is_doubtful
            link.role = (
                "definition" if kind == "definition" else "statement" if is_open or kind == "statement" else "step"
            )
            link.asserted = link.role != "definition" and not is_open and (reading.is_understood or not link.inline)
            if link.asserted and kind == "statement" and link.statement and said.mood != "reason":
                link.statement.conclusions.append(link)
            if not formula:
                self._unreadable(said, link)
                continue
            link.symbols = ledger.use(formula, link.place)
            standing = "guess" if is_recalled and self._knows_all_of(formula) else self._standing(said)
            text = (
                f"equation ({link.number})"
                if link.number
                else text_of(said.piece)
                if link.inline
                else f"line {link.place.line}"
            )
            self.entries[link].append(self._assert(formula, said, (link.index,), text, standing))
            if link.number or link is links[-1]:
                self._join_ends(link, said, text)

    def _define(self, link: Relation, formula: Node, said: Said) -> None:
        ledger, kind = self._ledger, self._ledger.scope.home.kind
        is_explicit = formula.text == ":=" or kind == "definition"
        is_trusted = self._reading.is_understood or self._is_conservative(link, formula)
        standing: Standing = (
            "guess" if not is_trusted else "firm" if is_explicit and self._reading.is_understood else "earlier"
        )
        supposition = self._supposition(said)
        inner, ledger.scope = ledger.scope, ledger.scope.home
        origin: Origin = "update rule" if kind == "algorithm" else "definition"
        supposition.define(formula, origin, standing, () if is_explicit else (link.index,))
        ledger.scope = inner
        for entry in supposition.entries:
            entry.is_by_chance = self._reading.is_by_chance and not is_explicit
        link.symbols = ledger.symbols(families(formula), link.place)
        self.entries[link] += supposition.entries

    def _is_conservative(self, link: Relation, formula: Node) -> bool:
        """Whatever the words before it, a display that gives a value to a new name can make nothing else false."""
        after = [unit for unit in self._reading.unread if unit.token.offset > link.display.tokens[0].offset]
        return (
            (formula.text == ":=" or not link.inline)
            and not self._reading.limits
            and bool(families(formula.args[1]))
            and not after
        )

    def _defines(self, link: Relation, formula: Node, said: Said) -> bool:
        """The first equation for a name gives it its value. There is nothing that it could be checked against."""
        if formula.text == ":=":
            return True
        kind, name = self._ledger.scope.home.kind, formula.args[0]
        if (
            link.previous
            or not is_equation(formula)
            or not is_name(name)
            or (head_of(name) in free_symbols(formula.args[1]) and name.op != "call")
        ):
            return False
        if kind in ("definition", "algorithm"):
            return said.mood == "claim"
        if said.mood != "claim" or kind == "statement" or self._reading.denies or has_a_meaning(name):
            return False
        view, subject = self._ledger.view(), head_of(name)
        stems = {subject, subject._replace(text=subject.text.rstrip("'")), subject._replace(text=root_of(subject.text))}
        known = [entry for stem in (stems if name.op == "call" else [subject]) for entry in view.about(stem)]
        if any(entry.is_directive or (is_equation(entry.formula) and not _is_start(entry, name)) for entry in known):
            return False
        said_of = (
            entry
            for entry in view.asserted(root_of(subject.text), 8)
            if view.standing(entry) and entry.scope is view.scope.home
        )
        is_solved_for = any(is_equation(entry.formula) and entry.mentions(subject) for entry in said_of)
        return not (is_solved_for and not subject.args) and (not link.inline or bool(families(formula.args[1])))

    def _knows_all_of(self, formula: Node) -> bool:
        """A bound on symbols of which all is known follows from that, or else is false: either way it adds nothing."""
        view = self._ledger.view()
        for each in set(free_symbols(formula)):
            known = view.about(each)
            is_clear = all(
                (entry.formula or entry.word) and entry.standing == "firm" and view.holds(entry) and not entry.defines
                for entry in known
            )
            if not (known and is_clear) or any(view.holds(entry) for entry in view.asserted(root_of(each.text), 4)):
                return False
        return True

    def _unreadable(self, said: Said, link: Relation) -> None:
        names = families(*(opaque(side) for side in said.piece.clause.sides if side))
        names |= {name + "_" for name in names}
        entry = Entry(Unread(f"line {link.place.line}", link.place, names), "guess", "asserted")
        self._ledger.add(entry, self._ledger.scope.home)

    def _join_ends(self, last: Relation, said: Said, text: str) -> None:
        """What a chain shows is the relation between its ends."""
        links = [last]
        while links[-1].previous and len(links) < _LONGEST_CHAIN:
            links.append(links[-1].previous)
        formulas = [
            link.formula for link in reversed(links) if link.formula and link.sign in ("<", "<=", ">", ">=", "=", ":=")
        ]
        signs = {formula.text for formula in formulas} - {"=", ":="}
        if len(formulas) == len(links) > 1 and (signs <= {"<", "<="} or signs <= {">", ">="}):
            ends = relation(formulas[0].args[0], min(signs, default="="), formulas[-1].args[1])
            parts = [entry for link in links for entry in self.entries[link][:1]]
            standing = "guess" if any(entry.standing == "guess" for entry in parts) else self._standing(said)
            indices = tuple(link.index for link in reversed(links))
            self.entries[last].insert(0, self._assert(ends, said, indices, text, standing))

    def _assert(self, formula: Node, said: Said, asserted_by: tuple[int, ...], text: str, standing: Standing) -> Entry:
        ledger = self._ledger
        place = ledger.paper.relations[asserted_by[-1]].place if asserted_by else place_of(said.piece)
        origin: Origin = "conclusion" if ledger.scope.home.kind == "statement" else "assertion"
        fact = ledger.fact(formula, origin, text, place, subjects_of(formula))
        fact.asserted_by = asserted_by
        entry = Entry(fact, standing, "asserted", subjects_of(formula), is_by_chance=self._reading.is_by_chance)
        entry.premises = self._premises(entry.names)
        entry.general_in = self._general_in(formula, entry)
        return ledger.add(entry, ledger.scope.home)

    def _premises(self, names: frozenset[str]) -> tuple[Entry, ...]:
        """A case bears on all that is said in it. A bound bears on the formulas that have its symbols."""
        view = self._ledger.view()
        live = [
            entry for scope in view.scope.chain for entry in scope.live if view.holds(entry) and is_condition(entry)
        ]
        roots = set(map(root_of, names))
        roots |= {
            root_of(name) for entry in live if not roots.isdisjoint(map(root_of, entry.names)) for name in entry.names
        }
        return tuple(
            entry
            for entry in live
            if (
                not roots.isdisjoint(map(root_of, entry.names))
                and (not entry.defines or any(family_of(subject) in names for subject in entry.subjects))
            )
            or (entry.hold not in ("bound", "paragraph") and not entry.defines)
            or (entry.scope.kind == "statement" and not entry.defines)
        )

    def _general_in(self, formula: Node, entry: Entry) -> tuple[Node, ...]:
        """The symbols of a "for all", and the indices, unless something in the formula changes with them unseen."""
        view, free = self._ledger.view(), list(dict.fromkeys(free_symbols(formula)))
        shown = indices_in(formula)
        quantified = {each for premise in entry.premises for each in premise.quantifies}
        if view.scope.home.kind == "statement":
            # The output of an algorithm changes with its step size, though no formula shows that.
            heads = {head_of(node) for node in _calls(formula)}
            if not all(each in quantified or (each in heads and not each.args) for each in free):
                quantified &= shown
        candidates = [each for each in free if each in quantified or (each in shown and each.text in INDEX_LETTERS)]
        if not candidates:
            return ()
        known = [other for each in free for other in view.about(each if each.args else symbol(each.text))]
        fixed = {name for other in known for name in other.depends}
        particular = (other for other in known if other.defines or other.is_witness or isinstance(other.says, Unread))
        fixed |= {family_of(subject) for other in particular if view.holds(other) for subject in other.subjects}
        return tuple(each for each in candidates if each.text not in fixed)


def _calls(formula: Node) -> list[Node]:
    return [formula] * (formula.op == "call") + [call for arg in formula.args for call in _calls(arg)]


def _is_plain_bound(formula: Node) -> bool:
    """As `\\eta L \\le 1`: a condition, and no general truth."""
    if is_equation(formula):
        return {side.op for side in formula.args} == {"sym", "num"}
    return any(side.op in ("sym", "num") for sides in bounds_of(formula) for side in sides) and bool(families(formula))


def _is_start(entry: Entry, name: Node) -> bool:
    """Whether the entry gives only a first value, as `w(0) = 0` does."""
    old = entry.formula.args[0] if entry.formula else name
    return old != name and old.op == "call" and all(arg.op == "num" for arg in old.args[1:])
