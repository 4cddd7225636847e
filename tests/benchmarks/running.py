"""Time and memory of whole runs, against `python -c "import sympy"` on the same machine. Needs Linux or macOS.

    python tests/benchmarks/running.py [start] [bundled] [steps] [jobs]

With no argument, all are measured. Each figure is a median. CPU time includes the workers', and memory is that of the
largest process. The exit status is 1 if a target is missed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def cost_of(arguments, cache, statuses=(0,)):
    environment = {**os.environ, "STABPROOF_CACHE_DIR": str(cache), "PYTHONPATH": str(ROOT)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode, as SymPy does
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        print(f"warning: status {process.returncode} from {' '.join(map(str, arguments))}", file=sys.stderr)
    megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def stabproof(folder, *arguments, statuses=(0,)):
    return cost_of(["-m", "stabproof", *arguments], folder / "cache", statuses)


def sympy_import(folder):
    return cost_of(["-c", "import sympy"], folder)


def row(name, cost, against, base, most):
    ratio = cost.wall / base.wall
    figures = f"{cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f}"
    print(f"| {name} | {figures} | {ratio:.2f} × {against} | {f'{most:.3g}' if most else ''} |", flush=True)
    return cost.megabytes < 500 and (most is None or ratio <= most)


def start(folder):
    pairs = [(stabproof(folder, "prove", "x^2 >= 0", "--no-cache"), sympy_import(folder)) for _ in range(11)]
    ours, sympy = map(median, zip(*pairs, strict=True))
    row("`import sympy`", sympy, "itself", sympy, None)
    return row('`prove "x^2 >= 0"`', ours, "`import sympy`", sympy, 1)


def bundled(folder):
    sympy = median(sympy_import(folder) for _ in range(5))
    copy = shutil.copytree(ROOT / "derivations", folder / "derivations")
    cold, warm = stabproof(folder, "check", copy), stabproof(folder, "check", copy)
    with max(copy.rglob("*.proof"), key=lambda path: path.stat().st_size).open("a") as file:
        file.write("\nlemma one_edit\n  given x >= 0\n  show x/(1 + x) <= log(1 + x)\n")
    edited = stabproof(folder, "check", copy)
    return all(
        [
            row("the bundled derivations, empty cache", cold, "`import sympy`", sympy, 75),
            row("the same, unchanged", warm, "the cold run", cold, 0.5),
            row("the same, after one edit", edited, "the cold run", cold, 0.5),
        ]
    )


def steps(folder):
    def one_chain(count):
        lines = "".join(f"      <= {n + 1}*x + log(1 + x)\n" for n in range(count))
        return f"lemma chain\n  given x >= 0\n  show 0 <= {count}*x + log(1 + x)\n  proof\n    0\n{lines}"

    def many_lemmas(count):
        return "".join(f"lemma l{n}\n  given x > 0\n  show 2*{n} <= x + {n}^2/x\n" for n in range(count))

    met = []
    for name, text in (("steps in one chain", one_chain), ("lemmas", many_lemmas)):
        costs = {}
        for count in (200, 2000):
            (folder / "steps.proof").write_text(text(count))
            costs[count] = stabproof(folder, "check", folder / "steps.proof", "--no-cache")
        met.append(row(f"2,000 {name}", costs[2000], "200", costs[200], 12))
    return all(met)


def jobs(folder):
    claims = next(ROOT.glob("tests/**/claims.jsonl"))
    arguments = ("prove", "--batch", claims, "--no-cache", "--timeout", 5, "--jobs")
    one, two = (stabproof(folder, *arguments, count, statuses=(0, 1, 3)) for count in (1, 2))
    count = len(claims.read_text().splitlines())
    return row(f"{count} claims with `--jobs 2`", two, "`--jobs 1`", one, 1 / 1.6)


def main(names):
    measures = {measure.__name__: measure for measure in (start, bundled, steps, jobs)}
    if not set(names) <= set(measures):
        sys.exit(__doc__)
    print("| run | wall (s) | CPU (s) | memory (MB) | wall time is | target: at most |\n|---|--:|--:|--:|---|--:|")
    met = []
    for name in names or measures:
        with tempfile.TemporaryDirectory() as folder:
            met.append(measures[name](Path(folder)))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
