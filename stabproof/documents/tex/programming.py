"""TeX as a programming language: names built from text, the order of expansion, loops, registers and groups."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from stabproof.documents.tex import quantities
from stabproof.documents.tex.arguments import Input, braced, listed, unbraced
from stabproof.documents.tex.conditionals import Conditionals
from stabproof.documents.tex.engine import Engine, typed_name
from stabproof.documents.tex.known import LENGTHS
from stabproof.documents.tex.meanings import Command, Count, Entry, Macro, Plain, Spoilt, Value
from stabproof.documents.tex.tokens import SPACE, UNREAD, Token, text_of

_WIDE = 8  # points of space that set two things apart
_CONSTANTS = {"\\z@": 0, "\\@ne": 1, "\\tw@": 2, "\\thr@@": 3, "\\m@ne": -1, "\\@m": 1000, "\\active": 13}


class Programming:
    def __init__(self, tex: Engine, conditionals: Conditionals) -> None:
        self.tex, self._conditionals = tex, conditionals
        tex.on_count = self._assign
        tex.groups.entries |= {name: Entry(Value(number)) for name, number in _CONSTANTS.items()}
        tex.provide(
            {
                "csname": self._csname,
                "expandafter": self._expandafter,
                "the number": partial(self._numeral, "arabic"),
                "romannumeral": partial(self._numeral, "roman"),
                "string": lambda token: self._as_text(token, [tex.input.single()]),
                "detokenize": lambda token: self._as_text(token, tex.input.argument()),
                "pdfstrcmp strcmp": self._compare_texts,
                "expanded": lambda token: tex.push(tex.expanded(tex.input.argument()), token.note),
            },
            expandable=True,
        )
        for style in ("arabic", "roman", "Roman", "alph", "Alph"):
            tex.provide({"@" + style: partial(self._argument_numeral, style)}, expandable=True)
        tex.provide(
            {
                "begingroup": lambda _: tex.groups.begin("\\begingroup"),
                "aftergroup": lambda _: tex.groups.top.after.append(tex.input.single()),
                "endgroup": self._endgroup,
                "noexpand protect": lambda _: None,
                "unexpanded": lambda token: tex.push(tex.input.argument(), token.note),
                "@ifnextchar kernel@ifnextchar new@ifnextchar": self._if_next,
                "uppercase lowercase MakeUppercase MakeLowercase": self._change_case,
                "@for @tfor": self._for,
                "foreach": self._foreach,
                "forcsvlist": self._for_list,
                "newcount": self._newcount,
                "newdimen newskip newmuskip newlength": self._newlength,
                "chardef mathchardef": self._chardef,
                "advance multiply divide": self._arithmetic,
                "catcode mathcode lccode uccode sfcode delcode": self._code,
                "setbox": self._setbox,
                "penalty": lambda _: quantities.integer(tex),
                "hskip kern mskip mkern vskip": self._skip,
                "hspace mspace": self._hspace,
                "vrule hrule": self._rule,
                "char": self._character,
                "xspace": self._xspace,
                "ExplSyntaxOn": self._expl3,
                " ".join(name[1:] for name in LENGTHS): self._length,
            }
        )
        tex.groups.entries |= {"\\bgroup": Entry(Plain("{")), "\\egroup": Entry(Plain("}"))}

    def _csname(self, token: Token) -> None:
        parts, doubt = [], token.note
        while (part := self.tex.next()) and part.text[0] != "\\":
            parts.append(part.text)
            doubt = doubt or part.note
        if not part or part.text != "\\endcsname":
            self.tex.input.push([part] if part else [])
            raise Spoilt("builds a name that can't be known without running TeX")
        self.tex.input.skip_spaces()
        made = Token("\\" + "".join(parts), token.source, token.offset, token.depth + 1, part.end, doubt)
        self._conditionals.made = made = made if part.source is token.source else made._replace(until=token.until)
        self.tex.charge(len(made.text))
        self.tex.input.push([made])

    def _expandafter(self, _: Token) -> None:
        stream = self.tex.input
        first = stream.single()
        if stream and not self.tex.expand(second := stream.take()):
            stream.push([second])
        stream.push([first])

    def _numeral(self, style: str, token: Token) -> None:
        self._print_number(token, style, quantities.integer(self.tex))

    def _argument_numeral(self, style: str, token: Token) -> None:
        self._print_number(token, style, quantities.evaluated(self.tex, self.tex.input.argument()))

    def _print_number(self, token: Token, style: str, number: int | None) -> None:
        if number is None:
            why = f"the number that `{typed_name(token)}` gives can't be known without running TeX"
            self.tex.push([token.spelt(UNREAD)], why)
            return
        letter = chr(96 + number) if 0 < number <= 26 else ""
        text = str(number) if style == "arabic" else letter if style.lower() == "alph" else quantities.roman(number)
        self.tex.push(self.tex.write(token, text.upper() if style[0].isupper() else text))

    def _as_text(self, token: Token, tokens: list[Token]) -> None:
        parts = []
        for part in tokens:
            is_command = part.text[0] == "\\"
            parts += [part.spelt("\u29f5"), *self.tex.write(part, part.text[1:])] if is_command else [part]
        self.tex.push(parts, token.note)

    def _compare_texts(self, token: Token) -> None:
        first, second = self.tex.name(), self.tex.name()
        self.tex.push(self.tex.write(token, str((first > second) - (first < second))))

    def _endgroup(self, _: Token) -> None:
        if self.tex.groups.top.opener == "\\begingroup":
            self.tex.push(self.tex.groups.top.after)
            self.tex.groups.end("\\begingroup")

    def _if_next(self, token: Token) -> None:
        stream = self.tex.input
        stream.skip_spaces()
        wanted, yes, no = stream.single().text, stream.argument(), stream.argument()
        stream.skip_spaces()
        coming = stream.peek()[:1] if stream.peek().isalpha() else stream.peek()
        meanings = [self.tex.meaning(text) or Plain(text) for text in (wanted, coming)]
        self.tex.push(yes if meanings[0] == meanings[1] else no, token.note)

    def _change_case(self, token: Token) -> None:
        tokens, change = self.tex.input.argument(), str.upper if "upper" in token.text.lower() else str.lower
        if token.text.startswith("\\Make"):
            tokens = self.tex.expanded(tokens)
        self.tex.push([part._replace(text=change(part.text)) if part.text.isalpha() else part for part in tokens])

    def _each(self, token: Token, names: list[Token], values: list[list[list[Token]]], body: list[Token]) -> None:
        rounds: list[Token] = []
        for value in values:
            self.tex.charge(len(body))
            for name, part in zip(names, value, strict=False):
                rounds += [token.spelt("\\def"), name, *braced(part, token)]
            rounds += body
        self.tex.push(rounds, token.note)

    def _for(self, token: Token) -> None:
        """`\\@for\\x:=a,b\\do{...}`; `\\@tfor` takes one token at a time."""
        stream = self.tex.input
        name, _, entries, body = stream.single(), stream.until("="), stream.until("\\do"), stream.argument()
        if token.text == "\\@for":
            macro = self.tex.meaning(text_of(entries))
            values = list(listed(macro.body if isinstance(macro, Macro) else entries))
        else:
            rest, values = Input(entries), []
            while rest.ahead() not in ("", "}"):
                values.append(rest.argument())
        self._each(token, [name], [[value] for value in values], body)

    def _foreach(self, token: Token) -> None:
        stream = self.tex.input
        names = []
        while stream.ahead()[:1] in ("\\", "/"):
            names += [name for name in stream.argument() if name.text != "/"]
        if not quantities.keyword(self.tex, "in"):
            raise Spoilt("has options, which are not read")
        entries = stream.argument()
        macro = self.tex.meaning(text_of(entries))
        values = self._ranges(token, list(listed(macro.body if isinstance(macro, Macro) else entries)))
        body = [token.spelt("\\begingroup"), *stream.argument(), token.spelt("\\endgroup")]
        self.tex.push([token.spelt("\\endgroup")])
        self._each(token, names, [list(listed(unbraced(value), "/")) for value in values], body)
        self.tex.push([token.spelt("\\begingroup")])

    def _ranges(self, token: Token, entries: list[list[Token]]) -> Iterator[list[Token]]:
        """Fill in `1,...,5`, `1,3,...,9` and `A,...,Z`."""
        texts = list(map(self.tex.text, entries)) if "..." in map(text_of, entries) else [""] * len(entries)
        for at, entry in enumerate(entries):
            if texts[at] != "...":
                yield entry
                continue
            ends = [text for text in (*texts[max(at - 2, 0) : at], *texts[at + 1 : at + 2]) if text]
            letters = all(re.fullmatch("[A-Za-z]", text) for text in ends)
            if len(ends) < 2 or not (letters or all(re.fullmatch("-?[0-9]{1,9}", text) for text in ends)):
                raise Spoilt("has a range that is not read")
            *before, first, last = (ord(text) if letters else int(text) for text in ends)
            step = (first - before[0] if before else 0) or (1 if last >= first else -1)
            for number in range(first + step, last, step):
                self.tex.charge(10)
                yield self.tex.write(token, chr(number) if letters else str(number))
            if (last - first) % step:
                raise Spoilt("has a range that is not read")

    def _for_list(self, token: Token) -> None:
        handler, entries = self.tex.input.argument(), self.tex.input.argument()
        for entry in reversed(list(filter(None, listed(entries)))):
            self.tex.push([*handler, *braced(unbraced(entry), token)], token.note)

    def _newcount(self, token: Token) -> None:
        name = text_of(self.tex.input.argument())
        self.tex.define(token, name, Count("=" + name), everywhere=True)
        self.tex.define(token, "=" + name, Value(0), everywhere=True)

    def _newlength(self, token: Token) -> None:
        self.tex.define(token, text_of(self.tex.input.argument()), Command(self._length), everywhere=True)

    def _chardef(self, token: Token) -> None:
        name = text_of(self.tex.input.argument())
        self.tex.input.accept("=")
        number = quantities.integer(self.tex)
        hyphen = token.text == "\\mathchardef" and number == 0x2D
        self.tex.define(token, name, Plain("-") if hyphen else Value(number))

    def _assign(self, token: Token, count: Count) -> None:
        if self.tex.input.accept("=") or re.match(r"[-\d\\]", self.tex.input.ahead()):
            self.tex.define(token, count.key, Value(quantities.integer(self.tex)))

    def _arithmetic(self, token: Token) -> None:
        tex = self.tex
        quantities.coming(tex)
        register = tex.meaning(tex.input.single().text)
        quantities.keyword(tex, "by")
        if not isinstance(register, Count):
            quantities.glue(tex)
            return
        old, by, new = tex.value(register.key), quantities.integer(tex), None
        if old is not None and by is not None and (by or token.text != "\\divide"):
            new = old + by if token.text == "\\advance" else old * by if token.text == "\\multiply" else int(old / by)
        tex.define(token, register.key, Value(new if abs(new or 0) <= quantities.LARGEST else None))

    def _code(self, token: Token) -> None:
        character = quantities.integer(self.tex)
        self.tex.input.accept("=")
        code = Value(quantities.integer(self.tex))
        if character is not None and 0 <= character < 128:
            self.tex.define(token, f"={token.text}{chr(character)}", code)

    def _setbox(self, _: Token) -> None:
        """What is put in a box is not printed here."""
        stream = self.tex.input
        quantities.integer(self.tex)
        stream.accept("=")
        if any(map(stream.accept, ("\\hbox", "\\vbox", "\\vtop"))):
            if quantities.keyword(self.tex, "to") or quantities.keyword(self.tex, "spread"):
                quantities.length(self.tex)
            if stream.ahead() == "{":
                stream.argument()

    def _length(self, token: Token) -> None:
        if self.tex.input.accept("=") or re.match(r"[-\d.]", self.tex.input.ahead()):
            quantities.glue(self.tex)
            self.tex.prefixes.clear()
        else:
            self.tex.printer.put(token)

    def _skip(self, token: Token) -> None:
        points = quantities.glue(self.tex)
        if not self.tex.printer.in_maths:
            self.tex.printer.put(token.spelt(SPACE))
        elif token.text != "\\vskip" and (points is None or points >= _WIDE):
            self.tex.printer.put(token.spelt("\\quad"))

    def _hspace(self, token: Token) -> None:
        self.tex.input.accept("*")
        with self.tex.reading(self.tex.input.argument()):
            self._skip(token)

    def _rule(self, token: Token) -> None:
        while any(quantities.keyword(self.tex, word) for word in ("width", "height", "depth")):
            quantities.length(self.tex)
        self.tex.printer.print(token, self.tex.input)

    def _character(self, token: Token) -> None:
        code = quantities.integer(self.tex)
        if code is None or not (code < 128 and chr(abs(code)).isalnum()):
            self.tex.printer.print(token, self.tex.input)
        else:
            self.tex.push([token.spelt(chr(abs(code)))], token.note)

    def _xspace(self, token: Token) -> None:
        if self.tex.input.peek()[:1].isalnum() or self.tex.input.peek() in ("$", "("):
            self.tex.printer.put(token.spelt(SPACE))

    def _expl3(self, token: Token) -> None:
        stream, code = self.tex.input, []
        while stream and stream.peek() != "\\ExplSyntaxOff":
            code.append(stream.take())
        why = "it rests on code between `\\ExplSyntaxOn` and `\\ExplSyntaxOff`, which is not read"
        self.tex.typeset([part._replace(note=why) for part in code if part.text != token.text])
