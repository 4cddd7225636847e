"""Entering a clause that is no claim: a hypothesis, a definition, or only the name of a symbol."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.items import spelling
from stabproof.documents.formulas.nodes import (
    PLACEHOLDER,
    SUBDIFFERENTIAL,
    Node,
    conjunction,
    family_of,
    free_symbols,
    number,
    opaque,
    replaced,
)
from stabproof.documents.model.definitions import define, is_definition
from stabproof.documents.model.descriptions import describe, free_indices, keep_range
from stabproof.documents.model.facts import Property, Unread
from stabproof.documents.model.introducing import change, follow_case, introduce
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    POINT_LETTERS,
    families,
    head_of,
    indices_in,
    is_a_region,
    is_a_tuple,
    is_equation,
    is_name,
    parameters_of,
    subjects_of,
)
from stabproof.documents.model.occasions import Conditions, Occasion
from stabproof.documents.model.scopes import Entry
from stabproof.documents.notation import node_text
from stabproof.documents.prose.qualities import Quality
from stabproof.documents.prose.readings import CONDITIONS, Mood, Said

_INTRODUCING: frozenset[Mood] = frozenset(("let", "define", "for", "every", "exists", "where"))


def suppose(at: Occasion, formulas: Sequence[Node]) -> list[Entry]:
    """Enter the formulas of the clause, and what the words say of their symbols."""
    said = at.said
    ranges = (
        [each for condition in said.conditions for each in at.another(condition).conjuncts()] if said.describes else []
    )
    described = _described(at, said.describes) if said.describes else frozenset()
    if said.describes and families(*formulas, *ranges).isdisjoint(described | {name + "_" for name in described}):
        at.standing = "guess"
    subjects = _subjects(at, formulas)
    is_a_condition = said.mood == "for" and at.ledger.scope.kind in ("clause", "statement")
    if len(formulas) == 1 and is_definition(said, formulas[0]) and not is_a_condition:
        read_conditions(at)
        define(at, formulas[0], "definition")
    else:
        _introduce(at, subjects, formulas)
        read_conditions(at)
        values, within = _values_of_a_draw(at, formulas)
        for formula in formulas:
            at.ledger.use(formula, at.place)
            variables = values or _meant_for_all(at, formula)
            entry = at.suppose(formula, subjects_of(formula), variables=variables, within=within)
            entry.is_of_a_parameter = bool(said.gloss or said.qualities) or said.mood == "where"
            entry.is_of_a_parameter |= at.ledger.scope.kind == "algorithm" and said.mood == "let"
            keep_range(at, entry)
        if said.piece.clause.relations and not formulas:
            _unreadable(at, subjects)
    describe(at, subjects)
    return at.entries


def _described(at: Occasion, last: Said) -> frozenset[str]:
    """Both of "let A and B be events with ..."."""
    words = [unit.text for unit in at.reading.units[max(last.at - 2, 0) : last.at + 1]]
    others = [each for each in at.reading.saids if each.at == last.at - 2 and words == ["T", "and", "T"]]
    return families(*(tree for each in (last, *others) for tree in at.listed(each.piece)))


def enter_conditions(at: Occasion) -> Conditions:
    """Enter a clause's own conditions in the scope at hand."""
    each = (at.another(condition) for condition in at.said.conditions if condition.mood in CONDITIONS)
    return Conditions([entry for condition in each for entry in suppose(condition, condition.conjuncts())])


def read_conditions(at: Occasion) -> None:
    if at.said.conditions:
        with at.ledger.clause():
            at.conditions = enter_conditions(at)
    if not at.conditions.are_read:
        at.standing = "guess"


def _subjects(at: Occasion, formulas: Sequence[Node]) -> list[Node]:
    """In `0 < x, y \\le L` the subjects are x and y."""
    piece, view = at.said.piece, at.ledger.view()
    if (
        not formulas
        or is_equation(formulas[0])
        or formulas[0].text == r"\sim"
        or not all(part.op == "rel" for part in formulas)
    ):
        listed = _sequence(at) or at.listed()
        if at.said.mood == "every" and all(each.op == "in" for each in formulas):  # "for every pair (s, a)"
            listed = [part for tree in listed for part in (tree.args if is_a_tuple(tree) else [tree])]
        for tree in listed if not formulas else ():
            at.ledger.use(tree, at.place)
        return [head_of(node) for node in listed if is_name(node) and (node.op != "pow" or formulas)]
    sides = piece.clause.sides
    lists = [at.ledger.formulas.listed(side, piece.maths) for side in (sides[1:-1] or sides)]
    lists = [names for names in lists if names and all(map(is_name, names))]
    unknown = [names for names in lists if not view.about(head_of(names[0]))]
    return [head_of(node) for names in (lists if len(sides) > 2 else (unknown or lists)[:1]) for node in names]


def _sequence(at: Occasion) -> list[Node]:
    """`(a_t)_{t \\ge 0}` and `\\{a_t\\}` name a sequence by its member."""
    piece = at.said.piece
    first = piece.clause.sides[0]
    if piece.clause.relations or not has(first[:1], ("(", r"\{")) or not all(item.text in "_^{" for item in first[1:]):
        return []
    inside = at.ledger.formulas.listed(first[0].inside, piece.maths)
    is_member = len(inside) == 1 and inside[0].op == "sym" and bool(inside[0].args)
    at.said.is_universal |= is_member
    return inside * is_member


def _introduce(at: Occasion, subjects: Sequence[Node], formulas: Sequence[Node]) -> None:
    said, reading, ledger = at.said, at.reading, at.ledger
    is_value = any(map(is_equation, formulas))
    if said.mood == "for" and not formulas and subjects and all(_is_defined(at, each) for each in subjects):
        return  # "for the matrix H, we have" turns to H, and says nothing of every H
    if said.mood in ("for", "every"):
        ledger.scope.fixed.difference_update(subjects)
    elif said.is_recalled or Quality("constant") in said.qualities:
        ledger.scope.home.fixed.update(subjects)
    elif said.mood in ("let", "choose"):
        ledger.scope.home.fixed.update(each for each in subjects if each.text in ("i", "j") and not each.args)
    if (
        said.mood in ("for", "if")
        and ledger.scope.kind in ("proof", "document", "aside")
        and any(map(is_a_region, formulas))
    ):
        used = (entry for entry in ledger.scope.live if entry.is_a_region and entry.born < ledger.last_shown)
        ledger.scope.lapse(used if not reading.adds else (), ledger.clock())
    if said.mood in ("assume", "case", "if", "for") and at.standing != "guess":
        follow_case(ledger, formulas, subjects, reading)
    is_mere_bound = said.mood == "define" and formulas and not (said.gloss or said.qualities)
    is_drawn = said.mood == "choose" and (
        formulas[0].text == r"\sim" if formulas else said.is_labelled and not said.gloss and not said.qualities
    )
    if (said.mood in _INTRODUCING or is_drawn) and not (said.is_constraint or is_value or is_mere_bound):
        for subject in subjects:
            introduce(at, subject, [formula for formula in formulas if subject in subjects_of(formula)])
    if at.hold == "paragraph" and (is_value or not (reading.has_formula or reading.is_clear)):
        at.hold = "sentence"  # as in "it is clear for n = 1"
    is_universal = said.mood == "every" or (said.mood == "for" and bool(formulas or said.qualities))
    is_parameter = ledger.scope.home.kind == "statement"
    if (is_universal or (is_parameter and said.mood in ("let", "if", "assume"))) and not (
        is_value or said.is_constraint
    ):
        plain = tuple(subject for subject in subjects if not subject.args)
        quantifier = Entry(Unread("", at.place), "firm", "shadow", quantifies=plain, is_parameter=is_parameter)
        at.entries.append(ledger.add(quantifier))


def _is_defined(at: Occasion, symbol: Node) -> bool:
    """Or else is a function that the text has used."""
    view = at.ledger.view()
    meanings = (view.meaning(name) for name in (family_of(symbol), family_of(symbol) + "_"))
    is_used = any(node.op == "call" for node in at.listed()) and any(each and len(each.uses) > 1 for each in meanings)
    return is_used or any(entry.defines for entry in view.about(symbol))


def _values_of_a_draw(at: Occasion, formulas: Sequence[Node]) -> tuple[list[Node], Node | None]:
    """In "let A ∈ [K] with P(A = i) = p_i", an i of which nothing is said is each value of A. With that range."""
    chance = formulas[0].args[0] if formulas and is_equation(formulas[0]) else None
    if not chance or chance.op != "prob" or at.said.mood != "let" or at.said.conditions:
        return [], None
    event, view = chance.args[0].args[0] if chance.args[0].op == "given" else chance.args[0], at.ledger.view()
    if not is_equation(event) or event.args[1] not in indices_in(formulas[0].args[1]) or view.about(event.args[1]):
        return [], None
    draw, value = event.args
    known = [each.formula for each in view.about(draw) if each.formula and each.born > at.since]
    parts = [replaced(each, draw, value) for each in known if draw in each.args]
    return ([value], conjunction(parts)) if [part.text for part in parts].count("<=") == 2 else ([], None)


def _meant_for_all(at: Occasion, formula: Node) -> list[Node]:
    """An assumption that stands by itself is meant for every index and point, and so is "the weights w_i > 0"."""
    view = at.ledger.view()
    if formula.op == "in" and formula.args[1].text == SUBDIFFERENTIAL and at.said.mood in ("let", "where", "choose"):
        chosen = free_indices(at, formula.args[0])  # which names a choice for each round, as a definition would
        return [each for each in chosen if each not in at.conditions.variables and each in indices_in(formula.args[1])]
    if at.said.is_plural and at.said.mood in ("let", "where", "assume", "for") and not at.said.conditions:
        shown = (each for side in formula.args if is_name(side) and side.args for each in parameters_of(side))
        indices = {each for each in shown if each.text in INDEX_LETTERS | {"a"} and not is_equation(formula)}
        if len([side for side in formula.args if not indices.isdisjoint(free_symbols(side))]) == 1:
            return sorted((each for each in indices if not any(map(view.holds, view.about(each)))), key=family_of)
    if at.ledger.scope.kind == "statement" and at.said.mood not in ("for", "every") and not is_equation(formula):
        if not at.reading.is_clear or any(said.mood == "exists" for said in at.reading.saids):
            return []
        summed = (each for each in indices_in(formula) & at.ledger.scope.summed if each not in at.conditions.variables)
        return sorted((each for each in summed if not any(map(view.holds, view.about(each)))), key=family_of)
    if at.ledger.scope.kind != "assumption":
        return []
    letters = (each for each in indices_in(formula) if each.text in INDEX_LETTERS | POINT_LETTERS)
    return sorted((each for each in letters if all(e.scope is not view.scope for e in view.about(each))), key=family_of)


def _unreadable(at: Occasion, subjects: Sequence[Node]) -> None:
    piece = at.said.piece
    sides, signs = piece.clause.sides, [item.text for item in piece.clause.relations]
    if signs == [r"\to"] and has(sides[0], (":",)):
        dimension = number(1) if spelling(split(sides[0], (":",))[-1]) == "R_bb" else None  # of its domain
        for subject in subjects:
            at.suppose(Property("function", (subject,), dimension), [subject], f"{node_text(subject)} is a function")
        if re.fullmatch(r"R_bb(\^\{[a-zA-Z]\})?", spelling(sides[1])):
            for subject in subjects if len(sides[1]) > 1 else ():
                values = Node("call", (subject, PLACEHOLDER))
                at.suppose(Property("vector", (values,)), [subject], f"{node_text(values)} is a vector")
            return
        if interval := at.ledger.formulas.interval(sides[1], piece.maths):
            for subject in subjects:
                text = f"{node_text(subject)} has its values in {node_text(interval)}"
                at.suppose(Property("valued", (subject,), interval), [subject], text, free_indices(at, subject))
            return
    elif signs == [r"\leftarrow"]:
        for subject in subjects:
            change(at.ledger, subject)
    trees = [tree for side in sides for tree in at.ledger.formulas.listed(side, piece.maths)]
    at.leave_unread(at.text, subjects, families(*trees, *(opaque(side) for side in sides if side)))
