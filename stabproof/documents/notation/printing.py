"""Terms in their paper's notation: `w_t` and not `w(t)`. A term is laid out as a tree."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import groupby

from stabproof.documents.formulas.nodes import HIDDEN, TRUTH, Node, number, walk
from stabproof.documents.notation.forms import NAMES, PHRASES, PLAIN
from stabproof.documents.notation.layout import call_template, holes, node_latex, node_text
from stabproof.documents.notation.names import APART, HOLES, filled
from stabproof.terms.build import DIM, ONE, TRUE, ZERO
from stabproof.terms.printing import relation_parts
from stabproof.terms.sorts import BOOL, INT, OMEGA, REAL, SPACE, VEC
from stabproof.terms.substitution import subterms, variables
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME
from stabproof.vocabulary.sets import over_set


def text(term: Term) -> str:
    return node_text(tree_of(term))


def latex(term: Term) -> str:
    """It needs only amsmath and amssymb."""
    return node_latex(tree_of(term))


def _name(form: str, *args: Node) -> Node:
    return Node("name", args, form)


def tree_of(term: Term) -> Node:
    if parts := relation_parts(term):
        return Node("rel", (tree_of(parts[0]), tree_of(parts[2])), parts[1])
    if special := _SPECIAL.get(term.op):
        return special(term)
    args = tuple(map(tree_of, term.args))
    if term.op in PHRASES or term.op in PLAIN:
        return Node("phrase", args, PHRASES[term.op]) if term.op in PHRASES else _name(PLAIN[term.op], *args)
    if term.op in ("add", "mul"):
        return _flattened(term.op, args)
    is_own = term.op in ("neg", "div", "pow", "abs", "norm", "transpose", "and", "or", "not", "implies")
    return Node(term.op, args) if is_own else Node("fn", args, term.op)


def _flattened(op: str, args: Sequence[Node]) -> Node:
    parts = [
        part
        for at, arg in enumerate(args)
        for part in (arg.args if arg.op == op and (op == "mul" or not at) else (arg,))
    ]
    if op == "mul" and parts[0].op == "neg":
        rest = parts[1:] if parts[0].args[0] == number(1) else [parts[0].args[0], *parts[1:]]
        return Node("neg", (Node(op, tuple(rest)) if len(rest) > 1 else rest[0],))
    return Node(op, tuple(parts))


def _product(term: Term) -> Node:
    """Of matrices, with each run of one factor as a power."""
    factors = []
    for factor, run in groupby(map(tree_of, _factors(term))):
        count, is_inverse = len(list(run)), factor.text == PLAIN["inverse"]
        power = _name(f"①^{{{'-' * is_inverse}{count}}}", factor.args[0] if is_inverse else factor)
        factors.append(factor if count == 1 else power)
    return factors[0] if len(factors) == 1 else Node("mul", tuple(factors))


def _factors(term: Term) -> list[Term]:
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "matmul" else [term]


def _numeral(term: Term) -> Node:
    if term.hint:
        return Node("num", (), term.hint)
    # Python refuses to print a long integer, but not a long decimal.
    top, bottom = (Node("num", (), f"{Decimal(part):f}") for part in (abs(term.data.numerator), term.data.denominator))
    size = top if term.data.denominator == 1 else Node("div", (top, bottom))
    return Node("neg", (size,)) if term.data < 0 else size


def _opened(function: Term, *others: Term) -> tuple[Term, Term]:
    """A variable that prints unlike every other there, and the function's value at it."""
    sort = function.sort.parts[0]
    if sort == OMEGA and OUTCOME not in function.free:
        return OUTCOME, function(OUTCOME)
    hint = function.hint if function.op == "lam" and function.hint else "i" if sort == INT else "x"
    if sort.kind == "function" and not any(each.data == hint for each in variables(function, *others)):
        return var(hint, sort), function(var(hint, sort))
    name, taken = filled(hint, ()) or "x", {filled(each.data, ()) for each in variables(function, *others)}
    while name in taken:
        name += "'"
    return var(name, sort), function(var(name, sort))


def _spine(term: Term) -> tuple[Term, list[Term]]:
    arguments: list[Term] = []
    while term.op == "apply":
        term, last = term.args
        arguments.insert(0, last)
    return term, arguments


def _application(term: Term) -> Node:
    head, arguments = _spine(term)
    if head.op != "var":
        shown = [tree_of(argument) for argument in arguments if argument.sort != OMEGA]
        return Node("call", (tree_of(head), *shown)) if shown else tree_of(head)
    form, _, unseen = head.data.partition(APART)
    if not arguments and form in ("", HOLES[0]):
        return _name(unseen.partition(APART)[0])
    if not form:  # what is drawn, which is called after its outcome
        return tree_of(arguments[-1])
    if found := _opaque_binder(form, arguments):
        return found
    count = max((HOLES.index(hole) + 1 for hole in form if hole in HOLES), default=0)
    bracket = re.search(r"\([①-⑳,;|‖ ]*\)$", form)
    if count > len(arguments) and bracket and set(bracket[0]).isdisjoint(HOLES[: len(arguments)]):
        form = form[: bracket.start()]
    node = _name(form + (APART + unseen) * bool(unseen), *map(tree_of, arguments[:count]))
    more = arguments[count + len(re.findall(r"[^\s\d¦']+", unseen)) :]
    if more and term.sort == BOOL and more[-1].sort.kind != "space":
        member = tree_of(more[-1])
        is_whole = node.args[:1] == (member,) and form.startswith(HOLES[0] + " ")  # as `g: X → R` under a supremum
        return Node("opaque", (), node_text(node)) if is_whole else Node("in", (member, node))
    return Node("call", (node, tree_of(more[-1]))) if more and more[-1].sort in (SPACE, VEC, REAL) else node


def _opaque_binder(form: str, arguments: Sequence[Term]) -> Node | None:
    """An operator that the vocabulary lacks is a variable, whose first argument is its body as a function."""
    if form.startswith("∫_{") and arguments and arguments[-1].op == "lam":
        variable, body = _opened(arguments[-1])
        within = _name(form[3 : form.rindex("}")], *map(tree_of, arguments[:-1]))
        return Node("over", (tree_of(variable), tree_of(body), Node("opaque", (), node_text(within))), "integral")
    name = re.match(r"lim(sup|inf)?(?=_\{→②)|argmin(?=\(①, ②)|[∑∏∫](?=_②\^③ ①)", form)
    if name is None or len(arguments) < 2 + (len(name[0]) == 1):
        return _name(name[0]) if name else None
    variable, body = _opened(*arguments)
    if name[0] == "argmin":
        best = Node("argmin", tuple(map(tree_of, (variable, body, arguments[1](variable)))), "argmin")
        return Node("in", (tree_of(arguments[2]), best)) if arguments[2:] else best
    op = {"∑": "sum", "∏": "prod", "∫": "integral"}.get(name[0], "limit")
    return Node(op, tuple(map(tree_of, (variable, body, *arguments[1 : 2 + (op != "limit")]))), name[0])


def _function(term: Term) -> Node:
    variable, body = _opened(term)
    if variable.sort == OMEGA or APART in variable.sort.name:
        return _listed(body)
    if body.op == "apply" and body.args[1] == variable and variable not in body.args[0].free:
        return tree_of(body.args[0])
    if variable.sort == SPACE and body.sort != BOOL:  # a mixture
        return _at_no_point(tree_of(body), tree_of(variable))
    if body.sort == BOOL:
        return _set(tree_of(variable), tree_of(body))
    return Node("fun", (tree_of(variable), tree_of(body)))


def _at_no_point(node: Node, point: Node) -> Node:
    if node.op == "call" and node.args[1:] == (point,):
        return node.args[0]
    return node._replace(args=tuple(_at_no_point(arg, point) for arg in node.args))


def _listed(term: Term) -> Node:
    return _name("①, ②", tree_of(term.args[0]), _listed(term.args[1])) if term.op == "pair" else tree_of(term)


def _set(member: Node, condition: Node) -> Node:
    """With the operations on sets, where the condition is made only of memberships."""

    def named(part: Node) -> Node | None:
        if part.op == "in":
            return part.args[1] if part.args[0] == member and member not in walk(part.args[1]) else None
        is_difference = part.op == "and" and len(part.args) == 2 and part.args[1].op == "not"
        sets = [named(each) for each in ((part.args[0], *part.args[1].args) if is_difference else part.args)]
        if part.op not in ("and", "or", "not") or not sets or None in sets:
            return None
        found = tuple(filter(None, sets))
        if part.op == "not":
            return _name("①^c", *found)
        return Node("set", found, "setminus" if is_difference else "cap" if part.op == "and" else "cup")

    members = condition.args if condition.op == "or" else (condition,)
    if all(each.op == "rel" and each.text == "=" and each.args[0] == member for each in members):
        return Node("set", tuple(each.args[1] for each in members), "listed")
    return named(condition) or Node("builder", (member, condition))


def _call(term: Term) -> Node:
    name, args = term.data[0].name, tuple(map(tree_of, term.args))
    if term.hint and name.startswith("vector_of"):
        return _name(term.hint)
    if term.hint and name == "E[{}]":
        return _averaged("expect", term.args[0], term.hint)
    if name.startswith("[["):  # a matrix that is written out, by its entries or its blocks
        return Node("matrix", args[: name.count("{}")], str(name.partition("]")[0].count("{}")))
    if name in PHRASES:
        return Node("phrase", args, PHRASES[name])
    if name == "Pr" and term.args[0].sort.parts[0] != OMEGA:
        return _averaged("prob", term.args[0])
    if name not in NAMES and "{}" not in name:
        return _name(call_template(name.replace("_", " "), holes(len(args))) if args else name, *args)
    return _name(NAMES.get(name) or name.replace("_", " ").format(*holes(len(args))), *args)


def _averaged(op: str, function: Term, below: str = "") -> Node:
    variable, body = _opened(function)
    label = variable.sort.name.partition(APART)[0]
    if variable.sort == OMEGA:
        return Node(op, (tree_of(body),), below)
    if label.startswith("∼"):
        draws = (part for part in subterms(body) if part.op == "apply" and part.args[1] == variable)
        draw = next((part.args[0] for part in draws if str(_spine(part)[0].data).startswith(APART)), variable)
        law = _name(label[1:], *map(tree_of, _spine(draw)[1]))
        return Node(op, (Node("drawn", (tree_of(variable), tree_of(body), law)),))
    if APART in variable.sort.name and not label.startswith("∫"):
        below, bar, known = label.partition("|")
        return Node(op, (Node("given", (tree_of(body), _name(known))) if bar else tree_of(body),), below)
    if label.startswith("∫") and label[1:] != variable.data:
        return Node("over", (tree_of(variable), tree_of(body), Node("opaque", (), label[1:])), "integral")
    return Node("integral", (tree_of(variable), tree_of(body)))


def _ranged(term: Term) -> Node:
    if parts := over_set(term):
        variable, body = _opened(term.args[0])
        inside, body = body.args[:2]
        if parts.body == ONE and term.op == "sum":
            return Node("abs", (_set(tree_of(variable), tree_of(inside)),))
        return Node("over", tuple(map(tree_of, (variable, body, inside))), term.op)
    variable, body = _opened(term.args[0])
    return Node(term.op.removesuffix("_ext"), tuple(map(tree_of, (variable, body, *term.args[1:]))))


def _extremum(term: Term) -> Node:
    variable, body = _opened(*term.args)
    within = term.args[1](variable)
    if variable.sort.kind == "space":  # its variable is not written
        return Node(
            term.op, (Node("sym", (), f"{HIDDEN}{variable.sort.name}⟧"), tree_of(body), TRUTH), term.hint or term.op
        )
    return Node(term.op, (tree_of(variable), tree_of(body), tree_of(within)), term.hint or term.op)


def _quantifier(term: Term) -> Node:
    variable, body = _opened(term.args[0])
    if (variable.sort == OMEGA or APART in variable.sort.name) and term.op == "forall":
        return tree_of(body)
    within, body = body.args if body.op == "implies" and term.op == "forall" else (TRUE, body)
    return Node(term.op, (tree_of(variable), tree_of(body), tree_of(within)))


def _conditional(term: Term) -> Node:
    test, then, otherwise = term.args
    if (then, otherwise) == (ONE, ZERO):
        return Node("indicator", (tree_of(test),))
    rest = tree_of(otherwise)
    return Node("cases", (tree_of(test), tree_of(then), *(rest.args if rest.op == "cases" else (TRUTH, rest))))


def _inner(term: Term) -> Node:
    first, second = term.args
    if first.op == "basis" and second.op == "matmul" and second.args[1].op == "basis":
        return Node("entry", tuple(map(tree_of, (second.args[0], first.args[0], second.args[1].args[0]))))
    if "basis" in (first.op, second.op):
        vector, place = (first, second) if second.op == "basis" else (second, first)
        return Node("entry", (tree_of(vector), tree_of(place.args[0])))
    return Node("inner", (tree_of(first), tree_of(second)))


def _identity(term: Term) -> Node:
    if term.args[0] in (ZERO, DIM) or term.hint:
        return number(0) if term.args[0] == ZERO else _name("I" if term.hint in (None, "unsized") else term.hint or "I")
    return _name("I_①", tree_of(term.args[0]))


def _eigenvalue(term: Term) -> Node:
    matrix, place, size = term.args
    form = "lambda_{max}(①)" if place == ONE else "lambda_{min}(①)" if place == size else "lambda_②(①)"
    return _name(form, tree_of(matrix), tree_of(place))


def _derivative(term: Term) -> Node:
    function, at = term.args
    if at.op == "var" and at not in function.free:
        return Node("derivative", (tree_of(function(at)), tree_of(at)), "d")
    return _name("①'(②)", tree_of(function), tree_of(at))


_SPECIAL: dict[str, Callable[[Term], Node]] = {
    "num": _numeral,
    "var": _application,
    "apply": _application,
    "lam": _function,
    "call": _call,
    "ite": _conditional,
    "inner": _inner,
    "identity": _identity,
    "eigenvalue": _eigenvalue,
    "derivative": _derivative,
    "true": lambda _: TRUTH,
    "false": lambda _: Node("or"),
    "point": lambda term: number(term.data + 1),
    "bound": lambda _: _name("·"),
    "dim": lambda term: _name(term.hint or "dim"),
    "has_integ": lambda term: Node("phrase", (_averaged("expect", term.args[0]),), "① is defined"),
    "integ": lambda term: _averaged("expect", term.args[0], term.hint or ""),
    "eq": lambda term: Node("phrase", tuple(map(tree_of, term.args)), "① ⇔ ②"),
    "matmul": _product,
    "outer": lambda term: Node("mul", (tree_of(term.args[0]), Node("transpose", (tree_of(term.args[1]),)))),
    **dict.fromkeys(("real", "provided", "index"), lambda term: tree_of(term.args[0])),
    **dict.fromkeys(("sum", "sum_ext", "prod", "integral", "integral_ext"), _ranged),
    **dict.fromkeys(("sup", "inf"), _extremum),
    **dict.fromkeys(("forall", "exists"), _quantifier),
}
