"""Telling what an environment is from its name, a statement from its heading, and a note to a co-author from text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stabproof.documents.prose.events import Kind, Opening, Part, Reference, Word
from stabproof.documents.prose.vocabulary import ANOTHER_RESULT
from stabproof.documents.prose.wording import parts_of, pieces_of
from stabproof.documents.tex.tokens import PARAGRAPH, SPACE, Stream, Token

_KINDS: list[tuple[str, Kind, str]] = [
    ("proof|pf|solution", "proof", "Proof"),
    ("theo|thm|result|restat", "statement", "Theorem"),
    ("lem", "statement", "Lemma"),
    ("prop(?!ert)", "statement", "Proposition"),
    ("cor", "statement", "Corollary"),
    ("claim|fact|obs|propert", "statement", "Claim"),
    ("def|dfn|notation", "definition", "Definition"),
    ("assu|asm|ass$|hyp|cond", "assumption", "Assumption"),
    ("algo|protocol", "algorithm", "Algorithm"),
    ("rem|rmk|note|quot", "aside", "Remark"),
    ("abstract|keywords", "aside", "Abstract"),
    ("ex|eg|prob|quest|conj", "aside", "Example"),
]
_HEADING = re.compile(
    r"(?P<noun>Proof|Theorem|Lemma|Proposition|Corollary|Claim|Fact|Definition|Assumption|Remark|Example)"
    r"(?P<of> ?of (?:[\w ]|\.(?=\d)|[{][^{}]*[}]|\\\w*ref){1,60}?| ?sketch)?"
    r" ?(?P<number>(?:[A-Z]\.?)?\d+(?:\.\d+)*|[A-Z]\b)? ?(?P<title>\([^()]*\))? ?"
    r"(?:[.:](?!\d)|\\par|(?(number)(?<= )(?=[A-Z\[$])|(?!)))"
)
_NOTES = re.compile(r"\\(footnotetext|marginpar|todo\w*|TODO|fixme|FIXME|\w*note|thanks|[a-z]+comment)")
_STRUCK = re.compile(r"\\(st|[sx]out|deleted|DIFdel|delete|removed?|strike\w*)")
_COLOURED_NOTE = re.compile(r"\[|\(?(?!Case|Step|Proof|Note)\w+ ?:.|TODO|todo|.*\?")


def environment_kind(name: str, printed: str) -> tuple[Kind | None, str]:
    """What an environment is, and the noun that heads it. `printed` is the title that its declaration gave it."""
    for words in (*reversed(printed.lower().split()), name.lower()):
        for start, kind, noun in _KINDS:
            if re.match(f"(my|n|rep|manual|custom|inner)*({start})", words):
                return kind, printed or noun
    return ("aside", printed) if printed else (None, "")


def heading_at(stream: Stream, whole: bool = False) -> Opening | None:
    """Take the heading of a paragraph such as "Lemma 3.1. Let ...". If `whole`, nothing may follow it."""
    text, taken, ends = "", stream.pending[:-60:-1], dict[int, int]()
    starts: list[int] = []
    in_reference = False
    for count, token in enumerate(taken, 1):
        starts.append(len(text))
        in_reference = in_reference or (token.text[0] == "\\" and token.text.endswith("ref"))
        if token.text in (SPACE, "~"):
            text += " " * (text[-1:] not in ("", " "))
        elif in_reference or token.text == PARAGRAPH or token.text[0] not in "\\{}":
            text += token.text
        in_reference = in_reference and token.text != "}"
        ends.setdefault(len(text), count)
        if len(text) > 1 and not text[0].isupper():
            return None
    found = _HEADING.match(text)
    if not found or (whole and text[found.end() :].strip() not in ("", PARAGRAPH)):
        return None
    start, end = found.span("of") if found["of"] else found.span("title")
    end = max(end, found.end("number")) if found["of"] else end
    inside = not found["of"]
    title = [token for token, at in zip(taken, starts, strict=True) if start + inside <= at < end - inside]
    del stream.pending[-ends.get(found.end(), 1) :]
    kind = environment_kind(found["noun"], "")[0] or "aside"
    return Opening(
        kind, found["noun"], "" if found["of"] else found["number"] or "", taken[0], parts_of(title), pieces_of(title)
    )


def note_at(token: Token, stream: Stream) -> list[Token] | None:
    """Take a footnote, or text that is struck out or white. Text in another colour is taken if it reads as a note."""
    if (_NOTES.fullmatch(token.text) or _STRUCK.fullmatch(token.text)) and stream.peek() in ("{", "["):
        stream.option()
        return stream.argument()
    if token.text == r"\replaced":
        stream.option()
        new, old = stream.argument(), stream.argument()
        stream.push(new)
        return old
    if token.text not in (r"\coloured", r"\whitened"):
        return None
    is_white = token.text == r"\whitened"
    body = Stream(stream.pending[:-400:-1]).until("}")
    said = "".join(part.text for part in body if part.text[0] not in "\\{}").strip()
    is_text = any(part.text.startswith((r"\end", r"\[", PARAGRAPH)) for part in body)
    return (
        []
        if not (is_white or _COLOURED_NOTE.match(said)) or (is_text and not is_white)
        else [stream.take() for _ in body]
    )


def proved_in(title: Sequence[Part]) -> list[Reference]:
    """The references of a title that may name what is proved under it."""
    found = []
    for part in title:
        if isinstance(part, Word) and ANOTHER_RESULT.fullmatch(part.text.lower()):
            break
        found += [part] if isinstance(part, Reference) else []
    return found


def heads_a_proof(title: Sequence[object]) -> bool:
    """Whether a section's title is that of a proof, or is only the name of a result."""
    words = re.findall("[a-z]+", " ".join(piece for piece in title if isinstance(piece, str)).lower())
    is_bare = all(environment_kind(word, "")[0] == "statement" and not ANOTHER_RESULT.fullmatch(word) for word in words)
    is_named = any(word.startswith(("proof", "proving", "deriv", "detail")) for word in words)
    return is_bare or (is_named and not any(map(ANOTHER_RESULT.fullmatch, words)))
