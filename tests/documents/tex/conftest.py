import pytest

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.tex.tokens import PARAGRAPH, SPACE, UNREAD


def without_spaces(manuscript):
    texts = (token.text for token in manuscript.tokens if token.text not in (SPACE, PARAGRAPH))
    return "".join("?" if text == UNREAD else text for text in texts)


@pytest.fixture
def shown():
    """`shown(manuscript)` is its tokens as text, without spaces and with `?` for what is unread."""
    return without_spaces


@pytest.fixture
def printed(write):
    """`printed(text)` is that of a file with this text."""
    return lambda text, name="main.tex": without_spaces(read_manuscript(write(name, text.encode())))
