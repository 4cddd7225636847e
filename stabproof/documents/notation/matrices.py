"""Products, transposes and powers of arrays, their entries, and the functions of a matrix."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, symbol
from stabproof.documents.notation import sets
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.reader import Driver, Misfit, Row, Scope, Value, column, finite
from stabproof.documents.notation.shapes import ARRAYS, MATRIX, NUMBER, SET, VECTOR, form_of
from stabproof.documents.notation.sizes import Size, name_of_size
from stabproof.documents.notation.words import is_identity, meaning_of
from stabproof.terms import build
from stabproof.terms.build import DIM, IDENTITY, ORIGIN, TRUE, ZERO, ZERO_MATRIX, all_of, eq, inner, outer
from stabproof.terms.sorts import INT, MAT, VEC
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Term, call, make, var
from stabproof.vocabulary import matrices as words
from stabproof.vocabulary.matrices import matrix_sqrt as matrix_sqrt
from stabproof.vocabulary.norms import hadamard

_MOST_FACTORS = 100


def dimension(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """The d of `\\mathbb{R}^d`, if all the step's arrays have that size."""
    if node.args or node != driver.sizes.dimension or scope.get(node.text) is not None:
        return None
    return make("dim", hint=node_text(node))


def size_of(driver: Driver, size: Size, scope: Scope) -> Term:
    """A size, for an operation that would see padding. From here on the step has to know its arrays' shapes."""
    sizes = driver.sizes
    if sizes.is_padded or isinstance(sizes.find(size), Node):
        driver.look_around()
    if sizes.find(size) not in sizes.classes and (sizes.is_padded or isinstance(sizes.find(size), Node)):
        raise Misfit("the size of one of its arrays is not known")
    if not sizes.is_padded:
        if sizes.dimension is not None and sizes.dimension.op != "sym":
            driver.axiom(eq(DIM, driver.number(sizes.dimension, scope)), scope)
        return make("dim", hint=node_text(sizes.dimension) if sizes.dimension else None)
    term = _size(driver, size, scope)
    driver.axiom(all_of(term >= 1, term <= DIM), scope)
    for node in driver.step.own.nodes:
        if node.op in ("sym", "call") and driver.shapes.of(node) in (VECTOR, MATRIX) and not is_identity(node):
            _note_shape(driver, node)
    return term


def _size(driver: Driver, size: Size, scope: Scope, around: tuple[object, ...] = ()) -> Term:
    found = driver.sizes.find(size)
    if isinstance(found, tuple) and isinstance(found[0], Node):  # a matrix of blocks
        if found in around:
            raise Misfit("one of its blocks is as large as the whole")
        side, width = found[1] == "columns", int(found[0].text)
        cells = found[0].args
        lines = (
            [cells[at::width] for at in range(width)]
            if side
            else [cells[at : at + width] for at in range(0, len(cells), width)]
        )
        sizes = (driver.sizes.of(_shaped(driver, line))[side] for line in lines)
        return build.total(_size(driver, each, scope, (*around, found)) for each in sizes)
    named = name_of_size(found)
    if named.op == "size":
        return driver.applied(node_text(named), [], INT, named.text)
    term = finite(driver.number(named, scope))
    return term if term.sort == INT else build.floor(term)


def has_shape(driver: Driver, node: Node, value: Term, scope: Scope) -> Term:
    """What the shape of an array says of its term: nothing, unless it is padded."""
    sizes = driver.sizes
    driver.look_around()
    rows, columns = map(sizes.find, sizes.of(node))
    if rows not in sizes.classes or not sizes.is_padded:
        own = sizes.dimension
        return TRUE if own is None or own != rows or own.op == "sym" else eq(DIM, driver.number(own, scope))
    if value.sort == VEC:
        return words.length(value, _size(driver, rows, scope))
    return words.shape(value, _size(driver, rows, scope), _size(driver, columns, scope))


def _note_shape(driver: Driver, node: Node) -> None:
    """The same as an axiom, at every value of the indices and at every outcome."""
    inside = contents(node).nodes[1 + (node.op == "call") :]
    if meaning_of(node) or node.text == "1_bb" or any(part.op not in ("sym", "num", "add", "neg") for part in inside):
        return
    if any(driver.shapes.of(part) in ARRAYS for part in inside):
        return
    scope = driver.top
    for letter in {part.text for part in free_symbols(node) if not part.args and part != node}:
        if letter not in driver.step.own.free:
            scope = scope.binding(letter, var(letter, INT))
    driver.axiom(has_shape(driver, node, column(driver.value(node, scope)), scope), scope)


def identity(driver: Driver, node: Node, scope: Scope) -> Term | None:
    if not is_identity(node) or driver.shapes.of(node) != MATRIX:
        return None
    if driver.setting.solved(family_of(node)).sources is not None:
        return None
    if not node.args:
        return make("identity", DIM, hint="unsized" if driver.sizes.is_padded else None)
    size = size_of(driver, driver.sizes.of(node)[0], scope)
    return make("identity", size, hint=node_text(node))


def ones(driver: Driver, node: Node, scope: Scope) -> Term | None:
    if node.text != "1_bb" or driver.shapes.of(node) != VECTOR:
        return None
    vector = words.vector_of(scope.dummy("i", INT), 1, size_of(driver, driver.sizes.of(node)[0], scope))
    return call(vector.data[0], vector.data[1], vector.args, hint=node_text(node))


def sized(driver: Driver, node: Node, term: Term, scope: Scope) -> Term:
    """A sum or a relation of padded matrices, in which a bare I has their size."""
    if not driver.sizes.is_padded or not _has_unsized(term):
        return term
    driver.look_around()
    others = [arg for arg in node.args if driver.shapes.of(arg) == MATRIX and not _is_a_multiple_of_i(arg)]
    if not others:
        return term
    return replace(term, {IDENTITY: make("identity", size_of(driver, driver.sizes.of(others[0])[0], scope), hint="I")})


def _has_unsized(term: Term) -> bool:
    return term.hint == "unsized" or any(map(_has_unsized, term.args))


def _is_a_multiple_of_i(node: Node) -> bool:
    return is_identity(node) or (node.op in ("neg", "mul", "div") and any(map(_is_a_multiple_of_i, node.args)))


def zero_like(value: Term, other: Term) -> Term:
    return {VEC: ORIGIN, MAT: ZERO_MATRIX}.get(other.sort, value) if value == ZERO else value


def product(driver: Driver, arrays: Sequence[Value]) -> Value:
    """`u^T A v` is the inner product of u and Av, and a number in the middle of a product is a factor of the rest."""
    first, *rest = arrays
    if len(arrays) > _MOST_FACTORS:
        raise Unreadable(f"a product has more matrices than the limit of {_MOST_FACTORS}")
    if not rest:
        if column(first).sort not in (VEC, MAT):
            raise Misfit("a set or a distribution is a factor")
        return first
    count = next((at for at, value in enumerate(rest) if column(value).sort != MAT), len(rest))
    middle, after = [column(value) for value in rest[:count]], rest[count + 1 :]
    last = rest[count] if count < len(rest) else None
    if isinstance(first, Row):
        if last is None:
            return Row(build.transpose(_chain(middle)) @ first.column)
        if isinstance(last, Row):
            raise Misfit("a row is multiplied by a row")
        return _scaled(driver, inner(first.column, _chain([*middle, last])), after)
    if first.sort == MAT:
        if isinstance(last, Row):
            raise Misfit("a matrix is multiplied by a row")
        whole = _chain([first, *middle, *([] if last is None else [last])])
        return product(driver, [whole, *after])
    if middle or last is None:
        raise Misfit("a vector is multiplied by a matrix")
    if isinstance(last, Row):
        return product(driver, [outer(first, last.column), *after])
    return _scaled(driver, inner(first, last), after)


def _chain(factors: Sequence[Term]) -> Term:
    result = factors[-1]
    for factor in factors[-2::-1]:
        result = factor @ result
    return result


def _scaled(driver: Driver, factor: Term, rest: Sequence[Value]) -> Value:
    if not rest:
        return factor
    value = product(driver, rest)
    return Row(factor * value.column) if isinstance(value, Row) else factor * value


def applied_matrix(driver: Driver, node: Node, scope: Scope) -> Value | None:
    """`A(u + v)`, which was parsed as a call."""
    if not driver.shapes.multiplies(node):
        return None
    return product(driver, [driver.value(arg, scope) for arg in node.args])


def transposed(driver: Driver, node: Node, scope: Scope) -> Value:
    value = driver.value(node.args[0], scope)
    if isinstance(value, Row):
        return value.column
    if value.sort not in (VEC, MAT) and node.args[0].op in ("sym", "call") and _may_differ(driver, node.args[0]):
        raise Misfit("a number is transposed")
    return Row(value) if value.sort == VEC else build.transpose(value) if value.sort == MAT else value


def _may_differ(driver: Driver, node: Node) -> bool:
    return not driver.setting.is_said(form_of(node))


def power(driver: Driver, node: Node, value: Value, scope: Scope) -> Value:
    if node.args[1] == symbol("T"):
        return transposed(driver, node, scope)
    if not isinstance(value, Term) or value.sort != MAT:
        raise Misfit("something other than a number or a matrix is raised to a power")
    exponent = finite(driver.number(node.args[1], scope))
    if node.args[0].op == "sym" and node.args[1].op in ("sym", "add"):
        driver.doubt(f"the superscript of {node_text(node.args[0])} was read as a power")
    constant = build.rational(exponent)
    is_blind = constant is not None and constant > 0 and constant.denominator <= 2
    size = DIM if is_blind else size_of(driver, driver.sizes.of(node.args[0])[0], scope)
    return words.matrix_power(value, exponent, size)


def function_of(driver: Driver, node: Node, scope: Scope) -> Term | None:
    meaning = meaning_of(node)
    if (
        meaning not in ("trace", "det", "logdet", "diag", "lambda_min", "lambda_max", "sigma_max")
        or len(node.args) != 2
    ):
        return None
    if meaning == "diag":
        is_vector = driver.shapes.of(node.args[1]) == VECTOR
        return words.diag(driver.of_sort(node.args[1], scope, VEC)) if is_vector else None
    if meaning == "trace" and node.args[1].op == "mul" and driver.shapes.of(node.args[1]) == NUMBER:
        if any(driver.shapes.of(factor) in ARRAYS for factor in node.args[1].args):  # of `x^T A x`
            return driver.number(node.args[1], scope)
    matrix = driver.of_sort(node.args[1], scope, MAT)
    if _has_unsized(matrix):
        raise Misfit("the size of its identity matrix is not known")
    if meaning in ("trace", "sigma_max"):
        return build.trace(matrix) if meaning == "trace" else words.operator_norm(matrix)
    size = size_of(driver, driver.sizes.of(node.args[1])[0], scope)
    if meaning in ("det", "logdet"):
        return build.det(matrix, size) if meaning == "det" else build.log(build.det(matrix, size))
    return (words.lambda_min if meaning == "lambda_min" else words.lambda_max)(matrix, size)


def entry(driver: Driver, node: Node, scope: Scope) -> Term:
    base, *indices = node.args
    numbers = [driver.of_sort(index, scope, INT) for index in indices]
    if len(numbers) == 2:
        return words.entry(driver.of_sort(base, scope, MAT), *numbers)
    array = column(driver.value(base, scope))
    if len(numbers) != 1 or array.sort != VEC:
        raise Misfit("a subscript stands on what is no vector")
    return words.coordinate(array, numbers[0])


def coordinate(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`x_i`, `g_{t,i}` or `A_{ij}`, where that is a number and what is left without its last indices is an array."""
    if not node.args or driver.shapes.of(node) > NUMBER:
        return None
    for count, shape in ((1, VECTOR), (2, MATRIX)):
        indices = node.args[-count:]
        if len(indices) < count or not all(_may_be_a_place(index) for index in indices):
            continue
        for name in (node.text, node.text + "_bold"):
            whole = Node("sym", node.args[:-count], name)
            bound = scope.get(name) if not whole.args else None
            is_known = family_of(whole) in driver.setting.symbols or bound is not None
            has_shape = driver.shapes.of(whole) == shape if bound is None else bound.sort == (VEC, MAT)[count - 1]
            if is_known and has_shape and all(driver.argument(index, scope).sort == INT for index in indices):
                if not driver.setting.is_said(form_of(whole)) and bound is None:
                    driver.require(f"{node_text(node)} is an entry of {node_text(whole)}")
                return entry(driver, Node("entry", (whole, *indices)), scope)
    return None


def restricted(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`x_S` is the vector x with zeros outside the set S."""
    if len(node.args) != 1 or driver.shapes.of(node) != VECTOR or driver.shapes.of(node.args[0]) != SET:
        return None
    whole, setting = node._replace(args=()), driver.setting
    if driver.shapes.of(whole) != VECTOR or node.text not in setting.symbols or setting.is_defined(family_of(node)):
        return None
    if sets.sort_of_members(driver.step, node.args[0]) != INT or "_hat" in node.text:  # an estimate from a sample S
        return None
    if not is_of_places(driver, node.args[0]) or not driver.grants(
        f"{node_text(node)} is {node_text(whole)} on that set, and 0 elsewhere"
    ):
        return None
    index, vector = scope.dummy("i", INT), driver.of_sort(whole, scope, VEC)
    return words.vector_of(
        index, build.ite(sets.holds(driver, node.args[0], index, scope), words.coordinate(vector, index), ZERO)
    )


def is_of_places(driver: Driver, within: Node) -> bool:
    """Whether a set is said to lie in the range of a dimension, and so is no sample."""
    names = set(sets.leaves(within))
    said = (held.fact.says for held in driver.step.facts)
    ranges = (says.args for says in said if isinstance(says, Node) and says.text == r"\subset")
    return any(
        small in names and large.text == "range" and large.args[1] == driver.sizes.dimension for small, large in ranges
    )


def coordinate_at(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`e_i(t)` or `G_{ij}(t)`, where the step also has the array `e(t)` or `G(t)`."""
    head, *arguments = node.args
    if len(head.args) not in (1, 2) or driver.shapes.of(node) > NUMBER or not all(map(_may_be_a_place, head.args)):
        return None
    whole = node._replace(args=(head._replace(args=()), *arguments))
    if driver.shapes.of(whole) != (VECTOR, MATRIX)[len(head.args) - 1] or head.text not in driver.setting.symbols:
        return None
    if any(driver.argument(index, scope).sort != INT for index in head.args):
        return None
    if not driver.grants(f"{node_text(node)} is an entry of {node_text(whole)}"):
        return None
    return entry(driver, Node("entry", (whole, *head.args)), scope)


def _may_be_a_place(index: Node) -> bool:
    """A time is not, and nor is 0."""
    return index.text != "0" and all(part.text not in ("t", "T") for part in free_symbols(index))


def table(driver: Driver, node: Node, scope: Scope) -> Term:
    width = int(node.text)
    rows = [node.args[at : at + width] for at in range(0, len(node.args), width)]
    if any(driver.shapes.of(cell) in ARRAYS for cell in node.args):
        return _blocks(driver, rows, scope)
    size_of(driver, driver.sizes.of(node)[0], scope)
    cells = [[finite(driver.number(cell, scope)) for cell in row] for row in rows]
    return build.vector([row[0] for row in cells]) if width == 1 else words.written_matrix(cells)


def _shaped(driver: Driver, cells: Sequence[Node]) -> Node:
    known = [cell for cell in cells if driver.shapes.of(cell) == MATRIX and not _is_a_multiple_of_i(cell)]
    if not known:
        raise Misfit("the sizes of its blocks are not known")
    return known[0]


def _blocks(driver: Driver, rows: Sequence[Sequence[Node]], scope: Scope) -> Term:
    if not driver.sizes.is_padded:
        raise Misfit("the sizes of its blocks are not known")

    def size(cells: Sequence[Node], side: int) -> Term:
        return size_of(driver, driver.sizes.of(_shaped(driver, cells))[side], scope)

    heights, widths = [size(row, 0) for row in rows], [size(cells, 1) for cells in zip(*rows, strict=True)]
    cells = [[zero_like(driver.argument(cell, scope), IDENTITY) for cell in row] for row in rows]
    fitted = [
        [replace(cell, {IDENTITY: build.identity(height)}) for cell in row]
        for row, height in zip(cells, heights, strict=True)
    ]
    return words.blocks(fitted, heights, widths)


def entrywise(driver: Driver, node: Node, scope: Scope) -> Term | None:
    if "".join(node.text.split()) != "□⊙□" or any(driver.shapes.of(arg) != VECTOR for arg in node.args):
        return None
    return hadamard(*(driver.of_sort(arg, scope, VEC) for arg in node.args))


def inner_product(driver: Driver, node: Node, scope: Scope) -> Term:
    first, second = (column(driver.value(arg, scope)) for arg in node.args)
    first, second = zero_like(first, second), zero_like(second, first)
    if first.sort == second.sort == MAT:
        return words.matrix_inner(first, second)
    if first.sort != VEC or second.sort != VEC:
        raise Misfit("an inner product is taken of what are no vectors")
    return inner(first, second)


def ordered(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """The order of symmetric matrices."""
    if node.text not in (r"\preceq", r"\succeq", r"\prec", r"\succ"):
        return None
    sides = node.args if "prec" in node.text else node.args[::-1]
    small, large = (zero_like(driver.argument(side, scope), IDENTITY) for side in sides)
    if small.sort != MAT or large.sort != MAT:
        raise Misfit(f"`{node.text}` stands between what are no matrices")
    small, large = sized(driver, node, small, scope), sized(driver, node, large, scope)
    if node.text.endswith("eq"):
        return words.psd(large) if small == ZERO_MATRIX else words.loewner(small, large)
    shaped = next(side for side in sides if driver.shapes.of(side) == MATRIX)
    return words.strictly_below(small, large, size_of(driver, driver.sizes.of(shaped)[0], scope))
