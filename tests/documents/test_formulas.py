"""A formula's nodes know where they were typed, and no piece of a formula is dropped or merged."""

import pickle

from stabproof.documents.formulas.nodes import walk
from stabproof.documents.formulas.parser import Parser
from stabproof.documents.formulas.rows import clauses_of
from stabproof.documents.tex.tokens import Source, tokenize


def sides(text, tokens=None):
    (clause,) = clauses_of(tokens or list(tokenize(Source("a.tex", text))))
    return [Parser(side, lambda head, _: head.text == "f", []).whole() for side in clause.sides]


def test_each_node_has_the_text_that_was_typed_for_it():
    (tree,) = sides(r"2ab - \frac{\hat x_{t+1}}{12}\left(f(y) + \|z\|^2\right)")
    typed = [node.span.text for node in walk(tree)]
    assert typed[1:5] == ["2ab", "2", "a", "b"]
    assert {r"\frac{\hat x_{t+1}}{12}", r"\hat x_{t+1}", "t+1", "12", "f(y)", r"\|z\|^2", r"\|z\|"} <= set(typed)
    assert r"\left(f(y) + \|z\|^2\right)" in typed
    assert [node.sign.text for node in walk(tree) if node.sign] == ["-", "+", "+"]


def test_nodes_are_equal_wherever_they_stand():
    left, right = sides("x_t + 1 = x_{t}+1")
    assert left == right == pickle.loads(pickle.dumps(left))
    assert (left.span.text, right.span.text) == ("x_t + 1", "x_{t}+1")
