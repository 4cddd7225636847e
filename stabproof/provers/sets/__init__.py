"""Finite sets and coordinates, brought to sums over ranges and to single members."""
