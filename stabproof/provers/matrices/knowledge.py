"""What is known of the matrices of one goal: the equations between them, and which are positive semidefinite."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import plain_facts, relevant
from stabproof.provers.matching import size
from stabproof.provers.matrices.positivity import positive
from stabproof.provers.matrices.rewriting import System, as_zero, coefficients, is_array, within
from stabproof.provers.matrices.sums import last_term, vanishing_termwise
from stabproof.provers.methods import Method
from stabproof.provers.tactics import by_algebra, instance, left, parts_of, right, symmetric, transitive
from stabproof.terms.build import DIM, IDENTITY, ZERO, ZERO_MATRIX, det, eq, identity, is_call, ne, transpose
from stabproof.terms.sorts import INT, MAT
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Operand, Term
from stabproof.vocabulary.matrices import LENGTH, MATRIX_SQRT, PD, PSD, SHAPE, pd, psd

_MOST_PAIRS = 6
_SIDE = 0.5  # seconds, for a matrix whose form does not show it to be positive


class Knowledge:
    def __init__(self, goal: Term, context: Context) -> None:
        self.context, self._goal = context, goal
        self.facts = list(
            {each.conclusion: each for each in (*relevant(goal, context), *plain_facts(context))}.values()
        )
        equations = [each for each in self.facts if each.conclusion.op == "eq" and is_array(left(each))]
        self.system = context.kept(
            ("system", frozenset(each.conclusion for each in equations)), lambda: _system(equations, context)
        ).copy(context)
        self.positive: dict[Term, Theorem] = {}  # for a matrix, that it is positive semidefinite
        self.definite: dict[Term, Theorem] = {}
        self._sums: list[Term] = []  # in normal form
        self._wholes: list[Term] = []  # the sums of matrices, as they were written
        self._seen: set[Term] = set()
        self._inverses: list[tuple[Term, Theorem, Theorem]] = []
        self.context = context.knowing(*self.facts)
        for fact in self.facts:
            self._note(fact)
        self.meet([goal], Effort.STANDARD)
        self.meet((each.conclusion for each in self.facts if not _is_bookkeeping(each.conclusion)), Effort.QUICK)

    def lemma(self, name: str, effort: Effort = Effort.STANDARD, /, **values: Operand) -> list[Theorem]:
        """The parts of a library lemma's conclusion; none if its hypotheses don't follow."""
        found = self.context.lemma(name, effort, **values)
        return [] if found is None else parts_of(found)

    def learn(self, theorems: Iterable[Theorem]) -> None:
        have = {fact.conclusion for fact in self.facts}
        for fact in (each for each in plain_facts(self.context.only(theorems)) if each.conclusion not in have):
            self.context = self.context.knowing(fact)
            self.facts.append(fact)
            self._note(fact)
            if fact.conclusion.op == "eq" and is_array(left(fact)):
                self.system.add(fact)

    def _note(self, fact: Theorem) -> None:
        if is_call(fact.conclusion, PSD):
            self.positive.setdefault(left(fact), fact)
            self.context = self.context.knowing(fact)
        elif is_call(fact.conclusion, PD) and left(fact) not in self.definite:
            self.definite[left(fact)] = fact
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
            elif term.op == "sum" and is_array(term) and term.args[0].args[0].op != "sum":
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
        if self.is_zero(transpose(a) - a):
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

    def is_definite(self, a: Term, n: Term) -> bool:
        return a in self.definite or self.is_positive(pd(a, n))

    def is_positive(self, goal: Term) -> bool:
        """Whether `psd(A)` or `pd(A, n)` follows. If so, it is learnt."""
        found, a = positive(goal, self.context), goal.args[0]
        if not found and not self.context.has_used(Method.POSITIVITY, a) and self.is_zero(transpose(a) - a):
            found = self.context.having_used(Method.POSITIVITY, a).prove_within(_SIDE, goal, Effort.STANDARD)
        self.learn([found] if found else [])
        return bool(found)

    def learn_order(self) -> None:
        """Which of the sums and inverses are positive. Equations don't need that."""
        self.learn(filter(None, [positive(psd(whole), self.context) for whole in self._wholes]))
        for term in [term for term, _, _ in self._inverses]:
            if self.is_definite(*term.args):
                self.learn(filter(None, [positive(pd(term, term.args[1]), self.context)]))

    def _root(self, term: Term, effort: Effort) -> None:
        a = term.args[0]
        self.learn(self.lemma("matrix_sqrt", effort, A=a))
        for unit in self._units():
            if self.is_zero(unit @ a - a):
                self.learn(self.lemma("matrix_sqrt_shape", A=a, n=unit.args[0]))

    def _units(self) -> list[Term]:
        """The identities of the sizes at hand, but for `dim`."""
        sizes = (size for each in self.context.formulas for size in _sizes_in(each))
        return [identity(size) for size in dict.fromkeys(sizes) if size not in (DIM, ZERO)]

    def _sum(self, term: Term) -> None:
        """A sum is symmetric, or of a shape, if each of its terms is."""
        # The question about one term meets the same facts, and so the same sums, at a fresh index each time.
        asked = self.context.has_used(Method.MATRICES, "terms") and term not in subterms(self._goal)
        quick = self.context.having_used(Method.MATRICES, "terms").changed(effort=Effort.QUICK)
        for atom in () if asked else coefficients(term):
            gaps = [unit @ atom - atom for unit in self._units()]
            if atom.sort == MAT:
                gaps += [transpose(atom) - atom, *(atom @ unit - atom for unit in self._units())]
            steps = [last_term(*pair, self.context) for other in self._sums for pair in ((atom, other), (other, atom))]
            self.learn(filter(None, [*(vanishing_termwise(gap, quick) for gap in gaps), *steps]))
            self._sums.append(atom)
        self._wholes += [term] * (term.sort == MAT)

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


def _sizes_in(formula: Term) -> list[Term]:
    """Those of the shapes that it states, perhaps of each member of a family."""
    if is_call(formula, SHAPE, LENGTH, PD) or formula.op == "identity":
        return [size for size in formula.args if size.sort == INT and not size.loose]
    return [size for arg in formula.args for size in _sizes_in(arg)]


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
    units = {
        part for each in equations for part in subterms(each.conclusion, under_binders=False) if part.op == "identity"
    }
    for unit in sorted(units - {IDENTITY, ZERO_MATRIX}, key=lambda each: each.key):
        if (laws := context.lemma("identity_laws", n=unit.args[0])) is not None:
            system.add(next(law for law in parts_of(laws) if law.conclusion == eq(unit @ unit, unit)))
    for equation in sorted(equations, key=lambda each: size(each.conclusion)):
        system.add(equation)
    return system
