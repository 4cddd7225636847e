import pytest

from stabproof.documents.formulas.nodes import Node
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import node_text


def _shown(fact):
    says = fact.says
    if isinstance(says, Node):
        text = f"{says.text} {node_text(says.args[0])}" if says.op == "is" else node_text(says)
    else:
        text = fact.text
    conditions = ", ".join(map(_shown, fact.conditions))
    variables = "".join(f"all {variable.text}: " for variable in fact.variables)
    return variables + (f"if {conditions}: " if conditions else "") + text


@pytest.fixture
def model(write):
    return lambda source, name="paper.tex": model_of(read_manuscript(write(name, source)))


@pytest.fixture
def in_force(model):
    """`in_force(text)` gives the standing of each fact at the last display."""

    def facts(source, name="paper.tex"):
        last = [relation for relation in model(source, name).relations if not relation.inline][-1]
        return {_shown(each.fact): each.standing for each in last.context.facts}

    return facts
