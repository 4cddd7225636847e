"""The Python API, with strings and with SymPy."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sympy
from sympy import Eq, Ge, Le, Rational, Symbol

import stabproof
from stabproof import InputError, Verdict, best_constant, check, derive, prove

x, y = sympy.symbols("x y")
a = Symbol("a", positive=True)
n = Symbol("n", integer=True, nonnegative=True)


def test_the_public_names_exist_and_report_is_the_function():
    import stabproof.report.latex

    assert all(callable(getattr(stabproof, name)) for name in stabproof.__all__)
    assert Path(stabproof.__file__).with_name("py.typed").exists()


def test_only_a_proved_result_is_true():
    result = prove("log(1 + x) <= x", given=["x > -1"])
    assert (result.verdict, result.witness, bool(result)) == (Verdict.PROVED, None, True)
    assert not prove("x >= 0")


def test_removable_pole_is_undefined():
    result = prove("x/x = 1", given="-1 <= x <= 1")
    assert (result.verdict, result.witness, result.witness_text) == ("undefined", {"x": 0}, {"x": "0"})


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        (a + 1 / a >= 2, [], "proved"),
        (x + 1 / x >= 2, [x > 0], "proved"),
        (x + 1 / x >= 2, x < 0, "refuted"),
        (x + 1 / x >= 2, ["x > 0"], "proved"),
        ("a*x >= 0", [x >= a], "proved"),
        (a + 1 / a >= 2, [a > 0], "proved"),
        (n**2 >= n, [], "proved"),
        (x**2 >= x, ["integer x"], "proved"),
        (x**2 >= x, [], "refuted"),
        (Ge(Symbol("m", odd=True) ** 2, 1, evaluate=False), [], "proved"),
        (x * y <= 1, [(x >= 0) & (x <= 1), Eq(y, x)], "proved"),
        (Le(sympy.log(1 + sympy.exp(-22)), 0, evaluate=False), [], "refuted"),
    ],
)
def test_sympy_relations_bring_their_symbols_assumptions(claim, given, verdict):
    assert prove(claim, given).verdict == verdict


def test_a_witness_and_the_sides_are_sympy_values():
    result = prove(a**2 >= a)
    assert isinstance(result.witness["a"], Rational)
    assert (result.left, result.right) == (a**2, a)
    assert (result.left - result.right).subs(a, result.witness[a]) < 0


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (sympy.log(1 + sympy.exp(-22)) <= 0, "evaluate=False"),
        (x + 1 == 1 + x, "Eq"),
        (Symbol("a") >= a, "two different"),
        (Symbol("p", prime=True) ** 3 >= 9 * x, "prime"),
        (x + 1, "relation"),
        (None, "NoneType"),
        ("x >= ", "<claim>:1:"),
        ("__import__('os').getcwd() >= 0", "<claim>:1:"),
    ],
)
def test_what_cannot_be_checked_is_refused(claim, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim)


def test_best_constant_gives_rationals():
    c = Symbol("c")
    found = best_constant(x * y <= c * (x**2 + y**2), c)
    assert found.lower < Rational(1, 2) <= found.upper < Rational("0.500001")
    assert (found.holds_at, found.monotone) == ("upper", True)


def test_derive_answers_in_the_callers_symbols():
    k = Symbol("k", integer=True)
    found = derive(sympy.Sum(k, (k, 1, n)))
    assert (found.verdict, sympy.expand(found.value - n * (n + 1) / 2)) == ("proved", 0)


def test_check_gives_each_steps_sides(write):
    path = write("a.proof", "lemma a\n  show x^2 + 1 >= x\n  proof\n    x^2 + 1 >= x + 3/4\n      > x\n")
    steps = [(step.left, step.relation, step.right) for step in check(path)["a"].steps]
    assert steps == [(x**2 + 1, ">=", x + Rational(3, 4)), (x + Rational(3, 4), ">", x)]


def test_report_writes_the_appendix_or_raises(write):
    run = stabproof.report([write("a.proof", "lemma a\n  show x^2 >= 0\n")], out="out")
    assert (run.status, Path("out/appendix.tex") in run.written) == (0, True)
    with pytest.raises(InputError, match="no such file"):
        stabproof.report("absent.proof")


def test_results_typeset_themselves_and_a_users_text_stays_text(write):
    result = prove("sqrt(gamma) <= gamma", ["gamma > 0"])
    assert r"\sqrt{\gamma}" in result._repr_latex_()
    assert result._repr_markdown_().startswith("**refuted**\n\n$$\\sqrt{\\gamma}")
    assert "<img" not in check(write("<img>.proof", "lemma\n"))._repr_markdown_()


def test_a_call_leaves_the_interpreters_limits_as_they_were():
    before = sys.getrecursionlimit(), sys.get_int_max_str_digits()
    result = prove(f"x <= {'9' * 5000}", ["x = 10^5000"])
    assert (sys.getrecursionlimit(), sys.get_int_max_str_digits()) == before
    assert result.witness["x"] == 10**5000
    assert repr(result).startswith("<refuted")


def test_threads_may_prove_at_once():
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(prove, ["x^2 >= 0", "x^3 >= 0"] * 3)
    assert [result.verdict for result in results] == ["proved", "refuted"] * 3


def test_a_script_needs_no_main_guard(python, write):
    script = """
        import multiprocessing
        from stabproof import prove
        multiprocessing.set_start_method("spawn")
        print(prove("x^2 >= 0").verdict)
        """
    assert python("-X", "dev", write("script.py", script)).communicate(timeout=60) == ("proved\n", "")


@pytest.mark.parametrize("method", sorted({"spawn", "fork"} & set(multiprocessing.get_all_start_methods())))
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_process_pool_may_prove(method):
    assert prove("x^2 >= 0")
    with multiprocessing.get_context(method).Pool(1) as processes:
        assert processes.apply_async(prove, ["x^2 > 0"]).get(60).witness == {"x": 0}
    assert prove("x^4 >= 0")


@pytest.mark.parametrize("assumption", ["complex", "extended_positive", "rational"])
def test_a_symbol_that_is_neither_real_nor_an_integer_is_refused(assumption):
    with pytest.raises(stabproof.InputError, match="a real number or an integer"):
        stabproof.prove(sympy.Le(0, sympy.Symbol("z", **{assumption: True}) ** 2, evaluate=False))


@pytest.mark.parametrize(("assumptions", "verdict"), [({"positive": True}, "proved"), ({}, "refuted")])
def test_functions_and_indexed_symbols_bring_their_signs(assumptions, verdict):
    k = sympy.Symbol("k", integer=True)
    for value in (sympy.Function("f", **assumptions)(k), sympy.IndexedBase("a", **assumptions)[k]):
        assert stabproof.prove(sympy.Le(0, sympy.Sum(value, (k, 1, 3)), evaluate=False)).verdict == verdict
