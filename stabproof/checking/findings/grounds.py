"""What a step may rest on, sorted by how a model uses it, and the choices of premises that are worth a trial."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from stabproof.checking.findings.atoms import atoms, certain, instances, is_plain, outermost, outline
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.facts import InForce
from stabproof.provers.numerics.finite.clauses import Statement, class_of, spine, statements
from stabproof.terms.build import TRUE, all_of, conjuncts, eq, is_call
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, SortError, is_number
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

_MOST_PREMISES = 4
_MOST_ALONE = 3
_MOST_FACTS = 40


class Ground(NamedTuple):
    """One relation of a fact in force."""

    statement: Statement
    source: InForce | None = None  # None for what the notation itself says
    tree: Node | None = None


class Premise(NamedTuple):
    """A ground without its expectations, and the atom that it is taken to bound or to give."""

    ground: Ground
    statement: Statement
    atom: Term


class Choice(NamedTuple):
    definitions: tuple[Ground, ...] = ()
    premises: tuple[Premise, ...] = ()
    drops: bool = False  # whether what the step drops from its premises is at its least

    @property
    def grounds(self) -> tuple[Ground, ...]:
        return (*(each.ground for each in self.premises), *self.definitions)

    @property
    def trees(self) -> list[Node]:
        """Of its grounds, the premises first."""
        return [each.tree for each in self.grounds if each.tree]

    @property
    def premise_trees(self) -> list[Node]:
        return Choice(premises=self.premises).trees

    @property
    def sources(self) -> list[InForce]:
        return [each.source for each in self.grounds if each.source]


def written(formula: Term) -> tuple[Term, ...]:
    """Its sides, in the author's order."""
    return formula.args[:: -1 if formula.hint == ">" else 1]


def defined_by(statement: Statement) -> Term | None:
    """The side of an equation that is a symbol alone."""
    formula = statement.formula
    if formula.op != "eq":
        return None
    sides = (side.args[0] if side.op == "real" else side for side in formula.args)
    return next((side for side in sides if is_plain(side) and side not in statement.generic), None)


def _is_special_case(statement: Statement) -> bool:
    """Whether it puts a number for a symbol, as "at t = 0" does. Out of its place, that makes too much vanish."""
    left, right = statement.formula.args
    return any(
        a.op == "var" and (not b.free or a.sort == INT or b.op == "var") for a, b in ((left, right), (right, left))
    ) or (not right.free and any(x.op == "var" and x.sort == INT for x in spine(left)[1]))


def _is_a_sample_size(formula: Term) -> bool:
    """Whether it asks a symbol to be at least a formula in others, which a later step then spends."""
    bound, count = formula.args
    return formula.op != "eq" and count.op == "var" and bound.sort != INT and len(bound.free) > 1


def generalised(statement: Statement, atom: Term, is_definition: bool = False) -> Statement:
    """For every value of the atom's arguments, as authors mean a display about step t.

    Other symbols are the step's own.
    An equation such as `a_n = 0`, whose other side doesn't move with the argument, is about one value only.
    """
    generic, guard, formula = statement
    places = spine(atom)[1] if is_plain(atom) else outline(atom)[1]
    own = [x for place in places for x in (place, *place.args[:1]) if x.op == "var"]
    is_one_member = formula.op == "eq" and all(place.op == "add" for place in places)
    if is_definition or is_one_member:
        own = [x for x in own if x in generic or x == OUTCOME or all(x in side.free for side in formula.args)]
    kept = (part for part in conjuncts(guard) if not part.free.isdisjoint(own) and part.free & set(generic) <= set(own))
    return Statement(tuple(dict.fromkeys(own)), all_of(*kept), formula)


@dataclass
class Grounds:
    """Those that the step names come first in each list, and then the nearest."""

    bounds: list[Ground] = field(default_factory=list)  # always met
    definitions: list[Ground] = field(default_factory=list)  # computed
    others: list[Ground] = field(default_factory=list)  # met with equality when they are chosen

    def add(self, formula: Term, source: InForce | None = None, tree: Node | None = None) -> None:
        for statement in statements(formula):
            ground, said = Ground(statement, source, tree), statement.formula
            is_given = source is None or source.fact.origin in ("hypothesis", "implied", "directive")
            is_doubtful = source is not None and source.standing == "guess" and not source.named
            if class_of(said) or source is None:
                self.bounds.append(ground)
            elif is_doubtful and said.op == "eq" and _is_special_case(statement):
                continue
            elif said.op == "eq" and said.args[0].op in ("floor", "transpose") and said.args[0].args[0] == said.args[1]:
                self.bounds.append(ground)  # an integer, or a symmetric matrix
            elif defined_by(statement) is not None:
                self.definitions.append(ground)
            elif said.op in RELATIONS:
                is_sign = any(not side.free for side in said.args) and all(map(is_plain, outermost(said)))
                self.bounds += [ground] * (is_given or is_sign)
                is_range = (is_given or is_sign) and all(atom.op == "var" for atom in outermost(said))
                is_range = is_range and not _is_a_sample_size(said)
                self.others += [ground] * (
                    not is_range and (not is_sign or said.op == "eq" or any(side.op == "add" for side in said.args))
                )
            elif is_given and not is_call(said):
                self.bounds.append(ground)

    def add_choice(self, condition: Term, source: InForce) -> None:
        """A cited result that asks for `a_t <= α_t` is at its best with α_t the least such number."""
        for statement in statements(condition):
            formula = statement.formula
            if (
                formula.op == "le"
                and is_plain(bound := written(formula)[1])
                and bound.free
                and not is_plain(written(formula)[0])
            ):
                self.others.append(Ground(statement._replace(formula=eq(bound, written(formula)[0])), source))

    def choices(self, left: Term, right: Term) -> Iterator[Choice]:
        """The simplest first."""
        definitions = self._reached(left, right)
        sides = certain(left), certain(right)
        found = [Choice(), Choice(definitions)]
        pool = self.others[:_MOST_FACTS]
        both = [*pool, *definitions]
        found += [Choice(premises=(each,)) for each in self._alone(both, sides)]
        found += [Choice(premises=tuple(_closing(options, sides))) for options in (pool, both)]
        found.append(Choice(premises=tuple(_leading(pool, sides))))
        deeper = [certain(side) for each in definitions for side in each.statement.formula.args]
        chains = dict.fromkeys([tuple(_closing(pool, sides, deeper)), *(each.premises for each in found[2:3])])
        for premises in filter(None, chains):
            reached = self._reached(left, right, *(each.statement.formula for each in premises))
            taken = {each.ground for each in premises}
            found.append(Choice(tuple(each for each in reached if each not in taken), premises))
        return iter(dict.fromkeys(found))

    def _reached(self, *terms: Term) -> tuple[Ground, ...]:
        """The definitions of their symbols, of the symbols of those, and so on."""
        names = frozenset[Term]().union(*(term.free for term in terms))
        found: set[Ground] = set()
        # Of two for one symbol the first counts.
        first = {defined_by(each.statement): each for each in reversed(self.definitions)}.values()
        while new := [
            each
            for each in first
            if each not in found and (own := defined_by(each.statement)) is not None and spine(own)[0] in names
        ]:
            found.update(new)
            names = names.union(*(each.statement.formula.free for each in new))
        return tuple(each for each in self.definitions if each in found)

    def _alone(self, pool: Sequence[Ground], sides: tuple[Term, Term]) -> list[Premise]:
        odd, every = _odd(*sides), (*atoms(sides[0]), *atoms(sides[1]))
        found = [_premise(each, odd) or (_premise(each, every) if _is_named(each) else None) for each in pool]
        return sorted(filter(None, found), key=lambda each: not _is_named(each.ground))[:_MOST_ALONE]


def _is_named(ground: Ground) -> bool:
    return bool(ground.source and ground.source.named)


def _odd(left: Term, right: Term) -> tuple[Term, ...]:
    """The atoms that only one side has."""
    first, second = atoms(left), atoms(right)
    return tuple(atom for atom in (*first, *second) if (atom in first) != (atom in second))


def _closing(pool: Iterable[Ground], sides: tuple[Term, Term], deeper: Sequence[Term] = ()) -> Iterator[Premise]:
    """Premises that account in turn for the atoms that only one side has, and for those that they bring in."""
    shared = {*atoms(sides[0]), *atoms(sides[1])}
    odd = [*_odd(*sides), *(atom for term in deeper for atom in atoms(term) if atom not in shared)]
    pending, taken = list(pool), set[Hashable]()
    for _ in range(_MOST_PREMISES):
        wanted = tuple(atom for atom in odd if outline(atom)[0] not in taken)
        if (premise := next(filter(None, (_premise(each, wanted) for each in pending)), None)) is None:
            return
        yield premise
        pending.remove(premise.ground)
        taken.add(outline(premise.atom)[0])
        brought = [atom for atom in atoms(premise.statement.formula) if atom != premise.atom]
        odd = [atom for atom in odd if atom not in brought] + [atom for atom in brought if atom not in shared]
        shared.update(brought)


def _leading(pool: Iterable[Ground], sides: tuple[Term, Term]) -> Iterator[Premise]:
    """Premises that each bound what the last one led to, from the left side until the right is reached."""
    goal = {outline(atom)[0] for atom in atoms(sides[1])}
    wanted, pending = [atom for atom in outermost(sides[0]) if outline(atom)[0] not in goal], list(pool)
    for _ in range(_MOST_PREMISES):
        options = filter(None, (_premise(each, tuple(wanted)) for each in pending))
        premise = next((each for each in options if each.atom in outermost(written(each.statement.formula)[0])), None)
        if premise is None:
            return
        yield premise
        pending.remove(premise.ground)
        goal.add(outline(premise.atom)[0])
        wanted = [atom for atom in (*wanted, *outermost(premise.statement.formula)) if outline(atom)[0] not in goal]


def _premise(ground: Ground, wanted: tuple[Term, ...]) -> Premise | None:
    """The ground as a bound on one of these atoms. A lone symbol has to be a whole side, or all have to be wanted."""
    generic, guard, formula = ground.statement
    try:
        formula = certain(formula)
    except SortError:
        return None
    outlines = {outline(atom)[0] for atom in wanted}
    sides = written(formula)
    is_rearranged = all(atom.op == "var" for atom in outermost(formula)) and formula.free <= frozenset[Term]().union(
        *(atom.free for atom in wanted)
    )
    is_doubtful = ground.source is not None and ground.source.standing == "guess" and not ground.source.fact.asserted_by
    for side in sides:
        for atom in sorted(outermost(side), key=lambda atom: atom.op == "var"):
            is_whole = outermost(side) == (atom,) and (side is sides[0] or formula.op == "eq")
            if not is_whole and ((atom.op == "var" and not is_rearranged) or not is_number(atom.sort)):
                continue
            if (
                atom.op == "var"
                and (atom.sort == INT or (is_doubtful and not _is_named(ground)))
                and not (is_whole and _is_named(ground))
            ):
                continue
            free = frozenset(x for x in generic if x in atom.free and x.sort != INT and x != OUTCOME)
            is_moved = is_plain(atom) and atom.op != "var" and any(spine(x)[0] == spine(atom)[0] for x in wanted)
            if outline(atom)[0] in outlines or is_moved:
                return Premise(ground, Statement(generic, guard, formula), atom)
            if free and atom.op != "var" and (values := next(instances(atom, free, wanted), None)) is not None:
                with suppress(SortError):
                    return Premise(ground, Statement((), TRUE, substitute(formula, values)), substitute(atom, values))
    return None
