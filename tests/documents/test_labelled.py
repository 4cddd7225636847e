"""The labelled documents on reading. The family `slips` needs long searches, and is left to the benchmark."""

import json
from pathlib import Path

import pytest

from tests.benchmarks.steps import score

CASES = [json.loads(line) for line in Path(score.__file__).with_name("reading.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", [case for case in CASES if case["family"] != "slips"], ids=lambda case: case["id"])
def test_each_line_gets_what_its_label_wants(case, command, write):
    for name, text in case["files"].items():
        write(name, text.encode())
    answer = command("check", case["run"], "--json", "--timeout", 1).json
    assert score.outcome_of(case, answer) == "right", case["why"]
