"""The page. Jinja escapes every value, and the one script is allowed by its digest, so an author's text stays text."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from stabproof.checking.results import Run, Step
from stabproof.checking.reviews import Finding, Review
from stabproof.documents.model.paper import Block, Display, Heading, Paragraph, Passage
from stabproof.errors import Place
from stabproof.output import reviews, totals
from stabproof.output.text import around
from stabproof.page import displays, graph, marks
from stabproof.page.mathml import mathml

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}


def page(run: Run) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.tests |= {"heading": lambda block: isinstance(block, Heading)}
    templates.tests |= {"passage": lambda block: isinstance(block, Passage)}
    templates.filters["ligatures"] = lambda text: re.sub("|".join(_LIGATURES), lambda x: _LIGATURES[x[0]], text)
    script = files(__package__).joinpath("templates/paper.js").read_text("utf-8")
    steps = [step for result in run.results if result.in_document for step in result.steps]
    return templates.get_template("paper.html").render(
        views=[View(review, steps, f"d{number}") for number, review in enumerate(run.reviews)],
        summary=list(totals.closing_lines(run, hint="")),
        notices=run.notices,
        script=Markup(script),
        digest=b64encode(sha256(script.encode()).digest()).decode(),
        kinds=marks.KINDS,
        graph=graph,
        words=reviews,
        around=around,
        mathml=mathml,
    )


class View:
    """One document: its statements and proofs, and the other paragraphs that hold a displayed step or a finding."""

    def __init__(self, review: Review, steps: Sequence[Step], prefix: str) -> None:
        self.review, self.prefix = review, prefix
        self.findings = sorted((each for each in review.findings if each.severity != "note"), key=Finding.rank)
        own = {relation.place[:3] for relation in review.paper.relations}
        self.marks = marks.marks_of([step for step in steps if step.place[:3] in own], self.findings, prefix)
        self.counts = Counter(mark.kind for mark in self.marks.values() if not mark.step.inline)
        self.nodes, self.arcs = graph.graph(review)
        self._on_line: dict[tuple[str, int], str] = {}
        for key, mark in self.marks.items():
            self._on_line.setdefault(key[:2], mark.anchor)
        self._passages: dict[marks.Key, str] = {}
        self.blocks = self._shown(review.paper.blocks)

    def anchor(self, place: Place) -> str:
        """Of what stands at this place, or else on its line; empty if the page shows nothing there."""
        if mark := self.marks.get(place[:3]):
            return mark.anchor
        return self._passages.get(place[:3]) or self._on_line.get(place[:2], "")

    def mark_of(self, finding: Finding) -> str:
        return next((mark.anchor for mark in self.marks.values() if finding in mark.findings), "")

    def passage_anchor(self, passage: Passage) -> str:
        return self._passages[passage.place[:3]]

    def rows(self, display: Display) -> list[displays.Row]:
        return displays.rows(display, self.marks)

    def marks_in(self, display: Display) -> list[marks.Mark]:
        return [self.marks[each.place[:3]] for each in display.relations if each.place[:3] in self.marks]

    def _shown(self, blocks: Sequence[Block]) -> list[Block]:
        kept: list[Block] = []
        for block in blocks:
            if isinstance(block, Heading):
                while kept and isinstance(kept[-1], Heading) and kept[-1].level >= block.level:
                    kept.pop()
                kept.append(block)
            elif self._matters(block):
                kept.append(block)
                self._name(block)
        while kept and isinstance(kept[-1], Heading):
            kept.pop()
        return kept

    def _name(self, block: Block) -> None:
        if isinstance(block, Passage):
            self._passages.setdefault(block.place[:3], f"{self.prefix}p{len(self._passages)}")
            for inner in block.blocks:
                self._name(inner)

    def _matters(self, block: Paragraph | Passage) -> bool:
        if isinstance(block, Passage) and block.kind != "aside" and not self.review.selected:
            return True
        found = (mark for display in _displays(block) for mark in self.marks_in(display))
        return any(mark.findings or not mark.step.inline for mark in found)


def _displays(block: Block) -> Iterator[Display]:
    if isinstance(block, Passage):
        yield from (display for inner in block.blocks for display in _displays(inner))
    else:
        yield from (piece for piece in block.pieces if isinstance(piece, Display))
