"""Which variable answers for each hypothesis.

A clause is one relation, with the variables for which it is claimed and the condition under which it is. It goes to a
variable at some arguments, its owner: `x(t + 1)` owns an update rule, and `eta` a bound on the step size. A value of
the owner is then computed from the clause, or drawn until the clause holds. What nothing can own is tested afterwards.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from stabproof.provers.numerics.finite.classes import SHAPES
from stabproof.provers.numerics.landmarks import solutions
from stabproof.provers.numerics.shapes import SET
from stabproof.terms.build import TRUE, all_of, conjuncts, forall, implies, rational
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, REAL, SortError, is_number, within
from stabproof.terms.substitution import opened, replace, unfolded
from stabproof.terms.tree import Term, make, var

BINDING = 256
_MOST_OWNERS = 8
_MEASURED = [word for word in SHAPES if word.startswith(("smooth", "strongly", "lipschitz"))]  # classes with a constant
_KEPT_WHOLE = ("independent", "same_law", "has_density", "is_norm", "discrete", *SHAPES)


class Statement(NamedTuple):
    """For all values of the `generic` variables that meet the guard, the formula holds."""

    generic: tuple[Term, ...]
    guard: Term
    formula: Term

    @property
    def closed(self) -> Term:
        return forall(self.generic, implies(self.guard, self.formula))


class Pattern(NamedTuple):
    """An owner's argument: the generic variable at `place` plus an offset, or else the term itself."""

    term: Term
    place: int | None = None
    offset: int = 0


@dataclass(frozen=True, eq=False)
class Clause:
    statement: Statement
    owner: Term  # a variable, or one applied to arguments
    variable: Term
    patterns: tuple[Pattern, ...]
    ends: tuple[Term, ...]  # values of the owner at which the sides are equal
    needs: frozenset[Term]  # the other variables, at their arguments
    pointwise: int | None = None  # the place of a generic variable that is the argument of the owner's value

    @property
    def defines(self) -> bool:
        formula = self.statement.formula
        return (formula.op == "eq" and bool(self.ends)) or class_of(formula) == "gradient"


def class_of(formula: Term) -> str:
    """The name of the class that a formula puts its first argument in, if values of it can be drawn."""
    return word if (word := _word(formula)) in SHAPES and spine(formula.args[word == "gradient"])[0].op == "var" else ""


def _word(term: Term) -> str:
    return term.data[0].name.partition("(")[0] if term.op == "call" else ""


def spine(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """What is applied, and its arguments."""
    arguments: list[Term] = []
    while term.op == "apply":
        term, argument = term.args
        arguments.insert(0, argument)
    return term, tuple(arguments)


@lru_cache(maxsize=20_000)
def occurrences(term: Term) -> tuple[Term, ...]:
    """Each variable, with those of its leading arguments that no binder inside the term moves."""
    head, arguments = spine(term)
    if head.op != "var":
        return tuple(dict.fromkeys(each for arg in term.args for each in occurrences(arg)))
    while term.loose:
        term = term.args[0]
    return tuple(dict.fromkeys([term, *(each for arg in arguments for each in occurrences(arg))]))


@lru_cache(maxsize=5_000)
def statements(formula: Term, generic: tuple[Term, ...] = (), guard: Term = TRUE) -> tuple[Statement, ...]:
    op, args = formula.op, formula.args
    if op == "and":
        return tuple(each for part in args for each in statements(part, generic, guard))
    if op == "implies":
        return statements(args[1], generic, all_of(guard, args[0]))
    if op == "forall":
        x, body = opened(args[0], [guard, *generic])
        return statements(body, (*generic, x), guard)
    if _word(formula) == "almost_surely":
        return statements(make("forall", args[0]), generic, guard)
    if op == "call" and not class_of(formula) and _word(formula) not in _KEPT_WHOLE:
        return statements(unfolded(formula), generic, guard)
    guard = all_of(*(part for part in conjuncts(guard) if part.op != "has_integ"))
    used = tuple(x for x in generic if x in formula.free or x in guard.free)
    return () if op in ("true", "has_integ") else (Statement(used, guard, formula),)


def _pattern(argument: Term, generic: tuple[Term, ...]) -> Pattern:
    if argument in generic:
        return Pattern(argument, generic.index(argument))
    if argument.op == "add" and argument.args[0] in generic:
        offsets = [rational(part) for part in argument.args[1:]]
        if all(offset is not None and offset.denominator == 1 for offset in offsets):
            return Pattern(argument, generic.index(argument.args[0]), int(sum(filter(None, offsets))))
    return Pattern(argument)


def _ends(formula: Term, owner: Term) -> tuple[Term, ...]:
    if formula.op == "or" and all(part.op == "eq" for part in formula.args):
        return tuple(end for part in formula.args for end in _ends(part, owner))
    if formula.op not in RELATIONS:
        return ()
    x = var("#owner", REAL if is_number(owner.sort) and owner.sort != INT else owner.sort)
    try:
        left, right = (replace(side, {owner: x}) for side in formula.args)
        if is_number(x.sort):
            found = solutions(left, right, x)
        else:
            found = tuple(b for a, b in ((left, right), (right, left)) if a == x and x not in b.free)
    except SortError:
        return ()
    return found if formula.op != "eq" else tuple(end for end in found if within(end.sort, x.sort) or end.op == "div")


@lru_cache(maxsize=20_000)
def clause(statement: Statement, owner: Term) -> Clause | None:
    """None if the owner's arguments don't tell the values of the generic variables."""
    (variable, arguments), generic = spine(owner), statement.generic
    patterns = tuple(_pattern(argument, generic) for argument in arguments)
    if variable.op != "var" or variable in generic:
        return None
    unknown = set(range(len(generic))) - {pattern.place for pattern in patterns}
    pointwise = None
    if len(unknown) == 1 and owner.sort.kind == "function" and generic[min(unknown)].sort == owner.sort.parts[0]:
        pointwise = unknown.pop()
    if unknown or (pointwise is not None and statement.formula.op != "eq"):
        return None
    word = class_of(statement.formula)
    parts = statement.formula.args[1:] if word.startswith("smooth") else (statement.formula,)
    needs = frozenset(each for part in (*parts, statement.guard) for each in occurrences(part)) - {owner, *generic}
    return Clause(statement, owner, variable, patterns, _ends(statement.formula, owner), needs, pointwise)


def _owners(statement: Statement) -> Iterator[Term]:
    """The likeliest first: a side on its own, as written, then the latest member of a sequence, then any other."""
    formula = statement.formula
    if word := class_of(formula):
        yield formula.args[word == "gradient"]
        return
    sides = formula.args[:: -1 if formula.hint == ">" else 1] if formula.op in RELATIONS else (formula,)
    found = list(dict.fromkeys(each for side in sides for each in occurrences(side)))

    def latest(owner: Term) -> int:
        return max((_pattern(argument, statement.generic).offset for argument in spine(owner)[1]), default=0)

    yield from sorted(found, key=lambda owner: (-latest(owner), owner not in sides, owner.sort in (INT, SET)))[
        :_MOST_OWNERS
    ]


@lru_cache(maxsize=5_000)
def clauses(statement: Statement) -> tuple[Clause, ...]:
    found = [each for owner in _owners(statement) if (each := clause(statement, owner))]
    is_equation = statement.formula.op == "eq"
    return tuple(sorted(found, key=lambda each: is_equation and not each.ends and each.owner.sort.kind != "function"))


def _curvatures(parts: Sequence[Statement], gradients: Mapping[Term, Term]) -> Iterator[Statement]:
    """No function is more strongly convex than it is smooth."""
    least, most = (
        [each.formula.args for each in parts if class_of(each.formula).startswith(word) and not each.generic]
        for word in ("strongly", "smooth")
    )
    for low, high in product(least, most):
        if low[0] == gradients.get(high[0]) and low[1] != high[1]:
            yield Statement((), TRUE, low[1] <= high[1])


class Plan:
    """The clauses of each variable. Earlier hypotheses choose their owners first."""

    def __init__(self, hypotheses: Sequence[Term] = (), *others: Term) -> None:
        self.variables: dict[bytes, Term] = {}
        self.clauses: dict[tuple[Term, int], list[Clause]] = {}  # by variable and number of arguments
        self.premises: set[Clause] = set()  # those that a model at its edge meets with equality first
        self.weights: dict[Clause, int] = {}
        self.checks: list[Statement] = []  # to test in each model
        self.positive: set[Term] = set()  # never drawn negative
        self.negative: set[Term] = set()  # always drawn so in a signed regime
        self._needs: dict[Term, frozenset[Term]] = {}
        self._defined: set[Term] = set()
        self._computed: dict[Term, list[Clause]] = {}
        self._asked = frozenset[Term]().union(*(each.free for each in others))
        self.knows(*others)
        self.assume([statement for each in hypotheses for statement in statements(each)])

    def assume(self, parts: Sequence[Statement], near: Collection[Term] | None = None) -> None:
        """Given `near`, only those that share a variable with these, directly or through one other."""
        if near is not None:
            names = set(near).union(*(each.formula.free for each in parts if not each.formula.free.isdisjoint(near)))
            parts = [each for each in parts if not each.formula.free.isdisjoint(names)]
        gradients = {s.formula.args[1]: s.formula.args[0] for s in parts if class_of(s.formula) == "gradient"}
        for statement in sorted(parts, key=lambda each: each.formula.op != "eq"):
            subject = statement.formula.args[0] if class_of(statement.formula).startswith("smooth") else None
            self.add(statement, gradients.get(subject) if subject is not None else None)
        for statement in _curvatures(parts, gradients):
            self.add(statement)

    def knows(self, *terms: Term) -> None:
        for term in terms:
            for x in term.free:
                self.variables[x.key] = x

    def add(
        self,
        statement: Statement,
        owner: Term | None = None,
        *,
        is_premise: bool = False,
        tested: bool = True,
        weight: int = BINDING,
    ) -> bool:
        """Whether it found an owner. One of less weight than `BINDING` is met only where that can be done."""
        self.knows(statement.formula, statement.guard)
        options = clauses(statement) if owner is None else filter(None, [clause(statement, owner)])
        chosen = next((each for each in options if self._is_free(each)), None)
        if chosen and statement.generic and statement.formula.op != "eq" and chosen.variable not in self._asked:
            # Its owner may never be asked for, and then nothing would hold the side that is asked for to it.
            sides = (each for each in options if each.owner in statement.formula.args and each.variable in self._asked)
            chosen = next((each for each in sides if self._is_free(each)), chosen)
        if tested and (chosen is None or not (statement.generic or class_of(statement.formula))):
            self.checks.append(statement)
        if chosen is None:
            return False
        own = self.clauses.setdefault((chosen.variable, len(chosen.patterns)), [])
        own.append(chosen)
        self.weights[chosen] = max(weight, self.weights.get(chosen, 0))
        own.sort(key=lambda each: len(each.statement.generic))  # a first value goes before the rule for the rest
        if tested:
            self.checks += (each for each in self._disturbed(chosen.variable) if each not in self.checks)
        self._needs[chosen.owner] = self._needs.get(chosen.owner, frozenset()) | chosen.needs
        if chosen.defines or is_premise:
            self._defined.add(chosen.owner)
            self._computed.setdefault(chosen.variable, []).append(chosen)
        if is_premise:
            self.premises.add(chosen)
        return True

    def sources(self, term: Term) -> frozenset[Term]:
        """The variables that its value comes down to, once those that are computed are. Integers are left out."""
        found, seen, pending = set(), set(), list(term.free)
        while pending:
            if (x := pending.pop()) in seen:
                continue
            seen.add(x)
            rules = self._computed.get(x, ())
            pending += (y for each in rules for need in each.needs for y in need.free)
            shapes = (each for each in self.clauses.get((x, 0), ()) if class_of(each.statement.formula) in _MEASURED)
            pending += (y for each in shapes for y in each.statement.formula.args[1].free)
            if not rules or any(x in need.free for each in rules for need in each.needs):
                found.add(x)
        return frozenset(x for x in found if x.sort.kind not in ("integer", "space"))

    def has_slope(self, variable: Term) -> bool:
        """Whether it is a function whose slope has a bound."""
        own = self.clauses.get((variable, 0), ())
        return any(class_of(each.statement.formula).startswith("lipschitz") for each in own)

    def bounded(self, variable: Term) -> frozenset[Term]:
        """The variables that are the bounds in the hypotheses on it, as R is in `‖x‖ <= R`."""
        said = (each.statement.formula for each, weight in self.weights.items() if weight >= BINDING)
        bounds = (each.args for each in said if each.op == "le" and each.args[1].op == "var")
        return frozenset(bound for size, bound in bounds if variable in size.free and size != variable) - {variable}

    def _disturbed(self, variable: Term) -> Iterator[Statement]:
        """Bounds on a function's values may be lost when it is shifted to give its mean a value."""
        own = [each for (name, _), found in self.clauses.items() if name == variable for each in found]
        moved = [len(each.patterns) for each in own if each.statement.formula.op == "eq" and not each.ends]
        for each in own if moved else ():
            if len(each.patterns) > min(moved) and each.statement.formula.op in ("le", "lt", "or"):
                yield each.statement

    def _is_free(self, candidate: Clause) -> bool:
        """Whether nothing else fixes the owner, and nothing that it needs waits for it."""
        if candidate.owner in self._defined:
            return False
        seen, pending = set(), list(candidate.needs)
        while pending:
            if (term := pending.pop()) == candidate.owner:
                return False
            if term not in seen:
                seen.add(term)
                pending += self._needs.get(term, ())
        return True
