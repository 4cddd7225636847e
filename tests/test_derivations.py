"""The bundled derivations give the results that they promise, and fail where a constant is made too small."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest

import stabproof
from stabproof.output.records import of_run

DERIVATIONS = Path(__file__).parent.parent / "derivations"
STORED = Path(__file__).parent / "stored" / "version1"
PROVED = """
kl_nonnegative kl_chain_rule kl_data_processing gaussian_kl pinsker bounded_function_gap topsoe_series topsoe_bound
mixture_convexity radial_integral radial_bound printed_closed_form_bound radial_reduction lemma_a1 lemma_a1_exact
lemma_a1_sharp markov_chain_kl lmc_gap lmc_step_kl lmc_stability lmc_stability_sharp sgld_step_kl sgld_step_kl_sharp
sgld_stability stability_generalises iid_exchangeable iid_stability_generalises weighted_estimate
update_bounded co_coercivity convex_expansivity strongly_convex_expansivity
strongly_convex_expansivity_sharp projection_nonexpansive convex_stability strongly_convex_stability
nonconvex_sgd nonconvex_sgd_tuned hoeffding_inequality exponential_weights exponential_weights_tuned
""".split()
ERRATA = """
equation_3_as_printed topsoe_as_printed sqrt_2t_as_printed pinsker_l1_as_printed chain_rule_as_printed
geometric_sum_as_printed lipschitz_diameter_as_printed contraction_from_theorem_6 expected_distance_as_printed
distance_of_means_as_printed gap_as_printed
""".split()
# Each is a bundled result with a constant changed: its file, its name, and the old and the new text.
EDITS = {
    "radial_below": ("radial", "closed_form_bound_sharp", "32.44", "32.43"),
    "printed_below": ("radial", "printed_closed_form_bound", "33", "32.43"),
    "smaller_root": ("lmc", "lmc_gap", "sqrt(8*T)", "sqrt(7*T)"),
}
# What those and the stored proofs import. A file that is named is replayed from the certificates of a whole run.
IMPORTED = "chain_rule convexity divergences fubini gaussians gradients mixtures pinsker topsoe".split()


def edited(name, file, original, old, new):
    text = (DERIVATIONS / "langevin" / f"{file}.proof").read_text("utf-8")
    block = re.search(rf"^\w+ {original} .*\n(?: .*\n)*", text, re.MULTILINE)[0]
    return block.replace(original, name, 1).replace(old, new)


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    """The stored proofs and the edited results, in one run, so that what they cite is checked once."""
    path = tmp_path_factory.mktemp("edited") / "edited.proof"
    path.write_text("import langevin/radial, pinsker\n" + "".join(edited(name, *edit) for name, edit in EDITS.items()))
    imported = [DERIVATIONS / "library" / f"{name}.proof" for name in IMPORTED]
    return stabproof.check(*imported, DERIVATIONS / "langevin" / "radial.proof", STORED, path)


@pytest.fixture(scope="module")
def results():
    """CI has just checked them all, and has left the answer of `report --json` beside the certificates."""
    left = Path(os.environ["STABPROOF_CACHE_DIR"]) / "bundled.json"
    record = json.loads(left.read_text("utf-8")) if left.exists() else of_run(stabproof.check(DERIVATIONS))
    return {result["name"]: result for result in record["results"]}


def test_every_result_is_proved_from_no_axiom(results):
    failed = [name for name, each in results.items() if each["kind"] != "erratum" and each["verdict"] != "proved"]
    assert (failed, set(PROVED) - set(results)) == ([], set())


def test_every_erratum_is_refuted(results):
    errata = {name: each["verdict"] for name, each in results.items() if each["kind"] == "erratum"}
    assert errata == dict.fromkeys([*errata, *ERRATA], "refuted")


def test_no_stability_theorem_is_true_for_want_of_cases(results):
    text = "".join(path.read_text("utf-8") for path in DERIVATIONS.rglob("*.proof"))
    instances = re.findall(r"^instance (\w+) of (\w+)", text, re.MULTILINE)
    instantiated = {theorem for name, theorem in instances if results[name]["verdict"] == "proved"}
    wanted = "lmc_stability sgld_stability convex_stability strongly_convex_stability iid_stability_generalises"
    assert set(wanted.split()) <= instantiated


def test_the_step_of_sgld_goes_through_topsoe(results):
    assert "topsoe_bound" in results["sgld_step_kl"]["uses"]


def test_proofs_stored_with_format_version_1_keep_their_verdicts(others):
    """These files are never edited. They cite the library as it then was, and each `by` that was then needed."""
    stored = [each for each in others.results if Path(each.place.file).resolve().is_relative_to(STORED.resolve())]
    verdicts = Counter((each.kind == "erratum", each.verdict) for each in stored)
    assert verdicts == {(False, "proved"): 73, (True, "refuted"): 6}


def test_the_radial_bounds_turn_at_their_sharp_constant(others):
    assert others["closed_form_bound_sharp"].verdict == "proved"
    assert (others["radial_below"].verdict, others["printed_below"].verdict) == ("refuted", "refuted")


def test_a_smaller_root_refutes_the_gap_and_its_step(others):
    assert others["smaller_root"].verdict == "refuted"
    assert [step.verdict for step in others["smaller_root"].steps].count("refuted") == 1
