"""The small edits that undo a slip of the pen: of a sign, an exponent, an index, a factor, a term or a symbol.

Constants and missing factors are too many to list, so `solving` finds those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple

from stabproof.checking.findings import spelling
from stabproof.checking.findings.sites import Site, numeral, sites, value_of
from stabproof.checking.findings.spelling import Change
from stabproof.checking.reviews import Fix
from stabproof.documents.formulas.nodes import Node, free_symbols, walk

Kind = Literal[
    "constant", "sign", "exponent", "index", "factor", "term", "variable", "extremum", "relation", "extent", "function"
]
_ONE, _TWO = numeral(1), numeral(2)
_OPPOSITE = {"min": "max", "max": "min", "sup": "inf", "inf": "sup"}
_DUAL = {"1": r"\infty", r"\infty": "1"}
_SQUARED = ("sym", "norm", "abs", "inner", "call", "add", "fn")


class Edit(NamedTuple):
    kind: Kind
    site: Site
    new: Node  # what stands there instead
    change: Callable[[], Change | Fix | None]
    moved: Node | None = None  # the factor, term or symbol that comes or goes

    @property
    def tree(self) -> Node:
        return self.site.holding(self.new)

    @property
    def fix(self) -> Fix | None:
        change = self.change()
        return change.fix() if isinstance(change, Change) else change


def edits_of(tree: Node, others: Sequence[Node] | None = ()) -> Iterator[Edit]:
    """Of a relation, the commonest kinds first.

    A wrong symbol may stand for one of its own or of the `others`. Given None, symbols are left alone.
    """
    places = list(sites(tree))
    for kind in (_signs, _exponents, _indices, _extrema, _extents, _deletions):
        for site in places:
            if not site.is_name:
                yield from kind(site)
    yield from _omissions(places)
    if others is not None:
        yield from _variables(places, [site for other in others for site in sites(other)])


def stretched(tree: Node) -> Iterator[Edit]:
    return (edit for site in sites(tree) for edit in _extents(site))


def _signs(site: Site) -> Iterator[Edit]:
    node = site.node
    if node.op == "neg" or (site.parent.op != "neg" and site.is_term) or (site.parent.op == "add" and site.place):
        new = node.args[0] if node.op == "neg" else Node("neg", (node,))
        yield Edit("sign", site, new, partial(spelling.negating, site))
    if node.op == "div" and not site.in_index and value_of(node) is None:
        top, bottom = node.args
        yield Edit("exponent", site, Node("div", (bottom, top)), partial(_inverted, site))


def _inverted(site: Site) -> Change | None:
    top, bottom = site.node.args
    if site.node.span and "frac" in site.node.span.text[:10]:
        return spelling.replacing(site, rf"\frac{{{spelling.typed(bottom)}}}{{{spelling.typed(top)}}}")
    below = f"({spelling.typed(top)})" if top.op == "mul" else spelling.factor(top)
    return spelling.replacing(site, f"{spelling.factor(bottom)}/{below}")


def _exponents(site: Site) -> Iterator[Edit]:
    node, parent = site.node, site.parent
    if site.in_index:
        return
    if node.op == "pow" and (power := value_of(node.args[1])) is not None:
        for other in dict.fromkeys((power - 1, power + 1, -power, power * 2, power / 2, Fraction(1))):
            if other and other != power and other.denominator <= 2 * power.denominator:
                new = node.args[0] if other == 1 else Node("pow", (node.args[0], numeral(other)))
                yield Edit("exponent", site, new, partial(spelling.repowering, site, other))
    elif node.op == "pow" and node.args[0].text != "e":
        yield Edit("exponent", site, node.args[0], partial(spelling.replacing, site, spelling.factor(node.args[0])))
    elif (node.op, node.text) == ("fn", "sqrt"):
        yield Edit("exponent", site, node.args[0], lambda: spelling.replacing(site, spelling.factor(node.args[0])))
    elif node.op in _SQUARED and (site.is_factor or site.is_term or node.op in ("norm", "abs")):
        if parent.op != "pow":
            yield Edit("exponent", site, Node("pow", (node, _TWO)), partial(spelling.squaring, site))
        if node.op == "add" and (site.is_factor or parent.op == "add"):
            inverse = Node("pow", (node, numeral(-1)))
            yield Edit("exponent", site, inverse, partial(spelling.around, site, "", "^{-1}"))
    if node.op in ("sym", "div", "mul") and (site.is_factor or site.is_term) and value_of(node) is None:
        root = Node("fn", (node,), "sqrt")
        yield Edit("exponent", site, root, lambda: spelling.replacing(site, rf"\sqrt{{{spelling.typed(node)}}}"))


def _indices(site: Site) -> Iterator[Edit]:
    node = site.node
    if site.parent.op == "div" and site.place and (node.op == "abs" or (node.op == "sym" and not node.args)):
        for step in (1, -1):  # a count, as in the mean of the other n - 1
            yield Edit("index", site, Node("add", (node, numeral(step))), partial(spelling.counting, site, step))
    is_counted = site.is_exponent or site.parent.op == "call"
    if not (site.is_index or (is_counted and _is_plain(node) and node.op != "num")):
        return
    offset = value_of(node.args[-1]) if node.op == "add" else None
    is_late = site.parent.op in ("sum", "prod") and site.place == 2 and value_of(node) in (2, 3)
    for step in (1, -1, *[-2] * is_late):
        if (value := value_of(node)) is not None:
            if value + step >= 0:
                text = str(value + step)
                # `c_1` and `c_2` may be two names, but a limit of a sum is a number.
                kind: Kind = "variable" if site.parent.op == "sym" else "index"
                yield Edit(kind, site, numeral(value + step), partial(spelling.replacing, site, text))
        elif offset is not None and len(node.args) > 1:
            last = Site(node.args[-1], site, len(node.args) - 1)
            yield shifted(last, offset + step, "index")
        elif _is_plain(node):
            new = Node("add", (*(node.args if node.op == "add" else [node]), numeral(step)))
            yield Edit("index", site, new, partial(spelling.appending, site, f"{step:+}"))


def shifted(site: Site, value: Fraction, kind: Kind) -> Edit:
    """With another number for one that is a term of a sum."""
    assert site.above
    if not value:
        return Edit(kind, site.above, _without(site), partial(spelling.removing, site))

    def change() -> Change | None:
        gone = spelling.removing(site)
        return gone and gone._replace(text="+" * (value > 0) + spelling.fraction(value))

    return Edit(kind, site, numeral(value), change)


def _is_plain(node: Node) -> bool:
    """Whether it could be a count, as `t` and `n - i` are."""
    if node.op == "sym":
        return not node.args
    return node.op == "num" or (node.op in ("add", "neg") and all(map(_is_plain, node.args)))


def _extrema(site: Site) -> Iterator[Edit]:
    node = site.node
    if node.op in ("fn", "sup", "inf") and node.text in _OPPOSITE:
        new = node._replace(op=_OPPOSITE.get(node.op, node.op), text=_OPPOSITE[node.text])
        yield Edit("extremum", site, new, partial(spelling.renaming, site, node.text, _OPPOSITE[node.text]))

    if node.op == "norm" and node.text in _DUAL:
        label = _DUAL[node.text]
        new = node._replace(args=(node.args[0], *[_ONE] * (label == "1")), text=label)
        yield Edit("extremum", site, new, partial(spelling.relabelling, site, label))


def pairs_dual_norms(edit: Edit) -> bool:
    """Whether it leaves a product of two dual norms, as Hölder's inequality has."""
    site = edit.site
    others = site.parent.args[: site.place] + site.parent.args[site.place + 1 :] if site.parent.op == "mul" else ()
    return edit.kind == "extremum" and any((node.op, node.text) == ("norm", site.node.text) for node in others)


def _extents(site: Site) -> Iterator[Edit]:
    """A root that ends one factor too soon."""
    parent, place = site.parent, site.place
    if (site.node.op, site.node.text, parent.op) == ("fn", "sqrt", "mul") and site.above and parent.args[place + 1 :]:
        inside, following = site.node.args[0], parent.args[place + 1]
        root = Node("fn", (Node("mul", (inside, following)),), "sqrt")
        factors = (*parent.args[:place], root, *parent.args[place + 2 :])

        def change() -> Change | None:
            first, last = site.node.span, following.span
            if not first or not last:
                return None
            text = rf"\sqrt{{{spelling.factor(inside)} {spelling.factor(following)}}}"
            return Change(first._replace(end=last.end), text)

        yield Edit("extent", site.above, Node("mul", factors) if len(factors) > 1 else root, change)


def _without(site: Site) -> Node:
    """The node above it, less this argument."""
    parent = site.parent
    if parent.op == "div":
        return parent.args[0] if site.place else parent._replace(args=(_ONE, parent.args[1]))
    rest = parent.args[: site.place] + parent.args[site.place + 1 :]
    return rest[0] if len(rest) == 1 else parent._replace(args=rest)


def _deletions(site: Site) -> Iterator[Edit]:
    if not site.above or len(site.parent.args) < 2 or site.in_index or (site.is_factor and site.node == _ONE):
        return
    if site.parent.op == "add" or (site.is_factor and site.node.op != "num"):
        kind: Kind = "factor" if site.is_factor else "term" if value_of(site.node) is None else "index"
        yield Edit(kind, site.above, _without(site), partial(spelling.removing, site), site.node)


def _omissions(places: Sequence[Site]) -> Iterator[Edit]:
    """The variable of a sum or an integral as a factor, or a function that the other side has."""
    applied = [
        {_head(site.node): site.node for site in places if site.side == side and _is_function_of_one(site.node)}
        for side in (0, 1)
    ]
    for site in places:
        node, parent = site.node, site.parent
        if parent.op in ("sum", "integral") and site.place == 1:
            variable = parent.args[0]
            change = partial(spelling.around, site, spelling.typed(variable) + " ")
            yield Edit("factor", site, Node("mul", (variable, node)), change, variable)
        is_whole = site.is_term and parent.op in ("add", "rel") and node.op != "num" and not site.bound
        for head, model in applied[1 - site.side].items() if is_whole or site.is_factor else ():
            is_new = head not in {_head(each) for each in walk(node) if _is_function_of_one(each)}
            if is_new and (
                node == model.args[-1] or (is_whole and (parent.op == "add" or head not in applied[site.side]))
            ):
                yield Edit(
                    "function", site, model._replace(args=(*model.args[:-1], node)), partial(_applied, site, model)
                )


def _applied(site: Site, model: Node) -> Change | None:
    if model.op == "abs":
        return spelling.around(site, "|", "|")
    name = spelling.typed(model.args[0]) if model.op == "call" else r"\log"
    return spelling.replacing(site, rf"{name}\left({spelling.typed(site.node)}\right)")


def _is_function_of_one(node: Node) -> bool:
    return (
        node.op == "abs"
        or (node.op, node.text) == ("fn", "log")
        or (node.op == "call" and len(node.args) == 2 and not node.args[0].args)
    )


def _head(node: Node) -> str:
    return node.args[0].text if node.op == "call" else node.text or node.op


def _variables(places: Sequence[Site], elsewhere: Sequence[Site]) -> Iterator[Edit]:
    """One symbol for another of the same form. Those that only one side has come first."""
    symbols = [site for site in places if site.node.op == "sym" and site.node.text != "e"]
    names = [{site.node.text for site in symbols if site.side == side} for side in (0, 1)]
    shared = names[0] & names[1]
    offered = {
        (_role(site), site.node.text): site.node
        for site in (*elsewhere, *symbols)
        if site.node.op == "sym" and site.node.text != "e"
    }
    own = {site.node.text for site in symbols}
    pairs = [
        (site, other)
        for site in symbols
        for (role, name), other in offered.items()
        if role == _role(site) and name != site.node.text and (name in own or site.node.text not in shared)
    ]
    free = {node.text for site in places if not site.above or not site.above.above for node in free_symbols(site.node)}
    for site, other in sorted(pairs, key=lambda pair: (pair[0].node.text in shared) + (pair[1].text in shared)):
        if other.text in free or other.text not in own or other in site.bound:
            new = site.node._replace(text=other.text)
            yield Edit("variable", site, new, partial(_renamed, site, other), other)


def _role(site: Site) -> tuple[int, bool, bool]:
    return len(site.node.args), site.is_name, site.in_index and not site.node.args


def _renamed(site: Site, other: Node) -> Change | None:
    if other.args == site.node.args:
        return spelling.replacing(site, spelling.typed(other))
    (mine, mark, script), theirs = spelling.typed(site.node).partition("_"), spelling.typed(other).partition("_")
    return spelling.replacing(site, theirs[0] + mark + script) if mark and theirs[1] and mine != theirs[0] else None
