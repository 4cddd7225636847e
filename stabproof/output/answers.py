"""The answers of `prove`, `best`, `derive` and `solve`, as messages and as JSON. With `latex`, formulas are LaTeX."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.checking.questions.answers import ClosedForm, Condition, SharpConstant, approximately, as_latex
from stabproof.checking.results import Outcome
from stabproof.output import messages, records
from stabproof.output.messages import Message
from stabproof.output.records import Record
from stabproof.provers.methods import Method
from stabproof.terms.build import TRUE
from stabproof.terms.printing import to_text
from stabproof.terms.tree import Term


def _writer(latex: bool) -> Callable[[Term], str]:
    return as_latex if latex else to_text


def _written(term: Term | None, latex: bool) -> str | None:
    return None if term is None else _writer(latex)(term)


def _with_digits(text: str, digits: str | None, latex: bool) -> str:
    return text if digits in (None, text) else " ".join((text, r"\approx" if latex else "≈", str(digits)))


def _about(outcome: Outcome, summary: str, *details: str) -> Message:
    message = messages.about_claim(outcome, name=summary)
    return message._replace(details=(*details, *message.details))


def proof_record(outcome: Outcome) -> Record:
    record = records.of_outcome(outcome)
    if outcome.identity is not None:
        record["certificate"] = _written(outcome.identity, outcome.in_latex)
    if outcome.in_latex and outcome.claim is not None:
        record["read_as"] = as_latex(outcome.claim.conclusion)
    return record


def proof_message(outcome: Outcome) -> Message:
    """A certificate is shown where no simpler method found the proof."""
    if outcome.identity is None or outcome.method != Method.SQUARES:
        return _about(outcome, "")
    write, (gap, total) = _writer(outcome.in_latex), outcome.identity.args
    first, *rest = total.args if total.op == "add" else [total]
    return _about(outcome, "", write(gap), f"  = {write(first)}", *(f"  + {write(each)}" for each in rest))


def value_record(found: ClosedForm) -> Record:
    points = {to_text(name): _written(point, found.in_latex) for name, point in found.points}
    return {
        **records.of_outcome(found),
        "value": _written(found.term, found.in_latex),
        "relation": found.relation,
        "at": next(iter(points.values()), None),
        "points": points,
        "decimal": found.decimal,
    }


def value_message(found: ClosedForm) -> Message:
    if found.term is None or found.claim is None:
        return _about(found, "")
    latex, write = found.in_latex, _writer(found.in_latex)
    is_bare = found.relation == "=" and found.method != Method.INDUCTION
    summary = _with_digits(write(found.term if is_bare else found.claim.conclusion), found.decimal, latex)
    places = (_with_digits(f"at {write(x)} = {write(at)}", approximately(at), latex) for x, at in found.points)
    return _about(found, summary, *places)


def condition_record(found: Condition) -> Record:
    return {
        **records.of_outcome(found),
        "condition": _written(found.term, found.in_latex),
        "exact": found.exact,
        "decimal": found.decimal,
    }


def condition_message(found: Condition) -> Message:
    if found.term is None:
        return _about(found, "")
    if found.term == TRUE:
        return _about(found, "the hypotheses are enough")
    summary = _with_digits(_writer(found.in_latex)(found.term), found.decimal, found.in_latex)
    return _about(
        found, summary, "exact: the claim holds only then" if found.exact else "sufficient: it may hold otherwise too"
    )


def constant_record(found: SharpConstant, latex: bool = False) -> Record:
    lower, upper = (None if end is None else str(end) for end in found.ends)
    return {
        "lower": lower,
        "upper": upper,
        "holds_at": found.holds_at,
        "monotone": found.monotone,
        "value": _written(found.term, latex),
        "decimal": approximately(found.term),
        "sharp": found.sharp,
        "impossible": found.impossible,
        "uses_z3": found.uses_z3,
    }


def constant_lines(found: SharpConstant, latex: bool = False) -> list[str]:
    return found.lines(_writer(latex))
