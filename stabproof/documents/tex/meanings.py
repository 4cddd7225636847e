"""What a command can mean."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from stabproof.documents.tex.tokens import Token

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


class Spoilt(Exception):
    """A command can't be carried out. The message says why, and reading goes on after it."""


class Parameter(NamedTuple):
    """`kind` is a letter of xparse's, or "=" for tokens that must follow and are no argument."""

    kind: str
    marks: tuple[str, ...] = ()  # its delimiters
    default: tuple[Token, ...] | None = None
    split: tuple[str, int] | None = None  # at this mark, into so many groups, or with 0 into any number


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    unused: int = 0  # arguments before `#1`, such as a paired delimiter's star and size
    protected: bool = False  # from expansion in `\edef`


@dataclass(frozen=True)
class Command:
    """Carried out in Python. An expandable one only rewrites the input, and so works in `\\edef` and in numbers."""

    run: Callable[[Token], object]
    expandable: bool = False


@dataclass(frozen=True)
class Conditional:
    """The test gives the number of the branch to take: 0 for the first, -1 for `\\else`, None if it can't be known."""

    test: Callable[[Token], int | None]


@dataclass(frozen=True)
class Plain:
    """Printed as it is: a character, or a command of LaTeX's."""

    text: str


@dataclass(frozen=True)
class Count:
    """A register, whose `Value` is stored under `key`."""

    key: str


@dataclass(frozen=True)
class Value:
    number: int | None


Meaning = Macro | Command | Conditional | Plain | Count | Value
Origin = Literal["built in", "package", "foreign", "given", "author"]  # "given" is by `--macros`


class Entry(NamedTuple):
    meaning: Meaning | None  # None once it has been undefined
    origin: Origin = "built in"
    doubt: str = ""  # why this may not be its meaning


def branch(holds: bool | None) -> int | None:
    return None if holds is None else 0 if holds else -1


ALWAYS, NEVER = Conditional(lambda _: 0), Conditional(lambda _: -1)
RELAX = Plain("\\relax")


def hides(meaning: Meaning | None) -> bool:
    """Whether an environment with this opening prints nothing of its text."""
    if not isinstance(meaning, Macro):
        return False
    texts = [token.text for token in meaning.body if token.text != " "]
    takes_text = any(parameter.kind == "b" for parameter in meaning.parameters)
    return texts in (["\\comment"], ["\\@hide"]) or (takes_text and "#" not in texts)


def is_word(text: str) -> bool:
    """Whether this is a command after which TeX skips spaces."""
    return text[0] == "\\" and (text[-1].isalpha() or text[-1] == "@")


def spelling(tokens: tuple[Token, ...] | list[Token]) -> str:
    """The same for two lists that TeX takes for equal."""
    before = ["x", *(token.text for token in tokens)]
    kept = (token.text for token, last in zip(tokens, before, strict=False) if token.text != " " or not is_word(last))
    return "".join(text + " " * is_word(text) for text in kept)
