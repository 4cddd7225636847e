"""Terms as LaTeX, in the author's spelling: nothing is reordered or simplified, and no needed bracket is left out.

Each operation gives a `Box` with a level, and asks for a level of each argument. A fraction, root or exponential that
is too wide for a line is set in a form that can be broken. The output needs amsmath and amssymb alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from math import inf

from stabproof.report import formulas, operators, vocabulary
from stabproof.report.boxes import Box, Level, Style, fenced, gap, listed, piece, row
from stabproof.report.symbols import SCRIPT, Names, digits, operator, whole, words
from stabproof.terms.sorts import BOOL, INT
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import CHI2, HELLINGER2, KL, NORMAL, OUTCOME, TRIANGULAR, TV

_FUNCTIONS = {
    **{
        name: piece(f"\\{name}", 0.2 + 0.5 * len(name)) for name in "exp log sin cos tan sinh cosh tanh min max".split()
    },
    "first": piece(r"\operatorname{pr}_{1}", 1.5),
    "second": piece(r"\operatorname{pr}_{2}", 1.5),
    "atan": piece(r"\arctan", 3),
    "Gamma": piece(r"\Gamma", 0.65),
}
_DIVERGENCES = {
    KL.label: operator("KL"),
    TV.label: operator("TV"),
    CHI2.label: piece(r"\chi^{2}", 1.1),
    HELLINGER2.label: piece(r"\mathrm{H}^{2}", 1.2),
    TRIANGULAR.label: piece(r"\Delta", 0.85),
}
_FENCES = {
    "abs": (r"\lvert", r"\rvert"),
    "norm": (r"\lVert", r"\rVert"),
    "floor": (r"\lfloor", r"\rfloor"),
    "ceil": (r"\lceil", r"\rceil"),
    "inner": (r"\langle", r"\rangle"),
    "pair": ("(", ")"),
}
_PLUS, _MINUS = gap(" + ", 1.25, 4, "{} + "), gap(" - ", 1.25, 4, "{} - ")
TIMES = r"{} \times "


def latex(term: Term) -> str:
    """The term for a display of one line, without dollar signs."""
    return Printer(Names([term])).box(term).tex


class Printer:
    """Sets the terms of one statement. No fraction, root or exponent that it sets is wider than `width`."""

    def __init__(self, names: Names, width: float = inf, style: Style = Style.DISPLAY) -> None:
        self.names, self.width, self.style = names, width, style
        self._done: dict[int, tuple[Term, Box]] = {}
        self._styles = {style: self}
        self._hidden = {OUTCOME}  # arguments that go without saying

    def within(self, style: Style) -> Printer:
        style = max(style, self.style)
        if style not in self._styles:
            self._styles[style] = Printer(self.names, self.width, style)
            self._styles[style]._styles, self._styles[style]._hidden = self._styles, self._hidden
        return self._styles[style]

    def hiding(self, variable: Term) -> Printer:
        other = Printer(self.names, self.width, self.style)
        other._hidden = self._hidden | {variable}
        return other

    @property
    def inline(self) -> Printer:
        return self.within(Style.TEXT)

    def script(self, term: Term) -> Box:
        return self.within(Style.SCRIPT).box(term)

    def tall(self, size: int) -> int:
        """The size of the brackets around something that needs this size in a display."""
        return (size, min(size, 1), 0)[self.style]

    def box(self, term: Term) -> Box:
        # By identity, as equal terms may be spelled differently. The entry keeps the term, and so its id, alive.
        if id(term) not in self._done:
            self._done[id(term)] = term, self._build(term)
        return self._done[id(term)][1]

    def fence(self, left: str, box: Box, right: str) -> Box:
        """Brackets, a size larger than any of their own kind inside."""
        nested = left == "(" and any(cell.tex == left for cell in box.cells) and box.width > 7
        return fenced(left, replace(box, size=max(box.size, self.tall(1))) if nested else box, right)

    def called(self, head: Box, arguments: Iterable[Term]) -> Box:
        return row(head, self.fence("(", listed(map(self.box, arguments)), ")"))

    def _build(self, term: Term) -> Box:
        op, args = term.op, term.args
        if term.sort == BOOL and op not in ("var", "call", "apply", "provided", "ite"):
            return formulas.formula(self, term)
        if (special := vocabulary.special(self, term) or operators.binder(self, term)) is not None:
            return special
        if op in _FENCES:
            return self.fence(_FENCES[op][0], listed(map(self.box, args)), _FENCES[op][1])
        match op:
            case "var":
                return self.names[term.data].box
            case "num":
                return self._numeral(term)
            case "add":
                return self.added(term)
            case "neg":
                return self.negated(self.box(args[0]))
            case "mul":
                return self.multiplied([self._factor(arg) for arg in args])
            case "div":
                return self._quotient(*args)
            case "pow":
                return self._raised(self.box(args[0]), args[1])
            case "apply" if term.hint == "in":
                member, members = (self.box(arg).at(Level.SUM) for arg in reversed(args))
                return row(member, gap(r" \in ", 1.25, 2), members, level=Level.RELATION)
            case "apply":
                return self._applied(term)
            case "call":
                return self._defined(term)
            case "real" | "index":  # a reader puts the first there, and a point is printed as its number
                return self.box(args[0])
            case "provided" if term.hint:
                return self.box(args[0])
            case "provided":
                condition = self.box(args[1])
                return fenced("(", row(self.box(args[0]), gap(r"\text{ provided }", 4.6, 0), condition), ")")
            case "exp" if self.script(args[0]).width < 9 and not _has_exponential(args[0]):
                return self._raised(self.names.euler, args[0])
            case "sqrt":
                inside = self.box(args[0])
                if inside.width > self.width - 2:
                    return row(inside.at(Level.ATOM), piece("^{1/2}", 1.3), level=Level.POWER)
                return piece(rf"\sqrt{{{inside.tex}}}", inside.width + 1, Level.FRACTION, inside.size)
            case "factorial":
                return row(self.box(args[0]).at(Level.ATOM), piece("!", 0.3), level=Level.POWER)
            case "binomial":
                top, bottom = map(self.within(Style.TEXT).box, args)
                tex = rf"\binom{{{top.tex}}}{{{bottom.tex}}}"
                return piece(tex, max(top.width, bottom.width) + 1.5, size=self.tall(3))
            case "polygamma":
                order = self.script(args[0])
                return self.called(piece(rf"\psi^{{({order.tex})}}", 1.4 + SCRIPT * order.width), args[1:])
            case "basis":
                number = self.script(args[0])
                return piece(rf"\mathbf{{e}}_{{{number.tex}}}", 0.6 + SCRIPT * number.width)
            case "point":
                return whole(term.data)
            case "log" if term.hint == "ln":
                return self.called(piece(r"\ln", 1), args)
        constants = {"pi": self.names.pi, "e": self.names.euler, "dim": self.names.dimension}
        constants |= {"oo": piece(r"\infty", 1), "origin": piece(r"\mathbf{0}", 0.6)}
        return constants.get(op) or self.called(_FUNCTIONS.get(op) or operator(op), args)

    def _numeral(self, term: Term) -> Box:
        value = abs(term.data)
        if term.hint and re.fullmatch(r"-?[0-9.]+([eE][-+]?[0-9]+)?", term.hint):
            box = digits(term.hint.removeprefix("-"))
        elif value.denominator == 1:
            box = whole(value.numerator)
        else:
            box = self._fraction(whole(value.numerator), whole(value.denominator))
        return self.negated(box) if term.data < 0 else box

    def added(self, term: Term) -> Box:
        parts = list(term.args)
        while parts[0].op == "add" and not parts[0].hint:
            parts[:1] = parts[0].args
        boxes = []
        for place, part in enumerate(parts):
            negative = part.op == "neg" and place > 0
            box = self.box(part.args[0] if negative else part)
            if not (box.level == Level.SUPREMUM and place == len(parts) - 1):
                box = box.at(Level.OPERATOR if place else Level.NEGATIVE)
            boxes += [_MINUS if negative else _PLUS, box]
        return row(*boxes[1:], level=Level.SUM)

    def negated(self, box: Box) -> Box:
        return row(piece("-", 0.8), box.at(Level.OPERATOR), level=Level.NEGATIVE)

    def _factor(self, term: Term) -> Box:
        """A product inside a product keeps the brackets that its author gave it."""
        return self.box(term).at(Level.ATOM) if (term.op, term.hint) == ("mul", "()") else self.box(term)

    def multiplied(self, factors: list[Box]) -> Box:
        first, *middle, last = factors
        # A leading sign, and a last factor that is open to its right, read the same for the whole product.
        signed = first.level == Level.NEGATIVE and _closed(first)
        boxes = [first if signed else first.at(Level.PRODUCT), *(box.at(Level.PRODUCT) for box in middle)]
        boxes.append(last if last.level == Level.OPERATOR and _is_operator(last) else last.at(Level.PRODUCT))
        parts = [boxes[0]]
        for left, right in pairwise(boxes):
            parts += [_times(left, right), right]
        return row(*parts, level=Level.NEGATIVE if signed else min(Level.PRODUCT, boxes[-1].level))

    def _quotient(self, top: Term, bottom: Term) -> Box:
        if self.style == Style.DISPLAY and _is_operator(self.box(top)) and self.box(top).level == Level.OPERATOR:
            # A sum or an integral would be cramped on top of a fraction.
            if (factor := self._fraction(whole(1), self.inline.box(bottom))).level == Level.FRACTION:
                return self.multiplied([factor, self.box(top)])
        box = self._fraction(*map(self._storey, (top, bottom)))
        return box if box.level == Level.FRACTION else _slashed(self.box(top), self.box(bottom))

    def _storey(self, term: Term) -> Box:
        """The top or the bottom of a fraction, which is never another stacked one."""
        return _slashed(*map(self.inline.box, term.args)) if term.op == "div" else self.inline.box(term)

    def _fraction(self, top: Box, bottom: Box) -> Box:
        width = max(top.width, bottom.width) + 0.3
        simple = top.level >= Level.PRODUCT and bottom.level >= Level.POWER and width < 4
        if self.style == Style.SCRIPT or (self.style == Style.TEXT and simple) or width > self.width:
            return _slashed(top, bottom)
        scale = 1 if self.style == Style.DISPLAY else 0.85
        size = self.tall(2 if width < 2.5 and not (top.size or bottom.size) else 3)
        return piece(rf"\frac{{{top.tex}}}{{{bottom.tex}}}", scale * width, Level.FRACTION, size)

    def _raised(self, base: Box, exponent: Term) -> Box:
        power = self.script(exponent)
        if SCRIPT * power.width > self.width - 4:
            return row(operator("pow"), fenced("(", listed([base, self.box(exponent)]), ")"))
        return row(base.at(Level.ATOM), piece(f"^{{{power.tex}}}", 0.1 + SCRIPT * power.width), level=Level.POWER)

    def _applied(self, term: Term) -> Box:
        """`w(t)(ω)` is w with the subscript t: leading integers become a subscript, and the outcome is hidden."""
        arguments: list[Term] = []
        numbered: list[bool] = []
        while term.op == "apply":
            term, argument = term.args
            if argument not in self._hidden:
                arguments.insert(0, argument)
                numbered.insert(0, term.sort.parts[0] == INT or (term.op == "var" and term.data in self.names.indexed))
        head = self.box(term)
        if term.op == "var" and self.names.takes_subscript(term.data):
            indices: list[Box] = []
            while arguments and numbered[len(indices)] and self.script(arguments[0]).width < 6:
                indices.append(self.script(arguments.pop(0)))
            if indices:
                name, below = self.names[term.data], listed(indices)
                head = name._replace(subscript=below.tex, width=name.width + SCRIPT * below.width).box
        if len(arguments) == 1 and arguments[0].op == "pair":
            arguments = list(arguments[0].args)
        return self.called(head.at(Level.POWER), arguments) if arguments else head

    def _defined(self, term: Term) -> Box:
        definition = term.data[0]
        if definition.label == NORMAL.label:
            return row(
                piece(r"\mathcal{N}", 1), self.fence("(", listed([self.box(term.args[0]), piece("I", 0.5)]), ")")
            )
        if phrase := self.phrase(term):
            parts = [box for part in phrase for box in (_breakable(part) if isinstance(part, str) else [part])]
            return row(*parts, level=Level.RELATION)
        head = _DIVERGENCES.get(definition.label) or self.defined_name(definition.name)
        return self.called(head, term.args) if term.args else head

    def phrase(self, term: Term) -> list[str | Box]:
        """A defined property as words and arguments; empty if it has no words."""
        parts = self.names.phrases.get(term.data[0].label, ()) if term.op == "call" else ()
        found: list[str | Box] = []
        for part, following in pairwise((*parts, "")):
            level = Level.PRODUCT if str(following).startswith("-") else Level.SUM  # (1 − α)-expansive
            found.append(part if isinstance(part, str) else self.box(term.args[part]).at(level))
        return found

    def defined_name(self, name: str) -> Box:
        """A letter stays a letter, and a word is set upright."""
        look = self.names[name]
        is_word = look.letter.startswith((r"\mathit", r"\textit"))
        return operator(name.replace("_", " ")) if is_word else look.box


def _breakable(text: str) -> list[Box]:
    """Words after which a line may end, unless they are joined to what follows."""
    return [words(text), *[gap("", 0, 3)] * text.endswith(" ")]


def _has_exponential(term: Term) -> bool:
    return term.op in ("exp", "sum", "integral", "integ") or any(map(_has_exponential, term.args))


def _slashed(top: Box, bottom: Box) -> Box:
    signed = top.level == Level.NEGATIVE and _closed(top)
    parts = top if signed else top.at(Level.PRODUCT), gap("/", 0.5, 6, r"\big/"), bottom.at(Level.POWER)
    return row(*parts, level=Level.NEGATIVE if signed else Level.OPERATOR)


def _is_operator(box: Box) -> bool:
    return box.cells[0].tex.startswith((r"\sum", r"\int", r"\overline{\int}"))


def _closed(box: Box) -> bool:
    """Whether a factor may follow this negative term without falling under a sum's sign or a slash."""
    return not any(cell.tex.startswith((r"\sum", r"\int", "/")) for cell in box.cells)


def _times(left: Box, right: Box) -> Box:
    """The sign between two factors: none, unless they would read as one numeral, one name or a mixed number."""
    end, start = left.cells[-1].tex, right.cells[0].tex
    numeral_before = re.fullmatch(r"[0-9.]+", end) is not None
    if re.match(r"[0-9.]", start) or (start.startswith(r"\frac") and (numeral_before or end.startswith(r"\frac"))):
        return gap(r" \cdot ", 0.75, 7, TIMES)
    wordy = any(part.startswith((r"\mathit", r"\text")) for part in (end, start)) or start == r"\mathbb{E}"
    bracket = start.endswith("(") and not numeral_before and not end.endswith(")")
    if (
        wordy
        or bracket
        or (end.endswith("Vert") and start.endswith("Vert"))
        or end.startswith(r"\sqrt")
        or (end.endswith(")") and not start.endswith("("))
    ):
        return gap(r"\,", 0.17, 7, TIMES)
    return gap("", 0.05, 7 if max(left.width, right.width) > 3 else 16, TIMES)
