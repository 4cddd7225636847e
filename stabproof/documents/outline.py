"""A document's sentences, displays and directives, in order, each in its scope.

A scope is an environment. A paragraph that opens with "Lemma 3.1." or "Proof." starts one too, as in Markdown.
A display is a part of its sentence, because the words before and after it say what it is and what it assumes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from stabproof.documents.tex.tokens import DIRECTIVE, GREEK, PARAGRAPH, SPACE, Stream, Token, text_of
from stabproof.errors import Place

_DISPLAYS = frozenset(
    "equation align alignat flalign xalignat gather multline eqnarray displaymath dmath IEEEeqnarray empheq".split()
)
_PICTURES = frozenset("tikzpicture picture tikzcd thebibliography tabular tabularx figure table axis".split())
_SECTIONS = frozenset(r"\part \chapter \section \subsection \subsubsection".split())
_OWN_SECTION = re.compile(r"\\(my|sub)*(sec|sect|section|lecture)")  # a fragment's macros may be missing
_SILENT = frozenset(r"\cite \citep \citet \index \caption \includegraphics \vspace \hspace \color".split())
_REFERENCES = frozenset(r"\ref \eqref \cref \Cref \autoref \hyperref".split())
_KINDS = {
    "proof": "proof|pf|solution",
    "statement": "theo|thm|lem|prop|cor|claim|fact|conj|obs|result|restat",
    "definition": "def|dfn|notation",
    "assumption": "assu|asm|ass$|hyp|cond",
    "aside": "rem|rmk|ex|eg|note|prob|quest|algo",
}
_HEADING = re.compile(
    r"(Proof|Theorem|Lemma|Proposition|Corollary|Claim|Fact|Definition|Assumption|Remark|Example)"
    r"( ?of ?\w+| ?sketch)? ?((?:[A-Z]\.?)?\d+(?:\.\d+)*|[A-Z]\b)? ?(\([^()]*\))? ?(?:[.:](?!\d)|\\par)"
)
_ABBREVIATIONS = frozenset("e g i eq eqs cf resp w r t s p a al vs fig thm sec no wrt iid d l o".split())
_TURN = re.compile(
    r"\b(otherwise|conversely|absurd|contradict\w*|in general|cases?|instead|inducti\w+ step|"
    r"(drop|remove|relax) (this|that|the)|"
    r"(now|next|finally) (, )?(we )?(assume|suppose|consider|if)|(assume|suppose|consider) (now|next))\b"
)
_RUNS_ON = re.compile(r"\d|\(|-|Then|Suppose|Assume|If|Moreover|Further|where|and|for|\$|\\\[|\\begin")


@dataclass(eq=False)
class Scope:
    """`kind` is one of `_KINDS`, "document", or "block" for any other environment."""

    kind: str
    name: str = ""
    parent: Scope | None = None
    proves: Scope | None = None
    item: int = 0  # the number of its current `\item` or `\paragraph`, among all in the document
    labels: list[str] = field(default_factory=list)  # of a statement: its own; of a proof: those that its title names

    def outwards(self) -> list[Scope]:
        scopes = [self]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        return scopes


@dataclass(eq=False)
class Maths:
    """A formula in the text or, if it has an `environment`, a display."""

    tokens: list[Token]
    start: Token
    environment: str = ""
    skipped: bool = False
    problem: str = ""


@dataclass(eq=False)
class Sentence:
    parts: list[str | Maths]
    scope: Scope
    section: int
    paragraph: int
    shown: int  # the number of displays before it
    cites: list[str]  # the labels that it refers to
    turns: int  # the number of sentences, up to this one, that turn to another case
    items: frozenset[int]  # the items of lists, and the titled paragraphs, that it stands in

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(part.lower() for part in self.parts if isinstance(part, str))

    def opens_with(self, word: str) -> bool:
        return isinstance(self.parts[0], str) and self.parts[0].lower() == word


@dataclass(eq=False)
class Directive:
    text: str
    place: Place
    scope: Scope


class Outline:
    def __init__(self, tokens: list[Token], theorems: dict[str, str], markdown: bool) -> None:
        self.entries: list[Sentence | Directive] = []
        self._theorems, self._markdown = theorems, markdown
        self._scope = Scope("document")
        self._statements: list[Scope] = []
        self._proofs: list[Scope] = []
        self._parts: list[str | Maths] = []
        self._section = self._paragraph = self._nesting = self._shown = self._turns = self._items = 0
        self._cites: list[str] = []
        self._skip = False
        stream = Stream(tokens)
        self._heading(stream)
        while stream:
            self._read(stream.take(), stream)
        self._end_sentence()
        labelled = {label: statement for statement in self._statements for label in statement.labels}
        for proof in self._proofs:
            if proof.labels:
                proof.proves = next((labelled[label] for label in proof.labels if label in labelled), None)

    def _read(self, token: Token, stream: Stream) -> None:
        text = token.text
        if text[0] == DIRECTIVE:
            self._directive(token)
        elif text == "$" and stream.peek() == "$":
            stream.take()
            self._maths(token, stream, "$$", "equation")
        elif text in ("$", r"\(", r"\["):
            closer = {"$": "$", r"\(": r"\)", r"\[": r"\]"}[text]
            self._maths(token, stream, closer, "equation" if text == r"\[" else "")
        elif text.startswith(r"\begin{"):
            self._begin(token, text[7:-1], stream)
        elif text.startswith(r"\end{"):
            self._end(text[5:-1], stream)
        elif text in _SECTIONS or (stream.peek() == "{" and _OWN_SECTION.fullmatch(text)):
            self._close_heading()
            stream.accept("*")
            stream.option()
            self._section += 1
            self._scope.item = 0
            self._title(stream.argument(), stream)
        elif text == r"\paragraph":
            stream.accept("*")
            self._new_paragraph(stream)
            self._title(stream.argument(), stream)
            self._next_item()
        elif text == PARAGRAPH:
            self._new_paragraph(stream)
        elif text == r"\item":
            self._next_item()
            stream.option()
        elif text in (r"\qed", r"\blacksquare") and self._scope.kind == "proof":
            self._close_heading()
        elif text == r"\label":
            label = text_of(stream.argument())
            for scope in self._scope.outwards():
                if scope.kind == "statement":
                    scope.labels.append(label)
        elif text in _REFERENCES:
            self._cites += references([token, *stream.pending[:-60:-1]])[:1]
            stream.option()
            stream.argument()
        elif text == r"\footnote":
            stream.option()
            self._footnote(stream.argument())
        elif text in _SILENT:
            stream.accept("*")
            stream.option()
            stream.argument()
        elif self._markdown and _is_bare_symbol(text, stream.peek()):
            self._bare_symbol(token, stream)
        elif text.isalpha() or text.isdigit() or text in (",", "-", "(", ")", ":", ";"):
            self._parts.append(text)
        elif text in (".", "?", "!"):
            last = self._parts[-1] if self._parts else ""
            if not (isinstance(last, str) and (last.lower() in _ABBREVIATIONS or stream.peek().isdigit())):
                self._end_sentence()

    def _next_item(self) -> None:
        self._end_sentence()
        self._scope.item = self._items = self._items + 1

    def _bare_symbol(self, token: Token, stream: Stream) -> None:
        """Markdown's authors often leave out the dollars around a lone symbol."""
        tokens = [token]
        while stream.peek() in ("_", "^", "'"):
            tokens.append(mark := stream.take())
            if mark.text != "'":
                tokens += [mark.spelt("{"), *stream.argument(), mark.spelt("}")]
        self._parts.append(Maths(tokens, token))

    def _footnote(self, tokens: list[Token]) -> None:
        """It may constrain a symbol, but is too much of an aside to give a hypothesis: so it is put in doubt."""
        if formulas := [part for part in words_and_formulas(tokens) if isinstance(part, Maths)]:
            self._add_sentence(["whether", *formulas], [])

    def _directive(self, token: Token) -> None:
        text = token.text[1:].strip()
        if text == "skip":
            self._skip = True
        else:
            self.entries.append(Directive(text, token.source.place(token.offset, len(text)), self._scope))

    def _maths(self, start: Token, stream: Stream, closer: str, environment: str) -> None:
        maths = Maths([], start, environment, problem=f"it is never closed by `{closer}`")
        level = 0
        while stream:
            token = stream.take()
            level += (token.text == "{") - (token.text == "}")
            if token.text[0] == DIRECTIVE:
                self._directive(token)
            elif closer == "$$" and token.text == stream.peek() == "$" and level <= 0:
                maths.problem = ""
                stream.take()
                break
            elif token.text == closer and (level <= 0 or closer != "$"):
                maths.problem = ""
                break
            elif token.text == PARAGRAPH and (closer in ("$", r"\)") or (closer == "$$" and not self._markdown)):
                break
            elif token.text in _SECTIONS or token.text in (r"\end{document}", rf"\end{{{self._scope.name}}}"):
                stream.push([token])
                break
            else:
                maths.tokens.append(token)
        if environment:
            maths.skipped, self._skip = self._skip, False
        self._parts.append(maths)
        while stream.peek() == SPACE:
            stream.take()
        # Many authors put no full stop after a display, so a capital letter has to end the sentence.
        if _ends_sentence(maths.tokens) or (environment and stream.peek()[:1].isupper()):
            self._end_sentence()

    def _begin(self, token: Token, name: str, stream: Stream) -> None:
        plain = name.rstrip("*")
        if plain in _DISPLAYS or plain == "math":
            if plain in ("empheq", "IEEEeqnarray", "dmath"):
                stream.option()
            if plain in ("alignat", "xalignat", "IEEEeqnarray", "empheq"):
                stream.argument()
            self._maths(token, stream, rf"\end{{{name}}}", "" if plain == "math" else plain)
        elif plain in _PICTURES:
            while stream and stream.take().text != rf"\end{{{name}}}":
                pass
        elif name == "document":
            # What a preamble leaves behind is no prose.
            self._parts = []
            self.entries = [entry for entry in self.entries if isinstance(entry, Directive) or self._section]
            self._heading(stream)
        else:
            kind = _kind(self._theorems.get(name, name))
            if kind != "block":
                self._close_heading()
            self._open(kind, name, references(stream.option() or []))

    def _open(self, kind: str, name: str, labels: list[str]) -> None:
        self._end_sentence()
        if self._nesting >= 100:
            return
        self._nesting += 1
        self._scope = Scope(kind, name, self._scope)
        if kind == "proof":
            self._scope.labels = labels
            self._proofs.append(self._scope)
            # A statement is proved once, so a second proof in a row must be of something else.
            last = self._statements[-1] if self._statements else None
            if last and not (len(self._proofs) > 1 and self._proofs[-2].proves is last):
                self._scope.proves = last
        elif kind == "statement":
            self._scope.labels = labels if not name else []
            self._statements.append(self._scope)
        self._paragraph += kind != "block"

    def _close(self) -> None:
        self._end_sentence()
        self._paragraph += self._scope.kind != "block"
        self._nesting -= 1
        self._scope = self._scope.parent or self._scope

    def _end(self, name: str, stream: Stream) -> None:
        if name == "document" and not any(token.text == r"\end{document}" for token in stream.pending):
            stream.pending.clear()
        elif name and any(scope.name == name for scope in self._scope.outwards()):
            while self._scope.name != name:
                self._close()
            self._close()

    def _close_heading(self) -> None:
        self._end_sentence()
        if self._scope.parent and not self._scope.name:
            self._close()

    def _title(self, title: list[Token], stream: Stream) -> None:
        self._end_sentence()
        self._paragraph += 1
        if text_of(title).startswith("Proof"):
            self._close_heading()
            self._open("proof", "", references(title))
        stream.skip_spaces()

    def _new_paragraph(self, stream: Stream) -> None:
        while stream.peek() in (SPACE, PARAGRAPH):
            stream.take()
        ahead = stream.peek()
        # Markdown sets a display off by blank lines, in the middle of its sentence.
        if self._parts and (ahead in ("$", r"\[") or ahead[:1].islower()) and self._markdown:
            return
        unfinished = self._parts[-1:] == [":"]
        self._end_sentence()
        self._paragraph += 1
        if not self._heading(stream) and self._scope.kind != "proof" and not (unfinished or _RUNS_ON.match(ahead)):
            self._close_heading()

    def _heading(self, stream: Stream) -> bool:
        """Open the scope of a paragraph such as "Lemma 3.1. Let ..."."""
        text, ends = "", dict[int, int]()
        for count, token in enumerate(reversed(stream.pending[-40:]), 1):
            if token.text == PARAGRAPH or (token.text[0] not in "\\{}" and (text or token.text != SPACE)):
                text += token.text
            ends[len(text)] = ends.get(len(text), count)
        found = _HEADING.match(re.sub(" (?= )", "", text)) and _HEADING.match(text)
        if not found:
            return False
        del stream.pending[-ends.get(found.end(), 1) :]
        self._close_heading()
        self._open(_kind(found[1]), "", [found[3]] if found[3] else [])
        return True

    def _add_sentence(self, parts: list[str | Maths], cites: list[str]) -> None:
        items = frozenset(scope.item for scope in self._scope.outwards() if scope.item)
        self.entries.append(
            Sentence(parts, self._scope, self._section, self._paragraph, self._shown, cites, self._turns, items)
        )

    def _end_sentence(self) -> None:
        if self._parts:
            words = " ".join(part.lower() for part in self._parts if isinstance(part, str))
            self._turns += bool(_TURN.search(re.sub(r"(this|that|which|special) case", "", words)))
            self._add_sentence(self._parts, self._cites)
            self._shown += sum(isinstance(part, Maths) and bool(part.environment) for part in self._parts)
            self._parts, self._cites = [], []


def _kind(name: str) -> str:
    return next((kind for kind, start in _KINDS.items() if re.match(f"(my|n)?({start})", name.lower())), "block")


def words_and_formulas(tokens: Sequence[Token]) -> Iterator[str | Maths]:
    """The parts of a `\\text` or a footnote."""
    formula: Maths | None = None
    for token in tokens:
        if token.text == "$":
            if formula:
                yield formula
            formula = None if formula else Maths([], token)
        elif formula:
            formula.tokens.append(token)
        elif token.text.isalpha() or token.text == ",":
            yield token.text


def references(title: list[Token]) -> list[str]:
    stream, labels = Stream(title), []
    while stream:
        if stream.take().text in _REFERENCES:
            labels.append(text_of(stream.option() or stream.argument()))
    return labels


def _is_bare_symbol(text: str, following: str) -> bool:
    letter = len(text) == 1 and text.isalpha() and following != "." and (text not in "aAIs" or following == "_")
    return letter or (text[0] == "\\" and text[1:] in GREEK)


def _ends_sentence(tokens: list[Token]) -> bool:
    tail = "".join(token.text for token in tokens[-40:])
    return bool(re.search(r"(?<!\\right)(?<!\.)\.(\s|\\[,;!\\]|\\(label|tag|end)\*?\{[^{}]*\}|\\[a-z]+|\})*$", tail))
