"""The files of a document: its class, its packages and its includes, and where its preamble and its body end."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path

from stabproof.documents.sources import Project
from stabproof.documents.tex.arguments import braced
from stabproof.documents.tex.engine import Engine, doubted
from stabproof.documents.tex.environments import Environments
from stabproof.documents.tex.finding import File, Finder
from stabproof.documents.tex.known import is_standard
from stabproof.documents.tex.meanings import Conditional, Entry, Origin, branch
from stabproof.documents.tex.numbering import Numbering
from stabproof.documents.tex.options import Options
from stabproof.documents.tex.tokens import DIRECTIVE, PARAGRAPH, SPACE, Source, Token, text_of, tokenize
from stabproof.errors import InputError

_OUR_REPORT = re.compile(r"^% stabproof report [0-9a-f]{32}\s*\Z", re.MULTILINE)  # see `report/files.py`
_TEXT, _STYLE = (".tex", "", ".TEX"), (".sty", ".cls", ".def", ".clo", ".cfg")
_PICTURES = (".tikz", ".pgf", ".pdf_tex", ".eps_tex", ".pstex_t", ".pdf_t", ".bbl")  # and bibliographies
_STAND_INS = {"colt": "jmlr", "alt20": "jmlr", "l4dc": "jmlr", "svjour": "llncs", "svproc": "llncs"}


@cache
def _bundled() -> dict[str, list[Token]]:
    folder = files("stabproof.documents.tex") / "packages"
    texts = {each.name.removesuffix(".def"): each.read_text("utf-8") for each in folder.iterdir()}
    return {name: list(tokenize(Source("", text))) for name, text in texts.items()}


class Files:
    def __init__(self, tex: Engine, project: Project, numbering: Numbering, environments: Environments) -> None:
        self.tex, self._project, self._numbering = tex, project, numbering
        self.finder = Finder(tex, project)
        self._open = self.finder.open
        self.printed: dict[Path, Path] = {}  # by identity
        self.title: list[Token] = []
        self._passed = Options(tex, self._open).passed
        self._hooks: list[list[Token]] = []
        self._only: list[str] | None = None
        self._preamble: int | None = None  # where it starts, in what is printed
        self._begun = self._for_macros = False
        environments.special["document"] = self._begin_document, self._end_document
        tex.groups.entries["\\if@file"] = Entry(Conditional(self._exists))
        tex.provide(
            {
                "input @input @@input includestandalone": self._input,
                "include": self._include,
                "subfile subfileinclude": self._subfile,
                "import inputfrom includefrom": partial(self._import, False),
                "subimport subinputfrom subincludefrom": partial(self._import, True),
                "includeonly": self._include_only,
                "endinput": self._end_input,
                "documentclass documentstyle": self._document_class,
                "usepackage RequirePackage RequirePackageWithOptions": partial(self._packages, ".sty"),
                "LoadClass LoadClassWithOptions": partial(self._packages, ".cls"),
                "AtBeginDocument AtEndPreamble AfterEndPreamble AfterPreamble": self._hook,
                "AtEndDocument": self._at_end,
                "AtEndOfPackage AtEndOfClass": lambda _: self._open[-1].at_end.append(tex.input.argument()),
                "title icmltitle aistatstitle": self._title,
            }
        )

    def read_bundled(self, name: str, origin: Origin) -> None:
        with self._quietly(origin):
            self.tex.read(_bundled()[name])

    def read_macros(self, path: Path) -> None:
        """Take the definitions of a file that the user named. Of a whole document, those of its preamble."""
        self._read_preamble(path, Source(str(path), self._project.read_given(path)), "given")

    def read_root(self, path: Path, tokens: Sequence[Token]) -> None:
        self.tex.origin = "author"
        self._run(File(path), tokens)
        self.printed = {self._project.identity(path): path} | self.printed

    def _read_preamble(self, path: Path, source: Source, origin: Origin) -> None:
        earlier, self._for_macros = self._for_macros, True
        with self._quietly(origin):
            self._run(File(path), list(tokenize(source)))
        self._for_macros, self._preamble, self.tex.finished = earlier, None, False

    @contextmanager
    def _quietly(self, origin: Origin | None = None) -> Iterator[None]:
        """Only definitions come of what is read here."""
        tex, printer = self.tex, self.tex.printer
        earlier = printer.tokens, printer.in_preamble, tex.origin, len(tex.groups.open)
        printer.tokens, printer.in_preamble, tex.origin = [], True, origin or tex.origin
        try:
            yield
        finally:
            printer.tokens, printer.in_preamble, tex.origin, level = earlier
            tex.groups.unwind(level, restoring=False)

    def _run(self, file: File, tokens: Sequence[Token]) -> None:
        self.finder.read.setdefault(self._project.identity(file.path), file.path)
        self._open.append(file)
        try:
            self.tex.read(tokens)
            while file.at_end:
                self.tex.run(file.at_end.pop(0))
        finally:
            self._open.pop()

    def _source(self, token: Token, path: Path) -> Source | None:
        try:
            return self.finder.source(path)
        except InputError as error:
            self._not_read(token, error.message if path.name in error.message else f"`{path.name}`: {error.message}")
            return None

    def _not_read(self, token: Token, message: str) -> None:
        if self._open[-1].path.suffix.lower() not in _STYLE:
            self.tex.report(token, message, "include")
        if not self.tex.printer.in_preamble:
            self._numbering.lose_count()

    def _file_name(self) -> str:
        tex = self.tex
        tex.input.option()
        if tex.input.ahead() == "{":
            return tex.name().strip('"')
        tex.input.skip_spaces()
        parts, quoted = [], False
        while (part := tex.next()) and (quoted or part.text != SPACE):
            if part.text[0] in "\\}%":
                tex.input.push([part])
                break
            quoted ^= part.text == '"'
            parts.append(part.text)
        return "".join(parts).replace('"', "")

    def _input(self, token: Token, name: str | None = None) -> None:
        tex, name = self.tex, self._file_name() if name is None else name
        path = self.finder.find(name, _TEXT)
        if path is None:
            wanted = self._project.document.parent / name.replace("\0", "")[:1000]
            if name.lower().endswith(_PICTURES):
                return
            if not self._project.holds(wanted):
                self._not_read(token, self._project.refusal(Path(name), None).message)
            elif not _is_part_of_tex(name):
                self._not_read(token, f"`{name}` was not found, so it is not checked")
        elif source := self._source(token, path):
            tokens, withheld = doubted(list(tokenize(source)), token.note), tex.printer.withheld
            if path.suffix.lower() in _STYLE or _OUR_REPORT.search(source.text[-200:]):
                with self._quietly():
                    self._run(File(path), tokens)
                if path.suffix.lower() not in _STYLE:
                    self._numbering.lose_count()
                return
            in_body = not tex.printer.in_preamble
            self._run(File(path), tokens)
            if source.foreign and in_body and tex.printer.withheld > withheld:
                self._not_read(token, self._project.refusal(Path(name), None).message)
            elif not (source.foreign or self._for_macros):
                self.printed.setdefault(self._project.identity(path), path)

    def _include(self, token: Token) -> None:
        name = self._file_name()
        if self._only is not None and name.removesuffix(".tex") not in self._only:
            self._not_read(token, f"`{name}` is left out by `\\includeonly`, so it is not checked")
            return
        self.tex.printer.put(token.spelt(PARAGRAPH))
        self._input(token, name)
        self.tex.printer.put(token.spelt(PARAGRAPH))

    def _include_only(self, token: Token) -> None:
        names = [name.removesuffix(".tex") for name in self.tex.names(self.tex.input.argument())]
        self._only = None if token.note else names

    def _import(self, relative: bool, token: Token) -> None:
        self.tex.input.accept("*")
        folder, name = self.tex.name(), self.tex.name()
        base = self.finder.imports[-1] if relative and self.finder.imports else self._project.document.parent
        self._input_from(token, base / folder, name)

    def _subfile(self, token: Token) -> None:
        name = self._file_name()
        path = self.finder.find(name, _TEXT)
        level = len(self.tex.groups.open)
        self.tex.groups.begin("\\begingroup")
        if path:
            self._input_from(token, path.parent, path.name)
        else:
            self._input(token, name)
        self.tex.groups.unwind(level)

    def _input_from(self, token: Token, folder: Path, name: str) -> None:
        self.finder.imports.append(folder)
        try:
            self._input(token, name)
        finally:
            self.finder.imports.pop()

    def _exists(self, _: Token) -> int | None:
        """A package that is not beside the paper may still be installed."""
        name = self.tex.name()
        if self.finder.find(name, _TEXT):
            return 0
        if name.endswith(_STYLE):
            return branch(True if is_standard(name[:-4]) else None)
        return branch(False if Path(name).suffix in ("", ".tex") else None)

    def _end_input(self, token: Token) -> None:
        """TeX still reads the rest of the line."""
        if token.note:
            self._doubt_the_rest(token)
            return
        if self._open[-1].is_ending:
            return
        self._open[-1].is_ending = True
        end = token.source.text.find("\n", token.end)
        rest = self.tex.input.pending
        rest[:] = [part for part in rest if part.source is not token.source or end < 0 or part.offset < end]

    def _doubt_the_rest(self, token: Token) -> None:
        rest = self.tex.input.pending
        if rest and not rest[0].note:
            rest[:] = doubted(rest, token.note)

    def _document_class(self, token: Token) -> None:
        tex = self.tex
        options, name = self.tex.names(tex.input.option()), tex.name()
        is_part = name in ("standalone", "subfiles") or any(part.text in ("$", "\\[") for part in tex.printer.tokens)
        if len(self._open) > 1 and not self._for_macros and (self._begun or is_part):
            self._open[-1].is_whole = True
            while tex.input and not text_of(tex.input.pending[:-7:-1]).replace(SPACE, "").startswith(
                "\\begin{document}"
            ):
                tex.input.take()
            return
        if self._preamble is not None:
            return
        if name == "subfiles" and options:
            if (path := self.finder.find(options[0], _TEXT)) and (source := self._source(token, path)):
                self.finder.imports.append(path.parent)
                self._read_preamble(path, source, "author")
                self.finder.imports.pop()
            self._numbering.lose_count()
        elif not self._for_macros:
            tex.run(tex.write(token, "\\@startcounting"))
        self._preamble, tex.printer.in_preamble, tex.installed.has_class = len(tex.printer.tokens), True, True
        self._passed[""] = options
        tex.installed.loaded |= {":" + option for option in options}
        for option in options:
            if option in ("twocolumn", "twoside", "onecolumn"):
                tex.run(tex.write(token, "\\@twocolumnfalse" if option == "onecolumn" else f"\\@{option}true"))
        self._load(token, name, ".cls", options)
        if token.text == "\\documentstyle":
            for option in options:
                self._load(token, option, ".sty", [])

    def _packages(self, ending: str, token: Token) -> None:
        options = self.tex.names(self.tex.input.option())
        names = self.tex.names(self.tex.input.argument())
        if self.tex.input.peek() == "[":
            self.tex.input.option()
        for name in names:
            self._load(token, name, ending, self._open[-1].options if "WithOptions" in token.text else options)

    def _load(self, token: Token, name: str, ending: str, options: list[str]) -> None:
        tex, package = self.tex, name.rpartition("/")[2]
        if name + ending in tex.installed.loaded:
            return
        options = [*self._passed.get(package, ()), *options]
        path = None if is_standard(package) else self.finder.find(name, (ending,))
        tex.installed.loaded |= {name + ending, *(f"{package}:{option}" for option in options)}
        tex.installed.load(package, path is not None)
        stand_in = next((like for start, like in _STAND_INS.items() if package.startswith(start)), package)
        if path is None and stand_in in _bundled() and stand_in not in ("latex", "usual"):
            self.read_bundled(stand_in, "package" if ending == ".sty" else "built in")
        elif path and (source := self._source(token, path)):
            with self._quietly():
                self._run(File(path, options), doubted(list(tokenize(source)), token.note))
        if ending == ".cls" and tex.installed.has("book") and not tex.value("=\\c@@chapters"):
            tex.run(tex.write(token, "\\@withchapters"))

    def _hook(self, token: Token) -> None:
        code = list(doubted(self.tex.input.argument(), token.note))
        if self._begun or self._for_macros or not self.tex.installed.has_class:
            self.tex.typeset(code)
        else:
            self._hooks.append(code)

    def _at_end(self, token: Token) -> None:
        code = list(doubted(self.tex.input.argument(), token.note))
        if self._open[-1].path.suffix.lower() not in _STYLE and not self._for_macros:
            self._open[0].at_end.append(code)

    def _title(self, token: Token) -> None:
        self.tex.input.option()
        title = self.tex.input.argument()
        if title and not title[0].source.foreign:
            printer = self.tex.printer
            earlier, printer.in_preamble = printer.in_preamble, False
            self.title = self.tex.typeset(braced(title, token))[1:-1]
            printer.in_preamble = earlier

    def _begin_document(self, _: Token) -> None:
        tex = self.tex
        tex.finished = self._for_macros
        if self._begun or self._for_macros or self._open[-1].is_whole:
            return
        self._begun = True
        tex.groups.unwind(1, restoring=False)
        with self._quietly():
            for code in self._hooks:
                tex.run(code)
        if self._preamble is not None:
            tokens = tex.printer.tokens
            tokens[self._preamble :] = [part for part in tokens[self._preamble :] if part.text[0] == DIRECTIVE]
        tex.printer.in_preamble = False

    def _end_document(self, token: Token) -> None:
        if self._open[-1].is_whole or token.source.foreign or (len(self._open) > 1 and not self._begun):
            self.tex.input.pending.clear()
        elif token.note:
            self._doubt_the_rest(token)
        else:
            while self._open[0].at_end:
                self.tex.run(self._open[0].at_end.pop(0))
            self.tex.finished = True


def _is_part_of_tex(name: str) -> bool:
    return name.removesuffix(".tex") in (
        "glyphtounicode",
        "epsf",
        "psfig",
        "xy",
        "xypic",
        "amssym",
        "amssym.def",
        "pstricks",
    )
