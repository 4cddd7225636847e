"""Running TeX on the appendix: in a scratch folder, without shell escape, and with no date or path in the result."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from stabproof.errors import InputError

_INSTALL = (
    "On Debian or Ubuntu, run `apt install texlive-latex-recommended latexmk`; elsewhere install TeX Live, MacTeX or "
    "MiKTeX. The formats tex and html need no TeX"
)
_OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")
_SETTINGS = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1", "openin_any": "p", "openout_any": "p"}
_MOST_PASSES = 5
_SECONDS_A_PASS = 300


def find_tex() -> str:
    program = shutil.which("pdflatex")
    if program is None:
        raise InputError(f"a PDF needs TeX, and `pdflatex` is not on the PATH. {_INSTALL}")
    return os.path.abspath(program)


def compile_pdf(source: str) -> bytes:
    """Run TeX until the cross-references have settled."""
    program = find_tex()
    try:
        with TemporaryDirectory(prefix="stabproof-") as scratch:
            folder = Path(scratch)
            (folder / "appendix.tex").write_bytes(source.encode())
            references = None
            for _ in range(_MOST_PASSES):
                _run(program, folder)
                previous, references = references, (folder / "appendix.aux").read_bytes()
                if references == previous:
                    break
            return (folder / "appendix.pdf").read_bytes()
    except OSError as error:
        raise InputError(f"can't make the PDF: {error.strerror or error}") from error
    except subprocess.TimeoutExpired as error:
        raise InputError(f"TeX did not finish within {_SECONDS_A_PASS} seconds") from error


def _run(program: str, folder: Path) -> None:
    done = subprocess.run(
        [program, *_OPTIONS, "appendix.tex"],
        cwd=folder,
        env=os.environ | _SETTINGS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=_SECONDS_A_PASS,
        check=False,
    )
    if done.returncode:
        output = done.stdout.decode(errors="replace")
        if missing := re.search(r"File `([^']+)' not found", output):
            raise InputError(f"TeX lacks the file {missing[1]}. {_INSTALL}")
        complaint = re.search(r"^! ?(.+)", output, re.MULTILINE)
        raise InputError(f"TeX could not compile the appendix: {complaint[1] if complaint else output[-300:].strip()}")
