"""The search for one step's proof.

1. Finite models tell which sets of premises could give the step. Provers run on those alone, cheap ones first.
2. A proof that used a premise of low trust is tried again without it.
3. Its premises are checked for a contradiction, from which anything would follow, and mpmath gives its opinion.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.citing import NotApplied, applications
from stabproof.provers.context import Context, Effort
from stabproof.provers.contradiction import by_instances
from stabproof.provers.decide import NO_POINT, method_of
from stabproof.provers.following.narrowing import by_narrowing
from stabproof.provers.following.obligations import Following, Obligation, Trust, Unmet, facts_of
from stabproof.provers.following.parts import for_models
from stabproof.provers.following.peeling import peeled
from stabproof.provers.following.relevance import Plan, Relevance
from stabproof.provers.numerics.finite import probe
from stabproof.provers.numerics.review import second_opinion
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import FINITE_MEANS, Citation
from stabproof.terms.build import FALSE, negation
from stabproof.terms.claims import Claim
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

# Shares of the time: for the likeliest plan, and of what is left for the widest.
_FIRST, _SECOND = 0.65, 0.9
_BLIND = 0.4  # for a step of which the finite models can't tell
_GUESSING = 0.25  # for plans with a guess, which can't make a step followed
_BRIEF = 0.15  # seconds for a side question
_MOST_UNMET, _MOST_BLIND, _FURTHER = 4, 2, 2


class _Proof(NamedTuple):
    theorem: Theorem
    used: tuple[int, ...]
    unmet: tuple[Unmet, ...]
    seconds: float


class _Applied(NamedTuple):
    instances: tuple[Theorem, ...] = ()
    unmet: tuple[Unmet, ...] = ()


def follow(obligation: Obligation) -> Following:
    return _Search(obligation).run()


class _Search:
    def __init__(self, obligation: Obligation) -> None:
        self.obligation, self.offers, self.goal = obligation, obligation.offers, obligation.goal
        self.root = new_context([], obligation.seconds, obligation.library)
        self.root.methods = obligation.methods
        self.relevance = Relevance(self.goal, peeled(self.goal, lambda _: True), self.offers)
        self._contexts: dict[Plan, Context] = {}
        self._prospects: dict[Plan, str] = {}
        self._applied: dict[int, _Applied] = {}
        self._is_likely = False  # whether it held in the models of some plan

    def run(self) -> Following:
        if (proof := self._first_proof()) is not None:
            return self._checked(self._improved(proof))
        crashes = self.root.notes.crashes
        return Following(
            unmet=tuple(each for applied in self._applied.values() for each in applied.unmet),
            blocked=f"internal error in {crashes[0]}" if crashes else "",
            needs=self._needs(),
            plausible=self._is_likely
            or (False if self._prospect(self.relevance.plans(Trust.GUESS)[-1]) == "fails" else None),
        )

    def _first_proof(self) -> _Proof | None:
        relevance, sure = self.relevance, Trust.ASSERTED
        repeated = [at for at, offer in enumerate(self.offers) if offer.term == self.goal and offer.trust <= sure]
        for chosen in ([], repeated[:1]) if repeated else ([],):
            if proof := self._try(relevance.completed(chosen, sure), Effort.QUICK, 0.1 * self.root.remaining):
                return proof
        if (proof := self._with(sure, self.root.remaining)) is not None:
            return proof
        return None if self._is_likely else self._with(Trust.GUESS, _GUESSING * self.obligation.seconds)

    def _with(self, trust: Trust, seconds: float) -> _Proof | None:
        """The provers do little in a short time, so it goes to two plans at most."""
        likely, others = self._choose(trust)
        if likely is None:
            plans, seconds = others if trust < Trust.GUESS else [], _BLIND * seconds
        else:
            plans = [likely, *others[-1:]]
        self._is_likely |= likely is not None
        end = self.root.clock.now() + seconds
        tries = [(plans[0], _FIRST), (plans[-1], _SECOND), (plans[0], 1)] if plans[1:] else [(p, 1) for p in plans]
        for plan, share in tries:
            if proof := self._try(plan, Effort.FULL, share * (end - self.root.clock.now())):
                return proof
        return None

    def _choose(self, trust: Trust) -> tuple[Plan | None, list[Plan]]:
        """A least plan with which the step holds in the finite models, and other plans with which it doesn't fail.

        Premises are added, the likeliest first, until it holds. One that leaves no model is passed over.
        """
        relevance = self.relevance
        plan_of = partial(relevance.completed, trust=trust)
        plans, chosen = relevance.plans(trust), list[int]()
        candidates = relevance.candidates(trust)

        def outlook(offers: Sequence[int]) -> str:
            """A loose bound holds in a few models by chance."""
            found = self._prospect(plan_of(offers))
            return "fails" if found == "holds" and not relevance.explains(plan_of(offers)) else found

        prospect = outlook([])
        for at in candidates if prospect == "fails" else ():
            if (found := outlook([*chosen, at])) != "unknown":
                chosen, prospect = [*chosen, at], found
            if prospect == "holds":
                break
        if prospect != "holds":
            plans = [plan for plan in plans if relevance.explains(plan)][:_MOST_BLIND]
            return None, [plan for plan in plans if self._prospect(plan) != "fails"]
        for at in chosen[-2::-1]:
            if outlook(rest := [other for other in chosen if other != at]) == "holds":
                chosen = rest
        # A few models can miss the cases in which a further premise is needed.
        likely, wider = plan_of(chosen), plan_of([*chosen, *relevance.next_best(chosen, trust)[:_FURTHER]])
        is_named = self.goal.op != "eq" and any(self.offers[at].named for at in set(wider) - set(likely))
        return (wider, [likely]) if is_named else (likely, [wider] * (wider != likely))

    def _try(self, plan: Plan, effort: Effort, seconds: float) -> _Proof | None:
        if seconds <= 0:
            return None
        started = self.root.clock.now()
        context = self._context(plan).changed(deadline=started + seconds)
        theorem = None
        with suppress(Rejected):
            if effort == Effort.FULL:
                theorem = context.limited(seconds, partial(by_narrowing, self.goal, self.obligation.target))
            else:
                theorem = context.prove_within(seconds, self.obligation.target, effort)
        if theorem is None:
            return None
        unmet = tuple(each for at in plan for each in self._applied.get(at, _Applied()).unmet)
        unmet = tuple(each for each in unmet if each.hypothesis in theorem.hypotheses)
        used = self.obligation.behind(theorem, (*plan, *self._for_lemmas()))
        return _Proof(theorem, used, unmet, self.root.clock.now() - started)

    def _context(self, plan: Plan) -> Context:
        if plan not in self._contexts:
            plain = [at for at in plan if not self.offers[at].lemma]
            instances = [each for at in plan if self.offers[at].lemma for each in self._apply(at).instances]
            context = self._knowing(plain).knowing(*instances)
            chosen = {self.offers[at].term for at in plain if at in self.relevance.heavy}
            wanted = {fact for term in chosen for fact in facts_of(term)} | {each.conclusion for each in instances}
            context = context.changed(focus=tuple(fact for fact in context.facts if fact.conclusion in wanted))
            self._contexts[plan] = context
        return self._contexts[plan]

    def _knowing(self, offers: Iterable[int]) -> Context:
        return self.root.only(map(assume, self.obligation.claim(offers).facts))

    def _prospect(self, plan: Plan) -> str:
        if plan not in self._prospects:
            instances = (each.conclusion for at in plan if self.offers[at].lemma for each in self._apply(at).instances)
            formulas = [*self._to_model(at for at in plan if not self.offers[at].lemma), *instances]
            with self.root.clock.paused():  # it is bounded by counts
                self._prospects[plan] = probe(formulas, self.goal)
        return self._prospects[plan]

    def _to_model(self, offers: Iterable[int]) -> list[Term]:
        """Without the conditions under binders: a model in which a side has no value is passed over anyway."""
        claim = self.obligation.claim(offers)
        idle = {each for each in self.obligation.conditions if not operations(each).isdisjoint(("forall", "has_integ"))}
        return for_models(formula for formula in claim.hypotheses if formula not in idle)

    def _for_lemmas(self) -> list[int]:
        """What the hypotheses of a lemma may be proved from."""
        return [at for at, offer in enumerate(self.offers) if not offer.lemma and offer.trust < Trust.GUESS]

    def _apply(self, at: int) -> _Applied:
        if at not in self._applied:
            context = self._knowing(self._for_lemmas())
            self._applied[at] = context.limited(0.3 * self.root.remaining, partial(self._instances, at)) or _Applied()
        return self._applied[at]

    def _instances(self, at: int, context: Context) -> _Applied:
        """A lemma at the step's terms. A hypothesis that can't be proved is assumed, and reported."""
        (statement,) = facts_of(self.offers[at].term)
        citation, unmet, given = Citation("", statement, local=True), list[Unmet](), context
        for _ in range(_MOST_UNMET + 1):
            try:
                found = list(applications(citation, assume(statement), self.goal, context))
                missing = None if found[0].anchored else found[0].missing
            except NotApplied as refusal:
                found, missing = [], refusal.hypothesis
            if missing is None:
                if unmet and not any(each.anchored for each in found):
                    break
                usable = not any(each.denied for each in unmet)
                return _Applied(tuple(each.theorem for each in found if usable), tuple(unmet))
            unmet.append(Unmet(at, missing, given.prove(negation(missing), Effort.STANDARD) is not None))
            context = context.assuming(missing)
        return _Applied()

    def _trust(self, proof: _Proof) -> Trust:
        return max((self.offers[at].trust for at in proof.used), default=Trust.FIRM) if not proof.unmet else Trust.GUESS

    def _improved(self, proof: _Proof) -> _Proof:
        while (trust := self._trust(proof)) > Trust.FIRM:
            doubtful = {each.offer for each in proof.unmet}
            kept = [at for at in proof.used if self.offers[at].trust < trust and at not in doubtful]
            plan = self.relevance.completed(kept, Trust(trust - 1))
            if self._prospect(plan) == "fails":
                break
            better = self._try(plan, Effort.FULL, 2 * proof.seconds + _BRIEF)
            if better is None or self._trust(better) >= trust:
                break
            proof = better
        return proof

    def _checked(self, proof: _Proof) -> Following:
        claim = self.obligation.claim(at for at in proof.used if self.offers[at].term != FINITE_MEANS)
        claim = Claim((*claim.hypotheses, *(each.hypothesis for each in proof.unmet)), self.goal)
        found = Following(proof.theorem, proof.used, proof.unmet, method_of(proof.theorem, self.root))
        # The goal has a value in a model that it holds in, so that model meets the conditions too.
        if claim.facts and (proof.unmet or probe(self._to_model(proof.used), self.goal) != "holds"):
            if self._contradict(claim.facts):
                return Following(contradictory=proof.used)
            found = replace(found, warnings=(NO_POINT,) * bool(proof.used))
        objection, warnings = second_opinion(claim, Verdict.PROVED, None)
        if objection:
            return Following(blocked=f"internal error: the kernel found this proved, but {objection}")
        return replace(found, warnings=(*found.warnings, *warnings))

    def _aside(self, context: Context) -> Context:
        """With time of its own, since a proof may have come at the last moment."""
        return context.changed(deadline=self.root.clock.now() + _BRIEF)

    def _contradict(self, facts: Sequence[Term]) -> bool:
        context = self._aside(self.root.only(map(assume, facts)))
        with suppress(Rejected):
            found = context.limited(_BRIEF / 2, by_instances) or context.prove_within(_BRIEF, FALSE, Effort.STANDARD)
            return found is not None
        return False

    def _needs(self) -> Term | None:
        context = self._aside(self._context(self.relevance.completed([], Trust.ASSERTED)))
        core = peeled(self.goal, lambda term: context.prove_within(_BRIEF, term > 0, Effort.QUICK) is not None)
        return None if core == self.goal else core
