"""Expanding the author's macros, and following `\\input`.

Only what the author defines is expanded: LaTeX's own commands stay as they are, for the later stages to read.
The commands that give a document its structure keep their meaning even if a style file redefines them.
A definition made inside an environment or a group ends with it. Of a conditional that can't be decided
without running TeX, the first branch is read.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stabproof.documents.markdown import markdown_tokens
from stabproof.documents.tex.tokens import MAX_DEPTH, SPACE, Source, Stream, Token, text_of, tokenize
from stabproof.errors import InputError, Place
from stabproof.reading import read_text

MAX_EXPANSION = 200_000  # tokens that one use of a macro may give
_AS_BUILT_IN = -1  # the depth of a token that `\let` copied before its name was redefined
_KEPT = frozenset(
    r"\begin \end \label \item \par \chapter \section \subsection \subsubsection \paragraph \left \right \input \[ \] "
    r"\include \ref \eqref \cite \footnote \tag \\ \proof \endproof \maketitle \caption \sqrt \frac \text".split()
)
_NOT_CONDITIONALS = frozenset((r"\iff", r"\ifthenelse", r"\iftoggle", r"\ifbool", r"\ifstrempty", r"\ifblank"))
_SCOPING = re.compile(r"proof|pf|th(eore)?m|lem|prop|cor|claim|def|assum|align|equation|gather|multline", re.IGNORECASE)
# What well-known packages define, and what a fragment's missing preamble nearly always means.
_USUAL = r"""\def\R{\mathbb{R}}\def\N{\mathbb{N}}\def\Z{\mathbb{Z}}\def\E{\mathbb{E}}\def\eps{\epsilon}
\def\argmin{\operatorname{argmin}}\def\argmax{\operatorname{argmax}}\def\dd{\mathrm{d}}
\DeclarePairedDelimiter\norm\lVert\rVert\DeclarePairedDelimiter\abs\lvert\rvert
\def\ensuremath#1{#1}\def\texorpdfstring#1#2{#1}\def\mathchoice#1#2#3#4{#1}\def\xspace{}\def\protect{}"""


class Macro(NamedTuple):
    body: tuple[Token, ...]
    parameters: tuple[str, ...] = ()  # for each, the token that ends it, or "" if it is a group
    default: tuple[Token, ...] | None = None  # of the first parameter, which is then optional
    prefix: tuple[str, ...] = ()  # the tokens that must follow the name
    starred: bool = False  # takes a star and a size, as a paired delimiter does


class Expander:
    """Reads files one after another; the definitions of each hold for the next."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.theorems: dict[str, str] = {}  # the title of each environment made by `\newtheorem`
        self.warnings: list[tuple[str, Place]] = []
        self._macros: dict[str, Macro] = {}
        self._saved: list[dict[str, Macro | None]] = []
        self._flags: dict[str, bool] = {r"\iffalse": False}
        self._open: list[Path] = []
        self._packages: set[Path] = set()
        self._allowance = 5 * MAX_EXPANSION
        self._inputs = 0
        list(self._expand(Stream(list(tokenize(Source("", _USUAL))))))
        self._usual = dict(self._macros)

    def read(self, path: Path, asked_at: Place | None = None) -> Iterator[Token]:
        source = Source(str(path), read_text(path, asked_at))
        if path.resolve() in self._open:
            raise InputError(f"`{path.name}` includes itself", asked_at)
        if len(self._open) >= MAX_DEPTH:
            raise InputError(f"`\\input` is nested deeper than the limit of {MAX_DEPTH}", asked_at)
        self._inputs += 1
        if self._inputs > 2000:
            raise InputError(f"`{path.name}` is past the limit of 2000 included files", asked_at)
        self._open.append(path.resolve())
        tokens = list(markdown_tokens(source) if path.suffix.lower() in (".md", ".markdown") else tokenize(source))
        self._allowance += 20 * len(tokens)
        yield from self._expand(Stream(tokens))
        self._open.pop()

    def _expand(self, stream: Stream) -> Iterator[Token]:
        used, reached, given = None, -1, 0
        while stream:
            token = stream.take()
            name = token.text
            if name in ("{", "}"):
                self._group(name == "{")
            if name[0] != "\\" or token.depth == _AS_BUILT_IN:
                yield token
            elif name in self._macros:
                if used is None or token.offset > reached:
                    used, reached, given = token, token.offset, 0
                size = self._use(token, self._macros[name], stream)
                given, self._allowance = given + size, self._allowance - size
                if token.depth >= MAX_DEPTH:
                    problem = f"loops, or is nested deeper than the limit of {MAX_DEPTH}"
                    raise InputError(f"the macro `{name}` {problem}", token.place)
                if given > MAX_EXPANSION or self._allowance < 0:
                    problem = f"loops, or expands past the limit of {MAX_EXPANSION:,} tokens"
                    raise InputError(f"the macro `{used.text}` {problem}", used.place)
            elif name in (r"\begin", r"\end"):
                yield from self._environment(token, stream)
            elif name in (r"\input", r"\include", r"\subfile", r"\import", r"\subimport"):
                yield from self._include(token, stream)
            elif name in (r"\usepackage", r"\RequirePackage"):
                self._load_packages(token, stream)
            elif name == r"\endinput":
                return
            elif not (self._define(token, stream) or self._branch(name, stream)):
                yield token

    def _use(self, name: Token, macro: Macro, stream: Stream) -> int:
        if macro.starred and not stream.accept("*"):
            stream.option()
        for expected in macro.prefix:
            stream.accept(expected)
        arguments = []
        for number, closer in enumerate(macro.parameters):
            if number == 0 and macro.default is not None:
                option = stream.option()
                arguments.append([name.spelt(part.text) for part in macro.default] if option is None else option)
            else:
                arguments.append(stream.until(closer) if closer else stream.argument())
        result: list[Token] = []
        body = iter(macro.body)
        for part in body:
            if part.text == "#":
                part = next(body, part)
                if part.text in "123456789"[: len(arguments)]:
                    result += arguments[int(part.text) - 1]
                    if len(result) > MAX_EXPANSION:
                        break
                    continue
            depth = _AS_BUILT_IN if part.depth == _AS_BUILT_IN else name.depth + 1
            result.append(Token(part.text, name.source, name.offset, depth))
        stream.push(result)
        return len(result) + 1

    def _group(self, opening: bool) -> None:
        if opening:
            self._saved.append({})
        elif self._saved:
            for name, earlier in self._saved.pop().items():
                self._macros.pop(name, None)
                if earlier is not None:
                    self._macros[name] = earlier

    def _set(self, name: str, macro: Macro, everywhere: bool = False) -> None:
        if name not in _KEPT and name.startswith("\\") and "@" not in name:
            # Only a redefinition is undone. A new name outlives its group, so that a style file's
            # `\AtBeginDocument{...}` and its like still take effect.
            if self._saved and name in self._macros and not everywhere:
                self._saved[-1].setdefault(name, self._macros[name])
            self._macros[name] = macro

    def _environment(self, token: Token, stream: Stream) -> Iterator[Token]:
        name = text_of(stream.argument())
        if (own := f"{token.text} {name}") in self._macros:
            stream.push([token.spelt(own)])
        else:
            self._group(token.text == r"\begin")
            yield token.spelt(f"{token.text}{{{name}}}")

    def _define(self, token: Token, stream: Stream) -> bool:
        command = token.text[1:]
        if command in ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"):
            stream.accept("*")
            name = text_of(stream.argument())
            macro = _with_parameters(stream)
            if command != "providecommand" or self._macros.get(name) is self._usual.get(name):
                self._set(name, macro)
        elif command in ("newenvironment", "renewenvironment"):
            stream.accept("*")
            name = text_of(stream.argument())
            opening, closing = _with_parameters(stream), Macro(tuple(stream.argument()))
            if not _SCOPING.match(name) or any(part.text == r"\begin" for part in opening.body):
                if name not in ("proof", "align", "equation") and name not in (part.text for part in opening.body):
                    self._set(rf"\begin {name}", opening)
                    self._set(rf"\end {name}", closing)
        elif command in ("def", "gdef", "edef", "xdef"):
            name, pattern = text_of(stream.argument()), stream.until("{")
            prefix, *parameters = " ".join(part.text for part in pattern if part.text != SPACE).split("#")
            closers = tuple("".join(parameter.split()[1:2]) for parameter in parameters)
            body = tuple(stream.until("}"))
            if command[0] not in "ex" or all(part.text != name for part in body):
                self._set(name, Macro(body, closers, None, tuple(prefix.split())), command[0] in "gx")
        elif command == "let":
            name = text_of(stream.argument())
            stream.accept("=")
            if meaning := stream.argument():
                built_in = Macro((meaning[0]._replace(depth=_AS_BUILT_IN),))
                self._set(name, self._macros.get(meaning[0].text, built_in))
        elif command == "DeclareMathOperator":
            stream.accept("*")
            name = text_of(stream.argument())
            self._set(name, Macro((*map(token.spelt, (r"\operatorname", "{")), *stream.argument(), token.spelt("}"))))
        elif command in ("DeclarePairedDelimiter", "DeclarePairedDelimiterX"):
            name = text_of(stream.argument())
            count = _count(stream.option()) if command[-1] == "X" else 1
            left, right = stream.argument(), stream.argument()
            inside = stream.argument() if command[-1] == "X" else map(token.spelt, "#1")
            body = (token.spelt(r"\left"), *left, *inside, token.spelt(r"\right"), *right)
            self._set(name, Macro(body, ("",) * count, starred=True))
        elif command == "newtheorem":
            stream.accept("*")
            name, _ = text_of(stream.argument()), stream.option()
            self.theorems[name] = text_of(stream.argument())
            stream.option()
        elif command == "newif":
            self._flags[text_of(stream.argument())] = False
        elif (flag := re.fullmatch("(.+)(true|false)", command)) and rf"\if{flag[1]}" in self._flags:
            self._flags[rf"\if{flag[1]}"] = flag[2] == "true"
        else:
            return False
        return True

    def _branch(self, name: str, stream: Stream) -> bool:
        if name == r"\else":
            self._skip_branch(stream, (r"\fi",))
        elif self._is_conditional(name):
            if not self._test(name, stream):
                self._skip_branch(stream, (r"\else", r"\fi"))
        else:
            return name == r"\fi"
        return True

    def _is_conditional(self, name: str) -> bool:
        return name.startswith(r"\if") and name not in _NOT_CONDITIONALS and name not in self._macros

    def _test(self, name: str, stream: Stream) -> bool:
        if name == r"\ifdefined":
            return text_of(stream.argument()) in self._macros
        if name == r"\ifx":
            first, second = (self._macros.get(text_of(stream.argument())) for _ in range(2))
            return (first and text_of(first.body)) == (second and text_of(second.body))
        if name == r"\ifnum":
            stream.skip_spaces()
            test = ""
            while stream and len(test) < 40 and re.fullmatch(r"\d|[<=>]|\\[A-Za-z]+(?<!\\fi)", stream.peek()):
                if stream.peek()[0] == "\\" and re.search(r"[<=>].", test):
                    break
                part = stream.take().text
                test += text_of(self._macros[part].body) if part in self._macros else part
            if found := re.fullmatch(r"(\d{1,9})([<=>])(\d{1,9})", test):
                gap = int(found[1]) - int(found[3])
                return found[2] == ("<" if gap < 0 else ">" if gap else "=")
        return self._flags.get(name, True)

    def _skip_branch(self, stream: Stream, ends: tuple[str, ...]) -> None:
        level = 0
        while stream:
            name = stream.take().text
            if level == 0 and name in ends:
                return
            level += self._is_conditional(name) - (name == r"\fi")

    def _include(self, token: Token, stream: Stream) -> Iterator[Token]:
        stream.skip_spaces()
        if stream.peek() == "{":
            parts = stream.argument() + (stream.argument() if token.text.endswith("import") else [])
        else:
            parts = []
            while stream and stream.peek() not in (SPACE, "}") and stream.peek()[0] != "\\":
                parts.append(stream.take())
        name = "".join(text_of(self._macros[p.text].body) if p.text in self._macros else p.text for p in parts)
        path = self._find(name.strip().strip('"'), (".tex", "", ".TEX"))
        if path is None:
            self.warnings.append((f"`{name}` was not found, so it is not checked", token.place))
        else:
            yield from self.read(path, token.place)

    def _load_packages(self, token: Token, stream: Stream) -> None:
        stream.option()
        for name in text_of(stream.argument()).split(","):
            path = self._find(name.strip(), (".sty",))
            if path and path.resolve() not in (*self._packages, *self._open):
                self._packages.add(path.resolve())
                list(self.read(path, token.place))

    def _find(self, name: str, endings: tuple[str, ...]) -> Path | None:
        # TeX looks where it was started: beside the main file or, for a chapter checked alone, some way above it.
        folders = [self.folder, *(path.parent for path in self._open[-1:]), *self.folder.resolve().parents[:3]]
        for path in (folder / (name + ending) for folder in folders for ending in endings):
            try:
                if name and path.is_file():
                    return path
            except OSError:  # a name too long for the file system
                return None
        return None


def _with_parameters(stream: Stream) -> Macro:
    count, default = _count(stream.option()), stream.option()
    return Macro(tuple(stream.argument()), ("",) * count, None if default is None else tuple(default))


def _count(option: list[Token] | None) -> int:
    text = text_of(option or [])
    return int(text) if text in tuple("123456789") else 0
