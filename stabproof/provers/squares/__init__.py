"""Provers that write a gap as a sum of terms with known signs: squares, hypotheses, and products of those."""
