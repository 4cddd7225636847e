"""How the time of checking a document grows with it. Needs Linux or macOS.

    python tests/benchmarks/scaling.py speed     300 steps: cold, and again after one edit
    python tests/benchmarks/scaling.py growth    reading alone, at the usual size and at ten times that

The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))
# Twelve steps: ten are true, one is false, and one is beyond any prover.
SECTION = r"""\section{Part @}
\begin{lemma} Let $0 < \eta \le 1/L$, $L \ge @$, $u, v \in \R^d$ and $T \in \N$ with $T \ge 1$. \end{lemma}
\begin{proof} We have \begin{align*}
  \|u - @\eta v\|^2 &= \|u\|^2 - 2 \cdot @\eta \langle u, v \rangle + @^2\eta^2 \|v\|^2 \\
    &\le \|u\|^2 + 2 \cdot @\eta \|u\| \|v\| + @^2\eta^2 \|v\|^2 \le 2\|u\|^2 + 2 \cdot @^2\eta^2 \|v\|^2, \\
  @ \log(1 + \eta L) &\le @ \eta L \le @, \\
  \sum_{t=1}^T (r_t^2 - r_{t+1}^2 + @) &= r_1^2 - r_{T+1}^2 + @T \le r_1^2 + @T, \\
  \int_0^1 @ L s \,ds &= \frac{@L}{2} \le \frac{@L}{3}, \\
  \E[(X + @Y)^2] &\le 2\E[X^2] + 2 \cdot @^2 \E[Y^2], \\
  (1 - \eta L)^T &\le @ e^{-\eta L T}, \\
  \E\Big[\sup_{w \in W} \sum_{i=1}^n \sigma_i \phi(w z_i)\Big]
    &\le @ \E\Big[\sup_{w \in W} \sum_{i=1}^n \sigma_i w z_i\Big].
\end{align*} \end{proof}
"""


def document(sections):
    return "".join(SECTION.replace("@", str(number + 2)) for number in range(sections))


def cpu():
    return sum(os.times()[:4])


def check(arguments, cache):
    """The steps of one run, its wall time and its CPU time."""
    environment = {**os.environ, "STABPROOF_CACHE_DIR": str(cache), "PYTHONPATH": str(ROOT)}
    wall, used = time.perf_counter(), cpu()
    command = [sys.executable, "-m", "stabproof", "check", "--json", *map(str, arguments)]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"status {done.returncode} from {' '.join(command)}")
    steps = [
        step | {"file": result["file"]} for result in json.loads(done.stdout)["results"] for step in result["steps"]
    ]
    return steps, time.perf_counter() - wall, cpu() - used


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def speed(options, folder):
    paper, text = folder / "paper.tex", document(25)
    times = []
    for name, content in (("cold", text), ("after one edit", text.replace(r"\frac{9L}{3}", r"\frac{9L}{1}"))):
        paper.write_text(content)
        steps, wall, seconds = check([paper, "--jobs", options.jobs], folder)
        row(name, f"{wall:.1f} s", f"{seconds:.1f} CPU s", dict(Counter(step["verdict"] for step in steps)))
        times.append(wall)
    return times[0] < 120 and times[1] <= times[0] / 5


def growth(options, folder):
    from stabproof.checking.papers.posing import Posed
    from stabproof.documents.manuscript import read_manuscript
    from stabproof.documents.model.building import model_of
    from stabproof.documents.notation import Notation

    def named(number):
        return "\\m" + "".join(chr(97 + int(digit)) for digit in str(number))

    def read(text):
        (folder / "paper.tex").write_text(text)
        paper = model_of(read_manuscript(folder / "paper.tex"))
        notation = Notation(paper)
        for posed in (Posed(step, notation) for step in paper.relations):
            posed.obligation(posed.supports, 1)

    kinds = {
        "300 steps in sections": lambda size: document(25 * size),
        "100 displays in one proof": lambda size: "".join(rf"So \[ x + {n} \le y \]" for n in range(100 * size)),
        "100 rows in one display": lambda size: rf"\[ x {''.join(f'< {n} x' for n in range(100 * size))} \]",
        "1,000 macros": lambda size: "".join(rf"\def{named(n)}{{x_{n}}} ${named(n)}$. " for n in range(1000 * size)),
    }
    row("usual size", "CPU s", "at ten times", "MB", "at ten times")
    met = True
    for name, make in kinds.items():
        seconds, megabytes = [], []
        for size in (1, 10):
            started = time.process_time()
            read(make(size))
            seconds.append(time.process_time() - started)
            tracemalloc.start()
            kept = model_of(read_manuscript(folder / "paper.tex"))
            megabytes.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
            del kept
        row(name, *(f"{figure:.1f}" for figure in (*seconds, *megabytes)))
        met = met and seconds[1] < 20 * seconds[0]
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("speed", "growth"))
    parser.add_argument("--jobs", type=int, default=2)
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not {"speed": speed, "growth": growth}[chosen.what](chosen, Path(scratch)))
