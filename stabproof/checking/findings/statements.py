"""Formulas that ought to agree, and differ in one small place.

A result is held against its restatement and the end of its proof, and a step against what it cites. Only the trees are
compared, so this reaches formulas that have no value in a finite model. Two formulas with no such link are never
compared: papers are full of parallel formulas that rightly differ in one place.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.checking.findings.differences import Difference, difference, is_same
from stabproof.checking.findings.outlines import products_of
from stabproof.checking.findings.sites import Site
from stabproof.checking.findings.sizes import letter_of, usual_size
from stabproof.checking.reviews import Finding, Related
from stabproof.documents.formulas.nodes import Node, free_symbols, replaced, walk
from stabproof.documents.model.facts import Fact
from stabproof.documents.model.paper import Paper, Relation, Statement
from stabproof.documents.notation import node_text
from stabproof.errors import Place

_LAST_OF_A_PROOF = 1  # of the formulas that have its left side
_DISTINCTIVE = 15  # nodes
_LONGEST = 60  # characters of a term that a message quotes
_CONCLUDING = ("constant", "sign", "exponent", "index", "term")
_QUOTING = ("constant", "sign", "exponent")  # any other difference may come of putting in values


def restatement_findings(paper: Paper, relation: Relation) -> list[Finding]:
    """The copy that its proof doesn't end in is the one at fault. Failing that, it is the later."""
    statement, tree = relation.statement, relation.formula
    if not (statement and tree and relation in statement.conclusions):
        return []
    found = []
    for twin in _twins(paper, statement):
        is_later = twin is statement.restates
        unmatched = _unmatched(_trees(twin), _trees(statement))
        for other, place in unmatched if not any(is_same(tree, each) for each, _ in _trees(twin)) else ():
            if (differing := difference(tree, other)) and not _is_renaming(differing, tree):
                if _is_shown(other, relation) or (is_later and not _is_shown(tree, relation)):
                    source = f"its {'original' if is_later else 'restatement'} has"
                    found.append(
                        finding_at("statement-mismatch", relation, relation.place, differing, source, place, 0.85)
                    )
        if is_later and relation is statement.conclusions[0]:
            found += _hypothesis_findings(relation, statement, twin)
    return found


def _twins(paper: Paper, statement: Statement) -> list[Statement]:
    return (
        [statement.restates]
        if statement.restates
        else [each for each in paper.statements if each.restates is statement]
    )


def _trees(statement: Statement) -> list[tuple[Node, Place]]:
    return [(each.formula, each.place) for each in statement.conclusions if each.formula]


def _unmatched(some: Sequence[tuple[Node, Place]], others: Sequence[tuple[Node, Place]]) -> list[tuple[Node, Place]]:
    return [(tree, place) for tree, place in some if not any(is_same(tree, other) for other, _ in others)]


def _is_renaming(differing: Difference, tree: Node) -> bool:
    return (
        differing.kind == "variable"
        and list(free_symbols(tree)).count(differing.site.node) == 1
        and differing.new not in free_symbols(tree)
    )


def _hypothesis_findings(relation: Relation, statement: Statement, original: Statement) -> Iterator[Finding]:
    own, theirs = (
        [(f.says, f.place) for f in each.hypotheses if isinstance(f.says, Node) and f.says.op == "rel"]
        for each in (statement, original)
    )
    for tree, place in _unmatched(own, theirs):
        for other, other_place in _unmatched(theirs, own):
            if (differing := difference(tree, other)) and differing.kind != "variable":
                yield finding_at("statement-mismatch", relation, place, differing, "its original has", other_place, 0.8)


def _shown(relation: Relation) -> list[Fact]:
    """The formulas of a result's proof that bear on it, the last first."""
    facts = (each.fact for each in relation.from_proof)
    return [
        fact for fact in facts if fact.origin == "assertion" and isinstance(fact.says, Node) and fact.says.op == "rel"
    ]


def _is_shown(tree: Node, relation: Relation) -> bool:
    return any(isinstance(fact.says, Node) and is_same(tree, fact.says) for fact in _shown(relation))


def echo_findings(relation: Relation) -> list[Finding]:
    """Ask only of a relation that is not known to follow."""
    tree = relation.formula
    if tree is None or not relation.asserted:
        return []
    is_conclusion = relation.statement is not None and relation in relation.statement.conclusions
    sources = _shown(relation) if is_conclusion else [fact for each in relation.cites for fact in each.facts]
    expected = [(other, fact) for fact in sources for other in _expected(tree, fact, is_conclusion)]
    if any(is_same(tree, other) for other, _ in expected):
        return []
    for other, fact in expected[: _LAST_OF_A_PROOF if is_conclusion else None]:
        differing = difference(tree, other)
        if not differing or differing.is_weakening or _is_an_argument(differing.site, fact):
            continue
        if is_conclusion and differing.kind in _CONCLUDING:
            return [
                finding_at(
                    "statement-mismatch", relation, relation.place, differing, "its proof gives", fact.place, 0.75
                )
            ]
        is_quoted = differing.kind in _QUOTING and len(relation.cites) == 1 and not _rounds_up(relation, differing)
        if not is_conclusion and is_quoted:
            return [
                finding_at("likely-slip", relation, relation.place, differing, f"{fact.text} gives", fact.place, 0.65)
            ]
    return []


def _rounds_up(relation: Relation, differing: Difference) -> bool:
    """Whether it has a lower power of a small letter, and so claims less, as with η for η²."""
    site, new = differing.site, differing.new
    if site.above and site.is_exponent:
        site, new = site.above, site.lifted(new)
    letter = letter_of(site.node)
    if differing.kind != "exponent" or letter is None or usual_size(relation, letter) >= 0:
        return False
    own, theirs = (min((k for _, k in products_of(each)[0].factors), default=0) for each in (site.node, new))
    return Difference("exponent", site, new, (own > theirs) - (own < theirs)).is_weakening


def _expected(tree: Node, fact: Fact, is_conclusion: bool) -> Iterator[Node]:
    """The relation that comes of putting a fact into the left side of this one.

    A proof often ends in the logarithm of its result, or with its indices shifted.
    """
    says, left = fact.says, tree.args[0]
    if not (isinstance(says, Node) and says.op == "rel"):
        return
    old, new = says.args
    if says.text not in ("=", ":=") and says.text[0] != tree.text[0]:
        return
    if is_same(old, left):
        yield tree._replace(args=(left, new))
    elif is_conclusion and old.text == "log" and is_same(old.args[0], left):
        yield tree._replace(args=(left, Node("fn", (new,), "exp")))
    elif old.op != "num" and old in walk(left):
        yield tree._replace(args=(left, replaced(left, old, new)))
    elif is_conclusion and len(list(walk(new))) >= _DISTINCTIVE and _letters(old) == _letters(left):
        yield tree._replace(args=(left, new))


def _letters(side: Node) -> tuple[str, ...]:
    """A side but for its subscripts."""
    return (
        (side.text,)
        if side.op == "sym"
        else (side.op, side.text, *(each for arg in side.args for each in _letters(arg)))
    )


def _is_an_argument(site: Site, fact: Fact) -> bool:
    """Whether the difference may come of another value for one of the fact's variables, as δ/2 for δ."""
    near = site.parent if site.parent.op in ("mul", "div") else site.node
    parts = (near, *near.args)
    return any(part in fact.variables and part not in walk(site.holding(site.node).args[0]) for part in parts)


def finding_at(
    code: str, relation: Relation, place: Place, differing: Difference, source: str, at: Place, certainty: float
) -> Finding:
    site, new = differing.site, differing.new
    while site.above and site.above.above and len(node_text(site.parent)) <= _LONGEST and site.parent.op != "add":
        site, new = site.above, site.lifted(new)
    return Finding(
        code=code,
        severity="warning",
        place=place,
        where=relation.where,
        message=f"{source} {node_text(new)} here, not {node_text(site.node)}",
        certainty=certainty,
        fix=differing.fix,
        related=(Related(at, f"it has {node_text(new)}"),),
        display=relation.display.place,
    )
