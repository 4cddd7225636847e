"""Read a `.proof` file: its imports, definitions and blocks, each of which sees only what is above it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from stabproof.errors import InputError, Place
from stabproof.syntax.abbreviations import read_definition
from stabproof.syntax.blocks import Block, Define, Look, ProofFile
from stabproof.syntax.elaboration import Elaborator
from stabproof.syntax.grammar import BINDING_WORDS
from stabproof.syntax.outline import BLOCKS, ENTRIES, Statement, outline
from stabproof.syntax.references import Library
from stabproof.syntax.scope import ALIASES, CONSTANTS, OPERATIONS, VOCABULARY
from stabproof.syntax.source import Source
from stabproof.syntax.statements import BlockReader
from stabproof.syntax.tokens import TOO_DEEP
from stabproof.terms.sorts import SortError
from stabproof.terms.tree import Definition, Term

_BUILT_IN = frozenset((*ALIASES, *CONSTANTS, *OPERATIONS, *VOCABULARY, *BINDING_WORDS))


def _no_files(name: str, place: Place) -> ProofFile:
    raise InputError(f"there is no file `{name}.proof` to import", place)


def parse_file(
    text: str,
    file: str,
    load: Callable[[str, Place], ProofFile] = _no_files,
    axiom: Callable[[str], Term | None] = lambda name: None,
) -> ProofFile:
    """`load` gives the file that an `import` names, and `axiom` the formula of a built-in axiom."""
    return _FileReader(Source(text, Place(file)), load, axiom).read()


class _FileReader:
    """A file sees what its imports see. Its own names, and those of its direct imports, hide the rest."""

    def __init__(self, source: Source, load: Callable[[str, Place], ProofFile], axiom: Callable[[str], Term | None]):
        self.source, self.load = source, load
        self.names: dict[str, Define | Block] = {}
        self.near: set[str] = set()
        self.definitions: dict[str, Definition] = {}
        self.pending: dict[str, int] = {}
        self.reader = BlockReader(Library(Elaborator(source), self.names, self.pending, axiom))

    def read(self) -> ProofFile:
        comment, statements = outline(self.source)
        groups: list[list[Statement]] = []
        for statement in statements:
            if statement.keyword in ENTRIES:
                groups.append([statement])
            elif groups and groups[-1][0].keyword in BLOCKS:
                groups[-1].append(statement)
            else:
                grammar = replace(statement, keyword="").grammar(self.source)
                raise grammar.unexpected("`import`, `define`, `lemma`, `theorem`, `erratum`, `axiom` or `instance`")
        for head, *_ in groups:
            if head.keyword in BLOCKS and head.tokens[1:]:
                self.pending.setdefault(head.tokens[1].text, head.tokens[1].start)
        imports, entries, looks = [], [], []
        for head, *body in groups:
            if head.keyword == "import":
                imports += self._imports(head)
                continue
            if head.keyword == "symbol":
                looks.append(Look(head.tokens[1].text, head.tokens[2].text, self.reader.place(head)))
                continue
            try:
                entries.append(self._entry(head, body))
            except SortError as error:
                raise self.reader.error(str(error), head) from None
            except RecursionError:
                raise self.reader.error(f"with its abbreviations written out, {TOO_DEEP}", head) from None
        return ProofFile(self.source.origin.file, comment, tuple(imports), tuple(entries), self.names, tuple(looks))

    def _imports(self, statement: Statement) -> list[ProofFile]:
        tokens = statement.tokens[1:]
        if not tokens:
            raise statement.grammar(self.source).unexpected("the name of a file")
        typed = self.source.text[tokens[0].start : tokens[-1].end]
        place = self.source.place(tokens[0].start, tokens[-1].end)
        names = [tokens[0].text] if tokens[0].kind == "string" else [name.strip() for name in typed.split(",")]
        files = [self.load(name.removesuffix(".proof"), place) for name in names]
        for imported in files:
            for entry in imported.entries:
                if entry.name in self.near and self.names[entry.name].place != entry.place:
                    other = self.names[entry.name].place
                    raise InputError(f"duplicate name: `{entry.name}` is at {entry.place} and at {other}", place)
                self._add(entry)
            for name, entry in imported.names.items():
                if name not in self.names:
                    self._add(entry, near=False)
        return files

    def _add(self, entry: Define | Block, near: bool = True) -> None:
        self.names[entry.name] = entry
        self.definitions.pop(entry.name, None)
        if isinstance(entry, Define):
            self.definitions[entry.name] = entry.definition
        if near:
            self.near.add(entry.name)

    def _entry(self, head: Statement, body: Sequence[Statement]) -> Define | Block:
        grammar = head.grammar(self.source)
        name = grammar.next
        if name.text in self.near:
            raise grammar.error(f"duplicate name: `{name.text}` is at {self.names[name.text].place} already", name)
        if "." in name.text and name.kind == "name":
            raise grammar.error("a name can't hold a `.`", name)
        if head.keyword == "define" and name.text in _BUILT_IN:
            raise grammar.error(f"`{name.text}` is built in, and a definition can't shadow it", name)
        self.names.pop(name.text, None)
        if head.keyword == "define":
            definition, title = read_definition(grammar, self.definitions)
            entry: Define | Block = Define(name.text, definition, title, head.comment, self.reader.place(head))
        else:
            entry = self.reader.block(head, body, self.definitions)
        self._add(entry)
        return entry
