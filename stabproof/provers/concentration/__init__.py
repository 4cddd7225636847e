"""Bounds on probabilities, by the library's inequalities of concentration."""
