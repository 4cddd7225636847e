"""Provers for integrals over an interval."""
