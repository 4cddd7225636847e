"""The blocks from which a paper's page is set."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from stabproof.documents.manuscript import Manuscript
from stabproof.documents.model.paper import Block, Display, Heading, Paragraph, Passage
from stabproof.documents.model.relations import Displays
from stabproof.documents.prose.events import Maths, Reference, Section, Text
from stabproof.documents.tex.tokens import text_of

Printed = Sequence[str | Maths | Reference]


class Pages:
    def __init__(self, manuscript: Manuscript, blocks: list[Block], displays: Displays) -> None:
        self._manuscript, self._displays = manuscript, displays
        self._open = [blocks]

    def printed(self, reference: Reference) -> str:
        """A reference by the paper's own name for its target, or by its label where that can't be known."""
        label = self._manuscript.labels.get(reference.label)
        number = reference.number or (label.number if label else "") or reference.label
        kind = label.kind if label else reference.noun
        noun = self._manuscript.theorems.get(kind) or (reference.noun or kind).capitalize()
        return f"({number})" if kind in ("", "equation") and not reference.noun else f"{noun} {number}"

    def _as_set(self, piece: str | Maths | Reference) -> str | Display:
        if isinstance(piece, Reference):
            return piece.token.note or piece.label
        return self._displays.of(piece) if isinstance(piece, Maths) else piece

    def _pieces(self, printed: Iterable[str | Maths | Reference]) -> tuple[str | Display, ...]:
        pieces: list[str | Display] = []
        for is_text, group in groupby(map(self._as_set, printed), key=lambda piece: isinstance(piece, str)):
            run = list(group)
            pieces += [re.sub(" +", " ", "".join(map(str, run)))] if is_text else run
        return tuple(pieces)

    def title(self, printed: Printed) -> str:
        texts = (text_of(piece.tokens) if isinstance(piece, Display) else piece for piece in self._pieces(printed))
        return "".join(texts).strip()

    def text(self, text: Text) -> None:
        self._open[-1].append(Paragraph(self._pieces(text.pieces), text.token.place, text.is_item))

    def heading(self, section: Section) -> None:
        self._open[-1].append(Heading(section.level, section.number, self._pieces(section.title), section.token.place))

    def open(self, passage: Passage) -> None:
        self._open[-1].append(passage)
        self._open.append(passage.blocks)

    def close(self) -> None:
        self._open.pop()
