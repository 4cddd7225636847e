"""The built-in functions of matrices, conditioning, sets, norms, information and calculus, as they are typed.

Any variable or definition of the user's hides one of the same name.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from stabproof.syntax.application import Application
from stabproof.syntax.arrays import Arrays
from stabproof.syntax.declarations import UNDECIDED
from stabproof.syntax.nodes import Node
from stabproof.syntax.scope import Scope
from stabproof.terms import build
from stabproof.terms.build import DIM, TRUE, all_of, any_of, eq, negation
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, REAL, VEC, Sort, function
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary import calculus, information, matrices, norms, probability, sets

_ANY, _SIZE, _SET = Sort("any"), Sort("size"), sets.SET
_SEQUENCE, _FAMILY, _FUNCTION = function(INT, REAL), function(INT, _ANY), function(VEC, REAL)


class Word(NamedTuple):
    """`takes` lists the sorts of the arguments. A last `_SIZE` may be left out, and is then that of the matrix."""

    build: Callable[..., Term]
    takes: tuple[Sort, ...]
    random: bool = False  # whether it averages over the outcomes
    given: bool = False  # whether `| Z` may follow its arguments


def _indexed(word: Callable[..., Term]) -> Callable[..., Term]:
    """A word that takes an index and a body, as one that takes a function."""
    return lambda family, *rest: word(*opened(family, rest), *rest)


def _on_set(word: Callable[..., Term]) -> Callable[..., Term]:
    """A word that takes an index, a condition and bodies, as one that takes functions and then a set."""

    def apply(*functions: Term) -> Term:
        index = opened(functions[-1], functions)[0]
        return word(index, *(each(index) for each in (functions[-1], *functions[:-1])))

    return apply


def _pointwise(join: Callable[[Term, Term], Term]) -> Callable[[Term, Term], Term]:
    def apply(first: Term, second: Term) -> Term:
        member = fresh("k", first.sort.parts[0], [first, second])
        return lam(member, join(first(member), second(member)))

    return apply


def _mean(value: Term, given: Term | None = None) -> Term:
    if given is not None and given.sort == BOOL:
        return probability.on_event(value, given)
    return (probability.probability if value.sort == BOOL else probability.expectation)(value, given)


def _gradient(f: Term, at: Term) -> Term:
    return (calculus.MATRIX_GRADIENT if at.sort == MAT else calculus.GRADIENT)(f, at)


_SETS = function(_ANY, BOOL)
_DENSITY = function(_ANY, REAL)
# A name with several entries has one for each number of arguments.
WORDS: dict[str, list[Word]] = {
    "transpose": [Word(build.transpose, (MAT,))],
    "trace": [Word(build.trace, (MAT,))],
    "outer": [Word(build.outer, (VEC, VEC))],
    "identity": [Word(build.identity, (INT,))],
    "det": [Word(build.det, (MAT, _SIZE))],
    "inverse": [Word(build.inverse, (MAT, _SIZE))],
    "eigenvalue": [Word(build.eigenvalue, (MAT, INT, _SIZE))],
    "lambda_min": [Word(matrices.lambda_min, (MAT, _SIZE))],
    "lambda_max": [Word(matrices.lambda_max, (MAT, _SIZE))],
    "spectral": [Word(partial(make, "spectral"), (function(REAL, REAL), MAT, _SIZE))],
    "matrix_power": [Word(matrices.matrix_power, (MAT, REAL, _SIZE))],
    "matpow": [Word(partial(make, "matpow"), (MAT, INT))],
    "symmetrized": [Word(partial(make, "symmetrized"), (MAT,))],
    "symmetric": [Word(matrices.symmetric, (MAT,))],
    "psd": [Word(matrices.psd, (MAT,))],
    "pd": [Word(matrices.pd, (MAT, _SIZE))],
    "shape": [Word(matrices.shape, (MAT, INT, INT))],
    "length": [Word(matrices.length, (VEC, INT))],
    "diag": [Word(matrices.diag, (VEC,))],
    "shift": [Word(matrices.SHIFT, (INT,))],
    "vector_of": [Word(matrices.VECTOR_OF, (_SEQUENCE, _SIZE))],
    "matrix_of": [Word(matrices.MATRIX_OF, (function(INT, INT, REAL), INT, _SIZE))],
    "operator_norm": [Word(matrices.operator_norm, (MAT,))],
    "frobenius_norm": [Word(matrices.frobenius_norm, (MAT,))],
    "nuclear_norm": [Word(matrices.nuclear_norm, (MAT,))],
    "weighted_norm": [Word(matrices.weighted_norm, (VEC, MAT))],
    "norm": [Word(norms.lp_norm, (VEC, EXT))],
    "hadamard": [Word(norms.hadamard, (VEC, VEC))],
    "is_norm": [Word(norms.is_norm, (_FUNCTION,))],
    "dual_norm": [Word(norms.dual_norm, (_FUNCTION, VEC))],
    "is_nearest": [Word(norms.IS_NEAREST, (VEC, function(VEC, BOOL), VEC))],
    "projection": [Word(norms.projection, (function(VEC, BOOL), VEC))],
    "bregman": [Word(norms.bregman, (_FUNCTION, VEC, VEC))],
    "grad": [Word(_gradient, (_DENSITY, _ANY))],
    "hessian": [Word(calculus.HESSIAN, (_FUNCTION, VEC))],
    "sign": [Word(sets.sign, (REAL,))],
    "log2": [Word(information.log2, (EXT,))],
    "log10": [Word(lambda x: build.log(x) / build.log(10), (EXT,))],
    "indicator": [Word(sets.indicator, (BOOL,))],
    "finite": [Word(sets.finite_set, (_SET,))],
    "radius": [Word(sets.radius, (_SET,))],
    "card": [Word(_on_set(sets.cardinality), (_SET,))],
    "subset": [Word(sets.subset, (_SETS, _SETS))],
    "union": [Word(_pointwise(any_of), (_SETS, _SETS))],
    "intersection": [Word(_pointwise(all_of), (_SETS, _SETS))],
    "difference": [Word(_pointwise(lambda a, b: all_of(a, negation(b))), (_SETS, _SETS))],
    "argmax": [Word(sets.ARGMAX, (_SEQUENCE, _SET))],
    "argmin": [Word(sets.ARGMIN, (_SEQUENCE, _SET))],
    "simplex": [Word(_on_set(sets.simplex), (_SEQUENCE, _SET))],
    "E": [Word(_mean, (_ANY,), random=True, given=True)],
    "Pr": [Word(_mean, (BOOL,), random=True, given=True)],
    "Var": [Word(probability.variance, (REAL,), random=True, given=True)],
    "Cov": [Word(probability.covariance, (_ANY, _ANY), random=True)],
    "almost_surely": [Word(probability.almost_surely, (BOOL,), random=True)],
    "measurable": [Word(probability.measurable, (_ANY, _ANY), random=True)],
    "filtration": [
        Word(lambda family: probability.filtration(probability.family_of(*opened(family))), (_FAMILY,), True)
    ],
    "history": [Word(_indexed(probability.history), (_FAMILY, INT, INT), random=True)],
    "independent": [
        Word(probability.independent, (_ANY, _ANY), random=True, given=True),
        Word(_indexed(probability.mutually_independent), (_FAMILY, INT, INT), random=True),
    ],
    "same_law": [Word(probability.same_law, (_ANY, _ANY), random=True)],
    "has_density": [Word(probability.has_density, (_ANY, _DENSITY), random=True)],
    "mass": [Word(information.mass, (_ANY,), random=True)],
    "discrete": [Word(information.discrete, (_ANY,), random=True)],
    "entropy": [Word(information.entropy, (_ANY,), random=True, given=True)],
    "mutual_information": [Word(information.mutual_information, (_ANY, _ANY), random=True, given=True)],
    "density": [Word(information.density, (_DENSITY,))],
    "relative_entropy": [Word(information.relative_entropy, (_DENSITY, _DENSITY))],
    "total_variation": [Word(information.total_variation, (_DENSITY, _DENSITY))],
    "density_entropy": [Word(information.density_entropy, (_DENSITY,))],
    "entropy_over": [Word(information.ENTROPY_OVER, (_SEQUENCE, _SET))],
    "kl_over": [Word(information.KL_OVER, (_SEQUENCE, _SEQUENCE, _SET))],
    "Gaussian": [Word(information.gaussian, (_ANY, _ANY))],
}
_OVER_SETS = {
    "sum": sets.sum_over,
    "prod": sets.product_over,
    "max": sets.max_over,
    "min": sets.min_over,
    "argmax": sets.argmax,
    "argmin": sets.argmin,
}
_ORDERS = {
    "big_o": calculus.big_o,
    "big_omega": calculus.big_omega,
    "big_theta": calculus.big_theta,
    "lesssim": calculus.lesssim,
}
NAMES = frozenset((*WORDS, *_OVER_SETS, *_ORDERS, "derivative"))


class Words:
    def __init__(self, reader: Application, scope: Scope) -> None:
        self.reader, self.scope = reader, scope

    def term(self, name: str, node: Node, arguments: Sequence[Node]) -> Term:
        if name in _ORDERS:
            return self._order(name, node, arguments)
        if name == "derivative":
            return self._derivative(node, arguments)
        if name == "prod" and len(arguments) == 4:
            index, _, body = self._bound(arguments[:2], INT)
            limits = [self.reader.at_sort(end, self.scope, REAL) for end in arguments[2:]]
            return make("prod", lam(index, self.reader.fitted(arguments[0], body, REAL)), *limits)
        if name in _OVER_SETS and (name not in WORDS or arguments[2:] or arguments[-1].kind == "in"):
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
            for count in (len(word.takes), len(word.takes) - (word.takes[-1] == _SIZE))
        }
        if (word := counts.get(len(arguments))) is None:
            wanted = " or ".join(map(str, sorted(counts)))
            raise self.reader.error(
                f"`{name}` takes {wanted} argument{'s' * (wanted != '1')}, not {len(arguments)}", node
            )
        if given and not word.given:
            raise self.reader.error(f"`{name}` takes no `|` here", given[0])
        values = [self._argument(part, sort) for part, sort in zip(arguments, word.takes, strict=False)]
        if name == "Gaussian" and values[1].sort == MAT:
            values[0] = self.reader.fitted(arguments[0], values[0], VEC)
        if len(values) < len(word.takes):
            pairs = [pair for pair in zip(arguments, values, strict=True) if pair[1].sort == MAT]
            values.append(Arrays(self.reader, self.scope).size(*pairs[0]) if pairs else DIM)
        value = word.build(*values, *([self.reader.term(_together(given), self.scope)] if given else []))
        return self.reader.of_random(node, value, self.scope) if word.random else value

    def _argument(self, node: Node, sort: Sort) -> Term:
        if sort == _ANY:
            return self.reader.term(node, self.scope)
        if _ANY not in sort.parts:
            return self.reader.at_sort(node, self.scope, INT if sort == _SIZE else sort)
        wanted = function(*(UNDECIDED if part == _ANY else part for part in sort.parts))
        value = self.reader.term(node, self.scope, wanted)
        if value.sort.kind != "function" or (sort.parts[1] == BOOL) != (
            value.sort.parts[1] == BOOL and sort != _FAMILY
        ):
            raise self.reader.error(
                f"`{self.reader.typed(node)}` is not {'a set' if sort == _SETS else 'a function'}", node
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
        return _OVER_SETS[name](variable, condition, body)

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
        return _ORDERS[name](left, right, variables, where)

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
