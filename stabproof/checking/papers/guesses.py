"""What authors leave unsaid. That an expectation is finite is standard; a sign that nothing implies is a guess.

A witness has to meet the guesses too, so that no step is refuted at a point that its author never meant.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from stabproof.checking.papers.premises import Support
from stabproof.documents.formulas.nodes import Node, free_symbols, is_letter, stem_of, walk
from stabproof.documents.model.facts import Fact, InForce, Property, Standing
from stabproof.documents.model.names import INDEX_LETTERS
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import Read, Reader, node_text, text
from stabproof.errors import Place
from stabproof.provers.instances import clauses_of
from stabproof.provers.matching import match
from stabproof.provers.tactics import assume, normal
from stabproof.provers.task import FINITE_MEANS
from stabproof.terms.build import MINUS_OO, OO, conjuncts, finite, forall, implies, rational
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import EXT, INT, OMEGA, REAL
from stabproof.terms.substitution import fresh, opened, operations, substitute, subterms, variables
from stabproof.terms.tree import Term, spaces_of

# A bound on one of these, such as `x <= y`, is taken as all that its author has to say of its sign.
_UNSIGNED = frozenset("abcuvwxyz")
_SMALL = frozenset("p q eta gamma delta epsilon varepsilon alpha beta rho".split())
_COUNTS = frozenset("nNTKm")
_EXPONENTS = _COUNTS | frozenset("tkijdhHLM")
_INDEX_AND_COUNT = (("t", "T"), ("i", "n"), ("k", "K"))
_MAY_BE_INFINITE = ("integ", "sup", "inf", "call", "sum_ext", "integral_ext")


def unsaid(term: Term, standing: Standing, place: Place, words: str = "", beside: Sequence[Term] = ()) -> Support:
    return Support(Read(term), standing, words or text(term), place, beside=tuple(beside))


def is_about_infinity(goal: Term) -> bool:
    return any(side in (OO, MINUS_OO) for side in goal.args)


def finiteness(formulas: Sequence[Term], place: Place) -> list[Support]:
    """That each expectation, divergence and supremum written in the formulas is finite."""
    found: dict[tuple[Term, Term], list[Term]] = {}
    for formula in formulas:
        for pair in _finite_parts(formula):
            found.setdefault(pair, []).append(formula)
    # `a < a + 1` says only that a is finite.
    sides = formulas[0].args if formulas[0].op == "lt" else ()
    at_issue = {part for part, _ in found if sides and part in sides and all(part in subterms(side) for side in sides)}
    each = [
        unsaid(said, "guess" if part in at_issue else "standard", place, f"{text(part)} is finite", own)
        for (part, said), own in found.items()
    ]
    random = [formula for formula in formulas if OMEGA in spaces_of(formula)]
    return [*each, *[unsaid(FINITE_MEANS, "standard", place, "every expectation is finite", random)] * bool(random)]


@lru_cache(maxsize=5_000)
def _finite_parts(term: Term) -> tuple[tuple[Term, Term], ...]:
    """Each part that may be infinite, and the formula that it isn't, at all values of the variables bound above it."""
    if term.op == "lam":
        variable, body = opened(term)
        return tuple(
            (part, forall(variable, said) if variable in said.free else said) for part, said in _finite_parts(body)
        )
    inside = tuple(pair for arg in term.args for pair in _finite_parts(arg))
    if term.op == "implies":
        return tuple(
            (part, implies(term.args[0], said) if said.free else said) for part, said in _finite_parts(term.args[1])
        )
    is_open = term.sort == EXT and term.op in _MAY_BE_INFINITE and term.free
    return (*inside, (term, finite(term))) if is_open else inside


def domains(goal: Term, given: Sequence[Support], place: Place) -> list[Support]:
    """That the base of a real power and the argument of Γ are positive. A strict inequality may hang on just that."""
    found: dict[Term, str] = {}
    counted: set[Term] = set()
    for part in _all_parts(goal) if goal.op in ("le", "eq") else ():
        if part.op == "Gamma":
            found[part.args[0]] = "an argument of Γ"
        elif part.op == "pow" and part.args[1].sort != INT and rational(part.args[1]) is None:
            found[part.args[0]] = "the base of a power"
            is_open = _may_be_whole(part.args[1]) or _may_be_negative(part.args[0], goal, given)
            counted |= {part.args[0]} if is_open else set()
    said = ((term, f"{text(term > 0)}, as {found[term]}") for term in found if term.free and not term.loose)
    return [unsaid(term > 0, "guess" if term in counted else "standard", place, why, [goal]) for term, why in said]


def _may_be_negative(base: Term, goal: Term, given: Sequence[Support]) -> bool:
    """Whether the step takes its size or a root of its power, or a hypothesis lets it go below 0."""
    parts = list(_all_parts(goal))
    powers = (part.args[0] for part in parts if part.op == "pow" and part.args[1].sort != INT)
    if any(part.op == "abs" and part.args[0] == base for part in parts):
        return True
    if base.op == "var" and any(each.op == "pow" and each.args[0] == base for each in powers):
        return True
    bounds = (each.term.args for each in given if each.standing == "firm" and each.term.op in ("le", "lt"))
    return any(high == base and (rational(low) or 0) < 0 for low, high in bounds)


def _may_be_whole(exponent: Term) -> bool:
    """As `t - 1` may, though nothing says so. Then the power has a meaning whatever the sign of its base."""
    if exponent.op in ("add", "mul", "neg"):
        return all(map(_may_be_whole, exponent.args))
    value = rational(exponent)
    return value.denominator == 1 if value is not None else exponent.op == "var" and exponent.data in _EXPONENTS


def under_logarithms(goal: Term, place: Place) -> list[Support]:
    """That the w_t and W_t of log(w_t/W_t) are positive. A plain x may be negative, as in log(x*y)."""
    arguments = (part.args[0] for part in subterms(goal) if part.op == "log" and part.args[0].op in ("mul", "div"))
    found = (each for argument in arguments for each in _factors(argument) if each.op == "apply")
    members = dict.fromkeys(each for each in found if each.args[1].sort == INT and each.sort == REAL)
    return [unsaid(each > 0, "standard", place, f"{text(each > 0)}, under a logarithm", [goal]) for each in members]


def _factors(term: Term) -> list[Term]:
    return [each for arg in term.args for each in _factors(arg)] if term.op in ("mul", "div") else [term]


def limits(goal: Term, given: Sequence[Support], place: Place) -> list[Support]:
    """That no range between integers runs backwards, unless something fixes its ends. A sum may still be empty."""
    capped = {name for each in given if _caps(each.term) for name in each.term.free}
    ranges = (part for part in subterms(goal, under_binders=False) if part.op in ("sum", "prod", "integral"))
    ends = ((part.op, part.args[1], part.args[2]) for part in ranges if part.args[1].sort == part.args[2].sort == INT)
    said = {low <= (high if op == "integral" else high + 1): (low, high) for op, low, high in ends}
    stated = {name for each in given if each.standing == "firm" and _is_on_one(each.term) for name in each.term.free}

    def standing(low: Term, high: Term) -> Standing:
        """Ends that were brought in one by one may stand in either order."""
        are_apart = bool(low.free and high.free) and low.free.isdisjoint(high.free) and low.free | high.free <= stated
        return "guess" if are_apart else "standard"

    why = "the range from {} to {} does not run backwards"
    return [
        unsaid(term, standing(low, high), place, why.format(text(low), text(high)), [goal])
        for term, (low, high) in said.items()
        if (names := normal(term).free) and not names & capped and not any(_orders(e.term, names) for e in given)
    ]


def _is_on_one(formula: Term) -> bool:
    return formula.op in RELATIONS and len(formula.free) == 1


def _caps(formula: Term) -> bool:
    """Whether it gives a symbol a numeral as its value or its upper bound."""
    return formula.op in RELATIONS and formula.args[0].op == "var" and not formula.args[1].free


def _orders(formula: Term, names: frozenset[Term]) -> bool:
    return formula.op in RELATIONS and len(names) > 1 and formula.free == names


def indices(goal: Term, given: Sequence[Support], reader: Reader, place: Place) -> list[Support]:
    """That the t of x_t is not negative, if no hypothesis speaks of its range."""
    sure = (each.term for each in given if each.standing in ("firm", "standard"))
    ranged = {side for formula in sure if formula.op in ("le", "lt") for side in _bounded_below(formula)}
    parts = (part for term in (goal, *(each.term for each in given)) for part in _all_parts(term))
    members = (part.args[1] for part in parts if part.op == "apply" and part.args[1].sort == INT)
    found = dict.fromkeys(
        name for index in members for name in variables(index) if name in goal.free and name.sort == INT
    )
    counters = (each for each in found if each not in ranged and _name(each, reader) in INDEX_LETTERS)
    return [unsaid(each >= 0, "standard", place, f"{text(each >= 0)}, as an index") for each in counters]


def defined_members(goal: Term, given: Sequence[Support], place: Place) -> list[Support]:
    """That the t of the step's x_t is one for which x is defined, on each side where nothing else bounds it."""
    sure = [each for each in given if each.standing != "guess"]
    plain = [each.term for each in sure if each.term.op in RELATIONS and "apply" not in operations(each.term)]
    members = [part for part in subterms(goal, under_binders=False) if part.op == "apply"]
    found: dict[Term, Term] = {}
    for rule in (each for each in sure if each.fact and each.fact.origin in ("definition", "update rule")):
        for bound, index, member in _ranges_at(rule.term, members):
            at = bound.args.index(index)
            if not any(index in (each.args if each.op == "eq" else each.args[at].free) for each in plain):
                found.setdefault(bound, member)
    return [
        unsaid(bound, "standard", place, f"{text(bound)}, where {text(of)} is defined") for bound, of in found.items()
    ]


def _ranges_at(rule: Term, members: Sequence[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """The rule's bounds on its indices, at each member that is its left side with other letters."""
    for clause in (each for each in clauses_of(assume(rule)) if each.conclusion.op == "eq"):
        own = frozenset(clause.variables)
        for member in members:
            for values in match(clause.conclusion.args[0], member, own, {}):
                for bound in (each for each in conjuncts(clause.premise) if each.op in ("le", "lt")):
                    index = next((side for side in bound.args if side in values), None)
                    if index is not None and bound.free & own == {index}:
                        if values[index].op == "var" and values[index].sort == INT and values[index] not in bound.free:
                            yield substitute(bound, values), values[index], member


def signs(goal: Read, given: Sequence[Support], reader: Reader, step: Relation) -> list[Support]:
    """That what has no lower bound is positive, and that an index is at most its count."""
    sure = [each for each in given if each.standing in ("firm", "standard")]
    formulas = [part for each in sure for part in conjuncts(each.term)]
    facts = (held.fact for held in step.context.facts if held.standing == "firm")
    declared = {name for fact in facts if _is_any_real(fact.says) for name in fact.subjects}
    guessed = dict.fromkeys([*_positive(goal, declared, formulas, reader), *_ordered(goal.term, formulas, reader)])
    return [unsaid(term, "guess", step.place) for term in guessed]


def moduli(given: Sequence[Support], place: Place) -> list[Support]:
    """That a function's modulus of strong convexity is at most its constant of smoothness."""
    sure = (part for each in given if each.standing != "guess" for part in _asserted(each.term))
    calls = [(part.data[0].name, part.args) for part in sure if part.op == "call"]
    functions = {args[1]: args[0] for name, args in calls if name == "gradient"}
    smooth = [(functions.get(args[0]), args[1]) for name, args in calls if name == "smooth"]
    convex = [(args[0], args[1]) for name, args in calls if name == "strongly_convex"]
    pairs = ((low, high) for f, low in convex for g, high in smooth if f == g and not (low.loose or high.loose))
    why = "as the modulus of strong convexity is at most the constant of smoothness"
    return [unsaid(term, "standard", place, f"{text(term)}, {why}") for term in dict.fromkeys(a <= b for a, b in pairs)]


def _asserted(formula: Term) -> Iterator[Term]:
    if formula.op in ("forall", "lam", "and"):
        yield from (each for part in formula.args for each in _asserted(part))
    else:
        yield formula


def independence(step: Relation) -> list[InForce]:
    """ "By independence", where nothing says of what: of the symbols under the step's expectations."""
    said = (held.fact.says for held in step.context.facts)
    if all(method.name != "independence" for method in step.methods) or step.formula is None:
        return []
    if any(isinstance(says, Property) and says.word == "independent" for says in said):
        return []
    under = (each for node in walk(step.formula) if node.op == "expect" for each in free_symbols(node.args[0]))
    subjects = tuple(each for each in dict.fromkeys(under) if each.args or each.text not in INDEX_LETTERS)
    if len(subjects) != 2:
        return []
    words = f"{' and '.join(map(node_text, subjects))} are independent"
    says = Property("independent", subjects)
    return [InForce(Fact(says=says, origin="implied", text=words, place=step.place, symbols=step.symbols), "guess")]


def usual_ranges(goal: Term, given: Sequence[Support], reader: Reader) -> list[Term]:
    """For a witness: no range is empty. In an inequality, an unbounded parameter is small, and a count is not."""
    spoken_of = {name for each in given if each.standing == "firm" for name in each.term.free}
    ranges = (part for part in subterms(goal) if part.op in ("sum", "prod", "integral") and part.free)
    ends = ((part.op, part.args[1], part.args[2]) for part in ranges if part.args[1].free or part.args[2].free)
    found = [low < high if op == "integral" else low <= high for op, low, high in ends]
    for variable in variables(goal) if goal.op != "eq" else ():
        if variable.sort in (INT, REAL) and variable not in spoken_of:
            stem = stem_of(_name(variable, reader))
            found += [variable >= 3] * (stem in _COUNTS) + [2 * variable <= 1] * (stem in _SMALL)
    return found


def _all_parts(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from _all_parts(arg)


def _name(variable: Term, reader: Reader) -> str:
    symbol = reader.symbol_of(variable)
    return symbol.name.rstrip("_") if symbol else ""


def _ordered(goal: Term, formulas: Sequence[Term], reader: Reader) -> Iterator[Term]:
    numbers = {_name(variable, reader): variable for variable in variables(goal) if variable.sort in (INT, REAL)}
    for index, count in _INDEX_AND_COUNT:
        if index in numbers and count in numbers:
            if not any({numbers[index], numbers[count]} <= formula.free for formula in formulas):
                yield numbers[index] <= numbers[count]


def _positive(goal: Read, declared: Collection[str], formulas: Sequence[Term], reader: Reader) -> Iterator[Term]:
    mentioned = {variable for formula in formulas for variable in formula.free}
    bounded = {head_of(side) for formula in formulas for side in _bounded_below(formula)}
    definitions = (term.args[1] for term in formulas if term.op == "eq" and term.args[0] in goal.term.free)
    for variable in variables(goal.term, *definitions):
        name, sort = _name(variable, reader), variable.sort
        if variable in bounded or name in declared or variable in goal.opaque or not is_letter(name) or "_cal" in name:
            continue
        if sort in (INT, REAL) and not (variable in mentioned and stem_of(name) in _UNSIGNED):
            yield variable >= 1 if sort == INT else variable > 0
            if name == "delta" and variable not in mentioned:
                yield variable < 1
        elif sort.kind == "function" and stem_of(name) not in "fgxyw":
            yield from _positive_values(variable, goal.term)


def _is_any_real(says: object) -> bool:
    if isinstance(says, Property):
        return says.word == "real"
    return isinstance(says, Node) and (says.op, says.text) == ("is", "real")


def _positive_values(function: Term, goal: Term) -> Iterator[Term]:
    value, arguments = function, list[Term]()
    while value.sort.kind == "function":
        arguments.append(fresh("t", value.sort.parts[0], [value]))
        value = value(arguments[-1])
    if value.sort not in (INT, REAL) or any(argument.sort == OMEGA for argument in arguments):
        return
    closed = [term for term in subterms(goal) if term.sort == value.sort and head_of(term) == function]
    under_binder = any(term.op == "lam" and function in term.free for term in subterms(goal))
    yield from [forall(arguments, value > 0)] if under_binder else (term > 0 for term in closed)


def _bounded_below(formula: Term) -> tuple[Term, ...]:
    """The sides whose sign a hypothesis speaks of."""
    while formula.op in ("forall", "lam", "implies"):
        formula = formula.args[-1]
    if formula.op == "and":
        return tuple(side for part in formula.args for side in _bounded_below(part))
    if formula.op == "eq":
        return formula.args[:1]
    if formula.op not in ("le", "lt"):
        return ()
    limit = rational(formula.args[1])
    return formula.args if limit is not None and limit <= 0 else formula.args[1:]


def head_of(term: Term) -> Term:
    return head_of(term.args[0]) if term.op == "apply" else term
