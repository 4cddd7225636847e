"""The workflow commands that make GitHub show a message beside its line."""

from __future__ import annotations

import os
from pathlib import Path

from stabproof.checking.results import Status
from stabproof.errors import Place
from stabproof.output.messages import Message
from stabproof.output.text import inert


def annotation(message: Message, place: Place) -> str:
    def escaped(text: str, characters: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in characters else c for c in text)

    level = "warning" if message.status == Status.OPEN else "error"
    file, title = (escaped(inert(text), "%:,") for text in (repository_path(place.file), message.label))
    body = escaped("\n".join(map(inert, [message.summary, *message.details])), "%\n")
    return f"::{level} file={file},line={place.line},col={place.column},title={title}::{body}"


def repository_path(file: str) -> str:
    """From the root of the git work tree that holds the file, which is how GitHub looks it up."""
    path = Path(os.path.abspath(file))
    root = next((folder for folder in path.parents if os.path.exists(folder / ".git")), None)
    return (path.relative_to(root) if root else Path(file)).as_posix()
