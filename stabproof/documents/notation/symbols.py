"""Symbols, and all that is not understood, as variables.

A symbol is a variable applied to its indices, to its arguments, to the bound variables on which it depends unseen and,
if it is random, to the outcome. What is not understood is a variable too, named by how it prints. So it is equal to
nothing but itself, and it is marked, so that no witness gives it a value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import (
    BINDERS,
    HIDDEN,
    UNMARKED,
    Node,
    family_of,
    free_symbols,
    is_letter,
    is_sliced,
    number,
    stem_of,
    walk,
)
from stabproof.documents.model.facts import Symbol
from stabproof.documents.notation import weights
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import call_template, holes, node_text
from stabproof.documents.notation.names import APART, HOLES, name_text, template
from stabproof.documents.notation.outcomes import outcomes_of
from stabproof.documents.notation.reader import Driver, Row, Scope, Value, column, head_of
from stabproof.documents.notation.setting import Trust
from stabproof.documents.notation.shapes import (
    ALGEBRA,
    DISTRIBUTION,
    EVENT,
    MATRIX,
    NUMBER,
    ROW,
    SET,
    UNKNOWN,
    VECTOR,
    Form,
    Shape,
    form_of,
)
from stabproof.documents.notation.words import PARAMETERS, is_capital, is_gaussian, is_information, is_isotropic
from stabproof.documents.prose import called
from stabproof.documents.tex.tokens import GREEK
from stabproof.terms.build import EULER, ORIGIN, PI
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, SPACE, VEC, Sort, function, space
from stabproof.terms.tree import Term, make

SORTS = {VECTOR: VEC, ROW: VEC, MATRIX: MAT, EVENT: BOOL, ALGEBRA: space("Information")}
SORTS |= {SET: function(REAL, BOOL), DISTRIBUTION: function(SPACE, REAL)}
# The parts of names that are words, so that their letters are no indices.
_LABELS = frozenset(
    "hat bar tilde check dot ddot vec under breve ring cal scr frak bb bold rm star sup sub sqb up dagger perp min max "
    "init opt avg new old infty grad hessian".split()
).union(GREEK)
LAW = APART + "the law "
INTEGRATED = HIDDEN + "∫"  # then the variable, and `!` if the integrand shows it
_FUNCTIONS = frozenset("f g phi varphi psi".split())
_TIMES = frozenset("t s k n tau".split())
_POINTS = frozenset("x y z w a s i j k h theta".split())
_HEAVY = "infinite (mean|expectation|variance|(\\w+ )?moments?)|cauchy|(not|non) ?integrable|no (finite )?mean"
MOST_ARGUMENTS = 18
_EULERS_INTEGRAL = re.compile(
    r"Gamma\((?P<z>\w+)\):?=∫_0\^∞(?=.*d(?P<t>\w)$)(?P<power>(?P=t)\^\((?P=z)-1\)\*)?(e\^|exp)\(-(?P=t)\)"
    r"(?(power)|\*(?P=t)\^\((?P=z)-1\))d(?P=t)"
)
_CONSTANTS = {"e": EULER, "e_rm": EULER, "pi": PI, "pi_rm": PI}
_EXTENSIONAL = frozenset("add neg mul div pow fn abs inner transpose entry form rel in".split())


def symbol_value(driver: Driver, node: Node, scope: Scope) -> Value:
    if node.op == "sym" and not node.args and (bound := scope.get(node.text)) is not None:
        return bound
    shape = driver.shapes.of(node)
    if node.op == "call" and EVENT in map(driver.shapes.of, node.args[1:]):
        return unknown_value(driver, node, scope)  # `p(y | X = x)` is no function of whether X is x
    if (density := _density(driver, node, scope)) is not None:
        return density
    term = variable_at(driver, node, scope, sort_of(driver, node, shape))
    if term.sort == REAL and _is_a_weight(driver, node) and driver.grants(f"{node_text(node.args[0])} is a density"):
        driver.axiom(term >= 0, scope)
    return Row(term) if shape == ROW else term


def _density(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`p(x)`, where a mean is read as an integral over x, is the density that a divergence of p has."""
    point = scope.get(node.args[1].text) if node.op == "call" and len(node.args) == 2 else None
    if node.op == "call" and len(node.args) == 2 and not node.text and _is_at_a_point(driver, *node.args):
        return column(driver.value(node.args[0], scope))(driver.argument(node.args[1], scope))
    if point is None or point.sort != SPACE or node.args[1].args or driver.shapes.of(node.args[0]) != DISTRIBUTION:
        return None
    outer = scope._replace(outcomes=tuple(each for each in scope.outcomes if each.sort != SPACE))
    law = column(driver.value(node.args[0], outer))
    return law(point) if law.sort == SORTS[DISTRIBUTION] else None


def _is_at_a_point(driver: Driver, law: Node, point: Node) -> bool:
    """Whether a law that Gaussians define is taken at a vector, and so is their density. `P(f)` may be a mean."""
    is_plain = driver.shapes.of(law) == DISTRIBUTION and driver.shapes.of(point) == VECTOR
    return is_plain and _gaussian_point(driver, family_of(law)) == VEC


def _is_a_weight(driver: Driver, node: Node) -> bool:
    """Whether it is a distribution's value at a point or a set. `P(f)` may be the mean of f."""
    if node.op != "call" or len(node.args) != 2 or node.args[1].op != "sym":
        return False
    head, point = node.args
    is_a_law = driver.shapes.of(head) == DISTRIBUTION or "distribution" in driver.setting.words(family_of(head))
    return is_a_law and stem_of(point.text) in _POINTS and family_of(point) not in driver.setting.habits.heads


def event_value(driver: Driver, node: Node, scope: Scope) -> Term:
    return variable_at(driver, node, scope, BOOL)


def sort_of(driver: Driver, node: Node, shape: Shape) -> Sort:
    if shape == DISTRIBUTION and node.op == "sym" and (point := _gaussian_point(driver, family_of(node))):
        return function(point, REAL)
    if shape not in (NUMBER, UNKNOWN):
        return SORTS[shape]
    family = family_of(node)
    is_certain = driver.setting.integers.get(family) if node.op == "sym" and not is_sliced(node) else None
    if is_certain is None:
        return REAL
    if not is_certain and may_be_a_fraction(driver, family):
        return REAL
    return INT if is_certain or driver.grants(f"{name_text(family)} is an integer") else REAL


def _gaussian_point(driver: Driver, family: str) -> Sort | None:
    """A law that is defined as a Gaussian, or as a mixture of some, is one on the vectors or on the line."""
    own = driver.setting.symbols.get(family)
    said = (fact.says for fact in (own.facts if own else ()) if fact.origin == "definition" and family in fact.subjects)
    laws = [node for says in said if isinstance(says, Node) for node in contents(says).calls if is_gaussian(node)]
    if not laws:
        return None
    points = (call.args[-1] for call in driver.step.own.calls if family_of(call.args[0]) == family)
    if any(driver.shapes.of(point) != VECTOR for point in points):  # the step takes it on a space of any kind
        return None
    return VEC if any(is_isotropic(law) or driver.shapes.of(law.args[2]) == MATRIX for law in laws) else REAL


def may_be_a_fraction(driver: Driver, family: str) -> bool:
    """Whether a dimension or a horizon may be no count. One up to which the paper sums is a count anyway."""
    habits = driver.setting.habits
    is_odd = family in habits.spans or called.may_be_a_fraction(driver.setting.called(family))
    return is_odd and family not in habits.summed


def variable_at(driver: Driver, node: Node, scope: Scope, sort: Sort, arguments: Sequence[Term] = ()) -> Term:
    """A symbol or a call, with values of this sort. `arguments` stand in place of a call's own."""
    head = node.args[0] if node.op == "call" else node
    family, setting = family_of(head), driver.setting
    if head.text.endswith("^0") and sort in (VEC, MAT):  # the first of the iterates `x^k`
        head = Node("sym", (*head.args, number(0)), head.text[:-2] + "_up")
    _check(driver, node, family, sort, scope)
    if node.op == "call" and _is_a_member(driver, head, scope):
        return _member_at(driver, node, scope, sort, arguments)
    is_label = setting.habits.is_label(head) and not re.search("_(s?up|sub|sqb)", head.text)
    is_label = is_label and all(scope.get(index.text) is None for index in head.args)
    is_label = is_label and not any(
        index.text in setting.symbols and setting.symbols[index.text].varies_with for index in head.args
    )
    indices = [] if is_label else [driver.argument(index, scope) for index in head.args]
    if node.op == "call" and not arguments:
        arguments = [_argument(driver, node, at, scope) for at in range(1, len(node.args))]
    _check_length(len(indices) + len(arguments))
    name = template(head.text, tuple(map(node_text, head.args) if is_label else holes(len(indices))))
    if arguments:
        places = holes(len(arguments), len(indices))
        if arguments[0].sort == VEC:  # it is taken last, so that `f(·, z)` is a term, which a lemma can match
            arguments, places = [*arguments[1:], arguments[0]], [places[-1], *places[:-1]]
        name = call_template(name, places, node.text)
    shown, is_discrete = [*indices, *arguments], family in setting.habits.stepped or "up" in head.text
    is_discrete = is_discrete and family not in setting.habits.timed and family not in setting.unnumbered
    seen = frozenset[Term]().union(*(term.free for term in indices), arguments)
    unseen = {key: value for key, value in _implied(driver, node, head, scope) if value not in seen}
    outcomes = outcomes_of(driver, node, scope, always=sort in (BOOL, SORTS[ALGEBRA]))
    if unseen:
        name += APART + " ".join(unseen)
    term = driver.applied(
        name,
        [*shown, *unseen.values(), *outcomes],
        sort,
        re.findall("_rm|_scr", head.text),
        whole=len(indices) * is_discrete,
    )
    variable = head_of(term)
    setting.sorts.owners[variable] = family
    is_detached = bool(unseen) or outcomes not in ([], list(driver.top.outcomes))
    if is_detached or _is_unknown(driver, node, head):
        driver.obscure(variable)
    return term


def _is_a_member(driver: Driver, head: Node, scope: Scope) -> bool:
    """Whether a function is one of a class, as the f of `\\sup_{f \\in F}` is."""
    if driver.shapes.of(head) > VECTOR or head.text.startswith(("grad_", "hessian_")):
        return False
    if not head.args and scope.get(head.text) is not None:
        return True
    sets = driver.setting.solved(family_of(head)).sets
    return any(within.op == "sym" and family_of(within) in driver.setting.habits.classes for within in sets)


def _member_at(driver: Driver, call: Node, scope: Scope, sort: Sort, arguments: Sequence[Term]) -> Term:
    """One function evaluates all the members, so that it doesn't matter by which letter each is called."""
    given = list(arguments) or [_argument(driver, call, at, scope) for at in range(1, len(call.args))]
    _check_length(len(given) + 1)
    name = call_template(HOLES[0], holes(len(given), 1), call.text)
    return driver.applied(name, [driver.argument(call.args[0], scope), *given], sort, "member", opaque=True)


def _argument(driver: Driver, call: Node, at: int, scope: Scope) -> Term:
    """The 0 of `f(0)` is a vector if f is given one there."""
    plain = family_of(call.args[0]).removeprefix("grad_")
    if call.args[at] == number(0) and driver.shapes.table.get((plain, f"argument {at - 1} of {len(call.args)}")):
        others = (each for each in driver.step.own.calls if family_of(each.args[0]).removeprefix("grad_") == plain)
        shapes = {driver.shapes.of(each.args[at]) for each in others if len(each.args) == len(call.args)}
        if shapes - {UNKNOWN} == {VECTOR}:
            return ORIGIN
    return driver.argument(call.args[at], scope)


def _check_length(count: int) -> None:
    if count > MOST_ARGUMENTS:
        raise Unreadable(f"something in it has more arguments than the limit of {MOST_ARGUMENTS}")


def _check(driver: Driver, node: Node, family: str, sort: Sort, scope: Scope) -> None:
    """A reading as a real number may make a false step true."""
    setting = driver.setting
    words, name = setting.words(family), name_text(family)
    if "complex" in words:
        driver.require(f"{name} is real", "guess")
    if (
        sort == REAL
        and node.op == "sym"
        and setting.said(form_of(node)) != NUMBER
        and family in setting.habits.operands
    ):
        spaces = [part.text for within in setting.solved(family).sets for part in walk(within)]
        is_strange = any(is_capital(node) or "C_bb" in text for text in spaces) and not driver.shapes.of(node)
        is_strange = is_strange or any(text.startswith(("F_bb", "Z_bb")) for text in spaces)  # a field, or residues
        is_larger = setting.said(form_of(node)) > VECTOR and not is_an_entry(driver, form_of(node))
        if is_strange or is_an_operator(driver, node) or "operator" in words or is_larger:
            driver.require(f"{name} is a number", "guess")
    if scope.averaged and called.says(setting.called(family), _HEAVY):
        driver.require(f"the moments of {name} are finite", "guess")
    if is_generic(driver, family):
        driver.doubt(f"{name} may have another value on each side")


def is_an_entry(driver: Driver, form: Form) -> bool:
    """`W_{ij}` is one if W is a matrix and a block wouldn't fit, whatever the text calls another W with two indices."""
    is_of_a_matrix = driver.setting.shapes.table.get((form[0].rstrip("_"), "")) == MATRIX
    is_forced = form[1] == "ii" and is_of_a_matrix and driver.setting.trust in (Trust.STEP, Trust.NUMBERS)
    return is_forced or form in driver.setting.entries


def is_generic(driver: Driver, family: str) -> bool:
    """Whether it is a constant that may change from line to line."""
    is_named_so = stem_of(family) in ("c", "C", "K", "kappa", "M") and family not in driver.setting.habits.counters
    return is_named_so and "generic" in driver.setting.words(family)


def is_an_operator(driver: Driver, factor: Node) -> bool:
    """A script capital that mostly has a factor after it is one, and so is a Δ that always has."""
    if factor.op == "pow" and factor.args[1].op != "num":  # with a parameter above it
        return is_an_operator(driver, factor.args[0]) and factor.args[1].text != "T"
    family, habits = family_of(factor), driver.setting.habits
    if factor.op != "sym" or driver.setting.is_said(form_of(factor)):
        return False
    if driver.shapes.of(factor) == MATRIX and not (family in habits.heads and driver.setting.solved(family).sources):
        return False
    if re.match("[A-Z]_(cal|scr)", factor.text):
        return habits.leading[family] > 0
    return family == "Delta" and habits.leading[family] > 0 and family not in habits.alone


def _is_unknown(driver: Driver, node: Node, head: Node) -> bool:
    """Whether it has a meaning that the paper takes as known, and that its variable lacks."""
    solved = driver.setting.solved(family_of(head))
    if head.text.startswith(("grad_", "hessian_")):
        return head.text[0] == "h" or "[" in head.text or node.op != "call"
    is_primed = (
        head.text.endswith("'") and not solved.words and solved.sources is None and driver.shapes.of(node) <= NUMBER
    )
    if is_primed and node.op == "call":  # with neither f nor f'' about, f' is as free as any function
        stem = head.text.rstrip("'")
        is_primed = sum(name.rstrip("_").rstrip("'") == stem for name in driver.step.symbols) > 1
        is_primed = is_primed or stem not in ("f", "g", "h")
    if node.op == "call" and (node.text.strip(",;") or is_primed):
        return True
    takes_laws = node.op == "call" and any(driver.shapes.of(arg) == DISTRIBUTION for arg in node.args[1:])
    measures = node.op == "call" and any(driver.shapes.of(arg) in (SET, EVENT) for arg in node.args[1:])
    is_a_law = node.op == "call" and driver.shapes.of(head) == DISTRIBUTION
    if (
        is_information(node)
        or (is_a_law and (measures or weights.support_of(driver, head) is None))
        or (takes_laws and solved.sources is None)
    ):
        return True
    is_word = not is_letter(head.text) or head.text.endswith("_bb") or "_dot" in head.text or "_ddot" in head.text
    if solved.sources is None and (is_word and (node.op == "call" or (not solved.words and "_" in head.text))):
        return True
    return bool(re.search("_(sub|sqb)", head.text))


def _implied(driver: Driver, node: Node, head: Node, scope: Scope) -> Iterator[tuple[str, Term]]:
    """The bound variables that a symbol changes with: itself, those of its definition, and those in its name."""
    if not scope.bound:
        return
    pieces = re.split("[^A-Za-z]+", head.text)[1:]
    needs = driver.setting.needs(family_of(head)) | {head.text, re.sub(r"^(grad|hessian)_(\[.*\])?", "", head.text)}
    for name, value in scope.bound:
        shown = name_text(head.text)
        if name.startswith(INTEGRATED):
            depends = _is_integrated(driver, node, name)
        elif name.startswith(HIDDEN):
            depends = not (_is_unmoved(driver, head, name) and driver.grants(f"{shown} does not depend on {_of(name)}"))
        elif name == head.text and head.args and value.sort == VEC and driver.shapes.of(node) == VECTOR:
            # Beside a bound vector w, `w_i` is an entry of it if it is a number, but an iterate if it is a vector.
            depends = not driver.grants(f"{node_text(head)} is no part of {shown}")
        elif name == head.text and head.args and value.sort == INT:
            depends = not driver.grants(f"{node_text(head)} is no part of {shown}")
        elif name in needs or name in pieces or f"[{name}]" in head.text:
            depends = True
        else:
            in_label = len(name) == 1 and any(name in piece for piece in pieces if piece not in _LABELS)
            is_word = node.op == "sym" and not (head.args or is_letter(head.text)) and value.sort == INT
            in_label = in_label or (is_word and driver.setting.solved(family_of(head)).sources is None)
            in_label = in_label or (name in _TIMES and _moves(driver, node))
            depends = in_label and not driver.grants(f"{shown} does not depend on {name}", "guess")
        if depends:
            yield _of(name), value


def _moves(driver: Driver, node: Node) -> bool:
    """Whether words say that a symbol with no index changes with time. The letter of a point or an arm is reused."""
    is_bare = node.op == "sym" and not node.args and node.text not in driver.setting.integers
    return is_bare and node.text not in _POINTS and called.is_moving(driver.setting.called(node.text))


def _is_integrated(driver: Driver, node: Node, mark: str) -> bool:
    """Whether a symbol under an integral may be a function of its variable that is written without it."""
    variable, is_shown = mark.removeprefix(INTEGRATED).rstrip("!⟧"), "!" in mark
    family = family_of(node.args[0] if node.op == "call" else node)
    is_said = driver.setting.is_said(form_of(node)) and (
        is_shown or (node.op != "call" and driver.shapes.of(node) <= MATRIX)
    )
    if variable in contents(node).free or is_said or family in driver.setting.integers:
        return False
    if node.op == "sym" and (family in driver.setting.habits.heads or stem_of(family) in _FUNCTIONS):
        return True
    names, said = driver.setting.called(family), f"{node_text(node)} is a constant"
    if is_shown:
        return called.is_moving(names) and not driver.grants(said, "guess")
    is_a_parameter = stem_of(family) in PARAMETERS - {"v", "p", "theta"} and variable != UNMARKED
    return not (is_a_parameter and driver.grants(said, "guess" if called.may_move(names) else "standard"))


def _of(name: str) -> str:
    return node_text(Node("sym", (), name)).strip("∫!")


def _is_unmoved(driver: Driver, head: Node, hidden: str) -> bool:
    """Whether a symbol is probably fixed under a supremum whose body doesn't show its variable."""
    goal, family = driver.step.goal, family_of(head)
    hiding = [node for node in driver.step.own.nodes if node.op in BINDERS and node.args[0].text == hidden]
    named = {stem_of(part.text) for node in hiding for part in free_symbols(node.args[2])}
    if not hiding or stem_of(head.text) in named:
        return False
    limits = (limit for node in walk(*hiding) if node.op in ("sum", "prod") for limit in node.args[2:])
    return family in {family_of(part) for tree in (_without(goal, hiding), *limits) for part in free_symbols(tree)}


def _without(node: Node, parts: Sequence[Node]) -> Node:
    return number(0) if node in parts else node._replace(args=tuple(_without(arg, parts) for arg in node.args))


def _is_eulers(driver: Driver, gamma: Symbol | None) -> bool:
    """Whether the paper's Γ is called the gamma function, or is defined by its integral."""
    said = (fact.says for fact in (gamma.facts if gamma else ()) if fact.origin == "definition")
    return _is_eulers_by(tuple(says for says in said if isinstance(says, Node)), driver.setting.called("Gamma"))


@lru_cache(maxsize=100)
def _is_eulers_by(definitions: tuple[Node, ...], names: tuple[str, ...]) -> bool:
    texts = [node_text(says).replace(" ", "") for says in definitions]
    is_recalled = bool(texts) and all(map(_EULERS_INTEGRAL.fullmatch, texts))
    return is_recalled or called.says(names, "euler|s gamma|the gamma")


def _may_be_rebound(driver: Driver, letter: Node, own: Symbol) -> bool:
    """As by `e = y - x` or by "the residual e". A series or a limit for the constant has no free letter."""
    if letter.text == "pi" and _is_only_doubled(driver, letter):
        return False
    said = (fact.says for fact in own.facts if isinstance(fact.says, Node) and fact.says != driver.setting.goal)
    values = (says.args[1] for says in said if says.op == "rel" and says.text == "=" and says.args[0] == letter)
    is_named = bool(own.called) and not called.says(own.called, "euler\\w*|base|constant|number")
    return is_named or any(contents(value).free for value in values)


def _is_only_doubled(driver: Driver, letter: Node) -> bool:
    """Whether each use in the step is in a product that starts with 2, as a Gaussian density has it."""
    nodes = driver.step.own.nodes
    doubled = [node for node in nodes if node.op == "mul" and node.args[:2] == (number(2), letter)]
    return len(doubled) == nodes.count(letter)


def constant(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """e, π and Γ, unless the paper gives the letter a meaning of its own."""
    head = node.args[0] if node.op == "call" else node
    is_gamma = head.text == "Gamma" and node.op == "call" and len(node.args) == 2
    if (
        head.args
        or not (is_gamma or (node.op == "sym" and head.text in _CONSTANTS))
        or scope.get(head.text) is not None
    ):
        return None
    own = driver.setting.symbols.get(head.text)
    is_introduced = own is not None and (own.introduced or driver.setting.solved(head.text).sources is not None)
    is_introduced = is_introduced or (head.text == "pi" and "real" in driver.setting.words("pi"))
    is_power = head.text in driver.setting.habits.bases
    if is_introduced and is_power and head.text == "e" and driver.setting.said(form_of(node)) > NUMBER:
        is_introduced = False  # the paper's e is a vector, and this is none
    if head.text == "pi" and driver.setting.solved("pi").shapes.get("") == DISTRIBUTION:
        is_introduced = is_introduced and not _is_only_doubled(driver, head)
    is_introduced = is_introduced and not (is_gamma and _is_eulers(driver, own))
    if is_introduced or driver.shapes.of(node) > NUMBER or (is_gamma and driver.shapes.of(node.args[1]) > NUMBER):
        return None
    if head.text in driver.setting.habits.variables and not (is_power and head.text == "e"):
        if not driver.grants(f"{name_text(head.text)} has its usual meaning"):
            return None
    if own is not None and not (is_gamma or (is_power and head.text == "e")) and _may_be_rebound(driver, head, own):
        driver.require(f"{name_text(head.text)} has its usual meaning", "guess")
        driver.doubt(f"{name_text(head.text)} was read with its usual meaning")
    return make("Gamma", driver.number(node.args[1], scope)) if is_gamma else _CONSTANTS[head.text]


def unknown_value(driver: Driver, node: Node, scope: Scope) -> Value:
    shape = driver.shapes.of(node)
    term = unknown(driver, node, scope, SORTS.get(shape, REAL))
    return Row(term) if shape == ROW else term


def unknown_formula(driver: Driver, node: Node, scope: Scope) -> Term:
    return unknown(driver, node, scope, BOOL)


def unknown(driver: Driver, node: Node, scope: Scope, sort: Sort) -> Term:
    """An operation on values is a function of its parts. Anything else is a function of the bound variables in it."""
    if node.op in _EXTENSIONAL and len(node.args) <= len(HOLES):
        name = node_text(node._replace(args=tuple(Node("num", (), hole) for hole in holes(len(node.args)))))
        return driver.applied(name, [driver.argument(arg, scope) for arg in node.args], sort, opaque=True)
    if node.op == "order":
        name = template(node.text.partition(" ")[0]) + "(①)"
        around = [value for _, value in scope.bound]
        given = [driver.argument(node.args[0], scope), *around, *scope.outcomes]
        return driver.applied(name, given, sort, node.text, opaque=True)
    name, given = spelt(driver, node, scope, always_random=sort in (BOOL, SORTS[ALGEBRA]))
    return driver.applied(name, given, sort, opaque=True, whole=len(given))


def spelt(driver: Driver, node: Node, scope: Scope, always_random: bool = False) -> tuple[str, list[Term]]:
    """The name of a tree as a whole, and what it depends on. Its counters and bound variables are holes."""
    symbols = list(dict.fromkeys(free_symbols(node)))
    letters = {part.text for part in symbols if not part.args}
    rebound = {part.args[0].text for part in walk(node) if part.op in BINDERS}
    for part in (part for part in walk(node) if part.op in ("sym", "call", "form")):
        _check_length(len(part.args))
    name, given = node_text(node), list[Term]()
    marks = [part.text.partition(APART)[2] for part in walk(node) if part.op == "opaque" and APART in part.text]
    for letter in sorted(letters - rebound, key=lambda letter: _first(name_text(letter), name)):
        value = scope.get(letter)
        if value is None and driver.setting.integers.get(letter) and letter.islower():
            value = driver.argument(Node("sym", (), letter), scope)
        pattern = whole_word(name_text(letter))
        if value is not None and len(given) < len(HOLES) and not re.search(pattern + r"[_(']", name):
            name = re.sub(pattern, HOLES[len(given)], name)
            given.append(value)
    families = {family_of(part) for part in symbols}
    needs = frozenset(part.text for part in symbols).union(*map(driver.setting.needs, families))
    is_vague = "…" in name or (node.op == "opaque" and "[" in node.text)
    unseen = {
        key: value
        for key, value in scope.bound
        if value not in given
        and (key in needs or (key.startswith(HIDDEN) and "!" not in key) or (is_vague and key in name))
    }
    calls = {call.args[0]: call for call in reversed(contents(node).calls)}
    own = (calls.get(part, part) for part in symbols if part.args or scope.get(part.text) is None)
    moving = {outcome for part in own for outcome in outcomes_of(driver, part, scope)}
    name = re.sub(rf"_\{{([{HOLES}])\}}", r"_\1", name)
    name += (APART + " ".join([*marks, *map(_of, unseen)])) * bool(unseen or marks)
    return name, [*given, *unseen.values(), *(each for each in scope.outcomes if always_random or each in moving)]


def whole_word(text: str) -> str:
    return rf"(?<![A-Za-z\\]){re.escape(text)}(?![A-Za-z\u0300-\u036f\u20d7])"


def _first(text: str, within: str) -> int:
    found = re.search(whole_word(text), within)
    return found.start() if found else len(within)
