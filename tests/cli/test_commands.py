"""The commands: what they print, and the status that they end with."""

import json
import os
from fractions import Fraction
from pathlib import Path

import pytest

import stabproof

GOOD = "lemma good\n  show x^2 >= 0\n"
SLIP = "lemma slip\n  given x = 2\n  show x <= 3*x\n  proof\n    x\n      <= x/2\n      <= 3*x\n"
AXIOM = "axiom trusted\n  show x^2 >= 0\n"


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["x^2 >= 0"], "proved", 0),
        (["-x^2<=0"], "proved", 0),
        (["-h<=1", "--given", "-1<=h<=1"], "proved", 0),
        (["--given=-1<=x<=1", "--", "-x<=1"], "proved", 0),
        (["x^2 >= x"], "refuted", 1),
        (["x/x = 1"], "undefined", 1),
        (["x >= 0", "--given", "x > 1", "--given", "x < 0"], "vacuous", 1),
        (["x >="], "error", 2),
        (["x^2 >= 0", "--timeout", "-1"], "error", 2),
        (["x^2 >= 0", "--timeout", "nan"], "error", 2),
        (["x^2 >= 0", "--jobs", "0"], "error", 2),
    ],
)
def test_prove_gives_a_verdict_and_its_status(command, arguments, verdict, status):
    printed = command("prove", "--json", *arguments)
    assert (printed.json["verdict"], printed.status) == (verdict, status)


def test_a_witness_lists_coordinates_and_probabilities(command):
    vectors = command("prove", "inner(u, v) >= 0", "--given", "vector u, v", "--json").json["witness"]
    assert sum(Fraction(a) * Fraction(b) for a, b in zip(vectors["u"], vectors["v"], strict=True)) < 0
    laws = command("prove", "TV(P, Q) <= 1/10", "--given", "distribution P, Q", "--json").json["witness"]
    p, q = ([Fraction(each) for each in laws[name]] for name in "PQ")
    assert (sum(p), sum(q)) == (1, 1)
    assert sum(abs(a - b) for a, b in zip(p, q, strict=True)) / 2 > Fraction(1, 10)


@pytest.mark.parametrize(
    "arguments",
    [[], ["frobnicate"], ["prove"], ["prove", "x", ">=", "0"], ["best", "x <= c"], ["check", "--timeout", "soon"]],
)
def test_bad_usage_is_status_2(command, arguments):
    printed = command(*arguments)
    assert (printed.status, printed.out) == (2, "")
    assert "usage:" in printed.err


@pytest.mark.parametrize("name", ["report", "check", "prove", "best", "derive"])
def test_help_shows_examples(command, name):
    printed = command(name, "--help")
    assert printed.status == 0
    assert f"examples:\n  stabproof {name}" in printed.out


def test_the_version_is_the_packages(command):
    assert command("--version").out == f"stabproof {stabproof.__version__}\n"


def test_a_bad_line_of_a_batch_does_not_stop_the_rest(command, write):
    lines = [
        '{"id": "a", "claim": "x >= 0", "given": ["x > 1"], "source": "ignored"}',
        '{"id": "b", "claim": "x >= ) 1"}',
        "",
        "not json",
        '["a list"]',
        '{"id": 5, "claim": "x >= 0", "given": [1]}',
        '{"id": 6}',
        "[" * 100_000,
        '{"id": 7, "claim": "x ≥ 0", "given": null}',
    ]
    printed = command("prove", "--batch", write("claims.jsonl", "\r\n".join(lines).encode("utf-16")), "--json")
    assert [(line["id"], line["verdict"]) for line in printed.json_lines] == [
        ("a", "proved"),
        *[(name, "error") for name in ("b", None, None, 5, 6, None)],
        (7, "refuted"),
    ]
    assert printed.json_lines[1]["message"].startswith(f"claims.jsonl:2:{lines[1].index(')') + 1}: ")
    assert printed.status == 2


def test_a_failed_step_is_shown_as_a_compiler_would(command, write):
    printed = command("check", write("slip.proof", SLIP))
    assert printed.out.splitlines()[:4] == [
        "slip.proof:6:7: refuted: this step is false",
        "    6 |       <= x/2",
        "      |       ^^",
        "  at x = 2: left = 2, right = 1",
    ]
    assert (printed.out.splitlines()[-1], printed.status) == ("1 result: 1 unknown", 1)
    assert "\x1b" not in printed.out + printed.err


def test_check_prints_the_documented_json(command, write):
    found = command("check", write("slip.proof", SLIP), "--json").json
    [result] = found["results"]
    expected = {"name": "slip", "kind": "lemma", "file": "slip.proof", "line": 1, "statement": "x <= 3*x"}
    expected |= {"verdict": "unknown", "witness": None, "uses": [], "axioms": []}
    assert (found["schema"], {key: result[key] for key in expected}) == (1, expected)
    steps = [(step["line"], step["verdict"], step["witness"]) for step in result["steps"]]
    assert steps == [(6, "refuted", {"x": "2"}), (7, "proved", None)]


@pytest.mark.parametrize(
    ("texts", "status", "if_allowed"),
    [([GOOD], 0, 0), ([GOOD, AXIOM], 3, 0), ([AXIOM, SLIP], 1, 1), ([SLIP, AXIOM, "lemma\n"], 2, 2)],
)
def test_the_gravest_status_wins(command, write, texts, status, if_allowed):
    paths = [write(f"file{number}.proof", text) for number, text in enumerate(texts)]
    assert (command("check", *paths).status, command("check", "--allow-unknown", *paths).status) == (status, if_allowed)


def test_a_missing_file_does_not_stop_the_others(command, write):
    printed = command("check", "absent.proof", "--json", write("good.proof", GOOD), write("notes.txt", ""))
    assert [result["verdict"] for result in printed.json["results"]] == ["proved"]
    assert [error["file"] for error in printed.json["errors"]] == ["absent.proof", "notes.txt"]
    assert printed.status == 2
    assert printed.err.startswith("absent.proof:1:1: error: no such file")


def test_a_users_text_cannot_steer_the_terminal(command, write):
    printed = command("check", write("slip.proof", SLIP.replace("x/2", "x/2  # \x1b[2J")))
    assert "[2J" in printed.out + printed.err
    assert "\x1b" not in printed.out + printed.err


def test_github_actions_gets_annotations_that_leave_the_json_alone(command, write, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    printed = command("check", write("a,b.proof", SLIP), "--json")
    assert printed.json["schema"] == 1
    assert printed.err.startswith("::error file=a%2Cb.proof,line=6,col=7,title=refuted::this step is false in lemma")
    assert "%0Aat x = 2" in printed.err


def test_settings_come_from_the_nearest_pyproject_and_yield_to_options(command, write, monkeypatch):
    write("pyproject.toml", '[tool.stabproof]\npaths = ["proofs"]\nallow-unknown = true\n')
    write("proofs/a.proof", AXIOM)
    monkeypatch.chdir(write("chapter/b.proof", GOOD).parent)
    by_default = command("check", "--json")
    assert ([result["name"] for result in by_default.json["results"]], by_default.status) == (["trusted"], 0)
    assert [result["name"] for result in command("check", "b.proof", "--json").json["results"]] == ["good"]


@pytest.mark.parametrize(
    ("line", "cause"), [("timout = 5", "no setting `timout`"), ('jobs = "2"', "whole number"), ("jobs = ", "TOML")]
)
def test_a_bad_setting_is_refused_at_its_line(command, write, line, cause):
    write("pyproject.toml", f"[tool.stabproof]\ncache = true\n{line}\n")
    printed = command("prove", "x^2 >= 0")
    assert (printed.status, printed.err.split(":")[:2]) == (2, ["pyproject.toml", "3"])
    assert cause in printed.err


def test_best_encloses_the_constant(command):
    printed = command("best", "x*y <= c*(x^2 + y^2)", "--for", "c", "--json")
    found = printed.json
    assert Fraction(found["lower"]) < Fraction(1, 2) <= Fraction(found["upper"]) < Fraction("0.500001")
    assert (found["holds_at"], found["monotone"], printed.status) == ("upper", True, 0)
    assert command("best", "x <= 1", "--for", "c").status == 2


def test_derive_prints_a_value_that_can_be_proved(command):
    given = ["--given", "integer n", "--given", "n >= 0"]
    found = command("derive", "sum(k, k, 1, n)", *given, "--json").json
    assert found["verdict"] == "proved"
    assert command("prove", f"{found['value']} = n*(n + 1)/2", *given).status == 0


def test_report_keeps_the_last_one_when_a_file_is_bad(command, write):
    printed = command("report", write("a.proof", GOOD), "--json")
    assert (printed.status, str(Path("reports/appendix.tex")) in printed.json["written"]) == (0, True)
    before = Path("reports/appendix.tex").read_bytes()
    assert command("report", "a.proof", write("b.proof", "lemma\n")).status == 2
    assert Path("reports/appendix.tex").read_bytes() == before


def test_an_output_folder_that_cannot_be_made_is_status_2(command, write):
    printed = command("report", write("a.proof", GOOD), "--out", "a.proof/reports", "--json")
    assert (printed.status, len(json.loads(printed.out)["errors"])) == (2, 1)
    assert "a.proof/reports" in printed.err


def test_a_folder_does_not_check_its_own_report(command, write):
    write("a.proof", GOOD)
    first, second = (command("report", ".", "--json").json for _ in range(2))
    assert [result["name"] for result in second["results"]] == ["good"]
    assert first["written"] == second["written"] != []


def test_an_included_file_is_checked_once_with_its_papers_macros(command, write):
    write("appendix.tex", "\\[ \\half + \\half = 1 \\]\n")
    write(
        "main.tex",
        "\\documentclass{article}\n\\def\\half{0.5}\n\\begin{document}\n\\input{appendix}\n\\end{document}\n",
    )
    results = command("check", ".", "--json").json["results"]
    assert [(result["file"], result["verdict"]) for result in results] == [("appendix.tex", "proved")]


def test_an_undefined_claim_names_the_term_that_has_no_value(command):
    assert command("prove", "x + log(1 + 1/x^2) >= x", "--json").json["reason"] == "`1/x^2` has no value"


def test_a_failed_step_that_is_not_written_out_is_stated(command, write):
    write("a.proof", "lemma a\n  show abs(x) <= x\n  proof\n    case x >= 0\n    otherwise\n")
    assert "to show: abs(x) <= x" in command("check", "a.proof").out


def test_a_missing_file_of_macros_is_an_error_even_without_a_document(command, write):
    printed = command("check", write("a.proof", "lemma a\n  show x^2 >= 0\n"), "--macros", "none.tex", "--json")
    assert (printed.status, printed.json["errors"][0]["file"]) == (2, "none.tex")


def test_a_folder_that_cannot_be_written_is_refused_before_the_check(command, write, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    printed = command("report", write("a.proof", "lemma a\n  show x^2 >= 0\n"))
    assert (printed.status, printed.out) == (2, "")
    assert "permission denied" in printed.err


def test_a_long_run_ends_with_the_places_that_are_wrong(command, write):
    text = "".join(f"lemma a{n}\n  show x^2 + {n} >= 2\n" for n in range(11))
    assert command("check", write("a.proof", text)).out.splitlines()[-2] == "wrong at a.proof:2, a.proof:4"
