"""The atoms of a term, such as `f(x_t)`, `‖g_t‖` or a probability, and a way to set one at will.

A premise bounds an atom, and seldom a variable. To meet it with equality, the atom is replaced throughout by a variable
of its indices, so `‖g_t‖` and `‖g_{t+1}‖` become two values of one sequence. Expectations are dropped first, as on a
space of one outcome: a step that follows from its premises does so there too, wherever it puts its E's.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import lru_cache

from stabproof.provers.numerics.finite.clauses import spine
from stabproof.terms.build import ZERO, is_call
from stabproof.terms.signature import CONNECTIVES, ELEMENTARY, RELATIONS
from stabproof.terms.sorts import EXT, INT, OMEGA, REAL, function
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term, instantiated, rebuild, var
from stabproof.terms.vocabulary import OUTCOME
from stabproof.vocabulary.probability import CONDITIONAL_MEANS, MEANS

_ARITHMETIC = ELEMENTARY - {"abs"} | {"add", "mul", "neg", "div", "pow", "real", "provided", "matmul", "transpose"}
_ARITHMETIC |= CONNECTIVES | RELATIONS


@lru_cache(maxsize=20_000)
def outermost(term: Term) -> tuple[Term, ...]:
    """The atoms of which it is arithmetic."""
    if not term.free:
        return ()
    if term.op not in _ARITHMETIC:
        return (term,)
    return tuple(
        dict.fromkeys(atom for arg in term.args[: 1 if term.op == "provided" else None] for atom in outermost(arg))
    )


@lru_cache(maxsize=20_000)
def atoms(term: Term) -> tuple[Term, ...]:
    """Those inside others too, where a bound variable has its own name. Indices are left out."""
    found: list[Term] = []
    for atom in outermost(term):
        head, arguments = spine(atom)
        if atom.op == "lam":
            variable, body = opened(atom)
            found += (each for each in atoms(body) if each != variable)
        elif atom != OUTCOME:
            parts = [arg for arg in arguments if arg.sort != INT] if head.op == "var" else atom.args
            found += [atom, *(each for part in parts for each in atoms(part))]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=20_000)
def outline(atom: Term) -> tuple[Hashable, tuple[Term, ...]]:
    """What the atom is at any indices, and its indices."""
    indices: list[Term] = []

    def visit(term: Term, depth: int, is_index: bool) -> Hashable:
        inner = any(number < depth for number, _ in term.loose)
        if term.sort == INT and not inner and (is_index or term.op in ("var", "bound")):
            indices.append(instantiated(term, [ZERO] * depth) if depth and term.loose else term)
            return None
        if not term.args:
            return term.key
        takes = term.op == "apply" and term.args[0].sort.parts[0] == INT, term.op in ("sum", "prod")
        parts = [
            visit(arg, depth + (term.op == "lam"), place > 0 and any(takes)) for place, arg in enumerate(term.args)
        ]
        return term.op, term.data[0].label if term.op == "call" else None, *parts

    return (atom.key if atom.op == "var" else visit(atom, 0, False)), tuple(indices)


def is_plain(atom: Term) -> bool:
    """Whether it is a variable at indices, which a model can set as it is."""
    head, arguments = spine(atom)
    return head.op == "var" and all(arg.sort == INT or arg.op == "var" for arg in arguments)


@lru_cache(maxsize=20_000)
def certain(term: Term) -> Term:
    """Without its expectations."""
    if not term.args:
        return term
    first = term.args[0]
    if (term.op == "integ" and first.data == OMEGA) or is_call(term, *MEANS.values()):
        return certain(first(OUTCOME))
    if term.op == "apply" and (first.op == "conditional" or is_call(first, *CONDITIONAL_MEANS.values())):
        return certain(first.args[0](term.args[1]))
    args = [certain(arg) for arg in term.args]
    return args[0] if term.op == "real" and args[0].sort != EXT else rebuild(term, args)


class Naming:
    """A variable for each of some atoms."""

    def __init__(self, fixed: dict[Term, Term]) -> None:
        self._variables: dict[Hashable, Term] = {}
        self._operations: set[str] = set()
        self._fixed, self._done = fixed, dict(fixed)
        self.atoms: dict[Term, Term] = {}  # an instance of each, by its variable

    def add(self, atom: Term) -> None:
        key, indices = outline(atom)
        if key not in self._variables:
            sort = function(*[INT] * len(indices), REAL if atom.sort == EXT else atom.sort)
            variable = self._variables[key] = var(f"#atom{len(self._variables)}", sort)
            self.atoms[variable] = atom
            self._operations.add(atom.op)
            self._done = dict(self._fixed)

    def __call__(self, term: Term) -> Term:
        if (known := self._done.get(term)) is None:
            known = self._done[term] = self._named(term)
        return known

    def _named(self, term: Term) -> Term:
        if term.op in self._operations:
            key, indices = outline(term)
            if key in self._variables:
                return self._variables[key](*indices)
        args = [self(arg) for arg in term.args]
        return rebuild(term, args)


def instances(pattern: Term, variables: frozenset[Term], among: tuple[Term, ...]) -> Iterator[dict[Term, Term]]:
    """The values of the variables at which the pattern is one of the atoms, at whatever indices."""
    for atom in among:
        found: dict[Term, Term] = {}
        if _matches(pattern, atom, variables, found) and found.keys() == variables:
            yield found


def _matches(pattern: Term, term: Term, variables: frozenset[Term], found: dict[Term, Term]) -> bool:
    if pattern in variables:
        return not term.loose and found.setdefault(pattern, term) == term
    if pattern.sort == term.sort == INT:
        return True
    if not pattern.args or (pattern.op, len(pattern.args)) != (term.op, len(term.args)):
        return pattern == term
    return all(_matches(a, b, variables, found) for a, b in zip(pattern.args, term.args, strict=True))
