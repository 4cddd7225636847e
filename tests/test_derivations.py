"""The bundled derivations give the results that they promise, and fail where a constant is made too small."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

import stabproof

DERIVATIONS = Path(__file__).parent.parent / "derivations"
PROVED = """
kl_nonnegative kl_chain_rule kl_data_processing gaussian_kl pinsker bounded_function_gap topsoe_series topsoe_bound
mixture_convexity radial_integral radial_bound printed_closed_form_bound radial_reduction lemma_a1 lemma_a1_exact
lemma_a1_sharp markov_chain_kl lmc_gap lmc_step_kl lmc_stability lmc_stability_sharp sgld_step_kl sgld_step_kl_sharp
sgld_stability stability_generalises update_bounded co_coercivity convex_expansivity strongly_convex_expansivity
strongly_convex_expansivity_sharp projection_nonexpansive convex_stability strongly_convex_stability
nonconvex_sgd nonconvex_sgd_tuned hoeffding_inequality exponential_weights exponential_weights_tuned
""".split()
ERRATA = """
equation_3_as_printed topsoe_as_printed sqrt_2t_as_printed pinsker_l1_as_printed chain_rule_as_printed
geometric_sum_as_printed lipschitz_diameter_as_printed contraction_from_theorem_6
""".split()


@pytest.fixture(scope="module")
def results():
    return {result.name: result for result in stabproof.check(DERIVATIONS).results}


def test_every_result_is_proved_from_no_axiom(results):
    others = [name for name, each in results.items() if each.kind != "erratum" and each.verdict != "proved"]
    assert (others, set(PROVED) - set(results)) == ([], set())


def test_proofs_stored_with_format_version_1_keep_their_verdicts():
    """These files are never edited. They cite the library as it then was, and each `by` that was then needed."""
    run = stabproof.check(Path(__file__).parent / "stored" / "version1")
    verdicts = Counter((each.kind == "erratum", each.verdict) for each in run.results)
    assert verdicts == {(False, "proved"): 73, (True, "refuted"): 6}


def test_every_erratum_is_refuted(results):
    errata = {name: each.verdict for name, each in results.items() if each.kind == "erratum"}
    assert errata == dict.fromkeys([*errata, *ERRATA], "refuted")


def test_no_stability_theorem_is_true_for_want_of_cases(results):
    instantiated = {each.source.instance.of.name for each in results.values() if each.kind == "instance"}
    assert {"lmc_stability", "sgld_stability", "convex_stability", "strongly_convex_stability"} <= instantiated


def test_the_step_of_sgld_goes_through_topsoe(results):
    assert "topsoe_bound" in results["sgld_step_kl"].uses


def edited(tmp_path, file, old, new, only=()):
    path = shutil.copytree(DERIVATIONS, tmp_path / "derivations") / file
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    return {result.name: result for result in stabproof.check(path, only=only).results}


@pytest.mark.parametrize(("constant", "verdict"), [("32.43", "refuted"), ("32.44", "proved")])
def test_the_radial_bounds_turn_at_their_sharp_constant(results, tmp_path, constant, verdict):
    found = edited(
        tmp_path, "langevin/radial.proof", "33", constant, only=["radial_bound", "printed_closed_form_bound"]
    )
    assert (found["radial_bound"].verdict, found["printed_closed_form_bound"].verdict) == (verdict, verdict)


def test_a_smaller_root_refutes_the_gap_and_its_step(results, tmp_path):
    old, new = (f"<= gamma*L*C*sqrt({factor}*T)/n\n" for factor in (8, 7))
    gap = edited(tmp_path, "langevin/lmc.proof", old, new, only="lmc_gap")["lmc_gap"]
    assert gap.verdict == "refuted"
    assert [step.verdict for step in gap.steps].count("refuted") == 1
