"""A proof checker and derivation assistant for the inequalities in learning-theory papers.

>>> from stabproof import prove
>>> prove("log(1 + x) <= x", given=["x > -1"]).verdict == "proved"
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = [
    "ClosedForm",
    "Condition",
    "InputError",
    "Outcome",
    "Result",
    "Run",
    "SharpConstant",
    "Step",
    "Verdict",
    "best_constant",
    "check",
    "derive",
    "prove",
    "report",
    "solve",
]

if TYPE_CHECKING:
    from stabproof.api import best_constant, check, derive, prove, report, solve
    from stabproof.checking.questions.answers import ClosedForm, Condition, SharpConstant
    from stabproof.checking.results import Outcome, Result, Run, Step
    from stabproof.errors import InputError
    from stabproof.kernel.verdicts import Verdict
else:
    # The first import of the package `report` binds that name here. Done now, it can't hide the function later.
    import_module("stabproof.report")
    del globals()["report"]

    def __getattr__(name: str) -> Any:
        """Every worker and command imports this module, and most need none of the API."""
        if name not in __all__:
            raise AttributeError(f"module 'stabproof' has no attribute {name!r}")
        return getattr(import_module("stabproof.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
