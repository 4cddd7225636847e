"""What bears on one relation: the hypotheses on its symbols, the earlier formulas like it, and its citations."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from stabproof.documents.formulas.nodes import BINDERS, Node, is_letter, walk
from stabproof.documents.model import levels
from stabproof.documents.model.assertions import Site
from stabproof.documents.model.citations import Citations, carried
from stabproof.documents.model.facts import Context, Fact, InForce, Standing, Unread
from stabproof.documents.model.implied import by_choices, by_indices, by_sums, by_update, may_conflict
from stabproof.documents.model.names import (
    averages_in,
    families,
    has_a_meaning,
    indexed_by,
    is_a_start,
    is_equation,
    root_of,
)
from stabproof.documents.model.paper import Bearing, Citation, Paper, Relation, Statement
from stabproof.documents.model.redefinitions import shown_in
from stabproof.documents.model.scopes import Entry, View
from stabproof.documents.prose.events import Reference
from stabproof.documents.prose.readings import spelt
from stabproof.errors import Place

MAX_HYPOTHESES, MAX_FACTS = 60, 20
_NEAR = 3  # unread sentences without a symbol, and formulas whatever their symbols, that bear on a step
_SIZES = frozenset("I T d e m n pi".split())  # and constants: these need no introduction
_BY_METHOD = {
    "smoothness": ("smooth",),
    "convexity": ("convex", "strongly convex"),
    "strong-convexity": ("strongly convex",),
    "concavity": ("concave",),
    "lipschitz": ("lipschitz", "smooth"),
    "jensen": ("convex", "concave"),
    "independence": ("independent", "independent of"),
}


class Gathering:
    """One relation's context, as it is gathered."""

    def __init__(
        self, relation: Relation, formula: Node, view: View, algorithms: set[Statement | str], site: Site | None = None
    ) -> None:
        self._algorithms = algorithms
        self._relation, self._formula, self._view, self._site = relation, formula, view, site
        self._own = families(formula)
        self._roots = set(map(root_of, self._own))
        self._roots |= {node.args[0].text.rstrip("'") for node in walk(formula) if node.op == "call"}  # f' is f's
        self._roots |= {
            name for root in self._roots for name in (root.replace("_bold", ""), root + "_bold")
        }  # its entries
        self._pending = deque(sorted(self._roots))
        self._seen: set[Entry] = set()
        self._generic: set[str] = set()
        self._words = {word for method in relation.methods for word in _BY_METHOD.get(method.name, ())}
        self._bound = {node.args[0] for node in walk(formula) if node.op in BINDERS}
        self.facts: list[InForce] = []
        self.unread: list[Unread] = []

    def add(self, found: Iterable[InForce]) -> None:
        for each in found:
            if each.by_chance and not self._is_on_the_event(each.fact):
                each = each._replace(standing="guess")
            self.facts.append(each)

    def _is_on_the_event(self, fact: Fact) -> bool:
        """A bound that holds with high probability serves a step that says so too, but not under an expectation."""
        if not (self._view.scope.is_by_chance or (self._site and self._site.reading.is_by_chance)):
            return False
        theirs = averages_in(fact.says) if isinstance(fact.says, Node) else set()
        outside = set(fact.symbols) - families(*theirs)
        return outside.isdisjoint(families(*(averages_in(self._formula) - theirs)))

    def reach(self, names: Iterable[str]) -> None:
        new = sorted(set(map(root_of, names)) - self._roots)
        self._roots.update(new)
        self._pending += new

    def hypotheses(self) -> None:
        """Those on the symbols reached so far, and on the symbols that they bring in."""
        view = self._view
        while self._pending:
            for entry in view.held(self._pending.popleft()):
                if entry in self._seen or not (standing := view.standing(entry)):
                    continue
                self._seen.add(entry)
                if isinstance(entry.says, Unread):
                    self.unread.append(entry.says)
                elif standing == "guess" and _is_a_value(entry.formula):  # it would only contradict the others
                    self.unread.append(Unread(entry.says.text, entry.says.place, entry.names))
                elif len(self.facts) >= MAX_HYPOTHESES + MAX_FACTS:
                    self.unread.append(Unread(entry.says.text, entry.says.place, entry.names))
                elif entry.word == "generic":
                    self._generic |= entry.names
                    self.unread.append(Unread(entry.says.text, entry.says.place, entry.names))
                elif found := carried(entry, view, self._standing(entry, standing)):
                    self.add([found._replace(named=entry.word in self._words, by_chance=entry.is_by_chance)])
                    self.reach(entry.names if standing != "guess" or entry.defines else ())

    def _standing(self, entry: Entry, standing: Standing) -> Standing:
        """A result that names its assumptions, or its algorithm, doesn't rest on the others."""
        view, source = self._view, entry.source
        if self._is_of_one_outcome(entry):
            return "guess"
        if source and source.kind in ("assumption", "algorithm") and entry.origin != "implied":
            assumed = {each for scope in view.scope.chain[:-1] for each in scope.cited}
            cited = self._algorithms if source.kind == "algorithm" else assumed
            if source in cited:
                is_chosen = cited is assumed or (len(cited) == 1 and any(each.named for each in view.scope.chain[:-1]))
                return "earlier" if entry.is_rivalled and is_chosen else standing
            if cited or (cited is assumed and any(scope.stands_alone for scope in view.scope.chain)):
                return "guess"
        is_recalled = entry.word in self._words and entry.standing == "firm" and entry.hold in ("bound", "assumed")
        is_unchanged = not any(view.marks_on(entry)) and entry.scope.kind == "document"
        return "earlier" if standing == "guess" and is_recalled and is_unchanged else standing

    def _is_of_one_outcome(self, entry: Entry) -> bool:
        """A case on the value of a random variable says nothing of its mean."""
        is_a_case = entry.hold == "case" or (entry.hold == "sentence" and entry.scope.home.kind == "proof")
        if not (is_a_case and entry.origin == "hypothesis" and entry.formula) or averages_in(entry.formula):
            return False
        averaged = (self._view.meaning(name) for name in entry.names & families(*averages_in(self._formula)))
        return any(said.word == "random" for each in averaged if each for said in each.properties)

    def assertions(self, most: int = MAX_FACTS) -> None:
        """The earlier formulas that are most like this one, and the nearest."""
        view = self._view
        defined = {
            name
            for each in self.facts
            if each.fact.origin == "definition" and each.fact.subjects & self._own
            for name in each.fact.symbols
        }
        roots = sorted(set(map(root_of, self._own | defined)))
        near = list(view.asserted("", _NEAR))
        found = dict.fromkeys([*near, *(entry for root in roots for entry in view.asserted(root, 12))])
        named = sorted({root_of(name) for each in self.facts if each.named for name in each.fact.symbols})
        found |= dict.fromkeys(e for root in named for e in view.asserted(root, 12) if is_a_start(e.formula))
        live = [entry for entry in found if view.standing(entry)]
        order = {entry: at for at, entry in enumerate(sorted(live, key=lambda entry: -entry.born))}
        live.sort(key=lambda entry: -self._likeness(entry, order[entry]))
        for at, entry in enumerate(live):
            if isinstance(entry.says, Unread) or at >= most:
                if entry.names & self._own:
                    self.unread.append(Unread(entry.says.text, entry.says.place, entry.names))
            else:
                self.add(self._earlier(entry))

    def _likeness(self, entry: Entry, distance: int) -> float:
        shared = len(entry.names & self._own)
        return shared / max(len(entry.names), 1) + shared / max(len(self._own), 1) + 3 / (2 + distance)

    def _earlier(self, entry: Entry) -> Iterator[InForce]:
        view, relation = self._view, self._relation
        standing = view.standing(entry) or "guess"
        is_here = self._site is not None and entry.born > self._site.since
        links = entry.says.asserted_by if isinstance(entry.says, Fact) else ()
        if relation.previous and links[-1:] == (relation.previous.index,) and standing == "guess" and is_here:
            standing = (
                "earlier" if relation.asserted and relation.previous.asserted else standing
            )  # under the same words
        if self._site and self._site.reading.justifies and self._site.before < entry.born and not is_here:
            standing = "guess"  # "indeed" starts the argument for it
        marked = {mark.symbol for mark, _ in view.marks_on(entry)}
        ended = {each for premise in entry.premises if not view.holds(premise) for each in premise.quantifies}
        variables = [each for each in entry.general_in if each in self._bound | marked | ended]
        more = [each for each in entry.general_in if each in variables or self._runs_over(each, entry)]
        is_beside = is_here and _is_in_chain(relation, links)
        for each in [variables, more][: 1 + (more != variables and not is_beside)]:
            if found := carried(entry, view, standing, each, is_beside):
                yield found._replace(named=is_here and not is_beside, by_chance=entry.is_by_chance and not is_here)

    def _runs_over(self, index: Node, entry: Entry) -> bool:
        """Whether the step sums, under another letter, what an earlier formula has at this index."""
        theirs = indexed_by(entry.formula, {index}) if entry.formula and self._bound else frozenset()
        return bool(theirs) and not theirs.isdisjoint(indexed_by(self._formula, self._bound))

    def implied(self) -> None:
        """The signs that the formula implies, and the ranges of its indices, where nothing else is said of them."""
        ranges = [
            condition.says for each in self.facts if each.standing != "guess" for condition in each.fact.conditions
        ]
        found = (
            *(each for formula in (self._formula, *self._definitions()) for each in by_sums(formula)),
            *(each for formula in self._definitions(with_variables=True) for each in by_update(formula, self._view)),
            *by_choices(self._formula, [each.fact for each in self.facts if each.standing != "guess"]),
            *by_indices(self._formula, [each for each in ranges if isinstance(each, Node)]),
        )
        stated = {each.fact.says for each in self.facts if each.standing != "guess"}
        for subject, formula, why in (each for each in dict.fromkeys(found) if each.formula not in stated):
            known = [entry for entry in self._view.about(subject) if self._view.holds(entry) and entry.formula]
            if not any(entry.defines or may_conflict(entry.formula, formula, subject) for entry in known):
                symbols = {name: each for name in families(formula) if (each := self._view.meaning(name))}
                place, subjects = self._relation.place, frozenset([subject.text])
                fact = Fact(says=formula, origin="implied", text=why, place=place, symbols=symbols, subjects=subjects)
                self.facts.append(InForce(fact, "standard"))

    def _definitions(self, with_variables: bool = False) -> Iterator[Node]:
        facts = (each.fact for each in self.facts if each.standing != "guess" and each.fact.origin == "definition")
        return (fact.says for fact in facts if isinstance(fact.says, Node) and (with_variables or not fact.variables))

    def finished(self) -> tuple[InForce, ...]:
        """Each fact once, in its best standing. A constant that changes from line to line is in none."""
        best: dict[object, InForce] = {}
        chosen: dict[Node, Place] = {}
        for each in self.facts:
            fact = each.fact
            if not self._generic.isdisjoint(fact.symbols) and fact.origin != "implied":
                each = each._replace(standing="guess")
            if each.standing != "guess" and any(
                chosen.setdefault(*pair) != pair[1] for pair in dict(fact.witnesses).items()
            ):
                each = each._replace(standing="guess")  # two results each have some constant of this name
            key = fact.says, fact.variables, tuple(condition.says for condition in fact.conditions)
            old = best.setdefault(key, each)
            better = each if _RANKS[each.standing] < _RANKS[old.standing] else old
            best[key] = better._replace(named=old.named or each.named)
        sure = {each.fact.says for each in best.values() if each.standing != "guess" and not each.fact.conditions}
        kept = (e for e in best.values() if e.standing != "guess" or e.fact.variables or e.fact.says not in sure)
        return tuple(sorted(kept, key=lambda each: not each.named))


_RANKS = {"firm": 0, "standard": 1, "earlier": 2, "cited": 3, "guess": 4}


def _is_a_value(formula: Node | None) -> bool:
    return (
        formula is not None and is_equation(formula) and formula.args[0].op == "sym" and not families(formula.args[1])
    )


def _is_in_chain(relation: Relation, links: tuple[int, ...]) -> bool:
    link = relation.previous
    while link and links and link.index > links[-1]:
        link = link.previous
    return link is not None and links[-1:] == (link.index,)


class Contexts:
    def __init__(self, paper: Paper, citations: Citations, printed: Callable[[Reference], str]) -> None:
        self._paper, self._citations, self._printed = paper, citations, printed
        self._results = [statement for statement in paper.statements if statement.kind == "statement"]
        self._order = {statement: at for at, statement in enumerate(self._results)}

    def bearing(self, relation: Relation, site: Site) -> Bearing:
        formula, reading, view = relation.formula, site.reading, site.view
        if formula is None:
            return Bearing(Context())
        found, cites = Gathering(relation, formula, view, self._citations.algorithms_at(view), site), list[Citation]()
        for reference in reading.references[:12]:
            citation, cited = self._citations.cite(reference, self._printed(reference), relation, view)
            cites.append(citation)
            found.add(cited)
            found.reach(name for each in cited for name in each.fact.symbols)
        found.hypotheses()
        found.assertions()
        found.add(self._results_at_hand(relation, view, {citation.target for citation in cites}))
        found.reach(name for each in found.facts[-MAX_FACTS:] if each.standing != "guess" for name in each.fact.symbols)
        found.hypotheses()
        found.implied()
        facts = found.finished()
        facts = tuple(levels.within(site.level, facts)) if site.level else facts
        symbols = {name: view.meaning(name) or symbol for each in facts for name, symbol in each.fact.symbols.items()}
        unread = tuple(dict.fromkeys([*_words_near(relation, site, cites), *found.unread]))
        own = shown_in(formula)
        conventions = frozenset(each for each in self._paper.conventions if each in own or not each.startswith("own "))
        context = Context(facts, unread, {**symbols, **relation.symbols}, conventions)
        return Bearing(context, tuple(cites))

    def _results_at_hand(self, step: Relation, view: View, cited: set[object]) -> Iterator[InForce]:
        """Within a proof: the results that it cites anywhere, and those just before its own in its section."""
        proof = step.proof
        if not (proof and proof.proves in self._order and proof.proves and step.formula):
            return
        at, own = self._order[proof.proves.restates or proof.proves], families(step.formula)
        before = (each for each in self._results[max(at - _NEAR, 0) : at] if each.section == self._results[at].section)
        near: list[Statement] = [*proof.uses[-8:], *before]
        for statement in dict.fromkeys(near):
            for relation in statement.conclusions[-4:] if statement not in cited else ():
                if 2 * len(own & relation.symbols.keys()) > len(relation.symbols):
                    yield from (
                        each for each in self._citations.claims(relation, step, view) if each.standing != "guess"
                    )

    def from_proof(self, relation: Relation, end: View) -> tuple[InForce, ...]:
        if relation.formula is None:
            return ()
        found = Gathering(relation, relation.formula, end, self._citations.algorithms_at(end))
        found.hypotheses()
        hypotheses, found.facts = found.facts, [each for each in found.facts if each.fact.origin == "definition"]
        count = len(found.facts)
        found.assertions()
        shown = sorted(
            found.facts[count:], key=lambda each: (each.fact.asserted_by[-1:], len(each.fact.asserted_by)), reverse=True
        )
        found.facts = [*shown, *hypotheses]
        found.reach(name for each in shown for name in each.fact.symbols)
        found.hypotheses()
        if end.scope.proof:
            for statement in end.scope.proof.uses[-8:]:
                for each in statement.conclusions[-4:]:
                    found.add(self._citations.claims(each, relation, end))
        own = {id(each.fact) for each in relation.context.facts}
        return tuple(each._replace(named=False) for each in found.finished() if id(each.fact) not in own)


def _is_all_declared(relation: Relation, view: View) -> bool:
    """Whether the text has set up every symbol of a relation that is more than a plain bound."""
    if relation.formula is None or all(side.op in ("sym", "num") for side in relation.formula.args):
        return False
    heads = {node.args[0].text for node in walk(relation.formula) if node.op == "call"}
    names = [name.rstrip("'") if name in heads else name for name in relation.symbols]  # a derivative is its function's
    held = (entry for name in names for entry in view.held(root_of(name)))
    said = (entry for entry in held if view.standing(entry) in ("firm", "standard") and isinstance(entry.says, Fact))
    calls = (node.args[0].text for node in walk(relation.formula) if node.op == "call" and has_a_meaning(node))
    declared = {root_of(name) for entry in said for name in entry.names}.union(_SIZES, calls)
    return all(root_of(name) in declared or not is_letter(name.rstrip("_")) for name in names)


def _is_beside_another(relation: Relation, remark: Place) -> bool:
    """Whether a remark stands on the line of another relation of the same display."""
    lines = {each.place[:2] for each in relation.display.relations}
    return remark[:2] in lines and remark[:2] != relation.place[:2]


def _words_near(relation: Relation, site: Site, cites: list[Citation]) -> Iterator[Unread]:
    """What may make a step right though it fails at a point, and names none of its symbols."""
    reading, view = site.reading, site.view
    place = reading.token.place
    is_set_up = _is_all_declared(relation, view)
    is_unread = not reading.is_understood and (reading.may_constrain or not is_set_up)
    if is_unread or reading.is_by_chance or reading.is_hedged or reading.is_explained:
        yield Unread(reading.text, place)
    has_formulas = any(each.facts for each in cites) or any(map(view.holds, view.asserted("", 1)))
    for appeal in reading.appeals:
        is_harmless = has_formulas if appeal.kind == "operation" else is_set_up and not appeal.may_constrain
        if not is_harmless and not _is_beside_another(relation, appeal.units[-1].token.place):
            yield Unread(spelt(appeal.units), place)
    unknown = (each for each in cites if not each.facts and each.target is not relation.display)
    yield from (Unread(each.text, each.place) for each in unknown)
    if site.is_recalled:
        yield Unread("it may recall a condition", relation.place, frozenset(relation.symbols))
    for scope in view.scope.chain:
        nameless = [e for e in scope.held.get("", ())[-200:] if view.standing(e) and isinstance(e.says, Unread)]
        nameless = [entry for entry in nameless if not (entry.is_idle and is_set_up)]
        given = [
            entry
            for entry in nameless
            if entry.source or entry.hold in ("given", "assumed") or scope.kind == "statement"
        ]
        recent = nameless[-_NEAR:] if scope is view.scope.home else []
        yield from (entry.says for entry in (*given[-20:], *recent) if isinstance(entry.says, Unread))
