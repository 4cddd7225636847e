"""Numerical methods: goals that intervals settle, witnesses, the second opinion, repairs and sharp constants."""
