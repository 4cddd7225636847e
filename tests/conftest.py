"""Set-up for every test: the suite neither reads nor writes the user's cache, and commands share their workers."""

import gc
import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent


def pytest_addoption(parser):
    parser.addoption("--certificates", metavar="DIR", help="stabproof's cache for this run; by default an empty one")


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # xdist's workers inherit the environment, and so share the cache
        return
    folder = tempfile.TemporaryDirectory(prefix="stabproof-tests-")
    config.add_cleanup(folder.cleanup)
    os.environ["STABPROOF_CACHE_DIR"] = config.getoption("--certificates") or folder.name
    os.environ["STABPROOF_DEBUG"] = "1"  # a prover's crash escapes, and so fails the test
    # Annotations would change what the commands print.
    os.environ.pop("GITHUB_ACTIONS", None)


@pytest.fixture(autouse=True)
def crashes(monkeypatch):
    """The jobs that ended in an exception. Each fails the test, unless the test takes it from this list."""
    from stabproof.workers.pool import Stopped

    found, initialise = [], Stopped.__init__

    def recording(self, reason, *rest, **named):
        if reason.startswith("internal error"):
            found.append(reason)
        initialise(self, reason, *rest, **named)

    monkeypatch.setattr(Stopped, "__init__", recording)
    yield found
    assert found == []


@pytest.fixture(autouse=True, scope="module")
def short_collections():
    """A full collection of all that earlier files left takes seconds, which a prover here would pay from its budget."""
    gc.collect()
    gc.freeze()


def pytest_collection_modifyitems(items):
    """The longest files first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.name not in ("test_derivations.py", "test_verdicts.py", "test_manual.py"))


class Printed(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(scope="session")
def pool():
    from stabproof.workers.pool import Pool

    with Pool(2) as shared:
        yield shared


@pytest.fixture
def write(tmp_path, monkeypatch):
    """`write("a.proof", text)` makes a file in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    return write_file


@pytest.fixture
def command(pool, write, capsys, monkeypatch):
    """`command("prove", "x^2 >= 0")` runs the command line in this process, in the folder of `write`."""
    from stabproof.cli import main

    monkeypatch.setattr(main, "Pool", lambda _: nullcontext(pool))

    def run(*arguments):
        try:
            status = main.main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return Printed(status, *capsys.readouterr())

    return run


@pytest.fixture
def python(write):
    """`python("-m", "stabproof", ...)` starts a real process in the folder of `write`, and ends it with the test."""
    started = []

    def start(*arguments, env=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        environment = {**os.environ, "PYTHONPATH": str(ROOT), **dict(env)}
        started.append(subprocess.Popen([sys.executable, *arguments], env=environment, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def browser():
    """`browser(folder, page)` opens a page in Chromium, and gives the JSON that it puts in `<pre id="seen">`."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium")
    options = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking".split()
    options += "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom".split()
    options += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    def look(folder, page):
        (folder / "observer.html").write_text(page, "utf-8")
        command = [chromium, *options, f"--user-data-dir={folder / 'profile'}", (folder / "observer.html").as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search(r'<pre id="seen">(.*)</pre>', dom)[1]))

    return look
