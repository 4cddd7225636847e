"""Which operations take which sorts."""

from fractions import Fraction
from itertools import product as combinations

import pytest

from stabproof.terms.signature import sort_of
from stabproof.terms.sorts import (
    BOOL,
    EXT,
    INT,
    REAL,
    VEC,
    SortError,
    function,
    join,
    match_spaces,
    points,
    product,
    replace_spaces,
    space,
    spaces_in,
    within,
)

S, T = space("S"), space("T")
SORTS = {
    "Z": INT,
    "R": REAL,
    "X": EXT,
    "B": BOOL,
    "V": VEC,
    "2": points([1, 1]),
    "p": product(INT, REAL),
    "q": product(REAL, INT),
    "r": product(REAL, REAL),
    "a": function(INT, REAL),
    "f": function(REAL, REAL),
    "g": function(REAL, EXT),
    "u": function(INT, VEC),
    "A": function(REAL, BOOL),
}
_ARITHMETIC = "ZZ:Z ZR:R RZ:R RR:R ZX:X RX:X XZ:X XR:X XX:X"
# For each operation and number of arguments: every list of the sorts above that it takes, and what it then gives.
TAKES = {
    **{(op, 1): "" for op in ("add", "mul", "min", "max", "and", "or", "eq", "div")},
    ("add", 2): f"{_ARITHMETIC} VV:V",
    ("mul", 2): f"{_ARITHMETIC} ZV:V RV:V VZ:V VR:V",
    ("min", 2): _ARITHMETIC,
    ("neg", 1): "Z:Z R:R X:X V:V",
    ("neg", 2): "",
    ("abs", 1): "Z:Z R:R X:X",
    ("div", 2): "ZZ:R ZR:R ZX:R RZ:R RR:R RX:R XZ:X XR:X XX:X VZ:V VR:V",
    ("pow", 2): "ZZ:R ZR:R ZX:R RZ:R RR:R RX:R XZ:X XR:X XX:X",
    ("exp", 1): "Z:R R:R X:X",
    ("sin", 1): "Z:R R:R X:R",
    ("floor", 1): "Z:Z R:Z X:Z",
    ("and", 2): "BB:B",
    ("apply", 2): "aZ:R fZ:R fR:R gZ:X gR:X uZ:V AZ:B AR:B",
    ("first", 1): "p:Z q:R r:R",
    ("second", 1): "p:R q:Z r:R",
    ("index", 1): "2:Z",
    ("provided", 2): " ".join(f"{name}B:{name}" for name in SORTS),
    ("forall", 0): "",
    ("forall", 1): "A:B",
    ("integ", 1): "a:X f:X g:X",
    ("sup", 2): "fA:X gA:X",
    ("sum", 3): " ".join(
        [f"a{a}{b}:R" for a, b in combinations("ZRX", repeat=2)]
        + [f"u{a}{b}:V" for a, b in combinations("ZR", repeat=2)]
    ),
    ("nonsense", 1): "",
}


@pytest.mark.parametrize("op, count", TAKES)
def test_an_operation_takes_these_sorts_and_no_others(op, count):
    found = {}
    for names in combinations(SORTS, repeat=count):
        try:
            found["".join(names)] = sort_of.__wrapped__(op, tuple(SORTS[name] for name in names))
        except SortError:
            continue
    assert found == {each.split(":")[0]: SORTS[each[-1]] for each in TAKES[op, count].split()}


def test_a_choice_and_an_equation_need_sorts_that_go_together():
    assert sort_of("ite", (BOOL, INT, EXT)) == EXT
    assert sort_of("or", (BOOL, BOOL, BOOL)) == BOOL
    for op, given in (
        ("ite", (INT, INT, INT)),
        ("ite", (BOOL, INT, VEC)),
        ("eq", (BOOL, INT)),
        ("mul", (VEC, INT, VEC)),
    ):
        with pytest.raises(SortError):
            sort_of(op, given)


def test_only_these_sorts_lie_within_others():
    found = {a + b for a, b in combinations(SORTS, repeat=2) if within(SORTS[a], SORTS[b])}
    assert found == {"ZR", "ZX", "RX", "pr", "qr", "fg", *(name * 2 for name in SORTS)}
    assert not within(function(REAL, REAL), function(INT, REAL))


def test_pairs_are_joined_part_by_part():
    assert join(SORTS["p"], SORTS["q"]) == SORTS["r"]
    with pytest.raises(SortError):
        join(SORTS["p"], SORTS["a"])


def test_a_finite_space_has_points_of_positive_weight():
    assert points([Fraction(1, 2), 1]).weights == (Fraction(1, 2), 1)
    for weights in ([], [0], [1, -1]):
        with pytest.raises(SortError):
            points(weights)


def test_sort_variables_are_found_matched_and_replaced_at_any_depth():
    pattern, found = function(S, product(T, S), REAL), {}
    assert pattern == function(S, function(product(T, S), REAL))
    assert spaces_in(pattern) == {S, T}
    match_spaces(pattern, function(INT, product(VEC, REAL), REAL), found)
    match_spaces(product(space("U"), S), function(INT, INT), found)
    assert found == {S: INT, T: VEC}
    assert replace_spaces(pattern, {S: T, T: S}) == function(T, product(S, T), REAL)
