"""Exact linear programming, for the small problems whose solutions are certificates."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from flint import fmpq

_MOST_PIVOTS = 200
_TARGET = -1
_Row = dict[int, fmpq]


def combination(columns: Sequence[Mapping[Hashable, fmpq]], target: Mapping[Hashable, fmpq]) -> _Row | None:
    """Positive weights, by the place of the column, with which the columns add up to the target.

    This is the first phase of the simplex method, with Bland's rule, on sparse rows.
    """
    table: dict[Hashable, _Row] = {}
    for place, column in (*enumerate(columns), (_TARGET, target)):
        for key, value in column.items():
            if value:
                table.setdefault(key, {})[place] = value
    rows = [_plus({}, row, fmpq(-1)) if row.get(_TARGET, 0) < 0 else row for row in table.values()]
    basic = [len(columns) + number for number in range(len(rows))]
    shortfall: _Row = {}
    for row in rows:
        shortfall = _plus(shortfall, row, fmpq(1))
    for _ in range(_MOST_PIVOTS):
        if _TARGET not in shortfall:
            return {place: row[_TARGET] for place, row in sorted(zip(basic, rows, strict=True)) if _TARGET in row}
        entering = min((place for place, value in shortfall.items() if value > 0 and place != _TARGET), default=None)
        if entering is None:
            return None
        *_, leaving = min(
            (row.get(_TARGET, 0) / row[entering], basic[number], number)
            for number, row in enumerate(rows)
            if row.get(entering, 0) > 0
        )
        pivot = _plus({}, rows[leaving], 1 / rows[leaving][entering])
        *rows, shortfall = (_plus(row, pivot, -row[entering]) if entering in row else row for row in (*rows, shortfall))
        rows[leaving], basic[leaving] = pivot, entering
    return None


def _plus(row: _Row, other: _Row, times: fmpq) -> _Row:
    result = dict(row)
    for place, value in other.items():
        if changed := result.get(place, 0) + times * value:
            result[place] = changed
        else:
            del result[place]
    return result
