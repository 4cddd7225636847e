from stabproof.provers.numerics.landmarks import solutions
from stabproof.terms.build import declare
from stabproof.terms.sorts import VEC


def test_only_an_equation_of_numbers_is_solved_by_dividing():
    (x, a, b), (u, v) = declare("x a b"), declare("u v", VEC)
    assert solutions(x * a, b, x) == (b / a,)
    assert solutions(x * u, v, x) == ()
