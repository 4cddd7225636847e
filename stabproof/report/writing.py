"""From a run to the files of its report."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from stabproof.errors import InputError
from stabproof.report import files, pdf

if TYPE_CHECKING:
    from stabproof.checking.checker import Checker
    from stabproof.checking.results import Run

_NAMES = {
    "tex": ("appendix.tex", "appendix-body.tex"),
    "pdf": ("appendix.tex", "appendix-body.tex", "appendix.pdf"),
    "html": ("appendix.html",),
}


def require_possible(out: Path, format: str) -> None:
    """Refuse now what would be refused after the check."""
    if format not in _NAMES:
        raise InputError(f"the format must be one of {', '.join(_NAMES)}, not {format!r}")
    files.require_writable(out)
    files.require_replaceable(out / name for name in _NAMES[format])
    if format == "pdf":
        pdf.find_tex()


def write_report(run: Run, out: Path, format: str, checker: Checker, proofs: bool = False) -> list[Path]:
    """Write all of the format's files, or none. The checker finds the sharpest constants. A page has all proofs."""
    from stabproof.report.arranging import arrange, widened
    from stabproof.report.outline import PAGE_WIDTH

    require_possible(out, format)
    if format == "html" and run.reviews:
        return files.install(out, _pages(run, checker))
    outline = arrange(run, checker, proofs or format == "html")
    if format == "html":
        from stabproof.report.page import page

        contents = [page(outline).encode(errors="replace")]
    else:
        from stabproof.report import tex

        source = tex.document(widened(outline, run, proofs, PAGE_WIDTH))
        contents = [
            source.encode(),
            tex.body(outline).encode(),
            *([pdf.compile_pdf(source)] if format == "pdf" else []),
        ]
    return files.install(out, dict(zip(_NAMES[format], contents, strict=True)))


def _pages(run: Run, checker: Checker) -> dict[str, bytes]:
    """The page of the documents. If the run has proof files too, it stands beside theirs."""
    from stabproof.page.rendering import page as paper_page
    from stabproof.report.arranging import arrange
    from stabproof.report.page import page

    pages = {"paper.html" if run.files else "appendix.html": paper_page(run)}
    if run.files:
        pages["appendix.html"] = page(arrange(replace(run, reviews=()), checker, proofs=True))
    return {name: text.encode(errors="replace") for name, text in pages.items()}
