"""Entering a sentence: its hypotheses, then each relation with its role, and what that leaves for later steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stabproof.documents.formulas.brackets import has
from stabproof.documents.formulas.nodes import Node, free_symbols, opaque, relation
from stabproof.documents.formulas.spellings import CHECKED, UNCHECKED
from stabproof.documents.model.definitions import define, is_first_value, is_presented, supersede, tunings
from stabproof.documents.model.descriptions import describe
from stabproof.documents.model.facts import Level, Origin, Standing, Unread
from stabproof.documents.model.generality import (
    doubted_premises,
    general_in,
    is_all_known,
    lapsed_premises,
    premises_of,
)
from stabproof.documents.model.hypotheses import enter_conditions, suppose
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.levels import is_uniform
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    bounds_of,
    families,
    head_of,
    is_a_start,
    is_equation,
    is_name,
    subjects_of,
)
from stabproof.documents.model.occasions import Occasion
from stabproof.documents.model.paper import Method, Relation
from stabproof.documents.model.relations import Displays
from stabproof.documents.model.scopes import Entry, View
from stabproof.documents.model.summing import with_stated_range
from stabproof.documents.prose.readings import ASSERTIONS, CONDITIONS, SUPPOSITIONS, Reading, Said

_LONGEST_CHAIN = 50
_ORDERS = ("<", "<=", ">", ">=", "=", ":=")


class Site(NamedTuple):
    """Where a relation stands."""

    view: View
    reading: Reading
    since: int  # the time at which its sentence began
    is_recalled: bool = False  # it may only recall a condition that was not read
    level: Level | None = None
    before: int = 0  # the time at which the sentence before it began


class Assertions:
    def __init__(self, ledger: Ledger, displays: Displays) -> None:
        self._ledger, self._displays = ledger, displays
        self._before = 0
        self.sites: dict[Relation, Site] = {}
        self.entries: dict[Relation, list[Entry]] = defaultdict(list)  # what a reference to each gets

    def enter(self, reading: Reading, since: int) -> None:
        for piece in reading.singled:  # what is said of it is said of no other
            at = Occasion(self._ledger, Said(piece, "mention"), reading, since)
            for index in (each for each in at.listed() if each.text in INDEX_LETTERS and not each.args):
                words = Unread(reading.text, at.place, frozenset([index.text]))
                self._ledger.add(Entry(words, "firm", "paragraph", (index,)))
        for said in reading.saids:
            at, scope = Occasion(self._ledger, said, reading, since), self._ledger.scope
            self._turn_to([name for place, name in reading.named if place < said.at])
            if said.restarts:  # as in "if A then B, and if C then D"
                scope.lapse((entry for entry in scope.live if entry.hold == "sentence"), self._ledger.clock())
            if not said.piece.clause.relations:
                suppose(at, [])
            elif _is_claim(at):
                self._claim(at)
            else:
                self._suppose(at)
        self._turn_to([name for _, name in reading.named])
        self._before = since

    def _turn_to(self, methods: Sequence[str]) -> None:
        self._ledger.scope.methods += [(self._ledger.clock(), name) for name in methods[-1:]]

    def _suppose(self, at: Occasion) -> None:
        """In "set t = a = b" only the first relation is a definition."""
        piece, ledger = at.said.piece, self._ledger
        signs = [item.text for item in piece.clause.relations]
        is_chain = len(signs) > 1 and signs[0] in ("=", ":=") and at.said.mood not in CONDITIONS | {"assume", "case"}
        links = self._displays.chain(piece) if (piece.maths.environment and piece.is_main) or is_chain else []
        first = links[0].formula if is_chain and links else None
        formulas, own = ([first], links[:1]) if first and is_name(first.args[0]) else (at.conjuncts(), links)
        for link in own:
            self._site(link, at)
        entries = suppose(at, formulas)
        for link in own:
            is_definition = any(entry.defines for entry in entries) or ledger.scope.home.kind == "definition"
            link.role, link.asserted = "definition" if is_definition else "assumption", False
            link.symbols = ledger.symbols(families(link.formula), link.place) if link.formula else {}
            self.entries[link] += entries
        rest = links[len(own) :]
        if rest and at.said.mood == "let" and all(link.sign != "=" for link in rest):
            self._bounds(at, rest)
        elif rest:
            self._claim(at.another(at.said), rest)

    def _bounds(self, at: Occasion, links: Sequence[Relation]) -> None:
        """ "Let c = a - b > 0" supposes the bound too."""
        for link in links:
            self._site(link, at)
            link.role, link.asserted = "assumption", False
            if link.formula:
                link.symbols = self._ledger.use(link.formula, link.place)
                self.entries[link].append(at.suppose(link.formula, subjects_of(link.formula)))

    def _site(self, link: Relation, at: Occasion, is_recalled: bool = False) -> None:
        self.sites[link] = Site(self._ledger.view(), at.reading, at.since, is_recalled, at.level, self._before)
        link.methods = tuple(
            Method(name, token.place, next(iter(at.listed(over)), None) if over else None)
            for name, token, over in at.reading.methods
        )

    def _claim(self, at: Occasion, links: Sequence[Relation] = ()) -> None:
        said, ledger = at.said, self._ledger
        piece, signs = said.piece, {item.text for item in said.piece.clause.relations}
        is_listed = not piece.maths.environment and any(has(side, (",",)) for side in piece.clause.sides)
        is_comparison = signs <= CHECKED | UNCHECKED or (
            bool(piece.maths.environment) and not signs.isdisjoint(CHECKED)
        )
        with ledger.clause():
            at.conditions = enter_conditions(at)
            ledger.scope.home.conditions += at.conditions.entries
            if links or (is_comparison and not is_listed):
                self._chain(at, links or self._displays.chain(piece))
                is_read = True
            else:
                is_read = self._assignment(at) or self._conjuncts(at)
        if not is_read:
            suppose(at, [])
        elif said.qualities or said.gloss:
            describe(at, [head_of(name) for name in at.listed() if is_name(name)])
        if piece.maths.environment or said.mood == "claim":
            ledger.last_shown = ledger.clock()

    def _assignment(self, at: Occasion) -> bool:
        """`x_{t+1} \\gets ...` is an update rule. `x \\gets 2x` only ends what was known of x."""
        piece = at.said.piece
        if [item.text for item in piece.clause.relations] != [r"\leftarrow"]:
            return False
        name, value = (self._ledger.formulas.side(side, piece.maths).tree for side in piece.clause.sides)
        if not (name and value and is_name(name) and name.args):
            return False
        at.standing = _standing(at)
        with self._ledger.at_home():
            define(at, relation(name, "=", value), "update rule")
        return True

    def _conjuncts(self, at: Occasion) -> bool:
        """Of a membership or a list."""
        piece, formulas = at.said.piece, at.conjuncts()
        for formula in formulas:
            if formula.op == "rel" and formula.text in CHECKED and not piece.maths.environment:
                link = self._displays.relation(piece, piece.clause.relations[0], formula)
                link.sign = formula.text
                self._chain(at, [link])
            else:
                self._ledger.use(formula, at.place)
                self._assert(at, formula, (), "", _standing(at))
        return bool(formulas)

    def _chain(self, at: Occasion, links: Sequence[Relation]) -> None:
        for link in links:
            link.formula = link.formula and with_stated_range(at, link.formula)
            formula, kind = link.formula, self._ledger.scope.home.kind
            is_recalled = link.inline and formula is not None and _is_plain_bound(formula) and kind != "statement"
            is_recalled = is_recalled and not (formula and is_a_start(formula))
            self._site(link, at, is_recalled)
            if formula and (formula.text == ":=" or (not link.previous and is_first_value(at, formula))):
                self._define(at.another(at.said), at, link, formula)
                continue
            _give_role(at, link)
            if not formula:
                self._unreadable(at, link)
                continue
            if not link.previous:
                supersede(at, formula)
            link.symbols = self._ledger.use(formula, link.place)
            is_idle = is_recalled and (not at.said.is_led or is_all_known(self._ledger.view(), formula))
            standing = "guess" if is_idle else _standing(at)
            text = f"equation ({link.number})" if link.number else "" if link.inline else f"line {link.place.line}"
            self.entries[link].append(self._assert(at, formula, (link.index,), text, standing))
            if link.number or link is links[-1]:
                self._join_ends(at, link, text)

    def _define(self, own: Occasion, at: Occasion, link: Relation, formula: Node) -> None:
        ledger, kind = self._ledger, self._ledger.scope.home.kind
        is_explicit = formula.text == ":=" or kind == "definition"
        is_sure = at.said.trust == "sure" and not at.said.is_doubtful
        own.standing = "firm" if is_explicit and is_sure else "earlier" if is_sure else "guess"
        own.hold, own.conditions = "bound", at.conditions
        origin: Origin = "update rule" if kind == "algorithm" else "definition"
        with ledger.at_home():
            define(own, formula, origin, () if is_explicit else (link.index,))
        for entry in own.entries:
            entry.is_by_chance = at.reading.is_by_chance and not is_explicit
        link.role, link.asserted, link.symbols = "definition", False, ledger.symbols(families(formula), link.place)
        self.entries[link] += own.entries
        at.entries += own.entries

    def _unreadable(self, at: Occasion, link: Relation) -> None:
        names = families(*(opaque(side) for side in at.said.piece.clause.sides if side))
        unread = Unread(f"line {link.place.line}", link.place, names | {name + "_" for name in names})
        self._ledger.add(Entry(unread, "guess", "asserted"), self._ledger.scope.home)

    def _join_ends(self, at: Occasion, last: Relation, text: str) -> None:
        """What a chain shows is the relation between its ends."""
        links = [last]
        while links[-1].previous and len(links) < _LONGEST_CHAIN:
            links.append(links[-1].previous)
        formulas = [link.formula for link in reversed(links) if link.formula and link.sign in _ORDERS]
        signs = {formula.text for formula in formulas} - {"=", ":="}
        if len(formulas) == len(links) > 1 and (signs <= {"<", "<="} or signs <= {">", ">="}):
            ends = relation(formulas[0].args[0], min(signs, default="="), formulas[-1].args[1])
            is_guess = any(entry.standing == "guess" for link in links for entry in self.entries[link][:1])
            indices = tuple(link.index for link in reversed(links))
            self.entries[last].insert(0, self._assert(at, ends, indices, text, "guess" if is_guess else _standing(at)))

    def _assert(self, at: Occasion, formula: Node, links: tuple[int, ...], text: str, standing: Standing) -> Entry:
        ledger, view = self._ledger, self._ledger.view()
        place = ledger.paper.relations[links[-1]].place if links else at.place
        origin: Origin = "conclusion" if ledger.scope.home.kind == "statement" else "assertion"
        fact = ledger.fact(formula, origin, text, place, subjects_of(formula))
        fact.asserted_by = links
        entry = Entry(fact, standing, "asserted", subjects_of(formula), is_by_chance=at.reading.is_by_chance)
        entry.is_confined = standing == "guess" and _is_only_confined(at)
        entry.premises = premises_of(view, entry.names)
        entry.premises += tuple(doubted_premises(view, entry.names, at.since))
        entry.premises += tuple(tunings(view, entry)) if origin == "conclusion" else ()
        entry.lapsed_premises = lapsed_premises(view, entry.names)
        entry.general_in = general_in(view, formula, entry.premises)
        if origin == "conclusion":
            symbols = dict.fromkeys(free_symbols(formula))
            fact.witnesses = tuple((each, e.says.place) for each in symbols for e in view.about(each) if e.is_witness)
        if level := at.level:
            fact.level = level
            entry.general_in = tuple(each for each in entry.general_in if is_uniform(each, entry.premises, level))
        return ledger.add(entry, ledger.scope.home)


def _is_claim(at: Occasion) -> bool:
    """After "where", only a definition or a plain bound is a hypothesis. Anything else is a reason."""
    said, clause = at.said, at.said.piece.clause
    if said.mood not in ("where", "define", "choose", "try", "instance") or said.is_constraint:
        return said.mood in ASSERTIONS
    if said.mood == "where" and (said.base in SUPPOSITIONS or said.piece.is_worded):
        return said.base not in SUPPOSITIONS
    sides = [at.ledger.formulas.listed(side, said.piece.maths) for side in clause.sides]
    if clause.relations[0].text == "=" and sides[0] and _is_rewritten(at, sides[0][0]):
        return True
    if clause.relations[0].text in ("=", r"\leftarrow"):
        return clause.relations[0].text != "=" or not clause.sides[0] or (bool(sides[0]) and not is_name(sides[0][0]))
    is_plain = any(side and all(node.op == "sym" for node in side) for side in sides)
    return (
        not is_plain
        and said.mood not in ("choose", "try")
        and all(item.text in CHECKED - {":="} for item in clause.relations)
    )


def _is_rewritten(at: Occasion, name: Node) -> bool:
    """ "We write f as" gives another form of an f that is already defined."""
    view = at.ledger.view()
    known = view.about(head_of(name)) if at.reading.rewrites and is_name(name) else []
    return any(entry.defines and entry.scope is view.scope.home and view.holds(entry) for entry in known)


def _give_role(at: Occasion, link: Relation) -> None:
    said, kind = at.said, at.ledger.scope.home.kind
    is_open = "goal" in (said.mood, said.base) or at.reading.denies or (said.is_doubtful and link.inline)
    link.role = "definition" if kind == "definition" else "statement" if is_open or kind == "statement" else "step"
    if link.role == "step" and link.sign == "=" and not link.previous and is_presented(at):
        link.role = "assumption"
    link.asserted = link.role in ("step", "statement") and not is_open and (said.trust == "sure" or not link.inline)
    if link.asserted and kind == "statement" and link.statement and said.mood != "reason":
        link.statement.conclusions.append(link)


def _standing(at: Occasion) -> Standing:
    """Of what a clause asserts. One in running text is no fact unless it is checked too."""
    said = at.said
    is_told = said.trust == "sure" or (
        bool(said.piece.maths.environment) and said.trust == "told" and not at.reading.is_confined
    )
    is_open = "goal" in (said.mood, said.base) or at.ledger.scope.home.kind == "definition"
    is_confined = at.reading.is_hedged or at.reading.denies or said.is_doubtful or said.describes
    return "earlier" if is_told and not (is_open or is_confined) else "guess"


def _is_only_confined(at: Occasion) -> bool:
    said, reading = at.said, at.reading
    is_claimed = said.mood == said.base == "claim" and not (reading.denies or reading.is_hedged or reading.is_aside)
    return is_claimed and said.trust == "doubted" and bool(said.piece.maths.environment) and not said.is_doubtful


def _is_plain_bound(formula: Node) -> bool:
    """As `\\eta L \\le 1`: a condition, and no general truth."""
    if is_equation(formula):
        return {side.op for side in formula.args} == {"sym", "num"}
    return any(side.op in ("sym", "num") for sides in bounds_of(formula) for side in sides) and bool(families(formula))
