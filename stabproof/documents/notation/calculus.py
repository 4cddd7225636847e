"""Integrals, derivatives, gradients, limits and orders of growth."""

from __future__ import annotations

import re

from stabproof.documents.formulas.nodes import (
    HOLE,
    MEASURE,
    PLACEHOLDER,
    TRUTH,
    UNMARKED,
    Node,
    conjunction,
    family_of,
    free_symbols,
    stem_of,
)
from stabproof.documents.notation import divergences, library
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.names import APART, name_text, spelt_text
from stabproof.documents.notation.ranges import bind
from stabproof.documents.notation.reader import Driver, Scope, column, finite
from stabproof.documents.notation.shapes import NUMBER, SET, VECTOR
from stabproof.documents.notation.sorts import trees_of
from stabproof.documents.notation.symbols import INTEGRATED, SORTS, spelt, variable_at
from stabproof.documents.notation.words import OF_FUNCTIONS, is_capital
from stabproof.documents.prose import called
from stabproof.terms.build import OO, all_of, basis, exists, forall, integ, log, product_of, ranged
from stabproof.terms.sorts import INT, MAT, REAL, VEC, Sort, is_number, space
from stabproof.terms.substitution import fresh, variables
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary import calculus as words
from stabproof.vocabulary.probability import closed
from stabproof.vocabulary.sets import set_of

_GROWING = ("T", "t", "n", "k", "N", "m")
_MEASURES = frozenset("W B P Q F mu nu pi".split())
_GREEK = frozenset("lambda rho sigma gamma omega xi eta".split())
_SIGNED = "(signed|complex|vector)( valued)? measures?|difference|brownian|wiener|(semi)?martingale|bounded variation"
_BOUNDS = {"O": words.big_o, "Omega": words.big_omega, "Theta": words.big_theta}


def integral(driver: Driver, node: Node, scope: Scope) -> Term:
    if _may_be_a_measure(driver, node.args[0]):
        driver.require(f"{node_text(node.args[0])} is a real variable, and no measure or process", "guess")
    variable, inner = bind(scope, node.args[0], REAL)
    limits = [driver.number(limit, scope) for limit in node.args[2:]]
    body = driver.argument(node.args[1], _under_integral(node, variable, inner))
    if is_number(body.sort):
        return ranged("integral", body, variable, *limits)
    return driver.applied("∫_②^③ ①", [lam(variable, body), *limits], body.sort, opaque=True)


def _may_be_a_measure(driver: Driver, name: Node) -> bool:
    """As the W of `dW` and the μ of `d\\mu` may."""
    if stem_of(name.text) in _MEASURES:
        return True
    meanings = driver.setting.sorts.by_name(name.text) if is_capital(name) or stem_of(name.text) in _GREEK else []
    return name.text in driver.setting.habits.heads - {"t", "s", "x", "y", "u", "v", "z", "r"} or any(
        each.is_random or "distribution" in each.words or called.may_be_no_number(each.called) for each in meanings
    )


def _under_integral(node: Node, variable: Term, scope: Scope) -> Scope:
    """In `\\int u v \\, dx` the u and the v are functions of x."""
    name, body = node.args[:2]
    return scope.binding(f"{INTEGRATED}{name.text}{'!' * _shows(body, name)}⟧", variable)


def against(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """An integral over a set, or against a measure, is one over an unknown space."""
    if node.text != "integral":
        return None
    name, body, within = node.args
    if (of_densities := divergences.integral(driver, node, scope)) is not None:
        return of_densities
    if within.text == "R_bb" and name.text != UNMARKED and driver.shapes.of(name) <= NUMBER:
        everywhere = Node("const", (), "oo")
        return integral(driver, Node("integral", (name, body, Node("neg", (everywhere,)), everywhere)), scope)
    for part in dict.fromkeys((name, *free_symbols(within))):
        names = (words for each in driver.setting.sorts.by_name(part.text) for words in each.called)
        if called.says(names, _SIGNED) or (part.text == "W" and driver.shapes.of(part) != SET):
            driver.require(f"{node_text(part)} is a measure, and not negative", "guess")
    measure = within.text.partition(MEASURE)[2]
    if measure and "[" in within.text[:1] and not _is_a_measure(driver, measure):
        driver.require(f"{spelt_text(measure)} is increasing", "guess")
    outer = scope._replace(bound=tuple(pair for pair in scope.bound if pair[0] != name.text))
    label, given = spelt(driver, within, outer._replace(outcomes=()))
    point = scope.fresh(name_text(name.text), space(f"∫{label}"))
    sort = SORTS[VECTOR] if driver.shapes.of(name) == VECTOR else REAL
    member = driver.applied(f"{APART}the measure on {label}", [*given, point], sort, opaque=True)
    value = driver.argument(body, _under_integral(node, member, scope.binding(name.text, member)))
    if given or not is_number(value.sort):  # its measure changes with a bound variable
        shown = f"∫_{{{label.partition(APART)[0]}}} {'①②③④⑤⑥⑦⑧⑨⑩'[min(len(given), 9)]}"
        return driver.applied(
            shown, [*given, lam(point, value)], REAL if value.sort == INT else value.sort, opaque=True
        )
    return finite(integ(point, value))


def _is_a_measure(driver: Driver, spelling: str) -> bool:
    """Whether the F of a Stieltjes integral `\\int_a^b g \\, dF` is one by its letter, or by what is said of it."""
    name = re.split(r"_\{|\^", spelling)[0]
    words = frozenset[str]().union(*(each.words for each in driver.setting.sorts.by_name(name)))
    return stem_of(name) in _MEASURES - {"B"} or not words.isdisjoint(("increasing", "distribution"))


def function_of(driver: Driver, head: Node, sort: Sort, scope: Scope) -> Term:
    """A named function of one number, vector or matrix. `f(\\cdot, z)` is one too."""
    point = scope.dummy("x", sort)
    call = head if head.op == "call" else Node("call", (head, PLACEHOLDER))
    arguments = [point if arg == PLACEHOLDER else driver.argument(arg, scope) for arg in call.args[1:]]
    value = VEC if call.args[0].text.startswith("grad_") else REAL
    return set_of(point, variable_at(driver, call, scope, value, arguments))


def slope_of(function: Node) -> Node:
    if function.op == "call":
        return function._replace(args=(slope_of(function.args[0]), *function.args[1:]))
    return function._replace(text="grad_" + function.text)


def gradient(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`∇f(x)` is a function of its own, which an axiom ties to f."""
    head = node.args[0]
    if not head.text.startswith("grad_") or len(node.args) != 2:
        return None
    name, point = head.text.removeprefix("grad_"), node.args[1]
    if name.startswith("[") and point.op == "sym" and name.startswith(f"[{point.text}]"):
        name = name.partition("]")[2]
    plain = head._replace(text=name)
    if name.startswith("[") or driver.shapes.of(Node("call", (plain, point))) > NUMBER:
        return None
    at = column(driver.value(point, scope))
    if at.sort == MAT and driver.setting.solved(family_of(plain)).sources is not None:
        return words.MATRIX_GRADIENT(function_of(driver, plain, MAT, scope), at)
    if at.sort != VEC:
        return None
    if _is_worked_out(driver, plain):
        return words.GRADIENT(function_of(driver, plain, VEC, scope), at)
    slope = function_of(driver, head._replace(text="grad_" + name), VEC, scope)
    if family_of(plain) in driver.setting.symbols:
        driver.axiom(library.definition("gradient")(function_of(driver, plain, VEC, scope), slope), scope)
    return slope(at)


def _is_worked_out(driver: Driver, function: Node) -> bool:
    """Whether the step is an equation for the gradient of a function that a formula defines."""
    solved = driver.setting.solved(family_of(function))
    if (
        solved.sources is None
        or not solved.words.isdisjoint(OF_FUNCTIONS)
        or solved.sources & driver.setting.habits.heads
    ):
        return False
    goal = driver.step.goal
    heads = (side.args[0].text for side in goal.args[:1] if side.op == "call" and goal.text == "=")
    return any(re.fullmatch(rf"grad_(\[\w+\])?{re.escape(function.text)}", head) for head in heads)


def partial(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`∇_i f(x)`, where that is a number."""
    head = node.args[0]
    if not head.text.startswith(f"grad_[{HOLE}]") or len(node.args) != 2 or driver.shapes.of(node) != NUMBER:
        return None
    whole = Node("call", (Node("sym", head.args[1:], head.text.replace(f"[{HOLE}]", "")), node.args[1]))
    if driver.shapes.of(node.args[1]) != VECTOR or driver.argument(head.args[0], scope).sort != INT:
        return None
    if not driver.grants(f"{node_text(node)} is an entry of {node_text(whole)}"):
        return None
    return driver.number(Node("entry", (whole, head.args[0])), scope)


def first_gradient(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`∇f(w; z)` and `∇_w f(w, z)`, which are gradients of `f(\\cdot, z)`."""
    head, point, *others = node.args
    found = re.fullmatch(r"grad_(?:\[(\w+)\])?([^[]+)", head.text)
    if not (found and others) or node.text.strip(",;") or driver.shapes.of(point) != VECTOR:
        return None
    plain = head._replace(text=found[2])
    function, own = node._replace(args=(plain, PLACEHOLDER, *others)), driver.setting.symbols.get(family_of(plain))
    if driver.shapes.of(function) > NUMBER or driver.shapes.of(node) != VECTOR:
        return None
    if found[1]:
        is_first = _marks_the_first(driver, node, found[1])
    else:
        said = (each for says in (own.properties if own else ()) for each in says.subjects)
        is_first = node.text[:1] == ";" or any(each.args[1:2] == (PLACEHOLDER,) for each in said)
    if not is_first:
        return None
    slope = function_of(driver, slope_of(function), VEC, scope)
    if own:
        driver.axiom(library.definition("gradient")(function_of(driver, function, VEC, scope), slope), scope)
    return slope(driver.argument(point, scope))


def _marks_the_first(driver: Driver, call: Node, letter: str) -> bool:
    """Whether the paper writes this letter below the ∇ and in the first argument, and never in another."""
    own = driver.setting.symbols.get(family_of(call.args[0]))
    calls = (each for use in (own.uses if own else ()) for each in contents(use.tree).calls)
    alike = [call, *(each for each in calls if each.args[0].text == call.args[0].text)]
    stem = stem_of(letter)
    return {at for each in alike for at, arg in enumerate(each.args[1:]) if stem_of(arg.text) == stem} == {0}


def primed(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`f'(x)` is a derivative if the step defines f, and says nothing of f'."""
    head = node.args[0]
    plain = head._replace(text=head.text.rstrip("'"))
    if (
        plain == head
        or len(node.args) != 2
        or driver.shapes.of(node.args[1]) > NUMBER
        or driver.shapes.of(node) > NUMBER
    ):
        return None
    own = driver.setting.symbols.get(family_of(head))
    if (own and own.introduced) or driver.setting.solved(family_of(plain)).sources is None:
        return None
    if not driver.grants(f"{node_text(head)} is the derivative of {node_text(plain)}"):
        return None
    function = function_of(driver, plain, REAL, scope)
    for _ in range(len(head.text) - len(plain.text)):
        point = scope.dummy("x", REAL)
        function = lam(point, make("derivative", function, point))
    return function(driver.argument(node.args[1], scope))


def derivative(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """Of a body that shows its variable. What doesn't show it, and isn't defined from it, is taken as constant."""
    body, *names = node.args
    name = names[-1]
    whole = name._replace(args=name.args[:-1])
    is_partial = bool(name.args) and driver.shapes.of(whole) == VECTOR and driver.shapes.of(name) <= NUMBER
    moved = whole if is_partial else name
    if moved.args or not _shows(body, moved) or not _others_stay(driver, body, moved):
        return None
    is_on_top = bool(body.span and name.span and body.span.start < name.span.start)
    if is_on_top and node.text == "d" and body.op != "call" and "d" in driver.setting.habits.operands:
        return None  # `d x^2` over `d x`, where d is a number too
    inside = Node("derivative", (body, *names[:-1]), node.text) if len(names) > 1 else body
    at = driver.argument(moved, scope)
    variable, inner = bind(scope, moved, REAL if at.sort == INT else at.sort)
    if node.text == "∇" and at.sort in (VEC, MAT):
        return (words.hessian if len(names) > 1 else words.gradient)(variable, finite(driver.number(body, inner)), at)
    value = driver.argument(inside, inner)
    if not is_number(value.sort) or at.sort == INT or (at.sort != REAL and not is_partial):
        return None
    if is_partial:
        step = inner.dummy("s", REAL)
        return words.derivative(
            step, lam(variable, value)(at + step * basis(driver.of_sort(name.args[-1], scope, INT))), 0
        )
    return words.derivative(variable, value, at)


def _shows(body: Node, variable: Node) -> bool:
    return any(part.text == variable.text for part in free_symbols(body))


def _others_stay(driver: Driver, body: Node, variable: Node) -> bool:
    habits, setting = driver.setting.habits, driver.setting
    for part in dict.fromkeys(free_symbols(body)):
        is_head = any(node.op == "call" and node.args[0] == part for node in contents(body).nodes)
        if part.text == variable.text or is_head or _shows(part, variable) or part.text in ("e", "pi", "I"):
            continue
        if (
            part.text + "_" in habits.continuous
            or family_of(part) in habits.heads
            or (variable.text == "t" and stem_of(part.text) in ("x", "y", "u", "X"))
        ):
            return False
        own = setting.symbols.get(family_of(part))
        if (
            family_of(part) not in setting.integers
            and not (own and own.introduced)
            and not driver.grants(f"{node_text(part)} does not depend on {node_text(variable)}")
        ):
            return False
    return True


def limit(driver: Driver, node: Node, scope: Scope) -> Term:
    """A limit is some function of the sequence or the curve whose limit it is."""
    sort = INT if node.args[0].text in driver.setting.whole_in(node.args[1]) else REAL
    variable, inner = bind(scope, node.args[0], sort)
    body, point = driver.argument(node.args[1], inner), driver.number(node.args[2], scope)
    driver.doubt("what moves in its limit may not be written")
    name = f"{node.text}_{{→②}} ①"
    return driver.applied(name, [lam(variable, body), point], REAL if body.sort == INT else body.sort, opaque=True)


def limit_equation(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`lim a = b`, as the step itself. For a sequence that claims more, so no fact is read so."""
    left, right = node.args
    if node is not driver.setting.goal or node.text != "=" or (left.op, left.text) != ("limit", "lim"):
        return None
    name, body, point = left.args
    if (
        name.text in driver.setting.whole_in(body)
        or not _shows(body, name)
        or any(part.op == "limit" for part in contents(right).nodes)
    ):
        return None
    if driver.shapes.of(body) > NUMBER or not _others_stay(driver, body, name):
        return None
    variable, inner = bind(scope, name, REAL)
    curve = lam(variable, finite(driver.number(body, inner)))
    at, value = driver.number(point, scope), driver.number(right, scope)
    driver.doubt("its limit was read as one over the reals")
    sides = ["limit_left"] if at == OO else ["limit_right"] if at == -OO else ["limit_left", "limit_right"]
    return all_of(*(make(side, curve, at, value) for side in sides))


def order_of_growth(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`a ≲ b` and `a = O(b)`, as the step itself: one constant serves for all values of its symbols."""
    left, right = node.args
    letter = right.text.partition(" ")[0].replace("_cal", "").replace("_rm", "") if right.op == "order" else ""
    is_order = letter in (*_BOUNDS, "O_tilde") and node.text in ("=", "<=" if letter[:2] in ("O", "O_") else ">=")
    if node.text not in (r"\lesssim", r"\gtrsim") and not is_order:
        return None
    if node is not driver.setting.goal or any(part.op == "order" for part in contents(left).nodes):
        return None if is_order else _with_some_constant(driver, node, scope)
    if is_order and max(map(driver.shapes.of, (left, *right.args))) > NUMBER:
        return None
    small, large = driver.number(left, scope), driver.number(right.args[0] if is_order else right, scope)
    conditions = _conditions(driver)
    known = [closed(driver.formula(part, scope)) for part in conditions]
    owners = driver.setting.sorts.owners
    free = [name for name in variables(small, large, *known) if not _is_settled(driver, owners.get(name, ""))]
    is_whole = len(conditions) == sum(isinstance(held.fact.says, Node) for held in driver.step.facts)
    if "absolute constants" not in driver.conventions or is_order or not is_whole:
        driver.doubt("its hidden constant may depend on some of its symbols")
    where = all_of(*known)
    if not is_order:
        return words.lesssim(*((small, large) if node.text == r"\lesssim" else (large, small)), free, where)
    named = {name.data: name for name in variables(large)}
    growing = [named[name] for name in _GROWING if name in named][:1]
    if not growing:
        return None
    is_a_count = growing[0].sort == INT or growing[0].data != "t"
    if not driver.grants(f"its order of growth is for large {growing[0].data}", "standard" if is_a_count else "guess"):
        return None
    if letter == "O_tilde":  # with some power of the logarithms of its sizes
        sizes = [name for name in named.values() if name.data in (*_GROWING, "d", "K", "S", "A", "H")]
        power = fresh("k", INT, [small, large, where])
        claim = words.big_o(small, large * log(product_of(sizes)) ** power, growing, where)
        claim = exists(power, all_of(power >= 0, claim))
    else:
        claim = _BOUNDS[letter](small, large, growing, where)
    return _uniformly(claim, [name for name in free if name not in growing])


def _is_settled(driver: Driver, family: str) -> bool:
    """Whether a sequence is defined from nothing but its index, so that no constant has to serve for others."""
    return family.endswith("_") and driver.setting.is_defined(family) and not driver.setting.needs(family)


def _uniformly(claim: Term, others: list[Term]) -> Term:
    """The claim with these bound inside its `exists`es too."""
    if not others:
        return claim
    if claim.op == "and":
        return all_of(*(_uniformly(part, others) if part.free & set(others) else part for part in claim.args))
    if claim.op == "exists":
        variable = fresh(claim.args[0].hint or "C", claim.args[0].data, [claim])
        return make("exists", lam(variable, _uniformly(claim.args[0](variable), others)))
    return forall(others, claim)


def _conditions(driver: Driver) -> list[Node]:
    """The firm facts on the step's symbols alone, which have to go under its quantifier."""
    found: list[Node] = []
    for fact, standing, *_ in driver.step.facts:
        trees = list(trees_of(fact))
        if (
            fact.unread
            or (fact.origin == "definition" and all(_is_settled(driver, family) for family in fact.subjects))
            or standing not in ("firm", "standard")
            or not all(isinstance(each.says, Node) for each in (fact, *fact.conditions))
        ):
            continue
        tree, within = trees[0], conjunction(trees[1:])
        for name in reversed(fact.variables):
            tree, within = Node("forall", (name, tree, within)), TRUTH
        is_plain = all(node.op != "order" and not node.text.endswith("sim") for node in contents(tree).nodes)
        if is_plain and within == TRUTH and contents(tree).free and contents(tree).free <= driver.step.own.free:
            if standing == "firm" or driver.grants(fact.text):
                found.append(tree)
    return found


def _with_some_constant(driver: Driver, node: Node, scope: Scope) -> Term:
    """As a fact it holds with a constant of its own, of which only the sign is known."""
    small, large = (driver.number(side, scope) for side in (node.args if node.text == r"\lesssim" else node.args[::-1]))
    constant = driver.applied("C", [value for _, value in scope.bound], REAL, node_text(node), opaque=True)
    return all_of(constant > 0, small <= constant * large)
