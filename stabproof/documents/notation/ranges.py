"""What binds a variable and lets it run: sums, products, suprema, minimisers and quantifiers."""

from __future__ import annotations

from stabproof.documents.formulas.nodes import HIDDEN, UNNAMED, Node, conjunction, family_of, free_symbols, mentions
from stabproof.documents.notation import matrices, sets
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.names import name_text
from stabproof.documents.notation.reader import Driver, Misfit, Row, Scope, Value, column, finite
from stabproof.documents.notation.shapes import NUMBER, SET, VECTOR, form_of
from stabproof.documents.notation.sorts import conjuncts, trees_of
from stabproof.documents.notation.symbols import SORTS, spelt
from stabproof.terms import build
from stabproof.terms.build import ONE, OO, ZERO, all_of, forall, implies, ite, ranged
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, VEC, Sort, function, is_number, space
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary.sets import product_over, sum_over

_ARGMIN = "argmin(①, ②)"


def bind(scope: Scope, name: Node, sort: Sort) -> tuple[Term, Scope]:
    variable = scope.fresh(node_text(name) or "x", sort)
    return variable, scope.binding(name.text, variable)


def between(driver: Driver, node: Node, scope: Scope) -> Value:
    """A sum or a product with limits."""
    index, inner = bind(scope, node.args[0], INT)
    limits = [driver.number(limit, scope) for limit in node.args[2:]]
    for name in (part for limit in node.args[2:] for part in free_symbols(limit) if scope.get(part.text) is None):
        values = driver.step.values_of(name) if "integer" not in driver.setting.words(family_of(name)) else []
        if any(_is_unrounded(value) and contents(value).free <= driver.step.own.free for value in values):
            driver.require(f"{node_text(name)} is an integer, though it is not rounded", "guess")
    return accumulated(driver, node.op, driver.value(node.args[1], inner), index, limits)


def _is_unrounded(value: Node) -> bool:
    if value.op in ("add", "neg", "mul"):
        return any(map(_is_unrounded, value.args))
    is_a_root = value.op == "pow" and value.args[1].op == "div"
    is_a_ratio = value.op == "div" and any(map(_is_unrounded, value.args))
    return is_a_root or is_a_ratio or (value.op == "fn" and value.text in ("log", "sqrt", "exp"))


def accumulated(driver: Driver, op: str, value: Value, index: Term, limits: list[Term]) -> Value:
    body = finite(column(value))
    is_finite = limits[1] != OO
    if is_finite:
        limits = list(map(finite, limits))
    if is_number(body.sort) and (op == "sum" or is_finite):
        return ranged(op, body, index, *limits)
    if op == "sum" and is_finite and body.sort in (VEC, MAT):
        term = ranged(op, body, index, *limits)
    else:
        name = ("∑" if op == "sum" else "∏") + "_②^③ ①"
        term = driver.applied(name, [lam(index, body), *limits], REAL if body.sort == INT else body.sort, opaque=True)
    return Row(term) if isinstance(value, Row) else term


def over(driver: Driver, node: Node, scope: Scope) -> Value | None:
    """A sum or a product over the members of a set."""
    if node.text not in ("sum", "prod"):
        return None
    name, body, within = node.args
    is_of_pairs = sets.is_unnamed(within) and within.args[1].text != UNNAMED + name.text
    if is_of_pairs and _is_fixed(driver, node, scope):
        return driver.value(body, scope)
    index, inner = bind(scope, name, INT)
    limits, rest = _limits(driver, node, scope)
    if limits:
        value = driver.value(body, inner)
        term = finite(column(value))
        if rest:
            neutral = matrices.zero_like(ZERO, term) if node.text == "sum" else ONE
            term = ite(driver.formula(conjunction(rest), inner), term, neutral)
        return accumulated(driver, node.text, Row(term) if isinstance(value, Row) else term, index, limits)
    if sets.is_unnamed(within) and not is_of_pairs and (written := _written_elsewhere(driver, node)):
        return over(driver, node._replace(args=(name, body, written)), scope)
    if variable_sort(driver, node) != INT:
        return _listed(driver, node, scope)
    inside, value = driver.formula(within, inner), driver.value(body, inner)
    sets.note_finite(driver, within, index, inside, scope)
    term = finite(column(value))
    if node.text == "prod" and not is_number(term.sort):
        raise Misfit("the order of a product of matrices over a set is not known")
    term = (sum_over if node.text == "sum" else product_over)(index, inside, term)
    return Row(term) if isinstance(value, Row) else term


def _is_fixed(driver: Driver, pairs: Node, scope: Scope) -> bool:
    """Whether `\\sum_{i \\ne j}` is over i alone, at a j that is given."""
    name, setting = pairs.args[0], driver.step
    if scope.get(name.text) is not None:
        return True
    if name.text in setting.own.free:
        if mentions(pairs.args[1].args[1], name):
            driver.require(f"{node_text(name)} is fixed in its sum", "guess")
        return True
    is_given = name.text in setting.symbols and setting.symbols[name.text].introduced
    is_plain = mentions(pairs.args[1].args[1], name) and not is_given
    driver.require(f"{node_text(name)} runs too, and is not fixed", "standard" if is_plain else "guess")
    driver.doubt("its sum was read as one over pairs")
    return False


def _written_elsewhere(driver: Driver, node: Node) -> Node | None:
    """The one set through which the step's other sums run the same letter."""
    name = node.args[0]
    others = {other.args[2] for other in driver.step.own.nodes if other.op == "over" and other.args[0] == name}
    found = [
        within for within in others if within.op == "in" and within.args[1].op == "sym" and not within.args[1].args
    ]
    if len(others) != 2 or not found:
        return None
    said, is_a_part = f"{node_text(name)} runs through {node_text(found[0].args[1])}", bool(_ends(driver, node))
    return found[0] if driver.grants(said, "guess" if is_a_part else "standard") else None


def _ends(driver: Driver, binder: Node) -> set[str]:
    """The letters up to which the hypotheses let the indices of its symbols run."""
    own, found = _indexed_by(binder), set[str]()
    for fact in (held.fact for held in driver.step.facts if held.fact.origin == "hypothesis"):
        body = Node("all", tuple(trees_of(fact)))
        listed = (part.args[0] for part in contents(body).nodes if part.op == "forall")
        indices = [name for name in (*fact.variables, *listed) if own & _indexed_by(Node("forall", (name, body)))]
        bounds = (part for part in contents(body).nodes if part.op == "rel" and part.text in ("<", "<="))
        found.update(*(contents(bound.args[1]).free for bound in bounds if bound.args[0] in indices))
    return found


def _limits(driver: Driver, node: Node, scope: Scope) -> tuple[list[Term], list[Node]]:
    """The limits of a range of integers that holds the variable, and its other conditions."""
    name, _, within = node.args
    parts = conjuncts(within)
    if len(parts) >= 3 and parts[0] == Node("is", (name,), "integer"):
        low, high = parts[1].args, parts[2].args
        if parts[1].text == parts[2].text == "<=" and low[1] == name == high[0]:
            return [driver.number(low[0], scope), driver.number(high[1], scope)], parts[3:]
    if sets.is_unnamed(parts[0]) and (limits := _customary(driver, node, scope)):
        return limits, parts[1:]
    if sets.is_unnamed(parts[0]) and len(parts) == 2 and parts[1].op == "rel" and parts[1].args[0] == name:
        return _half_written(driver, node, parts[1], scope), []
    return [], parts


def _half_written(driver: Driver, node: Node, bound: Node, scope: Scope) -> list[Term]:
    """The limits for `j < T` or `j > T`. The other end is the same throughout the step."""
    if bound.text not in ("<", "<=", ">", ">=") or bound.args[0] in contents(bound.args[1]).nodes:
        return []
    end = driver.argument(bound.args[1], scope)
    own = (part for part in contents(node.args[1]).nodes if part.op in ("sym", "call") and node.args[0] in part.args)
    starts = {start for part in own for start in driver.setting.habits.starts.get(form_of(part)[0], ())}
    if end.sort != INT or not driver.generous:
        return []
    is_endless = not driver.step.own.free.isdisjoint(driver.setting.habits.endless)
    moving = (part for part in contents(node.args[1]).nodes if part.op in ("sym", "call") and part.args)
    if ">" in bound.text and (is_endless or not any(mentions(part, node.args[0]) for part in moving)):
        other = OO
        driver.require("a sum with no upper limit is a series")
    elif "<" in bound.text and len(starts) == 1:
        other = driver.number(starts.pop(), scope)
        driver.require(f"its sums start at {other.data}, as the paper's others do")
    else:
        other = driver.applied("first" if "<" in bound.text else "last", [], INT, opaque=True)
        driver.require("the limits that its sums leave out are the same")
    return {"<": [other, end - 1], "<=": [other, end], ">": [end + 1, other], ">=": [end, other]}[bound.text]


def _customary(driver: Driver, node: Node, scope: Scope) -> list[Term]:
    """A range that goes without saying: that of a vector's coordinates, or of the other sums of the same symbols."""
    name, own = node.args[0], _indexed_by(node)
    for part in contents(node.args[1]).nodes:
        if part.op == "sym" and part.args[-1:] == (name,) and driver.shapes.of(part) <= NUMBER:
            whole = part._replace(args=part.args[:-1])
            if family_of(whole) in driver.setting.symbols and driver.shapes.of(whole) == VECTOR:
                if driver.grants(f"{name_text(name.text)} runs through the coordinates of {node_text(whole)}"):
                    return [ONE, matrices.size_of(driver, driver.sizes.of(whole)[0], scope)]
    others = (other for other in driver.step.own.nodes if other.op in ("sum", "prod"))
    found = {other.args[2:] for other in others if own & _indexed_by(other)}
    if len(found) == 1 and all(contents(limit).free <= driver.step.own.free for limit in next(iter(found))):
        low, high = found.pop()
        # A sum with a bound of its own may reach past the others: `j < m` beside `s < j < m`, or beside `j = 1..s`.
        bounds = {part.text[0] for part in conjuncts(node.args[2]) if part.op == "rel" and part.args[0] == name}
        if "<" in bounds or (">" in bounds and node_text(low) not in ("0", "1")):
            return []
        said, ends = f"{name_text(name.text)} runs from {node_text(low)} to {node_text(high)}", _ends(driver, node)
        if driver.grants(said, "guess" if ends and ends.isdisjoint(contents(high).free) else "standard"):
            driver.doubt(f"the range of {name_text(name.text)} is not written")
            return [driver.number(low, scope), driver.number(high, scope)]
    return []


def _indexed_by(binder: Node) -> set[tuple[str, int]]:
    symbols = (part for part in contents(binder.args[1]).nodes if part.op == "sym")
    return {(part.text, at) for part in symbols for at, index in enumerate(part.args) if index == binder.args[0]}


def _listed(driver: Driver, node: Node, scope: Scope) -> Value:
    """The members of an opaque set, numbered from 1 to its size."""
    name, body, within = node.args
    members = within.args[1] if within.op == "in" and within.args[0] == name else Node("builder", (name, within))
    index = scope.dummy("k", INT)
    label, given = spelt(driver, Node("entry", (members, Node("num", (), "⑳"))), scope)
    label = label.replace("⑳", "①②③④⑤⑥⑦⑧⑨⑩"[min(len(given), 9)])
    member = driver.applied(label, [*given, index], variable_sort(driver, node), opaque=True, whole=len(given) + 1)
    value = driver.value(body, scope.binding(name.text, member))
    return accumulated(driver, node.text, value, index, [ONE, sets.count(driver, members, scope)])


def variable_sort(driver: Driver, binder: Node) -> Sort:
    name, within = binder.args[0], binder.args[-1]
    if name.text.startswith(HIDDEN):
        return space(node_text(name) or "Choice")
    parts = conjuncts(within)
    if Node("is", (name,), "integer") in parts:
        return INT
    shape = driver.shapes.of(name)
    if shape > NUMBER:
        return function(sets.sort_of_members(driver.step, name), BOOL) if shape == SET else SORTS[shape]
    memberships = [part for part in parts if part.op == "in" and part.args[0] == name]
    if any(sets.sort_of_members(driver.step, part.args[1]) == INT for part in memberships):
        return INT
    if Node("is", (name,), "real") in parts:
        return REAL
    if name.text in driver.setting.whole_in(binder.args[1]) or (binder.op == "over" and not memberships):
        return INT
    if name in driver.setting.coordinates_in(binder.args[1]):
        return INT
    habits, body = driver.setting.habits, contents(binder.args[1])
    ends = frozenset[str]().union(*(contents(part).free for part in parts if part.op == "rel")) - {name.text}
    limits = [side.text for part in parts if part.op == "rel" for side in part.args if side != name]
    is_counted = len(limits) == 2 and all(map(str.isdigit, limits)) and limits != ["0", "1"]
    is_a_place = (name.text in ("i", "j") and name.text not in body.operands) or (
        is_counted and name.text in habits.counters
    )
    return (
        INT if is_a_place or (name.text in habits.counters and not ends.isdisjoint(habits.counters | {"T"})) else REAL
    )


def _condition(driver: Driver, binder: Node, variable: Term, inner: Scope) -> Term:
    """A variable whose range is not written has some set of its own, unless custom gives it one."""
    within = binder.args[2]
    if sets.is_unnamed(within) and variable.sort == INT:
        outer = inner._replace(bound=tuple(pair for pair in inner.bound if pair[1] != variable))
        if limits := _customary(driver, binder, outer):
            return all_of(limits[0] <= variable, variable <= limits[1])
    return driver.formula(within, inner)


def objective_of(driver: Driver, node: Node, scope: Scope) -> tuple[Term, Term]:
    """The body and the range of an extremum, as functions."""
    variable, inner = bind(scope, node.args[0], variable_sort(driver, node))
    within = _condition(driver, node, variable, inner)
    return lam(variable, driver.number(node.args[1], inner)), lam(variable, within)


def extremum(driver: Driver, node: Node, scope: Scope) -> Term:
    functions = objective_of(driver, node, scope)
    if node.op == "argmin":  # which of several minimisers it is, nobody says
        return driver.applied(_ARGMIN, functions, functions[0].sort.parts[0], opaque=True)
    bound = make(node.op, *functions, hint=node.text)
    return finite(bound) if node.text in ("max", "min") or scope.averaged else bound


def bounding(driver: Driver, name: Term, node: Node, scope: Scope) -> Term:
    """That what is at most an infimum is at most each value in its range, and likewise for a supremum."""
    objective, within = objective_of(driver, node, scope)
    point = fresh(objective.hint or "z", objective.sort.parts[0], [name, objective, within])
    bound = name <= objective(point) if node.op == "inf" else objective(point) <= name
    is_free = sets.is_unnamed(node.args[2]) and point.sort == VEC and "constraints" not in driver.conventions
    is_free = is_free and driver.grants(f"{node_text(node)} is over all vectors")
    return forall(point, bound if is_free else implies(within(point), bound))


def is_argmin(term: Term) -> bool:
    return term.op == "apply" and term.args[0].op == "apply" and term.args[0].args[0].data == _ARGMIN


def optimality(best: Term, objective: Term, within: Term) -> Term:
    other = fresh(objective.hint or "z", objective.sort.parts[0], [best, objective, within])
    return all_of(within(best), forall(other, implies(within(other), objective(best) <= objective(other))))


def quantified(driver: Driver, node: Node, scope: Scope) -> Term:
    variable, inner = bind(scope, node.args[0], variable_sort(driver, node))
    body, within = driver.formula(node.args[1], inner), _condition(driver, node, variable, inner)
    if node.op == "exists":
        return build.exists(variable, all_of(within, body))
    return forall(variable, implies(within, body))
