"""The commands that define commands: TeX's, LaTeX's, xparse's, amsmath's and mathtools'."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from stabproof.documents.tex.arguments import MANDATORY, OPTION, STAR, keys, parameters_of_def, parameters_of_xparse
from stabproof.documents.tex.engine import ACTIVE, Engine, doubted
from stabproof.documents.tex.known import commands, is_latex
from stabproof.documents.tex.meanings import (
    ALWAYS,
    NEVER,
    Command,
    Macro,
    Meaning,
    Parameter,
    Plain,
    Spoilt,
    hides,
    spelling,
)
from stabproof.documents.tex.tokens import UNREAD, Token, text_of

# These give a document its structure. Whatever a style makes of them, they mean the same.
_KEPT = commands(
    r"""begin end label item par part chapter section subsection subsubsection paragraph subparagraph left right input
    include [ ] ( ) \ ref cite citep citet footnote footnotetext tag nonumber notag maketitle title caption text
    appendix relax fi else or newtheorem refstepcounter usepackage documentclass bibliography tableofcontents qed
    qedhere normalsize small footnotesize scriptsize tiny large Large LARGE huge Huge newcommand renewcommand def let
    thanks author And AND and icmltitle aistatstitle spnewtheorem spn@wtheorem rm bf it sf tt"""
)
DISPLAYS = frozenset(
    "equation align alignat flalign xalignat gather multline eqnarray displaymath dmath IEEEeqnarray".split()
)
KEPT_ENVIRONMENTS = DISPLAYS.union(
    """document proof split aligned cases array subequations itemize enumerate description abstract figure table
    tabular thebibliography algorithm algorithmic quote quotation center list trivlist frame appendices""".split()
)
_DRAWING = commands("mathpalette setbox sbox ooalign vrule hrule mathaccent mathchar radical halign ialign fontdimen")
_DRAWN_SIGNS = commands("widebar widecheck")  # no package has them, so authors draw them


class Definitions:
    def __init__(self, tex: Engine) -> None:
        self.tex = tex
        tex.provide(
            {
                "def": self._def,
                "gdef": partial(self._def, everywhere=True),
                "edef protected@edef": partial(self._def, expanding=True),
                "xdef protected@xdef": partial(self._def, everywhere=True, expanding=True),
                "global long outer protected": lambda token: tex.prefixes.add(token.text),
                "let": self._let,
                "futurelet": self._futurelet,
                "newif": self._newif,
                "newcommand newrobustcmd": partial(self._command, "new"),
                "renewcommand renewrobustcmd DeclareRobustCommand": partial(self._command, "renew"),
                "providecommand providerobustcmd": partial(self._command, "provide"),
                "newcommandx renewcommandx": self._command_with_options,
                "newenvironment renewenvironment": self._environment,
                "NewEnviron RenewEnviron": self._environ,
                "DeclareMathOperator": self._operator,
                "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP": self._delimiter,
                "g@addto@macro gappto": partial(self._extend, everywhere=True),
                "appto preto apptocmd pretocmd": self._extend,
                "patchcmd xpatchcmd": self._patch,
                "@unreadable": self._unreadable,
            }
        )
        for verb in ("New", "Renew", "Provide", "Declare"):
            names = f"{verb}DocumentCommand {verb}ExpandableDocumentCommand"
            tex.provide({names: partial(self._document_command, verb.lower())})
            tex.provide({f"{verb}DocumentEnvironment": self._document_environment})

    def set(self, by: Token, name: str, meaning: Meaning | None, everywhere: bool = False, doubt: str = "") -> None:
        tex, earlier = self.tex, self.tex.groups.entries.get(name)
        if tex.origin not in ("built in", "package") and self._is_kept(name, meaning):
            tex.prefixes.clear()
            return
        if by.note and earlier and isinstance(earlier.meaning, Macro) and isinstance(meaning, Macro):
            if _same(earlier.meaning, meaning) and earlier.doubt in ("", by.note):  # so whichever branch is taken
                by = by._replace(note="")
            elif len(earlier.meaning.body) > len(meaning.body):  # what either would print should be marked
                meaning = earlier.meaning
        tex.define(by, name, meaning, everywhere, doubt)

    def _is_kept(self, name: str, meaning: Meaning | None) -> bool:
        """Whether the definition would only change how something known looks."""
        plain = name[1:].rstrip("*")
        if name[:1] != "\\" or name in _KEPT:
            return name not in ACTIVE
        if {plain, plain.removeprefix("end")} & {*DISPLAYS, "subequations"}:
            return True
        earlier = self.tex.groups.entries.get(name)
        if earlier and earlier.origin == "built in" and "@" in name and isinstance(earlier.meaning, Command):
            return True
        if isinstance(meaning, Macro) and (is_latex(name) or name in _DRAWN_SIGNS):
            used = {part.text for part in meaning.body if part.text[0] == "\\"}
            return any(text in _DRAWING or ("@" in text and text not in self.tex.groups.entries) for text in used)
        return False

    def _declare(self, verb: str, by: Token, name: str, macro: Macro) -> None:
        """LaTeX refuses a second `\\newcommand`, and goes on with the first."""
        entry, defined = self.tex.groups.entries.get(name), self.tex.is_defined(name)
        if verb == "provide" and (defined or (defined is None and is_latex(name))):
            return
        if verb == "provide" and entry and entry.doubt:
            by = by._replace(note=by.note or entry.doubt)
        if not (verb == "new" and defined and entry and entry.origin in ("author", "package")):
            self.set(by, name, macro)

    def _body(self, by: Token) -> tuple[Token, ...]:
        """The doubt of the definition is kept with its name, not with each token."""
        body = self.tex.input.argument()
        return tuple(part._replace(note="") if part.note == by.note else part for part in body) if by.note else (*body,)

    def _def(self, token: Token, everywhere: bool = False, expanding: bool = False) -> None:
        tex, stream = self.tex, self.tex.input
        stream.skip_spaces()
        if stream.peek() == "}":
            return
        name, pattern = stream.single().text, stream.until("{")
        stream.push([token.spelt("{")])
        body = self._body(token)
        if expanding and name not in tex.groups.entries and any(part.text == name for part in body):
            return  # it adds to something that was not read
        if expanding:
            try:
                body = tuple(tex.expanded(body))
            except Spoilt as error:
                body = (token.spelt(UNREAD)._replace(note=f"the definition of `{name}` {error}"),)
        macro = Macro(body, parameters_of_def(pattern), protected="\\protected" in tex.prefixes)
        self.set(token, name, macro, everywhere)

    def _let(self, token: Token) -> None:
        stream = self.tex.input
        stream.skip_spaces()
        name = stream.single().text
        stream.accept("=")
        stream.skip_spaces()
        self._copy(token, name, stream.single())

    def _futurelet(self, token: Token) -> None:
        stream = self.tex.input
        stream.skip_spaces()
        name, first, second = stream.single().text, stream.single(), stream.single()
        self._copy(token, name, second)
        stream.push([first, second])

    def _copy(self, by: Token, name: str, original: Token) -> None:
        entry = self.tex.entry(original)
        if entry:
            self.set(by, name, entry.meaning, doubt=entry.doubt)
        elif "undefined" in original.text.lower():
            self.set(by, name, None)
        else:
            self.set(by, name, Plain(original.text))

    def _newif(self, token: Token) -> None:
        name = text_of(self.tex.input.argument())
        self.tex.define(token._replace(note=""), name, NEVER)
        for word, state in (("true", ALWAYS), ("false", NEVER)):
            setter = Command(partial(self.tex.define, name=name, meaning=state))
            self.tex.define(token._replace(note=""), f"\\{name[3:]}{word}", setter)

    def _name(self) -> str:
        self.tex.input.accept("*")
        return text_of(self.tex.input.argument())

    def _count(self) -> int:
        text = self.tex.text(self.tex.input.option())
        return int(text) if text in tuple("123456789") else 0

    def _parameters(self) -> tuple[Parameter, ...]:
        count, default = self._count(), self.tex.input.option()
        first = MANDATORY if default is None else Parameter("o", ("[", "]"), tuple(default))
        return (first, *[MANDATORY] * count)[:count]

    def _command(self, verb: str, token: Token) -> None:
        name, parameters = self._name(), self._parameters()
        robust = "robust" in token.text.lower() or any(each.default is not None for each in parameters)
        self._declare(verb, token, name, Macro(self._body(token), parameters, protected=robust))

    def _command_with_options(self, token: Token) -> None:
        """xargs: `\\newcommandx{\\name}[3][1=a, 3=b]{...}`."""
        name, count, defaults = self._name(), self._count(), keys(self.tex.input.option())
        given = (defaults.get(str(number + 1)) for number in range(count))
        parameters = tuple(MANDATORY if each is None else OPTION._replace(default=tuple(each)) for each in given)
        self.set(token, name, Macro(self._body(token), parameters, protected=True))

    def _document_command(self, verb: str, token: Token) -> None:
        name, specification, body = self._name(), self.tex.input.argument(), self._body(token)
        try:
            self._declare(verb, token, name, Macro(body, parameters_of_xparse(specification), protected=True))
        except Spoilt as error:
            self.set(token, name, Macro((token.spelt(UNREAD),)), doubt=f"`{name}` {error}")

    def _environment(self, token: Token) -> None:
        self.tex.input.accept("*")
        name, parameters = self.tex.name(), self._parameters()
        self._set_environment(token, name, Macro(self._body(token), parameters), self._body(token))

    def _document_environment(self, token: Token) -> None:
        name, specification = self.tex.name(), self.tex.input.argument()
        opening, closing = self._body(token), self._body(token)
        if any(part.text == "#" for part in closing):  # it has the arguments too
            opening = (*self.tex.write(token, "\\def\\@closing{"), *closing, token.spelt("}"), *opening)
            closing = (token.spelt("\\@closing"),)
        self._set_environment(token, name, Macro(opening, parameters_of_xparse(specification, name)), closing)

    def _environ(self, token: Token) -> None:
        name, parameters = self.tex.name(), self._parameters()
        body = [token.spelt("#"), token.spelt(str(len(parameters) + 1))]
        code = (each for part in self._body(token) for each in (body if part.text == "\\BODY" else [part]))
        opening = Macro(tuple(code), (*parameters, Parameter("b", (name,))))
        self._set_environment(token, name, opening, tuple(self.tex.input.option() or ()))

    def _set_environment(self, token: Token, name: str, opening: Macro, closing: tuple[Token, ...]) -> None:
        is_kept = name.rstrip("*") in KEPT_ENVIRONMENTS and not hides(opening)
        if self.tex.origin == "built in" or not (is_kept or self._is_kept("\\" + name, opening)):
            self.set(token, "\\" + name, opening)
            self.set(token, "\\end" + name, Macro(closing))

    def _operator(self, token: Token) -> None:
        name = self._name()
        body = (token.spelt("\\operatorname"), token.spelt("{"), *self._body(token), token.spelt("}"))
        self._declare("new", token, name, Macro(body, protected=True))

    def _delimiter(self, token: Token) -> None:
        name, form = self._name(), token.text.removeprefix("\\DeclarePairedDelimiter")
        count = self._count() if form else 1
        before = self._body(token) if form == "XPP" else ()
        left, right = (self._body(token) or (token.spelt("."),) for _ in range(2))
        after = self._body(token) if form == "XPP" else ()
        inside = self._body(token) if form else tuple(map(token.spelt, "#1"))
        opening, closing = map(token.spelt, ("\\left", "\\right"))
        body = (token.spelt("\\begingroup"), *before, opening, *left, *inside, closing, *right, *after)
        macro = Macro((*body, token.spelt("\\endgroup")), (STAR, OPTION, *[MANDATORY] * count), 2, protected=True)
        self._declare("new", token, name, macro)

    def _extend(self, token: Token, everywhere: bool = False) -> None:
        stream = self.tex.input
        name, more = self._name(), self._body(token)
        if token.text.endswith("cmd"):
            success, _ = stream.argument(), stream.argument()
            self.tex.push(success)
        macro = self.tex.meaning(name) or (None if is_latex(name) or "@" in name else Macro(()))
        if isinstance(macro, Macro):
            body = (*more, *macro.body) if token.text.startswith("\\pre") else (*macro.body, *more)
            self._change(token, name, replace(macro, body=body), everywhere)

    def _patch(self, token: Token) -> None:
        stream = self.tex.input
        stream.option()
        name = self._name()
        old, new, success, failure = (stream.argument() for _ in range(4))
        macro = self.tex.meaning(name)
        if not isinstance(macro, Macro):
            return
        body, wanted = _letters(macro.body), [part.text for part in _letters(tuple(old))]
        self.tex.charge(len(body) * len(wanted))
        texts = [part.text for part in body]
        at = next((at for at in range(len(body)) if texts[at : at + len(wanted)] == wanted), None)
        if at is not None:
            self._change(token, name, replace(macro, body=(*body[:at], *new, *body[at + len(wanted) :])))
        self.tex.push(failure if at is None else success)

    def _change(self, by: Token, name: str, macro: Macro, everywhere: bool = False) -> None:
        self.tex.charge(len(macro.body))
        entry = self.tex.groups.entries.get(name)
        self.set(by, name, macro, everywhere, entry.doubt if entry else "")

    def _unreadable(self, token: Token) -> None:
        """`\\@unreadable\\name`: a macro whose value another program computes."""
        name = self._name()
        why = f"the value of `{name}` can't be known without running TeX"
        self.set(token, name, Macro(tuple(doubted([token.spelt(UNREAD)], why))), doubt=why)


def _same(first: Macro, second: Macro) -> bool:
    return spelling(first.body) == spelling(second.body) and len(first.parameters) == len(second.parameters)


def _letters(tokens: tuple[Token, ...]) -> list[Token]:
    parts = ([token.spelt(letter) for letter in token.text] if token.text.isalpha() else [token] for token in tokens)
    return [token for part in parts for token in part]
