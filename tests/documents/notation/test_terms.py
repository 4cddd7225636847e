"""Each notation becomes the term of the shared vocabulary that it means."""

import json
from pathlib import Path

import pytest

from stabproof.checking.proofs.imports import Loader
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation, Unreadable, library, read_latex, text
from stabproof.syntax.bundled import BUNDLED
from stabproof.terms.build import DIM, inverse, is_call
from stabproof.terms.sorts import INT, MAT, REAL, VEC
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.vocabulary import KL, OUTCOME, TV

VECTORS = r"Let $x, y \in \mathbb{R}^d$ and $A, B \in \mathbb{R}^{d \times d}$. "
RANDOM = "Let $X, Y$ be random variables. "


@pytest.mark.parametrize(
    ("prose", "typed", "meant", "operation"),
    [
        (VECTORS, r"2 x^T A y \le 1", "2*⟨x, A*y⟩ <= 1", "matmul"),
        (VECTORS, r"2 \operatorname{tr}(x^T A y) \le 1", "2*⟨x, A*y⟩ <= 1", "matmul"),
        (VECTORS, r"A B = B A(B_t)^\top", "A*B = B*A*B_t^⊤", "transpose"),
        (r"Let $e(t) \in \mathbb{R}^n$. ", r"|e_1(t)| \le \|e(t)\|", "|(e(t))_1| <= ‖e(t)‖", "basis"),
        ("", r"I(x > 0) + I_{\{x < 0\}} \le 1\{x < 1\}", "𝟙{x > 0} + 𝟙{x < 0} <= 𝟙{x < 1}", "ite"),
        ("", r"2 c_i [x]_+ \le 1", "2*c_i*max(x, 0) <= 1", "max"),
        (VECTORS, r"\operatorname{tr}(x y^\top A^{-2}) \le 1", "tr(x*y^⊤*A^{-2}) <= 1", "inverse"),
        (VECTORS, r"A + B \succeq 2I", "2*I ⪯ A + B", "{} <= {}"),
        (VECTORS, r"\lambda_{\min}(A) \le \|A\|_F", "lambda_{min}(A) <= ‖A‖_F", "eigenvalue"),
        (VECTORS, r"\|x\|_{A} \le \|x\|_1", "‖x‖_A <= ‖x‖_1", "weighted_norm({}, {})"),
        (VECTORS, r"\sum_i x_i A_{ii} \le 1", "∑_{i=1}^d x_i*A_{i,i} <= 1", "basis"),
        (VECTORS, r"\|\Pi_{\mathcal{K}}(x)\| \le 1", "‖Pi_𝒦(x)‖ <= 1", "projection({}, {})"),
        (RANDOM, r"\mathbb{E}[X \mid Y] \le 1", "𝔼[X ∣ Y] <= 1 almost surely", "conditional"),
        (RANDOM, r"\mathbb{V}ar(X) \le H(X \mid Y)", "Var(X) <= H(X ∣ Y)", "entropy({} | {})"),
        ("Let $E$ be an event. ", r"\Pr(E^c) \le \mathbb{E}[\mathbb{I}_E]", "ℙ(¬E) <= 𝔼[𝟙{E}]", "Pr"),
        ("Let $S, T$ be finite sets. ", r"|S \setminus T| \le |S \cup T|", "|S ∖ T| <= |S ∪ T|", "radius({})"),
        ("", r"\sum_{1 \le i < j \le n} a_i a_j \le 1", "∑_{i=1}^n ∑_{j=i+1}^n a_i*a_j <= 1", "sum"),
        ("", r"\prod_{i=1}^n (1 - a_i) b \le 1", "(∏_{i=1}^n (1 - a_i))*b <= 1", "prod"),
        (
            "",
            r"\begin{cases} a & \mbox{\rm if $a > 0$} \\ 0 & \text{else.} \end{cases} \le 1",
            "(a if a > 0, else 0) <= 1",
            "ite",
        ),
        (
            "",
            r"\begin{cases} a & \text{if } a > 2 \\ 2 & \text{else if } a > 1 \\ 3 & \text{else} \end{cases} \le 1",
            "(a if a > 2, else 2 if a > 1, else 3) <= 1",
            "ite",
        ),
        (
            "",
            r"\frac{d\lambda + T}{d\lambda} \le n^{(1 - \alpha)}",
            "(d*lambda + T)/(d*lambda) <= n^(1 - alpha)",
            "pow",
        ),
        ("", r"\frac{d}{dx} x^2 \le 2x", "d/dx x^2 <= 2*x", "derivative"),
        ("", r"|a||b| + |c||e| \le 1", "|a|*|b| + |c|*|e| <= 1", "abs"),
        ("", r"\mbox{\bf E}[X] \le \Ddot{a} + \mbox{\boldmath $p$}^\top q", "𝔼[X] <= ä + ⟨𝐩, q⟩", "inner"),
        ("", r"\|x^{k+1} - x^0\| \le 1", "‖x^{k+1} - x^0‖ <= 1", "norm"),
        ("Let $n \\ge 1$. ", r"2n \lesssim n^2", "∃C: C > 0 and (∀n, n >= 1: 2*n <= C*n^2)", "exists"),
    ],
)
def test_a_notation_is_read_as_its_term(prose, typed, meant, operation, last_step):
    goal = last_step(rf"{prose}Then \[ {typed} \]")[1].goal()
    assert text(goal.term).replace("a\u0308", "ä") == meant
    assert operation in operations(goal.term)


def test_a_symbol_has_one_sort_from_all_its_uses(last_step):
    _, reader = last_step(r"We have $\langle g_t, u \rangle > 0$. Then \[ w_{t+1} - w_t = -\eta g_t \]")
    assert [reader.variable(name).sort for name in ("eta", "t")] == [REAL, INT]
    assert reader.goal().term.args[0].sort == VEC


def test_one_slip_of_the_pen_does_not_settle_a_sort(last_step):
    uses = "".join(rf"\[ a \le {bound} \]" for bound in range(6))
    _, reader = last_step(rf"Let $v \in \mathbb{{R}}^d$. Then \[ \|v + a\| \le 1 \] {uses} \[ 2 a = a + a \]")
    assert reader.variable("a").sort == REAL


def test_a_step_that_uses_a_letter_otherwise_is_still_read(last_step):
    _, reader = last_step(r"We have $\|x\| \le \|x + y\|$ and $\langle x, y \rangle = 0$. \[ \log x \le x - 1 \]")
    assert reader.variable("x").sort == REAL


def test_one_size_is_the_dimension_and_two_are_padded(last_step):
    square = last_step(VECTORS + r"Then \[ A^{-1} x = d y \]")[1]
    assert inverse(square.variable("A")) in subterms(square.goal().term)
    assert square.variable("d") == DIM
    oblong = last_step(r"Let $X \in \mathbb{R}^{n \times d}$. Then \[ X (X^\top X)^{-1} X^\top = I \]")[1]
    assert DIM not in subterms(oblong.goal().term)
    assert "X ∈ ℝ^{n×d}" in map(text, oblong.goal().axioms)


def test_words_become_the_definitions_of_the_library(last_step):
    step, reader = last_step(r"Let $f$ be convex and $L$-smooth. Then \[ f(y) \le f(x) + \|\nabla f(x)\|^2 \]")
    said = [part for held in step.context.facts for part in subterms(reader.fact(held.fact).term)]
    names = Loader().load(BUNDLED / "library" / "convexity.proof").names
    for name in ("convex", "smooth", "gradient"):
        assert library.definition(name).label == names[name].definition.label
        assert any(is_call(part, names[name].definition) for part in said)


def test_divergences_are_those_of_the_library(last_step):
    _, reader = last_step(r"Let $P, Q$ be distributions. \[ 2 d_{\mathrm{TV}}(P, Q)^2 \le \mathrm{KL}(P \mid\mid Q) \]")
    assert all(any(is_call(part, each) for part in subterms(reader.goal().term)) for each in (KL, TV))


def test_dots_in_a_list_speak_of_every_member(last_step):
    step, reader = last_step(r"Let $a_1, \dots, a_n \in [0, 1]$. Then \[ \sum_{i=1}^n a_i \le n \]")
    assert "∀ι, 1 <= ι <= n: 0 <= a_ι <= 1" in [text(reader.fact(held.fact).term) for held in step.context.facts]


def test_a_system_in_a_brace_is_its_equations(read):
    found = read(r"\[ \left\{ \begin{array}{l} 2a = b, \\ 2c \le b \end{array} \right. \]")
    assert [text for *_, text in found] == ["2*a = b", "2*c <= b"]


def test_only_the_generous_reading_takes_a_parameter_for_constant(last_step):
    source = r"Let $\eta > 0$. Then \[ \mathbb{E}[\eta X] = \eta \mathbb{E}[X] \]"
    generous, strict = (last_step(source, each)[1].goal() for each in (True, False))
    assert generous.granted == (("eta is not random", "standard"),) and OUTCOME not in generous.term.free
    assert not strict.granted and OUTCOME in strict.term.free


def test_each_part_keeps_its_place(last_step):
    step, reader = last_step(r"\[ 2 a_t + \frac{b}{3} \le 1 \]")
    parts = {node.span.text: text(term) for node, term in reader.parts(step.formula)}
    assert (parts["2 a_t"], parts[r"\frac{b}{3}"]) == ("2*a_t", "b/3")


def test_a_claim_in_latex_has_plain_names():
    claim = read_latex(r"\|A x\| \le \eta", [r"A \in \mathbb{R}^{d \times d}", r"\eta > 0"])
    assert {name.data: name.sort for name in claim.variables} == {"eta": REAL, "A": MAT, "x": VEC}


def test_a_fact_reads_the_same_whichever_step_met_it_first():
    paper = model_of(read_manuscript(Path(__file__).parents[1] / "cases" / "expectation_rules.tex"))
    shared, compared = Notation(paper), 0
    for step in (step for step in paper.relations if step.formula):
        first, afresh = shared.reader(step), Notation(paper).reader(step)
        for held in step.context.facts:
            assert first.fact(held.fact) == afresh.fact(held.fact)
            compared += 1
    assert compared > 10


def test_every_labelled_step_of_mathematics_is_read(write):
    cases = Path(__file__).parents[2] / "benchmarks" / "steps" / "mathematics.jsonl"
    read = 0
    for case in map(json.loads, cases.read_text().splitlines()):
        paper = model_of(read_manuscript(write("main.tex", case["files"]["main.tex"])))
        step = next(step for step in paper.relations if step.place.line == case["expect"][0]["line"])
        try:
            read += not Notation(paper).reader(step).has_misfits
        except Unreadable as error:
            raise AssertionError(case["id"]) from error
    assert read == 120
