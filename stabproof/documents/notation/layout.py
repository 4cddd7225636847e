"""A formula's tree as plain text or as LaTeX, with no more brackets than it needs.

Besides the parser's nodes it takes `name`, whose `text` has numbered holes for its arguments, `phrase`, the same for
something that is true or false, `implies` and `fun`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from stabproof.documents.formulas.nodes import HIDDEN, HOLE, MEASURE, TRUTH, UNMARKED, UNNAMED, Node
from stabproof.documents.notation.names import APART, HOLES, filled, spelt_text, template

# An OPERATOR, such as a sum, reaches as far to the right as it can.
BINDER, OR, AND, RELATION, SUM, OPERATOR, PRODUCT, POWER, ATOM = range(9)
_Printed = tuple[str, int]
_SIGNS = {"sum": "∑", "prod": "∏", "integral": "∫", "cup": "⋃", "cap": "⋂"}
_SET_SIGNS = {"cup": "∪", "cap": "∩", "setminus": "∖", "times": "×"}
_SORTS = {"real": "ℝ", "integer": "ℤ", "vector": "ℝ", "matrix": "ℝ"}
_BRACKETED = {"floor": "⌊①⌋", "ceil": "⌈①⌉", "abs": "|①|", "inner": "⟨①, ②⟩", "indicator": "𝟙{①}"}
_WORDS = re.compile(r" (and|or|if|else|is|are|has|of|at|almost|range) ")
_OPERATOR_NAMES = re.compile(r"\\mathrm\{(exp|log|sin|cos|tan|sinh|cosh|tanh|min|max|sup|inf|det|lim|liminf|limsup)\}")


def node_text(node: Node) -> str:
    return _Layout(latex=False).at(node, BINDER)


def node_latex(node: Node) -> str:
    """LaTeX that needs only amsmath and amssymb."""
    return _OPERATOR_NAMES.sub(r"\\\1 ", _Layout(latex=True).at(node, BINDER)).strip()


def holes(count: int, start: int = 0) -> list[str]:
    return list(HOLES[start : start + count])


def call_template(head: str, arguments: Sequence[str], gaps: str = "") -> str:
    """`gaps` are a call's separators, if they are not all commas."""
    marks = gaps if len(gaps) == len(arguments) - 1 else "," * len(arguments)
    rest = (f"{' ' * (mark in '|‖')}{mark} {argument}" for mark, argument in zip(marks, arguments[1:], strict=False))
    return f"{head}({arguments[0]}{''.join(rest)})"


def form_template(form: Node) -> str:
    numbers = iter(HOLES)
    return re.sub(HOLE, lambda _: next(numbers, "…"), spelt_text(form.text))


class _Layout:
    def __init__(self, latex: bool) -> None:
        self.latex = latex

    def at(self, node: Node, level: int) -> str:
        printer: Callable[[Node], _Printed] = getattr(self, "_" + node.op, self._function)
        text, own = printer(node)
        return text if own >= level else self.fill("(①)", text)

    def fill(self, form: str, *parts: str) -> str:
        if self.latex:
            form = re.sub(r"(?<=[a-z]{2}) | (?=[a-z]{2})", "~", form) if re.search(_WORDS, form) else form
        text = filled(form, parts, self.latex)
        if self.latex and form[:1] + form[-1:] in ("()", "||", "‖‖") and re.search(r"\\(frac|sum|prod|int)\b", text):
            text = re.sub(r"^(\\\||.)(.*?)(\\\||.) ?$", r"\\left\1 \2 \\right\3", text)
        return text

    def shown(self, form: str, nodes: Sequence[Node], level: int = BINDER) -> str:
        return self.fill(form, *(self.at(node, level) for node in nodes))

    def joined(self, sign: str, nodes: Sequence[Node], level: int) -> str:
        return self.fill(f"①{sign}②", "", "").join(self.at(node, level) for node in nodes)

    def _num(self, node: Node) -> _Printed:
        return node.text, ATOM

    def _size(self, node: Node) -> _Printed:
        return self.shown(node.text.partition(" ")[0] + "(①)", node.args), ATOM

    def _const(self, _: Node) -> _Printed:
        return self.fill("∞"), ATOM

    def _name(self, node: Node) -> _Printed:
        if node.text.partition(APART)[0] == HOLES[0] and node.args:
            return self.at(node.args[0], SUM), SUM
        # A hole with neither a bracket nor a comma beside it is an operand, and not an argument.
        operands = re.findall(rf"(?<![_^({{\[⟨|‖,;])(?<![,;|‖] )([{HOLES}])(?![)}}\]⟩,;|‖])", node.text)
        levels = [ATOM if hole in operands else BINDER for hole in HOLES]
        text = self.fill(node.text, *map(self.at, node.args, levels))
        outside = re.sub(r"\(.*\)|\{.*\}|\[.*\]|⟨.*⟩|‖.*‖|¦.*", "", node.text)
        return text, SUM if " " in outside.removeprefix("∇^2 ") else POWER if "^" in outside else ATOM

    def _phrase(self, node: Node) -> _Printed:
        return self.shown(node.text, node.args, RELATION if "surely" in node.text else SUM), RELATION

    def _sym(self, node: Node) -> _Printed:
        if node.text.startswith(HIDDEN):
            return self.fill(spelt_text(node.text[1:-1]) or "·"), ATOM
        return self._name(Node("name", node.args, template(node.text, tuple(holes(len(node.args))))))

    def _call(self, node: Node) -> _Printed:
        head, *arguments = node.args
        if len(node.args) > len(HOLES):
            arguments = [*arguments[:3], Node("name", (), "…")]
        form = call_template("①", holes(len(arguments), 1), node.text)
        return self.shown(form, [head, *arguments]), ATOM

    def _opaque(self, node: Node) -> _Printed:
        return self._name(Node("name", (), spelt_text(node.text) or "·"))

    def _form(self, node: Node) -> _Printed:
        return self._name(Node("name", node.args, form_template(node)))

    def _order(self, node: Node) -> _Printed:
        return self.shown(template(node.text.partition(" ")[0]) + "(①)", node.args), ATOM

    def _add(self, node: Node) -> _Printed:
        if len(node.args) == 1:
            return self.at(node.args[0], SUM), SUM
        pieces = [self.at(node.args[0], SUM)]
        for part in node.args[1:]:
            is_minus = part.op == "neg"
            pieces.append(("- " if is_minus else "+ ") + self.at(part.args[0] if is_minus else part, OPERATOR))
        return " ".join(pieces), SUM

    def _neg(self, node: Node) -> _Printed:
        return "-" + self.at(node.args[0], OPERATOR), SUM

    def _mul(self, node: Node) -> _Printed:
        *first, last = node.args
        texts = [*(self.at(factor, PRODUCT) for factor in first), self.at(last, OPERATOR)]
        level = OPERATOR if last.op in (*_SIGNS, "over", "sup", "inf", "limit", "derivative") else PRODUCT
        if not self.latex:
            return "*".join(texts), level
        return texts[0] + "".join((r" \cdot " if text[0].isdigit() else " ") + text for text in texts[1:]), level

    def _applied(self, node: Node) -> _Printed:
        return " ".join(self.at(arg, POWER) for arg in node.args), PRODUCT

    def _div(self, node: Node) -> _Printed:
        top, bottom = node.args
        if self.latex:
            return f"\\frac{{{self.at(top, BINDER)}}}{{{self.at(bottom, BINDER)}}}", POWER
        return f"{self.at(top, PRODUCT)}/{self.at(bottom, POWER)}", PRODUCT

    def _pow(self, node: Node) -> _Printed:
        base, exponent = self.at(node.args[0], ATOM), self.at(node.args[1], BINDER if self.latex else ATOM)
        return (f"{{{base}}}^{{{exponent}}}" if self.latex else f"{base}^{exponent}"), POWER

    def _transpose(self, node: Node) -> _Printed:
        return self._pow(Node("pow", (node.args[0], Node("name", (), "⊤"))))

    def _entry(self, node: Node) -> _Printed:
        base, *indices = node.args
        if base.op == "name" and (found := re.fullmatch(rf"([^(^]*)_(?:([{HOLES}])|\{{([^{{}}]*)\}})", base.text)):
            listed = ",".join([found[2] or found[3], *holes(len(indices), len(base.args))])
            return self._name(Node("name", (*base.args, *indices), f"{found[1]}_{{{listed}}}"))
        inside = self.at(base, BINDER)
        is_letter = base.op in ("name", "sym") and not re.search(r"[_ (]", inside.strip())
        form = ("①" if is_letter else "(①)") + "_" + ("②" if len(indices) == 1 else "{②}")
        return self.fill(form, inside, self.joined(",", indices, BINDER)), ATOM

    def _function(self, node: Node) -> _Printed:
        name = node.text if node.op == "fn" else node.op
        if name in _BRACKETED:
            return self.shown(_BRACKETED[name], node.args), ATOM
        if name == "factorial":
            return self.at(node.args[0], ATOM) + "!", POWER
        if self.latex and name in ("sqrt", "binomial"):
            return "\\" + name[:5] + "".join(f"{{{self.at(arg, BINDER)}}}" for arg in node.args), ATOM
        return self.fill(name.replace("_", " ")) + self.fill("(①)", self.joined(", ", node.args, BINDER)), ATOM

    def _norm(self, node: Node) -> _Printed:
        text = self.shown("‖①‖", node.args[:1])
        if node.args[1:] and not node.text.startswith("L^"):
            return text + self.shown("_①" + "^*" * node.text.endswith("*"), node.args[1:2]), ATOM
        return text + (self.fill("_①", self.fill(spelt_text(node.text))) if node.text else ""), ATOM

    def _matrix(self, node: Node) -> _Printed:
        width = int(node.text)
        rows = [
            [self.at(cell, BINDER) for cell in node.args[at : at + width]] for at in range(0, len(node.args), width)
        ]
        if self.latex:
            return r"\begin{pmatrix}" + r" \\ ".join(" & ".join(row) for row in rows) + r"\end{pmatrix}", ATOM
        return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]", ATOM

    def _sum(self, node: Node) -> _Printed:
        variable, body, low, high = node.args
        sign = self.shown(_SIGNS[node.op] + "_{①=②}^③", [variable, low, high])
        return f"{sign} {self.at(body, OPERATOR)}", OPERATOR

    _prod = _sum

    def _integral(self, node: Node) -> _Printed:
        variable, body, *limits = node.args
        sign = self.shown("∫_①^②", limits) if limits else self.fill("∫")
        return f"{sign} {self.at(body, OPERATOR)} {self._differential(variable)}".rstrip(), OPERATOR

    def _differential(self, variable: Node) -> str:
        if variable.text == UNMARKED:
            return ""
        return (r"\, d " if self.latex else "d") + self.at(variable, ATOM)

    def _over(self, node: Node) -> _Printed:
        variable, body, within = node.args
        if node.text == "integral" and MEASURE in within.text:
            where, _, measure = spelt_text(within.text).partition(MEASURE)
            sign = self.fill("∫_①", self.fill(where)) if where else self.fill("∫")
            point = "" if measure.startswith(node_text(variable)) else self.shown("(①)", [variable])
            return f"{sign} {self.at(body, OPERATOR)} {self._differential(Node('name', (), measure))}{point}", OPERATOR
        text = f"{self._subscripted(_SIGNS[node.text], variable, within)} {self.at(body, OPERATOR)}"
        return (f"{text} {self._differential(variable)}".rstrip() if node.text == "integral" else text), OPERATOR

    def _subscripted(self, sign: str, variable: Node, within: Node) -> str:
        parts = _said(within)
        first = parts[0].args[:2] if parts else ()
        is_shown = variable in first or variable.text.startswith(HIDDEN) or (bool(parts) and parts[0].op == "opaque")
        below = self.joined(", ", parts, RELATION)
        if variable.text.startswith(HIDDEN):
            below = self.at(variable, BINDER)
        elif not is_shown:
            below = self.at(variable, BINDER) + f": {below}" * bool(below)
        return self.fill(sign + "_①", below)

    def _sup(self, node: Node) -> _Printed:
        variable, body, within = node.args
        return f"{self._subscripted(node.text or node.op, variable, within)} {self.at(body, OPERATOR)}", OPERATOR

    _inf = _sup

    def _argmin(self, node: Node) -> _Printed:
        variable, body, within = node.args
        is_greatest = body.op == "neg"
        return self._sup(
            Node(
                "sup", (variable, body.args[0] if is_greatest else body, within), "argmax" if is_greatest else "argmin"
            )
        )

    def _limit(self, node: Node) -> _Printed:
        variable, body, point = node.args
        return f"{self.shown(node.text + '_{①→②}', [variable, point])} {self.at(body, OPERATOR)}", OPERATOR

    def _derivative(self, node: Node) -> _Printed:
        body, *variables = node.args
        order = f"^{len(variables)}" * (len(variables) > 1)
        if node.text == "∇":
            return f"{self.shown(f'∇{order}_①', variables[:1])} {self.at(body, OPERATOR)}", OPERATOR
        below = " ".join(self.fill(node.text) + " " * self.latex + self.at(name, ATOM) for name in variables)
        top = self.fill(node.text + order)
        return (f"\\frac{{{top}}}{{{below}}}" if self.latex else f"{top}/{below}") + " " + self.at(
            body, POWER
        ), OPERATOR

    def _expect(self, node: Node) -> _Printed:
        body, laws = node.args[0], [self.fill(spelt_text(node.text))] * bool(node.text)
        while body.op == "drawn":
            laws.append(self.shown("①∼②", body.args[::2]))
            body = body.args[1]
        sign = "𝔼" if node.op == "expect" else "ℙ"
        head = self.fill(sign + "_①", ", ".join(laws)) if laws else self.fill(sign)
        return head + self.shown("[①]" if node.op == "expect" else "(①)", [body]), ATOM

    _prob = _expect

    def _given(self, node: Node) -> _Printed:
        return self.fill("① ∣ ②", self.at(node.args[0], BINDER), self.joined(", ", node.args[1:], OR)), BINDER

    def _cases(self, node: Node) -> _Printed:
        pieces = [
            self.at(value, SUM) if test == TRUTH else self.fill("① if ②", self.at(value, SUM), self.at(test, OR))
            for test, value in zip(node.args[::2], node.args[1::2], strict=True)
        ]
        return self.fill("①, else ②", "", "").join(pieces), BINDER

    def _set(self, node: Node) -> _Printed:
        if node.text in _SET_SIGNS:
            return self.joined(f" {_SET_SIGNS[node.text]} ", node.args, POWER), SUM
        if node.text == "range":
            return self.shown("[②]" if node.args[0].text == "1" else "{①, …, ②}", node.args), ATOM
        inside = self.joined(", ", node.args, BINDER)
        return self.fill(("{①}" if inside else "∅") if node.text == "listed" else "①".join(node.text), inside), ATOM

    def _builder(self, node: Node) -> _Printed:
        return self.fill("{① : ②}", self.at(node.args[0], BINDER), self.joined(", ", _said(node.args[1]), OR)), ATOM

    def _rel(self, node: Node) -> _Printed:
        return self.shown(f"① {spelt_text(node.text)} ②", node.args, SUM), RELATION

    def _in(self, node: Node) -> _Printed:
        return self.shown("① ∈ ②", node.args, SUM), RELATION

    def _is(self, node: Node) -> _Printed:
        space = self.fill(_SORTS.get(node.text, node.text))
        sizes = self.fill("^①", self.joined("×", node.args[1:], PRODUCT)) if node.args[1:] else ""
        return self.fill("① ∈ ②", self.at(node.args[0], SUM), space + sizes), RELATION

    def _and(self, node: Node) -> _Printed:
        if len(node.args) == 2 and all(part.op == "rel" and part.text in ("<", "<=") for part in node.args):
            (low, middle), (same, high) = (part.args for part in node.args)
            if middle == same:
                return self.shown(f"① {node.args[0].text} ② {node.args[1].text} ③", [low, middle, high], SUM), RELATION
        return (self.joined(" and ", node.args, AND), AND) if node.args else (self.fill("true"), ATOM)

    def _or(self, node: Node) -> _Printed:
        return (self.joined(" or ", node.args, AND), OR) if node.args else (self.fill("false"), ATOM)

    def _not(self, node: Node) -> _Printed:
        if node.args[0].op == "in":
            return self.shown("① ∉ ②", node.args[0].args, SUM), RELATION
        return self.shown("¬①", node.args, ATOM), RELATION

    def _implies(self, node: Node) -> _Printed:
        return self.shown("① ⇒ ②", node.args, OR), BINDER

    def _forall(self, node: Node) -> _Printed:
        variable, body, within = node.args
        said = _said(within)
        form = ("∀" if node.op == "forall" else "∃") + ("①, ③: ②" if said else "①: ②")
        return self.fill(form, self.at(variable, ATOM), self.at(body, BINDER), self.joined(", ", said, OR)), BINDER

    _exists = _forall

    def _fun(self, node: Node) -> _Printed:
        return self.shown("① ↦ ②", node.args, SUM), BINDER


def _said(within: Node) -> list[Node]:
    """The parts of a condition that an author would write."""
    if within.op == "and":
        parts = [part for arg in within.args for part in _said(arg)]
        is_chain = len(parts) == 2 and all(part.op == "rel" for part in parts) and parts[0].args[1] == parts[1].args[0]
        return [Node("and", tuple(parts))] if is_chain else parts
    is_unsaid = within.op == "in" and within.args[1].text.startswith(UNNAMED)
    return [] if is_unsaid or (within.op == "is" and not within.args[1:]) else [within]
