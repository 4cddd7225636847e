"""What each command means now, and the groups at whose end an earlier meaning returns."""

from __future__ import annotations

from dataclasses import dataclass, field

from stabproof.documents.tex.meanings import Entry
from stabproof.documents.tex.tokens import MAX_DEPTH, Token


@dataclass(eq=False)
class Group:
    opener: str  # "{", "$", "$$", "\\[", "\\begingroup", or an environment's name
    maths: bool = False
    saved: dict[str, Entry | None] = field(default_factory=dict)
    after: list[Token] = field(default_factory=list)  # by `\aftergroup`
    arguments: int = 0  # that the last command printed in it has yet to get


class Groups:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.open = [Group("")]
        self._saving: dict[str, list[Group]] = {}  # the groups that would restore each name

    @property
    def top(self) -> Group:
        return self.open[-1]

    def set(self, name: str, entry: Entry, everywhere: bool = False) -> None:
        if everywhere:
            for group in self._saving.pop(name, ()):
                del group.saved[name]
        elif len(self.open) > 1 and name not in self.top.saved:
            self.top.saved[name] = self.entries.get(name)
            self._saving.setdefault(name, []).append(self.top)
        self.entries[name] = entry

    def begin(self, opener: str, maths: bool | None = None) -> Group:
        self.open.append(Group(opener, self.top.maths if maths is None else maths))
        return self.top

    def find(self, opener: str) -> int:
        """The level of the innermost such group, or 0."""
        levels = range(len(self.open) - 1, max(len(self.open) - MAX_DEPTH, 0), -1)
        return next((level for level in levels if self.open[level].opener == opener), 0)

    def end(self, opener: str) -> None:
        """End the innermost such group, and any that were left open in it."""
        if level := self.find(opener):
            self.unwind(level)

    def unwind(self, level: int, restoring: bool = True) -> None:
        while len(self.open) > max(level, 1):
            self.forget(restoring)
            self.open.pop()

    def forget(self, restoring: bool = True) -> None:
        """Undo the innermost group's definitions."""
        for name, earlier in self.top.saved.items():
            self._saving[name].pop()
            if restoring and earlier is None:
                del self.entries[name]
            elif restoring and earlier:
                self.entries[name] = earlier
        self.top.saved = {}
