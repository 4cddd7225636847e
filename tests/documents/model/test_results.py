"""Statements, their proofs, and what a citation gives."""

import pytest

from stabproof.checking.findings.statements import echo_findings, restatement_findings
from stabproof.documents.model.paper import Display, Heading, Paragraph, Passage

OPENING = r"\documentclass{article} \newtheorem{lemma}{Lemma} \begin{document}"
TWO = (
    OPENING
    + r"""\begin{lemma}[First]\label{one} Let $x > 1$. Then \[ g(x) \le 2 x. \] \end{lemma}
\begin{lemma}\label{two} Let $0 < x < 1$. Then \[ h(x) \le x. \] \end{lemma}"""
)
STEP = r"\[ x^2 \le 1 \]"


@pytest.mark.parametrize(
    ("opening", "closing", "proves"),
    [
        (r"\begin{proof}", r"\end{proof}", "Lemma 2"),
        (r"\begin{proof}[Proof of Lemma~\ref{one}]", r"\end{proof}", "Lemma 1"),
        (r"\begin{proof}[Proof of Lemma 1]", r"\end{proof}", "Lemma 1"),
        (r"\section{Proof of Lemma~\ref{one}}", "", "Lemma 1"),
        (r"\section{Proof of Lemma~\ref{one}} \begin{proof}", r"\end{proof}", "Lemma 1"),
        (r"We now prove Lemma~\ref{one}. \begin{proof}", r"\end{proof}", "Lemma 1"),
        (r"\section{More} \begin{proof}", r"\end{proof}", None),
        (r"\begin{proof}[Proof of the main theorem]", r"\end{proof}", None),
    ],
)
def test_a_proof_has_the_hypotheses_of_the_statement_that_it_is_of(opening, closing, proves, model, in_force):
    text = TWO + opening + STEP + closing
    (proof,) = model(text).proofs
    assert (proof.proves and proof.proves.name) == proves
    firm = {fact for fact, standing in in_force(text).items() if standing == "firm"}
    assert firm == {"Lemma 1": {"x > 1"}, "Lemma 2": {"0 < x", "x < 1"}, None: set()}[proves]


def test_headings_in_markdown_open_statements_and_proofs(model):
    paper = model("**Lemma 3.1** (Bound). Let $x > 0$. Then $x^3 > 0$.\n\n**Proof:** We have\n\n$$x > 0$$\n", "a.md")
    assert [(proof.proves.where, len(proof.relations)) for proof in paper.proofs] == [("Lemma 3.1 (Bound)", 1)]


def test_a_cited_lemma_is_general_and_keeps_its_hypotheses(in_force):
    assert in_force(TWO + r"By Lemma~\ref{one}, \[ g(3 y) \le 6 y \]") == {"all x: if x > 1: g(x) <= 2*x": "cited"}


def test_a_parameter_that_other_symbols_may_depend_on_is_not_generalised(in_force):
    text = OPENING + r"\begin{lemma}\label{a} Let $\eta > 0$. Then \[ R \le 1/\eta. \] \end{lemma}"
    assert in_force(text + r"By Lemma~\ref{a}, \[ R \le 0 \]") == {"if eta > 0: R <= 1/eta": "cited"}


def test_a_result_serves_neither_its_own_proof_nor_that_of_a_result_it_uses(in_force):
    own = TWO + r"\begin{proof} By Lemma~\ref{two}, \[ h(x) \le x \] \end{proof}"
    circle = (
        TWO
        + r"""\begin{proof}[Proof of Lemma~\ref{one}] Use Lemma~\ref{two}. \end{proof}
        \begin{proof}[Proof of Lemma~\ref{two}] By Lemma~\ref{one}, \[ g(x) \le 2 x \] \end{proof}"""
    )
    assert "cited" not in {*in_force(own).values(), *in_force(circle).values()}


def test_a_statement_that_names_one_assumption_does_not_rest_on_another(in_force):
    text = r"""\begin{assumption}\label{a} $x \le 1$. \end{assumption} \begin{assumption} $x \ge 0$. \end{assumption}
        \begin{lemma} Under Assumption~\ref{a}, $y = 0$. \end{lemma} \begin{proof}"""
    assert in_force(text + STEP + r"\end{proof}") == {"x <= 1": "firm", "x >= 0": "guess"}


def test_a_proof_far_away_sees_the_definitions_of_its_statement(in_force):
    text = (
        OPENING
        + r"""Define $y = 2 x$. \begin{lemma}\label{a} $y \le 1$. \end{lemma}
        \section{Other} Define $y = 3 x$. \section{Proof of Lemma~\ref{a}} \[ y \le 1 \]"""
    )
    assert in_force(text) == {"y = 2*x": "firm"}


def test_a_relation_knows_its_printed_place(model):
    text = TWO + r"\begin{proof} \begin{align} a &= b \nonumber \\ &= c \end{align} \end{proof}"
    assert [each.where for each in model(text).proofs[0].relations] == [
        "proof of Lemma 2",
        "proof of Lemma 2, equation (1)",
    ]


def test_the_page_has_its_text_between_the_formulas(model):
    heading, paragraph, lemma = model(
        OPENING + r"\section{One} See Lemma~\ref{a} for $x$. \begin{lemma}\label{a} So. \end{lemma}"
    ).blocks
    assert [type(block) for block in (heading, paragraph, lemma)] == [Heading, Paragraph, Passage]
    assert [piece.strip() for piece in paragraph.pieces if not isinstance(piece, Display)] == ["See Lemma 1 for", "."]
    assert (heading.number, lemma.heading) == ("1", "Lemma 1")


@pytest.fixture
def warnings(model):
    def found(text):
        paper = model(OPENING + text)
        each = (f for r in paper.relations for f in (*restatement_findings(paper, r), *echo_findings(r)))
        return [(finding.code, finding.fix and finding.fix.old, finding.fix and finding.fix.new) for finding in each]

    return found


@pytest.mark.parametrize(
    ("stated", "found"),
    [
        (r"\frac{2 L}{n}", [("statement-mismatch", "2", "4")]),
        (r"\frac{4 L}{n^2}", [("statement-mismatch", "^2", "")]),
        (r"\frac{4 L}{n}", []),
        (r"\frac{8 L}{n}", []),
    ],
)
def test_a_result_may_claim_less_than_its_proof_gives_but_not_more(stated, found, warnings):
    proof = r"\begin{proof} \[ D(P) \le D(Q) \le \frac{4 L}{n}. \] \end{proof}"
    assert warnings(rf"\begin{{lemma}} We have \[ D(P) \le {stated}. \] \end{{lemma}}" + proof) == found


@pytest.mark.parametrize(("hypothesis", "bound", "fix"), [("1", "3", ("3", "2")), ("2", "2", ("2", "1"))])
def test_a_restatement_that_differs_is_reported(hypothesis, bound, fix, warnings):
    again = rf"\begin{{lemma}}[Lemma~\ref{{a}}, restated] Let $x > {hypothesis}$. "
    again += rf"Then \[ g(x) \le {bound} x. \] \end{{lemma}}"
    first = r"\begin{lemma}\label{a} Let $x > 1$. Then \[ g(x) \le 2 x. \] \end{lemma}"
    assert warnings(first + again) == [("statement-mismatch", *fix)]


def test_a_step_is_held_against_the_formula_that_it_cites_and_no_other(warnings):
    cited = r"\begin{equation}\label{a} D(P) \le 4 L. \end{equation}"
    assert warnings(cited + r"By \eqref{a}, \[ D(P) + c \le 2 L + c \]") == [("likely-slip", "2", "4")]
    assert warnings(cited + r"Likewise, \[ D(P) + c \le 2 L + c \]") == []
