"""A step with `by`: find the instances of what it cites, prove their hypotheses, and prove the step from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from stabproof.kernel.axioms import axiom
from stabproof.kernel.logic import cite, discharge, generalize, instantiate, instantiate_spaces, modus_ponens, tautology
from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of, plain_facts
from stabproof.provers.matching import Binding, Found, Pool, match, search, size, triggers
from stabproof.provers.tactics import assume, parts_of
from stabproof.provers.task import Citation
from stabproof.terms.build import TRUE, all_of, conjuncts
from stabproof.terms.printing import to_text
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import Sort, match_spaces, replace_spaces, space, within
from stabproof.terms.substitution import fresh, operations, substitute, subterms, variables
from stabproof.terms.tree import Term, spaces_of, var

_NARROW_SECONDS = 1.0


class NotApplied(Exception):
    """A cited result gives nothing here. The message says why."""

    def __init__(self, citation: Citation, why: str) -> None:
        super().__init__(f"`{citation.name}` {why}")
        self.citation = citation


class _Opened(NamedTuple):
    """A statement at unknowns, named as its variables are with a `?` in front."""

    theorem: Theorem
    unknowns: tuple[Term, ...]
    hypotheses: list[Term]
    conclusion: Term


class _Applied(NamedTuple):
    theorem: Theorem
    anchored: bool
    missing: Term | None  # a hypothesis that kept a better match from applying


def prove_citing(goal: Term, context: Context, citations: Sequence[Citation]) -> Theorem | None:
    """The goal, by a proof that rests on each cited result but those that `context.notes` then lists as idle."""
    sources = [_source(citation) for citation in citations]
    context = _citing(context, [source for source, each in zip(sources, citations, strict=True) if each.local])
    options, others = [], []
    for citation, source in zip(citations, sources, strict=True):
        if not citation.local:
            others.append(_applications(citation, source, goal, context))
            options.append((citation, [next(others[-1])]))
            context = _with(context, options[-1][1])
        elif citation.values:
            applied = _at_values(citation, source, goal, context)
            # The author has said where the fact is wanted, so its other instances are no more likely than any.
            whole = {part.conclusion for part in parts_of(source)}
            rest = tuple(fact for fact in context.focus if fact.conclusion not in whole)
            context = _with(context.changed(focus=rest), applied)

    def attempts() -> Iterator[tuple[Context, Effort, float]]:
        if (narrow := _as_cited(context)) is not None:
            yield narrow, Effort.STANDARD, min(0.2 * context.remaining, _NARROW_SECONDS)
        yield context, Effort.STANDARD, 0.3 * context.remaining
        for (_, found), more in zip(options, others, strict=True):
            found += more
        fuller = _with(context, [each for _, found in options for each in found[1:]])
        if fuller.facts != context.facts:
            yield fuller, Effort.STANDARD, 0.3 * context.remaining
        yield fuller, Effort.FULL, context.remaining

    for current, effort, seconds in attempts():
        if (proof := current.prove_within(seconds, goal, effort)) is not None:
            return _using_all(proof, options, current)
    for citation, (best, *_) in options:
        if best.missing is not None and not best.anchored:
            raise _needs(citation, best.missing)
    return None


def _needs(citation: Citation, hypothesis: Term) -> NotApplied:
    return NotApplied(citation, f"needs {to_text(hypothesis)}, which does not follow from the hypotheses")


def _as_cited(context: Context) -> Context | None:
    """Without the quantified facts that the author did not cite, if there are any. Most steps need none of them."""
    general = [fact for fact in context.facts if any(clause.variables for clause in clauses_of(fact))]
    unused = {fact for fact in general if fact not in context.focus and not _about_distributions(fact)}
    return context.only(fact for fact in context.facts if fact not in unused) if unused else None


def _about_distributions(fact: Theorem) -> bool:
    """Such facts come from declarations, which nobody cites."""
    return "distribution" in operations(fact.conclusion)


def _with(context: Context, applied: Sequence[_Applied]) -> Context:
    return _citing(context, [each.theorem for each in applied])


def _citing(context: Context, theorems: Sequence[Theorem]) -> Context:
    wider = context.knowing(*theorems)
    cited = {part.conclusion for fact in theorems for part in parts_of(fact)}
    focus = (*context.focus, *(fact for fact in wider.facts if fact.conclusion in cited))
    return wider.changed(focus=tuple(dict.fromkeys(focus)))


def _source(citation: Citation) -> Theorem:
    if "." in citation.name and not citation.local:
        return axiom(citation.name)
    if not citation.local:
        return cite(citation.name, citation.statement)
    return tautology(citation.statement, *map(assume, conjuncts(citation.statement)))


def _at_values(citation: Citation, source: Theorem, goal: Term, context: Context) -> list[_Applied]:
    """Each part of a fact that speaks of the named variables, at their values."""
    names, applied, refusals = {f"?{name}" for name, _ in citation.values}, list[_Applied](), []
    for clause in clauses_of(source):
        if not names.isdisjoint(variable.data for variable in clause.variables):
            try:
                applied += _applications(citation, clause.theorem, goal, context)
            except NotApplied as refusal:
                refusals.append(refusal)
    if not applied:
        raise refusals[0] if refusals else NotApplied(citation, "has no such variable")
    return applied


def _using_all(proof: Theorem, options: list[tuple[Citation, list[_Applied]]], context: Context) -> Theorem:
    """A result counts as used if it speaks of the step's own terms, or if the step does not follow without it."""
    used = []
    for citation, applied in options:
        lemma, (best, *_) = Lemma(citation.name, citation.statement), applied
        if lemma in best.theorem.lemmas and not any(each.anchored for each in applied):
            bare = context.only(fact for fact in context.facts if lemma not in fact.lemmas)
            plain = bare.prove_within(0.3, proof.conclusion, Effort.STANDARD) if lemma in proof.lemmas else proof
            if plain is not None:
                proof, context = plain, bare
                reason = "" if best.missing is None else str(_needs(citation, best.missing))
                context.notes.idle[citation.name] = reason
                continue
        used.append(best.theorem)
    return tautology(proof.conclusion, proof, *used)


def _applications(citation: Citation, source: Theorem, goal: Term, context: Context) -> Iterator[_Applied]:
    """The best few instances whose hypotheses follow: at least one, or else `NotApplied`."""
    bodies, inner = _bodies(goal, context)
    at_hand = [*(fact.conclusion for fact in context.focus), *context.formulas]
    pool = Pool([goal, *bodies], [*at_hand, *(fact.conclusion for fact in plain_facts(context))])
    names = {variable.data: variable for variable in variables(*at_hand, goal)}
    candidates = [
        (found, opened)
        for opened in _at_sorts(citation, source, [goal, *at_hand])
        for found in _bindings(opened, dict(citation.values), goal, pool, names)
    ]
    candidates.sort(key=lambda pair: -pair[0].score)
    applied: set[Term] = set()
    missing, best = None, 0.0
    for found, opened in candidates[:8]:
        if applied and (not found.anchored or found.score < 0.6 * best or len(applied) == 4):
            continue
        values = {name: value for name, value in found.values.items() if value.free.isdisjoint(inner)}
        result = _apply(
            opened, values, context.changed(effort=Effort.FULL if missing is None and not applied else Effort.STANDARD)
        )
        if isinstance(result, Theorem):
            best = max(best, found.score)
            if result.conclusion not in applied:
                applied.add(result.conclusion)
                yield _Applied(result, found.anchored, missing)
        elif missing is None:
            missing = result
    if applied:
        return
    if missing is not None:
        raise _needs(citation, missing)
    raise NotApplied(citation, "does not match this step; give its variables with `with x := …`")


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


def _at_sorts(citation: Citation, source: Theorem, terms: list[Term]) -> Iterator[_Opened]:
    """The statement, with its sort variables set to sorts at hand in each likely way."""
    general = [] if citation.local else sorted(spaces_of(source.conclusion))
    if not general:
        yield _open(source)
        return
    renamed = [space(f"?{each.name}") for each in general]
    source = instantiate_spaces(source, tuple(zip(general, renamed, strict=True)))
    opened, given = _open(source), dict(citation.values)
    fixed: dict[Sort, Sort] = {}
    for unknown in sorted(opened.unknowns, key=lambda each: each.sort.kind != "function"):
        if unknown.data[1:] in given:
            match_spaces(unknown.sort, given[unknown.data[1:]].sort, fixed)
    at_hand = {part.sort: None for part in subterms(*terms) if part.sort.kind == "function" or part.op == "var"}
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


def _open(theorem: Theorem) -> _Opened:
    formula, unknowns = theorem.conclusion, list[Term]()
    while formula.op == "forall":
        unknowns.append(fresh(f"?{str(formula.args[0].hint).lstrip('?')}", formula.args[0].data, unknowns))
        formula = formula.args[0](unknowns[-1])
    if formula.op == "implies":
        return _Opened(theorem, tuple(unknowns), conjuncts(formula.args[0]), formula.args[1])
    return _Opened(theorem, tuple(unknowns), [], formula)


def _core(formula: Term, inner: list[Term]) -> Term:
    """What a formula finally asserts. Its quantified variables are added to `inner`."""
    while formula.op in ("forall", "implies", "and"):
        if formula.op == "forall":
            inner.append(var(f"??{len(inner)}", formula.args[0].data))
        formula = formula.args[0](inner[-1]) if formula.op == "forall" else formula.args[-1]
    return formula


def _bindings(
    opened: _Opened, given: dict[str, Term], goal: Term, pool: Pool, names: dict[str, Term]
) -> Iterator[Found]:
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


def _apply(opened: _Opened, values: Binding, context: Context) -> Theorem | Term:
    """The conclusion at the values, still quantified over the other variables; or a hypothesis that does not follow."""
    left = [unknown for unknown in opened.unknowns if unknown not in values]
    theorem = instantiate(opened.theorem, *(values.get(unknown, unknown) for unknown in opened.unknowns))
    if opened.hypotheses:
        proofs, kept = [], []
        for hypothesis in conjuncts(theorem.conclusion.args[0]):
            if not hypothesis.free.isdisjoint(left):
                kept.append(hypothesis)
                proofs.append(assume(hypothesis))
            elif (proof := context.prove_within(0.4 * context.remaining, hypothesis)) is not None:
                proofs.append(proof)
            else:
                return hypothesis
        theorem = modus_ponens(theorem, tautology(theorem.conclusion.args[0], *proofs))
        if all_of(*kept) != TRUE:
            theorem = discharge(theorem, all_of(*kept))
    for unknown in reversed(left):
        theorem = generalize(theorem, unknown)
    return theorem
