"""`check` and `report` on papers: what counts as a pass, what is read, and what is shown."""

import json
import zipfile
from pathlib import Path

import pytest

TRUE = "\\[ x^2 + 1 \\ge 2x \\]\n"
FALSE = "Let $a, b > 0$. Then\n\\begin{equation}\\label{eq:square}\n(a + b)^2 = a^2 + 3ab + b^2.\n\\end{equation}\n"
DOUBTFUL = "We get\n\\[ \\sum_{i=1}^n a_j \\le B_n. \\]\n"


def paper(body, preamble=""):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n"


def places(printed):
    return [(each["file"], each["line"]) for each in printed.json["findings"]]


def test_findings_come_first_and_a_line_for_every_relation_only_on_request(command, write):
    path = write("a.tex", TRUE + FALSE)
    brief, full = command("check", path), command("check", path, "--all")
    assert brief.out.startswith("a.tex:4:11: refuted") and "a.tex:1:" not in brief.out
    assert "replace `3` with `2`" in brief.out and "followed 1 of 2 steps" in brief.out
    assert "a.tex:1:12: proved" in full.out


def test_a_warning_fails_only_a_strict_run(command, write):
    path = write("a.tex", DOUBTFUL)
    options = ([], ["--allow-unknown"], ["--strict"], ["--strict", "--allow-unknown"])
    assert [command("check", path, *each).status for each in options] == [3, 0, 1, 1]


@pytest.mark.parametrize("text", ["Only words.\n", TRUE + "\\input{missing}\n"])
def test_a_run_that_left_text_unchecked_is_no_pass(command, write, text):
    assert command("check", write("a.tex", text)).status == 3


def test_a_file_given_as_macros_too_is_still_checked(command, write):
    path = write("a.tex", FALSE)
    assert command("check", path, "--macros", path).status == 1


def test_a_linked_folder_is_checked_once(command, write):
    write("shared/a.tex", FALSE)
    write("paper/b.tex", TRUE)
    Path("paper/link").symlink_to("../shared")
    Path("paper/loop").symlink_to(".")
    assert places(command("check", "paper", "--json")) == [("paper/link/a.tex", 3)]


def test_a_section_is_checked_within_its_paper(command, write):
    write("main.tex", paper("\\input{parts/one}\n\\input{parts/two}\n", "\\newcommand{\\sq}[1]{(#1)^2}"))
    write("parts/one.tex", FALSE)
    two = write("parts/two.tex", "Let $u, v > 0$. Then\n\\[ \\sq{u + v} \\le u^2 + v^2. \\]\n")
    assert places(command("check", two, "--json")) == [("parts/two.tex", 2)]
    assert sorted(places(command("check", ".", "--json"))) == [("parts/one.tex", 3), ("parts/two.tex", 2)]


def test_an_archive_is_checked_from_its_root(command, write):
    with zipfile.ZipFile("paper.zip", "w") as archive:
        archive.writestr("main.tex", paper("\\input{part}\n"))
        archive.writestr("part.tex", FALSE)
    assert places(command("check", "paper.zip", "--json")) == [("paper.zip/part.tex", 3)]


@pytest.mark.parametrize(("only", "status"), [("eq:square", 1), ("a.tex:3-5", 1), ("a.tex:1-1", 0), ("eq:typo", 2)])
def test_only_takes_a_label_or_lines(command, write, only, status):
    assert command("check", write("a.tex", TRUE + FALSE), "--only", only).status == status


def test_a_paper_reads_no_text_outside_its_project(command, write, monkeypatch):
    write("private/notes.tex", "\\[ 271828 \\le 3 \\]\n")
    write("paper/main.tex", TRUE + "\\input{../private/notes}\n")
    monkeypatch.chdir("paper")
    printed = command("check", "main.tex", "--all")
    assert printed.status == 3 and "271828" not in printed.out + printed.err and "--root" in printed.err
    assert command("check", "main.tex", "--root", "..").status == 1


@pytest.mark.parametrize("setting", ['out = "../elsewhere"', 'paths = ["../private"]', 'macros = ["../private/a.tex"]'])
def test_settings_stay_inside_their_project(command, write, monkeypatch, setting):
    write("private/a.tex", FALSE)
    write("paper/pyproject.toml", f"[tool.stabproof]\n{setting}\n")
    monkeypatch.chdir("paper")
    printed = command("report")
    assert printed.status == 2 and "--root" in printed.err and not Path("../elsewhere").exists()


def test_an_empty_report_replaces_no_appendix_and_an_included_one_is_not_checked(command, write):
    write("good.proof", "lemma good\n  show x^2 >= 0\n")
    assert command("report", "good.proof").status == 0
    before = Path("reports/appendix.tex").read_bytes()
    assert command("report", write("empty.proof", "")).status == 3
    assert Path("reports/appendix.tex").read_bytes() == before
    printed = command("check", write("main.tex", paper(TRUE + "\\input{reports/appendix-body}\n")), "--json")
    assert (printed.status, [result["file"] for result in printed.json["results"]]) == (0, ["main.tex"])


def test_no_name_forges_a_line_or_a_command(command, write):
    forged = "\n::error::forged\x1b[2J"
    write("claims.jsonl", json.dumps({"id": forged, "claim": "x >= 0"}))
    for arguments in (["prove", "--batch", "claims.jsonl"], ["check", write(f"a{forged}.tex", FALSE), "--github"]):
        printed = command(*arguments)
        lines = (printed.out + printed.err).splitlines()
        assert printed.status == 1 and "\x1b" not in "".join(lines)
        assert not any(line.lstrip().startswith("::error::") for line in lines)


def test_github_gets_findings_alone_with_paths_from_the_repository(command, write, monkeypatch):
    write(".git/HEAD", "")
    write("paper/a.tex", FALSE + "\\[ f(x) \\le g(x) \\]\n")
    monkeypatch.chdir("paper")
    lines = [line for line in command("check", "a.tex", "--github").out.splitlines() if line.startswith("::")]
    assert len(lines) == 1 and lines[0].startswith("::error file=paper/a.tex,line=3,col=11,")


def test_sarif_has_the_finding_and_its_fix_and_replaces_nothing_else(command, write):
    path = write("a b.tex", FALSE)
    assert command("check", path, "--sarif", "out.sarif").status == 1
    (result,) = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("false-step", "error")
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b.tex"
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "2"}
    assert command("check", path, "--sarif", "out.sarif").status == 1
    assert command("check", path, "--sarif", path).status == 2 and path.read_text() == FALSE


def test_a_main_file_whose_class_is_set_elsewhere_is_checked_whole(command, write):
    write("part.tex", FALSE)
    path = write("main.tex", "\\begin{document}\n\\input{part}\n\\end{document}\n")
    assert places(command("check", path, "--json")) == [("part.tex", 3)]
