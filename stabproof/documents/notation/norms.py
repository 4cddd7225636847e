"""Norms of vectors and matrices, and bars: an absolute value, a length, a determinant or the size of a set."""

from __future__ import annotations

import re

from stabproof.documents.formulas.nodes import SUBSCRIPTED, Node, family_of, free_symbols, number, stem_of, symbol
from stabproof.documents.notation import divergences, library, sets
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.names import APART, HOLES
from stabproof.documents.notation.reader import Driver, Misfit, Scope, column, finite
from stabproof.documents.notation.shapes import MATRIX, MATRIX_NORMS, NUMBER, SET, UNKNOWN, VECTOR, form_of
from stabproof.documents.notation.sorts import conjuncts
from stabproof.documents.notation.symbols import spelt
from stabproof.documents.notation.words import FUNCTIONS, is_capital, meaning_of
from stabproof.documents.prose import called
from stabproof.terms import build
from stabproof.terms.build import ORIGIN, eq, forall
from stabproof.terms.sorts import INT, MAT, REAL, VEC, function, is_number
from stabproof.terms.tree import Term, lam, make, var
from stabproof.vocabulary import matrices, norms
from stabproof.vocabulary.sets import indicator

_DETERMINANTS = ("Sigma", "Lambda", "Omega", "Gamma")
_FROBENIUS = frozenset(text for text in MATRIX_NORMS if text[0] in "Ff")
_SPACES = re.compile(r"(L|l|ell|ℓ)[_^]\{?[13-9p∞]|C ?[\[(]")
_OF_FUNCTIONS = re.compile(r"L[_^]|L\(.*\)\^|C ?[\[(]|C\^")
_NORMED = re.compile(r"(L|H)\^\{([1-9]|\\infty)\}|[A-Z]_(cal|bb|scr)$")
_FLAT = "space input output parameter feature data sample instance state action decision search weight ambient vector"
_FLAT += " real linear finite dimensional same"
_PROJECTION = "projection projector operator map mapping euclidean orthogonal metric standard usual nearest point onto"
_CONVEX = "set subset domain feasible constraint decision action parameter space region closed compact bounded nonempty"


def bars(driver: Driver, node: Node, scope: Scope) -> Term:
    (inside,) = node.args
    if driver.shapes.of(inside) == SET:
        return sets.size(driver, inside, scope)
    term = column(driver.value(inside, scope))
    if term.sort == VEC:
        driver.require("the bars round a vector are its Euclidean norm")
        vectors = (part for part in contents(inside).nodes if driver.shapes.of(part) == VECTOR)
        if not any(driver.setting.is_said(form_of(part)) or "_bold" in part.text for part in vectors):
            if not driver.tolerant:
                raise Misfit("bars stand round what may be no vector")
            driver.doubt("the bars round a vector were read as its Euclidean norm")
        return build.norm(term)
    if not is_number(term.sort):
        return driver.applied("|①|", [term], REAL, opaque=True)
    parts = inside.args if inside.op == "add" else (inside,)
    if all(is_capital(part) and part.op == "sym" and not driver.setting.is_said(form_of(part)) for part in parts):
        if any(stem_of(part.text) in _DETERMINANTS for part in parts):
            driver.require(f"|{node_text(inside)}| is an absolute value, and no determinant", "guess")
        if len(parts) == 1 and not driver.setting.solved(inside.text).is_random and not inside.args:
            driver.doubt(f"|{node_text(inside)}| was read as an absolute value")
    _check_real(driver, inside)
    return build.absolute(term)


def _check_real(driver: Driver, inside: Node) -> None:
    """`|z|^2 = z^2` is false of a complex z, and no order in an equation tells that z is real."""
    head = inside.args[0] if inside.op == "call" else inside
    if head.op != "sym" or driver.setting.is_said(form_of(inside)):
        return
    if called.may_be_no_number(driver.setting.called(family_of(head))) and driver.step.goal.text == "=":
        nodes = driver.step.own.nodes
        if nodes.count(inside) > nodes.count(Node("abs", (inside,))):
            driver.require(f"{node_text(head)} is real", "guess")


def norm(driver: Driver, node: Node, scope: Scope) -> Term:
    if (distance := divergences.distance(driver, node, scope)) is not None:
        return distance
    inside = node.args[0]
    if not scope.averaged and (moment := _as_a_moment(driver, node)) is not None:
        return driver.number(moment, scope)
    term = finite(column(driver.value(inside, scope)))
    term = ORIGIN if inside.text == "0" else term
    if is_number(term.sort):
        if inside.op in ("sym", "call") and not driver.setting.is_said(form_of(inside)) and not driver.tolerant:
            raise Misfit("a norm is taken of a number")
        if not node.text and (inside.op != "sym" or driver.setting.is_said(form_of(inside))) and not driver.tolerant:
            return _of_a_number(driver, inside, term)
        return _unknown(driver, node, term, scope)
    found = {VEC: _of_a_vector, MAT: _of_a_matrix}.get(term.sort, _nothing)(driver, node, term, scope)
    return _unknown(driver, node, term, scope) if found is None else found


def _exponent(driver: Driver, node: Node) -> Node | None:
    """The p of a p-norm, if it is finite."""
    kind = node.args[1] if node.args[1:] else None
    if kind is None or node.text.endswith("*") or node.text == "0" or driver.shapes.of(kind) not in (NUMBER, UNKNOWN):
        return None
    is_exponent = kind.op in ("num", "div") or (kind.op == "sym" and not kind.args and kind.text in ("p", "q"))
    return kind if is_exponent or _is_an_exponent(driver, kind) else None


def _is_an_exponent(driver: Driver, letter: Node) -> bool:
    """Whether it stands in a chain such as `1 <= r < s < ∞`, and is no index."""
    if letter.op != "sym" or letter.args or letter.text in driver.setting.habits.counters:
        return False
    facts = (fact.says for fact, standing, *_ in driver.step.facts if standing != "guess")
    pairs = {says.args for says in facts if isinstance(says, Node) and says.op == "rel" and says.text in ("<", "<=")}
    near = {letter}.union(*(pair for pair in pairs if letter in pair))
    return any((number(1), each) in pairs for each in near) and any(a in near and b.text == "oo" for a, b in pairs)


def _as_a_moment(driver: Driver, node: Node) -> Node | None:
    """The p-norm of a random number is the p-th root of its p-th moment."""
    inside = node.args[0]
    if (exponent := _exponent(driver, node)) is None or driver.shapes.of(inside) != NUMBER:
        return None
    leaves = [part for part in free_symbols(inside) if _is_random(driver, part)]
    if not leaves or not all(is_capital(part) and not _is_shown_as_a_vector(driver, part) for part in leaves):
        return None
    if not driver.grants("the p-norm of a random variable is the root of its p-th moment"):
        return None
    mean = Node("expect", (Node("pow", (Node("abs", (inside,)), exponent)),))
    return Node("pow", (mean, Node("div", (number(1), exponent))))


def _is_random(driver: Driver, node: Node) -> bool:
    return driver.setting.solved(family_of(node)).is_random or family_of(node) in driver.setting.habits.random


def _is_shown_as_a_vector(driver: Driver, node: Node) -> bool:
    is_said = driver.setting.said(form_of(node)) == VECTOR or "_bold" in node.text
    return is_said or called.says(driver.setting.called(family_of(node)), "vectors?")


def _is_a_function(driver: Driver, node: Node) -> bool:
    """Whether a letter that stands as a vector is a function, whose p-norms may be under any measure."""
    setting, family = driver.setting, family_of(node)
    sets = map(node_text, setting.solved(family).sets)
    is_called = setting.solved(family).shapes.get(form_of(node)[1] + "()") == NUMBER
    is_called = is_called or (family in setting.habits.heads and stem_of(family) in FUNCTIONS)
    return is_called or "function" in setting.words(family) or any(_OF_FUNCTIONS.match(each) for each in sets)


def _lp(driver: Driver, node: Node, vector: Term, exponent: Term, scope: Scope) -> Term:
    """Those of a vector fall as p grows. Those of a random variable rise, and those of a function need do neither."""
    if node.text == "2":
        return norms.lp_norm(vector, exponent)
    nodes = contents(node.args[0]).nodes
    letters = [part for part in free_symbols(node.args[0]) if driver.shapes.of(part) == VECTOR]
    letters = [part for part in letters if not any(each.op == "call" and each.args[0] == part for each in nodes)]
    letters = [part for part in letters if not _is_shown_as_a_vector(driver, part)]
    if any(_is_a_function(driver, part) for part in letters):
        length = _unknown(driver, node, vector, scope)
        if node.text in (r"\infty", *"13456789"):
            driver.axiom(norms.is_norm(length.args[0]), scope)
        return length
    for part in letters:
        if is_capital(part) and not scope.averaged and _is_random(driver, part):
            driver.require(f"{node_text(part)} is a vector, and its norm is no moment", "guess")
            driver.doubt(f"the norm of {node_text(part)} may be a moment")
    return norms.lp_norm(vector, exponent)


def _of_a_number(driver: Driver, inside: Node, term: Term) -> Term:
    leaves = [part for part in (inside.args if inside.op == "add" else (inside,)) if part.op != "num"]
    plain = [part.args[0] if part.op == "neg" else part for part in leaves]
    if not all(driver.setting.is_said(form_of(part)) for part in plain):
        raise Misfit("a norm is taken of a number")
    return build.absolute(term)


def _nothing(driver: Driver, node: Node, term: Term, scope: Scope) -> None:
    return None


def _of_a_vector(driver: Driver, node: Node, vector: Term, scope: Scope) -> Term | None:
    kind = node.args[1] if node.args[1:] else None
    if not node.text:
        length = _bare(driver, scope)
        if length.op == "lam" and any(_is_in_another_space(driver, name) for name in contents(node).free):
            driver.require("the norm is Euclidean", "guess")
        return length(vector)
    if node.text == "*":
        own = _bare(driver, scope)
        is_euclidean = own.op == "lam" and own(vector) == build.norm(vector)
        return None if is_euclidean else norms.dual_norm(own, vector)
    if node.text == r"\infty":
        return _lp(driver, node, vector, build.OO, scope)
    letters = [part for part in free_symbols(node.args[0]) if driver.shapes.of(part) == VECTOR]
    if node.text == "0" and letters and all(_is_shown_as_a_vector(driver, part) for part in letters):
        return sparsity(vector, scope) if driver.grants("the 0-norm counts the entries that are not 0") else None
    is_a_weight = kind is not None and driver.shapes.of(kind) == MATRIX
    if not is_a_weight and (node.text in driver.setting.habits.hilbert or node.text.startswith("L^{2}")):
        if (root := _root(driver, Node("opaque", _letters(node.args[1:]), node.text), scope)) is not None:
            return build.norm(root @ vector)
    if kind is None or node.text.endswith("*") or node.text == "0":
        return None
    if driver.shapes.of(kind) == MATRIX:
        return matrices.weighted_norm(vector, driver.of_sort(kind, scope, MAT))
    if _exponent(driver, node) is not None:
        return _lp(driver, node, vector, finite(driver.number(kind, scope)), scope)
    return None


def sparsity(vector: Term, scope: Scope) -> Term:
    i = scope.dummy("i", INT)
    return build.ranged("sum", indicator(build.ne(matrices.coordinate(vector, i), 0)), i, 1, build.DIM)


def subscripted(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`\\langle x, y \\rangle_H`."""
    if node.text != SUBSCRIPTED:
        return None
    first, second, below = node.args
    shapes = driver.shapes.of(first), driver.shapes.of(second)
    if (shapes == (MATRIX, MATRIX) and below.text in _FROBENIUS) or (shapes == (VECTOR, VECTOR) and below.text == "2"):
        return driver.number(Node("inner", (first, second)), scope)
    if shapes != (VECTOR, VECTOR):
        return None
    left, right = (driver.of_sort(each, scope, VEC) for each in (first, second))
    if driver.shapes.of(symbol(below.text)) == MATRIX:
        return build.inner(left, driver.of_sort(symbol(below.text), scope, MAT) @ right)
    is_a_weight = any(is_capital(each) and "_cal" not in each.text and each.text != "L" for each in below.args)
    root = None if is_a_weight and driver.setting.sorts.has_matrices else _root(driver, below, scope)
    return None if root is None else build.inner(root @ left, root @ right)


def _letters(kinds: tuple[Node, ...]) -> tuple[Node, ...]:
    return tuple(dict.fromkeys(part for kind in kinds for part in free_symbols(kind)))


def _root(driver: Driver, below: Node, scope: Scope) -> Term | None:
    """Any inner product is the plain one of the images under some matrix. A pairing of two spaces is none."""
    if re.search(r"[,*']|times|cdot", re.sub(r"\(.*\)", "", below.text)) or below.text.isdigit():
        return None
    if not driver.grants(f"{node_text(below)} marks an inner product"):
        return None
    name, given = spelt(driver, below, scope)
    shown, mark, rest = name.partition(APART)
    return driver.applied(f"[{shown}]^{{1/2}}{mark}{rest}", given, MAT, opaque=True)


def _is_in_another_space(driver: Driver, family: str) -> bool:
    """As a member of `L^1`, of `C[0, 1]` or of a space that is called anything but a Hilbert space may be."""
    for within in driver.setting.solved(family).sets:
        names = driver.setting.called(family_of(within)) if within.op == "sym" else ()
        is_a_space = called.says(names, "space") and called.may_be_another(names, _FLAT)
        if _SPACES.match(node_text(within)) or (is_a_space and not called.says(names, "hilbert|euclidean|inner")):
            return True
    return False


def _bare(driver: Driver, scope: Scope) -> Term:
    """The norm that has no subscript, as a function."""
    vector = var("v", VEC)
    habits, own = driver.setting.habits, driver.setting.own
    if not ("other norm" in driver.conventions or habits.has_other_norms):
        return lam(vector, build.norm(vector))
    if "declared norm" not in driver.conventions and not own.has_duals:
        is_likely = habits.has_inner_products and (not habits.has_other_norms or own.has_inner_products)
        if driver.grants("the norm is Euclidean", "standard" if is_likely else "guess"):
            if not is_likely:
                driver.doubt("its norm may be another than Euclid's")
            return lam(vector, build.norm(vector))
    length = var("‖①‖", function(VEC, REAL))
    driver.obscure(length)
    driver.axiom(norms.is_norm(length), scope)
    driver.axiom(forall(vector, length(vector) >= 0), scope)
    return length


def _of_a_matrix(driver: Driver, node: Node, matrix: Term, scope: Scope) -> Term | None:
    if node.text in _FROBENIUS:
        return matrices.frobenius_norm(matrix)
    if node.text in ("*", "nuc"):
        return matrices.nuclear_norm(matrix)
    if not node.text and "frobenius" in driver.conventions:
        driver.doubt("the norm of a matrix was read as its Frobenius norm")
        return (
            matrices.frobenius_norm(matrix) if driver.grants("the norm of a matrix is Frobenius's", "guess") else None
        )
    if not node.text:
        if "other norm" in driver.conventions and not driver.grants("the norm of a matrix is its operator norm"):
            return None
        if not driver.setting.habits.has_frobenius_norms:
            driver.doubt("the norm of a matrix was read as its operator norm")
    return matrices.operator_norm(matrix) if node.text in ("", "2", "op", "o p") else None


def projection(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`\\Pi_K(x)`, with the set below it."""
    head = node.args[0]
    label = head.text.partition("_")[2]
    within = head.args[0] if len(head.args) == 1 else Node("sym", (), label) if label and not head.args else None
    if meaning_of(node) != "projection" or within is None or not is_capital(within) or len(node.args) != 2:
        return None
    if driver.shapes.of(node.args[1]) != VECTOR or driver.shapes.of(within) not in (SET, UNKNOWN):
        return None
    name = node_text(within)
    said = f"{node_text(head)} is the Euclidean projection onto {name}, which is closed and convex"
    is_other = called.may_be_another(driver.setting.called(family_of(head)), _PROJECTION)
    names = driver.setting.called(family_of(within))
    is_convex = called.says(names, "(?<!non )(?<!not )convex|ball|simplex|subspace|polytope|box|cube|half ?space")
    is_odd = called.may_be_another(names, _CONVEX) or not all(map(_looks_convex, driver.step.values_of(within)))
    is_other = is_other or (is_odd and not is_convex and "convex" not in driver.setting.words(family_of(within)))
    if not driver.grants(said, "guess" if is_other or "other projection" in driver.conventions else "standard"):
        return None
    members = sets.predicate(driver, within, VEC, scope)
    driver.axiom(library.definition("convex_set")(members), scope)
    return norms.projection(members, driver.of_sort(node.args[1], scope, VEC))


def _looks_convex(members: Node) -> bool:
    """An interval, a box, or a set that bounds norms from above and linear forms either way."""
    if members.op == "pow" or (members.op == "set" and members.text in ("cap", "times")):
        return all(map(_looks_convex, members.args[: 1 if members.op == "pow" else None]))
    if members.op != "builder":
        return members.op != "set" or members.text not in ("cup", "setminus", "listed", "range")
    variable, condition = members.args

    def moves(node: Node) -> bool:
        return any(part.text == variable.text for part in free_symbols(node))

    def is_affine(node: Node) -> bool:
        if node.op in ("mul", "inner") and sum(map(moves, node.args)) > 1:
            return False
        is_linear = node.op in ("add", "neg", "mul", "inner", "transpose", "sum", "over")
        return node.op == "sym" or not moves(node) or (is_linear and all(map(is_affine, node.args)))

    def is_convex(node: Node) -> bool:
        size = node.args[0] if node.op == "pow" and node.args[1] == number(2) else node
        return is_affine(size.args[0] if size.op in ("norm", "abs") and size.text != "0" else node)

    def holds(part: Node) -> bool:
        if part.op == "forall":
            return all(map(holds, conjuncts(part.args[1])))
        if part.op != "rel" or part.text not in ("<=", ">=", "="):
            return part.op == "is" and part.text != "integer"
        low, high = part.args[::-1] if part.text == ">=" else part.args
        return (is_affine if part.text == "=" else is_convex)(low) and is_affine(high)

    return all(map(holds, conjuncts(condition)))


def angle(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """The angle between two vectors, of which the cosine is known."""
    if meaning_of(node) != "angle" or [driver.shapes.of(each) for each in node.args[1:]] != [VECTOR] * 2:
        return None
    first, second = (driver.of_sort(each, scope, VEC) for each in node.args[1:])
    value = driver.applied("∠(①, ②)", [first, second], REAL, opaque=True)
    driver.axiom(eq(make("cos", value), build.inner(first, second) / (build.norm(first) * build.norm(second))), scope)
    return value


def _unknown(driver: Driver, node: Node, term: Term, scope: Scope) -> Term:
    """Whatever it is, it is not negative."""
    blank = node._replace(args=(Node("num", (), HOLES[-1]), *node.args[1:]))
    name, given = spelt(driver, blank, scope)
    if not is_number(term.sort) or not node.text:
        value = driver.applied(name.replace(HOLES[-1], HOLES[len(given)]), [*given, term], REAL, opaque=True)
        if (
            term.sort == VEC
            and _NORMED.match(node.text)
            and driver.grants(f"{node_text(blank).replace(HOLES[-1], '·')} is a norm")
        ):
            driver.axiom(norms.is_norm(value.args[0]), scope)
    else:  # the norm of a function or of a random variable is no function of one of its values
        name, given = spelt(driver, node, scope)
        value = driver.applied(name, given, REAL, opaque=True)
    driver.axiom(value >= 0, scope)
    return value
