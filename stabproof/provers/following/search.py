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
from stabproof.provers.following.invariants import signs_by_definition
from stabproof.provers.following.narrowing import Narrowing
from stabproof.provers.following.obligations import AMPLE, Following, Obligation, Trust, Unmet, facts_of
from stabproof.provers.following.parts import for_models, said
from stabproof.provers.following.peeling import peeled
from stabproof.provers.following.relevance import Plan, Relevance
from stabproof.provers.following.unrolling import unrollings
from stabproof.provers.matching import function_of
from stabproof.provers.methods import Method
from stabproof.provers.numerics.finite import probe
from stabproof.provers.numerics.review import second_opinion
from stabproof.provers.steps import Search, attempt
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import FINITE_MEANS, Citation
from stabproof.terms.build import FALSE, negation
from stabproof.terms.claims import Claim
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

# Shares of the time, by what the models say of the step. One of them that holds may do so by chance, if it is loose.
_LIKELY, _LOOSE, _BLIND, _UNCHOSEN, _HOPELESS = 0.8, 0.4, 0.2, 0.1, 0.04
_GUESSING = 0.2
_LIKELIEST = 0.6  # for the likeliest of two plans
_FIRST = 1.5  # seconds for the first try, if there is time for more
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


def _as_stated(goal: Term, context: Context) -> Theorem | None:
    return context.stated(goal)


class _Search:
    def __init__(self, obligation: Obligation) -> None:
        self.obligation, self.offers, self.goal = obligation, obligation.offers, obligation.goal
        self.root = new_context([], obligation.seconds, obligation.library)
        self.root.methods = obligation.methods
        self.relevance = Relevance(self.goal, peeled(self.goal, lambda _: True), self.offers)
        self._contexts: dict[Plan, Context] = {}
        self._prospects: dict[Plan, str] = {}
        self._applied: dict[int, _Applied] = {}
        self._signs: list[Theorem] = []
        self._is_likely = False  # whether it held in the models of some plan

    def run(self) -> Following:
        if (proof := self._first_proof()) is not None:
            return self._checked(self._improved(proof))
        crashes = self.root.notes.crashes
        return Following(
            unmet=tuple(each for applied in self._applied.values() for each in applied.unmet),
            blocked=f"internal error in {crashes[0]}" if crashes else "",
            needs=self._needs(),
            plausible=self._is_likely or (False if self._with_guesses() == "fails" else None),
        )

    def _first_proof(self) -> _Proof | None:
        """The time goes to the steps that hold in the models. A guess can't make one followed, and so gets little."""
        relevance, sure, seconds = self.relevance, Trust.ASSERTED, self.obligation.seconds
        repeated = [at for at, offer in enumerate(self.offers) if offer.term == self.goal and offer.trust <= sure]
        for plan in ((), relevance.completed(repeated[:1], sure)) if repeated else ((),):
            if proof := self._try(plan, _as_stated, _BRIEF):
                return proof
        self._signs = self._derived_signs()
        likely, others = self._choose(sure)
        self._is_likely = likely is not None
        plans = others if likely is None else [likely, *others[-1:]]
        is_open = likely is None and not plans[1:] and seconds >= AMPLE
        if is_open and self._prospect(widest := relevance.plans(sure)[-1]) != "fails":
            plans = list(dict.fromkeys([*plans, widest]))
        had = seconds * self._share(plans)
        if likely is None and (recursions := self._to_unroll()):
            plans, had = [relevance.completed(recursions, sure), *plans[-1:]], max(had, _LIKELY * seconds)
        first, end = plans[0] if plans else relevance.completed([], sure), self.root.clock.now() + had
        is_ample = seconds >= AMPLE and bool(plans)
        if is_ample and relevance.is_for_one_prover():
            return self._try(relevance.plans(sure)[-1], Narrowing(self.relevance), had) or self._by_guessing()
        if proof := self._try(first, self._narrowing(first, sure), min(had, _FIRST) if is_ample else had):
            return proof
        if proof := self._by_guessing():
            return proof
        tries = [(plans[0], _LIKELIEST), (plans[-1], 1)] if plans[1:] else [(first, 1)]
        if relevance.is_short_and_random():  # the models seldom meet all that is said of means
            tries = [(relevance.plans(sure)[-1], _LIKELIEST), (first, 1)]
        for plan, share in tries if is_ample else ():
            if proof := self._try(plan, Narrowing(self.relevance), share * (end - self.root.clock.now())):
                return proof
        return None

    def _to_unroll(self) -> list[int]:
        """The nearest recursion that the goal solves, and the definitions. Models meet such a premise badly."""
        for at in self.relevance.candidates(Trust.ASSERTED):
            if any(unrollings(self.goal, map(assume, facts_of(self.offers[at].term)))):
                return [at, *self.relevance.defining(Trust.ASSERTED)]
        return []

    def _derived_signs(self) -> list[Theorem]:
        if self.goal.op == "eq" and operations(self.goal).isdisjoint(("log", "sqrt", "abs", "min", "max")):
            return []
        sure = self._for_lemmas()
        context = self._knowing(at for at in sure if at in self.relevance.light)
        rules = [assume(fact) for at in sure for fact in facts_of(self.offers[at].term)]
        return signs_by_definition(self.goal, context, rules)

    def _signs_in(self, plan: Iterable[int]) -> list[Theorem]:
        names = self.goal.free.union(*(self.offers[at].term.free for at in plan))
        return [each for each in self._signs if function_of(said(each.conclusion).args[1]) in names]

    def _share(self, plans: Sequence[Plan]) -> float:
        if not plans:
            return _UNCHOSEN if self.relevance.is_tied() else _HOPELESS
        if self.obligation.seconds >= AMPLE or self.relevance.has_joint_laws:  # which the models seldom meet
            return 1
        return _BLIND if not self._is_likely else _LOOSE if self.relevance.is_loose(plans[0]) else _LIKELY

    def _by_guessing(self) -> _Proof | None:
        seconds = self.obligation.seconds
        if seconds < AMPLE and (self._is_likely or self._with_guesses() != "holds"):
            return None
        plan, _ = self._choose(Trust.GUESS)
        if plan is None or all(self.offers[at].trust < Trust.GUESS for at in plan):
            return None
        return self._try(plan, Narrowing(self.relevance), min(_GUESSING * seconds, _FIRST))

    def _with_guesses(self) -> str:
        """What the models say, given all that may help. Models that could not tell before are costly to ask again."""
        if (
            self.obligation.seconds < AMPLE
            and self._prospect(self.relevance.completed([], Trust.ASSERTED)) == "unknown"
        ):
            return "unknown"
        return self._prospect(self.relevance.plans(Trust.GUESS)[-1])

    def _narrowing(self, plan: Plan, trust: Trust) -> Narrowing:
        """An equation that holds in the models needs no further premise."""
        if self.goal.op == "eq" and self._is_likely:
            spare = [at for at in self.relevance.light if self.offers[at].trust <= trust]
        else:
            spare = [at for at, each in enumerate(self.offers) if each.trust <= trust and not each.lemma]
        terms = (term for at in spare if at not in plan for term in (self.offers[at].term, *self.offers[at].axioms))
        return Narrowing(
            self.relevance, [*(assume(fact) for term in dict.fromkeys(terms) for fact in facts_of(term)), *self._signs]
        )

    def _choose(self, trust: Trust) -> tuple[Plan | None, list[Plan]]:
        """A least plan with which the step holds in the finite models, and other plans with which it doesn't fail.

        Premises are added, the likeliest first, until it holds. One that leaves no model is passed over.
        """
        relevance = self.relevance
        plan_of = partial(relevance.completed, trust=trust)
        plans, chosen = relevance.plans(trust), list[int]()

        def outlook(offers: Sequence[int]) -> str:
            """A loose bound holds in a few models by chance."""
            found = self._prospect(plan_of(offers))
            return "fails" if found == "holds" and not relevance.explains(plan_of(offers)) else found

        prospect = outlook([])
        for candidates in (relevance.defining(trust), relevance.candidates(trust)):
            chosen = chosen if prospect == "holds" else []
            for at in candidates:
                if prospect == "fails" and (found := outlook([*chosen, at])) != "unknown":
                    chosen, prospect = [*chosen, at], found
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

    def _try(self, plan: Plan, method: Search, seconds: float) -> _Proof | None:
        if seconds <= 0:
            return None
        started = self.root.clock.now()
        context = self._context(plan).changed(deadline=started + seconds)
        goal = self.obligation.target if self.goal.op == "exists" else self.goal  # or its constant is sought twice
        if (proof := context.limited(seconds, partial(attempt, method, goal))) is None:
            return None
        # The target adds that the sides have values, which the conditions mostly say in so many words.
        aside = context.knowing(proof).changed(deadline=max(context.deadline, self.root.clock.now() + _BRIEF))
        if (theorem := aside.prove_within(aside.remaining, self.obligation.target)) is None:
            return None
        found = method_of(proof, self.root)
        self.root.notes.methods[theorem] = Method.ALGEBRA if found == "hypothesis" else found
        unmet = tuple(each for at in plan for each in self._applied.get(at, _Applied()).unmet)
        unmet = tuple(each for each in unmet if each.hypothesis in theorem.hypotheses)
        used = self.obligation.behind(theorem, (*plan, *self._for_lemmas()))
        return _Proof(theorem, used, unmet, self.root.clock.now() - started)

    def _context(self, plan: Plan) -> Context:
        if plan not in self._contexts:
            plain = [at for at in plan if not self.offers[at].lemma]
            instances = [each for at in plan if self.offers[at].lemma for each in self._apply(at).instances]
            context = self._knowing(plain).knowing(*instances, *self._signs_in(plan))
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
            formulas += (each.conclusion for each in self._signs_in(plan))
            with self.root.clock.paused():  # it is bounded by counts
                self._prospects[plan] = probe(formulas, self.goal)
        return self._prospects[plan]

    def _to_model(self, offers: Iterable[int]) -> list[Term]:
        """Without the conditions under binders: a model in which a side has no value is passed over anyway."""
        claim = self.obligation.claim(offers)
        idle = {each for each in self.obligation.conditions if not operations(each).isdisjoint(("forall", "has_integ"))}
        return for_models((formula for formula in claim.hypotheses if formula not in idle), self.goal)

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
            is_finiteness = trust == Trust.STANDARD and any(self.offers[at].beside for at in proof.used)
            if (is_finiteness and self.obligation.seconds < AMPLE) or self._prospect(plan) == "fails":
                break
            seconds = 2 * proof.seconds + self.obligation.seconds / 16
            is_pressed = trust < Trust.GUESS and self.obligation.seconds < AMPLE
            better = self._try(plan, Narrowing(self.relevance), min(seconds, _BRIEF) if is_pressed else seconds)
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
