"""Settling what each symbol of a step is, from its declarations, the step itself and its facts, in that order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from stabproof.documents.facts import Fact, families, has_randomness, head_of
from stabproof.documents.formulas.nodes import (
    BINDERS,
    HIDDEN,
    Node,
    family_of,
    free_symbols,
    label_of,
    replaced,
    stem_of,
    walk,
)
from stabproof.documents.kinds import POWER_T, Evidence, Kind, Kinds
from stabproof.documents.meaning import Symbols
from stabproof.documents.usage import Usage, is_capital, shape_key

COUNTS = frozenset("nmNKTdk")
_INDICES = frozenset("ijklmnstTNK")
_PARAMETERS = frozenset("alpha beta gamma delta eta lambda mu rho tau theta a b c d k m n p s t B C G L M N T".split())
_KINDS = {"real": Kind.NUMBER, "integer": Kind.NUMBER, "vector": Kind.VECTOR, "matrix": Kind.MATRIX}


def settle(goal: Node, hypotheses: Sequence[Fact], others: Sequence[Fact], usage: Usage, all_square: bool) -> Symbols:
    facts = [*hypotheses, *others]
    formulas = [fact.formula for fact in facts if fact.formula]
    named = [node for fact in facts if fact.directive for node in fact.named]
    said: dict[str, list[Node]] = defaultdict(list)
    kinds: dict[str, Kind] = {}
    for formula in (fact.formula for fact in hypotheses if fact.formula and fact.formula.op == "is"):
        said[formula.text].append(formula.args[0])
        if formula.text in _KINDS:
            kinds[shape_key(formula.args[0])] = _KINDS[formula.text]
            # `% stabproof: vector x` speaks for `x_t` too, where the text has no plain x.
            if formula.args[0] not in walk(goal) and formula.args[0].op == "sym" and not formula.args[0].args:
                if any(fact.formula is formula and fact.sentence is None for fact in hypotheses):
                    kinds.setdefault(formula.args[0].text + "_", _KINDS[formula.text])
    operands = [arg for node in walk(goal) for arg in (node.args[:1] if node.op == "pow" else node.args)]
    t_is_a_number = POWER_T in operands or POWER_T in named or "T" in kinds
    t_is_a_number = t_is_a_number or any("T" in fact.subjects for fact in hypotheses)
    kinds |= _squares([goal, *formulas], kinds, usage) if all_square else {}
    symbols = Symbols(usage, Kinds(usage, kinds, t_is_a_number), all_square=all_square)
    symbols.kinds.learn([goal], Evidence.ARRAYS)
    symbols.kinds.learn([goal], Evidence.NUMBERS)
    symbols.kinds.learn([*formulas, goal], Evidence.ARRAYS, Evidence.NUMBERS)
    symbols.kinds.learn([goal, *formulas], Evidence.GUESSES, Evidence.ARRAYS)
    everything = [goal, *formulas, *named]
    symbols.indexed = _indexed(everything)
    symbols.integers = {
        label_of(node) if node.args and node.args[0].text not in _INDICES else family_of(node)
        for node in said["integer"]
    }
    symbols.integers |= _whole_by_use(goal)
    spoken_of = families(*said["real"]) | {name for fact in hypotheses if fact.directive for name in fact.symbols}
    indices = {index.text for node in walk(*everything) if node.op == "sym" for index in walk(*node.args)}
    bounded = {name for fact in hypotheses if fact.formula and fact.formula.op == "rel" for name in fact.subjects}
    symbols.likely_integers = (indices & _INDICES) | (COUNTS - bounded - spoken_of)
    symbols.likely_integers -= families(*said["real"])
    for fact in facts:
        if fact.is_equation and fact.formula and fact.formula.args[0].op == "sym" and not fact.formula.args[0].args:
            if fact.step is None or fact.step.role == "definition":
                symbols.depends[fact.formula.args[0].text] = families(fact.formula.args[1])
    for _ in range(len(symbols.depends).bit_length()):  # what is defined from y depends on all that y does
        for name, needs in symbols.depends.items():
            symbols.depends[name] = needs.union(*(symbols.depends.get(other, ()) for other in needs))
    symbols.unhidden = _unhidden(goal)
    if has_randomness(goal):
        _settle_randomness(symbols, goal, formulas, said, [f for f in hypotheses if f.sentence is None])
    return symbols


def _squares(formulas: Sequence[Node], declared: dict[str, Kind], usage: Usage) -> dict[str, Kind]:
    """Shapes in which any product fits: whatever looks like an array is a square matrix, and the rest are numbers."""
    nodes = list(walk(*formulas))
    arrays = {shape_key(node.args[0]) for node in nodes if node.op == "transpose"} | usage.matrices
    arrays |= {key for key, kind in declared.items() if kind > Kind.NUMBER}
    leaves = (node for node in nodes if node.op in ("sym", "call"))
    return {
        key: Kind.MATRIX if key in arrays or "_bold" in key else Kind.NUMBER
        for key in map(shape_key, leaves)
        if key in arrays or "_bold" in key or key.startswith("grad_")
    }


def _indexed(formulas: Sequence[Node]) -> set[str]:
    """The families in which a subscript is computed, is bound, or is a quantity in its own right."""
    nodes = list(walk(*formulas))
    quantities = {
        arg for node in nodes if node.op not in ("sym", "is", "opaque", "expect", "prob") for arg in node.args
    }
    varying = {node for node in quantities if node.text in _INDICES}
    varying |= {node.args[0] for node in nodes if node.op in BINDERS and node.op not in ("sup", "inf")}
    # Under a supremum over w, `f_w` changes with w. But `|w| <= B_w` in its range names a constant.
    extrema = [node for node in nodes if node.op in ("sup", "inf")]
    bounds = {
        part for node in extrema for part in walk(node.args[2]) if part.args == node.args[:1] and is_capital(part)
    }
    varying |= {node.args[0] for node in extrema}
    # Beside `x_1` or `x_{t+1}`, the t of `x_t` is an index, and so it is in `y_t`.
    subscripts = defaultdict(set)
    for node in nodes:
        subscripts[node.text].update([node.args] if node.op == "sym" and node.args else [])
    varying |= {
        index
        for seen in subscripts.values()
        if len(seen) > 1
        for args in seen
        for index in args
        if index.text in "ijkst"
    } - {index for seen in subscripts.values() for args in seen for index in args if index.op != "sym"}
    return {
        family_of(node)
        for node in nodes
        if node.op == "sym" and node not in bounds
        for index in node.args
        if index.args or index.op not in ("sym", "num") or index in varying
    }


def _unhidden(goal: Node) -> set[str]:
    """The limits of sums, and the symbols that also stand outside every supremum that hides its variable."""
    hiding = [node for node in walk(goal) if node.op in ("sup", "inf") and node.args[0].text.startswith(HIDDEN)]
    outside = goal
    for node in hiding:
        outside = replaced(outside, node, Node("num"))
    limits = [limit for node in walk(*hiding) if node.op in ("sum", "prod") for limit in node.args[2:]]
    named = {name + mark for node in hiding for name in families(node.args[2]) for mark in ("", "_")}
    return set(families(outside, *limits)) - named


def _whole_by_use(goal: Node) -> set[str]:
    """The symbols without whose being integers the step has no meaning."""
    found = set()
    for node in walk(goal):
        counts = (
            node.args[2:] if node.op in ("sum", "prod") else node.args if node.text in ("factorial", "binomial") else ()
        )
        for count in counts:
            parts = [
                part.args[0] if part.op == "neg" else part for part in (count.args if count.op == "add" else [count])
            ]
            others = [part for part in parts if not (part.op == "num" and part.text.isdigit())]
            if len(others) == 1 and others[0].op == "sym":
                found.add(label_of(others[0]) if label_of(others[0]) != others[0].text else family_of(others[0]))
    return found


def _settle_randomness(
    symbols: Symbols, goal: Node, formulas: Sequence[Node], said: dict[str, list[Node]], directives: Sequence[Fact]
) -> None:
    def averages(*nodes: Node) -> list[Node]:
        return [node for node in walk(*nodes) if node.op in ("expect", "prob") or node.text == "variance"]

    measures = [node.text if node.op != "call" else "" for node in averages(goal)]
    symbols.measure = "" if "" in measures else measures[0]
    declared = families(*said["random"], indices=False)
    declared |= {name + "_" for name in declared}
    functions = [fact.formula.args[0] for fact in directives if fact.formula and fact.formula.text == "function"]
    fixed = families(*said["constant"], *functions, indices=False)
    fixed |= {
        f"{fact.formula.args[0].text}_" for fact in directives if fact.formula and fact.formula.text == "constant"
    }
    inside = [families(node.args[node.op == "call"]) for node in averages(goal, *formulas)]
    named = (node for node in averages(goal, *formulas) if r"\mid" not in node.text and node.op != "call")
    symbols.drawn = families(*(arg for node in named for arg in node.args[1:2]))
    by_directive = {name for fact in directives for name in fact.subjects}
    symbols.random = set(frozenset().union(*inside, declared) - (fixed - declared - (symbols.drawn - by_directive)))
    outside = {family_of(node) for node in _outside_averages(goal)}
    nodes = list(walk(goal, *formulas))
    heads = {family_of(node.args[0]) for node in nodes if node.op == "call"}
    counts = families(
        *(
            arg
            for node in nodes
            for arg in (node.args if node.op == "sym" else node.args[2:] if node.op in BINDERS else ())
        )
    )
    known = declared | symbols.drawn
    likely = (
        outside | heads | counts | {name for name in symbols.random if name[-1] != "_" and stem_of(name) in _PARAMETERS}
    ) - known
    # What the document calls random elsewhere is so here, unless it is a letter that is often a parameter.
    likely -= {
        name for name in symbols.usage.random if stem_of(name) not in _PARAMETERS or name not in outside
    } - counts
    for group in inside:
        if (group & symbols.random) <= likely:  # something in each expectation is random
            candidates = group & symbols.random - counts
            likely -= candidates - outside or candidates
    symbols.likely_constant = likely & symbols.random


def _outside_averages(node: Node) -> list[Node]:
    def pruned(part: Node) -> Node:
        if part.op in ("expect", "prob") or part.text == "variance":
            return Node("num")
        return part._replace(args=tuple(map(pruned, part.args)))

    return list(map(head_of, free_symbols(pruned(node))))
