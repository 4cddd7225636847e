"""Damage real proof files and formulas, and see that reading them gives a result or a placed error, and ends.

The long mode: `python -m tests.syntax.fuzzing 100000 [SEED]`.
"""

import re
import signal
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

from stabproof.checking.proofs.imports import Loader
from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.proofs.obligations import built_in_axiom, plan
from stabproof.errors import InputError
from stabproof.syntax.blocks import ProofFile
from stabproof.syntax.claims import parse_claim
from stabproof.syntax.files import parse_file
from stabproof.terms.printing import to_text

MANUAL = Path(__file__).parents[2] / "docs" / "language.md"
SECONDS = 5  # of CPU time for one text; most take a hundredth of a second
_PIECE = re.compile(r'"[^"\n]*"|\w+\'*|:=|->|[<>!]=|\.\.|\s+|.')
_ODD = [
    *"()[]|‖⟨⟩√²⁻⁽ⁿ₀½!^*/+-=<>,.:'\"“#\\\t\n\0∞∀∈→πγ⑴\u202e\ud800😀",
    *"forall exists fun if then else not iff implies in by with of on from oo 0 1e9 9^9^9 0,5 E[ Pr( dim".split(),
    *"true false origin() first( index( provided( ite( real( points(1) space random set sequence distribution".split(),
    *"extended truth Outcome Normal( sum( sup( integ( fix take obtain assume let case otherwise induction".split(),
]
_DECLARED = ["integer n, T, j", "vector u, v", "function f", "sequence a", "distribution P, Q", "random X", "set Omega"]


@cache
def _corpus():
    """Each block with its file, whose names it may use."""
    loader = Loader()
    files = [(path.read_text("utf-8"), loader.load(path)) for path in sorted(BUNDLED.glob("*/*.proof"))]
    blocks = [(block, file) for text, file in files for block in text.split("\n\n") if "import " not in block]
    examples = re.findall(r"```proof\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    return blocks + 10 * [(block, files[0][1]) for text in examples for block in text.split("\n\n")]


def damaged(text, random):
    text = re.sub(r"#.*|^ *source .*", "", text, flags=re.MULTILINE)
    by_line = random.random() < 0.25
    pieces = (text.splitlines(keepends=True) if by_line else _PIECE.findall(text)) or [""]
    for _ in range(random.choice([1, 1, 1, 2, 3, 8])):
        here, other = random.randrange(len(pieces)), random.choice(pieces)
        # Putting one word for another often keeps the grammar, and so reaches the later stages.
        alike = random.choice([piece for piece in pieces if piece[:1].isalnum() == pieces[here][:1].isalnum()])
        odd = random.choice(_ODD)
        pieces[here] = random.choice(["", alike, alike, alike, other + pieces[here], odd, f" {odd} {pieces[here]}"])
    return "".join(pieces)


def _read_block(text, home):
    visible = ProofFile(home.file, "", (), (), home.names)
    for block in parse_file(f"import home\n{text}", "a.proof", lambda *_: visible, built_in_axiom).blocks:
        tasks = [obligation.task for obligation in plan(block).obligations if obligation.task]
        for claim in (block.claim, *(task.claim for task in tasks)):
            to_text(claim.target)


def _read_formula(text, _):
    to_text(parse_claim(text, _DECLARED).statement)


def _hung(*_):
    raise TimeoutError(f"reading took more than {SECONDS} s")


def fuzz(count, seed):
    """How many texts were read and how many refused, and each text that did neither, with its exception."""
    random, totals, faults = Random(seed), Counter(), []
    earlier = signal.signal(signal.SIGVTALRM, _hung)
    for _ in range(count):
        (text, home), read = random.choice(_corpus()), _read_block
        if (formulas := re.findall(r"(?:show|have) (.*?)(?: by .*)?$", text, re.MULTILINE)) and random.random() < 0.3:
            text, read = random.choice(formulas), _read_formula
        text = damaged(text, random)
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        try:
            read(text, home)
            totals["read"] += 1
        except InputError as error:
            totals["refused"] += 1
            if error.place is None or not 1 <= error.place.line <= text.count("\n") + 2:
                faults.append((text, error))
        except Exception as error:
            faults.append((text, error))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, earlier)
    return totals, faults


if __name__ == "__main__":
    totals, faults = fuzz(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
    for text, error in {repr(error): (text, error) for text, error in faults}.values():
        print(ascii(text), ascii(error), sep="\n")
    print(f"{totals['read']} read, {totals['refused']} refused, {len(faults)} faults")
    sys.exit(bool(faults))
