"""The tokens that have been printed, and whether they stand in text or in a formula."""

from __future__ import annotations

from stabproof.documents.tex.groups import Groups
from stabproof.documents.tex.known import commands
from stabproof.documents.tex.tokens import DIRECTIVE, PARAGRAPH, SPACE, UNREAD, Stream, Token

_TEXT = commands(
    "text textrm textup textit textnormal textbf textsf texttt textsc textsl mbox hbox fbox emph intertext "
    "shortintertext footnote"
)
# These are macros in LaTeX, so `\frac1\n` has all of `\n` below the line, though `x^\n` raises only its first token.
_ARGUMENTS = dict.fromkeys(
    _TEXT - {"\\footnote"}
    | commands(
        "mathbf mathrm mathcal mathbb mathsf mathit mathfrak mathscr mathtt boldsymbol bm operatorname hat bar tilde "
        "vec dot ddot check underline underbrace overbrace boxed"
    ),
    1,
) | dict.fromkeys(commands("frac dfrac tfrac nicefrac sfrac binom dbinom tbinom overset underset stackrel"), 2)
_UNSEEN = commands(r", ; : ! \ quad qquad nonumber notag relax displaystyle textstyle limits nolimits ] par") | {
    *"{}&$~ ",
    "\\ ",
}
_SPECIAL = frozenset(("{", "}", "$", "\\(", "\\)", PARAGRAPH, "\\relax"))


class Printer:
    def __init__(self, groups: Groups) -> None:
        self.groups = groups
        self.tokens: list[Token] = []
        self.in_preamble = False
        self.withheld = 0  # words and numbers of foreign files
        self._warned = False  # of the doubt in this sentence

    @property
    def in_maths(self) -> bool:
        return self.groups.top.maths

    def put(self, token: Token, note: str = "") -> None:
        """Add a token that is certain, and changes no mode."""
        if token.source.foreign:
            self.withheld += token.text.isalnum()
        else:
            self.tokens.append(token if token.note == note else token._replace(note=note))

    def unread(self, token: Token, why: str) -> None:
        if not self.tokens or self.tokens[-1].text != UNREAD:
            self.put(token.spelt(UNREAD), why)

    def print(self, token: Token, rest: Stream) -> None:
        text, group = token.text, self.groups.top
        if group.arguments and text != SPACE:
            group.arguments = max(group.arguments - (len(text) if text.isalpha() else text != "*"), 0)
        if token.note:
            self._doubt(token)
        else:
            self._warned = False
        if text in _SPECIAL:
            self._special(token, rest)
        elif text != UNREAD:
            group.arguments = _ARGUMENTS.get(text, group.arguments)
            self.put(token)

    def _doubt(self, token: Token) -> None:
        text = token.text
        seen = text not in _UNSEEN and text[0] != DIRECTIVE if self.in_maths else text.isalpha() and not self._warned
        if seen or text == UNREAD:
            self.unread(token, token.note)
        self._warned = text.isalpha() or (self._warned and text not in (".", PARAGRAPH))

    def _special(self, token: Token, rest: Stream) -> None:
        text, groups = token.text, self.groups
        if text == "{":
            before = next((each.text for each in reversed(self.tokens) if each.text != SPACE), "")
            groups.begin("{", False if before in _TEXT else None)
        elif text == "}":
            if groups.top.opener in ("{", "$", "\\begingroup"):
                rest.push(groups.top.after)
                groups.top.after = []
                groups.end("{")
            if self.in_maths and [each.text for each in self.tokens[-2:]] in (["^", "{"], ["_", "{"]):
                del self.tokens[-2:]
                return
        elif text == PARAGRAPH:
            if groups.top.opener in ("$", "$$"):
                groups.end(groups.top.opener)
        elif text == "\\relax":
            return
        elif not self.in_preamble:
            self._dollar(token, rest)
            return
        self.put(token)

    def _dollar(self, token: Token, rest: Stream) -> None:
        groups, dollar = self.groups, token.spelt("$")
        doubled = token.text == "$" and rest.peek() == "$"
        if groups.top.opener == "$" and self.tokens and self.tokens[-1].text == "$":
            self.put(token.spelt(SPACE))  # lest an empty formula look like `$$`
        self.put(dollar)
        if self.in_maths and groups.top.opener != "$" and doubled and groups.find("$$"):
            groups.end("$$")
            self.put(rest.take())
        elif self.in_maths:
            groups.end("$")
        elif doubled:
            groups.begin("$$", True)
            self.put(rest.take())
        elif token.text != "\\)":
            groups.begin("$", True)
