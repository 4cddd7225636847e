"""Under which hypotheses a formula is asserted, and for which symbols it holds whatever their value."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, walk
from stabproof.documents.model.facts import Unread
from stabproof.documents.model.names import INDEX_LETTERS, families, head_of, indices_in, root_of
from stabproof.documents.model.occasions import is_condition
from stabproof.documents.model.scopes import LOOK_BACK, Entry, View


def premises_of(view: View, names: frozenset[str]) -> tuple[Entry, ...]:
    """A case, and a statement's hypothesis, bear on all that is said under them. A bound bears on its own symbols."""
    live = [entry for scope in view.scope.chain for entry in scope.live if view.holds(entry) and is_condition(entry)]
    roots = set(map(root_of, names))
    roots.update(*[map(root_of, entry.names) for entry in live if not roots.isdisjoint(map(root_of, entry.names))])

    def bears(entry: Entry) -> bool:
        if entry.defines:
            return not names.isdisjoint(map(family_of, entry.subjects))
        is_wide = entry.hold not in ("bound", "paragraph") or entry.scope.home.kind == "statement"
        return is_wide or not roots.isdisjoint(map(root_of, entry.names))

    return tuple(filter(bears, live))


def doubted_premises(view: View, names: frozenset[str], since: int) -> Iterator[Entry]:
    """A condition that is only a guess still confines what is said under it. `since` is when the sentence began."""
    home = view.scope.home
    recent = (entry for entry in (*view.scope.entries * (view.scope is not home), *home.entries[-LOOK_BACK:]))
    for entry in recent:
        if (
            entry.standing == "guess"
            and entry.formula
            and not entry.word
            and entry.hold != "asserted"
            and view.standing(entry)
        ):
            is_own = entry.born > since and entry.hold in ("sentence", "paragraph") and not entry.defines
            if is_own or (entry.is_a_case and entry.lapsed > view.time and not names.isdisjoint(entry.names)):
                yield entry


def lapsed_premises(view: View, names: frozenset[str]) -> tuple[Entry, ...]:
    """The hypotheses on these symbols that are no longer firm, and a step size that they may change with unseen."""
    steps = [e for e in view.held("eta", 2) if e.defines and e.hold == "bound" and view.holds(e)]
    held = (entry for root in sorted(set(map(root_of, names))) for entry in view.held(root, 4))
    lapsed = (e for e in held if e.origin == "hypothesis" and e.hold != "sentence" and view.standing(e) == "guess")
    return (*(entry for entry in lapsed if entry.formula), *steps)


def general_in(view: View, formula: Node, premises: tuple[Entry, ...]) -> tuple[Node, ...]:
    """The symbols of a "for all", and the indices, unless something in the formula changes with them unseen."""
    free, shown = list(dict.fromkeys(free_symbols(formula))), indices_in(formula)
    quantified = {each for premise in premises for each in premise.quantifies}
    # The output of an algorithm changes with its step size, though no formula shows that.
    functions = {head_of(node) for node in walk(formula) if node.op == "call" and not head_of(node).args}
    if not all(each in quantified or each in functions for each in free):
        quantified -= {each for premise in premises if premise.is_parameter for each in premise.quantifies} - shown
    candidates = [each for each in free if each in quantified or (each in shown and each.text in INDEX_LETTERS)]
    known = [entry for each in free for entry in view.about(each)] if candidates else []
    fixed = {name for entry in known for name in entry.depends if not _is_shown(name, entry, formula)}
    particular = (entry for entry in known if entry.defines or entry.is_witness or isinstance(entry.says, Unread))
    fixed |= {
        family_of(subject)
        for entry in particular
        if entry.is_witness or view.holds(entry)
        for subject in entry.subjects
    }
    return tuple(each for each in candidates if each.text not in fixed)


def _is_shown(letter: str, described: Entry, formula: Node) -> bool:
    """After "i_t is the arm of round t", a formula that always writes that t shows all that changes with it."""
    nodes = list(walk(formula))
    heads = [node.args[0] for node in nodes if node.op == "call" and letter in families(*node.args[1:])]
    bare = [node for node in nodes if node.op == "sym" and described.is_about(node) and letter not in families(node)]
    return isinstance(described.says, Unread) and all(bare.count(node) == heads.count(node) for node in bare)


def is_all_known(view: View, formula: Node) -> bool:
    """A bound on symbols of which all is known follows from that, or else is false: either way it adds nothing."""
    for each in set(free_symbols(formula)):
        known = view.about(each)
        is_clear = all(
            (e.formula or e.word) and e.standing == "firm" and view.holds(e) and not e.defines for e in known
        )
        if not (known and is_clear) or any(view.holds(e) and not e.word for e in view.asserted(root_of(each.text), 4)):
            return False
    return True
