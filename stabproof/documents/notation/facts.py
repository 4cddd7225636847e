"""A fact of the model as a rule: for all values of its variables that meet its conditions, what it says holds."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import PLACEHOLDER, Node, conjunction, family_of, stem_of, symbol
from stabproof.documents.model.facts import Fact, Given, Property
from stabproof.documents.model.names import indexed_by
from stabproof.documents.notation import expectations, library, properties, ranges
from stabproof.documents.notation.habits import Contents, contents
from stabproof.documents.notation.names import name_text
from stabproof.documents.notation.reader import Driver, Read, Scope, column
from stabproof.documents.notation.shapes import ARRAYS, NUMBER, Shape
from stabproof.documents.notation.sorts import trees_of
from stabproof.documents.notation.symbols import is_generic, may_be_a_fraction, whole_word
from stabproof.documents.notation.words import OF_FUNCTIONS
from stabproof.terms.build import DIM, TRUE, all_of, conjuncts, forall, implies, norm
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import INT, REAL, VEC, Sort, function
from stabproof.terms.substitution import opened, subterms, variables
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME
from stabproof.vocabulary.probability import closed


@dataclass(frozen=True)
class Rule:
    variables: tuple[Term, ...]
    conditions: tuple[Read, ...]
    says: Read

    @cached_property
    def whole(self) -> Read:
        if self.says.term.op == "eq" and len(set(self.says.term.args)) == 1:
            return Read(TRUE)  # a definition that is written out wherever it is used
        reads = (*self.conditions, self.says)
        term = implies(all_of(*(read.term for read in self.conditions)), self.says.term)
        return Read(
            _with_its_word(closed(forall([name for name in self.variables if name in term.free], term))),
            tuple(dict.fromkeys(granted for read in reads for granted in read.granted)),
            frozenset[Term]().union(*(read.opaque for read in reads)),
            tuple(dict.fromkeys(axiom for read in reads for axiom in read.axioms)),
            tuple(dict.fromkeys(doubt for read in reads for doubt in read.doubts)),
        )


def _with_its_word(formula: Term) -> Term:
    """The inequality that defines smoothness is smoothness, which is how the library's lemmas ask for it."""
    if formula.op != "forall" or formula.args[0].data != VEC:
        return formula
    x, rest = opened(formula.args[0])
    if rest.op != "forall" or rest.args[0].data != VEC:
        return formula
    y, bound = opened(rest.args[0], [rest, x])
    slopes = (part.args[0] for part in subterms(bound) if part.op == "apply" and part.args[1:] == (x,))
    slope = next((each for each in slopes if each.sort == function(VEC, VEC) and each.free.isdisjoint((x, y))), None)
    if slope is None or bound.op != "le" or bound.args[1].op != "mul":
        return formula
    constant = bound.args[1].args[0]
    if constant.sort not in (INT, REAL) or not constant.free.isdisjoint((x, y)):
        return formula
    forms = (
        norm(slope(a) - slope(b)) <= constant * norm(c - d) for a, b in ((x, y), (y, x)) for c, d in ((x, y), (y, x))
    )
    return all_of(formula, library.definition("smooth")(slope, constant)) if bound in forms else formula


@lru_cache(maxsize=5_000)
def _all_of(fact: Fact) -> tuple[Contents, tuple[str, ...]]:
    """Its trees as one, and the families whose meaning bears on them."""
    whole = contents(Node("all", tuple(trees_of(fact))))
    names = {name.removeprefix("grad_") for name in whole.free} | whole.free
    wider = {other for name in names for other in (name.rstrip("_"), name.rstrip("_") + "_bold", name.replace("'", ""))}
    return whole, tuple(sorted(names | wider))


def driver_for(driver: Driver, fact: Fact) -> Driver:
    """A cited result has symbols of its own, whose letters the step may use for things of other sorts."""
    setting = driver.setting
    others = {name: each for name, each in fact.symbols.items() if setting.symbols.get(name) is not each}
    pairs = ((name, setting.sorts.of(each)) for name, each in others.items())
    if all(name in setting.symbols and _is_alike(driver, name, own.shapes, own.is_random) for name, own in pairs):
        return driver
    other = Driver(setting.with_symbols(others), driver.rules, driver.conventions, driver.generous)
    other.tolerant, other.sizes, other.top = True, driver.sizes, driver.top
    return other


def _is_alike(driver: Driver, name: str, shapes: Mapping[str, Shape], is_random: bool) -> bool:
    if is_random and driver.top.outcomes and not driver.setting.solved(name).is_random:
        return False
    return all(driver.shapes.table.get((name, rest), NUMBER) == shape for rest, shape in shapes.items())


def grounds(driver: Driver, fact: Fact) -> Hashable:
    """All on which the reading of a fact rests, unless a rule has looked at the step."""
    (whole, names), setting = _all_of(fact), driver.setting
    is_random = bool(driver.top.outcomes or whole.averages)
    forms = (*whole.forms, *((name, "") for name in names))
    return (
        (driver.generous, driver.conventions, driver.top.outcomes, driver.sizes.is_padded),
        (setting.own.has_duals, setting.habits.has_other_norms and setting.own.has_inner_products),
        driver.sizes.dimension if driver.sizes.dimension and driver.sizes.dimension.text in whole.free else None,
        tuple(map(driver.shapes.table.get, forms)),
        tuple(map(setting.symbols.get, names)),
        tuple(map(setting.integers.get, names)),
        setting.unnumbered & whole.free,
        is_random and (expectations.main_measure(driver), *map(driver.chance.of, whole.free)),
    )


def rule_of(driver: Driver, fact: Fact, general: Collection[str], is_own: bool) -> tuple[Rule, bool]:
    """The rule, and whether it is particular to the step. `is_own` says that its symbols are the step's."""
    names = dict.fromkeys([*map(family_of, fact.variables), *general])
    scope, families = driver.top, set[str]()
    for name in (name for name in names if not _is_pinned(driver, fact, name, names)):
        if not _is_plain(driver, fact, name):
            families |= {name, "grad_" + name}
        elif symbol(name) in fact.variables or not is_own:
            _, scope = ranges.bind(scope, symbol(name), _sort(driver, fact, name))
        elif (own := column(driver.value(symbol(name), driver.top))).op == "var":
            scope = scope.binding(name, own)
    reads, is_particular = [], False
    for each in (*fact.conditions, fact):
        reads.append(driver.read(partial(_says if each is fact else _condition, driver, each, scope)))
        is_particular |= driver.is_particular
    if OUTCOME not in reads[-1].term.free or _all_of(fact)[0].averages:
        reads = [read._replace(term=closed(read.term)) for read in reads]  # "if X > 0 then E[X] > 0" is of all outcomes
    plain = tuple(value for _, value in scope.bound)
    reads[:0] = map(Read, _places(plain, reads))
    return _with_families(driver, plain, families, reads), is_particular


def _places(plain: tuple[Term, ...], reads: list[Read]) -> list[Term]:
    """What is said of `x_i` for all i is said of the i at which x has an entry."""
    free = [each for each in plain if each.sort == INT and all(each not in read.term.free for read in reads[:-1])]
    needed = conjuncts(defined(reads[-1].term)) if free else ()
    return [all_of(each >= 1, each <= DIM) for each in free if (each <= DIM) in needed]


def _with_families(driver: Driver, plain: tuple[Term, ...], families: set[str], reads: list[Read]) -> Rule:
    """What the notation says of a variable, as that ∇f is the gradient of f, is a condition on its values."""
    own: list[Term] = []
    hidden = [each.data for read in reads for each in read.opaque if each not in driver.setting.sorts.owners]
    # What is opaque would stay as it is when a symbol in it is given another value.
    if families and not any(re.search(whole_word(name_text(name)), text) for name in families for text in hidden):
        axioms = [axiom for read in reads for axiom in read.axioms]
        found = variables(*(read.term for read in reads), *axioms)
        own = [each for each in found if driver.setting.sorts.owners.get(each) in families]
        tied = [axiom for axiom in dict.fromkeys(axioms) if not axiom.free.isdisjoint(own)]
        reads = [read._replace(axioms=tuple(each for each in read.axioms if each not in tied)) for read in reads]
        reads[-1:-1] = map(Read, tied)
    return Rule((*plain, *own), tuple(read for read in reads[:-1] if read.term != TRUE), reads[-1])


def _is_pinned(driver: Driver, fact: Fact, name: str, names: Collection[str]) -> bool:
    """In "for λ > 0 let V = A + λI", V is the step's only at the step's λ. And `m(X) = E[Y | X]` is of one X."""
    setting, whole = driver.setting, _all_of(fact)[0]
    others = (other for other in whole.free if other not in names)
    if not _is_plain(driver, fact, name) and any(name in setting.needs(other) for other in others):
        return True
    if name not in setting.symbols or fact.symbols.get(name, setting.symbols[name]) is not setting.symbols[name]:
        return False
    if _is_random(driver, fact, name) and fact.origin != "conclusion":
        return True
    plain = (other for other in whole.free - whole.heads if other not in names and not other.endswith("_"))
    return any(name in setting.needs(other) for other in plain)


def _is_random(driver: Driver, fact: Fact, name: str) -> bool:
    """Whether a variable under an expectation stands for any random variable, and not for any number."""
    averages = [node for node in _all_of(fact)[0].averages if name in contents(node).free]
    if not averages:
        return False
    conditions = (part for node in averages if node.args[0].op == "given" for part in node.args[0].args[1:])
    is_alone = any(contents(node.args[-1 if node.op == "call" else 0]).free == {name} for node in averages)
    is_noise = driver.setting.solved(name).is_random or stem_of(name) in ("X", "Y", "Z", "xi")
    return is_noise or is_alone or symbol(name) in conditions


def _is_plain(driver: Driver, fact: Fact, name: str) -> bool:
    """Whether it stands for one value, and is no family, function, set or random variable."""
    whole = _all_of(fact)[0]
    heads = whole.heads
    if name in heads and any(symbol(name) in call.args[1:] for call in whole.calls):
        return True  # as f in `L(f) = f(0)`, where its values then depend on it unseen
    if name in heads and any(node.op == "in" and node.args[0] == symbol(name) for node in whole.nodes):
        return True  # one of a class
    if name.endswith("_") or name in heads or "grad_" + name in heads or _is_random(driver, fact, name):
        return False
    described = (each.says for each in (fact, *fact.conditions) if isinstance(each.says, Property))
    if any(says.word in OF_FUNCTIONS and symbol(name) in says.subjects for says in described):
        return False
    return driver.shapes.of(symbol(name)) <= NUMBER or driver.shapes.of(symbol(name)) in ARRAYS


def _sort(driver: Driver, fact: Fact, name: str) -> Sort:
    conditions = [each.says for each in fact.conditions]
    within = conjunction([says for says in conditions if isinstance(says, Node)])
    sort = ranges.variable_sort(driver, Node("forall", (symbol(name), _all_of(fact)[0].tree, within)))
    words = {says.word for says in conditions if isinstance(says, Property) and symbol(name) in says.subjects}
    return INT if sort == REAL and ("integer" in words or _is_summed_over(driver, fact, name)) else sort


def _is_summed_over(driver: Driver, fact: Fact, name: str) -> bool:
    """The a of "N_a <= M for all a" is an integer if the step adds up the N_a over a set, whose members are."""
    ours = indexed_by(_all_of(fact)[0].tree, {symbol(name)})
    sums = (node for node in driver.step.own.nodes if ours and node.op == "over")
    alike = (node for node in sums if not ours.isdisjoint(indexed_by(node.args[1], {node.args[0]})))
    return any(ranges.variable_sort(driver, node) == INT for node in alike)


def _condition(driver: Driver, fact: Fact, scope: Scope) -> Term:
    """A hypothesis of a rule has its own variables, as "a_i > 0 for all i" has."""
    variables = []
    for name in fact.variables:
        if not _is_plain(driver, fact, family_of(name)):
            raise Unreadable("one of its hypotheses is about all functions or sequences")
        variable, scope = ranges.bind(scope, name, _sort(driver, fact, name.text))
        variables.append(variable)
    within = all_of(*(_condition(driver, each, scope) for each in fact.conditions))
    return forall(variables, implies(within, _says(driver, fact, scope)))


def _has_a_bare_function(driver: Driver, says: Node) -> bool:
    is_bare = any(side.op == "sym" and not side.args and side.text in driver.setting.habits.heads for side in says.args)
    return is_bare and bool(driver.step.own.heads)


def _says(driver: Driver, fact: Fact, scope: Scope) -> Term:
    says = fact.says
    if isinstance(says, Property):
        return closed(properties.said(driver, says, scope))
    if isinstance(says, Given):
        return closed(properties.directed(driver, says, fact.place, scope))
    if says.op == "rel" and all(side.op == "expect" and PLACEHOLDER in contents(side).nodes for side in says.args):
        return TRUE  # `E_t[.] = E[. | F_t]` only says how to read E_t
    # A step that holds with one value on both its sides is right. But its value there need not be that of a fact.
    for family in sorted(contents(says).free) if fact.origin != "implied" else ():
        if is_generic(driver, family):
            driver.require(f"{name_text(family)} keeps its value from line to line", "guess")
    if fact.origin == "implied" and "horizon" in fact.text:
        for family in (family for family in fact.subjects if may_be_a_fraction(driver, family)):
            driver.require(f"{name_text(family)} is an integer", "guess")
    is_general = fact.origin == "hypothesis" and not fact.is_a_case and says.op == "rel"
    if is_general and _has_a_bare_function(driver, says):
        if (everywhere := properties.bound_on_values(driver, says, scope, fact.is_unplaced)) is not None:
            return everywhere
    term = driver.formula(says, scope)
    if says.op == "rel" and term.op == "eq" and says.args[1].op in ("sup", "inf") and fact.origin == "definition":
        return all_of(term, ranges.bounding(driver, term.args[0], says.args[1], scope))
    if says.op == "rel" and term.op in ("le", "lt") and fact.origin == "hypothesis" and not fact.is_a_case:
        low, high = says.args if "<" in says.text else says.args[::-1]
        if (low.op == "sup") != (high.op == "inf") and not contents(says).averages:
            extremum, bound = (low, term.args[1]) if low.op == "sup" else (high, term.args[0])
            return all_of(term, ranges.bounding(driver, bound, extremum, scope))
    if fact.is_a_case and OUTCOME in term.free and not contents(says).averages:
        driver.require(f"{fact.text} at every outcome", "guess")
    if says.op == "rel" and says.args[1].op == "argmin" and term.op == "eq" and ranges.is_argmin(term.args[1]):
        return all_of(term, ranges.optimality(term.args[0], term.args[1].args[0].args[1], term.args[1].args[1]))
    return term
