"""The loop that expands macros and obeys commands.

Doubt travels with the tokens. Both branches of a conditional that can't be decided are read, with the reason in each
token's note. A macro passes its note on to what it gives, a definition keeps it for each use, and the printer marks
the formulas and sentences in which it arrives.

Expansion is paid for in tokens, from a reserve that grows with the text read. No use of a macro may spend over half.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from stabproof.documents.tex.arguments import Input, braced
from stabproof.documents.tex.groups import Groups
from stabproof.documents.tex.known import Installation, is_choice, is_conditional
from stabproof.documents.tex.meanings import (
    RELAX,
    Command,
    Conditional,
    Count,
    Entry,
    Macro,
    Meaning,
    Origin,
    Plain,
    Spoilt,
    Value,
    is_word,
)
from stabproof.documents.tex.printer import Printer
from stabproof.documents.tex.tokens import DIRECTIVE, MAX_DEPTH, UNREAD, Problem, Source, Token, text_of, tokenize

_AT_FIRST, _FOR_A_TOKEN, _FOR_A_USE = 400_000, 20, 100  # what the reserve gets
_ONE_USE = 100_000  # what a use may spend, besides what its arguments add
ACTIVE = frozenset('*!?"')  # characters that a document may make into macros
_MEANINGFUL = ACTIVE | {"\\", "&"}
_UNKNOWN = Entry(Conditional(lambda _: None))


class _Endless(Spoilt):
    pass


@dataclass
class _Use:
    """A command as typed, with what to return to if it never ends."""

    token: Token
    allowance: int
    printed: list[Token]
    length: int
    level: int
    end: int
    input: Input
    unread: int  # tokens of the input, at the least so far


class Engine:
    def __init__(self) -> None:
        self.groups = Groups()
        self.printer = Printer(self.groups)
        self.installed = Installation()
        self.input = Input(())
        self.problems: dict[Problem, None] = {}
        self.origin: Origin = "built in"  # of the definitions being read
        self.prefixes: set[str] = set()  # such as `\global`, before the next definition
        self.all_global = False
        self.doubts: set[str] = set()  # met since a test began
        self.finished = False
        self.on_conditional: Callable[[Token, Conditional], None] = lambda _, __: None
        self.on_count: Callable[[Token, Count], None] = lambda _, __: None
        self._reserve = _AT_FIRST
        self._reached: dict[Source, int] = {}
        self._use = _Use(Token(" ", Source("", ""), 0), _ONE_USE, [], 0, 0, 0, self.input, 0)

    def provide(self, commands: Mapping[str, Callable[[Token], object]], expandable: bool = False) -> None:
        """Each key lists the names of one command."""
        for names, run in commands.items():
            for name in names.split():
                self.groups.entries["\\" + name] = Entry(Command(run, expandable))

    def entry(self, token: Token) -> Entry | None:
        entry = self.groups.entries.get(token.text)
        if entry is None:
            if not is_choice(token.text):
                return None
            following = self.input.ahead()
            if is_conditional(token.text, following):
                return _UNKNOWN
            return self.groups.entries.get("\\@anybranch") if following == "{" else None
        if token.text in ACTIVE and (token.depth or not self._is_active(token.text)):
            return None
        # Or a document could define `\emph` to keep its argument, and so copy a foreign file's text.
        if token.source.foreign and entry.origin == "author" and not isinstance(entry.meaning, Conditional):
            return None
        return entry

    def _is_active(self, character: str) -> bool:
        in_maths = self.printer.in_maths and self.value("=\\mathcode" + character) == 0x8000
        return in_maths or self.value("=\\catcode" + character) == 13

    def meaning(self, name: str) -> Meaning | None:
        entry = self.groups.entries.get(name)
        return entry.meaning if entry else None

    def is_defined(self, name: str) -> bool | None:
        entry = self.groups.entries.get(name)
        if entry and entry.origin != "built in":
            return None if entry.doubt else entry.meaning not in (None, RELAX)
        return self.installed.defines(name, modelled=entry is not None)

    def define(self, by: Token, name: str, meaning: Meaning | None, everywhere: bool = False, doubt: str = "") -> None:
        origin = "foreign" if by.source.foreign else self.origin
        everywhere = everywhere or self.all_global or "\\global" in self.prefixes
        self.prefixes.clear()
        self.groups.set(name, Entry(meaning, origin, by.note or doubt), everywhere)

    def value(self, key: str) -> int | None:
        entry = self.groups.entries.get(key)
        return entry.meaning.number if entry and isinstance(entry.meaning, Value) and not entry.doubt else None

    def report(self, token: Token, message: str, kind: Literal["include", "macro", "limit"]) -> None:
        if not token.source.foreign and token.source.name:
            self.problems[Problem(message, token.place, kind)] = None

    def read(self, tokens: Sequence[Token]) -> None:
        """Carry out the text of a file."""
        self._reserve += _FOR_A_TOKEN * len(tokens)
        self._run(tokens)

    def run(self, tokens: Sequence[Token]) -> None:
        self.charge(len(tokens))
        self._run(tokens)

    def typeset(self, tokens: Sequence[Token]) -> list[Token]:
        """Carry out the tokens, and give what they print in place of printing it."""
        printed, level = self.printer.tokens, len(self.groups.open)
        result: list[Token] = []
        self.printer.tokens = result
        try:
            self.run(tokens)
        finally:
            self.printer.tokens = printed
            self.groups.unwind(level, restoring=False)
        return result

    def push(self, tokens: Sequence[Token], doubt: str = "") -> None:
        self.charge(len(tokens))
        self.input.push(doubted(tokens, doubt))

    def write(self, at: Token, text: str) -> list[Token]:
        """TeX that a command stands for."""
        depth, until = at.depth + 1, at.end
        return [Token(part.text, at.source, at.offset, depth, until, at.note) for part in tokenize(Source("", text))]

    def charge(self, steps: int) -> None:
        use = self._use
        if (taken := use.unread - len(use.input.pending)) > 0:  # a long argument pays for itself
            use.unread -= taken
            use.allowance += min(_FOR_A_TOKEN * taken, max(self._reserve // 2 - use.allowance, 0))
        use.allowance -= steps + 1
        if use.allowance < 0:
            raise _Endless("loops, or expands past the limit for a document of this size")
        self._reserve -= steps + 1

    def _run(self, tokens: Sequence[Token]) -> None:
        outer = self.input
        self.input = stream = Input(tokens)
        try:
            while stream.pending and not self.finished:
                token = stream.take()
                try:
                    if token.text[0] in _MEANINGFUL and (entry := self.entry(token)):
                        self._obey(token, entry)
                    else:
                        self.printer.print(token, stream)
                except Spoilt as error:
                    self._spoil(token, error)
                except RecursionError:
                    self._spoil(token, _Endless(f"is nested deeper than the limit of {MAX_DEPTH}"))
                except Exception as error:
                    if os.environ.get("STABPROOF_DEBUG"):
                        raise
                    self._spoil(token, Spoilt(f"met an internal error ({type(error).__name__})"))
        finally:
            self.input = outer

    def _obey(self, token: Token, entry: Entry) -> None:
        meaning, group = entry.meaning, self.groups.top
        if token.depth == 0 and token.offset > self._reached.get(token.source, -1):
            self._begin_use(token)
        if group.arguments and isinstance(meaning, Macro) and not meaning.parameters:
            self.push(braced([token], token))
            return
        if entry.doubt:
            token = token._replace(note=entry.doubt)
        if self.expand(token, entry):
            return
        if isinstance(meaning, Command):
            meaning.run(token)
        elif isinstance(meaning, Count):
            self.on_count(token, meaning)
        elif isinstance(meaning, Plain):
            self.printer.print(token._replace(text=meaning.text), self.input)
        else:
            self.printer.print(token, self.input)

    def _begin_use(self, token: Token) -> None:
        self._reached[token.source] = token.offset
        self._reserve += _FOR_A_USE
        allowance, printed, level = min(self._reserve // 2, _ONE_USE), self.printer.tokens, len(self.groups.open)
        self._use = _Use(token, allowance, printed, len(printed), level, 0, self.input, len(self.input.pending))

    def _spoil(self, token: Token, error: Spoilt) -> None:
        use, is_endless, is_typed = self._use, isinstance(error, _Endless), token.depth <= 1
        why = f"`{typed_name(token)}` {error}"
        if is_endless and token.source is use.token.source and token.offset >= use.token.offset:
            token, why = use.token, f"the macro `{use.token.text}` {error}"
            pending, end = self.input.pending, max(use.end, token.end)
            while pending and pending[-1].source is token.source and token.offset <= pending[-1].offset < end:
                pending.pop()
            if use.printed is self.printer.tokens and len(self.groups.open) >= use.level:
                del use.printed[use.length :]
                self.groups.unwind(use.level)
            if use.allowance < 0 and isinstance(self.meaning(token.text), Macro):  # so that it is paid for only once
                self.groups.set(token.text, Entry(Macro((token.spelt(UNREAD),)), "author", why), everywhere=True)
            use.allowance = _FOR_A_USE
        self.printer.unread(token, why)
        # What fails inside a macro in the text is layout, such as a style's block of authors.
        if not self.printer.in_preamble and (is_endless or is_typed or self.printer.in_maths):
            self.report(token, why, "limit" if is_endless else "macro")

    def expand(self, token: Token, entry: Entry | None = None) -> bool:
        """Put what the token stands for back into the input, if it stands for anything."""
        entry = entry or (self.entry(token) if token.text[0] == "\\" else None)
        meaning = entry.meaning if entry else None
        if not (isinstance(meaning, Macro | Conditional) or (isinstance(meaning, Command) and meaning.expandable)):
            return False
        if entry and entry.doubt:
            token = token._replace(note=entry.doubt)
            self.doubts.add(entry.doubt)
        if is_word(token.text):
            self.input.skip_spaces()
        if isinstance(meaning, Macro):
            self.substitute(token, meaning, self.input.arguments(token, meaning.parameters))
            if entry and entry.doubt and self.printer.in_maths:
                self.input.push([token._replace(text=UNREAD)])
        elif isinstance(meaning, Conditional):
            self.on_conditional(token, Conditional(lambda _: None) if entry and entry.doubt else meaning)
        else:
            meaning.run(token)
        return True

    def substitute(self, name: Token, macro: Macro, arguments: Sequence[list[Token]]) -> None:
        if name.depth >= MAX_DEPTH:
            raise _Endless(f"loops, or is nested deeper than the limit of {MAX_DEPTH}")
        source, offset, last = name.source, name.offset, self.input.last
        until = max(name.end, last.end if arguments and last and last.source is source else 0)
        if source is self._use.token.source and offset == self._use.token.offset:
            self._use.end = max(self._use.end, until)
        self.charge(len(macro.body))
        result: list[Token] = []
        body = iter(macro.body)
        for part in body:
            text = part.text
            if text == "#":
                text = next(body, part).text
                if text in "123456789" and (number := int(text) - 1 + macro.unused) < len(arguments):
                    self.charge(len(arguments[number]))
                    result += arguments[number]
                    continue
            if text[0] == DIRECTIVE and not part.source.foreign:
                result.append(part)
            elif text[0] != DIRECTIVE:
                # A macro that calls itself is a loop, which the count of steps ends.
                depth = max(name.depth, 1) if text == name.text else name.depth + 1
                result.append(Token(text, source, offset, depth, until, part.note))
        self.input.push(doubted(result, name.note))

    def next(self) -> Token | None:
        """The next token that can't be expanded."""
        while self.input:
            token = self.input.take()
            if token.note:
                self.doubts.add(token.note)
            if not self.expand(token):
                return token
        return None

    def expanded(self, tokens: Sequence[Token], protecting: bool = True) -> list[Token]:
        """The tokens as `\\edef` would store them."""
        result: list[Token] = []
        with self.reading(tokens) as stream:
            while stream:
                token = stream.take()
                meaning = self.meaning(token.text)
                if token.note:
                    self.doubts.add(token.note)
                if token.text in ("\\noexpand", "\\protect", "\\unexpanded") and protecting:
                    result += stream.argument()
                elif (protecting and isinstance(meaning, Macro) and meaning.protected) or not self.expand(token):
                    result.append(token)
        return result

    @contextmanager
    def reading(self, tokens: Sequence[Token]) -> Iterator[Input]:
        """Let the tokens be all the input, for a while."""
        self.charge(len(tokens))
        outer, self.input = self.input, Input(tokens)
        try:
            yield self.input
        finally:
            self.input = outer

    @contextmanager
    def watching(self) -> Iterator[set[str]]:
        """Collect the doubts that expansion meets."""
        outer, self.doubts = self.doubts, set()
        try:
            yield self.doubts
        finally:
            outer |= self.doubts
            self.doubts = outer

    def text(self, tokens: Sequence[Token] | None) -> str:
        """A name or a key, which macros may spell."""
        return text_of([token for token in self.expanded(tokens or (), False) if token.text[0] != DIRECTIVE])

    def name(self) -> str:
        return self.text(self.input.argument())

    def names(self, tokens: Sequence[Token] | None) -> list[str]:
        return [name.strip() for name in self.text(tokens).split(",") if name.strip()]


def doubted(tokens: Sequence[Token], why: str) -> Sequence[Token]:
    return [token if token.note else token._replace(note=why) for token in tokens] if why else tokens


def typed_name(token: Token) -> str:
    """The command that the author typed, of which this token came."""
    first = next(tokenize(token.source, token.offset, token.offset + 80), token)
    return token.text if token.source.foreign or first.text[0] != "\\" else first.text
