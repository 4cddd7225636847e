"""Why a step that fails at some point may still be right: the reasons not to cry wolf.

A step is refuted only if there is none. Something that the check didn't use is an obstacle if it is about one of the
step's symbols: it defines or bounds that symbol, or speaks of the step's symbols alone. If it only places other
symbols relative to them, as a ball of radius R does its points, it is listed with the witness instead.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from stabproof.checking.papers.posing import Problem
from stabproof.documents.facts import Fact, Standing, families, has_randomness, root_of
from stabproof.documents.formulas.nodes import Node, family_of, symbol, walk
from stabproof.errors import Place

_CONSTANTS = frozenset(("e", "e_rm", "pi"))


def where(place: Place, here: Place) -> str:
    return f"line {place.line}" + (f" of {place.file}" if place.file != here.file else "")


def of_the_step(problem: Problem) -> Iterator[str]:
    step, node, usage = problem.step, problem.node, problem.symbols.usage
    yield from step.doubts
    yield from (f"it does not fit the shapes declared on {where(fact.place, step.place)}" for fact in problem.overruled)
    yield from (f'the text beside it says "{words.replace("$", "…")}"' for words in dict.fromkeys(step.caveats))
    if usage.has_other_logarithms and any(part.op == "fn" and part.text == "log" for part in walk(node)):
        yield "the document speaks of logarithms to another base"
    declared = {root_of(name) for fact in problem.around.hypotheses for name in _declared_by(fact)}
    left, right = (_quantities(side) for side in node.args)
    strangers = sorted({name for name, _ in left ^ right if root_of(name) not in declared} - _CONSTANTS)
    if strangers:
        names = ", ".join(name.rstrip("_") for name in strangers)
        yield f"nothing that was read says what {names} {'are' if strangers[1:] else 'is'}"
    unfound = [label for label in step.cites if not problem.paper.labelled.get(label)]
    if (step.appeals or unfound) and step.sign != "=" and all(map(_is_a_sign, problem.around.hypotheses)):
        yield f'it rests on "{[*step.appeals, *unfound][0]}", and nothing but signs was found'
    if step.hints and not set(map(root_of, _without_labels(problem) - _CONSTANTS)) <= declared:
        yield f'the text beside it says "{step.hints[0]}", and not all of its symbols are declared'
    if step.alone and step.sign == "=" and Node("num", (), "0") in node.args and (left or right):
        yield "it may be an equation to solve, not an identity"
    if has_randomness(node):
        random = (problem.symbols.random - problem.symbols.likely_constant) & families(node)
        unclear = sorted(name.rstrip("_") for name in random if name[0].islower() and root_of(name) not in declared)
        if unclear:
            yield f"nothing says whether {', '.join(unclear)} is random"


def _is_a_sign(fact: Fact) -> bool:
    """Whether a hypothesis is a declaration, or a lower bound that is a numeral."""
    formula = fact.formula
    if formula is None or formula.op != "rel":
        return formula is not None
    low, high = formula.args[:: -1 if ">" in formula.text else 1]
    return formula.text[0] in "<>" and low.op == "num" and high.op == "sym"


def _declared_by(fact: Fact) -> frozenset[str]:
    is_mere_constant = fact.formula is not None and fact.formula.text == "constant" and fact.sentence is not None
    return fact.subjects if is_mere_constant else fact.symbols


def _quantities(side: Node) -> set[tuple[str, Node | None]]:
    """The symbols of a side. Calls and entries of one symbol count apart, since the text may relate them."""
    free = families(side)
    found: set[tuple[str, Node | None]] = {(name, None) for name in free}
    for node in walk(side):
        head = node.args[0] if node.op == "call" else node
        if head.op == "sym" and node.args and families(node) <= free:
            found.add((family_of(head), node))
    return found


def in_the_text(problem: Problem, met: Collection[Fact]) -> tuple[list[str], list[Fact]]:
    """The obstacles among the facts that the witness was not checked against, and those of the facts that are none."""
    step, around = problem.step, problem.around
    own = _without_labels(problem) - (_CONSTANTS - problem.symbols.usage.variables)
    linked = own.union(*(fact.symbols for fact in met if fact.is_equation and fact.subjects & own))
    roots = set(map(root_of, linked))
    heads = {root_of(family_of(node.args[0])) for node in walk(problem.node) if node.op == "call"}
    delicate = heads | set(map(root_of, (problem.symbols.random - problem.symbols.likely_constant) & own))
    introduced = [fact for fact in around.hypotheses if fact.standing == Standing.HYPOTHESIS]
    obstacles, listed = [], []
    unused = [fact for fact in (*around.hypotheses, *around.leaned, *around.unused) if fact not in met]
    unused = [fact for fact in unused if not (fact.formula and fact.formula.op == "is")]
    together = Counter((fact.order, name) for fact in unused if fact.cue == "listed" for name in fact.subjects & linked)
    crowded = {order for order, count in Counter(order for order, _ in together).items() if count > 1}
    for fact in unused:
        shared = {name for name in fact.symbols if root_of(name) in roots}
        if not shared or (fact.standing == Standing.MENTION and not fact.cue):
            continue
        later = (other for other in introduced if other.scope is not fact.scope and other.order > fact.order)
        if set(map(root_of, shared)) <= {
            root_of(name)
            for other in later
            for name in other.subjects
            if other.scope.parent and other.cue in ("let", "for", "")
        }:
            continue
        if fact.standing == Standing.MENTION:
            bounded = any(
                (other.subjects & shared and other.formula and other.formula.op == "rel")
                or (other.directive and other.symbols & shared)
                for other in introduced
            )
            is_about = fact.cue == "labelled" or fact.order in crowded
            is_about = is_about and (bool(delicate & set(map(root_of, shared))) or (step.sign != "=" and not bounded))
        else:
            is_about = _is_about(fact, shared, delicate)
        if is_about:
            obstacles.append(_unused(fact, shared, step.place))
        else:
            listed.append(fact)
    own_here = {root_of(name) for fact in introduced for name in fact.subjects}
    own_here |= {root_of(name) for fact in around.unused if fact.scope.parent for name in fact.subjects}
    for fact in around.elsewhere:
        shared = {name for name in fact.subjects & linked if root_of(name) not in own_here}
        is_declaration = fact.formula is not None and fact.formula.op == "is"
        is_derived = fact.step is not None and fact.step.role == "step"
        # The reason for a step often comes just after it.
        if 0 <= fact.order - step.order <= 2 and fact.scope is step.sentence.scope and fact.cue != "for":
            shared |= fact.symbols if fact.symbols <= linked and not fact.step else set()
        if shared and fact.standing != Standing.MENTION and not is_declaration and not is_derived:
            obstacles.append(_unused(fact, shared, step.place))
    return list(dict.fromkeys(obstacles)), listed


def _without_labels(problem: Problem) -> frozenset[str]:
    """The step's symbols. The W of `\\sigma_W` is a part of a name, and `e^{-x}` is Euler's whatever else e names."""

    def bare(node: Node) -> Node:
        if node.op == "pow" and node.args[0] == symbol("e") and node.args[1].op != "num":
            return bare(node.args[1])
        if node.op == "sym" and node.args and family_of(node) not in problem.symbols.indexed:
            return node._replace(args=(Node("num"),))
        return node._replace(args=tuple(map(bare, node.args)))

    return families(bare(problem.node))


def _is_about(fact: Fact, shared: set[str], delicate: set[str]) -> bool:
    if shared == fact.symbols or delicate & set(map(root_of, shared)):
        return True
    if fact.formula is None or fact.formula.op != "rel":
        return bool(fact.subjects & shared) or fact.formula is None
    left, right = map(families, fact.formula.args)
    opaque = any(
        node.op in ("opaque", "order") or (node.op == "call" and len(node.args[0].text) > 1)
        for node in walk(fact.formula.args[0])
    )
    # `KL(P, Q) <= c` bounds the divergence, but `c >= KL(P, Q)` and `f(x) = c` may well be about c.
    return (
        (bool(left) and left <= shared and not opaque)
        or (fact.is_equation and bool(fact.subjects & shared))
        or (fact.formula.args[1].op == "sym" and right <= shared and not (fact.step and not fact.step.first))
    )


def _unused(fact: Fact, shared: set[str], here: Place) -> str:
    names = ", ".join(sorted(name.rstrip("_") for name in shared))
    return f"{where(fact.place, here)} says something of {names} that could not be used"
