"""Turn what was typed into a term: look names up, check sorts, and say where they don't fit.

The sort that a place wants flows down as a hint. It decides the sort of a `fun`'s variable, and makes `0` a vector.
A term that may be infinite, put where a real is needed, has a value only where it is finite.
"""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stabproof.syntax.application import Application
from stabproof.syntax.mixtures import mixture, pointwise
from stabproof.syntax.nodes import Node, ungrouped
from stabproof.syntax.numerals import TOO_LARGE, is_too_large, numeral
from stabproof.syntax.scope import OPERATIONS, VOCABULARY, Scope
from stabproof.terms.build import TRUE, ZERO, all_of, conjuncts, implies, integ
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, REAL, VEC, Sort, SortError, is_number
from stabproof.terms.tree import Term, lam, make
from stabproof.terms.vocabulary import OUTCOME

if TYPE_CHECKING:
    from stabproof.syntax.arrays import Arrays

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
            term = self._whole(node, self._unmixed(node, scope, wanted))
            return mixture(term) if term.op == "lam" and self._mixes(node) and _of_densities(term, scope) else term
        except SortError as error:
            raise self.error(str(error), node) from None

    def _whole(self, node: Node, term: Term) -> Term:
        if term.hint == "row":
            raise self.error(
                f"`{self.typed(node)}` is a row: it belongs in a product, as in `u^T*A*v` or `u*v^T`", node
            )
        return term

    def _factor(self, node: Node, scope: Scope) -> Term:
        """An operand that may be a row."""
        node = node.args[0] if node.kind == "group" and node.args[0].kind == "pow" else node
        return self._power(node, scope) if node.kind == "pow" else self.operand(node, scope)

    def _power(self, node: Node, scope: Scope) -> Term:
        base = self.toward(node.args[0], scope, EXT)
        if base.sort in (VEC, MAT):
            return self._arrays(scope).power(node, base)
        power = make("pow", self.fitted(node.args[0], base, EXT), self.at_sort(node.args[1], scope, EXT))
        if is_too_large(power):
            raise self.error(TOO_LARGE, node)
        return power

    def formula(self, node: Node, scope: Scope) -> Term:
        return self.at_sort(node, scope, BOOL)

    def word(self, name: str, node: Node, arguments: Sequence[Node], scope: Scope) -> Term:
        from stabproof.syntax.calls import Words
        from stabproof.syntax.words import NAMES

        if name in NAMES:
            return Words(self, scope).term(name, node, arguments)
        close = difflib.get_close_matches(name, [*OPERATIONS, *VOCABULARY, *scope.definitions, *sorted(NAMES)], 1, 0.7)
        advice = f"did you mean `{close[0]}`? Otherwise " if close else ""
        message = (
            f"`{name}` is not a known function: {advice}write `{name}*(…)` for a product, or declare `function {name}`"
        )
        raise self.error(message, node.args[0])

    def _arrays(self, scope: Scope) -> Arrays:
        from stabproof.syntax.arrays import Arrays

        return Arrays(self, scope)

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
            case "add" | "neg" | "div":
                return self._arithmetic(node, [self.operand(part, scope) for part in parts], scope)
            case "mul":
                return self._arithmetic(node, [self._factor(part, scope) for part in parts], scope)
            case "pow":
                return self._power(node, scope)
            case "entry":
                return self._arrays(scope).entry(node)
            case "list":
                return self._arrays(scope).table(node)
            case "set":
                return self._set(node, scope, wanted)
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
                branches = self.alike(parts[1:], [self.term(part, scope, wanted) for part in parts[1:]], scope, wanted)
                return make("ite", self.formula(parts[0], scope), *branches)
            case "pair":
                if len(parts) > 2:
                    raise self.error("a pair has two parts: write `(a, (b, c))` for more", node)
                sorts = wanted.parts if wanted and wanted.kind == "product" else (None, None)
                return make("pair", *[self.toward(part, scope, sort) for part, sort in zip(parts, sorts, strict=True)])
            case "E":
                return self.word("E", node, parts, scope) if parts[1:] else self._expectation(node, scope)
            case "forall" | "exists":
                return self._quantified(node, scope)
            case "fun":
                return self.function_of(parts[:-1], parts[-1], scope, wanted)
        raise self.error(f"`{self.typed(node)}` is not an expression", node)

    def _expectation(self, node: Node, scope: Scope) -> Term:
        value = self.toward(node.args[0], scope, EXT)
        if value.sort not in (VEC, MAT):
            return self.of_random(node, integ(OUTCOME, self.fitted(node.args[0], value, EXT)), scope)
        from stabproof.vocabulary.probability import expectation

        return self.of_random(node, expectation(value), scope)

    def _set(self, node: Node, scope: Scope, wanted: Sort | None) -> Term:
        if wanted and is_number(wanted) and len(node.args) == 1:
            raise self.error("`{` makes a set: group with round brackets", node)
        from stabproof.syntax.calls import Words

        return Words(self, scope).members(node)

    def _arithmetic(self, node: Node, operands: list[Term], scope: Scope) -> Term:
        for part, operand in zip(node.args, operands, strict=True):
            if not (is_number(operand.sort) or operand.sort in (VEC, MAT) or operand.sort.parts[1:] == (REAL,)):
                raise self.misfit(part, operand, EXT)
        if any(operand.sort.kind == "function" for operand in operands):
            return pointwise(node.kind, operands)
        if node.kind == "mul" and any(operand.sort == MAT or operand.hint == "row" for operand in operands):
            return self._arrays(scope).product(node, operands)
        vectors = [part for part, operand in zip(node.args, operands, strict=True) if operand.sort in (VEC, MAT)]
        if vectors and node.kind == "add":
            operands = self.alike(node.args, operands, scope)
        elif node.kind == "mul" and len(vectors) > 1:
            left, right = map(self.typed, vectors[:2])
            raise self.error(f"two vectors can't be multiplied: write `inner({left}, {right})`", node)
        elif node.kind == "div" and operands[1].sort in (VEC, MAT):
            raise self.misfit(node.args[1], operands[1], REAL)
        elif vectors:
            operands = [self.converted(operand, REAL) if operand.sort == EXT else operand for operand in operands]
        return make(node.kind, *operands)

    def _chain(self, node: Node, scope: Scope) -> Term:
        sides = [self.term(part, scope) for part in node.args]
        links = [
            self.relation(symbol, node.args[number : number + 2], sides[number : number + 2], scope)
            for number, symbol in enumerate(node.text.split())
        ]
        return make("and", *links, hint="chain") if len(links) > 1 else links[0]

    def relation(self, symbol: str, nodes: Sequence[Node], sides: Sequence[Term], scope: Scope) -> Term:
        if symbol in ("=", "!="):
            equation = make("eq", *self.alike(nodes, sides, scope))
            return equation if symbol == "=" else make("not", equation)
        if any(side.sort == MAT for side in sides):
            return self._arrays(scope).order(symbol, nodes, self.alike(nodes, sides, scope))
        left, right = (self.fitted(node, side, EXT) for node, side in zip(nodes, sides, strict=True))
        op = "le" if symbol.endswith("=") else "lt"
        return make(op, left, right) if symbol.startswith("<") else make(op, right, left, hint=">")

    def alike(
        self, nodes: Sequence[Node], terms: Sequence[Term], scope: Scope, wanted: Sort | None = None
    ) -> list[Term]:
        """Terms that must be of one kind, such as the sides of an equation."""
        first = next((term.sort for term in terms if term not in (ZERO, -ZERO)), wanted or INT)
        if first.kind in ("function", "product"):
            return list(terms)
        sort = EXT if is_number(first) else first
        terms = [self.fitted(node, term, sort) for node, term in zip(nodes, terms, strict=True)]
        return self._arrays(scope).alike(nodes, terms) if sort == MAT or (sort == VEC and scope.shapes) else terms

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
