import pytest

from stabproof.checking.findings import Findings
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation
from stabproof.documents.sources import Sources


@pytest.fixture
def warnings(write):
    """`warnings(text)` gives those of a document, without any prover."""

    def found(source):
        paper = model_of(read_manuscript(write("paper.tex", source), (), Sources()))
        findings = Findings(paper, Notation(paper))
        every = [each.finding for relation in paper.relations for each in findings.at(relation)]
        return [finding for finding in every if finding.severity == "warning"]

    return found


@pytest.fixture
def mended():
    """`mended(text, finding)` is the text after the finding's fix."""

    def apply(source, finding):
        lines, (place, old, new) = source.split("\n"), finding.fix
        line, start = lines[place.line - 1], place.column - 1
        assert line[start:].startswith(old)
        lines[place.line - 1] = line[:start] + new + line[start + len(old) :]
        return "\n".join(lines)

    return apply


@pytest.fixture
def versions():
    """`versions("a «true¦false» b")` gives both texts."""

    def split(marked):
        before, rest = marked.split("«")
        middle, after = rest.split("»")
        return [before + part + after for part in middle.split("¦")]

    return split
