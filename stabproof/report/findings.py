"""What the check found, in a report's words: witnesses, warnings, enclosures, and the kind of a routine step."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.checking.results import Outcome
from stabproof.checking.witnesses import Value, arguments_and_body, plain
from stabproof.checking.wording import TRIED
from stabproof.kernel.verdicts import Verdict
from stabproof.report.boxes import Box, fenced, joined, listed, piece, row
from stabproof.report.formulas import as_written, sign
from stabproof.report.outline import Prose, Span, prose, series
from stabproof.report.phrases import marked, sentence
from stabproof.report.setting import Setter
from stabproof.report.symbols import digits
from stabproof.syntax.claims import parse_term
from stabproof.terms.claims import Witness
from stabproof.terms.sorts import OMEGA
from stabproof.terms.substitution import opened, operations
from stabproof.terms.tree import Term

ALERTS = {
    Verdict.REFUTED: "FALSE",
    Verdict.UNDEFINED: "UNDEFINED",
    Verdict.VACUOUS: "VACUOUS",
    Verdict.ASSUMED: "ASSUMED",
    Verdict.UNKNOWN: "NOT PROVED",
    Verdict.SKIPPED: "NOT CHECKED",
}
_KINDS = (
    ({"integral", "integral_ext", "integrable", "integ", "has_integ"}, "integration"),
    ({"sum", "sum_ext", "summable"}, "summation"),
    ({"sup", "inf"}, "suprema"),
    ({"has_derivative"}, "differentiation"),
    ({"limit_left", "limit_right"}, "limits"),
    ({"norm", "inner"}, "vector algebra"),
)


def differing_parts(formula: Term) -> list[Term]:
    """The sides of a step, once all that they share is taken away."""
    while formula.op in ("forall", "implies"):
        formula = opened(formula.args[0])[1] if formula.op == "forall" else formula.args[1]
    relation = as_written(formula)
    return _differing(relation[0], relation[2]) if relation else [formula]


def kind_of_step(formula: Term) -> str:
    """The branch of mathematics that a routine step calls for."""
    parts = differing_parts(formula)
    used = operations(*parts)
    kind = next((kind for ops, kind in _KINDS if not used.isdisjoint(ops)), "algebra")
    if formula.op == "eq" and is_pointwise(parts):
        return "algebra in the integrand"
    if kind == "integration" and any(_is_expectation(part) for part in parts):
        return "expectation"
    return "definition" if kind == "algebra" and any(map(_is_defined, parts)) else kind


def _is_defined(term: Term) -> bool:
    return term.op == "call" or (term.op == "apply" and _is_defined(term.args[0]))


def is_pointwise(pair: Sequence[Term]) -> bool:
    """Whether they are two integrals over one range."""
    is_pair = [side.op for side in pair] in (["integral"] * 2, ["integ"] * 2)
    return is_pair and pair[0].args[1:] == pair[1].args[1:] and pair[0].args[0].data == pair[1].args[0].data


def _differing(left: Term, right: Term) -> list[Term]:
    if left == right:
        return []
    if left.op == right.op and left.op in ("add", "mul"):
        return [arg for arg in (*left.args, *right.args) if (arg in left.args) != (arg in right.args)]
    if left.op == right.op and left.op in ("div", "neg", "pow"):
        return [part for pair in zip(left.args, right.args, strict=True) for part in _differing(*pair)]
    return [left, right]


def _is_expectation(term: Term) -> bool:
    return (term.op == "integ" and term.args[0].data == OMEGA) or any(map(_is_expectation, term.args))


def explained(outcome: Outcome, setter: Setter) -> Prose:
    """Sentences on why it is not proved."""
    words: list[str | Prose] = []
    # How far the provers came depends on the speed of the machine.
    reason = "; ".join(part for part in outcome.reason.partition("\n")[0].split("; ") if not TRIED.search(part))
    if outcome.point is not None:
        at = prose(" At ", where, ",") if (where := witness(outcome.point, setter)) else ()
        if outcome.verdict == Verdict.UNDEFINED:
            words += [at, " " * bool(at), marked(reason) if at and reason else "a term in it has no value" * bool(at)]
            words += ["." if at else sentence(reason or "a term in it has no value")]
            reason = ""
        elif outcome.values:
            words += [at, " the" if at else " The", sides(outcome.values)]
        elif at:
            words += [at, " the hypotheses hold and the conclusion fails."]
    if outcome.verdict == Verdict.VACUOUS and not outcome.reason:
        words.append(" Its hypotheses contradict each other.")
    words += [sentence(reason), sentence(outcome.repair)]
    if outcome.plausible:
        words.append(" A numerical search found no counterexample.")
    return prose(*words)


def sides(values: tuple[str, str]) -> Prose:
    """What follows "the"."""
    return prose(" left side is ", _decimal(values[0]), " and the right side is ", _decimal(values[1]), ".")


def witness(point: Witness, setter: Setter) -> Prose:
    """`L = n = 1, u = (1, -2) and f(x) = x^2`."""
    groups: dict[object, list[Box]] = {}
    sorts = {variable.data: variable.sort for variable in point.values}
    for name, value in plain(point).items():
        label = piece(r"\Pr", 1.3) if name == "Pr" else setter.names[name].box
        if not isinstance(value, list) and value.op == "lam":
            arguments, value = arguments_and_body(value)
            label = setter.in_text.called(label, arguments)
        box = _value(value, setter)
        kind = sorts.get(name) if isinstance(value, list) else None  # a law and a function may list the same numbers
        groups.setdefault((box.tex, kind), [box]).insert(-1, label)
    return series([setter.span(joined(sign("="), group)) for group in groups.values()])


def _value(value: Value, setter: Setter) -> Box:
    if isinstance(value, list):
        return fenced("(", listed(_value(part, setter) for part in value), ")")
    return setter.in_text.box(value)


def _decimal(text: str) -> Prose:
    box = number(text)
    return prose(text if box is None else Span("math", box.tex))


def number(text: str) -> Box | None:
    """A decimal as the checker writes one, or None if the text is something else."""
    size = text.lstrip("+-")
    minus = piece("-" * text.startswith("-"), 0.8)
    if size in ("oo", "inf"):
        return row(minus, piece(r"\infty", 1))
    is_decimal = size[:1].isdigit() and set(size) <= set("0123456789.e+-/")
    return row(minus, digits(size)) if is_decimal else None


def enclosure(outcome: Outcome, setter: Setter) -> Prose:
    """What mpmath's interval arithmetic gives for each side of a bound in one variable, where they are closest."""
    found = outcome.tightest
    if found is None or (outcome.claim and any(given.op == "eq" for given in outcome.claim.hypotheses)):
        return ()  # an equation leaves the variable no range
    at = row(setter.names[found.variable].box, sign("="), setter.in_text.box(parse_term(found.point)))
    left, right = _interval(found.left_low, found.left_high), _interval(found.right_low, found.right_high)
    said = (
        prose("both sides in ", left)
        if left == right
        else prose("the left side in ", left, " and the right in ", right)
    )
    if left != right and found.right_low == found.right_high:
        said = prose("the left side in ", left, ", against ", _decimal(found.right_low), " on the right")
    where = prose(" For its size, the bound is tightest at ", setter.span(at))
    return prose(where, ", where interval arithmetic puts ", said, ".")


def _interval(low: str, high: str) -> Prose:
    return prose("[", _decimal(low), ",\N{NBSP}", _decimal(high), "]")
