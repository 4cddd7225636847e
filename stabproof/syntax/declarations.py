"""What a declaration or a binder gives: a variable of some sort, and what its sort says of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from stabproof.errors import InputError
from stabproof.syntax.inference import infer_sort
from stabproof.syntax.nodes import Node, first_use
from stabproof.syntax.scope import CONSTANTS, RESERVED, Scope, written_sort
from stabproof.syntax.source import Source
from stabproof.terms.build import ONE, TRUE, all_of, forall, rational
from stabproof.terms.sorts import (
    BOOL,
    EXT,
    INT,
    MAT,
    OMEGA,
    REAL,
    VEC,
    Sort,
    function,
    points,
    product,
    space,
    spaces_in,
)
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import DISTRIBUTION, OUTCOME

UNDECIDED = space("?")  # a part of a wanted sort that could be anything
_BASIC = {sort.kind: sort for sort in (INT, REAL, EXT, BOOL, VEC, MAT)} | {"function": function(REAL, REAL)}
_INFORMATION = space("Information")
_BASIC |= {"sigma_algebra": function(OMEGA, _INFORMATION), "filtration": function(OMEGA, INT, _INFORMATION)}
_BASIC |= {"finite": function(INT, BOOL)}


def members_of(sort: Node) -> Node:
    """The sort of each member, if it is that of a family."""
    is_family = sort.text in ("->", "sequence", "random") and bool(sort.args)
    return members_of(sort.args[-1]) if is_family else sort


def sizes_of(sort: Node) -> tuple[Node, ...]:
    """What stands in the brackets of `matrix(m, n)` or `vector(n)`, or of a family of such."""
    members = members_of(sort)
    return members.args if members.text in ("vector", "matrix") else ()


class Bound(NamedTuple):
    variable: Term
    condition: Term  # from `x > 0`, `x in Omega` or `distribution P`


class Declarations(ABC):
    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    def term(self, node: Node, scope: Scope, wanted: Sort | None = None) -> Term:
        """The term that a node stands for."""

    def error(self, message: str, node: Node) -> InputError:
        return self.source.error(message, node.start, node.end)

    def typed(self, node: Node) -> str:
        return self.source.excerpt(node.start, node.end)

    def sort(self, node: Node, scope: Scope) -> Sort:
        if node.kind == "unsorted":
            return REAL
        if node.text == "points":
            weights = [rational(self.term(weight, scope)) or 0 for weight in node.args]
            if min(weights, default=0) <= 0:
                raise self.error("a finite space needs positive rational weights, as in `points(1/2, 1/2)`", node)
            return points(weights)
        parts = [] if node.text in ("vector", "matrix") else [self.sort(part, scope) for part in node.args]
        match node.text:
            case "->":
                return function(*parts)
            case ",":
                return product(*parts)
            case "random":
                return function(OMEGA, *parts)
            case "sequence":
                return function(INT, *parts or [REAL])
            case "set":
                return function(*parts or [VEC], BOOL)
            case "distribution":
                return function(*parts or [scope.home], REAL)
        if found := _BASIC.get(node.text) or self._space(node.text, scope):
            return found
        sorts = "`real`, `integer`, `vector`, `matrix`, `truth`, or a space, whose name starts with a capital"
        raise self.error(f"`{node.text}` is not a sort: use {sorts}", node)

    def _space(self, name: str, scope: Scope) -> Sort | None:
        return scope.spaces.get(name) or (space(name) if name[0].isupper() else None)

    def bind(
        self, binders: Sequence[Node], uses: Sequence[Node], scope: Scope, wanted: Sort | None = None
    ) -> tuple[list[Bound], Scope]:
        """The variables, and the scope inside them. `wanted` is the sort of a function of them, if that is known."""
        found: list[Bound] = []
        for number, binder in enumerate(binders):
            self.require_free_name(binder)
            if any(binder.text == other.text for other in binders[:number]):
                raise self.error(f"`{binder.text}` is named twice", binder)
            later = {other.text for other in binders[number:]}
            if len(binder.args) > 1 and (use := first_use(binder.args[1].args[1], later)):
                message = f"`{use.text}` is bound here, so it can't also set the range of `{binder.text}`: rename it"
                raise self.error(message, use)
            given, wanted = wanted.parts if wanted and wanted.kind == "function" else (None, None)
            given = None if given is None or UNDECIDED in spaces_in(given) else given
            sort, conditions = self._sort_of_binder(binder, scope)
            sort = sort or given or infer_sort(binder.text, [*conditions, *uses], scope, later)
            variable = var(binder.text, sort)
            scope = self.declaring(variable, binder.args[0], scope, bound=True)
            meanings = [self.term(condition, scope) for condition in conditions]
            found.append(Bound(variable, all_of(self.sort_condition(variable, binder.args[0], scope), *meanings)))
        return found, scope

    def declaring(self, variable: Term, sort: Node, scope: Scope, bound: bool = False) -> Scope:
        shapes = {name: shape for name, shape in scope.shapes.items() if name != variable}
        if sizes := self._sizes(sort, scope):
            shapes[variable] = sizes[0], sizes[1] if sizes[1:] else ONE
        return replace(scope.declaring(variable, members_of(sort).text == "distribution", bound), shapes=shapes)

    def _sizes(self, sort: Node, scope: Scope) -> list[Term]:
        sizes = [self.term(size, replace(scope, has_vectors=True)) for size in sizes_of(sort)]
        for node, size in zip(sizes_of(sort), sizes, strict=True):
            if size.sort != INT:
                raise self.error(f"a size is an integer, and `{self.typed(node)}` is not declared as one", node)
        return sizes

    def require_free_name(self, binder: Node) -> None:
        if binder.text in CONSTANTS or binder.text in RESERVED:
            what = "a constant" if binder.text in CONSTANTS else "a function"
            raise self.error(f"`{binder.text}` is {what}, so it can't be a variable: choose another name", binder)

    def declared_sort(self, binder: Node, scope: Scope) -> tuple[Sort, Sequence[Node]]:
        """The sort of a declared name, and the conditions typed after it."""
        sort, conditions = self._sort_of_binder(binder, scope)
        return sort or REAL, conditions

    def _sort_of_binder(self, binder: Node, scope: Scope) -> tuple[Sort | None, Sequence[Node]]:
        declared, *conditions = binder.args
        if declared.kind != "unsorted":
            return self.sort(declared, scope), conditions
        if not conditions or conditions[0].kind != "in":
            return None, conditions
        members = conditions[0].args[1]
        if members.kind == "range":
            return INT, conditions
        if members.kind == "name" and members.text not in scope.variables and not scope.definition(members.text):
            return self.sort(members._replace(kind="sort"), scope), []
        if members.kind == "apply" and members.args[0].text == "points":
            return self.sort(members._replace(kind="sort", text="points", args=members.args[1:]), scope), []
        sort = written_sort(self.term(members, scope).sort)
        return (sort.parts[0] if sort.kind == "function" else None), conditions

    def sort_condition(self, value: Term, sort: Node, scope: Scope) -> Term:
        """What a word such as `distribution` or `matrix(m, n)` says of a variable, or of each member of a family."""
        if sort.text == "distribution":
            return DISTRIBUTION(value)
        if sort.text in ("finite", "filtration") or (sort.text in ("vector", "matrix") and sort.args):
            from stabproof.vocabulary import matrices, probability, sets

            if sort.text == "filtration":
                t = fresh("t", INT, [value])
                return probability.filtration(probability.family_of(t, value(OUTCOME, t)))
            word = {"finite": sets.finite_set, "vector": matrices.length, "matrix": matrices.shape}[sort.text]
            return word(value, *self._sizes(sort, scope))
        if sort.text not in ("->", "sequence", "random") or not sort.args:
            return TRUE
        arguments = []
        for _ in range(max(len(sort.args) - 1, 1)):
            source = value.sort.parts[0]
            arguments.append(
                OUTCOME if sort.text == "random" else fresh("t" if source == INT else "x", source, [value])
            )
            value = value(arguments[-1])
        condition = self.sort_condition(value, sort.args[-1], scope)
        return TRUE if condition == TRUE else forall(arguments, condition)
