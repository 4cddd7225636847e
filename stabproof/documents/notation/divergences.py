"""Distributions, their divergences, entropy and mutual information."""

from __future__ import annotations

import re

from stabproof.documents.formulas.nodes import (
    BINDERS,
    HOLE,
    SLICE,
    UNIFORM,
    UNIFORM_NAMES,
    UNMARKED,
    Node,
    family_of,
    free_symbols,
    is_sliced,
    number,
    replaced,
    stem_of,
    symbol,
)
from stabproof.documents.notation import sets, weights
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.names import APART
from stabproof.documents.notation.reader import Draw, Driver, Misfit, Scope, column, finite, head_of
from stabproof.documents.notation.shapes import DISTRIBUTION, NUMBER, SET, TRUTHS, UNKNOWN, VECTOR, form_of
from stabproof.documents.notation.symbols import INTEGRATED, SORTS, variable_at
from stabproof.documents.notation.words import SCALARS, is_gaussian, is_information, meaning_of, product_law
from stabproof.documents.prose import called
from stabproof.terms import vocabulary
from stabproof.terms.build import ORIGIN, ZERO, all_of, any_of, declare, eq, floor, forall, implies, integ, log, ranged
from stabproof.terms.definedness import define
from stabproof.terms.sorts import INT, MAT, REAL, SPACE, VEC, function
from stabproof.terms.tree import Term, lam, make
from stabproof.terms.vocabulary import OUTCOME, TOTAL_PROBABILITY
from stabproof.vocabulary import information, probability

PAIR = f"({HOLE}, {HOLE})"
_p, _q = declare("p q")
_OF_COINS = define("kl({}, {})", [_p, _q], _p * log(_p / _q) + (1 - _p) * log((1 - _p) / (1 - _q)))
_OTHER_MEASURES = r"(finite|positive|signed|negative|arbitrary) measures?|unnormali[sz]ed|sub ?probability"
_TUPLE = re.compile(r"\(([A-Za-z]+)_\{1\}, (?:\1_\{2\}, )?\\dots, \1_\{(\w+)\}\)")
_LOG_2 = Node("fn", (Node("num", (), "2"),), "log")


def gaussian(driver: Driver, node: Node, scope: Scope) -> Term | None:
    is_law = node.args[0].text != "N" or any(_is_a_law_in(part, node) for part in driver.step.own.nodes)
    if not is_gaussian(node) or not (is_law or driver.shapes.of(node) == DISTRIBUTION):
        return None
    mean, spread = (driver.argument(arg, scope) for arg in node.args[1:])
    if spread.sort == MAT and driver.sizes.is_padded:
        return None
    return information.gaussian(ORIGIN if spread.sort == MAT and mean == ZERO else mean, spread)


def _is_a_law_in(parent: Node, node: Node) -> bool:
    return node in parent.args[1:] and (parent.text in (r"\sim", "‖") or meaning_of(parent) in ("kl", "tv"))


def mixture(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """Arithmetic on distributions is that on their densities."""
    if driver.shapes.of(node) != DISTRIBUTION or (
        node.op != "mul" and driver.shapes.of(node.args[node.op == "sum"]) != DISTRIBUTION
    ):
        return None
    inner = scope.binding(node.args[0].text, scope.fresh(node_text(node.args[0]), INT)) if node.op == "sum" else scope
    parts = [driver.argument(arg, inner if node.op == "sum" and at < 2 else scope) for at, arg in enumerate(node.args)]
    if len({part.sort for part in parts if part.sort.kind == "function"}) > 1:
        parts = [_on_any_space(driver, part) for part in parts]
    laws = [part for part in parts if part.sort.kind == "function"]
    if not laws or (len(laws) != len(parts) if node.op == "add" else len(laws) > 1):
        raise Misfit("its distributions are not mixed")
    point = scope.dummy("x", laws[0].sort.parts[0])
    values = [part(point) if part in laws else part for part in parts]
    if node.op == "sum":
        return lam(point, ranged("sum", values[1], values[0], *values[2:]))
    return lam(point, make(node.op, *values) if len(values) > 1 or node.op == "neg" else values[0])


def densities(driver: Driver, nodes: tuple[Node, ...], scope: Scope) -> list[Term]:
    # A vector stands for its law, if it is random, or for the distribution whose weights it holds.
    whole = scope._replace(outcomes=())
    laws = [column(driver.value(node, whole if _is_paired(driver, node, scope) else scope)) for node in nodes]
    name = f"①{APART}the laws of its vectors"
    laws = [driver.applied(name, [law], SORTS[DISTRIBUTION], opaque=True) if law.sort == VEC else law for law in laws]
    if laws[0].sort != laws[1].sort:
        laws = [_on_any_space(driver, law) for law in laws]
    if laws[0].sort != laws[1].sort or laws[0].sort.kind != "function" or laws[0].sort.parts[1] != REAL:
        raise Misfit("a divergence is taken between what are no distributions")
    return laws


def _is_paired(driver: Driver, node: Node, scope: Scope) -> bool:
    """Whether the step takes its law jointly with another's. That law is the same at every outcome."""
    if scope.averaged or not scope.outcomes or driver.shapes.of(node) != VECTOR:
        return False
    laws = (law for call in driver.step.own.calls if meaning_of(call) == "kl" for law in call.args[1:])
    return any(law.text == PAIR and node in law.args for law in laws)


def _on_any_space(driver: Driver, law: Term) -> Term:
    """A Gaussian beside a law of which nothing is known is one such law more."""
    if law.sort not in (function(VEC, REAL), function(REAL, REAL)):
        return law
    return driver.applied(f"①{APART}the space of its laws", [law], SORTS[DISTRIBUTION], opaque=True)


def are_positive(driver: Driver, nodes: tuple[Node, ...]) -> bool:
    """The library knows most about positive densities. A weak inequality between divergences extends to the rest."""
    doubtful = [
        node
        for node in nodes
        if not is_gaussian(node) and "positive density" not in driver.setting.words(family_of(node))
    ]
    if not doubtful:
        return True
    names = " and ".join(map(node_text, doubtful))
    return driver.step.goal.text in ("<=", ">=", "=") and driver.grants(f"the densities of {names} are positive")


def divergence(driver: Driver, node: Node, scope: Scope) -> Term | None:
    meaning, laws = meaning_of(node), node.args[1:]
    if meaning not in ("kl", "tv") or len(laws) != 2:
        return None
    if meaning == "kl" and "other logarithm" in driver.conventions:
        driver.require("KL is in nats")
        driver.doubt("the base of its logarithms is not certain")
    _check_normalised(driver, node)
    if meaning == "kl" and (each := _per_sample(driver, node, scope)) is not None:
        return each
    if meaning == "kl" and all(meaning_of(law) == "bernoulli" and len(law.args) == 2 for law in laws):
        return _OF_COINS(*(finite(driver.number(law.args[1], scope)) for law in laws))
    support = weights.support_of(driver, laws[0]) or weights.support_of(driver, laws[1])
    if support and all(law.op == "sym" and not law.args for law in laws):
        if meaning == "tv" or are_positive(driver, laws):
            return _by_weights(driver, support, meaning, laws, scope)
    if {driver.shapes.of(law) for law in laws} - {DISTRIBUTION, UNKNOWN, VECTOR} or any(
        law.op in TRUTHS for law in laws
    ):
        coins = _of_coins(driver, node, scope)
        return _unknown(driver, node, scope) if coins is None else coins
    first, second = densities(driver, laws, scope)
    for law, term in zip(laws, (first, second), strict=True):
        if not is_gaussian(law) and _has_other_uses(driver, law):
            driver.obscure(head_of(term))
    if are_positive(driver, laws):
        return (vocabulary.KL if meaning == "kl" else vocabulary.TV)(first, second)
    return (information.relative_entropy if meaning == "kl" else information.total_variation)(first, second)


def _per_sample(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`KL(P, Q)` by way of the laws of n samples, in a step that has those."""
    powers = {found: part for part in driver.step.own.nodes if (found := product_law(part))}
    for count in dict.fromkeys(count for _, count in powers):
        laws = [powers[law, count] for law in node.args[1:] if (law, count) in powers]
        if len(laws) == 2 and driver.grants("the divergence of n independent samples is n times that of one"):
            whole = driver.number(node._replace(args=(node.args[0], *laws)), scope)
            return finite(whole) / driver.number(count, scope)
    return None


def by_its_weights(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`P(E)` for a distribution on a finite set, and a divergence that the paper defines by a sum of such weights."""
    head, *given = node.args
    if len(given) == 1 and driver.shapes.of(given[0]) == SET and (total := weights.mass_of(driver, head, given[0])):
        return driver.number(total, scope)
    if node.text != "‖" or meaning_of(node) or not all(weights.is_carried(driver, law) for law in given):
        return None
    sure = (fact for fact, standing, *_ in driver.step.facts if standing != "guess" and fact.origin == "definition")
    for name, value in (fact.says.args for fact in sure if isinstance(fact.says, Node) and fact.says.op == "rel"):
        if name == node and contents(value).heads == {law.text for law in given}:
            return driver.number(value, scope)
    return None


def _check_normalised(driver: Driver, node: Node) -> None:
    for law in node.args[1:]:
        if law.op == "sym" and called.says(driver.setting.called(family_of(law)), _OTHER_MEASURES):
            driver.require(f"{node_text(law)} is a probability measure", "guess")
    own = driver.setting.symbols.get(family_of(node.args[0]))
    said = (fact.says for fact in (own.facts if own and meaning_of(node) == "tv" else ()))
    equations = (says.args for says in said if isinstance(says, Node) and says.op == "rel" and says.text in ("=", ":="))
    if any(meaning_of(name) == "tv" and _is_a_whole_distance(value) for name, value in equations):
        driver.require("the total variation is half the distance of the densities", "guess")
        driver.doubt("the paper's total variation may have no factor 1/2")


def _is_a_whole_distance(value: Node) -> bool:
    is_summed = value.op in ("over", "integral", "sum") and value.args[1].op == "abs"
    return is_summed or (value.op == "norm" and value.text == "1")


def _by_weights(driver: Driver, support: weights.Support, meaning: str, laws: tuple[Node, ...], scope: Scope) -> Term:
    for law in laws:
        driver.axiom(
            driver.formula(weights.is_distribution(support, law, ">=" if meaning == "tv" else ">"), scope), scope
        )
    return driver.number(weights.written_out(support, meaning, laws), scope)


def _has_other_uses(driver: Driver, law: Node) -> bool:
    """Whether the step also has its weights, such as `p_i` or `P(A)`, which are not tied to its density."""
    name = (law.args[0] if law.op == "call" else law).text
    nodes = (node for tree in driver.step.trees for node in contents(tree).nodes)
    heads = ((node.args[0], node) if node.op == "call" else (node, node) for node in nodes)
    return law.op != "sym" or any(
        head.text == name and (node.op == "call" or head.args != law.args) for head, node in heads
    )


def _unknown(driver: Driver, node: Node, scope: Scope) -> Term:
    """Between numbers or vectors it is some divergence, and so not negative."""
    if not driver.grants(f"{node_text(node.args[0])} is finite"):
        raise Misfit("a divergence is taken between what are no distributions")
    value = variable_at(driver, node, scope, REAL)
    driver.obscure(head_of(value))
    driver.axiom(value >= 0, scope)
    return value


def _of_coins(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """Between two numbers, KL is that of Bernoulli laws, unless the paper defines it for numbers in another way."""
    if meaning_of(node) != "kl" or "other logarithm" in driver.conventions:
        return None
    if any(driver.shapes.of(each) != NUMBER for each in node.args[1:]) or _is_another(driver, node.args[0]):
        return None
    if all(each.op == "expect" and each.span and "Exp" in each.span.text for each in node.args[1:]):
        return None  # exponential laws
    names = [each.text + "_" for each in node.args[1:] if each.op == "sym" and not each.args]
    if len(names) == 2 and not driver.setting.symbols.keys().isdisjoint(names):
        return None  # p has the weights p_i
    if not driver.grants(f"{node_text(node.args[0])} of two numbers is that of Bernoulli laws"):
        return None
    p, q = (finite(driver.number(each, scope)) for each in node.args[1:])
    driver.axiom(implies(all_of(p > 0, p < 1, q > 0, q < 1), _OF_COINS(p, q) >= 0), scope)
    return _OF_COINS(p, q)


def _is_another(driver: Driver, head: Node) -> bool:
    """Whether a definition of it has no sum, integral or mean, and is not the two terms that coins give."""
    own = driver.setting.symbols.get(family_of(head))
    said = (fact.says for fact in (own.facts if own else ()) if fact.origin == "definition")
    equations = (says.args for says in said if isinstance(says, Node) and says.op == "rel")
    for name, value in (pair for pair in equations if pair[0].args[:1] == (head,) and len(pair[0].args) == 3):
        is_of_laws = any(part.op in ("sum", "over", "integral", "expect") for part in contents(value).nodes)
        rests = [Node("add", (number(1), Node("neg", (each,)))) for each in name.args[1:]]
        terms = (Node("mul", (p, Node("fn", (Node("div", (p, q)),), "log"))) for p, q in (name.args[1:], rests))
        if not is_of_laws and not (value.op == "add" and set(value.args) == set(terms)):
            return True
    return False


def distance(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`\\|P - Q\\|_{TV}` and `\\|P - Q\\|_1`."""
    inside = node.args[0]
    if node.text not in ("TV", "T V", "1") or inside.op != "add" or len(inside.args) != 2 or inside.args[1].op != "neg":
        return None
    laws = inside.args[0], inside.args[1].args[0]
    if any(driver.shapes.of(law) != DISTRIBUTION for law in laws):
        return None
    first, second = densities(driver, laws, scope)
    half = (vocabulary.TV if are_positive(driver, laws) else information.total_variation)(first, second)
    if node.text != "1":
        driver.doubt("the total variation norm was read as half the L1 norm")
    return 2 * half if node.text == "1" else half


def weighted_mean(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`E_{x ~ P}` as an integral against the density of P, where the step also has a divergence of P."""
    name, body, law = node.args[0].args
    support = weights.support_of(driver, law)
    if support and node.op == "expect" and body.op != "drawn" and name.text in contents(body).free:
        index = support.total.args[0]
        if index == name or index.text not in contents(body).free:
            driver.axiom(driver.formula(weights.is_distribution(support, law, ">="), scope), scope)
            total = support.sum_of(Node("mul", (support.at(law), replaced(body, name, index))))
            if not _moves_unseen(driver, name, body):
                return driver.argument(total, scope)
    is_compared = any(meaning_of(part) in ("kl", "tv") and law in part.args for part in driver.step.own.nodes)
    is_reweighted = _is_reweighted(driver, name)
    if (
        not (is_compared or is_reweighted)
        or node.op != "expect"
        or body.op == "drawn"
        or name.text in contents(body).operands
    ):
        return None
    if driver.shapes.of(name) > NUMBER or driver.shapes.of(law) != DISTRIBUTION or is_gaussian(law):
        return None
    if name.text not in contents(body).free or any(
        name in part.args for part in contents(body).nodes if part.op == "sym"
    ):
        return None
    point, density = scope.fresh(node_text(name), SPACE), _on_any_space(driver, column(driver.value(law, scope)))
    if is_reweighted:
        driver.axiom(information.density(density), scope)
    inner = scope.drawing(Draw(name.text, point, (), True), point)
    mean = integ(point, density(point) * finite(driver.number(body, inner)))
    return finite(mean) if scope.averaged else mean


def integral(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`\\int p(x) f(x) \\, dx` or `\\int \\min(p, q)`, on the space of the distributions p and q."""
    name, body, within = node.args
    if within.text not in (name.text, "X_cal", "Omega"):
        return None
    parts = contents(body)
    if name.text == UNMARKED:
        laws = [part for part in dict.fromkeys(free_symbols(body)) if driver.shapes.of(part) == DISTRIBUTION]
        if parts.calls or any(
            part not in laws and not driver.setting.is_said(form_of(part)) and stem_of(part.text) not in SCALARS
            for part in free_symbols(body)
        ):
            return None
        name = symbol("x" + APART)
        for law in laws:
            body = replaced(body, law, Node("call", (law, name)))
    calls = [call for call in contents(body).calls if name in call.args[1:]]
    laws = [call.args[0] for call in calls if len(call.args) == 2 and driver.shapes.of(call.args[0]) == DISTRIBUTION]
    if not laws or len(calls) != sum(part.text == name.text for part in contents(body).nodes if part.op == "sym"):
        return None
    if not driver.grants(f"the density of {node_text(laws[0])} is for the measure of its integral"):
        return None
    point = scope.fresh(name.text, SPACE)
    inner = scope.binding(name.text, point).binding(f"{INTEGRATED}{name.text}!⟧", point)
    for law in dict.fromkeys(laws):
        if (density := driver.argument(law, scope)).sort == SORTS[DISTRIBUTION]:
            driver.axiom(information.density(density), scope)
    return finite(integ(point, driver.number(body, inner)))


def _is_reweighted(driver: Driver, name: Node) -> bool:
    """Whether the step draws the letter from two laws, and has the density of one at it, as in a change of measure."""
    own, letter = driver.step.own, name.text.rstrip("'")
    draws = [part.args for part in own.nodes if part.op == "drawn" and part.args[0].text.rstrip("'") == letter]
    laws, points = {law for _, _, law in draws}, {point for point, _, _ in draws}
    is_weighed = any(len(call.args) == 2 and call.args[0] in laws and call.args[1] in points for call in own.calls)
    return len(laws) > 1 and is_weighed and own.free.isdisjoint(point.text for point in points)


def _moves_unseen(driver: Driver, name: Node, body: Node) -> bool:
    """Whether something in the body may depend on the draw without showing it."""
    parts = contents(body)
    is_spelt = any(part.op in ("opaque", "expect", "prob") or part.op in BINDERS for part in parts.nodes)
    return is_spelt or any(name.text in driver.setting.needs(family) for family in parts.free)


def information_of(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`H(X, Y | Z)` and `I(X; Y | Z)`, of random variables."""
    head, *arguments = node.args
    gaps = node.text or "," * (len(arguments) - 1)
    if head.text == "H" and len(arguments) == 1 and driver.shapes.of(arguments[0]) == DISTRIBUTION:
        return _entropy(driver, node, scope)
    if not is_information(node) or not scope.outcomes or (head.text[0] == "H" and _is_defined(driver, head)):
        return None
    if not all(argument.op == "sym" and driver.shapes.of(argument) != DISTRIBUTION for argument in arguments):
        return None
    is_random = (driver.setting.solved(family_of(each)).is_random or each.text in "XYZ" for each in arguments)
    if head.text[0] == "H" and not all(is_random):
        return None
    groups: list[list[Term]] = [[]]
    for gap, argument in zip("," + gaps, arguments, strict=True):
        groups += [[]] * (gap != ",")
        groups[-1] = [*groups[-1], _observed(driver, argument, scope._replace(outcomes=(OUTCOME,)))]
    driver.axiom(TOTAL_PROBABILITY, scope)
    driver.require("its random variables are discrete")
    parts = [probability.together(*group) for group in groups]
    nats = information.entropy(*parts) if head.text[0] == "H" else information.mutual_information(*parts)
    if (masses := weights.masses_of(driver, node)) and are_positive(driver, masses[1:]):
        nats = _by_weights(driver, masses[0], "entropy", masses[1:], scope)
    if "other logarithm" not in driver.conventions:
        return nats
    is_binary = any(
        part.op == "div" and part.args[1] == _LOG_2 and not part.args[1].span for part in driver.step.own.nodes
    )
    driver.require(f"information is in {'bits' if is_binary else 'nats'}", "standard" if is_binary else "guess")
    return nats / log(2) if is_binary else nats


def _observed(driver: Driver, node: Node, scope: Scope) -> Term:
    """`X_{1:n}` is what its members show together, and so is the S of `S = (X_1, \\dots, X_n)`."""
    for value in driver.step.values_of(node):
        if value.op == "opaque" and len(value.args) == 2 and (found := _TUPLE.fullmatch(value.text)):
            if found[2] == value.args[1].text:
                node = value.args[0]._replace(args=(Node("form", (number(1), value.args[1]), SLICE),))
    if not is_sliced(node) or len(node.args) != 1:
        return driver.argument(node, scope)
    index, ends = scope.dummy("i", INT), [driver.argument(end, scope) for end in node.args[0].args]
    member = driver.argument(node._replace(args=(symbol("ι"),)), scope.binding("ι", index))
    return probability.history(index, member, *(end if end.sort == INT else floor(end) for end in ends))


def _is_defined(driver: Driver, head: Node) -> bool:
    return driver.setting.solved(head.text).sources is not None


def _entropy(driver: Driver, node: Node, scope: Scope) -> Term | None:
    if _is_defined(driver, node.args[0]) or "other logarithm" in driver.conventions:
        return None
    if not driver.grants("H is the entropy, in nats"):
        return None
    if (support := weights.support_of(driver, node.args[1])) and are_positive(driver, node.args[1:]):
        return _by_weights(driver, support, "entropy", node.args[1:], scope)
    law = column(driver.value(node.args[1], scope))
    driver.obscure(head_of(law))  # the measure that it is a density for is not written
    return information.density_entropy(law)


def law_of(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`X ~ P`."""
    if node.text != r"\sim":
        return None
    if node.args[1].args[:1] in ((symbol(UNIFORM),), (symbol(UNIFORM_NAMES),)):
        return _uniform(driver, node.args[0], node.args[1].args[1], scope)
    if meaning_of(node.args[1]) == "bernoulli" and len(node.args[1].args) == 2:
        value, mean = driver.of_sort(node.args[0], scope, REAL, INT), driver.argument(node.args[1].args[1], scope)
        is_a_bit = any_of(eq(value, 0), eq(value, 1))
        if not scope.outcomes or OUTCOME in mean.free:  # its mean is then a conditional one
            raise Misfit("the law is not known")
        driver.axiom(TOTAL_PROBABILITY, scope)
        return all_of(is_a_bit, eq(probability.expectation(value), mean))
    if not scope.outcomes or not is_gaussian(node.args[1]):
        raise Misfit("the law is not known")
    driver.axiom(TOTAL_PROBABILITY, scope)
    return probability.has_density(driver.argument(node.args[0], scope), driver.argument(node.args[1], scope))


def _uniform(driver: Driver, member: Node, within: Node, scope: Scope) -> Term:
    """Each member of a finite set that is not random has the same chance."""
    value = driver.of_sort(member, scope, INT, REAL)
    if not scope.outcomes or OUTCOME not in value.free:
        raise Misfit("the law is not known")
    driver.axiom(TOTAL_PROBABILITY, scope)
    if within.text == "listed" and set(within.args) == {number(1), Node("neg", (number(1),))}:
        return eq(probability.expectation(value), 0)
    point = scope.dummy("k", INT)
    inside = sets.holds(driver, within, point, scope) if within.op == "sym" or within.text == "range" else None
    if inside is None or value.sort != INT or OUTCOME in inside.free:
        raise Misfit("the law is not known")
    if within.op == "sym":
        size = sets.size(driver, within, scope)
    else:
        low, high = (driver.of_sort(end, scope, INT) for end in within.args)
        size = high if within.args[0] == number(1) else high - low + 1
    driver.doubt(f"it is not said of what {node_text(member)} is independent")
    chances = forall(point, implies(inside, eq(probability.probability(eq(value, point)), 1 / size)))
    return all_of(sets.holds(driver, within, value, scope), chances)
