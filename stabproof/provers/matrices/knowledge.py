"""What is known of the matrices of one goal: the equations between them, and which are positive semidefinite."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import plain_facts, relevant
from stabproof.provers.matching import size
from stabproof.provers.matrices.rewriting import System, as_zero, coefficients, is_array, within
from stabproof.provers.tactics import by_algebra, instance, left, parts_of, right, symmetric, transitive
from stabproof.terms.build import IDENTITY, ZERO_MATRIX, det, identity, is_call, ne, transpose
from stabproof.terms.sorts import MAT
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Operand, Term
from stabproof.vocabulary.matrices import MATRIX_SQRT, PD, PSD, pd

_MOST_PAIRS = 6


class Knowledge:
    def __init__(self, goal: Term, context: Context) -> None:
        self.context = context
        self.facts = list(
            {each.conclusion: each for each in (*relevant(goal, context), *plain_facts(context))}.values()
        )
        equations = [each for each in self.facts if each.conclusion.op == "eq" and is_array(left(each))]
        self.system = context.kept(
            ("system", frozenset(each.conclusion for each in equations)), lambda: _system(equations, context)
        ).copy(context)
        self.positive: dict[Term, Theorem] = {}  # for a matrix, that it is positive semidefinite
        self.definite: dict[Term, Theorem] = {}
        self._seen: set[Term] = set()
        self._inverses: list[tuple[Term, Theorem, Theorem]] = []
        for fact in self.facts:
            self._note(fact)
        self.meet([goal], Effort.STANDARD)
        self.meet((each.conclusion for each in self.facts if not _is_bookkeeping(each.conclusion)), Effort.QUICK)

    def lemma(self, name: str, effort: Effort = Effort.STANDARD, /, **values: Operand) -> list[Theorem]:
        """The parts of a library lemma's conclusion; none if its hypotheses don't follow."""
        found = self.context.lemma(name, effort, **values)
        return [] if found is None else parts_of(found)

    def learn(self, theorems: Iterable[Theorem]) -> None:
        for fact in plain_facts(self.context.only(theorems)):
            self.facts.append(fact)
            self._note(fact)
            if fact.conclusion.op == "eq" and is_array(left(fact)):
                self.system.add(fact)

    def _note(self, fact: Theorem) -> None:
        if is_call(fact.conclusion, PSD):
            self.positive.setdefault(left(fact), fact)
        elif is_call(fact.conclusion, PD) and left(fact) not in self.definite:
            self.definite[left(fact)] = fact
            self.context = self.context.knowing(fact)
            for each in self.lemma("pd_is_psd", A=left(fact), n=right(fact)):
                self._note(each)

    def meet(self, terms: Iterable[Term], effort: Effort) -> None:
        """Learn the laws of the special matrices among the terms, the innermost first."""
        for term in sorted(
            set(subterms(*terms, under_binders=False)) - self._seen, key=lambda each: (size(each), each.key)
        ):
            self._seen.add(term)
            if term.op == "identity" and term not in (IDENTITY, ZERO_MATRIX):
                self.learn(self.lemma("identity_laws", n=term.args[0]))
            elif term.op == "inverse":
                self._inverse(term, effort)
            elif is_call(term, MATRIX_SQRT):
                self._root(term, effort)
            elif term.op == "sum" and term.sort == MAT:
                self._sum(term)
            elif term.op == "matpow":
                self._power(term)

    def _inverse(self, term: Term, effort: Effort) -> None:
        a, n = term.args
        if self.context.prove(ne(det(a, n), 0), effort) is None:
            return
        if (laws := self.context.axiom("matrices.inverse", A=a, n=n)) is None:
            return
        self.meet([identity(n)], effort)
        if (definite := self.context.prove(pd(a, n))) is not None:
            self.learn([definite])
            self.learn(self.lemma("pd_inverse", A=a, n=n))
        elif self.is_zero(transpose(a) - a):
            self.learn(self.lemma("inverse_symmetric", A=a, n=n))
        self.learn([laws])
        after, before = parts_of(laws)[:2]
        for other, other_after, _ in self._inverses[:_MOST_PAIRS]:
            if other.args[1] == n:  # the resolvent identity: A^-1 B B^-1 = A^-1, and A^-1 A B^-1 = B^-1
                one = within(as_zero(other_after), lambda gap: term @ gap)
                two = within(as_zero(before), lambda gap, other=other: gap @ other)  # type: ignore[misc]
                gap = left(one) - left(two)
                plain = term @ (other.args[0] - a) @ other - term @ identity(n) + identity(n) @ other
                self.system.add(transitive(by_algebra(plain, gap), as_zero(transitive(one, symmetric(two)))))
        self._inverses.append((term, after, before))

    def _root(self, term: Term, effort: Effort) -> None:
        a = term.args[0]
        self.learn(self.lemma("matrix_sqrt", effort, A=a))
        sizes = (each.args[0] for each in self._seen if each.op == "identity" and each != IDENTITY)
        for n in sorted(sizes, key=lambda each: each.key):
            if self.is_zero(identity(n) @ a - a):
                self.learn(self.lemma("matrix_sqrt_shape", A=a, n=n))

    def _sum(self, term: Term) -> None:
        """A sum is symmetric, of a shape, or positive semidefinite, if each of its terms is."""
        values = dict(zip("Aab", term.args, strict=True))
        self.learn(self.lemma("psd_sum", **values) or self.lemma("symmetric_sum", **values))
        for unit in sorted(
            (each for each in self._seen if each.op == "identity" and each != IDENTITY), key=lambda x: x.key
        ):
            self.learn(self.lemma("sum_rows", **values, n=unit.args[0]))
            self.learn(self.lemma("sum_columns", **values, n=unit.args[0]))

    def _power(self, term: Term) -> None:
        a, k = term.args
        self.learn([instance("matrices.power_zero", A=a)] if normal_form(k).data == 0 else [])
        for other in list(self._seen):
            if other.op == "matpow" and other.args[0] == a and normal_form(k - other.args[1]).data in (1, -1):
                low = other.args[1] if normal_form(k - other.args[1]).data == 1 else k
                self.learn(filter(None, [self.context.axiom("matrices.power_step", A=a, k=low)]))
        self.learn(self.lemma("power_commutes", A=a, k=k))

    def is_zero(self, array: Term) -> bool:
        return not coefficients(right(self.system.reduced(array)))


def _is_bookkeeping(formula: Term) -> bool:
    return formula.op in ("forall", "implies")


def _system(equations: Sequence[Theorem], context: Context) -> System:
    definitions: dict[Term, Term] = {}
    for equation in equations:
        for name, value in (equation.conclusion.args, equation.conclusion.args[::-1]):
            is_name = (
                name.op in ("var", "apply", "call") and not is_call(name, MATRIX_SQRT) and name not in subterms(value)
            )
            if is_name and normal_form(name) not in definitions and normal_form(value) not in definitions:
                definitions[normal_form(name)] = value
                break
    system = System(context, definitions)
    for equation in sorted(equations, key=lambda each: size(each.conclusion)):
        system.add(equation)
    return system
