"""The examples of the README and of docs/ run as printed, each page in its own folder and from the top.

| block | what the test does |
|---|---|
| `proof a.proof`, `latex a.tex`, any language with a file name | writes that file |
| `proof` | checks it, and expects status 0 |
| `console` | runs each `$ stabproof` line; the lines below must appear in order, and `...` matches anything |
| `pycon`, `python` | runs it, as a doctest or as a script |
| `proof fragment`, any other | nothing |
"""

import doctest
import re
import shlex
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)(`{3,})(\w*) *(\S*)\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)


def run_console(text, command):
    for example in re.split(r"^\$ ", re.sub(r" \\\n", " ", text), flags=re.MULTILINE)[1:]:
        line, *expected = example.splitlines()
        program, *arguments = shlex.split(line, comments=True)
        if program != "stabproof":
            continue
        printed = command(*arguments)
        output = rest = printed.err + printed.out
        assert printed.status != 2 or "error" in "".join(expected), f"{line}\n{output}"
        for piece in (piece.strip() for row in expected for piece in row.split("...")):
            assert piece in rest, f"`{line}` did not print `{piece}` in its place:\n{output}"
            rest = rest[rest.index(piece) + len(piece) :]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_as_printed(page, command, write):
    names = {}
    for _, _, language, file, indented in FENCE.findall(page.read_text("utf-8")):
        text = textwrap.dedent(indented)
        if "." in file:
            write(file, text.encode())
        elif (language, file) == ("proof", ""):
            printed = command("check", write("example.proof", text.encode()))
            assert printed.status == 0, text + printed.err + printed.out
        elif language == "console":
            run_console(text, command)
        elif language == "python":
            exec(text, names)
        elif language == "pycon":
            example, failures = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0), []
            doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, out=failures.append, clear_globs=False)
            assert not failures, "".join(failures)
            names = example.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
