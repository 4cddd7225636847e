"""Does the reader see what pdflatex prints? Needs pdflatex and pdftotext.

    python tests/benchmarks/typesetting.py [--write] [NAME ...]

The cases are those of tests/documents/tex/printed.toml. `--write` records pdflatex's answers there, for the tests.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "documents" / "tex"))
from printing import CASES, cases, characters, lay_out, page

from stabproof.documents.manuscript import read_manuscript


def typeset(main):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", main.name]
    for _ in range(2):
        done = subprocess.run(command, cwd=main.parent, capture_output=True, text=True, errors="replace", timeout=60)
        if done.returncode:
            sys.exit(f"pdflatex refuses this case:\n{main.read_text()}\n{done.stdout[-600:]}")
        if not re.search("Rerun|undefined references", done.stdout):
            break
    return characters(subprocess.check_output(["pdftotext", "-raw", main.with_suffix(".pdf"), "-"], text=True))


def record(name, printed):
    heading = rf"^\[{re.escape(name)}\]\n(prints = .*\n)?"
    CASES.write_text(re.sub(heading, f"[{name}]\nprints = '{printed}'\n", CASES.read_text(), flags=re.MULTILINE))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    totals = Counter()
    for name, case in cases().items():
        if options.names and name not in options.names:
            continue
        with tempfile.TemporaryDirectory() as folder:
            path = lay_out(case, Path(folder))
            read, printed = page(read_manuscript(path)), typeset(path)
        if options.write:
            record(name, printed)
        outcome = "right" if read == printed else "unread" if "?" in read else "different"
        totals[outcome] += 1
        if outcome != "right":
            print(f"{outcome} {name}: pdflatex prints {printed}, and the reader sees {read}", flush=True)
    print(dict(totals))
    return totals["different"] > 0


if __name__ == "__main__":
    sys.exit(main())
