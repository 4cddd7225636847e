"""What the appendix says, and that TeX accepts it."""

import math
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import stabproof
from stabproof.checking.checker import Checker
from stabproof.checking.files import Request, check_paths
from stabproof.report import pdf
from stabproof.report.intervals import positive_pieces
from stabproof.syntax.claims import parse_claim
from stabproof.terms.build import exp
from stabproof.terms.tree import var

SHOWCASE = Path(__file__).parent / "data" / "showcase.proof"
needs_tex = pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX")
HOSTILE = r"\input{secret} ^^5c $x$ 100% #1 a_b & ~ {]} <b> Topsøe ≤ γ² 界 😀"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    stabproof.report([SHOWCASE], out=out)
    return out


@pytest.fixture(scope="module")
def appendix(folder):
    return (folder / "appendix.tex").read_text("ascii")


def entry(appendix, anchor):
    return re.search(rf"\\begin{{stabproofstatement}}{{\w+}}{{{anchor}}}.*?\n\n", appendix, re.DOTALL)[0]


def text_of(path):
    return " ".join(subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout.decode().split())


def compiled(folder, name):
    """TeX's log, after a second pass."""
    for _ in range(2):
        command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", name]
        assert subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 0
    return (folder / name).with_suffix(".log").read_text("latin-1")


def reported(command, write, text, *options, status=0):
    assert command("report", write("a.proof", text), *options).status == status
    return Path("reports/appendix.tex").read_text()


def test_a_proof_shows_each_step_with_its_reason(appendix):
    growth = entry(appendix, "growth")
    assert r"s_{t + 1} & \le s_{t} + 8 \tag*{\stabproofreason{by (H1)}}" in growth
    assert r"\le 8(t + 1). \tag*{\stabproofreason{by (IH)}}" in growth
    assert r"s_{T} & \le 8T \tag*{\stabproofreason{by (F1) at \(T\)}}" in growth


def test_a_proof_by_calculus_names_its_function_and_why_it_is_monotone(appendix):
    words = entry(appendix, "log-gap")
    assert re.search(r"where \\\(h\(x\) := .*\\log.*h\(0\) = 0.*h'+\(x\).*\\ge 0", words)
    assert "calculus" not in words


def test_a_reason_gives_the_values_that_matching_found_and_the_facts_that_were_used(command, write):
    text = "lemma a\n  given x > 0\n  show log(x) <= x - 1\nlemma b\n  given y > 0\n  given u = 3\n"
    text += (
        "  show log(2*y) <= 2*y + u\n  proof\n    have u > 1\n    have y^2 >= 0\n    have log(2*y) <= 2*y - 1 by a\n"
    )
    words = entry(reported(command, write, text), "b")
    assert r"(with \(x := 2y\))" in words
    assert "(F2)" not in words.partition("The result follows")[2]
    assert "(F3)" in words.partition("The result follows")[2]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("given vector u, v, w\n  show norm(u - w) <= norm(u - v) + norm(v - w)", "the triangle inequality"),
        ("given a > 0\n  show integral(t^2, t, 0, a) = a^3/3", r"An antiderivative is \(t^{3}/3\)"),
        ("given a <= p <= b\n  given a <= q <= b\n  show (p - q)^2 <= (b - a)^2", "no term on the right is negative"),
    ],
)
def test_a_result_with_no_written_proof_gets_the_provers_argument(command, write, statement, expected):
    assert expected in entry(reported(command, write, f"lemma a\n  {statement}\n"), "a")


def test_an_identity_that_holds_its_signs_in_one_case_only_is_not_printed(command, write):
    text = "lemma a\n  given 0 <= a <= 1/b\n  show a*b <= 1\n"
    assert "no term on the right" not in entry(reported(command, write, text), "a")


def test_a_reason_names_each_instance_and_an_induction_its_range(command, write):
    text = "lemma a\n  given sequence s\n  given up: forall t: s(t) <= s(t + 1)\n  given integer t, T\n"
    text += "  show s(t) <= s(t + 2)\n  proof\n    have forall k in 0..T: s(0) <= s(k)\n      induction k from 0\n"
    words = entry(reported(command, write, text + "    by up(t), up(t + 1)\n"), "a")
    assert r"at \(t\) and \(t + 1\)" in words
    assert r"with \(k + 1 \le T\)" in words


def test_what_only_examples_need_is_printed_on_request(command, write):
    text = "lemma step\n  given x > 1\n  show x > 0\ntheorem main\n  given x > 1\n  show 2*x > 0 by step\n"
    text += "lemma aid\n  show exp(1) > 1\ninstance minor of step\n  with x := 2\n"
    text += "instance major of main\n  with x := exp(1)\n  proof\n    have exp(1) > 1 by aid\n"
    for options, shown in (([], "step main major"), (["--proofs"], "step main aid minor major")):
        appendix = reported(command, write, text, *options)
        assert re.findall(r"begin{stabproofstatement}{\w+}{(\w+)}", appendix) == shown.split()


def test_hypotheses_that_results_share_are_stated_once(command, write):
    given = "  given function f\n  given small: forall x: f(x) <= c\n  given c <= 1\n  given d >= 7\n"
    text = "".join(f"lemma a{k}\n{given}  show f({k}) <= d by small\n" for k in range(3))
    appendix = reported(command, write, text)
    assert appendix.count(r"d \ge 7") == 1 + sum(r"d \ge 7" in entry(appendix, f"a{k}") for k in range(3))
    assert r"Assume Setting~\textup{\ref{stabproof:setting-of-a0}}" in entry(appendix, "a2")
    assert r"(S1) at \(2\)" in entry(appendix, "a2")


def test_a_library_lemma_is_stated_before_its_use_and_proved_on_request(command, write):
    write("p/library/base.proof", "lemma base\n  show x^2 + 1 >= 2*x\nlemma idle\n  show x^4 >= 0\n")
    write("p/top.proof", "import base\nlemma top\n  show y^2 + 2 >= 2*y by base\n")
    for options in ([], ["--proofs"]):
        assert command("report", "p", *options).status == 0
        appendix = Path("reports/appendix.tex").read_text()
        assert re.findall(r"begin{stabproofstatement}{\w+}{(\w+)}", appendix) == ["base", "top"]
        assert ("stabproofproof" in entry(appendix, "base")) == bool(options)


def test_a_formula_in_a_comment_is_printed_again_and_a_name_gets_its_symbol(command, write):
    text = 'symbol rate "\\hat\\rho"\n\n# So $\\frac12 x\\leq 1$, not $\\input{secret}$, for $5 and $6.\n'
    appendix = reported(command, write, text + "lemma code_name\n  show rate^2 >= 0\n")
    assert r"So \(\frac{1}{2} x \le 1\)" in appendix
    assert r"\hat{\rho}^{2}" in entry(appendix, "code-name")
    assert r"\input{" not in appendix
    assert "code_name" not in appendix.replace("\\", "")


def test_a_symbol_that_cannot_be_read_is_an_error_with_its_place(command, write):
    printed = command("report", write("a.proof", 'symbol r "\\input{x}"\nlemma a\n  show r^2 >= 0\n'))
    assert printed.status == 2
    assert "a.proof:1:1" in printed.out + printed.err


def test_a_step_size_and_an_iterate_look_alike(command, write):
    text = "lemma a\n  given sequence x\n  given integer t >= 1\n  let eta(t) = 1/t\n  show eta(t)*x(t)^2 >= 0\n"
    assert r"\eta_{t}x_{t}^{2}" in reported(command, write, text).replace(" ", "")


def test_a_warning_of_a_proved_result_is_printed(command, write):
    text = "lemma a\n  given vector u\n  show norm(u) >= 0\nlemma b\n  show x^2 >= 0 by a\n"
    appendix = reported(command, write, text)
    assert "The step holds without" in entry(appendix, "b")
    assert re.search(r"WARNING.*stabproof:b", appendix)


def test_the_first_page_says_what_is_false_and_no_title_asserts_it(appendix):
    assert re.search(r"What is false.*Lemma 9.*It prints 4 for 2.*stabproof:halved", appendix, re.DOTALL)
    assert "(False: the constant as first printed)" in entry(appendix, "halved")


@needs_tex
def test_a_papers_appendix_is_in_its_notation_and_names_what_was_not_read(command, write):
    body = r"\input{gone} Let $\eta_t > 0$. \begin{align} \sq{\eta_t + w_t} &\le 2\sq{\eta_t} + 2\sq{w_t} \\"
    body += r"&\le \sq{\eta_t} + \sq{w_t} \end{align}"
    preamble = r"\documentclass{article}\newcommand\sq[1]{(#1)^2}\begin{document}"
    command("report", write("paper.tex", preamble + body + r"\end{document}"), "--format", "pdf")
    appendix = Path("reports/appendix.tex").read_text()
    assert r"\eta_{t}" in appendix
    assert r"\sq{" not in appendix
    assert re.search(r"NOT READ.*gone", text_of("reports/appendix.pdf"))
    assert "Finding 2.1" in text_of("reports/appendix.pdf")


def test_the_authors_spelling_is_kept(appendix):
    assert r"\sqrt{8T}" in entry(appendix, "rate")


def test_only_a_proved_statement_is_free_of_alerts_and_ends_its_proof(appendix):
    for anchor, is_proved in {"split": True, "by-cases": True, "slip": False, "leaning": False}.items():
        assert (r"\stabproofalert" not in entry(appendix, anchor)) == is_proved
        assert (r"\stabproofend" in entry(appendix, anchor)) == is_proved
    assert r"\stabproofalert{NOT ALL IS PROVED}" in appendix


def test_the_false_step_is_marked_and_has_its_witness(appendix):
    rows = [line for line in entry(appendix, "slip").splitlines() if r"\tag*" in line]
    assert [r"\stabproofalert{FALSE}" in line for line in rows] == [True, False]
    assert r"At \(x = 1\), the left side is \(1\) and the right side is \(0.5\)" in entry(appendix, "slip")


def test_what_is_assumed_names_its_axiom(appendix):
    assert r"It rests on Axiom~\textup{\ref{stabproof:cited-bound}}" in entry(appendix, "leaning")


def test_an_erratum_stands_in_the_errata_with_its_witness(appendix):
    assert re.search(r"This is false.*At \\\(x = ", appendix.partition("{Errata}")[2])


def test_a_bound_in_one_variable_has_its_enclosure(appendix):
    assert re.search(r"tightest at \\\(x = 1\\\).*1\.718281", entry(appendix, "chord"))


def constants_in(appendix, quantity):
    row = next(line for line in appendix.splitlines() if quantity in line and "stabproofcell" in line)
    return re.findall(r"\\\(([\d.]+)\\\)|(none proved)", row)


def test_the_constants_table_has_the_printed_value_the_routes_the_best_and_the_limit(appendix):
    assert [value for value, _ in constants_in(appendix, "Square of a sum")] == ["3", "2", "2", "2"]


def test_what_refutes_only_the_route_is_no_limit(command, write):
    text = 'lemma a\n  constant 5 "q"\n  given x >= 0\n  show 4*x <= 5*x\n'
    text += 'lemma b\n  improved 3 "q"\n  given x >= 0\n  show 2*x <= 3*x\n'
    assert list(map("".join, constants_in(reported(command, write, text), "q"))) == ["5", "4", "3", "none proved"]
    text += 'erratum c\n  constant 1.9 "q" limit\n  given x >= 0\n  show 2*x <= 1.9*x\n'
    assert constants_in(reported(command, write, text), "q")[-1][0] == "1.9"


def test_the_sharpest_constant_is_proved_by_the_authors_own_proof(write, pool):
    lemma = 'lemma a\n  constant 3 "q"\n  given 0 <= x <= 1\n  show x + x^2 <= 3*x\n'
    path = write("a.proof", lemma + "  proof\n    x + x^2 <= 2*x <= 3*x\n")
    with Checker(pool=pool) as checker:
        block = check_paths(checker, Request([path]))["a"].source
        claims = [parse_claim(f"x + x^2 <= {c}*x", ["0 <= x <= 1"]) for c in ("2", "1.9")]
        changed = [(claim, {block.show.args[1]: claim.conclusion.args[1]}) for claim in claims]
        assert [checker.proofs.still_proves(block, *each) for each in changed] == [True, False]
        assert not checker.proofs.still_proves(block, claims[1], changed[0][1])


def test_an_example_gives_its_values_and_its_spaces(command, write):
    lemma = "lemma a\n  given random X\n  given Pr(X > 0) = p\n  given n = 2\n  show p >= 0\n"
    instance = "instance b of a\n  with Outcome := points(1/2, 1/2), X := fun o: index(o), p := 1/2, n := 2\n"
    assert command("report", write("a.proof", lemma + instance)).status == 0
    example = entry(Path("reports/appendix.tex").read_text(), "b")
    assert r"(with the weights \(1/2\) and \(1/2\))" in example
    assert r"\(X(o) := o\)" in example


def test_an_example_gives_only_the_values_that_differ_from_the_one_before(command, write):
    text = "theorem a\n  given p + q + r + s + t > 0\n  show p + q + r + s + t > -1\n"
    for name, last in (("b", 5), ("c", 6)):
        text += f"instance {name} of a\n  with p := 1, q := 2, r := 3, s := 4, t := {last}\n"
    example = entry(reported(command, write, text), "c")
    assert r"with \(t := 6\) and the other values of Example~\textup{\ref{stabproof:b}}." in example


def test_a_counterexample_follows_its_erratum_which_gives_the_value_of_each_side(command, write):
    text = (
        "erratum a\n  given function f\n  given f(0) = 0\n  show f(1) <= 2\ninstance b of a\n  with f := fun x: 7*x\n"
    )
    errata = reported(command, write, text).partition("{Errata}")[2]
    assert re.search(r"In Counterexample~.*stabproof:b.*left side is \\\(7\\\)", entry(errata, "a"))
    assert r"hold, and its claim fails, with \(f(x) := 7x\)" in entry(errata, "b")


def test_the_pieces_of_a_range_cover_it_and_their_bounds_are_below_the_function():
    x = var("x")
    function = exp(x) - 2 * x - Fraction(3, 5)  # its least value is 0.0137, at log 2
    pieces = positive_pieces(function, x, Fraction(-4), Fraction(4))
    assert [-4, *(each.high for each in pieces)] == [*(each.low for each in pieces), 4]
    for low, high, bound in pieces:
        least = min(max(math.log(2), low), high)
        assert 0 < bound <= math.exp(least) - 2 * least - 0.6
    assert positive_pieces(function - Fraction(1, 50), x, Fraction(-4), Fraction(4)) == []


def test_the_sources_are_listed_by_number_with_their_remarks(appendix):
    table = appendix[appendix.index("The sources") : appendix.index("How to read")]
    assert re.findall(r"Lemma \d+|stabproof:[\w-]+|False as printed|is loose", table) == [
        *("Lemma 9", "stabproof:split-sharp", "stabproof:halved", "False as printed"),
        *("Lemma 10", "stabproof:split", "is loose"),
    ]


def test_a_run_in_another_folder_without_the_cache_gives_the_same_bytes(folder, command, write):
    write("elsewhere/showcase.proof", SHOWCASE.read_bytes())
    assert command("report", "elsewhere", "--no-cache", "--timeout", 20).status == 1
    for name in ("appendix.tex", "appendix-body.tex"):
        assert Path("reports", name).read_bytes() == (folder / name).read_bytes()


def test_a_result_of_an_imported_file_is_stated_without_its_proof(command, write):
    write("base.proof", "lemma base\n  show x^2 + 1 >= 2*x\n  proof\n    x^2 + 1 = (x - 1)^2 + 2*x >= 2*x\n")
    write("top.proof", "import base\nlemma top\n  show y^2 + 2 >= 2*y by base\n")
    assert command("report", "top.proof").status == 0
    appendix = Path("reports/appendix.tex").read_text()
    assert r"\ref{stabproof:base}" in entry(appendix, "top")
    assert "stabproofproof" not in entry(appendix, "base")


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("f is c-bounded", r"Suppose that \(g\) is \((1 + b)\)-bounded~(H1)."),
        ("The bound c holds for f", r"Suppose that the bound \(1 + b\) holds for \(g\)~(H1)."),
        ("f is bounded", r"\operatorname{bounded}(g, 1 + b)"),
        ("Boundedness of f by c", r"\operatorname{bounded}(g, 1 + b)"),
    ],
)
def test_a_property_is_put_in_words_if_its_title_is_a_clause_about_each_parameter(command, write, title, expected):
    define = f'define bounded(function f, real c) "{title}" = forall x: f(x) <= c\n'
    write("a.proof", define + "lemma a\n  given function g\n  given bounded(g, 1 + b)\n  show b^2 >= 0\n")
    assert command("report", "a.proof").status == 0
    assert expected in entry(Path("reports/appendix.tex").read_text(), "a")


def test_a_cited_axiom_of_the_kernel_is_listed(command, write):
    write("a.proof", "lemma a\n  given vector u, v\n  show norm(u + v) <= norm(u) + norm(v) by vectors.triangle\n")
    assert command("report", "a.proof").status == 0
    appendix = Path("reports/appendix.tex").read_text()
    assert "follows by (A1)" in entry(appendix, "a")
    assert re.search(r"\(A1\).*The triangle inequality.*lVert u", appendix.partition("Axioms cited")[2])


def test_an_erratum_that_is_true_is_flagged(command, write):
    write("a.proof", "erratum fine\n  show x^2 >= 0\n")
    assert command("report", "a.proof").status == 1
    assert r"\stabproofalert{NOT REFUTED}" in entry(Path("reports/appendix.tex").read_text(), "fine")


@needs_tex
def test_the_body_compiles_in_a_paper_that_loads_only_the_ams_packages(folder, tmp_path):
    shutil.copy(folder / "appendix-body.tex", tmp_path)
    paper = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}\appendix\input{appendix-body}"
    (tmp_path / "paper.tex").write_text(paper + r"\end{document}")
    log = compiled(tmp_path, "paper.tex")
    assert "undefined" not in log
    assert "Lemma B.2 (Splitting a square)" in text_of(tmp_path / "paper.pdf")


@needs_tex
def test_long_formulas_stay_inside_the_margins(command, write):
    terms = " + ".join(f"{k}*alpha^{k}*M*(W + x_{k})/(1 + M^2)" for k in range(2, 14))
    plain = " + ".join(f"M^{k}*W" for k in range(2, 30))
    shapes = [terms, f"({plain})/(1 + W^2)", f"sqrt(({plain})^2)", f"exp({plain})", f"2^({plain})", "7" * 300]
    write("a.proof", "".join(f"lemma long_{k}\n  show {each} = {each}\n" for k, each in enumerate(shapes)))
    assert command("report", "a.proof").status == 0
    assert "Overfull" not in compiled(Path("reports"), "appendix.tex")


@needs_tex
def test_titles_and_comments_stay_text_and_the_pdf_is_reproducible(command, write):
    text = f'# {HOSTILE}\n\n# {HOSTILE}\nlemma a_b "{HOSTILE}"\n  source "{HOSTILE}" "]" "[x"\n  show x^2 >= 0\n'
    write("a.proof", text)
    assert [command("report", "a.proof", "--format", "pdf", "--out", out).status for out in "ab"] == [0, 0]
    assert Path("a/appendix.pdf").read_bytes() == Path("b/appendix.pdf").read_bytes()
    assert text_of("a/appendix.pdf").replace(" ", "").count(r"\input{secret}") == 5


def test_missing_tex_is_explained_and_nothing_is_written(command, write, monkeypatch):
    write("a.proof", "lemma a\n  show x^2 >= 0\n")
    monkeypatch.setattr(pdf.shutil, "which", lambda _: None)
    printed = command("report", "a.proof", "--format", "pdf")
    assert printed.status == 2
    assert "texlive-latex-recommended" in printed.out + printed.err
    assert not Path("reports").exists()


@needs_tex
def test_tex_runs_without_shell_escape():
    source = r"\documentclass{article}\begin{document}\ifnum\pdfshellescape=0 \errmessage{escape is off}\fi"
    with pytest.raises(stabproof.InputError, match="escape is off"):
        pdf.compile_pdf(source + r"x\end{document}")
