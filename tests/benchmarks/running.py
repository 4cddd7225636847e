"""Time and memory of whole runs, against `python -c "import sympy"` on the same machine. Needs Linux or macOS.

    python tests/benchmarks/running.py [start] [core] [bundled] [scale] [jobs]
    python tests/benchmarks/running.py paper FILE.tex [MACROS ...]

With no argument, all but `paper` are measured. Short runs are repeated, and give their median. CPU time includes the
workers', and memory is that of the largest process.
The exit status is 1 if a target is missed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CORE = """kl_nonnegative kl_chain_rule gaussian_kl pinsker topsoe_series topsoe_bound radial_integral radial_bound
printed_closed_form_bound lmc_gap equation_3_as_printed topsoe_as_printed""".split()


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


def core(folder):
    """A copy of the derivations that holds only the ten core results, the two errata, and what they cite."""
    sys.path.insert(0, str(ROOT))
    from stabproof.checking.proofs.imports import Loader

    copy, loader = shutil.copytree(ROOT / "derivations", folder / "derivations"), Loader()
    files = {path: loader.load(path, copy) for path in sorted(copy.rglob("*.proof"))}
    blocks = {block.name: block for file in files.values() for block in file.blocks}
    kept = [blocks[name] for name in CORE]
    for block in kept:
        kept += [cited for cited in block.cited if cited not in kept]
    for path, file in files.items():
        lines = path.read_text("utf-8").split("\n")
        for entry, following in zip_longest(file.entries, file.entries[1:]):
            if entry in file.blocks and entry not in kept:
                span = slice(entry.place.line - 1, following and following.place.line - 1)
                lines[span] = [line if line.startswith("import") else "" for line in lines[span]]
        path.write_text("\n".join(lines), "utf-8")
    sympy = median(sympy_import(folder) for _ in range(5))
    name = f"the core results and errata ({len(kept)} with what they cite), empty cache"
    return row(name, stabproof(folder, "check", copy), "`import sympy`", sympy, 25)


def bundled(folder):
    sympy = median(sympy_import(folder) for _ in range(5))
    copy = shutil.copytree(ROOT / "derivations", folder / "derivations")
    cold, warm = stabproof(folder, "check", copy), stabproof(folder, "check", copy)
    report = stabproof(folder / "report", "report", "--out", folder / "report")
    with max(copy.rglob("*.proof"), key=lambda path: path.stat().st_size).open("a") as file:
        file.write("\nlemma one_edit\n  given x >= 0\n  show x/(1 + x) <= log(1 + x)\n")
    edited = stabproof(folder, "check", copy)
    return all(
        [
            row("the bundled derivations, empty cache", cold, "`import sympy`", sympy, 75),
            row("the same, unchanged", warm, "the cold run", cold, 0.5),
            row("the same, after one edit", edited, "the cold run", cold, 0.5),
            row("`report` on them, empty cache", report, "`import sympy`", sympy, None),
        ]
    )


def paper(folder, path, *macros):
    source = Path(path).resolve()
    copy = shutil.copytree(source.parent, folder / "paper") / source.name
    arguments = "check", copy, *(word for each in macros for word in ("--macros", each))
    cold = stabproof(folder, *arguments, statuses=(0, 1, 3))
    # A new display in the middle, so that every later one moves.
    text = copy.read_bytes()
    middle = text.index(b"\n\n", len(text) // 2)
    copy.write_bytes(text[:middle] + b"\n\n\\[ (q + 1)^2 \\le 2q^2 + 2 \\]" + text[middle:])
    row(f"{source.name}, empty cache", cold, "itself", cold, None)
    return row("the same, after one edit", stabproof(folder, *arguments, statuses=(0, 1, 3)), "the cold run", cold, 0.2)


def scale(folder):
    def one_chain(count):
        lines = "".join(f"      <= {n + 1}*x + log(1 + x)\n" for n in range(count))
        return f"lemma chain\n  given x >= 0\n  show 0 <= {count}*x + log(1 + x)\n  proof\n    0\n{lines}"

    def many_lemmas(count):
        return "".join(f"lemma l{n}\n  given x > 0\n  show 2*{n} <= x + {n}^2/x\n" for n in range(count))

    def one_sum(count):
        terms = [f"{n + 1}*x{n}^2" for n in range(count)]
        return f"lemma long\n  show {' + '.join(terms)} >= {' + '.join(terms[::2])}\n"

    def displays(count):
        return "".join(f"Hence \\[ (x + {n})^2 \\le 2x^2 + {2 * n * n}. \\]\n\n" for n in range(count))

    def macros(count):
        names = ["\\m" + "".join("abcdefghij"[int(digit)] for digit in str(n)) for n in range(count)]
        defined = "".join(f"\\newcommand{{{name}}}[1]{{(#1 + {n})^2}}\n" for n, name in enumerate(names))
        return defined + "".join(f"Hence \\[ {name}{{x}} \\ge 0. \\]\n\n" for name in names[::100])

    met = []
    for name, text, usual, suffix in (
        ("steps in one chain", one_chain, 200, "proof"),
        ("lemmas", many_lemmas, 200, "proof"),
        ("terms in a sum", one_sum, 50, "proof"),
        ("displays", displays, 100, "tex"),
        ("macros", macros, 500, "tex"),
    ):
        costs, path = [], folder / f"scale.{suffix}"
        for count in (usual, 10 * usual):
            path.write_text(text(count))
            costs.append(stabproof(folder, "check", path, "--no-cache"))
        met.append(row(f"{10 * usual:,} {name}", costs[1], str(usual), costs[0], 12))
    return all(met)


def jobs(folder):
    claims = Path(__file__).parent / "data" / "claims.jsonl"
    arguments = ("prove", "--batch", claims, "--no-cache", "--timeout", 5, "--jobs")
    one, two = (stabproof(folder, *arguments, count, statuses=(0, 1, 3)) for count in (1, 2))
    count = len(claims.read_text().splitlines())
    return row(f"{count} claims with `--jobs 2`", two, "`--jobs 1`", one, 1 / 1.6)


def main(names):
    measures = {measure.__name__: measure for measure in (start, core, bundled, scale, jobs)}
    if names[:1] == ["paper"] and names[1:]:
        files = names[1:]
        names, measures = ["paper"], {"paper": lambda folder: paper(folder, *files)}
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
