"""The labelled documents on reading, which `tests/benchmarks/steps/score.py` also scores."""

import json
from pathlib import Path

import pytest

from tests.benchmarks.steps import score

CASES = [json.loads(line) for line in Path(score.__file__).with_name("reading.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_line_gets_what_its_label_wants(case, command, write):
    for name, text in case["files"].items():
        write(name, text.encode())
    assert score.outcome_of(case, command("check", case["run"], "--json").json) == "right", case["why"]
