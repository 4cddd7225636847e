"""A reading in which every symbol is a number, for a step that has no value in its real shapes.

What holds of vectors and matrices holds in one dimension, and what holds of random variables holds of constants. So a
sketch drops transposes, traces and expectations, and takes an integral or a supremum at two points. All that is left
over is an unknown that is equal only to itself. It can't tell a dimension from 1, and it is never shown to the kernel.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, free_symbols, replaced, symbol, walk
from stabproof.documents.model.facts import Fact
from stabproof.documents.notation import Read, node_text
from stabproof.documents.notation.names import APART
from stabproof.documents.notation.words import COUNTERS, is_identity, meaning_of
from stabproof.provers.numerics.finite.clauses import occurrences, spine
from stabproof.terms import build
from stabproof.terms.build import EULER, ONE, OO, PI, TRUE, ZERO, absolute, all_of, forall, implies, product_of, total
from stabproof.terms.sorts import INT, REAL, SortError, function
from stabproof.terms.tree import Term, lam, make, num, var

Scope = Mapping[str, Term]
_FAR = num(6)  # stands for infinity as the limit of a sum of unknowns
_COUNTERS = COUNTERS | {"t", "T"}
_ONE_BY_ONE = frozenset("trace det diag lambda_min lambda_max".split())
_PLAIN_NORMS = frozenset(("", "1", "2", "F", "op", "oo", "∞", "*"))
_ARITHMETIC = ("add", "neg", "mul", "div", "transpose")
_SIGNS = {"=": "eq", ":=": "eq", "<=": "le", "<": "le", r"\preceq": "le", r"\prec": "le"}
_TURNED = (">=", ">", r"\succeq", r"\succ")


def _operands(trees: Iterable[Node]) -> set[Node]:
    return {arg for node in walk(*trees) if node.op in _ARITHMETIC for arg in node.args if arg.op == "sym"}


def _counted(node: Node) -> Iterator[Node]:
    """The symbols of a limit or a subscript, if it is only a sum of them."""
    if node.op in ("add", "neg", "mul"):
        yield from (each for arg in node.args for each in _counted(arg))
    elif node.op == "sym":
        yield node


def _factors_called(tree: Node) -> set[Node]:
    """The symbols that stand before a bracket as a function does, and elsewhere in the tree as a factor."""
    heads = {node.args[0] for node in walk(tree) if node.op == "call" and len(node.args) == 2}
    return heads & _operands([tree])


def _cross_terms(goal: Node) -> set[Node]:
    """The means of a noise `a - b` against something else, which an equation drops as it goes from left to right."""
    left, right = goal.args
    if goal.text != "=" or any(node.op == "inner" for node in walk(right)):
        return set()
    means = (node for node in walk(left) if node.op == "expect" and _averaged(node).op == "inner")
    return {node for node in means if any(arg.op == "add" and arg.args[-1].op == "neg" for arg in _averaged(node).args)}


def has_dimensions(tree: Node) -> bool:
    """Whether its value may grow with the dimension, though that is nowhere written."""
    return any(meaning_of(node) in ("trace", "det", "logdet") or is_identity(node) for node in walk(tree))


class Sketch:
    """It reads as a `Reader` does. `others` are the trees of the facts that will be read beside the step."""

    def __init__(self, goal: Node, others: Sequence[Node]) -> None:
        nodes = list(walk(goal, *others))
        self._integers = {
            each.text + "_" * bool(each.args)
            for node in nodes
            if node.op in ("sum", "prod")
            for end in node.args[2:]
            for each in _counted(end)
        }
        indices = {each.text for node in nodes if node.op == "sym" for arg in node.args for each in _counted(arg)}
        self._integers |= indices & (_COUNTERS | {node.args[0].text for node in nodes if node.op in ("sum", "prod")})
        self._factors, self._operands = _factors_called(goal), _operands([goal, *others])
        self._vanishing = _cross_terms(goal)
        self._memo: dict[tuple[Node, tuple[Term, ...]], Term] = {}

    def value(self, node: Node) -> Read:
        try:
            return Read(self._term(node, {}))
        except SortError as error:
            raise Unreadable("it is no arithmetic") from error

    def fact(self, fact: Fact) -> Read:
        scope = {each.text: self._symbol(each, {}) for each in fact.variables if each.op == "sym" and not each.args}
        guards = [self._formula(each.says, scope) for each in fact.conditions if isinstance(each.says, Node)]
        said = self._formula(fact.says, scope) if isinstance(fact.says, Node) else TRUE
        whole = implies(all_of(*guards), said)
        return Read(forall([x for x in scope.values() if x.op == "var" and x in whole.free], whole))

    def _formula(self, node: Node, scope: Scope) -> Term:
        """What it says of numbers. The rest is left out."""
        if node.op == "and":
            return all_of(*(self._formula(arg, scope) for arg in node.args))
        if node.op != "rel" or node.text not in (*_SIGNS, *_TURNED):
            return TRUE
        left, right = (self._term(arg, scope) for arg in node.args)
        return left >= right if node.text in _TURNED else make(_SIGNS[node.text], left, right)

    def _term(self, node: Node, scope: Scope) -> Term:
        key = node, tuple(scope.values())
        if key not in self._memo:
            self._memo[key] = _RULES.get(node.op, Sketch._unknown)(self, node, scope)
        return self._memo[key]

    def _all(self, nodes: Iterable[Node], scope: Scope) -> list[Term]:
        return [self._term(node, scope) for node in nodes]

    def _unknown(self, node: Node, scope: Scope) -> Term:
        """A function of the indices in it."""
        names = dict.fromkeys(each for each in free_symbols(node) if self._is_index(each, scope))
        shape = node
        for place, name in enumerate(names):
            shape = replaced(shape, name, symbol("·" * (place + 1)))
        return _applied(node_text(shape), self._all(names, scope))

    def _is_index(self, node: Node, scope: Scope) -> bool:
        return not node.args and (node.text in scope or node.text in self._integers)

    def _symbol(self, node: Node, scope: Scope, arguments: Sequence[Term] = ()) -> Term:
        if not (node.args or arguments) and (known := scope.get(node.text, _CONSTANTS.get(node.text))) is not None:
            return known
        if is_identity(node) and not arguments:
            return ONE
        moving = [
            any(self._is_index(each, scope) for each in free_symbols(arg)) or arg.op == "num" for arg in node.args
        ]
        blanks = [symbol("·") if moves else arg for arg, moves in zip(node.args, moving, strict=True)]
        indices = self._all((arg for arg, moves in zip(node.args, moving, strict=True) if moves), scope)
        is_whole = node.text + "_" * bool(node.args) in self._integers and not arguments
        return _applied(node_text(node._replace(args=tuple(blanks))), [*indices, *arguments], is_whole)

    def _is_product(self, node: Node, scope: Scope) -> bool:
        if node.op != "call" or len(node.args) != 2 or node.args[0] not in self._operands:
            return False
        return node.args[0] in self._factors or (
            node.args[1].op != "sym" and self._term(node.args[1], scope).sort != INT
        )

    def _call(self, node: Node, scope: Scope) -> Term:
        if self._is_product(node, scope):
            return product_of(self._all(node.args, scope))
        if meaning_of(node) in _ONE_BY_ONE and len(node.args) == 2:
            return self._term(node.args[1], scope)
        if node.args[0].op != "sym" or node.args[0].text.lower() in ("var", "cov") or node.text == "variance":
            return self._unknown(node, scope)
        return self._symbol(node.args[0], scope, self._all(node.args[1:], scope))

    def _power(self, node: Node, scope: Scope) -> Term:
        base, above = node.args
        if self._is_product(base, scope):
            return self._term(base.args[0], scope) * self._power(node._replace(args=(base.args[1], above)), scope)
        value, power = self._all(node.args, scope)
        return build.exp(power) if value == EULER else value**power

    def _norm(self, node: Node, scope: Scope) -> Term:
        size = absolute(self._term(node.args[0], scope))
        return size if node.text in _PLAIN_NORMS else size * var(f"‖1‖_{node.text}")

    def _mean(self, node: Node, scope: Scope) -> Term:
        body = node.args[0]
        if body.op == "given":
            return self._term(body.args[0], scope)
        if node in self._vanishing:
            return ZERO
        if (inner := _averaged(node)).op == "indicator":
            return self._event(inner, scope)
        return self._spread(body, scope, is_mean=True) if body.op == "drawn" else self._term(body, scope)

    def _event(self, node: Node, scope: Scope) -> Term:
        """A probability is the mean of an indicator."""
        return self._unknown(Node("prob", (_averaged(node.args[0]),)), scope)

    def _ranged(self, node: Node, scope: Scope) -> Term:
        index = _variable(node.args[0].text, scope)
        body = self._term(node.args[1], {**scope, node.args[0].text: index})
        is_free = any(index in arg.free for each in occurrences(body) for arg in spine(each)[1])
        low, high = (
            (_FAR if is_free else OO) if end.op == "const" else self._term(end, scope) for end in node.args[2:]
        )
        return build.ranged(node.op, body, index, low, high)

    def _spread(self, node: Node, scope: Scope, is_mean: bool = False) -> Term:
        """What binds a variable, at two points that depend on its range."""
        name, body, *rest = node.args
        if node.op == "over" and node.text in ("cup", "cap"):
            return self._unknown(node, scope)
        index = _variable(name.text, scope)
        where = self._unknown(Node("mul", tuple(replaced(each, name, symbol("#")) for each in rest) or (name,)), scope)
        head, given = spine(where)
        label = head.data
        place = _applied(f"a point of {label}", [*given, index], name.text in self._integers | _COUNTERS)
        value = self._term(body, {**scope, name.text: place})
        if node.op in ("sup", "inf"):
            return make(node.op, lam(index, value), lam(index, all_of(index >= 1, index <= 2)))
        if node.text == "prod":
            return build.ranged("prod", value, index, 1, 2)
        if is_mean:
            return build.ranged("sum", value, index, 1, 2) / 2
        weight = ONE if node.text == "sum" else _applied(f"a weight on {label}", [*given, index])
        return build.ranged("sum", weight * value, index, 1, 2)


def _averaged(node: Node) -> Node:
    while node.op in ("expect", "drawn"):
        node = node.args[node.op == "drawn"]
    return node


def _variable(name: str, scope: Scope) -> Term:
    return var(name + APART * (name in scope), INT)


def _applied(name: str, arguments: Sequence[Term], is_whole: bool = False) -> Term:
    """Two of one name that take other sorts are other variables."""
    sorts = [INT if each.sort == INT else REAL for each in arguments]
    return var(name, function(*sorts, INT if is_whole else REAL))(*arguments)


_CONSTANTS = {"e": EULER, "e_rm": EULER, "pi": PI}
_RULES: dict[str, Callable[[Sketch, Node, Scope], Term]] = {
    "num": lambda _, node, scope: num(Fraction(Decimal(node.text))),
    "sym": Sketch._symbol,
    "call": Sketch._call,
    "pow": Sketch._power,
    "norm": Sketch._norm,
    "expect": Sketch._mean,
    **dict.fromkeys(("prob", "indicator"), Sketch._event),
    "add": lambda sketch, node, scope: total(sketch._all(node.args, scope)),
    "fn": lambda sketch, node, scope: make(node.text, *sketch._all(node.args, scope)),
    "form": lambda sketch, node, scope: _applied(node.text, sketch._all(node.args, scope)),
    "transpose": lambda sketch, node, scope: sketch._term(node.args[0], scope),
    **dict.fromkeys(("neg", "div", "abs"), lambda sketch, node, scope: make(node.op, *sketch._all(node.args, scope))),
    **dict.fromkeys(("mul", "inner"), lambda sketch, node, scope: product_of(sketch._all(node.args, scope))),
    **dict.fromkeys(("sum", "prod"), Sketch._ranged),
    **dict.fromkeys(("over", "integral", "sup", "inf"), Sketch._spread),
}
