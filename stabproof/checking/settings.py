"""The options of a run, and the `[tool.stabproof]` table that gives their defaults."""

from __future__ import annotations

from collections.abc import Callable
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


def configured(start: Path) -> dict[str, Any]:
    """The table of the nearest `pyproject.toml` that has one, with its paths made usable from `start`."""
    for folder in (start, *start.parents):
        path = folder / "pyproject.toml"
        try:
            # Only a file that names this tool is parsed: a fault in any other is not ours to report.
            if b"stabproof" not in (content := path.read_bytes().replace(b"\0", b"")) or not _has_table(content):
                continue
        except OSError:
            continue
        return _table(path, Path(*[".."] * (len(start.parts) - len(folder.parts))))
    return {}


def _has_table(content: bytes) -> bool:
    squeezed = content.translate(None, b" \t\"'")
    return b"tool.stabproof" in squeezed or b"[tool]" in squeezed


def _table(path: Path, base: Path) -> dict[str, Any]:
    import re
    import tomllib

    text, name = read_text(path), str(base / path.name)
    lines = text.split("\n")
    try:
        table = tomllib.loads(text).get("tool", {}).get("stabproof", {})
    except tomllib.TOMLDecodeError as error:
        at = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        place = Place(name, int(at[1]), int(at[2]), lines[int(at[1]) - 1]) if at else Place(name, len(lines))
        raise InputError(f"not valid TOML: {str(error).partition(' (at ')[0]}", place) from None
    if not isinstance(table, dict):
        raise InputError("`tool.stabproof` must be a table", Place(name))
    start = next((number for number, line in enumerate(lines) if "tool.stabproof" in line), 0)
    settings: dict[str, Any] = {}
    for key, value in table.items():
        if problem := _problem(key.replace("_", "-"), value):
            number = next((n for n in range(start, len(lines)) if lines[n].lstrip().startswith(key)), start)
            raise InputError(problem, Place(name, number + 1, 1, lines[number], len(lines[number])))
        if key in ("paths", "macros"):
            value = [base / item for item in value]
        settings[key.replace("-", "_")] = base / value if key == "out" else value
    return settings
