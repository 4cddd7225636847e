"""What letters and names mean by custom. A paper's own declaration or definition always comes first."""

from __future__ import annotations

import re

from stabproof.documents.formulas.nodes import Node, free_symbols, is_letter, stem_of, symbol

COUNTERS = frozenset("i j k l m n N K".split())  # as a subscript, each is an integer
SCALARS = frozenset("alpha beta eta gamma lambda rho tau kappa sigma delta c k m n p s t C K L N T".split())
PARAMETERS = SCALARS | {*"epsilon varepsilon mu nu omega theta a b d r v B D G M R".split()}  # seldom random
OF_FUNCTIONS = ("convex", "concave", "strongly convex", "smooth", "lipschitz", "differentiable")
FUNCTIONS = frozenset("f g h F ell phi varphi psi Phi Psi".split())
STEP_SIZES = frozenset("alpha beta gamma eta lambda rho".split())
_NOISES = frozenset("X Y Z U V W xi epsilon varepsilon".split())
_NAMES = {
    "trace": "tr Tr trace Trace",
    "det": "det Det",
    "logdet": "logdet",
    "diag": "diag Diag",
    "lambda_min": "lambda_min",
    "lambda_max": "lambda_max",
    "sigma_max": "sigma_max",
    "sign": "sgn sign Sign",
    "card": "card Card",
    "cov": "Cov cov",
    "angle": "angle",
    "kl": "KL kl D_KL d_KL kl_div",
    "tv": "TV D_TV d_TV delta_TV dTV",
    "bernoulli": "Bernoulli Bern Ber",
    "projection": "Pi proj Proj",
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}
_FONT = re.compile(r"_(rm|cal|bold)(?![a-z])")


def meaning_of(call: Node) -> str:
    """The usual meaning of the name that a call applies, or nothing."""
    if call.op != "call":
        return ""
    head = call.args[0]
    if re.fullmatch(r"(Pi|[Pp]roj)_[A-Z]_(cal|scr|bb)", head.text):
        return "projection"
    letters = "".join(index.text for index in head.args)
    name = _FONT.sub("", head.text) + f"_{letters}" * (letters in ("KL", "TV"))
    meaning = _MEANINGS.get(name, "kl" if name == "D" and call.text == "‖" and not head.args else "")
    return meaning if not head.args or letters in ("KL", "TV") or meaning == "projection" else ""


def is_information(node: Node) -> bool:
    """Whether it looks like an entropy `H(X, Y | Z)` or a mutual information `I(X; Y | Z)`."""
    if node.op != "call" or node.args[0].args:
        return False
    name, gaps = _FONT.sub("", node.args[0].text), node.text.replace(",", "")
    is_of_capitals = all(map(is_capital, node.args[1:]))
    return (name == "I" and gaps in (";", ";|")) or (name == "H" and gaps in ("", "|") and is_of_capitals)


def is_average(node: Node) -> bool:
    if node.op != "call":
        return node.op in ("expect", "prob")
    return (
        node.args[0].text.lower() in ("var", "cov") or node.text == "variance" or is_information(node) or is_mean(node)
    )


def is_mean(call: Node) -> bool:
    """Whether it looks like an expectation `E(X)` or `E(Y | X)`."""
    if call.args[0] != symbol("E") or (call.text[:1] != "|" and len(call.args) != 2):
        return False
    names = (part.text for part in free_symbols(call.args[1]))
    return bool(call.text) or any(stem_of(name) in _NOISES or "_hat" in name for name in names)


def is_gaussian(node: Node) -> bool:
    head = node.args[0] if node.op == "call" and len(node.args) == 3 and not node.text else node
    return head is not node and not head.args and _FONT.sub("", head.text) in ("N", "Normal")


def is_isotropic(node: Node) -> bool:
    """Whether it is a Gaussian whose covariance is a multiple of the identity, and so no covering number."""
    spread = node.args[2] if is_gaussian(node) and node.args[0].text != "N" else node
    return spread is not node and is_identity(spread.args[-1] if spread.op == "mul" else spread)


def is_identity(node: Node) -> bool:
    """Whether it is what the identity matrix is called."""
    sizes = {index.text for index in node.args if index.op == "sym"}
    is_sized = all(index.op in ("sym", "mul") for index in node.args) and sizes.isdisjoint("ijlst")
    return node.op == "sym" and _FONT.sub("", node.text) in ("I", "Id", "I_bb") and is_sized


def is_capital(node: Node) -> bool:
    head = node.args[0] if node.op == "call" else node
    return head.op == "sym" and stem_of(head.text)[:1].isupper() and is_letter(head.text)


def product_law(node: Node) -> tuple[Node, Node] | None:
    """The P and the n of `P^{\\otimes n}`. A tensor power of a vector has a small letter."""
    above = node.args[0] if node.op == "sym" and len(node.args) == 1 else node
    if not (re.fullmatch("[PQ]_up", node.text) and re.fullmatch(r"\\otimes \w", above.text) and len(above.args) == 1):
        return None
    return symbol(node.text[0]), above.args[0]
