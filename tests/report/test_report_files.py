"""A report replaces only its own files, and all of them or none."""

import errno
import os
import signal

import pytest

from stabproof.errors import InputError
from stabproof.report.files import install

OLD = {"appendix.tex": b"old main\n", "appendix.html": b"old page\n"}
NEW = {"appendix.tex": b"new main\n", "appendix.html": b"new page\n"}


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_own_files_are_replaced(tmp_path):
    install(tmp_path / "a" / "b", OLD)
    paths = install(tmp_path / "a" / "b", NEW)
    assert [path.read_bytes().splitlines()[0] for path in paths] == [b"new main", b"new page"]


def test_own_files_are_known_after_git_changed_their_line_ends(tmp_path):
    for path in install(tmp_path, OLD):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert install(tmp_path, NEW)[0].read_bytes().startswith(b"new main")


def test_an_unchanged_file_keeps_its_date(tmp_path):
    path = install(tmp_path, OLD)[0]
    os.utime(path, (1, 1))
    install(tmp_path, OLD)
    assert path.stat().st_mtime == 1


@pytest.mark.parametrize("content", [b"", b"my own appendix\n", b"% stabproof report " + b"0" * 32 + b"\n"])
def test_a_file_of_the_users_stops_the_whole_report(tmp_path, content):
    (tmp_path / "appendix.html").write_bytes(content)
    with pytest.raises(InputError, match=r"appendix\.html was not written by"):
        install(tmp_path, NEW)
    assert snapshot(tmp_path) == {"appendix.html": content}


@pytest.mark.parametrize("edit", [lambda text: b"% mine\n" + text, lambda text: text + b"mine\n"])
def test_an_edited_report_is_kept(tmp_path, edit):
    path = install(tmp_path, OLD)[0]
    path.write_bytes(edit(path.read_bytes()))
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="edited"):
        install(tmp_path, NEW)
    assert snapshot(tmp_path) == before


def test_a_link_to_a_file_of_the_users_is_not_followed(tmp_path):
    (tmp_path / "paper.tex").write_bytes(b"my paper")
    (tmp_path / "appendix.tex").symlink_to("paper.tex")
    with pytest.raises(InputError):
        install(tmp_path, NEW)
    assert (tmp_path / "paper.tex").read_bytes() == b"my paper"


def test_an_output_folder_that_is_a_file_is_named(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="out: it is not a folder"):
        install(tmp_path / "out", NEW)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left on device"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_in_the_second_file_keeps_the_previous_report(tmp_path, monkeypatch, fault, raised):
    install(tmp_path, OLD)
    before, written = snapshot(tmp_path), []

    def flush(descriptor):
        written.append(descriptor)
        if len(written) == 2:
            raise fault

    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(raised):
        install(tmp_path, NEW)
    assert snapshot(tmp_path) == before


def test_ctrl_c_between_two_renames_waits_for_the_second(tmp_path, monkeypatch):
    install(tmp_path, OLD)
    rename = os.replace

    def interrupted(source, target):
        rename(source, target)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(os, "replace", interrupted)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            install(tmp_path, NEW)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert sorted(content[:3] for content in snapshot(tmp_path).values()) == [b"new", b"new"]
