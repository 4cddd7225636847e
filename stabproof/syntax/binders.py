"""The grammar of sorts, of declarations, and of the variables after `forall`.

    integer n, T          f : vector, Z -> real          distribution P, Q on X          random vector w
    matrix A, B           matrix(n, d) X                 vector(n) y                     finite S
    forall vector v, w, real s > 0, t in 1..T, z in Z, (h : Z -> real): …

A word such as `vector` holds for the names after it, up to the next such word.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

from stabproof.syntax.cursor import Cursor
from stabproof.syntax.nodes import Node, first_use

SORT_WORDS = frozenset("integer real extended vector truth distribution function sequence set space random".split())
SORT_WORDS |= {"matrix", "finite", "sigma_algebra", "filtration"}
_COMPARISONS = ("<=", "<", ">=", ">", "!=")
_LONGEST_SHAPE = 40
_MAX_RANGES = 2  # a range is read once for each name that shares it, which multiplies when one holds another


class BinderGrammar(Cursor, ABC):
    _open_ranges = 0

    @abstractmethod
    def sum(self) -> Node:
        """An expression with no relation in it."""

    def collection(self) -> Node:
        """What follows `in`: a set, a space, or a range of integers."""
        first = self.sum()
        return self.node("range", first.start, first, self.sum()) if self.accept("..") else first

    def at_declaration(self) -> bool:
        if self._at_sort_word():
            return True
        count = 0
        while self.ahead(count).kind == "name" and self.ahead(count + 1).kind == ",":
            count += 2
        return self.ahead(count).kind == "name" and self.ahead(count + 1).kind == ":"

    def _at_sort_word(self) -> bool:
        after = 1
        if self.at_word("vector", "matrix") and self.ahead().kind == "(":  # a shape, as in `matrix(m, n + 1) A`
            after = 1 + next((count for count in range(_LONGEST_SHAPE) if self.ahead(count).kind == ")"), 0)
        return self.at_word(*SORT_WORDS) and self.ahead(after).kind == "name"

    def _sizes(self, word: str) -> list[Node]:
        if word not in ("vector", "matrix") or not self.accept("("):
            return []
        sizes = [self.sum()]
        if word == "matrix":
            self.expect(",", "`,` and the number of columns")
            sizes.append(self.sum())
        self.expect(")")
        return sizes

    def declaration(self) -> list[Node]:
        """A whole line that declares names. A sort after a colon is for all of them."""
        binders = self.binders()
        if not self.accept(":"):
            return binders
        sort = self.sort(commas=True)
        return [self._ascribed(binder, sort) for binder in binders]

    def parameters(self) -> list[Node]:
        """A definition's parameters, up to its closing bracket. A sort after a colon is for one of them."""
        return self.binders(colons=True)

    def binder(self) -> Node:
        """The variable of a sum or an integral."""
        return self._binder(self._prefix() or self._unsorted(), colons=True)

    def binders(self, colons: bool = False) -> list[Node]:
        found: list[Node] = []
        prefix, first = self._unsorted(), 0
        while not found or self.accept(","):
            if word := self._prefix():
                prefix, first = word, len(found)
            elif self.next.kind == "(" or (colons and self.ahead().kind == ":"):
                prefix = self._unsorted()
            binder = self._binder(prefix, colons)
            if binder.args[0] is not prefix:
                prefix, first = self._unsorted(), len(found) + 1
            found.append(binder)
            if self.at_word("on", "of") and prefix.text in ("distribution", "set", "sequence"):
                self.take()
                sort = prefix._replace(args=(self._simple_sort(),))
                found[first:] = [each._replace(args=(sort, *each.args[1:])) for each in found[first:]]
                prefix, first = self._unsorted(), len(found)
            elif self.last.kind != ")" or len(binder.args) > 1:
                self._share_condition(found, first)
        return found

    def _share_condition(self, found: list[Node], first: int) -> None:
        """In `forall v, w in Omega` and `forall x, y > 0` the condition is on both. In `x, y > x` it is on y."""
        if len(found[-1].args) == 1:
            return
        condition = found[-1].args[1]
        for number in reversed(range(first, len(found) - 1)):
            binder = found[number]
            if len(binder.args) > 1 or first_use(condition.args[1], {binder.text}):
                break
            subject = binder._replace(kind="name", args=())
            own = condition._replace(args=(subject, *condition.args[1:]))
            found[number] = binder._replace(args=(binder.args[0], own))

    def _unsorted(self) -> Node:
        return Node("unsorted", "", (), self.next.start, self.next.end)

    def _prefix(self) -> Node | None:
        if not self._at_sort_word():
            return None
        word = self.take()
        parts = self._sizes(word.text)
        if word.text == "random":
            if self.at_word("random") and self.ahead().kind == "name":
                raise self.unexpected("a name")
            parts = [self._prefix() or self._unsorted()]
        return self.node("sort", word.start, *parts, text=word.text)

    def _binder(self, sort: Node, colons: bool) -> Node:
        bracketed = self.accept("(")
        token = self.expect("name", "the name of a variable")
        name = self.node("name", token.start, text=token.text)
        binder = self.node("binder", token.start, sort, text=token.text)
        if "." in token.text:
            raise self.error(f"`{self.typed(token)}` is not a name: `.` has no meaning here", token)
        if (bracketed or colons) and self.accept(":"):
            binder = self._ascribed(binder, self.sort(commas=bracketed))
        if bracketed:
            self.expect(")")
        if self.next.kind not in ("in", *_COMPARISONS):
            return binder
        if self._open_ranges == _MAX_RANGES:
            raise self.error(f"this is past the nesting limit of {_MAX_RANGES} for ranges inside ranges", self.next)
        self._open_ranges += 1
        self.descend()
        if self.accept("in"):
            condition = self.node("in", token.start, name, self.collection())
        else:
            relation = self.take().kind
            condition = self.node("chain", token.start, name, self.sum(), text=relation)
        self.depth, self._open_ranges = self.depth - 1, self._open_ranges - 1
        return binder._replace(args=(binder.args[0], condition))

    def _ascribed(self, binder: Node, sort: Node) -> Node:
        word = binder.args[0]
        if word.text == "random":
            sort = word._replace(args=(self._ascribed(binder._replace(args=word.args), sort).args[0],))
        elif word.text in ("sequence", "set", "distribution") and not word.args:
            sort = word._replace(args=(sort,))
        elif word.kind != "unsorted" and word.text != "function":
            raise self.error(f"`{binder.text}` already has a sort: `{word.text}`", sort)
        return binder._replace(args=(sort, *binder.args[1:]))

    def sort(self, commas: bool = False) -> Node:
        """`A, B -> C` is `A -> B -> C`, where commas are not needed for something else."""
        start, depth, parts = self.next.start, self.depth, [self._simple_sort()]
        while commas and self.accept(","):
            self.descend()
            parts.append(self._simple_sort())
        if len(parts) > 1 or self.next.kind == "->":
            self.expect("->")
            self.descend()
            parts.append(self.sort(commas))
        self.depth = depth
        return self.node("sort", start, *parts, text="->") if len(parts) > 1 else parts[0]

    def _simple_sort(self) -> Node:
        start = self.next.start
        self.descend()
        if self.accept("("):
            parts = [self.sort()]
            if self.accept(","):
                parts.append(self.sort())
            self.expect(")")
            sort = self.node("sort", start, *parts, text=",") if len(parts) > 1 else parts[0]
        else:
            word, parts = self.expect("name", "a sort, such as `real` or `vector`").text, []
            if word == "points" and self.accept("("):
                while not parts or self.accept(","):
                    parts.append(self.sum())
                self.expect(")")
            elif word in ("distribution", "set", "sequence") and self.at_word("on", "of"):
                self.take()
                parts.append(self._simple_sort())
            elif word == "random":
                parts.append(self.sort())
            sort = self.node("sort", start, *parts, *self._sizes(word), text=word)
        self.depth -= 1
        return sort
