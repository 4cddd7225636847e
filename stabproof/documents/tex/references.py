"""`\\ref` and its kin. A label may come after its use, so what they print is filled in at the end."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from stabproof.documents.tex.engine import Engine
from stabproof.documents.tex.numbering import Numbering
from stabproof.documents.tex.tokens import Label, Token

REFERENCES = ("\\ref", "\\eqref", "\\cref", "\\Cref", "\\autoref")
_SHORT = {"equation": ("eq.", "eqs."), "figure": ("fig.", "figs.")}


class References:
    def __init__(self, tex: Engine, numbering: Numbering) -> None:
        self.tex, self._numbering = tex, numbering
        self._names: dict[tuple[str, str], tuple[str, str]] = {}  # by command and kind: the singular and the plural
        tex.provide({name[1:]: partial(self._refer, name) for name in REFERENCES})
        tex.provide({"crefname Crefname": self._name})

    def _refer(self, name: str, token: Token) -> None:
        self.tex.input.accept("*")
        key = self.tex.name()
        self.tex.printer.put(token._replace(text=name))
        self._numbering.put_key(token, key)

    def _name(self, token: Token) -> None:
        kind = self.tex.name()
        one, many = (self._numbering.printed(self.tex.input.argument()) for _ in range(2))
        self._names[token.text[:5], kind] = one, many
        if token.text == "\\crefname":
            self._names.setdefault(("\\Cref", kind), (one[:1].upper() + one[1:], many[:1].upper() + many[1:]))
        else:
            self._names.setdefault(
                ("\\cref", kind), (one, many) if self._option("capital") else (one.lower(), many.lower())
            )

    def _option(self, start: str) -> bool:
        return any(name.startswith("cleveref:" + start) for name in self.tex.installed.loaded)

    def resolve(self, tokens: list[Token], theorems: Mapping[str, str]) -> None:
        for at, token in enumerate(tokens):
            if token.text in REFERENCES and at + 2 < len(tokens):
                key = tokens[at + 2].text
                keys = [each.strip() for each in key.split(",")] if token.text[1:] in ("cref", "Cref") else [key]
                labels = [self._numbering.labels.get(each) for each in keys]
                if all(label and label.number for label in labels):
                    tokens[at] = token._replace(note=self._text(token.text, list(filter(None, labels)), theorems))

    def _text(self, command: str, labels: list[Label], theorems: Mapping[str, str]) -> str:
        if command in ("\\ref", "\\eqref"):
            return labels[0].number if command == "\\ref" else f"({labels[0].number})"
        kinds: dict[str, list[str]] = {}
        for label in labels:
            bracketed = label.kind == "equation" and command != "\\autoref"
            kinds.setdefault(label.kind, []).append(f"({label.number})" if bracketed else label.number)
        named = (
            f"{self._names_of(command, kind, theorems)[len(numbers) > 1]} {_joined(numbers)}"
            for kind, numbers in kinds.items()
        )
        return _joined(list(named))

    def _names_of(self, command: str, kind: str, theorems: Mapping[str, str]) -> tuple[str, str]:
        if (command, kind) in self._names:
            return self._names[command, kind]
        one = theorems.get(kind, kind).lower()
        names = one, one[:-1] + "ies" if one.endswith("y") else one + "s"
        if command == "\\cref" and not self._option("noabbrev"):
            names = _SHORT.get(kind, names)
        small = not self._option("capital") if command == "\\cref" else command == "\\autoref" and kind == "section"
        return names if small else (names[0].capitalize(), names[1].capitalize())


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
