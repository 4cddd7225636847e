"""The index of a library: each lemma under its head symbols, and under the words of its name and title.

A head is a word before a bracket, as the proof language prints it: `sum`, `KL`, or the name of a definition. So a
lemma is indexed from its text, and is parsed only when a goal calls for it.
"""

from __future__ import annotations

import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from stabproof.kernel.theorem import Lemma
from stabproof.terms.printing import to_text
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import MAT
from stabproof.terms.tree import Term

# Arithmetic sees through these, so they say nothing of what a lemma is about.
_ROUTINE = frozenset("abs min max sqrt real floor ceil not indicator dim vector".split())
# Other provers know these well, so a lemma about nothing else is tried only after them.
BROAD = ELEMENTARY | frozenset(
    "sum integ has_integ sup inf integral norm inner basis distribution sign E, almost_surely measurable".split()
)
MATRIX = "matrix"  # the head of a conclusion on matrices that has no other, such as `A <= B`
_OVERLOADED = frozenset({"norm", "E", "Pr", "Var"})  # with a second argument, each is another head
_ALIASES = {"E": "integ", "Pr,": "E,", "card": "sum"}
_TOKEN = re.compile(r"\w[\w']*[(\[]?|[()\[\],|]")
_FILLER = frozenset("s the of a an for inequality lemma theorem rule property identity formula".split())
Form = frozenset[tuple[str, str]]  # each head, with each that stands around it


class Heading(NamedTuple):
    """What is known of a lemma without parsing it."""

    name: str
    words: frozenset[str]  # of its name and its title
    shown: frozenset[str]  # the heads of its conclusion
    given: frozenset[str]  # the heads of its hypotheses
    is_sign: bool = False  # whether its conclusion compares something with 0
    own: bool = False  # whether it is the user's
    form: Form | None = None  # of its conclusion, if it is a bundled theorem


class Indexed(Mapping[str, Lemma]):
    """A library that provers can search."""

    @property
    @abstractmethod
    def headings(self) -> Sequence[Heading]:
        """Of all its lemmas, the user's first."""

    def named(self, method: str) -> list[str]:
        """The lemmas that prose means by a name such as "Hölder's inequality"."""
        wanted = words_of(method) - _FILLER
        return [heading.name for heading in self.headings if wanted and wanted <= heading.words]


def words_of(text: str) -> frozenset[str]:
    """In lower case, and without accents."""
    letters = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return frozenset(re.findall(r"[^\W_]+", "".join(letters).lower()))


def heads_in(text: str) -> frozenset[str]:
    """A word that also stands bare, as a declared function does, is a variable."""
    heads, bare, brackets = set[str](), set(re.findall(r"\blet\s+([\w']+)", text)), list[str]()
    for token in _TOKEN.findall(text):
        if token[-1] in "([":
            brackets.append(token[:-1])
        elif token in ")]" and brackets:
            heads.add(brackets.pop())
        elif token in ",|" and brackets and brackets[-1] in _OVERLOADED:
            brackets[-1] += ","
        else:
            bare.add(token)
    return frozenset(_ALIASES.get(head, head) for head in (heads - bare | bare & {"finite"}) - _ROUTINE if head)


def form_in(text: str, heads: frozenset[str]) -> Form:
    """These heads, and how they, roots and absolute values are nested."""
    heads = heads & heads_in(text) - {"identity"}
    known, around = {head.rstrip(",") for head in heads} | {"sqrt", "abs"}, list[str]()
    pairs = {(head, "") for head in heads}
    for token in _TOKEN.findall(text):
        if token[-1] in "([":
            head = _ALIASES.get(token[:-1], token[:-1])
            pairs.update((head, outer) for outer in around if {head, outer} <= known)
            around.append(head)
        elif token in ")]" and around:
            around.pop()
    return frozenset(pairs)


def heads_of(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset[str]().union(*map(_heads_of, terms))


@lru_cache(maxsize=5_000)
def _heads_of(term: Term) -> frozenset[str]:
    heads = heads_in(to_text(term)) - {variable.data for variable in term.free}
    return heads | {MATRIX} if any(MAT in (each.sort, *each.sort.parts) for each in term.free) else heads
