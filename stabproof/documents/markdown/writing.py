"""Markdown's blocks and spans as the TeX that would print the same, each token at its place in the source.

Code, comments and struck text are dropped. In prose, the characters that only TeX treats specially lose their meaning.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token as Part

from stabproof.documents.markdown.syntax import parser
from stabproof.documents.tex.definitions import DISPLAYS
from stabproof.documents.tex.tokens import (
    DIRECTIVE,
    DIRECTIVE_START,
    GREEK,
    PARAGRAPH,
    SPACE,
    UNREAD,
    Source,
    Token,
    tokenize,
)
from stabproof.errors import InputError

_HEADINGS = {"h1": "\\section", "h2": "\\section", "h3": "\\subsection"}
_LISTS = {"bullet_list": "itemize", "ordered_list": "enumerate"}
_FONTS = {"strong": "\\textbf", "em": "\\emph"}
_KINDS = "proof lemma theorem proposition corollary claim definition assumption remark example algorithm conjecture"
_SHORT = {"lem": "lemma", "thm": "theorem", "prp": "proposition", "cor": "corollary", "def": "definition"}
_STATEMENT = re.compile(rf"[\s*_]*({_KINDS.title().replace(' ', '|')})\b")
_NUMBERED_TITLE = re.compile(r"(?:\d+(?:\.\d+)*|[A-Z]) [A-Z][^\n.$:,]{1,100}")  # as in text taken from a PDF
_DIRECTIVE = re.compile(r"\s*\{?\s*(?P<sign>[.#]?)(?P<name>[\w:-]+)[^{}]*?(?:\}|$)\s*(?P<title>.*)")
_PROSE = frozenset(
    "note tip hint important warning caution attention danger error seealso admonition dropdown margin sidebar "
    "exercise solution toggle card topic epigraph".split()
)
_OPTION = re.compile(r"\s*:([\w-]+):\s*(.*)")
_TAG = re.compile(r"<(/?)(del|s|strike|code|pre|script|style|textarea|kbd|samp)(?=[\s>])", re.IGNORECASE)
_HTML = re.compile(
    r"<!--.*?(?:-->|\Z)|</?[A-Za-z][A-Za-z0-9-]*(?:\s+[\w:-]+(?:=(?:\"[^\"<]*\"|'[^'<]*'|\w+))?)*\s*/?>", re.DOTALL
)
_DEEPEST = 20  # directives inside directives


class _Text(NamedTuple):
    """Lines cut out of the source: where each starts in `text`, and where in the source."""

    text: str
    starts: list[int]
    offsets: list[int]

    def offset(self, at: int) -> int:
        line = bisect_right(self.starts, at) - 1
        return self.offsets[line] + at - self.starts[line]

    def lines(self, content: str, first: int) -> _Text:
        """A block's content, which is the lines from `first` on without their indents and marks."""
        starts, offsets, at = [], [], 0
        for number, line in enumerate(content.split("\n"), first):
            start = self.starts[min(number, len(self.starts) - 1)]
            end = self.starts[number + 1] - 1 if number + 1 < len(self.starts) else len(self.text)
            found = self.text.rfind(line.strip(), start, end)
            starts.append(at)
            offsets.append(max(self.offset(max(found, start)) - (len(line) - len(line.lstrip())), 0))
            at += len(line) + 1
        return _Text(content, starts, offsets)


def markdown_tokens(source: Source) -> Iterator[Token]:
    starts = [0, *(match.end() for match in re.finditer("\n", source.text))]
    return _Writer(source).blocks(_Text(source.text, starts, starts), 0)


class _Writer:
    def __init__(self, source: Source) -> None:
        self._source, self._parser = source, parser()
        self._hidden: list[str] = []  # the open tags whose text is not shown

    def _tokens(self, offset: int, *texts: str) -> Iterator[Token]:
        if not self._hidden:
            yield from (Token(text, self._source, offset) for text in texts)

    def _command(self, offset: int, name: str, argument: str) -> Iterator[Token]:
        return self._tokens(offset, name, "{", argument, "}")

    def blocks(self, text: _Text, depth: int) -> Iterator[Token]:
        parts = self._parser.parse(text.text)
        done = offset = 0
        for at, part in enumerate(parts):
            first, last = part.map or (done, done)
            if part.map:
                offset = text.offsets[min(first, len(text.offsets) - 1)]
            kind, _, edge = part.type.rpartition("_")
            if part.content and first > done:  # an empty line, or the edge of a block, lies between
                yield from self._tokens(offset, PARAGRAPH)
            if kind in _LISTS:
                yield from self._command(offset, "\\begin" if edge == "open" else "\\end", _LISTS[kind])
            elif part.type == "list_item_open":
                yield from self._tokens(offset, "\\item", "\\relax", SPACE)
            elif part.type == "hr":
                yield from self._tokens(offset, "\\section", "*", "{", "}")
            elif part.type == "inline":
                yield from self._paragraph(part, parts[at - 1] if at else part, text.lines(part.content, first))
            elif part.type == "html_block":
                yield from self._html(text.lines(part.content, first))
            elif part.type in ("fence", "colon_fence"):
                yield from self._fence(part, text.lines(part.content, first + 1), offset, depth)
            elif part.type == "front_matter" and (
                title := re.search(r"^title: *[\"']?(.*?)[\"']?$", part.content, re.M)
            ):
                yield from self._tokens(offset, "\\title", "{")
                yield from self._spans(text.lines(title[1], part.content.count("\n", 0, title.start()) + 1))
                yield from self._tokens(offset, "}")
            if part.content:
                done = last

    def _paragraph(self, part: Part, opening: Part, text: _Text) -> Iterator[Token]:
        offset, hidden = text.offsets[0], len(self._hidden)
        is_heading = opening.type == "heading_open" or bool(opening.level == 0 and _NUMBERED_TITLE.fullmatch(text.text))
        if not is_heading:
            yield from self._tokens(offset, SPACE)
            yield from self._spans(text, part.children)
        elif _STATEMENT.match(text.text):
            yield from self._tokens(offset, PARAGRAPH, "\\textbf", "{")
            yield from self._spans(text, part.children)
            yield from self._tokens(offset, "}", PARAGRAPH)
        else:
            yield from self._tokens(offset, _HEADINGS.get(opening.tag, "\\subsubsection"), "*", "{")
            yield from self._spans(text, part.children)
            yield from self._tokens(offset, "}", PARAGRAPH)
        del self._hidden[hidden:]  # a tag that was left open ends with its paragraph

    def _spans(self, text: _Text, parts: list[Part] | None = None) -> Iterator[Token]:
        at = 0
        for part in self._parser.parseInline(text.text)[0].children or () if parts is None else parts:
            kind, _, edge = part.type.rpartition("_")
            if part.type == "maths":
                yield from self._maths(part, text)
                at = part.meta["span"][1]
                continue
            typed = part.markup if part.type == "text_special" else part.content
            start = max(text.text.find(typed, at, at + len(typed) + 2000), at)
            at, offset = min(start + len(typed), len(text.text)), text.offset(start)
            if part.type == "text" and not self._hidden:
                yield from self._prose(text, start, at)
            elif part.type == "html_inline":
                yield from self._tag(part.content, text, start)
            elif kind == "s":
                self._hide("~~", edge == "close")
            elif kind in _FONTS:
                yield from self._tokens(offset, *((_FONTS[kind], "{") if edge == "open" else "}"))
            elif part.type in ("softbreak", "hardbreak", "text_special", "code_inline"):
                yield from self._tokens(offset, SPACE)

    def _typed(self, text: _Text, start: int, end: int) -> Iterator[Token]:
        """A stretch as TeX reads it."""
        if not self._hidden:
            for token in tokenize(Source("", text.text), start, end):
                spelt = SPACE if token.text == PARAGRAPH else token.text
                yield Token(spelt, self._source, text.offset(token.offset))

    def _prose(self, text: _Text, start: int, end: int) -> Iterator[Token]:
        plain = re.sub(r"[%${}#&~*]", " ", text.text[start:end])
        for token in tokenize(Source("", plain)):
            typed = plain[token.offset] == "\\"
            if not typed or token.text[1:] in GREEK or token.text in ("\\qed", "\\blacksquare"):
                yield Token(token.text, self._source, text.offset(start + token.offset))

    def _maths(self, part: Part, text: _Text) -> Iterator[Token]:
        kind, (start, end), content = part.meta["kind"], part.meta["span"], part.meta["content"]
        first, last = content
        opening, closing = text.offset(start), text.offset(end - 1)
        if kind == "inline":
            yield from self._tokens(opening, "$")
            yield from self._balanced(list(self._typed(text, *content)) or list(self._tokens(opening, SPACE)))
            yield from self._tokens(closing, "$")
        elif kind == "display":
            yield from self._display(text, first, last, opening, part.meta["label"])
        elif kind == "environment" and not re.match(
            r"\\begin\{(aligned|gathered|split|cases|array)\}", text.text[start:end]
        ):
            yield from self._typed(text, *content)
        elif kind == "environment":
            yield from self._display(text, first, last, opening, "")
        elif kind == "word":
            yield from () if self._hidden else self._prose(text, start, end)
        elif kind == "raw":
            yield from self._balanced(list(self._typed(text, *content)))
        else:
            key = text.text[slice(*content)].rpartition("<")[2].rstrip(">")
            yield from self._command(opening, "\\eqref" if kind == "eq" else "\\Cref", key or "?")

    def _balanced(self, tokens: list[Token]) -> Iterator[Token]:
        """A renderer sets each formula apart, so a brace that is missing in one doesn't reach the next."""
        level, stray = 0, False
        for token in tokens:
            level += (token.text == "{") - (token.text == "}")
            if level >= 0:
                yield token
            level, stray = max(level, 0), stray or level < 0
        if level or stray:
            yield from (tokens[-1].spelt("}") for _ in range(level))
            yield tokens[-1]._replace(text=UNREAD, note="a brace has no partner")

    def _display(self, text: _Text, start: int, end: int, offset: int, label: str) -> Iterator[Token]:
        tokens = list(self._balanced(list(self._typed(text, start, end))))
        whole = re.match(r"\s*\\begin\{([A-Za-z]+)\*?\}", text.text[start:end])
        has_own = bool(whole and whole[1] in DISPLAYS)  # MathJax takes `align` inside `$$`
        labelled = list(self._command(offset, "\\label", label)) if label else []
        if has_own:
            after = next((at + 1 for at, token in enumerate(tokens) if token.text == "}"), 0)
            yield from (*tokens[:after], *labelled * (whole is not None and whole[1] != "alignat"), *tokens[after:])
        else:
            yield from (*self._tokens(offset, "\\["), *labelled, *tokens, *self._tokens(text.offset(end), "\\]"))

    def _hide(self, name: str, closing: bool) -> None:
        if not closing:
            self._hidden.append(name)
        elif name in self._hidden[-20:]:
            while self._hidden.pop() != name:
                pass

    def _tag(self, tag: str, text: _Text, start: int) -> Iterator[Token]:
        if found := _TAG.match(tag):
            self._hide(found[2].lower(), bool(found[1]))
        elif tag.startswith("<!--") and (found := DIRECTIVE_START.match(tag, 4)):
            said = tag[found.end() :].removesuffix("-->").replace("\n", " ")
            yield from self._tokens(text.offset(start + found.end()), DIRECTIVE + said)
        else:
            yield from self._tokens(text.offset(start), SPACE)

    def _html(self, text: _Text) -> Iterator[Token]:
        """Between the tags of a block, renderers still set formulas."""
        done = 0
        for tag in (*_HTML.finditer(text.text), None):
            between = text.text[done : tag.start() if tag else None]
            if between.strip() and not self._hidden:
                starts = [0, *(found.end() for found in re.finditer("\n", between))]
                yield from self._spans(_Text(between, starts, [text.offset(done + start) for start in starts]))
            if tag:
                yield from self._tag(tag[0], text, tag.start())
                done = tag.end()

    def _fence(self, part: Part, text: _Text, offset: int, depth: int) -> Iterator[Token]:
        """Code, a formula, or a directive of MyST's or Pandoc's."""
        found = _DIRECTIVE.match(part.info[:300])
        name = found["name"].lower().removeprefix("prf:") if found else ""
        is_directive = part.type == "colon_fence" or part.info.lstrip().startswith("{")
        label = found["name"] if found and found["sign"] == "#" else ""
        name = _SHORT.get(name.partition("-")[0], name) if label else name
        lines = text.text.split("\n")
        count = next((at for at, line in enumerate(lines) if not (is_directive and _OPTION.match(line))), len(lines))
        options = {option[1]: option[2] for line in lines[:count] if (option := _OPTION.match(line))}
        label, body = options.get("label") or options.get("name") or label, text.lines("\n".join(lines[count:]), count)
        if name == "math":
            yield from self._display(body, 0, len(body.text), offset, label)
        elif depth >= _DEEPEST:
            raise InputError(f"directives are nested deeper than the limit of {_DEEPEST}", self._source.place(offset))
        elif is_directive and name in _KINDS.split():
            yield from self._command(offset, "\\begin", name)
            yield from self._title(found["title"] if found else "", offset)
            yield from self._command(offset, "\\label", label) if label else ()
            yield from self.blocks(body, depth + 1)
            yield from self._command(text.offsets[-1], "\\end", name)
        elif is_directive and (name in _PROSE or (part.type == "colon_fence" and "code" not in name)):
            yield from self.blocks(body, depth + 1)

    def _title(self, title: str, offset: int) -> Iterator[Token]:
        start = self._source.text.find(title, offset, offset + len(title) + 200)
        if title and start >= 0:
            yield from self._tokens(start, "[")
            yield from self._spans(_Text(title, [0], [start]))
            yield from self._tokens(start + len(title) - 1, "]")
        else:
            yield from self._tokens(offset, "\\relax")
