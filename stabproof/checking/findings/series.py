"""A written-out sum or a geometric series whose terms don't go on as they should."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings.sites import Site, numeral, sites, value_of
from stabproof.checking.findings.wording import warning_at
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text


def series_findings(relation: Relation) -> Iterator[Finding]:
    tree = relation.formula
    for site in sites(tree) if tree else ():
        if site.side or not relation.previous:
            if message := _of_dots(site.node) if site.node.op == "add" else _of_a_power(relation, site):
                yield warning_at(relation, message)


def _factors(term: Node) -> tuple[Node, ...]:
    return _factors(term.args[0]) if term.op == "neg" else term.args if term.op == "mul" else (term,)


def _of_dots(total: Node) -> str:
    """A power or a member that the two terms before the dots share, and that the term after them lacks."""
    for at, node in enumerate(total.args[2:-1], 2):
        if node.op == "opaque" and node.text.startswith(r"\dots"):
            first, second, last = (_factors(total.args[place]) for place in (at - 2, at - 1, at + 1))
            letters = {each.text for each in free_symbols(total.args[at + 1])}
            for factor in (each for each in first if each in second and each not in last):
                is_moving = bool(factor.args) if factor.op == "sym" else factor.op == "pow"
                moved = {each.text for term in second if term not in first for each in free_symbols(term)}
                if is_moving and first != second and moved and moved <= letters:
                    return f"{node_text(factor)} stays the same in the terms before the dots, but is not in the last"
    return ""


def _of_a_power(relation: Relation, site: Site) -> str:
    """A bound on a geometric series in `1 - x` that starts at the power -1, as `∑_{k=0} (1 - x)^{k-1}` does."""
    if site.node.op != "sum" or site.node.args[2] != numeral(0):
        return ""
    index, body = site.node.args[:2]
    powers = [each for each in _factors(body) if index in walk(each)]
    if len(powers) != 1 or powers[0].op != "pow" or powers[0].args[1] != Node("add", (index, numeral(-1))):
        return ""
    base = powers[0].args[0]
    is_contraction = base.op == "add" and value_of(base.args[0]) == 1 and base.args[1].op == "neg"
    bound = relation.following if site.side else relation
    if not (is_contraction and bound and bound.formula and bound.sign in ("<", "<=")):
        return ""
    rate, right = base.args[1].args[0], bound.formula.args[1]
    limit = Node("div", rate.args[::-1] if rate.op == "div" else (numeral(1), rate))
    terms = map(_factors, right.args if right.op == "add" else [right])
    if base in walk(right) or not any(limit in each and all(x.op != "num" for x in each) for each in terms):
        return ""
    return f"this series starts at 1/({node_text(base)}), since {node_text(index)} starts at 0; its bound starts at 1"
