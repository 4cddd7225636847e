"""What z3 is told about each operation: enough to settle its value, and nothing false."""

import signal
import threading
from fractions import Fraction
from itertools import combinations

import pytest
import z3

from stabproof.kernel.logic import assume
from stabproof.kernel.smt import MODES, Encoding, smt
from stabproof.kernel.theorem import Rejected
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import FALSE, all_of, declare, eq, ne, total
from stabproof.terms.definedness import define
from stabproof.terms.sorts import EXT, INT

SETTING = ["real x, y, z", "integer n, m", "vector u, v", "function f", "h : real -> truth"]
read = parse_given(SETTING, variables=declare("K M", EXT)).term


def given(*texts):
    return [assume(read(text)) for text in texts]


@pytest.mark.parametrize(
    "goal, mode, premises",
    [
        ("n >= 1", "linear", ["n > 0"]),
        ("abs(x) <= max(x, -x)", "linear", []),
        ("x - 1 < floor(x) and ceil(x) >= x", "linear", []),
        ("f(x + y) = f(y + x)", "linear", []),
        ("x*y <= (x^2 + y^2)/2", "real", []),
        ("sqrt(x)*sqrt(x) = x", "real", ["x >= 0"]),
        ("(x^(2/3))^3 = x^2", "real", ["x >= 0"]),
        ("x/y*y = x", "real", ["y != 0"]),
        ("n^2 >= n", "mixed", []),
        ("2*n != 2*m + 1", "linear", []),
        ("2*n != 2*m + 1", "mixed", []),
        ("exp(x) > 0 and norm(u) >= 0 and inner(u, u) >= 0", "linear", []),
        ("sqrt(x) >= 0 and x^(1/3) >= 0", "linear", ["x >= 0"]),
        ("x/y = (2*x)/(2*y)", "linear", []),
        ("(x + y)*z = x*z + z*y", "linear", []),
        ("x^1 + x^0 = x + 1", "real", []),
        ("(x^(1/64))^64 = x", "real", ["x = 1"]),
        ("x^64 >= 0", "real", []),
        ("h(x + y) implies h(y + x)", "linear", []),
        ("(forall t: x < y) implies x <= y", "linear", []),
        ("(forall t: x < y and (y < z or y < 0)) implies x <= y", "linear", []),
        ("f = (fun t: f(t + x)) implies (fun t: f(x + t)) = f", "linear", []),
        ("K != -oo and real(K) = 0", "linear", ["K = oo"]),
        ("K != oo and real(K) = 0", "linear", ["K = -oo"]),
        ("real(K) = 0", "linear", ["oo = K"]),
        ("real(K) = 0", "linear", ["-oo = K"]),
        ("K <= M + 1", "linear", ["K <= M"]),
        ("sin(K) + floor(K) = sin(real(K)) + floor(real(K))", "linear", []),
        ("x/K = 3", "real", ["x = 6", "K = 2"]),
        ("u = v", "linear", ["inner(u - v, u - v) = 0"]),
    ],
)
def test_z3_proves(goal, mode, premises):
    assert smt(read(goal), mode, 60_000, *given(*premises)).conclusion == read(goal)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "goal, premises",
    [
        ("x >= 1", ["x > 0"]),
        ("x + 1 <= y", ["x < y"]),
        ("x/x = 1", []),
        ("1/x != 0", []),
        ("sqrt(x) >= 0", []),
        ("x >= 0", ["sqrt(x) = y"]),
        ("x^(1/3) >= 0", []),
        ("x^(-1/2) > 0", ["x >= 0"]),
        ("x^(-2) > 0", []),
        ("n/2 = floor(n/2)", []),
        ("floor(x) < x", []),
        ("x < ceil(x)", []),
        ("min(x, y) = x", []),
        ("max(x, y, z) = max(x, y)", []),
        ("abs(x) = x", []),
        ("f(x) = f(y)", []),
        ("inner(u, v) >= 0", []),
        ("norm(u) > 0", []),
        ("exp(x) > 1", []),
        ("u = v", ["norm(u) = norm(v)"]),
        ("sup(f(t), t) < sup(f(t), t) + 1", []),
        ("sup(f(t), t) < oo", []),
        ("1 < 0", ["K = oo"]),
        ("1 < 0", ["K = -oo"]),
        ("1 < 0", ["K = oo", "M = -oo", "K > M"]),
        ("K = oo", ["real(K) = 0", "K != -oo"]),
        ("1 < 0", ["exp(x) = 1/2", "norm(u) = 0", "inner(u, u) = 0", "inner(v, v) = 1/2"]),
        ("1 < 0", ["x = -1/2", "sqrt(x) = -3"]),
        ("1 < 0", ["x = 0", "x^(-1/2) = 0"]),
        ("1 < 0", ["h(x) = h(y)"]),
        ("forall t: f(t) > 0", ["f(x) > 0"]),
        ("x^2 + y^2 >= 2.000000000000000000001*x*y", []),
    ],
)
def test_z3_is_told_nothing_false(goal, premises, mode):
    with pytest.raises(Rejected, match="z3 answers"):
        smt(read(goal), mode, 2_000, *given(*premises))


def test_a_solver_that_is_used_again_has_forgotten_the_last_problem():
    goal = read("x > 1")
    for _ in range(2):
        assert smt(goal, "linear", 60_000, *given("x > 2")).conclusion == goal
        with pytest.raises(Rejected):
            smt(goal, "linear", 60_000)


def test_only_an_equation_with_infinity_says_that_a_term_is_infinite():
    K, M = declare("K M", EXT)
    below = define("below", [K, M], K < M)
    with pytest.raises(Rejected, match="answers sat"):
        smt(read("real(K) = 0"), "linear", 60_000, assume(below(K, read("oo"))))


def test_an_unknown_mode_is_refused():
    with pytest.raises(Rejected):
        smt(read("x <= x"), "trusting", 1_000)


@pytest.mark.parametrize(
    "term, at, value",
    [
        *(("abs(x)", at, at.lstrip("-")) for at in ("-1/2", "1/2")),
        ("min(x, 1, 2)", "3", "1"),
        ("min(x, 1, 2)", "-3", "-3"),
        ("max(1, x, 2)", "3", "3"),
        ("floor(x)", "-1/2", "-1"),
        ("floor(x)", "2", "2"),
        ("ceil(x)", "3/2", "2"),
        ("ceil(x)", "2", "2"),
        ("-x + (if x < 0 then 1 else 2)", "-1/2", "3/2"),
        ("3/x", "2", "3/2"),
        ("3/x", "0", "0"),
        ("x^3", "-2", "-8"),
        ("x^(-2)", "2", "1/4"),
        ("sqrt(x)", "1/4", "1/2"),
        ("sqrt(x)", "0", "0"),
        ("x^(2/3)", "8", "4"),
    ],
)
def test_z3_finds_the_value_of_an_operation_and_no_other(term, at, value):
    premise, goal = assume(eq(read("x"), Fraction(at))), eq(read(term), Fraction(value))
    assert smt(goal, "linear" if term.startswith(("floor", "ceil")) else "real", 60_000, premise).conclusion == goal
    for mode in ("linear", "real"):
        with pytest.raises(Rejected, match="answers sat"):
            smt(FALSE, mode, 60_000, premise, assume(goal))


def test_a_long_term_and_a_long_numeral_keep_their_values():
    x = read("x")
    long = total(x + number for number in range(60))
    premise = assume(eq(x, 10**5000))
    assert smt((long > 60 * 10**5000 + 1769), "linear", 60_000, premise)
    with pytest.raises(Rejected, match="answers sat"):
        smt((long > 60 * 10**5000 + 1770), "linear", 60_000, premise)


def test_a_fault_in_z3_proves_nothing(monkeypatch):
    def fail(*_):
        raise z3.Z3Exception("out of memory")

    monkeypatch.setattr(z3.Solver, "check", fail)
    with pytest.raises(Rejected, match="out of memory"):
        smt(read("x <= x"), "linear", 1_000)
    monkeypatch.setattr(z3.Solver, "check", lambda _: z3.unknown)
    with pytest.raises(Rejected, match="unknown"):
        smt(read("x <= x"), "real", 1_000)


def test_a_linear_problem_leaves_nothing_behind_for_the_next():
    x, y = declare("x y")
    for _ in range(2):
        assert smt(x <= y, "linear", 1000, assume(x < 0), assume(x > 0)).conclusion == (x <= y)
        with pytest.raises(Rejected):
            smt(x <= y, "linear", 1000)
        with pytest.raises(Rejected):
            smt(y < x, "linear", 1000)


@pytest.mark.parametrize("goal", ["x*x >= 0", "x^2 >= 0", "x*y*y >= 0"])
def test_the_linear_mode_takes_a_product_for_a_variable(goal):
    with pytest.raises(Rejected, match="answers sat"):
        smt(read(goal), "linear", 60_000, *given("x >= 0"))


def _solved(mode, text, milliseconds=60_000):
    encoding = Encoding(mode)
    encoding.require(read(text))
    return encoding.solve(milliseconds)


@pytest.mark.parametrize("mode", MODES)
def test_only_a_linear_solver_is_used_again_so_a_model_stays_with_its_problem(mode):
    _, idle = _solved("linear", "x > 1")
    answer, solver = _solved(mode, "x = 2")
    assert (answer, solver is idle) == ("sat", mode == "linear")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("answer", [z3.sat, z3.unknown], ids=str)
def test_only_a_nonlinear_search_that_was_cut_short_is_never_freed(mode, answer, monkeypatch):
    kept = []
    monkeypatch.setattr(z3.Solver, "check", lambda _: answer)
    monkeypatch.setattr(z3, "Z3_solver_inc_ref", lambda _, solver: kept.append(solver))
    _solved(mode, "x > 1")
    assert len(kept) == (mode != "linear" and answer == z3.unknown)


def test_no_time_is_not_unlimited_time(monkeypatch):
    # To z3, a timeout of 0 is none. A real search would not do here: z3 can miss a very short one.
    timeouts = []
    monkeypatch.setattr(z3.Solver, "set", lambda _, *pairs: timeouts.append(pairs[pairs.index("timeout") + 1]))
    _solved("real", "x > 1", 0)
    assert min(timeouts) > 0


# Eight integers in seven places: a search that outlasts the test's timeout, and still ends without one.
PIGEONS = declare("a b c d e f g h", INT)
CROWDED = [*(all_of(1 <= a, a <= 7) for a in PIGEONS), *(ne(a, b) for a, b in combinations(PIGEONS, 2))]


def test_an_interrupt_during_a_search_reaches_python():
    caught, timer = [], threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    encoding = Encoding("linear")
    encoding.require(all_of(*CROWDED))
    before = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        timer.start()
        encoding.solve(100)
    finally:
        timer.join()
        signal.signal(signal.SIGINT, before)
    assert caught == [signal.SIGINT]


def test_a_shared_subterm_is_written_once():
    term = total(declare(" ".join(f"x{number}" for number in range(80))))
    for _ in range(12):
        term = term + term
    encoding = Encoding("linear")
    encoding.require(term > 0)
    assert sum(map(len, encoding._lines)) < 5_000  # written out, it takes a megabyte
