"""The library's index, and lemmas that the provers find unasked."""

import subprocess
import sys

import pytest

import stabproof
from stabproof.checking.proofs.imports import Loader
from stabproof.checking.proofs.library import BUNDLED, Library
from stabproof.provers.decide import decide
from stabproof.provers.lemmas.index import BROAD, heads_of
from stabproof.provers.task import Task

DOUBLING = """
    define doubles(sequence a) = forall integer k >= 0: a(k + 1) >= 2*a(k)
    define gain(sequence a, integer n) = a(n) - a(0)

    lemma gain_grows
      given sequence a
      given integer n >= 0
      given step: doubles(a)
      given a(0) = 1
      show gain(a, n) >= n
"""
PROOF = """\
      proof
        have forall integer k >= 0: a(k) >= k + 1
          induction k from 0
            step so_far
              by step(k), so_far
"""
USE = """
    import doubling

    lemma use
      given sequence b
      given integer T >= 1
      given doubles(b) and b(0) = 1
      show 3*gain(b, 2*T) >= 5*T + 1
"""


def test_a_lemma_on_a_new_function_in_the_users_library_is_used_unasked(write):
    write("library/doubling.proof", DOUBLING + PROOF)
    [result] = stabproof.check(write("main.proof", USE)).results
    assert (result.verdict, result.uses) == ("proved", ("gain_grows",))


def test_a_lemma_that_rests_on_an_axiom_is_not_used_unasked(write):
    axiom = "\n    axiom trusted\n      show pi > 3\n"
    write(
        "library/doubling.proof", axiom + DOUBLING + PROOF.replace("proof\n", "proof\n        have pi > 3 by trusted\n")
    )
    [result] = stabproof.check(write("main.proof", USE), timeout=1.5).results
    assert (result.verdict, result.uses, result.axioms) == ("unknown", (), ())


def test_each_bundled_lemma_is_indexed_as_it_is_checked():
    library, loader = Library.bundled(), Loader()
    blocks = [block for path in sorted((BUNDLED / "library").glob("*.proof")) for block in loader.load(path).blocks]
    lemmas = [block for block in blocks if block.kind in ("lemma", "theorem")]
    headings = {heading.name: heading for heading in library.headings}
    assert list(library) == [block.name for block in lemmas]
    assert headings.keys() == set(library)
    assert [block.name for block in lemmas if library[block.name].statement != block.claim.statement] == []
    printed = {block.name: heads_of([*block.claim.hypotheses, block.claim.conclusion]) for block in lemmas}
    unprinted = {name: (each.shown | each.given) - BROAD - printed[name] for name, each in headings.items()}
    assert {name: heads for name, heads in unprinted.items() if heads} == {}


@pytest.mark.parametrize(("method", "lemma"), [("Pinsker's inequality", "pinsker"), ("gibbs", "kl_nonnegative")])
def test_prose_names_a_lemma_by_its_name_or_its_title(method, lemma):
    assert lemma in Library.bundled().named(method)


def test_a_name_that_is_only_filler_selects_nothing():
    assert Library.bundled().named("the inequality") == []


def test_a_claim_of_plain_algebra_parses_no_lemma():
    program = """
import sys
from stabproof.checking.proofs.library import Library
from stabproof.provers.decide import decide
from stabproof.provers.task import Task
from stabproof.terms.build import declare, log
from stabproof.terms.claims import Claim
x, y = declare("x y")
claim = Claim((x > 0,), x * y + log(x) <= x**2 + y**2 + x)
assert decide(Task(claim, library=Library.bundled())).theorem and "stabproof.syntax.files" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=BUNDLED.parent).returncode == 0


def test_the_descent_lemma_and_jensens_inequality_are_used_for_a_declared_function(write):
    text = """
        import convexity

        lemma descent
          given f : vector -> real
          given g : vector -> vector
          given vector x, y
          given L > 0 and gradient(f, g) and smooth(g, L)
          given y = x - g(x)/L
          show f(y) <= f(x) - norm(g(x))^2/(2*L)

        lemma average
          given f : vector -> real
          given x : integer -> vector
          given integer T >= 1
          given convex(f)
          show f(sum(x(t), t, 1, T)/T) <= sum(f(x(t)), t, 1, T)/T
    """
    blocks = Loader().load(write("main.proof", text).resolve()).blocks
    proofs = [decide(Task(block.claim, 10, library=Library.bundled(), satisfy=False)).theorem for block in blocks]
    descent, average = ({lemma.name for lemma in proof.lemmas} for proof in proofs)
    assert "smooth_upper_model" in descent
    assert any(name.startswith("jensen") for name in average)
