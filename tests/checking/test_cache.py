"""The cache never changes a verdict. The worker's job runs in this process here, so that provers can be counted."""

import json
import os
import zlib
from dataclasses import replace
from fractions import Fraction

import pytest

from stabproof.checking import deciding
from stabproof.checking.deciding import Extras
from stabproof.checking.questions import search_jobs
from stabproof.kernel.verdicts import judge
from stabproof.provers import decide as provers
from stabproof.provers.task import Attempt, Task
from stabproof.syntax.claims import parse_claim
from stabproof.workers import cache

TRUE = Task(parse_claim("2*x*y <= x^2 + y^2"))
FALSE = Task(parse_claim("inner(u, v) >= x", ["vector u, v", "x >= 0"]))
EXTRAS = Extras(repair=False)


@pytest.fixture
def calls(monkeypatch):
    """The tasks that reached the provers."""
    seen, decide = [], provers.decide
    monkeypatch.setattr(provers, "decide", lambda task: seen.append(task) or decide(task))
    return seen


@pytest.fixture
def entry_of(tmp_path):
    return lambda task: cache.Entry(tmp_path, deciding.key_of(task, EXTRAS))


def verdict(task, entry):
    *_, last = deciding.answer(task, EXTRAS, entry)
    return judge(task.claim, last.attempt.theorem, last.attempt.witness) if last.attempt.theorem else "unknown"


@pytest.mark.parametrize(("task", "expected"), [(TRUE, "proved"), (FALSE, "refuted")])
def test_no_prover_runs_again_for_an_unchanged_claim(calls, entry_of, task, expected):
    assert [verdict(task, entry_of(task)) for _ in range(2)] == [expected] * 2
    assert len(calls) == 1


def test_a_proof_serves_a_larger_budget(calls, entry_of):
    longer = replace(TRUE, seconds=60)
    assert [verdict(task, entry_of(task)) for task in (TRUE, longer)] == ["proved"] * 2
    assert len(calls) == 1


def test_unknown_is_kept_for_the_same_budget_only(monkeypatch, entry_of):
    budgets = []
    monkeypatch.setattr(provers, "decide", lambda task: budgets.append(task.seconds) or Attempt(blocked="too hard"))
    for seconds in (1, 1, 2):
        assert verdict(replace(TRUE, seconds=seconds), entry_of(TRUE)) == "unknown"
    assert budgets == [1, 2]


def test_the_key_depends_on_the_hypotheses_and_on_the_code(monkeypatch):
    keys = {deciding.key_of(Task(parse_claim("x >= 0", given)), EXTRAS) for given in ([], ["x > 0"], ["integer x"])}
    monkeypatch.setattr(deciding, "fingerprint", lambda: "another version")
    assert len({*keys, deciding.key_of(Task(parse_claim("x >= 0")), EXTRAS)}) == 4


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:40] + b"?!" + data[42:], lambda data: b"{}"]
)
def test_a_damaged_entry_is_decided_afresh(calls, entry_of, tmp_path, damage):
    verdict(TRUE, entry_of(TRUE))
    [path] = tmp_path.rglob("*.entry")
    path.write_bytes(damage(path.read_bytes()))
    assert (verdict(TRUE, entry_of(TRUE)), len(calls)) == ("proved", 2)


def test_the_certificate_of_another_claim_proves_nothing(entry_of):
    verdict(TRUE, entry_of(TRUE))
    entry_of(FALSE).write(entry_of(TRUE).read())
    assert verdict(FALSE, entry_of(FALSE)) == "refuted"


def test_an_unknown_under_the_wrong_name_is_not_believed(entry_of, tmp_path):
    deciding.remember(FALSE, deciding.Answer(Attempt()), entry_of(FALSE))
    [path] = tmp_path.rglob("*.entry")
    path.rename(path.with_stem(entry_of(TRUE).key))
    assert verdict(TRUE, entry_of(TRUE)) == "proved"


def test_an_entry_is_plain_json(entry_of, tmp_path):
    verdict(TRUE, entry_of(TRUE))
    [path] = tmp_path.rglob("*.entry")
    assert json.loads(zlib.decompress(path.read_bytes()[20:]))["certificate"]


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert verdict(TRUE, cache.Entry(tmp_path / "file" / "cache", "key")) == "proved"


def test_only_entries_long_unused_are_removed(tmp_path):
    old, new = cache.Entry(tmp_path, "old"), cache.Entry(tmp_path, "new")
    for entry in (old, new):
        entry.write({"kept": True})
    os.utime(tmp_path / "answers" / "old.entry", (0, 0))
    cache.tidy(tmp_path)
    assert (old.read(), new.read()) == (None, {"kept": True})


def test_a_search_is_replayed_with_its_theorems_and_witnesses(tmp_path):
    searches = []

    def search(task):
        searches.append(task)
        yield None
        yield [Fraction(1, 3), task.claim, provers.decide(task)]

    for _ in range(2):
        *_, (number, claim, attempt) = search_jobs.answer(search, (FALSE,), cache.Entry(tmp_path, "key"))
        assert (number, judge(claim, attempt.theorem, attempt.witness)) == (Fraction(1, 3), "refuted")
    assert len(searches) == 1


def test_no_cache_writes_nothing(command, monkeypatch, tmp_path):
    monkeypatch.setenv("STABPROOF_CACHE_DIR", str(tmp_path / "cache"))
    assert command("prove", "x^2 >= 0", "--no-cache").status == 0
    assert not (tmp_path / "cache").exists()
    assert command("prove", "x^2 >= 0").status == 0
    assert list((tmp_path / "cache").rglob("*.entry"))
