"""Why a proved step holds, read off its certificate: what it cites and at which values, and what the provers did."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from stabproof.checking.results import Outcome
from stabproof.kernel.algebra import normal_form
from stabproof.provers.arguments import Use
from stabproof.provers.matching import size
from stabproof.provers.tactics import normal
from stabproof.report import findings
from stabproof.report.boxes import listed
from stabproof.report.calculus import MONOTONE, Calculus, span_of
from stabproof.report.formulas import in_words
from stabproof.report.outline import Prose, prose, series
from stabproof.report.setting import Setter
from stabproof.report.statements import assigned
from stabproof.report.tidying import folded, plain_name, tidy
from stabproof.syntax.blocks import Let, Reference, Step
from stabproof.terms.build import OO, ZERO, conjuncts
from stabproof.terms.definedness import holds
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import BOOL, INT, OMEGA, REAL
from stabproof.terms.substitution import fresh, opened, operations, substitute, subterms, unfolded
from stabproof.terms.tree import Term, lam
from stabproof.terms.vocabulary import OUTCOME

Values = Sequence[tuple[str, Term]]

LIMITS = {"low": "k_0", "high": "k_1", "df": "f'"}  # as the built-in laws call them
_MOST_INSTANCES = 3
_LONGEST_INSTANCE = 70  # in nodes
_SHORTEST_INTEGRAND = 8  # in nodes; a shorter one is repeated
_COMPARING, _TERMWISE = "comparing the integrands", "comparing the sums term by term"
_DIFFERENCES = "a sum whose terms are worked out from its index"
_SUMS, _INTEGRALS, _NORMS = (
    {"sum", "sum_ext"},
    {"integ", "integral", "integral_ext", "distribution", "Pr"},
    {"norm", "inner"},
)
# The axioms that a paper would name, if the step is about these operations: elsewhere they serve a side condition.
_NAMED: dict[str, tuple[str, set[str] | None]] = {
    "the mean value theorem": ("calculus.mean_value", None),
    "the sign of the derivative": ("calculus.nonincreasing", None),
    "l'Hôpital's rule": ("calculus.left_lhopital_zero calculus.right_lhopital_zero", None),
    "l'Hôpital's rule at infinity": ("calculus.left_lhopital_infinite calculus.right_lhopital_infinite", None),
    "Stirling's series": ("special.stirling_0 special.stirling_1 special.stirling_2 special.stirling_3", None),
    "induction": ("numbers.induction", None),
    "the Cauchy–Schwarz inequality": ("vectors.cauchy_schwarz", _NORMS),
    "the triangle inequality": ("vectors.triangle", _NORMS),
    "monotonicity of the exponential": ("numbers.exp_increasing", {"exp"}),
    "monotonicity of the logarithm": ("numbers.exp_increasing", {"log"}),
    "the tangent of the exponential": ("numbers.exp_tangent", {"exp", "log"}),
    "telescoping": ("sums.telescope", {_DIFFERENCES}),
    "splitting the sum": ("sums.split", _SUMS),
    _TERMWISE: ("sums.monotone sums.monotone_series", _SUMS),
    _COMPARING: ("measure.monotone integrals.monotone integrals.strictly_monotone", _INTEGRALS),
    "splitting the integral": ("integrals.split", _INTEGRALS),
    "linearity": ("measure.linear measure.shift measure.sum integrals.linear linearity", _INTEGRALS),
    "monotone convergence": ("measure.series", _INTEGRALS),
    "Tonelli's theorem": ("measure.tonelli", _INTEGRALS),
    "translation": ("measure.translation", _INTEGRALS),
    "a linear change of variables": ("measure.linear_change", _INTEGRALS),
    "the mass of a Gaussian": ("measure.gaussian_mass", _INTEGRALS),
    "the mean of a Gaussian": ("measure.gaussian_mean", _INTEGRALS),
}
# An equation is proved as two inequalities, but nobody would explain it by these.
_OF_ORDER = ("monotonicity of", "the tangent of")
_BY_INTEGRAL = ("the mean value theorem", "the sign of the derivative", "telescoping", "splitting the sum")
_WITH_FUNCTION = {"integrals.fundamental": " An antiderivative is ", "integrals.substitution": " Substitute "}
_OPENED = ("measure.monotone", "integrals.monotone", "sums.monotone", "sums.monotone_series", "numbers.induction")


class Reason(NamedTuple):
    """`grounds` may follow "by". `details` are whole sentences, each with a space before it."""

    grounds: Prose
    details: Prose = ()


class Sources(NamedTuple):
    """How a reason points to what the report states elsewhere."""

    refer: Callable[[Reference], Prose]
    result: Callable[[str], Prose]  # by name: a link, or else its title
    is_stated: Callable[[str], bool]


@dataclass(frozen=True)
class Scope:
    """What one place of a proof can refer to. A fact has a label, or is short enough to stand for itself."""

    named: Mapping[str, Prose] = field(default_factory=dict)
    labelled: Mapping[Term, Prose] = field(default_factory=dict)
    short: Mapping[Term, Prose] = field(default_factory=dict)
    lets: Mapping[Term, Term] = field(default_factory=dict)

    def with_let(self, let: Let) -> Scope:
        return replace(self, lets={**self.lets, let.variable: substitute(let.value, self.lets)})

    def with_fact(self, formulas: Iterable[Term], name: str | None, words: Prose, is_label: bool = True) -> Scope:
        parts = (part for formula in formulas for part in conjuncts(substitute(formula, self.lets)))
        new = {known: words for part in parts for known in conjuncts(holds(part))[-1:]}
        named = {**self.named, name: words} if name else self.named
        if is_label:
            return replace(self, named=named, labelled={**self.labelled, **new})
        return replace(self, named=named, short={**self.short, **new})


class Reasoner:
    def __init__(self, setter: Setter, scope: Scope, sources: Sources) -> None:
        self.setter, self.scope, self.sources = setter, scope, sources

    def cited(self, step: Step, uses: Sequence[Use] = ()) -> list[Prose]:
        """What the author cites, at the author's values and at those that matching found."""
        groups: dict[str, list[Reference]] = {}
        for reference in step.by:
            groups.setdefault(reference.name, []).append(reference)
        found = []
        for name, references in groups.items():
            typed: list[Values] = [reference.values for reference in references]
            if references[0].kind == "fact":
                label = self.scope.named.get(name) or prose("the assumption")
                chosen = [use for use in uses if use.kind == "fact" and self.scope.labelled.get(use.formula) == label]
                found.append(prose(label, self._at(typed if any(typed) else self._in_scope(map(self._values, chosen)))))
                continue
            matched = [self._values(use) for use in uses if use.name == name]
            if len(typed) == len(matched) == 1:
                typed = [tuple({**dict(matched[0]), **dict(typed[0])}.items())]
            instances = typed if any(typed) else self._in_scope(matched)
            if references[0].kind == "rule":
                instances = [[(LIMITS.get(name, name), value) for name, value in each] for each in instances]
            instances = [[pair for pair in each if not _is_integrand(pair[1], step.formula)] for each in instances]
            found.append(prose(self.sources.refer(references[0]), self._with(instances)))
        return found

    def reason(self, step: Step, outcome: Outcome, latest: str = "") -> Reason:
        uses = list(_flattened(outcome.argument))
        grounds, names = self.cited(step, uses), {reference.name for reference in step.by}
        labels = {self.scope.named.get(reference.name) for reference in step.by if reference.kind == "fact"}
        goal = outcome.claim.conclusion if outcome.claim else step.formula
        if self._is_combination(goal, uses):
            uses = [use for use in uses if not self._is_about_integrals(use)]
        grounds += self._results([use for use in uses if use.kind == "result" and use.name not in names])
        facts = [use.formula for use in uses if use.kind == "fact"]
        facts += [each for use in uses if use.kind == "intervals" for each in use.where if each in self.scope.labelled]
        grounds += [label for fact in facts if (label := self.scope.labelled.get(fact)) and label not in labels]
        if _is_unfolding(goal):
            return Reason(prose("definition"))
        if _is_identity(goal):
            return Reason(series(self.cited(step, uses) or self._definitions(step)))
        grounds += [prose(latest)] * bool(latest and prose(latest) not in labels)
        details, is_bare = Calculus(self.setter).sentences(uses, goal), len(grounds) < 2 and not step.by
        if not details:
            grounds += self._methods([use for use in uses if use.name not in names], step, goal)
        details = prose(details, *dict.fromkeys(self._details(uses, goal)))
        if is_bare and not details:
            weighty = sorted(dict.fromkeys(facts), key=size, reverse=True)
            # In an identity of arithmetic, an inequality only keeps a denominator from 0.
            weighty = [fact for fact in weighty if fact.op == "eq" or not _is_arithmetic(goal)]
            grounds += [short for fact in weighty if (short := self.scope.short.get(fact))][:_MOST_INSTANCES]
        if not step.by and len(grounds) < 2:
            grounds[:0] = self._definitions(step)
        return Reason(series(list(dict.fromkeys(grounds))), details)

    def _is_combination(self, goal: Term, uses: Sequence[Use]) -> bool:
        """Whether each integral or sum of the step is in a numbered fact that it uses: algebra does the rest."""
        facts = [use.formula for use in uses if use.kind == "fact" and use.formula in self.scope.labelled]
        known = _integrals_in(*(fact for fact in facts if fact.op != "forall" and OO not in fact.args))
        return bool(wanted := _integrals_in(goal)) and wanted <= known

    def _is_about_integrals(self, use: Use) -> bool:
        """In such a step, these only show that the integrals are finite."""
        if use.kind == "result":
            return not self.sources.is_stated(use.name) and bool(_integrals_in(use.formula))
        return use.kind == "linearity" or use.name.startswith(("measure.", "sums.")) or OO in use.formula.args

    def _in_scope(self, instances: Iterable[Values]) -> list[Values]:
        """Not those at a variable that the prover made up, as it does to look under a sum."""
        return [
            values
            for values in instances
            if all(x == OUTCOME or x.data in self.setter.names for _, value in values for x in value.free)
        ]

    def _values(self, use: Use) -> Values:
        return [(plain_name(name), tidy(value, self.scope.lets)) for name, value in use.values]

    def _with(self, instances: Iterable[Values]) -> Prose:
        """A variable that keeps its name goes without saying."""
        said = []
        for values in instances:
            pairs = [self.setter.span(assigned(self.setter.in_text, *pair)) for pair in values if _is_news(*pair)]
            said.append(prose("with ", series(pairs, ", ")) if pairs else prose("as stated"))
        said = list(dict.fromkeys(said))[:_MOST_INSTANCES]
        return prose(" (", series(said, "; and ", "; "), ")") if said and said != [prose("as stated")] else ()

    def _at(self, instances: Sequence[Values]) -> Prose:
        points, is_news = [], any(_is_news(*pair) for values in instances for pair in values)
        for values in instances if is_news else ():
            if boxes := [self.setter.in_text.box(value) for _, value in values if value != OUTCOME]:
                point = self.setter.in_text.fence("(", listed(boxes), ")") if boxes[1:] else boxes[0]
                points.append(self.setter.span(point))
        points = list(dict.fromkeys(points))[:_MOST_INSTANCES]
        return prose(" at ", series(points)) if points else ()

    def _results(self, uses: Sequence[Use]) -> Iterator[Prose]:
        """The lemmas that a prover chose. One that the report does not state is stated here, as it is used."""
        # That a mean is finite is a side condition, like a sign.
        uses = [use for use in uses if self.sources.is_stated(use.name) or OO not in conjuncts(use.formula)[-1].args]
        titles = []
        for name in (names := dict.fromkeys(use.name for use in uses)):
            own = [use for use in uses if use.name == name]
            if self.sources.is_stated(name):
                yield prose(self.sources.result(name), self._with(self._in_scope(map(self._values, own))))
                continue
            formula = tidy(conjuncts(own[0].formula)[-1], self.scope.lets)
            stated = self.setter.span(in_words(self.setter.in_text, formula))
            # An instance about chance has the outcome as a variable, and says less than the title.
            is_short = size(formula) * len(names) <= _LONGEST_INSTANCE
            is_short = is_short and not any(part.op == "lam" and part.data == OMEGA for part in subterms(formula))
            titles.append(prose(self.sources.result(name), prose(" (", stated, ")") * is_short))
        if titles:
            yield prose("the library's lemma", "s " if titles[1:] else " ", series(titles))

    def _methods(self, uses: Sequence[Use], step: Step, goal: Term) -> Iterator[Prose]:
        parts = findings.differing_parts(goal)
        present = {part.op for part in subterms(*parts) if part.op not in ("exp", "log") or part.free or part.loose}
        present |= operations(*parts) - {"exp", "log"}
        is_equation, sides = all(part.op == "eq" for part in conjuncts(_relation(goal))), _relation(goal).args
        stays = is_equation and all(operations(side) & _SUMS for side in sides)
        if not (stays or (is_equation and step.by)) and any(
            part.op in _SUMS and _varies(part.args[0]) for part in subterms(*parts)
        ):
            present.add(_DIFFERENCES)
        names = {use.name if use.kind == "axiom" else use.kind for use in uses}
        phrases = [
            phrase
            for phrase, (axioms, subject) in _NAMED.items()
            if not names.isdisjoint(axioms.split()) and (subject is None or subject & present)
            if not (is_equation and phrase.startswith(_OF_ORDER))
        ]
        if {_BY_INTEGRAL[0], "telescoping"} <= set(phrases):
            rest = [each for each in phrases if each not in (*_BY_INTEGRAL, _TERMWISE)]
            phrases = ["comparing the sum with an integral", *rest]
        if _TERMWISE in phrases and ZERO in sides:
            phrases = [_TERMWISE]
        if is_equation and any(map(_is_geometric, parts)):
            phrases = ["the geometric series" if each == "telescoping" else each for each in phrases]
        yield from map(prose, _on_integrals(phrases, _relation(goal), bool(step.by)))
        for use in uses:
            if use.kind == "intervals" and not is_equation and use.formula in conjuncts(goal):
                span = span_of(use.where, self.setter)
                is_bounded = (span or not use.formula.free) and not any("infty" in each.content for each in span)
                yield prose("interval arithmetic", span) if is_bounded else prose("bounding each term")
            elif use.kind == "evaluation" and not operations(use.formula).isdisjoint(ELEMENTARY - {"abs"}):
                if use.formula in conjuncts(goal):
                    yield prose("interval arithmetic")
                elif _is_readable(use.formula) and not step.by:
                    yield self.setter.inline(tidy(use.formula))

    def _details(self, uses: Sequence[Use], goal: Term) -> Iterator[Prose]:
        gaps = {normal_form(each.args[1] - each.args[0]) for each in conjuncts(goal) if _is_bound(each)}
        squares = {use.formula for use in uses if use.kind == "squares" and normal_form(use.formula.args[0]) in gaps}
        # Where two integrals over one range are compared, an antiderivative only shows that they converge.
        is_pointwise = findings.is_pointwise(_relation(goal).args)
        for use in uses:
            if use.name in _WITH_FUNCTION and not is_pointwise and {"F", "f"} <= (given := dict(use.values)).keys():
                variable = fresh(plain_name(given["f"].hint or "x"), REAL, [given["F"]])
                if variable in (value := tidy(given["F"](variable))).free:
                    yield prose(_WITH_FUNCTION[use.name], self.setter.inline(value), ".")
            elif use.kind == "squares" and squares == {use.formula}:
                identity = folded(use.formula, self.scope.lets)
                if identity.args[0] != identity.args[1]:
                    yield prose(" Here ", self.setter.inline(identity), ", and no term on the right is negative.")

    def _definitions(self, step: Step) -> list[Prose]:
        """Whether the step states a defined property, or passes between a defined term and something else."""
        relation = _relation(step.formula)
        called = [{part.data[0] for part in subterms(side) if part.op == "call"} for side in relation.args]
        return [prose("definition")] * (relation.op == "call" or (relation.op == "eq" and called[0] != called[1]))


def _relation(formula: Term) -> Term:
    while formula.op in ("forall", "implies"):
        formula = opened(formula.args[0])[1] if formula.op == "forall" else formula.args[1]
    return formula


def _on_integrals(phrases: list[str], relation: Term, cites: bool) -> list[str]:
    """A prover uses linearity and monotonicity for almost any integral. A reader needs them only for some."""
    sides = relation.args if relation.op in ("eq", "le", "lt") else conjuncts(relation)[0].args
    if _COMPARING not in phrases:
        return phrases
    if relation.op == "eq":
        rest = [each for each in phrases if each != _COMPARING]
        if cites and all(side.op in _INTEGRALS for side in sides):
            return [each for each in rest if each != "linearity"]
        return rest if cites or rest else ["algebra in the integrand"]
    is_direct = all(side.op in _INTEGRALS or side == ZERO for side in sides)
    if is_direct and ZERO in sides:
        return [_COMPARING]
    return [each for each in phrases if each != "linearity" or not is_direct]


def _integrals_in(*terms: Term) -> set[Term]:
    return {part for part in subterms(*terms) if part.op in ("integ", "sum") and not part.loose}


def _is_geometric(term: Term) -> bool:
    """Whether it is a sum whose index occurs only as the exponent of a factor."""
    if term.op not in _SUMS:
        return False
    index, body = opened(term.args[0])
    while body.op in ("mul", "div") and len(inner := [arg for arg in body.args if index in arg.free]) == 1:
        body = inner[0]
    return body.op == "pow" and index not in normal(body.args[1] - index).free and index not in body.args[0].free


def _is_readable(fact: Term) -> bool:
    """Whether a fact about numbers is worth a mention: not a sign, and not an enclosure to many digits."""
    numerals = (part.data for part in subterms(fact) if part.op == "num")
    return size(fact) < 15 and ZERO not in fact.args and all(each.denominator < 10**6 for each in numerals)


def _is_arithmetic(goal: Term) -> bool:
    return goal.op == "eq" and operations(*goal.args) <= {"add", "mul", "neg", "div", "pow", "num", "var"}


def _is_integrand(value: Term, formula: Term) -> bool:
    """Whether a long function stands in the formula under its integral signs, where a reader finds it."""
    if value.op != "lam" or size(value) < _SHORTEST_INTEGRAND:
        return False
    integrands = []
    for function in (part.args[0] for part in subterms(_relation(formula)) if part.op == "integ" and not part.loose):
        variable, body = opened(function, [value])
        integrands += [function, lam(variable, body.args[0])] if body.op == "integ" else [function]
    return value in integrands


def _bare(term: Term) -> Term:
    return normal(term.args[0] if term.op == "real" else term)


def _is_unfolding(goal: Term) -> bool:
    """Whether one side is the definition of the other."""
    pairs = (goal.args, goal.args[::-1]) if goal.op == "eq" else ()
    return any(call.op == "call" and _bare(unfolded(call)) == _bare(other) for call, other in pairs)


def _is_identity(goal: Term) -> bool:
    """Then all that its proof used went to show that its terms have values."""
    return goal.op == "eq" and normal(goal.args[0]) == normal(goal.args[1])


def _flattened(uses: Iterable[Use]) -> Iterator[Use]:
    """With what a comparison under a sum or an integral rests on, and the facts that meet a result's hypotheses."""
    for use in uses:
        yield use
        if use.name in _OPENED:
            yield from _flattened(use.because)
        elif use.name not in MONOTONE and use.kind == "axiom":
            yield from (
                each for each in _flattened(use.because) if each.kind in ("result", "fact") or "gaussian" in each.name
            )


def _is_bound(formula: Term) -> bool:
    return formula.op in ("le", "lt") and all(side.sort in (INT, REAL) for side in formula.args)


def _varies(function: Term) -> bool:
    index, body = opened(function)
    return index in body.free and body.op != "apply"


def _is_news(name: str, value: Term) -> bool:
    while value.op == "lam" and value.data == OMEGA and (body := value(OUTCOME)).op == "apply":
        if body.args[1] != OUTCOME or OUTCOME in body.args[0].free:
            break
        value = body.args[0]
    if value.op == "apply" and value.args[1] == OUTCOME:
        value = value.args[0]
    return value.sort != OMEGA and value.sort != BOOL and not (value.op == "var" and value.data == name)
