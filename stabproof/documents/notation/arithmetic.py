"""Numerals, sums, products, quotients, powers and the standard functions, of numbers and of arrays."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, pairwise

from stabproof.documents.formulas.nodes import CROSS, Node, family_of, number, product, stem_of, symbol
from stabproof.documents.notation import matrices
from stabproof.documents.notation.habits import before_brackets, contents, is_negative_part
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.names import name_text
from stabproof.documents.notation.reader import Driver, Misfit, Row, Scope, Value, column, finite
from stabproof.documents.notation.shapes import ARRAYS, NUMBER, VECTOR, form_of
from stabproof.documents.notation.symbols import is_an_operator, symbol_value, unknown_value, variable_at
from stabproof.documents.notation.words import OF_FUNCTIONS, PARAMETERS, SCALARS, is_capital, meaning_of
from stabproof.documents.prose import called
from stabproof.terms import build
from stabproof.terms.build import EULER, ONE, OO, TRUE, ZERO, ite, product_of, total
from stabproof.terms.sorts import MAT, REAL, VEC, is_number
from stabproof.terms.tree import Term, make, num
from stabproof.vocabulary.sets import sign

_MAP = r"(map|mapping|operator|transformation|contraction|permutation|\w+morphism|involution)s?$"
_DERIVATION = r"(derivative|derivation|differential|variation|differentiation)( operator)?$"
_GROUPS = re.compile(r"(S ?[OUL]|G ?L|S ?p|[OU]|Aut|End|Sym|Perm)(_\w+)?\(|(S ?[OUL]|G ?L)_")
_DIFFERENTIATED = frozenset("f g u v x y z W X Y".split())
_PERMUTATIONS = frozenset("sigma tau pi rho g h".split())
_FUNCTION = r"(?<!of the )(?<!of a )(function|map|mapping|activation|nonlinearity|sigmoid|softmax|relu|cdf)s?$"


def is_scalar(value: Value) -> bool:
    return isinstance(value, Term) and is_number(value.sort)


def numeral(driver: Driver, node: Node, scope: Scope) -> Term:
    if node.op == "const":
        return OO
    return num(Fraction(Decimal(node.text)), node.text if "." in node.text[1:] else None)


def _like(value: Value, term: Term) -> Value:
    return Row(term) if isinstance(value, Row) else term


def added(driver: Driver, node: Node, scope: Scope) -> Value:
    values = [driver.value(arg, scope) for arg in node.args]
    if len(values) == 1:
        return values[0]
    values = [value for value in values if value != ZERO] if not all(map(is_scalar, values)) else values
    if driver.tolerant and any(column(value).sort == MAT for value in values) and any(map(is_scalar, values)):
        driver.require("a number that is added to a matrix is that multiple of the identity")
        unit = make("identity", matrices.size_of(driver, driver.sizes.of(node)[0], scope), hint="I")
        values = [finite(column(value)) * unit if is_scalar(value) else value for value in values]
    if len({isinstance(value, Row) for value in values}) > 1:
        raise Misfit("it adds a row and something else")
    return _like(values[0], matrices.sized(driver, node, total(map(column, values)), scope))


def negated(driver: Driver, node: Node, scope: Scope) -> Value:
    value = driver.value(node.args[0], scope)
    return _like(value, -column(value))


def multiplied(driver: Driver, node: Node, scope: Scope) -> Value:
    values = [driver.value(arg, scope) for arg in node.args]
    arrays = [value for value in values if not is_scalar(value)]
    for at in before_brackets(node):
        if is_scalar(values[at]) and _may_be_applied(driver, node.args[at], scope):
            driver.require(f"{node_text(node.args[at])} is a factor of the bracket after it, and no function", "guess")
    _check_derivations(driver, node, scope)
    if not arrays:
        _check_order(driver, node)
        return product_of(map(column, values))
    if node.text == CROSS and len(arrays) > 1 and all(column(value).sort == VEC for value in arrays):
        raise Misfit("cross products are not read")
    if any(isinstance(value, Term) and value.sort == MAT for value in arrays):
        for part in node.args[1:]:
            if (
                part.op == "sym"
                and is_capital(part)
                and not driver.shapes.of(part)
                and part.text not in ("L", "T", "N")
            ):
                driver.require(f"{name_text(part.text)} is a number", "guess")
    elif len(arrays) > 1 and all(isinstance(value, Term) for value in arrays) and not _is_dotted(node):
        vectors = (part for part, value in zip(node.args, values, strict=True) if not is_scalar(value))
        if not driver.tolerant and not all(driver.step.is_in_force(form_of(part)) for part in vectors):
            raise Misfit("two vectors stand side by side")
        if driver.tolerant and not any(part.op == "mul" and _is_alike(part, node) for part in driver.step.own.nodes):
            driver.require(f"{node_text(node)} is an inner product, and was not said of numbers", "guess")
        driver.doubt("a product of two vectors was read as their inner product")
    numbers = [finite(column(value)) for value in values if is_scalar(value)]
    result = matrices.product(driver, arrays)
    return _like(result, product_of([*numbers, column(result)]))


def _is_alike(first: Node, second: Node) -> bool:
    """Whether two products have two factors in common, but for their indices."""
    own, others = ({form_of(each) for each in part.args if each.op in ("sym", "call")} for part in (first, second))
    return first == second or len(own & others) > 1


def _may_be_applied(driver: Driver, factor: Node, scope: Scope) -> bool:
    """The parser knows only letters, so it takes `σ(a + b)` for a product if any σ of the paper is a number."""
    setting, family = driver.setting, family_of(factor)
    own, names = setting.symbols.get(family), setting.called(family)
    if own is None or scope.get(factor.text) is not None or family in setting.integers or family in ("e", "pi"):
        return False
    if any(fact.origin == "directive" for fact in own.facts):
        return False
    if not setting.solved(family).words.isdisjoint((*OF_FUNCTIONS, "function", "valued")) and not factor.args:
        return True
    if setting.is_said(form_of(factor)):
        return False
    if called.says(names, _FUNCTION):
        return True
    is_plain = bool(names) and not called.may_be_no_number(names)
    return not is_plain and not setting.sorts.is_a_value(own) and stem_of(family) not in PARAMETERS - {"sigma"}


def _is_dotted(product: Node) -> bool:
    return product.span is not None and ("cdot" in product.span.text or "·" in product.span.text)


def operated(driver: Driver, node: Node, scope: Scope) -> Value | None:
    """In `\\mathcal{T} v` the first factor is an operator, if it stands nowhere on its own."""
    pairs = enumerate(pairwise(node.args))
    at = next(
        (at for at, (first, then) in pairs if is_an_operator(driver, first) or _is_a_difference(driver, first, then)),
        None,
    )
    if at is None:
        return None
    if at:
        return multiplied(driver, Node("mul", (*node.args[:at], Node("mul", node.args[at:]))), scope)
    if node.args[0].text == "Delta":  # a difference, of the next factor alone
        return driver.value(product([Node("applied", node.args[:2]), *node.args[2:]]), scope)
    operand = product(node.args[1:])
    if driver.shapes.of(operand) == VECTOR and node.args[0].op == "sym":
        return variable_at(driver, Node("call", (node.args[0], operand)), scope, VEC)
    return unknown_value(driver, Node("applied", node.args), scope)


def _is_a_difference(driver: Driver, first: Node, then: Node) -> bool:
    """`\\Delta x_t` of a vector, unless the paper says what Δ is."""
    solved = driver.setting.solved("Delta")
    is_bare = first == symbol("Delta") and not solved.words and solved.sources is None
    return is_bare and driver.shapes.of(first) <= NUMBER and then.op == "sym" and driver.shapes.of(then) in ARRAYS


def _check_order(driver: Driver, node: Node) -> None:
    """Two capitals of which nothing tells the shape may be matrices, and so may not commute."""
    _check_named_factors(driver, node)
    if not driver.setting.sorts.has_matrices:
        return
    bases = (arg.args[0] if arg.op == "pow" else arg for arg in node.args)
    doubtful = {base: None for base in bases if base.op == "sym" and is_capital(base) and not driver.shapes.of(base)}
    names = [name_text(base.text) for base in doubtful if stem_of(base.text) not in SCALARS]
    if len(names) > 1:
        driver.require(f"{' and '.join(names)} are numbers", "guess")


def _check_named_factors(driver: Driver, node: Node) -> None:
    """Nor may what the text calls something else than a number, if it is a capital or an equation swaps it."""
    setting = driver.setting
    for pair in _pairs(node):
        if pair[0] != pair[1] and all(_is_in_a_group(driver, each) for each in pair):
            driver.require(f"{' and '.join(sorted(map(node_text, pair)))} are numbers", "guess")
        words = [setting.called(family_of(each)) for each in pair]
        odd = list(map(called.may_be_no_number, words))
        if _are_swapped_capitals(driver, pair) and (any(odd) or not all(words)):
            driver.require(f"{' and '.join(sorted(map(node_text, pair)))} are numbers", "guess")
        if not any(odd) or len(set(map(family_of, pair))) == 1 or any(setting.is_said(form_of(each)) for each in pair):
            continue
        is_doubtful = all(is_capital(each) and not driver.shapes.of(each) for each in pair)
        if not is_doubtful and all(odd) and driver.step.goal.text == "=":
            products = (part for part in driver.step.own.nodes if part.op == "mul")
            is_doubtful = all(map(is_capital, pair)) or any(pair[::-1] in _pairs(part) for part in products)
        if is_doubtful:
            driver.require(f"{' and '.join(sorted(map(node_text, pair)))} are numbers", "guess")


def _are_swapped_capitals(driver: Driver, pair: tuple[Node, Node]) -> bool:
    """Whether an equation has both orders of two capitals that nothing shows to be numbers."""
    is_open = all(is_capital(each) and stem_of(each.text) not in SCALARS for each in pair) and pair[0] != pair[1]
    if not is_open or any(map(driver.shapes.of, pair)) or driver.step.goal.text != "=":
        return False
    return any(pair[::-1] in _pairs(part) for part in driver.step.own.nodes if part.op == "mul")


def _is_in_a_group(driver: Driver, node: Node) -> bool:
    names = list(map(node_text, driver.setting.solved(family_of(node)).sets))
    is_a_permutation = stem_of(node.text) in _PERMUTATIONS and any(re.fullmatch(r"[S𝔖𝒮]_\w", name) for name in names)
    return is_a_permutation or any(map(_GROUPS.match, names))


def _check_derivations(driver: Driver, node: Node, scope: Scope) -> None:
    """`d(xy) = x dy` holds of a number d, and not of a differential."""
    for first, then in pairwise(node.args):
        if (
            first.op != "sym"
            or first.args
            or first.text not in ("d", "D", "delta")
            or scope.get(first.text) is not None
        ):
            continue
        setting = driver.setting
        is_unknown = first.text == "d" and "d" not in setting.integers and "d" not in setting.habits.alone
        is_unknown = is_unknown and (then.op == "mul" or stem_of(then.text) in _DIFFERENTIATED)
        is_unknown = is_unknown and not setting.is_said(form_of(first)) and not setting.is_defined("d")
        if then.op in ("sym", "mul", "pow") and (is_unknown or called.says(setting.called(first.text), _DERIVATION)):
            driver.require(f"{first.text} is a number, and no differential", "guess")


def _pairs(product: Node) -> Iterator[tuple[Node, Node]]:
    for left, right in combinations(list(map(_operands, product.args[:12])), 2):
        yield from ((first, second) for first in left for second in right)


def _operands(factor: Node) -> list[Node]:
    if factor.op in ("add", "neg", "mul", "pow"):
        return [part for arg in factor.args[: 1 if factor.op == "pow" else 6] for part in _operands(arg)]
    return [factor] * (factor.op == "sym")


def divided(driver: Driver, node: Node, scope: Scope) -> Value:
    top, below = driver.value(node.args[0], scope), driver.number(node.args[1], scope)
    return _like(top, column(top) / (below if is_scalar(top) else finite(below)))


def iterate(driver: Driver, node: Node, scope: Scope) -> Value | None:
    """`x^{k+1}`, where the superscript is an index."""
    base, above = node.args
    if base.op != "sym" or (scope.get(base.text) is not None and not base.args):
        return None
    habits, shape = driver.setting.habits, driver.shapes.of(base)
    if above.text == "T" and above.op == "sym" and not (shape == VECTOR and _is_last_iterate(driver, node)):
        return None
    is_listed = base.text in habits.iterates or "iterate" in driver.setting.words(family_of(base))
    is_listed = is_listed or (bool(base.args) and driver.shapes.of(base._replace(args=())) == VECTOR)
    if shape == VECTOR:
        if above.op == "neg" or above.op == "div" or (above.text == "2" and not is_listed):
            return None
    elif not is_listed or above.op in ("num", "neg", "div") or (base.args and not _is_a_count(driver, above)):
        return None
    elif base.text not in habits.iterates:
        driver.doubt(f"the superscript of {name_text(base.text)} was read as an index")
    indexed = Node("sym", (*base.args, above), base.text + "_up")
    driver.shapes.table.setdefault(form_of(indexed), shape)
    driver.shapes.forget()
    return symbol_value(driver, indexed, scope)


def _is_a_count(driver: Driver, above: Node) -> bool:
    first = above.args[0] if above.op == "add" else above
    return first.op == "sym" and first.text in driver.setting.habits.counters - {"n", "m"}


def _is_last_iterate(driver: Driver, node: Node) -> bool:
    """`x^T` is no transpose where the step has `x^t` or `x^0` too, and no factor follows it."""
    nodes, base = driver.step.own.nodes, node.args[0]
    if any(
        part.op == "mul" and (node in part.args[:-1] or (base in part.args and node in part.args)) for part in nodes
    ):
        return False
    others = (part for part in nodes if part.op == "pow" and part.args[0] == base and part != node)
    return base.text in driver.setting.habits.iterates or any(others)


def named_square(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """The statistic `R^2` is one name, and may be negative. So is any square that is defined, and has no root."""
    base, exponent = node.args
    head = base.args[0] if base.op == "call" else base
    own = driver.setting.symbols.get(family_of(head))
    if exponent != number(2) or head.op != "sym" or own is None or driver.shapes.of(base) > NUMBER:
        return None
    if scope.get(head.text) is not None or not driver.setting.sorts.has_a_named_square(own):
        return None
    return driver.applied("①^2", [driver.argument(base, scope)], REAL, opaque=True)


def raised(driver: Driver, node: Node, scope: Scope) -> Value:
    base, exponent = node.args
    if base.op == "call" and "iterate" in driver.setting.words(family_of(base.args[0])):
        raise Misfit("a function is iterated")
    if base.op == "call" and exponent.span is None and _may_be_iterated(driver, base):
        driver.require(f"the 2 above {node_text(base.args[0])} is a power, and no composition", "guess")
        driver.doubt(f"the 2 above {node_text(base.args[0])} was read as a power")
    value = driver.value(base, scope)
    if not is_scalar(value):
        return matrices.power(driver, node, value, scope)
    if base.op == "sym" and base.text in driver.setting.habits.numbered and scope.get(base.text) is None:
        driver.require(f"the superscripts of {name_text(base.text)} are powers", "guess")
    elif base.op == "sym" and base.args and _is_a_count(driver, exponent) and stem_of(base.text) not in SCALARS:
        driver.doubt(f"the superscript of {name_text(base.text)} was read as a power")
    power = driver.number(exponent, scope)
    if value == EULER:
        _check_real(driver, exponent, scope)
    return build.exp(power) if value == EULER else column(value) ** power


def _may_be_iterated(driver: Driver, call: Node) -> bool:
    """`T^2(x)` is `T(T(x))` for a map, above all in a paper that has `T^k`."""
    head, habits = call.args[0], driver.setting.habits
    is_a_map = stem_of(head.text) in tuple("APSU") and "function" in driver.setting.words(family_of(head))
    is_a_map = is_a_map or head.text in ("T", "T_cal") or called.says(driver.setting.called(family_of(head)), _MAP)
    return len(call.args) == 2 and (is_a_map or head.text in habits.bases or f"{head.text}_up_" in habits.heads)


def _check_real(driver: Driver, exponent: Node, scope: Scope) -> None:
    """The i of `e^{i t}` is imaginary, unless it is an index."""
    unit = symbol("i")
    is_a_factor = any(part.op == "mul" and unit in part.args for part in contents(exponent).nodes)
    if is_a_factor and scope.get("i") is None and "i" not in driver.setting.integers:
        driver.require("i is real", "guess")


def standard(driver: Driver, node: Node, scope: Scope) -> Term:
    if node.text == "exp":
        _check_real(driver, node.args[0], scope)
    if is_negative_part(node) and driver.setting.habits.has_signed_parts:
        return make("min", driver.number(node.args[0].args[0], scope), ZERO)
    terms = [driver.number(arg, scope) for arg in node.args] if node.text != "sqrt" else []
    if node.text == "sqrt":
        if node.args[0].op == "neg" and node.args[0].args[0].op == "num":
            raise Misfit("complex numbers are not read")
        radicand = driver.value(node.args[0], scope)
        if isinstance(radicand, Term) and radicand.sort == MAT:
            return matrices.matrix_sqrt(radicand)
        terms = [driver.number(node.args[0], scope)]
    if node.text == "log" and "other logarithm" in driver.conventions and not _is_natural(node):
        is_declared = "declared logarithm" in driver.conventions
        driver.require("log is the natural logarithm", "guess" if is_declared else "standard")
        driver.doubt("the base of its logarithms is not certain")
    return make(node.text, *(map(finite, terms) if node.text == "binomial" else terms))


def _is_natural(logarithm: Node) -> bool:
    """`\\ln` is, and a logarithm with a base is a quotient of two that nobody typed."""
    return logarithm.span is None or logarithm.span.text.lstrip("\\").startswith("ln")


def signum(driver: Driver, node: Node, scope: Scope) -> Term | None:
    if meaning_of(node) != "sign" or len(node.args) != 2 or not is_usual(driver, node):
        return None
    if driver.shapes.of(node.args[1]) in ARRAYS:
        return None
    value, at_zero = finite(driver.number(node.args[1], scope)), driver.setting.habits.sign_of_zero
    if at_zero != number(0):
        return ite(build.eq(value, 0), driver.number(at_zero, scope), sign(value))
    driver.require("the sign of 0 is 0")
    return sign(value)


def is_usual(driver: Driver, call: Node) -> bool:
    """Whether a name keeps its usual meaning, since the paper gives it no other."""
    return driver.setting.solved(family_of(call.args[0])).sources is None


def by_cases(driver: Driver, node: Node, scope: Scope) -> Term:
    tests = [driver.formula(test, scope) for test in node.args[::2]]
    values = [driver.argument(value, scope) for value in node.args[1::2]]
    shaped = next((value for value in values if not is_scalar(value)), ZERO)
    values = [matrices.zero_like(value, shaped) for value in values]
    result = values[-1] if tests[-1] == TRUE else build.provided(values[-1], tests[-1])
    for test, value in zip(tests[-2::-1], values[-2::-1], strict=True):
        result = ite(test, value, result)
    return result


def indicated(driver: Driver, node: Node, scope: Scope) -> Term:
    return ite(driver.formula(node.args[0], scope), ONE, ZERO)
