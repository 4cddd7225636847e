"""Derivatives in time, in a paper that writes them with dots. `d/dt` is worked out by the chain rule."""

from __future__ import annotations

from collections.abc import Iterable

from stabproof.documents.formulas.nodes import Node, family_of, number, stem_of, symbol
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.reader import Driver, Scope, Value
from stabproof.documents.notation.shapes import MATRIX, NUMBER, VECTOR, Shape, form_of
from stabproof.documents.notation.words import PARAMETERS, meaning_of
from stabproof.documents.prose import called

_TIME, _ZERO, _ONE, _TWO = symbol("t"), number(0), number(1), number(2)
_MOST_NODES = 400


class _NoRule(Exception):
    pass


def rate(driver: Driver, node: Node, scope: Scope) -> Value | None:
    body, *names = node.args
    if node.text != "d" or any(name != _TIME for name in names) or not driver.setting.habits.dotted:
        return None
    rules = _Rules(driver)
    try:
        for _ in names:
            body = rules.rate(body)
    except _NoRule:
        return None
    if body == _ZERO or not driver.grants("a dot is the derivative in t, and the chain rule holds"):
        return None
    for each in rules.constants:
        is_marked = "_star" in each.text or any(index.op == "num" for index in each.args)
        is_usual = (
            is_marked or stem_of(each.text) in PARAMETERS - {"v", "p", "theta"} or driver.shapes.of(each) == MATRIX
        )
        is_usual = is_usual and not called.may_move(driver.setting.called(family_of(each)))
        driver.require(f"{node_text(each)} does not depend on t", "standard" if is_usual else "guess")
    return driver.value(body, scope)


class _Rules:
    def __init__(self, driver: Driver) -> None:
        self._driver, self._setting = driver, driver.setting
        self._left, self._unfolding = _MOST_NODES, set[Node]()
        self.constants: dict[Node, None] = {}  # what nothing but the notation shows to be so

    def rate(self, node: Node) -> Node:
        self._left -= 1
        if self._left < 0:
            raise _NoRule
        op, args = node.op, node.args
        if op in ("sym", "call"):
            return self._of_a_name(node)
        if op in ("mul", "inner"):
            rates = ((at, self.rate(arg)) for at, arg in enumerate(args))
            return _sum(Node(op, (*args[:at], new, *args[at + 1 :]), node.text) for at, new in rates if new != _ZERO)
        if op == "pow":
            return self._of_a_power(node)
        if op == "sum" and all(self.rate(limit) == _ZERO for limit in args[2:]) and args[0] != _TIME:
            inside = self.rate(args[1])
            self.constants.pop(args[0], None)
            return inside if inside == _ZERO else Node(op, (args[0], inside, *args[2:]), node.text)
        if op not in ("num", "add", "neg", "transpose", "div", "fn", "norm", "abs"):
            raise _NoRule
        rates_of_args = list(map(self.rate, args))
        if all(each == _ZERO for each in rates_of_args):
            return _ZERO
        first = rates_of_args[0]
        if op == "add":
            return _sum(rates_of_args)
        if op in ("neg", "transpose"):
            return Node(op, (first,))
        if op == "div":
            own = Node("div", (first, args[1])) if first != _ZERO else _ZERO
            other = Node("div", (_times(rates_of_args[1], args[0]), Node("pow", (args[1], _TWO))))
            return _sum([own, Node("neg", (other,)) if rates_of_args[1] != _ZERO else _ZERO])
        if op != "fn" or self._driver.shapes.of(args[0]) > NUMBER:
            raise _NoRule
        if node.text == "exp":
            return _times(first, node)
        if node.text == "sqrt" or (node.text == "log" and "other logarithm" not in self._driver.conventions):
            return Node("div", (first, _times(_TWO, node) if node.text == "sqrt" else args[0]))
        raise _NoRule

    def _of_a_power(self, node: Node) -> Node:
        base, exponent = node.args
        shapes, habits = self._driver.shapes, self._setting.habits
        if shapes.transposes(node):
            inside = self.rate(base)
            return inside if inside == _ZERO else Node("transpose", (inside,))
        if base.op == "norm" and exponent == _TWO and shapes.of(base.args[0]) == VECTOR:
            is_other = "other norm" in self._driver.conventions or habits.has_other_norms
            if base.text == "2" or not (base.text or is_other):
                inside = self.rate(base.args[0])
                return inside if inside == _ZERO else _times(_TWO, Node("inner", (inside, base.args[0])))
        below, above = self.rate(base), self.rate(exponent)
        if below == above == _ZERO:
            return _ZERO
        if shapes.of(base) > NUMBER or shapes.of(exponent) > NUMBER or _ZERO not in (below, above):
            raise _NoRule
        if below == _ZERO:
            if base != symbol("e") or self._setting.solved("e").sources is not None:
                raise _NoRule
            return _times(above, node)
        is_numeral = exponent.op == "num" and exponent.text.isdigit() and exponent != _ZERO
        lower = number(int(exponent.text) - 1) if is_numeral else Node("add", (exponent, Node("neg", (_ONE,))))
        return _times(exponent, base if lower == _ONE else Node("pow", (base, lower)), below)

    def _of_a_name(self, node: Node) -> Node:
        if node == _TIME:
            return _ONE
        head, setting = node.args[0] if node.op == "call" else node, self._setting
        places = node.args[1:] if node.op == "call" else node.args[-1:]
        others = head.args if node.op == "call" else head.args[:-1]
        is_a_curve = places == (_TIME,) and "t" not in contents(Node("add", others)).free
        is_dotted = _plain(head.text) in setting.habits.dotted
        if is_dotted and places and all(place.op == "num" for place in places):
            return self._of_a_start(node)
        if is_dotted and (is_a_curve or (node.op == "sym" and "t" not in contents(node).free)):
            return self._dotted(node, head)
        if (
            node.op == "sym"
            and "_star" in node.text
            and not (is_dotted or node.args or "t" in setting.needs(node.text))
        ):
            self.constants[node] = None
            return _ZERO
        if len(values := self._values(node)) == 1 and node not in self._unfolding:
            self._unfolding.add(node)
            found = self.rate(values[0])
            self._unfolding.remove(node)
            return found
        if node.op == "call" and not is_a_curve:
            return self._of_a_call(node)
        self._check_constant(node)
        return _ZERO

    def _of_a_start(self, node: Node) -> Node:
        """`x(0)` and `x_0` are where x starts, but `x_1` may be a coordinate."""
        if node.op != "call" and node.args != (_ZERO,):
            raise _NoRule
        return _ZERO

    def _values(self, node: Node) -> list[Node]:
        """The `E` of `dE/dt` may be defined as `E(t)` or as `E_t`."""
        timed = (
            [Node("call", (node, _TIME)), node._replace(args=(_TIME,))] if node.op == "sym" and not node.args else []
        )
        return [value for name in (node, *timed) for value in self._driver.step.values_of(name)]

    def _check_constant(self, node: Node, is_applied: bool = False) -> None:
        family, setting = family_of(node.args[0] if node.op == "call" else node), self._setting
        habits, plain = setting.habits, family.removeprefix("grad_")
        names = {plain, *setting.needs(plain)}
        moving = {name for name in names if name == "t" or _plain(name.rstrip("_")) in habits.dotted}
        if is_applied:  # the letter of its own argument is no curve
            moving &= {"t", plain}
        is_timed = "t" in habits.shown.get(plain.rstrip("_"), ()) and not is_applied
        if (
            node in self._unfolding
            or moving
            or is_timed
            or "t" in contents(node).free
            or not names.isdisjoint(habits.continuous)
        ):
            raise _NoRule
        if not is_applied and family not in ("e", "pi") and family not in setting.integers:
            self.constants[node] = None

    def _dotted(self, node: Node, head: Node) -> Node:
        if "_ddot" in head.text:
            raise _NoRule
        name = head.text.replace("_dot", "_ddot") if "_dot" in head.text else head.text + "_dot"
        dotted = Node("sym", head.args, name)
        dotted = Node("call", (dotted, *node.args[1:])) if node.op == "call" else dotted
        return self._shaped(dotted, self._driver.shapes.of(node))

    def _of_a_call(self, node: Node) -> Node:
        head, shapes = node.args[0], self._driver.shapes
        self._check_constant(head, is_applied=True)
        rates = list(map(self.rate, node.args[1:]))
        if all(each == _ZERO for each in rates):
            return _ZERO
        if len(rates) > 1 or meaning_of(node) or shapes.of(node.args[1]) != VECTOR or "[" in head.text:
            raise _NoRule

        def named(text: str, shape: Shape) -> Node:
            return self._shaped(Node("call", (Node("sym", head.args, text), node.args[1])), shape)

        if head.text.startswith("grad_") and shapes.of(node) == VECTOR:
            return _times(named(head.text.replace("grad_", "hessian_", 1), MATRIX), rates[0])
        if shapes.of(node) > NUMBER:
            raise _NoRule
        return Node("inner", (named("grad_" + head.text, VECTOR), rates[0]))

    def _shaped(self, node: Node, shape: Shape) -> Node:
        """A symbol that the step may not have."""
        shapes = self._driver.shapes
        if shape and not shapes.of(node):
            shapes.table.setdefault(form_of(node), shape)
            shapes.forget()
        if max(shapes.of(node), NUMBER) != max(shape, NUMBER):
            raise _NoRule
        return node


def _plain(name: str) -> str:
    return name.replace("_ddot", "").replace("_dot", "")


def _sum(terms: Iterable[Node]) -> Node:
    left = tuple(term for term in terms if term != _ZERO)
    return Node("add", left) if len(left) > 1 else left[0] if left else _ZERO


def _times(*factors: Node) -> Node:
    left = tuple(factor for factor in factors if factor != _ONE)
    return Node("mul", left) if len(left) > 1 else left[0] if left else _ONE
