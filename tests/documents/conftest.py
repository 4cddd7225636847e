import pytest

from stabproof.checking.checker import Checker
from stabproof.checking.files import Request, check_paths
from stabproof.checking.papers.posing import Problem
from stabproof.checking.settings import Settings
from stabproof.documents.paper import Paper
from stabproof.terms.printing import to_text


@pytest.fixture
def steps(pool, write):
    """`steps(text)` checks a document, and gives its steps."""

    def check(text, name="paper.tex", timeout=5):
        with Checker(Settings(timeout), pool) as checker:
            run = check_paths(checker, Request([write(name, text)]))
        assert not run.errors
        return [step for result in run for step in result.steps]

    return check


@pytest.fixture
def read(write):
    """`read(text)` gives the line, the role and the reading of each relation, without any prover."""

    def relations(text, name="paper.tex", macros=()):
        paper = Paper(write(name, text), macros)
        return [
            (
                step.place.line,
                step.role,
                step.formula and to_text(Problem(step, step.formula, paper).generous.goal.term),
            )
            for display in paper.displays
            for step in display.relations
        ]

    return relations
