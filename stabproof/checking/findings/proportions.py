"""A step that scales, sums or puts in an earlier formula, and treats one of its terms otherwise than the rest.

Only outlines are compared, so the terms need not be understood. A step may also give something away, so the odd term
counts only if the step then claims more than that formula gives.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice
from typing import NamedTuple

from stabproof.checking.findings import solving
from stabproof.checking.findings.concordance import LARGE
from stabproof.checking.findings.differences import Difference, size
from stabproof.checking.findings.edits import Edit, edits_of
from stabproof.checking.findings.excuses import has_its_own_reason, is_described
from stabproof.checking.findings.inspecting import SIGNS, is_comparison
from stabproof.checking.findings.outlines import ORDER, Product, letter_named, products_of
from stabproof.checking.findings.recalling import Memory, chain_of, claims_of, is_a_constant
from stabproof.checking.findings.sites import sites
from stabproof.checking.findings.sizes import usual_size
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Relation

_RECENT = 3  # relations before its display
_MOST_PLACES = 12
_MOST_RATIO = 4
_MOST_EDITS = 400
_DISTINCTIVE = 4  # factors of a term that needs only one other beside it
_COUNTS = frozenset("d m n K M N T".split())
_FREE = frozenset("epsilon varepsilon delta lambda".split())  # a bound is often used at another value of these


class Source(NamedTuple):
    relation: Relation
    said: Node
    is_named: bool


class Comparison(NamedTuple):
    """Of a step's terms with those of its source, at the scale that most of them share."""

    kept: list[Product]  # the step's terms that are the source's
    lost: list[Product]  # the source's other terms, scaled
    new: list[Product]  # the step's other terms
    is_scaled: bool


def misscaled(memory: Memory, relation: Relation) -> tuple[Difference, Relation] | None:
    tree = relation.formula
    if tree is None or relation.role != "step" or not is_comparison(relation):
        return None
    compared = [(x, _compared(tree, x.said)) for x in _sources(memory, relation) if _could_give(x.said, tree)]
    explained = {term for _, each in compared if len(each.kept) > 1 and not each.lost for term in each.kept}
    for source, each in compared:
        odd, ratio = _odd_terms(each._replace(new=[term for term in each.new if term not in explained]))
        if ratio and _is_telling(tree, source, each, odd, ratio) and _claims_more(relation, odd[0], ratio):
            for edit in islice(_undoing(tree, ratio), _MOST_EDITS):
                after = _compared(edit.tree, source.said)
                if (len(after.kept), len(after.new)) == (len(each.kept) + len(odd), len(each.new) - len(odd)):
                    is_sharpened = ORDER in odd[0].names and has_its_own_reason(relation)
                    if is_sharpened or is_described(relation, edit.site, edit.new):
                        return None
                    return Difference("factor", edit.site, edit.new, made=edit), source.relation
    return None


def _sources(memory: Memory, relation: Relation) -> Iterator[Source]:
    """The steps that it names, that come just before its chain, or that bound the same long quantity.

    A result may be used at other values, so it is none.
    """
    first = relation.display.relations[0].index
    for held in memory.bearing(relation):
        said, links = held.fact.says, held.fact.asserted_by
        if held.fact.origin == "assertion" and isinstance(said, Node) and links and links[-1] < first:
            if held.named or (first - links[-1] <= _RECENT and not relation.previous):
                yield Source(memory.paper.relations[links[-1]], said, held.named)
    assert relation.formula is not None
    quantity = _summand(relation.formula.args[0])
    for start in memory.concordance.places(quantity)[:_MOST_PLACES] if size(quantity) >= LARGE else ():
        if not start.previous and start.display is not relation.display and start.role == "step" and start.asserted:
            last = list(chain_of(start))[-1]
            yield from (Source(last, each, False) for each in claims_of(last) if _summand(each.args[0]) == quantity)


def _summand(node: Node) -> Node:
    return _summand(node.args[1]) if node.op == "sum" else node


def _could_give(source: Node, tree: Node) -> bool:
    return source.op == "rel" and source.text in SIGNS and (source.text == "=" or tree.text != "=")


def _gap(tree: Node, counts: set[str]) -> list[Product]:
    """The terms of its larger side less its smaller."""
    small, large = tree.args[:: -1 if SIGNS[tree.text] == ">=" else 1]
    return [each.without(counts) for each in products_of(Node("add", (large, Node("neg", (small,)))))]


def _compared(tree: Node, source: Node) -> Comparison:
    """A sum of a constant brings in its count, so the letters in the limits of sums are left out."""
    ends = (end for node in walk(tree, source) if node.op == "sum" for end in node.args[2:])
    counts = {each.text for end in ends for each in free_symbols(end)}
    own, theirs = _gap(tree, counts), _gap(source, counts)
    ratios = (mine.over(other) for other in theirs for mine in own if ORDER not in mine.names)
    scales = Counter(each for each in ratios if each.numeral > 0 or source.text == "=")
    one = Product(Fraction(1), frozenset())
    scale = max(scales, key=lambda each: (scales[each], each == one), default=one)
    wanted = [_up_to_order(each.over(one.over(scale))) for each in theirs]
    own = [_up_to_order(each) for each in own]
    kept = [each for each in own if each in wanted]
    return Comparison(kept, [x for x in wanted if x not in own], [x for x in own if x not in kept], scale != one)


def _up_to_order(term: Product) -> Product:
    return term._replace(numeral=Fraction(1)) if ORDER in term.names else term


def _odd_terms(comparison: Comparison) -> tuple[list[Product], Product | None]:
    """The source's terms that come out by a numeral or by a power of one letter, if all are out by the same."""
    pairs = [(old, new.over(old)) for old in comparison.lost for new in comparison.new]
    pairs = [(old, ratio) for old, ratio in pairs if _is_slight(ratio)]
    odd = list(dict.fromkeys(old for old, _ in pairs))
    ratios = [ratio for ratio, count in Counter(ratio for _, ratio in pairs).items() if count == len(odd)]
    return odd, ratios[0] if len(ratios) == 1 else None


def _is_slight(ratio: Product) -> bool:
    if not ratio.factors:
        return ratio.numeral == -1 or 1 / _MOST_RATIO <= ratio.numeral <= _MOST_RATIO
    return ratio.numeral == len(ratio.factors) == 1 and all(letter_named(x) and -1 <= k <= 1 for x, k in ratio.factors)


def _is_telling(tree: Node, source: Source, comparison: Comparison, odd: list[Product], ratio: Product) -> bool:
    """Whether enough else is the same, and nothing that an outline is blind to could be the cause."""
    kept, lost, new, is_scaled = comparison
    is_distinctive = not is_scaled and all(len(each.factors) >= _DISTINCTIVE for each in odd)
    if len(kept) < 2 - is_distinctive or len(lost) - len(odd) > len(kept) // 3 or not all(x.factors for x in odd):
        return False
    if not source.is_named and (len(lost) > len(odd) or ratio.numeral < 0):
        return False  # it may be the same work for another quantity, or for the mirror case
    has_sums = any(node.op in ("sum", "over") for node in walk(tree, source.said))
    if not ratio.factors:  # another term may have gone into it, or a sum over pairs may have been folded
        letters = [letter for each in odd for letter in map(letter_named, each.names) if letter]
        is_pliable = any(is_a_constant(each) or each.text in _FREE for each in letters)
        return len(lost) == len(new) == len(odd) and not is_pliable and not (has_sums and tree.text == "=")
    ((name, power),) = ratio.factors
    if name in _COUNTS and (has_sums or any(node.op == "expect" for node in walk(tree))):
        return False
    stays = all(dict(each.factors).get(name, 0) not in (0, -power) for each in odd)
    return stays or (len(kept) > 2 and any(name in each.names for each in kept))


def _claims_more(relation: Relation, old: Product, ratio: Product) -> bool:
    """With its letters at their usual sizes."""
    if relation.sign == "=" and ORDER not in old.names:
        return True
    growth = ratio.numeral - 1
    for name, power in ratio.factors:
        growth = Fraction(power * usual_size(relation, letter_named(name) or Node("")))
    return growth * old.numeral < 0


def _undoing(tree: Node, ratio: Product) -> Iterator[Edit]:
    """The edits that could divide a term by it."""
    base = 1.37  # any value that no simple fraction has, for the letter
    letters = [(each, base) for each in free_symbols(tree) if each.text in ratio.names][:1]
    value = float(1 / ratio.numeral) / base ** sum(float(power) for _, power in ratio.factors)
    kinds = ("exponent", "factor") if ratio.factors else ("sign",) * (ratio.numeral < 0)
    terms = (site for site in sites(tree) if site.is_term and value > 0)
    scaled = (edit for site in terms for edit in solving.scalings(site, value, letters))
    scaled = (edit for edit in scaled if (edit.kind == "factor") == bool(ratio.factors))
    edits = chain((each for each in edits_of(tree, None) if each.kind in kinds), scaled)
    return iter(sorted(edits, key=lambda each: -each.site.side))
