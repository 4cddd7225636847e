"""What each name means at one point of a statement or a proof."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from stabproof.terms.build import EULER, OO, PI
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import MAT, OMEGA, SPACE, Sort
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Definition, Term
from stabproof.terms.vocabulary import DISTRIBUTION, DIVERGENCES, NORMAL, PR

CONSTANTS = {"pi": PI, "e": EULER, "oo": OO}
VOCABULARY = {**DIVERGENCES, "Normal": NORMAL, "Pr": PR, "distribution": DISTRIBUTION}
ALIASES = {"ln": "log", "arctan": "atan", "artanh": "atanh", "arctanh": "atanh", "ceiling": "ceil"}
# These can't be variables. The other built-in words are functions only before a bracket.
RESERVED = frozenset(
    (ELEMENTARY - {"Gamma"})
    | {*DIVERGENCES, "Normal"}
    | set("ln min max binomial floor ceil sum sum_ext integral integral_ext norm inner".split())
)
OPERATIONS = ELEMENTARY | frozenset(
    "min max binomial floor ceil norm inner real polygamma basis dim origin first second index ite provided "
    "has_derivative limit_left limit_right".split()
)


@dataclass(frozen=True)
class Scope:
    """A name that is not here is a real variable."""

    variables: Mapping[str, Term] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    spaces: Mapping[str, Sort] = field(default_factory=dict)
    lets: Mapping[Term, Term] = field(default_factory=dict)  # what each name that `let` gave stands for
    bound: frozenset[str] = frozenset()  # the variables of the enclosing sums, quantifiers and functions
    plain: frozenset[Term] = frozenset()  # the functions that were declared, and not as distributions
    shapes: Mapping[Term, tuple[Term, Term]] = field(default_factory=dict)  # the rows and columns that were declared
    home: Sort = SPACE  # where a `distribution` lives, unless it is declared `on` another space
    is_whole: bool = True  # false for a line of a document, which may say elsewhere what is random
    has_vectors: bool = False  # whether `dim` is their dimension, or an ordinary name

    @property
    def has_matrices(self) -> bool:
        """Whether `I`, unless it is declared, is the identity."""
        return any(_ends_in(variable.sort) == MAT for variable in self.variables.values())

    def with_variables(self, variables: Iterable[Term]) -> Scope:
        named = {variable.data: variable for variable in variables}
        hidden = [variable for variable in named.values() if variable in self.lets]
        lets = {name: value for name, value in self.lets.items() if name not in hidden} if hidden else self.lets
        return replace(self, variables={**self.variables, **named}, lets=lets)

    def declaring(self, variable: Term, is_distribution: bool, bound: bool = False) -> Scope:
        plain = self.plain
        if variable.sort.kind == "function":
            plain = plain - {variable} if is_distribution else plain | {variable}
        names = self.bound | {variable.data} if bound else self.bound
        return replace(self.with_variables([variable]), plain=plain, bound=names)

    def expanded(self, term: Term) -> Term:
        used = {variable: self.lets[variable] for variable in term.free if variable in self.lets}
        return substitute(term, used) if used else term

    def without(self, names: set[str]) -> Scope:
        """Inside binders that hide these names."""
        if not any(name in self.variables or name in self.definitions for name in names):
            return self
        variables = {name: value for name, value in self.variables.items() if name not in names}
        definitions = {name: value for name, value in self.definitions.items() if name not in names}
        return replace(self, variables=variables, definitions=definitions)

    def is_function(self, name: str) -> bool:
        """Whether the name is a variable that takes arguments, and so hides any other function of that name."""
        return name in self.variables and written_sort(self.variables[name].sort).kind == "function"

    def definition(self, name: str) -> Definition | None:
        return None if self.is_function(name) else self.definitions.get(name) or VOCABULARY.get(name)


def _ends_in(sort: Sort) -> Sort:
    return _ends_in(sort.parts[1]) if sort.kind == "function" else sort


def is_random(sort: Sort) -> bool:
    """A random symbol is a function of the outcome, which nobody writes."""
    return sort.kind == "function" and sort.parts[0] == OMEGA


def written_sort(sort: Sort) -> Sort:
    """The sort that a variable seems to have in the text."""
    return sort.parts[1] if is_random(sort) else sort
