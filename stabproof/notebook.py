"""Results as Markdown with LaTeX, which Jupyter typesets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stabproof.checking import wording
from stabproof.checking.questions.answers import ClosedForm, Condition, SharpConstant, as_latex
from stabproof.checking.results import Outcome, Result, Run, Step
from stabproof.provers.methods import Method
from stabproof.report.latex import latex as typeset
from stabproof.terms.build import eq


def markdown(result: object) -> str:
    if isinstance(result, SharpConstant):
        first, *rest = result.lines()
        value = [] if result.term is None else [f"$${as_latex(eq(result.constant, result.term))}$$"]
        return "\n\n".join([_text(first), *value, "\n".join(f"- {_text(line.strip())}" for line in rest)])
    if isinstance(result, Run):
        errors = [f"**error**: {_text(str(error))}" for error in result.errors]
        return "\n\n---\n\n".join([*errors, *map(markdown, result.results)]) or "nothing to check"
    return "\n\n".join(_paragraphs(result)) if isinstance(result, Outcome) else _text(repr(result))


def display_latex(outcome: Outcome) -> str | None:
    """For front ends and exports that show LaTeX but not Markdown."""
    if outcome.claim is None:
        return None
    latex = as_latex if outcome.in_latex else typeset
    given = ",\\ ".join(map(latex, outcome.claim.hypotheses))
    condition = rf"\quad\text{{given }} {given}" if given else ""
    return rf"$\displaystyle \textbf{{{outcome.verdict}: }} {latex(outcome.claim.conclusion)}{condition}$"


def _paragraphs(outcome: Outcome) -> Iterator[str]:
    yield f"**{outcome.verdict}**" + (f": {outcome.kind} {_text(outcome.name)}" if isinstance(outcome, Result) else "")
    latex = as_latex if outcome.in_latex else typeset
    if isinstance(outcome, Condition) and outcome.term is not None:
        yield f"$${latex(outcome.term)}$$"
        yield f"is {'necessary and ' * outcome.exact}sufficient for"
    if outcome.claim:
        yield f"$${latex(outcome.claim.conclusion)}$$"
        if outcome.claim.hypotheses:
            yield "given " + ", ".join(f"${latex(given)}$" for given in outcome.claim.hypotheses)
    for name, point in outcome.points if isinstance(outcome, ClosedForm) else ():
        yield f"attained at ${latex(eq(name, point))}$"
    if outcome.identity is not None and outcome.method == Method.SQUARES:
        yield f"because $${latex(outcome.identity)}$$"
    yield from map(_text, wording.details(outcome))
    if isinstance(outcome, Result) and any(step.claim != outcome.claim for step in outcome.steps):
        yield "\n".join(["| line | step | verdict | |", "|--:|:--|:--|:--|", *map(_row, outcome.steps)])


def _row(step: Step) -> str:
    relation = "$" + typeset(step.claim.conclusion).replace("|", r"\vert ") + "$" if step.claim else ""
    return f"| {step.line} | {relation} | {step.verdict} | {_text('; '.join(wording.details(step)) or step.method)} |"


def _text(text: str) -> str:
    """A user's text stays text."""
    return re.sub(r"[\\`*_\[\]<>&$|~#!]", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
