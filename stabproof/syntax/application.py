"""Elaborate names, and whatever is applied to arguments: operations, definitions, functions, sums and integrals."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache

from stabproof.errors import InputError
from stabproof.syntax.declarations import UNDECIDED, Declarations
from stabproof.syntax.grammar import BINDING_WORDS
from stabproof.syntax.nodes import Node
from stabproof.syntax.scope import ALIASES, CONSTANTS, OPERATIONS, RESERVED, Scope, is_random
from stabproof.terms.build import DIM, FALSE, TRUE, ZERO, all_of, ite
from stabproof.terms.definedness import defined
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import (
    BOOL,
    EXT,
    INT,
    MAT,
    REAL,
    VEC,
    Sort,
    function,
    match_spaces,
    replace_spaces,
    spaces_in,
    within,
)
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Definition, Term, lam, make, point, var
from stabproof.terms.vocabulary import OUTCOME, PR

_CURVE = function(REAL, REAL)
_TAKES: dict[str, Sequence[Sort | None]] = {
    **dict.fromkeys([*ELEMENTARY, "floor", "ceil", "real"], (EXT,)),
    **dict.fromkeys(("first", "second", "index"), (None,)),
    **dict.fromkeys(("limit_left", "limit_right"), (_CURVE, EXT, EXT)),
    **dict.fromkeys(("dim", "origin"), ()),
    "binomial": (REAL, REAL),
    "polygamma": (INT, REAL),
    "norm": (VEC,),
    "inner": (VEC, VEC),
    "basis": (INT,),
    "ite": (BOOL, None, None),
    "provided": (None, BOOL),
    "has_derivative": (_CURVE, REAL, REAL),
}
_NOUNS = {INT: "an integer", REAL: "a real number", EXT: "a number", VEC: "a vector", BOOL: "a statement"}
_NOUNS |= {MAT: "a matrix"}


def _noun(sort: Sort) -> str:
    return _NOUNS.get(sort) or f"{'a function' if sort.kind == 'function' else 'a point of'} `{sort}`"


def _ignores_argument(function: Term) -> bool:
    return function.op == "lam" and not function.args[0].loose


@lru_cache(maxsize=5_000)
def _averaged(term: Term) -> frozenset[Term]:
    """The free variables that stand under an expectation, here or in a definition."""
    if term.op == "lam" and term.data == OUTCOME.sort:
        return term.free
    found = frozenset[Term]().union(*map(_averaged, term.args))
    if term.op == "call":
        pairs = zip(term.data[0].parameters, term.args, strict=True)
        found = found.union(*(arg.free for parameter, arg in pairs if parameter in _averaged(term.data[0].meaning)))
    return found


def _is_wider_form(name: str, arguments: Sequence[Node]) -> bool:
    """`norm(v, p)`, `Pr(A | B)`, and a sum or an extremum over a set."""
    if name in ("max", "min"):
        return any(part.kind in ("in", "chain", "and", "or", "not") for part in arguments[1:])
    if name == "sum" and len(arguments) in (2, 3):
        return len(arguments[1].args) > 1 or arguments[-1].kind in ("in", "chain", "and", "or", "not", "apply")
    return len(arguments) == 2 and (name == "norm" or (name, arguments[1].kind) == ("Pr", "given"))


def _as_function(definition: Definition) -> Term:
    value = definition(*definition.parameters)
    for parameter in reversed(definition.parameters):
        value = lam(parameter, value)
    return value


class Application(Declarations):
    @abstractmethod
    def operand(self, node: Node, scope: Scope) -> Term:
        """A term that may be only a part of a mixture."""

    @abstractmethod
    def word(self, name: str, node: Node, arguments: Sequence[Node], scope: Scope) -> Term:
        """A call of one of the words of `words.py`. Any other name is an error."""

    def at_sort(self, node: Node, scope: Scope, sort: Sort) -> Term:
        return self.fitted(node, self.toward(node, scope, sort), sort)

    def toward(self, node: Node, scope: Scope, sort: Sort | None) -> Term:
        """The term, at this sort if it can be."""
        if sort is None:
            return self.term(node, scope)
        if not is_random(sort):
            return self.converted(self.term(node, scope, sort), sort)
        value = self.toward(node, scope, sort.parts[1])
        if value.op == "apply" and value.args[1] == OUTCOME and OUTCOME not in value.args[0].free:
            return value.args[0]
        return lam(OUTCOME, value)

    def converted(self, term: Term, sort: Sort) -> Term:
        if sort == VEC and term == ZERO:
            return make("origin", hint="0")
        if sort == MAT and term == ZERO:
            return make("identity", 0, hint="0")
        if sort in (VEC, MAT) and term == -ZERO:
            return -self.converted(ZERO, sort)
        if sort.kind == "points" and term.op == "num" and term.data in range(len(sort.weights)):
            return point(sort, int(term.data))
        return make("real", term, hint="implicit") if (term.sort, sort) == (EXT, REAL) else term

    def fitted(self, node: Node, term: Term, sort: Sort) -> Term:
        term = self.converted(term, sort)
        if not within(term.sort, sort):
            raise self.misfit(node, term, sort)
        return term

    def misfit(self, node: Node, term: Term, sort: Sort) -> InputError:
        text, advice = self.typed(node), ""
        if term.op == "var" and term.sort == REAL and sort in (INT, VEC, MAT):
            advice = f": declare it with `{sort} {text}`"
        elif term.sort == VEC and sort in (REAL, EXT):
            advice = f": perhaps `norm({text})`"
        elif term.sort == MAT and sort == VEC:
            advice = f": for a norm, write `operator_norm({text})` or `frobenius_norm({text})`"
        elif sort == BOOL:
            advice = ", such as a relation with `<=`, `<`, `>=`, `>` or `=`"
        return self.error(f"`{text}` is {_noun(term.sort)}, but {_noun(sort)} is needed here{advice}", node)

    def name(self, node: Node, scope: Scope, wanted: Sort | None) -> Term:
        name = node.text
        self._refuse_bound_subscript(node, scope)
        if (known := scope.variables.get(name)) is not None:
            return known(OUTCOME) if is_random(known.sort) else known
        if name in CONSTANTS:
            return CONSTANTS[name]
        if wanted == BOOL and name in ("true", "false"):
            return TRUE if name == "true" else FALSE
        if name == "dim" and (scope.has_vectors or scope.has_matrices):
            return DIM
        definition = scope.definitions.get(name)
        if definition and not definition.parameters:
            return definition()
        if definition and wanted and wanted.kind == "function":
            return _as_function(definition)
        if name == "I" and scope.has_matrices:
            return make("identity", DIM, hint="I")
        if wanted == _CURVE and ALIASES.get(name, name) in ELEMENTARY:
            return lam(var("x"), make(ALIASES.get(name, name), var("x")))
        if name in RESERVED:
            raise self.error(f"`{name}` is a function: its arguments go in brackets, as in `{name}(…)`", node)
        return var(name)

    def _refuse_bound_subscript(self, node: Node, scope: Scope) -> None:
        """`x_k` is one name, and so a constant in `sum(x_k, k, 1, n)`. Nobody who writes that means it."""
        stem, _, index = node.text.rstrip("'").rpartition("_")
        if stem and index in scope.bound and scope.variables[index].sort == INT and node.text not in scope.bound:
            raise self.error(
                f"`{self.typed(node)}` is one name, which would not depend on `{index}`: "
                f"declare `sequence {stem}` and write `{stem}({index})`, or rename it",
                node,
            )

    def application(self, node: Node, scope: Scope) -> Term:
        value = self._application(node, scope)
        # Read as it stands, `Var(Y)` would be 0 after `define Var(X) = E[(X - E[X])^2]`.
        if OUTCOME in value.free and OUTCOME in _averaged(scope.expanded(value)):
            raise self.error(
                f"`{self.typed(node.args[0])}` takes an expectation that would hold this random argument fixed: "
                "declare its parameter `random`",
                node,
            )
        return self.of_random(node, value, scope) if value.op == "call" and value.data[0] is PR else value

    def of_random(self, node: Node, average: Term, scope: Scope) -> Term:
        """An expectation or a probability. With `random X, Y` forgotten, `E[X*Y] = E[X]*E[Y]` would be true."""
        has_random = any(is_random(variable.sort) for variable in scope.variables.values())
        if average.free and scope.is_whole and not has_random:
            name = min(variable.data for variable in average.free)
            raise self.error(f"nothing here is random: declare what is, as in `random {name}`", node)
        return average

    def _application(self, node: Node, scope: Scope) -> Term:
        head, *arguments = node.args
        if head.kind == "name" and not scope.is_function(head.text):
            name = ALIASES.get(head.text, head.text)
            if head.text not in scope.definitions and _is_wider_form(name, arguments):
                return self.word(name, node, arguments, scope)
            if definition := scope.definition(head.text):
                return self.call(definition, node, arguments, scope)
            if name in BINDING_WORDS:
                return self._binding(name, node, arguments, scope)
            if name in OPERATIONS:
                return self.operation(name, node, arguments, scope)
            return self.word(name, node, arguments, scope)
        return self._applied(self.term(head, scope), head, arguments, scope)

    def _applied(self, value: Term, head: Node, arguments: Sequence[Node], scope: Scope) -> Term:
        pending = list(arguments)
        while pending:
            if value.sort.kind != "function":
                if len(pending) < len(arguments):
                    raise self.error(f"`{self.typed(head)}` is given too many arguments", pending[0])
                raise self.error(f"`{self.typed(head)}` is not a function: write `*` for a product", head)
            source, target = value.sort.parts
            if source.kind == "product" and len(pending) == 2 and target.kind != "function":
                pending = [Node("pair", "", tuple(pending), pending[0].start, pending[1].end)]
            argument = self.at_sort(pending[0], scope, source)
            if _ignores_argument(scope.expanded(value)) and defined(scope.expanded(argument)) != TRUE:
                raise self.error(f"`{self.typed(head)}` ignores this argument, which may have no value", pending[0])
            value, pending = value(argument), pending[1:]
        return value

    def _count(self, name: str, node: Node, given: int, wanted: int, form: str = "") -> None:
        if given != wanted:
            raise self.error(f"`{name}` takes {wanted} argument{'s' * (wanted != 1)}{form}, not {given}", node)

    def operation(self, name: str, node: Node, arguments: Sequence[Node], scope: Scope) -> Term:
        takes = _TAKES.get(name, [EXT] * max(len(arguments), 2))
        self._count(name, node, len(arguments), len(takes))
        values = [self.toward(part, scope, sort) for part, sort in zip(arguments, takes, strict=True)]
        if name in ("sqrt", "abs", "inner") and values[0].sort in (MAT, function(INT, BOOL)):
            from stabproof.vocabulary import matrices, sets

            if values[0].sort == MAT and name != "abs":
                return matrices.matrix_sqrt(*values) if name == "sqrt" else matrices.matrix_inner(*values)
            if values[0].sort != MAT and name == "abs":
                return sets.cardinality(*opened(values[0]))
        triples = zip(arguments, values, takes, strict=True)
        return make(name, *[self.fitted(part, value, sort) if sort else value for part, value, sort in triples])

    def call(self, definition: Definition, node: Node, arguments: Sequence[Node], scope: Scope) -> Term:
        count = len(definition.parameters)
        if len(arguments) < count or definition.meaning.sort.kind != "function":
            self._count(definition.name, node, len(arguments), count)
        spaces: dict[Sort, Sort] = {}
        values: dict[int, Term] = {}
        # Named functions go first: they fix the spaces that a `fun` or a number is then read in.
        order = sorted(
            range(count), key=lambda n: (definition.parameters[n].sort.kind != "function", arguments[n].kind == "fun")
        )
        for number in order:
            sort = definition.parameters[number].sort
            values[number] = self.at_pattern(arguments[number], scope, sort, spaces)
        value = definition(*[values[number] for number in range(count)])
        return self._applied(value, node.args[0], arguments[count:], scope) if arguments[count:] else value

    def at_pattern(self, node: Node, scope: Scope, pattern: Sort, spaces: dict[Sort, Sort]) -> Term:
        """The term, at a sort whose spaces may stand for any sort. What they stand for is added to `spaces`."""
        if spaces_in(pattern.parts[1] if is_random(pattern) else pattern) <= set(spaces):
            return self.at_sort(node, scope, replace_spaces(pattern, spaces))
        known = {**dict.fromkeys(spaces_in(pattern) - {OUTCOME.sort}, UNDECIDED), **spaces}
        value = self.toward(node, scope, replace_spaces(pattern, known))
        match_spaces(pattern, value.sort, spaces)
        return self.fitted(node, value, replace_spaces(pattern, spaces))

    def function_of(self, binders: Sequence[Node], body: Node, scope: Scope, wanted: Sort | None = None) -> Term:
        bound, inner = self.bind(binders, [body], scope, wanted)
        for _ in bound:
            wanted = wanted.parts[1] if wanted and wanted.kind == "function" else None
        value = self.toward(body, inner, wanted)
        for binder, (variable, condition) in reversed(list(zip(binders, bound, strict=True))):
            if condition != TRUE and len(binder.args) > 1:
                raise self.error("a function is defined on a whole sort: use `if … then … else …` in its body", binder)
            value = lam(variable, value)
        return value

    def _binding(self, name: str, node: Node, arguments: Sequence[Node], scope: Scope) -> Term:
        if name in ("integ", "has_integ", "sup", "inf"):
            return self._over_sort(name, node, arguments, scope)
        self._count(name, node, len(arguments), 4, " (the body, its variable and the two limits)")
        body, binder, *ends = arguments
        sort = INT if name.startswith("sum") else REAL
        [(index, condition)], inner = self.bind([binder], [], scope, function(sort, REAL))
        if index.sort != sort or condition != TRUE:
            raise self.error(f"the variable of `{name}` is {_noun(sort)}, with no condition but its limits", binder)
        value = self.operand(body, inner) if name == "sum" else self.term(body, inner)
        limits = [self.at_sort(end, scope, REAL if value.sort in (VEC, MAT) else EXT) for end in ends]
        if name == "sum" and value.sort.kind == "function":
            x = fresh("x", value.sort.parts[0], [value, index, *limits])
            return lam(x, make(name, lam(index, value(x)), *limits))
        if name != "sum" or value.sort not in (VEC, MAT):
            value = self.fitted(body, value, EXT if name.endswith("_ext") else REAL)
        return make(name, lam(index, value), *limits)

    def _over_sort(self, name: str, node: Node, arguments: Sequence[Node], scope: Scope) -> Term:
        if len(arguments) != 3:
            self._count(name, node, len(arguments), 2, " (the body and its variable; a condition may follow)")
        body, binder, *more = arguments
        [(variable, condition)], inner = self.bind([binder], [body, *more], scope)
        for part in more:
            stated = self.at_sort(part, inner, BOOL)
            condition = stated if condition == TRUE else all_of(condition, stated)
        value = self.at_sort(body, inner, EXT)
        if name in ("sup", "inf"):
            return make(name, lam(variable, value), lam(variable, condition))
        return make(name, lam(variable, value if condition == TRUE else ite(condition, value, 0)))
