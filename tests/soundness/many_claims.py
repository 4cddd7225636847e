"""The long mode of `test_generated_claims`: python -m tests.soundness.many_claims LOG [--count N]

The claims are the first N different ones from a fixed seed. Every fourth is decided without the search for witnesses.
"""

import argparse
import sys
from collections import Counter, deque
from pathlib import Path
from random import Random

from stabproof.kernel.verdicts import Verdict
from tests.soundness import batches
from tests.soundness.families import FAMILIES, Posed, generated
from tests.soundness.properties import examined


def claims(count, seed, chosen=FAMILIES):
    """The family of each claim."""
    random, found, turns = Random(seed), {}, deque(chosen)
    while turns and len(found) < count:
        family = turns.popleft()
        # A family with few schemata repeats itself sooner, and then gets no more turns.
        fresh = (text for _ in range(20) if (text := str(generated(random, family))) not in found)
        if text := next(fresh, None):
            found[text] = family
            turns.append(family)
    return found


def summary(records, families):
    columns = [*(verdict for verdict in Verdict if verdict not in (Verdict.ASSUMED, Verdict.SKIPPED)), "stopped"]
    counts = Counter((families[text], record.get("verdict", "stopped")) for text, record in records.items())
    print(f"| family | {' | '.join(columns)} |")
    for family in FAMILIES:
        print(f"| {family} | {' | '.join(str(counts[family, column]) for column in columns)} |")
    print(f"| all | {' | '.join(str(sum(counts[family, column] for family in FAMILIES)) for column in columns)} |")
    agreed = Counter(record["verdict"] for record in records.values() if record.get("points"))
    print(f"{len(records)} claims, {sum(record.get('seconds', 0) for record in records.values()):.0f} CPU seconds")
    print(f"mpmath could confirm at one point or more: {dict(agreed)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seconds", type=float, default=0.15, help="the budget of a claim")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--family", action="append", choices=FAMILIES, help="take only this one; it may be repeated")
    options = parser.parse_args()
    families = claims(options.count, options.seed, options.family or FAMILIES)
    unaided = {text for text in families if Random(text).random() < 1 / 4}

    def examine(text):
        return examined(Posed.read(text), options.seconds, refute=text not in unaided)._asdict()

    # Imports and the library's files are paid for once, before the forks.
    for family in options.family or FAMILIES:
        for number in range(4):
            examined(generated(Random(number), family), 1)
    records = batches.run(families, examine, options.log, 3 + 10 * options.seconds, together=500)
    records = {text: records[text] for text in families}
    summary(records, families)
    faults = [
        f"{text}: {record['verdict']}, but {record['fault']}" for text, record in records.items() if record.get("fault")
    ]
    print(*faults, f"{len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
