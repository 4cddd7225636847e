import pickle

import pytest

from stabproof.terms.build import OO, declare, eq, exp, forall, ranged
from stabproof.terms.definedness import define
from stabproof.terms.sorts import EXT, INT, REAL, VEC, SortError, function, points, space
from stabproof.terms.substitution import opened, substitute, unfolded
from stabproof.terms.tree import abstraction, bound, lam, make, num, point, var

x, y = declare("x y")
k, n = declare("k n", INT)
u = var("u", VEC)
a = var("a", function(INT, REAL))


def test_a_bound_variables_name_is_kept_but_does_not_count():
    assert lam(x, x + 1) == lam(y, y + 1)
    assert (lam(x, x).hint, opened(lam(y, y))[0]) == ("x", y)


def test_variables_of_one_name_and_two_sorts_differ():
    assert var("x", INT) != x


def test_substitution_does_not_capture():
    j = var("j", INT)
    assert substitute(ranged("sum", k * y, k, 1, 3), {y: k}) == ranged("sum", j * k, j, 1, 3)


def test_a_function_put_in_under_binders_is_reduced_there():
    j = var("j", INT)
    inside = lam(n, ranged("sum", j * n, j, 1, n))
    assert substitute(forall(k, a(k) > 0), {a: inside}) == forall(k, ranged("sum", j * k, j, 1, k) > 0)


@pytest.mark.parametrize(
    "term, sort",
    [
        (k + n, INT),
        (k / n, REAL),
        (k**2, INT),
        (k**n, REAL),
        (k**-1, REAL),
        (x + OO, EXT),
        (x / OO, REAL),
        (x * u, VEC),
    ],
)
def test_a_term_has_the_least_sort_that_is_evident(term, sort):
    assert term.sort == sort


@pytest.mark.parametrize(
    "build",
    [
        lambda: u * u,
        lambda: u + x,
        lambda: OO * u,
        lambda: x / u,
        lambda: exp(u),
        lambda: u <= u,
        lambda: eq(u, x),
        lambda: a(x),
        lambda: num(0.5),
        lambda: make("integral", a, 0, 1),
        lambda: make("sum", lam(k, u), 0, OO),
        lambda: substitute(k, {k: x}),
        lambda: abstraction(INT, bound(0, REAL), "k"),
        lambda: point(points([1, 1]), 2),
        lambda: points([1, 0]),
        lambda: define("open", [x], x + y),
        lambda: define("twice", [x, x], x),
        lambda: define("whole", [k], k)(x),
    ],
)
def test_an_ill_sorted_term_cannot_be_made(build):
    with pytest.raises(SortError):
        build()


def test_a_narrower_argument_does_not_change_what_a_definition_ranges_over():
    p, q = declare("p q", space("S"))
    call = define("only", [p], forall(q, eq(q, p)))(x)
    assert unfolded(substitute(call, {x: k})) == forall(y, eq(y, k))


def test_a_chained_comparison_in_python_is_an_error():
    with pytest.raises(TypeError):
        assert 0 <= x <= 1


def test_a_term_survives_pickling():
    term = define("d", [x], exp(x))(y) <= ranged("sum", a(k), k, 1, n)
    assert pickle.loads(pickle.dumps(term)) == term
