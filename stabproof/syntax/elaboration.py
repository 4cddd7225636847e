"""Turn what was typed into a term: look names up, check sorts, and say where they don't fit.

The sort that a place wants flows down as a hint. It decides the sort of a `fun`'s variable, and makes `0` a vector.
A term that may be infinite, put where a real is needed, has a value only where it is finite.
"""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.syntax.application import Application
from stabproof.syntax.mixtures import mixture, pointwise
from stabproof.syntax.nodes import Node, ungrouped
from stabproof.syntax.numerals import TOO_LARGE, is_too_large, numeral
from stabproof.syntax.scope import Scope
from stabproof.terms.build import TRUE, ZERO, all_of, conjuncts, implies, integ
from stabproof.terms.sorts import BOOL, EXT, INT, REAL, VEC, Sort, SortError, is_number
from stabproof.terms.tree import Term, lam, make
from stabproof.terms.vocabulary import OUTCOME

_ARITHMETIC = frozenset(("add", "mul", "neg", "div"))


def _of_densities(function: Term, scope: Scope) -> bool:
    """Whether arithmetic on functions is a mixture. On plain function variables it is pointwise."""
    function = scope.expanded(function)
    others = [variable for variable in function.free - scope.plain if variable.sort.kind == "function"]
    return bool(others) or _has_defined_function(function)


def _has_defined_function(term: Term) -> bool:
    """Such as `Normal(mu)`. A user's definition may be a density too."""
    return (term.op == "call" and term.sort.kind == "function") or any(map(_has_defined_function, term.args))


class Elaborator(Application):
    def term(self, node: Node, scope: Scope, wanted: Sort | None = None) -> Term:
        try:
            term = self._unmixed(node, scope, wanted)
            return mixture(term) if term.op == "lam" and self._mixes(node) and _of_densities(term, scope) else term
        except SortError as error:
            raise self.error(str(error), node) from None

    def formula(self, node: Node, scope: Scope) -> Term:
        return self.at_sort(node, scope, BOOL)

    def _mixes(self, node: Node) -> bool:
        node = ungrouped(node)
        return node.kind in _ARITHMETIC or (node.kind == "apply" and node.args[0][:2] == ("name", "sum"))

    def operand(self, node: Node, scope: Scope) -> Term:
        return self._unmixed(node, scope, None) if self._mixes(node) else self.term(node, scope)

    def _unmixed(self, node: Node, scope: Scope, wanted: Sort | None) -> Term:
        parts = node.args
        match node.kind:
            case "number":
                try:
                    return numeral(node.text)
                except ValueError as error:
                    raise self.error(str(error), node) from None
            case "name":
                return self.name(node, scope, wanted)
            case "group":
                inside = self._unmixed(parts[0], scope, wanted)
                return make(inside.op, *inside.args, hint="()") if inside.op in ("add", "mul") else inside
            case "add" | "mul" | "neg" | "div":
                return self._arithmetic(node, [self.operand(part, scope) for part in parts])
            case "pow":
                power = make("pow", *[self.at_sort(part, scope, EXT) for part in parts])
                if is_too_large(power):
                    raise self.error(TOO_LARGE, node)
                return power
            case "builtin":
                return self.operation(node.text, node, parts, scope)
            case "apply":
                return self.application(node, scope)
            case "chain":
                return self._chain(node, scope)
            case "and" | "or" | "not" | "implies" | "iff":
                return make(node.kind.replace("iff", "eq"), *[self.formula(part, scope) for part in parts])
            case "in":
                return self._membership(node, scope)
            case "if":
                branches = self.alike(parts[1:], [self.term(part, scope, wanted) for part in parts[1:]], wanted)
                return make("ite", self.formula(parts[0], scope), *branches)
            case "pair":
                if len(parts) > 2:
                    raise self.error("a pair has two parts: write `(a, (b, c))` for more", node)
                sorts = wanted.parts if wanted and wanted.kind == "product" else (None, None)
                return make("pair", *[self.toward(part, scope, sort) for part, sort in zip(parts, sorts, strict=True)])
            case "E":
                return self.of_random(node, integ(OUTCOME, self.at_sort(parts[0], scope, EXT)), scope)
            case "forall" | "exists":
                return self._quantified(node, scope)
            case "fun":
                return self.function_of(parts[:-1], parts[-1], scope, wanted)
        raise self.error(f"`{self.typed(node)}` is not an expression", node)

    def _arithmetic(self, node: Node, operands: list[Term]) -> Term:
        for part, operand in zip(node.args, operands, strict=True):
            if not (is_number(operand.sort) or operand.sort == VEC or operand.sort.parts[1:] == (REAL,)):
                raise self.misfit(part, operand, EXT)
        if any(operand.sort.kind == "function" for operand in operands):
            return pointwise(node.kind, operands)
        vectors = [part for part, operand in zip(node.args, operands, strict=True) if operand.sort == VEC]
        if vectors and node.kind == "add":
            operands = self.alike(node.args, operands)
        elif node.kind == "mul" and len(vectors) > 1:
            left, right = map(self.typed, vectors[:2])
            raise self.error(f"two vectors can't be multiplied: write `inner({left}, {right})`", node)
        elif node.kind == "div" and operands[1].sort == VEC:
            raise self.misfit(node.args[1], operands[1], REAL)
        elif vectors:
            operands = [self.converted(operand, REAL) if operand.sort == EXT else operand for operand in operands]
        return make(node.kind, *operands)

    def _chain(self, node: Node, scope: Scope) -> Term:
        sides = [self.term(part, scope) for part in node.args]
        links = [
            self.relation(symbol, node.args[number : number + 2], sides[number : number + 2])
            for number, symbol in enumerate(node.text.split())
        ]
        return make("and", *links, hint="chain") if len(links) > 1 else links[0]

    def relation(self, symbol: str, nodes: Sequence[Node], sides: Sequence[Term]) -> Term:
        if symbol in ("=", "!="):
            equation = make("eq", *self.alike(nodes, sides))
            return equation if symbol == "=" else make("not", equation)
        left, right = (self.fitted(node, side, EXT) for node, side in zip(nodes, sides, strict=True))
        op = "le" if symbol.endswith("=") else "lt"
        return make(op, left, right) if symbol.startswith("<") else make(op, right, left, hint=">")

    def alike(self, nodes: Sequence[Node], terms: Sequence[Term], wanted: Sort | None = None) -> list[Term]:
        """Terms that must be of one kind, such as the sides of an equation."""
        first = next((term.sort for term in terms if term not in (ZERO, -ZERO)), wanted or INT)
        if first.kind in ("function", "product"):
            return list(terms)
        sort = EXT if is_number(first) else first
        return [self.fitted(node, term, sort) for node, term in zip(nodes, terms, strict=True)]

    def _membership(self, node: Node, scope: Scope) -> Term:
        element, members = node.args
        if members.kind == "range":
            low, high = (self.at_sort(end, scope, EXT) for end in members.args)
            value = self.at_sort(element, scope, INT)
            return make("and", low <= value, value <= high, hint="chain")
        inside = self.term(members, scope)
        if inside.sort.kind != "function" or inside.sort.parts[1] != BOOL:
            raise self.error(f"`{self.typed(members)}` is not a set: declare one with `set Omega of vector`", members)
        value = self.at_sort(element, scope, inside.sort.parts[0])
        return make("apply", inside, value, hint="in")

    def _quantified(self, node: Node, scope: Scope) -> Term:
        bound, inner = self.bind(node.args[:-1], node.args[-1:], scope)
        body = self.formula(node.args[-1], inner)
        if all(condition == TRUE for _, condition in bound):
            guard = TRUE
        else:
            conditions = [condition for _, condition in bound if condition != TRUE]
            guard = conditions[0] if len(conditions) == 1 else all_of(*conditions)
        if node.kind == "forall":
            body = implies(guard, body)
        elif guard != TRUE:
            body = make("and", *conjuncts(guard), body)
        for variable, _ in reversed(bound):
            body = make(node.kind, lam(variable, body))
        return body
