"""Which symbols a formula is about."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from stabproof.documents.formulas.conditions import whole_between
from stabproof.documents.formulas.nodes import HOLE, Node, family_of, free_symbols, number, symbol, walk

INDEX_LETTERS = frozenset("ijkst")
POINT_LETTERS = frozenset("x y z u v w theta".split())
_FUNCTIONALS = frozenset("H I KL TV D_KL d_TV Var Cov tr Tr det lambda_min lambda_max".split())
_SQUARE = Node("num", (), "2")
_FLIPPED = {">": "<", ">=": "<="}


def families(*nodes: Node) -> frozenset[str]:
    return frozenset(family_of(each) for node in nodes for each in free_symbols(node))


def root_of(family: str) -> str:
    """What is said of `f` bears on `f_t` and on its gradient."""
    return family.removeprefix("grad_").removeprefix("hessian_").rpartition("]")[2].rstrip("_").removesuffix("_sup")


def head_of(node: Node) -> Node:
    """The symbol that a side such as `f(x)` or `\\sigma^2` names. Any other side comes back as it is."""
    if node.op == "pow" and node.args[1] == _SQUARE:
        node = node.args[0]
    return node.args[0] if node.op == "call" else node


def is_name(node: Node) -> bool:
    """Whether a side is one that a definition could have on its left."""
    plain = node.op != "call" or all(arg.op in ("sym", "opaque", "num") or is_shift(arg) for arg in node.args)
    return plain and head_of(node).op == "sym" and node.text != "variance"


def is_shift(node: Node) -> bool:
    """As the argument of `w(t + 1)`."""
    return node.op == "add" and node.args[0].text in INDEX_LETTERS and not families(*node.args[1:])


def has_a_meaning(name: Node) -> bool:
    """Whether a name is standard notation, so that an equation for it is a claim."""
    head = head_of(name)
    text = head.text.replace("_rm", "")
    is_functional = name.op == "call" and (text in _FUNCTIONALS or head.text.startswith(("grad_", "hessian_")))
    return head.text in ("e", "pi", "Gamma") or (is_functional and not head.args)


def abbreviates(formula: Node) -> bool:
    """As `G = G(T)` does, which leaves the function G as it was."""
    name, value = formula.args
    return value.op == "call" and value.args[0] == name and name not in walk(*value.args[1:])


def is_equation(node: object) -> bool:
    return isinstance(node, Node) and node.op == "rel" and node.text in ("=", ":=")


def subjects_of(formula: Node) -> tuple[Node, ...]:
    """The symbols that a formula defines, bounds or declares."""
    if formula.op == "forall":
        return subjects_of(formula.args[1])
    if formula.op in ("and", "or"):
        return tuple(dict.fromkeys(subject for part in formula.args for subject in subjects_of(part)))
    sides = formula.args[:1] if formula.op != "rel" or is_equation(formula) else formula.args
    heads = (head_of(side.args[0] if side.op in ("abs", "norm") else side) for side in sides)
    return tuple(head for head in heads if head.op == "sym")


def parameters_of(name: Node) -> list[Node]:
    """The plain letters in the subscripts and the arguments of a name."""
    name = name.args[0] if name.op == "pow" else name
    inside = (*name.args[0].args, *name.args[1:]) if name.op == "call" else name.args
    return list(dict.fromkeys(s for part in inside for s in free_symbols(part) if not s.args))


def indices_in(formula: Node) -> set[Node]:
    """The free letters that stand in a subscript, or in the arguments of a function."""
    free = set(free_symbols(formula))
    named = (node for node in walk(formula) if node.op == "call" or (node.op == "sym" and node.args))
    return {letter for node in named for letter in parameters_of(node) if letter in free}


def indexed_by(formula: Node, letters: Collection[Node]) -> frozenset[tuple[str, int]]:
    """The symbols that have one of these letters in a subscript or an argument, each with its place among those."""
    names = (node for node in walk(formula) if node.op in ("call", "sym") and is_name(node))
    places = ((head_of(node), (*head_of(node).args, *node.args[1:] * (node.op == "call"))) for node in names)
    return frozenset(
        (head.text, at)
        for head, parts in places
        for at, part in enumerate(parts)
        if part in letters or (is_shift(part) and part.args[0] in letters)
    )


def member_of(listed: Sequence[Node]) -> tuple[Node, Node, Node] | None:
    """Of `x_1, ..., x_n`: an index, the member that has it, and its range."""
    listed = [node for node in listed if node.op != "opaque" or node.args]  # the dots
    if len(listed) < 2 or not all(node.op == "sym" and len(node.args) == 1 for node in listed):
        return None
    first, last, index = listed[0], listed[-1], symbol("ι")
    steps = [node.args[0].text for node in listed[:-1]]
    is_consecutive = len(steps) == 1 or (all(map(str.isdigit, steps)) and int(steps[1]) == int(steps[0]) + 1)
    if first.text != last.text or not is_consecutive:
        return None
    return index, Node("sym", (index,), first.text), whole_between(index, first.args[0], last.args[0])


def is_numbered(name: Node) -> bool:
    """`C_1` and `C_2` are of one family, but what is said of one leaves the other alone."""
    return bool(name.args) and all(index.op == "num" for index in name.args)


def bounds_of(formula: Node) -> Iterator[tuple[Node, Node]]:
    """The lesser and the greater side, if the formula is an inequality."""
    if formula.op == "rel" and formula.text in ("<", "<=", ">", ">="):
        left, right = formula.args
        yield (right, left) if formula.text in _FLIPPED else (left, right)


def is_sign(formula: object) -> bool:
    """Whether it says that a symbol is positive, not negative, or at least some numeral."""
    return isinstance(formula, Node) and any(low.op == "num" and high.op == "sym" for low, high in bounds_of(formula))


def averages_in(formula: Node) -> set[Node]:
    return {node for node in walk(formula) if node.op in ("expect", "prob") or node.text == "variance"}


def conjuncts(node: Node) -> Iterator[Node]:
    if node.op == "and":
        for part in node.args:
            yield from conjuncts(part)
    else:
        yield node


def is_a_region(formula: object) -> bool:
    """Whether it is a bound, and not on an index or a count."""
    if not isinstance(formula, Node) or not any(bounds_of(formula)):
        return False
    return (INDEX_LETTERS | set("mnNT")).isdisjoint(each.text for each in subjects_of(formula))


def is_a_tuple(tree: Node) -> bool:
    """Of plain letters, as `(s, a)` is."""
    is_plain = all(part.op == "sym" and not part.args for part in tree.args)
    return tree.op == "form" and tree.text == f"({', '.join(HOLE * len(tree.args))})" and is_plain


def is_a_start(formula: Node | None) -> bool:
    """As `u_0 = 0`."""
    name = formula.args[0] if formula and is_equation(formula) else None
    return name is not None and name.op == "sym" and name.args == (number(0),)
