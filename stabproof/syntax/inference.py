"""Guess the sort of a bound variable or a parameter from its uses: in `forall v: norm(v) >= 0`, v is a vector.

A guess is only a default, and the elaborator checks every use afterwards. With no clue the variable has the sort
of the one that it hides, or else it is real.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from stabproof.syntax.nodes import Node
from stabproof.syntax.scope import Scope, written_sort
from stabproof.terms.sorts import EXT, INT, MAT, REAL, SPACE, VEC, Sort, function, match_spaces, replace_spaces

_TAKES = {"norm": [VEC], "inner": [VEC, VEC], "basis": [INT], "has_derivative": [function(REAL, REAL)]}


def infer_sort(name: str, uses: Iterable[Node], scope: Scope, hidden: set[str]) -> Sort:
    """`hidden` holds the names that are bound together with this one."""
    inside = scope.without(hidden)
    clues = [sort for node in uses for sort in _clues(name, node, None, inside)]
    if found := [sort for sort in clues if sort not in (REAL, EXT)]:
        return next((sort for sort in found if sort != _APPLIED), function(REAL, REAL))
    namesake = scope.variables.get(name)
    outer = REAL if namesake is None or namesake in scope.lets else written_sort(namesake.sort)
    return outer if outer == INT or not (clues or outer.kind == "function") else REAL


_APPLIED = Sort("applied")


def _clues(name: str, node: Node, wanted: Sort | None, scope: Scope) -> Iterator[Sort]:
    if node.kind == "name":
        if node.text == name and wanted is not None:
            yield wanted
        return
    parts = node.args
    if bound := {part.text for part in parts if part.kind == "binder"}:
        if name in bound:
            parts = parts[3:] if node.kind == "apply" and len(parts) == 5 else ()
        scope = scope.without(bound)
    elif node.kind == "apply" and parts[0][:2] == ("name", name):
        yield _APPLIED
    passed = [] if bound else _wanted_of_parts(node, wanted, scope, name)
    for number, part in enumerate(parts):
        yield from _clues(name, part, passed[number] if number < len(passed) else None, scope)


def _wanted_of_parts(node: Node, wanted: Sort | None, scope: Scope, name: str) -> list[Sort | None]:
    count = len(node.args)
    match node.kind:
        case "group" | "neg":
            return [wanted]
        case "add" | "chain":
            vectors = any(_evident(part, scope, name) == VEC for part in node.args)
            if node.kind == "chain":
                spaces = [sort for part in node.args if (sort := _evident(part, scope, name)) and sort.kind == "space"]
                wanted = spaces[0] if spaces else None
            return [VEC if vectors else wanted] * count
        case "mul" if wanted == INT:
            return [INT] * count
        case "mul" if wanted and not any(_evident(part, scope, name) == wanted for part in node.args):
            return [*[None] * (count - 1), wanted]
        case "div" if wanted != INT:
            return [wanted]
        case "entry":
            return [VEC if count == 2 else MAT, *[INT] * (count - 1)]
        case "if":
            return [None, wanted, wanted]
        case "pair" if wanted and wanted.kind == "product":
            return list(wanted.parts)
        case "in":
            members = _evident(node.args[1], scope, name)
            return [members.parts[0] if members and members.kind == "function" else None]
        case "builtin":
            return list(_TAKES.get(node.text, []))
        case "apply":
            return [None, *_parameters(node, scope, name)]
    return []


def _parameters(node: Node, scope: Scope, name: str) -> Sequence[Sort | None]:
    head = node.args[0]
    if head.kind == "name" and (definition := scope.definition(head.text)):
        spaces: dict[Sort, Sort] = {}
        for parameter, argument in zip(definition.parameters, node.args[1:], strict=False):
            if sort := _evident(argument, scope, name):
                match_spaces(written_sort(parameter.sort), sort, spaces)
        spaces.setdefault(SPACE, scope.home)
        return [replace_spaces(written_sort(parameter.sort), spaces) for parameter in definition.parameters]
    sort, takes = _evident(head, scope, name), list[Sort]()
    while sort and sort.kind == "function":
        takes.append(sort.parts[0])
        sort = sort.parts[1]
    if len(takes) == 1 and takes[0].kind == "product" and len(node.args) == 3:
        return list(takes[0].parts)
    if takes or head.text in scope.bound:
        return takes
    return _TAKES.get(head.text) or _of_word(head.text)


def _of_word(name: str) -> list[Sort | None]:
    """The vectors and matrices among the arguments of a word of the vocabulary."""
    from stabproof.syntax.words import WORDS

    return [sort if sort in (VEC, MAT) else None for word in WORDS.get(name, [])[:1] for sort in word.takes]


def _evident(node: Node, scope: Scope, name: str) -> Sort | None:
    """The sort of an expression, where it shows without elaborating it."""
    if node.kind == "name":
        known = scope.variables.get(node.text) if node.text != name else None
        return None if known is None else written_sort(known.sort)
    if node.kind in ("group", "neg", "div", "add", "mul"):
        return VEC if any(_evident(part, scope, name) == VEC for part in node.args) else None
    if node.kind != "apply":
        return None
    head, given = node.args[0], len(node.args) - 1
    if head.kind == "name" and (definition := scope.definition(head.text)):
        sort: Sort | None = definition.meaning.sort
        given -= len(definition.parameters)
    else:
        sort = VEC if head.text == "basis" else _evident(head, scope, name)
    for _ in range(given):
        sort = sort.parts[1] if sort and sort.kind == "function" else sort
    return sort
