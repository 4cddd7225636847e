"""Messages and JSON show a term as text, so that text must read back as the same term, binders and logic included."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stabproof.syntax.claims import parse_given
from stabproof.terms.printing import to_text

SETTING = parse_given(
    ["integer n", "vector u, v", "function f", "sequence a", "distribution P, Q", "random X", "set Omega"]
)
# The forms of each kind of text. A kind's letter in capitals, after `$`, stands for another text of that kind.
LEAVES = {
    "R": ["x", "y", "k", "n", "x'", "2", "0.5", "1e-3", "pi", "e", "X", "0"],
    "V": ["u", "v", "basis(1)"],
    "D": ["P", "Q"],
    "B": ["x < y", "u in Omega", "n in 1..3"],
}
FORMS = {
    "R": [
        *("$R + $R", "$R - $R", "$R*$R", "$R/$R", "-$R", "$R^$R", "$R + $R - $R", "$R*$R*$R", "exp($R)", "min($R, $R)"),
        *("f($R)", "a(n + 1)", "norm($V)", "inner($V, $V)", "KL($D, $D)", "E[$R]", "Pr($B)", "if $B then $R else $R"),
        *("sum($R, k, 1, n)", "integral($R, x, $R, oo)", "integ($R, y)", "sup($R, x, $B)", "inf($R, u in Omega)"),
    ],
    "V": ["$V + $V", "$V - $V", "-$V", "$R*$V", "$V/$R", "sum($V, k, 1, n)", "if $B then $V else 0"],
    "D": ["x*$D + (1 - x)*$D", "($D + $D)/2"],
    "B": [
        *("$R <= $R", "$R > $R", "$R != $R", "$V = $V", "$R < $R <= $R", "not $B", "$B and $B", "$B or $B"),
        *("$B implies $B", "$B iff $B", "forall x: $B", "exists y > 0: $B", "forall integer k, vector u: $B"),
        "has_derivative(fun x: $R, $R, $R)",
    ],
}


@st.composite
def texts(draw, kind, depth):
    first, *rest = draw(st.sampled_from(FORMS[kind] if depth else LEAVES[kind])).split("$")
    parts = [f"({draw(texts(piece[0], draw(st.integers(0, depth - 1))))}){piece[1:]}" for piece in rest]
    return first + "".join(parts)


@settings(max_examples=300, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(texts("B", 4))
def test_a_formula_reads_back_as_the_same_term(text):
    term = SETTING.term(text)
    assert SETTING.term(to_text(term)) == term


@pytest.mark.parametrize(
    "text",
    [
        "a(n) - (x - y) > 0.50",
        "x/(y*2) != (-x)^2",
        "0 <= x < 1",
        "KL(x*P + (1 - x)*Q, Q) >= Pr(X > E[X])",
        "u in Omega",
    ],
)
def test_a_formula_prints_as_it_was_typed(text):
    assert to_text(SETTING.term(text)) == text
