"""A manuscript as the characters of its page, in a form that can be compared with pdflatex's."""

import re
import tomllib
from pathlib import Path

from stabproof.documents.tex.references import REFERENCES
from stabproof.documents.tex.tokens import RESTATED, UNREAD, Stream

CASES = Path(__file__).with_name("printed.toml")
_WORDS = ("\\log", "\\sin", "\\exp")


def cases():
    return tomllib.loads(CASES.read_text())


def lay_out(case, folder):
    """Write the case's files, and give the main one."""
    main = (
        f"\\documentclass{{{case.get('class', 'article')}}}\n\\usepackage{{amsmath}}\n{case.get('preamble', '')}\n"
        f"\\pagestyle{{empty}}\n\\begin{{document}}\n{case['body']}\n\\end{{document}}\n"
    )
    for name, text in {"main.tex": main, **case.get("files", {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "main.tex"


def characters(text):
    return re.sub(r"[^A-Za-z0-9+=<>?-]", "", text.replace("−", "-"))


def page(manuscript, tokens=None):
    """What can't be known is `?`."""
    stream, parts = Stream(manuscript.tokens if tokens is None else tokens), []
    while stream:
        token = stream.take()
        if token.text in ("\\label", "\\tag", *REFERENCES):
            stream.argument()
        if token.text == RESTATED:
            parts.append(page(manuscript, _statement(manuscript, token.note)))
        elif token.text == UNREAD:
            parts.append("?")
        elif token.text[0] == "\\":
            title = manuscript.theorems.get(token.text[7:-1], "") if token.text.startswith("\\begin") else ""
            parts.append(title + token.note + token.text * (token.text in _WORDS))
        else:
            parts.append(token.text)
    return characters("".join(parts))


def _statement(manuscript, key):
    begin = manuscript.restatable[key]
    tokens = manuscript.tokens[manuscript.tokens.index(begin) :]
    return tokens[: [token.text for token in tokens].index(begin.text.replace("begin", "end"))]
