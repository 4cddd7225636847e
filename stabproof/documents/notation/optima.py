"""Minimisers and subgradients, each by the inequality that defines it."""

from __future__ import annotations

from stabproof.documents.formulas.nodes import SUBDIFFERENTIAL, Node
from stabproof.documents.model.facts import Property
from stabproof.documents.notation import ranges, sets
from stabproof.documents.notation.calculus import function_of
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.reader import Driver, Misfit, Scope, column
from stabproof.terms.build import TRUE, all_of, forall, implies, inner
from stabproof.terms.sorts import MAT, REAL, VEC, is_number
from stabproof.terms.tree import Term


def among_minimisers(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`x \\in \\arg\\min f`."""
    member, of = node.args
    if of.op != "argmin":
        return None
    return ranges.optimality(driver.argument(member, scope), *ranges.objective_of(driver, of, scope))


def minimiser(driver: Driver, says: Property, subject: Node, scope: Scope) -> Term:
    """The same in words. The constant has the function, and then the set if one is named."""
    name, *within = says.constant.args if says.constant else ()
    head = name.args[0] if name.op == "call" and len(name.args) == 2 else name
    calls = (call for tree in driver.step.trees for call in contents(tree).calls if call.args[0] == head)
    if head.op != "sym" or any(len(call.args) != 2 for call in calls):
        raise Misfit("what it minimises is no function of one argument")
    best = driver.of_sort(subject, scope, REAL, VEC, MAT)
    function, other = function_of(driver, head, best.sort, scope), scope.dummy("z", best.sort)
    allowed, is_allowed = (sets.holds(driver, within[0], each, scope) if within else TRUE for each in (other, best))
    return all_of(is_allowed, forall(other, implies(allowed, function(best) <= function(other))))


def subgradient(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`g \\in \\partial f(x)`."""
    member, of = node.args
    if of.text != SUBDIFFERENTIAL:
        return None
    head, point = of.args[0].args
    slope, at = (column(driver.value(each, scope)) for each in (member, point))
    if not (slope.sort == at.sort == VEC or (is_number(slope.sort) and is_number(at.sort))):
        raise Misfit("a subgradient and its point are of different sorts")
    other = scope.dummy("y", VEC if at.sort == VEC else REAL)
    function = function_of(driver, head, other.sort, scope)
    rise = inner(slope, other - at) if at.sort == VEC else slope * (other - at)
    return forall(other, function(at) + rise <= function(other))
