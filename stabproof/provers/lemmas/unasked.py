"""A goal from lemmas that nobody cited.

The index proposes lemmas, and matching gives their instances at the goal's terms. Hypotheses are costly to prove, so
each lemma is first asked whether it would give the goal by arithmetic. Failing that, all are handed to the provers.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import islice

from stabproof.kernel.logic import cite, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra import arithmetic
from stabproof.provers.algebra.abstraction import with_variables
from stabproof.provers.algebra.rewriting import by_substitution
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import atoms, plain_facts, relevant
from stabproof.provers.lemmas.index import BROAD, Heading, Indexed, form_in, heads_of
from stabproof.provers.lemmas.instances import Matcher
from stabproof.provers.methods import Method
from stabproof.provers.sealed import CONDITIONING, SETS
from stabproof.provers.steps import Search, attempt, is_claim, is_comparison, outermost, proves, rewritten
from stabproof.provers.tactics import cut, normal, parts_of, right
from stabproof.terms.build import ZERO, conjuncts
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import EXT, INT, REAL, VEC, function
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

_MOST_NESTED = 3  # lemmas for the hypotheses of lemmas
_DEEPEST = 5
_MOST_LEMMAS = 40
_MOST_INSTANCES = 4  # of one lemma

_ABOUT = frozenset({"call", "sum", "prod", "integ", "sup", "inf"})
_EARLY_SECONDS = 1.0
# The provers for these are faster than a search for the hypotheses of their theorems.
_INTEGRATED = frozenset(("KL", "TV", "chi2", "triangular", "entropy({})"))
_PROVABLE = frozenset({"pd", "psd"})  # these may hold by a term's form, with no fact
_Choice = Callable[[Heading, frozenset[str], frozenset[str]], bool]


def by_theorems(goal: Term, context: Context) -> Theorem | None:
    """The bundled theorems whose conclusions have the goal's form, tried before any costly method."""
    if context.depth > 2 or ZERO in goal.args or any(fact.lemmas for fact in context.focus):
        return None
    if not _INTEGRATED.isdisjoint(operations(goal)) and "Gaussian({}, {})" not in operations(goal):
        return None
    return _by_lemmas(goal, context.within(_EARLY_SECONDS), _of_its_form(goal), thoroughly=False)


def _of_its_form(goal: Term) -> _Choice:
    form = cache(lambda: form_in(to_text(goal), heads_of([goal])))

    def chosen(heading: Heading, own: frozenset[str], all_: frozenset[str]) -> bool:
        return bool(heading.form and heading.given - BROAD - _PROVABLE <= all_ and heading.form <= form())

    return chosen


def by_named_lemmas(goal: Term, context: Context) -> Theorem | None:
    """Those that the prose names, and the bundled ones on a built-in word or a declared property, tried early."""
    if not context.methods and any(fact.lemmas for fact in context.focus):
        return None  # the author has said which lemmas to use, and the others get their turn later
    # Means and finite sets have provers of their own, which go first.
    is_special = any("{" in name for name in operations(goal) - CONDITIONING - SETS)
    if _is_described(goal, context):
        is_special = True
        # An update such as `y = x - g(x)` goes in first: arithmetic can't use an equation of vectors.
        updates = [fact for fact in relevant(goal, context) if fact.conclusion.op == "eq" and right(fact).sort == VEC]
        if updates and (proof := by_substitution(goal, context)) is not None:
            return proof
    elif is_claim(context) and _is_unrolled(goal):
        context = context.changed(methods=(*context.methods, "unrolling"))
    elif not context.methods and not is_special:
        return None
    named = _named(context)

    def chosen(heading: Heading, own: frozenset[str], all_: frozenset[str]) -> bool:
        return heading.name in named or (is_special and not heading.own and _is_specific(heading, own, all_))

    return _by_lemmas(goal, context, chosen, thoroughly=False)


def by_lemmas_on_sums(goal: Term, context: Context) -> Theorem | None:
    """Those on sums of logarithms or exponentials, which are tried before a long search term by term."""

    def chosen(heading: Heading, own: frozenset[str], all_: frozenset[str]) -> bool:
        is_mixed = "sum" in heading.shown and not heading.shown.isdisjoint(("log", "exp"))
        return is_mixed and heading.shown <= own and heading.given - BROAD <= all_

    return _by_lemmas(goal, context, chosen, thoroughly=False) if goal.op == "le" and is_claim(context) else None


def by_specific_lemmas(goal: Term, context: Context) -> Theorem | None:
    return _by_lemmas(goal, context, _is_specific)


def by_any_lemmas(goal: Term, context: Context) -> Theorem | None:
    """Also those on sums, integrals and the like in general, and those that bring in a head of their own."""

    def chosen(heading: Heading, own: frozenset[str], all_: frozenset[str]) -> bool:
        if heading.own:
            return not own.isdisjoint(heading.shown)
        shared = own & heading.shown
        return heading.given - heading.shown - BROAD <= all_ and bool(
            shared - BROAD or shared == heading.shown != set()
        )

    return _by_lemmas(goal, context, chosen) if context.depth <= 2 else None


def likely_instances(goal: Term, context: Context) -> Iterator[Theorem]:
    """Those of the named and the specific lemmas at the goal's terms, with their hypotheses still in front."""
    named, fits = _named(context), _of_its_form(goal)

    def chosen(heading: Heading, own: frozenset[str], all_: frozenset[str]) -> bool:
        is_of_a_class = not heading.shown and bool(heading.given - BROAD) and heading.given - BROAD <= all_
        return heading.name in named or is_of_a_class or _is_specific(heading, own, all_) or fits(heading, own, all_)

    for group in _instances(goal, context, chosen):
        yield from group


def sign_by_lemmas(goal: Term, context: Context) -> Theorem | None:
    """A comparison of one term with 0, from a lemma that states it."""
    if context.has_used(Method.LEMMAS, goal):
        return None
    inner = context.having_used(Method.LEMMAS, goal)
    for group in _instances(goal, context, lambda heading, *heads: heading.is_sign and _is_specific(heading, *heads)):
        known = [found for each in group if (found := inner.discharged(each))]
        if known and (proof := inner.knowing(*known).quick(goal)):
            return proof
    return None


def near_instances(goal: Term, context: Context) -> Iterator[Theorem]:
    """The best instance of each lemma that brings in no term of its own, whether or not its hypotheses hold."""
    at_hand = atoms(goal).union(*map(atoms, context.formulas))

    def chosen(heading: Heading, own: frozenset[str], all_: frozenset[str]) -> bool:
        return not own.isdisjoint(heading.shown - BROAD) or len((heading.given - BROAD) & all_) > 0

    for group in _instances(goal, context, chosen):
        if near := [each for each in group if _is_near(each, at_hand)]:
            yield max(near, key=lambda each: len(atoms(goal) & atoms(conjuncts(_conclusion(each))[-1])))


def _is_described(goal: Term, context: Context) -> bool:
    """Whether a fact such as `convex(f)` speaks of a function on vectors that the goal compares."""
    functions = {each for each in goal.free if each.sort == function(VEC, REAL)} if is_comparison(goal) else set()
    return bool(functions) and any(fact.op == "call" and functions & set(fact.args) for fact in context.formulas)


def _is_unrolled(goal: Term) -> bool:
    """Whether it bounds a member of a sequence by way of a power whose exponent holds its index."""
    if goal.op != "le" or goal.args[0].op != "apply" or (index := goal.args[0].args[1]).sort != INT:
        return False
    return any(not index.free.isdisjoint(power.args[1].free) for power in outermost(goal.args[1], "pow"))


def _named(context: Context) -> set[str]:
    library = context.library
    return {name for each in context.methods for name in library.named(each)} if isinstance(library, Indexed) else set()


def _is_specific(heading: Heading, own: frozenset[str], all_: frozenset[str]) -> bool:
    """Whether the lemma and the goal share a head that is not broad, and the problem has all of the lemma's."""
    heads = heading.shown | heading.given
    if heading.own:
        return bool((own & heading.shown) - BROAD)
    return heads - BROAD <= all_ and bool(heads - BROAD) and bool(own & (heading.shown - BROAD or heading.shown))


def _instances(goal: Term, context: Context, chosen: _Choice) -> Iterator[list[Theorem]]:
    """For each lemma that speaks of the goal's terms, its best instances, with their hypotheses still in front."""
    if not isinstance(library := context.library, Indexed):
        return
    with context.clock.paused():
        own = heads_of([goal])
        headings = library.headings if own or context.methods else []
    all_ = own | context.kept("heads", lambda: heads_of(context.formulas)) if headings else own
    found = [heading for heading in headings if chosen(heading, own, all_)]
    found.sort(key=lambda heading: (not heading.own, len(heading.shown - own) - len(heading.shown & own)))
    for heading in found[:_MOST_LEMMAS]:
        context.check_time()
        with context.clock.paused():
            lemma = library.get(heading.name)
        if lemma is not None:
            group = context.kept(("instances of", lemma, goal), lambda: _at_goal(cite(*lemma), goal, context))  # noqa: B023
            if group:
                yield group


def _at_goal(source: Theorem, goal: Term, context: Context) -> list[Theorem]:
    matcher = context.kept(("matcher", goal), lambda: Matcher(goal, context))
    complete = (
        instantiate(opened.theorem, *(found.values[unknown] for unknown in opened.unknowns))
        for found, opened in matcher.matches(source, {})
        if found.anchored and matcher.is_complete(found, opened)
    )
    found = {each.conclusion: each for each in islice(complete, 3 * _MOST_INSTANCES)}.values()
    at_hand, coefficients = atoms(goal), _binomials(goal, *context.formulas)
    # A recurrence that trades one coefficient for two would keep every later prover busy with both.
    useful = (each for each in found if _binomials(each.conclusion) <= coefficients)
    return sorted(useful, key=lambda each: not _is_near(each, at_hand))[:_MOST_INSTANCES]


def _binomials(*formulas: Term) -> set[Term]:
    holding = (formula for formula in formulas if "binomial" in operations(formula))
    return {normal(part) for formula in holding for part in outermost(formula, "binomial")}


def _by_lemmas(goal: Term, context: Context, chosen: _Choice, thoroughly: bool = True) -> Theorem | None:
    if context.depth > _DEEPEST or context.uses(Method.LEMMAS) >= _MOST_NESTED or context.has_used(Method.LEMMAS, goal):
        return None
    if context.depth > 2 and ZERO in goal.args:
        return None  # signs are asked for again and again, and `sign_by_lemmas` has had its turn
    inner = context.having_used(Method.LEMMAS, goal)
    tried: set[Term] = context.kept(("lemmas tried", goal, context.effort), set)
    groups = list(_instances(goal, context, chosen))
    if goal.op == "eq" and not thoroughly:
        groups = [group for group in groups if conjuncts(_conclusion(group[0]))[-1].op not in ("le", "lt")]
    if context.effort < Effort.FULL:
        facts = [*relevant(goal, context), *plain_facts(context)] if groups else []
        at_hand = atoms(goal).union(*(atoms(fact.conclusion) for fact in facts))
        groups = [near for group in groups if (near := [each for each in group if _is_near(each, at_hand)])]
    fresh = [group for group in groups if group[0].conclusion not in tried]
    for group in fresh:
        if (proof := _from_one(goal, group, inner) or attempt(_by_value, goal, group, inner)) is not None:
            return proof
    proof = _from_all(goal, groups, inner, thoroughly) if fresh or (groups and thoroughly) else None
    tried.update(group[0].conclusion for group in fresh)
    return proof


def _conclusion(instance: Theorem) -> Term:
    return right(instance) if instance.conclusion.op == "implies" else instance.conclusion


def _is_near(instance: Theorem, at_hand: Collection[Term]) -> bool:
    """Whether it brings in no opaque term that the problem lacks."""
    return all(atom in at_hand or not _is_opaque(atom) for atom in atoms(conjuncts(_conclusion(instance))[-1]))


def _is_opaque(atom: Term) -> bool:
    return atom.op in _ABOUT or (atom.op == "apply" and atom.args[1].sort == VEC and atom.sort == REAL)


def _discharged(instance: Theorem, context: Context, effort: Effort) -> Theorem | None:
    return context.limited(0.4 * context.remaining, lambda inner: inner.discharged(instance, effort))


def _linear_first(goal: Term, context: Context) -> Theorem | None:
    """A lemma's instance mostly gives the goal at once, and asking for signs would take longer."""
    return arithmetic.linear(goal, context.changed(effort=Effort.STANDARD)) or by_routine(goal, context)


def _by_arithmetic(goal: Term, context: Context, search: Search = _linear_first) -> Theorem | None:
    context = context.without(Method.LEMMAS)
    if "integ" in operations(goal) and search is _linear_first:
        from stabproof.provers.conditioning.reading import as_atoms

        if (proof := as_atoms(goal, context)) is not None:
            return proof
    if not is_comparison(goal):
        return search(goal, context)
    known = context.knowing(*relevant(goal, context))
    return with_variables(goal, known, search, lambda term: _is_opaque(term) and term.sort in (INT, REAL), signed=True)


def _from_one(goal: Term, group: Sequence[Theorem], context: Context) -> Theorem | None:
    """Arithmetic shows which instances are needed. One whose hypotheses fail is dropped, and it is asked again."""
    usable = {_conclusion(instance): instance for instance in group}
    while usable and (proof := _by_arithmetic(goal, context.assuming(*usable))) is not None:
        for conclusion in [each for each in usable if each in proof.hypotheses]:
            if (found := _discharged(usable[conclusion], context, context.effort)) is None:
                del usable[conclusion]
                break
            proof = cut(proof, found)
        else:
            return proof
    return None


def _by_value(goal: Term, group: Sequence[Theorem], context: Context) -> Theorem | None:
    """With the value that the lemma gives to a divergence or an extremum. Arithmetic alone seldom finishes those."""
    wide = [each for each in outermost(goal, "call", "sup", "inf") if each.sort == EXT]
    stating = (each for each in group if (last := conjuncts(_conclusion(each))[-1]).op == "eq" and last.args[0] in wide)
    values = [parts_of(found)[-1] for each in stating if (found := _discharged(each, context, context.effort))]
    return rewritten(goal, values, context, proves) if values else None


def _from_all(goal: Term, groups: Sequence[Sequence[Theorem]], context: Context, thoroughly: bool) -> Theorem | None:
    """Every lemma that a proof cites is checked in the run, so those that arithmetic does without are left out."""
    plain = context.without(Method.LEMMAS)
    proved = ([each for one in group if (each := plain.discharged(one, Effort.QUICK))] for group in groups)
    if not (known := [group for group in proved if group]):
        return None

    def knowing(chosen: Sequence[Sequence[Theorem]]) -> Context:
        return plain.knowing(*(each for group in chosen for each in group))

    if (proof := _by_arithmetic(goal, knowing(known))) is None:
        proof = _by_arithmetic(goal, knowing(known), _routinely) if is_comparison(goal) else None
        return proof or (_routinely(goal, knowing(known)) if thoroughly or not is_comparison(goal) else None)
    for group in known[:]:
        if (leaner := _by_arithmetic(goal, knowing([each for each in known if each is not group]))) is not None:
            proof, known = leaner, [each for each in known if each is not group]
    return proof


def _routinely(goal: Term, context: Context) -> Theorem | None:
    return context.prove(goal, Effort.STANDARD)
