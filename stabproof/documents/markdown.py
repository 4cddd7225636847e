"""Markdown as TeX's tokens, so that one reader serves both.

Maths and commands are tokenized as they are. Code and struck text are dropped, a heading becomes a `\\section`, a
bullet an `\\item`, and the characters that only TeX treats specially (`%`, braces, a lone `$`) lose their meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from stabproof.documents.tex.tokens import DIRECTIVE, DIRECTIVE_START, PARAGRAPH, SPACE, Source, Token, tokenize

_PIECE = re.compile(
    r"^[ \t]*(?P<fence>```+|~~~+)[ \t]*(?P<language>\w*)[^\n]*\n(?P<code>.*?)(?:^[ \t]*(?P=fence)|\Z)"
    r"|~~[^~\n]+~~|<!--(?P<comment>.*?)(?:-->|\Z)"
    r"|(?P<maths>\$\$.+?(?:\$\$|\Z)|\\\[.+?(?:\\\]|\Z)|\\begin\{(?P<name>[A-Za-z*]+)\}.*?(?:\\end\{(?P=name)\}|\Z)"
    r"|\$(?=\S)(?:[^$\n]|\n(?!\s*\n)){1,2000}?(?<=\S)\$(?!\d)"
    r"|\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)"
    r"|`[^`\n]+`"
    r"|^(?P<heading>\#{1,6} |(?<=\n\n)(?:\d+(?:\.\d+)*|[A-Z]) (?=[A-Z][^\n.$:,]{1,100}\n\n))"
    r"|^(?P<rule>(?:={3,}|-{3,})[ \t]*$)|^[ \t]{0,8}(?P<item>\d{1,3}[.)]|[-+*])[ \t]"
    r"|\\[$%]|[%${}*#]|^[ \t]*>",
    re.DOTALL | re.MULTILINE,
)
_STATEMENT = re.compile(r"[\s*]*(Proof|Lemma|Theorem|Proposition|Corollary|Claim|Definition|Assumption)\b")


def markdown_tokens(source: Source) -> Iterator[Token]:
    done = 0
    for match in _PIECE.finditer(source.text):
        yield from tokenize(source, done, match.start())
        done = match.end()
        if match["maths"]:
            yield from tokenize(source, match.start(), done)
        elif match["language"] == "math":
            yield Token("\\[", source, match.start())
            yield from tokenize(source, *match.span("code"))
            yield Token("\\]", source, match.end("code"))
        elif match["comment"] and (found := DIRECTIVE_START.match(match["comment"])):
            text = match["comment"][found.end() :].replace("\n", " ")
            yield Token(DIRECTIVE + text, source, match.start("comment") + found.end())
        elif match["item"]:
            yield Token("\\item", source, match.start())
        elif match["rule"]:
            yield from (Token(part, source, match.start()) for part in ("\\section", "{", "}"))
        elif match["heading"]:
            parts = [PARAGRAPH] if _STATEMENT.match(source.text, done) else ["\\section", "{", "}"]
            yield from (Token(part, source, match.start()) for part in parts)
        else:
            yield Token(SPACE, source, match.start())
    yield from tokenize(source, done)
