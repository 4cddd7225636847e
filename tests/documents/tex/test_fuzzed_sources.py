"""Whatever a source holds, reading it ends, with no internal error and each token in its file.

STABPROOF_LONG_TESTS=1 reads 50 times as many documents.
"""

import os
import random

import pytest

from stabproof.documents.manuscript import read_manuscript
from tests.documents.tex.printing import cases

DOCUMENTS = 1000 if os.environ.get("STABPROOF_LONG_TESTS") else 20
TEX = [f"{case.get('preamble', '')}\n{case['body']}" for case in cases().values()]
COMMANDS = sorted({"\\" + word for text in TEX for part in text.split("\\")[1:] for word in part.split("{")[:1]})
SIGNS = [*"{}{}[]()$&#^_*=1a,% \n", "$$", "\n\n", "{}", "#1", "\\", "\\\\", "\\[", "\\]", "% stabproof: skip\n", "𝐰"]
SIGNS += r"\begin{document} \end{document} \documentclass \input \begin \end \ifodd\x \else \fi \@choose".split()
MARKDOWN = r"""$ $$ $` `$ \( \) \[ \] ` ``` ```math ```{prf:lemma} ::: :label: ~~ ** _ > - 1. # --- <del> </del>
<pre> <!-- --> <!--stabproof:skip--> <div> [a](b) ![a](b) &amp; \$ x \le { } \begin{align} \end{align} {eq}`a` (a)
title: \def\a""".split()
MARKDOWN += ["\n", "\n", "\n\n", " ", " ", "    ", "\t"]


def tex(chance):
    text = "".join(chance.sample(TEX, 4))
    for _ in range(chance.randint(1, 25)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(chance.choice([COMMANDS, SIGNS])) + text[at + chance.choice([0, 1, 9]) :]
    return text


def markdown(chance):
    return "".join(chance.choices(MARKDOWN, k=chance.randint(1, 150)))


@pytest.mark.parametrize(("make", "name"), [(tex, "a.tex"), (markdown, "a.md")])
def test_no_source_crashes_the_reader(make, name, write):
    printed = 0
    for seed in range(DOCUMENTS):
        text = make(random.Random(seed))
        manuscript = read_manuscript(write(name, text.encode()))
        assert not [problem for problem in manuscript.problems if "internal" in problem.message], text
        assert all(token.text and 0 <= token.offset <= len(token.source.text) for token in manuscript.tokens), text
        assert all(token.source.name == name for token in manuscript.tokens), text
        printed += len(manuscript.tokens)
    assert printed > 0
