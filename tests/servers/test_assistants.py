"""The MCP server, driven by the official client over a real pipe."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from stabproof.servers import digests

ROOT = Path(__file__).parents[2]
FALSE = "Let $a, b > 0$. Then\n\\[ (a + b)^2 = a^2 + 3ab + b^2. \\]\n"
SECRET = "\\[ 271828 \\le 3 \\]\n"
CALLS = {
    "true": ("prove", {"claim": "log(1 + x) <= x", "given": ["x > -1"]}),
    "false": ("prove", {"claim": r"\frac{x}{2} \le x", "latex": True}),
    "bad": ("prove", {"claim": "x <="}),
    "sum": ("derive", {"expression": "sum(q^k, k, 0, oo)", "given": ["0 < q < 1"]}),
    "search": ("search_lemmas", {"query": "Pinsker's inequality"}),
    "file": ("check", {"path": "paper.tex"}),
    "explain": ("explain", {"path": "paper.tex", "where": "2"}),
    "axiom": ("check", {"path": "a.proof", "text": "axiom easy\n  show x^2 >= 0\n"}),
    "skipped": ("check", {"text": "\\[ x^2 \\ge 0 \\]\n% stabproof: skip\n\\[ 1 \\le 0 \\]\n"}),
    "empty": ("check", {"text": "It is obvious."}),
    "many": ("check", {"text": "".join(f"\\[ {n} \\le 0 \\]\n" for n in range(1, 60))}),
    "late": ("check", {"path": "paper.tex", "seconds": 0}),
    "above": ("check", {"path": "../secret.tex"}),
    "linked": ("check", {"path": "link.tex"}),
    "included": ("check", {"text": "\\input{../secret}\n\\input{link}\n"}),
    "imported": ("check", {"path": "b.proof", "text": "import link\nlemma a\n  show 0 <= 1\n"}),
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    top = tmp_path_factory.mktemp("mcp")
    folder = top / "project"
    folder.mkdir()
    (folder / "paper.tex").write_text(FALSE)
    for suffix in (".tex", ".proof"):
        (top / f"secret{suffix}").write_text(SECRET)
        (folder / f"link{suffix}").symlink_to(top / f"secret{suffix}")
    before = set(top.rglob("*"))
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "STABPROOF_CACHE_DIR": str(top / "cache")}
    server = StdioServerParameters(command=sys.executable, args=["-m", "stabproof", "mcp"], env=environment, cwd=folder)

    async def talk():
        async with Client(server) as client:
            return (await client.list_tools()).tools, {
                name: await client.call_tool(*call) for name, call in CALLS.items()
            }

    tools, results = asyncio.run(talk())
    return tools, results, set(top.rglob("*")) - before


@pytest.fixture(scope="module")
def answers(session):
    return {name: result.structured_content for name, result in session[1].items()}


def test_there_are_five_tools_with_short_descriptions(session):
    assert [tool.name for tool in session[0]] == ["check", "explain", "prove", "derive", "search_lemmas"]
    assert all(0 < len(tool.description) < 150 for tool in session[0])


def test_each_tool_answers(answers):
    assert (answers["true"]["verdict"], answers["false"]["verdict"]) == ("proved", "refuted")
    assert answers["sum"]["value"] == "1/(1 - q)"
    assert answers["search"]["results"][0]["name"] == "pinsker"
    assert (answers["file"]["verdict"], answers["file"]["findings"][0]["line"]) == ("refuted", 2)
    assert answers["explain"]["steps"][0]["read_as"].startswith("(a + b)^2 =")


def test_nothing_unchecked_is_called_proved(answers):
    assert [answers[name]["verdict"] for name in ("axiom", "skipped", "empty", "late")] == ["unknown"] * 4
    assert answers["axiom"]["unproved_axioms"] == ["easy"]
    assert answers["skipped"]["waived_by_directives"] == ["draft.tex:3:1: skip"]


def test_bad_input_is_an_error_with_its_cause(session):
    assert session[1]["bad"].is_error and "expected" in session[1]["bad"].content[0].text


def test_a_long_answer_is_cut_and_says_so(answers):
    assert len(json.dumps(answers["many"])) <= digests.LONGEST
    assert answers["many"]["findings"][-1].endswith(" more")


def test_it_writes_nothing_and_reads_nothing_outside_its_folder(session):
    _, results, written = session
    assert written == set()
    for name in ("above", "linked", "included", "imported"):
        text = results[name].content[0].text
        assert "271828" not in text and '"proved"' not in text.partition(",")[0], name
    assert results["above"].is_error and results["linked"].is_error
