"""Checking `.proof` files, and the library of lemmas."""
