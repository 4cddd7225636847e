"""Sets as predicates: membership, inclusion and size.

A set that is summed over or counted has to be a set of integers. That loses nothing if its members are only names, as
those of a finite class are. Any other such set is opaque, with a list of its members.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.documents.formulas.nodes import UNIFORM_NAMES, UNNAMED, Node, family_of, stem_of, symbol
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.reader import Driver, Misfit, Scope, column, finite, head_of
from stabproof.documents.notation.setting import Setting
from stabproof.documents.notation.shapes import ALGEBRA, EVENT, NUMBER, SET
from stabproof.documents.notation.symbols import SORTS, spelt, variable_at
from stabproof.documents.notation.words import is_information, meaning_of
from stabproof.terms import build
from stabproof.terms.build import OO, TRUE, all_of, any_of, eq, forall, implies, negation
from stabproof.terms.sorts import BOOL, INT, REAL, Sort, function, within
from stabproof.terms.tree import Term
from stabproof.vocabulary import probability, sets


def membership(driver: Driver, node: Node, scope: Scope) -> Term:
    member, of = node.args
    return holds(driver, of, finite(column(driver.value(member, scope))), scope)


def simplex(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`p \\in \\Delta_n`, unless the paper says what that is."""
    member, of = node.args
    head = of.args[0] if of.op in ("call", "pow") else of
    size = (
        of.args[1] if of.op in ("call", "pow") and len(of.args) == 2 else head.args[0] if len(head.args) == 1 else None
    )
    size = size.args[1] if size and size.text == "range" else size
    if (
        head.text != "Delta"
        or size is None
        or size.op != "sym"
        or member.op != "sym"
        or driver.shapes.of(size) > NUMBER
    ):
        return None
    if driver.setting.solved(family_of(head)).sources is not None and not _is_a_simplex(driver, family_of(head)):
        return None
    if size.text not in driver.setting.habits.counters | {"d"} or not driver.grants(f"{node_text(of)} is the simplex"):
        return None
    index, last = scope.dummy("i", INT), driver.number(size, scope)
    weight = member._replace(args=(*member.args, symbol("ι")))
    value = driver.number(weight, scope.binding("ι", index))
    signs = forall(index, implies(all_of(index >= 1, index <= last), value >= 0))
    return all_of(signs, eq(build.ranged("sum", value, index, 1, last), 1))


def _is_a_simplex(driver: Driver, family: str) -> bool:
    """Whether its definition has a sum or a norm that is 1."""
    trees = (fact.says for fact in driver.setting.symbols[family].facts if isinstance(fact.says, Node))
    relations = (node for tree in trees for node in contents(tree).nodes if node.op == "rel" and node.text == "=")
    return any(node.args[0].op in ("sum", "over", "norm") and node.args[1].text == "1" for node in relations)


def holds(driver: Driver, node: Node, member: Term, scope: Scope) -> Term:
    """That the set holds this member."""
    if node.op == "add" and len(node.args) == 1:
        return holds(driver, node.args[0], member, scope)
    if node.op == "builder":
        return driver.formula(node.args[1], scope.binding(node.args[0].text, member))
    if is_complement(node):
        return negation(holds(driver, node.args[0], member, scope))
    if node.op == "over" and node.text in ("cup", "cap"):
        index = scope.dummy(node_text(node.args[0]), INT)
        inner = scope.binding(node.args[0].text, index)
        return _quantified(node, index, driver.formula(node.args[2], inner), holds(driver, node.args[1], member, inner))
    if node.op == "set" and node.text in ("cup", "cap", "setminus"):
        return _combined(node.text, [holds(driver, part, member, scope) for part in node.args])
    if node.op == "set" and node.text != "times":
        return _between(
            node.text, [driver.argument(end, scope) if end.op != "const" else OO for end in node.args], member
        )
    sort = sort_of_members(driver.step, node)
    sort = sort if within(member.sort, sort) else member.sort
    return predicate(driver, node, sort, scope)(member)


def predicate(driver: Driver, node: Node, sort: Sort, scope: Scope) -> Term:
    if node.op == "sym" and not node.args and (bound := scope.get(node.text)) is not None:
        if bound.sort == function(sort, BOOL):
            return bound
    if node.op in ("sym", "call"):
        found = variable_at(driver, node, scope, function(sort, BOOL))
        family = family_of(node.args[0] if node.op == "call" else node)
        own = driver.setting.symbols.get(family)
        if "_bb" in family or own is None or not (own.introduced or driver.setting.words(family)):
            driver.obscure(head_of(found))
        return found
    name, given = spelt(driver, node, scope)
    return driver.applied(name, given, function(sort, BOOL), opaque=True, whole=len(given))


def is_complement(node: Node) -> bool:
    return node.op == "pow" and node.args[1] in (symbol("c"), symbol("c_rm"), symbol("C"))


def _combined(how: str, parts: list[Term]) -> Term:
    return (
        any_of(*parts) if how == "cup" else all_of(parts[0], *(parts[1:] if how == "cap" else map(negation, parts[1:])))
    )


def _quantified(node: Node, index: Term, inside: Term, body: Term) -> Term:
    return build.exists(index, all_of(inside, body)) if node.text == "cup" else forall(index, implies(inside, body))


def _between(kind: str, ends: list[Term], member: Term) -> Term:
    if kind == "listed":
        return any_of(*(eq(member, end) for end in ends))
    low, high = ends
    above, below = (
        member > low if kind[0] == "(" else low <= member,
        member < high if kind[1] == ")" else member <= high,
    )
    return all_of(build.is_integer(member) if kind == "range" else TRUE, above, TRUE if high == OO else below)


def as_event(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """A union, an intersection or a complement of events."""
    if node.op == "over" and node.text in ("cup", "cap"):
        index = scope.dummy(node_text(node.args[0]), INT)
        inner = scope.binding(node.args[0].text, index)
        return _quantified(node, index, driver.formula(node.args[2], inner), driver.formula(node.args[1], inner))
    if is_complement(node):
        return negation(driver.formula(node.args[0], scope))
    if node.op == "set" and node.text in ("cup", "cap", "setminus"):
        return _combined(node.text, [driver.formula(part, scope) for part in node.args])
    return None


def as_value(driver: Driver, node: Node, scope: Scope) -> Term | None:
    shape = driver.shapes.of(node)
    if shape == EVENT:
        return driver.formula(node, scope)
    if shape != SET or (node.op == "sym" and not node.args and scope.get(node.text) is not None):
        return None
    member = scope.dummy("k", sort_of_members(driver.step, node))
    return sets.set_of(member, holds(driver, node, member, scope))


def inclusion(driver: Driver, node: Node, scope: Scope) -> Term | None:
    if node.text not in (r"\subset", r"\supset"):
        return None
    small, large = node.args if node.text == r"\subset" else node.args[::-1]
    shapes = {driver.shapes.of(small), driver.shapes.of(large)}
    if EVENT in shapes:
        return implies(driver.formula(small, scope), driver.formula(large, scope))
    if shapes == {ALGEBRA}:
        return probability.measurable(driver.argument(small, scope), driver.argument(large, scope))
    if large.op != "set" and shapes != {SET} and large.op != "opaque":
        raise Misfit("an inclusion stands between what are no sets")
    member = scope.dummy("k", sort_of_members(driver.step, small))
    return sets.subset(*(sets.set_of(member, holds(driver, side, member, scope)) for side in (small, large)))


def size(driver: Driver, node: Node, scope: Scope) -> Term:
    if node.op == "set" and node.text == "times":
        return build.product_of(size(driver, part, scope) for part in node.args)
    if sort_of_members(driver.step, node) != INT:
        return count(driver, node, scope)
    index = scope.dummy("k", INT)
    inside = holds(driver, node, index, scope)
    note_finite(driver, node, index, inside, scope)
    return sets.cardinality(index, inside)


def counted(driver: Driver, node: Node, scope: Scope) -> Term | None:
    return size(driver, node.args[1], scope) if meaning_of(node) == "card" and len(node.args) == 2 else None


def count(driver: Driver, node: Node, scope: Scope) -> Term:
    """The size of an opaque set."""
    name, given = spelt(driver, Node("abs", (node,)), scope)
    number = driver.applied(name, given, INT, opaque=True, whole=len(given))
    driver.axiom(number >= 0, scope)
    return number


def note_finite(driver: Driver, node: Node, index: Term, inside: Term, scope: Scope) -> None:
    """A sum over a set has a value only if the set is finite. That is seldom in doubt, and seldom said."""
    for part in leaves(node):
        is_said = "finite" in driver.setting.words(family_of(part))
        if part.op != "opaque" and (is_said or driver.grants(f"{node_text(part)} is finite")):
            driver.axiom(sets.finite_set(predicate(driver, part, INT, scope)), scope)


def leaves(node: Node) -> Iterator[Node]:
    """The named sets of which a set or a condition is made."""
    if node.op in ("set", "and", "or", "not", "add") and node.text in ("", "cup", "cap", "setminus"):
        yield from (leaf for part in node.args for leaf in leaves(part))
    elif node.op in ("in", "builder") or (node.op == "over" and node.text in ("cup", "cap")):
        yield from leaves(node.args[1])
    elif is_complement(node):
        yield from leaves(node.args[0])
    elif node.op in ("sym", "call", "opaque", "pow"):
        yield node


def _key(leaf: Node) -> str:
    return family_of(leaf.args[0] if leaf.op == "call" else leaf) if leaf.op in ("sym", "call") else node_text(leaf)


def sort_of_members(setting: Setting, node: Node) -> Sort:
    if setting.members is None:
        setting.members = _members(setting)
    found = {setting.members.get(_key(leaf), REAL) for leaf in leaves(node)}
    if node.op == "builder" and setting.shapes.of(node.args[0]) > NUMBER:
        return SORTS[setting.shapes.of(node.args[0])]
    return next(iter(found - {INT}), INT)


def _members(setting: Setting) -> dict[str, Sort]:
    """The sort of each named set's members. Sets that meet in one formula have members of one sort."""
    groups: list[set[str]] = []
    whole: set[str] = set()
    ranged: set[str] = set()  # within a range of integers
    others: dict[str, Sort] = {}
    for node in (node for tree in setting.trees for node in contents(tree).about_sets):
        is_relation = node.op == "rel" and SET in map(setting.shapes.of, node.args)
        is_size = (node.op == "abs" or meaning_of(node) == "card") and setting.shapes.of(node.args[-1]) == SET
        if node.op not in ("in", "over", "set") and not is_relation and not is_size:
            continue
        parts = node.args if is_relation else node.args[-1:] if node.op != "set" else [node]
        group = {_key(leaf) for part in parts for leaf in leaves(part)}
        groups.append(group)
        ranged |= group if any(part.text == "range" for part in parts) else set()
        is_listed = any("finite" in setting.words(name) for name in group)
        if is_listed:
            whole |= group
        if is_size or (node.op == "over" and node.text != "integral") or any(part.text == "range" for part in parts):
            whole |= group
        elif node.op == "in" and (sort := _sort_of(setting, node.args[0])) is not None:
            whole |= group if sort == INT else set()
            others |= dict.fromkeys(group, sort) if sort != INT else {}
    found = dict.fromkeys(whole, INT) | others | dict.fromkeys(ranged, INT)
    for _ in range(3):
        for group in groups:
            sorts = {found[name] for name in group if name in found}
            found |= dict.fromkeys(group, next(iter(sorts - {INT}), INT)) if sorts else {}
    return found


def _sort_of(setting: Setting, member: Node) -> Sort | None:
    """None for a member that is only a name."""
    shape = setting.shapes.of(member)
    if shape > NUMBER:
        return SORTS[shape]
    if member.op != "sym":
        return REAL
    if family_of(member) in setting.integers:
        return INT
    if stem_of(member.text) in setting.habits.counters | {"t"}:
        is_an_index = any(node.op in ("sym", "call") and member in node.args for node in setting.own.nodes)
        if is_an_index or member.text not in setting.quantities:
            return INT
    has_parts = any(node.op == "sym" and node.args and node.text == member.text != "" for node in setting.own.nodes)
    return REAL if member.text in setting.quantities or (has_parts and not member.args) else None


def is_unnamed(condition: Node) -> bool:
    return condition.op == "in" and condition.args[1].text.startswith(UNNAMED)


def label(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """A member of a set of integers that is only a name, as the x of `p(x)` is, is one of those integers."""
    own = driver.setting.symbols.get(family_of(node))
    if own and any(_is_among_names(fact.says, node) for fact in own.facts) and _is_only_a_name(driver.step, node):
        return variable_at(driver, node, scope, INT)
    if own is None or not driver.setting.sorts.of(own).sets or scope.get(node.text) is not None:
        return None
    setting = driver.step
    if family_of(node) in setting.integers or _sort_of(setting, node) is not None:
        return None
    sure = (fact.says for fact, standing, *_ in setting.facts if standing != "guess" and isinstance(fact.says, Node))
    for says in sure:
        if says.op == "in" and says.args[0] == node and sort_of_members(setting, says.args[1]) == INT:
            return variable_at(driver, node, scope, INT)
    return None


def _is_among_names(says: object, node: Node) -> bool:
    return isinstance(says, Node) and says.args[:1] == (node,) and symbol(UNIFORM_NAMES) in contents(says).nodes


def _is_only_a_name(setting: Setting, name: Node) -> bool:
    """Whether nothing changes if its values are numbered: it is only observed, or equated with another such symbol."""

    def uses(each: Node) -> Iterator[Node]:
        parents = (node for tree in setting.trees for node in contents(tree).nodes if each in node.args)
        return (node for node in parents if not (is_information(node) or _is_among_names(node, each)))

    def is_equated(node: Node) -> bool:
        return node.text in ("=", "!=", "listed") and all(side.op == "sym" for side in node.args)

    return all(is_equated(use) for node in uses(name) for each in node.args for use in uses(each))
