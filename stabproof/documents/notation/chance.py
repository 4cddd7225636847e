"""Which symbols of a step are random.

A symbol is random unless it is known not to be. The generous reading also takes for constant what authors nearly always
mean to be: a parameter, a named function, and what the step lets stand outside its expectations. That is only a
guess if the text calls the symbol something that may be random.
"""

from __future__ import annotations

import re
from typing import Literal, get_args

from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, number, stem_of, symbol
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.setting import Setting
from stabproof.documents.notation.shapes import NUMBER, SET, VECTOR
from stabproof.documents.notation.words import PARAMETERS, STEP_SIZES, is_average
from stabproof.documents.prose import called

Fixity = Literal["fixed", "standard", "guess", "random"]
_FUNCTIONS = frozenset("f h F ell phi varphi psi Phi Psi L R".split())
_INDICES = frozenset("ijkst")
_DOMAINS = frozenset("Omega Theta F_cal G_cal H_cal K_cal W_cal X_cal Y_cal Z_cal".split())
_OF_LAWS = frozenset("theta mu nu pi rho lambda beta p q f h t k n i j P Q D M".split())
_PICKED = "uniform(ly)?|random(ly)?|sampled|drawn"
_NOISES = frozenset("X Y Z xi zeta".split())


class Chance:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._outside = _families(_outside_averages(setting.goal))
        self._heads = frozenset[str]().union(*(contents(tree).heads for tree in setting.trees))
        self._known: dict[str, Fixity] = {}
        self._forced: set[str] = set()
        for node in (node for tree in setting.trees for node in contents(tree).averages):
            self._forced |= _averaged_over(node) - setting.integers.keys()
            self._find_something_random(node)
        self._known.clear()

    def _find_something_random(self, average: Node) -> None:
        """Nobody takes the mean of a constant."""
        body = average.args[1] if average.op == "call" else average.args[0]
        known = _families(Node("all", body.args[1:])) if body.op == "given" else frozenset()
        while body.op in ("given", "drawn"):
            if body.op == "drawn" and body.args[0] in free_symbols(body.args[1]):
                return
            body = body.args[body.op == "drawn"]
        names = {name for name in (_families(body) - known or _families(body)) if self.of(name) != "fixed"}
        if all(self.of(name) in ("standard", "guess") and name not in self._forced for name in names):
            others = {name for name in names if not self._is_a_parameter(name)} or names
            others = (others - self._heads) or others
            self._forced |= (others - self._outside) or others

    def of(self, family: str) -> Fixity:
        if family not in self._known:
            self._known[family] = "standard"  # a definition may lead back to it
            fixity = self._of(family)
            self._known[family] = "guess" if fixity != "random" and self._is_in_doubt(family) else fixity
        return self._known[family]

    def _is_in_doubt(self, family: str) -> bool:
        setting, names = self.setting, self.setting.called(family)
        if not names or "constant" in setting.words(family) or setting.solved(family).sources is not None:
            return False
        is_an_index = family in _INDICES and family not in setting.own.operands
        is_a_number = setting.shapes.table.get((family, ""), NUMBER) == NUMBER and "_star" not in family
        if is_a_number and not is_an_index and (self._is_a_parameter(family) or family in setting.integers):
            return called.may_be_random(names)
        return called.is_drawn(names) and not is_an_index

    def _of(self, family: str) -> Fixity:
        setting = self.setting
        plain = re.sub(r"^(grad|hessian)_(\[.*\])?", "", family)
        solved = setting.solved(plain)
        if "constant" in setting.words(plain) and "random" not in solved.words:
            return "fixed"
        if solved.is_random or family in self._forced or "random" in setting.words(plain):
            return "random"
        if family in _INDICES - {"t"} and called.says(solved.called[:1], _PICKED):
            return "random"
        if plain.rstrip("_") == "1_bb":
            return "fixed"
        if solved.sources is not None and not self._has_lapsed(family):
            sources = set(map(self.of, solved.sources))
            if "random" in sources or not plain.endswith("_"):
                return max(sources, key=get_args(Fixity).index, default="fixed")
        if family in setting.integers and family in setting.habits.counters:
            return "fixed" if family.islower() or family in self._outside else "standard"
        if plain in ("x", "y", "z") and plain.upper() in setting.own.free:  # a value of X
            return "standard"
        if plain in ("u", "w") and Node("rel", (symbol(plain.upper()), symbol(plain)), "=") in setting.own.nodes:
            return "standard"
        if self._is_a_parameter(plain) or self._is_a_function(plain, self._is_applied(family)):
            return "standard"
        if family in _DOMAINS and setting.shapes.table.get((family, ""), setting.solved(family).shapes.get("")) == SET:
            return "standard"
        is_noise = stem_of(plain) in _NOISES or plain in setting.habits.random
        return "standard" if family in self._outside and not is_noise else "random"

    def _has_lapsed(self, family: str) -> bool:
        """A parameter that the step has outside its expectations is not bound by a definition for another setting."""
        is_a_limit = family in self.setting.habits.summed and family in self.setting.integers
        is_plain = not family.endswith("_") and self._is_a_parameter(family) and (family in self._outside or is_a_limit)
        return is_plain and not self.setting.is_defined(family)

    def _is_applied(self, family: str) -> bool:
        """In the step, or anywhere if it only comes into a definition."""
        return family in self._heads or (family not in self.setting.own.free and family in self.setting.habits.heads)

    def _is_a_parameter(self, family: str) -> bool:
        if family == "zeta":  # a level of noise, unless it is ever averaged
            return family not in self.setting.habits.averaged
        if "_hat" in family or "_tilde" in family or family in self._heads:
            return False
        if self.setting.shapes.table.get((family, "")) == VECTOR and family == "v":
            return False
        if "_star" in family or stem_of(family) in ("e", "pi"):
            return not family.endswith("_")
        return stem_of(family) in (STEP_SIZES if family.endswith("_") else PARAMETERS)

    def _is_a_function(self, family: str, is_applied: bool) -> bool:
        if "_hat" in family or "_tilde" in family:
            return False
        said = not self.setting.words(family).isdisjoint(("function", "convex", "smooth", "lipschitz"))
        if family.endswith("_"):  # `f_i` is one of a fixed list, but `f_t` may be drawn afresh at each time
            indices = {part.text for node in self.setting.own.nodes if family_of(node) == family for part in node.args}
            return is_applied and stem_of(family) in _FUNCTIONS and indices <= {"i", "j"}
        return said or (is_applied and stem_of(family) in _FUNCTIONS)


def _averaged_over(average: Node) -> frozenset[str]:
    """The σ of `E_\\sigma` and the v of `E_{(u, v) \\sim P}`. The θ of `E_\\theta` only picks the law."""
    if average.op == "call" or not average.text:
        return frozenset()
    before, sign, _ = average.text.partition(r"\sim")
    drawn = set(re.findall(r"[A-Za-z]\w*(?<!_)", before)) if sign else set()
    lawless = set(re.findall(r"[A-Za-z]\w*(?<!_)", re.sub(r"\\sim [^,(]*(\(.*?\))?", "", average.text)))
    named = drawn | {name for name in lawless if stem_of(name) not in _OF_LAWS}
    return frozenset(family for family in _families(average.args[0]) if family.rstrip("_") in named)


def _families(node: Node) -> frozenset[str]:
    return contents(node).free


def _outside_averages(node: Node) -> Node:
    if is_average(node):
        return number(0)
    return node._replace(args=tuple(map(_outside_averages, node.args))) if node.args else node
