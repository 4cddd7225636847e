"""Each understood phrase has an example, and each sentence gives its formulas the right mood."""

import pytest

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.parsing import Formulas
from stabproof.documents.prose.methods import METHODS
from stabproof.documents.prose.phrases import PHRASES
from stabproof.documents.prose.readings import Reading
from stabproof.documents.prose.segments import events_of
from stabproof.documents.prose.sentences import readings_of


@pytest.fixture
def reading(write):
    def first(sentence):
        events = events_of(read_manuscript(write("a.tex", sentence + ".")))
        return next(event for event in readings_of(events, Formulas().clauses_of) if isinstance(event, Reading))

    return first


@pytest.mark.parametrize("phrase", PHRASES, ids=lambda phrase: phrase.example[:40])
def test_a_phrase_reads_its_example_to_the_end(phrase, reading):
    found = reading(phrase.example)
    assert [unit.text for unit in found.unread] == []
    assert phrase in found.phrases


@pytest.mark.parametrize(
    ("sentence", "moods"),
    [
        (r"If $a > 0$, $b > 0$ and $c > 0$, then $a b c > 0$", "if if if claim"),
        (r"If $a > 0$, $a^3 > 0$", "if claim"),
        (r"Then \[a = b\] for $f(t) = t$ and $g(t) = 1$", "claim"),
        (r"Since $a = 0$, we have $a b = 0$", "reason claim"),
        (r"Then $a b = c$, where $c = 2 d$, because $a = 2$", "where reason claim"),
        (r"Setting $y = 0$, $x y = 0$", "try claim"),
        (r"Applying Lemma 1 with $y = 2 x$ gives $g(2 x) > 0$", "instance claim"),
        (r"Note that $x > 1$ implies $x^2 > x$", "if claim"),
        (r"Using $x > 1$ gives $x^2 > x$", "reason claim"),
        (r"It suffices to show that $a \le b$", "goal"),
        (r"Then $x + y$ is at most $2 z$", "claim"),
    ],
)
def test_the_words_set_the_mood_of_each_formula(sentence, moods, reading):
    found = reading(sentence)
    assert found.is_understood
    assert [said.mood for said in found.saids if said.piece.clause.relations] == moods.split()


@pytest.mark.parametrize(
    "sentence",
    [
        "Assume $x > 0$ or $y > 0$",
        "Suppose that $x > 0$ implies $y > 0$",
        "Suppose it is not true that $x > 0$",
        "In our experiments, we set $x = 1$",
        "Assume that $x > 0$ in expectation",
        "Suppose that $x > 0$ with probability $1/2$",
        "Let $f(x) = x^2$ on $[0, 1]$",
    ],
)
def test_one_word_that_no_phrase_covers_leaves_the_sentence_unread(sentence, reading):
    assert not reading(sentence).is_understood


@pytest.mark.parametrize(
    ("reason", "method"),
    [
        ("By the Cauchy--Schwarz inequality", "cauchy-schwarz"),
        (r"By H\"older's inequality", "holder"),
        ("By the strong convexity of $f$", "strong-convexity"),
        ("Summing over $t$", "summing"),
        ("Taking expectations", "expectation"),
    ],
)
def test_a_reason_names_its_method(reason, method, reading):
    assert method in METHODS
    assert [name for name, _, _ in reading(reason + ", $a = b$").methods] == [method]
