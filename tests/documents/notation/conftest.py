import pytest

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation


@pytest.fixture
def last_step(write):
    """`last_step(text)` gives the last displayed relation of a document, and a reader for it."""

    def read(source, generous=True):
        paper = model_of(read_manuscript(write("paper.tex", source)))
        step = [relation for relation in paper.relations if not relation.inline][-1]
        return step, Notation(paper).reader(step, generous)

    return read
