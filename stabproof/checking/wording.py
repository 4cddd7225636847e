"""What there is to say of an outcome besides its verdict, for a terminal and for a notebook alike."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from stabproof.checking.witnesses import Text, Value, arguments_and_body, written
from stabproof.kernel.verdicts import Verdict
from stabproof.terms.build import all_of, conjuncts, forall, implies
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term

if TYPE_CHECKING:
    from stabproof.checking.results import Outcome, Step

TRIED = re.compile(r" \(tried: ([^()]*)\)")
_MOST_TRIED = 3


def details(outcome: Outcome, in_full: bool = False) -> tuple[str, ...]:
    lines = []
    if outcome.point:
        at = f"at {where}" if (where := described(outcome.named_values, outcome.in_notation)) else ""
        sides = "left = {}, right = {}".format(*outcome.values) if outcome.values else ""
        lines.append(": ".join(filter(None, (at, sides))))
    if outcome.verdict == Verdict.VACUOUS and not outcome.reason:
        lines.append("no point satisfies all the hypotheses")
    lines += [*(outcome.reason if in_full else TRIED.sub(_last_tried, outcome.reason)).splitlines(), outcome.repair]
    if outcome.plausible is not None:
        lines.append("a numerical search found " + ("no counterexample" if outcome.plausible else "it doubtful"))
    if outcome.verdict == Verdict.ASSUMED and outcome.axioms:
        lines.append(f"it rests on {', '.join(outcome.axioms)}")
    lines += [f"warning: {warning}" for warning in outcome.warnings]
    return tuple(filter(None, lines))


def _last_tried(found: re.Match[str]) -> str:
    """The costliest methods come last."""
    methods = found[1].split(", ")
    return f" (tried: {', '.join(methods[-_MOST_TRIED:])}{', ...' * (len(methods) > _MOST_TRIED)})"


def conditions(step: Step) -> list[Term]:
    """Each once. One that a sum asks of every index, but that doesn't depend on the index, is asked outright."""
    found: list[Term] = []
    for condition in step.conditions:
        if condition.op == "forall":
            index, body = opened(condition.args[0])
            if body.op == "implies":
                parts = conjuncts(body.args[1])
                found += [part for part in parts if index not in part.free]
                if rest := [part for part in parts if index in part.free]:
                    found.append(forall(index, implies(body.args[0], all_of(*rest))))
                continue
        found.append(condition)
    return list(dict.fromkeys(found))


def described(values: Mapping[str, Value], as_typed: bool = False) -> str:
    """`L = n = 1, u = (1, -2), f(x) = x^2`."""
    names: dict[str, list[str]] = {}
    for name, value in values.items():
        if not as_typed and not isinstance(value, list) and (arguments := arguments_and_body(value)[0]):
            name = f"{name}({', '.join(argument.data for argument in arguments)})"
        names.setdefault(_in_line(written(value, as_typed)), []).append(name)
    return ", ".join(" = ".join([*same, value]) for value, same in names.items())


def _in_line(value: Text) -> str:
    return f"({', '.join(map(_in_line, value))})" if isinstance(value, list) else value


def decimal(value: Fraction) -> str:
    """Exactly: as a decimal if a short one will do, and else as a fraction."""
    places = next((count for count in range(30) if 10**count % value.denominator == 0), 0)
    if not places:
        return str(value)
    digits = str(abs(int(value * 10**places))).zfill(places + 1)
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:]}"
