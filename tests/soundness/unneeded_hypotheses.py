"""Remove each hypothesis of the main results in turn: python -m tests.soundness.unneeded_hypotheses LOG [RESULT ...]

Each part of a `given` line goes by itself, such as one end of a range or one of two distributions. A declaration that
only gives a sort can't be removed. It prints the hypotheses without which the result is still proved.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from stabproof.terms.build import conjuncts
from stabproof.terms.printing import to_text
from stabproof.terms.vocabulary import TOTAL_PROBABILITY
from tests.soundness import batches
from tests.soundness.rechecking import Original, bundled_results

RESULTS = """
    kl_nonnegative kl_chain_rule gaussian_kl pinsker topsoe_series topsoe_bound radial_integral radial_bound
    printed_closed_form_bound lmc_gap kl_data_processing bounded_function_gap markov_chain_kl lmc_step_kl lmc_stability
    mixture_convexity radial_reduction lemma_a1 sgld_step_kl stability_generalises update_bounded co_coercivity
    convex_expansivity strongly_convex_expansivity projection_nonexpansive convex_stability strongly_convex_stability
    lemma_a1_exact lemma_a1_sharp sgld_step_kl_sharp lmc_stability_sharp sgld_stability
    strongly_convex_expansivity_sharp
""".split()


def removals(block, log, seconds):
    """What becomes of the result without each hypothesis."""
    parts = list(dict.fromkeys(part for each in block.claim.hypotheses for part in conjuncts(each)))
    cases = {f"{block.name} without `{to_text(part)}`": part for part in parts if part != TOTAL_PROBABILITY}
    original = Original(block) if set(cases) - set(batches.read_log(log)) else None

    def examine(case):
        claim = replace(block.claim, hypotheses=tuple(part for part in parts if part != cases[case]))
        if set(claim.facts) == set(block.claim.facts):
            return {"verdict": "repeated"}  # as `distribution(P)` is by a bound on `KL(P, Q)`, which has a value
        found = original.recheck(replace(block, claim=claim), seconds)
        return {"verdict": found.verdict, "line": found.line}

    records = batches.run(cases, examine, log, 60)
    return {case: records[case].get("verdict", "stopped") for case in cases}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("results", nargs="*", default=RESULTS)
    parser.add_argument("--seconds", type=float, default=1, help="the least budget of a step")
    options = parser.parse_args()
    blocks, verdicts = {block.name: block for block, _, _ in bundled_results()}, {}
    for name in options.results:
        verdicts |= removals(blocks[name], options.log, options.seconds)
    unneeded = [case for case, verdict in verdicts.items() if verdict == "proved"]
    print(*(f"still proved: {case}" for case in unneeded), sep="\n")
    print(f"{len(verdicts)} hypotheses of {len(options.results)} results: {dict(Counter(verdicts.values()))}")
    return bool(unneeded)


if __name__ == "__main__":
    sys.exit(main())
