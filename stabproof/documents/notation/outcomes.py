"""The outcomes on which a symbol depends: the step's own, and those of the draws around it."""

from __future__ import annotations

from stabproof.documents.formulas.nodes import Node, family_of, stem_of
from stabproof.documents.notation.names import name_text
from stabproof.documents.notation.reader import Draw, Driver, Scope
from stabproof.documents.notation.shapes import DISTRIBUTION
from stabproof.documents.prose import called
from stabproof.terms.tree import Term

_FROM_DATA = (
    r"posterior|empirical\w*|learn\w+|train\w+|fitted|estimat\w+|output|return\w+|depend\w*|data|samples?|random\w*"
)


def outcomes_of(driver: Driver, node: Node, scope: Scope, always: bool = False) -> list[Term]:
    """Of a symbol or a call. An event or a σ-algebra is `always` random."""
    family = family_of(node.args[0] if node.op == "call" else node)
    if not scope.outcomes or (not always and driver.chance.of(family) == "fixed"):
        return []
    idle = [draw for draw in scope.draws if draw.outcome in scope.outcomes and _is_idle(driver, node, draw)]
    kept = {part for draw in scope.draws if draw not in idle for part in draw.given}
    dropped = {part for draw in idle for part in (draw.outcome, *draw.given)} - kept
    left = [outcome for outcome in scope.outcomes if outcome not in dropped]
    if left and not (always or _is_random(driver, family)):
        return []
    for draw in idle:
        if not driver.grants(f"a draw of {name_text(draw.name)} changes {name_text(family)} only where it is written"):
            return list(scope.outcomes)
    return left


def _is_random(driver: Driver, family: str) -> bool:
    fixity, own = driver.chance.of(family), driver.setting.symbols.get(family)
    if fixity == "random":
        return True
    is_stranger = own is not None and len(own.uses) < 2 and not any(fact.origin != "assertion" for fact in own.facts)
    return not driver.grants(
        f"{name_text(family)} is not random", "guess" if is_stranger or fixity == "guess" else "standard"
    )


def _is_idle(driver: Driver, node: Node, draw: Draw) -> bool:
    """Under `E_{h ~ P_S}`, `f(h)` changes with the draw only through h. S and P come before the draw."""
    head = node.args[0] if node.op == "call" else node
    family, letter, upstream = family_of(head), draw.name.rstrip("'"), driver.setting.habits.upstream
    plain = family.rstrip("'")
    before = upstream.get(letter, set()).union(*(upstream.get(each, ()) for each in upstream.get(letter, ())))
    if family in before and plain != letter and letter not in upstream.get(plain, ()):
        return True
    shown = (*node.args[1:], *head.args) if node.op == "call" else node.args
    is_plain = any(part.op == "sym" and not part.args and part.text.rstrip("'") == letter for part in shown)
    is_plain = is_plain or (draw.is_shown and _stands_apart(driver, node, draw))
    return is_plain and not _may_follow(driver, family, draw.name)


def _stands_apart(driver: Driver, node: Node, draw: Draw) -> bool:
    """Whether a value of another draw, a law or a function is free of a draw that it doesn't show.

    A law or a function is so only in a paper that shows such a dependence where there is one, as `Q_S` does.
    """
    head, setting = node.args[0] if node.op == "call" else node, driver.setting
    family, habits, letter = family_of(head), setting.habits, stem_of(draw.name)
    if family.rstrip("'") in habits.upstream:
        is_a_copy = draw.name.endswith("'") or family.endswith("'")
        return family != draw.name and (is_a_copy or draw.name not in habits.upstream[family.rstrip("'")])
    is_explicit = any(draw.name.rstrip("'") in laws for laws in habits.upstream.values())
    if not is_explicit or (node.op != "call" and driver.shapes.of(node) != DISTRIBUTION):
        return False
    is_marked = "_hat" in family or "_tilde" in family or setting.solved(family).is_random
    is_hidden = letter in habits.shown.get(head.text, ())
    return not (is_marked or is_hidden or called.says(setting.called(family), _FROM_DATA))


def _may_follow(driver: Driver, family: str, draw: str) -> bool:
    """Whether a definition in force makes a symbol of something random that is not known to come before the draw."""
    if not driver.setting.needs(family):
        return False
    before = driver.setting.habits.upstream.get(draw.rstrip("'"), set())
    rules = (held.fact for held in driver.step.facts if held.fact.origin in ("definition", "update rule"))
    parts = (
        fact.symbols.keys() - {family, *map(family_of, fact.variables)} for fact in rules if family in fact.subjects
    )
    others = sorted(set[str]().union(*parts) & driver.setting.needs(family) - before)
    return any(other == draw or driver.chance.of(other) == "random" for other in others)
