"""Proof files, from text to results: order, citations, imports and the library."""

import pytest

import stabproof
from stabproof.checking.proofs import library

SQUARE = "lemma square\n  show 2*x*y <= x^2 + y^2\n"
CITES_SQUARE = (
    "lemma user\n  show 2*a*b <= a^2 + b^2 + 1\n  proof\n    2*a*b <= a^2 + b^2  by square\n      <= a^2 + b^2 + 1\n"
)


@pytest.fixture
def check(write):
    return lambda text: stabproof.check(write("main.proof", text))


def verdicts(results):
    return [result.verdict for result in results]


def test_one_run_shows_every_bad_step(check):
    [result] = check("""
        lemma chain
          given x >= 1
          show x <= 4*x
          proof
            x <= x/2
              <= 5*x
              <= 4*x
        """)
    assert [(step.line, step.verdict) for step in result.steps] == [(5, "refuted"), (6, "proved"), (7, "refuted")]
    assert (result.verdict, result.witness, result.status) == ("unknown", None, 1)
    assert "lines 5, 7" in result.reason


def test_a_false_statement_with_a_failed_proof_is_refuted(check):
    [result] = check("lemma wrong\n  given x >= 1\n  show 3*x <= x\n  proof\n    3*x <= 2*x\n      <= x\n")
    assert result.verdict == "refuted"
    assert result.witness["x"] >= 1


def test_what_cites_a_failed_lemma_is_unknown(check):
    run = check(SQUARE + "  proof\n    2*x*y <= x*y\n      <= x^2 + y^2\n" + CITES_SQUARE)
    assert verdicts(run) == ["unknown", "unknown"]
    assert "square" in run["user"].reason


def test_an_axiom_is_inherited_through_citations(check):
    second = CITES_SQUARE.replace("user", "second").replace("a^2 + b^2  by square", "a^2 + b^2 + 1  by user")
    run = check(SQUARE.replace("lemma", "axiom") + CITES_SQUARE + second)
    assert [(result.verdict, result.axioms) for result in run] == [("assumed", ("square",))] * 3
    assert (run["second"].uses, run.status) == (("user",), 3)


def test_a_false_axiom_is_refuted_and_proves_nothing(check):
    run = check("axiom bad\n  show x <= x^2\nlemma user\n  show 3 <= 3^2\n  proof\n    3 <= 3^2  by bad\n")
    assert (verdicts(run), run.status) == (["refuted", "unknown"], 1)


@pytest.mark.parametrize(
    ("claim", "verdict", "status"), [("x <= x^2", "refuted", 0), ("x/x = 1", "undefined", 0), ("0 <= x^2", "proved", 1)]
)
def test_an_erratum_is_expected_to_be_false(check, claim, verdict, status):
    run = check(f"erratum printed\n  show {claim}\n")
    assert (verdicts(run), run.status) == ([verdict], status)


@pytest.mark.parametrize("proof", ["", "  proof\n    x <= x + 1\n      <= x + 2\n"])
def test_contradictory_hypotheses_are_vacuous_with_or_without_a_proof(check, proof):
    run = check(f"lemma empty\n  given x > 1\n  given x^2 < 1\n  show x <= x + 2\n{proof}")
    assert (verdicts(run), run.status) == (["vacuous"], 1)


def test_editing_a_lemma_checks_again_what_cites_it(check):
    assert verdicts(check(SQUARE + CITES_SQUARE)) == ["proved", "proved"]
    assert verdicts(check(SQUARE.replace("+ y^2", "") + CITES_SQUARE)) == ["refuted", "unknown"]
    assert verdicts(check(SQUARE + CITES_SQUARE)) == ["proved", "proved"]


def test_imported_results_are_checked_if_used_and_listed_if_among_the_paths(write, check):
    write("base.proof", SQUARE + "lemma unused\n  show x <= 0\n")
    run = check("import base\n" + CITES_SQUARE)
    assert ([r.name for r in run], [r.name for r in run.supporting], run.status) == (["user"], ["square"], 0)
    assert [result.name for result in stabproof.check("main.proof", "base.proof", ".")] == ["user", "square", "unused"]


def test_an_import_looks_beside_the_file_then_in_library_then_in_the_root(write):
    write("project/part/main.proof", "import base\n" + CITES_SQUARE)
    for folder in ("project", "project/library", "project/part"):
        path = write(f"{folder}/base.proof", SQUARE)
        assert stabproof.check("project")["user"].source.cited[0].place.file == str(path)


@pytest.mark.parametrize(
    ("files", "place", "cause"),
    [
        (
            {"main": "import other\n", "other": "\nimport main\n"},
            "other.proof:2",
            "circular import: main -> other -> main",
        ),
        ({"main": "import bsae\n", "base": SQUARE}, "main.proof:1", "did you mean `base`"),
        ({"main": SQUARE + SQUARE}, "main.proof:3", "square"),
        ({"main": "import base\n" + SQUARE, "base": SQUARE}, "main.proof:2", "square"),
        ({"main": CITES_SQUARE + SQUARE}, "main.proof:4", "square"),
        (
            {"main": "import f1\n", **{f"f{n}": f"import f{n + 1}\n" for n in range(1, 120)}},
            "f100.proof:1",
            "limit of 100",
        ),
    ],
)
def test_a_bad_file_is_refused_with_place_and_cause(write, files, place, cause):
    for name, text in files.items():
        write(f"{name}.proof", text.encode())
    run = stabproof.check("main.proof", write("good.proof", "lemma good\n  show x^2 >= 0\n"))
    [error] = run.errors
    assert str(error).startswith(f"{place}:")
    assert cause in error.message
    assert (verdicts(run), run.status) == (["proved"], 2)


def test_a_folder_is_walked_without_its_hidden_parts(write):
    for number, name in enumerate(["b.PROOF", "a.proof", "library/z.proof", ".git/c.proof", ".#a.proof", "a.txt"]):
        write(name, f"lemma l{number}\n  show x^2 >= 0\n")
    assert [result.file for result in stabproof.check(".")] == ["library/z.proof", "a.proof", "b.PROOF"]


def test_a_lemma_of_the_library_counts_only_once_this_run_has_checked_it(write, monkeypatch, pool):
    from stabproof.checking.checker import Checker
    from stabproof.kernel.logic import cite, instantiate
    from stabproof.provers.task import Attempt
    from stabproof.syntax.claims import parse_claim

    path = write("bundle/library/facts.proof", "lemma right\n  show x - 1 <= x\nlemma wrong\n  show x + 1 <= x\n")
    monkeypatch.setattr(library, "BUNDLED", path.resolve().parent.parent)
    found = {}
    with Checker(pool=pool) as checker:
        for name, text in (("right", "x - 1 <= x"), ("wrong", "x + 1 <= x"), ("right", "x + 2 <= x")):
            claim = parse_claim(text)
            theorem = instantiate(cite(name, claim.statement), *claim.variables)
            found[text] = checker.conclude(claim, Attempt(theorem)).verdict
    assert found == {"x - 1 <= x": "proved", "x + 1 <= x": "unknown", "x + 2 <= x": "unknown"}


def test_a_copy_of_a_library_file_is_not_proved_by_its_original(write, pool):
    from stabproof.checking.checker import Checker

    with Checker(pool=pool) as checker:
        for original in sorted((library.BUNDLED / "library").glob("*.proof")):
            blocks = checker.proofs.loader.load(write(f"library/{original.name}", original.read_bytes())).blocks
            for number, block in enumerate(blocks):
                assert {later.name for later in blocks[number:]}.isdisjoint(checker.proofs.library_for(block))


def test_a_verdict_that_mpmath_disputes_is_unknown_and_cannot_be_cited(pool):
    from dataclasses import replace

    from stabproof.checking.checker import Checker
    from stabproof.kernel.theorem import Lemma
    from stabproof.syntax.claims import parse_claim

    claim = parse_claim("x^2 >= 0")
    with Checker(pool=pool) as checker:
        ticket = checker.submit(claim)
        ticket.answer = replace(ticket.answer, objection="it fails at x = 1")
        outcome = checker.settle(ticket, "square")
    assert (outcome.verdict, Lemma("square", claim.statement) in checker.ledger) == ("unknown", False)
    assert outcome.reason.startswith("internal error")


@pytest.mark.parametrize(("upper", "verdicts"), [("3", ["proved", "proved"]), ("0", ["vacuous", "refuted"])])
def test_an_instance_stands_in_for_the_search_for_a_point_only_if_it_is_proved(check, upper, verdicts):
    run = check(f"lemma a\n  given 1 <= x <= {upper}\n  show x^2 >= 0\ninstance b of a\n  with x := 2\n")
    assert [result.verdict for result in run] == verdicts
