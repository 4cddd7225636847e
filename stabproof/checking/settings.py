"""The options of a run, and the `[tool.stabproof]` table that gives their defaults."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stabproof.errors import InputError, Place
from stabproof.reading import read_text
from stabproof.workers.pool import cores

FORMATS = ("tex", "pdf", "html")
_LONGEST = 1_000_000


@dataclass(frozen=True)
class Settings:
    timeout: float = 10
    jobs: int = field(default_factory=lambda: min(cores(), 8))  # each worker may take 2 GB
    cache: bool = True

    def __post_init__(self) -> None:
        for name in ("timeout", "jobs", "cache"):
            if problem := _problem(name, getattr(self, name)):
                raise InputError(problem)


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool)


def _is_paths(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_KINDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "timeout": (
        lambda value: isinstance(value, int | float) and not _is_flag(value) and 0 < value <= _LONGEST,
        f"a positive number of seconds, at most {_LONGEST:,}",
    ),
    "jobs": (lambda value: type(value) is int and 1 <= value <= 1024, "a whole number from 1 to 1024"),
    "cache": (_is_flag, "true or false"),
    "allow-unknown": (_is_flag, "true or false"),
    "strict": (_is_flag, "true or false"),
    "paths": (_is_paths, "a list of paths"),
    "macros": (_is_paths, "a list of paths"),
    "out": (lambda value: isinstance(value, str), "a path"),
    "format": (lambda value: value in FORMATS, "one of " + ", ".join(FORMATS)),
}


def _problem(name: str, value: Any) -> str:
    if name not in _KINDS:
        return f"there is no setting `{name}`; the settings are {', '.join(_KINDS)}"
    fits, wanted = _KINDS[name]
    return "" if fits(value) else f"`{name}` must be {wanted}, not {value!r}"


def configured(start: Path, wanted: Container[str], root: Path | None = None) -> dict[str, Any]:
    """The wanted settings of the nearest `pyproject.toml` that has the table.

    Its paths are made usable from `start`. They must lie in `root`, or else in the file's own project:
    a stranger's settings reach nothing of the user's.
    """
    for folder in (start, *start.parents):
        try:
            text = read_text(folder / "pyproject.toml")
        except InputError:
            continue
        # Only a file that names this tool is parsed: a fault in any other is not ours to report.
        if "stabproof" in text and re.search(r"""tool["']?\s*(\.\s*["']?stabproof|\])""", text):
            base = Path(*[".."] * (len(start.parts) - len(folder.parts)))
            project = next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), folder)
            return _table(text, base, wanted, root or project)
    return {}


def _table(text: str, base: Path, wanted: Container[str], project: Path) -> dict[str, Any]:
    import tomllib

    name, lines = str(base / "pyproject.toml"), text.split("\n")
    try:
        tools = tomllib.loads(text).get("tool", {})
    except tomllib.TOMLDecodeError as error:
        at = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        place = Place(name, int(at[1]), int(at[2]), lines[int(at[1]) - 1]) if at else Place(name, len(lines))
        raise InputError(f"not valid TOML: {str(error).partition(' (at ')[0]}", place) from None
    table = tools.get("stabproof", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise InputError("`tool.stabproof` must be a table", Place(name))
    start = next((number for number, line in enumerate(lines) if "tool.stabproof" in line), 0)
    settings: dict[str, Any] = {}
    for key, value in table.items():
        number = next((n for n in range(start, len(lines)) if lines[n].lstrip().startswith(key)), start)
        place = Place(name, number + 1, 1, lines[number], len(lines[number]))
        if problem := _problem(key.replace("_", "-"), value):
            raise InputError(problem, place)
        if key.replace("-", "_") not in wanted:
            continue
        if key in ("paths", "macros"):
            value = [_inside(base / item, project, place) for item in value]
        settings[key.replace("-", "_")] = _inside(base / value, project, place) if key == "out" else value
    return settings


def _inside(path: Path, project: Path, place: Place) -> Path:
    if "\0" in str(path) or not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(project)):
        raise InputError(
            f"{path} lies outside this project; to allow it, name a folder that holds both with --root", place
        )
    return path
