"""The built-in lemmas: each is derived, and says what it did as an axiom."""

import pytest

from stabproof.kernel.axioms import axioms_of
from stabproof.provers.derived import SUBJECTS, built_in, lemmas_of, stated

NAMES = [f"{subject}.{name}" for subject in SUBJECTS for name in lemmas_of(subject)]


@pytest.mark.parametrize("name", NAMES)
def test_a_built_in_lemma_is_derived_as_stated(name):
    theorem = built_in(name)
    assert (theorem.conclusion, theorem.hypotheses, theorem.lemmas) == (stated(name).formula, set(), set())
    assert theorem.rule != "axioms.axiom"
    assert name.partition(".")[2] not in axioms_of(name.partition(".")[0])


def test_the_lemmas_on_vectors_and_their_sums_do_not_rest_on_z3():
    assert [name for name in NAMES if name.startswith(("vectors", "sums")) and built_in(name).uses_z3] == []


def test_the_names_that_stored_proofs_may_cite_are_all_there():
    released = "numbers.pi vectors.triangle vectors.cauchy_schwarz vectors.norm_scale calculus.nonincreasing"
    released += (
        " calculus.right_lhopital_zero calculus.right_identity special.angles special.atan_sum sums.swap_vectors"
    )
    assert all(built_in(name).conclusion.op in ("forall", "and") for name in released.split())
