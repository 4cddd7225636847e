"""Read a claim, or one term, under a list of hypotheses. Declarations count wherever they stand in the list."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from stabproof.errors import Place
from stabproof.syntax.declarations import sizes_of
from stabproof.syntax.elaboration import Elaborator
from stabproof.syntax.grammar import Grammar
from stabproof.syntax.nodes import Node
from stabproof.syntax.scope import Scope
from stabproof.syntax.source import Source
from stabproof.syntax.tokens import Token, tokenize
from stabproof.terms.build import DIM, TRUE, all_of, conjuncts, eq, forall
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import INT, OMEGA, VEC, Sort, space
from stabproof.terms.substitution import at_call, operations, subterms
from stabproof.terms.tree import Definition, Term, spaces_of, var
from stabproof.terms.vocabulary import OUTCOME, TOTAL_PROBABILITY


@dataclass(frozen=True)
class Setting:
    """What some `given` lines say: the declared variables, the hypotheses, and the scope in which to read on."""

    scope: Scope
    hypotheses: tuple[Term, ...] = ()
    declared: tuple[Term, ...] = ()

    def term(self, text: str, place: Place | None = None, sort: Sort | None = None) -> Term:
        grammar = _grammar(text, place or Place("<expression>"))
        node = grammar.formula()
        grammar.finish()
        elaborator = Elaborator(grammar.source)
        return elaborator.at_sort(node, self.scope, sort) if sort else elaborator.term(node, self.scope)

    def claim(self, conclusion: Term) -> Claim:
        conclusion = at_every_outcome(conclusion, self.scope)
        is_random = OMEGA in spaces_of(*self.hypotheses, conclusion) and TOTAL_PROBABILITY not in self.hypotheses
        room = [each for each in _room_for_tables(*self.hypotheses, conclusion) if each not in self.hypotheses]
        return Claim((*self.hypotheses, *room, *[TOTAL_PROBABILITY] * is_random), conclusion, self.declared)


def _room_for_tables(*formulas: Term) -> list[Term]:
    """That the vectors and matrices that are written out fit. Where no other size is stated, the largest is `dim`."""
    if not any(name.startswith("[") for name in operations(*formulas)):
        return []
    calls = [part for part in subterms(*formulas) if part.op == "call"]
    bounds = conjuncts(all_of(*(at_call(each, each.data[0].domain) for each in calls if each.data[0].name[0] == "[")))
    sizes = [bound.args[0] for bound in bounds]
    sizes += [size for each in calls if each.data[0].name.startswith(("shape({", "length({")) for size in each.args[1:]]
    is_stated = any(DIM in part.args for part in subterms(*formulas) if part.op in ("eq", "le", "lt"))
    if is_stated or any(size.op != "num" for size in sizes):
        return bounds
    return [eq(DIM, max(size.data for size in sizes))]


def parse_claim(claim: str, given: Sequence[str] = (), definitions: Mapping[str, Definition] | None = None) -> Claim:
    """`parse_claim("log(1 + x) <= x", ["x > -1"])`. Errors call the texts `<claim>`, `<given 1>` and so on."""
    setting = parse_given(given, about=[claim], definitions=definitions)
    return setting.claim(setting.term(claim, Place("<claim>"), TRUE.sort))


def parse_term(text: str, given: Sequence[str] = ()) -> Term:
    """One expression or formula, with the sorts that the `given` lines declare."""
    return parse_given(given, about=[text]).term(text)


def parse_given(
    given: Sequence[str],
    places: Sequence[Place] = (),
    about: Sequence[str] = (),
    definitions: Mapping[str, Definition] | None = None,
    variables: Iterable[Term] | None = None,
    shapes: Mapping[Term, tuple[Term, Term]] | None = None,
) -> Setting:
    """Read hypotheses, each of which starts at one of `places`.

    `about` holds the texts that will be read under them: distributions lie on the vectors if one mentions `Normal`.
    `variables` gives the sorts of names that the lines don't declare, where those are part of a longer text,
    and `shapes` the rows and columns of the matrices among them.
    """
    places = places or [Place(f"<given {number}>") for number in range(1, len(given) + 1)]
    grammars = [_grammar(text, place) for text, place in zip(given, places, strict=True)]
    lines = [(Elaborator(grammar.source), hypothesis(grammar)) for grammar in grammars]
    everything = [*grammars, *[_grammar(text, Place("")) for text in about]]
    outer = scope_for((token for grammar in everything for token in grammar.tokens), definitions or {})
    scope = replace(outer, shapes=shapes or {})
    for elaborator, nodes in lines:
        scope = declare(elaborator, nodes, scope)
    declared = tuple(scope.variables.values())
    scope = replace(scope.with_variables([*(variables or ()), *declared]), is_whole=variables is None)
    formulas = [formula for elaborator, nodes in lines for formula in assumed(elaborator, nodes, scope)]
    return Setting(scope, tuple(at_every_outcome(formula, scope) for formula in formulas), declared)


def _grammar(text: str, place: Place) -> Grammar:
    source = Source(text, place)
    return Grammar(source, tokenize(source))


def hypothesis(grammar: Grammar) -> list[Node]:
    """The rest of a line: the binders of a declaration, or formulas with commas between them."""
    nodes = grammar.declaration() if grammar.at_declaration() else _formulas(grammar)
    grammar.finish()
    return nodes


def _formulas(grammar: Grammar) -> list[Node]:
    """`D > 0, G > 0`, or `D, G > 0`."""
    nodes = [grammar.formula()]
    while grammar.next.kind == "," and not grammar.decimal_comma(grammar.position):
        grammar.take()
        before, after = nodes[-1], grammar.formula()
        if _shares_bounds(before, after):
            first, second = grammar.typed(before), grammar.typed(after)
            low, high = grammar.typed(before.args[0]), grammar.typed(after.args[1])
            whole = f"{first} {after.text} {high} and {low} {before.text} {second}"
            raise grammar.ambiguous(before.start, after.end, f"{first} and {second}", whole)
        nodes.append(after)
    for place in reversed(range(len(nodes) - 1)):
        name, after = nodes[place], nodes[place + 1]
        if (
            name.kind == "name"
            and after.kind in ("chain", "in")
            and len(after.args) == 2
            and after.args[0].kind == "name"
        ):
            nodes[place] = after._replace(args=(name, after.args[1]))
    return nodes


def _shares_bounds(before: Node, after: Node) -> bool:
    """Whether they are like `0 < x, y < 1`, which may put both bounds on both."""
    if before.kind != "chain" or after.kind != "chain" or len(before.args) + len(after.args) != 4:
        return False
    same_way = before.text[0] == after.text[0] and before.text[0] in "<>"
    return same_way and before.args[1].kind == after.args[0].kind == "name" and before.args[0].kind != "name"


def scope_for(tokens: Iterable[Token], definitions: Mapping[str, Definition]) -> Scope:
    """The scope in which a statement with these tokens starts."""
    names = {token.text for token in tokens if token.kind == "name"}
    names |= operations(*[definitions[name].body for name in names if name in definitions]) & {"Normal", "norm"}
    has_vectors = not names.isdisjoint(("vector", "Normal", "basis", "norm", "inner"))
    scope = Scope(definitions=definitions, has_vectors=has_vectors)
    return replace(scope, home=VEC) if "Normal" in names else scope


def declare(elaborator: Elaborator, nodes: Sequence[Node], scope: Scope) -> Scope:
    """The scope with the names that a line declares."""
    for binder in nodes:
        if binder.kind != "binder":
            continue
        elaborator.require_free_name(binder)
        if binder.args[0].text == "space":
            scope = replace(scope, spaces={**scope.spaces, binder.text: space(binder.text)})
            continue
        variable = var(binder.text, elaborator.declared_sort(binder, scope)[0])
        earlier = scope.variables.get(binder.text, variable)
        if earlier != variable:
            raise elaborator.error(f"`{binder.text}` is already declared as `{earlier.sort}`", binder)
        for size in sizes_of(binder.args[0]):  # in `matrix(m, n) A`, the sizes need no declaration of their own
            if size.kind == "name" and size.text not in (*scope.variables, "dim"):
                elaborator.require_free_name(size)
                scope = scope.with_variables([var(size.text, INT)])
        scope = elaborator.declaring(variable, binder.args[0], scope)
    return scope


def assumed(elaborator: Elaborator, nodes: Sequence[Node], scope: Scope) -> list[Term]:
    """What a line says, once its names are declared."""
    formulas = []
    for node in nodes:
        if node.kind != "binder":
            formulas.append(elaborator.formula(node, scope))
        elif node.args[0].text != "space":
            of_sort = elaborator.sort_condition(scope.variables[node.text], node.args[0], scope)
            formulas += [of_sort] * (of_sort != TRUE)
            formulas += [elaborator.formula(part, scope) for part in elaborator.declared_sort(node, scope)[1]]
    return formulas


def at_every_outcome(formula: Term, scope: Scope) -> Term:
    """One that holds a conditional expectation, itself or in a `let`, is true almost surely."""
    if OUTCOME not in formula.free:
        return formula
    from stabproof.vocabulary.probability import almost_surely, is_conditional

    return almost_surely(formula) if is_conditional(scope.expanded(formula)) else forall(OUTCOME, formula)
