"""Definitions and update rules: which equations are, and for which values they hold."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, number, relation, stem_of, symbol, walk
from stabproof.documents.model.facts import Fact, Origin, Standing, Unread
from stabproof.documents.model.introducing import change, redefine
from stabproof.documents.model.ledger import under
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    abbreviates,
    families,
    has_a_meaning,
    head_of,
    is_equation,
    is_name,
    is_shift,
    parameters_of,
    root_of,
)
from stabproof.documents.model.occasions import Occasion, is_condition
from stabproof.documents.model.scopes import LOOK_BACK, Entry, Hold, View
from stabproof.documents.prose.readings import Mood, Said

_DEFINING: frozenset[Mood] = frozenset(("let", "define", "choose", "try", "instance", "where"))
_TUNED = frozenset("alpha beta gamma delta epsilon varepsilon eta lambda".split())


def is_definition(said: Said, formula: Node) -> bool:
    is_labelled = said.mood == "for" and said.is_labelled and bool(formula.args and formula.args[0].args)
    is_led = (said.mood in _DEFINING or is_labelled) and not said.is_constraint
    return is_equation(formula) and (formula.text == ":=" or (is_led and is_name(formula.args[0])))


def is_presented(at: Occasion) -> bool:
    """Whether words set up a model or a method by this display, outside any proof, and derive nothing."""
    return at.ledger.scope.home.kind == "document" and at.said.piece in at.reading.presented


def is_first_value(at: Occasion, formula: Node) -> bool:
    """Whether a claimed equation is the first for its name, so that there is nothing to check it against."""
    name, kind, view = formula.args[0], at.ledger.scope.home.kind, at.ledger.view()
    if is_equation(formula) and is_name(name) and name.op == "call" and at.reading.adopts and kind != "statement":
        return has_a_meaning(name) or not view.about(head_of(name))
    if not is_equation(formula) or not is_name(name) or _is_circular(formula):
        return False
    if not (_may_define(at.said, name) or is_presented(at)):
        return False
    if kind in ("definition", "algorithm"):
        return True
    if at.said.is_doubtful and formula.args[1] == number(0):  # an equation to be solved
        return False
    reasons = (said for said in at.reading.saids if said.mood == "reason" and said.at < at.said.at)
    is_derived = (
        at.said.mood == "claim" and "'" in head_of(name).text and any(said.piece.clause.relations for said in reasons)
    )
    if kind == "statement" or at.reading.denies or is_derived:
        return False
    if has_a_meaning(name) and not (name.text in ("e", "pi") and families(formula.args[1])):
        return False
    subject = head_of(name)
    stems = {subject, subject._replace(text=subject.text.rstrip("'"))} if name.op == "call" else {subject}
    known = [
        entry for stem in stems for entry in view.about(stem) if entry.scope is view.scope.home or view.holds(entry)
    ]
    is_renewed = not view.scope.home.parent and ((name.op == "sym" and bool(name.args)) or is_presented(at))
    known = [entry for entry in known if entry.aged > view.time or not is_renewed]
    known = [entry for entry in known if kind != "proof" or not _is_another_function(entry, name)]
    if any(entry.is_directive or (is_equation(entry.formula) and not _is_a_start(entry, name)) for entry in known):
        return False
    said_of = (e for e in view.asserted(root_of(subject.text), 8) if view.standing(e) and e.scope is view.scope.home)
    is_solved_for = not subject.args and any(is_equation(e.formula) and e.mentions(subject) for e in said_of)
    inverted = (e for name in families(formula.args[1]) for e in view.about(symbol(name)) if e.defines)
    is_solved_for = is_solved_for or (name.op == "sym" and not name.args and any(e.mentions(name) for e in inverted))
    return not is_solved_for and (bool(at.said.piece.maths.environment) or bool(families(formula.args[1])))


def supersede(at: Occasion, formula: Node) -> None:
    """An implicit rule for `x_{k+1}` is no definition, but the rule of an earlier section is not this one's."""
    name, view = formula.args[0], at.ledger.view()
    if is_equation(formula) and name.op == "sym" and any(map(is_shift, name.args)) and _is_circular(formula):
        for entry in view.about(name) if view.scope.home is at.ledger.document else ():
            if entry.defines and entry.aged <= view.time:
                entry.lapsed = min(entry.lapsed, view.time)


def _may_define(said: Said, name: Node) -> bool:
    """A reason doesn't, unless it is the rule of "we iterate x_{t+1} = ..."."""
    return said.mood == "claim" or (said.mood == "reason" and any(index.op == "add" for index in name.args))


def _is_circular(formula: Node) -> bool:
    name, value = formula.args
    return (
        name in value.args if name.op == "call" else head_of(name) in free_symbols(value) and not abbreviates(formula)
    )


def _is_another_function(entry: Entry, name: Node) -> bool:
    """As the `f(x, y)` of an earlier proof is, where this one has `f(x)`."""
    old = entry.formula.args[0] if entry.defines and entry.formula else name
    return entry.scope.parent is None and old.op == name.op == "call" and len(old.args) != len(name.args)


def _is_a_start(entry: Entry, name: Node) -> bool:
    """Whether the entry gives only a first value, as `w(0) = 0` does."""
    old = entry.formula.args[0] if entry.formula else name
    return old != name and old.op == "call" and all(arg.op == "num" for arg in old.args[1:])


def define(at: Occasion, formula: Node, origin: Origin, asserted_by: tuple[int, ...] = ()) -> None:
    ledger, said, (name, value) = at.ledger, at.said, formula.args
    subject = head_of(name)
    if _is_circular(formula):
        change(ledger, subject)
        return
    known = (
        [entry for entry in ledger.view().about(subject) if entry.origin != "implied"] if subject.op == "sym" else []
    )
    meaning = ledger.view().meaning(family_of(subject))
    is_fresh = not any(entry.formula and not entry.word and ledger.view().holds(entry) for entry in known)
    # "Here U = V" is a special case and no notation, as "U = 2" and "U = I" are.
    is_special = families(value) <= {"I"} or (value.op == "sym" and not value.args)
    is_steady = (
        bool(name.args) and value.text == name.text and all(each.text in INDEX_LETTERS for each in name.args)
    )  # A_t = A
    is_example = is_special and name.op == "sym" and (not name.args or is_steady)
    is_example = is_example and (formula.text != ":=" or not families(value))
    is_ornate = name != symbol(stem_of(subject.text)) and stem_of(subject.text) not in _TUNED
    at.standing = _standing(at, is_fresh and not is_example, is_example, formula.text == ":=", is_ornate)
    if (said.mood == "instance" and known) or subject in at.conditions.variables:
        at.standing = "guess"
    is_one_value = subject.op == "sym" and said.mood not in ("instance", "mention") and redefine(at, subject, formula)
    is_new_name = (
        is_fresh
        and not is_example
        and (said.mood != "instance" and (name.op != "sym" or not (meaning and meaning.uses)))
    )
    hold: Hold = (
        "sentence"
        if at.hold in ("sentence", "paragraph") and not is_new_name
        else "bound"
        if is_example or is_one_value
        else "lasting"
    )
    ledger.use(formula, at.place)
    subjects = (subject,) * (subject.op == "sym")
    fact = ledger.fact(formula, origin, "", at.place, subjects)
    fact.asserted_by = asserted_by
    variables, ranges = _parameters(at, name, value)
    fact = under(fact, [*at.conditions.variables, *variables], [*at.conditions.facts, *ranges])
    cases = (e for e in ledger.scope.home.live if e.hold in ("case", "sentence") and e.origin == "hypothesis")
    entry = Entry(fact, at.standing, hold, subjects, premises=tuple(e for e in cases if e.says not in fact.conditions))
    entry.depends = _depends(ledger.view(), entry.names - {family_of(subject)})
    entry.is_notation = is_new_name and (formula.text == ":=" or said.mood == "define" or is_ornate)
    entry.is_a_case = at.is_a_case and is_example
    at.entries.append(ledger.add(entry, ledger.scope.home))


def _standing(at: Occasion, is_new: bool, is_example: bool, is_explicit: bool, is_ornate: bool) -> Standing:
    """Giving a value to a new name can make nothing else false, whatever the rest of its sentence says."""
    said, reading = at.said, at.reading
    if at.standing == "guess" and is_new and is_ornate and at.conditions.are_read and said.mood != "mention":
        if reading.defines_for_good(said):
            return "earlier"
    if at.standing != "guess" or not at.conditions.are_read or is_example or said.describes or said.mood == "mention":
        return at.standing
    if (
        said.trust == "sure" and said.mood in ("let", "choose") and (said.is_labelled or not said.is_doubtful)
    ):  # "consider the matrix A = ..."
        return "firm"
    if is_new and is_explicit and not (reading.is_aside or reading.turns or reading.changes or reading.is_hedged):
        return "earlier"
    is_told = said.trust != "doubted" and not reading.is_hedged and (is_new or not (reading.limits or said.is_doubtful))
    return "earlier" if is_told and not reading.denies else "guess"


def _depends(view: View, names: frozenset[str]) -> frozenset[str]:
    return names.union(*(entry.depends for name in names for entry in view.about(symbol(name))[:2]))


def _parameters(at: Occasion, name: Node, value: Node) -> tuple[list[Node], list[Fact]]:
    """A definition of `x_t` or `f(x)` holds for every t or x in the range that the text has given it."""
    view, variables, ranges = at.ledger.view(), [], []
    for letter in parameters_of(name):
        known = [entry for entry in view.about(letter) if view.holds(entry) and entry.origin != "implied"]
        is_particular = any(e.defines or e.is_witness or (isinstance(e.says, Unread) and e.subjects) for e in known)
        is_particular = is_particular and not (letter in free_symbols(value) and letter.text not in INDEX_LETTERS)
        is_particular = is_particular or _is_one_place(at, letter, value)
        varies = letter in free_symbols(value) or letter.text in INDEX_LETTERS
        is_label = letter.text[0].isupper() and letter in head_of(name).args
        if varies and not is_particular and not is_label and letter not in at.conditions.variables:
            variables.append(letter)
            own = [e.says for e in known if isinstance(e.says, Fact) and is_condition(e) and not e.defines]
            if not own and name.op == "sym" and _divides(letter, value):  # for all integers it would say that 0 != 0
                own = [at.ledger.fact(relation(letter, ">", number(0)), "hypothesis", "", at.place, ())]
            ranges += own
    return variables, ranges


def _divides(letter: Node, value: Node) -> bool:
    """Whether a denominator is 0 where the letter is."""

    def vanishes(node: Node) -> bool:
        if node.op == "mul":
            return any(map(vanishes, node.args))
        return node == letter or ((node.op == "pow" or node.text == "sqrt") and vanishes(node.args[0]))

    return letter in free_symbols(value) and any(node.op == "div" and vanishes(node.args[1]) for node in walk(value))


def _is_one_place(at: Occasion, letter: Node, value: Node) -> bool:
    """After "fix i", `a_i = 0` is of that i alone, and so is a value that stands beside others "for j != i"."""
    if not any(letter in scope.fixed for scope in at.ledger.scope.chain):
        return False
    conditions = (
        each for said in at.reading.saids for condition in said.conditions for each in at.another(condition).conjuncts()
    )
    is_set_apart = any(each.text == "!=" and letter in each.args for each in conditions)
    return is_set_apart or letter not in free_symbols(value)


def tunings(view: View, conclusion: Entry) -> Iterator[Entry]:
    """A result's choices of parameters that its conclusion doesn't show, and so depends on unseen."""
    shown = _depends(view, conclusion.names)
    said = [entry for entry in view.scope.home.entries[-LOOK_BACK:] if entry.defines or entry.hold == "asserted"]
    said += [entry for entry in conclusion.premises if not entry.defines]
    for entry in said:
        if entry.defines and entry.hold != "asserted" and view.holds(entry) and entry not in conclusion.premises:
            used = shown.union(*(other.names for other in said if other is not entry))
            is_a_choice = entry.formula and entry.formula.text == "=" and entry.formula.args[0].op == "sym"
            for name in map(family_of, entry.subjects):
                if name not in shown if name.rstrip("_") in _TUNED else is_a_choice and name not in used:
                    yield entry
