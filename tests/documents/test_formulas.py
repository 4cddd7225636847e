"""A formula's nodes know where they were typed, and no piece of a formula is dropped or merged."""

import pickle

import pytest

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import walk
from stabproof.documents.formulas.parser import Parser
from stabproof.documents.formulas.rows import clauses_of
from stabproof.documents.formulas.spellings import CHECKED
from stabproof.documents.tex.tokens import Source, tokenize


def sides(text):
    (clause,) = clauses_of(list(tokenize(Source("a.tex", text))))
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


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("10{,}000", "10000"),
        (r"1\,234\,567.5", "1234567.5"),
        ("2,000,500", "2000500"),
        ("0{,}25", "0.25"),
        (r"2\,2^k", r"2 \cdot 2^k"),
        (r"x^2\,100", r"x^{2} 100"),
        (r"c \text{ Regret}", r"c \mathrm{Regret}"),
        ("A_{1j}", "A_{1,j}"),
        ("tr A^2", r"\mathrm{tr}(A^2)"),
    ],
)
def test_two_spellings_are_one_formula(typed, plain):
    assert sides(typed) == sides(plain)


@pytest.mark.parametrize(
    "text",
    ["x_{(i)} = x_i", "x_{[1]} = x_1", "x_{(1)} = x_{[1]}", "f(a;b) = f(a,b)", r"f(a|b) = f(a\|b)", r"E X = E \cdot X"],
)
def test_what_prints_differently_stays_apart(text):
    left, right = sides(text)
    assert left != right


@pytest.mark.parametrize(
    "text", [r"x \le x \text{ minus the bias}", r"1 \text{ bit} = \ln 2 \text{ nats}", r"12,500 \le 600"]
)
def test_a_side_that_is_not_understood_is_unread(text):
    with pytest.raises(Unreadable):
        sides(text)


def test_a_remark_is_no_part_of_a_side():
    for remark in (r"\text{ for all } x", r"\quad \text{Jensen}", r"\text{ (convexity)}", r"\text{ almost surely}"):
        first, *_ = clauses_of(list(tokenize(Source("a.tex", rf"x \le y {remark}"))))
        assert [item.text for item in first.sides[1]] == ["$y"]


def test_a_draw_is_no_value():
    (clause,) = clauses_of(list(tokenize(Source("a.tex", r"x = \mathcal{N}(0, 1)"))))
    assert clause.relations[0].text not in CHECKED
