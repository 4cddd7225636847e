"""Counters, and the numbers that they give to headings, items and the rows of displays."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from stabproof.documents.tex import quantities
from stabproof.documents.tex.arguments import braced
from stabproof.documents.tex.engine import Engine
from stabproof.documents.tex.groups import Group
from stabproof.documents.tex.meanings import Command, Count, Entry, Macro, Plain, Value
from stabproof.documents.tex.tokens import UNREAD, Label, Stream, Token, text_of

_LEVELS = {"part": -1, "chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4}
_LEVELS["subparagraph"] = 5
_BY_ROWS = frozenset("align alignat xalignat flalign gather eqnarray IEEEeqnarray numcases".split())
_SIGNS = {"\\star": "*", "\\ast": "*", "\\dagger": "†", "\\dag": "†", "\\prime": "'", "~": " ", "\\ ": " "}
_CURRENT, _KIND = "=label", "=kind of label"  # kept among the definitions, since they end with their group


@dataclass
class _Display:
    group: Group
    numbered: bool
    by_rows: bool
    labels: list[tuple[str, Token]] = field(default_factory=list)
    tag: str | None = None
    unnumbered: bool = False  # this row


class Numbering:
    def __init__(self, tex: Engine) -> None:
        self.tex = tex
        self.labels: dict[str, Label] = {}
        self._within: dict[str, set[str]] = defaultdict(set)  # the counters that each one resets
        self._counters: set[str] = set()
        self._display: _Display | None = None
        tex.provide(
            {
                "newcounter @definecounter": self._newcounter,
                "newaliascnt": self._alias,
                "setcounter addtocounter": self._setcounter,
                "stepcounter": lambda token: self.step(token, tex.name()),
                "refstepcounter": lambda token: self.refstep(token, tex.name()),
                "@addtoreset": lambda _: self._reset_by(tex.name(), tex.name()),
                "@removefromreset": self._release,
                "@losecount": lambda token: tex.define(token, self._key(tex.name()), Value(None), everywhere=True),
                " ".join(_LEVELS): self._heading,
                "@startsection": self._own_heading,
                "item": self._item,
                "label": self._label,
                "tag": self._tag,
                "nonumber notag IEEEnonumber": self._no_number,
                "\\": self._row_end,
                "intertext shortintertext": self._intertext,
                "[": self._open_bracket,
                "]": self._close_bracket,
            }
        )
        tex.groups.entries["&"] = Entry(Command(self._cell_end))

    def _key(self, counter: str) -> str:
        register = self.tex.meaning("\\c@" + counter)
        return register.key if isinstance(register, Count) else "=\\c@" + counter

    def create(self, token: Token, counter: str, within: str = "") -> None:
        tex, token = self.tex, token._replace(note="")
        self._counters.add(counter)
        tex.define(token, "\\c@" + counter, Count("=\\c@" + counter), everywhere=True)
        tex.define(token, self._key(counter), Value(0), everywhere=True)
        self.show_as(token, counter, [token.spelt("\\@arabic"), token.spelt("\\c@" + counter)])
        if within:
            self._reset_by(counter, within)

    def show_as(self, token: Token, counter: str, body: list[Token]) -> None:
        self.tex.define(token, "\\the" + counter, Macro(tuple(body)), everywhere=True)

    def _newcounter(self, token: Token) -> None:
        self.create(token, self.tex.name(), self.tex.text(self.tex.input.option()))

    def _alias(self, token: Token) -> None:
        self.share(token, self.tex.name(), self.tex.name())

    def share(self, token: Token, counter: str, other: str) -> None:
        if counter != other:
            self.tex.define(token, "\\c@" + counter, Count(self._key(other)), everywhere=True)
            self.show_as(token, counter, [token.spelt("\\the" + other)])

    def _reset_by(self, counter: str, within: str) -> None:
        self._within[self._key(within)].add(self._key(counter))

    def _release(self, _: Token) -> None:
        counter, within = self.tex.name(), self.tex.name()
        self._within[self._key(within)].discard(self._key(counter))

    def _setcounter(self, token: Token) -> None:
        key, number = self._key(self.tex.name()), quantities.evaluated(self.tex, self.tex.input.argument())
        old = self.tex.value(key) if token.text == "\\addtocounter" else 0
        self.tex.define(token, key, Value(None if number is None or old is None else old + number), everywhere=True)

    def lose_count(self) -> None:
        """Text that was not read may have moved any counter."""
        self.tex.charge(len(self._counters))
        for counter in self._counters:
            if counter != "secnumdepth" and counter[:1] != "@":
                self.tex.groups.set(self._key(counter), Entry(Value(None)), everywhere=True)

    def step(self, token: Token, counter: str) -> None:
        key = self._key(counter)
        old = self.tex.value(key)
        self.tex.define(token, key, Value(None if old is None else old + 1), everywhere=True)
        waiting, done = [key], {key}
        while waiting:
            for inner in self._within[waiting.pop()] - done:
                self.tex.charge(1)
                self.tex.define(token, inner, Value(0), everywhere=True)
                done.add(inner)
                waiting.append(inner)

    def refstep(self, token: Token, counter: str, kind: str = "") -> str:
        """Step the counter, and give its number, which is also what a `\\label` now stands for."""
        self.step(token, counter)
        number = self.printed([token.spelt("\\the" + counter)])
        has_prefix = self.tex.meaning("\\p@" + counter) is not None
        prefix = self.printed([token.spelt("\\p@" + counter)]) if has_prefix else ""
        self.label_as(number and prefix + number, kind or counter)
        return number

    def label_as(self, number: str, kind: str) -> None:
        self.tex.groups.set(_CURRENT, Entry(Plain(number)))
        self.tex.groups.set(_KIND, Entry(Plain(kind)))
        self.tex.groups.set("\\@currentlabel", Entry(None))

    def current(self) -> tuple[str, str]:
        number, kind = (
            each.text if isinstance(each, Plain) else "" for each in map(self.tex.meaning, (_CURRENT, _KIND))
        )
        own = self.tex.meaning("\\@currentlabel")  # as an author sets it, to name an item
        return self.printed(list(own.body)) if isinstance(own, Macro) else number, kind

    def printed(self, tokens: list[Token]) -> str:
        """A number or a title as plain text, or nothing if it can't be known."""
        return self._plain(self.tex.typeset(braced(tokens, tokens[0]))) if tokens else ""

    def _plain(self, tokens: list[Token]) -> str:
        stream, parts = Stream(tokens), []
        while stream:
            text = stream.take().text
            if text in ("\\ref", "\\eqref"):
                label = self.labels.get(text_of(stream.argument()))
                text = (
                    UNREAD if not (label and label.number) else label.number if text == "\\ref" else f"({label.number})"
                )
            if text == UNREAD or (text.endswith("ref") and text[0] == "\\") or re.match(r"\\the(?!ta)", text):
                return ""
            parts.append(_SIGNS.get(text, "" if text[0] in "\\{}$^_%" else text))
        return " ".join("".join(parts).split())

    def _heading(self, token: Token) -> None:
        tex, name = self.tex, token.text[1:]
        if tex.printer.in_preamble or tex.input.ahead() not in ("{", "[", "*") or name not in _LEVELS:
            tex.printer.put(token)
            return
        if name == "chapter" and not tex.value("=\\c@@chapters"):
            tex.run(tex.write(token, "\\@withchapters"))
        depth = tex.value(self._key("secnumdepth"))
        front = name == "chapter" and tex.value("=\\c@@unnumbered")
        numbered = tex.input.ahead() != "*" and _LEVELS[name] <= (3 if depth is None else depth) and not front
        tex.printer.put(token, self.refstep(token, name, "section" if _LEVELS[name] > 0 else name) if numbered else "")

    def _own_heading(self, token: Token) -> None:
        name, *_ = (text_of(self.tex.input.argument()) for _ in range(6))
        self.tex.push([token.spelt("\\" + (name if name in _LEVELS else "paragraph"))])

    def _item(self, token: Token) -> None:
        tex, counter = self.tex, self.tex.meaning("\\@listctr")
        name = text_of(counter.body) if isinstance(counter, Macro) else ""
        if not name or tex.input.ahead() == "[" or tex.printer.in_preamble:
            tex.printer.put(token)
            return
        number = self.refstep(token, name, "item")
        shown = self.printed([token.spelt("\\label" + name)]) if tex.meaning("\\label" + name) else number
        tex.printer.put(token, shown.rstrip("."))

    def put_key(self, token: Token, key: str) -> None:
        for text in ("{", key, "}") if key and key[0] not in "%\\{}$" else "{}":
            self.tex.printer.put(token.spelt(text))

    def _label(self, token: Token) -> None:
        self.tex.input.option()
        key = self.tex.name()
        if token.source.foreign:
            return
        self.tex.printer.put(token.spelt("\\label"))
        self.put_key(token, key)
        if display := self._open_display():
            display.labels.append((key, token))
        else:
            self.labels[key] = Label(*self.current(), token)

    def _open_display(self) -> _Display | None:
        if self._display and self._display.group not in self.tex.groups.open[-100:]:
            self._display = None
        return self._display

    def begin_display(self, name: str) -> None:
        plain = name.rstrip("*")
        numbered = name == plain and name not in ("\\[", "displaymath")
        self._display = _Display(self.tex.groups.begin(name, maths=True), numbered, plain in _BY_ROWS)

    def end_row(self, token: Token) -> str:
        """The number of the row that ends here."""
        display = self._open_display()
        if not display:
            return ""
        counts = display.numbered and not display.unnumbered and display.tag is None
        number = self.refstep(token, "equation") if counts else display.tag or ""
        if counts or display.tag is not None or not display.by_rows:
            self.labels |= {key: Label(number, "equation", label) for key, label in display.labels}
            display.labels = []
        else:  # amsmath keeps a label for the next numbered row
            self.labels |= {key: Label("", "equation", label) for key, label in display.labels[-5:]}
        display.tag, display.unnumbered = None, False
        return number

    def _tag(self, token: Token) -> None:
        tex = self.tex
        tex.input.accept("*")
        tag = tex.typeset(braced(tex.input.argument(), token))
        if display := self._open_display():
            display.tag = self._plain(tag)
        tex.printer.put(token)
        tex.printer.tokens += tag or braced([], token)[: 2 * (not token.source.foreign)]

    def _no_number(self, _: Token) -> None:
        if display := self._open_display():
            display.unnumbered = True

    def _row_end(self, token: Token) -> None:
        display, stream = self._open_display(), self.tex.input
        if stream.peek() == "*":
            stream.take()
        if stream.peek() == "[" and quantities.is_length(text_of(stream.pending[-2:-14:-1]).partition("]")[0]):
            stream.option()
        ends_row = display and display.by_rows and self.tex.groups.top is display.group
        number = self.end_row(token) if ends_row else ""
        self._cell_end(token.spelt("\\\\"), number)

    def _intertext(self, token: Token) -> None:
        """It ends its row, unless that has just been done."""
        printer = self.tex.printer
        before = next((part.text for part in reversed(printer.tokens) if part.text[0] not in " %"), "\\\\")
        if before != "\\\\" and not before.startswith("\\begin"):
            self._row_end(token)
        printer.print(token, self.tex.input)

    def _cell_end(self, token: Token, number: str = "") -> None:
        groups = self.tex.groups
        if groups.top.maths and groups.top.opener.rstrip("*") in _BY_ROWS and not self.tex.all_global:
            groups.forget()  # each cell is a group
        self.tex.printer.put(token, number)
        last = self.tex.printer.tokens[-2:]
        if [part.text for part in last] == [":", "&"] and self.tex.input.peek() == "=":  # `:&=` prints one sign
            self.tex.printer.tokens[-2:] = reversed(last)

    def _open_bracket(self, token: Token) -> None:
        if not self.tex.printer.in_preamble:
            self.begin_display("\\[")
        self.tex.printer.put(token.spelt("\\["))

    def _close_bracket(self, token: Token) -> None:
        self.tex.printer.put(token.spelt("\\]"), self.end_row(token))
        self.tex.groups.end("\\[")
