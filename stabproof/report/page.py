"""An outline as one HTML page that needs nothing else: MathML for the formulas, SVG for the plots, and no script.

Jinja escapes every value. Only what math-core makes of this package's own LaTeX is put in as markup.
"""

from __future__ import annotations

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from stabproof.report import plots
from stabproof.report.latex import latex
from stabproof.report.outline import Outline

_CONVERTER = LatexToMathML(macros={"textup": r"\text{#1}", "mathdollar": r"\$"}, fancy_error=False)


def page(outline: Outline) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"mathml": mathml, "latex": latex, "plot": plots.plot}
    return templates.get_template("page.html").render(outline=outline, frame=plots)


def mathml(tex: str, display: bool = False) -> Markup:
    """The formula, or its source as text where a name holds a character that only TeX can set."""
    # A sign at the start of a line is still a relation or a sum.
    tex = re.sub(r"^(?=\\[lgn]e\b|[<>=])", "{}", tex.strip()).replace(r"\colon", ":")
    try:
        return Markup(_CONVERTER.convert_with_local_state(r"\displaystyle " * display + tex, displaystyle=False))
    except LatexError:
        return Markup("<code>{}</code>").format(tex)
