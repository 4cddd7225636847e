"""Provers for logic, arithmetic, roots, powers and vectors."""
