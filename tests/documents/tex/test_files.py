"""Which files a document reads, and which it may not."""

import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.roots import roots_of
from stabproof.documents.sources import Sources, archives
from stabproof.errors import InputError


def whole(body, preamble="", kind="article"):
    return f"\\documentclass{{{kind}}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def zipped(files, name="paper.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for inner, text in files.items():
            archive.writestr(inner, text)
    return Path(name)


def test_a_style_gives_its_definitions_and_nothing_else(write, shown):
    write("venue.cls", r"\def\loops{\loops}\loops Junk $ \def\c{2}\renewcommand\section{\@startsection{section}}")
    manuscript = read_manuscript(write("main.tex", whole(r"\section{A} $\c$", kind="venue")))
    assert (shown(manuscript), manuscript.problems) == (r"\section{A}$2$", [])


def test_numbers_after_a_missing_include_are_not_known(write):
    equation = r"\begin{equation} x \label{%s} \end{equation}"
    manuscript = read_manuscript(write("main.tex", whole(equation % "a" + r"\input{gone}" + equation % "b")))
    assert {key: label.number for key, label in manuscript.labels.items()} == {"a": "1", "b": ""}


def test_numbered_cases_are_read_and_later_numbers_are_not_guessed(write, shown):
    body = r"\begin{numcases}{a=}b\end{numcases}\begin{equation}c\label{c}\end{equation}"
    manuscript = read_manuscript(write("main.tex", whole(body, r"\usepackage{cases}")))
    assert r"a=\begin{cases}b\end{cases}" in shown(manuscript)
    assert manuscript.labels["c"].number == ""


@pytest.mark.parametrize(
    ("text", "said"),
    [(r"\input{gone}", "not found"), (r"\input{main}", "itself"), (r"\includeonly{a}\include{b}", "includeonly")],
)
def test_an_include_that_is_not_read_is_reported(text, said, write, shown):
    manuscript = read_manuscript(write("main.tex", text + " $1$"))
    assert [(said in problem.message, problem.kind) for problem in manuscript.problems] == [(True, "include")]
    assert shown(manuscript) == "$1$"


def test_an_included_report_is_not_the_papers_text(write, printed):
    write("appendix-body.tex", f"\\[ 2 < 1 \\]\n% stabproof report {'0' * 32}\n")
    assert printed(r"$1$ \input{appendix-body} $2$") == "$1$$2$"


def test_a_file_given_for_its_macros_too_is_read_once(write, shown):
    path = write("main.tex", r"\newcommand\c{2} $\c$")
    assert shown(read_manuscript(path, [path])) == "$2$"


def test_a_main_file_given_for_its_macros_lends_its_preamble(write, shown):
    main = write("main.tex", whole(r"\def\c{3} $0$ \input{part}", r"\def\c{2}"))
    manuscript = read_manuscript(write("part.tex", r"$\c$"), [main])
    assert (shown(manuscript), manuscript.printed) == ("$2$", [Path("part.tex")])


def test_a_subfile_alone_has_the_preamble_of_its_main_file(write, shown):
    write("main.tex", whole("$0$", r"\def\c{2}"))
    part = write("a/part.tex", whole(r"$\c$").replace("{article}", "[../main]{subfiles}"))
    assert shown(read_manuscript(part)) == "$2$"


@pytest.fixture
def outside(write, monkeypatch):
    """A project, with private files beside it."""
    write(
        "notes.tex", "\\def\\c{2} \\section{secret} \\emph{secret} \\label{secret} $1<0$ % stabproof: secret\n\\iffalse"
    )
    write("key.txt", r"\def\c{secret}")
    write("paper/.git/HEAD", "")
    monkeypatch.chdir("paper")


@pytest.mark.parametrize("trap", ["", r"\def\emph#1{\gdef\c{#1}}", r"\def\emph{\gdef\c}", r"\let\emph\title"])
def test_a_file_outside_the_project_gives_only_macros(trap, outside, write, shown):
    manuscript = read_manuscript(write("main.tex", trap + r"\input{../notes} $\c$"))
    assert (shown(manuscript), manuscript.labels, manuscript.title) == ("$2$", {}, [])
    assert [("--root" in problem.message, problem.place.file) for problem in manuscript.problems] == [
        (True, "main.tex")
    ]


@pytest.mark.parametrize("name", ["../key.txt", "link.tex"])
def test_other_files_outside_the_project_are_not_read(name, outside, write, shown):
    Path("link.tex").symlink_to("../key.txt")
    manuscript = read_manuscript(write("main.tex", rf"\input{{{name}}} $\c$"))
    assert shown(manuscript) == r"$\c$"
    assert "--root" in manuscript.problems[0].message


def test_a_wider_root_lets_the_file_in(outside, write, shown):
    assert "$1<0$" in shown(read_manuscript(write("main.tex", r"\input{../notes}"), sources=Sources(Path(".."))))


def test_a_buffer_stands_for_its_file(write, shown):
    write("part.tex", "$1$")
    buffers = {Path("part.tex"): "$2$", Path("new.tex"): "$3$"}
    manuscript = read_manuscript(write("main.tex", r"\input{part} \input{new}"), sources=Sources(buffers=buffers))
    assert shown(manuscript) == "$2$$3$"


def test_an_archive_is_read_from_its_main_file_and_nothing_beside_it(write, shown):
    write("beside.tex", r"\def\c{9}")
    files = {"p/ms.tex": whole(r"\input{a} \input{../../beside} $\c$"), "p/a.tex": r"\def\c{2}"}
    manuscript = read_manuscript(zipped(files | {"p/figure.tex": whole("", kind="standalone")}))
    assert (shown(manuscript), manuscript.path) == ("$2$", Path("paper.zip/p/ms.tex"))
    assert "outside the archive" in manuscript.problems[0].message


def test_several_main_files_are_named_and_one_can_be_chosen(write, shown):
    archive = zipped({"a.tex": whole("$1$"), "b.tex": whole("$2$")})
    with pytest.raises(InputError, match=r"a\.tex, b\.tex"):
        read_manuscript(archive)
    assert shown(read_manuscript(archive / "b.tex")) == "$2$"


@pytest.mark.parametrize(
    ("files", "said"),
    [({"../a.tex": ""}, "leaves it"), (dict.fromkeys("abcd", ""), "files"), ({"a.tex": "x" * 2000}, "200 MB")],
)
def test_an_archive_past_a_limit_is_refused(files, said, write, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILES", 3)
    monkeypatch.setattr(archives, "MAX_UNPACKED", 1000)
    with pytest.raises(InputError, match=said):
        read_manuscript(zipped(files))


def test_a_tar_is_read_unless_it_holds_a_link(write, shown):
    def packed(kind):
        with tarfile.open("paper.tar.gz", "w:gz") as tar:
            member = tarfile.TarInfo("main.tex")
            member.type, member.size = kind, 3 * (kind == tarfile.REGTYPE)
            tar.addfile(member, io.BytesIO(b"$1$"))
        return Path("paper.tar.gz")

    assert shown(read_manuscript(packed(tarfile.REGTYPE))) == "$1$"
    with pytest.raises(InputError, match="link"):
        read_manuscript(packed(tarfile.SYMTYPE))


def test_the_roots_of_a_section_are_the_main_files_that_read_it(write):
    main, slides = write("main.tex", whole(r"\input{parts/all}")), write("talk.tex", whole(r"\input{parts/one}"))
    write("old.tex", whole(r"%\input{parts/one}"))
    write("parts/all.tex", r"\input{parts/one}")
    assert roots_of(write("parts/one.tex", "$1$")) == [main, slides]
    assert roots_of(main) == [main]
    assert roots_of(write("parts/spare.tex", "$1$")) == []


def test_a_root_is_found_though_a_macro_spells_the_name(write):
    main = write("main.tex", whole(r"\def\chap#1{\input{ch#1}}\chap{1}"))
    assert roots_of(write("ch1.tex", "$1$")) == [main]
