"""Which symbols are numbers, vectors, matrices, sets, events or distributions.

Each formula votes for the shapes of its symbols that have none yet, given those that do. The firmest votes are counted
first: what stands in an inner product is a vector, and an exponent is a number. Then come the likely ones, such as that
the factors of a number are numbers, and last the guesses, such as which factor of a vector is the vector.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

from stabproof.documents.formulas.nodes import (
    BINDERS,
    SUBDIFFERENTIAL,
    SUBSCRIPTED,
    UNMARKED,
    Node,
    is_letter,
    is_sliced,
    number,
    stem_of,
    symbol,
)
from stabproof.documents.notation.shapes import (
    ALGEBRA,
    ARRAYS,
    BODY,
    DISTRIBUTION,
    ENTRYWISE,
    EVENT,
    LEAVES,
    LETTER_T,
    MATRIX,
    MATRIX_NORMS,
    NUMBER,
    ROW,
    SET,
    TRANSPOSED,
    UNKNOWN,
    VECTOR,
    Form,
    Shape,
    Shapes,
    Table,
    form_of,
    of_product,
)
from stabproof.documents.notation.words import SCALARS, is_capital, is_gaussian, is_identity, is_isotropic, meaning_of

FIRM, LIKELY, GUESSED, HINTED = range(4)
_FIRM_WEIGHT = 4
_OF_A_MATRIX = ("trace", "det", "logdet", "lambda_min", "lambda_max", "sigma_max")
_POINTS = frozenset("u v w x y z theta".split())
_DELTA = symbol("Delta")
_ORDERS = (r"\preceq", r"\succeq", r"\prec", r"\succ")


class Voter(Shapes):
    def __init__(self, table: Table, key: Callable[[Form], Hashable], has_matrices: bool) -> None:
        super().__init__(table, key, has_matrices)
        self._votes: list[tuple[int, Hashable, Shape]] = []

    def votes(self, formulas: Sequence[Node]) -> list[tuple[int, Hashable, Shape]]:
        self.forget()
        self._votes = []
        for formula in formulas:
            self._visit(formula, UNKNOWN, FIRM)
        return self._votes

    def _visit(self, node: Node, wanted: Shape, level: int) -> None:
        op, args = node.op, node.args
        if node.text == SUBSCRIPTED:
            is_of_matrices = args[2].text in MATRIX_NORMS or MATRIX in map(self.of, args[:2])
            self._all(args[:2], MATRIX if is_of_matrices else VECTOR, LIKELY)
        elif op in LEAVES:
            self._leaf(node, wanted, level)
        elif op in ("add", "neg") or (op == "rel" and node.text in ("=", ":=", "=:", "!=")):
            shapes = set(map(self.of, args)) - {UNKNOWN}
            shape, wanted = max(shapes, default=UNKNOWN), UNKNOWN if op == "rel" else wanted
            is_open = len(shapes) > 1 or (shape == VECTOR and not any(map(self._is_settled, args)))
            firmness = GUESSED if is_open else LIKELY if shape == NUMBER else FIRM
            self._all(args, *((shape, firmness) if shape else (wanted, level)))
        elif op == "mul":
            self._product(node, wanted, level)
        elif op == "transpose" or self.transposes(node):
            self._array(args[0], TRANSPOSED.get(wanted, wanted), level)
        elif op == "pow":
            is_square = args[1].op == "num" and not is_capital(args[0]) and wanted != MATRIX
            self._visit(args[0], *((NUMBER, FIRM) if is_square else (wanted, level)))
            self._visit(args[1], NUMBER, FIRM)
        elif op == "norm":
            is_of_vector = bool(node.text) and node.text not in ("2", "*", "1", r"\infty")
            self._array(args[0], MATRIX if node.text in MATRIX_NORMS else VECTOR if is_of_vector else UNKNOWN, LIKELY)
            if args[1:] and node.text not in MATRIX_NORMS:
                weight = args[1].args[0] if args[1].op == "pow" else args[1]
                is_weight = is_capital(weight) and "_cal" not in weight.text
                is_weight = is_weight and (self.has_matrices or args[1].args[1:] == (Node("neg", (number(1),)),))
                self._visit(args[1], MATRIX if is_weight else UNKNOWN, GUESSED)
        elif op == "inner":
            self._all(args, MATRIX if MATRIX in map(self.of, args) else VECTOR, FIRM)
        else:
            self._other(node, wanted, level)

    def _is_settled(self, node: Node) -> bool:
        """Whether its shape is known for good. `w g` is a vector if w is a number, but a number if w is a vector."""
        if node.op in ("add", "neg", "sum", "div"):
            return any(map(self._is_settled, node.args[node.op == "sum" :][: None if node.op == "add" else 1]))
        unknown = (_head(factor) for factor in node.args if node.op == "mul" and not self.of(factor))
        return bool(self.of(node)) and not any(stem_of(factor.text) in _POINTS for factor in unknown)

    def _all(self, nodes: Sequence[Node], wanted: Shape = UNKNOWN, level: int = FIRM) -> None:
        for node in nodes:
            self._visit(node, wanted, level)

    def _other(self, node: Node, wanted: Shape, level: int) -> None:
        op, args = node.op, node.args
        if op == "rel":
            self._relation(node)
        elif op == "is":
            self._visit(args[0], Shape.__members__.get(node.text.upper(), NUMBER), FIRM)
            self._all(args[1:], NUMBER)
        elif op == "in" and (args[1].op == "argmin" or args[1].text == SUBDIFFERENTIAL):
            like = args[1] if args[1].op == "argmin" else args[1].args[0].args[1]
            self._visit(Node("rel", (args[0], like), "="), UNKNOWN, level)
        elif op in ("in", "set"):
            is_numeric = op == "set" and node.text not in ("cup", "cap", "setminus", "times")
            members, sets = (args[:1], args[1:]) if op == "in" else (args, ()) if is_numeric else ((), args)
            self._all(members)
            self._all(sets, EVENT if EVENT in (wanted, self.of(node)) and op == "set" else SET, op == "set")
        elif op in ("prob", "indicator", "and", "or", "not"):
            self._visit(args[0], EVENT, FIRM) if op in ("prob", "indicator") else self._all(args, EVENT)
        elif op == "given":
            self._visit(args[0], wanted, level)
            for part in args[1:]:
                is_algebra = part.op == "sym" and part.text.endswith(("F_cal", "G_cal", "H_cal", "_scr"))
                is_an_event = part.op == "sym" and (
                    part.text == "E_cal" or (not part.args and stem_of(part.text) in "ABE")
                )
                self._visit(part, *((ALGEBRA, FIRM) if is_algebra else (EVENT if is_an_event else UNKNOWN, HINTED)))
        elif op == "over" and args[0].text == UNMARKED:
            pass  # what it computes with may be densities
        elif op in BODY or op == "over":
            at = BODY.get(op, 1)
            self._visit(args[at], wanted, level)
            if op == "drawn" and args[2].op == "sym":
                self._visit(args[2], DISTRIBUTION, FIRM if args[2].text == "pi" else HINTED)
            is_numeric = op in ("div", "sum", "prod", "integral")
            self._all([*args[:at], *args[at + 1 :]] if op != "expect" else (), NUMBER if is_numeric else UNKNOWN)
        elif op in ("sup", "inf", "exists", "forall"):
            self._visit(args[1], NUMBER if op in ("sup", "inf") else EVENT, LIKELY)
            self._visit(args[2], UNKNOWN, FIRM)
        elif op == "cases":
            self._all(args[::2], EVENT)
            self._all(args[1::2], self.of(node) or wanted, max(level, LIKELY))
        elif op == "entry":
            self._visit(args[0], VECTOR if len(args) == 2 else MATRIX, GUESSED)
        elif op == "abs":
            is_set = args[0].op == "sym" and "_cal" in args[0].text
            is_an_entry = bool(_head(args[0]).args) and _head(args[0]).op == "sym"
            self._visit(args[0], SET if is_set else NUMBER, LIKELY if is_set or is_an_entry else GUESSED)
        else:
            self._all(args[op in BINDERS :], NUMBER if op == "fn" else UNKNOWN)

    def _relation(self, node: Node) -> None:
        if node.text in _ORDERS:
            self._all(node.args, MATRIX)
        elif node.text in (r"\subset", r"\supset"):
            shapes = set(map(self.of, node.args)) & {EVENT, ALGEBRA}
            self._all(node.args, max(shapes, default=SET), LIKELY)
        elif node.text == r"\sim":
            law = node.args[1]
            self._visit(node.args[0], self._drawn_from(law), LIKELY)
            self._visit(law, DISTRIBUTION, LIKELY)
        else:
            self._all(node.args, NUMBER, LIKELY)

    def _drawn_from(self, law: Node) -> Shape:
        shapes = {self.of(parameter) for parameter in law.args[1:]} if is_gaussian(law) else set()
        return VECTOR if shapes & {VECTOR, MATRIX} else UNKNOWN

    def _leaf(self, node: Node, wanted: Shape, level: int) -> None:
        meaning = meaning_of(node)
        is_a_slope = _head(node).text.startswith("grad_") and "[" not in _head(node).text  # shaped like its point
        if not self.of(node) and not meaning and not is_a_slope and self.key(form_of(node)) not in self.table:
            key = self.key(form_of(node))
            if wanted and not (is_sliced(node) and wanted > MATRIX):
                shape = MATRIX if wanted == ROW and node.op in ("sym", "call") else wanted
                is_odd = shape == MATRIX and node.op in ("sym", "call") and not is_capital(node)
                self._votes.append((HINTED if is_odd else level, key, shape))
            if _head(node).text.startswith("grad_"):
                self._votes.append((HINTED, key, VECTOR))
            if node.op == "call" and self._is_an_entry_at(node):
                self._votes += [(FIRM, key, NUMBER)] * 2
            if node.op == "sym" and node.text.endswith("'") and (plain := self.of(_unprimed(node))):
                self._votes.append((HINTED, key, plain))
            if node.text == "1_bb":
                self._votes.append((LIKELY, key, VECTOR))
            if is_identity(node) and self.has_matrices:
                self._votes += [(LIKELY, key, MATRIX)] * 2
            elif node.op == "sym" and "_bold" in node.text:
                self._votes.append((HINTED, key, MATRIX if is_capital(node) else VECTOR))
        if is_gaussian(node) and self.of(node.args[1]) == VECTOR:
            self._all([each for each in (node.args[2], *node.args[2].args) if is_identity(each)], MATRIX, LIKELY)
        if node.op == "call":
            self._all(node.args[0].args)
            if meaning in ("projection", "sign"):
                self._all(node.args[1:], wanted, level)
            elif is_isotropic(node):
                self._visit(node.args[1], VECTOR, LIKELY)
                self._visit(node.args[2], MATRIX, LIKELY)
            elif meaning in ("kl", "tv"):
                is_of_coins = node.args[0].text == "kl" or any(
                    each.op != "sym" and self.of(each) == NUMBER for each in node.args[1:]
                )
                for each in node.args[1:]:  # a random point stands for its law
                    is_a_point = each.op == "sym" and stem_of(each.text) in _POINTS - {"u", "v"} and not is_of_coins
                    self._visit(each, NUMBER if is_of_coins else DISTRIBUTION, HINTED if is_a_point else LIKELY)
                    members = [part for part in each.args if each.op == "form" and is_capital(part)]
                    self._all(members, DISTRIBUTION, HINTED)
            elif node.args[0].text.startswith(("grad_", "hessian_")) and len(node.args) == 2:
                self._point(node)
            elif not meaning and node.args[0].text.rstrip("'") not in ENTRYWISE:
                self._arguments(node)
            else:
                self._all(node.args[1:], MATRIX if meaning in _OF_A_MATRIX else SET if meaning == "card" else UNKNOWN)
        elif node.op in ("sym", "form", "order"):
            self._all(node.args, *((wanted, level) if "⊙" in node.text else (UNKNOWN, FIRM)))

    def _point(self, gradient: Node) -> None:
        """The points at which one gradient is taken have one shape."""
        key, point = self.key((form_of(gradient)[0], "at")), gradient.args[1]
        self.asked.add(key)
        plain = gradient._replace(args=(gradient.args[0]._replace(text=gradient.args[0].text.partition("_")[2]), point))
        if "[" not in plain.args[0].text and not self.of(plain) and self.key(form_of(plain)) not in self.table:
            self._votes.append((GUESSED, self.key(form_of(plain)), NUMBER))
        if key not in self.table and self.of(point) in ARRAYS:
            self._votes.append((FIRM, key, self.of(point)))
        self._array(point, self.table.get(key, UNKNOWN), LIKELY if key in self.table else GUESSED)

    def _arguments(self, call: Node) -> None:
        """With nothing else to tell, the y of `f(y)` is a vector if f is given one there elsewhere."""
        for at, argument in enumerate(call.args[1:]):
            key, shape = self.key((form_of(call)[0], f"argument {at} of {len(call.args)}")), self.of(argument)
            if shape == VECTOR and key not in self.table:
                self._votes.append((HINTED, key, shape))
            elif not shape:
                self.asked.add(key)
            is_a_point = argument.op == "sym" and stem_of(argument.text) in _POINTS
            self._visit(argument, self.table.get(key, UNKNOWN) if is_a_point else UNKNOWN, HINTED)

    def _may_be_an_entry(self, node: Node) -> bool:
        """As `e_i` and `e_i(t)` may, if e or `e(t)` is a vector. An `x_i` beside x is more often a data point."""
        head = _head(node)
        if node.op not in ("sym", "call") or len(head.args) != 1 or stem_of(head.text) in "xzw":
            return False
        whole = head._replace(args=())
        return VECTOR in (self.of(whole), self.of(Node("call", (whole, number(0)))))

    def _is_an_entry_at(self, call: Node) -> bool:
        """`e_i(t)` beside the vector `e(t)`, or `G_{ij}(t)` beside the matrix `G(t)`."""
        head = call.args[0]
        whole = call._replace(args=(head._replace(args=()), *call.args[1:]))
        if not head.args or any(index.text not in tuple("ijklr") for index in head.args) or "grad_" in head.text:
            return False
        return self.of(whole) == MATRIX if len(head.args) == 2 else self._may_be_an_entry(call) and bool(self.of(whole))

    def _array(self, node: Node, wanted: Shape, level: int) -> None:
        """It is a vector or a matrix."""
        if wanted in ARRAYS or self.of(node):
            self._visit(node, wanted if wanted in ARRAYS else UNKNOWN, level)
        elif self.has_matrices and _ends_in_a_capital(node):
            self._visit(node, MATRIX, GUESSED)
        else:
            self._visit(node, VECTOR, level if node.op == "sym" else max(level, LIKELY))

    def _product(self, node: Node, wanted: Shape, level: int) -> None:
        factors = node.args
        self._all(factors)
        # The Δ of `\Delta x_t` is no matrix for standing before a vector.
        moved = (first for first, then in pairwise(factors) if then.op == "sym" and self.of(then) in ARRAYS)
        factors = tuple(each for each in factors if each != _DELTA) if _DELTA in moved else factors
        shapes = [self.of(factor) for factor in factors]
        turned = [at for at, factor in enumerate(factors) if not shapes[at] and _is_turned(factors, at)]
        for at in turned:
            self._array(factors[at].args[0], UNKNOWN, LIKELY)
        unknown = [at for at, shape in enumerate(shapes) if not shape]
        arrays = [at for at, shape in enumerate(shapes) if shape in ARRAYS]
        if turned or not unknown or any(factors[at].op == "transpose" for at in unknown):
            return
        if not arrays and wanted not in ARRAYS:
            self._all(factors, NUMBER if wanted == NUMBER else UNKNOWN, max(level, LIKELY))
            return
        whole = of_product([shape or NUMBER for shape in shapes])
        later = [at for at in unknown if not arrays or at > arrays[-1]]
        letters = [at for at in later if _head(factors[at]).op != "sym" or is_letter(_head(factors[at]).text)]
        likely = [at for at in letters if stem_of(_head(factors[at]).text) not in SCALARS]
        likely = [at for at in likely if not self._may_be_an_entry(factors[at])] or likely
        likely = likely or (letters or later)[-1:] * (not arrays)
        capitals = [factors[at] for at in likely if _ends_in_a_capital(factors[at])]
        if wanted == MATRIX and not arrays:
            capitals = list(factors) if all(map(is_capital, factors)) and len(capitals) > 1 else capitals
            self._all(capitals or [factors[likely[-1]]], MATRIX, level if len(unknown) == 1 else GUESSED)
        elif len(capitals) > 1 and not arrays:
            self._all(capitals, MATRIX, GUESSED)
        elif likely and (whole in (ROW, MATRIX) or (wanted == VECTOR and whole != VECTOR)):
            is_sure = len(likely) == 1 and (wanted in (NUMBER, VECTOR) or whole == ROW)
            last = factors[likely[-1]]
            if wanted in (MATRIX, UNKNOWN) and whole == MATRIX:
                self._array(last, MATRIX if wanted == MATRIX else UNKNOWN, GUESSED)
            else:
                self._visit(last, VECTOR, max(level, LIKELY) if is_sure else GUESSED)
        for at in unknown:
            if arrays and at < arrays[-1] and _ends_in_a_capital(factors[at]):
                is_between = arrays[0] < at and shapes[max(a for a in arrays if a < at)] in (ROW, MATRIX)
                if is_between or (self.has_matrices and stem_of(_head(factors[at]).text) not in SCALARS):
                    self._visit(factors[at], MATRIX, LIKELY if is_between else HINTED)


def _head(node: Node) -> Node:
    return _head(node.args[0]) if node.op in ("call", "pow", "transpose") else node


def _ends_in_a_capital(node: Node) -> bool:
    if node.op in ("add", "neg", "div", "pow", "transpose", "expect"):
        return all(map(_ends_in_a_capital, node.args if node.op == "add" else node.args[:1]))
    if node.op in ("mul", "sum"):
        return _ends_in_a_capital(node.args[-1 if node.op == "mul" else 1])
    return is_capital(node)


def _unprimed(node: Node) -> Node:
    return node._replace(text=node.text.rstrip("'"))


def _is_turned(factors: Sequence[Node], at: int) -> bool:
    """Whether a factor `x^T` stands where a transpose would."""
    if factors[at].op != "pow" or factors[at].args[1] != LETTER_T:
        return False
    base = factors[at].args[0]
    is_scalar = base.op == "sym" and (base.text == "e" or stem_of(base.text) in SCALARS - {"beta", "c", "p", "s"})
    return not is_scalar and (at + 1 < len(factors) or base in factors[:at])


def solve(voters: Sequence[tuple[Voter, Sequence[Node]]], table: Table) -> None:
    """Add to the table every shape that these formulas tell."""
    cast = [shapes.votes(formulas) for shapes, formulas in voters]
    while any(cast):
        firmest = min(level for votes in cast for level, _, _ in votes)
        counts = {key: Counter[Shape]() for votes in cast for level, key, _ in votes if level == firmest}
        for level, key, shape in (vote for votes in cast for vote in votes):
            # One slip of the pen can cast a firm vote, so enough likely ones outweigh it.
            if key in counts and level <= max(firmest, LIKELY):
                counts[key][shape] += _FIRM_WEIGHT if level == FIRM else 1
        table.update({key: max(count, key=lambda shape: (count[shape], shape)) for key, count in counts.items()})
        for at, (shapes, formulas) in enumerate(voters):
            if not shapes.asked.isdisjoint(counts) or any(key in counts for _, key, _ in cast[at]):
                cast[at] = [vote for vote in shapes.votes(formulas) if vote[1] not in table]
    for shapes, _ in voters:
        shapes.forget()
