"""What authors leave unsaid: that a step size is positive, that a count is at least 1, that a moment is finite.

A step that needs one of these is `assumed`, and names it. A witness has to meet them all, so that no step is refuted
at a point that its author never meant.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.papers.parts import Parts, applied, core_of
from stabproof.checking.papers.posing import Premise, Problem, guess
from stabproof.documents.facts import families
from stabproof.documents.formulas.nodes import Node, is_letter, stem_of, walk
from stabproof.documents.usage import is_capital, shape_key
from stabproof.terms.build import OO, conjuncts, finite, forall, rational
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import INT, OMEGA, REAL
from stabproof.terms.substitution import fresh, subterms, variables
from stabproof.terms.tree import Term

# A bound on one of these, such as `x <= y`, is taken as all that its author has to say of its sign.
_UNSIGNED = frozenset("abcuvwxyz")
_SMALL = frozenset("p q eta gamma delta epsilon varepsilon alpha beta rho".split())
_SIGNED = frozenset("sqrt log abs norm min max ite call integral".split())


def signs_unsaid(problem: Problem) -> list[Premise]:
    return list(map(guess, dict.fromkeys([*_signs(problem), *_orders(problem)])))


def usual_ranges(problem: Problem) -> list[Premise]:
    """For a witness to an inequality: a parameter of which nothing is said is small, and a count is not."""
    goal, found = problem.generous.goal.term, []
    spoken_of = {name.rstrip("_") for fact in problem.around.hypotheses for name in fact.symbols}
    for variable in variables(goal) if goal.op != "eq" else ():
        stem = stem_of(variable.data)
        if variable.sort in (INT, REAL) and stem not in spoken_of and variable.data not in spoken_of:
            found += [variable >= 3] * (stem in ("n", "N", "T", "K", "m")) + [2 * variable <= 1] * (stem in _SMALL)
    return list(map(guess, found))


def _orders(problem: Problem) -> Iterator[Term]:
    """An index is at most its count, and a function is no more strongly convex than it is smooth."""
    numbers = {variable.data: variable for variable in problem.generous.goal.term.free if variable.sort in (INT, REAL)}
    pairs = [("t", "T"), ("i", "n"), ("k", "K")]
    for name in "fF":
        members = {member.kind: member.constant for member in problem.paper.census.classes_of(name, problem.step.order)}
        low, high = members.get("strongly convex"), members.get("smooth")
        pairs += [(low.text, high.text)] if low and high and low.op == high.op == "sym" else []
    firm = [premise.term.free for premise in problem.generous.premises if premise.firm]
    for first, second in pairs:
        if first in numbers and second in numbers and not any({numbers[first], numbers[second]} <= own for own in firm):
            yield numbers[first] <= numbers[second]


def signs_of_use(goal: Term, signs: list[Premise], premises: list[Premise]) -> list[Premise]:
    """An equation between fractions holds whatever the signs are."""
    if goal.op != "eq" or any(core_of(premise.term).op != "eq" for premise in premises if not premise.firm):
        return signs
    delicate: set[Term] = set()
    for part in Parts(goal, *(premise.term for premise in premises)):
        if part.op in ("sup", "inf"):
            return signs
        if part.op in _SIGNED or (part.op == "pow" and part.args[1].op != "num"):
            delicate |= part.free
        elif part.op == "sum":
            delicate |= part.free if OO in part.args[1:] else part.args[1].free | part.args[2].free
    return [sign for sign in signs if sign.term.free <= delicate]


def moments_finite(goal: Term) -> list[Premise]:
    infinite = (term for term in subterms(goal) if term.op in ("integ", "sup", "inf"))
    return [guess(finite(term), f"{to_text(term)} is finite") for term in infinite]


def commuting(problem: Problem) -> list[str]:
    """In a document with matrices, capital letters that were multiplied as numbers may be some."""
    if not problem.symbols.usage.has_matrices:
        return []
    numbers = {
        name
        for fact in problem.around.hypotheses
        if fact.directive or (fact.formula and fact.formula.text in ("<", "<=", ">", ">=", "real", "integer"))
        for name in fact.subjects
    }

    def capitals(node: Node) -> set[str]:
        if node.op == "sym":
            is_doubtful = is_capital(node) and node.text not in numbers and problem.symbols.kinds.of(node) <= 1
            return {shape_key(node)} if is_doubtful else set()
        inside = (
            node.args[:1]
            if node.op in ("pow", "div", "transpose")
            else node.args
            if node.op in ("add", "neg", "mul")
            else ()
        )
        return set().union(*map(capitals, inside))

    # The sides of an inequality are numbers, but what stands in a norm or a trace need not be.
    inside = [arg for node in walk(problem.node) if node.op in ("call", "norm") for arg in node.args]
    for node in walk(*([problem.node] if problem.step.sign == "=" else inside)):
        if node.op in ("mul", "pow") and len(names := capitals(node)) > 1:
            return [f"{' and '.join(sorted(names))} commute"]
    return []


def overruled(problem: Problem) -> list[str]:
    """A step that has no meaning with the shapes that the text declares is read with others."""
    names = sorted(families(problem.node) & {name for fact in problem.overruled for name in fact.subjects})
    return [f"{name.rstrip('_')} has another shape than the text gives it" for name in names]


def _signs(problem: Problem) -> Iterator[Term]:
    goal = problem.generous.goal
    given = [part for premise in problem.generous.premises if premise.firm for part in conjuncts(premise.term)]
    mentioned = {variable for term in given for variable in term.free}
    bounded = {applied(side)[0] for term in map(core_of, given) for side in _bounded_below(term)}
    declared = {
        name.rstrip("_")
        for fact in problem.around.hypotheses
        if fact.formula and fact.formula.op == "is" and fact.formula.text in ("real", "function", "random")
        for name in fact.subjects
        if fact.formula.text == "real" or fact.sentence is None
    }
    definitions = (term.args[1] for term in given if term.op == "eq" and term.args[0] in goal.term.free)
    for variable in variables(goal.term, *definitions):
        name, sort = variable.data, variable.sort
        if variable in bounded or name in declared or name in goal.opaque or not is_letter(name) or "_cal" in name:
            continue
        if sort in (INT, REAL) and not (variable in mentioned and stem_of(name) in _UNSIGNED):
            yield variable >= 1 if sort == INT or name in problem.symbols.likely_integers else variable > 0
            if name == "delta" and variable not in mentioned:
                yield variable < 1
        elif sort.kind == "function" and stem_of(name) not in "fgxyw":
            yield from _positive_values(variable, goal.term)


def _positive_values(function: Term, goal: Term) -> Iterator[Term]:
    value, arguments = function, list[Term]()
    while value.sort.kind == "function":
        arguments.append(fresh("t", value.sort.parts[0], [value]))
        value = value(arguments[-1])
    if value.sort not in (INT, REAL) or any(argument.sort == OMEGA for argument in arguments):
        return
    closed = [term for term in subterms(goal) if term.sort == value.sort and applied(term)[0] == function]
    under_binder = any(term.op == "lam" and function in term.free for term in subterms(goal))
    yield from [forall(arguments, value > 0)] if under_binder else (term > 0 for term in closed)


def _bounded_below(formula: Term) -> tuple[Term, ...]:
    """The sides whose sign a hypothesis speaks of."""
    if formula.op == "eq":
        return formula.args[:1]
    if formula.op not in ("le", "lt"):
        return ()
    limit = rational(formula.args[1])
    return formula.args if limit is not None and limit <= 0 else formula.args[1:]
