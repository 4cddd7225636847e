"""The one small place at which two formulas differ, if there is only one."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple

from stabproof.checking.findings import spelling
from stabproof.checking.findings.edits import Edit, edits_of
from stabproof.checking.findings.sites import Site, value_of
from stabproof.checking.reviews import Fix
from stabproof.documents.formulas.nodes import Node

Kind = Literal["constant", "sign", "exponent", "index", "term", "factor", "variable"]
_SMALL = 6  # nodes of a factor or an index that one slip may change
_INCREASING = frozenset("add mul sum integral over expect sup inf rel".split())
_SIGNS = {"<": "<=", ">": ">=", ":=": "="}


class Difference(NamedTuple):
    kind: Kind
    site: Site  # in the formula at hand
    new: Node  # what the other has there
    growth: int = 0  # 1 if that makes the site greater, -1 if less, 0 if there is no telling
    made: Edit | None = None  # the edit itself, if it was found as one

    @property
    def is_weakening(self) -> bool:
        """Whether the formula at hand says less than the other, if all that they hold is positive."""
        site, growth = self.site, self.growth
        while site.above:
            growth *= _monotony(site)
            site = site.above
        return growth < 0

    @property
    def edit(self) -> Edit:
        return Edit(self.kind, self.site, self.new, lambda: self.fix)

    @property
    def fix(self) -> Fix | None:
        if self.made:
            return self.made.fix
        whole, site = self.site.holding(self.new), self.site
        while site.above:
            site = site.above
        if (edit := next((each for each in edits_of(site.node) if each.tree == whole), None)) and edit.fix:
            return edit.fix
        change = spelling.replacing(self.site, spelling.typed(self.new))
        if self.new.op == "mul" and len(self.new.args) == 2 and is_same(self.new.args[1], self.site.node):
            change = spelling.around(self.site, spelling.factor(self.new.args[0]) + " ")
        return change and change.fix()


def _monotony(site: Site) -> int:
    """How the node above changes as this one grows. A relation grows as it becomes easier to meet."""
    parent, place = site.parent, site.place
    if parent.op == "rel":
        return {"<=": 1, ">=": -1}.get(_SIGNS.get(parent.text, parent.text), 0) * (1 if place else -1)
    if parent.op == "neg" or (parent.op == "div" and place):
        return -1
    if parent.op == "pow":
        exponent = value_of(parent.args[1])
        return int(parent.args[0].text == "e") if place else -1 if exponent is not None and exponent < 0 else 1
    return int(parent.op in _INCREASING | {"div"} or (parent.op == "fn" and parent.text not in ("sin", "cos")))


def is_same(first: Node, second: Node) -> bool:
    return form(first) == form(second)


@lru_cache(maxsize=50_000)
def form(node: Node) -> int:
    """A number that tells it from others, but for the order of terms and scalars, and a relation's strictness."""
    if node.op == "add" and len(node.args) == 1:
        return form(node.args[0])
    parts = [form(arg) for arg in node.args]
    if node.op == "mul":
        parts = [*sorted(form(x) for x in node.args if _commutes(x)), *(form(x) for x in node.args if not _commutes(x))]
    text = _SIGNS.get(node.text, node.text) if node.op == "rel" else "" if node.op == "mul" else node.text
    return hash((node.op, text, *(sorted(parts) if node.op == "add" else parts)))


def _commutes(factor: Node) -> bool:
    """Whether it is written as a number is: a numeral, a small letter, or a power of one."""
    base = factor.args[0] if factor.op == "pow" else factor
    return base.op == "num" or (base.op == "sym" and base.text[0].islower())


def difference(mine: Node, theirs: Node) -> Difference | None:
    """Of two relations."""
    if form(mine._replace(args=())) != form(theirs._replace(args=())) or is_same(mine, theirs):
        return None
    return difference_at(Site(mine), theirs)


def difference_at(site: Site, theirs: Node) -> Difference | None:
    mine = site.node
    if site.above and (found := _here(site, theirs)):
        return found
    if site.above and form(mine._replace(args=())) != form(theirs._replace(args=())) and mine.op != "add":
        return None
    if mine.op != theirs.op or len(mine.args) != len(theirs.args):
        return None
    if mine.op in ("add", "mul"):
        own, others = left_over(mine.args, theirs.args), left_over(theirs.args, mine.args)
        pairs = [(mine.args.index(own[0]), others[0])] if len(own) == 1 else []
    else:
        pairs = [(at, other) for at, other in enumerate(theirs.args) if not is_same(mine.args[at], other)]
    return difference_at(Site(mine.args[pairs[0][0]], site, pairs[0][0]), pairs[0][1]) if len(pairs) == 1 else None


def left_over(nodes: tuple[Node, ...], others: tuple[Node, ...]) -> list[Node]:
    spare, left = Counter(map(form, others)), []
    for node in nodes:
        spare[form(node)] -= 1
        left += [node] * (spare[form(node)] < 0)
    return left


def _parts(node: Node, op: str) -> tuple[Node, ...]:
    return node.args if node.op == op else (node,)


def _here(site: Site, theirs: Node) -> Difference | None:
    mine = site.node
    old, new = value_of(mine), value_of(theirs)
    if site.is_index:
        return Difference("index", site, theirs) if max(size(mine), size(theirs)) <= _SMALL else None
    if old is not None and new is not None:
        kind: Kind = "exponent" if site.is_exponent else "constant"
        return Difference(kind, site, theirs, (new > old) - (new < old)) if old != new else None
    for first, second, growth in ((mine, theirs, 1), (theirs, mine, -1)):
        if first.op == "neg" and is_same(first.args[0], second):
            return Difference("sign", site, theirs, growth)
        if ((first.op == "pow" and value_of(first.args[1])) or first.text == "sqrt") and is_same(first.args[0], second):
            return Difference("exponent", site, theirs)
    if mine.args == theirs.args and {mine.op, theirs.op} in ({"sym"}, {"num", "const"}):
        return Difference("variable", site, theirs)
    if mine.args == theirs.args and {mine.text, theirs.text} in ({"min", "max"}, {"inf", "sup"}):
        return Difference("sign", site, theirs, 1 if theirs.text in ("max", "sup") else -1)
    return _extra(site, theirs, "add") or _extra(site, theirs, "mul")


def _extra(site: Site, theirs: Node, op: str) -> Difference | None:
    """A term or a factor that only one of them has."""
    own, others = _parts(site.node, op), _parts(theirs, op)
    extra = [(node, -1) for node in left_over(own, others)] + [(node, 1) for node in left_over(others, own)]
    if len(extra) != 1:
        return None
    node, growth = extra[0]
    if op == "add":
        return Difference("term", site, theirs, -growth if node.op == "neg" else growth)
    if (value := value_of(node)) is not None:
        return Difference("constant", site, theirs, growth * ((value > 1) - (value < 1))) if value != 1 else None
    return Difference("factor", site, theirs) if size(node) <= _SMALL else None


@lru_cache(maxsize=50_000)
def size(node: Node) -> int:
    return 1 + sum(map(size, node.args))
