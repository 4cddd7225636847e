"""Provers for real analysis: derivatives, limits, and inequalities between elementary functions."""
