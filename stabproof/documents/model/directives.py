"""The comments that tell the reader what the text leaves unsaid, such as `% stabproof: given 0 < eta <= 1/L`.

A directive is written in the syntax of proof files, so its names have to be matched with the document's symbols.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from stabproof.documents.formulas.nodes import Node, is_letter, symbol
from stabproof.documents.model.facts import Given, Property
from stabproof.documents.prose.events import Directive
from stabproof.errors import InputError
from stabproof.syntax.claims import parse_given
from stabproof.terms.sorts import OMEGA, REAL, VEC, function
from stabproof.terms.substitution import variables
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME

_DECLARATIONS = ("integer", "real", "vector", "matrix", "function", "random", "constant")
_SORTS = {"vector": VEC, "function": function(REAL, REAL), "random": function(OMEGA, REAL)}
_TEX = re.compile(r"[\\{$]|^[\w']+\^[\w*+-]$")
_LISTED = re.compile(r"(?:\{(?:\{[^{}]*\}|[^{}])*\}|[^,])+")
_STYLES = frozenset("hat bar tilde star bold cal bb check dot vec rm min max".split())


class Directives:
    def __init__(self, names: Collection[str], typed: Mapping[str, Node]) -> None:
        """`names` are the document's symbols, and `typed` has them by their TeX."""
        self._names, self._typed = names, typed
        self._sorted: dict[str, Term] = {}

    def read(self, directive: Directive) -> Iterator[Property | Given]:
        """Raises `InputError` if it is mistyped."""
        text, place = directive
        if found := re.match(r"given\b\s*", text):
            text, place = text[found.end() :], place._replace(column=place.column + found.end())
        word, _, rest = " ".join(text.split()).partition(" ")
        if word in _DECLARATIONS and _TEX.search(rest):
            for name in _LISTED.findall(re.sub(r"[ $]", "", rest)):
                if name not in self._typed and _TEX.search(name):
                    raise InputError(f"no symbol of this document is typed as `{name}`", place)
                yield Property(word, (self._typed.get(name) or node_of(name, self._names),))
            return
        if word in _DECLARATIONS:
            sort = "" if word in ("matrix", "constant") else word
            listed = parse_given([f"{sort or 'real':{len(word)}} {rest}"], [place]) if rest not in ("e", "pi") else None
            for variable in listed.declared if listed else [var(rest)]:
                if word in _SORTS:
                    self._sorted[variable.data] = var(variable.data, _SORTS[word])
                yield Property(word, (node_of(variable.data, self._names),))
            if not (listed and listed.hypotheses):
                return
        elif not found:
            words = ", ".join(("given", *_DECLARATIONS, "skip", "accept"))
            raise InputError(f"`{word}` is not a directive: use one of {words}", place)
        hypotheses = parse_given([text], [place], variables=self._sorted.values()).hypotheses
        spelt = (variable.data for variable in variables(*hypotheses) if variable != OUTCOME)
        yield Given(text, tuple((name, node_of(name, self._names)) for name in spelt))


def node_of(name: str, names: Collection[str]) -> Node:
    """The symbol that a directive's name stands for: `sigma_W` has a subscript, and `beta_hat` an accent."""
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    head, *parts = re.sub(r"^([A-Za-z]+?)(\d+|hat|bar|tilde|star)$", r"\1_\2", stem).split("_")
    if name in names or (not is_letter(head) and head != "eps"):
        return symbol(name)
    spellings = [head, "var" + head, *("epsilon", "varepsilon") * (head == "eps")]
    marks = "".join(f"_{part}" for part in parts if part in _STYLES or (len(part) > 1 and not _is_index(part)))
    choices = [letter + font + marks + primes for letter in spellings for font in ("", "_bold")]
    indices = (Node("num" if part.isdigit() else "sym", (), part) for part in parts if _is_index(part))
    return Node("sym", tuple(indices), next((choice for choice in choices if choice in names), choices[0]))


def _is_index(part: str) -> bool:
    return part.isdigit() or (part != "" and is_letter(part))
