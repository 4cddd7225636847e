"""Findings that look only at how a formula is written."""

import pytest


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (r"\[ y = \sum_{s=0}^{t} e_t \]", "unused-index"),
        (r"\[ y = \frac{1}{n} \sum_{i=1}^n x_j \]", "unused-index"),
        (r"Let $w_j > 0$. \[ y = \Big(\sum_{i=1}^n x_i\Big) w_i \]", "unused-index"),
        (r"\[ y = \sum_{i=1}^n \big|a_i - \sum_{k=1}^n a_i / n\big| \]", "unused-index"),
        (r"\[ u + v + F(w) + L^2 \eta \sigma = u + v + G(z) + L \eta \sigma \]", "likely-slip"),
        (r"\[ y = (a + b c \]", "bracket"),
        (r"\[ y = a (b + c)) \]", "bracket"),
        (r"\[ \|\nabla f(x) - \nabla f(x)\| \le L \]", "likely-slip"),
    ],
)
def test_a_formula_that_is_badly_written_gets_a_warning(source, code, warnings):
    assert [finding.code for finding in warnings(source)] == [code]


@pytest.mark.parametrize(
    "source",
    [
        r"\[ y = \sum_{i=1}^n \sigma^2 \]",
        r"\[ y_t = \sum_{i=1}^n \|x_t\|^2 \]",
        r"\[ y_i = \frac{x_i}{\sum_{i=1}^n x_i} \]",
        r"\[ x = y \in [0, 1) \]",
        r"\[ y = \left\{ a + b \right. \]",
        r"\[ y = a + b \quad \text{by a)} \]",
        r"\[ y = c (a + b \] \[ + d) \]",
        r"\[ y = a - a + b \]",
        r"\[ y = \rho_d \rho_s \sum_{s=1}^t x_s \]",
    ],
)
def test_what_authors_write_on_purpose_gets_none(source, warnings):
    assert warnings(source) == []


def test_an_unused_index_is_put_in_place_of_the_like_one(warnings, mended):
    source = r"\[ y = \sum_{s=0}^{t} e_t \]"
    assert mended(source, *warnings(source)) == r"\[ y = \sum_{s=0}^{t} e_s \]"


def test_a_bound_that_is_restated_as_an_equation_gets_its_sign_back(warnings):
    (finding,) = warnings(r"""\begin{proof} On a bad draw, \[ g \le u + 2 \eta L. \]
        Averaging, \[ \mathbb{E}[g] = (1 - p) u + p (2 \eta L + u). \] \end{proof}""")
    assert (finding.place.line, finding.fix[1:]) == (2, ("=", r"\le"))
