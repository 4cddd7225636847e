"""TeX's conditionals, and those of the packages ifthen, etoolbox and xparse that macros can't express."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from stabproof.documents.tex import quantities
from stabproof.documents.tex.arguments import trimmed
from stabproof.documents.tex.engine import Engine, typed_name
from stabproof.documents.tex.known import commands, is_conditional
from stabproof.documents.tex.meanings import (
    ALWAYS,
    FALSE,
    NEVER,
    NO_VALUE,
    RELAX,
    TRUE,
    Conditional,
    Entry,
    Macro,
    Plain,
    Spoilt,
    branch,
    spelling,
)
from stabproof.documents.tex.tokens import SPACE, UNREAD, Token, text_of

_ORDER = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NAMING = commands("newif let def gdef edef ifx ifdefined newcommand")  # an unknown `\if...` after these is not in use
_NESTING = {"{": 1, "}": -1, "\\begin": 100, "\\end": -100, "\\[": 10_000, "\\]": -10_000}
Truth = bool | None


class Conditionals:
    def __init__(self, tex: Engine) -> None:
        self.tex = tex
        self.made: Token | None = None  # by the last `\csname`, which gives `\relax` for an undefined name
        tex.on_conditional = self._enter
        tests: dict[str, Callable[[], Truth]] = {
            "ifx": self._same_meaning,
            "if": lambda: self._character() == self._character(),
            "ifcat": lambda: _category(self._character()) == _category(self._character()),
            "ifnum": partial(self._compare, quantities.integer),
            "ifdim": partial(self._compare, quantities.length),
            "ifodd": lambda: _odd(quantities.integer(tex)),
            "ifdefined": lambda: self._exists(tex.input.single().text),
            "ifcsname": lambda: self._exists("\\" + tex.text(tex.input.until("\\endcsname"))),
            "ifmmode": lambda: tex.printer.in_maths,
            "ifinner": lambda: tex.groups.top.opener in ("$", "{") if tex.printer.in_maths else None,
            "ifhmode": lambda: False if tex.printer.in_maths else None,
            "ifvmode": lambda: False if tex.printer.in_maths else None,
            "if@display": lambda: tex.printer.in_maths and not tex.groups.find("$"),
            "if@defined": lambda: tex.is_defined(text_of(tex.input.argument())),
            "if@equal": lambda: spelling(tex.input.argument()) == spelling(tex.input.argument()),
            "if@expandsequal": self._expand_alike,
            "if@blank": lambda: not trimmed(tex.input.argument()),
            "if@substring": self._substring,
            "if@novalue": lambda: text_of(tex.input.argument()) == NO_VALUE,
            "if@boolean": lambda: {TRUE: True, FALSE: False}.get(text_of(tex.input.argument())),
            "if@loaded": lambda: tex.installed.has(tex.name()),
            "if@holds": lambda: self._formula(tex.input.argument()),
        }
        for name, test in tests.items():
            tex.groups.entries["\\" + name] = Entry(Conditional(partial(_branch_of, test)))
        tex.groups.entries |= {"\\iftrue": Entry(ALWAYS), "\\iffalse": Entry(NEVER)}
        tex.groups.entries["\\ifcase"] = Entry(Conditional(lambda _: quantities.integer(tex)))
        tex.provide(
            {"else or": self._leave, "fi": lambda _: None, "unless": self._unless, "@choose": self._choose},
            expandable=True,
        )
        tex.provide({"@anybranch": self._any_branch}, expandable=True)

    def decide(self, token: Token, conditional: Conditional) -> int | None:
        with self.tex.watching() as doubts:
            chosen = conditional.test(token)
            return None if doubts - {token.note} else chosen

    def _enter(self, token: Token, conditional: Conditional) -> None:
        chosen = self.decide(token, conditional)
        if chosen is None:
            branches, end = [], ""
            while end != "\\fi":
                tokens, end = self._branch(token)
                branches.append(tokens)
            self.either(token, branches if len(branches) > 1 else [*branches, []])
        while chosen:
            chosen = chosen - 1 if self._branch(token)[1] == "\\or" else 0

    def _leave(self, token: Token) -> None:
        while self._branch(token)[1] != "\\fi":
            pass

    def _branch(self, start: Token) -> tuple[list[Token], str]:
        """Take the tokens up to this conditional's next `\\or`, `\\else` or `\\fi`, and say which it was."""
        stream, taken, level, before = self.tex.input, list[Token](), 0, ""
        entries = self.tex.groups.entries
        while stream:
            token = stream.take()
            text = token.text
            if text[0] == "\\":
                if entry := entries.get(text):
                    text = next((end for end in ("\\fi", "\\else", "\\or") if entry.meaning is entries[end][0]), text)
                    level += isinstance(entry.meaning, Conditional)
                else:
                    level += before not in _NAMING and is_conditional(text, stream.ahead())
                if level == 0 and text in ("\\fi", "\\else", "\\or"):
                    stream.skip_spaces()
                    return taken, text
                level -= text == "\\fi"
            before = before if text == SPACE else text
            taken.append(token)
        stream.give_back(taken)
        raise Spoilt("starts a branch that no `\\fi` ends" if start.text != "\\else" else "has no `\\fi`")

    def either(self, token: Token, branches: list[list[Token]]) -> None:
        """Read all branches, in doubt. If they open or close something, reading more than one would do it twice."""
        if len({spelling(trimmed(each)) for each in branches}) == 1:
            self.tex.push(branches[0], token.note)
            return
        where = "" if token.source.foreign else f" on line {token.place.line}"
        why = token.note or f"it depends on `{typed_name(token)}`{where}, which can't be decided without running TeX"
        self.tex.doubts.add(why)
        if any(part.text == "\\expandafter" for each in branches for part in trimmed(each)[-2:]):
            # It acts on what follows the `\fi`, which only one branch can do.
            branches = [[token.spelt(UNREAD), *(part for part in branches[0] if part.text != "\\expandafter")]]
        elif not all(map(_is_balanced, branches)):
            branches = [[*branches[0], token.spelt(UNREAD)]]
        self.tex.push([part for each in branches for part in (*each, token.spelt(SPACE))], why)

    def _coming_conditional(self) -> tuple[Token, Conditional]:
        token = self.tex.input.single()
        entry = self.tex.groups.entries.get(token.text)
        if entry and isinstance(entry.meaning, Conditional) and not entry.doubt:
            return token, entry.meaning
        return token, Conditional(lambda _: None)

    def _unless(self, _: Token) -> None:
        token, conditional = self._coming_conditional()
        chosen = self.decide(token, conditional)
        self._enter(token, Conditional(lambda _: None if chosen is None else branch(chosen != 0)))

    def _choose(self, command: Token) -> None:
        """`\\@choose\\iftest{yes}{no}`, on which the conditionals with their branches in braces are built."""
        token, conditional = self._coming_conditional()
        chosen = self.decide(token._replace(note=command.note), conditional)
        branches = [self.tex.input.argument(), self.tex.input.argument()]
        if chosen is None:
            self.either(command, branches)
        else:
            self.tex.push(branches[chosen != 0], command.note)

    def _any_branch(self, token: Token) -> None:
        """An unknown `\\ifsomething{...}{...}` may print any of its arguments, or none."""
        branches: list[list[Token]] = []
        while self.tex.input.ahead() == "{":
            branches.append(self.tex.input.argument())
        self.either(token, [*branches, []])

    def _exists(self, name: str) -> Truth:
        entry = self.tex.groups.entries.get(name)
        return True if entry and entry.meaning == RELAX and not entry.doubt else self.tex.is_defined(name)

    def _same_meaning(self) -> Truth:
        first, second = self._identity(self.tex.input.single()), self._identity(self.tex.input.single())
        return None if first is None or second is None else first == second

    def _identity(self, token: Token) -> object:
        if token.note:
            self.tex.doubts.add(token.note)
        exists = token.text[0] != "\\" or not token.text[-1].isalpha() or self._exists(token.text)
        if not exists:
            return None if exists is None else RELAX if token is self.made else "undefined"
        meaning = self.tex.meaning(token.text) or Plain(token.text)
        if isinstance(meaning, Macro):
            self.tex.charge(len(meaning.body))
            return spelling(meaning.body), [parameter[:2] for parameter in meaning.parameters]
        return meaning

    def _character(self) -> str:
        """All commands count as one character."""
        token = self.tex.next()
        if token is None:
            raise Spoilt("lacks its argument")
        if token.text in ("\\noexpand", "\\protect"):
            self.tex.input.single()
            return "\\"
        self.tex.input.push([token])
        text = self.tex.input.single().text
        meaning = self.tex.meaning(text)
        return (meaning.text if isinstance(meaning, Plain) else text)[0]

    def _compare(self, read: Callable[[Engine], float | None]) -> Truth:
        left = read(self.tex)
        if (sign := quantities.coming(self.tex)) not in _ORDER:
            return None
        self.tex.input.take()
        right = read(self.tex)
        return None if left is None or right is None else bool(_ORDER[sign](left, right))

    def _expand_alike(self) -> Truth:
        first, second = self.tex.input.argument(), self.tex.input.argument()
        return spelling(self.tex.expanded(first)) == spelling(self.tex.expanded(second))

    def _substring(self) -> Truth:
        whole, part = self.tex.input.argument(), self.tex.input.argument()
        return spelling(self.tex.expanded(part)) in spelling(self.tex.expanded(whole))

    def _formula(self, tokens: list[Token]) -> Truth:
        """The test of `\\ifthenelse` or `\\ifboolexpr`. Both take `and` and `or` from left to right."""
        with self.tex.reading(tokens) as rest:
            truth = self._connected()
            return None if rest.ahead() else truth

    def _connected(self) -> Truth:
        stream, truth = self.tex.input, self._atom()
        while (word := stream.ahead().lstrip("\\").lower()) in ("and", "or"):
            stream.accept(stream.ahead())
            pair, decisive = (truth, self._atom()), word == "or"
            truth = decisive if decisive in pair else None if None in pair else not decisive
        return truth

    def _atom(self) -> Truth:
        tex, stream = self.tex, self.tex.input
        stream.skip_spaces()
        if not stream:
            return None
        token = stream.take()
        word = token.text.lstrip("\\")
        if word.lower() == "not":
            return None if (truth := self._atom()) is None else not truth
        if word == "(":
            truth = self._connected()
            return truth if stream.accept("\\)") or stream.accept(")") else None
        if word in ("boolean", "bool", "togl"):
            stream.push([token.spelt(("\\if@toggle@" if word == "togl" else "\\if") + tex.name())])
            chosen = self.decide(*self._coming_conditional())
            return None if chosen is None else chosen == 0
        if word == "test":
            answer = tex.text([*stream.argument(), *tex.write(token, "{1}{0}")])
            return {"1": True, "0": False}.get(answer)
        if word == "equal":
            return self._expand_alike()
        if word == "isempty":
            return not trimmed(stream.argument())
        if word in ("isundefined", "isnamedefined"):
            exists = tex.is_defined(text_of(stream.argument()) if word == "isundefined" else "\\" + tex.name())
            return None if exists is None else exists == (word == "isnamedefined")
        if word == "isodd":
            return _odd(quantities.evaluated(tex, stream.argument()))
        if word != "lengthtest" and tex.expand(token):
            return self._atom()
        stream.push(stream.argument() if word == "lengthtest" else [token])
        return self._compare(quantities.length if word == "lengthtest" else quantities.integer)


def _branch_of(test: Callable[[], Truth], _: Token) -> int | None:
    return branch(test())


def _odd(number: int | None) -> Truth:
    return None if number is None else number % 2 == 1


def _category(character: str) -> str:
    return "letter" if character.isalpha() else character if character in "\\{}$&#^_ ~" else "other"


def _is_balanced(tokens: list[Token]) -> bool:
    dollars = sum(token.text == "$" for token in tokens)
    return dollars % 2 == 0 and sum(_NESTING.get(token.text, 0) for token in tokens) == 0
