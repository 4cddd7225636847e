"""Group a file's tokens into statements, each of which may run over several lines.

A line goes on with the statement above it if a bracket is open, if that statement ends in an operator, if the line
starts with one, or if it is indented under a statement that has no proof of its own. So a chain is one statement.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from stabproof.syntax.grammar import RELATIONS, Grammar
from stabproof.syntax.source import Source
from stabproof.syntax.tokens import Token, tokenize

BLOCKS = ("lemma", "theorem", "erratum", "axiom", "instance")
ENTRIES = (*BLOCKS, "define", "import", "symbol")
CLAUSES = ("given", "let", "show", "proof", "source", "constant", "improved")
MOVES = ("have", "let", "fix", "assume", "obtain", "take", "case", "otherwise", "induction", "base", "step")

_WITH_PROOF = frozenset(
    (*BLOCKS, "import", "proof", "have", "obtain", "case", "otherwise", "induction", "base", "step")
)
_INFIX = RELATIONS | frozenset("+ * / ^ , := -> .. and or implies iff then else in".split())
_PREFIX = frozenset("- : not by with forall exists fun if".split())
# These can be variables too, as in `step <= 1/L`.
_ALONE = ("proof", "otherwise", "base", "step")


@dataclass
class Statement:
    """`keyword` is its first word, if that is one of the language's. `breaks` holds where its later lines start."""

    keyword: str
    indent: int
    tokens: list[Token]
    comment: str
    breaks: set[int] = field(default_factory=set)
    open_brackets: int = 0

    def grammar(self, source: Source, chain: bool = False) -> Grammar:
        """A parser that stands after the keyword. In a `chain`, a relation that starts a line starts a step."""
        end = self.tokens[-1].end
        grammar = Grammar(source, [*self.tokens, Token("end", "", end, end)])
        grammar.position = bool(self.keyword)
        grammar.breaks = self.breaks if chain else set()
        return grammar


def outline(source: Source) -> tuple[str, list[Statement]]:
    """The file's opening comment, and its statements."""
    statements: list[Statement] = []
    tokens, offset, position = tokenize(source), 0, 0
    opening: str | None = None
    comment: list[str] = []
    for line in source.text.split("\n"):
        offset += len(line) + 1
        first = position
        while tokens[position].start < offset and tokens[position].kind != "end":
            position += 1
        stripped = line.lstrip()
        if position == first and stripped.startswith("#"):
            comment.append(stripped.lstrip("#").strip())
            continue
        row = tokens[first:position]
        if opening is None and (comment or row):
            is_lead_in = bool(row) and _keyword(row) not in ("import", "symbol")
            opening = "" if is_lead_in else "\n".join(comment)
        if row:
            indent = len(line[: len(line) - len(stripped)].expandtabs())
            _add(statements, Statement(_keyword(row), indent, row, "\n".join(comment)))
        comment = []
    return opening or "", statements


def _keyword(row: list[Token]) -> str:
    word = row[0].text if row[0].kind == "name" else ""
    following = row[1].kind if len(row) > 1 else "end"
    if word == "symbol":  # it can be a variable too
        return word if [token.kind for token in row[1:]] == ["name", "string"] else ""
    if word in _ALONE:
        return word if following in ("end", "by") or (word, following) == ("step", "name") else ""
    return word if word in (*ENTRIES, *CLAUSES, *MOVES) and (word == "import" or following not in _INFIX) else ""


def _add(statements: list[Statement], line: Statement) -> None:
    row = line.tokens
    if statements and _continues(statements[-1], line):
        if not statements[-1].open_brackets:
            statements[-1].breaks.add(row[0].start)
        statements[-1].tokens += row
    else:
        statements.append(line)
    statements[-1].open_brackets += sum(
        (token.kind in ("(", "[", "{")) - (token.kind in (")", "]", "}")) for token in row
    )


def _continues(above: Statement, line: Statement) -> bool:
    first, deeper = line.tokens[0], line.indent > above.indent
    if line.keyword or above.keyword in (*BLOCKS, "import", "proof"):
        return False
    if above.open_brackets > 0 or above.tokens[-1].kind in _INFIX | _PREFIX or first.kind in _INFIX:
        return True
    if first.kind in ("by", "with"):
        return deeper or (above.keyword, first.kind) == ("show", "by")
    # Under `have`, `- x` goes on with the formula, and `-x` starts its proof.
    subtracts = first.kind == "-" and (len(line.tokens) == 1 or line.tokens[1].start > first.end)
    return deeper and (above.keyword not in _WITH_PROOF or (subtracts and above.keyword in ("have", "obtain", "case")))
