"""Entering what words say of symbols: "a convex function", "positive", "the step size"."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product, takewhile

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import uniform
from stabproof.documents.formulas.items import spelling
from stabproof.documents.formulas.nodes import (
    HOLE,
    PLACEHOLDER,
    SUBDIFFERENTIAL,
    UNIFORM_NAMES,
    Node,
    family_of,
    free_symbols,
    mentions,
    number,
    opaque,
    relation,
    replaced,
    stem_of,
    symbol,
)
from stabproof.documents.model import implied
from stabproof.documents.model.facts import Fact, Property
from stabproof.documents.model.generality import is_all_known
from stabproof.documents.model.lapsing import is_a_range
from stabproof.documents.model.ledger import Ledger, under
from stabproof.documents.model.names import INDEX_LETTERS, families, head_of, indices_in, is_name, member_of
from stabproof.documents.model.occasions import Conditions, Occasion, is_condition, text_of
from stabproof.documents.model.scopes import Entry
from stabproof.documents.notation import node_text
from stabproof.documents.prose import called
from stabproof.documents.prose.qualities import CLASSES, ROLES, SIGNS, SORTS, Quality
from stabproof.documents.prose.readings import ASSERTIONS, Reading
from stabproof.documents.prose.units import Piece

_CONSTANTS = frozenset("C c K kappa".split())
_OF_PRODUCTS = ("invertible", "symmetric", "positive definite", "positive semidefinite")
_SIGMA = symbol("sigma")


def describe(at: Occasion, subjects: Sequence[Node]) -> None:
    said, reading, ledger = at.said, at.reading, at.ledger
    is_named = said.is_labelled or (
        [node.text for node in at.listed()] in (["e"], ["pi"]) and called.has_a_noun(said, reading)
    )
    if is_named and not said.piece.clause.relations:
        named = (family_of(node) for node in at.listed() if node.op == "sym")
        for each in ledger.symbols(named, at.place).values():
            each.introduced = True
    is_an_argument = bool(subjects) and all(_varied(at, each) for each in subjects)
    if said.domain and not is_an_argument and not spelling(said.domain.clause.sides[0]).startswith("R_bb"):
        said.gloss = said.gloss or "on a set"
        at.standing = "guess" if any(quality.word in CLASSES for quality in said.qualities) else at.standing
    for quality in said.qualities if subjects else ():
        standing = at.standing
        at.standing = "guess" if quality.word in said.varied else standing
        _quality(at, quality, subjects)
        at.standing = standing
    for quality, tree in product(said.qualities, () if subjects or said.piece.clause.relations else at.listed()):
        if quality.word in _OF_PRODUCTS and tree.op in ("mul", "add") and not all(map(str.islower, families(tree))):
            at.suppose(
                Property(quality.word, (tree,)), list(free_symbols(tree)), f"{node_text(tree)} is {quality.word}"
            )
    _note_indices(at, subjects)
    if said.mood != "mention" and has(said.piece.clause.sides[0], (r"\dots",)):
        imply(at, implied.by_list(at.listed()))
    if descriptions := called.descriptions(said, reading):
        squared = [head_of(node) for node in at.listed() if node.op == "pow" and is_name(node)]  # "the R^2 statistic"
        for each in ledger.symbols(map(family_of, subjects or squared), at.place).values():
            each.called += descriptions
    for subject in subjects:
        is_generic = reading.is_generic and (
            stem_of(subject.text) in _CONSTANTS or (said.mood != "mention" and not said.piece.clause.relations)
        )
        for word in ["generic"] * is_generic + ["operator"] * reading.is_noncommuting:
            fact = ledger.fact(Property(word, (subject,)), "hypothesis", reading.text, at.place, [subject])
            ledger.add(Entry(fact, "guess", "lasting", (subject,)), ledger.scope.home)
        if is_generic and stem_of(subject.text) in _CONSTANTS:
            imply(at, implied.by_role(subject, "generic"))
    if (said.gloss and not any(entry.defines for entry in at.entries)) or (said.mood == "exists" and subjects):
        others = (other for other in reading.saids[:40] if other.mood == "mention" or said.mood == "exists")
        names = families(*(opaque(side) for other in others for side in other.piece.clause.sides if side))
        at.leave_unread(f"{at.text} {said.gloss}".strip(), subjects, names if subjects else families(*at.listed()))


def _note_indices(at: Occasion, subjects: Sequence[Node]) -> None:
    """After "let x be the loss of arm i", x changes with i though it doesn't show it."""
    terms = [tree for piece in at.said.glossed_by for tree in at.listed(piece)]
    letters = {stem_of(subject.text).lower() for subject in subjects}
    if any(stem_of(name).lower() in letters for name in families(*terms)):  # as in "a matrix with entries A_ij"
        return
    unseen = (families(*terms) & INDEX_LETTERS | _quantified(at)) - families(*at.listed())
    for each in at.ledger.symbols(map(family_of, subjects), at.place).values() if unseen else ():
        each.varies_with |= at.ledger.symbols(unseen, at.place)


def _quantified(at: Occasion) -> frozenset[str]:
    """The i of "for every example i, let y be its label"."""
    said, scope = at.said, at.ledger.scope
    if said.mood not in ("let", "define", "where", "choose") or not called.may_move(
        called.descriptions(said, at.reading)
    ):
        return frozenset()
    letters = [each for entry in scope.live if not entry.is_parameter for each in entry.quantifies]
    letters += [
        tree
        for each in (*said.conditions, *at.reading.saids[:8])
        if each.mood in ("for", "every")
        for tree in at.listed(each.piece)
    ]
    earlier = (tree for each in at.reading.saids[:8] if each.at < said.at for tree in at.listed(each.piece))
    letters += [each for each in (*scope.fixed, *earlier) if each.text in INDEX_LETTERS]
    return families(*(each for each in letters if each.op == "sym" and not each.args))


def _quality(at: Occasion, quality: Quality, subjects: Sequence[Node]) -> None:
    word, constant = quality.word, next(iter(at.listed(quality.constant)), None) if quality.constant else None
    if word == "nonexpansive":
        quality, constant = quality._replace(word="lipschitz"), number(1)
    if word in ROLES:
        has_sign = any(other.word in SIGNS for other in at.said.qualities)
        imply(at, (found for subject in subjects if not has_sign for found in implied.by_role(subject, word)))
    elif word == "independent of":
        for subject in subjects:
            _independence(at, quality, subject)
    elif word in ("independent", "identically distributed"):
        subjects = [*_listed_before(at, quality), *subjects]
        is_whole = len(subjects) > 1 and not has(at.said.piece.clause.sides[0], (r"\dots",))
        says = Property(word, tuple(subjects), number(len(subjects)) if is_whole else None)
        at.suppose(says, subjects, f"{', '.join(map(node_text, subjects))}: {word}")
    else:
        dotted = has(at.said.piece.clause.sides[0], (r"\dots",)) and word not in SORTS
        if member := member_of(at.listed()) if dotted else None:
            _of_one(at, quality, constant, member[1], [member[0]], member[2])
        for subject in () if member else subjects:
            is_general = word not in SIGNS or at.said.is_universal
            _of_one(at, quality, constant, subject, free_indices(at, subject) * is_general, None)


def _listed_before(at: Occasion, quality: Quality) -> list[Node]:
    """The X of "let X and Y be independent", when Y is at hand."""
    words, found = [unit.text for unit in at.reading.units], list[Node]()
    start, alike = at.said.at, {said.at: said for said in at.reading.saids if quality in said.qualities}
    while len(at.listed()) == 1 and start > 1 and words[start - 1] in ("and", ","):
        start -= 3 if words[start - 2] == "," else 2
        trees = at.listed(alike[start].piece) if start in alike and words[start] == "T" else []
        if not trees or any(tree.op != "sym" for tree in trees) or has(alike[start].piece.clause.sides[0], (r"\dots",)):
            break
        found[:0] = trees
    return found


def _independence(at: Occasion, quality: Quality, subject: Node) -> None:
    pieces = [piece for piece in (quality.constant, quality.given) if piece]
    lists = [Node("set", tuple(at.listed(piece)), "listed") for piece in pieces]
    typed = next((node for node in at.listed() if head_of(node) == subject), subject)
    text = f"{node_text(typed)} is independent of {' given '.join(map(text_of, pieces))}"
    if any(
        len(each.args) != len(split(piece.clause.sides[0], (",",))) for each, piece in zip(lists, pieces, strict=True)
    ):
        at.leave_unread(text, [subject])
        return
    indices = free_indices(at, subject) * (family_of(subject) not in families(*lists))  # X_i and X_j, for i != j
    at.suppose(Property(quality.word, (typed,), Node("set", tuple(lists), "times")), [subject], text, indices)


def _of_one(
    at: Occasion, quality: Quality, constant: Node | None, subject: Node, indices: list[Node], within: Node | None
) -> None:
    word = quality.word
    typed = next((node for node in at.listed() if node.op == "call" and head_of(node) == subject), subject)
    text = f"{node_text(typed)} is {node_text(constant)}-{word}" if constant else f"{node_text(typed)} is {word}"
    if word in SIGNS:
        formula = relation(typed, SIGNS[word], number(0))
        is_idle = at.said.mood in ASSERTIONS and is_all_known(at.ledger.view(), formula)
        entry = at.suppose(formula, [subject], text, indices, within)
        entry.standing, entry.is_of_a_parameter = "guess" if is_idle else entry.standing, len(at.said.qualities) > 1
    elif word == "norm" and constant:
        at.suppose(relation(Node("norm", (typed,)), "<=", constant), [subject], "", indices, within)
    elif word == "values" and quality.constant and Quality("function") in at.said.qualities:
        _valued(at, subject, quality.constant, indices)
    elif word in ("mean", "variance", "values", "uniform", "uniform among"):
        for formula in _moment(at, quality, typed):
            if formula.text == r"\sim":
                at.ledger.use(formula, at.place)
            at.suppose(formula, [subject], "", indices, within)
        if word == "variance" and constant and constant.op == "pow" and constant.args == (_SIGMA, number(2)):
            imply(at, implied.by_role(_SIGMA, "radius"))
    elif word == "least value":
        if constant is not None and constant.op == "sym" and not constant.args:
            at.suppose(relation(typed, "<=", constant), [subject])
        else:
            at.leave_unread(f"{node_text(typed)} is a least value", [subject])
    elif word in ("minimiser", "subgradient"):
        _optimal(at, quality, typed, indices)
    elif word in CLASSES | {"differentiable"} and len(typed.args) > 2 and typed.op == "call":
        section = replaced(typed, _varied(at, subject) or PLACEHOLDER, PLACEHOLDER)
        if section.args.count(PLACEHOLDER) == 1 and within is None:
            _of_a_section(at, Property(word, (section,), constant), text, indices)
        else:
            at.leave_unread(text, [subject])
    else:
        entry = at.suppose(Property(word, (subject,), constant), [subject], text, indices, within)
        if word in CLASSES and _is_for_some_points(at, subject, constant):
            entry.standing = "guess"


def _valued(at: Occasion, function: Node, within: Piece, indices: list[Node]) -> None:
    text = f"{node_text(function)} has its values in {text_of(within)}"
    listed = (each for each in at.listed(within) if (each.op, each.text) == ("set", "listed"))
    if values := at.ledger.formulas.interval(within.clause.sides[0], within.maths) or next(listed, None):
        at.suppose(Property("valued", (function,), values), [function], text, indices)
    else:
        at.leave_unread(text, [function])


def _is_for_some_points(at: Occasion, subject: Node, constant: Node | None) -> bool:
    """In "f is convex for x > 0" the x is the argument of f, and the property is not of all of f."""
    own = families(subject, *([constant] if constant else []))
    bounded = families(*(entry.formula for entry in at.conditions.entries if entry.formula and is_condition(entry)))
    points = (each for each in at.conditions.variables if each.text not in INDEX_LETTERS)
    return bool(families(*points) & bounded - own)


def _varied(at: Occasion, subject: Node) -> Node | None:
    """The w of "f(w, z) is convex in w"."""
    calls = (node for node in at.listed() if node.op == "call" and head_of(node) == subject)
    named = at.listed(at.said.domain) if at.said.domain else []
    is_plain = len(named) == 1 and named[0].op == "sym" and not named[0].args
    return named[0] if is_plain and any(named[0] in call.args[1:] for call in calls) else None


def _of_a_section(at: Occasion, says: Property, text: str, indices: list[Node]) -> None:
    """ "f(·, z) is convex for all z in Z" is said of every z at which f is taken, since Z is only named after z."""
    (section,), conditions = says.subjects, at.conditions
    others = [arg for arg in section.args[1:] if arg.op == "sym" and not arg.args]

    def is_a_domain(formula: Node | None) -> bool:
        if formula is None or formula.op != "in" or formula.args[0] not in others or formula.args[1].args:
            return False
        return formula.args[1].text.removesuffix("_cal") == formula.args[0].text.capitalize()

    at.conditions = Conditions([entry for entry in conditions.entries if not is_a_domain(entry.formula)])
    unfixed = (each for each in others if at.ledger.scope.kind == "assumption" and not at.ledger.view().about(each))
    entry = at.suppose(says, [head_of(section)], text, [*indices, *unfixed])
    if entry.standing == "firm" and len(at.conditions.entries) < len(conditions.entries):
        entry.standing = "standard"
    at.conditions = conditions


def _optimal(at: Occasion, quality: Quality, subject: Node, indices: list[Node]) -> None:
    """ "A minimiser of f over K", and "a subgradient of f at x"."""
    named = [at.listed(piece) for piece in (quality.constant, quality.given) if piece]
    trees, subjects = tuple(each[0] for each in named if len(each) == 1), [head_of(subject)]
    text = f"{node_text(subject)} is a {quality.word} of {node_text(trees[0]) if trees else 'something'}"
    if len(trees) != len(named) or (quality.word == "subgradient" and trees[0].op != "sym"):
        at.leave_unread(text, subjects)
    elif quality.word == "minimiser":
        at.suppose(
            Property(quality.word, (subject,), Node("form", trees, "; ".join(HOLE * len(trees)))), subjects, text
        )
    else:
        formula = Node("in", (subject, Node("form", (Node("call", trees),), SUBDIFFERENTIAL)))
        at.ledger.use(formula, at.place)
        at.suppose(formula, subjects, text, [each for each in indices if mentions(trees[1], each)])


def _moment(at: Occasion, quality: Quality, subject: Node) -> list[Node]:
    """What "with mean m", "with variance v", "with values in S" and "uniform on S" say."""
    if (value := quality.constant) is None:
        return []
    if quality.word in ("values", "uniform"):
        return at.ledger.formulas.membership(subject, value.clause.sides[0], value.maths, quality.word == "uniform")
    if quality.word == "uniform among":
        return [uniform(subject, Node("set", (number(1), size), "range"), UNIFORM_NAMES) for size in at.listed(value)]
    moment = (
        Node("expect", (subject,)) if quality.word == "mean" else Node("call", (symbol("Var"), subject), "variance")
    )
    return [relation(moment, "=", tree) for tree in at.listed(value)[:1]]


def free_indices(at: Occasion, subject: Node) -> list[Node]:
    """That `f_t` is convex is said of every t, unless the text has fixed one."""
    view = at.ledger.view()
    letters = (letter for letter in subject.args if letter.op == "sym" and letter.text in INDEX_LETTERS)
    return [letter for letter in letters if not any(view.holds(e) and not e.word for e in view.about(letter))]


def keep_range(at: Occasion, entry: Entry) -> None:
    """In "where `r_t \\in [0, 1]` denotes the reward", the range is that of every reward."""
    said, reading, formula = at.said, at.reading, entry.formula
    if not (formula and said.is_named and said.mood in ("where", "let") and is_a_range(entry)):
        return
    if any(condition.piece.clause.relations for condition in said.conditions):
        return
    if reading.turns or reading.denies or reading.changes or reading.is_aside or said.trust == "doubted":
        return
    view, letters = at.ledger.view(), (each for each in indices_in(formula) if each.text in INDEX_LETTERS)
    free = [each for each in letters if not any(e.defines or e.is_witness for e in view.about(each))]
    if free and isinstance(entry.says, Fact) and not any(e.hold in ("case", "sentence") for e in at.ledger.scope.live):
        fact = under(replace(entry.says, origin="implied"), sorted(free, key=family_of), ())
        at.ledger.add(Entry(fact, "standard", "lasting", entry.subjects))


def imply_all(ledger: Ledger, reading: Reading, since: int) -> None:
    """The signs that a sentence implies by what it calls its symbols, and by the form of its update rules."""
    for said in reading.roles:
        at = Occasion(ledger, said, reading, since)
        named = [
            side
            for side in said.piece.clause.sides[:2]
            if (found := ledger.formulas.listed(side, said.piece.maths)) and found[0].op != "num"
        ]
        role, trees = said.qualities[0].word, ledger.formulas.listed(named[0], said.piece.maths) if named else []
        subjects = [each for each in trees if each.op == "sym"]
        if role in called.SORT_WORDS:
            _note_sort(at, role, trees)
        elif role not in ("finite", "nonempty"):
            for each in ledger.symbols({"e"} & families(*subjects), at.place).values():
                each.introduced = True
            imply(at, (found for subject in subjects for found in implied.by_role(subject, role)))
        elif not (reading.limits or reading.is_aside):
            for subject, word in product(subjects, ("set", role)):
                text = f"{node_text(subject)} is {'a set' if word == 'set' else word}"
                fact = ledger.fact(Property(word, (subject,)), "hypothesis", text, at.place, [subject])
                ledger.add(Entry(fact, "standard", "bound", (subject,)))
    if reading.chance:
        at = Occasion(ledger, reading.chance, reading, since)
        imply(at, (found for probability in at.listed() for found in implied.by_chance(probability)))
    for entry in list(takewhile(lambda entry: entry.born > since, reversed(ledger.scope.entries))):
        if entry.defines and entry.formula and reading.saids:
            imply(Occasion(ledger, reading.saids[0], reading, since), implied.by_update(entry.formula, ledger.view()))


def _note_sort(at: Occasion, word: str, trees: Sequence[Node]) -> None:
    """The symbol keeps the word, which tells how to read it. It is in force nowhere, since it is no hypothesis."""
    names = [tree.args[0] for tree in trees if tree.op == "pow"] if word == "iterate" else map(head_of, trees)
    for name in (name for name in names if name.op == "sym"):
        at.ledger.fact(Property(word, (name,)), "hypothesis", f"{node_text(name)}: {word}", at.place, [name])


def imply(at: Occasion, signs: Iterable[implied.Implied]) -> None:
    ledger = at.ledger
    for subject, formula, why in signs if not (at.reading.denies or at.reading.changes) else ():
        known = ledger.view().about(subject)
        is_said = any(
            entry.formula == formula and entry.origin == "implied" and entry.scope is ledger.scope.home
            for entry in known
        )
        if not is_said and not any(
            entry.formula and implied.is_against(entry.formula, subject, formula) for entry in known
        ):
            fact = under(ledger.fact(formula, "implied", why, at.place, [subject]), free_indices(at, subject), ())
            ledger.add(Entry(fact, "standard", "lasting", (subject,)), ledger.scope.home)
