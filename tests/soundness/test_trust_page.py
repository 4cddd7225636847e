import pkgutil
import re
from importlib import import_module
from pathlib import Path

from stabproof import kernel
from stabproof.kernel.theorem import RULES


def test_the_page_on_trust_lists_every_rule_and_no_other():
    for module in pkgutil.iter_modules(kernel.__path__):
        import_module(f"{kernel.__name__}.{module.name}")
    page = (Path(__file__).parents[2] / "docs" / "trust.md").read_text("utf-8")
    assert set(re.findall(r"^\| `(\w+\.\w+)` \|", page, re.MULTILINE)) == set(RULES)
