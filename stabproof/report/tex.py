"""An outline as LaTeX: a body that any paper can `\\input`, and a document around it that compiles alone."""

from __future__ import annotations

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from stabproof.report.escaping import escape
from stabproof.report.outline import Display, Nested, Outline, Part, Prose, Row, Span


def body(outline: Outline) -> str:
    return _templates(outline).get_template("body.tex").render(outline=outline)


def document(outline: Outline) -> str:
    return _templates(outline).get_template("appendix.tex").render(outline=outline)


def _templates(outline: Outline) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        # Jinja's own braces and percent signs are TeX's too.
        line_statement_prefix="@",
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
    )
    templates.filters |= {"text": escape, "prose": partial(_prose, outline), "bookmark": _bookmark}
    templates.filters["opening"] = _opening
    templates.globals["last_row"] = _last_row
    return templates


def _prose(outline: Outline, words: Prose) -> str:
    return "".join(_span(outline, span) for span in words)


def _span(outline: Outline, span: Span) -> str:
    match span.kind:
        case "math":
            return rf"\({span.content}\)"
        case "code":
            return _code(span.content)
        case "emphasis":
            return rf"\emph{{{escape(span.content)}}}"
        case "alert":
            return rf"\stabproofalert{{{escape(span.content)}}}"
        case "link":
            return rf"{outline.entries[span.content][0].heading}~\textup{{\ref{{stabproof:{span.content}}}}}"
        case "verdict":
            return ""
        case "number":
            return rf"\textup{{\ref{{stabproof:{span.content}}}}}"
    return escape(span.content)


def _last_row(parts: tuple[Part, ...]) -> Row | None:
    """The row that a proof ends with, if nothing is said after it. It has room for the sign that ends the proof."""
    last = parts[-1]
    if isinstance(last, Nested):
        return _last_row(last.parts)
    return last.rows[-1] if isinstance(last, Display) and not any(row.findings for row in last.rows) else None


def _opening(line: str) -> str:
    """After the & of a display, TeX would put space before a leading minus sign or operator."""
    return rf"\mathopen{{}}{line}" if line.startswith(("-", r"\operatorname", r"\Pr", r"\log")) else line


def _code(text: str) -> str:
    """In the typewriter font, which has every ASCII sign in its place. A long name may be broken."""
    written = []
    for place, char in enumerate(text, 1):
        plain = char.isascii() and char.isprintable() and not char.isalnum() and char not in " .,:/'()+=_-"
        written.append(rf"\symbol{{{ord(char)}}}" if plain else escape(char))
        if char == "/" or place % 40 == 0:
            written.append(r"\allowbreak{}")
    return rf"\stabproofcode{{{''.join(written)}}}"


def _bookmark(title: str) -> str:
    """A section's title as a PDF's outline can hold it."""
    return "".join(char if char.isascii() and (char.isalnum() or char in ".,:'()/+=-") else " " for char in title)
