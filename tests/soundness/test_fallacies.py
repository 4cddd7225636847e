"""The classic fallacies, as proof files.

A file that must be refused starts with `# error: words of the message`. In the others, a comment at the end of a line
gives the verdict of the result or of a step on that line.
"""

import re
from pathlib import Path

import pytest

import stabproof

FILES = sorted(Path(__file__).with_name("fallacies").glob("*.proof"))
REFUSED = [path for path in FILES if path.read_text().startswith("# error: ")]


@pytest.mark.parametrize("path", REFUSED, ids=lambda path: path.stem)
def test_the_file_is_refused(path):
    run = stabproof.check(path)
    assert not run.results
    assert path.read_text().splitlines()[0].removeprefix("# error: ") in str(run.errors[0])


@pytest.mark.parametrize("path", sorted(set(FILES) - set(REFUSED)), ids=lambda path: path.stem)
def test_the_fallacy_is_rejected_where_it_stands(path):
    run, found = stabproof.check(path, timeout=0.7), {}
    for each in (part for result in run.results for part in (result, *result.steps)):
        if each.verdict not in ("proved", "assumed"):
            found.setdefault(each.place.line, set()).update([each.verdict, "not proved"])
    lines = enumerate(path.read_text().splitlines(), 1)
    marked = {number: match[1] for number, line in lines if (match := re.search(r"\S +# (.*)", line))}
    assert marked and {number: mark for number, mark in marked.items() if mark not in found.get(number, ())} == {}
    assert not [result.name for result in run.results if result.kind == "theorem" and result.verdict == "proved"]


@pytest.mark.parametrize(
    "given",
    [
        ["function f", "forall x: f(x) <= 1", "forall x: f(x) >= 2"],
        ["function f", "forall x: abs(f(x)) <= C", "forall x: f(x) <= x"],
        ["function f", "forall x, y: f(x) > f(y)"],
        ["function f", "forall x: f(x) > 0", "exists x: f(x) < 0"],
        ["sequence a", "forall integer n >= 1: n <= a(n) <= B"],
        ["f : Z -> real", "forall z: f(z) < 0", "forall z: f(z) > 0"],
        ["g : vector -> real", "forall vector v: 1 + g(v) <= g(2*v)"],
    ],
    ids="; ".join,
)
def test_contradictory_quantified_hypotheses_make_a_claim_vacuous(given):
    assert stabproof.prove("1 <= 2", given).verdict == "vacuous"
