"""Markdown as TeX's tokens, so that one reader serves both.

syntax      markdown-it-py, with rules that keep formulas whole
writing     its blocks and spans -> TeX's tokens, each at its place in the source
"""

from stabproof.documents.markdown.writing import markdown_tokens

__all__ = ["markdown_tokens"]
