import codecs

import pytest

from stabproof.errors import InputError
from stabproof.reading import MAX_BYTES, decode, read_text

TEXT = "lemma a\n  show γ² ≥ 0\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_every_way_of_saving_gives_the_same_text(encoding, end):
    assert decode(TEXT.replace("\n", end).encode(encoding), "a") == TEXT


def test_a_western_windows_file_is_read():
    assert decode("# Topsøe’s bound: R²".encode("cp1252"), "a") == "# Topsøe’s bound: R²"


def test_a_mark_left_by_joining_files_is_dropped():
    assert decode(2 * (codecs.BOM_UTF8 + b"x\n"), "a") == "x\nx\n"


def test_a_formula_that_a_stray_byte_garbles_is_unread_and_the_rest_is_checked(command, write):
    run = command("check", write("a.tex", "\\[ 2 ≤ 1 \\]\n\\[ 1 < 2 \\]\n".encode() + b"% \xf8\n"), "--json")
    assert ([each["verdict"] for each in run.json["results"]], run.status) == (["skipped", "proved"], 3)
    assert "stray byte" in run.json["results"][0]["steps"][0]["reason"]
    run = command("check", write("a.proof", "lemma a\n  show x² ≥ 0\n".encode() + b"# \xf8\n"))
    assert run.err.startswith("a.proof:2:9: error: this symbol is garbled")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["$x≤y$\n", "$x²$ ", "Hölder $x$\n", ""])
def test_a_short_file_is_not_taken_for_another_language(text, encoding):
    assert decode(text.encode(encoding), "a") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"%PDF-1.5 stream \0 data", "not a text file"), (b" " * (MAX_BYTES + 1), "limit of 10 MB")],
    ids=["binary", "large"],
)
def test_what_is_not_a_source_file_is_refused(write, data, cause):
    with pytest.raises(InputError, match=cause):
        read_text(write("a.proof", data))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.proof: no such file"):
        read_text(tmp_path / "absent.proof")
