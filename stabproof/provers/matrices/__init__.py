"""Matrices: products are rewritten by the equations at hand, and the order is read at vectors and in traces."""
