"""A near miss as a finding, in the paper's own notation."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from flint import arb, arb_mat

from stabproof.checking.findings.atoms import outline
from stabproof.checking.findings.certainty import WARNING
from stabproof.checking.findings.sites import Site
from stabproof.checking.findings.trials import GENERIC, Trial
from stabproof.checking.reviews import Finding, Fix, Related
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.facts import Fact
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text, text
from stabproof.provers.numerics.finite import Regime, World
from stabproof.provers.numerics.finite.clauses import occurrences, spine
from stabproof.provers.numerics.quadrature import Undefined, Unknown
from stabproof.terms.sorts import INT, SortError
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Term, num
from stabproof.terms.vocabulary import OUTCOME

if TYPE_CHECKING:
    from stabproof.checking.findings.slips import Slip

_LONGEST = 70  # characters of a term that a message quotes
_MOST_VALUES = 10
_MOST_NAMED = 3


def finding_of(slip: Slip) -> Finding:
    relation, mend = slip.inspection.relation, slip.mend
    facts = list(dict.fromkeys(each.fact for each in mend.trial.choice.sources))[:_MOST_NAMED]
    from_proof = {index for each in relation.from_proof for index in each.fact.asserted_by}
    is_mismatch = any(from_proof.intersection(fact.asserted_by) for fact in facts)
    return Finding(
        code="statement-mismatch" if is_mismatch else "likely-slip",
        severity="warning" if slip.certainty >= WARNING else "note",
        place=relation.place,
        where=relation.where,
        message=_message(slip, facts, is_mismatch) + _besides(slip),
        certainty=round(min(slip.certainty / 1.35, 0.98), 3),
        witness=None if slip.inspection.is_sketch or mend.is_termwise else witness_of(mend.trial, mend.ties) or None,
        fix=None if mend.fit == "loose" else mend.edit.fix,
        related=tuple(Related(fact.place, fact.text) for fact in facts),
        display=relation.display.place,
    )


def warning_at(relation: Relation, message: str, fix: Fix | None = None, *related: Related) -> Finding:
    """For a slip that a formula's writing shows."""
    return Finding(
        code="likely-slip",
        severity="warning",
        place=relation.place,
        where=relation.where,
        message=message,
        certainty=0.6,
        fix=fix,
        related=related,
        display=relation.display.place,
    )


def _message(slip: Slip, facts: list[Fact], is_mismatch: bool) -> str:
    edit, trial = slip.mend.edit, slip.mend.trial
    old, new = quoted(edit.site, edit.new)
    names = list(dict.fromkeys(map(_name, facts)))
    if edit.kind == "relation":
        old, new = (_sign(tree) for tree in (edit.site.node, edit.new))
    outcome = "it and the step beside it both hold" if slip.neighbour else "it holds"
    outcome = "that term follows" if slip.mend.is_termwise else outcome
    if slip.mend.fit == "loose":  # any of many edits may have been meant
        return f"it fails in every model that was tried, and {new} holds in place of {old}"
    if is_mismatch:
        return f"its proof gives {new} here, not {old}"
    if trial.choice.premises:
        sources = " and ".join(filter(None, (", ".join(names[:-1]), names[-1]))) if names else "its premises"
        first = f"{sources} {'gives' if len(names) == 1 else 'give'} {new} here, not {old}"
        return first + f"\nwith that, {outcome}" * bool(slip.neighbour)
    failure = "the two sides differ as printed" if trial.sides.sign == "=" else "it fails as printed"
    failure = "one term changes as it is carried over" if slip.mend.is_termwise else failure
    return f"{failure}\nwith {new} in place of {old}, {outcome}"


def _besides(slip: Slip) -> str:
    return "\nit also needs {1} in place of {0}".format(*quoted(*slip.first)) if slip.first else ""


def _name(fact: Fact) -> str:
    return fact.text if len(fact.text) < _LONGEST // 2 and "\\" not in fact.text else f"line {fact.place.line}"


def name_of(relation: Relation) -> str:
    return f"equation ({relation.number})" if relation.number else f"line {relation.place.line}"


def _sign(tree: Node) -> str:
    return {"<=": "≤", ">=": "≥", r"\preceq": "⪯", r"\succeq": "⪰", r"\prec": "≺", r"\succ": "≻"}.get(
        tree.text, tree.text
    )


def quoted(site: Site, new: Node) -> tuple[str, str]:
    """The edited node within as much of its term as is short to read."""
    shown = node_text(site.node), node_text(new)
    while site.above and site.above.above and not (site.is_term and site.parent.op in ("add", "rel")):
        site, new = site.above, site.lifted(new)
        wider = node_text(site.node), node_text(new)
        if max(map(len, wider)) > _LONGEST:
            break
        shown = wider
    return shown


def witness_of(trial: Trial, ties: tuple[Regime, ...]) -> dict[str, str]:
    """The values in the plainest model where it fails, if they are few enough to say all."""
    regimes = [each for each in (*ties, *trial.failures) if each in trial.failures]
    if not regimes:
        return {}
    regime = min(regimes, key=lambda each: (each not in ties, each.outcomes, each.dimension, each in GENERIC))
    world = trial.world(regime)
    values: dict[str, str] = {}
    for term in dict.fromkeys((*occurrences(trial.sides.left), *occurrences(trial.sides.right))):
        with suppress(Undefined, Unknown, SortError):
            if shown := _value(world, term) if world is not None and term != OUTCOME else "":
                values[text(_as_printed(trial, term))] = shown
            if spine(term)[0] in trial.plan.positive and shown.startswith("-") and trial.choice.premises:
                return {}  # it was solved for, to meet a premise, and no author would accept the point
    return values if len(values) <= _MOST_VALUES else {}


def _as_printed(trial: Trial, term: Term) -> Term:
    head, arguments = spine(term)
    if head not in trial.atoms:
        return term
    indices = outline(trial.atoms[head])[1]
    return replace(trial.atoms[head], dict(zip(indices, arguments, strict=False)))


def _value(world: World, term: Term) -> str:
    world.meter.work = 2_000
    if term.sort.kind == "function" and term.sort.parts[0] == INT:
        members = [_value(world, term(num(k))) for k in range(1, 4)]
        return f"{', '.join(members)}, …" if all(members) else ""
    value = world.value(term)
    if isinstance(value, arb_mat):
        rows = [", ".join(f"{float(x):.4g}" for x in row) for row in value.tolist()]
        return f"({', '.join(rows)})" if value.ncols() == 1 else f"[{'; '.join(rows)}]"
    return f"{float(value):.4g}" if isinstance(value, arb) else ""
