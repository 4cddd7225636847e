"""An edit of a tree as an edit of the source as typed. Where a macro hides the place, there is none."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from stabproof.checking.findings.sites import Site
from stabproof.checking.reviews import Fix
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.formulas.spans import Span
from stabproof.documents.notation import node_latex
from stabproof.errors import Place

_PIECE = re.compile(r"\\[A-Za-z]+|\\.|[\d.]+|\s+|.", re.DOTALL)
_BRACKETED = re.compile(r"\s*(\\(left|[bB]igg?l?)\s*)?(\(|\[|\\\{)")


class Change(NamedTuple):
    span: Span
    text: str

    def fix(self) -> Fix | None:
        """Cut down to the pieces that differ, which have to lie on one line."""
        old, new = _PIECE.findall(self.span.text), _PIECE.findall(self.text)
        start = self.span.start
        while len(old) > 1 and new and old[0] == new[0]:
            start += len(old.pop(0))
            del new[0]
        while len(old) > 1 and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        before, after = "".join(old), "".join(new)
        if "\n" in before or before == after:
            return None
        source = self.span.source
        if after[:1].isalpha() and re.search(r"\\[A-Za-z]+$", source.text[max(start - 40, 0) : start]):
            after = " " + after
        if re.search(r"\\[A-Za-z]+$", after) and source.text[start + len(before) :][:1].isalpha():
            after += " "
        return Fix(source.place(start, len(before)), before, after)


def typed(node: Node) -> str:
    """As its author typed it, if that can be told."""
    span = node.span
    return " ".join(span.text.split()) if span and _is_whole(node) else node_latex(node)


def _is_whole(node: Node) -> bool:
    """Whether its span holds this node and nothing else. A macro's use may hold more than one of its pieces."""
    span = node.span
    if span is None or span.text.count("{") != span.text.count("}"):
        return False
    return span.typed or node.op != "num"


def _own_span(site: Site) -> Span | None:
    span, outer = site.node.span, site.parent.span
    if span is None or not _is_whole(site.node):
        return None
    shares = outer is not None and outer[1:3] == span[1:3] and site.parent.op != "add"
    return None if shares and not span.typed else span


def _grouped(span: Span, text: str) -> str:
    """In braces, where what it replaces is a script or an argument without any."""
    before = span.source.text[max(span.start - 60, 0) : span.start].rstrip()
    is_bare = before.endswith(("^", "_")) or re.search(r"(frac|sqrt)\s*(\w|\\[A-Za-z]+|\{.*\})?$", before)
    is_inside = before.count("{") > before.count("}") and before.endswith("{")
    return f"{{{text}}}" if is_bare and not is_inside and len(span.text) <= 8 and len(text) != 1 else text


def fraction(value: Fraction) -> str:
    sign, size = "-" * (value < 0), abs(value)
    return sign + (str(size) if size.denominator == 1 else rf"\frac{{{size.numerator}}}{{{size.denominator}}}")


def factor(node: Node) -> str:
    text = typed(node)
    return f"({text})" if node.op in ("add", "neg") and not _BRACKETED.match(text) else text


def replacing(site: Site, text: str) -> Change | None:
    span = _own_span(site)
    return span and Change(span, _grouped(span, text))


def around(site: Site, before: str, after: str = "") -> Change | None:
    """With text on either side of the node, which gets brackets if it is a sum without any."""
    if (span := _own_span(site)) is None:
        return None
    is_bare = site.node.op == "add" and not _BRACKETED.match(span.text)
    return Change(span, _grouped(span, f"{before}({span.text}){after}" if is_bare else before + span.text + after))


def squaring(site: Site) -> Change | None:
    """In brackets, if it is a symbol that has a superscript already."""
    is_marked = site.node.op == "sym" and "^" in typed(site.node)
    return around(site, "(", ")^2") if is_marked else around(site, "", "^2")


def appending(site: Site, text: str) -> Change | None:
    """With another term at its end, inside its brackets if it is a sum."""
    last = site.node.args[-1] if site.node.op == "add" else site.node
    if (span := last.span) is None or not _is_whole(last):
        return None
    needs_brackets = site.node.op != "add" and site.parent.op in ("mul", "neg", "pow") and not site.is_exponent
    return Change(span, f"({span.text}{text})" if needs_brackets else _grouped(span, span.text + text))


def counting(site: Site, step: int) -> Change | None:
    """With one more or less in a denominator."""
    text = f"{typed(site.node)} {'+-'[step < 0]} 1"
    return replacing(site, text if "frac" in typed(site.parent)[:10] else f"({text})")


def removing(site: Site) -> Change | None:
    """Without a factor, or without a term and its sign."""
    node, parent = site.node, site.parent
    if (span := _own_span(site)) is None:
        return None
    if parent.op == "div":
        whole = site.above and _own_span(site.above)
        return replacing(site, "1") if not site.place else whole and Change(whole, factor(parent.args[0]))
    start, end, text = span.start, span.end, span.source.text
    if parent.op == "add" and node.sign and node.sign.typed:
        start = min(start, node.sign.start)
    elif follows := re.match(
        r"\s*\+" if parent.op == "add" else r"\s*\\(cdot|times)(?![A-Za-z])", text[end : end + 20]
    ):
        end += follows.end()
    elif precedes := re.search(r"\\(cdot|times)\s*$", text[max(start - 20, 0) : start]):
        start -= len(precedes[0])
    return Change(Span(span.source, start, end), "")


def negating(site: Site) -> Change | None:
    node = site.node
    if node.op == "neg":
        span = node.span
        if span is None or not span.source.text.startswith("-", span.start):
            return None
        return Change(Span(span.source, span.start, span.start + 1), "+" * (site.parent.op == "add" and site.place > 0))
    if node.sign:
        return Change(node.sign, "-") if node.sign.typed else None
    return around(site, "-")


def repowering(site: Site, exponent: Fraction) -> Change | None:
    """`site` is a power whose exponent is a number."""
    base, old = site.node.args
    whole, inner = _own_span(site), old.span
    if whole is None or inner is None or not inner.typed:
        return None
    if exponent != 1:
        return replacing(Site(old, site, 1), str(exponent))
    head, tail = whole.text[: inner.start - whole.start], whole.text[inner.end - whole.start :]
    if not (mark := re.search(r"\^\s*(\{\s*)?$", head)):
        return Change(whole, typed(base))
    return Change(whole, head[: mark.start()] + (tail.lstrip()[1:] if mark[1] else tail))


def renaming(site: Site, old: str, new: str) -> Change | None:
    """With another command at its start, as `\\min` for `\\max`."""
    span = site.node.span
    if span is None or not span.source.text.startswith("\\" + old, span.start):
        return None
    return Change(Span(span.source, span.start, span.start + len(old) + 1), "\\" + new)


def relabelling(site: Site, label: str) -> Change | None:
    """With another subscript on a norm."""
    span = _own_span(site)
    old = span and re.search(r"(?<=_)(1|\\infty)$|(?<=_\{)(1|\\infty)(?=\}$)", span.text)
    return Change(span, span.text[: old.start()] + label + span.text[old.end() :]) if span and old else None


_TURNED = {
    **dict(pair.split(":") for pair in r"<:> \le:\ge \leq:\geq \leqslant:\geqslant ≤:≥ \preceq:\succeq".split()),
    **dict(pair.split(":") for pair in r"\lt:\gt \prec:\succ \lesssim:\gtrsim".split()),
}
_TURNED |= {new: old for old, new in _TURNED.items()}


def resigning(place: Place, sign: str) -> Fix | None:
    """With another relation symbol: the opposite of an inequality, or the one given for an equation."""
    old = place.text[place.column - 1 :][: place.width]
    if old != "=":
        return Fix(place, old, _TURNED[old]) if old in _TURNED else None
    return Fix(place, old, (r"\le" if sign == "<=" else r"\ge") + " " * place.text[place.column :][:1].isalpha())
