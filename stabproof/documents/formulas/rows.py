"""A formula as clauses: chains of relations, each with the words that lead into it.

Rows are joined first: one that starts with a relation or an operator continues the row before. The result is then cut
at punctuation, at remarks, and at a wide space if another relation follows it. Nothing is cut off a side silently:
whatever is neither a clause nor a remark stays in it, for the parser to read or to refuse.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from stabproof.documents.formulas.brackets import LAYOUT, has, paired, split
from stabproof.documents.formulas.items import Item, Unreadable, clean, ends_operand, spelling
from stabproof.documents.formulas.spellings import CONNECTIVE, OPERATORS, RELATIONS
from stabproof.documents.tex.tokens import Token, text_of
from stabproof.reading import GARBLED, WHY_GARBLED

_PUNCTUATION = (",", ";", ".")
_NOISES = frozenset("Lap Laplace Gumbel Cauchy Unif Uniform Poisson Poi Binomial Bin Normal Geom".split())
_LOGIC = {r"\forall": "for all", r"\exists": "for some", r"\implies": "implies", r"\iff": "iff", ":": "then"}


@dataclass(eq=False)
class Clause:
    """`sides` has one more entry than `relations`. The first is empty if the clause continues an earlier display."""

    lead: list[Token] = field(default_factory=list)  # the remark or the logical sign before it
    sides: list[list[Item]] = field(default_factory=lambda: [[]])
    relations: list[Item] = field(default_factory=list)
    row: int = 0
    beside: bool = False  # it stands after another clause in the same row
    doubt: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.relations or self.sides[0])

    @property
    def is_tail(self) -> bool:
        """Whether, as the first clause of a display, it is the rest of the last side of the display before."""
        first = self.sides[0][0].text if self.sides[0] and not self.lead else ""
        return first in OPERATORS and not (first == "-" and self.relations)


def clauses_of(tokens: Sequence[Token], environment: str = "") -> list[Clause]:
    for token in tokens:
        if not token.text.isascii() and GARBLED.match(token.source.text, token.offset):
            sign = Item("=", token)
            return [Clause(sides=[[_spoiling(sign, WHY_GARBLED)] for _ in "lr"], relations=[sign])]
    items = _without_systems(clean(tokens))
    try:
        items = paired(items)
    except Unreadable:
        items = [item for row in split(items, ("\\\\",)) if row for item in (*_salvaged(row), _row_end(row))]
    clauses = [Clause()]
    rows = [row for row in split(items, ("\\\\",)) if any(item.text not in LAYOUT for item in row)]
    chain: Clause | None = None
    stopped = False
    for number, row in enumerate(rows):
        content = [item for item in row if item.text not in LAYOUT]
        if all(item.text == r"\dots" for item in content):
            if chain:
                chain.doubt = "rows are left out of this chain"
            continue
        if chain and _continues(row, chain, stopped, environment):
            if content[0].text not in RELATIONS | OPERATORS and chain.relations and ends_operand(chain.sides[-1]):
                chain.doubt = "a row that starts with no operator was read as a factor of the row before"
            current = chain
        else:
            clauses.append(current := Clause(row=number))
        chain = _cut(row, current, clauses, number) or chain
        stopped = content[-1].text in _PUNCTUATION or content[-1].text == r"\text"
    for clause in clauses:
        for at, sign in enumerate(clause.relations):
            if sign.text == "=" and _draws(clause.sides[at + 1]) and not _draws(clause.sides[at]):
                if _names_a_law(clause.sides[at]) and all(map(_draws, split(clause.sides[at + 1], ("+",)))):
                    continue  # a normal law, or a mixture of them
                clause.relations[at] = sign._replace(text=r"\law")
    return [clause for clause in clauses if clause.lead or not clause.is_empty]


def _without_systems(items: list[Item]) -> list[Item]:
    """A brace that stands before rows of relations, with nothing to its left, only groups them."""
    result: list[Item] = []
    for item in items:
        is_first = not result or result[-1].text in (*LAYOUT, r"\text", r"\implies", r"\iff")
        if (
            item.text == r"\cases"
            and is_first
            and not has([i for i in result if i.text not in LAYOUT][-1:], RELATIONS | OPERATORS)
        ):
            rows = clean(item.raw)
            first = next((row for row in split(rows, ("\\\\",)) if row), [])
            if has(next(iter(split(first, (r"\text", r"\quad", ",")))), RELATIONS):
                result += [_row_end([item]), *rows, _row_end([item])]
                continue
        result.append(item)
    return result


def _names_a_law(side: Sequence[Item]) -> bool:
    return bool(side) and side[0].text[1:].removesuffix("_cal") in ("P", "Q", "D", "pi", "rho", "nu")


def _draws(side: Sequence[Item]) -> bool:
    """In `x = m + N(0, 1)` the normal law stands for a draw from it, and two draws are not equal."""
    laws = (bracket.inside for name, bracket in pairwise(side) if name.text in ("$N", "$N_cal") and bracket.text == "(")
    is_named = any(name.text[1:] in _NOISES and bracket.text == "(" for name, bracket in pairwise(side))
    return is_named or any(has(inside, (",",)) and inside[0].text.startswith(("0", "$mu")) for inside in laws)


def _spoiling(item: Item, why: str) -> Item:
    return Item(r"\error", item.token, raw=(item.token.spelt(why),), reach=item.reach)


def _is_a_term(words: Item, row: Sequence[Item], at: int, side: Sequence[Item]) -> bool:
    """Words that touch a side are a part of it, unless they are known to start a remark."""
    said = text_of(words.raw)
    if re.match(r"(minus|plus|times|divided|multiplied|squared)\b", said):
        return True
    if not side or not re.match("[A-Za-z]", said) or CONNECTIVE.match(said) or "inter" in words.token.text:
        return False
    goes_on = has(row[at + 1 : at + 2], RELATIONS | OPERATORS)
    return goes_on or (at > 0 and row[at - 1].text not in (*LAYOUT, *_PUNCTUATION) and r"ref" not in said)


def _may_group_digits(row: Sequence[Item], at: int) -> bool:
    """`12,500` is one number or two."""
    around = "".join(item.text if len(item.text) == 1 else "?" for item in row[max(at - 1, 0) : at + 5])
    return bool(re.match(r"\d,\d{3}(?!\d)", around)) and row[at].span.end == row[at + 1].span.start


def _row_end(row: list[Item]) -> Item:
    return Item("\\\\", row[-1].token)


def _salvaged(row: list[Item]) -> list[Item]:
    """A row in which a bad bracket spoils only the side that holds it."""
    try:
        return paired(row)
    except Unreadable:
        pass
    cuts = [at for at, item in enumerate(row) if item.text in RELATIONS]
    aligned = [at for at in cuts if has(row[max(at - 1, 0) : at + 2], ("&",))]
    result: list[Item] = []
    for start, end in pairwise([-1, *(aligned or cuts), len(row)]):
        result += [row[start]] if start >= 0 else []
        try:
            result += paired(row[start + 1 : end])
        except Unreadable as error:
            first = next(item for item in row[start + 1 : end] if item.text not in LAYOUT)
            result += [first] if first.text in OPERATORS else []
            result.append(_spoiling(first, str(error)))
    return result


def _continues(row: list[Item], chain: Clause, stopped: bool, environment: str) -> bool:
    first = next(item.text for item in row if item.text not in LAYOUT)
    if first in RELATIONS:
        return True
    if first in (r"\text", *_LOGIC) or not (chain.relations or chain.sides[0]):
        return False
    if not ends_operand(chain.sides[-1]) and not stopped:
        return True
    if first not in OPERATORS:
        return not stopped and not has(row, RELATIONS) and environment != "gather"
    if not (chain.relations and has(row, RELATIONS)):
        return True
    # `-x &\le y` has a left side of its own.
    aligned = any(a.text == "&" and b.text in RELATIONS for a, b in pairwise(row)) and row[0].text not in LAYOUT
    return not (aligned or stopped or environment == "gather")


def _cut(row: list[Item], current: Clause, clauses: list[Clause], number: int) -> Clause | None:
    """Add the row's items to the current clause and to new ones. Gives the clause that a later row would continue."""
    main = None
    ahead = _relation_ahead(row)
    for at, item in enumerate(row):
        text, side = item.text, current.sides[-1]
        following = next((other for other in row[at + 1 : at + 9] if other.text not in LAYOUT), None)
        after_gap = at > 0 and row[at - 1].text in LAYOUT and current.relations and ends_operand(side)
        lead: list[Token] | None = None
        if text == r"\text" and _is_a_term(item, row, at, side):
            side.append(_spoiling(item, f"the words “{text_of(item.raw)}” may be a part of its side"))
        elif text == "," and _may_group_digits(row, at):
            side.append(
                _spoiling(item, "a comma between digits may part a list or group a number; type `{,}` for that")
            )
        elif text == r"\text":
            lead = list(item.raw)
        elif text in _LOGIC and (text != ":" or current.lead):
            lead = [item.token.spelt(word) for word in _LOGIC[text].split()]
        elif (after_gap or (current.relations and has(item.inside[:1], (r"\text",)))) and _is_reason(item, following):
            lead = [item.token.spelt("by")]
            if has(item.inside, RELATIONS) and not has(item.inside, (r"\text",)):
                _cut(list(item.inside), _next(clauses, [item.token.spelt("for")], number), clauses, number)
                lead = []
        elif text in _PUNCTUATION and not _is_decimal(row, at):
            # In `x, y \in S` and `i = 1, \dots, n` the comma belongs to the clause.
            listing = not current.relations or not ahead[at] or _shares_bounds(current, row[at + 1 : at + 6])
            if following and text == "," and side and listing and following.text not in (r"\text", *_LOGIC):
                side.append(item)
            elif not following or following.text not in RELATIONS:
                lead = []
        elif text in RELATIONS:
            if current.is_empty and main and at:  # a remark stood inside the chain
                current = main
            current.relations.append(item)
            current.sides.append([])
        elif text not in LAYOUT:
            if after_gap and text not in OPERATORS and ahead[at]:
                main, current = main or current, _next(clauses, [], number)
            current.sides[-1].append(item)
        if lead is not None:
            main = main or (None if current.is_empty else current)
            if current.is_empty:
                current.lead += lead
            else:
                current = _next(clauses, lead, number)
    return main or (None if current.is_empty else current)


def _shares_bounds(clause: Clause, rest: Sequence[Item]) -> bool:
    """In `0 < x, y < 1` both letters have both bounds."""
    low, signs = clause.sides[0], [sign.text for sign in clause.relations]
    before, after = ("".join(item.text[0] for item in items) for items in (clause.sides[-1], rest))
    is_bounded = bool(low) and all(item.text.isdigit() or item.text == "-" for item in low) and signs in (["<"], ["<="])
    return is_bounded and bool(re.fullmatch(r"\$(_\{)?(,\$(_\{)?)*", before) and re.match(r"\$(_\{)?(,\$)?<", after))


def _next(clauses: list[Clause], lead: list[Token], row: int) -> Clause:
    clauses.append(Clause(lead, row=row, beside=True))
    return clauses[-1]


def _relation_ahead(row: list[Item]) -> list[bool]:
    """For each item, whether a relation comes after it and before the next remark or the next wide space."""
    ahead, found = [], False
    for at in reversed(range(len(row))):
        ahead.append(found)
        text = row[at].text
        if text in RELATIONS:
            found = True
        elif text == r"\text" or text in _LOGIC:
            found = False
    return ahead[::-1]


def _is_decimal(row: list[Item], at: int) -> bool:
    digit_follows = at + 1 < len(row) and row[at + 1].text.isdigit()
    return digit_follows and row[at].text == "."


def _is_reason(item: Item, following: Item | None) -> bool:
    """Whether a bracket after a wide space is a tag, a reason or a condition, and so no factor."""
    if item.text not in ("(", "[") or (following and following.text not in _PUNCTUATION):
        return False
    wordy = any(part.text == r"\text" or (part.text[0] == "@" and len(part.text) > 4) for part in item.inside)
    tag = re.fullmatch(r"[\d .*]+|[ivx ]+|\\dagger", spelling(item.inside))
    return wordy or bool(tag) or has(item.inside, RELATIONS)
