"""An instance of an erratum refutes it, but only if the hypotheses hold there and the conclusion is false."""

import pytest

import stabproof

ERRATUM = "erratum a\n  given function f\n  given f(0) = 0\n  given t >= 0\n  show f(t)/t <= 2\n"


def test_the_instance_is_the_witness_with_its_abbreviations_written_out(write):
    text = "instance b of a\n  let c = 3\n  let g(x) = c*x^2\n  with f := g, t := c\n"
    run = stabproof.check(write("a.proof", ERRATUM + text))
    assert (run["a"].verdict, run["b"].verdict, run.status) == ("refuted", "proved", 0)
    assert (run["a"].witness["f"](2), run["a"].witness["t"], run["a"].values) == (12, 3, ("9", "2"))


@pytest.mark.parametrize("values", ["f := fun x: x, t := 1", "f := fun x: 9, t := 1", "f := fun x: 9*x, t := 0"])
def test_a_true_conclusion_a_false_hypothesis_or_a_term_with_no_value_refutes_nothing(write, values):
    run = stabproof.check(write("a.proof", f"{ERRATUM}instance b of a\n  with {values}\n"))
    assert (run["a"].verdict, run["a"].reason) == ("unknown", "its counterexample `b` is not proved")
    assert run.status == 1


def test_a_counterexample_that_rests_on_an_axiom_refutes_nothing(write):
    text = "axiom trusted\n  show sum(sin(k^3)/k, k, 1, oo) > 0\nerratum a\n  show sum(sin(k^3)/k, k, 1, oo) <= c\n"
    text += "instance b of a\n  with c := 0\n  proof\n    have sum(sin(k^3)/k, k, 1, oo) > 0 by trusted\n"
    run = stabproof.check(write("a.proof", text), timeout=0.5)
    assert (run["a"].verdict, run["b"].verdict) == ("unknown", "assumed")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ERRATUM + "instance b of a\n  given c > 2\n  with f := fun x: c*x, t := 1\n", "has no `given` line"),
        (ERRATUM + "instance b of a\n  with f := fun x: c*x, t := 1\n", "an exact value"),
        ("import other\ninstance b of a\n  with f := fun x: 3*x, t := 1\n", "belongs in its file"),
    ],
)
def test_a_counterexample_is_exact_and_stands_with_its_erratum(command, write, text, message):
    write("other.proof", ERRATUM)
    printed = command("check", write("a.proof", text))
    assert printed.status == 2
    assert message in printed.out + printed.err
