"""All that a proof can cite or import without writing it: the bundled results and definitions, and the axioms."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from stabproof.checking.proofs.library import BUNDLED
from stabproof.kernel import axioms
from stabproof.provers.derived import lemmas_of, stated
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import variables

_ENTRY = re.compile(r'^((?:#.*\n)*)((?:lemma|theorem|axiom|define) +(\w+)(?: +"(.*)")?.*)\n((?: .*\n)*)', re.MULTILINE)
_END_OF_STATEMENT = re.compile(r"\s*(proof|by)\b|\S")
_NOTE = re.compile(r'\s*(source|constant|improved|"|#|$)')
_IDLE_WORDS = frozenset("a an the of for and s inequality lemma theorem".split())


class Entry(NamedTuple):
    name: str
    title: str
    home: str  # what to import; empty for a built-in axiom
    statement: str  # as its file has it, without the proof
    comment: str = ""


def search(query: Sequence[str]) -> list[Entry]:
    """What has every word of the query, those with the words in their names or titles first, the library's leading."""
    words = [word for word in _words(" ".join(query)) if word not in _IDLE_WORDS] or _words(" ".join(query))

    def misses(*texts: str) -> int:
        text = _words(" ".join(texts))
        return sum(not any(each.startswith(_stem(word)) for each in _with_pairs(text)) for word in words)

    found = (entry for entry in catalogue() if not misses(entry.statement, entry.comment, entry.home))
    return sorted(found, key=lambda x: (misses(x.name, x.title), "/" in x.home, misses(x.name), len(x.name)))


def catalogue() -> Iterator[Entry]:
    yield from bundled()
    for subject in axioms.SUBJECTS:
        yield from axioms_of(subject)


def bundled() -> Iterator[Entry]:
    """The library's first."""
    for path in sorted(BUNDLED.rglob("*.proof"), key=lambda path: (path.parent.name != "library", path)):
        yield from entries_of(path)


def home_of(path: Path) -> str:
    """The name by which a bundled file is imported."""
    return path.relative_to(BUNDLED).with_suffix("").as_posix().removeprefix("library/")


def entries_of(path: Path) -> Iterator[Entry]:
    """From the text alone, since parsing every bundled file takes seconds."""
    home = home_of(path)
    for comment, head, name, title, body in _ENTRY.findall(path.read_text("utf-8")):
        statement = _statement([head, *body.splitlines()])
        yield Entry(name, title, home, statement, " ".join(comment.replace("#", " ").split()))


def axioms_of(subject: str) -> Iterator[Entry]:
    """The axioms on a subject, and then the built-in lemmas, which are cited in the same way."""
    for name in (f"{subject}.{short}" for short in (*axioms.axioms_of(subject), *lemmas_of(subject))):
        axiom = stated(name)
        sorts: dict[str, list[str]] = {}
        for variable in sorted(variables(*axiom.premises, axiom.conclusion), key=lambda variable: variable.data):
            if variable.sort != REAL:
                sorts.setdefault(str(variable.sort), []).append(variable.data)
        given = [*(f"{', '.join(names)} : {sort}" for sort, names in sorts.items()), *map(to_text, axiom.premises)]
        lines = [f'{name} "{axiom.title}"', *(f"  given {each}" for each in given)]
        yield Entry(name, axiom.title, "", "\n".join([*lines, f"  show {to_text(axiom.conclusion)}"]))


def _statement(lines: list[str]) -> str:
    kept = lines[:1]
    for line in lines[1:]:
        if _END_OF_STATEMENT.match(line):
            break
        if not _NOTE.match(line):
            statement, *proof = re.split(r"\s+by\s", line)
            kept.append(statement)
            if proof:
                break
    return "\n".join(kept)


def _words(text: str) -> list[str]:
    """Without accents, so that `Holder` finds Hölder."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain)


def _with_pairs(words: list[str]) -> list[str]:
    """`cocoercive` finds co-coercive, and `subgaussian` sub-Gaussian."""
    return [*words, *map(str.__add__, words, words[1:])]


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{4})(ivity|ities|ity|ions?|ive|ness|ing|es|s|e)$", "", word)
