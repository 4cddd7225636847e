"""The options of classes and packages, which often decide what a style file defines."""

from __future__ import annotations

from stabproof.documents.tex.engine import Engine, doubted
from stabproof.documents.tex.finding import File
from stabproof.documents.tex.meanings import Macro
from stabproof.documents.tex.tokens import Token


class Options:
    def __init__(self, tex: Engine, files: list[File]) -> None:
        self.tex, self._open = tex, files
        self.passed: dict[str, list[str]] = {}  # by package; the class's are under ""
        tex.provide(
            {
                "PassOptionsToPackage PassOptionsToClass": self._pass_options,
                "DeclareOption": self._declare_option,
                "ExecuteOptions": lambda token: self._execute(token, self.tex.names(tex.input.argument())),
                "ProcessOptions ProcessKeyvalOptions": self._process_options,
                "DeclareBoolOption": self._boolean_option,
            }
        )

    def _pass_options(self, _: Token) -> None:
        options = self.tex.names(self.tex.input.argument())
        for package in self.tex.names(self.tex.input.argument()):
            self.passed.setdefault(package, []).extend(options)

    def _declare_option(self, _: Token) -> None:
        name = "*" if self.tex.input.accept("*") else self.tex.name()
        self._open[-1].declared[name] = self.tex.input.argument()

    def _boolean_option(self, token: Token) -> None:
        """Of kvoptions: the flag is named after the file."""
        tex, file = self.tex, self._open[-1]
        default, name = tex.text(tex.input.option()) or "false", tex.name()
        flag = f"{file.path.stem}@{name}"
        tex.run([token.spelt(text) for text in ("\\newif", f"\\if{flag}", f"\\{flag}{default}")])
        for option, state in ((name, "true"), (f"{name}=true", "true"), (f"{name}=false", "false")):
            file.declared[option] = [token.spelt(f"\\{flag}{state}")]

    def _process_options(self, token: Token) -> None:
        file = self._open[-1]
        given = [*self.passed.get("", ()), *file.options]
        in_order = given if self.tex.input.accept("*") else [name for name in file.declared if name in given]
        self._execute(token, [name for name in in_order if name in file.declared])
        self._execute(token, [name for name in file.options if name not in file.declared], "*")

    def _execute(self, token: Token, options: list[str], code: str = "") -> None:
        for option in options:
            self.tex.define(token, "\\CurrentOption", Macro(tuple(self.tex.write(token, option))))
            self.tex.run(doubted(self._open[-1].declared.get(code or option, []), token.note))
