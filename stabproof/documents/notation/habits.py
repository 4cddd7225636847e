"""How a paper uses its letters, whichever symbols they stand for, and what one tree holds."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from stabproof.documents.formulas.nodes import (
    BINDERS,
    PLACEHOLDER,
    SUBSCRIPTED,
    Node,
    family_of,
    free_symbols,
    is_sliced,
    number,
    stem_of,
    symbol,
    walk,
)
from stabproof.documents.notation.shapes import Form, form_of
from stabproof.documents.notation.words import COUNTERS, is_average, meaning_of, product_law

_STEPS = (number(1), number(2), Node("neg", (number(1),)), Node("neg", (number(2),)))
_ARITHMETIC = frozenset("add neg mul div pow fn norm inner transpose".split())
_OPENING = re.compile(r"(\\(left|[bB]igg?l?) *)?\(")
_FLOWING = frozenset("t s T S r u x y z".split())
_OTHER_INDICES = (*"abhpqrstT", "tau", "ell")


class Contents:
    """What is asked of a tree again and again."""

    def __init__(self, tree: Node) -> None:
        self.tree, self.nodes = tree, tuple(walk(tree))
        self.free = frozenset(map(family_of, free_symbols(tree)))
        self.averages = [node for node in self.nodes if is_average(node)]
        self.calls = [node for node in self.nodes if node.op == "call"]
        self.heads = frozenset(family_of(node.args[0]) for node in self.calls)

    @cached_property
    def operands(self) -> frozenset[str]:
        """The names of the plain symbols with which it computes."""
        computing = (
            node for node in self.nodes if node.op in _ARITHMETIC or (node.op == "rel" and node.text[0] in "<>")
        )
        return frozenset(arg.text for node in computing for arg in node.args if arg.op == "sym" and not arg.args)

    @cached_property
    def values(self) -> frozenset[str]:
        """The families that are operands, and not only before a bracket."""
        computing = (node for node in self.nodes if node.op in _ARITHMETIC or node.op in ("rel", "sum", "prod", "abs"))
        operands = (
            (arg, node.op == "mul" and at in before_brackets(node))
            for node in computing
            for at, arg in enumerate(node.args)
        )
        return frozenset(family_of(arg) for arg, is_open in operands if arg.op == "sym" and not is_open)

    @cached_property
    def bracketed(self) -> frozenset[str]:
        """The families that are factors of a bracket after them."""
        products = (node for node in self.nodes if node.op == "mul")
        return frozenset(family_of(node.args[at]) for node in products for at in before_brackets(node))

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        return tuple(
            dict.fromkeys(form_of(node) for node in self.nodes if node.op in ("sym", "call", "opaque", "form"))
        )

    @cached_property
    def has_duals(self) -> bool:
        return any(node.op == "norm" and node.text == "*" for node in self.nodes)

    @cached_property
    def has_inner_products(self) -> bool:
        return any(
            node.op in ("inner", "transpose") or (node.op == "pow" and node.args[1].text == "T") for node in self.nodes
        )

    @cached_property
    def about_sets(self) -> list[Node]:
        return [
            node for node in self.nodes if node.op in ("in", "over", "set", "rel", "abs") or meaning_of(node) == "card"
        ]


@lru_cache(maxsize=20_000)
def contents(tree: Node) -> Contents:
    return Contents(tree)


class Habits:
    def __init__(self, trees: Sequence[Node], general: Iterable[tuple[Node, Node]] = ()) -> None:
        """`general` has each variable for which a formula is said to hold, and that formula."""
        self.counters = set(COUNTERS)  # letters that run through integers somewhere
        self.summed: set[str] = set()  # those of them that the paper is seen to count with
        self.counts: set[str] = set()  # letters that words call integers
        self.indexed: set[str] = set()  # families whose subscript varies
        self.stepped: set[str] = set()  # those whose subscript is summed over, or moves by a whole number
        self.continuous: set[str] = set()  # those whose subscript is a time that flows
        self.spans: set[str] = set()  # letters that are a limit of an integral
        self.dotted: set[str] = set()  # names that have a dot above them somewhere
        self.timed: set[str] = set()  # families that are taken at one of those, so that their index is no integer
        self.starts: dict[str, set[Node]] = defaultdict(set)  # the numerals at which sums of a family start
        self.endless: set[str] = set()  # families that are summed to infinity
        self.classes: set[str] = set()  # sets with a member that is applied
        self.hilbert: set[str] = set()  # the subscripts of inner products
        self.iterates: set[str] = set()  # names that have a superscript 0, and so are indexed from above
        self.numbered: set[str] = set()  # those that have a superscript 1, which nobody writes as a power
        self.variables: set[str] = set()  # names that have a subscript, or are bound or drawn
        self.bases: set[str] = set()  # names that are raised to a power other than a numeral
        self.powered: set[str] = set()  # those in an `A^t`, or in an `x_T = A^T x_0`
        self.alone: set[str] = set()  # families that are a side, a summand or a last factor somewhere
        self.leading: Counter[str] = Counter()  # how much more often a family has a factor after it than none
        self.operands: set[str] = set()  # families that are added or multiplied somewhere
        self.averaged: set[str] = set()  # families that stand in an expectation
        self.random: set[str] = set()  # families that stand alone in an expectation
        self.upstream: dict[str, set[str]] = defaultdict(set)  # the families in the laws from which a letter is drawn
        self.shown: dict[str, set[str]] = defaultdict(set)  # the letters that a name has as indices or arguments
        self.conditioning: tuple[Node, Node] | None = None  # the t and the F_t of `E_t[.] = E[. | F_t]`
        self.sign_of_zero = number(0)
        self.has_signed_parts = False  # whether `[x]_-` is defined as min(x, 0)
        self.has_other_norms = self.has_frobenius_norms = False
        self.has_inner_products = any(contents(tree).has_inner_products for tree in trees)
        self._subscripts: dict[str, set[Node]] = defaultdict(set)
        self._whole: dict[Node, tuple[frozenset[str], frozenset[str]]] = {}
        for node in (node for tree in trees for node in contents(tree).nodes):
            self._note(node)
        self.counters |= self.summed
        self.heads = frozenset[str]().union(*(contents(tree).heads for tree in trees))
        calls = (call for tree in trees for call in contents(tree).calls if call.args[0] == symbol("E"))
        self.has_energies = any(call.args[1].op == "num" or call.args[1].text in (*COUNTERS, "t") for call in calls)
        for variable, tree in general:
            ranges = (node.args[1] for node in contents(tree).nodes if node.op == "in" and node.args[0] == variable)
            self.classes.update(
                family_of(within) for within in ranges if variable.text in self.heads and "_cal" in within.text
            )
            self.indexed |= _indexed_by(variable, tree)
        for family, seen in self._subscripts.items():
            letters = {index.text for index in seen if index.op == "sym" and not self._is_a_tag(index)}
            if family in self.continuous and letters & (self.spans - self.summed):
                self.timed.add(family)
            if letters & (self.counters | {"t"}) or (letters and len(seen) > 1):
                self.indexed.add(family)

    def _note(self, node: Node) -> None:
        op, args = node.op, node.args
        if op in ("add", "neg", "mul", "div", "rel", "fn"):
            last = len(args) - 1 if op == "mul" else 0
            self.leading.update(family_of(arg) for arg in args[:last] if arg.op == "sym")
            self.leading.subtract(family_of(arg) for arg in args[last:] if arg.op == "sym")
            self.alone.update(family_of(arg) for arg in args[last:] if arg.op == "sym")
        if op in _ARITHMETIC:
            self.operands.update(family_of(arg) for arg in args if arg.op == "sym")
        if op == "rel" and "=" in node.text[:2] and is_negative_part(args[0]) and args[1].text == "min":
            self.has_signed_parts = True
        if op in ("sup", "inf", "argmin", "forall", "exists", "over") and args[0].text in contents(args[1]).heads:
            self.classes |= contents(args[2]).free - {args[0].text}
        if op == "given" or (op == "call" and len(args) > 2):  # the `s_h^k` of `r(s_h^k, a_h^k)` is no power
            powers = (part.args for part in args[1:] if part.op == "pow" and part.args[0].op == "sym")
            self.iterates.update(
                base.text for base, above in powers if above.text in ("k", "t") and (base.args or op == "given")
            )
        if (
            op == "rel"
            and node.text in ("=", ":=")
            and meaning_of(args[0]) == "sign"
            and args[0].args[1:] == (number(0),)
        ):
            self.sign_of_zero = self.sign_of_zero if contents(args[1]).free or contents(args[1]).calls else args[1]
        if op == "pow" and args[0].op == "sym" and args[1] == symbol("t"):
            self.powered.add(args[0].text)
        if op == "rel" and args[0].args == (symbol("T"),) and args[1].op == "mul":
            first, start = args[1].args[0], args[1].args[-1]
            if first.op == "pow" and start.text == args[0].text and start.args == (number(0),):
                self.powered.add(first.args[0].text)
        if op == "rel" and node.text == r"\sim" and args[0].op == "sym":
            self.variables.add(args[0].text)
        if op == "drawn":
            self.upstream[args[0].text.rstrip("'")] |= contents(args[2]).free
        if op in ("sym", "call"):
            head, parts = (args[0], args[1:]) if op == "call" else (node, args)
            self.shown[head.text].update(stem_of(part.text) for part in parts if part.op == "sym")
        if op == "sym":
            self._symbol(node)
        elif op == "pow" and args[0].op == "sym" and (args[1] == number(1) or args[1].op != "num"):
            (self.numbered if args[1].op == "num" else self.bases).add(args[0].text)
        elif op == "form" and node.text == SUBSCRIPTED:
            self.hilbert.add(args[2].text)
        elif op == "norm":
            self.has_other_norms |= node.text == "*" and not args[0].text[:1].isupper()
            self.has_frobenius_norms |= node.text[:1] == "F"
        elif op == "expect":
            inside = {family_of(part) for part in free_symbols(args[0]) if part.args or part.text not in "eijkt"}
            self.averaged |= inside
            self.random |= inside if len(inside) == 1 else set()
        elif op == "rel" and node.text in ("=", ":=") and all(side.op == "expect" for side in args):
            short, given = args[0], args[1].args[0]
            if len(short.args) == 2 and given.op == "given" and len(given.args) == 2 and short.args[0] == given.args[0]:
                is_stated = self.conditioning and short.args[0] != PLACEHOLDER  # so this is a step, which may be wrong
                self.conditioning = self.conditioning if is_stated else (short.args[1], given.args[1])
        elif op in BINDERS or op == "derivative":
            self._binder(node)

    def _symbol(self, node: Node) -> None:
        family = family_of(node)
        if "_dot" in node.text or "_ddot" in node.text:
            self.dotted.add(node.text.replace("_ddot", "").replace("_dot", ""))
        if node.text.endswith("^0"):
            self.iterates.add(node.text[:-2])
        if node.args:
            self.variables.add(node.text)
            if "dot" in node.text:
                self.continuous |= {family, family.replace("_ddot", "").replace("_dot", "")}
        for index in node.args:
            if index.op in ("sym", "num") and not index.args:
                self._subscripts[family].add(index)
            elif index.op != "opaque":
                self.indexed.add(family)
            if index.op == "add" and index.args[0].op == "sym" and index.args[-1] in _STEPS:
                self.stepped.add(family)
                self.summed.add(index.args[0].text)

    def _binder(self, node: Node) -> None:
        variable, body = node.args[1::-1] if node.op == "derivative" else node.args[:2]
        self.variables.add(variable.text)
        own = _indexed_by(variable, body)
        self.indexed |= _indexed_by(variable._replace(args=()), body)  # the π_θ of a derivative in θ_b
        self.indexed |= own
        if node.op in ("integral", "derivative") or node.text == "integral":
            self.continuous |= own
            self.spans |= {limit.text for limit in node.args[2:] if limit.op == "sym" and node.op == "integral"}
        elif node.op in ("sum", "prod"):
            self.stepped |= own
            for part in (part for part in contents(body).nodes if part.op in ("sym", "call") and variable in part.args):
                self.endless.update([form_of(part)[0]] * (node.args[3].op == "const"))
                if node.args[2].op == "num":
                    self.starts[form_of(part)[0]].add(node.args[2])
            self.summed |= {variable.text, *(limit.text for limit in node.args[2:] if limit.op == "sym")}
            shifted = (limit.args[0] for limit in node.args[2:] if limit.op == "add" and limit.args[-1] in _STEPS)
            self.counters |= {limit.text for limit in shifted if limit.op == "sym" and not limit.args}
        elif node.op == "over":
            self.stepped |= own

    def _is_a_tag(self, index: Node) -> bool:
        return index.op == "sym" and stem_of(index.text)[0].isupper() and index.text not in self.counters | {"T"}

    def is_label(self, node: Node) -> bool:
        """Whether a symbol's subscript is only a part of its name, as those of `C_1` and `L_f` are."""
        if any(index.op not in ("sym", "num") or index.args for index in node.args):
            return False
        if family_of(node) not in self.indexed:
            return all(index.text not in self.counters for index in node.args)
        moving = self.variables | self.counts if family_of(node) in self.stepped else self.variables
        return any(self._is_a_tag(index) and index.text not in moving for index in node.args)

    def whole_in(self, tree: Node) -> tuple[frozenset[str], frozenset[str]]:
        """The symbols that must be integers for a tree to have a meaning, and those that by custom are."""
        if tree not in self._whole:
            found, free = list(self._whole_in(tree)), contents(tree).free
            must, may = (frozenset(name for name, sure in found if sure == wanted) & free for wanted in (True, False))
            self._whole[tree] = must, may - must
        return self._whole[tree]

    def _whole_in(self, tree: Node) -> Iterator[tuple[str, bool]]:
        nodes = contents(tree).nodes
        indices = ((node, index) for node in nodes if node.op == "sym" for index in node.args)
        shifted = {family_of(node) for node, index in indices if index.op == "add" and index.args[-1] in _STEPS}
        for node in nodes:
            counts = (
                node.args[2:] if node.op in ("sum", "prod") else node.args[1:] if node.op in ("is", "entry") else ()
            )
            for count in node.args if node.text in ("factorial", "binomial", "range") and node.op != "sym" else counts:
                names = _summands(count)
                yield from ((family_of(name), True) for name in names if len(names) == 1 and name.op == "sym")
            if powered := product_law(node):
                yield powered[1].text, True
            elif node.op == "sym" and node.args and not self.is_label(node):
                yield from self._indices(node, family_of(node) in shifted)
            elif node.op == "over" or (node.op in ("exists", "forall") and _is_counted(node)):
                ends = (
                    part.args[1]
                    for part in contents(node.args[2]).nodes
                    if part.op == "rel" and part.args[0] == node.args[0]
                )
                yield from (
                    (end.text, False) for end in ends if end.op == "sym" and end.text in self.counters | {"T", "t"}
                )
            elif node.op == "expect" and node.text[:1] in ("t", "k"):
                yield node.text[0], False

    def _indices(self, node: Node, is_shifted: bool) -> Iterator[tuple[str, bool]]:
        family = family_of(node)
        for name in (name for index in node.args for name in _summands(index) if name.op == "sym"):
            if is_sliced(name):
                continue
            stem = stem_of(name.text)
            if is_shifted:
                if name.args or stem in self.counters or stem in _OTHER_INDICES:
                    yield family_of(name), True
            elif family not in self.continuous or stem not in _FLOWING:
                is_likely = (
                    family in self.stepped or stem in self.summed or stem in "ij" or name.text not in self.operands
                )
                if (is_likely and stem in self.counters) or (family in self.stepped and (name.args or stem in "stT")):
                    yield family_of(name), False


def before_brackets(product: Node) -> list[int]:
    """The places of the symbols that a round bracket follows, with no sign between them."""
    found = []
    for at, (first, then) in enumerate(pairwise(product.args)):
        if first.op == "sym" and first.span and then.span and _OPENING.match(then.span.text):
            between = first.span.source.text[first.span.end : then.span.start]
            found += [at] * (not re.search("cdot|times|·", between))
    return found


def is_negative_part(node: Node) -> bool:
    """`[x]_-`, which is parsed as max(-x, 0) with a minus that nobody typed."""
    return (node.op, node.text) == ("fn", "max") and node.args[0].op == "neg" and node.args[0].span is None


def _indexed_by(variable: Node, body: Node) -> set[str]:
    return {family_of(part) for part in contents(body).nodes if part.op == "sym" and variable in part.args}


def _summands(node: Node) -> list[Node]:
    """Those that are not whole numerals."""
    if node.op in ("add", "neg"):
        return [part for arg in node.args for part in _summands(arg)]
    return [] if node.op == "const" or (node.op == "num" and node.text.isdigit()) else [node]


def _is_counted(binder: Node) -> bool:
    return Node("is", binder.args[:1], "integer") in binder.args[2].args
