"""Terms as plain text, in the author's spelling.

A term that was read prints as text that reads back to it. A computed term does too, but for how its sums and products
are nested, and for a numeral such as -1/2, which reads back as arithmetic on numerals.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from stabproof.terms.sorts import BOOL, INT, OMEGA, REAL, Sort
from stabproof.terms.substitution import opened, operations
from stabproof.terms.tree import Term, lam, var
from stabproof.terms.vocabulary import OUTCOME

BINDER, IMPLIES, OR, AND, NOT, RELATION, SUM, PRODUCT, POWER, ATOM = range(10)
_Printed = tuple[str, int]
_RANGED = ("sum", "prod", "sum_ext", "summable", "integral", "integral_ext", "integrable", "derivative")


def to_text(term: Term) -> str:
    """The text of a term. As in a `given` line, "at every outcome" goes without saying."""
    if term.op == "forall" and term.args[0].data == OMEGA and OUTCOME not in term.free:
        term = term.args[0](OUTCOME)
    return _printed(term)[0]


def relation_parts(formula: Term) -> tuple[Term, str, Term] | None:
    """A relation's left side, symbol and right side, the way round that it was typed."""
    if formula.op == "not" and formula.args[0].op == "eq":
        left, right = formula.args[0].args
        return None if left.sort == BOOL else (left, "!=", right)
    if formula.op not in ("eq", "le", "lt") or formula.args[0].sort == BOOL:
        return None
    left, right = formula.args
    symbol = {"eq": "=", "le": "<=", "lt": "<"}[formula.op]
    return (right, symbol.replace("<", ">"), left) if formula.hint == ">" else (left, symbol, right)


def mixture_parts(term: Term) -> tuple[Term, Term] | None:
    """For a mixture, a point x and the density there, in which each `P(x)` stands for the distribution P."""
    if term.op != "provided" or term.hint != "mixture" or term.args[0].op != "lam":
        return None
    x = var("·", term.args[0].data)
    return x, term.args[0](x)


def _at(term: Term, level: int) -> str:
    text, own = _printed(term)
    return text if own >= level else f"({text})"


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(_at(term, BINDER) for term in terms)


def _printed(term: Term) -> _Printed:
    if parts := relation_parts(term):
        return f"{_at(parts[0], SUM)} {parts[1]} {_at(parts[2], SUM)}", RELATION
    if special := _SPECIAL.get(term.op):
        return special(term)
    return (f"{term.op}({_listed(term.args)})" if term.args else term.op), ATOM


def _numeral(term: Term) -> _Printed:
    if term.hint:
        return term.hint, ATOM
    value: Fraction = term.data
    # Python refuses to print a long integer, but not a long decimal.
    text = f"{Decimal(value.numerator):f}" + (f"/{Decimal(value.denominator):f}" if value.denominator > 1 else "")
    return text, SUM if value < 0 else PRODUCT if value.denominator > 1 else ATOM


def _sum(term: Term) -> _Printed:
    first, *rest = term.args
    pieces = [_at(first, PRODUCT if first.op == "add" and first.hint else SUM)]
    for part in rest:
        text, level = _printed(part)
        signed = level == SUM and part.op != "add" and text.startswith("-")
        pieces.append(f"- {text[1:]}" if signed else f"+ {text}" if level > SUM else f"+ ({text})")
    return " ".join(pieces), SUM


def _product(term: Term) -> _Printed:
    first, *rest = term.args
    text, level = _printed(first)
    signed = first.op == "num" and first.data < 0
    if not signed and (level < PRODUCT or (first.op == term.op == "mul" and first.hint)):
        text = f"({text})"
    return ("/" if term.op == "div" else "*").join(
        [text, *[_at(part, POWER) for part in rest]]
    ), SUM if signed else PRODUCT


def _conjunction(term: Term) -> _Printed:
    links = [parts for parts in map(relation_parts, term.args) if parts] if term.hint == "chain" else []
    if len(links) == len(term.args) and all(a[2] == b[0] for a, b in pairwise(links)):
        return _at(links[0][0], SUM) + "".join(f" {symbol} {_at(right, SUM)}" for _, symbol, right in links), RELATION
    return " and ".join(_at(part, NOT) for part in term.args), AND


def _application(term: Term) -> _Printed:
    head, argument = term.args
    if argument == OUTCOME or (argument.op == "var" and argument.data == "·"):
        return _at(head, ATOM), ATOM
    if term.hint == "in":
        return f"{_at(argument, SUM)} in {_at(head, SUM)}", RELATION
    arguments = [argument]
    while head.op == "apply" and head.args[1] != OUTCOME:
        head, argument = head.args
        arguments.insert(0, argument)
    name = f"{head.op}({_listed(head.args)})" if head.op in ("ite", "provided") else _at(head, ATOM)
    if any(argument.op == "pair" for argument in arguments) and len(arguments) > 1:
        return name + "".join(f"({_listed([argument])})" for argument in arguments), ATOM
    return f"{name}({_listed(arguments[0].args if arguments[0].op == 'pair' else arguments)})", ATOM


def _call(term: Term) -> _Printed:
    name = term.data[0].name
    arguments = list(map(_at_outcome, term.args))
    if name.startswith("{"):
        return name.format(*(_at(argument, SUM) for argument in arguments)), RELATION
    if "{" in name:  # a built-in name is the pattern of its calls
        text = name.format(*(_at(argument, BINDER) for argument in arguments))
        return _sized(text) if name.startswith(("pd(", "matrix_", "vector_")) else (text, ATOM)
    return (f"{name}({_listed(arguments)})" if arguments else name), ATOM


def _sized(text: str) -> _Printed:
    """That a size is `dim` goes without saying."""
    return re.sub(r", dim\)$", ")", text), ATOM


def _eigenvalue(term: Term) -> _Printed:
    name = "lambda_min" if term.args[1] == term.args[2] else "lambda_max" if term.args[1].data == 1 else None
    return _sized(f"{name}({_listed(term.args[::2])})" if name else f"eigenvalue({_listed(term.args)})")


def _at_outcome(argument: Term) -> Term:
    """A random term, or a family of them, as it is typed."""
    if argument.op == "lam" and argument.data == INT and _is_of_outcome(argument.args[0]):
        index, body = opened(argument)
        value = body(OUTCOME)
        return (
            value.args[0]
            if value.args[1:] == (index,) and value.op == "apply" and index not in value.args[0].free
            else lam(index, value)
        )
    return argument(OUTCOME) if _is_of_outcome(argument) else argument


def _is_of_outcome(function: Term) -> bool:
    return function.op == "lam" and function.data == OMEGA and OUTCOME not in function.free


def _open(function: Term, *others: Term) -> tuple[Term, Term]:
    # A bound name must not hide a definition or a constant that its body uses.
    hidden = operations(function, *others) & {function.hint or "x"}
    return opened(function, [*others, *map(var, hidden)])


def _binder(variable: Term) -> str:
    sort: Sort = variable.sort
    return f"{sort} {variable.data}" if sort.kind == str(sort) else f"({variable.data} : {sort})"


def _binders(term: Term) -> _Printed:
    """A run of `forall`s, of `exists`s or of `fun`s."""
    op, bound, names = term.op, list[Term](), list[str]()
    while term.op == op:
        variable, term = _open(term if op == "lam" else term.args[0], *bound)
        repeated = bound and bound[-1].sort == variable.sort and not names[-1].startswith("(")
        names.append(variable.data if repeated else _binder(variable))
        bound.append(variable)
    return f"{'fun' if op == 'lam' else op} {', '.join(names)}: {_at(term, BINDER)}", BINDER


def _ranged(term: Term) -> _Printed:
    variable, body = _open(term.args[0])
    if term.hint == "over" and body.op == "ite":  # a finite set
        return f"{term.op}({_listed([body.args[1], variable, body.args[0]])})", ATOM
    return f"{term.op}({_listed([body, variable, *term.args[1:]])})", ATOM


def _over_sort(term: Term) -> _Printed:
    if term.op == "integ" and _is_of_outcome(term.args[0]):
        return f"E[{_at(term.args[0](OUTCOME), BINDER)}]", ATOM
    variable, body = _open(*term.args)
    conditions = [condition for part in term.args[1:] if (condition := part(variable)).op != "true"]
    binder = _binder(variable) if variable.sort != REAL else variable.data
    binder = binder[1:-1] if binder.startswith("(") else binder
    return f"{term.op}({', '.join([_at(body, BINDER), binder, *[_at(part, BINDER) for part in conditions]])})", ATOM


def _provided(term: Term) -> _Printed:
    if parts := mixture_parts(term):
        return _printed(parts[1])
    return f"provided({_listed(term.args)})", ATOM


def _conditional(term: Term) -> _Printed:
    test, then, otherwise = term.args
    last = _at(otherwise, BINDER if otherwise.op == "ite" else SUM)
    return f"if {_at(test, IMPLIES)} then {_at(then, SUM)} else {last}", BINDER


def _implication(term: Term) -> _Printed:
    premise, conclusion = term.args
    is_iff = conclusion.op == "eq" and conclusion.args[0].sort == BOOL
    return f"{_at(premise, OR)} implies {_at(conclusion, OR if is_iff else BINDER)}", BINDER


def _negation(term: Term) -> _Printed:
    return f"not {_at(term.args[0], NOT)}", NOT


_SPECIAL: dict[str, Callable[[Term], _Printed]] = {
    "var": lambda term: (term.data, ATOM),
    "num": _numeral,
    "point": lambda term: (str(term.data), ATOM),
    "bound": lambda term: (f"#{term.data}", ATOM),
    "origin": lambda term: ("0" if term.hint else "origin()", ATOM),
    "real": lambda term: _printed(term.args[0]) if term.hint else (f"real({_listed(term.args)})", ATOM),
    "add": _sum,
    "mul": _product,
    "div": _product,
    "matmul": _product,
    "identity": lambda term: (term.hint or f"identity({_listed(term.args)})", ATOM),
    "eigenvalue": _eigenvalue,
    **dict.fromkeys(("det", "inverse", "spectral"), lambda term: _sized(f"{term.op}({_listed(term.args)})")),
    "conditional": lambda term: (
        f"E[{' | '.join(_at(arg(var(OUTCOME.data, arg.data)), BINDER) for arg in term.args)}]",
        ATOM,
    ),
    "neg": lambda term: (f"-{_at(term.args[0], PRODUCT)}", SUM),
    "pow": lambda term: (f"{_at(term.args[0], ATOM)}^{_at(term.args[1], POWER)}", POWER),
    "pair": lambda term: (f"({_listed(term.args)})", ATOM),
    "and": _conjunction,
    "or": lambda term: (" or ".join(_at(part, AND) for part in term.args), OR),
    "not": _negation,
    "implies": _implication,
    "eq": lambda term: (f"{_at(term.args[0], OR)} iff {_at(term.args[1], OR)}", IMPLIES),
    "ite": _conditional,
    "apply": _application,
    "call": _call,
    "provided": _provided,
    **dict.fromkeys(("forall", "exists", "lam"), _binders),
    **dict.fromkeys(_RANGED, _ranged),
    **dict.fromkeys(("integ", "has_integ", "sup", "inf"), _over_sort),
}
