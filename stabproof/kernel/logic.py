"""The rules of logic: natural deduction for a simply typed, classical logic of total functions."""

from __future__ import annotations

from stabproof.kernel.theorem import Lemma, Rejected, Sequent, Theorem, rule
from stabproof.terms.build import FALSE, TRUE, all_of, conjuncts, eq, forall
from stabproof.terms.sorts import BOOL, Sort, within
from stabproof.terms.substitution import opened, replace, unfolded
from stabproof.terms.tree import Term, instantiated, lam, make, with_spaces


def _parts(theorem: Theorem, op: str) -> tuple[Term, ...]:
    if theorem.conclusion.op != op:
        raise Rejected(f"expected a theorem of the form `{op}`, not `{theorem.conclusion.op}`")
    return theorem.conclusion.args


@rule
def assume(formula: Term) -> Sequent:
    """A ⊢ A."""
    return Sequent(frozenset([formula]), formula)


@rule
def discharge(theorem: Theorem, premise: Term) -> Sequent:
    """From B, the formula A -> B, which no longer rests on A or on its conjuncts."""
    remaining = theorem.hypotheses - {premise, *conjuncts(premise)}
    return Sequent(remaining, make("implies", premise, theorem.conclusion))


@rule
def modus_ponens(implication: Theorem, premise: Theorem) -> Term:
    """From A -> B and A, B."""
    wanted, conclusion = _parts(implication, "implies")
    if wanted != premise.conclusion:
        raise Rejected("the premise is not the one that the implication needs")
    return conclusion


@rule
def tautology(goal: Term, *premises: Theorem) -> Term:
    """What follows from the premises by the connectives alone. Between formulas, `eq` is "if and only if"."""
    if _satisfiable(
        [(goal, False), *[(premise.conclusion, True) for premise in premises]], [], {TRUE: True, FALSE: False}
    ):
        raise Rejected("the goal does not follow by propositional logic")
    return goal


_Signed = tuple[Term, bool]


def _satisfiable(pending: list[_Signed], choices: list[list[_Signed]], known: dict[Term, bool]) -> bool:
    """A tableau: take all that is forced, then branch on the choice with the fewest options left."""
    while pending:
        formula, value = pending.pop()
        if formula in known:
            if known[formula] != value:
                return False
            continue
        known[formula] = value
        op, args = formula.op, formula.args
        if op == "not":
            pending.append((args[0], not value))
        elif op in ("and", "or", "implies"):
            parts = [(arg, value != (op == "implies" and place == 0)) for place, arg in enumerate(args)]
            if value == (op == "and"):
                pending += parts
            else:
                choices.append(parts)
        elif op == "eq" and args[0].sort == BOOL:
            pending.append((all_of(make("implies", *args), make("implies", *reversed(args))), value))
    unmet = [options for options in choices if not any(known.get(part) == value for part, value in options)]
    if not unmet:
        return True
    fewest = min(([option for option in options if option[0] not in known] for options in unmet), key=len)
    return any(_satisfiable([option], list(unmet), dict(known)) for option in fewest)


@rule
def instantiate(theorem: Theorem, *values: Term) -> Term:
    """From `forall x. A`, A at a term of x's sort; once for each value."""
    formula = theorem.conclusion
    for value in values:
        if formula.op != "forall" or not within(value.sort, formula.args[0].data):
            raise Rejected("each value needs a quantifier over its sort")
        formula = formula.args[0].args[0]
    return instantiated(formula, values)


@rule
def generalize(theorem: Theorem, variable: Term) -> Term:
    """From A, `forall x. A`, if no hypothesis speaks of x."""
    if any(variable in hypothesis.free for hypothesis in theorem.hypotheses):
        raise Rejected(f"`{variable}` occurs in a hypothesis, so it is not arbitrary")
    return forall(variable, theorem.conclusion)


@rule
def instantiate_spaces(theorem: Theorem, pairs: tuple[tuple[Sort, Sort], ...]) -> Sequent:
    """Put sorts for sort variables, in the hypotheses too."""
    spaces = dict(pairs)
    hypotheses = frozenset(with_spaces(hypothesis, spaces) for hypothesis in theorem.hypotheses)
    return Sequent(hypotheses, with_spaces(theorem.conclusion, spaces))


@rule
def congruence(left: Term, right: Term, *equations: Theorem) -> Term:
    """left = right, if the two differ only by the equations, each used in either direction at any places."""
    pairs = {frozenset(_parts(equation, "eq")) for equation in equations}
    same: set[tuple[Term, Term]] = set()

    def agree(a: Term, b: Term) -> bool:
        if a == b or (a, b) in same or frozenset((a, b)) in pairs:
            return True
        heads = [(t.op, len(t.args), (t.data[0].label, t.data[1]) if t.op == "call" else t.data) for t in (a, b)]
        if not a.args or heads[0] != heads[1] or not all(map(agree, a.args, b.args)):
            return False
        same.add((a, b))
        return True

    if not agree(left, right):
        raise Rejected("the two sides differ by more than the equations")
    return eq(left, right)


@rule
def rewrite(theorem: Theorem, *equations: Theorem) -> Term:
    """Replace the left side of each equation by its right side, everywhere and at once."""
    return replace(theorem.conclusion, {sides[0]: sides[1] for sides in (_parts(each, "eq") for each in equations)})


@rule
def extensionality(theorem: Theorem) -> Term:
    """From `forall x. s = t`, the equality of the two functions of x."""
    variable, body = opened(_parts(theorem, "forall")[0])
    if body.op != "eq":
        raise Rejected("expected an equation under the quantifier")
    return eq(lam(variable, body.args[0]), lam(variable, body.args[1]))


@rule
def unfold(call: Term) -> Term:
    """A call of a definition equals its meaning at the arguments."""
    if call.op != "call":
        raise Rejected("only a call of a definition can be unfolded")
    return eq(call, unfolded(call))


@rule
def cite(name: str, statement: Term) -> Sequent:
    """A closed statement, on credit: the theorem carries it as a debt that only the `Ledger` can settle."""
    if statement.free:
        raise Rejected("a cited statement has no free variables")
    return Sequent(frozenset(), statement, frozenset([Lemma(name, statement)]))
