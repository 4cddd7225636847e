"""A formula as it was written, before its symbols have sorts.

num, const (oo)     `text` is the value
sym                 `text` is the name; the arguments are its indices, those typed above last
call                a symbol, then arguments; `text` has the separators (of `,;|‖`), unless all are commas
fn                  `text` names a standard function
add, neg, mul, div, pow, abs, inner, transpose
norm                what it measures, and any subscript that is no mere label; `text` spells the subscript
entry               a vector or a matrix, then indices      matrix    its cells by rows; `text` counts the columns
sum, prod, integral variable, body, lower limit, upper limit
over                variable, body, condition: a sum, prod, cup or cap (`text`); an integral has its measure instead
sup, inf, argmin    variable, body, condition               limit     variable, body, point; `text` is lim, limsup…
derivative          body, then a variable for each order; `text` is d, ∂ or ∇
expect, prob        body, then the symbols of the subscript, which `text` spells. The body may be one of the next two.
given               body, then conditions                   drawn     variable, body, law
rel (`text`), and, or, not, exists, forall, indicator, cases
is                  a member of the sort `text`, then its sizes        in        member, set
set                 `text` is cup, cap, setminus, times, listed, range, or an interval's brackets
builder             variable, condition
order               its argument; `text` is its letter, then its place, since each stands for a quantity of its own
form                an operation of unknown meaning on its arguments; `text` has a `HOLE` for each
opaque              `text` is its spelling; the arguments are the symbols in it

A supremum whose body doesn't show its variable, as in `\\sup_\\theta w^T u`, binds one whose name starts with `HIDDEN`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from stabproof.documents.formulas.items import Item, extent, spelling
from stabproof.documents.formulas.spans import Span, covering
from stabproof.documents.tex.tokens import GREEK

_WITH_LIMITS = frozenset(("sum", "prod", "integral", "limit", "drawn"))  # only their bodies see their variable
BINDERS = _WITH_LIMITS | {"over", "sup", "inf", "argmin", "exists", "forall", "builder"}
HOLE = "□"
APART = "¦"  # what follows it in a name is not shown
UNNAMED = "the range of "
HIDDEN = "⟦"
SUBDIFFERENTIAL = f"∂{HOLE}"  # the `text` of a form, whose argument is a call
MEASURE = "; d"  # in the spelling of an integral's range, before its measure
UNMARKED = "·"  # the variable of an integral that has no `dx`
SUBSCRIPTED = f"⟨{HOLE}, {HOLE}⟩_{{{HOLE}}}"  # the `text` of a form, whose last argument is opaque
SLICE = f"{HOLE}:{HOLE}"  # the `text` of a form that is the index of `a_{1:t}`
UNIFORM = "Unif"  # the head of a call, whose argument is a set
UNIFORM_NAMES = "UnifNames"  # the same, where only the size of the set is given
CROSS = "times"  # the `text` of a product written with a cross, which between vectors is no inner product
_BINDING = frozenset((r"\sum", r"\prod", "@sup", "@inf", "@max", "@min", "@argmin", "@argmax"))


class Node:
    """Never changed once made. Two nodes are equal if they say the same, wherever they stand.

    `span` is None for a node that nobody typed, such as the 1 of `\\sum_{i \\in [n]}`. It includes the brackets round a
    compound node. `sign` is the span of the `+` or `-` before a term of a sum.
    """

    __slots__ = ("_hash", "args", "op", "sign", "span", "text")

    def __init__(
        self, op: str, args: tuple[Node, ...] = (), text: str = "", span: Span | None = None, sign: Span | None = None
    ) -> None:
        self.op, self.args, self.text, self.span, self.sign = op, args, text, span, sign
        self._hash = hash((op, args, text))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node) or self._hash != other._hash:
            return False
        return self is other or (self.op, self.text, self.args) == (other.op, other.text, other.args)

    def __reduce__(self) -> tuple[type[Node], tuple[object, ...]]:
        return Node, (self.op, self.args, self.text, self.span, self.sign)  # a string's hash is its process's own

    def __repr__(self) -> str:
        return f"Node({self.op!r}, {self.args!r}, {self.text!r})"

    def _replace(self, *, op: str | None = None, args: tuple[Node, ...] | None = None, text: str | None = None) -> Node:
        args, text = self.args if args is None else args, self.text if text is None else text
        return Node(op or self.op, args, text, self.span, self.sign)

    def at(self, span: Span | None, sign: Span | None = None) -> Node:
        return Node(self.op, self.args, self.text, span, sign or self.sign)


def spanning(op: str, args: Sequence[Node], text: str = "") -> Node:
    """A node that reaches from its first argument to its last."""
    return Node(op, tuple(args), text, covering(arg.span for arg in args if arg.span))


TRUTH = Node("and")
PLACEHOLDER = Node("opaque", (), r"\cdot")  # as in `f(\cdot, z)`


def number(value: int) -> Node:
    return Node("num", (), str(value))


def symbol(name: str) -> Node:
    return Node("sym", (), name)


def relation(left: Node, sign: str, right: Node) -> Node:
    return spanning("rel", (left, right), sign)


def conjunction(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node("and", tuple(parts))


def product(factors: Sequence[Node]) -> Node:
    return factors[0] if len(factors) == 1 else spanning("mul", factors)


def opaque(items: Sequence[Item]) -> Node:
    text, span = spelling(items), extent(items)
    if span and re.fullmatch(r"\W*\\dots\W*", text):  # dots that stand alone are for something else each time
        text += f"{APART}{span.start}"
    return Node("opaque", tuple(dict.fromkeys(_symbols_in(items))), text, span)


def _symbols_in(items: Sequence[Item]) -> Iterator[Node]:
    """The symbols among the items, but for those that an operator among them binds. Indices are left blank."""
    bound = set()
    for at, item in enumerate(items):
        scripts = [other.text for other in items[at + 1 : at + 4]]
        if item.text in _BINDING and scripts[:1] == ["_"]:
            below = items[at + 2].inside
            if below and [other.text for other in below[1:2]] in ([], ["="], [r"\in"]):
                bound.add(below[0].text[1:])
        if item.text[0] == "$" and item.text[1:] not in bound:
            is_indexed = scripts[:1] == ["_"] or scripts == ["^", "{", "_"]
            yield Node("sym", (Node("opaque"),) * is_indexed, item.text[1:])
        yield from (node for node in _symbols_in(item.inside) if node.text not in bound)
        if item.text in (r"\cases", r"\matrix"):
            yield from (symbol(name) for token in item.raw for name in _letters_of(token.text))


def _letters_of(word: str) -> Sequence[str]:
    return word if word.isalpha() else [word[1:]] * (word[1:] in GREEK)


def unnamed_range(variable: Node) -> Node:
    """That a variable lies where it goes without saying, as the i of `\\sum_i` does."""
    return Node("in", (variable, Node("opaque", (), UNNAMED + variable.text)))


def is_letter(name: str) -> bool:
    """Whether a name is one letter, with any accents, and not a word."""
    stem = stem_of(name)
    return (len(stem) == 1 and stem.isalpha()) or stem in GREEK


def marked(name: str, bound: Iterable[str]) -> str:
    """A name that says which bound variables its term takes, since `f` of x is not `f` of y."""
    return f"{name}⟨{listed}⟩" if (listed := " ".join(bound)) else name


def unmarked(text: str) -> str:
    return re.sub("⟨[^⟩]*⟩", "", text)


def plain_name(name: str) -> str:
    """An opaque term's name, for a message."""
    return unmarked(name).removeprefix("member").removeprefix("count").replace("⟦", " ").replace("⟧", "").strip()


def stem_of(name: str) -> str:
    return name.rstrip("'").partition("_")[0].partition("^")[0]


def walk(*nodes: Node) -> Iterator[Node]:
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.args)


def label_of(node: Node) -> str:
    """A symbol's name with a plain subscript, such as `sigma_W`. Any other subscript is left out."""
    plain = all(index.op in ("num", "sym") and not index.args for index in node.args)
    stem = node.text.rstrip("'")
    return "_".join([stem, *(index.text for index in node.args)]) + node.text[len(stem) :] if plain else node.text


def family_of(node: Node) -> str:
    """What `x_1`, `x_t` and `x_{t+1}` have in common, and `x` has not."""
    return node.text + "_" * bool(node.args)


def is_sliced(node: Node) -> bool:
    return node.op == "sym" and any(index.text == SLICE for index in node.args)


def free_symbols(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The symbols that no operator around them binds, those in subscripts included."""
    if node.op == "sym" and (node.args or node.text not in bound):
        yield node
    if node.op in BINDERS:
        inner = bound | {node.args[0].text}
        for at, arg in enumerate(node.args[1:]):
            yield from free_symbols(arg, inner if at == 0 or node.op not in _WITH_LIMITS else bound)
    else:
        for arg in node.args:
            yield from free_symbols(arg, bound)


def replaced(node: Node, old: Node, new: Node) -> Node:
    return new if node == old else node._replace(args=tuple(replaced(arg, old, new) for arg in node.args))


def mentions(node: Node, variable: Node) -> bool:
    return variable in free_symbols(node)
