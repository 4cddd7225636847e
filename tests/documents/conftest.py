import pytest

from stabproof.checking.checker import Checker
from stabproof.checking.files import Request, check_paths
from stabproof.checking.settings import Settings
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation, text
from stabproof.documents.sources import Sources


@pytest.fixture
def steps(pool, write):
    """`steps(text)` checks a document, and gives its steps."""

    def check(source, name="paper.tex", timeout=5):
        with Checker(Settings(timeout), pool) as checker:
            run = check_paths(checker, Request([write(name, source)]))
        assert not run.errors
        return [step for result in run for step in result.steps if not step.inline]

    return check


@pytest.fixture
def read(write):
    """`read(text)` gives the line, the role and the reading of each relation, without any prover."""

    def relations(source, name="paper.tex", macros=()):
        paper = model_of(read_manuscript(write(name, source), macros, Sources()))
        notation = Notation(paper)
        return [
            (step.place.line, step.role, step.formula and text(notation.reader(step).goal().term))
            for step in paper.relations
            if not step.inline
        ]

    return relations
