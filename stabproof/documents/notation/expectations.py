"""Expectations, probabilities and variances: plain, conditional, and under a law that is named.

Plain and conditional ones are over the one space of outcomes. Each other kind, such as `E_P` or `E_{x ~ P}`, has a
space of its own, so that nothing is assumed of how two kinds are related.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, replaced, symbol
from stabproof.documents.notation import divergences
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.names import APART, name_text, spelt_text
from stabproof.documents.notation.reader import Draw, Driver, Misfit, Row, Scope, Value, column, finite
from stabproof.documents.notation.shapes import ALGEBRA, EVENT, MATRIX, NUMBER, SET, VECTOR
from stabproof.documents.notation.sorts import without_averages
from stabproof.documents.notation.symbols import LAW, SORTS, spelt
from stabproof.documents.notation.words import OF_FUNCTIONS, is_mean, meaning_of
from stabproof.documents.prose import called
from stabproof.terms.build import all_of, eq, integ
from stabproof.terms.sorts import BOOL, INT, OMEGA, REAL, is_number, space
from stabproof.terms.tree import Term, call, lam, make
from stabproof.terms.vocabulary import OUTCOME, PR, TOTAL_PROBABILITY
from stabproof.vocabulary import probability as words


def average(driver: Driver, node: Node, scope: Scope) -> Value:
    body = node.args[0]
    if body.op == "drawn":
        return _drawn(driver, node, scope)
    conditions: tuple[Node, ...] = ()
    if body.op == "given":
        body, conditions = body.args[0], body.args[1:]
    time = _time(driver, node)
    if (node.text if time is None else "") != main_measure(driver):
        return _apart(driver, node, scope)
    inner = _inside(driver, scope)
    events = [part for part in conditions if _is_an_event(driver, part)]
    known = [driver.argument(part, inner) for part in conditions if part not in events]
    known += [_past(driver, time, inner)] if time is not None else []
    value = driver.formula(body, inner) if node.op == "prob" else driver.value(body, inner)
    term = column(value)
    if known and (events or not scope.outcomes):
        return _apart(driver, node, scope)
    if events:
        mean = words.on_event(term, all_of(*(driver.formula(event, inner) for event in events)))
    else:
        given = words.together(*known) if known else None
        mean = words.probability(term, given) if node.op == "prob" else words.expectation(term, given)
    if mean.op == "integ" and node.text and time is None:
        mean = make("integ", *mean.args, hint=node.text)
    elif mean.op == "call" and mean.data[0] in words.MEANS.values() and node.text and time is None:
        mean = call(mean.data[0], mean.data[1], mean.args, hint=node.text)
    for part in (*conditions, *filter(None, [time])) if known else ():
        _grant_known(driver, node, part, words.together(*known), inner)
    return Row(mean) if isinstance(value, Row) else finite(mean) if scope.averaged else mean


def _is_an_event(driver: Driver, condition: Node) -> bool:
    """A set is one if the paper takes its probability. Otherwise it is a random set, such as a batch."""
    shape, own = driver.shapes.of(condition), driver.setting.symbols.get(family_of(condition))
    if shape != SET or condition.op != "sym" or own is None:
        return shape == EVENT
    nodes = (node for use in own.uses for node in contents(use.tree).nodes)
    measured = (node for node in nodes if node.op == "prob" or (node.op == "call" and node.args[0] == symbol("P")))
    return any(condition in _sets_in(part) for node in measured for part in node.args)


def _sets_in(node: Node) -> list[Node]:
    return [each for arg in node.args for each in _sets_in(arg)] if node.op in ("set", "and", "or") else [node]


def plain(driver: Driver, node: Node, scope: Scope) -> Value | None:
    """`E(X)` and `P(A)` in plain letters, unless the paper has a function of that name."""
    head, body, *conditions = node.args
    is_of_events = head == symbol("P") and all(driver.shapes.of(each) == EVENT for each in node.args[1:])
    if is_of_events and scope.outcomes and not node.text and not main_measure(driver):
        return average(driver, Node("prob", (Node("and", node.args[1:]),)), scope)
    if not is_mean(node) or _is_a_function(driver, head) or driver.shapes.of(body) > MATRIX:
        return None
    driver.require("E is the expectation")
    return average(driver, Node("expect", (Node("given", node.args[1:]) if conditions else body,)), scope)


def _is_a_function(driver: Driver, head: Node) -> bool:
    setting = driver.setting
    own, names = setting.symbols.get(head.text), setting.called(head.text)
    if called.says(names, "expect\\w+|mean"):
        return False
    said = (fact.says for fact in (own.facts if own else ()) if fact.origin == "definition")
    equations = (says.args for says in said if isinstance(says, Node) and says.op == "rel")
    is_defined = any(
        name.args[:1] == (head,) and name.args[1] in contents(value).nodes and not _is_averaged(value)
        for name, value in equations
    )
    is_described = bool(names) or not setting.words(head.text).isdisjoint((*OF_FUNCTIONS, "function", "matrix", "set"))
    return is_defined or is_described or setting.habits.has_energies


def _is_averaged(value: Node) -> bool:
    return bool(contents(value).averages) or any(
        part.op == "integral" or part.text == "integral" for part in contents(value).nodes
    )


def _inside(driver: Driver, scope: Scope) -> Scope:
    """The scope under a plain expectation, which averages over all that is random."""
    driver.axiom(TOTAL_PROBABILITY, scope)
    if any(OUTCOME in value.free for _, value in scope.bound):
        raise Misfit("an expectation stands inside another over the same outcomes")
    return scope._replace(outcomes=(*(part for part in scope.outcomes if part != OUTCOME), OUTCOME), averaged=True)


def _time(driver: Driver, node: Node) -> Node | None:
    """The t of `E_t`, which stands for all that is known by then."""
    if len(node.args) != 2 or node.args[1].args or driver.shapes.of(node.args[1]) > NUMBER:
        return None
    letter, defined = node.args[1], driver.setting.habits.conditioning
    step = node.text.removeprefix(letter.text)
    is_a_time = letter.text in ("t", "k") or (letter.text in ("n", "s", "j") and defined is not None)
    if not is_a_time or step not in ("", " - 1", " + 1") or node.args[0].op == "drawn":
        return None
    one = Node("num", (), "1")
    return Node("add", (letter, one if "+" in step else Node("neg", (one,)))) if step else letter


def _past(driver: Driver, time: Node, scope: Scope) -> Term:
    if defined := driver.setting.habits.conditioning:
        return driver.argument(replaced(defined[1], defined[0], time), scope)
    is_other = "other expectation" in driver.conventions
    driver.require(
        "an expectation with a time below it is conditional on the past", "guess" if is_other else "standard"
    )
    return driver.applied(f"ℱ_①{APART}1", [driver.argument(time, scope), OUTCOME], SORTS[ALGEBRA], whole=1)


def _grant_known(driver: Driver, node: Node, condition: Node, given: Term, scope: Scope) -> None:
    """At time t the iterate x_t is known, if the rule that moves it gives x_{t+1}."""
    time = condition.args[-1] if driver.shapes.of(condition) == ALGEBRA and condition.args else condition
    name = f"time {node_text(time)}" if time is condition and node.text else node_text(condition)
    stepped = sorted((contents(node).free | driver.step.own.free) & driver.setting.habits.stepped)
    iterates = (Node("sym", (time,), family.removesuffix("_")) for family in stepped)
    known = [part for part in iterates if _moves_forward(driver, part)]
    for part in dict.fromkeys((*known, *_in_its_means(driver, node))):
        value = column(driver.value(part, scope))
        if OUTCOME in value.free and driver.grants(f"{node_text(part)} is known, given {name}"):
            driver.axiom(words.measurable(value, given), scope)


def _in_its_means(driver: Driver, average: Node) -> Iterator[Node]:
    """Whoever writes `E_t[g_t] = h(x_t)` takes x_t as known at time t."""

    def condition(node: Node) -> object:
        return node.op == "expect" and (node.text, node.args[0].args[1:] if node.args[0].op == "given" else ())

    for fact, standing, *_ in driver.step.facts:
        says = fact.says
        if isinstance(says, Node) and says.op == "rel" and standing != "guess" and says != driver.setting.goal:
            if (
                condition(says.args[0]) == condition(average._replace(op="expect"))
                and not contents(says.args[1]).averages
            ):
                yield from (
                    part
                    for part in free_symbols(says.args[1])
                    if part.args and "grad_" not in part.text and family_of(part) not in contents(says).heads
                )


def _moves_forward(driver: Driver, node: Node) -> bool:
    own = driver.setting.symbols.get(family_of(node))
    rules = (fact.says for fact in (own.facts if own else ()) if isinstance(fact.says, Node) and fact.says.op == "rel")
    names = (rule.args[0] for rule in rules if "=" in rule.text[:2] and rule.args[0].op == "sym")
    moved = (name.args[0] for name in names if family_of(name) == family_of(node))
    steps = {index.args[-1] for index in moved if index.op == "add"}
    return steps == {Node("num", (), "1")} and driver.shapes.of(node) == VECTOR


def grant_fixed_start(driver: Driver) -> None:
    """A first iterate that stands outside every expectation, as the x_0 of a rate does, is not random."""
    if not driver.top.outcomes or not driver.generous:
        return
    for part in contents(without_averages(driver.setting.goal)).nodes:
        if (
            part.op == "sym"
            and [index.text for index in part.args] in (["0"], ["1"])
            and driver.shapes.of(part) == VECTOR
        ):
            value = column(driver.value(part, driver.top))
            if OUTCOME in value.free and driver.grants(f"{node_text(part)} is not random"):
                driver.axiom(eq(value, driver.applied(node_text(part), [], value.sort, "fixed")), driver.top)


def main_measure(driver: Driver) -> str:
    """The subscript of the step's expectations, if all have the same, and none stands in another."""
    own = driver.setting.own
    kinds = {node.text if node.op != "call" else "" for node in own.averages}
    if len(kinds) != 1 or "" in kinds or _time(driver, own.averages[0]) is not None:
        return ""
    is_nested = any(contents(node.args[0]).averages for node in own.averages)
    return "" if is_nested or not own.free.issuperset(map(family_of, own.averages[0].args[1:])) else kinds.pop()


def _apart(driver: Driver, node: Node, scope: Scope) -> Value:
    body = node.args[0]
    conditions = body.args[1:] if body.op == "given" else ()
    label = "|".join(filter(None, [spelt_text(node.text), ", ".join(map(node_text, conditions))]))
    named = {part.text for tree in (*node.args[1:], *conditions) for part in free_symbols(tree)}
    # A measure that names a bound variable may change with it, and so may whatever is random under it.
    changes = [value for name, value in scope.bound if name in named]
    outcome = scope.dummy("ω", space(f"{label}{APART}" if label or not conditions else APART))
    inner = scope._replace(outcomes=(*changes, *scope.outcomes, outcome), averaged=True)
    if conditions and not scope.outcomes:  # the outcome that is conditioned on
        inner = inner._replace(
            outcomes=(driver.applied(f"{APART}the condition", [], OMEGA, opaque=True), *inner.outcomes)
        )
    body = body.args[0] if conditions else body
    return _mean(
        driver, node, driver.formula(body, inner) if node.op == "prob" else driver.value(body, inner), outcome, scope
    )


def _mean(driver: Driver, node: Node, value: Value, outcome: Term, scope: Scope) -> Value:
    driver.axiom(eq(integ(outcome, 1), 1), scope)
    term = column(value)
    if term.sort == BOOL:
        return PR(lam(outcome, term))
    if is_number(term.sort):
        return finite(integ(outcome, term)) if scope.averaged else integ(outcome, term)
    name = f"𝔼_{{{outcome.sort.name.partition(APART)[0]}}}[①]".replace("_{}", "")
    mean = driver.applied(name, [lam(outcome, term)], term.sort, opaque=True)
    return Row(mean) if isinstance(value, Row) else mean


def _drawn(driver: Driver, node: Node, scope: Scope) -> Value:
    name, body, law = node.args[0].args
    if (weighted := divergences.weighted_mean(driver, node, scope)) is not None:
        return weighted
    label, given = spelt(driver, law, _with_indices(driver, law, scope))
    outcome = scope.fresh(name_text(name.text), space(f"∼{label}"))
    shape = driver.shapes.of(name)
    is_an_index = name.text in driver.setting.whole_in(body)
    sort = SORTS[shape] if shape > NUMBER else INT if is_an_index else REAL
    draw = driver.applied(LAW + label, [*given, outcome], sort, opaque=True, whole=len(given))
    own = tuple(part for part in given if part not in scope.outcomes or any(part in each.given for each in scope.draws))
    inner = scope.drawing(Draw(name.text, outcome, own, name.text in contents(body).free), draw)
    if body.op == "drawn":
        value = driver.value(node._replace(args=(body,)), inner)
    else:
        value = driver.formula(body, inner) if node.op == "prob" else driver.value(body, inner)
    return _mean(driver, node, value, outcome, scope)


def _with_indices(driver: Driver, law: Node, scope: Scope) -> Scope:
    """`P_S` is the same family of laws whether S is bound or free."""
    is_indexed = law.op == "sym" and not driver.setting.habits.is_label(law)
    for index in law.args[1:] if law.op == "call" else law.args * is_indexed:
        if index.op == "sym" and not index.args and scope.get(index.text) is None:
            scope = scope.binding(index.text, driver.argument(index, scope))
    return scope


def moment(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """A variance or a covariance."""
    is_variance = node.text == "variance" or (node.args[0].text.lower() == "var" and node.text.rstrip(",") == "|")
    if not (is_variance or (meaning_of(node) == "cov" and not node.text)) or node.args[0].args:
        return None
    if main_measure(driver) or ("|" in node.text and not scope.outcomes):
        return None
    inner = _inside(driver, scope)
    first, *others = (driver.argument(arg, inner) for arg in node.args[1:])
    if not is_variance:
        return words.covariance(first, others[0] if others else first)
    if any(_is_an_event(driver, part) for part in node.args[2:]) or not is_number(first.sort):
        return None
    return words.variance(first, words.together(*others) if others else None)
