"""The values at which a stated result speaks of a goal: its sort variables first, and then its variables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from stabproof.kernel.logic import instantiate_spaces
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.instances import plain_facts
from stabproof.provers.matching import Binding, Found, Pool, match, search, size, triggers
from stabproof.terms.build import conjuncts
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, OMEGA, Sort, function, match_spaces, replace_spaces, space, within
from stabproof.terms.substitution import fresh, substitute, subterms, variables
from stabproof.terms.tree import Term, spaces_of, var


class Opened(NamedTuple):
    """A statement at unknowns, named as its variables are with a `?` in front."""

    theorem: Theorem
    unknowns: tuple[Term, ...]
    hypotheses: list[Term]
    conclusion: Term


class Matcher:
    """The terms at hand for one goal. `inner` holds the variables at which its binders were opened."""

    def __init__(self, goal: Term, context: Context) -> None:
        bodies, self.inner = _bodies(goal, context)
        at_hand = [*(fact.conclusion for fact in context.focus), *context.formulas]
        self._terms = [goal, *at_hand]
        self._pool = Pool([goal, *bodies], [*at_hand, *(fact.conclusion for fact in plain_facts(context))])
        self._names = {variable.data: variable for variable in variables(*at_hand, goal)}

    def matches(self, source: Theorem, given: dict[str, Term], local: bool = False) -> list[tuple[Found, Opened]]:
        """The best first; some may be partial. A `local` statement is a hypothesis, whose sorts are fixed."""
        candidates = [
            (found, opened)
            for opened in ([_open(source)] if local else _at_sorts(source, given, self._terms))
            for found in _bindings(opened, given, self._pool, self._names)
        ]
        return sorted(candidates, key=lambda pair: -pair[0].score)

    def is_complete(self, found: Found, opened: Opened) -> bool:
        return all(each in found.values and found.values[each].free.isdisjoint(self.inner) for each in opened.unknowns)


def _bodies(goal: Term, context: Context) -> tuple[list[Term], set[Term]]:
    """The bodies of the goal's sums, integrals and quantifiers, each at a fresh variable, and those variables."""
    bodies, inner, pending = list[Term](), set[Term](), [goal]
    while pending and len(bodies) < 30:
        for part in subterms(pending.pop(), under_binders=False):
            if part.op == "lam":
                variable, body = context.opened(part, goal, *inner)
                inner.add(variable)
                bodies.append(body)
                pending.append(body)
    return bodies, inner


def _at_sorts(source: Theorem, given: dict[str, Term], terms: list[Term]) -> Iterator[Opened]:
    """The statement, with its sort variables set to sorts at hand in each likely way."""
    general = sorted(spaces_of(source.conclusion))
    if not general:
        yield _open(source)
        return
    renamed = [space(f"?{each.name}") for each in general]
    source = instantiate_spaces(source, tuple(zip(general, renamed, strict=True)))
    opened = _open(source)
    fixed: dict[Sort, Sort] = {}
    for unknown in sorted(opened.unknowns, key=lambda each: each.sort.kind != "function"):
        if unknown.data[1:] in given:
            match_spaces(unknown.sort, given[unknown.data[1:]].sort, fixed)
    at_hand = {part.sort: None for part in subterms(*terms) if part.sort.kind == "function" or part.op == "var"}
    families = [sort.parts[1] for sort in at_hand if sort.parts[:1] == (INT,) and sort.parts[1].parts[:1] == (OMEGA,)]
    at_hand |= {function(OMEGA, INT, each.parts[1]): None for each in families}  # lemmas take the outcome first
    options: dict[Sort, dict[Sort, None]] = {each: {} for each in renamed}
    for unknown, sort in product(opened.unknowns, at_hand):
        guess: dict[Sort, Sort] = {}
        match_spaces(unknown.sort, sort, guess)
        if unknown.sort.kind == "function" and within(sort, replace_spaces(unknown.sort, guess)):
            for name, value in guess.items():
                options[name][value] = None
    domains = [sort.parts[0] for sort in at_hand if sort.kind == "function"]
    choices = [
        [fixed[new]]
        if new in fixed
        else sorted(options[new] or dict.fromkeys([*domains, old]), key=lambda each: each != old)
        for old, new in zip(general, renamed, strict=True)
    ]
    for chosen in islice(product(*choices), 16):
        yield _open(instantiate_spaces(source, tuple(zip(renamed, chosen, strict=True))))


def _open(theorem: Theorem) -> Opened:
    formula, unknowns = theorem.conclusion, list[Term]()
    while formula.op == "forall":
        unknowns.append(fresh(f"?{str(formula.args[0].hint).lstrip('?')}", formula.args[0].data, unknowns))
        formula = formula.args[0](unknowns[-1])
    if formula.op == "implies":
        return Opened(theorem, tuple(unknowns), conjuncts(formula.args[0]), formula.args[1])
    return Opened(theorem, tuple(unknowns), [], formula)


def _core(formula: Term, inner: list[Term]) -> Term:
    """What a formula finally asserts. Its quantified variables are added to `inner`."""
    while formula.op in ("forall", "implies", "and"):
        if formula.op == "forall":
            inner.append(var(f"??{len(inner)}", formula.args[0].data))
        formula = formula.args[0](inner[-1]) if formula.op == "forall" else formula.args[-1]
    return formula


def _bindings(opened: Opened, given: dict[str, Term], pool: Pool, names: dict[str, Term]) -> Iterator[Found]:
    fixed = {unknown: given[unknown.data[1:]] for unknown in opened.unknowns if unknown.data[1:] in given}
    if not all(within(value.sort, unknown.sort) for unknown, value in fixed.items()):
        return
    inner: list[Term] = []
    core = _core(opened.conclusion, inner)
    everything = frozenset([*opened.unknowns, *inner])
    sides = [side for side in core.args if side.args and side.free] if core.op in RELATIONS else []
    hypotheses = sorted((each for each in opened.hypotheses if each.free), key=size, reverse=True)
    main = [core, *sorted(sides, key=size, reverse=True), *triggers(core, everything)]
    patterns = dict.fromkeys([*main, *(each for each in hypotheses if size(each) > 3 or each.op == "call")])
    unknowns = everything - fixed.keys()
    for found in search([substitute(pattern, fixed) for pattern in patterns], unknowns, pool):
        values = {**fixed, **{name: value for name, value in found.values.items() if name not in inner}}
        score = found.score
        for unknown in opened.unknowns:
            namesake = names.get(unknown.data[1:])
            if namesake is not None and within(namesake.sort, unknown.sort):
                score += 0.1 * (values.setdefault(unknown, namesake) == namesake)
        for hypothesis in hypotheses:
            values = _from_hypothesis(hypothesis, values, unknowns, pool)
        yield Found(values, score - 0.5 * (len(opened.unknowns) - len(values)), found.anchored)


def _from_hypothesis(hypothesis: Term, values: Binding, unknowns: frozenset[Term], pool: Pool) -> Binding:
    """A value for an unknown that the hypothesis defines, or bounds as a fact does with the other side known."""
    if hypothesis.op not in RELATIONS or len((hypothesis.free & unknowns) - values.keys()) != 1:
        return values
    for side, other in (hypothesis.args, hypothesis.args[::-1]):
        if hypothesis.op == "eq" and side in unknowns and side not in values and side not in other.free:
            return next(match(side, substitute(other, values), unknowns, values), values)
    facts = pool.by_head.get(hypothesis.op, {}) if len(hypothesis.free) > 1 else {}
    return next((found for fact in facts for found in match(hypothesis, fact, unknowns, values)), values)
