"""Labelled claims put to stabproof, and beside it to SymPy, z3 and cvc5, with 5 CPU seconds each.

With no file, the claims and the traps of `data/`. The peers need `pip install -e ".[benchmark]"`, and get no traps.
Each witness is checked on mpmath, from the text that the product printed. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from stabproof.provers.numerics.analysis import Inconclusive, NoValue
from stabproof.provers.numerics.reference import Reference
from stabproof.syntax.claims import parse_claim, parse_term
from stabproof.terms.build import eq, ite, vector
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import SPACE, VEC, points
from stabproof.terms.tree import lam, make, var

DATA = Path(__file__).resolve().parent / "data"
SECONDS = 5
PRODUCT = "stabproof"
LABELS = {"true": "proved", "false": "refuted"}


@dataclass
class Row:
    id: str
    family: str
    claim: Claim
    label: str
    answers: dict = field(default_factory=dict)  # for each prover, its verdict and CPU time
    valid: bool = False  # whether mpmath confirms the product's witness

    def right(self, prover=PRODUCT):
        verdict = self.answers[prover][0]
        # A claim can be false at one point and undefined at another.
        return verdict == self.label or (prover == PRODUCT and self.valid and self.label in ("refuted", "undefined"))

    def wrong(self, prover=PRODUCT):
        return self.answers[prover][0] not in (None, "unknown") and not self.right(prover)


def witness_of(claim, printed):
    values, spaces, dimension = {}, {}, 1
    for x in claim.variables:
        if not isinstance(text := printed[x.data], list):
            values[x] = parse_term(text)
        elif x.sort == VEC:
            values[x], dimension = vector(list(map(parse_term, text))), len(text)
        else:
            spaces[SPACE] = points([1] * len(text))
            point, mass = var("point", spaces[SPACE]), parse_term(text[0])
            for number, each in enumerate(text):
                mass = ite(eq(make("index", point), number), parse_term(each), mass)
            values[x] = lam(point, mass)
    return Witness(values, spaces, dimension)


def confirms(claim, verdict, witness):
    """Whether the hypotheses hold and the claim fails as the verdict says. More digits are tried on a tie."""

    def truth(formula):
        try:
            return reference.value(witness.at(formula))
        except NoValue:
            return None

    for digits in (60, 300):
        reference = Reference(digits, witness.dimension)
        try:
            if all(map(truth, claim.hypotheses)):
                if truth(claim.conclusion) is (False if verdict == "refuted" else None):
                    return True
        except Inconclusive:
            break
    return False


def decided(file, jobs):
    command = ["prove", "--batch", file, "--json", "--no-cache", "--timeout", SECONDS, "--jobs", jobs]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    run = subprocess.run(
        [sys.executable, "-m", "stabproof", *map(str, command)], stdout=subprocess.PIPE, text=True, env=environment
    )
    answers = {answer["id"]: answer for answer in map(json.loads, run.stdout.splitlines())}
    for record in map(json.loads, file.read_text("utf-8").splitlines()):
        answer, claim = answers[record["id"]], parse_claim(record["claim"], record["given"])
        row = Row(record["id"], record["family"], claim, LABELS.get(record["truth"], record["truth"]))
        row.answers[PRODUCT] = answer["verdict"], answer.get("seconds")
        if answer["verdict"] in ("refuted", "undefined"):
            row.valid = confirms(claim, answer["verdict"], witness_of(claim, answer["witness"]))
        yield row


def ask_peers(rows):
    import peers

    peers.warm_up(parse_claim("log(1 + x) <= 2*x + 1", ["x >= 0"]))
    for row in rows:
        row.answers |= {peer: peers.ask(peer, row.claim, SECONDS) for peer in peers.PEERS}
    return peers.VERSIONS


def milliseconds(rows, prover):
    return 1000 * statistics.median([row.answers[prover][1] for row in rows] or [float("nan")])


def line(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def print_families(claims, versions):
    provers = [PRODUCT, *versions]
    line("family", "claims", PRODUCT, *(f"{peer} {version}" for peer, version in versions.items()))
    print("|---|--:|" + "--:|" * len(provers))
    for family in (*sorted({row.family for row in claims}), "all"):
        rows = [row for row in claims if family in (row.family, "all")]
        line(family, len(rows), *(sum(row.right(prover) for row in rows) for prover in provers))
    line("wrong verdicts", "", *(sum(row.wrong(prover) for row in claims) for prover in provers))
    medians = (milliseconds([row for row in claims if row.right(prover)], prover) for prover in provers)
    line("median CPU time when right (ms)", "", *(f"{median:.0f}" for median in medians))
    print()


def targets(claims, traps, versions):
    """For each measure: its name, its value, its target, and whether that is met."""

    def share(name, flags, least):
        part = sum(flags) / len(flags)
        return name, f"{sum(flags)} of {len(flags)}, {part:.1%}", f"at least {least:.0%}", part >= least

    wrong = sum(row.wrong() for row in claims + traps)
    yield "wrong verdicts", wrong, 0, not wrong
    if traps:
        yield share("traps decided", [row.right() for row in traps], 0.8)
    if not claims:
        return
    yield share("claims decided rightly", [row.right() for row in claims], 0.92)
    families = {
        family: [row.right() for row in claims if row.family == family] for family in {r.family for r in claims}
    }
    weakest = min(sorted(families), key=lambda family: statistics.mean(families[family]))
    yield share(f"in the weakest family, {weakest}", families[weakest], 0.8)
    if false := [row.valid for row in claims if row.label == "refuted"]:
        yield share("false claims refuted with a valid witness", false, 0.97)
    median = milliseconds([row for row in claims if row.right()], PRODUCT)
    yield "median CPU time of a decided claim", f"{median:.0f} ms", "at most 50 ms", median <= 50
    if versions:
        shared = [row for row in claims if row.right() and row.right("SymPy")]
        ours, theirs = milliseconds(shared, PRODUCT), milliseconds(shared, "SymPy")
        name = f"the same, on the {len(shared)} that SymPy decides too"
        yield name, f"{ours:.0f} ms", f"at most SymPy's {theirs:.0f} ms", ours <= theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[DATA / "claims.jsonl", DATA / "traps.jsonl"])
    parser.add_argument("--no-peers", action="store_true", help="run stabproof alone")
    parser.add_argument("--untimed", action="store_true", help="a missed target of time is no failure")
    parser.add_argument("--jobs", type=int, default=1, help="stabproof's workers")
    options = parser.parse_args()
    if missing := [str(file) for file in options.files if not file.is_file()]:
        parser.error(f"no such file: {', '.join(missing)}")
    rows = [row for file in options.files for row in decided(file, options.jobs)]
    claims, traps = ([row for row in rows if (row.family == "traps") == wanted] for wanted in (False, True))
    versions = {} if options.no_peers else ask_peers(claims)
    if claims:
        print_families(claims, versions)
    print("| measure | result | target |\n|---|---|---|")
    measures = list(targets(claims, traps, versions))
    for *cells, met in measures:
        line(*cells[:2], f"{cells[2]}{'' if met else ' (missed)'}")
    remarks = {
        "Undecided": [row.id for row in rows if not row.right() and not row.wrong()],
        "Witnesses that mpmath does not confirm": [
            row.id for row in rows if row.answers[PRODUCT][0] in ("refuted", "undefined") and not row.valid
        ],
        **{
            f"Wrong verdicts of {prover}": [row.id for row in rows if prover in row.answers and row.wrong(prover)]
            for prover in (PRODUCT, *versions)
        },
    }
    for title, names in remarks.items():
        if names:
            print(f"\n{title}: {', '.join(names)}")
    return int(not all(met for *_, target, met in measures if not (options.untimed and str(target).endswith(" ms"))))


if __name__ == "__main__":
    sys.exit(main())
