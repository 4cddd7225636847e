"""CommonMark with the maths of GitHub, Jupyter, Pandoc and MyST.

The plugins for dollars give no columns, and let a row that starts with `-` begin a list. So two rules stand in for
them: one keeps the lines of a display together, and one finds formulas in a block's text and notes where they are.
"""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from stabproof.documents.tex.tokens import MAX_DEPTH

_LONGEST = 300  # lines of a display
_CODE = re.compile(r"(`+)[^`]*\1|\\[\\$]")
_OPENER = re.compile(r"\$\$|\\\[|\\begin\{([A-Za-z]+\*?)\}")
_INLINE = re.compile(
    r"\$`(?P<quoted>[^`]+)`\$|\$(?P<plain>(?:[^$\\{]|\\.|\{[^{}$]*(?:\$[^{}$]*\$[^{}$]*)+\}|\{)+)\$(?!\d)", re.DOTALL
)
_ROLE = re.compile(r"\{(?P<name>math|eq|ref|numref|prf:ref)\}`(?P<text>[^`]+)`")
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|let|DeclareMathOperator|DeclarePairedDelimiter)\b.*"
)
_COMMAND = re.compile(r"\\(?:label|ref|eqref|cref|Cref|input|include)\{[^{}\n]*\}")
_WORD = re.compile(r"\\[A-Za-z]+")
_LABEL = re.compile(r" *(?:\((?P<myst>[\w:.-]+)\)|\{#(?P<pandoc>[\w:.-]+)\}) *$", re.MULTILINE)
_FORMULA_SIGNS = re.compile(r"[\\^_=<>≤≥]|^ *[A-Za-z] *$")


def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable("strikethrough").disable("text_join")
    markdown.use(front_matter_plugin).use(colon_fence_plugin)
    markdown.block.ruler.before("lheading", "display", _display_lines, {"alt": ["paragraph"]})
    markdown.inline.ruler.before("escape", "maths", _maths)
    return markdown


def _closer(opener: re.Match[str]) -> str:
    return f"\\end{{{opener[1]}}}" if opener[1] else "$$" if opener[0] == "$$" else "\\]"


def _left_open(line: str, closer: str = "") -> str:
    """What would close the display that is open at the end of this line."""
    at = 0
    while True:
        if closer:
            if (at := line.find(closer, at)) < 0:
                return closer
            at += len(closer)
        if not (opener := _OPENER.search(line, at)):
            return ""
        at, closer = opener.end(), _closer(opener)


def _display_lines(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A paragraph whose lines are those of one display, whatever they look like to Markdown."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    opening = _CODE.sub("", line(first))
    closer = "" if "`" in opening or state.is_code_block(first) else _left_open(opening)
    unclosed = state.env.setdefault("unclosed", {})  # the line before which each closer is known not to come
    if not closer or first < unclosed.get((closer, state.level), 0) - _LONGEST // 2:
        return False
    last, spaced = first, False
    while closer:
        last += 1
        if last >= min(limit, first + _LONGEST):
            unclosed[closer, state.level] = last
            return False
        text = line(last)
        spaced = spaced or not text.strip()
        if text.startswith(("```", "~~~")) or state.sCount[last] < 0 or (spaced and not _OPENER.match(opening)):
            return False
        # After an empty line, `$$` that starts a formula shows that the first was no opener.
        if spaced and closer == "$$" and "$$" in text and (text.count("$$") > 1 or not _ends_display(text)):
            return False
        closer = _left_open(text, closer)
    if not silent:
        state.line = last + 1
        token = state.push("inline", "", 0)
        token.content, token.map, token.children = "\n".join(map(line, range(first, last + 1))), [first, last + 1], []
    return True


def _ends_display(line: str) -> bool:
    after = line.partition("$$")[2]
    return not after.strip(" .,;") or bool(_LABEL.match(after))


def _maths(state: StateInline, silent: bool) -> bool:
    """Pushes a token `maths`, whose `meta` has its kind, its span, the span of its content, and its label."""
    found = _find(state) if state.src[state.pos] in "$\\{" else None
    if not found or found[2] > state.posMax:
        return False
    kind, content, end = found
    label = _LABEL.match(state.src, end) if kind == "display" else None
    if not silent:
        token = state.push("maths", "", 0)
        name = (label["myst"] or label["pandoc"]) if label else ""
        token.meta = {"kind": kind, "span": (state.pos, end), "content": content, "label": name}
    state.pos = min(label.end(), state.posMax) if label else end
    return True


def _find(state: StateInline) -> tuple[str, tuple[int, int], int] | None:
    text, at = state.src, state.pos
    if role := _ROLE.match(text, at):
        return role["name"].replace("math", "inline"), role.span("text"), role.end()
    if raw := _DEFINITION.match(text, at) or _COMMAND.match(text, at):
        return "raw", raw.span(), raw.end()
    if opener := _OPENER.match(text, at):
        closer = _closer(opener)
        if (end := _next(state, closer, opener.end())) < 0:
            return None
        whole = end + len(closer)
        return ("environment", (at, whole), whole) if opener[1] else ("display", (opener.end(), end), whole)
    if word := _WORD.match(text, at):
        return "word", word.span(), word.end()
    if text.startswith("\\(", at) and (end := _next(state, "\\)", at)) > 0:
        return "inline", (at + 2, end), end + 2
    if (found := _INLINE.match(text, at, at + 4000)) and (found["quoted"] or _is_formula(found["plain"])):
        return "inline", found.span("quoted" if found["quoted"] else "plain"), found.end()
    return None


def _next(state: StateInline, closer: str, start: int) -> int:
    return state.src.find(closer, start, start + 100 * _LONGEST)


def _is_formula(text: str) -> bool:
    """In `$5 or $6` the dollars are money. With spaces inside both, Jupyter still sets a formula."""
    if text == text.strip():
        return True
    return bool(_FORMULA_SIGNS.search(text)) and not re.match(r"\d[\d,.]*(\s.*)?\s[A-Za-z]{2,}\s", text)
