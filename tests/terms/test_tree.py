import pickle
from fractions import Fraction

import pytest

from stabproof.terms.build import OO, declare, eq, exp, forall, ranged, rational
from stabproof.terms.definedness import define
from stabproof.terms.sorts import EXT, INT, REAL, VEC, SortError, function, points, space
from stabproof.terms.substitution import opened, replace, substitute, subterms, unfolded
from stabproof.terms.tree import abstraction, bound, instantiated, lam, make, num, point, var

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
        (k**0, INT),
        (k ** num(-1), REAL),
        (x**2, REAL),
        (k ** num(Fraction(1, 2)), REAL),
        (OO**x, EXT),
        (x**OO, REAL),
        (x + OO, EXT),
        (x / OO, REAL),
        (x * u, VEC),
    ],
)
def test_a_term_has_the_least_sort_that_is_evident(term, sort):
    assert make(term.op, *term.args).sort == sort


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
        lambda: point(points([1, 1]), -1),
        lambda: points([1, 0]),
        lambda: u / u,
        lambda: u / OO,
        lambda: bound(-1, REAL),
        lambda: lam(x + 1, x),
        lambda: lam(x, bound(0, REAL)),
        lambda: replace(x, {x: bound(0, REAL)}),
        lambda: replace(x, {bound(0, REAL): x}),
        lambda: substitute(x, {x: bound(0, REAL)}),
        lambda: substitute(x + 1, {x + 1: y}),
        lambda: define("one", [x], x)(x, y),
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


def test_a_definition_takes_its_spaces_from_its_functions_first():
    p, h = var("p", space("S")), var("h", function(space("S"), REAL))
    f = var("f", function(REAL, REAL))
    assert unfolded(define("at", [p, h], h(p))(k, f)) == f(k)


def test_an_argument_leaves_the_variables_bound_further_out_as_they_are():
    table, z = var("table", function(REAL, REAL, REAL)), var("z")
    assert substitute(lam(z, lam(y, table(z, y))), {table: lam(x, lam(y, x - y))}) == lam(x, lam(y, x - y))
    inside = abstraction(REAL, make("add", bound(0, REAL), bound(1, REAL), bound(2, REAL)), None)
    assert inside(x) == make("add", x, bound(0, REAL), bound(1, REAL))
    assert instantiated(bound(0, REAL) - bound(1, REAL), [x, y]) == y - x
    assert instantiated(bound(2, REAL), [x, y, z]) == x


def test_a_function_that_is_bound_further_out_can_be_summed():
    assert make("sum", bound(0, a.sort), 1, 2) == lam(a, ranged("sum", a(k), k, 1, 2)).args[0]


def test_subterms_come_once_each_and_none_holds_a_bound_variable():
    f = lam(y, y * x)
    term = make("integral", f, 1, 1)
    assert list(subterms(term)) == [term, f, x, num(1)]
    assert list(subterms(term, under_binders=False)) == [term, f, num(1)]


@pytest.mark.parametrize(
    "term, value",
    [
        (make("add", 1, 2, 4), 7),
        (make("mul", 2, 3, 5), 30),
        (-num(2) / 4, Fraction(-1, 2)),
        (num(2) ** -3, Fraction(1, 8)),
        (num(0) ** 0, 1),
        (num(0) ** 2, 0),
        (num(1) ** 100_000, 1),
        (num(1) ** 100_001, None),
        (num(0) ** -1, None),
        (num(4) ** Fraction(1, 2), None),
        (num(1) / 0, None),
        (0 * x, None),
        (1 + exp(0), None),
    ],
    ids=repr,
)
def test_arithmetic_on_numerals_has_a_rational_value_where_it_is_defined_and_short(term, value):
    assert rational(term) == value


def test_a_chained_comparison_in_python_is_an_error():
    with pytest.raises(TypeError, match="no truth value"):
        assert 0 <= x <= 1


def test_a_term_survives_pickling():
    term = define("d", [x], exp(x))(y) <= ranged("sum", a(k), k, 1, n)
    assert pickle.loads(pickle.dumps(term)) == term


def test_a_term_that_was_just_made_is_not_made_again():
    first, second = var("first"), var("second")
    made = make("add", first, second)
    make("mul", first, second)
    assert make("add", first, second) is made


def test_a_function_without_a_name_for_its_variable_is_opened_at_x():
    assert opened(abstraction(REAL, bound(0, REAL), None)) == (x, x)


def test_a_call_reads_a_space_off_the_parameter_that_is_a_function_on_it():
    S = space("S")
    at, functional = var("p", S), var("F", function(S, REAL))
    value = define("value", [at, functional], functional(at))
    # The first argument alone would say `real -> integer`, where the second has no domain.
    curve = function(REAL, REAL)
    assert value(lam(x, 1), var("G", function(curve, REAL))).data[1] == (curve,)


@pytest.mark.parametrize("arguments, named", [((), "nothing"), ((x, u), "real, vector")])
def test_a_misfit_names_the_sorts_that_were_given(arguments, named):
    with pytest.raises(SortError, match=f"`add` can't be applied to {named}$"):
        make("add", *arguments)
