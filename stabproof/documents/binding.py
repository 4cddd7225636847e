"""The meaning of what binds a variable: sums, integrals, suprema, quantifiers, expectations and probabilities.

A sum over a set runs through its members, numbered from 1 to an unknown count. An integral over a set, or against a
measure, is one over an unknown space. Each kind of expectation (`E`, `E_x`, `E[. | F]`) has a space of its own,
so that nothing is assumed of how they are related.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stabproof.documents.arrays import Row, Value, as_term, finite
from stabproof.documents.formulas.nodes import HIDDEN, Node, free_symbols, number, walk
from stabproof.documents.kinds import Kind
from stabproof.terms import build
from stabproof.terms.build import ONE, all_of, eq, forall, implies, integ, ranged, real
from stabproof.terms.sorts import INT, OMEGA, REAL, VEC, space
from stabproof.terms.tree import Term, lam, make, var
from stabproof.terms.vocabulary import OUTCOME, PR

if TYPE_CHECKING:
    from stabproof.documents.meaning import Context, Meaning


def bind(meaning: Meaning, node: Node, context: Context) -> Value:
    if node.op in ("expect", "prob"):
        return _average(meaning, node, context)
    if node.op == "over":
        return _over_set(meaning, node, context)
    variable = variable_of(meaning, node)
    inner = _with(context, node.args[0].text, variable)
    if node.op in ("sup", "inf", "argmin"):
        body, within = meaning.number(node.args[1], inner), meaning.formula(node.args[2], inner)
        functions = [lam(variable, body), lam(variable, within)]
        return (
            meaning.variable("argmin", functions, variable.sort) if node.op == "argmin" else make(node.op, *functions)
        )
    limits = [meaning.number(limit, context) for limit in node.args[2:]]
    return _accumulated(meaning, node.op, meaning.value(node.args[1], inner), variable, limits)


def variable_of(meaning: Meaning, binder: Node) -> Term:
    name = binder.args[0]
    if name.text.startswith(HIDDEN):
        return var(name.text, space(name.text))
    whole = binder.op in ("sum", "prod") or Node("is", (name,), "integer") in walk(*binder.args[2:])
    if binder.op in ("sup", "inf", "argmin") and any(part.op == "rel" for part in walk(binder.args[2])):
        whole = whole or name.text in ("i", "j", "k")
    is_vector = binder.op != "integral" and meaning.kinds.of(name) == Kind.VECTOR
    return var(name.text, INT if whole else VEC if is_vector else REAL)


def _with(context: Context, name: str, value: Term) -> Context:
    return context._replace(bound={**context.bound, name: value})


def _accumulated(meaning: Meaning, op: str, value: Value, variable: Term, limits: list[Term]) -> Value:
    if isinstance(value, Row) and op == "sum":
        return Row(ranged(op, value.column, variable, *limits))
    body = finite(as_term(value))
    if op == "prod" and body.op == "exp":
        return build.exp(ranged("sum", finite(body.args[0]), variable, *limits))
    if op != "prod" and (body.sort in (INT, REAL) or (body.sort == VEC and op == "sum")):
        return ranged(op, body, variable, *limits)
    return meaning.unknown("product" if op == "prod" else f"⟦{op}⟧", [lam(variable, body), *limits], _kind(value))


def _kind(value: Value) -> Kind:
    if isinstance(value, Term):
        return Kind.VECTOR if value.sort == VEC else Kind.NUMBER
    return Kind.ROW if isinstance(value, Row) else Kind.MATRIX


def _over_set(meaning: Meaning, node: Node, context: Context) -> Value:
    name, body, within = node.args
    if within.op != "opaque":
        within = Node("opaque", tuple(free_symbols(within)), repr(within.args[1] if within.op == "in" else within))
    outer = context._replace(bound={key: value for key, value in context.bound.items() if key != name.text})
    label, given = meaning.parameters(f"⟦{within.text}⟧", within, outer, mentioned_only=True)
    sort = VEC if meaning.kinds.of(name) == Kind.VECTOR else REAL
    index = var(name.text, space(f"⟦{within.text}⟧") if node.text == "integral" else INT)
    while any(index in term.free for term in context.bound.values()):
        index = var(index.data + "'", index.sort)
    member = meaning.variable(f"member{label}", [*given, index], sort)
    value = meaning.value(body, _with(context, name.text, member))
    if node.text != "integral":
        count = meaning.variable(f"count{label}", given, INT)
        return _accumulated(meaning, node.text, value, index, [ONE, count])
    if given or _kind(value) != Kind.NUMBER:  # its measure changes with a bound variable
        return meaning.unknown("⟦integral⟧", [*given, lam(index, as_term(value))], _kind(value))
    return real(integ(index, as_term(value)))


def _average(meaning: Meaning, node: Node, context: Context) -> Value:
    body, *named = node.args
    sort = OMEGA if node.text == meaning.symbols.measure else space(f"⟦{node.text or 'E'}⟧")
    outcome = OUTCOME if sort == OMEGA else var(f"ω⟦{node.text}⟧", sort)
    # A measure that names a bound variable may change with it, and so may whatever is random under it.
    changes = [context.bound[symbol.text] for symbol in named if symbol.text in context.bound]
    outcomes = (OUTCOME,) if sort == OMEGA and not node.text else (*changes, *context.outcomes, outcome)
    inner = context._replace(outcomes=tuple(dict.fromkeys(outcomes)), averaged=True)
    if changes:
        # In `\sum_x f(x) E_{x ~ P}[x]` the inner x is another one.
        drawn = node.text.partition(r"\sim")[0].split() if r"\sim" in node.text else []
        inner = inner._replace(bound={name: term for name, term in inner.bound.items() if name not in drawn})
    meaning.axioms.append(eq(integ(outcome, 1), 1))
    if node.op == "prob":
        return PR(lam(outcome, meaning.formula(body, inner)))
    value = meaning.value(body, inner)
    if _kind(value) == Kind.NUMBER:
        mean = integ(outcome, as_term(value))
        return real(mean) if context.averaged else mean
    return meaning.unknown("⟦E⟧", [lam(outcome, as_term(value))], _kind(value))


def variance(meaning: Meaning, of: Node, context: Context) -> Value:
    centred = Node("add", (of, Node("neg", (Node("expect", (of,)),))))
    return _average(meaning, Node("expect", (Node("pow", (centred, number(2))),)), context)


def quantified(meaning: Meaning, node: Node, context: Context) -> Term:
    variable = variable_of(meaning, node)
    inner = _with(context, node.args[0].text, variable)
    body, within = (meaning.formula(part, inner) for part in node.args[1:])
    return (
        build.exists(variable, all_of(within, body)) if node.op == "exists" else forall(variable, implies(within, body))
    )


def ranges_in(formula: Node) -> dict[str, Node]:
    """The first operator that binds each name, if its range uses no variable bound around it."""
    binders = [node for node in walk(formula) if node.op in ("sum", "prod", "integral", "sup", "inf", "over")]
    names = {binder.args[0] for binder in binders}
    found: dict[str, Node] = {}
    for binder in binders:
        if (names - {binder.args[0]}).isdisjoint(s for part in binder.args[2:] for s in free_symbols(part)):
            found.setdefault(binder.args[0].text, binder)
    return found
