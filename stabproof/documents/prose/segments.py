"""Cutting a manuscript into sentences, directives and environments, in order.

A paragraph that opens with "Lemma 3.1." or "Proof." starts an environment too, as in Markdown, and so does a section
that is headed "Proof of ...".
"""

from __future__ import annotations

import re
from itertools import takewhile
from typing import NamedTuple

from stabproof.documents.manuscript import Manuscript
from stabproof.documents.prose.algorithms import algorithm_line, labels_in
from stabproof.documents.prose.delimiting import ends_sentence, fill, next_word, typed_number
from stabproof.documents.prose.events import (
    Break,
    Closing,
    Directive,
    Event,
    Kind,
    Labelled,
    Maths,
    Opening,
    Reference,
    Restated,
    Section,
    Sentence,
    Text,
    Word,
)
from stabproof.documents.prose.headings import environment_kind, heading_at, note_at
from stabproof.documents.prose.quoting import quoted_length
from stabproof.documents.prose.titles import case_heading
from stabproof.documents.prose.wording import Wording, parts_of, pieces_of, with_references
from stabproof.documents.tex.tokens import DIRECTIVE, PARAGRAPH, RESTATED, SPACE, Stream, Token, text_of
from stabproof.errors import InputError

MAX_NESTING = 100
_MOST_FORMULAS = 1_000  # in one sentence, where each is weighed against all the others
_DISPLAYS = frozenset(
    "equation align alignat flalign xalignat gather multline eqnarray displaymath dmath IEEEeqnarray empheq".split()
)
_PICTURES = frozenset("tikzpicture picture tikzcd thebibliography tabular tabularx figure table axis".split())
_LISTS = re.compile(r"itemize|enumerate|description|compact|inpara|list$|^(sub|my)?case$")
_LEVELS = {r"\part": 0, r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_OWN_SECTION = re.compile(r"\\(my|sub)*(sec|sect|section|lecture)")  # a fragment's macros may be missing
_ABBREVIATIONS = frozenset(
    "a.s eg ie eq eqs eqn cf resp al vs fig thm sec wrt iid wlog st wp whp lem prop def alg".split()
)
_LAWS = ("Bernoulli", "Gaussian", "Rademacher", "Poisson", "Laplace", "Normal", "Cauchy", "Gumbel")
_RUNS_ON = re.compile(r"\d|\(|-|Then|Suppose|Assume|If|Moreover|Further|where|and|for|\$|\\\[|\\begin|\\item")


class _Open(NamedTuple):
    name: str  # empty if a heading in the text opened it
    kind: Kind | None  # None for a list, or an environment that only sets its text
    level: int = 9  # of the section that opened it


def events_of(manuscript: Manuscript) -> list[Event]:
    return _Cutter(manuscript).events


class _Cutter:
    def __init__(self, manuscript: Manuscript) -> None:
        self.events: list[Event] = []
        self._manuscript, self._markdown = manuscript, manuscript.markdown
        self._wording = Wording(self._markdown)
        self._open: list[_Open] = []
        self._asides: list[Sentence] = []
        self._pending: set[str] = set()  # "skip" and "accept", for the next display
        self._labels: list[str] = []  # of a group of displays, which the first of them gets
        self._on_line: list[Maths] = []
        self._is_item, self._mark = False, ""
        self._unquoted = len(manuscript.tokens)  # how many tokens are left after the last quotation
        self._quoted: set[Maths] = set()
        self._first: Token | None = None  # of the paragraph
        self._stream = stream = Stream(manuscript.tokens)
        self._heading()
        while stream:
            self._read(stream.take())
        self._end_paragraph()
        while self._open:
            self._close(manuscript.tokens[-1])

    def _read(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text[0] == "\\" and self._command(token):
            return
        self._first = self._first or token
        if text[0] == DIRECTIVE and (len(text) > 1 or not self._markdown):
            self._directive(token)
        elif text == "$":
            is_display = stream.peek() == "$" and bool(stream.take())
            self._maths(token, "$$" if is_display else "$", "equation" * is_display)
        elif text in (".", "?", "!"):
            self._stop(token)
        else:
            if len(stream.pending) < self._unquoted and self._kind() != "algorithm":
                self._unquoted = len(stream.pending) - quoted_length(token, stream)
            self._wording.read(token, stream)

    def _command(self, token: Token) -> bool:
        """Whether this command gives the document its structure."""
        text, stream = token.text, self._stream
        if text in (r"\(", r"\["):
            self._maths(token, r"\)" if text == r"\(" else r"\]", "equation" * (text == r"\["))
        elif text.startswith(r"\begin{"):
            self._begin(token, text[7:-1])
        elif text.startswith(r"\end{"):
            self._end(token, text[5:-1])
        elif text in _LEVELS or (stream.peek() == "{" and _OWN_SECTION.fullmatch(text)):
            self._section(token, _LEVELS.get(text, 1))
        elif text in (r"\paragraph", r"\subparagraph"):
            self._section(token, 4)
        elif text == PARAGRAPH:
            self._new_paragraph(token)
        elif text == r"\item":
            self._item()
            label = stream.option() or []
            self._wording.pieces.append(text_of(label) + " ")
            self._mark = "".join(part.text for part in label if part.text.isalnum()).lower()
            self.events += case_heading(parts_of(label)) * (self._kind() in (None, "proof", "statement"))
        elif text in (r"\qed", r"\blacksquare") and self._kind() == "proof":
            self._close_headed(token)
        elif text == r"\label" and self._open and self._open[-1].name == "subequations":
            self._labels.append(text_of(stream.argument()))
        elif text == r"\label":
            self.events.append(Labelled(text_of(stream.argument())))
        elif text == RESTATED:
            self._end_paragraph()
            self.events.append(Restated(self._manuscript.restatable.get(token.note), token))
        elif (note := note_at(token, stream)) is not None:
            self._asides += [Sentence(parts_of(note), is_aside=True)] if note else []
        else:
            return any(opened.kind == "algorithm" for opened in self._open) and self._algorithm(token)
        return True

    def _algorithm(self, token: Token) -> bool:
        breaks = algorithm_line(token, self._stream)
        for each in breaks or ():
            self._item() if each.kind == "item" else self.events.append(each)
        return breaks is not None

    def _kind(self) -> Kind | None:
        return next((opened.kind for opened in reversed(self._open) if opened.kind), None)

    def _stop(self, token: Token) -> None:
        self._wording.pieces.append(token.text)
        parts = self._wording.parts
        last = parts[-1].text.lower() if parts and isinstance(parts[-1], Word) else ""
        ahead = next_word(self._stream)
        is_new = ahead[:1].isupper() and not (last == "iid" and ahead.startswith(_LAWS))
        goes_on = last in _ABBREVIATIONS and (last not in ("iid", "wlog", "whp", "a.s") or not is_new)
        if token.text == "?":
            parts.append(Word("?", token))
        if token.text != "." or not goes_on:
            self._end_sentence()

    def _item(self) -> None:
        self._end_paragraph()
        self.events.append(Break("item"))
        self._is_item = True

    def _directive(self, token: Token) -> None:
        text = token.text[1:].strip()
        place = token.source.place(token.offset, len(text))
        if re.match(r"accept\b", text):
            ended = [maths for maths in self._on_line if maths.start.source is token.source]
            ended = [maths for maths in ended if (maths.closer or token).place.line == place.line]
            for maths in ended:
                maths.accepted = True
            self._pending.update(["accept"] * (not ended))
        elif text == "skip":
            self._pending.add(text)
        else:
            self.events.append(Directive(text, place))

    def _maths(self, start: Token, closer: str, environment: str) -> None:
        maths = Maths([], start, environment, problem=f"it is never closed by `{closer}`")
        if len(self._stream.pending) > self._unquoted:
            self._quoted.add(maths)
        if environment:
            maths.skipped, maths.accepted, self._pending = "skip" in self._pending, "accept" in self._pending, set()
            maths.group_labels, self._labels = self._labels, []
        self._first = self._first or start
        self._on_line = [*self._on_line[-20:], maths]
        limits = {*_LEVELS, r"\end{document}", *(rf"\end{{{opened.name}}}" for opened in self._open[-1:])}
        for token in fill(
            maths, self._stream, closer, limits | {PARAGRAPH} if closer == "$$" and not self._markdown else limits
        ):
            text = token.text[1:].strip()
            if re.match(r"accept\b", text):
                maths.accepted_lines.append(token.place.line)
            elif text == "skip" and environment:
                maths.skipped = True
            else:
                self._directive(token)
        self._wording.add(self._wording.with_operator(maths))
        maths.number = typed_number(self._stream) if environment and self._markdown else ""
        if ends_sentence(maths, self._stream):
            self._end_sentence()

    def _begin(self, token: Token, name: str) -> None:
        plain, stream = name.rstrip("*"), self._stream
        if plain in _DISPLAYS or plain == "math":
            if plain in ("empheq", "IEEEeqnarray", "dmath"):
                stream.option()
            if plain in ("alignat", "xalignat", "IEEEeqnarray", "empheq"):
                stream.argument()
            self._maths(token, rf"\end{{{name}}}", "" if plain == "math" else plain)
        elif plain == "figure" and self._is_a_box(name) and len(self._open) < MAX_NESTING:
            stream.option()
            self._start(_Open(name, "algorithm"), Opening("algorithm", "Figure", token.note, token))
        elif plain in _PICTURES:
            while stream and stream.take().text != rf"\end{{{name}}}":
                pass
        elif name == "document":
            self._begin_document()
        elif len(self._open) < MAX_NESTING:
            self._begin_environment(token, name)

    def _is_a_box(self, name: str) -> bool:
        """Whether the figure that starts here sets out an algorithm."""
        ahead = takewhile(lambda token: token.text != rf"\end{{{name}}}", reversed(self._stream.pending))
        return any(token.text.startswith((r"\item", r"\begin{algorithm")) for token in ahead)

    def _begin_document(self) -> None:
        """What a preamble leaves behind is no prose. A second document, such as a subfile, hides nothing."""
        if not any(isinstance(event, Section | Opening) or _has_display(event) for event in self.events):
            self._wording, self._first = Wording(self._markdown), None
            self.events = [event for event in self.events if isinstance(event, Directive)]
        self._heading()

    def _begin_environment(self, token: Token, name: str) -> None:
        stream = self._stream
        kind, noun = environment_kind(name, self._manuscript.theorems.get(name, ""))
        title = stream.option() or []
        title = [] if kind == "algorithm" else title
        if kind is None or (kind == "algorithm" and self._kind() == kind):
            if _LISTS.search(name):
                self._end_paragraph()
                self.events.append(Break("list"))
            if name.endswith("case"):
                self.events += [Break("item"), Sentence([Word("Case", token), *parts_of(title)])]
            self._open.append(_Open(name, None))
            return
        if re.match(r"rep(?!l)|proof.?of", name) and stream.peek() == "{":  # its argument names a statement
            given = stream.argument()
            title = (
                given
                if any("ref" in part.text for part in given)
                else [token.spelt(r"\ref"), token.spelt("{"), *given, token.spelt("}")]
            )
            title = [token.spelt("restated" if kind != "proof" else "of"), token.spelt(SPACE), *title]
        self._close_headed(token)
        self._start(_Open(name, kind), Opening(kind, noun, token.note, token, parts_of(title), pieces_of(title)))
        self.events += case_heading(parts_of(title)) * (kind == "proof")

    def _start(self, opened: _Open, opening: Opening) -> None:
        self._end_paragraph()
        self._open.append(opened)
        self.events.append(opening)

    def _close(self, token: Token) -> None:
        opened = self._open.pop()
        if opened.kind or _LISTS.search(opened.name):
            self._end_paragraph()
            self.events.append(Closing(token) if opened.kind else Break("list end"))

    def _end(self, token: Token, name: str) -> None:
        if name == "document" and not any(other.text == token.text for other in self._stream.pending):
            self._stream.pending.clear()
        elif name and any(opened.name == name for opened in self._open):
            while self._open[-1].name != name:
                self._close(token)
            self._close(token)

    def _close_headed(self, token: Token, level: int = 9) -> None:
        """Close what a heading in the text opened, and the proofs that are sections of this level or below."""
        while self._open and not self._open[-1].name and self._open[-1].level >= level:
            self._close(token)

    def _section(self, token: Token, level: int) -> None:
        stream = self._stream
        stream.accept("*")
        stream.option()
        title = stream.argument()
        self._end_paragraph()
        if self._markdown or level == 4:  # "### Proof:" and "\paragraph{Lemma 3.}" head an environment
            if (found := heading_at(Stream([*title, token.spelt(PARAGRAPH)]), whole=True)) is not None:
                self._open_headed(found)
                return
        if level < 4 or self._kind() != "proof" or self._open[-1].level == 4:
            self._close_headed(token, level)
        parts = parts_of(title)
        self.events.append(Section(level, token.note, pieces_of(title), token, parts))
        self.events += case_heading(parts) * (level == 4 and self._kind() == "proof")
        stream.push(labels_in(title))
        if re.match(r"Proof (of|for|to)\b", text_of(title)) and len(self._open) < MAX_NESTING:
            self._start(_Open("", "proof", level), Opening("proof", "Proof", "", token, parts[1:], is_section=True))
        else:
            self._heading()

    def _new_paragraph(self, token: Token) -> None:
        stream = self._stream
        while stream.peek() in (SPACE, PARAGRAPH):
            stream.take()
        ahead, parts = stream.peek(), self._wording.parts
        # A display is often set off by blank lines, in the middle of its sentence.
        is_display = (
            ahead == r"\["
            or ahead[7:-1].rstrip("*") in _DISPLAYS
            or [t.text for t in stream.pending[-2:]] == ["$", "$"]
        )
        if parts and (is_display or (ahead[:1].islower() and (self._markdown or isinstance(parts[-1], Maths)))):
            return
        unfinished = bool(parts) and isinstance(parts[-1], Word) and parts[-1].text == ":"
        self._end_paragraph()
        self.events.append(Break("paragraph"))
        if not self._heading() and self._kind() != "proof" and not (unfinished or _RUNS_ON.match(ahead)):
            self._close_headed(token)

    def _heading(self) -> bool:
        found = heading_at(self._stream)
        if found:
            self._open_headed(found)
        return bool(found)

    def _open_headed(self, opening: Opening) -> None:
        self._close_headed(opening.token)
        self._start(_Open("", opening.kind), opening)
        while self._stream.peek() in (SPACE, PARAGRAPH):
            self._stream.take()

    def _end_sentence(self) -> None:
        parts = self._wording.parts
        formulas = [part for part in parts if isinstance(part, Maths)]
        if len(formulas) > _MOST_FORMULAS:
            place = formulas[_MOST_FORMULAS].start.place
            raise InputError(f"this sentence holds more than the limit of {_MOST_FORMULAS:,} formulas", place)
        self.events += self._asides
        if any(not isinstance(part, Word) or part.text.isalnum() for part in parts):
            is_quoted = not self._quoted.isdisjoint(formulas)
            self.events.append(Sentence(with_references(parts), is_quoted=is_quoted, mark=self._mark))
            self._mark = ""
        self._wording.parts, self._asides = [], []

    def _end_paragraph(self) -> None:
        self._end_sentence()
        pieces = self._wording.pieces
        if self._first and any(isinstance(piece, Maths | Reference) or piece.strip() for piece in pieces):
            self.events.append(Text(pieces, self._first, self._is_item))
        self._wording.pieces, self._first, self._is_item = [], None, False


def _has_display(event: Event) -> bool:
    return isinstance(event, Sentence) and any(isinstance(part, Maths) and part.environment for part in event.parts)
