"""Mutate the bundled derivations: python -m tests.soundness.derivation_mutants LOG [FILE ...] [--share S]

A mutant has one change in one lemma or theorem. One that is still proved must still be true, so mpmath tests its
statement and each changed step. Few random points meet a hypothesis about functions, so each is printed, to be read.
"""

import argparse
import re
import sys
from collections import Counter
from itertools import takewhile
from pathlib import Path
from random import Random

from stabproof.checking.proofs.obligations import Exact, built_in_axiom
from stabproof.errors import InputError
from stabproof.kernel.verdicts import Verdict
from stabproof.syntax.files import parse_file
from stabproof.terms.sorts import SortError
from tests.soundness import batches
from tests.soundness.oracle import objection
from tests.soundness.rechecking import Original, bundled_results

_FLIPS = {"<=": (">=", "<"), ">=": ("<=", ">"), "<": (">", "<="), ">": ("<", ">="), "=": ("<",), "!=": ("=",)}
_RELATION = r"(?<= )(?:[<>!]?=|[<>])(?= )"
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*\))*\))+"
_NOT_MATHEMATICS = r"\s*(#|source |constant |improved |lemma |theorem )"


def _indent(line):
    return len(line) - len(line.lstrip())


def changes(lines, number):
    """For one line: each kind of change, and the lines that then stand in place of it and of those under it."""
    line = lines[number].partition("#")[0].rstrip()
    under = list(takewhile(lambda each: _indent(each) > _indent(line), lines[number + 1 :]))

    def put(match, text):
        return [line[: match.start()] + text + line[match.end() :], *under]

    for match in re.finditer(_RELATION, line) if not re.match(r"\s*let ", line) else ():
        yield from (("flip", len(under), put(match, other)) for other in _FLIPS[match[0]])
    for match in re.finditer(r"(?<![\w.])\d+(?:\.(\d+))?(?![\w.])|(?<=\.\.)\d+|(?<![\w.])\d+(?=\.\.)", line):
        step = f"10^(-{len(match[1])})" if match[1] else "1"
        yield from (("nudge", len(under), put(match, f"({match[0]} {sign} {step})")) for sign in "+-")
    for opening in re.finditer(r"(?<=[\w'])\(", line):
        match = re.compile(f"({_ARGUMENT}), ({_ARGUMENT})(?=[,)])").match(line, opening.end())
        if match and match[1] != match[2]:
            yield "swap", len(under), put(match, f"{match[2]}, {match[1]}")
    if re.match(r"\s*(have |obtain |case |[<>]=? |= )", line):
        yield "drop", len(under), [""] * (1 + len(under))  # blank lines keep the numbers of the others


def mutants(block, lines):
    """By name: the kind of change, and the file up to the end of the changed result."""
    first, found = block.place.line, {}
    stop = first + len(list(takewhile(lambda line: not line[:1].strip(), lines[first:])))
    for number in range(first, stop):
        if lines[number].strip() and not re.match(_NOT_MATHEMATICS, lines[number]):
            for kind, count, new in changes(lines[:stop], number):
                shown = " ".join((new[0] or lines[number]).split())
                text = "\n".join([*lines[:number], *new, *lines[number + 1 + count : stop]])
                found[f"{block.name}+{number + 1 - first} {kind}: {shown}"] = kind, text
    return found


def examined(original, block, file, text, seconds):
    imports = iter(file.imports)
    try:
        mutant = parse_file(text, file.file, lambda *_: next(imports), built_in_axiom).blocks[-1]
    except InputError:
        return {"verdict": "refused"}
    found = original.recheck(mutant, seconds)
    record = {"verdict": found.verdict, "statement": mutant.claim != block.claim}
    if found.verdict == Verdict.PROVED:
        claims = [claim for claim in (mutant.claim, *found.changed) if not isinstance(claim, Exact)]
        opinions = [_opinion(claim) for claim in claims[not record["statement"] :]]
        record |= {"fault": "".join(fault for fault, _ in opinions), "points": [points for _, points in opinions]}
    return record


def _opinion(claim):
    try:
        return objection(claim, Verdict.PROVED, count=6, work=3_000)
    except SortError:  # no value of that sort can be drawn
        return "", 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("files", nargs="*", help="names of bundled files, without .proof; by default all")
    parser.add_argument("--share", type=float, default=0.1, help="take this share of the mutants, by a fixed seed")
    parser.add_argument("--seconds", type=float, default=0.5, help="the least budget of a step")
    options = parser.parse_args()
    counts, total, faults = Counter(), 0, 0
    for block, path, file in bundled_results():
        if options.files and path.stem not in options.files:
            continue
        every = mutants(block, path.read_text().splitlines())
        chosen, total = [name for name in every if Random(name).random() < options.share], total + len(every)
        original = Original(block) if set(chosen) - set(batches.read_log(options.log)) else None

        def examine(name, original=original, block=block, file=file, every=every):
            return examined(original, block, file, every[name][1], options.seconds)

        records = batches.run(chosen, examine, options.log, 30)
        for name in chosen:
            record = records[name]
            counts[every[name][0], record.get("verdict", "stopped")] += 1
            faults += bool(record.get("fault"))
            if record.get("verdict") == Verdict.PROVED:
                print(
                    f"{'statement' if record['statement'] else 'proof'} of {name}  {record['points']} {record['fault']}"
                )
    columns = ("refused", "refuted", "undefined", "vacuous", "unknown", "stopped", "proved")
    print(f"{counts.total()} of {total} mutants; mpmath objects to {faults}\n| change | {' | '.join(columns)} |")
    for kind in ("flip", "nudge", "swap", "drop"):
        print(f"| {kind} | {' | '.join(str(counts[kind, column]) for column in columns)} |")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
