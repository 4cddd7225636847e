"""A call of a word of the vocabulary, read as a term."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.syntax.application import Application
from stabproof.syntax.arrays import Arrays
from stabproof.syntax.declarations import UNDECIDED
from stabproof.syntax.nodes import Node
from stabproof.syntax.scope import Scope
from stabproof.syntax.words import (
    ANY,
    FAMILY,
    ORDERS,
    OVER_SETS,
    SETS,
    SIZE,
    WORDS,
)
from stabproof.terms.build import DIM, TRUE, all_of, any_of, eq
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, VEC, Sort, function
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary import calculus

_BY_SIZE = ("trace", "det", "frobenius_norm", "nuclear_norm")  # their value at `I` depends on its size


class Words:
    def __init__(self, reader: Application, scope: Scope) -> None:
        self.reader, self.scope = reader, scope

    def term(self, name: str, node: Node, arguments: Sequence[Node]) -> Term:
        if name in ORDERS:
            return self._order(name, node, arguments)
        if name == "derivative":
            return self._derivative(node, arguments)
        if name == "prod" and len(arguments) == 4:
            index, _, body = self._bound(arguments[:2], INT)
            limits = [self.reader.at_sort(end, self.scope, REAL) for end in arguments[2:]]
            return make("prod", lam(index, self.reader.fitted(arguments[0], body, REAL)), *limits)
        if name in OVER_SETS and (name not in WORDS or arguments[2:] or arguments[-1].kind == "in"):
            return self._over_set(name, node, arguments)
        return self._listed(name, node, arguments)

    def _listed(self, name: str, node: Node, arguments: Sequence[Node]) -> Term:
        given = arguments[-1].args if arguments[-1].kind == "given" else ()
        arguments = arguments[:-1] if given else arguments
        if name in ("entropy", "discrete") and len(arguments) > 1:
            arguments = [_together(arguments)]
        counts = {
            count: word
            for word in WORDS[name]
            for count in (len(word.takes), len(word.takes) - (word.takes[-1] == SIZE))
        }
        if (word := counts.get(len(arguments))) is None:
            wanted = " or ".join(map(str, sorted(counts)))
            raise self.reader.error(
                f"`{name}` takes {wanted} argument{'s' * (wanted != '1')}, not {len(arguments)}", node
            )
        if given and not word.given:
            raise self.reader.error(f"`{name}` takes no `|` here", given[0])
        values = [self._argument(part, sort) for part, sort in zip(arguments, word.takes, strict=False)]
        if name in _BY_SIZE and len(values) == 1:
            Arrays(self.reader, self.scope).require_size(arguments[0], values[0])
        if name == "Gaussian" and values[1].sort == MAT:
            values[0] = self.reader.fitted(arguments[0], values[0], VEC)
        if len(values) < len(word.takes):
            pairs = [pair for pair in zip(arguments, values, strict=True) if pair[1].sort == MAT]
            values.append(Arrays(self.reader, self.scope).size(*pairs[0]) if pairs else DIM)
        value = word.build(*values, *([self.reader.term(_together(given), self.scope)] if given else []))
        return self.reader.of_random(node, value, self.scope) if word.random else value

    def _argument(self, node: Node, sort: Sort) -> Term:
        if sort == ANY:
            return self.reader.term(node, self.scope)
        if ANY not in sort.parts:
            return self.reader.at_sort(node, self.scope, INT if sort == SIZE else sort)
        wanted = function(*(UNDECIDED if part == ANY else part for part in sort.parts))
        value = self.reader.term(node, self.scope, wanted)
        if value.sort.kind != "function" or (sort.parts[1] == BOOL) != (value.sort.parts[1] == BOOL and sort != FAMILY):
            raise self.reader.error(
                f"`{self.reader.typed(node)}` is not {'a set' if sort == SETS else 'a function'}", node
            )
        return value

    def _bound(self, arguments: Sequence[Node], sort: Sort | None) -> tuple[Term, Term, Term]:
        """From a body, a variable and perhaps a condition: the variable, all that is asked of it, and the body."""
        body, binder, *more = arguments
        wanted = sort and function(sort, REAL)
        [(variable, condition)], inner = self.reader.bind([self._binder(binder)], [body, *more], self.scope, wanted)
        if sort and variable.sort != sort:
            raise self.reader.error(f"`{variable.data}` must be {sort} here, not {variable.sort}", binder)
        condition = all_of(condition, *(self.reader.at_sort(part, inner, BOOL) for part in more))
        return variable, condition, self.reader.term(body, inner)

    def _binder(self, node: Node) -> Node:
        """A word that a user may hide can't tell the grammar that this is a binder."""
        name = node.args[0] if node.kind in ("in", "chain") else node
        if node.kind != "binder" and (name.kind != "name" or len(node.args) > 2):
            raise self.reader.error("expected a variable, perhaps with its range, as in `k in S`", node)
        unsorted = node._replace(kind="unsorted", text="", args=())
        return (
            node
            if node.kind == "binder"
            else name._replace(kind="binder", args=(unsorted, *[node] * (name is not node)))
        )

    def _over_set(self, name: str, node: Node, arguments: Sequence[Node]) -> Term:
        if len(arguments) not in (2, 3):
            raise self.reader.error(
                f"`{name}` takes a body and a variable with its set, as in `{name}(f(k), k in S)`", node
            )
        variable, condition, body = self._bound(arguments, None if name in ("max", "min") else INT)
        if condition == TRUE and name not in ("max", "min"):
            forms = f"`{name}(f(k), k in S)`" + f" or `{name}(f(k), k, 1, n)`" * (name in ("sum", "prod"))
            raise self.reader.error(f"`{variable.data}` needs a range, as in {forms}", arguments[1])
        if name != "sum" or body.sort not in (VEC, MAT):
            body = self.reader.fitted(arguments[0], body, REAL)
        return OVER_SETS[name](variable, condition, body)

    def _derivative(self, node: Node, arguments: Sequence[Node]) -> Term:
        if len(arguments) not in (2, 3) or arguments[1].kind != "name":
            raise self.reader.error(
                "`derivative` takes a body, its variable and perhaps a point: `derivative(x^2, x, 1)`", node
            )
        variable, _, body = self._bound(arguments[:2], REAL)
        body = self._unabbreviated(arguments[0], self.reader.fitted(arguments[0], body, REAL), [variable])
        return calculus.derivative(variable, body, self.reader.at_sort(arguments[-1], self.scope, REAL))

    def _order(self, name: str, node: Node, arguments: Sequence[Node]) -> Term:
        names = [part for part in arguments[2:] if part.kind == "name"]
        if not names:
            raise self.reader.error(
                f"`{name}` takes two sides, the variables that vary, and any conditions on them", node
            )
        bound, inner = self.reader.bind(list(map(self._binder, names)), arguments[:2], self.scope)
        variables = [variable for variable, _ in bound]
        left, right = (
            self._unabbreviated(side, self.reader.at_sort(side, inner, REAL), variables) for side in arguments[:2]
        )
        where = all_of(*(self.reader.at_sort(part, inner, BOOL) for part in arguments[2:] if part.kind != "name"))
        return ORDERS[name](left, right, variables, where)

    def _unabbreviated(self, node: Node, body: Term, variables: Sequence[Term]) -> Term:
        """After `let a = x^2`, the derivative of `a` in x would be 0, since the x that is bound here is another."""
        for name in sorted(body.free & set(self.scope.lets), key=lambda each: each.data):
            if hidden := [each.data for each in variables if each.data in {x.data for x in self.scope.lets[name].free}]:
                raise self.reader.error(
                    f"`{name.data}` would not vary with `{hidden[0]}`: write `let {name.data}({hidden[0]}) = …`", node
                )
        return body

    def members(self, node: Node) -> Term:
        """`{1, 3}`, or `{k in 1..n : condition}`."""
        if node.args and node.args[0].kind == "binder":
            variable, condition, _ = self._bound([node.args[1], *node.args], None)
            return lam(variable, condition)
        values = [self.reader.term(part, self.scope) for part in node.args]
        member = fresh("k", values[0].sort if values else INT, values)
        return lam(member, any_of(*(eq(member, value) for value in values)))


def _together(parts: Sequence[Node]) -> Node:
    return (
        parts[0]
        if len(parts) == 1
        else Node("pair", "", (parts[0], _together(parts[1:])), parts[0].start, parts[-1].end)
    )
