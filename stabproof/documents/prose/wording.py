"""Running text as words, references and formulas, and as it is printed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from stabproof.documents.prose.events import Maths, Part, Reference, Word
from stabproof.documents.tex.tokens import GREEK, SPACE, UNREAD, Stream, Token, text_of

REFERENCES = frozenset(r"\ref \eqref \cref \Cref \autoref \vref \labelcref \crefrange \Crefrange \nameref".split())
_PUNCTUATION = frozenset(",;:()[]-.")
_SILENT = frozenset(
    r"\phantom \hphantom \vphantom "
    r"\index \caption \includegraphics \vspace \hspace \pageref \bibliography "
    r"\bibliographystyle \setlength \addcontentsline \thispagestyle \pagestyle \hypertarget \hyperlink".split()
)
_BULLETS = frozenset(r"\textbullet \textendash \textemdash \textasteriskcentered * • – —".split())
_OPERATORS = frozenset("KL TV Var Cov Tr tr Pr erf".split())
_ACCENTS = {r"\"": "\u0308", r"\'": "\u0301", r"\`": "\u0300", r"\^": "\u0302", r"\~": "\u0303", r"\v": "\u030c"}
_PRINTED = {"~": " ", "\\ ": " ", r"\,": " ", "\\\\": " ", r"\quad": " ", r"\dots": "…", r"\ldots": "…", "`": "‘"}
_PRINTED |= {"\\" + sign: sign for sign in "%&#_${}"} | {"{": "", "}": "", r"\S": "§", r"\qquad": " "}
_NUMBERED = re.compile(
    r"(theorem|thm|lemma|lem|proposition|prop|corollary|corollarie|cor|claim|fact|assumption|definition|def|algorithm|"
    r"alg|equation|eqn|eq|inequality|inequalitie|condition|hypothesis|remark|section|appendix|formula|relation)s?"
)
_NOUNS = {"thm": "theorem", "lem": "lemma", "prop": "proposition", "cor": "corollary", "corollarie": "corollary"}
_NOUNS |= {"def": "definition", "alg": "algorithm"}
_NOUNS |= dict.fromkeys(("equation", "eqn", "eq", "inequality", "inequalitie", "formula", "relation"), "")
_NUMBER = re.compile(r"[A-Z]?\.?\d+(\.\d+)*[a-z]?")


class Wording:
    """Collects the parts of a sentence, and the printed pieces of its paragraph."""

    def __init__(self, markdown: bool = False) -> None:
        self.parts: list[Part] = []
        self.pieces: list[str | Maths | Reference] = []
        self._markdown = markdown

    def add(self, part: Maths | Reference) -> None:
        self.parts.append(part)
        self.pieces.append(part)

    def with_operator(self, maths: Maths) -> Maths:
        """In `KL $(P, Q) \\le 1$` the name belongs to the formula."""
        last, opening = self.parts[-1] if self.parts else None, text_of(maths.tokens[:3]).replace(" ", "")
        if isinstance(last, Word) and last.text in _OPERATORS and opening.startswith(("(", r"\left(")):
            name = (r"\operatorname", "{", *last.text, "}")
            maths.tokens[:0] = map(maths.start.spelt, name)
            self.parts.pop()
            self.pieces[-3:] = [piece for piece in self.pieces[-3:] if piece != last.text]
        return maths

    def read(self, token: Token, stream: Stream) -> None:
        """Take a token of running text, with whatever belongs to it."""
        text = token.text
        if text in REFERENCES:
            self._reference(token, stream)
        elif text == r"\hyperref":
            self.parts += [Reference(token, text_of(stream.option() or []))]
            self.pieces += map(_printed, stream.argument())
        elif re.match(r"\\(paren|text|auto)?[cC]ite", text):
            stream.accept("*")
            while stream.option() is not None:
                pass
            self.pieces.append(f"[{text_of(stream.argument())}]")
            self.parts.append(Word("CITE", token))
        elif text in _SILENT:
            stream.accept("*")
            stream.option()
            stream.argument()
        elif text in (UNREAD, r"\dots", r"\ldots", r"\cdots"):
            self.parts.append(Word("UNREAD" if text == UNREAD else "…", token))
            self.pieces.append("…")
        elif text.isalnum() or text in _ACCENTS:
            self._word(token, stream)
        elif self._markdown and text[0] == "\\" and text[1:] in GREEK:
            self._bare_symbol(token, stream)
        elif text in _BULLETS and not self.parts:
            self.parts.append(Word("-", token))
            self.pieces.append("•")
        else:
            self.pieces.append(_printed(token))
            if text == "'" and stream.peek() == "s":
                self.pieces.append(stream.take().text)
            elif text in _PUNCTUATION or text in ("<", ">", "=", r"\le", r"\ge", "?"):
                self.parts.append(Word(text, token))

    def _reference(self, token: Token, stream: Stream) -> None:
        stream.accept("*")
        labels = [label.strip() for label in text_of(stream.argument()).split(",")]
        self.add(Reference(token, labels[0]))
        for label in labels[1:]:
            self.parts += [Word("and", token), Reference(token, label)]
        if token.text.endswith("range"):
            self.parts += [Word("and", token), Reference(token, text_of(stream.argument()), is_range_end=True)]

    def _word(self, token: Token, stream: Stream) -> None:
        """A word with its accents, a number such as 2.1, or an abbreviation such as i.i.d."""
        plain, printed, pending = "", "", stream.pending
        pending.append(token)
        while True:
            text = stream.peek()
            after = pending[-2].text if len(pending) > 1 else ""
            if text in _ACCENTS:
                pending.pop()
                letter = text_of(stream.argument()).lstrip("\\")
                plain, printed = plain + letter, printed + letter + _ACCENTS[text]
            elif text.isalnum():
                plain, printed = plain + text, printed + pending.pop().text
            elif (text == "{" and after in _ACCENTS) or (text == "}" and printed[-1:] in _ACCENTS.values()):
                pending.pop()
            elif text == "." and after.isdigit() and (plain[-1:].isdigit() or len(plain) == 1):
                plain, printed = plain + text, printed + pending.pop().text
            elif text == "." and len(after) == 1 and after.isalpha() and re.fullmatch(r"(\w\.)*\w", printed):
                printed += pending.pop().text
            else:
                break
        if self._markdown and _is_bare_letter(printed, stream.peek()) and not self._follows_a_noun():
            self._bare_symbol(token, stream)
        elif plain:
            self.parts.append(Word(printed if printed == "a.s" else plain, token))
            self.pieces.append(printed)

    def _follows_a_noun(self) -> bool:
        last = self.parts[-1] if self.parts else None
        return isinstance(last, Word) and bool(_NUMBERED.fullmatch(last.text.lower()))

    def _bare_symbol(self, token: Token, stream: Stream) -> None:
        """Markdown's authors often leave out the dollars around a lone symbol."""
        tokens = [token]
        while stream.peek() in ("_", "^", "'"):
            tokens.append(mark := stream.take())
            if mark.text != "'":
                tokens += [mark.spelt("{"), *stream.argument(), mark.spelt("}")]
        self.add(Maths(tokens, token))


def _printed(token: Token) -> str:
    return _PRINTED.get(token.text, "" if token.text[0] in "\\%" and len(token.text) > 1 else token.text)


def _is_bare_letter(text: str, following: str) -> bool:
    return len(text) == 1 and text.isalpha() and following != ")" and (text not in "aAIs" or following == "_")


def parts_of(tokens: Sequence[Token]) -> list[Part]:
    """The parts of a title, a footnote or a `\\text`."""
    return with_references(_wording(tokens).parts)


def pieces_of(tokens: Sequence[Token]) -> list[str | Maths | Reference]:
    return _wording(tokens).pieces


def _wording(tokens: Sequence[Token]) -> Wording:
    stream, wording = Stream(list(tokens)), Wording()
    while stream:
        token = stream.take()
        if token.text in ("$", r"\("):
            wording.add(Maths(stream.until("$" if token.text == "$" else r"\)"), token))
        elif token.text == r"\label":
            stream.argument()
        elif token.text != SPACE or wording.pieces:
            wording.read(token, stream)
    return wording


def with_references(parts: Sequence[Part]) -> list[Part]:
    """ "Lemma 3", "Lemmas 1 and 2", "Eq. (\\ref{a})" and "(7)" become references alone."""
    result: list[Part] = []
    at = 0
    while at < len(parts):
        named = _NUMBERED.fullmatch(_text(parts, at).lower())
        noun = _NOUNS.get(named[1], named[1]) if named else ""
        start = at + bool(named) + (bool(named) and _text(parts, at + 1) == ".")
        found = list(_listed(parts, start, noun, bool(named)))
        if found:
            for count, (reference, _) in enumerate(found):
                result += [Word("and", reference.token)] * (count > 0) + [reference]
            at = found[-1][1]
        else:
            result.append(parts[at])
            at += 1
    return result


def _listed(parts: Sequence[Part], at: int, noun: str, is_named: bool) -> Iterator[tuple[Reference, int]]:
    """The references that are listed from here, each with the place after it."""
    is_range_end = False
    while at < len(parts):
        bracketed = _text(parts, at) == "(" and _text(parts, at + 2) == ")"
        part = parts[at + bracketed]
        if isinstance(part, Word) and (is_named or bracketed) and _NUMBER.fullmatch(part.text):
            part = Reference(part.token, number=part.text)
        if not isinstance(part, Reference):
            return
        at += 1 + 2 * bracketed
        yield part._replace(noun=part.noun or noun, is_range_end=is_range_end or part.is_range_end), at
        start = at
        while _text(parts, at) in (",", "and", "-", "to", "through") and at < start + 3:
            at += 1
        between = {_text(parts, place) for place in range(start, at)}
        is_range_end = bool(between & {"-", "through"}) or (between == {"to"} and noun == "assumption")
        if not between or ("to" in between and not is_range_end):
            return


def _text(parts: Sequence[Part], at: int) -> str:
    part = parts[at] if at < len(parts) else None
    return part.text if isinstance(part, Word) else ""
