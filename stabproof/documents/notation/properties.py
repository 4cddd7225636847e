"""What words say of symbols, as "f is L-smooth" does, in the terms of the library."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import HOLE, PLACEHOLDER, Node, family_of, number, relation, symbol
from stabproof.documents.model.facts import Given, Property
from stabproof.documents.notation import library, matrices, norms, optima, sets, weights
from stabproof.documents.notation.calculus import function_of, slope_of
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.reader import Driver, Scope, column, finite
from stabproof.documents.notation.shapes import MATRIX, NUMBER, SET, VECTOR
from stabproof.documents.notation.symbols import SORTS, spelt, variable_at
from stabproof.documents.notation.words import OF_FUNCTIONS, is_information
from stabproof.errors import InputError, Place
from stabproof.syntax.claims import parse_given
from stabproof.terms import build
from stabproof.terms.build import TRUE, ZERO, absolute, all_of, any_of, eq, forall, implies, ne
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, VEC, SortError
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, lam, make, var
from stabproof.terms.vocabulary import DISTRIBUTION, OUTCOME, TOTAL_PROBABILITY
from stabproof.vocabulary import information, probability
from stabproof.vocabulary import matrices as arrays
from stabproof.vocabulary.sets import finite_set, set_of

# A sort, or a word that says nothing which a step could use or a witness could break.
_SORTS = frozenset(
    "real complex vector matrix function random set event operator algebra constant generic carried".split()
)
_LAWS = ("distribution", "probability vector", "positive density")
_Reader = Callable[[Driver, Property, Node, Scope], Term]


def said(driver: Driver, says: Property, scope: Scope) -> Term:
    """Words that have no meaning as a formula here are opaque, so they still meet the same words as a condition."""
    if says.word in _SORTS:
        return TRUE
    with suppress(Unreadable, SortError):
        if says.word in ("independent", "identically distributed"):
            return _jointly(driver, says, scope)
        if says.word in _READERS:
            return all_of(*(_READERS[says.word](driver, says, subject, scope) for subject in says.subjects))
    form = ", ".join(HOLE * len(says.subjects)) + f" is {f'{HOLE}-' * bool(says.constant)}{says.word}"
    name, given = spelt(
        driver, Node("form", (*says.subjects, *filter(None, [says.constant])), form), scope._replace(outcomes=())
    )
    return driver.applied(name, given, BOOL, opaque=True, whole=len(given))


def _constant(driver: Driver, says: Property, scope: Scope) -> Term:
    if says.constant is None:  # some number, of which nothing is known
        return driver.applied(f"the constant of “{says.word}”", [], REAL, says.subjects, opaque=True)
    return finite(driver.number(says.constant, scope))


def _of_a_function(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    if driver.shapes.of(subject) == SET and says.word == "convex":
        return library.definition("convex_set")(sets.predicate(driver, subject, VEC, scope))
    head = subject.args[0] if subject.op == "call" else subject
    is_slope = head.text.startswith("grad_")
    plain = head._replace(text=head.text.removeprefix("grad_"))
    calls = [part for tree in driver.step.trees for part in contents(tree).calls if _applies(part, plain)]
    is_a_section = subject.op == "call" and len(subject.args) > 2 and PLACEHOLDER in subject.args
    count, place = (len(subject.args), subject.args.index(PLACEHOLDER)) if is_a_section else (2, 1)
    has_slope = is_slope or says.word in ("smooth", "differentiable")  # which is taken in the first argument
    if head.op != "sym" or any(len(call.args) != count for call in calls) or (has_slope and place != 1):
        raise Unreadable("a function of several arguments is described")
    word = "smooth" if is_slope and says.word == "lipschitz" else says.word
    shapes = {driver.shapes.of(call.args[place]) for call in calls}
    values = {driver.shapes.of(call) for call in calls if call.args[0].text == plain.text}
    points = {driver.shapes.of(call.args[place]) for call in calls if PLACEHOLDER not in call.args}
    if word == "lipschitz" and points == values == {VECTOR} and not is_a_section:
        return _of_a_map(driver, says, plain, scope)
    if MATRIX in shapes or max(values, default=NUMBER) > NUMBER or (is_slope and word != "smooth"):
        raise Unreadable("a function between arrays is described")
    plain = subject._replace(args=(plain, *subject.args[1:])) if is_a_section else plain
    if VECTOR not in shapes and not any(call.args[0].text.startswith("grad_") for call in calls):
        return _of_a_curve(driver, says, function_of(driver, plain, REAL, scope), scope)
    if word in ("smooth", "lipschitz", "strongly convex"):
        _check_norm(driver)
    function, point = function_of(driver, plain, VEC, scope), scope.dummy("x", VEC)
    if word in ("smooth", "differentiable"):
        slope = function_of(driver, slope_of(plain), VEC, scope)
        smooth = library.definition("smooth")(slope, _constant(driver, says, scope)) if word == "smooth" else TRUE
        return all_of(library.definition("gradient")(function, slope), smooth)
    if word in ("convex", "concave"):
        return library.definition("convex")(function if word == "convex" else lam(point, -function(point)))
    if word in ("strongly convex", "lipschitz"):
        return library.definition(word.replace(" ", "_"))(function, _constant(driver, says, scope))
    if word == "bounded":
        return forall(point, absolute(function(point)) <= _constant(driver, says, scope))
    raise Unreadable(f"“{word}” has no meaning as a formula here")


def _check_norm(driver: Driver) -> None:
    if "other norm" in driver.conventions:
        is_another = driver.setting.own.has_duals or "declared norm" in driver.conventions
        driver.require("the norm is Euclidean", "guess" if is_another else "standard")


def _of_a_map(driver: Driver, says: Property, head: Node, scope: Scope) -> Term:
    """That a map between vectors is Lipschitz. A step that names a norm may not have the one that was meant."""
    _check_norm(driver)
    if "other norm" in driver.conventions and any(node.op == "norm" and node.text for node in driver.step.own.nodes):
        driver.require(f"{node_text(head)} is Lipschitz in the Euclidean norm", "guess")
    x, y = (scope.dummy(name, VEC) for name in "xy")
    first, second = (variable_at(driver, Node("call", (head, PLACEHOLDER)), scope, VEC, [point]) for point in (x, y))
    return forall([x, y], build.norm(first - second) <= _constant(driver, says, scope) * build.norm(x - y))


def bound_on_values(driver: Driver, says: Node, scope: Scope, is_unplaced: bool) -> Term | None:
    """`f \\ge m`, where the step only has f at some points, is said of all its values."""
    own = driver.setting.own
    heads = [side for side in says.args if side.op == "sym" and not side.args and side.text in own.heads]
    if says.op != "rel" or says.text not in ("<", "<=", ">", ">=") or len(heads) != 1:
        return None
    (head,), other = heads, says.args[says.args[0] == heads[0]]
    calls = [call for call in driver.step.own.calls if call.args[0] == head]
    forms = {(len(call.args), driver.shapes.of(call.args[1]), driver.shapes.of(call) <= NUMBER) for call in calls}
    if len(forms) != 1 or head.text in own.operands or not contents(other).free.isdisjoint(own.heads):
        return None
    count, shape, is_real = forms.pop()
    if count != 2 or shape > VECTOR or not is_real or driver.shapes.of(other) > NUMBER:
        return None
    said = f"{node_text(says)} is said of all the values of {node_text(head)}"
    if not driver.grants(said, "standard" if is_unplaced else "guess"):
        return None
    point = scope.dummy("x", SORTS.get(shape, REAL))
    value, bound = function_of(driver, head, point.sort, scope)(point), driver.number(other, scope)
    low, high = (value, bound) if (says.args[0] == head) == ("<" in says.text) else (bound, value)
    return forall(point, low <= high if "=" in says.text else low < high)


def _applies(node: Node, head: Node) -> bool:
    return node.op == "call" and family_of(node.args[0]).removeprefix("grad_") == family_of(head)


def _of_a_curve(driver: Driver, says: Property, f: Term, scope: Scope) -> Term:
    """The same words, of a function of one number."""
    (x, y, t), word = (scope.dummy(name, REAL) for name in "xyt"), says.word
    if word in ("increasing", "decreasing"):
        return forall([x, y], implies(x <= y, f(x) <= f(y) if word == "increasing" else f(x) >= f(y)))
    if word in ("convex", "concave"):
        return library.definition("convex_curve")(f if word == "convex" else lam(x, -f(x)))
    if word == "strongly convex":
        chord = (1 - t) * f(x) + t * f(y) - _constant(driver, says, scope) / 2 * t * (1 - t) * (y - x) ** 2
        return forall([x, y, t], implies(all_of(t >= 0, t <= 1), f(x + t * (y - x)) <= chord))
    if word == "lipschitz":
        return forall([x, y], absolute(f(x) - f(y)) <= _constant(driver, says, scope) * absolute(x - y))
    if word == "bounded":
        return forall(x, absolute(f(x)) <= _constant(driver, says, scope))
    if word == "differentiable":
        return forall(x, make("has_derivative", f, x, make("derivative", f, x)))
    raise Unreadable(f"“{word}” has no meaning as a formula here")


def _is_applied(driver: Driver, subject: Node) -> bool:
    nodes = (part for tree in driver.step.trees for part in contents(tree).calls)
    return subject.op == "call" or any(_applies(part, subject) for part in nodes)


def _monotone(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    if _is_applied(driver, subject) or len(subject.args) != 1 or subject.args[0].op != "sym":
        return _of_a_function(driver, says, subject, scope)
    first, second = (scope.dummy(name, INT) for name in "st")
    early, late = (driver.number(subject, scope.binding(subject.args[0].text, at)) for at in (first, second))
    ordered = early <= late if says.word == "increasing" else early >= late
    return forall([first, second], implies(all_of(first >= 1, first <= second), ordered))


def _bounded(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    if _is_applied(driver, subject):
        return _of_a_function(driver, says, subject, scope)
    value = driver.of_sort(subject, scope, REAL, INT, VEC)
    return (build.norm if value.sort == VEC else absolute)(value) <= _constant(driver, says, scope)


def _of_a_matrix(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    matrix = driver.of_sort(subject, scope, MAT)
    if says.word in ("symmetric", "positive semidefinite"):
        return arrays.symmetric(matrix) if says.word == "symmetric" else arrays.psd(matrix)
    size = matrices.size_of(driver, driver.sizes.of(subject)[1], scope)
    i, j = (scope.dummy(name, INT) for name in "ij")
    inside = all_of(i >= 1, i <= size, j >= 1, j <= size)
    if says.word == "stochastic":
        rows = eq(build.ranged("sum", arrays.entry(matrix, i, j), j, 1, size), 1)
        signs = forall([i, j], implies(inside, arrays.entry(matrix, i, j) >= 0))
        return all_of(signs, forall(i, implies(all_of(i >= 1, i <= size), rows)))
    return {
        "positive definite": arrays.pd(matrix, size),
        "invertible": ne(build.det(matrix, size), 0),
        "orthogonal": eq(build.transpose(matrix) @ matrix, build.identity(size)),
        "diagonal": forall([i, j], implies(all_of(inside, ne(i, j)), eq(arrays.entry(matrix, i, j), 0))),
    }[says.word]


def _random(driver: Driver, subject: Node, scope: Scope) -> Term:
    if not scope.outcomes:
        raise Unreadable("the step is about one outcome")
    driver.axiom(TOTAL_PROBABILITY, scope)
    return driver.argument(subject, scope)


def _of_a_value(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    if says.word == "integer":
        return build.is_integer(driver.argument(subject, scope))
    if says.word == "unit":
        return eq(build.norm(driver.of_sort(subject, scope, VEC)), 1)
    if says.word == "finite":
        is_set = driver.shapes.of(subject) > MATRIX and sets.sort_of_members(driver.step, subject) == INT
        return finite_set(sets.predicate(driver, subject, INT, scope)) if is_set else TRUE
    if says.word == "nonempty":
        member = scope.dummy("k", sets.sort_of_members(driver.step, subject))
        return build.exists(member, sets.holds(driver, subject, member, scope))
    if says.word in _LAWS:
        return _distribution(driver, subject, says.word == "positive density", scope)
    if says.word == "rademacher" and not scope.outcomes:
        return any_of(*(eq(driver.argument(subject, scope), sign) for sign in (1, -1)))
    value = _random(driver, subject, scope)
    if says.word == "subgaussian":
        driver.require("in “σ-sub-Gaussian” and in “σ²-sub-Gaussian” the variance proxy is σ²")
        scale = scope.dummy("lambda", REAL)
        is_squared = says.constant is not None and says.constant.op == "pow"
        bound = build.exp(scale**2 * _constant(driver, says, scope) ** (1 if is_squared else 2) / 2)
        return forall(scale, probability.expectation(build.exp(scale * (value - _mean(value)))) <= bound)
    if says.word == "standard normal":
        return probability.has_density(driver.of_sort(subject, scope, REAL), information.gaussian(0, 1))
    if says.word == "measurable":
        return probability.measurable(value, driver.argument(says.constant, scope)) if says.constant else TRUE
    centred = eq(probability.expectation(value), matrices.zero_like(ZERO, value))
    return centred if says.word == "centred" else all_of(any_of(eq(value, 1), eq(value, -1)), centred)


def _mean(value: Term) -> Term:
    return finite(probability.expectation(value))


def _distribution(driver: Driver, subject: Node, is_positive: bool, scope: Scope) -> Term:
    if support := weights.support_of(driver, subject):
        return driver.formula(weights.is_distribution(support, subject, ">" if is_positive else ">="), scope)
    value = driver.argument(subject, scope)
    if value.sort.kind == "function":
        return (DISTRIBUTION if is_positive else information.density)(value)
    if value.sort != VEC:
        raise Unreadable("the set on which a distribution lies is not known")
    i, size = scope.dummy("i", INT), matrices.size_of(driver, driver.sizes.of(subject)[0], scope)
    weight = arrays.coordinate(value, i)
    return all_of(
        forall(i, implies(all_of(i >= 1, i <= size), weight > 0 if is_positive else weight >= 0)),
        eq(build.ranged("sum", weight, i, 1, size), 1),
    )


def _even(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    """Of the uniform distribution, by its weights."""
    if (support := weights.support_of(driver, subject)) is None:
        raise Unreadable("the set on which a distribution lies is not known")
    share = Node("div", (number(1), support.sum_of(number(1))))
    return driver.formula(support.everywhere(relation(support.at(subject), "=", share)), scope)


def _of_its_zeros(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    """That a vector is sparse, or is supported on a set of places."""
    vector, i = driver.of_sort(subject, scope, VEC), scope.dummy("i", INT)
    if says.constant is None or (says.word == "supported" and not matrices.is_of_places(driver, says.constant)):
        raise Unreadable("it is not said where its zeros are")
    if says.word == "sparse":
        return norms.sparsity(vector, scope) <= _constant(driver, says, scope)
    outside = all_of(i >= 1, i <= build.DIM, build.negation(sets.holds(driver, says.constant, i, scope)))
    return forall(i, implies(outside, eq(arrays.coordinate(vector, i), 0)))


def _by_its_index(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    """That `e_i` is the standard basis, or `F_t` a filtration."""
    if subject.op != "sym" or len(subject.args) != 1:
        raise Unreadable("it is not said which index is meant")
    if says.word == "basis":
        return eq(driver.of_sort(subject, scope, VEC), build.basis(driver.of_sort(subject.args[0], scope, INT)))
    index = scope.dummy("i", INT)
    member = _random(driver, subject._replace(args=(symbol("ι"),)), scope.binding("ι", index))
    return probability.filtration(probability.family_of(index, member))


def _independent_of(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    lists = says.constant.args if says.constant else ()
    others = (probability.together(*(_random(driver, each, scope) for each in listed.args)) for listed in lists)
    parts = [_random(driver, subject, scope), *others]
    if any(map(is_information, driver.step.own.averages)) and driver.grants("its random variables are discrete"):
        driver.axiom(all_of(*map(information.discrete, parts)), scope)
    return probability.independent(*parts)


def _valued(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    """What `f : X \\to [0, 1]` says of f, for the kinds of arguments at which the step takes it."""
    calls = (call for call in driver.step.own.calls if family_of(call.args[0]) == family_of(subject))
    parts = []
    for call in {(call.text, *map(driver.shapes.of, call.args[1:])): call for call in calls}.values():
        shapes = [driver.shapes.of(arg) for arg in call.args[1:]]
        if says.constant is None or driver.shapes.of(call) > NUMBER or max(shapes) > MATRIX:
            raise Unreadable("a function between other things than numbers and arrays is described")
        points = [scope.dummy(f"x{at}", SORTS.get(shape, REAL)) for at, shape in enumerate(shapes)]
        value = variable_at(driver, call._replace(args=(subject, *call.args[1:])), scope, REAL, points)
        parts.append(forall(points, sets.holds(driver, says.constant, value, scope)))
    return all_of(*parts)


def _diameter(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    if sets.sort_of_members(driver.step, subject) != VEC or "other norm" in driver.conventions:
        raise Unreadable("it is not said in which norm a diameter is taken")
    x, y = (scope.dummy(name, VEC) for name in "xy")
    members = all_of(*(sets.holds(driver, subject, each, scope) for each in (x, y)))
    return forall([x, y], implies(members, build.norm(x - y) <= _constant(driver, says, scope)))


def _jointly(driver: Driver, says: Property, scope: Scope) -> Term:
    """Of several symbols, or of the members of a family. `X_1, …, X_n` comes as its two ends."""
    first, last = says.subjects[0], says.subjects[-1]
    is_family = bool(first.args) and first.op == "sym" and len({family_of(each) for each in says.subjects}) == 1
    if not is_family or says.constant:
        values = [_random(driver, subject, scope) for subject in says.subjects]
        if says.word != "independent":
            return all_of(*(probability.same_law(values[0], other) for other in values[1:]))
        return all_of(
            *(probability.independent(values[at], probability.together(*values[:at])) for at in range(1, len(values)))
        )
    if len(first.args) != 1:
        raise Unreadable("it is not said over which index they are alike or independent")
    index = scope.dummy("i", INT)
    member = _random(driver, first._replace(args=(symbol("ι"),)), scope.binding("ι", index))
    ends = _ends(driver, first, last)
    low, high = (
        term if term.sort == INT else build.floor(term) for term in (driver.argument(end, scope) for end in ends)
    )
    if says.word == "independent":
        return probability.mutually_independent(index, member, low, high)
    alike = probability.same_law(member, lam(index, member)(low))
    return forall(index, implies(all_of(low <= index, index <= high), alike))


def _ends(driver: Driver, first: Node, last: Node) -> tuple[Node, Node]:
    if first != last:
        return first.args[0], last.args[0]
    for node in driver.step.own.nodes:  # the family as a whole, so those of its members that the step adds up
        if node.op in ("sum", "prod") and first._replace(args=node.args[:1]) in contents(node.args[1]).nodes:
            if all(contents(limit).free <= driver.step.own.free for limit in node.args[2:]):
                return node.args[2], node.args[3]
    raise Unreadable("it is not said which members of the family are meant")


_READERS: dict[str, _Reader] = {
    **dict.fromkeys(OF_FUNCTIONS, _of_a_function),
    **dict.fromkeys(("increasing", "decreasing"), _monotone),
    "bounded": _bounded,
    "independent of": _independent_of,
    "valued": _valued,
    "even": _even,
    **dict.fromkeys(("basis", "filtration"), _by_its_index),
    **dict.fromkeys(("sparse", "supported"), _of_its_zeros),
    "minimiser": optima.minimiser,
    "diameter": _diameter,
    **dict.fromkeys(("symmetric", "positive semidefinite", "positive definite", "invertible"), _of_a_matrix),
    **dict.fromkeys(("orthogonal", "diagonal", "stochastic"), _of_a_matrix),
    **dict.fromkeys(("integer", "unit", "finite", "nonempty", *_LAWS), _of_a_value),
    **dict.fromkeys(("centred", "rademacher", "measurable", "subgaussian", "standard normal"), _of_a_value),
}


def directed(driver: Driver, given: Given, place: Place, scope: Scope) -> Term:
    """A `% stabproof: given`, with the paper's symbols for its names."""
    values: dict[Term, Term] = {}
    for name, node in given.names:
        if f"{name}(" in given.text.replace(" (", "(") and node.op == "sym":
            value = _as_function(driver, node, scope)
        else:
            value = column(driver.value(node, scope))
        value = set_of(OUTCOME, value) if OUTCOME in value.free else value
        values[var(name, value.sort)] = value
    try:
        setting = parse_given([given.text], [place], variables=values)
    except InputError as error:
        raise Unreadable(error.message) from error
    formula = substitute(all_of(*setting.hypotheses), values)
    if scope.outcomes:
        driver.axiom(TOTAL_PROBABILITY, scope)
    return formula


def _as_function(driver: Driver, head: Node, scope: Scope) -> Term:
    calls = (part for tree in driver.step.trees for part in contents(tree).calls if _applies(part, head))
    is_of_vectors = any(driver.shapes.of(call.args[1]) == VECTOR for call in calls)
    return function_of(driver, head, VEC if is_of_vectors else REAL, scope)
