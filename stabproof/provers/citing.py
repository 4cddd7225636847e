"""A step with `by`: find the instances of what it cites, prove their hypotheses, and prove the step from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from stabproof.kernel.logic import cite, discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.derived import built_in
from stabproof.provers.instances import Clause, atoms, clauses_of
from stabproof.provers.lemmas.instances import Matcher, Opened
from stabproof.provers.matching import Binding, Found
from stabproof.provers.tactics import across, assume, left, normal, parts_of, replacing, restate, right
from stabproof.provers.task import Citation
from stabproof.terms.build import TRUE, ZERO, all_of, conjuncts, eq, is_call
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import MAT, OMEGA, VEC
from stabproof.terms.substitution import opened, operations, substitute, subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.norms import IS_NEAREST, projection

_NARROW_SECONDS = 2.0
_MOST_AT_HAND = 3


class NotApplied(Exception):
    """A cited result gives nothing here. The message says why."""

    def __init__(self, citation: Citation, why: str, hypothesis: Term | None = None) -> None:
        super().__init__(f"`{citation.name}` {why}")
        self.citation, self.hypothesis = citation, hypothesis


class Applied(NamedTuple):
    theorem: Theorem
    anchored: bool
    missing: Term | None  # a hypothesis that kept a better match from applying


def prove_citing(goal: Term, context: Context, citations: Sequence[Citation]) -> Theorem | None:
    """The goal, by a proof that rests on each cited result but those that `context.notes` then lists as idle."""
    sources = [_source(citation) for citation in citations]
    context = _citing(context, [source for source, each in zip(sources, citations, strict=True) if each.local])
    for citation, source in zip(citations, sources, strict=True):
        if citation.local and citation.values:
            applied = _at_values(citation, source, goal, context)
            # The author has said where the fact is wanted, so its other instances are no more likely than any.
            whole = {part.conclusion for part in parts_of(source)}
            rest = tuple(fact for fact in context.focus if fact.conclusion not in whole)
            context = _with(context.changed(focus=rest), _noted(citation, applied, context))
    for citation, source in zip(citations, sources, strict=True):
        if citation.local and not citation.values:
            context = _with(context, _noted(citation, _at_hand(citation, source, goal, context), context))
    turned = _rewritten(goal, context)
    options, others = [], []
    for citation, source in zip(citations, sources, strict=True):
        if not citation.local:
            others.append(applications(citation, source, all_of(*dict.fromkeys([goal, right(turned)])), context))
            options.append((citation, _noted(citation, [next(others[-1])], context)))
            context = _with(context, options[-1][1])
    if right(turned) != goal:
        plain = _as_cited(context) or context
        if (proof := plain.prove_within(_turn(context), right(turned), Effort.STANDARD)) is not None:
            return _using_all(across(turned, proof), options, plain)

    def attempts() -> Iterator[tuple[Context, Effort, float]]:
        if (narrow := _as_cited(context)) is not None:
            yield narrow, Effort.STANDARD, _turn(context)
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


def _turn(context: Context) -> float:
    """The time for a try that ends quickly if it is going to succeed."""
    return min(0.2 * context.remaining, _NARROW_SECONDS)


def _noted(citation: Citation, applied: list[Applied], context: Context) -> list[Applied]:
    """Should the step fail, its author is told what the citation gave."""
    if applied and applied[0].missing is not None:
        context.notes.gave[citation.name] = str(_needs(citation, applied[0].missing))
    elif applied and (names := _unmatched(applied[0].theorem.conclusion)):
        example = ", ".join(f"{name} := …" for name in names)
        context.notes.gave[citation.name] = f"`{citation.name}` matches only in part: add `with {example}`"
    elif applied:
        gave = dict.fromkeys(to_text(conjuncts(each.theorem.conclusion)[-1]) for each in applied[:2])
        context.notes.gave[citation.name] = f"`{citation.name}` gives {' and '.join(gave)}"
    return applied


def _unmatched(formula: Term) -> list[str]:
    """The variables that `_apply` has left general."""
    names = []
    while formula.op == "forall" and (name := str(formula.args[0].hint)).startswith("?"):
        names.append(name.lstrip("?"))
        formula = opened(formula.args[0])[1]
    return names


def _at_hand(citation: Citation, source: Theorem, goal: Term, context: Context) -> list[Applied]:
    """A quantified fact at the step's own terms, where its premises are routine."""
    if not (general := [clause for clause in clauses_of(source) if clause.variables]):
        return []
    applied, name, matcher = list[Applied](), citation.name, Matcher(goal, context)
    for clause in general:
        candidates = matcher.matches(clause.theorem, {}, local=True)
        complete = [pair for pair in candidates if pair[0].anchored and matcher.is_complete(*pair)]
        for found, statement in complete[:_MOST_AT_HAND]:
            if found.score < 0.6 * complete[0][0].score:
                break
            routine = context.changed(effort=Effort.STANDARD)
            result = routine.limited(_turn(context) / 2, partial(_apply, statement, found.values))
            if isinstance(result, Theorem):
                applied.append(Applied(result, True, None))
            elif result is not None:
                context.notes.gave.setdefault(name, str(_needs(citation, result)))
    if not applied and "sum" not in operations(goal):  # under a sum, it is used at the index
        example = f"{name}({', '.join(variable.data.lstrip('?') for variable in general[0].variables)})"
        context.notes.gave.setdefault(name, f"`{name}` matches nothing here: give its values, as in `{example}`")
    return applied


def _rewritten(goal: Term, context: Context) -> Theorem:
    """The goal equals what the cited updates make of it. Arithmetic can't use these for vectors or functions."""
    places = [part for part in subterms(goal, under_binders=False) if part.op in ("var", "apply", "call")]
    equations = []
    for fact in context.focus:
        if fact.conclusion.op == "eq" and (left(fact).sort in (VEC, MAT) or left(fact).sort.kind == "function"):
            same = (part for part in places if part.sort == left(fact).sort and normal(part) == normal(left(fact)))
            equations += [restate(fact, eq(part, right(fact))) for part in same]
    return replacing(goal, *{left(each): each for each in equations}.values())


def _needs(citation: Citation, hypothesis: Term) -> NotApplied:
    return NotApplied(citation, f"needs {_named(hypothesis)}, which does not follow from the hypotheses", hypothesis)


def _named(hypothesis: Term) -> str:
    """Nobody writes out that there is just one nearest point."""
    if hypothesis.op == "exists" and is_call(part := conjuncts(opened(hypothesis.args[0])[1])[0], IS_NEAREST):
        return f"that {to_text(projection(*part.args[1:]))} has a value"
    return to_text(hypothesis)


def _as_cited(context: Context) -> Context | None:
    """Without the quantified facts that the author did not cite, if there are any. Most steps need none of them."""
    general = [fact for fact in context.facts if any(map(_is_general, clauses_of(fact)))]
    unused = {fact for fact in general if fact not in context.focus and not _about_distributions(fact)}
    return context.only(fact for fact in context.facts if fact not in unused) if unused else None


def _is_general(clause: Clause) -> bool:
    """The quantifier over outcomes is not the author's."""
    return any(variable.sort != OMEGA for variable in clause.variables)


def _about_distributions(fact: Theorem) -> bool:
    """Such facts come from declarations, which nobody cites."""
    return "distribution" in operations(fact.conclusion)


def _with(context: Context, applied: Sequence[Applied]) -> Context:
    return _citing(context, [each.theorem for each in applied])


def _citing(context: Context, theorems: Sequence[Theorem]) -> Context:
    wider = context.knowing(*theorems)
    cited = {part.conclusion for fact in theorems for part in parts_of(fact)}
    focus = (*context.focus, *(fact for fact in wider.facts if fact.conclusion in cited))
    return wider.changed(focus=tuple(dict.fromkeys(focus)))


def _source(citation: Citation) -> Theorem:
    if "." in citation.name and not citation.local:
        return built_in(citation.name)
    if not citation.local:
        return cite(citation.name, citation.statement)
    return tautology(citation.statement, *map(assume, conjuncts(citation.statement)))


def _at_values(citation: Citation, source: Theorem, goal: Term, context: Context) -> list[Applied]:
    """Each part of a fact that speaks of the named variables, at their values."""
    names, applied, refusals = {f"?{name}" for name, _ in citation.values}, list[Applied](), []
    for clause in (clauses := clauses_of(source)):
        if not names.isdisjoint(variable.data for variable in clause.variables):
            most = Effort.QUICK if _guards_a_branch(clause, clauses[-1]) else Effort.FULL
            try:
                applied += applications(citation, clause.theorem, goal, context, most)
            except NotApplied as refusal:
                refusals.append(refusal)
    if not applied:
        raise refusals[0] if refusals else NotApplied(citation, "has no such variable")
    return applied


def _guards_a_branch(clause: Clause, last: Clause) -> bool:
    """Whether it only says that a branch of an `if` has a value. A search for that branch's condition is in vain."""
    relation = clause.conclusion.args[0] if clause.conclusion.op == "not" else clause.conclusion
    is_conditional = not set(conjuncts(clause.premise)) <= {TRUE, *conjuncts(last.premise)}
    return is_conditional and ZERO in relation.args and not operations(last.conclusion).isdisjoint(("ite", "call"))


def _using_all(proof: Theorem, options: list[tuple[Citation, list[Applied]]], context: Context) -> Theorem:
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


def applications(
    citation: Citation, source: Theorem, goal: Term, context: Context, most: Effort = Effort.FULL
) -> Iterator[Applied]:
    """The best few instances whose hypotheses follow: at least one, or else `NotApplied`."""
    matcher = Matcher(goal, context)
    candidates = matcher.matches(source, dict(citation.values), citation.local)
    applied: set[Term] = set()
    missing, best = None, 0.0
    for found, statement in _fitting_first(candidates[:8], goal):
        if applied and (not found.anchored or found.score < 0.6 * best or len(applied) == 4):
            continue
        values = {name: value for name, value in found.values.items() if value.free.isdisjoint(matcher.inner)}
        result = _apply(
            statement,
            values,
            context.changed(effort=most if missing is None and not applied else min(most, Effort.STANDARD)),
        )
        if isinstance(result, Theorem):
            best = max(best, found.score)
            if result.conclusion not in applied:
                applied.add(result.conclusion)
                yield Applied(result, found.anchored, missing)
        elif missing is None:
            missing = result
    if applied:
        return
    if missing is not None:
        raise _needs(citation, missing)
    raise NotApplied(citation, "does not match this step; give its variables with `with x := …`")


def _fitting_first(candidates: list[tuple[Found, Opened]], goal: Term) -> list[tuple[Found, Opened]]:
    """An instance with just the goal's atoms is better than one that matching has solved for, such as `f(2*x - u)`."""

    def fits(found: Found, statement: Opened) -> bool:
        return atoms(substitute(conjuncts(statement.conclusion)[-1], found.values)) == atoms(goal)

    return sorted(candidates, key=lambda pair: not (pair[0].anchored and fits(*pair)))


def _apply(statement: Opened, values: Binding, context: Context) -> Theorem | Term:
    """The conclusion at the values, still quantified over the other variables; or a hypothesis that does not follow."""
    left = [unknown for unknown in statement.unknowns if unknown not in values]
    theorem = instantiate(statement.theorem, *(values.get(unknown, unknown) for unknown in statement.unknowns))
    if statement.hypotheses:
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
