"""The displays of a paper, and a `Relation` for each sign in them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.items import Item
from stabproof.documents.formulas.nodes import Node, free_symbols, relation, symbol
from stabproof.documents.formulas.spellings import CHECKED, UNCHECKED
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.paper import Display, Relation
from stabproof.documents.model.parsing import Side
from stabproof.documents.prose.events import Maths
from stabproof.documents.prose.numbering import Row, rows_of
from stabproof.documents.prose.units import Piece
from stabproof.documents.tex.tokens import Token

_I = symbol("i")


class Displays:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._displays: dict[Maths, Display] = {}
        self._rows: dict[Maths, list[Row]] = {}
        self._made: dict[Piece, list[Relation]] = {}
        self._last_side: tuple[Sequence[Item], Maths] | None = None
        self._last: Relation | None = None  # of the last display
        self.labelled: dict[str, tuple[Display, list[Relation]]] = {}  # with the relations of the label's row
        self.numbered: dict[str, tuple[Display, list[Relation]]] = {}

    def of(self, maths: Maths) -> Display:
        if maths not in self._displays:
            rows = self._rows[maths] = list(rows_of(maths)) if maths.environment else []
            labels = (*maths.group_labels, *(label for row in rows for label in row.labels))
            numbers = tuple(row.number for row in rows if row.number)
            display = Display(tuple(maths.tokens), maths.start.place, maths.environment, labels, numbers, maths.skipped)
            self._displays[maths] = display
            self._ledger.paper.displays.append(display)
            self.labelled |= {label: (display, []) for label in labels}
            self.numbered |= {number: (display, []) for number in numbers}
        return self._displays[maths]

    def chain(self, piece: Piece) -> list[Relation]:
        """The relations of a clause, which still have to be given their roles."""
        if piece not in self._made:
            self._made[piece] = list(self._links(piece))
        return self._made[piece]

    def _links(self, piece: Piece) -> Iterator[Relation]:
        clause, maths, formulas = piece.clause, piece.maths, self._ledger.formulas
        sides = [formulas.side(side, maths) for side in clause.sides]
        previous = None
        if not clause.sides[0] and self._last_side and maths.environment:
            sides[0], previous = formulas.side(*self._last_side), self._last
        elif clause.relations[0].text in ("<", "<=", ">", ">=") and has(clause.sides[0], (",",)):
            sides[0] = self._extreme(piece, "max" if "<" in clause.relations[0].text else "min") or sides[0]
        for item, left, right in zip(clause.relations, sides, sides[1:], strict=False):
            if item.text not in CHECKED | UNCHECKED:
                previous = None
                continue
            made = self.relation(piece, item, _formula(left, item.text, right))
            made.problem = left.problem or right.problem
            if not made.problem and not made.formula:
                made.problem = f"`{item.text}` is not a relation that can be checked"
            doubts = [*left.doubts, *right.doubts, clause.doubt, self._imaginary(made.formula)]
            made.doubts, made.previous = tuple(dict.fromkeys(filter(None, doubts))), previous
            if previous:
                previous.following = made
            yield (previous := made)
        if maths.environment and piece.is_main:
            self._last_side, self._last = (clause.sides[-1], maths), previous

    def relation(self, piece: Piece, sign: Item, formula: Node | None) -> Relation:
        paper, scope, maths = self._ledger.paper, self._ledger.scope, piece.maths
        display, place = self.of(maths), sign.token.place
        row = next((row for row in self._rows[maths] if _is_before(sign.token, row.end)), None)
        made = Relation(index=len(paper.relations), place=place, sign=sign.text, formula=formula, display=display)
        made.number, made.statement, made.proof = row.number if row else "", scope.statement, scope.proof
        made.accepted = maths.accepted or place.line in maths.accepted_lines
        if row:
            for _, relations in [
                *(self.labelled[label] for label in row.labels),
                *[self.numbered[row.number] for _ in row.number[:1]],
            ]:
                relations.append(made)
        around = scope.statement.where if scope.statement else ""
        if scope.proof and not scope.statement:
            around = f"proof of {scope.proof.proves.where}" if scope.proof.proves else ""
            scope.proof.relations.append(made)
        name = made.number or (row.labels[0] if row and row.labels else "")
        made.where = ", ".join(filter(None, [around, name and f"equation ({name})"]))
        paper.relations.append(made)
        display.relations.append(made)
        return made

    def _extreme(self, piece: Piece, name: str) -> Side | None:
        """`a, b < c` says that the larger of the two is less than c."""
        read = [self._ledger.formulas.side(part, piece.maths) for part in split(piece.clause.sides[0], (",",))]
        trees = tuple(side.tree for side in read if side.tree)
        doubts = (f"a list was read as its {name}imum", *(doubt for side in read for doubt in side.doubts))
        return Side(Node("fn", trees, name), "", doubts) if len(trees) == len(read) else None

    def _imaginary(self, formula: Node | None) -> str:
        free = list(free_symbols(formula)) if formula else []
        may_be = _I in free and not any(_I in each.args for each in free) and not self._ledger.view().about(_I)
        return "`i` was read as a real number" if may_be else ""


def _formula(left: Side, sign: str, right: Side) -> Node | None:
    if not (left.tree and right.tree and sign in CHECKED):
        return None
    return relation(right.tree, ":=", left.tree) if sign == "=:" else relation(left.tree, sign, right.tree)


def _is_before(token: Token, end: Token) -> bool:
    return token.source is not end.source or token.offset <= end.offset
