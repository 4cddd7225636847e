"""The hypotheses that several results of a section have in common, so that they can be stated once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from stabproof.syntax.blocks import Block, Given, Let
from stabproof.terms.sorts import REAL
from stabproof.terms.tree import Term

Key = tuple[tuple[Term, ...], tuple[Term, ...]]

_AT_ONCE = 30  # results that are compared with each other; a longer section is taken in parts
_FEWEST_LINES = 4
_FEWEST_FORMULAS = 3
_LEAST_SAVING = 7  # lines; for fewer, a reader would rather not turn back


@dataclass(frozen=True, eq=False)
class Shared:
    """`given` lines of its `users`. They may speak of the variables of the settings that it `extends`."""

    name: str
    lines: tuple[Given, ...]
    users: tuple[Block, ...]
    extends: tuple[Shared, ...]


def key_of(line: Given) -> Key:
    return line.declared, line.formulas


def shared_by(blocks: Sequence[Block]) -> list[Shared]:
    """Greedily, the most lines saved first."""
    return [each for start in range(0, len(blocks), _AT_ONCE) for each in _shared(blocks[start : start + _AT_ONCE])]


def _shared(blocks: Sequence[Block]) -> list[Shared]:
    left = {block: {key_of(line): line for line in _sharable(block)} for block in blocks}
    found: list[Shared] = []
    while True:
        common = dict.fromkeys(tuple(key for key in left[a] if key in left[b]) for a, b in combinations(blocks, 2))
        options = [option for keys in common if len(keys) >= _FEWEST_LINES and (option := _option(keys, left, found))]
        if not options:
            return found
        found.append(best := max(options, key=lambda each: len(each.lines) * (len(each.users) - 1)))
        for user in best.users:
            for line in best.lines:
                del left[user][key_of(line)]


def _option(keys: Sequence[Key], left: dict[Block, dict[Key, Given]], earlier: list[Shared]) -> Shared | None:
    users = tuple(block for block, lines in left.items() if all(key in lines for key in keys))
    extends = tuple(each for each in earlier if set(users) <= set(each.users))
    lines = [left[users[0]][key] for key in keys]
    own = _declared(line for user in users for line in user.setting if isinstance(line, Given))
    # A line can't come before the declaration of one of its variables.
    while True:
        missing = own - _declared([*lines, *(line for each in extends for line in each.lines)])
        kept = [line for line in lines if all(_is_clear(formula, missing) for formula in line.formulas)]
        if len(kept) == len(lines):
            break
        lines = kept
    if len(lines) < _FEWEST_LINES or sum(bool(line.formulas) for line in lines) < _FEWEST_FORMULAS:
        return None
    if len(lines) * (len(users) - 1) < _LEAST_SAVING:
        return None
    return Shared(f"setting-of-{users[0].name}", tuple(lines), users, extends)


def _is_clear(formula: Term, missing: set[Term]) -> bool:
    return all(variable.sort == REAL or variable not in missing for variable in formula.free)


def _declared(lines: Iterable[Given]) -> set[Term]:
    return {variable for line in lines for variable in line.declared}


def _sharable(block: Block) -> list[Given]:
    """An abbreviation belongs to one result."""
    lets = {line.variable for line in block.setting if isinstance(line, Let)}
    givens = (line for line in block.setting if isinstance(line, Given))
    return [line for line in givens if all(lets.isdisjoint(formula.free) for formula in line.formulas)]
