"""Read the `with` lines of an `instance`: a sort for each space of a result, and a value for each of its variables."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.errors import InputError, Place
from stabproof.syntax.blocks import Block, Instance
from stabproof.syntax.elaboration import Elaborator
from stabproof.syntax.grammar import Grammar
from stabproof.syntax.nodes import Node
from stabproof.syntax.situation import Situation
from stabproof.terms.build import TRUE, eq, negation
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import Sort, replace_spaces
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, spaces_of, with_spaces


def read_instance(
    result: Block, lines: Sequence[Grammar], situation: Situation, elaborator: Elaborator, place: Place
) -> tuple[Instance, list[Term]]:
    """The values, and the result's hypotheses at them. A variable without one keeps its name, if a `given` has it."""
    claim = result.claim
    named = {variable.data: variable for variable in claim.variables}
    abstract = {each.name: each for each in spaces_of(*claim.variables, *claim.hypotheses)}
    spaces: dict[Sort, Sort] = {}
    nodes: dict[str, Node] = {}
    for grammar in lines:
        while grammar.accept("with") or grammar.accept(","):
            name = grammar.expect("name", "the name of a variable or a space")
            grammar.expect(":=", "`:=` and a value")
            if name.text in named and name.text not in nodes:
                nodes[name.text] = grammar.formula()
            elif name.text in abstract and abstract[name.text] not in spaces:
                spaces[abstract[name.text]] = elaborator.sort(grammar.sort(), situation.scope)
            else:
                known = name.text in named or name.text in abstract
                fault = "has a value already" if known else f"is not a variable or a space of `{result.name}`"
                raise grammar.error(f"`{name.text}` {fault}", name)
        grammar.finish()
    values: dict[Term, Term] = {}
    for text, variable in named.items():
        wanted = with_spaces(variable, spaces)
        if text in nodes:
            values[wanted] = elaborator.at_sort(nodes[text], situation.scope, replace_spaces(variable.sort, spaces))
        elif text in situation.scope.variables:
            own = (
                Node("name", text, (), lines[0].next.start, lines[0].next.end)
                if lines
                else Node("name", text, (), 0, 0)
            )
            values[wanted] = elaborator.at_sort(own, situation.scope, wanted.sort)
        else:
            raise InputError(f"`{text}` of `{result.name}` needs a value: add `with {text} := …`", place)
    instance = Instance(result, tuple(spaces.items()), tuple((old.data, new) for old, new in values.items()))
    hypotheses = [with_spaces(formula, spaces) for formula in claim.hypotheses]
    # A hypothesis says that its own terms have values. For any other value, `v = v` says it.
    others = [value for variable, value in values.items() if not any(variable in each.free for each in hypotheses)]
    exist = [eq(value, value) for value in others if defined(situation.expanded(value)) != TRUE]
    return instance, [*(substitute(formula, values) for formula in hypotheses), *exist]


def failure_at(instance: Instance) -> Term:
    """That the conclusion of an erratum has a value at the instance's values, and is false there."""
    return negation(instance.witness.at(instance.of.claim.conclusion))
