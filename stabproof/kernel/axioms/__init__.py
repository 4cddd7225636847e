"""The built-in axioms: closed formulas, one module a subject. Each module has a dictionary `AXIOMS`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from types import MappingProxyType
from typing import NamedTuple

from stabproof.kernel.theorem import Rejected, rule
from stabproof.terms.build import all_of, forall, implies
from stabproof.terms.substitution import variables
from stabproof.terms.tree import Term

SUBJECTS = tuple("logic numbers vectors matrices calculus special sums integrals measure conditioning suprema".split())


class Axiom(NamedTuple):
    """For all values of their variables, the premises imply the conclusion."""

    title: str
    premises: Sequence[Term]
    conclusion: Term

    @property
    def formula(self) -> Term:
        body = implies(all_of(*self.premises), self.conclusion)
        return forall(sorted(variables(body), key=lambda variable: variable.data), body)


@cache
def axioms_of(subject: str) -> Mapping[str, Axiom]:
    """Loaded on first use, so that a one-line claim starts at once."""
    if subject not in SUBJECTS:
        raise Rejected(f"there are no axioms on `{subject}`")
    axioms = import_module(f"{__name__}.{subject}").AXIOMS
    return MappingProxyType({name: each._replace(premises=tuple(each.premises)) for name, each in axioms.items()})


@cache
def _formula(name: str) -> Term:
    subject, _, short = name.partition(".")
    if short not in axioms_of(subject):
        raise Rejected(f"there is no axiom `{name}`")
    return axioms_of(subject)[short].formula


@rule
def axiom(name: str) -> Term:
    """A built-in axiom, named `subject.name`. Its variables are quantified in alphabetical order."""
    return _formula(name)
