"""A bound that no model can follow, and that a later step spends with another constant.

Nothing is known of the bound itself. But if it stands only once, and the step that uses it is exactly what another
constant would give, then it was miscopied or was rounded up. That is a note, unless the step is an equation, which
rounds nothing, or the lines before have the other constant too. A step that does nothing but round is left alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from stabproof.checking.findings import solving
from stabproof.checking.findings.atoms import certain
from stabproof.checking.findings.edits import Edit
from stabproof.checking.findings.grounds import Premise
from stabproof.checking.findings.inspecting import Inspection, is_comparison
from stabproof.checking.findings.mending import is_identity
from stabproof.checking.findings.recalling import chain_of, is_a_constant
from stabproof.checking.findings.sites import Site, numeral, sites, value_of
from stabproof.checking.findings.slips import Slips
from stabproof.checking.findings.trials import GENERIC, Order, Sides, Trial
from stabproof.checking.findings.twins import has_a_like_term
from stabproof.checking.findings.wording import name_of, quoted, warning_at
from stabproof.checking.reviews import Finding, Related
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Relation
from stabproof.provers.numerics.finite.clauses import statements
from stabproof.terms.sorts import SortError

Posing = Callable[[Node], tuple[Trial, Sides] | None]  # the later step, given another right side for the bound
_SOON = 4  # relations
_MOST_SITES = 5
_LEAST_RATIO, _MOST_RATIO = Fraction(3, 2), 4  # a smaller change may be rounding
_ROOM = {"<=": Order.BELOW, ">=": Order.ABOVE}
_PLAIN = frozenset("sym num add neg mul div pow fn norm abs".split())


def users(slips: Slips, relation: Relation) -> list[Relation]:
    """The steps soon after a bound that stands only once."""
    tree = relation.formula
    if not (tree and is_comparison(relation) and relation.asserted) or relation.role != "step" or tree.text == "=":
        return []
    bound = tree.args[1]
    if not bound.args or any(node.op not in _PLAIN or is_a_constant(node) for node in walk(bound)):
        return []
    if len(slips.memory.concordance.places(bound)) > 1:
        return []
    later = slips.paper.relations[relation.index + 1 : relation.index + 1 + _SOON]
    return [each for each in later if each.proof is relation.proof and each.role == "step" and each.asserted]


def misspent(slips: Slips, relation: Relation) -> Finding | None:
    later = users(slips, relation)
    if not later or (own := slips.inspection(relation)) is None or own.is_settled:
        return None
    if own.explanation and all(node.op != "sum" for node in walk(own.tree)):
        return None  # but a sum may outgrow what its few terms in a model come to
    names = set(free_symbols(own.tree.args[1]))
    starts = {link.formula.args[0] for link in chain_of(relation) if link.formula and link.index <= relation.index}
    for user in later:
        if user.formula and not starts.isdisjoint(user.formula.args):
            continue
        if not (user.formula and is_comparison(user) and names <= set(free_symbols(user.formula))):
            continue
        if any(map(is_a_constant, walk(user.formula))) or (inspection := slips.inspection(user)) is None:
            continue
        for trial, posing in _uses(relation, inspection):
            if set(trial.orders(trial.sides, trial.regimes)) - {Order.VOID} != {_ROOM[own.sides.sign]}:
                return None
            if edit := spent_as(own.tree, posing):
                old, new = quoted(edit.site, edit.new)
                message = f"{name_of(user)} uses this bound with {new} in place of {old}"
                found = warning_at(relation, message, edit.fix, Related(user.place, "it is used here"))
                if user.sign == "=" or _is_borne_out(slips, relation, edit):
                    return replace(found, certainty=0.45)
                return replace(found, severity="note", certainty=0.35)
    return None


def _is_borne_out(slips: Slips, relation: Relation, edit: Edit) -> bool:
    """Whether a line that leads up to the bound has the other numeral too, beside some of the same letters."""
    _, new = edit.site.in_term(edit.new)
    earlier = slips.paper.relations[max(relation.index - _SOON, 0) : relation.index]
    lines = [each.formula for each in earlier if each.formula and each.proof is relation.proof and each.asserted]
    return has_a_like_term(new, (*lines, edit.tree))


def _uses(relation: Relation, user: Inspection) -> Iterator[tuple[Trial, Posing]]:
    """The trials in which the later step comes of the bound and of little else.

    If that step starts from a line of its chain which has a numeral, it is that line that is suspected.
    """
    left = user.tree.args[0]
    has_numeral = user.relation.previous and left.op == "mul" and value_of(left.args[0]) is not None
    for trial in (each for each in user.trials if each.choice.premises and not any(each.imbalance)):
        trial.refill()
        if has_numeral and user.relation.previous is relation:
            yield trial, partial(_as_its_left, user, trial)
        for premise in () if has_numeral else trial.choice.premises:
            source = premise.ground.source
            if source and premise.ground.tree and source.fact.asserted_by[-1:] == (relation.index,):
                yield trial, partial(as_its_premise, user, trial, premise)


def _as_its_left(user: Inspection, trial: Trial, bound: Node) -> tuple[Trial, Sides] | None:
    sides = user.read(user.tree._replace(args=(bound, user.tree.args[1])))
    return sides and (trial, trial.posed(sides))


def as_its_premise(user: Inspection, trial: Trial, premise: Premise, bound: Node) -> tuple[Trial, Sides] | None:
    source, tree = premise.ground.source, premise.ground.tree
    assert source
    assert tree
    read = user.reader.fact(replace(source.fact, says=tree._replace(args=(tree.args[0], bound))))
    if (said := next(iter(statements(read.term)), None)) is None:
        return None
    changed = premise._replace(statement=said._replace(formula=certain(said.formula)))
    premises = tuple(changed if each is premise else each for each in trial.choice.premises)
    again = Trial(user.sides, trial.bounds, trial.choice._replace(premises=premises))
    return again, again.sides


def spent_as(tree: Node, posing: Posing) -> Edit | None:
    """The other constant with which the later step is an identity."""

    def gap(site: Site, value: float) -> float | None:
        posed = posing(site.holding(Node("mul", (numeral(Fraction(value)), site.node))).args[1])
        return posed and posed[0].gap(posed[1], GENERIC[0], 0)

    terms = (site for site in sites(tree) if site.side and site.is_term and value_of(site.node) is None)
    for site in islice(terms, _MOST_SITES):
        with suppress(Unreadable, SortError):
            value = solving.root(partial(gap, site), 1)
            for edit in solving.scalings(site, value, ()) if value and _is_a_slip_of(value) else ():
                if (posed := posing(edit.tree.args[1])) and is_identity(*posed):
                    return edit
    return None


def _is_a_slip_of(ratio: float) -> bool:
    return ratio > 0 and _LEAST_RATIO <= round(max(ratio, 1 / ratio), 6) <= _MOST_RATIO
