"""Provers for integrals over any space: expectations, probabilities and divergences; and for suprema."""
