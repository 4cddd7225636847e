"""Built-in lemmas. Each is cited as an axiom is, by `subject.name`, but is derived when it is first used."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module

from stabproof.kernel.axioms import Axiom, axiom, axioms_of
from stabproof.kernel.theorem import Theorem
from stabproof.provers.derived.steps import Derived, closed
from stabproof.terms.sorts import MAT, VEC

SUBJECTS = ("numbers", "vectors", "calculus", "special", "sums")
SUFFIXES = {VEC: "_vectors", MAT: "_matrices"}  # of the names of the laws on finite sums


def lemmas_of(subject: str) -> Mapping[str, Derived]:
    lemmas: Mapping[str, Derived] = import_module(f"{__name__}.{subject}").LEMMAS if subject in SUBJECTS else {}
    return lemmas


def stated(name: str) -> Axiom:
    """The title and the statement of a built-in axiom or lemma."""
    subject, _, short = name.partition(".")
    return axioms_of(subject).get(short) or lemmas_of(subject)[short].statement


@cache
def built_in(name: str) -> Theorem:
    """A built-in axiom or lemma. Its variables are quantified in alphabetical order."""
    subject, _, short = name.partition(".")
    if short in axioms_of(subject) or short not in lemmas_of(subject):
        return axiom(name)
    return closed(lemmas_of(subject)[short])
