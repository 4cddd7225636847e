import pkgutil
import re
from importlib import import_module
from pathlib import Path

from stabproof import kernel
from stabproof.kernel.axioms import axioms_of
from stabproof.kernel.theorem import RULES


def test_the_page_on_trust_lists_every_rule_and_no_other():
    for module in pkgutil.iter_modules(kernel.__path__):
        import_module(f"{kernel.__name__}.{module.name}")
    page = (Path(__file__).parents[2] / "docs" / "trust.md").read_text("utf-8").partition("## The rules")[2]
    assert set(re.findall(r"^\| `(\w+\.\w+)` \|", page, re.MULTILINE)) == set(RULES)


def test_the_page_on_trust_says_why_each_axiom_on_matrices_and_conditioning_holds():
    page = (Path(__file__).parents[2] / "docs" / "trust.md").read_text("utf-8")
    names = [f"{subject}.{name}" for subject in ("matrices", "conditioning") for name in axioms_of(subject)]
    assert [name for name in names if f"`{name}`" not in page] == []
