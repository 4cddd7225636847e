"""Provers for finite sums, series, factorials and binomial coefficients."""
