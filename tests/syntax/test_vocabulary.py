"""Matrices, conditioning, sets and the like, as they are typed and printed."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq

import stabproof
from stabproof.errors import InputError
from stabproof.kernel.evaluation import value_of
from stabproof.syntax.claims import parse_claim, parse_given, parse_term
from stabproof.syntax.files import parse_file
from stabproof.syntax.words import NAMES
from stabproof.terms.claims import Witness
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import OMEGA, points
from stabproof.terms.tree import lam, make, var

GIVEN = ["matrix A, B", "matrix(n, d) X", "vector u, v", "vector(d) w", "random Y, Z", "finite S", "sequence a"]
CLAIMS = (Path(__file__).parents[1] / "benchmarks/data/mathematics.jsonl").read_text("utf-8").splitlines()


def test_each_claim_of_the_benchmark_prints_as_text_that_reads_back():
    assert len(CLAIMS) == 120
    for record in map(json.loads, CLAIMS):
        conclusion = parse_claim(record["claim"], record["given"]).conclusion
        assert parse_claim(to_text(conclusion), record["given"]).conclusion == conclusion, record["id"]


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("A^T + Aᵀ + A^⊤", "transpose(A) + transpose(A) + transpose(A)"),
        ("u^T*A*v", "inner(u, A*v)"),
        ("2*u*v^T*A", "2*(outer(u, v)*A)"),
        ("A^-1", "inverse(A, dim)"),
        ("A^-2", "inverse(A)*inverse(A)"),
        ("A^(-1/2)", "inverse(sqrt(A))"),
        ("(X^T*X + 2*I)^-1", "inverse(transpose(X)*X + 2*identity(d), d)"),
        ("det(X*X^T)", "det(X*transpose(X), n)"),
        ("det(outer(w, w) + I)", "det(outer(w, w) + identity(d), d)"),
        ("det([[1, 2], [3, 4]])", "det([[1, 2], [3, 4]], 2)"),
        ("A ⪰ 0", "psd(A)"),
        ("B ⪰ A", "A <= B"),
        ("X^T*X > 0", "pd(transpose(X)*X, d)"),
        ("A[1, 2] + u[2]", "inner(basis(1), A*basis(2)) + inner(u, basis(2))"),
        ("inner(A, B)", "trace(transpose(A)*B)"),
        ("|S|", "card(S)"),
        ("norm(u, 2)", "norm(u)"),
        ("log2(x)", "log(x)/log(2)"),
        ("E[Y |Z|]", "E[Y*abs(Z)]"),
        ("E[|Y| | Z]", "E[abs(Y) | Z]"),
        ("E[Y | Y, Z]", "E[Y | (Y, Z)]"),
        ("Pr(Y > 0 | Z > 0)", "Pr(Y > 0 and Z > 0)/Pr(Z > 0)"),
        ("max(a(k), k in S)", "real(sup(a(k), k in S))"),
        ("𝔼[Y]", "E[Y]"),
    ],
)
def test_two_spellings_are_one_term(typed, meant):
    assert parse_term(typed, GIVEN) == parse_term(meant, GIVEN)


@pytest.mark.parametrize(
    "text, message",
    [
        ("X*X", "multiplies the sizes d and n"),
        ("X + X^T", "mixes the sizes"),
        ("det(X)", "is not square"),
        ("X + I", "adds `I`"),
        ("trace(2*I)", "could have any size"),
        ("u*A", "vector on the left"),
        ("u^T*A", "is a row"),
        ("u^T + v^T", "is a row"),
        ("norm(A)", "operator_norm"),
        ("trace(x)", "declare it with `matrix x`"),
        ("trace(A, B)", "takes 1 argument, not 2"),
        ("A[1]", "square brackets"),
        ("[[1, 2], [3]]", "differ in length"),
        ("[[A, B], [B, A]]", "declared shape"),
        ("prod(a(k), k)", "needs a range"),
        ("union(a, S)", "is not a set"),
        ("big_o(x, x, x > 0)", "the variables that vary"),
        ("x^{2}", "group with round brackets"),
        ("tracee(A)", "did you mean `trace`"),
    ],
)
def test_a_misuse_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        parse_term(text, GIVEN)


def test_a_power_by_the_variable_T_is_not_taken_for_a_transpose():
    with pytest.raises(InputError, match="`T` is a variable here"):
        parse_term("A^T", ["matrix A", "integer T"])


def test_an_abbreviation_that_would_not_vary_is_refused():
    with pytest.raises(InputError, match="would not vary with `x`"):
        parse_file("lemma l\n  let a = x^2\n  show derivative(a, x) = 0\n", "l.proof")


@pytest.mark.parametrize("name", sorted(NAMES - {"sum", "max", "min", "norm", "Pr"}))
def test_a_users_name_hides_a_new_word(name):
    assert parse_term(f"{name} + 1").args[0].op == "var"
    assert parse_term(f"{name}(1)", [f"function {name}"]).args[0].op == "var"
    block = parse_file(f"define {name}(x) = x + 1\nlemma l\n  show {name}(1) = 2\n", "l.proof").blocks[0]
    assert block.show.args[0].data[0].name == name


def test_I_is_the_identity_only_beside_a_matrix_and_unless_it_is_declared():
    assert [parse_term("I", given).op for given in ([], ["matrix A"], ["matrix A", "real I"])] == [
        "var",
        "identity",
        "var",
    ]


def test_a_conditional_relation_is_read_almost_surely_even_through_an_abbreviation():
    text = "lemma l\n  given random X, Y\n  let m = E[X | Y]\n  given X >= 0\n  show m >= 0\n"
    claim = parse_file(text, "l.proof").blocks[0].claim
    assert (to_text(claim.conclusion), claim.hypotheses[0].op) == ("almost_surely(E[X | Y] >= 0)", "forall")


@pytest.mark.parametrize("line", ["D > 0, G > 0", "D, G > 0"])
def test_a_line_may_hold_several_hypotheses(line):
    assert list(map(to_text, parse_given([line]).hypotheses)) == ["D > 0", "G > 0"]


@pytest.mark.parametrize("line, message", [("0 < x, y < 1", "ambiguous"), ("x >= 0,5", "0.5")])
def test_a_comma_with_two_readings_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        parse_given([line])


@pytest.mark.parametrize("first, second", ["ℒL", "𝐰w", "ϵε", "ϕφ", "ϑθ", "ςσ", "𝛍μ", "𝔸A", "𝔤g", "𝐰𝒘", "𝜖ε"])
def test_letters_that_print_differently_are_different_names(first, second):
    assert parse_term(first) != parse_term(second)


@pytest.mark.parametrize(
    "first, second", [("𝑥", "x"), ("𝛾", "gamma"), ("µ", "μ"), ("ε", "epsilon"), ("ℎ", "h"), ("𝜖", "ϵ")]
)
def test_letters_that_print_alike_are_one_name(first, second):
    assert parse_term(first) == parse_term(second)


def test_a_sum_whose_limit_is_not_an_integer_suggests_the_declaration():
    result = stabproof.prove("sum(1, t, 1, T) <= T", given=["T >= 1"])
    assert result.verdict == "undefined"
    assert "declare `integer T`" in result.reason


def test_a_matrix_that_is_written_out_gets_the_room_that_it_needs():
    result = stabproof.prove("det([[1, x], [x, 1]]) >= 0")
    assert result.verdict == "refuted"
    assert abs(result.witness["x"]) > 1


def test_the_mass_of_a_random_symbol_is_the_probability_of_the_value_that_it_takes():
    claim = parse_claim("E[mass(Y)] <= Pr(Y = 0)", GIVEN)
    assert to_text(claim.conclusion) == "E[mass(Y)] <= Pr(Y = 0)"
    coin = points([Fraction(1, 4), Fraction(3, 4)])
    [Y], outcome = claim.conclusion.free, var("o", coin)
    mean = Witness({Y: lam(outcome, make("index", outcome))}, {OMEGA: coin}).at(claim.conclusion.args[0])
    assert value_of(mean).exact == fmpq(1, 16) + fmpq(9, 16)
